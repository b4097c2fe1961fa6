//! Portable maths.
