//! End-to-end tests, through the real program and the public library.

mod collisions;
mod determinism;
mod diff;
mod generated;
mod generator;
mod golden;
mod golden_store;
mod import_pieces;
mod looks;
mod loops;
mod mistakes;
mod motion;
mod sources;
mod support;
mod systems;
