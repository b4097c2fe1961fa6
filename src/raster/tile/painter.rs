//! Walks a shape's pixels in blocks of four by four. Knows no shape.
//!
//! A shape works out its coverage for a whole block in one vector, whose groups are the block's
//! columns. Spreading member `r` of each group then gives row `r`'s coverage in the layout of four
//! RGBA pixels, ready to blend. Blocks start at the shape's own corner, so a spark is one block.
//!
//! A pixel's coverage depends on the shape and the tile, never on the strip of the tile that is
//! being drawn, so splitting a tile between threads changes nothing.

use super::blend::{Ink, PixelBlock, WINDOW};
use super::{GUARD, Pixels, SPARE_VECTORS, STRIDE};
use crate::base::math::{larger, smaller};
use crate::base::rounding::nearest_i32;
use crate::base::simd::{Floats, load, repeat, splat};
use crate::raster::canvas::{TILE_HEIGHT, TILE_WIDTH};
use crate::raster::record::{Record, Turn};
use crate::raster::{Blend, Patch};
use fearless_simd::prelude::*;
use std::ops::Range;

/// The centres of a block's pixels, from its corner.
const XS: [f32; 16] =
    [0.5, 0.5, 0.5, 0.5, 1.5, 1.5, 1.5, 1.5, 2.5, 2.5, 2.5, 2.5, 3.5, 3.5, 3.5, 3.5];
const YS: [f32; 4] = [0.5, 1.5, 2.5, 3.5];

/// Up to this reach, a round shape visits the whole square around it.
const MOST_SQUARE_REACH: f32 = 16.0;

/// The centre of each column or row of a tile, from the guard's first on; and each four times over.
static CENTRES: [f32; STRIDE] = {
    let (mut centres, mut index) = ([0.0; STRIDE], 0);
    while index < STRIDE {
        centres[index] = index as f32 + 0.5 - GUARD as f32;
        index += 1;
    }
    centres
};
static CENTRES_BY_FOUR: [[f32; 4]; STRIDE] = {
    let (mut centres, mut index) = ([[0.0; 4]; STRIDE], 0);
    while index < STRIDE {
        centres[index] = [CENTRES[index]; 4];
        index += 1;
    }
    centres
};

pub struct Painter<'a, S: Simd> {
    pub simd: S,
    pub blend: Blend,
    pixels: &'a mut Pixels,
    /// The tile's corner in the frame, and the same as floats.
    corner: [u32; 2],
    origin: [f32; 2],
    width: f32,
    /// The rows of the tile that are wanted.
    rows: Range<i32>,
}

/// Where a shape may have coverage: within `half` of `centre`, and within both `stripes`.
#[derive(Clone, Copy)]
pub struct Bounds {
    centre: [f32; 2],
    half: [f32; 2],
    stripes: Option<[Stripe; 2]>,
}

/// A slanted band: for a block whose middle is `dy` below the centre, `slope × dy ± half` in x.
#[derive(Clone, Copy)]
struct Stripe {
    slope: f32,
    half: f32,
}

impl Stripe {
    /// All points within `half` of the centre, measured along the unit vector (`x`, `y`).
    #[inline(always)]
    fn new(x: f32, y: f32, half: f32) -> Self {
        if x.abs() < 1e-3 {
            return Self { slope: 0.0, half: f32::MAX };
        }
        let scale = 1.0 / x;
        Self { slope: -y * scale, half: (half + 1.5 * y.abs()) * scale.abs() }
    }
}

impl Bounds {
    #[inline(always)]
    pub fn round(record: &Record, reach: f32) -> Self {
        // An octagon saves a sixth of the blocks, which pays once there are enough of them.
        let half = reach * std::f32::consts::SQRT_2 + 1.5;
        let stripes = [Stripe { slope: 1.0, half }, Stripe { slope: -1.0, half }];
        Self {
            centre: [record.x, record.y],
            half: [reach; 2],
            stripes: (reach > MOST_SQUARE_REACH).then_some(stripes),
        }
    }

    /// A box with these half sides, along and across the unit vector `direction`.
    #[inline(always)]
    pub fn turned(centre: [f32; 2], [cos, sin]: [f32; 2], [along, across]: [f32; 2]) -> Self {
        let (c, s) = (cos.abs(), sin.abs());
        let half = [along * c + across * s, along * s + across * c];
        let stripes =
            (half[0] > 4.0).then(|| [Stripe::new(cos, sin, along), Stripe::new(-sin, cos, across)]);
        Self { centre, half, stripes }
    }

    #[inline(always)]
    pub fn of_box(record: &Record, turn: &Turn, half: [f32; 2]) -> Self {
        Self::turned([record.x, record.y], [turn.cos, turn.sin], half)
    }
}

/// Sixteen pixel centres, measured from a shape's centre.
#[derive(Clone, Copy)]
pub struct Offsets<S: Simd> {
    pub x: Floats<S>,
    pub y: Floats<S>,
}

