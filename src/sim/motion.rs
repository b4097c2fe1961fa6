//! Where one particle is at any moment of the current tick.
//!
//! Under gravity and drag alone that is a closed form of its birth state, and nothing is ever
//! stepped. Otherwise the store holds its state at the start of the tick, and the path through the
//! tick is a pure function of that: a look at any moment follows a prefix of the very path that the
//! tick later commits, so looking changes nothing.

use super::{
    Tick,
    ballistic::{State, fly},
    clock::Clock,
    field::{Field, Push},
    solid::{Contact, Solid, Sweep},
    steer,
    store::{Attr, Block, CENTRE, GRAVITY, HISTORY, POSITION, STUCK, VELOCITY},
};
use crate::{
    math::Vec3,
    random::{Address, Dice, Page},
    scene::{
        Spec,
        collider::{Bounce, Response},
        draw::Shape,
        particles::{Particles, Wrap},
    },
    time::Time,
};

/// Contacts in one tick, after which a particle is wedged and stays where it is.
const MOST_CONTACTS: usize = 64;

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
struct Body {
    /// Its velocity includes `carry`.
    state: State,
    carry: Vec3,
    hits: u32,
}

pub struct Motion<'a> {
    layer: &'a Particles,
    pub dice: Dice,
    pub is_stepped: bool,
    pub is_steered: bool,
    fields: Vec<Field<'a>>,
    /// Each collider, with the index of the rule that names it.
    solids: Vec<(usize, Solid<'a>)>,
    /// The length of each axis that wraps, or 0.
    pub wrap: [f32; 2],
    /// Ticks between the positions that a ribbon remembers.
    pub history_stride: Option<i64>,
}

impl<'a> Motion<'a> {
    pub fn new(spec: &Spec, layer: &'a Particles, dice: Dice, clock: &Clock) -> Self {
        let rules = layer.collide.iter().enumerate();
        let solids = rules.flat_map(|(index, rule)| {
            rule.with.iter().map(move |solid| (index, Solid::new(&solid.0)))
        });
        let Vec3 { x: width, y: height, .. } = spec.canvas.corner();
        Self {
            layer,
            dice,
            is_stepped: layer.is_stepped(),
            is_steered: layer.is_steered(),
            fields: layer.forces.iter().map(|force| Field::new(force, spec.seed, clock)).collect(),
            solids: solids.collect(),
            wrap: match layer.wrap {
                None => [0.0; 2],
                Some(Wrap::X) => [width, 0.0],
                Some(Wrap::Y) => [0.0, height],
                Some(Wrap::Both) => [width, height],
            },
            history_stride: match &layer.draw.shape {
                Shape::Ribbon(ribbon) if layer.is_stepped() => {
                    Some((f64::from(ribbon.duration) * clock.rate / (HISTORY - 2) as f64).ceil()
                        as i64)
                }
                _ => None,
            },
        }
    }

    pub fn begin(&mut self, tick: &Tick) {
        let start = tick.clock.phase(tick.span.start);
        let middle = start.seconds() + (tick.span.end - tick.span.start).seconds() / 2.0;
        self.fields.iter_mut().for_each(|field| field.set_time(middle));
    }

    #[inline(always)]
    pub fn wrapped(&self, point: Vec3) -> Vec3 {
        Vec3 { x: wrap(point.x, self.wrap[0]), y: wrap(point.y, self.wrap[1]), z: point.z }
    }

    /// Not wrapped. In a stepped layer, `time` must be within `tick`.
    #[inline(never)]
    pub fn state_at(&self, block: &Block, row: usize, time: Time, tick: &Tick) -> State {
        if self.is_stepped {
            return self.travel(block, row, time, tick, |_| {}).state;
        }
        let age = (time - block.birth.get(row)).seconds_f32();
        if self.is_steered {
            return steer::state(self.layer, block, row, age);
        }
        fly(stored(block, row), block.vector(GRAVITY, row), block[Attr::Drag].get(row), age)
    }

    /// Reports a particle's impacts in this tick.
    pub fn foresee(&self, block: &Block, row: usize, tick: &Tick, on_hit: impl FnMut(Hit)) {
        self.travel(block, row, tick.span.end, tick, on_hit);
    }

