//! The surfaces that grains touch, and the impulses that hold them off.

use super::{
    Trace,
    contacts::{Kick, LEAST_IMPACT, STRUCK, State},
    pairs::PARTING,
    round::{Groups, tamed},
    walls::Substep,
};
use crate::base::math::{Vec3, clamp, larger, smaller, vec3};
use std::ops::Range;

/// The share of an overlap with a wall that a substep mends.
const MENDING: f32 = 0.1;
/// The most surfaces that hold one grain. The nearest are taken.
const MOST_TOUCHES: usize = 6;

/// A surface that a grain may touch, taken as a plane.
#[derive(Clone, Copy)]
pub struct Touch {
    pub slot: u32,
    pub normal: Vec3,
    pub velocity: Vec3,
    /// As it would be at the start of the round.
    pub gap: f32,
    pub friction: f32,
    pub restitution: f32,
    /// What it adds to the grain's velocity in a substep.
    pub impulse: Vec3,
}

impl Touch {
    /// Those of the last round that pushed, by this round's slots and in their order.
    pub fn renumbered(old: &[Self], traces: &[Trace], stretch: f32) -> Vec<Self> {
        let mut starts = vec![u32::MAX; old.last().map_or(0, |last| last.slot as usize + 1)];
        (0..old.len()).rev().for_each(|index| starts[old[index].slot as usize] = index as u32);
        let mut new = Vec::with_capacity(old.len());
        for (slot, trace) in (0..).zip(traces) {
            let Some(&start) = starts.get(trace.slot as usize).filter(|&&start| start != u32::MAX)
            else {
                continue;
            };
            let own = old[start as usize..].iter().take_while(|touch| touch.slot == trace.slot);
            new.extend(own.map(|&touch| Self { slot, impulse: touch.impulse * stretch, ..touch }));
        }
        new
    }

    fn gap(&self, state: &State, elapsed: f32) -> f32 {
        self.gap + (vec3(state[0], state[1], 0.0) - self.velocity * elapsed).dot(self.normal)
    }

    /// `free` is the grain's velocity without the pushes of this substep, and takes any impact.
    fn solve(&mut self, state: &mut State, free: &mut Vec3, substep: &Substep) {
        let (gap, normal) = (self.gap(state, substep.elapsed), self.normal);
        let mut halting = self.impulse + self.velocity - vec3(state[2], state[3], 0.0);
        let radius = substep.layout.radius[self.slot as usize];
        // Other pushes may yet be taken back, so to bounce off them would make energy from nothing.
        let approach = smaller(halting.dot(normal), (self.velocity - *free).dot(normal));
        let is_impact = gap > 0.0
            && approach > larger(gap / substep.step, LEAST_IMPACT * radius)
            && self.impulse == Vec3::ZERO;
        let mut least = 0.0;
        if is_impact {
            let kick = self.rubbed(approach * (1.0 + self.restitution), self.velocity - *free);
            push(state, kick);
            (*free, halting, least) = (*free + kick, halting - kick, STRUCK);
        }
        let mending = smaller(-gap * MENDING / substep.step, 4.0 * PARTING * radius);
        let pressing = halting.dot(normal) + if gap > 0.0 { -gap / substep.step } else { mending };
        let impulse = self.rubbed(larger(pressing, least), halting);
        push(state, impulse - self.impulse);
        self.impulse = impulse;
    }

    /// An impulse that presses so hard, with as much of `halting` as friction can give.
    fn rubbed(&self, pressing: f32, halting: Vec3) -> Vec3 {
        let (tangent, grip) = (self.normal.perpendicular(), self.friction * pressing);
        self.normal * pressing + tangent * clamp(halting.dot(tangent), -grip, grip)
    }
}

fn push(state: &mut State, by: Vec3) {
    (state[2], state[3]) = (state[2] + by.x, state[3] + by.y);
}

/// The touches of a strip's grains, in the order of their slots.
pub struct Fence {
    first: usize,
    touches: Vec<Touch>,
    spare: Vec<Touch>,
}

impl Fence {
    /// Takes its share of the touches, and adds their impulses to the velocities. Their planes are
    /// stale, so [`Self::grains`] must look before anything is held.
    pub fn new(all: &[Touch], slots: Range<usize>, states: &mut [State]) -> Self {
        let [from, to] =
            [slots.start, slots.end].map(|at| all.partition_point(|it| (it.slot as usize) < at));
        for touch in &all[from..to] {
            push(&mut states[touch.slot as usize - slots.start], touch.impulse);
        }
        Self { first: slots.start, touches: all[from..to].into(), spare: Vec::new() }
    }

    /// Those that have touches, by their places in the strip.
    pub fn grains(&self) -> impl Iterator<Item = usize> {
        self.touches.iter().map(|touch| touch.slot as usize - self.first)
    }

    pub fn into_touches(self) -> impl Iterator<Item = Touch> {
        let tame = |Vec3 { x, y, .. }| vec3(tamed(x), tamed(y), 0.0);
        self.touches.into_iter().map(move |touch| Touch { impulse: tame(touch.impulse), ..touch })
    }

    /// Has the grains that are `due` look again, which renews their leeways, and then holds all.
    pub fn hold(
        &mut self,
        substep: &Substep,
        states: &mut [State],
        due: &[usize],
        groups: &mut Groups,
        kicks: &mut Vec<Kick>,
    ) {
        if !due.is_empty() {
            self.look_again(substep, states, due, groups);
        }
        for touches in self.touches.chunk_by_mut(|a, b| a.slot == b.slot) {
            let (slot, count) = (touches[0].slot as usize, touches.len());
            let state = &mut states[slot - self.first];
            let before = groups.free(slot - self.first);
            let mut free = before;
            // In a corner, each wall may push it into the other.
            for _ in 0..count.min(3) {
                touches.iter_mut().rev().for_each(|touch| touch.solve(state, &mut free, substep));
            }
            let by = [free.x - before.x, free.y - before.y];
            kicks.extend((free != before).then_some(Kick { slot: slot as u32, by }));
            let speed = state[2].abs() + state[3].abs() + substep.walls.speed;
            if speed * substep.step > substep.layout.radius[slot] {
                substep.stop_short(slot, state);
                groups.renew(slot - self.first, 0.0);
            }
        }
    }

    fn look_again(
        &mut self,
        substep: &Substep,
        states: &mut [State],
        due: &[usize],
        groups: &mut Groups,
    ) {
        let (mut old, new, mut found) = (&self.touches[..], &mut self.spare, Vec::new());
        for &own in due {
            let (slot, state) = (self.first + own, &mut states[own]);
            let before = old.iter().take_while(|touch| (touch.slot as usize) < slot).count();
            new.extend(&old[..before]);
            let count =
                old[before..].iter().take_while(|touch| touch.slot as usize == slot).count();
            let stale;
            (stale, old) = old[before..].split_at(count);
            groups.renew(own, substep.look(slot, state, &mut found));
            let gap = |touch: &Touch| touch.gap(state, substep.elapsed) + 0.0;
            found.sort_by(|a, b| gap(a).total_cmp(&gap(b)));
            found.truncate(MOST_TOUCHES);
            // The nearest surface that faces much the same way takes over an impulse.
            for touch in stale {
                match found.iter_mut().find(|heir| heir.normal.dot(touch.normal) > 0.95) {
                    Some(heir) => heir.impulse += touch.impulse,
                    None => push(state, -touch.impulse),
                }
            }
            new.append(&mut found);
        }
        new.extend(old);
        std::mem::swap(&mut self.touches, new);
        self.spare.clear();
    }
}
