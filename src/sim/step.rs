//! A few hundred particles' way through a tick under steady forces, a column at a time.

use super::{
    Tick,
    collide::Body,
    lanes::{Lane, States, Vectors},
    rows::{Rows, When, fill},
};
use crate::{
    base::{ballistic::Flight, math::Vec3, simd},
    formula::LANES,
};

/// One stretch of flight: from the start of the tick, or from a contact.
#[repr(C, align(64))]
pub struct Leg {
    pub from: States,
    pub acceleration: Vectors,
    /// Seconds to the end of the tick.
    pub left: Lane,
    /// Seconds to the moment that is wanted.
    pub look: Lane,
    /// Where it would be at the end of the tick, in a layer that collides.
    pub end: Vectors,
    /// As it is at the moment that is wanted.
    pub to: States,
    /// What it may touch on the way. See [`super::screen`].
    pub touches: [u32; LANES],
}

/// A [`Flight`] for each row.
#[repr(C, align(64))]
pub struct Flights {
    decay: Lane,
    glide: Lane,
    fall: Lane,
}

#[repr(C, align(64))]
pub struct Step {
    pub first: Leg,
    pub second: Leg,
    pub flights: Flights,
    pub drag: Lane,
    /// The velocity of the flows that carry it, on top of its own.
    pub carry: Vectors,
    /// What the speed of its flight is multiplied by.
    pub pace: Lane,
    /// Its diameter, in a layer of matter.
    pub size: Lane,
    /// In a layer with targets: 1 if it stays as it is through the tick, and 1 if a target put it there.
    pub is_held: Lane,
    pub is_placed: Lane,
    /// For what a program reads that is worked out for it: a drift, or the normals of hits.
    pub spare: Vectors,
    /// The rows whose collisions have changed more than their states.
    pub struck: Vec<(usize, Body)>,
}

impl Default for Step {
    fn default() -> Self {
        const ZERO: Lane = [0.0; LANES];
        let leg = || Leg {
            from: States::default(),
            acceleration: Vectors::default(),
            left: ZERO,
            look: ZERO,
            end: Vectors::default(),
            to: States::default(),
            touches: [0; LANES],
        };
        Self {
            first: leg(),
            second: leg(),
            flights: Flights { decay: ZERO, glide: ZERO, fall: ZERO },
            drag: ZERO,
            carry: Vectors::default(),
            pace: ZERO,
            size: ZERO,
            is_held: ZERO,
            is_placed: ZERO,
            spare: Vectors::default(),
            struck: Vec::with_capacity(LANES),
        }
    }
}

impl Step {
    /// Sets the moments that are wanted, and forgets the collisions of the last look.
    pub fn look_at(&mut self, rows: Rows, when: When, tick: &Tick) {
        fill(&mut self.first.look, rows.len(), |out| {
            rows.seconds_since(tick.span.start, when, out)
        });
        self.struck.clear();
    }
}

/// The rows that are in use, and the axes along which they can move.
#[derive(Clone, Copy)]
pub struct InUse {
    pub len: usize,
    pub axes: usize,
}

impl Flights {
    #[inline(always)]
    pub fn get(&self, row: usize) -> Flight {
        Flight { decay: self.decay[row], glide: self.glide[row], fall: self.fall[row] }
    }

    #[inline(always)]
    fn set(&mut self, row: usize, flight: Flight) {
        (self.decay[row], self.glide[row], self.fall[row]) =
            (flight.decay, flight.glide, flight.fall);
    }

    #[inline(never)]
    pub fn work_out(&mut self, drag: &Lane, seconds: &Lane, len: usize) {
        simd::widest(
            #[inline(always)]
            || {
                let (len, mut has_drag, mut differ) = (len.min(LANES), false, false);
                for row in 0..len {
                    has_drag |= drag[row] != 0.0;
                    differ |= (drag[row] != drag[0]) | (seconds[row] != seconds[0]);
                }
                if !has_drag {
                    (0..len).for_each(|row| self.set(row, Flight::free(seconds[row])));
                } else if differ {
                    for row in 0..len {
                        self.set(row, Flight::new(drag[row], seconds[row]));
                    }
                } else {
                    let flight = Flight::new(drag[0], seconds[0]);
                    (0..len).for_each(|row| self.set(row, flight));
                }
            },
        );
    }

    #[inline(never)]
    fn apply(&self, from: &States, acceleration: &Vectors, to: &mut States, in_use: InUse) {
        simd::widest(
            #[inline(always)]
            || {
                for axis in 0..in_use.axes.min(3) {
                    let (position, velocity) = (&from.position.0[axis], &from.velocity.0[axis]);
                    let pull = &acceleration.0[axis];
                    for row in 0..in_use.len.min(LANES) {
                        let Flight { decay, glide, fall } = self.get(row);
                        to.position.0[axis][row] =
                            position[row] + (velocity[row] * glide + pull[row] * fall);
                        to.velocity.0[axis][row] = velocity[row] * decay + pull[row] * glide;
                    }
                }
                if in_use.axes < 3 {
                    (to.position.0[2], to.velocity.0[2]) = ([0.0; LANES], [0.0; LANES]);
                }
            },
        );
    }
}

impl Leg {
    /// Flies along the curve, as a particle does that has nothing to hit.
    pub fn fly(&mut self, flights: &mut Flights, drag: &Lane, in_use: InUse) {
        flights.work_out(drag, &self.look, in_use.len);
        flights.apply(&self.from, &self.acceleration, &mut self.to, in_use);
    }

    /// Flies along the straight line to its end, which is what colliders are tested against.
    pub fn fly_straight(&mut self, flights: &mut Flights, drag: &Lane, in_use: InUse) {
        let len = in_use.len.min(LANES);
        flights.work_out(drag, &self.left, len);
        flights.apply(&self.from, &self.acceleration, &mut self.to, in_use);
        self.end.clone_from(&self.to.position);
        let (look, left) = (&self.look[..len], &self.left[..len]);
        if !look.iter().zip(left).fold(false, |any, (look, left)| any | (look < left)) {
            return;
        }
        self.fly(flights, drag, in_use);
        simd::widest(
            #[inline(always)]
            || {
                for row in 0..len {
                    let (from, end) = (self.from.position.get(row), self.end.get(row));
                    let (look, left) = (self.look[row], self.left[row]);
                    let between = from + (end - from) * (look / left);
                    self.to.position.set(row, Vec3::select(look < left, between, end));
                }
            },
        );
    }
}
