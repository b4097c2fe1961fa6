//! One channel's stored spans, and the memory that they are kept in.

use super::reach::{Reach, STRIPS_A_TILE, Strip};
use super::window::Window;
use super::{SPAN, Span};
use crate::base::cache_lines::Aligned;
use crate::base::memory::{self, Exhausted};
use crate::base::simd::{self, dispatch, load, load_planes, splat};
use crate::raster::{Bins, Canvas, Rows, Spans, TILE_HEIGHT, TILE_WIDTH};
use fearless_simd::prelude::*;
use rayon::prelude::*;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

pub(super) const TILE_PIXELS: usize = TILE_WIDTH * TILE_HEIGHT;

/// A number for each pixel of a frame.
pub trait Field: Send + Sync {
    /// Writes these spans, in their order.
    fn read(&self, spans: &Spans, window: &mut Window, out: &mut [Span]);

    /// The same with no copy, if they are stored just so.
    fn lend(&self, _: &Spans) -> Option<&[Span]> {
        None
    }
}

/// Keeps the tiles of planes that are done with, since fresh memory is slow to touch.
#[derive(Default)]
pub struct Pool {
    spare: Mutex<Vec<Aligned>>,
    ran_out: AtomicBool,
}

impl Pool {
    /// Says whether a plane was left empty for lack of memory, since the last call.
    pub fn check(&self) -> Result<(), Exhausted> {
        if self.ran_out.swap(false, Ordering::Relaxed) { Err(Exhausted) } else { Ok(()) }
    }

    /// For each tile, `count` buffers if it is wanted. `None` if there is no room for them.
    fn take(&self, count: usize, wanted: &[bool]) -> Option<Vec<Vec<Aligned>>> {
        let mut spare = self.spare.lock().expect("no holder panics");
        let needed = count * wanted.iter().filter(|&&wanted| wanted).count();
        if memory::claim(needed.saturating_sub(spare.len()) * TILE_PIXELS * size_of::<f32>())
            .is_err()
        {
            self.ran_out.store(true, Ordering::Relaxed);
            return None;
        }
        let mut one = |_| spare.pop().unwrap_or_else(|| Aligned::new(TILE_PIXELS));
        let some = |&wanted: &bool| (0..if wanted { count } else { 0 }).map(&mut one).collect();
        Some(wanted.iter().map(some).collect())
    }
}

/// A field that is 0 beyond its reach.
pub struct Plane {
    pub reach: Arc<Reach>,
    /// Each tile's spans, in the order of [`Spans`].
    tiles: Vec<Aligned>,
    pub(super) pool: Arc<Pool>,
}

impl Drop for Plane {
    fn drop(&mut self) {
        let used = self.tiles.drain(..).filter(|tile| !tile.is_empty());
        self.pool.spare.lock().expect("no holder panics").extend(used);
    }
}

/// Writes a tile's spans to one buffer for each plane.
type Fill<'a> = dyn Fn(&Spans, &mut [Aligned]) + Sync + 'a;

impl Plane {
    /// `count` planes that are worked out together.
    pub(super) fn filled(
        pool: &Arc<Pool>,
        reach: &Arc<Reach>,
        count: usize,
        fill: &Fill,
    ) -> Vec<Arc<Self>> {
        let wanted: Vec<_> = (0..reach.grid.tiles()).map(|tile| reach.has(tile)).collect();
        let Some(mut tiles) = pool.take(count, &wanted) else {
            return Self::split(
                pool,
                Arc::new(Reach::new(reach.grid, Vec::new())),
                count,
                Vec::new(),
            );
        };
        for_each_tile(&mut tiles, &|tile, buffers| fill(&reach.spans(tile), buffers));
        Self::split(pool, reach.clone(), count, tiles)
    }

    /// The first `count` of red, green, blue and coverage, as `bins` draw them on `canvas`.
    pub fn drawn(pool: &Arc<Pool>, canvas: &Canvas, bins: &Bins, count: usize) -> Vec<Arc<Self>> {
        let grid = canvas.grid();
        let is_clear = canvas.backdrop().pixels() == [[0.0; 4]];
        let wanted: Vec<_> = bins.loads().iter().map(|&load| load > 0 || !is_clear).collect();
        let mut tiles = pool.take(count, &wanted).unwrap_or_default();
        let strips = Mutex::new(vec![Strip::default(); grid.tiles() * STRIPS_A_TILE]);
        for_each_tile(&mut tiles, &|tile, buffers| {
            bins.draw(canvas, tile, &mut |rows| {
                let lit = unpack(rows, grid.xs(tile).len(), grid.ys(tile), buffers);
                let mut strips = strips.lock().expect("no holder panics");
                strips[tile * STRIPS_A_TILE..][..STRIPS_A_TILE].copy_from_slice(&lit);
            });
        });
        let reach = Reach::new(grid, strips.into_inner().expect("no holder panics"));
        Self::split(pool, Arc::new(reach), count, tiles)
    }

