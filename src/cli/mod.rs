//! Arguments into library calls.

mod output;