    /// Moves the stored state to the end of the tick.
    #[inline(always)]
    pub fn commit(&self, block: &mut Block, tick: &Tick) {
        for row in 0..block.len {
            if block.death.get(row) < tick.span.end {
                continue;
            }
            let Body { state, carry, hits } = self.travel(block, row, tick.span.end, tick, |_| {});
            let position = self.wrapped(tamed(state.position));
            block.set_vector(POSITION, row, position);
            block.set_vector(VELOCITY, row, tamed(state.velocity - carry));
            block.hits.set(block.len, row, hits);
            if let Some(stride) = self.history_stride {
                let ticks = tick.index + 1 - tick.clock.tick_of(block.birth.get(row));
                if ticks % stride == 0 {
                    let mut history = block.history.get(row);
                    history[(ticks / stride) as usize % HISTORY] = position;
                    block.history.set(block.len, row, history);
                }
            }
        }
    }

    #[inline(always)]
    fn travel(
        &self,
        block: &Block,
        row: usize,
        until: Time,
        tick: &Tick,
        on_hit: impl FnMut(Hit),
    ) -> Body {
        let mut body =
            Body { state: stored(block, row), carry: Vec3::ZERO, hits: block.hits.get(row) };
        if body.hits == STUCK {
            return body;
        }
        let begin = block.birth.get(row).max(tick.span.start);
        let (span, look) = ((tick.span.end - begin).seconds_f32(), (until - begin).seconds_f32());
        let mut push = self.push(block, row, body.state, span, tick);
        // Drag acts on the particle's own velocity, and not on what carries it.
        push.acceleration += push.carry * push.drag;
        body.carry = push.carry;
        body.state.velocity += push.carry;
        if self.solids.is_empty() {
            body.state = fly(body.state, push.acceleration, push.drag, look);
            return body;
        }
        let trip =
            Trip { begin, last: tick.span.end - Time(1), span, look, key: block.key.get(row) };
        self.collide(body, push, trip, on_hit)
    }

    #[inline(always)]
    fn push(&self, block: &Block, row: usize, from: State, seconds: f32, tick: &Tick) -> Push {
        let mut push = Push {
            acceleration: block.vector(GRAVITY, row),
            drag: block[Attr::Drag].get(row),
            carry: Vec3::ZERO,
        };
        if self.layer.has_central_force() {
            let halfway = from.position + from.velocity * (0.5 * seconds);
            let outward = (halfway - block.vector(CENTRE, row)).unit_or(Vec3::ZERO);
            push.acceleration += outward * block[Attr::Radial].get(row);
            push.acceleration += outward.perpendicular() * block[Attr::Tangential].get(row);
        }
        for field in &self.fields {
            field.add_to(&mut push, from, seconds, tick);
        }
        if let Some(most) = self.layer.max_speed {
            push.acceleration += steer::braking(from, &push, seconds, most);
        }
        push
    }

