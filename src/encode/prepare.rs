//! A clip as the options want it, whatever the format: order, pixel art, trimming, alpha and upscaling.

use super::{
    Format, OutputOptions, Written, alpha, coverage::Coverage, format::Alpha, rect::Rect,
    reorder::Reordered, timeline,
};
use crate::{
    Error, Frame, Result,
    base::{
        clip::{Clip, ClipInfo},
        float_frame::{FloatFrame, Transfer, covering, straight},
        limits, memory,
        pass::Coding,
        time::Time,
        wording::flag,
    },
    composite::pixel_art::{self, PixelArt},
};
use std::cell::RefCell;

/// Another clip, with each frame changed as it passes.
pub struct Prepared<'a> {
    source: &'a dyn Clip,
    reordered: Option<Reordered<'a>>,
    pub options: &'a OutputOptions,
    pub format: Format,
    pixel_art: PixelArt,
    info: ClipInfo,
    /// The part of the source's frames that is kept.
    crop: Rect,
    /// What frames are laid over, where the output has no alpha or none is wanted.
    matte: Option<[u8; 3]>,
    notes: Vec<String>,
    /// For a sheet: what the frames showed when they were played.
    cells: Option<RefCell<Coverage>>,
    /// The memory that it and the encoder need, beside the source's frames.
    bytes: usize,
}

/// Where the written frames lie on the canvas, in pixels after upscaling.
pub struct Placement {
    pub canvas: Rect,
    pub crop: Rect,
}

/// The bounds of all that a clip shows.
#[derive(Clone, Debug, PartialEq)]
pub struct Trim {
    crop: Rect,
    notes: Vec<String>,
}

impl Trim {
    /// Looks at every frame, wanted or not, so that shards and ranges all get the same crop.
    pub fn of(clip: &dyn Clip, options: &OutputOptions) -> Result<Self> {
        let (info, pixel_art, mut coverage) =
            (clip.info(), options.pixel_art(), Coverage::default());
        clip.play(&(0..info.length).collect::<Vec<_>>(), &mut |number, frame| {
            pixel_art.apply(frame);
            coverage.add(number, frame);
            Ok(())
        })?;
        let canvas = Rect::whole(info.width, info.height);
        let mut notes = Vec::from_iter(coverage.clipping_note(canvas, info.origin));
        if coverage.bounds.is_none() {
            notes.push("every frame is empty, so nothing was trimmed".into());
        }
        Ok(Self { crop: coverage.bounds.unwrap_or(canvas), notes })
    }

    pub fn without_notes(self) -> Self {
        Self { notes: Vec::new(), ..self }
    }
}

impl<'a> Prepared<'a> {
    /// To trim, this plays the whole clip once.
    pub fn new(source: &'a dyn Clip, options: &'a OutputOptions, format: Format) -> Result<Self> {
        let info = options.arranged(source.info());
        let reordered = options.reorders().then(|| Reordered::new(source, options));
        let matte = match format.alpha {
            Alpha::Full => options.matte,
            Alpha::None => Some(options.matte.unwrap_or_default()),
            Alpha::OwnMatte => None,
        };
        let crop = Rect::whole(info.width, info.height);
        let cells = (format == Format::SHEET && options.is_color()).then(RefCell::default);
        let (pixel_art, notes) = (options.pixel_art(), Vec::new());
        let mut clip = Self {
            source,
            reordered,
            options,
            format,
            pixel_art,
            info,
            crop,
            matte,
            notes,
            cells,
            bytes: 0,
        };
        if options.trim {
            let trim = options.trimmed.clone().map_or_else(|| Trim::of(source, options), Ok)?;
            (clip.crop, clip.notes) = (trim.crop, trim.notes);
        }
        let Rect { x, y, width, height } = clip.placement().crop;
        if width.max(height) > limits::SIDE as usize {
            return Err(Error::input(format!(
                "{} makes frames of {width}x{height}; the limit is {} a side",
                flag("--upscale"),
                limits::SIDE
            )));
        }
        if clip.crop != crop && format != Format::SHEET {
            clip.notes.push(format!("trimmed to {width}x{height}, at {x},{y} on the canvas"));
        }
        (clip.info.width, clip.info.height) = (width as u32, height as u32);
        let copies = usize::from(clip.crop != crop) * clip.crop.area()
            + usize::from(options.upscale > Some(1)) * width * height;
        clip.bytes =
            4 * copies + ((format.working_bytes)(&clip.info) * clip.info.pixels()) as usize;
        clip.claim()?;
        Ok(clip)
    }

    fn ordered(&self) -> &dyn Clip {
        self.reordered.as_ref().map_or(self.source, |reordered| reordered)
    }

    /// When each wanted frame ends, in units of which a second has `per_second`.
    pub fn ends(&self, per_second: u32) -> impl Iterator<Item = f64> {
        let (per_second, mut end) = (f64::from(per_second), Time::ZERO);
        (1..).zip(&self.info.frames).map(move |(count, &number)| match self.delay(number) {
            Some(delay) => {
                end = end + delay;
                end.seconds() * per_second
            }
            None => f64::from(count) * per_second / self.info.fps,
        })
    }

