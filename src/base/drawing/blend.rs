//! How a layer meets what is behind it, as the W3C's Compositing and Blending defines it.

use super::Color;
use std::array::from_fn;
use usvg::BlendMode;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// The factors of the layer and of what is behind. Each is a constant, and a multiple of the
    /// other's alpha.
    Factors([[f32; 2]; 2]),
    Blend(BlendMode),
}

impl Mode {
    pub const OVER: Self = Self::Factors([[1.0, 0.0], [1.0, -1.0]]);
    pub const IN: Self = Self::Factors([[0.0, 1.0], [0.0, 0.0]]);
    pub const OUT: Self = Self::Factors([[1.0, -1.0], [0.0, 0.0]]);
    pub const ATOP: Self = Self::Factors([[0.0, 1.0], [1.0, -1.0]]);
    pub const XOR: Self = Self::Factors([[1.0, -1.0], [1.0, -1.0]]);
    pub const PLUS: Self = Self::Factors([[1.0, 0.0], [1.0, 0.0]]);

    /// Whether what is behind stays as it is where the layer is clear.
    pub(super) fn is_bounded(self) -> bool {
        !matches!(self, Self::Factors([_, [constant, _]]) if constant != 1.0)
    }

    /// All three are premultiplied.
    pub(super) fn mix(self, front: Color, back: Color) -> Color {
        match self {
            Self::Factors([[a, b], [c, d]]) => {
                let (of_front, of_back) = (a + b * back[3], c + d * front[3]);
                from_fn(|at| (front[at] * of_front + back[at] * of_back).min(1.0))
            }
            Self::Blend(mode) => {
                let [above, below] = [front, back].map(straight).map(|[r, g, b, _]| [r, g, b]);
                let ([r, g, b], both) = (blended(mode, above, below), front[3] * back[3]);
                let alone = |at: usize| front[at] * (1.0 - back[3]) + back[at] * (1.0 - front[3]);
                from_fn(|at| alone(at) + both * [r, g, b, 1.0][at])
            }
        }
    }
}

impl From<BlendMode> for Mode {
    fn from(mode: BlendMode) -> Self {
        match mode {
            BlendMode::Normal => Self::OVER,
            BlendMode::PlusLighter => Self::PLUS,
            other => Self::Blend(other),
        }
    }
}

pub(super) fn premultiplied([r, g, b, a]: Color) -> Color {
    [r * a, g * a, b * a, a]
}

pub(super) fn straight([r, g, b, a]: Color) -> Color {
    if a < 1e-6 { [0.0; 4] } else { [r / a, g / a, b / a, a].map(|part| part.clamp(0.0, 1.0)) }
}

type Rgb = [f32; 3];

fn blended(mode: BlendMode, front: Rgb, back: Rgb) -> Rgb {
    let each = |mix: fn(f32, f32) -> f32| from_fn(|at| mix(front[at], back[at]));
    match mode {
        BlendMode::Normal | BlendMode::PlusLighter => front,
        BlendMode::Multiply => each(|f, b| f * b),
        BlendMode::Screen => each(|f, b| f + b - f * b),
        BlendMode::Overlay => each(|f, b| hard_light(b, f)),
        BlendMode::Darken => each(f32::min),
        BlendMode::Lighten => each(f32::max),
        BlendMode::ColorDodge => each(|f, b| (b / (1.0 - f).max(1e-9)).min(1.0)),
        BlendMode::ColorBurn => each(|f, b| 1.0 - ((1.0 - b) / f.max(1e-9)).min(1.0)),
        BlendMode::HardLight => each(hard_light),
        BlendMode::SoftLight => each(|f, b| {
            let raised = if b <= 0.25 { ((16.0 * b - 12.0) * b + 4.0) * b } else { b.sqrt() };
            b + (2.0 * f - 1.0) * if f <= 0.5 { b * (1.0 - b) } else { raised - b }
        }),
        BlendMode::Difference => each(|f, b| (f - b).abs()),
        BlendMode::Exclusion => each(|f, b| f + b - 2.0 * f * b),
        BlendMode::Hue => as_bright(as_saturated(front, back), back),
        BlendMode::Saturation => as_bright(as_saturated(back, front), back),
        BlendMode::Color => as_bright(front, back),
        BlendMode::Luminosity => as_bright(back, front),
    }
}

fn hard_light(front: f32, back: f32) -> f32 {
    if front <= 0.5 { 2.0 * front * back } else { 1.0 - 2.0 * (1.0 - front) * (1.0 - back) }
}

fn extremes([r, g, b]: Rgb) -> (f32, f32) {
    (r.min(g).min(b), r.max(g).max(b))
}

fn as_saturated(color: Rgb, model: Rgb) -> Rgb {
    let ((least, most), (low, high)) = (extremes(color), extremes(model));
    color.map(|part| (part - least) * (high - low) / (most - least).max(1e-9))
}

fn as_bright(color: Rgb, model: Rgb) -> Rgb {
    let luma = |[r, g, b]: Rgb| 0.3 * r + 0.59 * g + 0.11 * b;
    let (grey, own) = (luma(model), luma(color));
    let tint = color.map(|part| part - own);
    let (least, most) = extremes(tint);
    let room = (grey / (-least).max(1e-9)).min((1.0 - grey) / most.max(1e-9)).min(1.0);
    tint.map(|part| grey + part * room)
}
