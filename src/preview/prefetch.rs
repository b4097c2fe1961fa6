//! One version of a scene as PNG files, rendered from the playhead on by a thread of its own.

use crate::{Error, Frame, Renderer, Result};
use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
    sync::{
        Arc, Condvar, Mutex, MutexGuard,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

/// The frames that are kept would take this much as raw pixels. As PNG they take far less.
const KEPT_BYTES: u64 = 1 << 30;

pub type Png = Arc<[u8]>;
pub type Painter = Box<dyn FnMut(u32) -> Result<Frame> + Send>;

/// Dropping it stops the render.
pub struct Prefetcher(Arc<Cache>);

/// The frames near the playhead, which the rendering thread shares with those who wait for it.
pub struct Cache {
    numbers: Range<u32>,
    /// How many frames are rendered ahead of the playhead, and how many are kept behind it.
    window: u32,
    cancelled: Arc<AtomicBool>,
    contents: Mutex<Contents>,
    changed: Condvar,
}

#[derive(Default)]
struct Contents {
    pngs: BTreeMap<u32, Png>,
    /// The frames that somebody is waiting for.
    awaited: BTreeSet<u32>,
    /// The frame that was last asked for. Nothing is rendered until one is.
    playhead: Option<u32>,
    /// The first frame that cannot be drawn, and why.
    failure: Option<(u32, Error)>,
    first_wait: Option<Duration>,
}

impl Contents {
    fn lacks(&self, number: u32) -> bool {
        !self.pngs.contains_key(&number) && self.failure.as_ref().is_none_or(|(n, _)| number < *n)
    }
}

impl Prefetcher {
    /// Unless it `looks_ahead`, it renders only the frames that are asked for.
    pub fn start(
        renderer: Renderer,
        numbers: Range<u32>,
        looks_ahead: bool,
        painter: impl FnOnce(Renderer) -> Painter,
    ) -> Self {
        let pixels = u64::from(renderer.width()) * u64::from(renderer.height());
        let window = if looks_ahead { (KEPT_BYTES / (pixels * 8)).clamp(4, 2000) } else { 0 };
        Self::with_window(renderer, numbers, window as u32, painter)
    }

    fn with_window(
        mut renderer: Renderer,
        numbers: Range<u32>,
        window: u32,
        painter: impl FnOnce(Renderer) -> Painter,
    ) -> Self {
        let (cancelled, contents, changed) = Default::default();
        let cache = Arc::new(Cache { numbers, window, cancelled, contents, changed });
        renderer.cancel_on(cache.cancelled.clone());
        let (shared, painter) = (cache.clone(), painter(renderer));
        std::thread::spawn(move || shared.fill(painter));
        Self(cache)
    }

    pub fn cache(&self) -> Arc<Cache> {
        self.0.clone()
    }
}

impl Drop for Prefetcher {
    fn drop(&mut self) {
        // Under the lock, so that no thread is between its check and its wait.
        let _contents = self.0.contents();
        self.0.cancelled.store(true, Ordering::Relaxed);
        self.0.changed.notify_all();
    }
}

impl Cache {
    /// Moves the playhead to a frame, and waits for it. `None` if the prefetcher is dropped meanwhile.
    pub fn get(&self, number: u32) -> Result<Option<Png>> {
        if !self.numbers.contains(&number) {
            return Err(Error::input(format!("there is no frame {number}")));
        }
        let mut contents = self.contents();
        contents.playhead = Some(number);
        self.changed.notify_all();
        while contents.lacks(number) && !self.is_cancelled() {
            contents.awaited.insert(number);
            self.changed.notify_all();
            contents = self.wait_for(contents, |contents| !contents.awaited.contains(&number));
        }
        match (contents.pngs.get(&number), &contents.failure) {
            (None, Some((_, error))) if !self.is_cancelled() => Err(error.clone()),
            (png, _) => Ok(png.cloned()),
        }
    }

    pub fn has(&self, number: u32) -> bool {
        !self.contents().lacks(number)
    }

    /// Sets out for a frame that nobody waits for, unless other work is under way.
    pub fn approach(&self, number: u32) {
        let mut contents = self.contents();
        if self.needed(&contents).is_none() {
            contents.playhead = Some(number);
            self.changed.notify_all();
        }
    }

    /// How long the clip's first frame took, if it was the first to be rendered.
    pub fn first_wait(&self) -> Option<Duration> {
        self.contents().first_wait
    }

    fn fill(&self, mut paint: Painter) {
        let mut is_first = true;
        while let Some(number) = self.await_work() {
            let is_timed = std::mem::take(&mut is_first) && number == self.numbers.start;
            let begun = Instant::now();
            let painted = paint(number);
            if is_timed {
                self.contents().first_wait = Some(begun.elapsed());
            }
            match painted {
                Ok(frame) => self.store(number, frame.to_png().into()),
                Err(error) => self.fail(number, error),
            }
        }
    }

    fn needed(&self, contents: &Contents) -> Option<u32> {
        let playhead = contents.playhead?;
        let coming = (playhead..self.numbers.end).chain(self.numbers.start..playhead);
        let coming = coming.take(self.window as usize);
        contents.awaited.iter().copied().chain(coming).find(|&number| contents.lacks(number))
    }

    /// The frame that is most needed, once there is one. `None` when the prefetcher is dropped.
    fn await_work(&self) -> Option<u32> {
        let contents = self.wait_for(self.contents(), |contents| self.needed(contents).is_some());
        self.needed(&contents).filter(|_| !self.is_cancelled())
    }

    fn store(&self, number: u32, png: Png) {
        let mut contents = self.contents();
        let (playhead, length) = (contents.playhead.unwrap_or(number), self.numbers.len() as u32);
        let is_near = |kept: u32| {
            let apart = kept.abs_diff(playhead);
            apart.min(length - apart) <= self.window.max(2)
        };
        contents.pngs.retain(|&kept, _| is_near(kept));
        contents.pngs.insert(number, png);
        contents.awaited.remove(&number);
        self.changed.notify_all();
    }

    fn fail(&self, number: u32, error: Error) {
        let mut contents = self.contents();
        contents.failure = Some((number, error));
        contents.awaited.clear();
        self.changed.notify_all();
    }

    fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    fn contents(&self) -> MutexGuard<'_, Contents> {
        self.contents.lock().expect("no holder panics")
    }

    fn wait_for<'a>(
        &self,
        contents: MutexGuard<'a, Contents>,
        is_ready: impl Fn(&Contents) -> bool,
    ) -> MutexGuard<'a, Contents> {
        let waited = self.changed.wait_while(contents, |s| !is_ready(s) && !self.is_cancelled());
        waited.expect("no holder panics")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SCENE: &str = "canvas = [16, 16]\n[[layer]]\nname = 'a'\nemit.rate = 40\nspeed = 9";

    #[test]
    fn frames_come_in_any_order_and_only_a_window_of_them_is_kept() {
        let scene = crate::Scene::parse("a", SCENE).unwrap();
        let painter = |mut it: Renderer| -> Painter { Box::new(move |number| it.frame(number)) };
        let renderer = Renderer::new(&scene, 1.0).unwrap();
        let prefetcher = Prefetcher::with_window(renderer, 10..100, 5, painter);
        let frames = prefetcher.cache();
        for number in [50, 51, 10, 99, 98, 30].into_iter().chain(40..80) {
            let png = frames.get(number).unwrap().unwrap();
            assert!(*png == scene.frame(number).unwrap().to_png(), "{number}");
            assert!(frames.contents().pngs.len() <= 12);
        }
        assert!(frames.get(9).is_err());
        drop(prefetcher);
        assert!(frames.get(20).unwrap().is_none());
    }
}
