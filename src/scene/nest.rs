//! The shape "scene": each particle is a live copy of another scene.
//!
//! A [`Prefab`] is that scene, read once. A [`Nest`] is one layer's use of it, with the values that the
//! layer gives its parameters.

use super::{
    Override,
    context::Context,
    document::{Checked, Data, Node},
    draw::{Draw, Shape},
    kind::{Bounds, Key, Kind},
    params::{self, ParameterType},
    particles::Particles,
    prefab::{Prefab, Unbound},
    read::{Keys, Read, Table},
    setting::PerBirth,
    single::Population,
    value::{Random, Value},
};
use crate::base::{color::Srgba, limits, math::Vec3};
use std::sync::Arc;

table! {
    /// A nested scene's own keys.
    pub struct NestKeys {
        /// The scene that each particle is a copy of: a file, or the name of a shipped one.
        _scene as "scene": SceneFile,
        /// Values for its parameters. A number, a vector or a colour can differ from copy to copy.
        _params as "params": Arguments = "{}",
        /// The seconds that pass in the copy for each one here.
        time_scale: PerBirth<f32> [0.001, 1000] = "1",
    }
}

/// These two are read together, once the table has taken them.
#[derive(Clone, Debug)]
pub struct SceneFile;
#[derive(Clone, Debug)]
pub struct Arguments;

impl Read for SceneFile {
    fn read(node: &Node, _: Bounds, _: &mut Context) -> Checked<Self> {
        node.text().map_or_else(|| node.is_not("a scene file's path"), |_| Ok(Self))
    }

    fn kind(_: Bounds) -> Kind {
        Kind::Text.called("scene file")
    }
}

impl Read for Arguments {
    fn read(node: &Node, _: Bounds, _: &mut Context) -> Checked<Self> {
        match node.data {
            Data::Table(_) => Ok(Self),
            _ => node.is_not("a table of parameters, such as { power = 2 }"),
        }
    }

    fn kind(_: Bounds) -> Kind {
        let bounds = params::BOUNDS;
        let drawn = [Value::<f32>::kind, Value::<Vec3>::kind, Value::<Srgba>::kind];
        let forms = drawn.map(|kind| kind(bounds)).into_iter().chain([Kind::Bool, Kind::Text]);
        let label = "number, vector, colour or text; range, choice, keyframes; formula at birth";
        Kind::Map(Box::new(Kind::Either(forms.collect()).called(label)))
    }
}

#[derive(Clone, Debug)]
pub struct Nest {
    pub prefab: Arc<Prefab>,
    /// The parameters that each copy has a value of its own for, by name.
    pub arguments: Vec<(String, Argument)>,
    pub time_scale: PerBirth<f32>,
    /// The seconds of the scene that a particle lives for, if the layer has no `life`.
    pub played: Option<f64>,
}

#[derive(Clone, Debug)]
pub enum Argument {
    Number(PerBirth<f32>),
    /// With as many axes as the parameter has.
    Vector(PerBirth<Vec3>, usize),
    Color(PerBirth<Srgba>),
}

impl Argument {
    /// How many numbers it takes.
    pub fn width(&self) -> usize {
        match self {
            Self::Number(_) => 1,
            Self::Vector(..) => 3,
            Self::Color(_) => 4,
        }
    }

    /// The value that has these parts, as an override spells it.
    fn spelt(&self, parts: &[f32]) -> String {
        let list = |parts: &[f32]| Vec::from_iter(parts.iter().map(f32::to_string)).join(", ");
        match *self {
            Self::Number(_) => list(parts),
            Self::Vector(_, axes) => {
                format!("[{}]", list(&parts[..if parts[2] == 0.0 { axes } else { 3 }]))
            }
            Self::Color(_) => format!("=color({})", list(parts)),
        }
    }

    fn constant(&self) -> Option<String> {
        match self {
            Self::Number(key) => key.constant().map(|number| self.spelt(&[number])),
            Self::Vector(key, _) => key.constant().map(|vector| self.spelt(&vector.to_array())),
            Self::Color(key) => key.constant().map(|color| self.spelt(&color.0)),
        }
    }
}

/// The value that a host gives for a parameter.
enum Given {
    /// For all copies, as an override spells it.
    Shared(String),
    Each(Argument),
}

