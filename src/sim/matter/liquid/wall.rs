//! A collider in the grid's units, and how it stops one particle.

use crate::{
    base::math::{Vec3, larger, smaller, vec3},
    sim::placed::{Placed, Posed, Surface},
};

/// How far a particle's centre stays from a wall, in cells: half the spacing.
pub const CLEARANCE: f32 = 0.25;
/// Cells in one step of [`Wall::lift`].
const LIFT: f32 = 0.03;
/// Looks at one wall in one move, after which the rest of the move is dropped.
const MOST_STRIDES: usize = 48;
/// Rounds of all the walls in one move, after which a particle is taken to be wedged.
const MOST_ROUNDS: usize = 4;

/// A collider that holds the liquid during a tick.
#[derive(Clone, Copy)]
pub struct Obstacle<'a> {
    pub placed: &'a Placed,
    /// Pixels by which the liquid stays off it.
    pub margin: f32,
    pub restitution: f32,
    pub friction: f32,
}

/// From the scene's pixels and seconds to the window's cells and substeps.
#[derive(Clone, Copy)]
pub struct Scale {
    /// In pixels.
    pub corner: Vec3,
    pub cell: f32,
    pub seconds: f32,
}

/// An obstacle as it stands at the start of a substep.
#[derive(Clone, Copy)]
pub struct Wall<'a> {
    obstacle: Obstacle<'a>,
    posed: Posed<'a>,
    scale: Scale,
    per_pixel: f32,
}

/// One particle's substep.
#[derive(Clone, Copy)]
pub struct Trip {
    pub from: Vec3,
    pub by: Vec3,
    pub velocity: Vec3,
    /// From 0 within the liquid to 1 for a lone drop.
    pub freedom: f32,
    /// Slower than this into a wall, it does not bounce.
    pub rest_speed: f32,
    /// The share of its speed along a wall that it loses by touching it.
    pub grip: f32,
}

impl<'a> Wall<'a> {
    pub fn new(obstacle: Obstacle<'a>, share: f32, scale: Scale) -> Self {
        Self { obstacle, posed: obstacle.placed.at(share), scale, per_pixel: 1.0 / scale.cell }
    }

    pub fn moves(&self) -> bool {
        self.obstacle.placed.has_changed()
    }

    #[inline]
    pub fn surface(&self, point: Vec3) -> Surface {
        let Scale { corner, cell, seconds } = self.scale;
        let Surface { distance, normal, velocity } = self.posed.surface(corner + point * cell);
        Surface {
            distance: (distance - self.obstacle.margin) * self.per_pixel,
            normal: normal.flat(),
            velocity: velocity.flat() * (seconds * self.per_pixel),
        }
    }

    /// The grid has a thin wall on the nearest faces, which leaves a strip between the two that no
    /// flow reaches. This takes a step out of that strip, where particles would pile up unseen.
    fn lift(&self, trip: &mut Trip, near: Surface) {
        let (point, Surface { distance, normal, .. }) = (trip.from, near);
        let edge = point - normal * CLEARANCE;
        let centre = vec3(edge.x.floor() + 0.5, edge.y.floor() + 0.5, 0.0);
        let is_past_the_surface = distance > 0.0 && (point - centre).dot(normal) > distance;
        if is_past_the_surface && self.surface(centre).normal.dot(normal) < 0.1 {
            trip.by += normal * (LIFT * (1.0 - trip.freedom));
            self.rebound(trip, near, 0.0);
        }
    }

    /// Bends a trip so that it stays outside, and says whether it had to.
    ///
    /// It goes in the wall's own frame, in strides that are shorter than the way to the surface, so
    /// nothing passes through however thin the wall is.
    fn deflect(&self, trip: &mut Trip, mut near: Surface) -> bool {
        let carried = near.velocity;
        let (mut at, mut left) = (trip.from, trip.by - carried);
        if near.distance - left.length() >= CLEARANCE {
            return false;
        }
        if near.distance < 0.0 {
            // One that was born inside leaves by the nearest way.
            let out = smaller(CLEARANCE - near.distance, 1.0) - smaller(left.dot(near.normal), 0.0);
            trip.by += near.normal * out;
            self.rebound(trip, near, 0.0);
            return true;
        }
        let mut has_touched = false;
        for _ in 0..MOST_STRIDES {
            let length = left.length();
            if near.distance < 0.99 * CLEARANCE {
                at += near.normal * (CLEARANCE - near.distance);
                left = left - near.normal * smaller(left.dot(near.normal), 0.0);
                self.rebound(trip, near, self.obstacle.restitution * trip.freedom);
                has_touched = true;
            } else if near.distance - length >= 0.99 * CLEARANCE {
                at += left;
                break;
            } else {
                let stride = left * smaller(0.9 * near.distance / length, 1.0);
                (at, left) = (at + stride, left - stride);
            }
            near = self.surface(at);
        }
        let is_bent = has_touched || (at + carried - trip.from - trip.by).length() > 0.01;
        if is_bent {
            trip.by = at + carried - trip.from;
        }
        is_bent
    }

    fn rebound(&self, trip: &mut Trip, near: Surface, restitution: f32) {
        let relative = trip.velocity - near.velocity;
        let approach = -relative.dot(near.normal);
        if approach > 0.0 {
            let away = if approach > trip.rest_speed { approach * restitution } else { 0.0 };
            let along = relative + near.normal * approach;
            let braking =
                self.obstacle.friction * (approach + away) / larger(along.length(), 1e-12);
            let kept = larger(1.0 - braking - trip.grip * trip.freedom, 0.0);
            trip.velocity = near.velocity + along * kept + near.normal * away;
        }
    }
}

/// Memory to work in: the place of each wall near a trip, and its surface as seen from the start.
pub type Starts = Vec<(usize, Surface)>;

/// Some of a list of walls, as a bit for each. Those past the last bit are always in it.
#[derive(Clone, Copy)]
pub struct WallSet(u64);

impl WallSet {
    pub const ALL: Self = Self(u64::MAX);

    pub fn of(places: &[usize]) -> Self {
        Self(places.iter().filter(|&&place| place < 64).fold(0, |bits, place| bits | 1 << place))
    }

    /// Keeps a trip out of these walls. Those that move must come first, so that still ones win.
    pub fn confine(self, walls: &[Wall], trip: &mut Trip, starts: &mut Starts) {
        starts.clear();
        for (place, wall) in walls.iter().enumerate() {
            if place >= 64 || self.0 >> place & 1 == 1 {
                starts.push((place, wall.surface(trip.from)));
            }
        }
        if trip.freedom < 1.0 {
            starts.iter().for_each(|&(place, near)| walls[place].lift(trip, near));
        }
        // One wall can bend it into another, so it goes round until all the others let it pass.
        let mut last_to_bend = None;
        for _ in 0..MOST_ROUNDS {
            for &(place, near) in starts.iter() {
                if last_to_bend == Some(place) {
                    return;
                }
                if walls[place].deflect(trip, near) {
                    last_to_bend = Some(place);
                }
            }
            if last_to_bend.is_none() {
                return;
            }
        }
    }
}
