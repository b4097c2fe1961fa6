//! Frames into bytes.
