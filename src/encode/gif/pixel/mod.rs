//! What every stage knows of a pixel: its colour, its weight, and sixteen of them at a time.

pub mod color;
pub mod lanes;
pub mod weight;
