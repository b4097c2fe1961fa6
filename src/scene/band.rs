//! Rings and arcs.

use super::{draw::OverLife, setting::PerPicture};

table! {
    /// A ring's own keys.
    pub struct Ring {
        /// The width of the line, inside the size.
        stroke: PerPicture<f32> [0.001, BIG] = "1",
        /// Multiplies the stroke.
        stroke_over_life: Option<OverLife<f32>> [0, 10_000],
    }
}

impl Ring {
    /// The stroke, if it is the same for every particle at every age.
    pub fn steady_stroke(&self) -> Option<f32> {
        self.stroke.constant().filter(|_| self.stroke_over_life.is_none())
    }
}

table! {
    /// An arc's own keys.
    pub struct Crescent {
        /// The degrees that it spans, with its middle on the shape's x axis. `u` runs clockwise, or
        /// if this is negative the other way.
        sweep: PerPicture<f32> [-360, 360] = "120",
        /// How much of the stroke is lost by each end: 1 for a crescent, 0 for an even arc.
        taper: PerPicture<f32> [0, 1] = "1",
        /// The `u` at which it is widest.
        peak: PerPicture<f32> [0, 1] = "0.5",
        ..ring: Ring,
    }
}
