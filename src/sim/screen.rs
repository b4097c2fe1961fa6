//! Collisions a column at a time: telling which moves may touch anything, and the commonest contact,
//! which is one bounce or slide on a plane.
//!
//! Both do just what [`Collisions::follow`] does, bit for bit, and leave it every doubtful row.

use super::{
    Tick,
    collide::{Collisions, Obstacle, Push, rebound, rest_speed, slide},
    lanes::Lane,
    solid::Outline,
    step::{InUse, Leg, Step},
    sweep::{Plane, SKIN, Sweep},
    wrapped,
};
use crate::{
    base::{
        ballistic::State,
        math::{Vec3, larger, smaller},
        simd,
    },
    formula::LANES,
    scene::collider::{Bounce, Response},
};

/// In [`Leg::touches`], a move that is free. One that can touch only one solid has its index plus 1.
pub const NOTHING: u32 = 0;
pub const DOUBTFUL: u32 = u32::MAX;

/// A plane's contacts are worked out together if they are at least one in this many rows.
const WORTH_A_PASS: usize = 24;

/// A layer's solids, as they are screened.
pub struct Screen {
    solids: Vec<Screened>,
    wrap: [f32; 2],
}

struct Screened {
    whereabouts: Whereabouts,
    /// Of the particles.
    radius: f32,
    /// What every particle does there, if that is to bounce.
    bounce: Option<Bounce>,
}

enum Whereabouts {
    Fixed(Outline),
    /// The tick knows, by this index.
    Placed(usize),
}

impl Screen {
    pub fn new(collisions: &Collisions) -> Self {
        let solids = collisions.solids.iter().map(|(rule, solid)| {
            let rule = &collisions.rules[*rule];
            let bounce = match &rule.response {
                Response::Bounce(bounce) if rule.chance == 1.0 && !collisions.has_hops() => {
                    Some(bounce.clone())
                }
                _ => None,
            };
            let (whereabouts, radius) = match solid {
                Obstacle::Fixed(solid) => (Whereabouts::Fixed(solid.outline()), rule.radius),
                // The skin of a box is square, so that of a turned one reaches further.
                Obstacle::Placed(index) => (Whereabouts::Placed(*index), 1.5 * rule.radius),
            };
            Screened { whereabouts, radius, bounce }
        });
        Self { solids: solids.collect(), wrap: collisions.wrap }
    }

    /// Flies the first leg, and marks the rows that are still to be followed one by one. With
    /// `counts_bounces`, those that bounce are among them.
    pub fn fly(&self, step: &mut Step, in_use: InUse, tick: &Tick, counts_bounces: bool) {
        step.first.fly_straight(&mut step.flights, &step.drag, in_use);
        self.mark(&mut step.first, in_use.len, tick);
        for (mark, solid) in (1..).zip(&self.solids) {
            if let (Whereabouts::Fixed(Outline::Plane(plane)), Some(bounce)) =
                (&solid.whereabouts, &solid.bounce)
                && count(&step.first.touches[..in_use.len], mark) * WORTH_A_PASS >= in_use.len
            {
                let contacts = Contacts { plane, bounce, radius: solid.radius, counts_bounces };
                let is_plain = contacts.meet(step, in_use.len);
                step.second.fly_straight(&mut step.flights, &step.drag, in_use);
                self.mark(&mut step.second, in_use.len, tick);
                settle(step, mark, &is_plain, in_use.len);
            }
        }
    }

    #[inline(never)]
    fn mark(&self, leg: &mut Leg, len: usize, tick: &Tick) {
        simd::widest(
            #[inline(always)]
            || {
                let (len, from, end) = (len.min(LANES), &leg.from.position, &leg.end);
                let mut touches = [NOTHING; LANES];
                for (mark, Screened { whereabouts, radius, .. }) in (1..).zip(&self.solids) {
                    let outline = match whereabouts {
                        Whereabouts::Fixed(outline) => outline,
                        Whereabouts::Placed(index) => &tick.colliders[*index].reach,
                    };
                    let mut note = |row: usize, is_near: bool| {
                        let more = if touches[row] == NOTHING { mark } else { DOUBTFUL };
                        touches[row] = if is_near { more } else { touches[row] };
                    };
                    match outline {
                        Outline::Plane(plane) => {
                            for row in 0..len {
                                let from = from.get(row);
                                let sweep =
                                    Sweep { from, by: end.get(row) - from, radius: *radius };
                                note(row, sweep.meets(plane.normal, sweep.gap_to(plane)));
                            }
                        }
                        Outline::Bounds(least, most) => {
                            // Far more than the skin and any rounding.
                            let pad = radius + SKIN + 0.5 + 1e-5 * (least.length() + most.length());
                            for row in 0..len {
                                let (from, end) = (from.get(row), end.get(row));
                                let pad =
                                    pad + 1e-3 * ((end.x - from.x).abs() + (end.y - from.y).abs());
                                let spans = |from: f32, end: f32, least: f32, most: f32| {
                                    (smaller(from, end) <= most + pad)
                                        & (larger(from, end) >= least - pad)
                                };
                                note(
                                    row,
                                    spans(from.x, end.x, least.x, most.x)
                                        & spans(from.y, end.y, least.y, most.y),
                                );
                            }
                        }
                    }
                }
                if self.wrap != [0.0; 2] {
                    for (row, touches) in touches[..len].iter_mut().enumerate() {
                        let (from, end) = (from.get(row), end.get(row));
                        if wrapped::is_outside(self.wrap, from)
                            | wrapped::is_outside(self.wrap, from + (end - from))
                        {
                            *touches = DOUBTFUL;
                        }
                    }
                }
                leg.touches = touches;
            },
        );
    }
}

