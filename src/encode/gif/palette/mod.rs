//! Many colours into a table, and any colour to its nearest entry.
//!
//! `fitter` makes a frame's table and `survey` a whole clip's. Both give samples to `kmeans`.

pub mod fitter;
pub mod kmeans;
pub mod nearest;
pub mod sample;
pub mod survey;
