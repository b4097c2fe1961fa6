//! What the simulation gives a layer's programs, and what it takes from them.
//!
//! A `u8` is an axis, a channel, or one of the three parts of a [`Wide`](crate::formula::Wide).

use crate::base::random::Slot;
pub use crate::scene::setting::Current;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    /// The seconds that keyframes see at the particle's moment, as an `f64`.
    Seconds(u8),
    Birth(BirthInput),
    Column(usize),
    /// At birth, from 0 to 1.
    Color(u8),
    Age,
    /// Where on the shape a pixel is. Only a [`Shading`](super::Shading) reads it.
    Uv(u8),
    /// In a stepped layer, as steps have left them.
    Position(u8),
    Velocity(u8),
    /// [`Self::Seconds`] in the middle of the tick.
    Midtick(u8),
    /// Seconds of the tick for which the particle moves.
    Span,
    /// The mean velocity at which a fluid or a gas carries it over that span.
    Drift(Current, u8),
}

/// What is known only as a particle is born.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BirthInput {
    Draw(Slot),
    /// Its number among the births that take things in turn, as a `u64`.
    Ordinal(u8),
    Index,
    Count,
    /// A column of its row, by its index among those that the layer reads.
    Data(usize),
    /// 1 for a replicator's copy that starts where another is, and else 0.
    IsCopy,
    /// That place, or else how far a key moves the emitter.
    Anchor(u8),
    /// The [`Time`](crate::base::time::Time) until its pool's chain of lives starts over.
    Room(u8),
    /// An output of the layer's [`Inheritance`](super::Inheritance).
    Inherited(usize),
    /// Of what its parent hit.
    Normal(u8),
    /// The way from its parent bolt's start to a drawn share of the trunk, or else to the tip.
    Trunk(Option<Slot>, u8),
}

/// Something about a live particle at one moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    Age,
    /// The share of its life that has passed.
    Progress,
    Position(u8),
    Velocity(u8),
    Size,
    /// sRGB and straight alpha, from 0 to 1.
    Color(u8),
    /// The colour in the blend space, times the intensity.
    Light(u8),
    Intensity,
    /// Of the drawn angle.
    Cos,
    Sin,
    Aspect,
    /// Multiplies the height, after all else.
    Squash,
    Stretch,
    /// From 0 to 1: which of a sprite's images it has.
    Variant,
    FirstFrame,
    /// In degrees.
    Tilt,
    Stroke,
    /// One of those that the layer's [`Shading`](super::Shading) reads.
    Value(usize),
}
