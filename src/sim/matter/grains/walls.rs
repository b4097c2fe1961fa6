//! Keeping grains out of colliders.
//!
//! A grain looks for walls only when it may have come near one, and then takes each surface in reach
//! as a plane until it has gone a little further. So a grain at rest, or far from any, costs nothing.

use super::{
    Bodies, Pace, Surroundings, Trace,
    contacts::{Kick, LEAST_IMPACT, STRUCK, State},
    pairs::{Layout, PARTING},
    range,
    round::tamed,
};
use crate::{
    base::{
        math::{Vec3, clamp, larger, smaller, vec3},
        polygon::Extent,
    },
    scene::collider::Response,
    sim::{
        placed::{Placed, Posed, Surface},
        sweep::BURIED,
    },
};
use std::ops::Range;

/// The share of its radius that a grain near a wall goes between looks.
const STRIDE: f32 = 0.2;
/// The share of an overlap with a wall that a substep mends.
const MENDING: f32 = 0.1;
/// The most surfaces that hold one grain. The nearest are taken.
const MOST_TOUCHES: usize = 6;

/// A collider, as one layer's grains meet it.
struct Wall<'a> {
    placed: &'a Placed,
    /// How much further than its radius a grain's centre stays from it.
    padding: f32,
    friction: f32,
    restitution: f32,
}

pub struct Walls<'a> {
    /// By member.
    all: Vec<Vec<Wall<'a>>>,
    /// No surface near a grain is faster.
    pub speed: f32,
    pub have_jumped: bool,
    seconds: f32,
}

impl<'a> Walls<'a> {
    /// `radius` is the rules' own if they name none.
    pub fn new(around: &'a Surroundings, bodies: &Bodies, radius: f32) -> Self {
        let of_member = |member| {
            let walls = around.rules(member).flat_map(|rule| {
                let (friction, restitution) = match &rule.response {
                    Response::Bounce(bounce) => (bounce.friction, bounce.restitution),
                    _ => (0.0, 0.0),
                };
                let (with, padding) = (rule.with.iter(), rule.radius - radius);
                with.map(move |it| Wall {
                    placed: around.tick.collider(it),
                    padding,
                    friction,
                    restitution,
                })
            });
            walls.collect()
        };
        let all: Vec<Vec<_>> = (0..around.members.len()).map(of_member).collect();
        let placed = || all.iter().flatten().map(|wall| wall.placed);
        let speeds = placed().filter(|placed| placed.is_moving()).flat_map(|placed| {
            let posed = placed.at(0.0);
            let reach = posed.extent().unwrap_or_else(|| {
                let [x, y] = bodies.position.each_ref().map(|column| range(column));
                Extent { least: vec3(x[0], y[0], 0.0), most: vec3(x[1], y[1], 0.0) }
            });
            reach.corners().map(|corner| posed.velocity(corner).length())
        });
        let (speed, have_jumped) = (speeds.fold(0.0, larger), placed().any(Placed::has_jumped));
        Self { all, speed, have_jumped, seconds: around.seconds }
    }
}

/// The walls and the grains during one substep.
pub struct Scene<'a> {
    walls: &'a Walls<'a>,
    /// Each wall as the substep starts.
    posed: Vec<Vec<Posed<'a>>>,
    bodies: &'a Bodies,
    layout: &'a Layout,
    /// The substep, as shares of the tick.
    shares: Range<f32>,
    /// Seconds from the start of the round to that of the substep.
    elapsed: f32,
    pub step: f32,
}

impl<'a> Scene<'a> {
    pub fn new(
        walls: &'a Walls,
        bodies: &'a Bodies,
        layout: &'a Layout,
        pace: &Pace,
        substep: u32,
    ) -> Self {
        let (step, elapsed) = (pace.step, pace.step * substep as f32);
        let [from, to] = [elapsed, elapsed + step].map(|time| (pace.start + time) / walls.seconds);
        let posed = walls.all.iter().map(|all| all.iter().map(|it| it.placed.at(from)).collect());
        Self { walls, posed: posed.collect(), bodies, layout, shares: from..to, elapsed, step }
    }

    pub fn has_walls(&self) -> bool {
        self.walls.all.iter().any(|walls| !walls.is_empty())
    }

    /// How much faster than its own speed a grain may close on a wall, once another has struck it.
    pub fn closing_speed(&self) -> f32 {
        3.0 * self.walls.speed
    }

    fn walls_of(&self, slot: usize) -> impl Iterator<Item = (&Wall<'_>, &Posed<'_>)> {
        let member = self.bodies.member(self.layout.order()[slot] as usize);
        self.walls.all[member].iter().zip(&self.posed[member])
    }

    fn point(&self, slot: usize, state: &State) -> Vec3 {
        let [x, y] = &self.layout.position;
        vec3(x[slot] + state[0], y[slot] + state[1], 0.0)
    }

