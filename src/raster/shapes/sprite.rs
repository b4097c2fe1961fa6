//! Sprites: a texture stretched over a turned box, filtered and tinted.
//!
//! A sprite's blocks go through in batches, a pass at a time: where they fall in the texture, then
//! the loads of texels, then filtering and blending. Done block by block, that chain is longer than
//! a CPU can look ahead, and the blocks do not overlap.

use super::boxed::{Sides, upright_if_tiny};
use crate::base::math::larger;
use crate::base::simd::{Floats, Quad, apart, groups, join, load, splat, spread_all};
use crate::raster::record::{Record, Turn};
use crate::raster::texture::{Mip, Texels, Texture};
use crate::raster::tile::blend::Ink;
use crate::raster::tile::painter::{Bounds, Offsets, Painter};
use crate::raster::{Blend, MapPlane, MapSquare};
use fearless_simd::{f32x8, i32x16, prelude::*, u32x16};

/// Blocks to a batch, which stays in the L1 cache.
const BATCH: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub enum Filter {
    /// Bilinear, from a mipmap, with anti-aliased edges.
    Smooth,
    /// The nearest texel, and hard edges.
    Nearest,
}

/// Where a block's pixels fall in the texture.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Samples {
    /// The index of the texel above and to the left. For a mask, later the texel itself.
    texel: [u32; 16],
    /// How far on towards the next column and the next row. For a mask, `down` is later its alpha.
    right: Quad,
    down: Quad,
    /// The share of the pixel that is within the sprite's box.
    cover: Quad,
}

#[derive(Default)]
pub struct Scratch {
    /// Each block's column and row in the tile.
    corners: Vec<[i32; 2]>,
    samples: [Samples; BATCH],
}

/// From a pixel's place to its place in the texture.
struct Mapping<'a> {
    centre: [f32; 2],
    turn: Turn,
    sides: Sides,
    filter: Filter,
    mip: &'a Mip,
}

/// The same for one square of a map.
struct Perspective<'a> {
    from_pixel: [[f32; 3]; 3],
    square: MapSquare,
    mip: &'a Mip,
}

impl Scratch {
    #[inline(always)]
    pub fn draw<S: Simd>(
        &mut self,
        painter: &mut Painter<S>,
        record: &Record,
        turn: &Turn,
        texture: &Texture,
        filter: Filter,
    ) {
        let turn = upright_if_tiny(record, turn);
        let sides = Sides::at_least(0.5, record, &turn);
        let mip = match filter {
            Filter::Smooth => texture
                .mip_for(2.0 * record.radius, 2.0 * turn.half_height)
                .expect("binning has made the mipmap"),
            Filter::Nearest => texture.full_size(),
        };
        // Most images are round. Their clear corners can be left out, unless clear texels count.
        let reach = mip.reach * larger(sides.along, sides.across);
        let round = 3.3 * reach * reach < 4.0 * (sides.along + 0.5) * (sides.across + 0.5);
        let bounds = if round && !matches!(painter.blend, Blend::Factors { .. }) {
            Bounds::round(record, reach)
        } else {
            sides.bounds(record, &turn)
        };
        let mapping = Mapping { centre: [record.x, record.y], turn, sides, filter, mip };
        let [r, g, b, a] = record.color;
        self.paint(painter, bounds, mip, [r, g, b, a * sides.gain], &mapping);
    }

    #[inline(always)]
    pub fn draw_square<S: Simd>(
        &mut self,
        painter: &mut Painter<S>,
        record: &Record,
        turn: &Turn,
        map: &MapPlane,
    ) {
        let Some(&square) = map.squares.get(turn.item as usize) else { return };
        let mip = map.cells[square.cell as usize].full_size();
        let bounds = Sides::at_least(0.5, record, turn).bounds(record, turn);
        let mapping = Perspective { from_pixel: map.from_pixel, square, mip };
        self.paint(painter, bounds, mip, record.color, &mapping);
    }

