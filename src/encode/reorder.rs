//! A clip backward, or forward and back again.
//!
//! A simulation and a video run only forward. So the clip is played once into a temporary file, and
//! its frames are read from there, in any order and as often as they are wanted.

use super::{OutputOptions, in_order, png_bytes};
use crate::{
    Error, Frame, Result,
    base::{
        clip::{Clip, ClipInfo},
        files::interrupt,
        float_frame::{FloatFrame, Transfer},
        pass::Coding,
        time::Time,
    },
};
use std::{
    cell::{RefCell, RefMut},
    env,
    io::{self, Read, Seek, SeekFrom, Write},
    mem,
};
use tempfile::SpooledTempFile;

/// A short clip needs no disk.
const BYTES_IN_MEMORY: usize = 4 << 20;

pub struct Reordered<'a> {
    source: &'a dyn Clip,
    info: ClipInfo,
    reverse: bool,
    spool: RefCell<Option<Spool>>,
}

/// Each of the source's frames.
struct Spool {
    /// `None` for frames of 8 bits, which are kept as PNG.
    transfer: Option<Transfer>,
    file: SpooledTempFile,
    /// Where each frame starts, and the last one ends.
    edges: Vec<u64>,
}

impl OutputOptions {
    pub(crate) fn reorders(&self) -> bool {
        self.reverse || self.ping_pong
    }

    /// The clip as it is written. Reordered frames are numbered on from the first.
    pub(crate) fn arranged(&self, info: &ClipInfo) -> ClipInfo {
        let Some(&first) = info.frames.first().filter(|_| self.reorders()) else {
            return info.clone();
        };
        let count = info.frames.len() as u32;
        // Neither end is shown twice, so a loop does not halt there.
        let more = if self.ping_pong { count.saturating_sub(2) } else { 0 };
        let frames = (first..first + count + more).collect();
        ClipInfo { frames, length: info.length + more, ..info.clone() }
    }
}

impl<'a> Reordered<'a> {
    pub fn new(source: &'a dyn Clip, options: &OutputOptions) -> Self {
        let info = options.arranged(source.info());
        Self { source, info, reverse: options.reverse, spool: RefCell::default() }
    }

    /// Which of the source's wanted frames has this number now.
    fn index_of(&self, number: u32) -> usize {
        let last = self.source.info().frames.len() - 1;
        let from_turn = last.abs_diff((number - self.info.frames[0]) as usize);
        if self.reverse { from_turn } else { last - from_turn }
    }

    fn spool(&self, transfer: Option<Transfer>) -> Result<RefMut<'_, Spool>> {
        let mut kept = self.spool.borrow_mut();
        let spool = match kept.take().filter(|spool| spool.transfer == transfer) {
            Some(spool) => spool,
            None => Spool::of(self.source, transfer)?,
        };
        Ok(RefMut::map(kept, |kept| kept.insert(spool)))
    }
}

impl Spool {
    fn of(clip: &dyn Clip, transfer: Option<Transfer>) -> Result<Self> {
        let (info, mut file, mut edges) =
            (clip.info(), SpooledTempFile::new(BYTES_IN_MEMORY), vec![0]);
        let mut keep = |bytes: Vec<u8>| {
            edges.push(edges[edges.len() - 1] + bytes.len() as u64);
            file.write_all(&bytes).map_err(failure)
        };
        match transfer {
            Some(transfer) => clip.play_floats(&info.frames, transfer, &mut |_, frame| {
                keep(frame.pixels.as_flattened().iter().flat_map(|it| it.to_le_bytes()).collect())
            }),
            None => in_order::run(
                info.pixels(),
                |jobs| {
                    clip.play(&info.frames, &mut |_, frame| {
                        let frame = mem::take(frame);
                        jobs.start(move || Ok(png_bytes(&frame)))
                    })
                },
                keep,
            ),
        }?;
        Ok(Self { transfer, file, edges })
    }

    fn read(&mut self, index: usize) -> Result<Vec<u8>> {
        interrupt::check()?;
        let mut bytes = vec![0; (self.edges[index + 1] - self.edges[index]) as usize];
        self.file.seek(SeekFrom::Start(self.edges[index])).map_err(failure)?;
        self.file.read_exact(&mut bytes).map_err(failure)?;
        Ok(bytes)
    }
}

fn failure(cause: io::Error) -> Error {
    Error::io("keep the frames to reorder in", &env::temp_dir(), &cause)
}

impl Clip for Reordered<'_> {
    fn info(&self) -> &ClipInfo {
        &self.info
    }

    fn coding(&self) -> Coding {
        self.source.coding()
    }

    fn delay(&self, number: u32) -> Option<Time> {
        self.source.delay(self.source.info().frames[self.index_of(number)])
    }

    fn play(
        &self,
        frames: &[u32],
        each: &mut dyn FnMut(u32, &mut Frame) -> Result<()>,
    ) -> Result<()> {
        let mut spool = self.spool(None)?;
        in_order::run(
            self.info.pixels(),
            |jobs| {
                frames.iter().try_for_each(|&number| {
                    let bytes = spool.read(self.index_of(number))?;
                    jobs.start(move || Ok((number, Frame::decode(&bytes)?)))
                })
            },
            |(number, mut frame)| each(number, &mut frame),
        )
    }

    fn play_floats(
        &self,
        frames: &[u32],
        transfer: Transfer,
        each: &mut dyn FnMut(u32, FloatFrame) -> Result<()>,
    ) -> Result<()> {
        let (mut spool, ClipInfo { width, height, .. }) = (self.spool(Some(transfer))?, &self.info);
        frames.iter().try_for_each(|&number| {
            let bytes = spool.read(self.index_of(number))?;
            let pixels = bytes.as_chunks::<4>().0.as_chunks::<4>().0.iter();
            let pixels = pixels.map(|pixel| pixel.map(f32::from_le_bytes)).collect();
            each(number, FloatFrame { width: *width, height: *height, pixels })
        })
    }
}
