//! Work on several frames at once, with the results in frame order and memory bounded.

use crate::{Error, ErrorKind, Result, base::pool::receive};
use std::{collections::VecDeque, sync::mpsc};

/// Frames in flight may hold about this much, however many threads there are.
const BYTES_IN_FLIGHT: u64 = 512 << 20;

/// Jobs on rayon's pool whose results are taken in the order that they were started.
pub struct InOrder<'a, 'scope, T> {
    scope: &'a rayon::Scope<'scope>,
    running: VecDeque<mpsc::Receiver<Result<T>>>,
    most: usize,
    sink: &'a mut dyn FnMut(T) -> Result<()>,
}

/// Lets `feed` start jobs on frames of `pixels` each, and gives `sink` their results in order.
///
/// Both run on the calling thread, which waits.
pub fn run<'scope, T: Send + 'scope>(
    pixels: u64,
    feed: impl FnOnce(&mut InOrder<'_, 'scope, T>) -> Result<()>,
    mut sink: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    let fit = (BYTES_IN_FLIGHT / (pixels * 8).max(1)) as usize;
    let most = fit.clamp(1, rayon::current_num_threads() + 1);
    rayon::in_place_scope(|scope| {
        let mut jobs = InOrder { scope, running: VecDeque::new(), most, sink: &mut sink };
        feed(&mut jobs)?;
        jobs.wait_until(0)
    })
}

impl<'scope, T: Send + 'scope> InOrder<'_, 'scope, T> {
    pub fn start(&mut self, job: impl FnOnce() -> Result<T> + Send + 'scope) -> Result<()> {
        self.wait_until(self.most - 1)?;
        let (sender, receiver) = mpsc::sync_channel(1);
        // The receiver is gone only after an earlier error, which is the one to report.
        self.scope.spawn(move |_| drop(sender.send(job())));
        self.running.push_back(receiver);
        Ok(())
    }

    fn wait_until(&mut self, running: usize) -> Result<()> {
        let surplus = self.running.len().saturating_sub(running);
        for receiver in self.running.drain(..surplus) {
            // A job that panicked sends nothing, and the scope passes its panic on.
            let lost = || Error::new(ErrorKind::Io, "an encoding job failed");
            (self.sink)(receive(&receiver).ok_or_else(lost)??)?;
        }
        Ok(())
    }
}
