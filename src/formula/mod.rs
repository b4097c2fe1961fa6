//! Text into typed operations on columns of numbers, and the machine that runs them.
//!
//! An [`Expression`] is a formula's text, checked, with the names of a [`Scope`]. It joins a graph.
//! A [`Graph`] says what is worked out from which inputs. It compiles to a [`Program`], which does
//! one operation at a time on up to [`LANES`] rows. Nothing here knows scenes or particles: the
//! caller says what an input is, and loads it.

mod cut;
mod ease;
mod expression;
mod functions;
mod graph;
mod interval;
mod machine;
mod math;
mod noise;
mod number;
mod op;
mod parser;
mod program;
mod rowwise;
mod scope;
mod term;
#[cfg(test)]
pub mod tests;
mod token;
mod value;
mod vector;

pub use ease::Ease;
pub use expression::{Expression, FormulaError};
pub use graph::{Graph, Node};
pub use interval::Interval;
pub use machine::{LANES, Lanes, Loaded, Outputs, Registers};
pub use noise::Noise;
pub use number::Number;
pub use op::Kernel;
pub use program::Program;
pub use rowwise::{Wide, each_row, each_row_with, kernel, vectorised};
pub use scope::{ImageKernel, Meaning, Part, Random, Scope};
pub use value::Type;
pub use vector::Vector;
