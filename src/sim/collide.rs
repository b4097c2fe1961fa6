//! One particle's way through a tick, from contact to contact.

use super::{
    hop::Hop,
    placed::{Placed, Placements},
    shove::{Guides, Shove},
    solid::{Barrier, Solid},
    store::STUCK,
    sweep::{Contact, Sweep},
    wrapped,
};
use crate::{
    base::{
        ballistic::{State, fly},
        math::{Vec3, larger},
        random::{Address, Dice, Page},
        time::Time,
    },
    plan::Stepping,
    scene::collider::{Bounce, Collide, Response},
};

/// Contacts in one tick, after which a particle is wedged and stays where it is.
const MOST_CONTACTS: usize = 64;
/// At every tick rate, a contact counts as an impact if it would at this one.
const REFERENCE_RATE: f64 = 120.0;

/// An impact, as a birth or a death needs to know it.
#[derive(Clone, Copy)]
pub struct Hit {
    pub time: Time,
    /// Just after the impact.
    pub state: State,
    pub normal: Vec3,
    /// How many the particle had before this one.
    pub number: u32,
    pub kills: bool,
}

/// A particle partway through a tick.
#[derive(Clone, Copy)]
pub struct Body {
    /// Its velocity includes that of the flows that carry it.
    pub state: State,
    pub hits: u32,
    pub hop: Hop,
    /// The collider that it is stuck to, if that can move.
    pub carrier: Option<u32>,
}

impl Body {
    /// Carried along by a collider, from `left` seconds before the tick's end for `seconds`.
    pub fn carried(self, by: &Placed, left: f32, seconds: f32) -> Self {
        let (then, now) = (by.before_end(left), by.before_end(left - seconds));
        let position = match by.is_moving() {
            true => now.to_scene(then.to_own(self.state.position)),
            false => self.state.position,
        };
        Self { state: State { position, velocity: now.velocity(position) }, ..self }
    }
}

/// The part of a tick that one particle travels.
#[derive(Clone, Copy)]
pub struct Trip<'a> {
    pub begin: Time,
    /// The tick's last instant.
    pub last: Time,
    /// Seconds to the end of the tick.
    pub span: f32,
    /// Seconds to the moment that is wanted.
    pub look: f32,
    pub key: u64,
    pub colliders: &'a Placements,
}

/// The forces on a particle, taken as constant for a tick.
#[derive(Clone, Copy)]
pub struct Push {
    pub acceleration: Vec3,
    pub drag: f32,
}

pub enum Obstacle {
    /// A shape with a closed form that stands upright and still.
    Fixed(Solid),
    /// Any other, by its index among the tick's.
    Placed(usize),
}

/// The first thing in a particle's way.
#[derive(Clone, Copy)]
struct Meeting {
    /// Among the layer's solids.
    solid: usize,
    contact: Contact,
    /// From the solid to its copy beyond a wrapped edge, if that is what it meets.
    shift: Vec3,
}

/// The colliders of one layer, and its rules for them.
pub struct Collisions {
    pub rules: Vec<Collide>,
    /// Each collider, with the index of the rule that names it.
    pub solids: Vec<(usize, Obstacle)>,
    /// The length of each axis that wraps, or 0.
    pub wrap: [f32; 2],
    /// The tick rate, as a multiple of [`REFERENCE_RATE`].
    fineness: f32,
    is_matter: bool,
}

impl Collisions {
    pub fn new(stepping: &Stepping, wrap: [f32; 2]) -> Self {
        let (rules, is_matter) = (&stepping.collide[..], stepping.matter.is_some());
        let solids = rules.iter().enumerate().flat_map(|(index, rule)| {
            rule.with.iter().map(move |solid| match solid.0.plainly_at() {
                Some(position) => (index, Obstacle::Fixed(Solid::new(solid.0.clone(), position))),
                None => (index, Obstacle::Placed(solid.0.index)),
            })
        });
        let fineness = (stepping.tick_rate / REFERENCE_RATE) as f32;
        Self { rules: rules.into(), solids: solids.collect(), wrap, fineness, is_matter }
    }

    pub fn is_empty(&self) -> bool {
        self.solids.is_empty()
    }

    /// Whether ticks are so long that a particle's last bounces are a [`Hop`].
    pub fn has_hops(&self) -> bool {
        self.fineness < 1.0
    }

