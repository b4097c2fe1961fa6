//! When a key's formula is worked out, and the names that it can read then.

use crate::formula::Interval;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A number that a formula reads. A `u8` is an axis, from 0 to 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Name {
    Time,
    Phase,
    /// By its index in the scene's `tracks`.
    Track(usize, u8),
    /// By its index in the scene's `signals`, with the bits of its least and its greatest value.
    Signal(usize, [u32; 2]),
    /// By its index among the columns that a layer reads of its table.
    Data(usize),
    Random(Draw),
    Index,
    Count,
    Birth,
    Life,
    Age,
    Progress,
    Position(u8),
    Velocity(u8),
    Speed,
    Origin(u8),
    Parent(ParentName),
    /// Within the radius that has these bits.
    Crowd(u32),
    /// `u` or `v`: where on its shape a pixel is.
    Uv(u8),
    /// A channel of the colour that a filter is given.
    Pixel(u8),
    Density,
}

/// What follows `parent.`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ParentName {
    Position(u8),
    Velocity(u8),
    Speed,
    Origin(u8),
    Age,
    Life,
    Progress,
    Index,
    Birth,
}

/// The address of a `random()` within its layer: a hash of the key's path and of its order in the
/// formula, or for `random(7)` of the 7 alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Draw(pub u64);

impl Draw {
    /// Its value where there is no particle: uniform from 0 up to 1.
    pub(super) fn of_scene(self, seed: u64) -> f32 {
        (xxh3_64_with_seed(&self.0.to_le_bytes(), seed) >> 40) as f32 / (1 << 24) as f32
    }
}

macro_rules! axes {
    ($name:path) => {
        &[$name(0), $name(1), $name(2)]
    };
}

/// A particle's names, each with its parts.
pub(super) const PARTICLE: [(&str, &[Name]); 13] = [
    ("index", &[Name::Index]),
    ("count", &[Name::Count]),
    ("birth", &[Name::Birth]),
    ("position", axes!(Name::Position)),
    ("x", &[Name::Position(0)]),
    ("y", &[Name::Position(1)]),
    ("z", &[Name::Position(2)]),
    ("velocity", axes!(Name::Velocity)),
    ("speed", &[Name::Speed]),
    ("origin", axes!(Name::Origin)),
    ("age", &[Name::Age]),
    ("life", &[Name::Life]),
    ("progress", &[Name::Progress]),
];

/// The names of a filter's formula for each pixel.
pub(super) const PIXEL: [(&str, &[Name]); 5] = [
    ("pixel", &[Name::Pixel(0), Name::Pixel(1), Name::Pixel(2), Name::Pixel(3)]),
    ("density", &[Name::Density]),
    ("position", &[Name::Position(0), Name::Position(1)]),
    ("x", &[Name::Position(0)]),
    ("y", &[Name::Position(1)]),
];

/// The names of a pixel of a particle's shape.
pub(super) const SHAPE: [(&str, &[Name]); 2] = [("u", &[Name::Uv(0)]), ("v", &[Name::Uv(1)])];

pub(super) const PARENT: [(&str, &[ParentName]); 12] = [
    ("index", &[ParentName::Index]),
    ("birth", &[ParentName::Birth]),
    ("position", axes!(ParentName::Position)),
    ("x", &[ParentName::Position(0)]),
    ("y", &[ParentName::Position(1)]),
    ("z", &[ParentName::Position(2)]),
    ("velocity", axes!(ParentName::Velocity)),
    ("speed", &[ParentName::Speed]),
    ("origin", axes!(ParentName::Origin)),
    ("age", &[ParentName::Age]),
    ("life", &[ParentName::Life]),
    ("progress", &[ParentName::Progress]),
];

impl Name {
    /// Whether it is a z.
    pub(super) fn is_depth(self) -> bool {
        use ParentName as Of;
        matches!(self, Self::Position(2) | Self::Velocity(2) | Self::Origin(2) | Self::Track(_, 2))
            || matches!(self, Self::Parent(Of::Position(2) | Of::Velocity(2) | Of::Origin(2)))
    }

    pub(super) fn is_crowd(self) -> bool {
        matches!(self, Self::Crowd(_))
    }

    /// What it can be.
    pub(super) fn interval(self) -> Interval {
        /// Beyond any index, time or place, and still finite when cubed.
        const FAR: f32 = 1e12;
        use ParentName as Of;
        match self {
            Self::Random(_)
            | Self::Pixel(_)
            | Self::Uv(_)
            | Self::Progress
            | Self::Parent(Of::Progress) => Interval::new(0.0, 1.0),
            Self::Index | Self::Count | Self::Life | Self::Age | Self::Speed | Self::Density => {
                Interval::new(0.0, FAR)
            }
            Self::Parent(Of::Index | Of::Life | Of::Age | Of::Speed) => Interval::new(0.0, FAR),
            Self::Signal(_, [least, most]) => {
                Interval::new(f32::from_bits(least), f32::from_bits(most))
            }
            Self::Data(_) => Interval::new(-1e30, 1e30),
            Self::Crowd(_) => Interval::new(0.0, FAR),
            _ => Interval::new(-FAR, FAR),
        }
    }
}

pub trait Moment: Clone + std::fmt::Debug + Send + Sync {
    /// As the reference shows it, after "formula".
    const WHEN: &str;
    /// Whether the formula is worked out for each particle, and knows its names.
    const HAS_PARTICLE: bool;
    const HAS_PIXEL: bool = false;
    const IS_BIRTH: bool = false;
}

/// Once for each particle. Which of its names are known by then is for the plan to say.
#[derive(Clone, Copy, Debug)]
pub struct AtBirth;

impl Moment for AtBirth {
    const WHEN: &str = "at birth";
    const HAS_PARTICLE: bool = true;
    const IS_BIRTH: bool = true;
}

/// For each pixel that a filter works on.
#[derive(Clone, Copy, Debug)]
pub struct AtPixel;

impl Moment for AtPixel {
    const WHEN: &str = "each pixel";
    const HAS_PARTICLE: bool = false;
    const HAS_PIXEL: bool = true;
}

/// For each particle as it is drawn, and if the formula reads `u` or `v`, for each of its pixels.
#[derive(Clone, Copy, Debug)]
pub struct OnShape;

impl Moment for OnShape {
    const WHEN: &str = "each picture, or each pixel with u and v";
    const HAS_PARTICLE: bool = true;
    const HAS_PIXEL: bool = true;
}

macro_rules! moments {
    ($($(#[$doc:meta])* $name:ident: $when:literal, $has_particle:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name;

        impl Moment for $name {
            const WHEN: &str = $when;
            const HAS_PARTICLE: bool = $has_particle;
        }
    )*};
}

moments! {
    /// For each particle, as it moves.
    AtTick: "each tick", true;
    /// For each particle, as it is drawn.
    AtPicture: "each picture", true;
    /// Once a tick, with no particle.
    SceneTick: "each tick, no particle", false;
    /// Once a picture, with no particle.
    ScenePicture: "each picture, no particle", false;
}
