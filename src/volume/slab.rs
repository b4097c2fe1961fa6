//! A cloud's picture, as slabs one behind the other, so that other things can be drawn between them.

use super::{
    Lit,
    field::LANES,
    march::{Block, Marcher},
    window::WIDEST_SPACING,
};
use crate::base::{
    memory::{self, Exhausted},
    simd::{Quad, dispatch, repeat, spread_over_groups},
};
use fearless_simd::prelude::*;
use rayon::prelude::*;
use std::ops::Range;

/// Where each quantity starts among a slab's channels. All are premultiplied by the coverage.
pub struct Channel;

impl Channel {
    pub const COLOR: usize = 0;
    pub const COVERAGE: usize = 3;
    /// How many there are without the maps.
    pub const PLAIN: usize = 4;
    /// The part of the colour that comes from the fire.
    pub const EMISSION: usize = 4;
    /// Along the grid's axes, and of about unit length.
    pub const NORMAL: usize = 7;
    /// As the source gives it.
    pub const VELOCITY: usize = 10;
    /// How many slices lie before what shows.
    pub const SLICE: usize = 13;
    /// White smoke lit from the right, the top, the back, the left, the bottom and the front.
    pub const SIX_WAY: usize = 14;
    pub const ALL: usize = 20;
}

/// Where a source's cells fall in the frame. Lengths are its pixels.
#[derive(Clone, Copy)]
pub struct Viewport {
    pub size: [usize; 2],
    /// The centre of the cells whose x and y are 0.
    pub origin: [f32; 2],
    /// From one cell to the next.
    pub pitch: f32,
    /// How far a ray leans for each pixel that it is from the frame's centre. 0 is a flat view.
    pub lean: f32,
}

/// The part of a slab that is sixteen pixels wide and [`Slab::ROWS`] high.
#[derive(Clone, Default)]
pub struct Strip {
    /// A bit for each row that is stored. The others are clear.
    pub rows: u64,
    /// Those rows in order, each with all its channels.
    pub spans: Vec<Quad>,
}

impl Strip {
    /// Each row that is stored: its number, and its channels.
    pub fn each_row(&self, channels: usize) -> impl Iterator<Item = (usize, &[Quad])> {
        (0..Slab::ROWS).filter(|y| self.rows >> y & 1 == 1).zip(self.spans.chunks(channels))
    }
}

pub struct Slab {
    pub channels: usize,
    /// The strips of the frame that it may reach.
    pub columns: Range<usize>,
    pub rows: Range<usize>,
    /// Those, row by row.
    pub strips: Vec<Strip>,
}

impl Slab {
    pub const ROWS: usize = 64;

    pub fn is_clear(&self) -> bool {
        self.strips.iter().all(|strip| strip.rows == 0)
    }

    pub fn strip(&self, column: usize, row: usize) -> Option<&Strip> {
        (self.columns.contains(&column) && self.rows.contains(&row)).then(|| {
            &self.strips[(row - self.rows.start) * self.columns.len() + column - self.columns.start]
        })
    }
}

/// Four rows of sixteen pixels of one slab, each with all its channels.
#[derive(Clone)]
struct Band {
    is_clear: bool,
    spans: Vec<Quad>,
}

struct Painter<'a> {
    lit: &'a Lit<'a>,
    marcher: Marcher<'a>,
    viewport: Viewport,
    channels: usize,
    slabs: usize,
    /// Rays along a pixel's side. Cells that are small in the frame need several.
    rays: usize,
    /// The pixels that the cloud's box spans, across and down.
    extent: [Range<f32>; 2],
}

