//! Sprites: a texture stretched over a turned box, filtered and tinted.

use super::blend::{Block, Ink};
use super::boxed::{Sides, upright_if_tiny};
use super::painter::{Offsets, Painter};
use super::record::{Pose, Record, larger};
use super::texture::{Mip, Texels, Texture};
use crate::simd::{Floats, join, repeat, splat, spread_all};
use fearless_simd::{f32x4, i32x16, prelude::*, u32x16};

#[derive(Clone, Copy, PartialEq)]
pub enum Filter {
    /// Bilinear, from a mipmap, with anti-aliased edges.
    Smooth,
    /// The nearest texel, and hard edges.
    Nearest,
}

/// Where sixteen pixels fall in a texture.
struct Samples<S: Simd> {
    /// The texel above and to the left.
    index: u32x16<S>,
    /// How far on towards the next column and the next row.
    right: Floats<S>,
    down: Floats<S>,
    /// The share of the pixel that is within the sprite's box.
    cover: Floats<S>,
}

/// From a pixel's place to its place in the texture.
struct Mapping {
    pose: Pose,
    sides: Sides,
    filter: Filter,
    texels_per_pixel: [f32; 2],
    /// The last column and row.
    last: [f32; 2],
}

impl Mapping {
    #[inline(always)]
    fn samples<S: Simd>(&self, at: Offsets<S>, stride: usize) -> Samples<S> {
        let at = at.turned(&self.pose);
        let simd = at.x.simd;
        let [last_x, last_y] = self.last;
        let mut x = (at.x * self.texels_per_pixel[0] + 0.5 * last_x).max(0.0).min(last_x);
        let mut y = (at.y * self.texels_per_pixel[1] + 0.5 * last_y).max(0.0).min(last_y);
        let cover = if self.filter == Filter::Smooth {
            self.sides.cover(at)
        } else {
            (x, y) = ((x + 0.5).floor(), (y + 0.5).floor());
            let Sides { along, across, .. } = self.sides;
            let within = at.x.simd_ge(-along) & at.x.simd_lt(along);
            let within = within & at.y.simd_ge(-across) & at.y.simd_lt(across);
            within.select(splat(simd, 1.0), splat(simd, 0.0))
        };
        let (column, row): (i32x16<S>, i32x16<S>) = (x.to_int(), y.to_int());
        Samples {
            index: (row * stride as i32 + column).bitcast(),
            right: x - column.to_float::<Floats<S>>(),
            down: y - row.to_float::<Floats<S>>(),
            cover,
        }
    }
}

#[inline(always)]
pub fn draw<S: Simd>(
    painter: &mut Painter<S>,
    record: &Record,
    pose: &Pose,
    texture: &Texture,
    filter: Filter,
) {
    let pose = upright_if_tiny(record, pose);
    let sides = Sides::at_least(0.5, record, &pose);
    let mip = match filter {
        Filter::Smooth => texture.mip_for(2.0 * sides.along, 2.0 * sides.across),
        Filter::Nearest => texture.full_size(),
    };
    let Mip { width, height, .. } = *mip;
    let mapping = Mapping {
        pose,
        sides,
        filter,
        texels_per_pixel: [0.5 * width as f32 / sides.along, 0.5 * height as f32 / sides.across],
        last: [(width - 1) as f32, (height - 1) as f32],
    };
    let mut bounds = sides.bounds(record, &pose);
    let ignores_clear = Block::<S>::ignores_clear(painter.blend);
    if ignores_clear {
        bounds = bounds.within(mip.reach * larger(sides.along, sides.across) + 1.0);
    }
    let [r, g, b, a] = record.color;
    let tint = Ink::new(painter.simd, painter.blend, [r, g, b, a * sides.gain]);
    match &mip.texels {
        Texels::Mask { color, taps } => {
            let ink = [r * color[0], g * color[1], b * color[2], a * sides.gain];
            let ink = Ink::new(painter.simd, painter.blend, ink);
            painter.blocks(
                bounds,
                #[inline(always)]
                |block, at| {
                    let samples = mapping.samples(at, width);
                    let alpha = filter_mask(taps, &samples);
                    if ignores_clear {
                        block.fill(&ink, alpha * samples.cover);
                    } else {
                        let ([a, b, c, d], ink) = (spread_all(alpha), ink.color);
                        block.mix([ink * a, ink * b, ink * c, ink * d], samples.cover);
                    }
                },
            );
        }
        Texels::Color(texels) => painter.blocks(
            bounds,
            #[inline(always)]
            |block, at| {
                let samples = mapping.samples(at, width + 1);
                let ([a, b, c, d], tint) = (filter_color(texels, width + 1, &samples), tint.color);
                block.mix([a * tint, b * tint, c * tint, d * tint], samples.cover);
            },
        ),
    }
}

#[inline(always)]
fn lerp<S: Simd>(from: Floats<S>, to: Floats<S>, share: Floats<S>) -> Floats<S> {
    from + (to - from) * share
}

#[inline(always)]
fn filter_mask<S: Simd>(taps: &[u32], samples: &Samples<S>) -> Floats<S> {
    let indices = samples.index.to_array();
    let mut words = [0; 16];
    for lane in 0..16 {
        words[lane] = taps[indices[lane] as usize];
    }
    let words = u32x16::load_array(samples.index.simd, words);
    let top = lerp(byte(words), byte(words >> 8), samples.right);
    let bottom = lerp(byte(words >> 16), byte(words >> 24), samples.right);
    lerp(top, bottom, samples.down) * (1.0 / 255.0)
}

#[inline(always)]
fn byte<S: Simd>(words: u32x16<S>) -> Floats<S> {
    (words & 0xff).bitcast::<i32x16<S>>().to_float()
}

/// The block's four rows of pixels.
#[inline(always)]
fn filter_color<S: Simd>(
    texels: &[[f32; 4]],
    stride: usize,
    samples: &Samples<S>,
) -> [Floats<S>; 4] {
    let simd = samples.index.simd;
    let indices = samples.index.to_array();
    let (rights, downs) = (spread_all(samples.right), spread_all(samples.down));
    let mut rows = [repeat(simd, [0.0; 4]); 4];
    for row in 0..4 {
        let at = [indices[row], indices[4 + row], indices[8 + row], indices[12 + row]];
        let top = lerp(gather(simd, texels, at, 0), gather(simd, texels, at, 1), rights[row]);
        let (left, right) =
            (gather(simd, texels, at, stride), gather(simd, texels, at, stride + 1));
        rows[row] = lerp(top, lerp(left, right, rights[row]), downs[row]);
    }
    rows
}

#[inline(always)]
fn gather<S: Simd>(simd: S, texels: &[[f32; 4]], at: [u32; 4], offset: usize) -> Floats<S> {
    let a = f32x4::load_array_ref(simd, &texels[at[0] as usize + offset]);
    let b = f32x4::load_array_ref(simd, &texels[at[1] as usize + offset]);
    let c = f32x4::load_array_ref(simd, &texels[at[2] as usize + offset]);
    let d = f32x4::load_array_ref(simd, &texels[at[3] as usize + offset]);
    join([a, b, c, d])
}
