//! What a path is filled with, and its colour at each pixel.

use super::{Color, Drawing, Transform, blend::premultiplied};
use crate::base::{
    frame::Frame,
    math::lerp,
    memory::{self, Exhausted},
    picture::resized,
};
use std::{array::from_fn, f32::consts::TAU, sync::Arc};

/// Each `transform` goes from the paint's own units to the path's.
pub enum Paint {
    Solid(Color),
    Gradient {
        gradient: Gradient,
        transform: Transform,
    },
    /// A pixel to a unit. Past its edges it holds their colours.
    Picture {
        frame: Arc<Frame>,
        transform: Transform,
        is_smooth: bool,
    },
    /// The drawing's frame, over and over.
    Pattern {
        tile: Drawing,
        transform: Transform,
    },
}

pub struct Gradient {
    pub geometry: Geometry,
    /// In order. There is at least one.
    pub stops: Vec<(f32, Color)>,
    /// The positions between which `spread` repeats it.
    pub span: [f32; 2],
    pub spread: Spread,
    /// Whether a colour weighs by its alpha between two stops, as in a font and not in an SVG.
    pub mixes_premultiplied: bool,
}

/// Where a gradient's positions 0 and 1 are.
pub enum Geometry {
    Linear([[f32; 2]; 2]),
    /// Two circles, as x, y and radius.
    Radial([[f32; 3]; 2]),
    /// Two angles in turns, from the x axis towards the y axis.
    Sweep {
        centre: [f32; 2],
        turns: [f32; 2],
    },
}

#[derive(Clone, Copy)]
pub enum Spread {
    Pad,
    Repeat,
    Reflect,
}

impl Geometry {
    fn position(&self, [x, y]: [f32; 2]) -> Option<f32> {
        match *self {
            Self::Linear([[x0, y0], [x1, y1]]) => {
                let (across, down) = (x1 - x0, y1 - y0);
                let squared = across * across + down * down;
                let along = (x - x0) * across + (y - y0) * down;
                Some(if squared > 0.0 { along / squared } else { 1.0 })
            }
            // The last of the circles between and beyond the two that passes through the point.
            Self::Radial([[x0, y0, r0], [x1, y1, r1]]) => {
                let [x, y, across, down, wider, r0] =
                    [x - x0, y - y0, x1 - x0, y1 - y0, r1 - r0, r0].map(f64::from);
                let a = across * across + down * down - wider * wider;
                let (b, c) = (x * across + y * down + r0 * wider, x * x + y * y - r0 * r0);
                let root = (b * b - a * c).sqrt().copysign(a);
                let found = match a.abs() > 1e-9 * wider * wider {
                    true => [(b + root) / a, (b - root) / a],
                    false => [c / (2.0 * b); 2],
                };
                found.into_iter().find(|at| r0 + at * wider >= 0.0).map(|at| at as f32)
            }
            Self::Sweep { centre, turns: [from, to] } => {
                let turn = libm::atan2f(y - centre[1] + 0.0, x - centre[0] + 0.0) / TAU;
                Some(((turn - turn.floor() - from) / (to - from)).clamp(-1e6, 1e6))
            }
        }
    }
}

impl Gradient {
    fn color(&self, point: [f32; 2]) -> Color {
        let Some(at) = self.geometry.position(point).filter(|at| at.is_finite()) else {
            return [0.0; 4];
        };
        let [from, to] = self.span;
        let laps = (at - from) / (to - from).max(1e-9);
        let at = match self.spread {
            Spread::Pad => at,
            Spread::Repeat => lerp(from, to, laps - laps.floor()),
            Spread::Reflect => lerp(from, to, (laps - 2.0 * (laps / 2.0).round()).abs()),
        };
        let next = self.stops.partition_point(|stop| stop.0 <= at);
        let [(start, a), (end, b)] =
            [next.saturating_sub(1), next.min(self.stops.len() - 1)].map(|at| self.stops[at]);
        let share = if end > start { (at - start) / (end - start) } else { 0.0 };
        match self.mixes_premultiplied {
            true => mix(premultiplied(a), premultiplied(b), share),
            false => premultiplied(mix(a, b, share)),
        }
    }
}

