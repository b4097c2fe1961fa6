//! What the names in a key's formula mean.

use super::{
    context::{Context, Image},
    document::{Checked, Data, Node, Place},
    kind::Bounds,
    read::Read,
    suggest::{meant, suggest},
};
use crate::{
    formula::{Expression, ImageKernel, Meaning, Part, Random, Scope, Type},
    scene::{
        lookup::Lookup,
        moment::{Draw, Name, PARENT, PARTICLE, PIXEL, SHAPE},
        spec::Duration,
    },
};
use indexmap::IndexSet;
use std::{f64::consts, sync::Arc};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

const CONSTANTS: [&str; 6] = ["width", "height", "center", "duration", "pi", "tau"];

/// How much a formula may read.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Constants,
    Scene,
    /// The scene, and a particle.
    Particle,
    /// The scene, and the pixel of a filter.
    Pixel,
    /// The scene, a particle, and a pixel of its shape.
    Shape,
    Everything,
}

impl Reach {
    pub fn has_particle(self) -> bool {
        matches!(self, Self::Particle | Self::Shape)
    }
}

impl Node {
    /// What follows the `=`, if this is a formula.
    pub fn formula(&self) -> Option<&str> {
        self.text()?.strip_prefix('=')
    }
}

impl Context<'_> {
    /// Reads the formula that `node` is, and gives the names of its inputs too.
    pub fn expression(&mut self, node: &Node, reach: Reach) -> Checked<(Expression, Vec<Name>)> {
        let text = node.formula().unwrap_or_default();
        if self.filled.contains(node.text().unwrap_or_default()) {
            return node.at.mistake(
                "`{NAME}` is only for texts; in a formula, a parameter goes by its bare name",
            );
        }
        let mut scope = KeyScope { context: self, reach, at: node.at, inputs: IndexSet::new() };
        let parsed = Expression::parse(text, &mut scope);
        let inputs: Vec<Name> = scope.inputs.into_iter().collect();
        let expression = parsed.map_err(|error| self.source.place(node, error))?;
        let Some(seed) = self.seed.filter(|_| reach == Reach::Constants) else {
            return Ok((expression, inputs));
        };
        let drawn = |input: usize| match inputs[input] {
            Name::Random(draw) => draw.of_scene(seed),
            _ => unreachable!("the other names are out of reach"),
        };
        Ok((expression.settled(seed, &drawn), Vec::new()))
    }

    /// The parts of the formula of constants that `node` is. `None` if it is no formula.
    pub fn constant(&mut self, node: &Node, wanted: Type) -> Checked<Option<Vec<f64>>> {
        if node.formula().is_none() {
            return Ok(None);
        }
        let reach = if self.is_constant { Reach::Everything } else { Reach::Constants };
        let (expression, _) = self.expression(node, reach)?;
        check_type(node, &expression, wanted)?;
        Ok(expression.constant())
    }

    /// Whether `node` is a number, or a formula that gives one.
    pub fn is_number(&mut self, node: &Node) -> bool {
        node.number().is_some() || matches!(self.constant(node, Type::Number), Ok(Some(_)))
    }
}

pub fn check_type(node: &Node, expression: &Expression, wanted: Type) -> Checked<()> {
    let fix = match (wanted, expression.kind()) {
        (wanted, found) if wanted == found => return Ok(()),
        (Type::Number, Type::Vector) => "take a part, as in `.x`, or its length(…)",
        (Type::Number, _) => "take a part, as in `.r`",
        (Type::Vector, _) => "write [x, y]",
        (Type::Color, _) => "write color(r, g, b), or ramp(t, #000, #fff)",
    };
    node.at
        .mistake(format!("expected {wanted}, and this formula gives {}; {fix}", expression.kind()))
}

struct KeyScope<'a, 'b> {
    context: &'a mut Context<'b>,
    reach: Reach,
    at: Place,
    inputs: IndexSet<Name>,
}

impl KeyScope<'_, '_> {
    fn input(&mut self, name: Name) -> Part {
        Part::Input(self.inputs.insert_full(name).0)
    }

    fn inputs(&mut self, names: impl IntoIterator<Item = Name>) -> Meaning {
        Meaning::Value(names.into_iter().map(|name| self.input(name)).collect())
    }

