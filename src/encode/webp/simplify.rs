//! Pixels into nearby ones that WebP's lossless coder makes small.
//!
//! That coder stores each pixel's difference from the one above, and a run of equal differences as
//! one code. So each row is cut into runs of one coarse difference, along the path that best trades
//! bits against error. Unlike WebP's own lossy mode, this serves alpha too, which is most of a soft
//! sticker's bytes, and it keeps the colour of thin sparks.

type Pixel = [u8; 4];
type Difference = [i16; 4];

/// Paths that are followed side by side.
const PATHS: usize = 4;
/// About what the code of a run takes.
const RUN_BITS: f32 = 5.0;
/// Error counts this much more where the picture is flat, since there it would show as a streak.
const FLAT_WEIGHT: f32 = 8.0;

#[derive(Clone, Copy)]
pub struct Coarseness {
    /// Levels between the differences that are used.
    step: f32,
    /// The squared error that saving a bit is worth.
    price: f32,
}

/// One way to code a row so far, which ends in a run.
#[derive(Clone, Copy)]
struct Path {
    cost: f32,
    start: usize,
    difference: Difference,
}

impl Coarseness {
    /// From 1 to 99. Eighteen steps down double the error allowed.
    pub fn of(quality: u32) -> Self {
        let size = 2.0 * libm::exp2f((99 - quality) as f32 / 18.0);
        Self { step: size.round(), price: 0.25 * size * size }
    }

    /// Clear pixels stay clear, and opaque ones opaque.
    pub fn simplify(self, pixels: &mut [Pixel], width: usize) {
        let (mut above, mut true_above) = (pixels[..width].to_vec(), pixels[..width].to_vec());
        let mut best = Vec::with_capacity(width);
        for row in pixels.chunks_mut(width).skip(1) {
            self.search(row, &above, &true_above, &mut best);
            true_above.copy_from_slice(row);
            let mut end = width;
            while let Some(&Path { start, difference, .. }) = best[..end].last() {
                for pixel in &mut above[start..end] {
                    *pixel = [0, 1, 2, 3].map(|c| (i16::from(pixel[c]) + difference[c]) as u8);
                }
                end = start;
            }
            row.copy_from_slice(&above);
        }
    }

    /// Leaves in `best` the cheapest path that ends at each pixel.
    fn search(self, row: &[Pixel], above: &[Pixel], true_above: &[Pixel], best: &mut Vec<Path>) {
        best.clear();
        let mut paths: Vec<Path> = Vec::with_capacity(PATHS + 3);
        for (x, (&wanted, &above)) in row.iter().zip(above).enumerate() {
            // Most of a frame is backdrop, where a run of no change is exact and costs nothing.
            let is_right = wanted == above || wanted[3] | above[3] == 0;
            if is_right
                && paths.first().is_some_and(|it| it.difference == [0; 4] && it.start + 1 < x)
            {
                paths.truncate(1);
                best.push(paths[0]);
                continue;
            }
            let is_flat = wanted == true_above[x] && wanted == row[x.saturating_sub(1)];
            let weight = if is_flat { FLAT_WEIGHT } else { 1.0 };
            let error = |difference| weight * error(wanted, above, difference);
            for path in &mut paths {
                let bits = if path.start + 1 == x { RUN_BITS } else { 0.0 };
                path.cost += error(path.difference) + self.price * bits;
            }
            let before = best.last().map_or(0.0, |path| path.cost);
            let exact = [0, 1, 2, 3].map(|c| i16::from(wanted[c]) - i16::from(above[c]));
            let choices = [[0; 4], self.rounded(wanted, above), exact];
            for &difference in &choices[..2 + usize::from(is_flat)] {
                let cost = before + error(difference) + self.price * self.bits(difference);
                let new = Path { cost, start: x, difference };
                match paths.iter_mut().find(|path| path.difference == difference) {
                    Some(old) if old.cost <= cost + self.price * RUN_BITS / 2.0 => {}
                    Some(old) => *old = new,
                    None => paths.push(new),
                }
            }
            paths.sort_by(|a, b| a.cost.total_cmp(&b.cost));
            paths.truncate(PATHS);
            best.push(paths[0]);
        }
    }

    /// The fainter a pixel, the coarser its colour can be.
    fn rounded(self, wanted: Pixel, above: Pixel) -> Difference {
        let toward = |level: f32, c: usize, step: f32| {
            let from = f32::from(above[c]);
            let steps = (level - from) / step;
            let moved = f32::from((steps + 0.4f32.copysign(steps)) as i16) * step;
            moved.clamp(-from, 255.0 - from) as i16
        };
        let fade = match wanted[3] {
            0 | 255 => i16::from(wanted[3]) - i16::from(above[3]),
            alpha => toward(alpha.into(), 3, self.step),
        };
        let alpha = i16::from(above[3]) + fade;
        if alpha == 0 {
            return [0, 0, 0, fade];
        }
        let step = self.step * f32::from(1_u8 << (255 / alpha).ilog2());
        let [r, g, b] = [0, 1, 2].map(|c| toward(wanted[c].into(), c, step));
        [r, g, b, fade]
    }

    /// About what a pixel takes outside a run. Red and blue are stored less green.
    fn bits(self, [r, g, b, a]: Difference) -> f32 {
        let step = self.step as u16;
        let bits = |size: u16| match size {
            0 => 1,
            _ => 3 + 2 * (size / step).max(1).ilog2() + 3 * u32::from(!size.is_multiple_of(step)),
        };
        [r - g, g, b - g, a].map(i16::unsigned_abs).map(bits).iter().sum::<u32>() as f32
    }
}

/// Squared, and as seen over black and over white. Infinite for a pixel that cannot serve.
fn error(wanted: Pixel, above: Pixel, difference: Difference) -> f32 {
    let pixel = [0, 1, 2, 3].map(|c| i16::from(above[c]) + difference[c]);
    let breaks_alpha = matches!(wanted[3], 0 | 255) && pixel[3] != i16::from(wanted[3]);
    if breaks_alpha || pixel.iter().any(|level| !(0..256).contains(level)) {
        return f32::INFINITY;
    }
    let (pixel, wanted) = (pixel.map(f32::from), wanted.map(f32::from));
    let errors = [0, 1, 2].map(|c| {
        let on_black = (pixel[c] * pixel[3] - wanted[c] * wanted[3]) * (1.0 / 255.0);
        let on_white = on_black - (pixel[3] - wanted[3]);
        on_black * on_black + on_white * on_white
    });
    errors[0] + errors[1] + errors[2]
}
