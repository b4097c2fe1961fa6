//! A surface into a finished frame: bloom, exposure, tone and 8-bit coding; and the planes that
//! filters work on. Knows nothing of primitives.

mod bloom;
mod compositor;
mod finish;
pub mod passes;
pub mod pixel_art;
pub mod planes;
mod taps;
#[cfg(test)]
mod tests;

pub use crate::base::color::Tone;
pub use compositor::Compositor;

/// What happens to the light after it is drawn. Each frame may have its own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// A factor on all light.
    pub exposure: f32,
    pub tone: Tone,
    pub bloom: Option<Bloom>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { exposure: 1.0, tone: Tone::Clamp, bloom: None }
    }
}

/// Bright light bleeding into its surroundings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bloom {
    /// Only what a pixel has above this blooms. White is 1, before exposure.
    pub threshold: f32,
    /// The share of that light that is added around it.
    pub strength: f32,
    /// In output pixels. Nine tenths of the bloom's light falls within about this distance.
    pub radius: f32,
}