    fn duration(&self, name: &str) -> Result<f64, String> {
        match self.context.duration {
            Some(Duration::Seconds(seconds)) => Ok(seconds),
            Some(Duration::Auto) => Err(format!(
                "`{name}` is not known under duration = \"auto\"; give the duration in seconds"
            )),
            None => Err(waiting(name, "duration", &self.context.unsettled.duration)),
        }
    }

    fn constant(&mut self, name: &str) -> Result<Option<Vec<f64>>, String> {
        if let Some(parameter) = self.context.params.get(name) {
            self.context.referred.insert(("parameter", name.into()));
            return match parameter.as_ref().map(|parameter| &parameter.parts) {
                Some(Some(parts)) => Ok(Some(parts.clone())),
                Some(None) => Err(format!(
                    "`{name}` is a text, which no formula takes; a colour's default starts with #"
                )),
                None => {
                    Err(format!("`{name}` is not known yet; a parameter can use those above it"))
                }
            };
        }
        let [width, height, _] = self.context.canvas.to_array().map(f64::from);
        Ok(Some(match name {
            "width" | "height" | "center" if width == 0.0 => {
                return Err(waiting(name, "canvas", &self.context.unsettled.canvas));
            }
            "width" => vec![width],
            "height" => vec![height],
            "center" => vec![width / 2.0, height / 2.0],
            "duration" => vec![self.duration(name)?],
            "pi" => vec![consts::PI],
            "tau" => vec![consts::TAU],
            _ => return Ok(None),
        }))
    }

    fn track(&mut self, name: &str) -> Result<Meaning, String> {
        let tracks = &self.context.tracks.0;
        let Some(index) = tracks.get_index_of(name) else {
            let hint = suggest(name, tracks.keys().map(String::as_str));
            return Err(format!("there is no track `{name}`; {hint}"));
        };
        self.context.refer("track", name);
        Ok(self.inputs([0, 1, 2].map(|axis| Name::Track(index, axis))))
    }

    fn parent(&mut self, name: &str) -> Result<Meaning, String> {
        match PARENT.iter().find(|(known, _)| *known == name) {
            Some((_, parts)) => Ok(self.inputs(parts.iter().copied().map(Name::Parent))),
            None => {
                let hint = suggest(name, PARENT.iter().map(|(known, _)| *known));
                Err(format!("a parent has no `{name}`; {hint}"))
            }
        }
    }
}

/// Says that `name` needs `key`, which could not be read.
fn waiting(name: &str, key: &str, why: &Option<String>) -> String {
    // The two may wait for each other, so only the last reason is kept.
    let why = why.as_deref().and_then(|why| why.rsplit(" be read: ").next());
    format!("`{name}` is not known until `{key}` can be read: {}", why.unwrap_or("it needs itself"))
}

/// The built-in names within `reach`.
fn built_ins(reach: Reach) -> Vec<&'static str> {
    let mut names = CONSTANTS.to_vec();
    if reach != Reach::Constants {
        names.extend(["time", "phase", "track", "signal"]);
    }
    if reach.has_particle() || reach == Reach::Everything {
        names.extend(PARTICLE.iter().map(|(name, _)| *name).chain(["parent", "data"]));
    }
    if matches!(reach, Reach::Pixel | Reach::Everything) {
        names.extend(PIXEL.iter().map(|(name, _)| *name));
    }
    if matches!(reach, Reach::Shape | Reach::Everything) {
        names.extend(SHAPE.iter().map(|(name, _)| *name));
    }
    names
}

impl Scope for KeyScope<'_, '_> {
    fn meaning(&mut self, path: &[&str]) -> Result<Meaning, String> {
        if let Some(parts) = self.constant(path[0])? {
            return Ok(Meaning::Value(parts.into_iter().map(Part::Constant).collect()));
        }
        if !built_ins(self.reach).contains(&path[0]) {
            return Ok(Meaning::Unknown);
        }
        let particle = PARTICLE.iter().filter(|_| self.reach != Reach::Pixel);
        let parts = particle.chain(&PIXEL).chain(&SHAPE).find(|(name, _)| *name == path[0]);
        Ok(match *path {
            ["time"] => self.inputs([Name::Time]),
            ["phase"] => Meaning::Value(vec![self.phase()?]),
            ["track", name] => self.track(name)?,
            ["signal", name, column] => {
                let name = self.context.signal(name, column)?;
                self.inputs([name])
            }
            ["data", column] => {
                let name = self.context.datum(column)?;
                self.inputs([name])
            }
            ["parent", name] => self.parent(name)?,
            _ => match parts {
                Some((_, parts)) => self.inputs(parts.iter().copied()),
                None => Meaning::Group,
            },
        })
    }