    fn split(
        pool: &Arc<Pool>,
        reach: Arc<Reach>,
        count: usize,
        mut tiles: Vec<Vec<Aligned>>,
    ) -> Vec<Arc<Self>> {
        tiles.resize_with(reach.grid.tiles(), Vec::new);
        let plane = |channel| {
            let take = |all: &mut Vec<Aligned>| all.get_mut(channel).map(std::mem::take);
            let tiles = tiles.iter_mut().map(take).map(Option::unwrap_or_default).collect();
            Arc::new(Self { reach: reach.clone(), tiles, pool: pool.clone() })
        };
        (0..count).map(plane).collect()
    }

    /// A pixel's tile and its place there, if it is in the reach.
    #[inline(always)]
    pub(super) fn find(&self, x: usize, y: usize) -> Option<(usize, usize)> {
        let ((strip, tile), bit) = (self.reach.strip(x / SPAN, y), 1 << (y % TILE_HEIGHT));
        let span = usize::from(strip.start) + (strip.rows & (bit - 1)).count_ones() as usize;
        (strip.rows & bit != 0).then_some((tile, span * SPAN + x % SPAN))
    }

    #[inline(always)]
    pub(super) fn at(&self, found: Option<(usize, usize)>) -> f32 {
        found.map_or(0.0, |(tile, index)| self.tiles[tile][index])
    }

    /// Which of these rows of one strip are stored, from the first, and their spans.
    #[inline(always)]
    pub(super) fn stored(&self, column: usize, ys: Range<usize>) -> (u64, &[Span]) {
        let ((strip, tile), first) = (self.reach.strip(column, ys.start), ys.start % TILE_HEIGHT);
        let start = usize::from(strip.start) + below(strip.rows, first as u32);
        let rows = strip.rows >> first & u64::MAX >> (TILE_HEIGHT - ys.len());
        (rows, &self.tiles[tile].as_chunks().0[start..][..rows.count_ones() as usize])
    }
}

/// How many bits are set below this one.
#[inline(always)]
fn below(bits: u64, place: u32) -> usize {
    (bits & ((1 << place) - 1)).count_ones() as usize
}

impl Field for Plane {
    fn read(&self, spans: &Spans, _: &mut Window, out: &mut [Span]) {
        simd::widest(
            #[inline(always)]
            || {
                let mut rest = &mut *out;
                for (&wanted, column) in spans.rows.iter().zip(spans.column..) {
                    let out = rest.split_off_mut(..wanted.count_ones() as usize).expect("room");
                    let (rows, stored) = self.stored(column, spans.top..spans.top + TILE_HEIGHT);
                    if wanted & !rows != 0 {
                        out.fill([0.0; SPAN]);
                    }
                    let mut both = rows & wanted;
                    while both != 0 {
                        let row = both.trailing_zeros();
                        out[below(wanted, row)] = stored[below(rows, row)];
                        both &= both - 1;
                    }
                }
            },
        );
    }

    fn lend(&self, spans: &Spans) -> Option<&[Span]> {
        let tile = self.reach.strip(spans.column, spans.top).1;
        (self.reach.spans(tile) == *spans).then(|| self.tiles[tile].as_chunks().0)
    }
}

fn for_each_tile(tiles: &mut [Vec<Aligned>], work: &(dyn Fn(usize, &mut [Aligned]) + Sync)) {
    let used = tiles.iter_mut().enumerate().filter(|(_, buffers)| !buffers.is_empty());
    used.collect::<Vec<_>>().into_par_iter().for_each(|(tile, buffers)| work(tile, buffers));
}

/// Copies the spans of a drawn tile that are not clear, and says which those are.
fn unpack(
    rows: &Rows,
    width: usize,
    ys: Range<usize>,
    buffers: &mut [Aligned],
) -> [Strip; STRIPS_A_TILE] {
    const LANES: Span = [0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.];
    let rows: Vec<&[[[f32; 4]; SPAN]]> = ys.map(|y| rows(y).as_chunks().0).collect();
    let mut planes: Vec<&mut [Span]> =
        buffers.iter_mut().map(|all| all.as_chunks_mut().0).collect();
    let (mut strips, mut count) = ([Strip::default(); STRIPS_A_TILE], 0);
    dispatch!(simd::level(), simd => for (column, strip) in strips[..width.div_ceil(SPAN)].iter_mut().enumerate() {
        let is_in_frame = load(simd, &LANES).simd_lt((width - column * SPAN) as f32);
        let (zero, mut most) = (splat(simd, 0.0), splat(simd, 0.0));
        for (y, row) in rows.iter().enumerate() {
            let channels = load_planes(simd, &row[column]);
            let sum = is_in_frame.select(channels[0] + channels[1] + channels[2] + channels[3], zero);
            if sum.simd_gt(0.0).any_true() {
                for (plane, channel) in planes.iter_mut().zip(channels) {
                    is_in_frame.select(channel, zero).store_array(&mut plane[count]);
                }
                (most, count) = (most.max(sum), count + 1);
                strip.rows |= 1 << y;
            }
        }
        let mut sums = [0.0; SPAN];
        most.store_array(&mut sums);
        strip.columns = sums.iter().rfold(0, |bits, &sum| bits << 1 | u16::from(sum > 0.0));
    });
    strips
}
