//! Keeping grains out of colliders.
//!
//! A grain looks for walls only when it may have come near one, and then takes each surface in reach
//! as a plane until it has gone a little further. So a grain at rest, or far from any, costs nothing.

use super::{Bodies, Pace, Surroundings, contacts::State, fence::Touch, pairs::Layout, range};
use crate::{
    base::{
        math::{Vec3, larger, smaller, vec3},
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
        Self { all, speed, have_jumped, seconds: around.tick.seconds() }
    }

    /// Puts a grain that a wall has jumped over on that wall's surface, with the speed that it had.
    /// Says whether it had to.
    pub fn dig_out(&self, bodies: &mut Bodies, body: usize) -> bool {
        let mut has_moved = false;
        for wall in self.all[bodies.member(body)].iter().filter(|wall| wall.placed.has_jumped()) {
            let [x, y] = bodies.position.each_mut().map(|column| &mut column[body]);
            let Surface { distance, normal, .. } = wall.placed.at(0.0).surface(vec3(*x, *y, 0.0));
            if distance < 0.0 {
                let by = normal * (0.5 * bodies.size[body] - distance);
                (*x, *y) = (*x + by.x, *y + by.y);
                has_moved = true;
            }
        }
        has_moved
    }
}

/// The walls and the grains during one substep.
pub struct Substep<'a> {
    pub walls: &'a Walls<'a>,
    /// Each wall as the substep starts.
    posed: Vec<Vec<Posed<'a>>>,
    bodies: &'a Bodies,
    pub layout: &'a Layout,
    /// The substep, as shares of the tick.
    shares: Range<f32>,
    /// Seconds from the start of the round to that of the substep.
    pub elapsed: f32,
    pub step: f32,
}

impl<'a> Substep<'a> {
    pub fn new(
        walls: &'a Walls,
        bodies: &'a Bodies,
        layout: &'a Layout,
        pace: &Pace,
        number: u32,
    ) -> Self {
        let (step, elapsed) = (pace.step, pace.step * number as f32);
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
    pub fn look(&self, slot: usize, state: &State, found: &mut Vec<Touch>) -> f32 {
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
    pub fn stop_short(&self, slot: usize, state: &mut State) {
        let (from, radius) = (self.point(slot, state), 0.05 * self.layout.radius[slot]);
        let mut by = vec3(state[2], state[3], 0.0) * self.step;
        let whole = by;
        for (wall, _) in self.walls_of(slot) {
            by = wall.placed.cut_short(from, by, radius, self.shares.clone());
        }
        (state[0], state[1]) = (state[0] + (by.x - whole.x), state[1] + (by.y - whole.y));
    }
}
