//! Collisions beyond a wrapped edge, where the canvas and its colliders repeat.

use super::{
    solid::Barrier,
    sweep::{BURIED, Contact, SKIN, Sweep},
};
use crate::base::math::{Vec3, vec3};

/// Edges that one move is followed across.
const MOST_CROSSINGS: usize = 16;

/// Whether a point is off the canvas along an axis that wraps. `wrap` is 0 for one that does not.
#[inline(always)]
pub fn is_outside(wrap: [f32; 2], point: Vec3) -> bool {
    is_further_out(wrap, point, 0.0)
}

#[inline(always)]
fn is_further_out(wrap: [f32; 2], point: Vec3, slack: f32) -> bool {
    let out = |length: f32, at: f32| length > 0.0 && (at < -slack || at >= length + slack);
    out(wrap[0], point.x) || out(wrap[1], point.y)
}

/// The first contact with the copies of `solid` that the move passes, but for the original, and
/// how far that copy is from the original.
#[inline(never)]
pub fn first_contact(wrap: [f32; 2], solid: &dyn Barrier, sweep: Sweep) -> Option<(Contact, Vec3)> {
    let (from, by) = (sweep.from.to_array(), sweep.by.to_array());
    // The corner of the copy of the canvas that the move is in.
    let mut corner =
        [0, 1].map(|k| if wrap[k] > 0.0 { (from[k] / wrap[k]).floor() * wrap[k] } else { 0.0 });
    if solid.holds(sweep.from - vec3(corner[0], corner[1], 0.0)) {
        return None;
    }
    let mut edge: Option<Contact> = None;
    for _ in 0..MOST_CROSSINGS {
        let shift = vec3(corner[0], corner[1], 0.0);
        if shift != Vec3::ZERO {
            let slack = sweep.margin() + BURIED;
            let contact = solid
                .first_contact(Sweep { from: sweep.from - shift, ..sweep })
                .filter(|contact| !is_further_out(wrap, contact.position, slack))
                .map(|contact| Contact { position: contact.position + shift, ..contact });
            // The edge itself is a face of a solid that it cuts through.
            let cut = edge
                .filter(|edge| is_cut_at(solid, edge.position - shift, edge.normal))
                .map(|edge| Contact { position: edge.position + edge.normal * SKIN, ..edge });
            if let Some(contact) = contact.or(cut) {
                return Some((contact, shift));
            }
        }
        let crossings = (0..2).filter(|&k| wrap[k] > 0.0 && by[k] != 0.0).map(|k| {
            let line = corner[k] + if by[k] > 0.0 { wrap[k] } else { 0.0 };
            (k, (line - from[k]) / by[k])
        });
        let (axis, share) =
            crossings.min_by(|a, b| a.1.total_cmp(&b.1)).filter(|&(_, share)| share <= 1.0)?;
        let mut normal = [0.0; 3];
        normal[axis] = -by[axis].signum();
        corner[axis] -= normal[axis] * wrap[axis];
        let (share, normal) = (share.max(0.0), normal.into());
        edge = Some(Contact { share, position: sweep.from + sweep.by * share, normal });
    }
    None
}

/// Whether a wrapped edge with this normal cuts through a solid at `point`. A plane that runs along
/// the edge, as a floor does along the bottom, is open from behind.
fn is_cut_at(solid: &dyn Barrier, point: Vec3, normal: Vec3) -> bool {
    let runs_along = |facing: Vec3| facing.dot(normal).abs() > std::f32::consts::FRAC_1_SQRT_2;
    !solid.facing().is_some_and(runs_along) && solid.holds(point)
}
