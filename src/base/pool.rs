//! Giving work to rayon's pool and waiting for it, from inside it or outside.
//!
//! Work is passed as `dyn`, since rayon's machinery is compiled anew for each type of closure. One
//! indirect call for a whole job costs nothing.

use rayon::prelude::*;
use std::{
    sync::mpsc::{Receiver, RecvTimeoutError},
    time::Duration,
};

type Job<'a> = &'a mut (dyn FnMut() + Send);

/// Runs `work` on the pool, so that each of its many forks is not a round trip to it.
pub fn on_pool<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    fn enter(work: Job) {
        rayon::scope(|_| work());
    }
    let (mut work, mut outcome) = (Some(work), None);
    enter(&mut || outcome = work.take().map(|work| work()));
    outcome.expect("the work is run once")
}

/// Runs two jobs, on two threads if they are large enough to gain by it.
pub fn both(are_large: bool, first: Job, second: Job) {
    if are_large {
        rayon::join(first, second);
    } else {
        first();
        second();
    }
}

/// Runs `work` on each run of `len` items, with the number of that run.
pub fn for_each_chunk<T: Send>(all: &mut [T], len: usize, work: &(dyn Fn(usize, &mut [T]) + Sync)) {
    all.par_chunks_mut(len).enumerate().for_each(|(index, chunk)| work(index, chunk));
}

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
