//! Values drawn at birth: a constant, `{ min, max }` or `{ one_of }`.

use super::{
    context::Context,
    curve::Animated,
    document::{Checked, Data, Mistake, Node},
    kind::{Bounds, Key, Kind, KindOf},
    read::{Keys, Read, Table},
};
use crate::base::{
    color::Srgba,
    math::{Vec3, clamp, lerp, vec3},
    random::pick,
    time::Time,
};

/// A value that is drawn at birth, and may be keyframed over scene time.
pub type Value<T> = Animated<Random<T>>;

/// What ranges and curves can be made of.
pub trait Mix: Copy + PartialEq + Read {
    fn mix(self, other: Self, share: f32) -> Self;

    /// A point of the range from here to `max`. Only a vector uses more than the first draw.
    #[inline(always)]
    fn draw(self, max: Self, draws: [f32; 3]) -> Self {
        self.mix(max, draws[0])
    }

    /// Whether this cannot be the `min` of a range that ends at `max`.
    fn is_above(self, _max: Self) -> bool {
        false
    }

    /// Brought between `least` and `most`, part by part.
    fn within(self, least: Self, most: Self) -> Self;

    /// With each part brought within a key's bounds.
    fn held(self, bounds: Bounds) -> Self;
}

impl Mix for f32 {
    #[inline(always)]
    fn mix(self, other: Self, share: f32) -> Self {
        lerp(self, other, share)
    }

    fn is_above(self, max: Self) -> bool {
        self > max
    }

    fn within(self, least: Self, most: Self) -> Self {
        clamp(self, least, most)
    }

    fn held(self, Bounds(least, most): Bounds) -> Self {
        clamp(self, least as f32, most as f32)
    }
}

impl Mix for f64 {
    #[inline(always)]
    fn mix(self, other: Self, share: f32) -> Self {
        self + (other - self) * f64::from(share)
    }

    fn is_above(self, max: Self) -> bool {
        self > max
    }

    fn within(self, least: Self, most: Self) -> Self {
        self.max(least).min(most)
    }

    fn held(self, Bounds(least, most): Bounds) -> Self {
        self.within(least, most)
    }
}

impl Mix for u32 {
    fn mix(self, other: Self, share: f32) -> Self {
        f64::from(self).mix(other.into(), share).round() as Self
    }

    /// Both ends are as likely as any number between.
    fn draw(self, max: Self, draws: [f32; 3]) -> Self {
        self + pick(draws[0], (max - self) as usize + 1) as Self
    }

    fn is_above(self, max: Self) -> bool {
        self > max
    }

    fn within(self, least: Self, most: Self) -> Self {
        self.max(least).min(most)
    }

    fn held(self, Bounds(least, most): Bounds) -> Self {
        self.within(least as Self, most as Self)
    }
}

impl Mix for Time {
    fn mix(self, other: Self, share: f32) -> Self {
        self + Self::from_seconds((other - self).seconds() * f64::from(share))
    }

    fn is_above(self, max: Self) -> bool {
        self > max
    }

    fn within(self, least: Self, most: Self) -> Self {
        self.max(least).min(most)
    }

    fn held(self, Bounds(least, most): Bounds) -> Self {
        self.within(Self::from_seconds(least), Self::from_seconds(most))
    }
}

impl Mix for Vec3 {
    #[inline(always)]
    fn mix(self, other: Self, share: f32) -> Self {
        self + (other - self) * share
    }

    #[inline(always)]
    fn draw(self, max: Self, [x, y, z]: [f32; 3]) -> Self {
        vec3(lerp(self.x, max.x, x), lerp(self.y, max.y, y), lerp(self.z, max.z, z))
    }

    fn is_above(self, max: Self) -> bool {
        self.x > max.x || self.y > max.y || self.z > max.z
    }

    fn within(self, least: Self, most: Self) -> Self {
        vec3(
            clamp(self.x, least.x, most.x),
            clamp(self.y, least.y, most.y),
            clamp(self.z, least.z, most.z),
        )
    }

    fn held(self, bounds: Bounds) -> Self {
        vec3(self.x.held(bounds), self.y.held(bounds), self.z.held(bounds))
    }
}

impl Mix for Srgba {
    #[inline(always)]
    fn mix(self, other: Self, share: f32) -> Self {
        let (a, b) = (self.0, other.0);
        let channel = |index: usize| lerp(a[index], b[index], share);
        Self([channel(0), channel(1), channel(2), channel(3)])
    }

    fn within(self, least: Self, most: Self) -> Self {
        Self(std::array::from_fn(|i| clamp(self.0[i], least.0[i], most.0[i])))
    }

    fn held(self, _: Bounds) -> Self {
        self.within(Self([0.0; 4]), Self([1.0; 4]))
    }
}

#[derive(Clone, Debug)]
pub enum Random<T> {
    Constant(T),
    Range(T, T),
    OneOf(Vec<T>),
    Cut(Box<Cut<T>>),
}

/// A range whose draws are moved up to `at_least` and down to `at_most`.
#[derive(Clone, Debug)]
pub struct Cut<T> {
    min: T,
    max: T,
    at_least: Option<T>,
    at_most: Option<T>,
}

impl<T: Mix> Cut<T> {
    #[inline(never)]
    fn draw(&self, draws: [f32; 3]) -> T {
        let drawn = self.min.draw(self.max, draws);
        drawn.within(self.at_least.unwrap_or(self.min), self.at_most.unwrap_or(self.max))
    }
}

