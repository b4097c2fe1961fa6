//! Discs, the commonest shape by far.
//!
//! [`disc`] draws any one of them. Under the common blends, those that are [`tiny`] or [`small`] are
//! worked out sixteen at a time.

mod rim;
mod small;
mod tiny;

pub use rim::Rim;
pub use tiny::{TINY_RADIUS, tiny_disc};

use crate::base::simd::total;
use crate::raster::bins::BinRun;
use crate::raster::bins::packed::PackedLanes;
use crate::raster::record::Record;
use crate::raster::tile::painter::{Bounds, Offsets, Painter};
use fearless_simd::prelude::*;
use rim::{LEAST_PLAIN_RADIUS, correction};
use small::SmallDiscs;
use std::f32::consts::PI;
use tiny::TinyDiscs;

/// Working space for [`sixteen_discs`].
#[derive(Default)]
pub struct Scratch {
    tiny: TinyDiscs,
    small: SmallDiscs,
}

/// The [`correction`] of one disc.
#[inline(always)]
fn correction_of<S: Simd>(painter: &Painter<S>, record: &Record, rim: Rim) -> f32 {
    let near = [record.x - record.x.floor() + 3.0, record.y - record.y.floor() + 3.0];
    let (mut sum, mut squares) = (painter.splat(0.0), painter.splat(0.0));
    for corner in [[0.0, 0.0], [4.0, 0.0], [0.0, 4.0], [4.0, 4.0]] {
        let at = Offsets::from(painter.simd, [near[0] - corner[0], near[1] - corner[1]]);
        let cover = rim.cover(at.squared());
        (sum, squares) = (sum + cover, squares + cover * cover);
    }
    correction(PI * record.radius * record.radius, total(sum), total(squares))
}

#[inline(always)]
pub fn disc<S: Simd>(painter: &mut Painter<S>, record: &Record) {
    let radius = record.radius;
    if radius <= TINY_RADIUS {
        return tiny_disc(painter, record, radius, PI * radius * radius);
    }
    if radius >= LEAST_PLAIN_RADIUS {
        return large_disc(painter, record);
    }
    let rim = Rim::new(radius);
    let correction = correction_of(painter, record, rim);
    painter.fill(
        Bounds::round(record, radius + 0.5),
        record.color,
        #[inline(always)]
        |at| {
            let cover = rim.cover(at.squared());
            cover + (cover - cover * cover) * correction
        },
    );
}

/// [`disc`] from [`LEAST_PLAIN_RADIUS`] on.
#[inline(always)]
fn large_disc<S: Simd>(painter: &mut Painter<S>, record: &Record) {
    let rim = Rim::new(record.radius);
    painter.fill(
        Bounds::round(record, record.radius + 0.5),
        record.color,
        #[inline(always)]
        |at| rim.cover(at.squared()),
    );
}

/// Draws the sixteen discs from `start` on, which are added or laid over.
#[inline(always)]
pub fn sixteen_discs<S: Simd>(
    painter: &mut Painter<S>,
    Scratch { tiny, small }: &mut Scratch,
    run: BinRun,
    start: usize,
) {
    let (origin, within) = (painter.origin(), (1 << (run.count - start).min(16)) - 1);
    let packed = run.packed[start..].first_chunk().expect("a run has spare records");
    let lanes = PackedLanes::load(painter.simd, packed, origin);
    let kinds = tiny.prepare(painter, &lanes);
    let (mut ready, mut larger) = (kinds.ready & within, kinds.larger & within);
    if larger == 0 {
        return tiny.draw(painter, ready);
    }
    let prepared = small.prepare(painter, &lanes);
    loop {
        let before_larger = larger.wrapping_sub(1) & !larger;
        tiny.draw(painter, ready & before_larger);
        if larger == 0 {
            return;
        }
        let index = larger.trailing_zeros() as usize;
        (ready, larger) = (ready & !before_larger, larger & (larger - 1));
        if prepared >> index & 1 == 1 {
            small.draw(painter, index);
        } else {
            let record = packed[index].record(run.extents.get(start + index), origin);
            large_disc(painter, &record);
        }
    }
}
