//! One playing of the clip, coded at one quality or at several side by side.

use super::{
    Job,
    container::Container,
    lookahead,
    quality::{Quality, Settings},
    screen::Screen,
    shot::Shot,
};
use crate::{
    Result,
    base::{memory, pool::on_pool},
    encode::rect::Rect,
};
use rayon::prelude::*;

/// What a [`Screen`] needs for each pixel.
pub const SCREEN_BYTES: u64 = 24;

/// The whole clip at one quality.
pub struct Attempt {
    pub quality: Quality,
    pub container: Container,
    pub cut_soft_edges: bool,
}

struct Pass {
    /// From the best quality to the worst.
    screens: Vec<(Quality, Screen)>,
    /// The next shot to plan, and those after it.
    waiting: Vec<Shot>,
    most: u64,
    has_clear: bool,
    cut_soft_edges: bool,
}

impl Job<'_, '_> {
    pub(super) fn attempt(&self, quality: Quality) -> Result<Attempt> {
        Ok(self.pass(&[quality], u64::MAX)?.remove(0))
    }

    /// Codes the clip at each of `qualities`, which fall. All but the last are given up once they
    /// are larger than `most` bytes.
    pub(super) fn pass(&self, qualities: &[Quality], most: u64) -> Result<Vec<Attempt>> {
        let (info, matte) = (self.clip.info(), self.options.matte);
        let further = (qualities.len() as u64 - 1) * SCREEN_BYTES * info.pixels();
        memory::claim(further as usize).map_err(|exhausted| {
            exhausted.error("trying several qualities at once", "make the frames smaller")
        })?;
        let screens = qualities.iter().map(|&quality| {
            let container = Container::new(self.sink, info, self.options.plays)?;
            let whole = Rect::whole(info.width, info.height);
            Ok((quality, Screen::new(whole, self.settings(quality), container)))
        });
        let screens = screens.collect::<Result<_>>()?;
        let mut pass =
            Pass { screens, waiting: Vec::new(), most, has_clear: false, cut_soft_edges: false };
        let lookahead = if self.options.fast { 1 } else { lookahead(info) };
        let mut delays = self.timeline.delays.iter().copied();
        self.clip.play(&self.timeline.frames, &mut |_, frame| {
            let delay = delays.next().unwrap_or(2);
            let spent = pass.screens.iter_mut().find_map(|(_, screen)| screen.spent_pixels());
            // Large buffers come from this thread, whose freed memory the next pass can use again.
            let pixels = spent.unwrap_or_else(|| Vec::with_capacity(frame.pixels().len()));
            // Waking the pool is slow, so it is entered once for all of a frame's work.
            let (advanced, shot) = rayon::join(
                || if pass.waiting.len() > lookahead { pass.advance() } else { Ok(()) },
                || Shot::new(frame, matte, delay, pixels),
            );
            pass.take(shot);
            advanced
        })?;
        let has_clear = pass.has_clear;
        let attempts = on_pool(|| pass.finish())?;
        // Pillow shows no frame as transparent unless the first has such an index. Only a first
        // frame of just 256 colours goes without, and only when no clear pixel is in sight.
        let lacks_index = |one: &Attempt| one.container.opens_transparent == Some(false);
        if has_clear && attempts.iter().any(lacks_index) && !self.turns_clear.replace(true) {
            return self.pass(qualities, most);
        }
        Ok(attempts)
    }

    fn settings(&self, quality: Quality) -> Settings {
        let is_exact = quality == Quality::BEST && self.is_pixel_art();
        Settings {
            loss: if is_exact { 0.0 } else { quality.loss() },
            flat_loss: (quality.loss() - 1.0).max(0.0),
            exact_if_possible: quality == Quality::BEST,
            fast: self.options.fast,
            fixed: self.shared.as_ref().map(|shared| shared.table.clone()),
            turns_clear: self.turns_clear.get(),
        }
    }
}

impl Pass {
    fn take(&mut self, shot: Shot) {
        self.has_clear |= shot.has_clear;
        self.cut_soft_edges |= shot.cut_soft_edges;
        match self.waiting.last_mut() {
            Some(last) if last.looks_like(&shot) => last.extend(&shot),
            _ => self.waiting.push(shot),
        }
    }

    fn advance(&mut self) -> Result<()> {
        self.screens.par_iter_mut().try_for_each(|(_, screen)| screen.advance(&self.waiting))?;
        self.waiting.drain(..self.waiting.len().min(1));
        for index in (0..self.screens.len() - 1).rev() {
            if self.screens[index].1.container.size() > self.most {
                self.screens.remove(index);
            }
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Vec<Attempt>> {
        // The last plan is painted one step after it is made.
        for _ in 0..=self.waiting.len() {
            self.advance()?;
        }
        let attempts = self.screens.into_iter().map(|(quality, Screen { mut container, .. })| {
            container.flush()?;
            Ok(Attempt { quality, container, cut_soft_edges: self.cut_soft_edges })
        });
        attempts.collect()
    }
}
