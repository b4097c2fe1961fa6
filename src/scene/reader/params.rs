//! `[params]`: named values for formulas and texts. They are worked out before any other key.

use super::{
    context::Context,
    document::{Checked, Data, Entry, Node},
    kind::{Bounds, Kind},
    read::Read,
    scope::{Reach, check_type},
};
use crate::{
    base::{color::Srgba, limits, math::Vec3},
    formula::Type,
    scene::{Duration, spec::Canvas},
};

/// A parameter may be a seed or a score. The key that takes it holds it to its own bounds.
pub const BOUNDS: Bounds = Bounds(-(u64::MAX as f64), u64::MAX as f64);

/// The key in a scene's table, which has done its work by the time that it is read.
#[derive(Clone, Debug)]
pub struct Params;

impl Read for Params {
    fn read(_: &Node, _: Bounds, _: &mut Context) -> Checked<Self> {
        Ok(Self)
    }

    fn kind(_: Bounds) -> Kind {
        let forms = vec![Kind::Number(BOUNDS), Vec3::kind(BOUNDS), Kind::Bool, Kind::Text];
        Kind::Map(Box::new(Kind::Either(forms).called("number, vector, colour or text")))
    }
}

#[derive(Clone, Debug)]
pub struct Parameter {
    /// As a formula sees it. A text has none.
    pub parts: Option<Vec<f64>>,
    /// As it fills `{NAME}`.
    text: String,
}

/// To 15 digits, as a spreadsheet shows a result, so that `12 * 0.1` reads 1.2.
fn tidied(number: f64) -> f64 {
    format!("{:.14e}", number + 0.0).parse().unwrap_or(number)
}

/// Whether a parameter with this default is a text.
pub(super) fn is_text(default: &Node) -> bool {
    default.text().is_some_and(|text| !text.starts_with(['#', '=']))
}

#[derive(Clone, Copy)]
pub enum ParameterType {
    Text,
    Number,
    /// With its number of axes.
    Vector(usize),
    Color,
}

impl Parameter {
    pub(super) fn kind(&self) -> ParameterType {
        match self.parts.as_ref().map(Vec::len) {
            None => ParameterType::Text,
            Some(1) => ParameterType::Number,
            Some(4) => ParameterType::Color,
            Some(axes) => ParameterType::Vector(axes),
        }
    }

    fn read(node: &Node, default: &Node, context: &mut Context) -> Checked<Self> {
        if is_text(default) {
            let text = String::read(node, BOUNDS, context)?;
            return Ok(Self { parts: None, text });
        }
        let wanted = match default.data {
            Data::Bool(_) | Data::Integer(_) | Data::Float(_) => Type::Number,
            Data::List(_) => Type::Vector,
            Data::Text(_) if default.formula().is_none() => Type::Color,
            Data::Text(_) => context.expression(default, Reach::Constants)?.0.kind(),
            _ => return default.is_not("a number, a vector, a colour, a formula or a text"),
        };
        let parts = match (&node.data, wanted) {
            _ if node.formula().is_some() => {
                let (expression, _) = context.expression(node, Reach::Constants)?;
                check_type(node, &expression, wanted)?;
                expression.constant().expect("it can name only constants")
            }
            (&Data::Bool(value), Type::Number) => vec![value.into()],
            (_, Type::Number) => vec![f64::read(node, BOUNDS, context)?],
            (Data::List(items), Type::Vector) if (2..=3).contains(&items.len()) => {
                Vec::read(node, BOUNDS, context)?
            }
            (_, Type::Vector) => return node.is_not("[x, y] or [x, y, z]"),
            (_, Type::Color) => Srgba::read(node, BOUNDS, context)?.0.map(f64::from).into(),
        };
        let text = match (&node.data, &parts[..]) {
            (Data::Bool(value), _) => value.to_string(),
            (Data::Integer(number), _) => number.to_string(),
            (Data::Text(_), &[number]) => tidied(number).to_string(),
            (_, [number]) => (number + 0.0).to_string(),
            (Data::Text(color), _) if node.formula().is_none() => color.clone(),
            (_, &[r, g, b, a]) => hex(Srgba([r, g, b, a].map(|part| part as f32))),
            _ => format!("[{}]", parts.iter().map(f64::to_string).collect::<Vec<_>>().join(", ")),
        };
        Ok(Self { parts: Some(parts), text })
    }
}

