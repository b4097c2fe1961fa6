//! Curves over a particle's life.

use super::{
    builder::{Builder, LifePoint},
    values::Parts,
};
use crate::{
    base::{
        math::{clamp, lerp},
        simd,
    },
    formula::{Ease, Kernel, LANES, Number},
    scene::{AtPicture, Computed, Name, curve::Curve, kind::Bounds},
};
use std::sync::Arc;

/// One part of a curve's values. A piece is tried on every row, which needs no gather.
struct Pieces {
    first: f32,
    pieces: Vec<Piece>,
    bounds: Bounds,
}

#[derive(Clone, Copy)]
struct Piece {
    start: f32,
    end: f32,
    from: f32,
    to: f32,
    ease: Ease,
}

impl<'g> Builder<'g> {
    pub fn curve<const N: usize, T: Parts<N>>(
        &self,
        key: &Computed<Curve<T>, AtPicture>,
        at: LifePoint<'g>,
    ) -> [Number<'g>; N] {
        let curve = match key {
            Computed::Given(curve) => &curve.0,
            Computed::Formula(formula, _) => {
                let parts = self.formula(formula, at);
                return std::array::from_fn(|part| parts[part]);
            }
        };
        std::array::from_fn(|part| {
            let pieces = curve.stops.windows(2).map(|pair| Piece {
                start: pair[0].time as f32,
                end: pair[1].time as f32,
                from: pair[0].value.parts()[part],
                to: pair[1].value.parts()[part],
                ease: pair[1].ease,
            });
            let (first, pieces) = (curve.stops[0].value.parts()[part], pieces.collect::<Vec<_>>());
            if pieces.iter().all(|piece| piece.to == first) {
                return self.constant(first);
            }
            let kernel = Arc::new(Pieces { first, pieces, bounds: curve.bounds });
            Number::call::<1>(kernel, &[self.name(Name::Progress, at)])[0]
        })
    }
}

impl Pieces {
    /// Those that decide any row. Neighbours are of about one age, so they are mostly few.
    #[inline(always)]
    fn reached(&self, progress: &[f32]) -> &[Piece] {
        if self.pieces.len() == 1 {
            return &self.pieces;
        }
        // Floats that are not negative are in the order of their bits.
        let (mut least, mut most) = (i32::MAX, 0);
        for bits in progress.iter().map(|progress| progress.to_bits().cast_signed()) {
            (least, most) = (least.min(bits), most.max(bits));
        }
        let begun = |bits: i32| {
            let progress = f32::from_bits(bits.max(0).cast_unsigned());
            self.pieces.partition_point(|piece| piece.start <= progress)
        };
        &self.pieces[begun(least).saturating_sub(1)..begun(most)]
    }
}

impl Kernel for Pieces {
    fn run(&self, inputs: &[&[f32]], outputs: &mut [&mut [f32]]) {
        let (progress, out) = (inputs[0], &mut *outputs[0]);
        simd::widest(
            #[inline(always)]
            || {
                out.fill(self.first);
                for &piece @ Piece { start, end, from, to, ease } in self.reached(progress) {
                    let Some([a, b, c]) = ease.cubic() else {
                        piece.swing(progress, self.bounds, out);
                        continue;
                    };
                    let pace = piece.pace();
                    for (out, &progress) in out.iter_mut().zip(progress) {
                        let t = clamp((progress - start) * pace, 0.0, 1.0);
                        let inside = if progress < end {
                            lerp(from, to, t * (a + t * (b + t * c)))
                        } else {
                            to
                        };
                        *out = if progress < start { *out } else { inside };
                    }
                }
            },
        );
    }
}

impl Piece {
    fn pace(self) -> f32 {
        1.0 / (self.end - self.start).max(1e-9)
    }

    /// The same for an ease that is no cubic, and may overshoot.
    #[inline(never)]
    fn swing(self, progress: &[f32], Bounds(least, most): Bounds, out: &mut [f32]) {
        let (Self { start, end, from, to, ease }, pace) = (self, self.pace());
        let (mut times, mut shares) = ([0.0; LANES], [0.0; LANES]);
        for (time, &progress) in times.iter_mut().zip(progress) {
            *time = clamp((progress - start) * pace, 0.0, 1.0);
        }
        ease.over(&times[..progress.len()], &mut shares);
        for ((out, &progress), share) in out.iter_mut().zip(progress).zip(shares) {
            let inside = if progress < end {
                clamp(lerp(from, to, share), least as f32, most as f32)
            } else {
                to
            };
            *out = if progress < start { *out } else { inside };
        }
    }
}

/// The integral of a curve from 0 to `end`.
pub fn area_under(curve: &Curve<f32>, end: f32) -> f32 {
    let stops = &curve.0.stops;
    let (first, last) = (&stops[0], &stops[stops.len() - 1]);
    let mut area =
        first.value * end.min(first.time as f32) + last.value * (end - last.time as f32).max(0.0);
    for pair in stops.windows(2).take_while(|pair| (pair[0].time as f32) < end) {
        let (start, width) = (pair[0].time as f32, (pair[1].time - pair[0].time) as f32);
        let t = ((end - start) / width).min(1.0);
        area +=
            width * (pair[0].value * t + (pair[1].value - pair[0].value) * pair[1].ease.area(t));
    }
    area
}
