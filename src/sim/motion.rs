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
    collide::{Body, Collisions, Hit, Trip},
    field::{Field, Push},
    steer,
    store::{Attr, Block, CENTRE, GRAVITY, HISTORY, POSITION, STUCK, VELOCITY},
};
use crate::{
    base::{math::Vec3, random::Dice, time::Time},
    scene::{
        Spec,
        draw::Shape,
        particles::{Particles, Wrap},
    },
};

pub struct Motion<'a> {
    layer: &'a Particles,
    pub dice: Dice,
    /// The layer's own, which has no period if its family cannot repeat.
    pub clock: Clock,
    pub is_stepped: bool,
    pub is_steered: bool,
    fields: Vec<Field<'a>>,
    collisions: Collisions<'a>,
    /// The length of each axis that wraps, or 0.
    pub wrap: [f32; 2],
    /// Ticks between the positions that a ribbon remembers.
    pub history_stride: Option<i64>,
}

impl<'a> Motion<'a> {
    pub fn new(spec: &Spec, layer: &'a Particles, dice: Dice, clock: &Clock) -> Self {
        let Vec3 { x: width, y: height, .. } = spec.canvas.corner();
        let wrap = match layer.wrap {
            None => [0.0; 2],
            Some(Wrap::X) => [width, 0.0],
            Some(Wrap::Y) => [0.0, height],
            Some(Wrap::Both) => [width, height],
        };
        Self {
            layer,
            dice,
            clock: *clock,
            is_stepped: layer.is_stepped(),
            is_steered: layer.is_steered(),
            fields: layer.forces.iter().map(|force| Field::new(force, spec.seed, clock)).collect(),
            collisions: Collisions::new(&layer.collide, wrap, spec.tick_rate),
            wrap,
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
        let start = self.clock.phase(tick.span.start);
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
            let Body { state, carry, hits, hop } =
                self.travel(block, row, tick.span.end, tick, |_| {});
            if self.history_stride.is_some() {
                self.extend_wake(block, row, state, tick);
            }
            let position = self.wrapped(tamed(state.position));
            block.set_vector(POSITION, row, position);
            block.set_vector(VELOCITY, row, tamed(state.velocity - carry));
            block.hits.set(block.len, row, hits);
            block.hop.set(block.len, row, hop);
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
        let mut body = Body {
            state: stored(block, row),
            carry: Vec3::ZERO,
            hits: block.hits.get(row),
            hop: block.hop.get(row),
        };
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
        if self.collisions.is_empty() {
            body.state = fly(body.state, push.acceleration, push.drag, look);
            return body;
        }
        let trip =
            Trip { begin, last: tick.span.end - Time(1), span, look, key: block.key.get(row) };
        self.collisions.follow(body, push, trip, &self.dice, on_hit)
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
    let tame = |value: f32| {
        if value.abs() > 1e-12 { crate::base::math::clamp(value, -1e12, 1e12) } else { 0.0 }
    };
    Vec3 { x: tame(vector.x), y: tame(vector.y), z: tame(vector.z) }
}
