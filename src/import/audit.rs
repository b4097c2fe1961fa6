//! Which of a file's keys were asked for, and what could not be carried over as it was written.

use super::span::LARGEST;
use std::{cell::RefCell, collections::BTreeSet};

/// A key goes by any number that is its own, such as its place in the file.
#[derive(Default)]
pub struct Audit {
    read: RefCell<BTreeSet<usize>>,
    warnings: RefCell<Vec<String>>,
}

impl Audit {
    pub fn mark_read(&self, key: usize) {
        self.read.borrow_mut().insert(key);
    }

    pub fn was_read(&self, key: usize) -> bool {
        self.read.borrow().contains(&key)
    }

    /// `what` follows the key's name.
    pub fn warn(&self, name: &str, what: &str) {
        self.warnings.borrow_mut().push(format!("`{name}` {what}"));
    }

    /// The number, held to what a scene can take.
    pub fn bounded(&self, name: &str, number: f64) -> f64 {
        let kept = number.clamp(-LARGEST, LARGEST);
        if kept != number {
            self.warn(name, &format!("is too large; {kept} is used"));
        }
        kept
    }

    pub fn take_warnings(&self) -> Vec<String> {
        self.warnings.take()
    }
}