impl Lit<'_> {
    /// The source's slices that are the cloud's.
    pub fn slices(&self) -> Range<i32> {
        self.cloud.origin[2]..self.cloud.origin[2] + self.cloud.shape.depth as i32
    }

    /// One more slab than there are `cuts`, from the front. Those are slices of the source, rising.
    pub fn slabs(&self, viewport: Viewport, cuts: &[i32]) -> Result<Vec<Slab>, Exhausted> {
        let slab_of = |slice| cuts.partition_point(|&cut| cut <= slice);
        let slabs: Vec<_> = self.slices().map(slab_of).collect();
        let channels = if self.maps.is_some() { Channel::ALL } else { Channel::PLAIN };
        let sides = [self.cloud.shape.width, self.cloud.shape.height];
        let extent = [0, 1].map(|axis| {
            let pixel = |cell| viewport.origin[axis] + cell as f32 * viewport.pitch;
            pixel(self.cloud.origin[axis])..pixel(self.cloud.origin[axis] + sides[axis] as i32)
        });
        let painter = Painter {
            lit: self,
            marcher: Marcher::new(self, &slabs),
            viewport,
            channels,
            slabs: cuts.len() + 1,
            rays: (1.0 / (viewport.pitch * WIDEST_SPACING)).ceil().clamp(1.0, 4096.0) as usize,
            extent,
        };
        let [columns, rows] = [(0, LANES), (1, Slab::ROWS)].map(|(axis, each)| {
            let Range { start, end } = painter.extent[axis];
            let end = (end.ceil() as usize).min(viewport.size[axis]);
            (start as usize).min(end) / each..end.div_ceil(each)
        });
        let strips = (0..columns.len() * rows.len()).into_par_iter().with_max_len(2).map(|index| {
            painter.strip(columns.start + index % columns.len(), rows.start + index / columns.len())
        });
        let mut strips: Vec<Vec<Strip>> = strips.collect::<Result<_, _>>()?;
        let slab = |slab: usize| Slab {
            channels,
            columns: columns.clone(),
            rows: rows.clone(),
            strips: strips.iter_mut().map(|all| std::mem::take(&mut all[slab])).collect(),
        };
        Ok((0..painter.slabs).map(slab).collect())
    }
}

