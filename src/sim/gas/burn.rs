//! A step of the cloud: it moves with the flow, burns, cools, fades and is fed, in one pass.

use super::{
    advect::{Advection, Rows},
    cloud::{Cloud, FUEL, HEAT, SMOKE},
    field::{Block, Slice, Span, Triple, WIDTH},
    noise::{Pattern, Sheet},
    setup::Setup,
    solids::Solids,
    source::{Source, Stroke, supply},
    velocity::{Refined, Velocity},
};
use crate::base::{
    math::exp_neg,
    simd::{Floats, dispatch, splat, unit},
};
use fearless_simd::{mask32x16, prelude::*};
use rayon::prelude::*;
use std::ops::Range;

/// Fuel burns at a rate that follows its own level plus this: a flash, and then a long tail.
const EMBERS: f32 = 0.12;
/// That rate, times the seconds in which a level of 1 falls to a tenth.
const BURN: f32 = 5.6;
/// What a unit of fuel leaves.
const HEAT_OF_FUEL: f32 = 1.7;
const SMOKE_OF_FUEL: f32 = 2.0;
/// Rates of cooling: by radiation at a heat of 1, everywhere, where the cloud is thin, and in
/// patches of its skin.
const RADIATION: f32 = 0.38;
const CONDUCTION: f32 = 0.03;
const THIN_COOLING: f32 = 0.8;
const PATCH_COOLING: f32 = 3.6;
/// How sharply broad and fine noise cut those patches.
const BROAD_PATCH: f32 = 3.3;
const FINE_PATCH: f32 = 1.6;
/// At a `fade` of 1: the smoke that is lost each second everywhere, and in specks where it is thin.
const WEAR: f32 = 0.035;
const FRAYING: f32 = 2.2;
/// Swirls that are too fine for the flow's grid, as a share of its speed.
const JITTER: f32 = 0.3;
/// How fast a source brings the gas to its levels, per second.
const FILLING: f32 = 150.0;
/// The rate at which smoke and heat decay at an open side, and how ragged that zone is.
const DISPERSAL: f32 = 18.0;
const RAGGEDNESS: f32 = 1.7;
/// The ceiling on them begins where the zone is one over this of the way in.
const CEILING: f32 = 1.35;
/// That zone begins where the sum of the margins leaves one over this.
const STEEPNESS: f32 = 1.25;
/// The most smoke, heat or fuel in a cell.
const FULL: f32 = 10.0;
/// Less smoke, heat or fuel than this is none.
const TRACES: [f32; 3] = [0.001, 0.004, 0.001];

/// The share of its fuel that a cell burns in a second, at a pace of 1.
#[inline(always)]
pub fn flammability<S: Simd>(fuel: Floats<S>) -> Floats<S> {
    (fuel + EMBERS).min(1.0)
}

/// The pace of a fuel that burns for `seconds`.
pub fn pace(seconds: f32) -> f32 {
    BURN / seconds
}

/// A step, or the first part of one.
pub struct Burn<'a> {
    pub setup: &'a Setup,
    pub cloud: &'a Cloud,
    pub velocity: &'a Velocity,
    pub sources: &'a [Source],
    pub solids: Option<&'a Solids>,
    /// The scene time at which it starts, and its length.
    pub start: f64,
    pub seconds: f32,
}

