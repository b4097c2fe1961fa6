//! A clip as the options want it, whatever the format: pixel art, trimming, alpha and upscaling.

use super::{Kind, Options, StreamFormat, alpha, rect::Rect, video::Container};
use crate::{
    Error, Frame, Result,
    clip::{Clip, ClipInfo},
    limits,
    post::pixel_art,
};

/// Another clip, with each frame changed as it passes.
pub struct Prepared<'a> {
    source: &'a dyn Clip,
    options: &'a Options,
    info: ClipInfo,
    /// The part of the source's frames that is kept.
    crop: Rect,
    /// What frames are laid over, where the output has no alpha or none is wanted.
    matte: Option<[u8; 3]>,
    notes: Vec<String>,
}

/// Where the written frames lie on the canvas, in pixels after upscaling.
pub struct Placement {
    pub canvas: Rect,
    pub crop: Rect,
}

impl<'a> Prepared<'a> {
    /// With `--trim`, this plays the whole clip once.
    pub fn new(source: &'a dyn Clip, options: &'a Options, kind: &Kind) -> Result<Self> {
        let info = source.info().clone();
        let matte = match kind {
            Kind::Gif => None,
            Kind::Stream(StreamFormat::Y4m) | Kind::Video(Container::Mp4) => {
                Some(options.matte.unwrap_or_default())
            }
            _ => options.matte,
        };
        let crop = Rect::whole(info.width, info.height);
        let mut clip = Self { source, options, info, crop, matte, notes: Vec::new() };
        if options.trim {
            clip.trim()?;
        }
        let Rect { x, y, width, height } = clip.placement().crop;
        if width.max(height) > limits::SIDE as usize {
            return Err(Error::input(format!(
                "--upscale makes frames of {width}x{height}; the limit is {} a side",
                limits::SIDE
            )));
        }
        if clip.crop != crop && !matches!(kind, Kind::Sheet(_)) {
            clip.notes.push(format!("trimmed to {width}x{height}, at {x},{y} on the canvas"));
        }
        (clip.info.width, clip.info.height) = (width as u32, height as u32);
        Ok(clip)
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

    pub fn notes(&self) -> Vec<String> {
        self.notes.clone()
    }

    /// Looks at every frame, wanted or not, so that shards and ranges all get the same crop.
    fn trim(&mut self) -> Result<()> {
        let canvas = self.crop;
        let (mut bounds, mut background) = (None, None);
        self.source.play(&(0..self.info.length).collect::<Vec<_>>(), &mut |_, frame| {
            self.options.pixel_art.apply(frame);
            let (background, pixels) =
                (*background.get_or_insert_with(|| backdrop(frame)), frame.pixels());
            let found =
                canvas.bounds(canvas.width, |at| pixels[at][3] > 0 && pixels[at] != background);
            bounds = Rect::union(bounds, found);
            Ok(())
        })?;
        let Some(bounds) = bounds else {
            self.notes.push("every frame is empty, so nothing was trimmed".into());
            return Ok(());
        };
        let edges = [
            ("left", bounds.x == 0),
            ("top", bounds.y == 0),
            ("right", bounds.right() == canvas.width),
            ("bottom", bounds.bottom() == canvas.height),
        ];
        let touched: Vec<_> = edges.iter().filter(|edge| edge.1).map(|edge| edge.0).collect();
        if !touched.is_empty() {
            self.notes.push(format!(
                "the effect touches the edge of the canvas ({}), and may be cut off there; give it \
                 a larger canvas and a transparent background",
                touched.join(", ")
            ));
        }
        self.crop = bounds;
        Ok(())
    }

    fn finish(&self, frame: &mut Frame) {
        if let Some(matte) = self.matte {
            alpha::flatten(frame, matte);
        }
        if self.options.premultiplied {
            alpha::premultiply(frame);
        }
    }
}

/// What counts as empty: clear pixels if there are any, or else the colour of most corners.
fn backdrop(frame: &Frame) -> [u8; 4] {
    let (pixels, width) = (frame.pixels(), frame.width as usize);
    if pixels.iter().any(|pixel| pixel[3] == 0) {
        return [0; 4];
    }
    let corners = [0, width - 1, pixels.len() - width, pixels.len() - 1].map(|at| pixels[at]);
    let votes = |color: &[u8; 4]| corners.iter().filter(|&corner| corner == color).count();
    corners.into_iter().max_by_key(votes).unwrap_or_default()
}

impl Clip for Prepared<'_> {
    fn info(&self) -> &ClipInfo {
        &self.info
    }

    fn play(
        &self,
        frames: &[u32],
        each: &mut dyn FnMut(u32, &mut Frame) -> Result<()>,
    ) -> Result<()> {
        self.source.play(frames, &mut |number, frame| {
            // Before the crop, so that the dither pattern is fixed to the canvas.
            self.options.pixel_art.apply(frame);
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
