//! One tile's pixels, as floats, and the walk through its bin that draws them.

use super::bins::Batch;
use super::canvas::{TILE_HEIGHT, TILE_WIDTH};
use super::painter::Painter;
use super::{Bins, Canvas, Patch, Shape, boxed, ribbon, round, sprite};
use crate::simd::dispatch;
use fearless_simd::{Level, Simd};
use std::cell::Cell;
use std::ops::Range;

/// Spare pixels on every side, which take what a block spills over the edge, so that no kernel
/// needs a mask or a scalar tail. They are never read out.
pub(super) const GUARD: usize = 4;
/// Pixels from one row to the next.
pub(super) const STRIDE: usize = TILE_WIDTH + 2 * GUARD;
const PIXELS: usize = STRIDE * (TILE_HEIGHT + 2 * GUARD);

/// Premultiplied red, green, blue and coverage, in rows that start on cache lines.
#[repr(align(64))]
pub(super) struct Pixels(pub [[f32; 4]; PIXELS]);

pub struct Tile {
    pixels: Box<Pixels>,
    ribbons: ribbon::Scratch,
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
            pixels: Box::new(Pixels([[0.0; 4]; PIXELS])),
            ribbons: ribbon::Scratch::default(),
        });
        tile.paint(level, canvas, bins, patch);
        read(&mut tile);
        SPARE.set(Some(tile));
    }

    /// The patch's part of frame row `y`, with stale pixels after it up to a tile's full width.
    #[inline(always)]
    pub fn row(&mut self, y: usize) -> &mut [[f32; 4]] {
        &mut self.pixels.0[(y % TILE_HEIGHT + GUARD) * STRIDE + GUARD..][..TILE_WIDTH]
    }

    fn paint(&mut self, level: Level, canvas: &Canvas, bins: &Bins, patch: &Patch) {
        dispatch!(level, simd => {
            for y in patch.ys.clone() {
                canvas.clear(patch.xs.start, y, &mut self.row(y)[..patch.xs.len()]);
            }
            let mut painter = Painter::new(simd, &mut self.pixels, patch);
            for batch in &bins.batches {
                let mut rows = batch.bin(patch.tile);
                while !rows.is_empty() {
                    let records = &batch.records[rows.clone()];
                    let style = records[0].style;
                    let count = records.iter().take_while(|record| record.style == style).count();
                    let style = &bins.styles[style as usize];
                    painter.blend = style.blend;
                    let run = rows.start..rows.start + count;
                    draw_run(&mut painter, &mut self.ribbons, batch, run, &style.shape);
                    rows.start += count;
                }
            }
        });
    }
}

/// Draws neighbouring records of one style.
#[inline(always)]
fn draw_run<S: Simd>(
    painter: &mut Painter<S>,
    ribbons: &mut ribbon::Scratch,
    batch: &Batch,
    run: Range<usize>,
    shape: &Shape,
) {
    let records = &batch.records[run.clone()];
    let poses = batch.poses.get(run).unwrap_or_default();
    // Each kernel is a function of its own, so that it has the registers to itself.
    macro_rules! each {
        ($painter:ident, $item:pat in $items:expr => $draw:expr) => {
            painter.simd.vectorize(
                #[inline(always)]
                || {
                    let $painter = &mut painter.copy();
                    for $item in $items {
                        $draw
                    }
                },
            )
        };
    }
    let boxes = records.iter().zip(poses);
    match *shape {
        Shape::Disc => each!(painter, record in records => round::disc(painter, record)),
        Shape::Glow => each!(painter, record in records => round::glow(painter, record)),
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
                sprite::draw(painter, record, pose, &cells[pose.item as usize], filter);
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
