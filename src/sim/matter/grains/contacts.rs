//! The contacts between grains, in bundles of sixteen that share no grain and are solved at once.

use super::pairs::{Pair, dot};
use crate::base::simd::{Floats, Quad, groups, join, load, planes, splat};
use fearless_simd::{f32x4, prelude::*};
use std::ops::Range;

/// How far a grain has moved in this round, and then its velocity.
pub type State = [f32; 4];

/// The share of a contact's impulse that it forgets in each substep, which is what makes it give
/// under a lasting load. It puts the strongest damping at the sway of a pile some fifty grains deep.
pub const LEAK: f32 = 0.04;

/// Past this share of overlap a contact is so many times harder. The few that carry ten times the
/// mean load then need no shorter substeps, and the many softer ones damp them.
const KNEE: f32 = 0.025;
const HARDENING: f32 = 12.0;

/// Radii a second, below which a meeting is no impact.
pub const LEAST_IMPACT: f32 = 10.0;
/// The impulse that an impact leaves: as good as none, but enough that a meeting in the very next
/// substep is no impact. Else a grain under a load would rattle for ever.
pub const STRUCK: f32 = 1e-7;

/// How all contacts respond in one substep.
#[derive(Clone, Copy)]
pub struct Law {
    /// Substeps a second.
    pub rate: f32,
    /// The speed apart that a pixel of overlap asks for.
    pub recovery: f32,
    pub friction: f32,
    pub restitution: f32,
    /// Slower than this, a meeting is no impact, and has no bounce.
    pub least_impact: f32,
}

/// The fields of sixteen [`Pair`]s. If there are fewer, the first fills the other lanes.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Bundle {
    grains: [[u32; 16]; 2],
    offset: [Quad; 2],
    reach: Quad,
    share: Quad,
    impulse: [Quad; 2],
    /// As the last substep found it.
    distance: Quad,
}

/// Contacts among some consecutive slots.
pub struct Contacts {
    bundles: Vec<Bundle>,
    /// The runs of bundles that have no grain in common.
    colors: Vec<Range<usize>>,
    /// For each pair that was given, its bundle times sixteen plus its lane.
    places: Vec<u32>,
    first: u32,
    /// Those of the last substep.
    pub kicks: Vec<Kick>,
}

/// What an impact did to a grain's velocity. Unlike a lasting push, it is not to be repeated.
pub struct Kick {
    pub slot: u32,
    pub by: [f32; 2],
}

impl Contacts {
    /// A grain's pairs beyond this many are left out. Only a crowd of newborn grains has any.
    const COLORS: usize = 64;
    const LEFT_OUT: u32 = u32::MAX;