impl Burn<'_> {
    pub fn run(&self, out: &mut Cloud) {
        let stroke = |source| Source::fine_stroke(source, self.setup.fine, self.seconds);
        let strokes: Vec<_> = self.sources.iter().filter_map(stroke).collect();
        let Setup { bumps, patches, grain, .. } = self.setup;
        let patterns = [bumps, patches, grain].map(|noise| noise.at(self.start));
        out.slices.par_iter_mut().with_max_len(2).enumerate().for_each(|(z, out)| {
            dispatch!(self.setup.level, simd => self.slice(simd, &strokes, &patterns, z, out));
        });
    }

    #[inline(always)]
    fn slice<S: Simd>(
        &self,
        simd: S,
        strokes: &[Stroke],
        patterns: &[Pattern; 3],
        z: usize,
        out: &mut Slice,
    ) {
        let setup = self.setup;
        let [bumps, patches, grain] = patterns.each_ref().map(|pattern| pattern.sheet(z));
        let supply = supply(simd, strokes, z, bumps);
        let mut spans = self.cloud.reach(setup.fine, z);
        spans.iter_mut().zip(&supply.spans).for_each(|(span, &fed)| *span = span.union(fed));
        out.clear(spans.iter().map(|span| span.blocks().len()).sum());
        let Some(top) = spans.iter().position(|span| !span.is_empty()) else { return };
        let bottom = spans.iter().rposition(|span| !span.is_empty()).unwrap_or(top);
        let blocks = spans.iter().copied().fold(Span::EMPTY, Span::union).blocks();
        let velocity = self.velocity.refined(simd, blocks, top..bottom + 1, z);
        let rates = Rates::new(setup, self.seconds);
        let mut rows = Burning {
            simd,
            step: self,
            rates,
            z,
            velocity,
            supply,
            bumps,
            patches,
            outline: patterns[1].sheet(0),
            grain,
            out,
        };
        Advection {
            field: &self.cloud.slices,
            z,
            spans: &spans,
            has_floor: setup.config.has_floor,
        }
        .run(simd, &mut rows);
    }
}

/// What happens over the whole length of a step.
#[derive(Clone, Copy)]
struct Rates {
    burning: f32,
    soot: f32,
    cooling: f32,
    /// The share of the smoke that stays, and the fading that takes the rest.
    kept: f32,
    fading: f32,
    filled: f32,
    dispersal: f32,
}

impl Rates {
    fn new(Setup { config, .. }: &Setup, seconds: f32) -> Self {
        Self {
            burning: pace(config.burn) * seconds,
            soot: config.soot * SMOKE_OF_FUEL,
            cooling: config.cooling * seconds,
            kept: exp_neg(config.fade * seconds),
            fading: config.fade * seconds,
            filled: 1.0 - exp_neg(FILLING * seconds),
            dispersal: DISPERSAL * seconds,
        }
    }

    /// `patch` and `speck` are noise.
    #[inline(always)]
    fn react<S: Simd>(
        &self,
        [smoke, heat, fuel]: Triple<S>,
        patch: Floats<S>,
        speck: Floats<S>,
    ) -> Triple<S> {
        let left = fuel / (flammability(fuel) * self.burning + 1.0);
        let (burnt, clear) = (fuel - left, splat(fuel.simd, 1.0) - smoke - fuel);
        let (thin, skin, patch) = (unit(clear), unit(clear + 1.0), unit(patch + 0.5));
        let heat = heat + burnt * HEAT_OF_FUEL;
        let cooling = (heat * heat * heat * RADIATION + CONDUCTION)
            + (thin * THIN_COOLING + skin * patch * patch * PATCH_COOLING);
        let worn = thin * unit(speck * 2.0) * unit(smoke * 4.0) * FRAYING + WEAR;
        [
            (smoke + burnt * self.soot) * self.kept - worn * self.fading,
            heat / (cooling * self.cooling + 1.0),
            left,
        ]
    }

    /// What is left near an open side, and the most that may be. `inside` is 0 at the side.
    ///
    /// A ceiling alone would draw the box, since even thin smoke is opaque. Decay in time lets each
    /// billow get as far as its own speed and thickness take it, and the ceiling stops the last.
    #[inline(always)]
    fn disperse<S: Simd>(
        &self,
        [smoke, heat, fuel]: Triple<S>,
        inside: Floats<S>,
        noise: Floats<S>,
    ) -> (Triple<S>, Triple<S>) {
        let one = splat(inside.simd, 1.0);
        let inside = unit(inside + inside * (one - inside) * noise * RAGGEDNESS);
        let kept = one / ((one - inside) * (one - inside) * self.dispersal + 1.0);
        let room = unit(inside * CEILING);
        let squared = room * room;
        let most = squared * room * (0.006 * FULL) / (one + 0.006 - squared);
        ([smoke * kept, heat * kept.sqrt(), fuel], [most, (room * 0.6 + most).min(FULL), most])
    }
}