    /// Follows the path from contact to contact. Each leg is tested, and drawn, as a straight line.
    pub fn follow(
        &self,
        mut body: Body,
        mut push: Push,
        trip: Trip,
        dice: &Dice,
        on_hit: &mut dyn FnMut(Hit),
    ) -> Body {
        // Hops go on only while the particle keeps to its surface.
        let (mut elapsed, mut hop) = (0.0, body.hop);
        body.hop.speed = 0.0;
        let mut guides = Guides::default();
        // Before a slide takes any of it.
        let whole = push.acceleration;
        for _ in 0..MOST_CONTACTS {
            let (from, left) = (body.state, (trip.span - elapsed).max(0.0));
            let mut end = fly(from, push.acceleration, push.drag, left);
            guides.keep_out(&mut end.position);
            let by = end.position - from.position;
            let meeting = self.first_contact(from.position, by, left, &trip, dice);
            let (leg, target) = meeting
                .map_or((left, end.position), |Meeting { contact, .. }| {
                    (left * contact.share, contact.position)
                });
            let Some(Meeting { solid, contact, shift }) =
                meeting.filter(|_| elapsed + leg <= trip.look)
            else {
                let seconds = trip.look - elapsed;
                body.state = if seconds >= left {
                    end
                } else {
                    fly(from, push.acceleration, push.drag, seconds)
                };
                body.state.position = match seconds < leg {
                    true => from.position + (target - from.position) * (seconds / leg),
                    false => target,
                };
                return body;
            };
            let set_off = elapsed;
            elapsed += leg;
            let (normal, number) = (contact.normal, body.hits);
            let (rule, placed) = match self.solids[solid] {
                (rule, Obstacle::Fixed(_)) => (rule, None),
                (rule, Obstacle::Placed(index)) => (rule, Some((index, &trip.colliders[index]))),
            };
            let moving = placed.map(|(_, placed)| placed).filter(|placed| placed.is_moving());
            let shove = moving.map(|placed| Shove::new(placed, contact, shift, left - leg));
            guides.note(shove.as_ref(), by, contact.share);
            // On a surface that moves, all that follows is as the surface sees it.
            let flying = fly(from, push.acceleration, push.drag, leg).velocity;
            let arriving = shove.map_or(flying, |shove| flying - shove.velocity);
            let (approach, response) = (-arriving.dot(normal), &self.rules[rule].response);
            let pressing = -push.acceleration.dot(normal);
            let jolt = shove.map_or(0.0, |shove| shove.jolt(arriving, push.drag));
            let bounces = approach > rest_speed(trip.span, pressing) + jolt;
            let mut least = self.least_impact(trip.span, pressing, contact.position);
            if self.is_matter {
                // Its neighbours jostle it, so it must be as fast as a fall of its own radius.
                least = least.max((2.0 * whole.length() * self.rules[rule].radius).sqrt());
            }
            let velocity = match response {
                Response::Bounce(bounce) if bounces => rebound(arriving, normal, bounce),
                Response::Bounce(bounce) => {
                    slide(arriving, normal, bounce.friction, &mut push, trip.span - elapsed)
                }
                Response::Scatter(_) if !bounces => {
                    slide(arriving, normal, 0.0, &mut push, trip.span - elapsed)
                }
                Response::Scatter(scatter) => {
                    let address =
                        Address { family: trip.key, ordinal: (1 << 32) + u64::from(number) };
                    let [around, down, pace, ..] = dice.roll(Page::Collision, address);
                    let heading = match arriving.z == 0.0 && normal.z == 0.0 {
                        true => Vec3::heading((around - 0.5) * 0.498).turned(normal),
                        false => Vec3::on_cap(0.005, around, down).about_axis(normal),
                    };
                    heading * (arriving.length() * scatter.restitution.draw([pace; 3]))
                }
                Response::Stop => Vec3::ZERO,
                Response::Die => arriving,
            };
            let velocity = shove.map_or(velocity, |shove| velocity + shove.velocity);
            body.state = State { position: contact.position, velocity };
            let ends = matches!(response, Response::Stop | Response::Die);
            let kills = matches!(response, Response::Die);
            let mut report = |seconds: f32, number| {
                let time = (trip.begin + Time::from_seconds(seconds.into())).min(trip.last);
                on_hit(Hit { time, state: body.state, normal, number, kills });
            };
            if ends || (bounces && approach > least) {
                report(elapsed, number);
            } else if !bounces && self.has_hops() && pressing > 0.0 && shove.is_none() {
                hop.land(from, contact, pressing, set_off);
                while hop.speed > least && hop.due < trip.span {
                    report(hop.due.max(elapsed), hop.number());
                    hop.rebound(response.mean_restitution(), pressing);
                }
                body.hop = hop.for_next_tick(trip.span, least);
            }
            if ends {
                let host = placed.filter(|(_, placed)| placed.can_move());
                let body = Body { hits: STUCK, carrier: host.map(|host| host.0 as u32), ..body };
                let host = moving.filter(|_| !kills);
                return host.map_or(body, |by| body.carried(by, left - leg, trip.look - elapsed));
            }
            body.hits = (number + u32::from(bounces)).min(STUCK - 1);
        }
        body.state.velocity = Vec3::ZERO;
        guides.mover().map_or(body, |by| body.carried(by, trip.span - elapsed, trip.look - elapsed))
    }

