//! A kernel for each shape, which knows its coverage and nothing of tiles.
//!
//! [`draw`] hands a run of primitives, all of one style, to that style's kernel.

mod boxed;
mod disc;
mod glow;
mod ribbon;
mod round;
mod shaded;
mod sprite;

pub use glow::{LEAST_RADIUS as LEAST_GLOW_RADIUS, glow_heights};

use super::bins::BinRun;
use super::tile::painter::Painter;
use super::{Blend, Shape, Style};
use crate::base::simd::apart;
use fearless_simd::Simd;

/// Working space for the shapes that take several passes.
#[derive(Default)]
pub struct Scratch {
    ribbons: ribbon::Scratch,
    sprites: Box<sprite::Scratch>,
    discs: Box<disc::Scratch>,
    /// Made when it is first needed.
    shaded: Option<Box<shaded::Scratch>>,
}

pub fn draw<S: Simd>(painter: &mut Painter<S>, scratch: &mut Scratch, run: BinRun, style: &Style) {
    painter.blend = style.blend;
    let Scratch { ribbons, sprites, discs, .. } = scratch;
    let (origin, packed, extents) = (painter.origin(), &run.packed[..run.count], run.extents);
    let records =
        packed.iter().enumerate().map(|(index, packed)| packed.record(extents.get(index), origin));
    let turns = extents.iter().map(|extent| &extent.turn);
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
    macro_rules! each_common {
        ($painter:ident, $($rest:tt)*) => {
            each!($painter as if adds { Blend::Add } else { Blend::Normal }, $($rest)*)
        };
    }
    let boxes = records.clone().zip(turns.clone());
    match style.shape {
        Shape::Disc if common => each_common!(painter, start in (0..run.count).step_by(16) => {
            disc::sixteen_discs(painter, discs, run, start);
        }),
        Shape::Disc => each!(painter, record in records => disc::disc(painter, &record)),
        Shape::Glow if common => {
            each_common!(painter, record in records => round::glow(painter, &record))
        }
        Shape::Glow => each!(painter, record in records => round::glow(painter, &record)),
        Shape::Sphere => each!(painter, record in records => round::sphere(painter, &record)),
        Shape::Ring { stroke } => {
            each!(painter, record in records => round::ring(painter, &record, stroke))
        }
        Shape::Ellipse => {
            each!(painter, (record, turn) in boxes => boxed::ellipse(painter, &record, turn))
        }
        Shape::OvalGlow => {
            each!(painter, (record, turn) in boxes => boxed::glow(painter, &record, turn))
        }
        Shape::Streak => {
            each!(painter, (record, turn) in boxes => boxed::streak(painter, &record, turn))
        }
        Shape::Square { stroke, snap } => {
            let stroke = stroke.map(|stroke| if snap { stroke.round().max(1.0) } else { stroke });
            each!(painter, (record, turn) in boxes => boxed::square(painter, &record, turn, stroke));
        }
        Shape::Polygon { sides: points } | Shape::Star { points, .. } => {
            let star = match style.shape {
                Shape::Star { inner, .. } => boxed::Star::new(points, inner),
                _ => boxed::Star::polygon(points),
            };
            each!(painter, (record, turn) in boxes => star.draw(painter, &record, turn));
        }
        Shape::Sprite { ref cells, snap } => {
            let filter = if snap { sprite::Filter::Nearest } else { sprite::Filter::Smooth };
            each!(painter, (record, turn) in boxes => {
                sprites.draw(painter, &record, turn, &cells[turn.item as usize], filter);
            });
        }
        Shape::MapPlane(ref map) => {
            each!(painter, (record, turn) in boxes => {
                sprites.draw_square(painter, &record, turn, map);
            });
        }
        Shape::Shaded(ref shader) => {
            let mut shaded = scratch.shaded.take().unwrap_or_default();
            shaded.draw(painter, scratch, run, shader);
            scratch.shaded = Some(shaded);
        }
        Shape::Ribbon { soft } => {
            let edge = if soft { ribbon::Edge::Soft } else { ribbon::Edge::Hard };
            each!(painter, turn in turns => {
                ribbons.draw(painter, run.joints, run.stretches[turn.item as usize], edge);
            });
        }
    }
}