    #[inline(always)]
    fn paint<S: Simd>(
        &mut self,
        painter: &mut Painter<S>,
        bounds: Bounds,
        mip: &Mip,
        [r, g, b, a]: [f32; 4],
        mapping: &impl Locate,
    ) {
        self.corners.clear();
        painter.corners::<1>(bounds, |_, column, row| self.corners.push([column, row]));
        for corners in self.corners.chunks(BATCH) {
            let samples = &mut self.samples[..corners.len()];
            mapping.locate(painter, corners, samples);
            match &mip.texels {
                Texels::Mask { color, taps } => {
                    let tint = [r * color[0], g * color[1], b * color[2], a];
                    fetch_masks(taps, samples);
                    blend_masks(painter.copy(), corners, samples, tint);
                }
                Texels::Color(texels) => {
                    let rows = [&texels[..], &texels[mip.stride..]];
                    blend_colors(painter.copy(), corners, samples, rows, [r, g, b, a]);
                }
            }
        }
    }
}

trait Locate {
    /// Finds where the blocks at these corners fall in the texture.
    fn locate<S: Simd>(&self, painter: &Painter<S>, corners: &[[i32; 2]], samples: &mut [Samples]);
}

impl Locate for Perspective<'_> {
    #[inline(always)]
    fn locate<S: Simd>(&self, painter: &Painter<S>, corners: &[[i32; 2]], samples: &mut [Samples]) {
        let (zero, one) = (painter.splat(0.0), painter.splat(1.0));
        let (left, top) = (self.square.column as f32, self.square.row as f32);
        let (width, height) = (self.mip.width as f32, self.mip.height as f32);
        let [across, down, near] = self.from_pixel;
        for (&[column, row], samples) in corners.iter().zip(samples) {
            let at = painter.offsets(column, row, [0.0; 2]);
            let w = at.x * near[0] + at.y * near[1] + near[2];
            let u = (at.x * across[0] + at.y * across[1] + across[2]) / w;
            let v = (at.x * down[0] + at.y * down[1] + down[2]) / w;
            let within = w.simd_gt(0.0) & w.simd_lt(1.0) & u.simd_ge(left) & u.simd_lt(left + 1.0);
            let within = within & v.simd_ge(top) & v.simd_lt(top + 1.0);
            let x = whole((within.select(u - left, zero) * width).min(width - 1.0));
            let y = whole((within.select(v - top, zero) * height).min(height - 1.0));
            (y * self.mip.stride as i32 + x).bitcast::<u32x16<S>>().store_array(&mut samples.texel);
            zero.store_array(&mut samples.right);
            zero.store_array(&mut samples.down);
            within.select(one, zero).store_array(&mut samples.cover);
        }
    }
}

impl Locate for Mapping<'_> {
    #[inline(always)]
    fn locate<S: Simd>(&self, painter: &Painter<S>, corners: &[[i32; 2]], samples: &mut [Samples]) {
        let (simd, Sides { along, across, .. }) = (painter.simd, self.sides);
        let (width, height) = (self.mip.width as f32, self.mip.height as f32);
        let (scale_x, scale_y) = (0.5 * width / along, 0.5 * height / across);
        let (last_x, last_y) = (width - 1.0, height - 1.0);
        for (&[column, row], samples) in corners.iter().zip(samples) {
            let at: Offsets<S> = painter.offsets(column, row, self.centre).turned(&self.turn);
            let mut x = (at.x * scale_x + 0.5 * last_x).max(0.0).min(last_x);
            let mut y = (at.y * scale_y + 0.5 * last_y).max(0.0).min(last_y);
            let cover = if self.filter == Filter::Smooth {
                self.sides.cover(at)
            } else {
                (x, y) = (whole(x + 0.5).to_float(), whole(y + 0.5).to_float());
                let within = at.x.simd_ge(-along) & at.x.simd_lt(along);
                let within = within & at.y.simd_ge(-across) & at.y.simd_lt(across);
                within.select(splat(simd, 1.0), splat(simd, 0.0))
            };
            let (column, row) = (whole(x), whole(y));
            let index = row * self.mip.stride as i32 + column;
            index.bitcast::<u32x16<S>>().store_array(&mut samples.texel);
            (x - column.to_float::<Floats<S>>()).store_array(&mut samples.right);
            (y - row.to_float::<Floats<S>>()).store_array(&mut samples.down);
            cover.store_array(&mut samples.cover);
        }
    }
}

