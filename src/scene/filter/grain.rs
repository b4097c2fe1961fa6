//! The noise that filters dissolve and distort by.

use super::{Number, Pictured, Site};

table! {
    /// A pattern that may drift and change. In a loop it ends as it began.
    pub struct Grain {
        /// The width of the noise's bumps, in pixels.
        size: Pictured<f32> [0.01, BIG] = "24",
        /// How fast the noise drifts, in pixels a second.
        velocity: [f32; 2] = "[0, 0]",
        /// How often a second the noise changes.
        rate: f32 [0, 1000] = "0",
    }
}

/// Between one pattern and the next, in bumps.
const APART: f32 = 19.5;

impl Grain {
    /// From about −1 to 1. Each `pattern` is unlike the others.
    pub fn noise<'g>(&self, pattern: u8, site: &dyn Site<'g>) -> Number<'g> {
        let (size, seconds) = (self.size.at(site.now()), site.now().seconds);
        let at = |seconds: f64| {
            let place = |axis: usize| {
                (site.position()[axis] - self.velocity[axis] * seconds as f32) * (1.0 / size)
            };
            let depth = self.rate * seconds as f32 + f32::from(pattern) * APART;
            site.noise([place(0), place(1), site.constant(depth)])
        };
        let moves = self.rate > 0.0 || self.velocity != [0.0; 2];
        let Some(length) = site.loop_length().filter(|_| moves) else { return at(seconds) };
        // It gives way to the noise of one period earlier, with weights that keep its contrast.
        let seconds = seconds.rem_euclid(length);
        let phase = (seconds / length) as f32;
        let share = phase * phase * (3.0 - 2.0 * phase);
        let norm = (share * share + (1.0 - share) * (1.0 - share)).sqrt();
        (at(seconds) * ((1.0 - share) / norm) + at(seconds - length) * (share / norm))
            .clamp(-1.0, 1.0)
    }
}
