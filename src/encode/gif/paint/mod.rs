//! A plan and the screen into LZW codes.
//!
//! `painter` cuts a frame into bands. `search` finds the codes of each, by walking the `tree` of the
//! `dictionary` along the pixels' `demands`, and `tally` sums up what it chose.

pub mod band;
pub mod demands;
pub mod dictionary;
pub mod painter;
pub mod search;
pub mod tally;
pub mod tree;