impl Painter<'_> {
    /// One strip of each slab.
    fn strip(&self, column: usize, row: usize) -> Result<Vec<Strip>, Exhausted> {
        let mut strips = vec![Strip::default(); self.slabs];
        let mut bands = vec![Band { is_clear: true, spans: Vec::new() }; self.slabs];
        let mut slices = Default::default();
        let top = row * Slab::ROWS;
        for y in (top..self.viewport.size[1].min(top + Slab::ROWS)).step_by(4) {
            for down in self.parts(1, y, 4) {
                for across in self.parts(0, column * LANES, LANES) {
                    self.band([column * LANES, y], [across, down], &mut slices, &mut bands);
                }
            }
            for (band, strip) in
                bands.iter_mut().zip(&mut strips).filter(|(band, _)| !band.is_clear)
            {
                memory::reserve(&mut strip.spans, band.spans.len())?;
                for (y, spans) in (y..self.viewport.size[1]).zip(band.spans.chunks(self.channels)) {
                    if spans[Channel::COVERAGE] != [0.0; LANES] {
                        strip.rows |= 1 << (y - top);
                        strip.spans.extend_from_slice(spans);
                    }
                }
                band.is_clear = true;
            }
        }
        Ok(strips)
    }

    /// Of a band's parts along an axis, those that meet the cloud's box. It has `count` pixels there,
    /// from `first` on.
    fn parts(&self, axis: usize, first: usize, count: usize) -> Range<usize> {
        let part = |pixel: f32| (pixel - first as f32) * self.rays as f32 / count as f32;
        let Range { start, end } = self.extent[axis];
        part(start) as usize..(part(end).ceil() as usize).min(self.rays)
    }

    /// Adds sixteen by four rays to the bands whose first pixel is `corner`. Where a pixel has
    /// several rays, `part` says which these are.
    fn band(
        &self,
        corner: [usize; 2],
        part: [usize; 2],
        slices: &mut [Vec<u16>; 4],
        bands: &mut [Band],
    ) {
        let Self { lit, viewport, rays, .. } = *self;
        let pixels = |axis: usize, first: usize| {
            [0.5, 1.5, 2.5, 3.5].map(|ray| corner[axis] as f32 + (first as f32 + ray) / rays as f32)
        };
        let cells = |axis: usize, pixels: [f32; 4]| {
            pixels.map(|at| {
                (at - viewport.origin[axis]) / viewport.pitch - lit.cloud.origin[axis] as f32
            })
        };
        let first = [part[0] * LANES, part[1] * 4];
        let (down, across) = (pixels(1, first[1]), [0, 4, 8, 12].map(|x| pixels(0, first[0] + x)));
        let (ys, xs) = (cells(1, down), across.map(|pixels| cells(0, pixels)));
        self.find_slices(xs.map(|xs| xs[0]), ys[0], slices);
        for (index, slices) in slices.iter().enumerate().filter(|(_, slices)| !slices.is_empty()) {
            let deposit = &mut |slab: usize, values: &[Quad]| {
                self.deposit(&mut bands[slab], [first[0] + 4 * index, first[1]], values);
            };
            dispatch!(lit.cloud.level, simd => {
                let x = (repeat(simd, across[index]) - 0.5 * viewport.size[0] as f32) * viewport.lean;
                let y = (spread_over_groups(simd, down) - 0.5 * viewport.size[1] as f32) * viewport.lean;
                let block = Block { xs: xs[index], ys, length: (x * x + y * y + 1.0).sqrt(), slices };
                match lit.maps {
                    Some(_) => self.marcher.march::<_, true>(&block, deposit),
                    None => self.marcher.march::<_, false>(&block, deposit),
                }
            });
        }
    }

    /// Lists the slices to march from, for four blocks whose first rays are at `xs` and `y`.
    fn find_slices(&self, xs: [f32; 4], y: f32, slices: &mut [Vec<u16>; 4]) {
        let (cloud, shape) = (&self.lit.cloud, self.lit.cloud.shape);
        slices.iter_mut().for_each(Vec::clear);
        // A window that reaches out of the box holds only its margin.
        let fits =
            |at: f32, side: usize| (at >= 0.0 && at < (side - 3) as f32).then_some(at as usize);
        let xs = xs.map(|x| fits(x, shape.width));
        let (Some(y), Some(x)) = (fits(y, shape.height), xs.into_iter().flatten().next()) else {
            return;
        };
        let (vector, vectors) = (x / LANES, shape.plane() / LANES);
        let masks = xs.map(|x| x.map_or(0, |x| 0b1111_u32 << (x - vector * LANES)));
        let mut before = 0;
        for z in 1..shape.depth {
            let rows = &cloud.filled[shape.row(y, z) / LANES + vector..][..3 * vectors + 2];
            let pair = |at: usize| u32::from(rows[at]) | u32::from(rows[at + 1]) << 16;
            let here = pair(0) | pair(vectors) | pair(2 * vectors) | pair(3 * vectors);
            if here | before != 0 {
                for (slices, mask) in slices.iter_mut().zip(masks) {
                    if (here | before) & mask != 0 {
                        slices.push(z as u16 - 1);
                    }
                }
            }
            before = here;
        }
    }

    /// Adds a block whose first ray is this one of the band's.
    fn deposit(&self, band: &mut Band, [x, y]: [usize; 2], values: &[Quad]) {
        if std::mem::take(&mut band.is_clear) {
            band.spans.clear();
            band.spans.resize(4 * self.channels, [0.0; LANES]);
        }
        let share = 1.0 / (self.rays * self.rays) as f32;
        for row in 0..4 {
            let spans = &mut band.spans[(y + row) / self.rays * self.channels..];
            for (span, values) in spans.iter_mut().zip(values) {
                let values = &values[4 * row..][..4];
                if self.rays == 1 {
                    span[x..x + 4].copy_from_slice(values);
                } else {
                    (x..).zip(values).for_each(|(x, value)| span[x / self.rays] += value * share);
                }
            }
        }
    }
}
