//! Waiting for work on rayon's pool, from inside it or outside, with no thread of our own.

use std::{
    sync::mpsc::{Receiver, RecvTimeoutError},
    time::Duration,
};

/// Waits for a value that rayon's threads are working on. If this is one of them, as when scenes
/// are rendered from a `par_iter`, it helps, since otherwise they could all be waiting.
pub fn receive<T>(receiver: &Receiver<T>) -> Option<T> {
    let mut patience = Duration::ZERO;
    while rayon::current_thread_index().is_some() {
        match receiver.recv_timeout(patience) {
            Ok(value) => return Some(value),
            Err(RecvTimeoutError::Disconnected) => return None,
            Err(RecvTimeoutError::Timeout) => {}
        }
        let is_idle = rayon::yield_now() == Some(rayon::Yield::Idle);
        patience = Duration::from_micros(if is_idle { 200 } else { 0 });
    }
    receiver.recv().ok()
}
