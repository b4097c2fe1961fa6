//! A clip into a GIF.
//!
//! A usual encoder maps pixels to a palette, dithers them, and then compresses whatever came out.
//! This one chooses the pixels *by* compressing: each LZW code is the dictionary string that best
//! trades its length against its error from the true colours.
//!
//! `timeline` picks frames and delays, `pass` plays them, `screen` keeps what a viewer has on
//! screen, and `container` writes the file.
//!
//! For each frame, `plan` says what its pixels should show, from a table that `palette` may have to
//! fit. Then `paint` finds the codes.

mod container;
mod max_size;
mod paint;
mod palette;
mod pass;
mod pixel;
mod plan;
mod quality;
mod screen;
mod shot;
mod timeline;

use super::{
    Format, OutputOptions, Sink, Written,
    format::{Alpha, Encoder, Setting},
    prepare::Prepared,
};
use crate::{
    Error, Result,
    base::{
        clip::{Clip, ClipInfo},
        wording::flag,
    },
};
use palette::survey::{Shared, Survey};
use quality::Quality;
use shot::Shot;
use std::cell::Cell;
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
            pass::SCREEN_BYTES
                + 8
                + u64::from(info.frames.len() > 1) * 4 * (2 + lookahead(info) as u64)
        },
        encoder: Encoder::Stream(write),
    };
}

/// Frames that are looked at before one is coded.
const LOOKAHEAD: usize = 6;
/// Large frames look less far ahead.
const LOOKAHEAD_PIXELS: u64 = 32 << 20;
/// One frame a day. Each eleven minutes of a frame's delay repeat it in the file.
const LEAST_FPS: f64 = 1.0 / 86_400.0;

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
    let has_delays = clip.delay(clip.info().frames[0]).is_some();
    let timeline = if has_delays {
        let (frames, delays) = clip.timeline(100, 2).into_iter().unzip();
        Timeline { frames, delays }
    } else {
        Timeline::new(&clip.info().frames, fps)
    };
    let is_resampled = timeline.frames.len() < clip.info().frames.len();
    let mut job =
        Job { clip, sink, options, timeline, shared: None, turns_clear: Cell::new(false) };
    job.shared = options.colors.map(|most| job.survey(most as usize)).transpose()?;
    let usual = if job.is_pixel_art() { Quality::BEST } else { Quality::DEFAULT };
    let quality = options.quality.map_or(usual, Quality);
    let mut notes = Vec::new();
    let attempt = match options.max_size {
        None => job.attempt(quality)?,
        Some(most) => {
            let attempt = job.best_within(most, quality)?;
            notes.push(job.limit(most).note(attempt.quality.0));
            attempt
        }
    };
    if has_delays && is_resampled {
        notes.push("a GIF plays at most 50 fps, so some short frames were left out, with the same duration".into());
    } else if !has_delays && fps > timeline::MOST_FPS {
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
    /// Whether a pass has met clear pixels that its first frame made no room for.
    turns_clear: Cell<bool>,
}

impl Job<'_, '_> {
    /// Whether the options show that the frames are meant to the pixel.
    fn is_pixel_art(&self) -> bool {
        !self.options.palette.is_empty()
            || self.options.upscale > Some(1)
            || self.shared.as_ref().is_some_and(|shared| shared.is_complete)
    }

    /// One palette for the whole clip, which takes a pass of its own.
    fn survey(&self, most: usize) -> Result<Shared> {
        let mut survey = Survey::new(self.timeline.frames.len());
        self.clip.play(&self.timeline.frames, &mut |_, frame| {
            survey.add(&Shot::new(frame, self.options.matte, 0, Vec::new()).pixels);
            Ok(())
        })?;
        Ok(survey.table(most))
    }
}
