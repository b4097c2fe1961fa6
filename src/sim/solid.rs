//! Swept tests of a straight move against the colliders.
//!
//! Every surface has a thin skin. A move stops on the skin, so rounding never leaves a particle
//! inside a solid, and one that is already there is not moved at all, so rest is exact.

use crate::{
    base::math::{Vec3, larger, vec3},
    scene::collider::{Collider, Plane, TileMap},
};
use std::{ops::Range, sync::Arc};

pub const SKIN: f32 = 0.02;
/// Nearer to the skin than this is touching it.
const TOUCH: f32 = 0.002;
/// Deeper than this is born inside, and free to leave.
pub const BURIED: f32 = 0.25;
/// A move whose slope towards a surface is less than this is a slide along it.
const GRAZE: f32 = 1e-5;

#[derive(Clone, Copy)]
pub struct Contact {
    /// How much of the move was made.
    pub share: f32,
    pub position: Vec3,
    pub normal: Vec3,
}

/// A straight move of a ball.
#[derive(Clone, Copy)]
pub struct Sweep {
    pub from: Vec3,
    pub by: Vec3,
    pub radius: f32,
}

pub struct Solid {
    collider: Arc<Collider>,
    /// A tile map's runs of solid tiles, by row.
    runs: Vec<Vec<Range<u32>>>,
}

/// What a move must come near to touch a solid.
pub enum Outline {
    Plane(Plane),
    /// The least and the greatest corner of a rectangle.
    Bounds(Vec3, Vec3),
}

impl Solid {
    pub fn new(collider: Arc<Collider>) -> Self {
        let runs = if let Collider::Tiles(map) = &*collider { map.runs() } else { Vec::new() };
        Self { collider, runs }
    }

    pub fn outline(&self) -> Outline {
        let about =
            |centre: Vec3, size: Vec3| Outline::Bounds(centre - size * 0.5, centre + size * 0.5);
        match &*self.collider {
            Collider::Plane(plane) => Outline::Plane(plane.clone()),
            Collider::Box(solid) => about(solid.position, solid.size),
            Collider::Circle(ball) => about(ball.position, vec3(ball.size, ball.size, 0.0)),
            Collider::Point(target) => about(target.position, vec3(target.size, target.size, 0.0)),
            Collider::Tiles(map) => {
                let columns = self.runs.iter().flatten().map(|run| run.end).max().unwrap_or(0);
                let top = self.runs.iter().take_while(|runs| runs.is_empty()).count();
                let corner = |column: u32, row: usize| {
                    map.position + vec3(column as f32, row as f32, 0.0) * map.tile_size
                };
                Outline::Bounds(corner(0, top), corner(columns, self.runs.len()))
            }
        }
    }

    pub fn first_contact(&self, sweep: Sweep) -> Option<Contact> {
        match &*self.collider {
            Collider::Plane(plane) => sweep.face(plane.normal, sweep.gap_to(plane)),
            Collider::Box(solid) => sweep.cuboid(solid.position, half_of(solid.size)),
            Collider::Circle(ball) => sweep.ball(ball.position, ball.size / 2.0),
            Collider::Point(target) => sweep.target(target.position, target.size / 2.0),
            Collider::Tiles(map) => self.tiles(map, sweep),
        }
    }

    /// Whether a point is inside.
    pub fn holds(&self, point: Vec3) -> bool {
        match &*self.collider {
            Collider::Plane(plane) => (point - plane.position).dot(plane.normal) < 0.0,
            Collider::Box(solid) => {
                let (offset, half) = ((point - solid.position).to_array(), half_of(solid.size));
                offset.into_iter().zip(half.to_array()).all(|(offset, half)| offset.abs() < half)
            }
            Collider::Circle(ball) => (point - ball.position).length() < ball.size / 2.0,
            Collider::Point(_) => false,
            Collider::Tiles(map) => {
                let Vec3 { x, y, .. } = (point - map.position) * (1.0 / map.tile_size);
                let runs = self.runs.get(y as usize).filter(|_| x >= 0.0 && y >= 0.0);
                runs.and_then(|runs| runs.get(runs.partition_point(|run| run.end <= x as u32)))
                    .is_some_and(|run| run.start <= x as u32)
            }
        }
    }

    /// Whether a wrapped edge with this normal cuts through it at `point`. A plane that runs along
    /// the edge, as a floor does along the bottom, is open from behind.
    pub fn is_cut_at(&self, point: Vec3, normal: Vec3) -> bool {
        let runs_along = matches!(&*self.collider, Collider::Plane(plane)
            if plane.normal.dot(normal).abs() > std::f32::consts::FRAC_1_SQRT_2);
        !runs_along && self.holds(point)
    }

