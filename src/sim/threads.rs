//! The simulation's common ways of sharing work among threads.
//!
//! They take their work as `dyn`, since rayon's machinery is compiled anew for each type of closure.
//! One indirect call for a whole job costs nothing.

use rayon::prelude::*;

type Job<'a> = &'a mut (dyn FnMut() + Send);

/// Runs `work` on the thread pool, so that each of its many forks is not a round trip to it.
pub fn on_pool(work: Job) {
    rayon::scope(|_| work());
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
