//! Motion that is more than gravity and drag, yet a closed form: a varying pace, a bent path and
//! an orbit. Few layers have it, so it works a particle at a time and is compiled once.

use super::{
    ballistic::{Flight, State, fly},
    field::Push,
    store::{Attr, Block, GRAVITY, POSITION, VELOCITY},
};
use crate::{
    base::{
        limits,
        math::{Vec3, lerp, turns},
    },
    scene::{curve::Curve, particles::Particles, path::Formula},
};

/// The state of the particle in `row` at this age.
#[inline(never)]
pub fn state(layer: &Particles, block: &Block, row: usize, age: f32) -> State {
    let get = |attr: Attr| block[attr].get(row);
    let life = get(Attr::Life).max(1e-9);
    let progress = (age / life).min(1.0);
    let birth =
        State { position: block.vector(POSITION, row), velocity: block.vector(VELOCITY, row) };
    let (seconds, pace) = layer.speed_over_life.as_ref().map_or((age, 1.0), |curve| {
        (life * area_under(curve, progress), curve.0.at(progress.into()))
    });
    let mut state = fly(birth, block.vector(GRAVITY, row), get(Attr::Drag), seconds);
    state.velocity = state.velocity * pace;
    if let Some(path) = &layer.path {
        bend(&mut state, birth, path);
    }
    if layer.orbit.is_some() {
        let (from, to) = (get(Attr::OrbitRadius), get(Attr::OrbitRadiusAtDeath));
        let (radius, speed) = (lerp(from, to, progress), get(Attr::OrbitSpeed));
        let outward = Vec3::heading(turns(get(Attr::OrbitAngle) + speed * age));
        state.position += outward * radius;
        state.velocity += outward * ((to - from) / life);
        state.velocity += outward.perpendicular() * (radius * speed.to_radians());
    }
    state
}

/// The integral of a curve from 0 to `end`.
fn area_under(curve: &Curve<f32>, end: f32) -> f32 {
    let stops = &curve.0.stops;
    let (first, last) = (&stops[0], &stops[stops.len() - 1]);
    let mut area =
        first.value * end.min(first.time as f32) + last.value * (end - last.time as f32).max(0.0);
    for pair in stops.windows(2).take_while(|pair| (pair[0].time as f32) < end) {
        let (start, width) = (pair[0].time as f32, (pair[1].time - pair[0].time) as f32);
        let t = ((end - start) / width).min(1.0);
        let eased = pair[1].ease.area(t);
        area += width * (pair[0].value * t + (pair[1].value - pair[0].value) * eased);
    }
    area
}

fn bend(state: &mut State, birth: State, path: &Formula) {
    /// Half the distance over which the path's slope is measured.
    const NEAR: f64 = 1.0 / 256.0;
    let ahead = birth.velocity.flat().unit_or(Vec3::RIGHT);
    let x = f64::from((state.position - birth.position).dot(ahead));
    let at = |x| path.at(x).clamp(-limits::NUMBER, limits::NUMBER);
    let slope = (at(x + NEAR) - at(x - NEAR)) / (2.0 * NEAR);
    state.position += ahead.perpendicular() * at(x) as f32;
    state.velocity += ahead.perpendicular() * (slope as f32 * state.velocity.dot(ahead));
}

/// The acceleration which, added to `push`, leaves the speed no more than `most` after `seconds`.
#[inline(never)]
pub fn braking(from: State, push: &Push, seconds: f32, most: f32) -> Vec3 {
    let flight = Flight::new(push.drag, seconds);
    let end = flight.apply(from, push.acceleration).velocity;
    let speed = end.length();
    if speed <= most || flight.glide <= 0.0 {
        return Vec3::ZERO;
    }
    end * ((most / speed - 1.0) / flight.glide)
}
