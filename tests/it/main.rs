//! End-to-end tests, through the real program and the public library.

mod batch;
mod collisions;
mod determinism;
mod diff;
mod faults;
mod generated;
mod generator;
mod golden;
mod golden_store;
mod import;
mod import_designer;
mod import_pieces;
mod import_pixi;
mod looks;
mod loops;
mod mistakes;
mod motion;
mod new;
mod preview;
mod sources;
mod support;
mod sweep;
mod systems;