    /// Finds the surfaces that a grain may touch before it looks again, and gives its leeway.
    fn look(&self, slot: usize, state: &State, found: &mut Vec<Touch>) -> f32 {
        let (point, radius) = (self.point(slot, state), self.layout.radius[slot]);
        let travel = (state[2].abs() + state[3].abs() + self.closing_speed()) * self.step;
        let (stride, mut leeway) = (STRIDE * radius, 1e30);
        for (wall, posed) in self.walls_of(slot) {
            let (nearest, clearance) =
                (posed.surface(point), larger(radius + wall.padding, 0.1 * radius));
            let reach = clearance + travel + stride;
            // One that was born inside passes out.
            let is_buried = nearest.distance < -larger(BURIED, 0.5 * radius);
            let room =
                if is_buried { -nearest.distance - radius } else { nearest.distance - reach };
            leeway = smaller(leeway, larger(room, 0.0) + stride);
            if is_buried || nearest.distance > reach {
                continue;
            }
            let mut add = |Surface { distance, normal, velocity }: Surface| {
                let (normal, velocity) = (normal.flat().unit_or(Vec3::ZERO), velocity.flat());
                let moved = vec3(state[0], state[1], 0.0) - velocity * self.elapsed;
                found.push(Touch {
                    slot: slot as u32,
                    normal,
                    velocity,
                    gap: distance - clearance - moved.dot(normal),
                    friction: wall.friction,
                    restitution: wall.restitution,
                    impulse: Vec3::ZERO,
                });
            };
            add(nearest);
            if nearest.distance > 0.0 {
                posed.each_surface_within(point, reach, &mut |surface| {
                    if surface.normal.dot(nearest.normal) < 0.9999 {
                        add(surface);
                    }
                });
            }
        }
        leeway
    }

    /// Cuts short the move of a grain that is so fast that planes say too little of where it goes.
    fn stop_short(&self, slot: usize, state: &mut State) {
        let (from, radius) = (self.point(slot, state), 0.05 * self.layout.radius[slot]);
        let mut by = vec3(state[2], state[3], 0.0) * self.step;
        let whole = by;
        for (wall, _) in self.walls_of(slot) {
            by = wall.placed.cut_short(from, by, radius, self.shares.clone());
        }
        (state[0], state[1]) = (state[0] + (by.x - whole.x), state[1] + (by.y - whole.y));
    }
}

/// A surface that a grain may touch, taken as a plane.
#[derive(Clone, Copy)]
pub struct Touch {
    slot: u32,
    normal: Vec3,
    velocity: Vec3,
    /// As it would be at the start of the round.
    gap: f32,
    friction: f32,
    restitution: f32,
    /// What it adds to the grain's velocity in a substep.
    impulse: Vec3,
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

    fn solve(&mut self, state: &mut State, scene: &Scene, kicks: &mut Vec<Kick>) {
        let (gap, normal) = (self.gap(state, scene.elapsed), self.normal);
        let halting = self.impulse + self.velocity - vec3(state[2], state[3], 0.0);
        let (approach, radius) = (halting.dot(normal), scene.layout.radius[self.slot as usize]);
        let mending = smaller(-gap * MENDING / scene.step, 4.0 * PARTING * radius);
        let mut pressing =
            larger(approach + if gap > 0.0 { -gap / scene.step } else { mending }, 0.0);
        let is_impact = gap > 0.0
            && pressing > 0.0
            && approach > LEAST_IMPACT * radius
            && self.impulse == Vec3::ZERO;
        if is_impact {
            pressing = approach * (1.0 + self.restitution);
        }
        let (tangent, grip) = (normal.perpendicular(), self.friction * pressing);
        let impulse = normal * pressing + tangent * clamp(halting.dot(tangent), -grip, grip);
        push(state, impulse - self.impulse);
        kicks.extend(is_impact.then_some(Kick { slot: self.slot, by: [impulse.x, impulse.y] }));
        self.impulse = if is_impact { normal * STRUCK } else { impulse };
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

    /// Has the grains that are `due` look again, which `renew`s their leeways, and then holds all.
    pub fn hold(
        &mut self,
        scene: &Scene,
        states: &mut [State],
        due: &[usize],
        renew: &mut dyn FnMut(usize, f32),
        kicks: &mut Vec<Kick>,
    ) {
        if !due.is_empty() {
            self.look_again(scene, states, due, renew);
        }
        for touches in self.touches.chunk_by_mut(|a, b| a.slot == b.slot) {
            let (slot, count) = (touches[0].slot as usize, touches.len());
            let state = &mut states[slot - self.first];
            // In a corner, each wall may push it into the other.
            for _ in 0..count.min(3) {
                touches.iter_mut().rev().for_each(|touch| touch.solve(state, scene, kicks));
            }
            let speed = state[2].abs() + state[3].abs() + scene.walls.speed;
            if speed * scene.step > scene.layout.radius[slot] {
                scene.stop_short(slot, state);
                renew(slot - self.first, 0.0);
            }
        }
    }

    fn look_again(
        &mut self,
        scene: &Scene,
        states: &mut [State],
        due: &[usize],
        renew: &mut dyn FnMut(usize, f32),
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
            renew(own, scene.look(slot, state, &mut found));
            let gap = |touch: &Touch| touch.gap(state, scene.elapsed) + 0.0;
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
