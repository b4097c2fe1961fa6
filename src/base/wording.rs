//! The words of a message that differ between the program, which has flags, and the library.
//!
//! They are chosen as the message is made, so they hold in errors, notes and warnings alike, and
//! wherever one message quotes another. Outside `cli` and `preview`, every flag that
//! a caller of the library could meet goes through here.

use std::{
    fmt::Display,
    sync::atomic::{AtomicBool, Ordering},
};

static HAS_FLAGS: AtomicBool = AtomicBool::new(false);

/// Only the program calls this.
pub fn use_flags() {
    HAS_FLAGS.store(true, Ordering::Relaxed);
}

/// A flag such as `--max-size`, or else the field, method or key of the same name: `max_size`.
pub fn flag(flag: &str) -> String {
    either(flag.into(), format!("`{}`", flag.trim_start_matches('-').replace('-', "_")))
}

/// An override such as `fps=30`, as the user would give it.
pub fn setting(change: impl Display) -> String {
    format!("{} {change}", either("--set", "setting"))
}

/// For advice that the library gives in other words, or not at all.
pub fn either<T>(program: T, library: T) -> T {
    if HAS_FLAGS.load(Ordering::Relaxed) { program } else { library }
}
