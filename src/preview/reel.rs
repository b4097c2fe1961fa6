//! One version of a scene as PNG files, rendered from the playhead on by a thread of its own.

use crate::{Error, Result, Scene, base::clip::Clip, encode::png_bytes, render::Render};
use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
    sync::{
        Arc, Condvar, Mutex, MutexGuard,
        atomic::{AtomicBool, Ordering},
    },
};

/// The frames that are kept would take this much as raw pixels. As PNG they take far less.
const KEPT_BYTES: u64 = 1 << 30;
/// Drawing this many frames is taken to cost less than simulating again from the start.
const NEAR: u32 = 4;

pub type Png = Arc<[u8]>;

/// Dropping it stops the render.
pub struct Reel(Arc<Frames>);

/// What the rendering thread shares with those who wait for it.
pub struct Frames {
    numbers: Range<u32>,
    /// How many frames are rendered ahead of the playhead, and how many are kept behind it.
    window: u32,
    cancelled: AtomicBool,
    shelf: Mutex<Shelf>,
    changed: Condvar,
}

#[derive(Default)]
struct Shelf {
    pngs: BTreeMap<u32, Png>,
    /// The frames that somebody is waiting for.
    awaited: BTreeSet<u32>,
    /// The frame that was last asked for. Nothing is rendered until one is.
    playhead: Option<u32>,
    /// The first frame that cannot be drawn, and why.
    failure: Option<(u32, Error)>,
}

impl Shelf {
    fn lacks(&self, number: u32) -> bool {
        !self.pngs.contains_key(&number) && self.failure.as_ref().is_none_or(|(n, _)| number < *n)
    }
}

impl Reel {
    /// For frames of `pixels` each.
    pub fn start(scene: Scene, scale: f64, numbers: Range<u32>, pixels: u64) -> Self {
        let window = (KEPT_BYTES / (pixels * 8)).clamp(NEAR.into(), 2000) as u32;
        Self::with_window(scene, scale, numbers, window)
    }

    fn with_window(scene: Scene, scale: f64, numbers: Range<u32>, window: u32) -> Self {
        let (cancelled, shelf, changed) = Default::default();
        let frames = Arc::new(Frames { numbers, window, cancelled, shelf, changed });
        let shared = frames.clone();
        std::thread::spawn(move || shared.render(&scene, scale));
        Self(frames)
    }

    pub fn frames(&self) -> Arc<Frames> {
        self.0.clone()
    }
}

impl Drop for Reel {
    fn drop(&mut self) {
        // Under the lock, so that no thread is between its check and its wait.
        let _shelf = self.0.shelf();
        self.0.cancelled.store(true, Ordering::Relaxed);
        self.0.changed.notify_all();
    }
}

impl Frames {
    /// Moves the playhead to a frame, and waits for it. `None` if the reel is dropped meanwhile.
    pub fn get(&self, number: u32) -> Result<Option<Png>> {
        if !self.numbers.contains(&number) {
            return Err(Error::input(format!("there is no frame {number}")));
        }
        let mut shelf = self.shelf();
        shelf.playhead = Some(number);
        self.changed.notify_all();
        while shelf.lacks(number) && !self.is_cancelled() {
            shelf.awaited.insert(number);
            self.changed.notify_all();
            shelf = self.wait_for(shelf, |shelf| !shelf.awaited.contains(&number));
        }
        match (shelf.pngs.get(&number), &shelf.failure) {
            (None, Some((_, error))) if !self.is_cancelled() => Err(error.clone()),
            (png, _) => Ok(png.cloned()),
        }
    }

    fn render(&self, scene: &Scene, scale: f64) {
        let mut render = match Render::new(scene, scale, Vec::new()) {
            Ok(render) => render,
            Err(error) => return self.fail(0, error),
        };
        render.cancel = Some(&self.cancelled);
        while let Some(first) = self.await_work() {
            let run: Vec<u32> = {
                let shelf = self.shelf();
                (first..self.numbers.end).take_while(|&number| shelf.lacks(number)).collect()
            };
            let (mut next, mut is_seek) = (first, false);
            let played = render.play(&run, &mut |number, frame| {
                self.store(number, png_bytes(frame).into());
                next = number + 1;
                // Waiting here, when far enough ahead, keeps the simulation where it is.
                is_seek = self.await_work().is_none_or(|n| !(next..next + NEAR).contains(&n));
                if is_seek { Err(Error::interrupted()) } else { Ok(()) }
            });
            if let (Err(error), false) = (played, is_seek) {
                self.fail(next, error);
            }
        }
    }

    /// The frame that is most needed, once there is one. `None` when the reel is dropped.
    fn await_work(&self) -> Option<u32> {
        let needed = |shelf: &Shelf| {
            let playhead = shelf.playhead?;
            let coming = (playhead..self.numbers.end).chain(self.numbers.start..playhead);
            let coming = coming.take(self.window as usize);
            shelf.awaited.iter().copied().chain(coming).find(|&number| shelf.lacks(number))
        };
        let shelf = self.wait_for(self.shelf(), |shelf| needed(shelf).is_some());
        needed(&shelf).filter(|_| !self.is_cancelled())
    }

    fn store(&self, number: u32, png: Png) {
        let mut shelf = self.shelf();
        let (playhead, length) = (shelf.playhead.unwrap_or(number), self.numbers.len() as u32);
        let is_near = |kept: u32| {
            let apart = kept.abs_diff(playhead);
            apart.min(length - apart) <= self.window
        };
        shelf.pngs.retain(|&kept, _| is_near(kept));
        shelf.pngs.insert(number, png);
        shelf.awaited.remove(&number);
        self.changed.notify_all();
    }

    fn fail(&self, number: u32, error: Error) {
        let mut shelf = self.shelf();
        shelf.failure = Some((number, error));
        shelf.awaited.clear();
        self.changed.notify_all();
    }

    fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    fn shelf(&self) -> MutexGuard<'_, Shelf> {
        self.shelf.lock().expect("no holder panics")
    }

    fn wait_for<'a>(
        &self,
        shelf: MutexGuard<'a, Shelf>,
        is_ready: impl Fn(&Shelf) -> bool,
    ) -> MutexGuard<'a, Shelf> {
        let waited = self.changed.wait_while(shelf, |s| !is_ready(s) && !self.is_cancelled());
        waited.expect("no holder panics")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SCENE: &str = "canvas = [16, 16]\n[[layer]]\nname = 'a'\nemit.rate = 40\nspeed = 9";

    #[test]
    fn frames_come_in_any_order_and_only_a_window_of_them_is_kept() {
        let scene = Scene::parse("a", SCENE).unwrap();
        let reel = Reel::with_window(scene.clone(), 1.0, 10..100, 5);
        let frames = reel.frames();
        for number in [50, 51, 10, 99, 98, 30].into_iter().chain(40..80) {
            let png = frames.get(number).unwrap().unwrap();
            assert!(*png == png_bytes(&scene.frame(number).unwrap()), "{number}");
            assert!(frames.shelf().pngs.len() <= 12);
        }
        assert!(frames.get(9).is_err());
        drop(reel);
        assert!(frames.get(20).unwrap().is_none());
    }
}
