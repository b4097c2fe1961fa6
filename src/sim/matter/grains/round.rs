//! The substeps of one round, shared out among threads.
//!
//! The slots are cut into strips, which the grains alone decide. First each strip solves the pairs
//! within it, and then each seam those that cross from one strip to the next. No two threads ever
//! hold one grain, so the order of all arithmetic is fixed.

use super::{
    Bodies, Grains, Pace, Trace,
    contacts::{Contacts, Kick, LEAK, LEAST_IMPACT, Law, State},
    fence::{Fence, Touch},
    pairs::{BATCH, Batch, Layout, Pair, Pairs},
    walls::{Substep, Walls},
};
use crate::base::{
    math::{Vec3, clamp, larger, smaller, vec3},
    simd::{Quad, dispatch, interleaved, load, load_planes},
};
use fearless_simd::{Level, prelude::*};
use rayon::prelude::*;

/// Seconds over which a contact's load is smoothed, so that an impact counts for little.
const LASTING: f32 = 0.2;

/// Discs that cannot roll heap at about 2.5 times the slope of the friction between them, as measured
/// from 0.1 to 0.5. So they get this share of the key's, which then gives the slope.
const ROLLING: f32 = 0.4;

/// What sixteen grains have besides their states.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Group {
    /// The velocity that each would have in this substep if nothing touched it.
    free: [Quad; 2],
    /// What its acceleration adds to that in a substep.
    gain: [Quad; 2],
    leeway: Quad,
}

/// A strip's groups, by each grain's place in the strip.
pub struct Groups<'a>(&'a mut [Group]);

impl Groups<'_> {
    pub fn free(&self, own: usize) -> Vec3 {
        let [x, y] = &self.0[own / 16].free;
        vec3(x[own % 16], y[own % 16], 0.0)
    }

    pub fn renew(&mut self, own: usize, leeway: f32) {
        self.0[own / 16].leeway[own % 16] = leeway;
    }
}

struct Strip {
    first: usize,
    groups: Vec<Group>,
    within: Contacts,
    fence: Fence,
}

pub struct Round<'a> {
    level: Level,
    layout: &'a Layout,
    pace: &'a Pace,
    law: Law,
    /// Slots in a strip.
    width: usize,
    states: Vec<State>,
    strips: Vec<Strip>,
    /// Each reaches from the middle of one strip to that of the next.
    seams: Vec<Contacts>,
}

fn crosses(pair: &Pair, end: usize) -> bool {
    pair.slots[1] as usize >= end
}

impl<'a> Round<'a> {
    pub fn new(
        grains: &Grains,
        bodies: &Bodies,
        layout: &'a Layout,
        pairs: &Pairs,
        pace: &'a Pace,
    ) -> Self {
        let stride = pairs.0.iter().map(|batch| batch.stride).max().unwrap_or(0) as usize;
        let (order, width) = (layout.order(), (2 * stride).next_multiple_of(BATCH).max(BATCH));
        let touches = Touch::renumbered(&grains.touches, &layout.traces, pace.stretch);
        let mut states = vec![[0.0; 4]; order.len().next_multiple_of(16)];
        let strip = |(index, (states, batches)): (usize, (&mut [State], &[Batch]))| {
            let (first, end) = (index * width, (index + 1) * width);
            let mut groups =
                vec![Group { leeway: [f32::MAX; 16], ..Group::default() }; states.len() / 16];
            for (own, slot) in (first..end.min(order.len())).enumerate() {
                let (group, lane) = (&mut groups[own / 16], own % 16);
                for axis in 0..2 {
                    let gain = bodies.acceleration[axis][order[slot] as usize] * pace.step;
                    let free = layout.velocity[axis][slot] + gain;
                    (group.gain[axis][lane], group.free[axis][lane]) = (gain, free);
                    states[own][2 + axis] = free;
                }
                group.leeway[lane] = layout.traces[slot].leeway;
            }
            let fence = Fence::new(&touches, first..end, states);
            fence.grains().for_each(|own| groups[own / 16].leeway[own % 16] = 0.0);
            let all = batches.iter().flat_map(|batch| &batch.pairs);
            let within = all.clone().filter(|pair| !crosses(pair, end));
            let within = Contacts::new(within, first as u32, states.len());
            let across = all.filter(|pair| crosses(pair, end));
            let seam = Contacts::new(across, (first + width / 2) as u32, width);
            (Strip { first, groups, within, fence }, seam)
        };
        let batches = pairs.0.par_chunks(width / BATCH);
        let (strips, seams) =
            states.par_chunks_mut(width).zip(batches).enumerate().map(strip).unzip();
        let law = Law {
            rate: 1.0 / pace.step,
            recovery: grains.stiffness * pace.step * LEAK,
            friction: ROLLING * grains.keys.friction,
            restitution: grains.keys.restitution,
            least_impact: LEAST_IMPACT * grains.keys.radius(),
        };
        Self { level: grains.level, layout, pace, law, width, states, strips, seams }
    }