    /// Of pairs whose slots are among the `count` from `first` on.
    pub fn new<'a>(
        pairs: impl Iterator<Item = &'a Pair> + Clone,
        first: u32,
        count: usize,
    ) -> Self {
        // Each pair takes the first colour that neither of its grains has.
        let (mut taken, mut counts) = (vec![0u64; count], [0u32; Self::COLORS + 1]);
        let mut places = Vec::with_capacity(4 * count);
        pairs.clone().for_each(|pair| {
            let [a, b] = pair.slots.map(|slot| (slot - first) as usize);
            let color = (taken[a] | taken[b]).trailing_ones();
            let bit = 1u64.checked_shl(color).unwrap_or(0);
            (taken[a], taken[b]) = (taken[a] | bit, taken[b] | bit);
            counts[color as usize] += 1;
            places.push(color);
        });
        let (mut next, mut total) = ([0; Self::COLORS], 0);
        let mut colors = Vec::new();
        for (next, count) in next.iter_mut().zip(counts).take_while(|(_, count)| *count > 0) {
            (*next, total) = (total, total + count.next_multiple_of(16));
            colors.push(*next as usize / 16..total as usize / 16);
        }
        let mut bundles =
            vec![Bundle { distance: [1e9; 16], ..Bundle::default() }; total as usize / 16];
        let mut each_place = places.iter_mut();
        pairs.for_each(|pair| {
            let place = each_place.next().expect("there is one for each pair");
            let Some(next) = next.get_mut(*place as usize) else {
                return *place = Self::LEFT_OUT;
            };
            (*place, *next) = (*next, *next + 1);
            let (bundle, lane) = (&mut bundles[*place as usize / 16], *place as usize % 16);
            for k in 0..2 {
                bundle.grains[k][lane] = pair.slots[k] - first;
                (bundle.offset[k][lane], bundle.impulse[k][lane]) =
                    (pair.offset[k], pair.impulse[k]);
            }
            (bundle.reach[lane], bundle.share[lane]) = (pair.reach, pair.share);
        });
        for end in next.into_iter().zip(counts).filter(|(_, count)| count % 16 != 0) {
            bundles[end.0 as usize / 16].fill_from(end.0 as usize % 16);
        }
        Self { bundles, colors, places, first, kicks: Vec::new() }
    }

    /// The impulse of each pair, in the order in which they were given.
    pub fn impulses(&self) -> impl Iterator<Item = [f32; 2]> {
        self.places.iter().map(|&place| match self.bundles.get(place as usize / 16) {
            Some(bundle) => [0, 1].map(|axis| bundle.impulse[axis][place as usize % 16]),
            None => [0.0; 2],
        })
    }

    /// Mends each impulse once by the `law`, and the velocities with it. With none, it adds the
    /// impulses that they start with to the velocities.
    #[inline(always)]
    pub fn solve<S: Simd>(&mut self, simd: S, states: &mut [State], law: Option<Law>) {
        // The steps are taken for a few bundles in turn, since each alone waits on its square root.
        const TOGETHER: usize = 8;
        let mut grains = [[[splat(simd, 0.0); 4]; 2]; TOGETHER];
        let mut changes = [[splat(simd, 0.0); 2]; TOGETHER];
        for color in &self.colors {
            for bundles in self.bundles[color.clone()].chunks_mut(TOGETHER) {
                for (bundle, ends) in bundles.iter().zip(&mut grains) {
                    for (end, slots) in ends.iter_mut().zip(&bundle.grains) {
                        *end = gather(simd, states, slots);
                    }
                }
                for ((bundle, ends), change) in bundles.iter_mut().zip(&grains).zip(&mut changes) {
                    let mut impacts = 0;
                    *change = [load(simd, &bundle.impulse[0]), load(simd, &bundle.impulse[1])];
                    if let Some(law) = law {
                        (*change, impacts) = bundle.mend(*change, ends, law);
                    }
                    if impacts != 0 {
                        bundle.take_kicks(impacts, self.first, &mut self.kicks);
                    }
                }
                for ((bundle, ends), [x, y]) in bundles.iter().zip(&grains).zip(&changes) {
                    let mut share = -load(simd, &bundle.share);
                    for (end, slots) in ends.iter().zip(&bundle.grains) {
                        scatter(
                            [end[0], end[1], end[2] + *x * share, end[3] + *y * share],
                            states,
                            slots,
                        );
                        share += 1.0;
                    }
                }
            }
        }
    }
}

impl Bundle {
    /// Copies the first lane to those from `lane` on, which then only repeat its work.
    fn fill_from(&mut self, lane: usize) {
        fn fill<T: Copy>(values: &mut [T; 16], lane: usize) {
            let first = values[0];
            values[lane..].fill(first);
        }
        let Self { grains, offset: [x, y], reach, share, impulse: [a, b], .. } = self;
        grains.iter_mut().for_each(|values| fill(values, lane));
        [x, y, reach, share, a, b].into_iter().for_each(|values| fill(values, lane));
    }

    /// Moves the impulses of the lanes that have a bit in `impacts` to `kicks`.
    #[cold]
    fn take_kicks(&mut self, mut impacts: u64, first: u32, kicks: &mut Vec<Kick>) {
        while impacts != 0 {
            let lane = impacts.trailing_zeros() as usize;
            impacts &= impacts - 1;
            let impulse =
                self.impulse.each_mut().map(|lanes| std::mem::replace(&mut lanes[lane], STRUCK));
            if lane == 0 || self.grains[0][lane] != self.grains[0][0] {
                let shares = [-self.share[lane], 1.0 - self.share[lane]];
                kicks.extend(self.grains.iter().zip(shares).map(|(grains, share)| Kick {
                    slot: first + grains[lane],
                    by: impulse.map(|part| part * share),
                }));
            }
        }
    }