    /// Follows the path from contact to contact. Each leg is tested, and drawn, as a straight line.
    fn collide(
        &self,
        mut body: Body,
        mut push: Push,
        trip: Trip,
        mut on_hit: impl FnMut(Hit),
    ) -> Body {
        let mut elapsed = 0.0;
        for _ in 0..MOST_CONTACTS {
            let (from, left) = (body.state, (trip.span - elapsed).max(0.0));
            let end = fly(from, push.acceleration, push.drag, left);
            let contact = self.first_contact(from.position, end.position - from.position, trip.key);
            let (leg, target) =
                contact.map_or((left, end.position), |(_, hit)| (left * hit.share, hit.position));
            let Some((rule, contact)) = contact.filter(|_| elapsed + leg <= trip.look) else {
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
            elapsed += leg;
            let (normal, number) = (contact.normal, body.hits);
            let arriving = fly(from, push.acceleration, push.drag, leg).velocity;
            let response = &self.layer.collide[rule].response;
            // Slower than a tick's worth of pressing, a bounce would be a tremble.
            let rest_speed = (-1.5 * trip.span * push.acceleration.dot(normal)).max(0.01);
            let is_impact = -arriving.dot(normal) > rest_speed;
            let velocity = match response {
                Response::Bounce(bounce) if is_impact => rebound(arriving, normal, bounce),
                Response::Bounce(bounce) => {
                    slide(arriving, normal, bounce.friction, &mut push, trip.span - elapsed)
                }
                Response::Scatter(_) if !is_impact => {
                    slide(arriving, normal, 0.0, &mut push, trip.span - elapsed)
                }
                Response::Scatter(scatter) => {
                    let address =
                        Address { family: trip.key, ordinal: (1 << 32) + u64::from(number) };
                    let [around, down, pace, ..] = self.dice.roll(Page::Collision, address);
                    let heading = match arriving.z == 0.0 && normal.z == 0.0 {
                        true => Vec3::heading((around - 0.5) * 0.498).turned(normal),
                        false => Vec3::on_cap(0.005, around, down).about_axis(normal),
                    };
                    heading * (arriving.length() * scatter.restitution.draw([pace; 3]))
                }
                Response::Stop => Vec3::ZERO,
                Response::Die => arriving,
            };
            body.state = State { position: contact.position, velocity };
            let ends = matches!(response, Response::Stop | Response::Die);
            if is_impact || ends {
                let time = (trip.begin + Time::from_seconds(elapsed.into())).min(trip.last);
                on_hit(Hit {
                    time,
                    state: body.state,
                    normal,
                    number,
                    kills: matches!(response, Response::Die),
                });
                body.hits = (number + 1).min(STUCK - 1);
            }
            if ends {
                return Body { carry: Vec3::ZERO, hits: STUCK, ..body };
            }
        }
        body.state.velocity = Vec3::ZERO;
        body
    }

    fn first_contact(&self, from: Vec3, by: Vec3, key: u64) -> Option<(usize, Contact)> {
        let mut first: Option<(usize, Contact)> = None;
        for (index, solid) in &self.solids {
            let rule = &self.layer.collide[*index];
            let address = Address { family: key, ordinal: *index as u64 };
            if let Some(contact) = solid.first_contact(Sweep { from, by, radius: rule.radius })
                && first.is_none_or(|(_, first)| contact.share < first.share)
                && (rule.chance == 1.0 || self.dice.roll(Page::Collision, address)[0] < rule.chance)
            {
                first = Some((*index, contact));
            }
        }
        first
    }
}

/// The part of a tick that one particle travels.
#[derive(Clone, Copy)]
struct Trip {
    begin: Time,
    /// The tick's last instant.
    last: Time,
    /// Seconds to the end of the tick.
    span: f32,
    /// Seconds to the moment that is wanted.
    look: f32,
    key: u64,
}

#[inline(always)]
pub fn stored(block: &Block, row: usize) -> State {
    State { position: block.vector(POSITION, row), velocity: block.vector(VELOCITY, row) }
}

/// `value` brought into `0..length`, unless `length` is 0.
#[inline(always)]
pub fn wrap(value: f32, length: f32) -> f32 {
    if length > 0.0 { value - (value / length).floor() * length } else { value }
}

/// Keeps a runaway finite, and a value that decays out of the slow denormal range.
#[inline(always)]
fn tamed(vector: Vec3) -> Vec3 {
    let tame =
        |value: f32| if value.abs() > 1e-12 { crate::math::clamp(value, -1e12, 1e12) } else { 0.0 };
    Vec3 { x: tame(vector.x), y: tame(vector.y), z: tame(vector.z) }
}

fn rebound(velocity: Vec3, normal: Vec3, bounce: &Bounce) -> Vec3 {
    let approach = -velocity.dot(normal);
    let along = velocity + normal * approach;
    let braking = bounce.friction * (1.0 + bounce.restitution) * approach;
    along.unit_or(Vec3::ZERO) * (along.length() - braking).max(0.0)
        + normal * (approach * bounce.restitution)
}

/// Holds a particle on a surface for the `seconds` that remain, and gives its velocity along it.
fn slide(velocity: Vec3, normal: Vec3, friction: f32, push: &mut Push, seconds: f32) -> Vec3 {
    let pressing = (-push.acceleration.dot(normal)).max(0.0);
    push.acceleration += normal * pressing;
    let along = velocity - normal * velocity.dot(normal);
    let unbraked = along + push.acceleration * seconds;
    if unbraked.length() <= friction * pressing * seconds {
        push.acceleration = Vec3::ZERO;
        return Vec3::ZERO;
    }
    push.acceleration += unbraked.unit_or(Vec3::ZERO) * (-friction * pressing);
    along
}