/// The rows of one slice.
struct Burning<'a, S> {
    simd: S,
    step: &'a Burn<'a>,
    rates: Rates,
    z: usize,
    velocity: Refined,
    supply: Slice,
    bumps: Sheet<'a>,
    patches: Sheet<'a>,
    /// The same at every z, so that the ragged edge shows from the front.
    outline: Sheet<'a>,
    grain: Sheet<'a>,
    out: &'a mut Slice,
}

impl<S: Simd> Rows for Burning<'_, S> {
    fn shifts(&mut self, y: usize, blocks: Range<usize>, out: &mut [Block]) {
        let (simd, step) = (self.simd, self.step);
        simd.vectorize(
            #[inline(always)]
            || {
                self.velocity.shifts(simd, blocks.start, y, step.seconds, out);
                let (grain, jitter) = (self.grain.swirls(y), JITTER * step.setup.config.turbulence);
                let most = step.setup.brisk * step.seconds;
                for (index, out) in blocks.zip(out) {
                    let ([x, y, z], [a, b, c]) = (out.load(simd), grain.load(simd, index));
                    let size = (x.abs() + y.abs() + z.abs()).min(most) * jitter;
                    *out = Block::of([x + a * size, y + b * size, z + c * size]);
                }
            },
        );
    }

    fn finish(&mut self, y: usize, blocks: Range<usize>, moved: &mut [Block]) {
        self.simd.vectorize(
            #[inline(always)]
            || self.settle(y, blocks, moved),
        );
    }
}

impl<S: Simd> Burning<'_, S> {
    #[inline(always)]
    fn settle(&mut self, y: usize, blocks: Range<usize>, moved: &mut [Block]) {
        let (Self { simd, rates, z, .. }, Burn { setup, solids, .. }) = (&*self, self.step);
        let (simd, zero) = (*simd, splat(*simd, 0.0));
        let (bumps, patches, supply) =
            (self.bumps.line(y), self.patches.line(y), self.supply.row(y));
        let nearness = setup.margins.y[y] + setup.margins.z[*z];
        let solid = solids.map(|solids| setup.fine.row(&solids.cells, y, *z));
        let mut span = Span::EMPTY;
        for (index, block) in blocks.clone().zip(moved.iter_mut()) {
            let (broad, fine) = (patches.part(simd, index, 0), bumps.part(simd, index, 1));
            let patch = broad * BROAD_PATCH + fine * FINE_PATCH;
            let mut levels = rates.react(block.load(simd), patch, bumps.part(simd, index, 2));
            let inside =
                (splat(simd, 1.0 - nearness) - setup.margins.x[index].load(simd)) * STEEPNESS;
            let mut most = [splat(simd, FULL); 3];
            if inside.simd_lt(1.0).any_true() {
                let noise = self.outline.line(y).part(simd, index, 1) + fine * 0.5;
                (levels, most) = rates.disperse(levels, unit(inside), noise);
            }
            let mut held = 0;
            for part in [SMOKE, HEAT, FUEL] {
                let (level, wanted) = (levels[part], supply.get(index).part(simd, part));
                let level = (level + (wanted - level).max(0.0) * rates.filled).min(most[part]);
                let mut is_held = level.simd_gt(TRACES[part]);
                if let Some(solid) = solid {
                    is_held &= mask32x16::from_bitmask(simd, u64::from(!solid[index]));
                }
                levels[part] = is_held.select(level, zero);
                held |= is_held.to_bitmask() as u16;
            }
            *block = Block::of(levels);
            if held != 0 {
                let (first, last) = (held.trailing_zeros() as usize, held.ilog2() as usize);
                span = span.union(Span::of(index * WIDTH + first..index * WIDTH + last + 1));
            }
        }
        if !span.is_empty() {
            self.out.push(
                y,
                span,
                &moved[span.blocks().start - blocks.start..][..span.blocks().len()],
            );
        }
    }
}
