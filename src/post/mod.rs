//! Light into a finished frame.
