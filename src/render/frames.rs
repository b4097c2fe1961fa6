//! A scene's frames as an iterator.

use super::{Render, Scene};
use crate::{Error, Frame, Result, base::clip::Clip};
use std::{
    fmt,
    sync::mpsc::{Receiver, sync_channel},
    thread::JoinHandle,
};

/// The frames of a [`Scene`], in order. It ends after an error, and dropping it stops the render.
pub struct Frames {
    frames: Receiver<Result<Frame>>,
    worker: Option<JoinHandle<()>>,
}

impl Frames {
    pub(super) fn new(scene: Scene, numbers: Vec<u32>) -> Self {
        let (sender, frames) = sync_channel(0);
        let worker = std::thread::spawn(move || {
            let hand_over = &mut |_, frame: &mut Frame| {
                sender.send(Ok(std::mem::take(frame))).map_err(|_| Error::interrupted())
            };
            let played = Render::new(&scene, 1.0, numbers.clone())
                .and_then(|render| render.play(&numbers, hand_over));
            if let Err(error) = played {
                // This fails only if nobody is listening any more.
                sender.send(Err(error)).ok();
            }
        });
        Self { frames, worker: Some(worker) }
    }
}

impl Iterator for Frames {
    type Item = Result<Frame>;

    fn next(&mut self) -> Option<Self::Item> {
        let next = receive(&self.frames);
        if next.is_none()
            && let Some(Err(panic)) = self.worker.take().map(JoinHandle::join)
        {
            std::panic::resume_unwind(panic);
        }
        next
    }
}

/// Waits for a value that rayon's threads are working on. If this is one of them, as when scenes
/// are rendered from a `par_iter`, it helps, since otherwise they could all be waiting.
pub(super) fn receive<T>(receiver: &Receiver<T>) -> Option<T> {
    use std::sync::mpsc::RecvTimeoutError::{Disconnected, Timeout};
    while let Some(outcome) = rayon::yield_now() {
        let patience =
            std::time::Duration::from_micros(if outcome == rayon::Yield::Idle { 200 } else { 0 });
        match receiver.recv_timeout(patience) {
            Ok(value) => return Some(value),
            Err(Disconnected) => return None,
            Err(Timeout) => {}
        }
    }
    receiver.recv().ok()
}

impl fmt::Debug for Frames {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Frames")
    }
}
