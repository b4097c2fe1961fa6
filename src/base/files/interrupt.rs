//! A request to stop, which long jobs look for between steps so that they can clean up.

use crate::{Error, Result};
use std::sync::atomic::{AtomicBool, Ordering};

/// Only the program sets this, from its signal handler. The library leaves signals alone.
pub static REQUESTED: AtomicBool = AtomicBool::new(false);

pub fn check() -> Result<()> {
    if REQUESTED.load(Ordering::Relaxed) { Err(Error::interrupted()) } else { Ok(()) }
}
