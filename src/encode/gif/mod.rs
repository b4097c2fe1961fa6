//! A clip into a GIF.
//!
//! A usual encoder maps pixels to a palette, dithers them, and then compresses whatever came out.
//! This one chooses the pixels *by* compressing: each LZW code is the dictionary string that best
//! trades its length against its error from the true colours.
//!
//! `timeline` picks frames and delays, `screen` keeps what a viewer has on screen, and `container`
//! writes the file. For each frame, `painter` has `census` say what sort of picture it is, `targets`
//! what every pixel should show, `palette` which colours to use, and `symbols` and `search` which
//! codes.

mod census;
mod color;
mod container;
mod dictionary;
mod max_size;
mod nearest;
mod painter;
mod palette;
mod screen;
mod search;
mod survey;
mod symbols;
mod tally;
mod targets;
mod timeline;

use super::{
    Format, OutputOptions, Sink, Written, alpha,
    format::{Alpha, Encoder, Setting},
    prepare::Prepared,
};
use crate::{
    Error, Frame, Result,
    base::{
        clip::{Clip, ClipInfo},
        wording::flag,
    },
};
use color::Color;
use container::Container;
use screen::{Screen, Shot};
use std::collections::VecDeque;
use survey::{Shared, Survey};
use timeline::Timeline;

impl Format {
    /// An animated GIF.
    pub const GIF: Self = Self {
        name: "GIF",
        noun: "a GIF",
        extension: Some("gif"),
        takes: &[
            Setting::Quality,
            Setting::Fast,
            Setting::Colors,
            Setting::MaxSize,
            Setting::Plays,
        ],
        alpha: Alpha::OwnMatte,
        working_bytes: |info| {
            16 + u64::from(info.frames.len() > 1) * 4 * (1 + lookahead(info) as u64)
        },
        encoder: Encoder::Stream(write),
    };
}

const DEFAULT_QUALITY: u32 = 80;
/// Frames that are looked at before one is coded.
const LOOKAHEAD: usize = 6;
/// Large frames look less far ahead.
const LOOKAHEAD_PIXELS: u64 = 32 << 20;
/// One frame a day. Each eleven minutes of a frame's delay repeat it in the file.
const LEAST_FPS: f64 = 1.0 / 86_400.0;

/// How one pass over the clip is coded.
#[derive(Clone)]
struct Settings {
    /// Scales every tolerance. It is 1 at the default quality.
    loss: f32,
    /// Codes even soft shading exactly, in frames whose colours fit one table.
    exact_if_possible: bool,
    fast: bool,
    /// The only colours allowed, when the whole clip shares a palette.
    fixed: Option<Vec<Color>>,
}

/// What one pass made.
struct Attempt {
    container: Container,
    cut_soft_edges: bool,
}

fn lookahead(info: &ClipInfo) -> usize {
    ((LOOKAHEAD_PIXELS / info.pixels()) as usize).clamp(1, LOOKAHEAD)
}

fn write(clip: &Prepared, sink: &mut Sink) -> Result<Written> {
    let (fps, options) = (clip.info().fps, clip.options);
    if fps < LEAST_FPS {
        return Err(Error::input(format!(
            "a GIF needs at least one frame a day; raise {}",
            flag("--fps")
        )));
    }
    let timeline = Timeline::new(&clip.info().frames, fps);
    let mut job = Job { clip, sink, options, timeline, shared: None };
    job.shared = options.colors.map(|most| job.survey(most as usize)).transpose()?;
    let usual = if job.is_pixel_art() { 100 } else { DEFAULT_QUALITY };
    let mut notes = Vec::new();
    let attempt = match options.max_size {
        None => job.attempt(options.quality.unwrap_or(usual), u64::MAX)?,
        Some(most) => {
            let (quality, attempt) = job.best_within(most)?;
            notes.push(format!(
                "{} {quality} is the best that fits in {most} bytes",
                flag("--quality")
            ));
            attempt
        }
    };
    if fps > timeline::MOST_FPS {
        notes.push(format!(
            "a GIF plays at most 50 fps, so {fps} fps was resampled to 50, with the same duration"
        ));
    }
    if attempt.cut_soft_edges {
        notes.push(format!(
            "a GIF has no partial transparency, so soft edges were cut at half alpha; lay them \
             over the page's colour with {}, or write an .apng",
            flag("--matte")
        ));
    }
    attempt.container.finish(sink)?;
    Ok(Written { notes, ..Written::default() })
}