    /// Gives the change from the `old` impulses, and a bit for each lane that is an impact.
    #[inline(always)]
    fn mend<S: Simd>(
        &mut self,
        old: [Floats<S>; 2],
        [a, b]: &[[Floats<S>; 4]; 2],
        law: Law,
    ) -> ([Floats<S>; 2], u64) {
        let simd = old[0].simd;
        let offset = [
            load(simd, &self.offset[0]) + (b[0] - a[0]),
            load(simd, &self.offset[1]) + (b[1] - a[1]),
        ];
        let (distance, reach) = ((dot(offset, offset) + 1e-20).sqrt(), load(simd, &self.reach));
        let (overlap, inverse) = (reach - distance, splat(simd, 1.0) / distance);
        let normal = [offset[0] * inverse, offset[1] * inverse];
        let tangent = [-normal[1], normal[0]];
        // The impulse that would leave them moving as one.
        let halting = [old[0] - (b[2] - a[2]), old[1] - (b[3] - a[3])];
        let (approach, is_open) = (dot(halting, normal), overlap.simd_lt(0.0));
        let strain = overlap + (overlap - reach * KNEE).max(0.0) * HARDENING;
        let pressing = is_open.select(
            approach + overlap * law.rate,
            (approach + strain * law.recovery) * (1.0 - LEAK),
        );
        let is_impact = (is_open & dot(old, old).simd_eq(0.0))
            & (pressing.simd_gt(0.0) & approach.simd_gt(law.least_impact));
        // Other pushes may yet be taken back, so they bounce only as fast as they really closed.
        let closing = ((load(simd, &self.distance) - distance) * law.rate).max(0.0).min(approach);
        distance.store_array(&mut self.distance);
        let pressing = is_impact.select(approach + closing * law.restitution, pressing.max(0.0));
        let grip = pressing * law.friction;
        let rubbing = dot(halting, tangent).max(-grip).min(grip);
        let new = [
            normal[0] * pressing + tangent[0] * rubbing,
            normal[1] * pressing + tangent[1] * rubbing,
        ];
        new[0].store_array(&mut self.impulse[0]);
        new[1].store_array(&mut self.impulse[1]);
        ([new[0] - old[0], new[1] - old[1]], is_impact.to_bitmask())
    }
}

#[inline(always)]
fn gather<S: Simd>(simd: S, states: &[State], grains: &[u32; 16]) -> [Floats<S>; 4] {
    let mut quads = [splat(simd, 0.0); 4];
    for (quad, &[a, b, c, d]) in quads.iter_mut().zip(grains.as_chunks().0) {
        *quad = join([
            f32x4::load_array_ref(simd, &states[a as usize]),
            f32x4::load_array_ref(simd, &states[b as usize]),
            f32x4::load_array_ref(simd, &states[c as usize]),
            f32x4::load_array_ref(simd, &states[d as usize]),
        ]);
    }
    planes(quads)
}

#[inline(always)]
fn scatter<S: Simd>([a, b, c, d]: [Floats<S>; 4], states: &mut [State], grains: &[u32; 16]) {
    let ((even_low, even_high), (odd_low, odd_high)) = (a.interleave(c), b.interleave(d));
    let ((a, b), (c, d)) = (even_low.interleave(odd_low), even_high.interleave(odd_high));
    put(a, states, &grains[..4]);
    put(b, states, &grains[4..8]);
    put(c, states, &grains[8..12]);
    put(d, states, &grains[12..]);
}

#[inline(always)]
fn put<S: Simd>(quad: Floats<S>, states: &mut [State], grains: &[u32]) {
    let [a, b, c, d] = groups(quad);
    a.store_array(&mut states[grains[0] as usize]);
    b.store_array(&mut states[grains[1] as usize]);
    c.store_array(&mut states[grains[2] as usize]);
    d.store_array(&mut states[grains[3] as usize]);
}
