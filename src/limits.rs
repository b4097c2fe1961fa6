//! Every limit on what a job may ask for. `docs/limits.md` states them for users.

/// Pixels along one side of a frame or an image.
pub const SIDE: u32 = 16_384;
/// Frames in a clip.
pub const FRAMES: u32 = 1_000_000;
/// Particles alive at once, over all layers.
pub const PARTICLES: usize = 20_000_000;
/// Bytes of a scene, recording or effect file.
pub const TEXT_BYTES: u64 = 64 << 20;
/// Pixels in an image that a scene uses.
pub const IMAGE_PIXELS: u64 = 8192 * 8192;