struct Job<'a, 'b> {
    clip: &'a dyn Clip,
    sink: &'a Sink<'b>,
    options: &'a OutputOptions,
    timeline: Timeline,
    shared: Option<Shared>,
}

impl Job<'_, '_> {
    /// Whether the options show that the frames are meant to the pixel.
    fn is_pixel_art(&self) -> bool {
        !self.options.palette.is_empty()
            || self.options.upscale > Some(1)
            || self.shared.as_ref().is_some_and(|shared| shared.is_complete)
    }

    /// Codes the clip, but stops early once the file is larger than `most` bytes.
    fn attempt(&self, quality: u32, most: u64) -> Result<Attempt> {
        let info = self.clip.info();
        let is_exact = quality == 100 && self.is_pixel_art();
        // Doubles every twelve steps, and falls to almost nothing over the last few.
        let curve = |quality: u32| libm::exp2f((100 - quality) as f32 / 12.0) - 0.97;
        let settings = Settings {
            loss: if is_exact { 0.0 } else { curve(quality) / curve(DEFAULT_QUALITY) },
            exact_if_possible: quality == 100,
            fast: self.options.fast,
            fixed: self.shared.as_ref().map(|shared| shared.table.clone()),
        };
        let lookahead = if settings.fast { 1 } else { lookahead(info) };

        let mut container = Container::new(self.sink, info, self.options.plays)?;
        let mut screen = Screen::new(info, settings);
        let mut waiting = VecDeque::<Shot>::new();
        let mut delays = self.timeline.delays.iter().copied();
        let mut cut_soft_edges = false;
        let played = self.clip.play(&self.timeline.frames, &mut |_, frame| {
            cut_soft_edges |= self.harden(frame);
            let shot = Shot::new(frame, delays.next().unwrap_or(2));
            match waiting.back_mut() {
                Some(last) if last.pixels == shot.pixels => last.extend(&shot),
                _ => waiting.push_back(shot),
            }
            if waiting.len() > lookahead {
                screen.show_first(&mut waiting, &mut container)?;
            }
            if container.size()? > most { Err(Error::interrupted()) } else { Ok(()) }
        });
        if container.size()? <= most {
            played?;
            while !waiting.is_empty() {
                screen.show_first(&mut waiting, &mut container)?;
            }
            container.flush()?;
        }
        Ok(Attempt { container, cut_soft_edges })
    }

    /// One palette for the whole clip, which takes a pass of its own.
    fn survey(&self, most: usize) -> Result<Shared> {
        let mut survey = Survey::new(self.timeline.frames.len());
        self.clip.play(&self.timeline.frames, &mut |_, frame| {
            self.harden(frame);
            survey.add(&Shot::new(frame, 0).pixels);
            Ok(())
        })?;
        Ok(survey.table(most))
    }

    /// Makes each pixel opaque or all zeros, and says whether that cut any soft edge.
    fn harden(&self, frame: &mut Frame) -> bool {
        if alpha::is_opaque(frame.pixels()) {
            return false;
        }
        let mut cut = false;
        for pixel in frame.pixels_mut() {
            cut |= !matches!(pixel[3], 0 | 255);
            *pixel = match (*pixel, self.options.matte) {
                ([.., 0], _) | ([.., ..128], None) => [0; 4],
                (_, Some(matte)) => alpha::over(*pixel, matte),
                ([r, g, b, _], None) => [r, g, b, 255],
            };
        }
        cut && self.options.matte.is_none()
    }
}
