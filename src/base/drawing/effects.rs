//! The SVG filters that editors write for blurs, glows and shadows.

use super::{
    Color, Mode, Rect, Transform,
    blend::{premultiplied, straight},
    pixmap::{Pixmap, within},
};
use crate::base::{
    color::{linear_to_srgb, srgb_to_linear},
    memory::Exhausted,
};
use std::{array::from_fn, sync::LazyLock};

pub use usvg::filtra_types::Input;

pub struct Filter {
    pub region: Rect,
    pub steps: Vec<Step>,
}

pub struct Step {
    pub effect: Effect,
    /// From the back to the front.
    pub inputs: Vec<Input>,
    /// Its result is clear outside this.
    pub region: Option<Rect>,
    /// Whether it works on linear light, and not on sRGB values.
    pub is_linear: bool,
}

pub enum Effect {
    Flood(Color),
    /// Each channel from the four and a constant, with straight alpha.
    Matrix([[f32; 5]; 4]),
    Offset([f32; 2]),
    /// By the standard deviations along x and y.
    Blur([f32; 2]),
    Combine(Mode),
    /// Weights of the inputs' product, of the front one, of the back one, and of 1.
    Arithmetic([f32; 4]),
}

impl Filter {
    /// How far a pixel can be from those that it reads.
    pub(super) fn reach(&self, transform: Transform) -> f32 {
        let each = self.steps.iter().map(|step| match step.effect {
            Effect::Offset(by) => shift(by, transform).map(f32::abs),
            Effect::Blur(by) => deviations(by, transform).map(|deviation| 3.0 * deviation + 3.0),
            _ => [0.0; 2],
        });
        each.map(|[x, y]| x.max(y)).sum()
    }

    pub(super) fn apply(&self, source: Pixmap, transform: Transform) -> Result<Pixmap, Exhausted> {
        let (area, mut results) = (source.area, Vec::<Pixmap>::new());
        for step in &self.steps {
            let read = |input: &Input| {
                let mut copy = source.blank(area)?;
                let (from, is_linear) = match *input {
                    Input::Result(at) => (&results[at], self.steps[at].is_linear),
                    _ => (&source, false),
                };
                match input {
                    Input::SourceAlpha => copy.merge(from, area, |[.., a], _| [0.0, 0.0, 0.0, a]),
                    _ => {
                        copy.merge(from, area, |color, _| recode(color, is_linear, step.is_linear))
                    }
                }
                Ok(copy)
            };
            let mut inputs = step.inputs.iter().map(read);
            let mut made = inputs.next().unwrap_or_else(|| source.blank(area))?;
            step.alone(&mut made, transform)?;
            for front in inputs {
                made.merge(&front?, area, |front, back| step.effect.combine(front, back));
            }
            let mut kept = source.blank(area)?;
            let region = step.region.and_then(|region| region.intersect(&self.region));
            if let Some(region) = region.and_then(|region| within(area, region, transform)) {
                kept.merge(&made, region, |color, _| color);
            }
            results.push(kept);
        }
        let (Some(mut last), Some(step)) = (results.pop(), self.steps.last()) else {
            return source.blank(area);
        };
        last.pixels.iter_mut().for_each(|color| *color = recode(*color, step.is_linear, false));
        Ok(last)
    }
}

impl Step {
    /// What it does to its first input.
    fn alone(&self, pixmap: &mut Pixmap, transform: Transform) -> Result<(), Exhausted> {
        match self.effect {
            Effect::Flood(color) => {
                pixmap.pixels.fill(recode(premultiplied(color), false, self.is_linear));
            }
            Effect::Matrix(rows) => pixmap.pixels.iter_mut().for_each(|pixel| {
                let [r, g, b, a] = straight(*pixel);
                let channel = |[w, x, y, z, one]: [f32; 5]| w * r + x * g + y * b + z * a + one;
                *pixel = premultiplied(rows.map(channel).map(held));
            }),
            Effect::Offset(by) => {
                let [x, y] = shift(by, transform).map(|by| by.round().clamp(-1e6, 1e6) as i32);
                let mut moved = std::mem::replace(pixmap, pixmap.blank(pixmap.area)?);
                moved.area = moved.area.translate(x, y).unwrap_or(moved.area);
                pixmap.merge(&moved, moved.area, |color, _| color);
            }
            Effect::Blur(by) => blur(pixmap, deviations(by, transform)),
            Effect::Combine(_) | Effect::Arithmetic(_) => {}
        }
        Ok(())
    }
}