fn hex(color: Srgba) -> String {
    match color.to_bytes() {
        [r, g, b, 255] => format!("#{r:02x}{g:02x}{b:02x}"),
        all => format!("#{:08x}", u32::from_be_bytes(all)),
    }
}

impl Context<'_> {
    /// Works out the parameters, the canvas and the duration, and fills each `{NAME}` in `root`.
    ///
    /// `defaults` is `params` as it was before the overrides.
    pub(super) fn declare(&mut self, root: &mut Node, defaults: Option<&Node>) -> Checked<()> {
        let entries = match root.get("params") {
            None => &[][..],
            Some(Node { data: Data::Table(entries), .. }) => entries,
            Some(other) => return other.is_not("a table of parameters, such as { power = 2 }"),
        };
        if let Some(extra) = entries.get(limits::PARAMETERS) {
            let most = limits::PARAMETERS;
            return extra.at.mistake(format!("this passes the limit of {most} parameters"));
        }
        self.params = entries.iter().map(|entry| (entry.key.clone(), None)).collect();
        for (index, Entry { key, node, .. }) in entries.iter().enumerate() {
            self.settle(root);
            let default = defaults.and_then(|defaults| defaults.get(key)).unwrap_or(node);
            let path = format!("params.{key}");
            let parameter = self.inside(&path, |context| Parameter::read(node, default, context));
            self.params[index] = Some(parameter.map_err(|mistake| mistake.about(key))?);
        }
        self.settle(root);
        let Data::Table(entries) = &mut root.data else { return Ok(()) };
        let mut room = limits::TEXT_BYTES as usize;
        let mut others = entries.iter_mut().filter(|entry| entry.key != "params");
        others.try_for_each(|entry| self.fill_all(&mut entry.node, &mut room))
    }

    /// Reads the seed, the canvas and the duration, if the parameters so far are enough. So those can
    /// use parameters, each other, and be used by later parameters.
    fn settle(&mut self, root: &Node) {
        let [canvas, duration] = [Canvas::DEFAULT, Duration::DEFAULT].map(Node::default_of);
        for _ in 0..2 {
            if self.seed.is_none() {
                self.seed = root
                    .get("seed")
                    .map_or(Some(0), |seed| u64::read(seed, Bounds(0.0, BOUNDS.1), self).ok());
            }
            if self.duration.is_none() {
                let node = root.get("duration").unwrap_or(&duration);
                let read = self.read_at::<Duration>(&"duration", node, BOUNDS);
                self.unsettled.duration = read.err().map(|mistake| mistake.message);
            }
            if self.canvas == Vec3::ZERO {
                let node = root.get("canvas").unwrap_or(&canvas);
                let read = self.read_at::<Canvas>(&"canvas", node, BOUNDS);
                self.unsettled.canvas = read.err().map(|mistake| mistake.message);
            }
        }
    }

    /// `room` is the bytes that filling may still add.
    fn fill_all(&mut self, node: &mut Node, room: &mut usize) -> Checked<()> {
        match &mut node.data {
            Data::List(items) => items.iter_mut().try_for_each(|item| self.fill_all(item, room)),
            Data::Table(entries) => {
                entries.iter_mut().try_for_each(|entry| self.fill_all(&mut entry.node, room))
            }
            Data::Text(text) if text.contains('{') => {
                let Some(filled) = self.fill(text, room) else {
                    let most = limits::TEXT_BYTES >> 20;
                    return node.at.mistake(format!(
                        "with their parameters filled in, the scene's texts pass the limit of {most} MB"
                    ));
                };
                if filled != *text && filled.starts_with('=') {
                    self.filled.insert(filled.clone());
                }
                *text = filled;
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn fill(&mut self, text: &str, room: &mut usize) -> Option<String> {
        let mut pieces = text.split('{');
        let mut filled = pieces.next()?.to_owned();
        for piece in pieces {
            let known = |(name, rest)| Some((name, self.params.get(name)?.as_ref()?, rest));
            match piece.split_once('}').and_then(known) {
                Some((name, parameter, rest)) => {
                    *room = room.checked_sub(parameter.text.len())?;
                    filled.extend([&parameter.text, rest]);
                    self.refer("parameter", name);
                }
                None => filled.extend(["{", piece]),
            }
        }
        Some(filled)
    }
}

/// Why the canvas and the duration could not be read when that was last tried.
#[derive(Default)]
pub struct Unsettled {
    pub canvas: Option<String>,
    pub duration: Option<String>,
}
