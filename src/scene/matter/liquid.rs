//! A liquid's keys.

table! {
    /// A liquid's own keys.
    pub struct Liquid {
        /// Pixels between particles at rest, so that each fills a square of this side.
        spacing: f32 [0.01, 10_000] = "4",
    }
}

impl Liquid {
    /// Discs of this size leave no holes between them.
    pub fn drawn_size(&self) -> f32 {
        2.0 * self.spacing
    }
}