    /// The speed into a surface above which a contact is an event that others are born from.
    fn least_impact(&self, span: f32, pressing: f32, position: Vec3) -> f32 {
        // In a short tick, a slow particle gathers speed until its move is more than rounding.
        let more_ticks = (self.fineness - 1.0) * REFERENCE_RATE as f32;
        let rounding = position.length() * f32::EPSILON * more_ticks;
        rest_speed(span * self.fineness, pressing).max(rounding)
    }

    /// Of a move that takes the `left` seconds to the end of the tick.
    fn first_contact(
        &self,
        from: Vec3,
        by: Vec3,
        left: f32,
        trip: &Trip,
        dice: &Dice,
    ) -> Option<Meeting> {
        let leaves_canvas =
            wrapped::is_outside(self.wrap, from) || wrapped::is_outside(self.wrap, from + by);
        let wrap = leaves_canvas.then_some(self.wrap);
        let mut first: Option<Meeting> = None;
        for (solid, (index, obstacle)) in self.solids.iter().enumerate() {
            let rule = &self.rules[*index];
            let sweep = Sweep { from, by, radius: rule.radius };
            let found = match obstacle {
                Obstacle::Fixed(solid) => meet(solid, sweep, wrap),
                Obstacle::Placed(index) => meet(&trip.colliders[*index].passage(left), sweep, wrap),
            };
            let address = Address { family: trip.key, ordinal: *index as u64 };
            if let Some((contact, shift)) = found
                && first.is_none_or(|first| contact.share < first.contact.share)
                && (rule.chance == 1.0 || dice.roll(Page::Collision, address)[0] < rule.chance)
            {
                first = Some(Meeting { solid, contact, shift });
            }
        }
        first
    }
}

/// The first contact with a barrier or, for a move across a wrapped edge, with a copy of it.
#[inline(always)]
fn meet(barrier: &impl Barrier, sweep: Sweep, wrap: Option<[f32; 2]>) -> Option<(Contact, Vec3)> {
    let own = barrier.first_contact(sweep).map(|contact| (contact, Vec3::ZERO));
    let beyond = wrap.and_then(|wrap| wrapped::first_contact(wrap, barrier, sweep));
    beyond.filter(|beyond| own.is_none_or(|own| beyond.0.share < own.0.share)).or(own)
}

/// Slower than the pressing of a tick this long, a bounce would be a tremble.
#[inline(always)]
pub fn rest_speed(seconds: f32, pressing: f32) -> f32 {
    larger(1.5 * seconds * pressing, 0.01)
}

#[inline(always)]
pub fn rebound(velocity: Vec3, normal: Vec3, bounce: &Bounce) -> Vec3 {
    let approach = -velocity.dot(normal);
    let along = velocity + normal * approach;
    let braking = bounce.friction * (1.0 + bounce.restitution) * approach;
    along.unit_or(Vec3::ZERO) * larger(along.length() - braking, 0.0)
        + normal * (approach * bounce.restitution)
}

/// Holds a particle on a surface for the `seconds` that remain, and gives its velocity along it.
#[inline(always)]
pub fn slide(velocity: Vec3, normal: Vec3, friction: f32, push: &mut Push, seconds: f32) -> Vec3 {
    let pressing = larger(-push.acceleration.dot(normal), 0.0);
    let free = push.acceleration + normal * pressing;
    let along = velocity - normal * velocity.dot(normal);
    let unbraked = along + free * seconds;
    let halts = unbraked.length() <= friction * pressing * seconds;
    let braked = free + unbraked.unit_or(Vec3::ZERO) * (-friction * pressing);
    push.acceleration = Vec3::select(halts, Vec3::ZERO, braked);
    Vec3::select(halts, Vec3::ZERO, along)
}
