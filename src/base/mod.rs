//! What every stage stands on: maths, time, colour, randomness, vectors, memory, files, fonts and
//! errors. Nothing here knows a stage.

pub mod ballistic;
pub mod cache_lines;
pub mod cell_list;
pub mod clip;
pub mod clock;
pub mod color;
pub mod contour;
pub mod drawing;
pub mod error;
pub mod extent;
pub mod files;
pub mod float_frame;
pub mod frame;
pub mod limits;
pub mod math;
pub mod memory;
pub mod pairs;
pub mod palette;
pub mod pass;
pub mod picture;
pub mod polygon;
pub mod pool;
pub mod radix;
pub mod random;
pub mod rounding;
pub mod simd;
pub mod svg;
pub mod table;
pub mod text;
pub mod time;
pub mod video;
pub mod wording;