    pub fn run(&mut self, walls: &Walls, bodies: &Bodies) {
        let Self { level, layout, pace, law, .. } = *self;
        self.each_seam(&|seam, states| solve(level, seam, states, None));
        for substep in 0..=pace.substeps {
            // A substep is ended by the pass that begins the next, which halves the waits.
            let ending =
                substep.checked_sub(1).map(|last| Substep::new(walls, bodies, layout, pace, last));
            let goes_on = substep < pace.substeps;
            let strips = self.states.par_chunks_mut(self.width).zip(&mut self.strips);
            strips.for_each(|(states, strip)| {
                match &ending {
                    Some(ending) => strip.end_substep(level, states, ending, goes_on),
                    None => solve(level, &mut strip.within, states, None),
                }
                if goes_on {
                    solve(level, &mut strip.within, states, Some(law));
                }
            });
            if goes_on {
                self.each_seam(&|seam, states| solve(level, seam, states, Some(law)));
                for kick in self.seams.iter_mut().flat_map(|seam| seam.kicks.drain(..)) {
                    let Strip { groups, first, .. } =
                        &mut self.strips[kick.slot as usize / self.width];
                    absorb(groups, *first, kick);
                }
            }
        }
    }

    fn each_seam(&mut self, work: &(dyn Fn(&mut Contacts, &mut [State]) + Sync)) {
        /// Seams that are worth a thread.
        const SHARE: usize = 8;
        let Some(states) = self.states.get_mut(self.width / 2..) else { return };
        let seams = states.par_chunks_mut(self.width).zip(&mut self.seams).with_min_len(SHARE);
        seams.for_each(|(states, seam)| work(seam, states));
    }

    /// Moves the bodies, and leaves what the next round starts from.
    pub fn finish(
        self,
        bodies: &mut Bodies,
        traces: &mut [Trace],
        pairs: &mut Pairs,
    ) -> Vec<Touch> {
        let Self { layout, pace, width, .. } = self;
        let (rate, fresh) = (self.law.rate, pace.seconds() / LASTING);
        let parts = pairs.0.par_chunks_mut(width / BATCH).zip(&self.strips).zip(&self.seams);
        parts.for_each(|((batches, strip), seam)| {
            let (mut within, mut across) = (strip.within.impulses(), seam.impulses());
            for batch in batches {
                for pair in &mut batch.pairs {
                    let next = if crosses(pair, strip.first + width) {
                        across.next()
                    } else {
                        within.next()
                    };
                    let [x, y] = next.expect("there is one for each pair").map(tamed);
                    let diameter = layout.radius[pair.slots[0] as usize]
                        + layout.radius[pair.slots[1] as usize];
                    let load = (x * x + y * y).sqrt() * rate / diameter;
                    (pair.impulse, pair.load) =
                        ([x, y], tamed(pair.load + (load - pair.load) * fresh));
                    batch.greatest_load = larger(smaller(pair.load, load), batch.greatest_load);
                }
            }
        });
        let leeways =
            self.strips.iter().flat_map(|strip| &strip.groups).flat_map(|group| group.leeway);
        for (slot, ((&body, state), leeway)) in
            (0..).zip(layout.order().iter().zip(&self.states).zip(leeways))
        {
            let body = body as usize;
            for axis in 0..2 {
                bodies.position[axis][body] = tamed(bodies.position[axis][body] + state[axis]);
                bodies.velocity[axis][body] = tamed(state[2 + axis]);
            }
            traces[body] = Trace { slot, leeway };
        }
        self.strips.into_iter().flat_map(|strip| strip.fence.into_touches()).collect()
    }
}