    fn allow_seed(&self) -> Result<(), String> {
        match self.reach {
            Reach::Constants if self.context.in_layer().is_some_and(|(_, path)| !path.starts_with("emit.")) => {
                Err("only constants fit here; write the whole value as one formula, as in \"=[random(), 0]\", or name a parameter such as \"=random()\""
                    .into())
            }
            Reach::Constants if self.context.seed.is_none() => {
                Err("it follows the seed, which is not known yet; give `seed` a number".into())
            }
            _ => Ok(()),
        }
    }

    fn note_noise(&mut self) {
        self.context.follows_seed = true;
    }

    fn allow_sample(&self) -> bool {
        matches!(self.reach, Reach::Pixel | Reach::Everything)
    }

    fn crowd(&mut self, radius: f64) -> Result<Part, String> {
        if !(self.reach.has_particle() || self.reach == Reach::Everything) {
            return Err("there is no particle here; it fits a layer's forces and looks".into());
        }
        Ok(self.input(Name::Crowd((radius as f32).to_bits())))
    }

    fn image(&mut self, file: &str) -> Result<ImageKernel, String> {
        self.allow_seed()?;
        let name = Node { data: Data::Text(file.into()), at: self.at };
        let image = Image::read(&name, Bounds::ANY, self.context).map_err(|why| why.message)?;
        let pixels = image.detailed().map_err(|exhausted| exhausted.error("this SVG", "use fewer"));
        Ok(Arc::new(Lookup(pixels.map_err(|error| error.to_string())?)))
    }

    fn random(&mut self, random: Random) -> Part {
        self.context.follows_seed |= !self.reach.has_particle();
        let address = match random {
            Random::Numbered(number) => xxh3_64(&number.to_le_bytes()),
            Random::Nth(order) => {
                // A particle's draws are told apart by its layer's dice, and the scene's are not.
                let layer = if self.reach.has_particle() { "" } else { self.context.layer_seed() };
                let path = [layer, self.context.key_path()].join("\n");
                xxh3_64_with_seed(path.as_bytes(), order.into())
            }
        };
        self.input(Name::Random(Draw(address)))
    }

    fn phase(&mut self) -> Result<Part, String> {
        if self.reach == Reach::Constants {
            return Err("it follows `phase`, and only constants fit here".into());
        }
        self.duration("phase")?;
        Ok(self.input(Name::Phase))
    }

    fn unknown_name(&self, name: &str, locals: &[&str]) -> String {
        let mut known: IndexSet<&str> = locals.iter().copied().collect();
        let params = self.context.params.iter().filter(|(_, value)| value.is_some());
        known.extend(params.map(|(name, _)| name.as_str()));
        known.extend(built_ins(self.reach));
        let known = Vec::from_iter(known);
        let why = match (built_ins(Reach::Particle).contains(&name), self.reach) {
            (true, Reach::Constants) => " here, where only constants fit;".into(),
            (true, _) => " here, where there is no particle;".into(),
            _ if name == "params" => "; a parameter goes by its bare name, and".into(),
            _ if csscolorparser::NAMED_COLORS.keys().any(|color| color.as_str() == name) => {
                "; in a formula a colour is written as #f80, and".into()
            }
            _ if built_ins(Reach::Shape).contains(&name) => {
                " here, but only in `color`, `opacity`, `intensity` and `erode.amount` of `draw`;"
                    .into()
            }
            _ if built_ins(Reach::Pixel).contains(&name) => {
                " here, but only in a filter's formula for each pixel;".into()
            }
            _ => {
                meant(name, &known).map_or(";".into(), |meant| format!("; did you mean `{meant}`?"))
            }
        };
        let the = if why.ends_with('?') { "The" } else { "the" };
        format!("`{name}` is not known{why} {the} known names are {}", known.join(", "))
    }

    fn unknown_function(&self, name: &str, functions: &[String]) -> String {
        let functions: Vec<_> = functions.iter().map(String::as_str).collect();
        match meant(name, &functions) {
            Some(meant) => format!("there is no function `{name}`; did you mean `{meant}`?"),
            None if name == "mod" => "there is no function `mod`; write a % b".into(),
            None => format!("there is no function `{name}`; choose from: {}", functions.join(", ")),
        }
    }
}
