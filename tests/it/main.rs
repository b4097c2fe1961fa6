//! End-to-end tests, through the real program and the public library.

mod diff;
mod golden;
mod golden_store;
mod import_pieces;
mod support;
