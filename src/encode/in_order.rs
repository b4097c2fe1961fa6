//! Work on several frames at once, with the results in frame order and memory bounded.

use crate::{Error, ErrorKind, Result, base::pool::receive};
use std::{
    any::Any,
    collections::VecDeque,
    marker::PhantomData,
    sync::mpsc::{Receiver, sync_channel},
};

/// Frames in flight may hold about this much, however many threads there are.
const BYTES_IN_FLIGHT: u64 = 512 << 20;

/// What a job gives, without its type. Channels and scopes are large, and would be compiled again
/// for each.
type Boxed = Box<dyn Any + Send>;
type Job<'scope> = Box<dyn FnOnce() -> Result<Boxed> + Send + 'scope>;
type Start<'a, 'scope> = &'a mut dyn FnMut(Job<'scope>) -> Result<()>;

/// Jobs on rayon's pool whose results are taken in the order that they were started.
pub struct InOrder<'a, 'scope, T>(Start<'a, 'scope>, PhantomData<T>);

impl<'scope, T: Any + Send> InOrder<'_, 'scope, T> {
    /// Waits first, if too many are running.
    pub fn start(&mut self, job: impl FnOnce() -> Result<T> + Send + 'scope) -> Result<()> {
        (self.0)(Box::new(move || Ok(Box::new(job()?) as Boxed)))
    }
}

/// Lets `feed` start jobs on frames of `pixels` each, and gives `sink` their results in order.
///
/// Both run on the calling thread, which waits.
pub fn run<'scope, T: Any + Send>(
    pixels: u64,
    mut feed: impl FnMut(&mut InOrder<'_, 'scope, T>) -> Result<()>,
    mut sink: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    run_boxed(pixels, &mut |start| feed(&mut InOrder(start, PhantomData)), &mut |result| {
        sink(*result.downcast().expect("`InOrder` starts only jobs of this type"))
    })
}

fn run_boxed<'scope>(
    pixels: u64,
    feed: &mut dyn FnMut(Start<'_, 'scope>) -> Result<()>,
    sink: &mut dyn FnMut(Boxed) -> Result<()>,
) -> Result<()> {
    let fit = (BYTES_IN_FLIGHT / (pixels * 8).max(1)) as usize;
    let most = fit.clamp(1, rayon::current_num_threads() + 1);
    let mut take = |receiver: Receiver<Result<Boxed>>| {
        // A job that panicked sends nothing, and the scope passes its panic on.
        let lost = || Error::new(ErrorKind::Io, "an encoding job failed");
        sink(receive(&receiver).ok_or_else(lost)??)
    };
    rayon::in_place_scope(|scope| {
        let mut running = VecDeque::new();
        feed(&mut |job| {
            let surplus = running.len().saturating_sub(most - 1);
            running.drain(..surplus).try_for_each(&mut take)?;
            let (sender, receiver) = sync_channel(1);
            // The receiver is gone only after an earlier error, which is the one to report.
            scope.spawn(move |_| drop(sender.send(job())));
            running.push_back(receiver);
            Ok(())
        })?;
        running.into_iter().try_for_each(take)
    })
}