    fn tiles(&self, map: &TileMap, sweep: Sweep) -> Option<Contact> {
        let side = map.tile_size;
        let (start, end) = (sweep.from - map.position, sweep.from + sweep.by - map.position);
        let reach = sweep.margin() + SKIN;
        let cells = |a: f32, b: f32| {
            ((a.min(b) - reach) / side) as usize..=((a.max(b) + reach) / side) as usize
        };
        let (columns, rows) = (cells(start.x, end.x), cells(start.y, end.y));
        let mut first: Option<Contact> = None;
        for (row, runs) in
            self.runs.iter().enumerate().take(rows.end().saturating_add(1)).skip(*rows.start())
        {
            let near = &runs[runs.partition_point(|run| run.end as usize <= *columns.start())..];
            for run in near.iter().take_while(|run| run.start as usize <= *columns.end()) {
                let centre = vec3((run.start + run.end) as f32 / 2.0, row as f32 + 0.5, 0.0) * side;
                let half = vec3(run.len() as f32 * side / 2.0, side / 2.0, 1e30);
                if let Some(contact) = sweep.cuboid(map.position + centre, half)
                    && first.is_none_or(|first| contact.share < first.share)
                    // From inside the map, where one row meets the next is no surface.
                    && !(self.holds(sweep.from) && self.holds(contact.position))
                {
                    first = Some(contact);
                }
            }
        }
        first
    }
}

/// Half of a box's size. With no depth it is endlessly deep.
fn half_of(size: Vec3) -> Vec3 {
    vec3(size.x, size.y, if size.z > 0.0 { size.z } else { 1e30 }) * 0.5
}

impl Sweep {
    #[inline(always)]
    pub fn margin(self) -> f32 {
        self.radius + SKIN
    }

    /// How far it starts from a plane's skin.
    #[inline(always)]
    pub fn gap_to(self, plane: &Plane) -> f32 {
        (self.from - plane.position).dot(plane.normal) - self.margin()
    }

    /// Contact with a flat skin that is `gap` away along its normal.
    fn face(self, normal: Vec3, gap: f32) -> Option<Contact> {
        self.meets(normal, gap).then(|| self.contact(normal, gap))
    }

    /// Whether there is such a contact. This and [`Self::contact`] have no branches.
    #[inline(always)]
    pub fn meets(self, normal: Vec3, gap: f32) -> bool {
        let approach = -self.by.dot(normal);
        !((gap < -BURIED - self.radius)
            | (gap > larger(approach, TOUCH))
            | (approach <= GRAZE * self.by.length()))
    }

    #[inline(always)]
    pub fn contact(self, normal: Vec3, gap: f32) -> Contact {
        let reached = gap / -self.by.dot(normal);
        let share = if gap > TOUCH { reached } else { 0.0 };
        let lift = if gap < -SKIN / 2.0 { -gap } else { 0.0 };
        Contact { share, position: self.from + self.by * share + normal * lift, normal }
    }

    fn cuboid(self, centre: Vec3, half: Vec3) -> Option<Contact> {
        let (offset, by, half) =
            ((self.from - centre).to_array(), self.by.to_array(), half.to_array());
        let gaps = [0, 1, 2].map(|axis| offset[axis].abs() - half[axis] - self.margin());
        let face = |axis: usize| {
            let mut normal = [0.0; 3];
            normal[axis] = if offset[axis] < 0.0 { -1.0 } else { 1.0 };
            self.face(normal.into(), gaps[axis])
        };
        let nearest =
            (1..3).fold(0, |best, axis| if gaps[axis] > gaps[best] { axis } else { best });
        let (mut enter, mut leave, mut entry_axis) = (0.0, 1.0_f32, nearest);
        for axis in 0..3 {
            if by[axis].abs() <= GRAZE * self.by.length() {
                // Sliding along a wall's skin must not catch on the next tile's corner.
                if gaps[axis] > -0.75 * SKIN {
                    return None;
                }
                continue;
            }
            let reach = (half[axis] + self.margin()).copysign(by[axis]);
            let (near, far) =
                ((-reach - offset[axis]) / by[axis], (reach - offset[axis]) / by[axis]);
            if near > enter {
                (enter, entry_axis) = (near, axis);
            }
            leave = leave.min(far);
        }
        if enter <= leave { face(entry_axis) } else { None }
    }

    fn ball(self, centre: Vec3, radius: f32) -> Option<Contact> {
        let (offset, radius) = (self.from - centre, radius + self.margin());
        let gap = offset.length() - radius;
        if gap <= TOUCH {
            return self.face(offset.unit_or(Vec3::RIGHT), gap);
        }
        // Working from the nearest point of the line avoids the cancellation of the usual quadratic.
        let (length, heading) = (self.by.length(), self.by.unit_or(Vec3::ZERO));
        let ahead = -offset.dot(heading);
        let miss = offset + heading * ahead;
        let inside = radius * radius - miss.dot(miss);
        let distance = ahead - inside.max(0.0).sqrt();
        (ahead > 0.0 && inside > 0.0 && distance <= length).then(|| {
            let normal = (offset + heading * distance).unit_or(-heading);
            Contact {
                share: (distance / length).max(0.0),
                position: centre + normal * radius,
                normal,
            }
        })
    }

    fn target(self, point: Vec3, radius: f32) -> Option<Contact> {
        let (offset, length, heading) =
            (point - self.from, self.by.length(), self.by.unit_or(Vec3::ZERO));
        let ahead = offset.dot(heading);
        // One that was caught starts exactly on the point, with nothing ahead, and so can leave.
        let caught = ahead > 0.0
            && ahead <= length * 1.0001 + SKIN
            && (offset - heading * ahead).length() <= radius + self.radius;
        caught.then(|| Contact {
            share: (ahead / length).min(1.0),
            position: point,
            normal: -heading,
        })
    }
}