#[inline(always)]
#[expect(clippy::disallowed_methods, reason = "callers clamp to the texture")]
fn whole<S: Simd>(values: Floats<S>) -> i32x16<S> {
    values.to_int()
}

#[inline(always)]
fn lerp<S: Simd>(from: Floats<S>, to: Floats<S>, share: Floats<S>) -> Floats<S> {
    from + (to - from) * share
}

/// Plain loads, kept out of the vector code: gather instructions are slower on many CPUs.
#[inline(never)]
fn fetch_masks(taps: &[u32], samples: &mut [Samples]) {
    for samples in samples {
        for texel in &mut samples.texel {
            *texel = taps[*texel as usize];
        }
    }
}

#[inline(always)]
fn blend_masks<S: Simd>(
    mut painter: Painter<S>,
    corners: &[[i32; 2]],
    samples: &mut [Samples],
    tint: [f32; 4],
) {
    #[inline(always)]
    fn byte<S: Simd>(words: u32x16<S>) -> Floats<S> {
        (words & 0xff).bitcast::<i32x16<S>>().to_float()
    }
    let simd = painter.simd;
    apart(
        simd,
        #[inline(always)]
        move || {
            for samples in &mut *samples {
                let words = u32x16::load_array_ref(simd, &samples.texel);
                let right = load(simd, &samples.right);
                let top = lerp(byte(words), byte(words >> 8), right);
                let bottom = lerp(byte(words >> 16), byte(words >> 24), right);
                let alpha = lerp(top, bottom, load(simd, &samples.down)) * (1.0 / 255.0);
                alpha.store_array(&mut samples.down);
            }
            let ink = Ink::new(simd, painter.blend, tint);
            for (&[column, row], Samples { down: alpha, cover, .. }) in
                corners.iter().zip(&*samples)
            {
                painter.block(column, row).fill_masked(&ink, load(simd, alpha), load(simd, cover));
            }
        },
    );
}

/// `rows` is the texels, and the same from their second row on.
#[inline(always)]
fn blend_colors<S: Simd>(
    mut painter: Painter<S>,
    corners: &[[i32; 2]],
    samples: &[Samples],
    [upper, lower]: [&[[f32; 4]]; 2],
    tint: [f32; 4],
) {
    let simd = painter.simd;
    apart(
        simd,
        #[inline(always)]
        move || {
            let (tint, upper) = (Ink::new(simd, painter.blend, tint).color, &upper[..lower.len()]);
            for (&[column, row], samples) in corners.iter().zip(samples) {
                let rights = spread_all(load(simd, &samples.right));
                let downs = spread_all(load(simd, &samples.down));
                macro_rules! rows {
                    ($($row:literal)*) => {[$({
                        let at = [0, 4, 8, 12].map(|lane| samples.texel[lane + $row] as usize);
                        let top = filter_across(upper, at, rights[$row]);
                        lerp(top, filter_across(lower, at, rights[$row]), downs[$row]) * tint
                    }),*]};
                }
                painter.block(column, row).mix(rows!(0 1 2 3), load(simd, &samples.cover));
            }
        },
    );
}

/// Four pixels, each between a texel and its neighbour to the right.
#[inline(always)]
fn filter_across<S: Simd>(texels: &[[f32; 4]], at: [usize; 4], right: Floats<S>) -> Floats<S> {
    #[inline(always)]
    fn pair<S: Simd>(simd: S, texels: &[[f32; 4]], at: usize) -> f32x8<S> {
        f32x8::from_slice(simd, texels[at..at + 2].as_flattened())
    }
    let simd = right.simd;
    let first = groups(pair(simd, texels, at[0]).combine(pair(simd, texels, at[1])));
    let second = groups(pair(simd, texels, at[2]).combine(pair(simd, texels, at[3])));
    let lefts = join([first[0], first[2], second[0], second[2]]);
    lerp(lefts, join([first[1], first[3], second[1], second[3]]), right)
}
