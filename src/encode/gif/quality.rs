//! What a `--quality` allows.

use super::pixel::table::Table;

/// From 1 to 100.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Quality(pub u32);

impl Quality {
    pub const WORST: Self = Self(1);
    pub const DEFAULT: Self = Self(80);
    pub const BEST: Self = Self(100);

    /// Scales every tolerance, and is 1 at the default. It doubles every twelve steps down, and
    /// falls to almost nothing over the last few steps up.
    pub fn loss(self) -> f32 {
        let curve = |quality: Self| libm::exp2f((100 - quality.0) as f32 / 12.0) - 0.97;
        curve(self) / curve(Self::DEFAULT)
    }
}

/// How one version of the clip is coded.
#[derive(Clone)]
pub struct Settings {
    pub loss: f32,
    /// The loss in frames whose colours fit one table. They are exact from the default quality up.
    pub flat_loss: f32,
    /// Codes even soft shading exactly, in such frames.
    pub exact_if_possible: bool,
    pub fast: bool,
    /// The only colours allowed, when the whole clip shares a palette.
    pub fixed: Option<Table>,
    /// Whether clear pixels are known to come, further on than the first frame can look.
    pub turns_clear: bool,
}

/// The loss in pixels that have gone still. Their errors stay in view, so it grows far more slowly.
pub fn still_loss(loss: f32) -> f32 {
    loss.min(1.0 + (loss - 1.0).max(0.0) / 20.0)
}

/// Multiplies the weight of a lasting pixel, so that its loss is [`still_loss`].
pub fn lasting(loss: f32) -> f32 {
    if loss > 1.0 { loss / still_loss(loss) } else { 1.0 }
}