#[inline(never)]
fn solve(level: Level, contacts: &mut Contacts, states: &mut [State], law: Option<Law>) {
    dispatch!(level, simd => contacts.solve(simd, states, law));
}

impl Strip {
    /// Holds the grains within the walls, which so have the last word, and moves them. If the round
    /// `goes_on`, it starts the next substep with the same impulses.
    fn end_substep(
        &mut self,
        level: Level,
        states: &mut [State],
        substep: &Substep,
        goes_on: bool,
    ) {
        let Self { groups, fence, first, within: Contacts { kicks, .. } } = self;
        if substep.has_walls() {
            let mut due = Vec::new();
            dispatch!(level, simd => spend_leeway(simd, groups, states, substep, &mut due));
            fence.hold(substep, states, &due, &mut Groups(groups), kicks);
        }
        kicks.drain(..).for_each(|kick| absorb(groups, *first, kick));
        dispatch!(level, simd => advance(simd, groups, states, substep.step, goes_on));
    }
}

/// Counts a kick as part of the grain's free motion, so that the next substep does not repeat it.
fn absorb(groups: &mut [Group], first: usize, Kick { slot, by }: Kick) {
    let own = slot as usize - first;
    groups[own / 16].free.iter_mut().zip(by).for_each(|(free, by)| free[own % 16] += by);
}

/// Lists the grains whose next move would use up their leeway.
#[inline(always)]
fn spend_leeway<S: Simd>(
    simd: S,
    groups: &mut [Group],
    states: &[State],
    substep: &Substep,
    due: &mut Vec<usize>,
) {
    for (index, (group, states)) in groups.iter_mut().zip(states.as_chunks().0).enumerate() {
        let [_, _, x, y] = load_planes(simd, states);
        let travel = (x.abs() + y.abs() + substep.closing_speed()) * substep.step;
        let leeway = load(simd, &group.leeway) - travel;
        leeway.store_array(&mut group.leeway);
        let mut spent = leeway.simd_le(0.0).to_bitmask();
        while spent != 0 {
            due.push(16 * index + spent.trailing_zeros() as usize);
            spent &= spent - 1;
        }
    }
}

#[inline(always)]
fn advance<S: Simd>(simd: S, groups: &mut [Group], states: &mut [State], step: f32, goes_on: bool) {
    for (group, states) in groups.iter_mut().zip(states.as_chunks_mut().0) {
        let mut parts = load_planes(simd, states);
        for axis in 0..2 {
            let velocity = parts[2 + axis];
            parts[axis] += velocity * step;
            if goes_on {
                let free = velocity + load(simd, &group.gain[axis]);
                parts[2 + axis] = free + (velocity - load(simd, &group.free[axis]));
                free.store_array(&mut group.free[axis]);
            }
        }
        interleaved(parts, states);
    }
}

/// Keeps a runaway finite, what dies away out of the slow denormal range, and a sign off zero.
#[inline(always)]
pub fn tamed(value: f32) -> f32 {
    if value.abs() > 1e-9 { clamp(value, -1e12, 1e12) } else { 0.0 }
}
