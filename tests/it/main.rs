//! End-to-end tests, through the real program and the public library.

mod auto_length;
mod batch;
mod capped;
mod collisions;
mod compatibility;
mod determinism;
mod diff;
mod docs;
mod drawing;
mod faults;
mod filters;
mod formulas;
mod generated;
mod generator;
mod gif;
mod golden;
mod golden_store;
mod groups;
mod guard;
mod idle;
mod import;
mod import_designer;
mod import_framing;
mod import_pieces;
mod import_pixi;
mod import_refusals;
mod import_textures;
mod in_memory;
#[path = "../version-1/library.rs"]
mod library;
mod limits;
#[cfg(clippy)]
mod lints;
mod looks;
mod loops;
mod mistakes;
mod mixing;
mod motion;
mod new;
mod output_flags;
mod outputs;
mod outputs_support;
mod pairing;
mod particle_formulas;
mod pass_outputs;
mod passes;
mod picture_memory;
mod pictures;
mod preview;
mod renderer;
mod resume;
mod sheet;
#[cfg(unix)]
mod signals;
mod single;
mod sources;
#[cfg(unix)]
mod special_files;
mod suggestions;
mod suite;
mod support;
mod surface;
mod sweep;
mod systems;
mod video;
