//! End-to-end tests, through the real program and the public library.

mod support;
