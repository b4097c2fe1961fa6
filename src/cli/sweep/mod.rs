//! Several clips side by side, each under its label, as one clip.
//!
//! Takes the values to try ([`Axis`]) and a render of each variant, and gives a [`Clip`] that any
//! output can encode. Knows nothing of what the keys mean.

mod axis;
pub mod command;
mod layout;

pub use axis::{Axis, Variants};

use crate::{
    Error, Frame, Result,
    base::clip::{Clip, ClipInfo},
    render::{SceneClip, Stats},
};
use layout::Layout;
use std::{
    cell::Cell,
    time::{Duration, Instant},
};

pub struct Grid<'a> {
    cells: &'a [SceneClip],
    layout: Layout,
    /// The labels and the gaps, over which each frame's cells are laid.
    backdrop: Frame,
    info: ClipInfo,
    /// Spent by the caller on the frames that it was handed.
    encode: Cell<Duration>,
}

impl<'a> Grid<'a> {
    /// The grid has the highest frame rate among its cells and lasts as long as the longest, so
    /// that all cells show the same time. One that has ended holds its last frame.
    pub fn new(cells: &'a [SceneClip], variants: &Variants) -> Result<Self> {
        let infos = || cells.iter().map(Clip::info);
        let largest = |side: fn(&ClipInfo) -> u32| infos().map(side).max().unwrap_or(1);
        let layout = Layout::new([largest(|c| c.width), largest(|c| c.height)], variants)?;
        let backdrop = layout.backdrop(variants);
        Self::claim(&backdrop, cells)?;
        let fps = infos().map(|cell| cell.fps).fold(0.0, f64::max);
        let lengths = infos().map(|cell| (f64::from(cell.length) * fps / cell.fps).round() as u32);
        let length = lengths.max().unwrap_or(1);
        if length > crate::base::limits::FRAMES {
            let limit = crate::base::limits::FRAMES;
            return Err(Error::input(format!("the sweep passes the limit of {limit} frames")));
        }
        let first = cells[0].info();
        let info = ClipInfo {
            name: first.name.clone(),
            width: backdrop.width,
            height: backdrop.height,
            fps,
            frames: (0..length).collect(),
            length,
            seed: first.seed.filter(|_| infos().all(|cell| cell.seed == first.seed)),
            origin: first.origin,
        };
        Ok(Self { cells, layout, backdrop, info, encode: Cell::default() })
    }

    /// Asks for room for two copies of the grid, and a frame of each cell.
    fn claim(backdrop: &Frame, cells: &[SceneClip]) -> Result<()> {
        let pixels: u64 = cells.iter().map(|cell| cell.info().pixels()).sum();
        crate::base::memory::claim(2 * backdrop.rgba.len() + 4 * pixels as usize).map_err(
            |exhausted| {
                let what = format!("a sweep of {}x{}", backdrop.width, backdrop.height);
                exhausted.error(&what, "lower --scale, or sweep fewer values")
            },
        )
    }

    /// Keeps only these frames.
    pub fn select(&mut self, frames: Vec<u32>) {
        self.info.frames = frames;
    }

    /// The times of all cells together, and the most particles in any one.
    pub fn stats(&self) -> Stats {
        let own = Stats { encode: self.encode.get(), ..Stats::default() };
        self.cells.iter().map(SceneClip::stats).fold(own, Stats::and)
    }

    /// The frame that a cell shows at a frame of the grid.
    fn frame_of(&self, cell: &SceneClip, frame: u32) -> u32 {
        let ClipInfo { fps, length, .. } = *cell.info();
        // The margin keeps a whole quotient from falling just short of itself.
        ((f64::from(frame) * fps / self.info.fps + 1e-6) as u32).min(length - 1)
    }
}

impl Clip for Grid<'_> {
    fn info(&self) -> &ClipInfo {
        &self.info
    }

    fn play(
        &self,
        frames: &[u32],
        each: &mut dyn FnMut(u32, &mut Frame) -> Result<()>,
    ) -> Result<()> {
        let pass = |cell: &SceneClip| {
            let mut numbers: Vec<u32> = frames.iter().map(|&n| self.frame_of(cell, n)).collect();
            numbers.dedup();
            (cell.pass(numbers), None)
        };
        let mut passes: Vec<_> = self.cells.iter().map(pass).collect();
        let (mut picture, mut lent) = (self.backdrop.clone(), Frame::default());
        for &number in frames {
            for (index, (cell, (pass, shown))) in self.cells.iter().zip(&mut passes).enumerate() {
                let wanted = self.frame_of(cell, number);
                if shown.replace(wanted) != Some(wanted) {
                    pass.lend(&mut |frame| {
                        self.layout.paste(frame, index, &mut picture);
                        Ok(())
                    })?;
                }
            }
            // The encoder may change or keep what it is given.
            lent.clone_from(&picture);
            let start = Instant::now();
            each(number, &mut lent)?;
            self.encode.update(|time| time + start.elapsed());
        }
        Ok(())
    }
}
