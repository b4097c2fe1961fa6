//! Swept tests of a straight move against simple shapes.
//!
//! Every surface has a thin skin. A move stops on the skin, so rounding never leaves a particle
//! inside a solid, and one that is already there is not moved at all, so rest is exact.

use crate::base::{
    math::{Vec3, larger},
    polygon::{Extent, Polygon},
};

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

#[derive(Clone, Copy)]
pub struct Plane {
    pub position: Vec3,
    pub normal: Vec3,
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
    pub fn face(self, normal: Vec3, gap: f32) -> Option<Contact> {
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

    pub fn cuboid(self, centre: Vec3, half: Vec3) -> Option<Contact> {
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

    pub fn ball(self, centre: Vec3, radius: f32) -> Option<Contact> {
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

    pub fn target(self, point: Vec3, radius: f32) -> Option<Contact> {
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

    /// Contact with an endlessly deep polygon, whose skin is round at its corners.
    pub fn polygon(self, polygon: &Polygon) -> Option<Contact> {
        let flat = Self { from: self.from.flat(), by: self.by.flat(), ..self };
        // Faces and corners overlap by this much, so that rounding leaves no way between them.
        let slack = 1e-3 + 1e-6 * (flat.from.length() + flat.by.length());
        let passed = Extent::of(flat.from).with(Extent::of(flat.from + flat.by));
        let mut first: Option<Contact> = None;
        polygon.each_edge_in(passed.grown(self.margin() + BURIED + slack), &mut |edge| {
            let (normal, height) = (edge.normal(), (flat.from - edge.from).dot(edge.normal()));
            let face = flat.face(normal, height - self.margin()).filter(|contact| {
                let along = (contact.position - edge.from).dot(edge.along);
                // Just behind the face of a thin part may be outside its other face.
                let is_under = || {
                    let nearest = polygon.nearest(flat.from);
                    nearest.distance <= 0.0 && nearest.normal.dot(normal) > 0.0
                };
                (-slack..=edge.length + slack).contains(&along) && (height >= 0.0 || is_under())
            });
            let corner = edge.is_convex().then(|| flat.ball(edge.from, 0.0)).flatten();
            let corner = corner.filter(|Contact { normal, .. }| {
                normal.dot(edge.along) <= 0.0 && normal.dot(edge.before) >= 0.0
            });
            for contact in face.into_iter().chain(corner) {
                if first.is_none_or(|first| contact.share < first.share) {
                    first = Some(contact);
                }
            }
        });
        first.map(|contact| {
            let z = self.from.z + self.by.z * contact.share;
            Contact { position: Vec3 { z, ..contact.position }, ..contact }
        })
    }
}