impl<T: Mix> Random<T> {
    #[inline(always)]
    pub fn draw(&self, draws: [f32; 3]) -> T {
        match self {
            Self::Constant(value) => *value,
            Self::Range(min, max) => min.draw(*max, draws),
            Self::OneOf(choices) => choices[pick(draws[0], choices.len())],
            Self::Cut(cut) => cut.draw(draws),
        }
    }

    /// The constant, the range's two ends, or the choices.
    pub fn extremes(&self) -> impl Iterator<Item = T> {
        let (ends, choices) = match self {
            Self::Constant(value) => ([*value; 2], &[][..]),
            Self::Range(min, max) => ([*min, *max], &[][..]),
            Self::OneOf(choices) => ([choices[0]; 2], &choices[..]),
            Self::Cut(cut) => {
                ([cut.at_least.unwrap_or(cut.min), cut.at_most.unwrap_or(cut.max)], &[][..])
            }
        };
        ends.into_iter().chain(choices.iter().copied())
    }
}

impl<T: Mix> Value<T> {
    pub fn draw(&self, seconds: f64, draws: [f32; 3]) -> T {
        self.blend(seconds, |random| random.draw(draws))
    }

    /// The value that the middle draw gives.
    pub fn middle(&self, seconds: f64) -> T {
        self.draw(seconds, [0.5; 3])
    }
}

/// A key of one of the small tables that values are written with.
pub(super) fn form_key(name: &'static str, doc: &'static str, kind: Kind) -> Key {
    Key { name, doc, kind, default: None, required: false, only: None }
}

impl<T: Mix> Keys for Random<T> {
    fn take(table: &mut Table, context: &mut Context) -> Checked<Self> {
        let (node, bounds) = (table.node, context.bounds);
        if let Some(choices) = table.take::<Option<Vec<T>>>("one_of", bounds, None, context)? {
            node.forbid(&["min", "max", "at_least", "at_most"], "beside `one_of`")?;
            if choices.is_empty() {
                return node.nearest("one_of").is_not("at least one choice");
            }
            return Ok(Self::OneOf(choices));
        }
        let at_least: Option<T> = table.take("at_least", bounds, None, context)?;
        let at_most: Option<T> = table.take("at_most", bounds, None, context)?;
        // An end that is cut off may lie beyond what the key takes.
        let reach = |cut: Option<T>| if cut.is_some() { Bounds::ANY } else { bounds };
        let min: T = table.take("min", reach(at_least), None, context)?;
        let max = table.take("max", reach(at_most), None, context)?;
        if min.is_above(max) {
            return node.nearest("min").at.mistake("`min` is above `max`; swap them");
        }
        if at_least.is_some() || at_most.is_some() {
            let order = [Some(min), at_least, at_most, Some(max)].into_iter().flatten();
            if !order.is_sorted_by(|a, b| !a.is_above(*b)) {
                return node
                    .at
                    .mistake("`at_least` and then `at_most` must lie between `min` and `max`");
            }
            return Ok(Self::Cut(Box::new(Cut { min, max, at_least, at_most })));
        }
        Ok(if min == max { Self::Constant(min) } else { Self::Range(min, max) })
    }

    fn keys() -> Vec<Key> {
        random_keys(T::kind, Bounds::ANY)
    }
}

fn random_keys(value: KindOf, bounds: Bounds) -> Vec<Key> {
    vec![
        form_key("min", "One end of a uniform draw.", value(Bounds::ANY)),
        form_key("max", "The other end of a uniform draw.", value(Bounds::ANY)),
        form_key(
            "at_least",
            "Lower draws become this, so `min` may be below the key's limit.",
            value(bounds),
        ),
        form_key(
            "at_most",
            "Higher draws become this, so `max` may be above the key's limit.",
            value(bounds),
        ),
        form_key("one_of", "Equally likely choices.", Kind::list(value(bounds))),
    ]
}

/// A list where one value belongs was probably meant as a range or a choice.
#[cold]
fn hint_at_draws(node: &Node, mut mistake: Mistake) -> Mistake {
    let written = |node: &Node| {
        node.number().map(|n| n.to_string()).or(node.text().map(|text| format!("{text:?}")))
    };
    let items: Option<Vec<String>> = node.items().iter().map(written).collect();
    if let (Some(items @ [_, ..]), true) = (items.as_deref(), mistake.at == node.at) {
        if let [min, max] = items {
            mistake.message += &format!("; write a range as {{ min = {min}, max = {max} }}");
        }
        mistake.message += &format!("; write a choice as {{ one_of = [{}] }}", items.join(", "));
    }
    mistake
}

impl<T: Mix> Read for Random<T> {
    #[inline(never)]
    fn read(node: &Node, bounds: Bounds, context: &mut Context) -> Checked<Self> {
        if let Data::Table(_) = node.data {
            context.bounds = bounds;
            return Table::read(node, context);
        }
        let value = T::read(node, bounds, context);
        value.map(Self::Constant).map_err(|mistake| hint_at_draws(node, mistake))
    }

    fn kind(bounds: Bounds) -> Kind {
        T::kind(bounds).or_also("random", Kind::Table(random_keys(T::kind, bounds)))
    }
}