impl Given {
    fn read(node: &Node, wanted: ParameterType, context: &mut Context) -> Checked<Self> {
        let bounds = params::BOUNDS;
        let argument = match (wanted, &node.data) {
            (ParameterType::Text, Data::Table(_)) => {
                return node.at.mistake("a text is the same for all copies; use a layer for each");
            }
            (ParameterType::Text, _) => {
                return String::read(node, bounds, context).map(Self::Shared);
            }
            (ParameterType::Number, Data::Bool(value)) => {
                return Ok(Self::Shared(value.to_string()));
            }
            (ParameterType::Number, Data::Integer(number)) => {
                return Ok(Self::Shared(number.to_string()));
            }
            (ParameterType::Number, _) if context.is_number(node) => {
                return f64::read(node, bounds, context)
                    .map(|number| Self::Shared(number.to_string()));
            }
            (ParameterType::Number, _) => Argument::Number(Read::read(node, bounds, context)?),
            (ParameterType::Vector(axes), _) => {
                Argument::Vector(Read::read(node, bounds, context)?, axes)
            }
            (ParameterType::Color, _) => Argument::Color(Read::read(node, bounds, context)?),
        };
        Ok(argument.constant().map_or(Self::Each(argument), Self::Shared))
    }
}

fn setting(name: &str, value: String) -> Override {
    Override { key: format!("params.{name}"), value }
}

impl Keys for Nest {
    fn take(table: &mut Table, context: &mut Context) -> Checked<Self> {
        let NestKeys { time_scale, .. } = Keys::take(table, context)?;
        let scene = Unbound::open(table.node.nearest("scene"), context)?;
        let (mut shared, mut arguments) = (Vec::new(), Vec::new());
        for entry in table.node.get("params").into_iter().flat_map(Node::entries) {
            let (name, wanted) = (&entry.key, scene.parameter(entry)?);
            let read = |context: &mut Context| Given::read(&entry.node, wanted, context);
            match context
                .inside(&format_args!("params.{name}"), read)
                .map_err(|why| why.about(name))?
            {
                Given::Each(argument) => arguments.push((name.clone(), argument)),
                Given::Shared(value) => shared.push(setting(name, value)),
            }
        }
        Ok(Self { prefab: scene.finish(shared, context)?, arguments, time_scale, played: None })
    }

    fn keys() -> Vec<Key> {
        NestKeys::keys()
    }
}

impl Nest {
    /// For the copy whose arguments have these parts, one after another.
    pub fn overrides(&self, mut parts: &[f32]) -> Vec<Override> {
        let spell = |(name, argument): &(String, Argument)| {
            let own;
            (own, parts) = parts.split_at(argument.width());
            setting(name, argument.spelt(own))
        };
        self.arguments.iter().map(spell).collect()
    }

    /// A number that differs between copies, and at an end of its range changes how long they last.
    fn timing_argument(&self) -> Option<&str> {
        let changes_length = |name: &str, value: f64| {
            let variant = self.prefab.variant(vec![setting(name, value.to_string())]);
            variant.is_ok_and(|spec| spec.longest_run() != self.prefab.spec.longest_run())
        };
        self.arguments.iter().find_map(|(name, argument)| {
            let Argument::Number(key) = argument else { return None };
            let (least, most) = key.span();
            (changes_length(name, least) || changes_length(name, most)).then_some(name.as_str())
        })
    }
}

impl Draw {
    pub fn nest(&self) -> Option<&Nest> {
        if let Shape::Scene(nest) = &self.shape { Some(nest) } else { None }
    }

    pub(super) fn check_nest(&mut self, node: &Node) -> Checked<()> {
        let Some(width) = self.nest().map(|nest| nest.prefab.spec.canvas.width) else {
            return Ok(());
        };
        let own = keys!(Self: blend, white_over_life, aspect, stretch, tilt, erode, texture, properties.tumble.tumble);
        node.forbid(&own, "on a nested scene, whose layers have their own")?;
        if self.is_shaded() {
            return node
                .at
                .mistake("a nested scene has no `u` or `v`; read them in its own layers");
        }
        if !node.has("size") {
            self.size.set(width as f32);
        }
        Ok(())
    }
}

impl Particles {
    /// With no `life`, a copy plays its scene once. A single copy of a loop plays on.
    pub(super) fn time_copies(&mut self, node: &Node) -> Checked<()> {
        let is_single = self.is_single();
        let Shape::Scene(nest) = &mut self.draw.shape else { return Ok(()) };
        if node.has("life") || (is_single && nest.prefab.spec.seamless) {
            return Ok(());
        }
        let Some(seconds) = nest.prefab.spec.longest_run() else {
            return node.nearest("draw.scene").at.mistake(
                "this scene's duration is \"auto\", and its end cannot be told beforehand; give this \
                 layer a `life`",
            );
        };
        if let Some(name) = nest.timing_argument() {
            return node.nearest("draw.params").at.mistake(format!(
                "`{name}` makes some copies last longer than others; give this layer a `life`"
            ));
        }
        let (slowest, fastest) = nest.time_scale.span();
        let [least, most] = [fastest, slowest].map(|pace| (seconds / pace).min(limits::SECONDS));
        self.life = PerBirth::drawn(Random::Range(least, most), "life");
        nest.played = Some(seconds);
        self.population = if is_single { Population::Single } else { Population::Many };
        Ok(())
    }
}
