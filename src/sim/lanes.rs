//! Columns of a few hundred rows, which stay in the first-level cache, and the memory for them.

use super::step::Step;
use crate::{
    base::{
        ballistic::State,
        math::{Vec3, vec3},
    },
    formula::{LANES, Registers},
};
use std::{
    cell::RefCell,
    ops::{Deref, DerefMut},
};

pub type Lane = [f32; LANES];

/// A vector for each row, as a lane for each axis.
#[derive(Clone)]
#[repr(align(64))]
pub struct Vectors(pub [Lane; 3]);

impl Default for Vectors {
    fn default() -> Self {
        Self([[0.0; LANES]; 3])
    }
}

impl Vectors {
    #[inline(always)]
    pub fn get(&self, row: usize) -> Vec3 {
        vec3(self.0[0][row], self.0[1][row], self.0[2][row])
    }

    #[inline(always)]
    pub fn set(&mut self, row: usize, vector: Vec3) {
        [self.0[0][row], self.0[1][row], self.0[2][row]] = vector.to_array();
    }
}

#[derive(Clone, Default)]
pub struct States {
    pub position: Vectors,
    pub velocity: Vectors,
}

impl States {
    #[inline(always)]
    pub fn get(&self, row: usize) -> State {
        State { position: self.position.get(row), velocity: self.velocity.get(row) }
    }

    #[inline(always)]
    pub fn set(&mut self, row: usize, state: State) {
        self.position.set(row, state.position);
        self.velocity.set(row, state.velocity);
    }
}

/// What moving a few hundred particles and running a program on them work in.
#[derive(Default)]
pub struct Workspace {
    pub registers: Registers,
    pub step: Step,
}

thread_local! {
    static SPARE: RefCell<Vec<Box<Workspace>>> = const { RefCell::new(Vec::new()) };
}

/// A workspace that goes back to its thread's pool, so that a steady tick allocates nothing.
pub struct Scratch(Option<Box<Workspace>>);

impl Default for Scratch {
    fn default() -> Self {
        Self(Some(SPARE.with_borrow_mut(Vec::pop).unwrap_or_default()))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        SPARE.with_borrow_mut(|spare| spare.extend(self.0.take()));
    }
}

impl Deref for Scratch {
    type Target = Workspace;
    fn deref(&self) -> &Workspace {
        self.0.as_ref().expect("held until dropped")
    }
}

impl DerefMut for Scratch {
    fn deref_mut(&mut self) -> &mut Workspace {
        self.0.as_mut().expect("held until dropped")
    }
}
