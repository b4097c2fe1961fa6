//! One tile's pixels, as floats, and the walk through its bin that draws them.

use super::bins::Batch;
use super::canvas::{TILE_HEIGHT, TILE_WIDTH};
use super::painter::Painter;
use super::{Bins, Blend, Canvas, Patch, Shape, boxed, ribbon, round, sprite};
use crate::simd::{Quad, apart, dispatch};
use fearless_simd::{Level, Simd};
use std::cell::Cell;
use std::ops::Range;

/// Spare pixels on every side, which take what a block spills over the edge, so that no kernel
/// needs a mask or a scalar tail. They are never read out.
pub(super) const GUARD: usize = 4;
/// Pixels from one row to the next.
pub(super) const STRIDE: usize = TILE_WIDTH + 2 * GUARD;
const PIXELS: usize = STRIDE * (TILE_HEIGHT + 2 * GUARD);

pub(super) const SPARE_VECTORS: usize = 16;
const BATCHES_FETCHED_TOGETHER: usize = 16;

/// Premultiplied red, green, blue and coverage, in rows that start on cache lines.
#[repr(align(64))]
#[repr(C)]
pub(super) struct Pixels {
    pub all: [[f32; 4]; PIXELS],
    /// Room for a kernel to keep vectors between its passes.
    pub spare: [Quad; SPARE_VECTORS],
}

pub struct Tile {
    pixels: Box<Pixels>,
    scratch: Scratch,
}

/// Working space for the shapes that take several passes.
#[derive(Default)]
struct Scratch {
    ribbons: ribbon::Scratch,
    sprites: Box<sprite::Scratch>,
}

thread_local! {
    static SPARE: Cell<Option<Tile>> = const { Cell::new(None) };
}

impl Tile {
    /// Draws a patch in this thread's tile, and lends that to `read`.
    pub fn draw(
        level: Level,
        canvas: &Canvas,
        bins: &Bins,
        patch: &Patch,
        read: impl FnOnce(&mut Self),
    ) {
        let mut tile = SPARE.take().unwrap_or_else(|| Self {
            pixels: Box::new(Pixels { all: [[0.0; 4]; PIXELS], spare: Default::default() }),
            scratch: Scratch::default(),
        });
        dispatch!(level, simd => tile.paint(simd, canvas, bins, patch));
        read(&mut tile);
        SPARE.set(Some(tile));
    }

    /// The patch's part of frame row `y`, with stale pixels after it up to a tile's full width.
    #[inline(always)]
    pub fn row(&mut self, y: usize) -> &mut [[f32; 4]] {
        &mut self.pixels.all[(y % TILE_HEIGHT + GUARD) * STRIDE + GUARD..][..TILE_WIDTH]
    }

    #[inline(always)]
    fn paint<S: Simd>(&mut self, simd: S, canvas: &Canvas, bins: &Bins, patch: &Patch) {
        for y in patch.ys.clone() {
            canvas.clear(patch.xs.start, y, &mut self.row(y)[..patch.xs.len()]);
        }
        let mut painter = Painter::new(simd, &mut self.pixels, patch);
        for batches in bins.batches.chunks(BATCHES_FETCHED_TOGETHER) {
            fetch(batches, patch.tile);
            for batch in batches {
                let mut rows = batch.bin(patch.tile);
                while !rows.is_empty() {
                    let run = rows.start..batch.end_of_run(rows.clone());
                    let style = &bins.styles[batch.records[run.start].style as usize];
                    (painter.blend, rows.start) = (style.blend, run.end);
                    draw_run(&mut painter, &mut self.scratch, batch, run, &style.shape);
                }
            }
        }
    }
}

/// Reads a word of each cache line of a tile's records. A bin is many short pieces, too short for
/// the CPU to fetch ahead by itself; this way their misses overlap.
#[inline(always)]
fn fetch(batches: &[Batch], tile: usize) {
    let mut sum = 0;
    for batch in batches {
        for record in batch.records[batch.bin(tile)].iter().step_by(2).take(32) {
            sum ^= record.style;
        }
    }
    std::hint::black_box(sum);
}

/// Draws neighbouring records of one style.
#[inline(always)]
fn draw_run<S: Simd>(
    painter: &mut Painter<S>,
    Scratch { ribbons, sprites }: &mut Scratch,
    batch: &Batch,
    run: Range<usize>,
    shape: &Shape,
) {
    let records = &batch.records[run.clone()];
    let poses = batch.poses.get(run).unwrap_or_default();
    macro_rules! each {
        ($painter:ident $(as $blend:expr)?, $item:pat in $items:expr => $draw:expr) => {
            apart(
                painter.simd,
                #[inline(always)]
                || {
                    let $painter = &mut painter.copy();
                    $($painter.blend = $blend;)?
                    for $item in $items {
                        $draw
                    }
                },
            )
        };
    }
    // The commonest shapes get a second copy that knows only the commonest blends. It is free of
    // the call for the others, around which every vector register must be saved.
    let adds = painter.blend == Blend::Add;
    let common = adds || painter.blend == Blend::Normal;
    macro_rules! each_fast {
        ($painter:ident, $($rest:tt)*) => {
            if common {
                each!($painter as if adds { Blend::Add } else { Blend::Normal }, $($rest)*)
            } else {
                each!($painter, $($rest)*)
            }
        };
    }
    let boxes = records.iter().zip(poses);
    match *shape {
        Shape::Disc => {
            each_fast!(painter, some in records.chunks(SPARE_VECTORS) => round::discs(painter, some));
        }
        Shape::Glow => each_fast!(painter, record in records => round::glow(painter, record)),
        Shape::Sphere => each!(painter, record in records => round::sphere(painter, record)),
        Shape::Ring { stroke } => {
            each!(painter, record in records => round::ring(painter, record, stroke))
        }
        Shape::Ellipse => {
            each!(painter, (record, pose) in boxes => boxed::ellipse(painter, record, pose))
        }
        Shape::OvalGlow => {
            each!(painter, (record, pose) in boxes => boxed::glow(painter, record, pose))
        }
        Shape::Streak => {
            each!(painter, (record, pose) in boxes => boxed::streak(painter, record, pose))
        }
        Shape::Square { stroke, snap } => {
            let stroke = stroke.map(|stroke| if snap { stroke.round().max(1.0) } else { stroke });
            each!(painter, (record, pose) in boxes => boxed::square(painter, record, pose, stroke));
        }
        Shape::Polygon { sides: points } | Shape::Star { points, .. } => {
            let star = match *shape {
                Shape::Star { inner, .. } => boxed::Star::new(points, inner),
                _ => boxed::Star::polygon(points),
            };
            each!(painter, (record, pose) in boxes => star.draw(painter, record, pose));
        }
        Shape::Sprite { ref cells, snap } => {
            let filter = if snap { sprite::Filter::Nearest } else { sprite::Filter::Smooth };
            each!(painter, (record, pose) in boxes => {
                sprites.draw(painter, record, pose, &cells[pose.item as usize], filter);
            });
        }
        Shape::Ribbon { soft } => {
            let edge = if soft { ribbon::Edge::Soft } else { ribbon::Edge::Hard };
            each!(painter, pose in poses => {
                ribbons.draw(painter, &batch.joints, batch.stretches[pose.item as usize], edge);
            });
        }
    }
}
