//! Frames drawn on rayon's pool while the caller uses the ones before, with no thread of our own.
//!
//! Two frames go round between the caller and a [`Worker`], whatever the clip's length. Waking the
//! pool's threads is slow, so the worker keeps going while it has a frame to draw in. When it has
//! none it holds no thread: it parks in the [`Queue`], and the next frame to come back restarts it.
//!
//! An iterator that is used on the pool draws each frame there and then. A thread that waits inside
//! the worker takes other jobs, and if the iterator's user were one of them, it would wait for ever.

use super::{Renderer, renderer::Controls};
use crate::{Error, Frame, Result, base::pool::receive};
use std::{
    fmt,
    iter::Peekable,
    mem,
    panic::{self, AssertUnwindSafe},
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
        mpsc::{Receiver, Sender, channel},
    },
    thread, vec,
};

const IN_FLIGHT: usize = 2;

/// A frame, an error, or a panic to pass on.
type Drawn = thread::Result<Result<Frame>>;
type User<'a> = &'a mut dyn FnMut(&mut Frame) -> Result<()>;

/// The frames of a [`Scene`](crate::Scene), in order. It ends after an error, and dropping it stops
/// the render.
pub struct Frames {
    queue: Arc<Mutex<Queue>>,
    /// `None` after an error.
    drawn: Option<Receiver<Drawn>>,
    abandoned: Arc<AtomicBool>,
    controls: Controls,
    done: u32,
    total: u32,
}

#[derive(Default)]
struct Queue {
    /// Frames to draw in.
    spare: Vec<Frame>,
    parked: Option<Worker>,
}

#[derive(Clone, Copy, PartialEq)]
enum Pace {
    Ahead,
    OnDemand,
}

struct Worker {
    renderer: Renderer,
    numbers: Peekable<vec::IntoIter<u32>>,
    drawn: Sender<Drawn>,
}

impl Frames {
    /// `numbers` rise, and are frames that the clip has.
    pub(super) fn new(mut renderer: Renderer, numbers: Vec<u32>) -> Self {
        let (mut frames, drawn) = Self::idle();
        (frames.controls, frames.total) = (renderer.controls.clone(), numbers.len() as u32);
        renderer.cancel_on(frames.abandoned.clone());
        // The frames in flight exist from the start, so that the caller sees what memory is left.
        // If one does not fit, drawing it will say so.
        let mut spare = vec![Frame::default(); IN_FLIGHT.min(numbers.len())];
        spare.iter_mut().try_for_each(|frame| renderer.stages.make_room(frame)).ok();
        let parked = Some(Worker { renderer, numbers: numbers.into_iter().peekable(), drawn });
        frames.queue = Arc::new(Mutex::new(Queue { spare, parked }));
        frames
    }

    /// Gives this error, and ends.
    pub(super) fn failed(error: Error) -> Self {
        let (frames, drawn) = Self::idle();
        drawn.send(Ok(Err(error))).ok();
        frames
    }

    fn idle() -> (Self, Sender<Drawn>) {
        let (sender, receiver) = channel();
        let (queue, abandoned, controls) = Default::default();
        (Self { queue, drawn: Some(receiver), abandoned, controls, done: 0, total: 0 }, sender)
    }

    /// Sets the worker going, if it is parked.
    fn resume(&self, pace: Pace) {
        let parked = self.queue.lock().expect("no holder panics").parked.take();
        let (Some(worker), queue) = (parked, self.queue.clone()) else { return };
        match pace {
            Pace::Ahead => rayon::spawn(move || worker.run(&queue, pace)),
            Pace::OnDemand => worker.run(&queue, pace),
        }
    }

    /// Hands the next frame to `user`, and then draws a later one in whatever is left of it. There
    /// must be a next frame, and no error so far.
    pub(crate) fn lend(&mut self, user: User) -> Result<()> {
        self.hand_over(Pace::Ahead, user).expect("frames end early only after an error")
    }

    fn hand_over(&mut self, pace: Pace, user: User) -> Option<Result<()>> {
        let drawn = self.drawn.take()?;
        let frame = drawn.try_recv().ok().or_else(|| {
            self.resume(pace);
            receive(&drawn)
        });
        let frame = frame?.unwrap_or_else(|panic| panic::resume_unwind(panic));
        Some(frame.and_then(|mut frame| {
            self.controls.go_on()?;
            user(&mut frame)?;
            self.queue.lock().expect("no holder panics").spare.push(frame);
            if pace == Pace::Ahead {
                self.resume(pace);
            }
            (self.drawn, self.done) = (Some(drawn), self.done + 1);
            self.controls.progress.iter().for_each(|report| report(self.done, self.total));
            Ok(())
        }))
    }
}

impl Worker {
    fn run(mut self, queue: &Mutex<Queue>, pace: Pace) {
        let mut is_wanted = true;
        while let Some(&number) = self.numbers.peek() {
            let mut waiting = queue.lock().expect("no holder panics");
            let Some(mut frame) = waiting.spare.pop_if(|_| is_wanted) else {
                waiting.parked = Some(self);
                return;
            };
            drop(waiting);
            is_wanted = pace == Pace::Ahead;
            self.numbers.next();
            let next = self.numbers.peek().copied();
            let draw = || self.renderer.draw(number, next, &mut frame).map(|()| frame);
            let drawn = panic::catch_unwind(AssertUnwindSafe(draw));
            let is_whole = matches!(drawn, Ok(Ok(_)));
            if self.drawn.send(drawn).is_err() || !is_whole {
                return;
            }
        }
    }
}

impl Iterator for Frames {
    type Item = Result<Frame>;

    fn next(&mut self) -> Option<Self::Item> {
        let pace =
            if rayon::current_thread_index().is_some() { Pace::OnDemand } else { Pace::Ahead };
        let mut taken = Frame::default();
        let handed = self.hand_over(pace, &mut |frame| {
            taken = mem::take(frame);
            Ok(())
        });
        Some(handed?.map(|()| taken))
    }
}

impl Drop for Frames {
    fn drop(&mut self) {
        self.abandoned.store(true, Ordering::Relaxed);
    }
}

impl fmt::Debug for Frames {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Frames")
    }
}