impl<S: Simd> Offsets<S> {
    /// For a centre at this place within the block.
    #[inline(always)]
    pub fn from(simd: S, [x, y]: [f32; 2]) -> Self {
        Self { x: load(simd, &XS) - x, y: repeat(simd, YS) - y }
    }

    #[inline(always)]
    pub fn squared(self) -> Floats<S> {
        self.x * self.x + self.y * self.y
    }

    /// The same points in the shape's own axes.
    #[inline(always)]
    pub fn turned(self, turn: &Turn) -> Self {
        Self { x: self.x * turn.cos + self.y * turn.sin, y: self.y * turn.cos - self.x * turn.sin }
    }
}

/// The pixels from 0 to `count` whose centres lie between `low` and `high`.
#[inline(always)]
fn between(low: f32, high: f32, count: f32) -> Range<i32> {
    let edge = |at: f32| whole(smaller(larger(at + 0.5, 0.0), count));
    edge(low)..edge(high)
}

/// The floor of a small `value` that is not negative, without the checks of range that `as` makes.
#[inline(always)]
fn whole(value: f32) -> i32 {
    nearest_i32(value - 0.499_99) & 0xffff
}

impl<'a, S: Simd> Painter<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, pixels: &'a mut Pixels, patch: &Patch) -> Self {
        debug_assert!(patch.xs.len() <= TILE_WIDTH);
        let first_row = patch.ys.start % TILE_HEIGHT;
        let corner = [patch.xs.start as u32, (patch.ys.start - first_row) as u32];
        Self {
            simd,
            blend: Blend::Normal,
            pixels,
            corner,
            origin: corner.map(|at| at as f32),
            width: patch.xs.len() as f32,
            rows: first_row as i32..(first_row + patch.ys.len()) as i32,
        }
    }

    /// The same painter as a local value, whose fields can stay in registers.
    #[inline(always)]
    pub fn copy(&mut self) -> Painter<'_, S> {
        Painter { pixels: self.pixels, rows: self.rows.clone(), ..*self }
    }

    /// The same painter on other pixels.
    pub fn on<'b>(&self, pixels: &'b mut Pixels) -> Painter<'b, S> {
        Painter { pixels, rows: self.rows.clone(), ..*self }
    }

    /// The block whose corner is at this column and row of the tile.
    #[inline(always)]
    pub fn block(&mut self, column: i32, row: i32) -> PixelBlock<'_, S> {
        self.block_at((row + GUARD as i32) as usize * STRIDE + (column + GUARD as i32) as usize)
    }

    /// The block that starts at this one of the tile's pixels, the guard's counted.
    #[inline(always)]
    pub fn block_at(&mut self, index: usize) -> PixelBlock<'_, S> {
        assert!(index <= self.pixels.all.len() - WINDOW, "blocks end within the guard");
        let pixels = self.pixels.all[index..].first_chunk_mut().expect("just checked");
        PixelBlock::new(self.simd, self.blend, pixels)
    }

    /// That block's pixel centres, from a point of the frame.
    #[inline(always)]
    pub fn offsets(&self, column: i32, row: i32, [x, y]: [f32; 2]) -> Offsets<S> {
        // Loading the centres is cheaper than converting and spreading the integers.
        let columns = &CENTRES_BY_FOUR[(column + GUARD as i32) as usize..];
        let rows = &CENTRES[(row + GUARD as i32) as usize..];
        let columns = columns.as_flattened().first_chunk().expect("blocks end within the guard");
        let rows = rows.first_chunk().expect("blocks end within the guard");
        Offsets {
            x: load(self.simd, columns) - (x - self.origin[0]),
            y: repeat(self.simd, *rows) - (y - self.origin[1]),
        }
    }

    /// Visits the corner of each block that `bounds` touches, at multiples of `ALIGN` pixels.
    #[inline(always)]
    pub fn corners<const ALIGN: i32>(
        &mut self,
        bounds: Bounds,
        mut visit: impl FnMut(&mut Self, i32, i32),
    ) {
        let (x, y) = (bounds.centre[0] - self.origin[0], bounds.centre[1] - self.origin[1]);
        let [half_x, half_y] = bounds.half;
        let rows = between(y - half_y, y + half_y, TILE_HEIGHT as f32);
        let widest = between(x - half_x, x + half_x, self.width);
        let mut row = rows.start & -ALIGN;
        row += (self.rows.start - row).max(0) & -4;
        while row < rows.end.min(self.rows.end) {
            let mut columns = widest.clone();
            if let Some([a, b]) = bounds.stripes {
                let dy = (row + 2) as f32 - y;
                let low = larger(a.slope * dy - a.half, b.slope * dy - b.half);
                let high = smaller(a.slope * dy + a.half, b.slope * dy + b.half);
                columns = between(x + larger(low, -half_x), x + smaller(high, half_x), self.width);
            }
            let mut column = columns.start & -ALIGN;
            while column < columns.end {
                visit(self, column, row);
                column += 4;
            }
            row += 4;
        }
    }

    /// Visits each block that `bounds` touches.
    #[inline(always)]
    pub fn blocks(&mut self, bounds: Bounds, mut visit: impl FnMut(PixelBlock<S>, Offsets<S>)) {
        self.corners::<1>(
            bounds,
            #[inline(always)]
            |painter, column, row| {
                let offsets = painter.offsets(column, row, bounds.centre);
                visit(painter.block(column, row), offsets);
            },
        );
    }

    /// Paints one colour, as strongly as `cover` says.
    #[inline(always)]
    pub fn fill(
        &mut self,
        bounds: Bounds,
        color: [f32; 4],
        cover: impl Fn(Offsets<S>) -> Floats<S>,
    ) {
        let ink = Ink::new(self.simd, self.blend, color);
        self.blocks(
            bounds,
            #[inline(always)]
            |block, at| block.fill(&ink, cover(at)),
        );
    }

    /// [`Self::fill`] for a round shape, whose `cover` is given `scale` times the squared distance.
    /// The columns' parts of that are worked out once, and not for each row.
    #[inline(always)]
    pub fn fill_round(
        &mut self,
        record: &Record,
        reach: f32,
        scale: f32,
        cover: impl Fn(Floats<S>) -> Floats<S>,
    ) {
        if reach > MOST_SQUARE_REACH {
            return self.fill(
                Bounds::round(record, reach),
                record.color,
                #[inline(always)]
                |at| cover(at.squared() * scale),
            );
        }
        let (x, y) = (record.x - self.origin[0], record.y - self.origin[1]);
        let rows = between(y - reach, y + reach, TILE_HEIGHT as f32);
        let columns = between(x - reach, x + reach, self.width);
        let count = columns.len().div_ceil(4).min(SPARE_VECTORS);
        // Blocks that start on cache lines are quicker, so they do wherever that takes no more.
        let aligned = columns.start & -4;
        let fits = aligned + 4 * count as i32 >= columns.end;
        let left = std::hint::select_unpredictable(fits, aligned, columns.start);
        let centre = [record.x, record.y];
        for index in 0..count {
            let dx = self.offsets(left + 4 * index as i32, 0, centre).x;
            (dx * dx * scale).store_array(&mut self.pixels.spare[index]);
        }
        let ink = Ink::new(self.simd, self.blend, record.color);
        let mut row = rows.start + ((self.rows.start - rows.start).max(0) & -4);
        let end = rows.end.min(self.rows.end);
        macro_rules! across {
            ($rows:expr) => {
                let dy = self.offsets(0, row, centre).y;
                let down = dy * dy * scale;
                for index in 0..count {
                    let cover = cover(load(self.simd, &self.pixels.spare[index]) + down);
                    self.block(left + 4 * index as i32, row).top($rows).fill(&ink, cover);
                }
            };
        }
        while row + 3 < end {
            across!(4);
            row += 4;
        }
        if row < end {
            across!(end - row);
        }
    }

    /// The corner of the one block of a shape that reaches at most two pixels from its centre, if
    /// any of that block is wanted.
    #[inline(always)]
    fn small_corner(&self, record: &Record) -> Option<[i32; 2]> {
        // Counted from the guard's corner, the block starts two pixels before the nearest boundary.
        let start = |at: f32| whole(larger(at + (GUARD as f32 - 1.5), 0.0)) - GUARD as i32;
        let (column, row) = (start(record.x - self.origin[0]), start(record.y - self.origin[1]));
        let wanted = row + 4 > self.rows.start && row < self.rows.end && column < TILE_WIDTH as i32;
        wanted.then_some([column, row])
    }

    /// [`Self::fill`] for such a shape.
    #[inline(always)]
    pub fn fill_small(&mut self, record: &Record, cover: impl Fn(Offsets<S>) -> Floats<S>) {
        if let Some([column, row]) = self.small_corner(record) {
            let cover = cover(self.offsets(column, row, [record.x, record.y]));
            let ink = Ink::new(self.simd, self.blend, record.color);
            self.block(column, row).fill(&ink, cover);
        }
    }

    /// The tile's corner in the frame.
    #[inline(always)]
    pub fn origin(&self) -> [u32; 2] {
        self.corner
    }

    #[inline(always)]
    pub fn width(&self) -> i32 {
        self.width as i32
    }

    /// The rows of the tile that are wanted.
    #[inline(always)]
    pub fn rows(&self) -> Range<i32> {
        self.rows.clone()
    }

    #[inline(always)]
    pub fn splat(&self, value: f32) -> Floats<S> {
        splat(self.simd, value)
    }
}
