//! What every stage knows of a pixel: its colour, its table and its weight, one or sixteen at a time.

pub mod color;
pub mod lanes;
pub mod table;
pub mod weight;
