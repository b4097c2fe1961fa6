//! A liquid. So far its particles only fall.

use super::{Bodies, Surroundings};
use crate::scene::matter::liquid as keys;

#[derive(Clone)]
pub struct Liquid;

impl Liquid {
    pub fn new(_: &keys::Liquid) -> Self {
        Self
    }

    pub fn step(&mut self, bodies: &mut Bodies, around: &Surroundings) -> Result<(), String> {
        for axis in 0..2 {
            for body in 0..bodies.len() {
                bodies.velocity[axis][body] += bodies.acceleration[axis][body] * around.seconds;
                bodies.position[axis][body] += bodies.velocity[axis][body] * around.seconds;
            }
        }
        Ok(())
    }
}
