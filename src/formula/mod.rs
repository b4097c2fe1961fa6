//! Typed operations on columns of numbers, and the machine that runs them.
//!
//! A [`Graph`] says what is worked out from which inputs. It compiles to a [`Program`], which does
//! one operation at a time on up to [`LANES`] rows. Nothing here knows scenes or particles: the
//! caller says what an input is, and loads it.

#![allow(dead_code, unused_imports)]

mod graph;
mod machine;
mod math;
mod op;
mod program;
#[cfg(test)]
mod tests;

pub use graph::{Graph, Node};
pub use machine::{LANES, Lanes, Loaded, Outputs, Registers};
pub use op::{Binary, Kernel, Unary};
pub use program::Program;