fn count(touches: &[u32], mark: u32) -> usize {
    simd::widest(
        #[inline(always)]
        || touches.iter().map(|&touch| u32::from(touch == mark)).sum::<u32>() as usize,
    )
}

struct Contacts<'a> {
    plane: &'a Plane,
    bounce: &'a Bounce,
    radius: f32,
    counts_bounces: bool,
}

impl Contacts<'_> {
    /// Starts every row's second leg as though its first had met the plane. Gives 1 for each whose
    /// contact comes before the moment that is wanted, and needs no more than this.
    #[inline(never)]
    fn meet(&self, step: &mut Step, len: usize) -> Lane {
        let Step { first, second, flights, drag, .. } = step;
        let (plane, bounce, radius) = (*self.plane, self.bounce.clone(), self.radius);
        let (normal, counts_bounces) = (plane.normal, self.counts_bounces);
        simd::widest(
            #[inline(always)]
            || {
                let (len, mut elapsed, mut is_plain) = (len.min(LANES), [0.0; LANES], [0.0; LANES]);
                for (row, elapsed) in elapsed[..len].iter_mut().enumerate() {
                    let from = first.from.position.get(row);
                    let sweep = Sweep { from, by: first.end.get(row) - from, radius };
                    let contact = sweep.contact(normal, sweep.gap_to(&plane));
                    // A row that does not meet the plane has a share of no meaning.
                    *elapsed = first.left[row] * smaller(larger(contact.share, 0.0), 1.0);
                    second.from.position.set(row, contact.position);
                }
                flights.work_out(drag, &elapsed, len);
                for row in 0..len {
                    let (span, acceleration) = (first.left[row], first.acceleration.get(row));
                    let State { velocity, .. } =
                        flights.get(row).apply(first.from.get(row), acceleration);
                    let bounces =
                        -velocity.dot(normal) > rest_speed(span, -acceleration.dot(normal));
                    let mut push = Push { acceleration, drag: drag[row] };
                    let sliding =
                        slide(velocity, normal, bounce.friction, &mut push, span - elapsed[row]);
                    let leaving =
                        Vec3::select(bounces, rebound(velocity, normal, &bounce), sliding);
                    second.from.velocity.set(row, leaving);
                    second
                        .acceleration
                        .set(row, Vec3::select(bounces, acceleration, push.acceleration));
                    second.left[row] = span - elapsed[row];
                    second.look[row] = larger(first.look[row] - elapsed[row], 0.0);
                    let is_reached = elapsed[row] <= first.look[row];
                    is_plain[row] = f32::from(is_reached & !(bounces & counts_bounces));
                }
                is_plain
            },
        )
    }
}

/// Takes the outcome of the second leg, for the rows of `mark` that it brings to an end.
#[inline(never)]
fn settle(Step { first, second, .. }: &mut Step, mark: u32, is_plain: &Lane, len: usize) {
    simd::widest(
        #[inline(always)]
        || {
            for (row, &is_plain) in is_plain[..len.min(LANES)].iter().enumerate() {
                let is_settled = (first.touches[row] == mark)
                    & (second.touches[row] == NOTHING)
                    & (is_plain > 0.0);
                let (old, new) = (first.to.get(row), second.to.get(row));
                first.to.position.set(row, Vec3::select(is_settled, new.position, old.position));
                first.to.velocity.set(row, Vec3::select(is_settled, new.velocity, old.velocity));
                first.touches[row] = if is_settled { NOTHING } else { first.touches[row] };
            }
        },
    );
}