    /// The number and the delay of each frame to show, in such units, with no delay under `shortest`.
    pub fn timeline(&self, per_second: u32, shortest: u64) -> Vec<(u32, u64)> {
        let shown = timeline::rounded(self.ends(per_second), shortest).into_iter();
        shown.map(|(index, delay)| (self.info.frames[index], delay)).collect()
    }

    fn claim(&self) -> Result<()> {
        memory::claim(self.bytes).map_err(|exhausted| {
            let what = format!("{} of {}x{}", self.format.noun, self.info.width, self.info.height);
            exhausted.error(&what, "make the frames smaller, or write PNG frames")
        })
    }

    pub fn placement(&self) -> Placement {
        let by = self.options.upscale.unwrap_or(1) as usize;
        let scaled =
            |r: Rect| Rect { x: r.x * by, y: r.y * by, width: r.width * by, height: r.height * by };
        let source = self.source.info();
        Placement {
            canvas: scaled(Rect::whole(source.width, source.height)),
            crop: scaled(self.crop),
        }
    }

    /// Puts its own notes before the encoder's, once the clip has been played.
    pub fn with_notes(&self, mut written: Written) -> Written {
        let (mut notes, origin) = (self.notes.clone(), self.info.origin);
        if let Some(cells) = self.cells.as_ref().map(RefCell::borrow) {
            notes.extend(cells.clipping_note(self.crop, origin).filter(|_| !self.options.trim));
            notes.extend(cells.blank_note(origin));
        }
        written.notes.splice(0..0, notes);
        written
    }

    fn finish(&self, frame: &mut Frame) {
        if let Some(matte) = self.matte {
            alpha::flatten(frame, matte);
        }
        if self.options.is_premultiplied() && self.options.is_color() {
            alpha::premultiply(frame);
        }
    }
}

impl Clip for Prepared<'_> {
    fn info(&self) -> &ClipInfo {
        &self.info
    }

    fn coding(&self) -> Coding {
        self.source.coding()
    }

    fn delay(&self, number: u32) -> Option<Time> {
        self.ordered().delay(number)
    }

    fn play_floats(
        &self,
        frames: &[u32],
        transfer: Transfer,
        each: &mut dyn FnMut(u32, FloatFrame) -> Result<()>,
    ) -> Result<()> {
        let ClipInfo { width, height, .. } = self.info;
        let matte =
            self.matte.map(|matte| matte.map(|level| transfer.of_coded(f32::from(level) / 255.0)));
        self.ordered().play_floats(frames, transfer, &mut |number, frame| {
            self.cells
                .iter()
                .for_each(|cells| cells.borrow_mut().add(number, &frame.to_frame(straight)));
            let mut pixels = self.crop.cut(&frame.pixels, frame.width as usize);
            drop(frame);
            if transfer == Transfer::Display && !self.options.additive {
                pixels.iter_mut().for_each(|pixel| *pixel = covering(*pixel));
            }
            if let Some(matte) = matte {
                for pixel in &mut pixels {
                    let [r, g, b] = [0, 1, 2].map(|c| pixel[c] + matte[c] * (1.0 - pixel[3]));
                    *pixel = [r, g, b, 1.0];
                }
            }
            if let Some(factor @ 2..) = self.options.upscale {
                pixels = pixel_art::repeated(&pixels, self.crop.width, factor as usize);
            }
            each(number, FloatFrame { width, height, pixels })
        })
    }

    fn play(
        &self,
        frames: &[u32],
        each: &mut dyn FnMut(u32, &mut Frame) -> Result<()>,
    ) -> Result<()> {
        if self.options.additive {
            return self.play_floats(frames, Transfer::Display, &mut |number, frame| {
                each(number, &mut frame.to_frame(|pixel| pixel))
            });
        }
        let mut is_first = true;
        self.ordered().play(frames, &mut |number, frame| {
            // By its first frame, the source has taken what it needs.
            if std::mem::take(&mut is_first) {
                self.claim()?;
            }
            // Before the crop, so that the dither pattern is fixed to the canvas.
            self.pixel_art.apply(frame);
            self.cells.iter().for_each(|cells| cells.borrow_mut().add(number, frame));
            let (mut cropped, mut enlarged);
            let mut frame = frame;
            if self.crop != Rect::whole(frame.width, frame.height) {
                let rgba = self.crop.cut(frame.pixels(), frame.width as usize).into_flattened();
                cropped =
                    Frame { width: self.crop.width as u32, height: self.crop.height as u32, rgba };
                frame = &mut cropped;
            }
            self.finish(frame);
            if let Some(factor @ 2..) = self.options.upscale {
                enlarged = pixel_art::upscale(frame, factor);
                frame = &mut enlarged;
            }
            each(number, frame)
        })
    }
}