fn mix(a: Color, b: Color, share: f32) -> Color {
    from_fn(|at| lerp(a[at], b[at], share))
}

/// Premultiplied pixels, at about the size at which they are seen.
struct Texels {
    pixels: Vec<Color>,
    size: [usize; 2],
    repeats: bool,
    is_smooth: bool,
}

impl Texels {
    fn color(&self, point: [f32; 2]) -> Color {
        let [(left, right, across), (top, bottom, down)] = [0, 1].map(|axis| {
            let at = if self.is_smooth { point[axis] - 0.5 } else { point[axis].floor() };
            let (at, count) = (if at.abs() < 1e9 { at } else { 0.0 }, self.size[axis] as i64);
            let within = |at: i64| match self.repeats {
                true => at.rem_euclid(count) as usize,
                false => at.clamp(0, count - 1) as usize,
            };
            (within(at.floor() as i64), within(at.floor() as i64 + 1), at - at.floor())
        });
        let row = |y: usize| {
            let row = &self.pixels[y * self.size[0]..];
            mix(row[left], row[right], across)
        };
        mix(row(top), row(bottom), down)
    }
}

/// The premultiplied colour at a point of the pixmap.
pub(super) type Shader<'a> = Box<dyn Fn([f32; 2]) -> Color + 'a>;

impl Paint {
    /// `outer` goes from the path's units to a pixmap whose longer side is `side`.
    pub(super) fn shader(&self, outer: Transform, side: u32) -> Result<Shader<'_>, Exhausted> {
        let (texels, transform) = match self {
            &Self::Solid(color) => return Ok(Box::new(move |_| premultiplied(color))),
            Self::Gradient { gradient, transform } => {
                return Ok(through(outer.pre_concat(*transform), |point| gradient.color(point)));
            }
            Self::Picture { frame, transform, is_smooth } => {
                let transform = outer.pre_concat(*transform);
                let own = [frame.width, frame.height].map(|side| side as usize);
                let size = from_fn(|axis| {
                    let seen = own[axis] as f32 * stretches(transform)[axis];
                    (seen.ceil() as usize).clamp(1, own[axis])
                });
                memory::claim(2 * frame.pixels().len() * size_of::<Color>())?;
                let color = |pixel: &[u8; 4]| premultiplied(pixel.map(|at| f32::from(at) / 255.0));
                let pixels = resized(frame.pixels().iter().map(color).collect(), own, size);
                let [x, y] = [0, 1].map(|axis| own[axis] as f32 / size[axis] as f32);
                let is_smooth = *is_smooth || size != own;
                (Texels { pixels, size, repeats: false, is_smooth }, transform.pre_scale(x, y))
            }
            Self::Pattern { tile, transform } => {
                let transform = outer.pre_concat(*transform);
                let own = [tile.frame.width(), tile.frame.height()];
                let size = from_fn(|axis| {
                    let seen = own[axis] * stretches(transform)[axis];
                    (seen.round() as u32).clamp(1, side.saturating_mul(2))
                });
                let [x, y] = [0, 1].map(|axis| own[axis] / size[axis] as f32);
                let (pixels, size) = (tile.paint(size)?.pixels, size.map(|side| side as usize));
                let moved = transform.pre_translate(tile.frame.left(), tile.frame.top());
                (Texels { pixels, size, repeats: true, is_smooth: true }, moved.pre_scale(x, y))
            }
        };
        Ok(through(transform, move |point| texels.color(point)))
    }
}

/// How much longer it makes the x axis, and the y axis.
fn stretches(Transform { sx, kx, ky, sy, .. }: Transform) -> [f32; 2] {
    [(sx * sx + ky * ky).sqrt(), (kx * kx + sy * sy).sqrt()]
}

fn through<'a>(transform: Transform, color: impl Fn([f32; 2]) -> Color + 'a) -> Shader<'a> {
    match transform.invert() {
        Some(Transform { sx, kx, ky, sy, tx, ty }) => {
            Box::new(move |[x, y]| color([sx * x + kx * y + tx, ky * x + sy * y + ty]))
        }
        None => Box::new(|_| [0.0; 4]),
    }
}
