//! Primitives into light. Knows nothing of particles or scenes.

mod primitive;

pub use primitive::*;

/// An image that sprites are drawn with.
pub struct Texture;
