//! The `sparkreel` program.

fn main() {}