impl Effect {
    fn combine(&self, front: Color, back: Color) -> Color {
        match *self {
            Self::Combine(mode) => mode.mix(front, back),
            Self::Arithmetic([both, of_front, of_back, one]) => {
                let sum = |f: f32, b: f32| held(both * f * b + of_front * f + of_back * b + one);
                from_fn(|at| sum(front[at], back[at]).min(sum(front[3], back[3])))
            }
            _ => back,
        }
    }
}

/// From 0 to 1, even if it is no number.
fn held(value: f32) -> f32 {
    if value > 0.0 { value.min(1.0) } else { 0.0 }
}

fn shift([x, y]: [f32; 2], Transform { sx, kx, ky, sy, .. }: Transform) -> [f32; 2] {
    [sx * x + kx * y, ky * x + sy * y]
}

fn deviations([x, y]: [f32; 2], Transform { sx, kx, ky, sy, .. }: Transform) -> [f32; 2] {
    [[sx * x, kx * y], [ky * x, sy * y]].map(|[a, b]| (a * a + b * b).sqrt().min(1e6))
}

/// A premultiplied colour from sRGB to linear light, or back.
fn recode(color: Color, is_linear: bool, to_linear: bool) -> Color {
    const STEPS: usize = 4096;
    static CURVES: LazyLock<[Vec<f32>; 2]> = LazyLock::new(|| {
        let table = |curve: fn(f32) -> f32| {
            (0..STEPS + 2).map(|step| curve(step.min(STEPS) as f32 / STEPS as f32)).collect()
        };
        [table(linear_to_srgb), table(srgb_to_linear)]
    });
    if is_linear == to_linear || color[3] == 0.0 {
        return color;
    }
    let curve = &CURVES[usize::from(to_linear)];
    let [r, g, b, _] = straight(color).map(|part| {
        let at = part * STEPS as f32;
        let (low, high) = (curve[at as usize], curve[at as usize + 1]);
        low + (high - low) * (at - (at as usize) as f32)
    });
    premultiplied([r, g, b, color[3]])
}

/// Three boxes each way, whose end pixels count in part so that the variance is exact.
fn blur(pixmap: &mut Pixmap, deviations: [f32; 2]) {
    let [width, height] = [pixmap.area.width(), pixmap.area.height()].map(|side| side as usize);
    let passes = [(width, 1, height, width), (height, width, width, 1)];
    for (deviation, (length, step, lines, stride)) in deviations.into_iter().zip(passes) {
        let variance = f64::from(deviation * deviation) / 3.0;
        let radius = (((12.0 * variance + 1.0).sqrt() - 1.0) / 2.0).floor();
        let end = (2.0 * radius + 1.0) * (variance - radius * (radius + 1.0) / 3.0)
            / (2.0 * ((radius + 1.0) * (radius + 1.0) - variance));
        let (unit, radius) = (1.0 / (2.0 * (radius + end) + 1.0), radius as usize);
        // The line goes on, clear, as far as the first two boxes spread it.
        let margin = (2 * radius + 2).min(2 * length);
        let mut line = vec![[0.0_f64; 4]; length + 2 * margin];
        let mut sums = vec![[0.0_f64; 4]; line.len() + 1];
        for start in (0..lines).map(|line| line * stride) {
            line.fill([0.0; 4]);
            for (at, value) in line[margin..][..length].iter_mut().enumerate() {
                *value = pixmap.pixels[start + at * step].map(f64::from);
            }
            for _ in 0..3 {
                for (at, value) in line.iter().enumerate() {
                    sums[at + 1] = from_fn(|c| sums[at][c] + value[c]);
                }
                for (at, value) in line.iter_mut().enumerate() {
                    let sum = |radius: usize| -> [f64; 4] {
                        let last = sums[(at + radius + 1).min(sums.len() - 1)];
                        from_fn(|c| last[c] - sums[at.saturating_sub(radius)][c])
                    };
                    let (inner, outer) = (sum(radius), sum(radius + 1));
                    *value = from_fn(|c| (inner[c] + (outer[c] - inner[c]) * end) * unit);
                }
            }
            for (at, value) in line[margin..][..length].iter().enumerate() {
                pixmap.pixels[start + at * step] = value.map(|part| held(part as f32));
            }
        }
    }
}
