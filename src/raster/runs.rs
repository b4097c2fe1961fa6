//! Hands a run of primitives, all of one style, to that style's kernel.

use super::disc::Discs;
use super::dot::{Body, Dot, Dots};
use super::painter::Painter;
use super::record::{Joint, Stretch};
use super::speck::Specks;
use super::{Blend, Shape, Style, boxed, ribbon, round, sprite};
use crate::base::simd::apart;
use fearless_simd::Simd;

/// Neighbours in a tile's bin.
#[derive(Clone, Copy, Default)]
pub struct Neighbours<'a> {
    pub count: usize,
    /// At least `count`, rounded up to sixteens.
    pub dots: &'a [Dot],
    /// Beside `dots`, or empty if none needs one.
    pub bodies: &'a [Body],
    pub joints: &'a [Joint],
    pub stretches: &'a [Stretch],
}

/// Working space for the shapes that take several passes.
#[derive(Default)]
pub struct Scratch {
    ribbons: ribbon::Scratch,
    sprites: Box<sprite::Scratch>,
    discs: Box<(Specks, Discs)>,
}

/// Draws the sixteen discs from `start` on, which are added or laid over.
#[inline(always)]
fn draw_discs<S: Simd>(
    painter: &mut Painter<S>,
    (specks, discs): &mut (Specks, Discs),
    run: Neighbours,
    start: usize,
) {
    let (origin, within) = (painter.origin(), (1 << (run.count - start).min(16)) - 1);
    let dots = run.dots[start..].first_chunk().expect("a run has spare dots");
    let lanes = Dots::load(painter.simd, dots, origin);
    let kinds = specks.prepare(painter, &lanes);
    let (mut ready, mut larger) = (kinds.ready & within, kinds.larger & within);
    if larger == 0 {
        return specks.draw(painter, ready);
    }
    let prepared = discs.prepare(painter, &lanes);
    loop {
        let before_larger = larger.wrapping_sub(1) & !larger;
        specks.draw(painter, ready & before_larger);
        if larger == 0 {
            return;
        }
        let index = larger.trailing_zeros() as usize;
        (ready, larger) = (ready & !before_larger, larger & (larger - 1));
        if prepared >> index & 1 == 1 {
            discs.draw(painter, index);
        } else {
            let record = dots[index].record(run.bodies.get(start + index), origin);
            round::large_disc(painter, &record);
        }
    }
}

pub fn draw<S: Simd>(
    painter: &mut Painter<S>,
    Scratch { ribbons, sprites, discs }: &mut Scratch,
    run: Neighbours,
    style: &Style,
) {
    painter.blend = style.blend;
    let (origin, dots, bodies) = (painter.origin(), &run.dots[..run.count], run.bodies);
    let records = dots.iter().enumerate().map(|(index, dot)| dot.record(bodies.get(index), origin));
    let poses = bodies.iter().map(|body| &body.pose);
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
    let boxes = records.clone().zip(poses.clone());
    match style.shape {
        Shape::Disc if common => each_common!(painter, start in (0..run.count).step_by(16) => {
            draw_discs(painter, discs, run, start);
        }),
        Shape::Disc => each!(painter, record in records => round::disc(painter, &record)),
        Shape::Glow if common => {
            each_common!(painter, record in records => round::glow(painter, &record))
        }
        Shape::Glow => each!(painter, record in records => round::glow(painter, &record)),
        Shape::Sphere => each!(painter, record in records => round::sphere(painter, &record)),
        Shape::Ring { stroke } => {
            each!(painter, record in records => round::ring(painter, &record, stroke))
        }
        Shape::Ellipse => {
            each!(painter, (record, pose) in boxes => boxed::ellipse(painter, &record, pose))
        }
        Shape::OvalGlow => {
            each!(painter, (record, pose) in boxes => boxed::glow(painter, &record, pose))
        }
        Shape::Streak => {
            each!(painter, (record, pose) in boxes => boxed::streak(painter, &record, pose))
        }
        Shape::Square { stroke, snap } => {
            let stroke = stroke.map(|stroke| if snap { stroke.round().max(1.0) } else { stroke });
            each!(painter, (record, pose) in boxes => boxed::square(painter, &record, pose, stroke));
        }
        Shape::Polygon { sides: points } | Shape::Star { points, .. } => {
            let star = match style.shape {
                Shape::Star { inner, .. } => boxed::Star::new(points, inner),
                _ => boxed::Star::polygon(points),
            };
            each!(painter, (record, pose) in boxes => star.draw(painter, &record, pose));
        }
        Shape::Sprite { ref cells, snap } => {
            let filter = if snap { sprite::Filter::Nearest } else { sprite::Filter::Smooth };
            each!(painter, (record, pose) in boxes => {
                sprites.draw(painter, &record, pose, &cells[pose.item as usize], filter);
            });
        }
        Shape::Mosaic(ref mosaic) => {
            each!(painter, (record, pose) in boxes => {
                sprites.draw_tessera(painter, &record, pose, mosaic);
            });
        }
        Shape::Ribbon { soft } => {
            let edge = if soft { ribbon::Edge::Soft } else { ribbon::Edge::Hard };
            each!(painter, pose in poses => {
                ribbons.draw(painter, run.joints, run.stretches[pose.item as usize], edge);
            });
        }
    }
}
