//! Any two pictures, animations or folders into a verdict: which frame is compared with which.

use super::{
    compare::Tolerance,
    count,
    inputs::Input,
    names::{Namesakes, lost_frame},
    verdict::Verdict,
};
use crate::{Error, Frame, Result};
use std::{ops::Range, path::Path};

/// Files that a verdict names for one reason.
const MOST_NAMED: usize = 20;
/// Seconds by which two clips' times may differ: a GIF rounds to hundredths, and a WebP to
/// thousandths.
const ROUNDING: f64 = 0.0056;
/// Seconds for which viewers show a frame whose delay is zero.
const NO_DELAY: f64 = 0.1;

#[derive(Clone, Copy, Debug)]
pub enum Pairing {
    /// In order; or by name, for folders whose names are no sequence.
    Plain,
    /// By when they are shown. `fps` is the rate of frames that have no delays.
    ByTime { fps: f64 },
}

/// Compares frame by frame. Between frames it asks `go_on`, whose error ends the run.
pub fn compare_files(
    expected: &Path,
    actual: &Path,
    pairing: Pairing,
    tolerance: &Tolerance,
    go_on: &dyn Fn() -> Result<()>,
) -> Result<Verdict> {
    let verdict = Verdict::new(&format!("{} against {}", actual.display(), expected.display()));
    let mut comparison = Comparison { verdict, tolerance, go_on, retimed: None };
    let mut inputs = [Input::open(expected)?, Input::open(actual)?];
    if inputs.iter().all(|input| input.path.is_dir() && input.files.is_empty()) {
        let (expected, actual) = (expected.display(), actual.display());
        return Err(Error::input(format!(
            "there are no frames in {expected} or {actual}; a folder needs PNG files"
        )));
    }
    let files = inputs.each_ref().map(|input| input.files.clone());
    let names = Namesakes::new(&files[0], &files[1]);
    match pairing {
        Pairing::ByTime { fps } => comparison.by_time(inputs, fps)?,
        Pairing::Plain if names.decide() => {
            comparison.by_name(&names)?;
            let [a, b] = &files;
            if let Some(frame) = lost_frame(a, b).or_else(|| lost_frame(b, a)) {
                comparison.verdict.messages.push(format!(
                    "{} has {} frames, and {} has {}; the first that is lost is frame {frame}",
                    expected.display(),
                    a.len(),
                    actual.display(),
                    b.len()
                ));
            }
        }
        Pairing::Plain => {
            comparison.in_order(&mut inputs)?;
            if inputs[0].count != inputs[1].count && !names.pairs.is_empty() {
                comparison.name_lone_files(&names, 1);
            } else if names.are_strangers() {
                let note = "the folders have no name in common, so their files are paired in order";
                comparison.verdict.messages.push(note.into());
            }
            if let Some([a, b]) = names.first_unlike.filter(|_| !names.pairs.is_empty()) {
                comparison.verdict.messages.push(format!(
                    "the folders are numbered sequences, so their files are paired in order and \
                     not by name: {} with {}",
                    a.display(),
                    b.display()
                ));
            }
        }
    }
    comparison.verdict.messages.extend(comparison.retimed);
    Ok(comparison.verdict)
}

struct Comparison<'a> {
    verdict: Verdict,
    tolerance: &'a Tolerance,
    go_on: &'a dyn Fn() -> Result<()>,
    /// A note on the first frame whose delays differ.
    retimed: Option<String>,
}

impl Comparison<'_> {
    /// Judges the next pair of frames. Gives its number if it is the first that differs.
    fn judge(&mut self, expected: &Frame, actual: &Frame) -> Option<u32> {
        let frame = self.verdict.frames;
        self.verdict.compare(frame, expected, actual, self.tolerance);
        self.verdict.frames += 1;
        (self.verdict.differing_frames == [frame]).then_some(frame)
    }

    fn in_order(&mut self, [a, b]: &mut [Input; 2]) -> Result<()> {
        loop {
            (self.go_on)()?;
            let (expected, actual) = match (a.next_frame()?, b.next_frame()?) {
                (None, None) => break,
                (Some(expected), Some(actual)) => (expected, actual),
                _ => continue,
            };
            let delays = expected.delay.zip(actual.delay);
            if let Some((a, b)) = delays.filter(|(a, b)| a.abs_diff(*b).as_millis() >= 1) {
                let (frame, [a, b]) = (self.verdict.frames, [a, b].map(|d| d.as_secs_f64() * 1e3));
                self.retimed.get_or_insert_with(|| format!(
                    "the timing differs, which counts only with --by-time: frame {frame} lasts {a:.0} ms and {b:.0} ms"
                ));
            }
            if let Some(frame) = self.judge(&expected.frame, &actual.frame)
                && let Some((a, b)) = a.file().zip(b.file())
            {
                self.name_pair(frame, [a, b]);
            }
        }
        if a.count != b.count {
            let (expected, actual) = (a.path.display(), b.path.display());
            let frames = count(a.count, "frame");
            self.verdict.fail(format!(
                "the frame counts differ: {expected} has {frames}, and {actual} has {}",
                b.count
            ));
            if (a.is_timed || b.is_timed) && a.count.min(b.count) > 0 {
                let hint = "an animation may hold a frame in place of repeating it; --by-time \
                            compares what is shown at each moment";
                self.verdict.messages.push(hint.into());
            }
        }
        Ok(())
    }

    fn by_name(&mut self, names: &Namesakes) -> Result<()> {
        let mut differing = 0;
        for &[a, b] in &names.pairs {
            let known = self.verdict.differing_frames.len();
            self.in_order(&mut [Input::open(a)?, Input::open(b)?])?;
            if let Some(&frame) = self.verdict.differing_frames.get(known) {
                differing += 1;
                if differing <= MOST_NAMED {
                    self.name_pair(frame, [a, b]);
                }
            }
        }
        if names.lone.iter().any(|lone| !lone.is_empty()) {
            let [a, b] = names.lone.each_ref().map(|lone| lone.len() + names.pairs.len());
            self.verdict.fail(format!(
                "the folders have {a} and {b} files, and {} in common",
                count(names.pairs.len() as u64, "name")
            ));
            self.name_lone_files(names, MOST_NAMED);
        }
        Ok(())
    }

    fn by_time(&mut self, inputs: [Input; 2], fps: f64) -> Result<()> {
        let [mut a, mut b] = inputs.map(|input| Player { input, fps, frame: None, span: 0.0..0.0 });
        a.advance()?;
        b.advance()?;
        while a.frame.is_some() || b.frame.is_some() {
            (self.go_on)()?;
            if let Some((expected, actual)) = a.frame.as_ref().zip(b.frame.as_ref())
                && a.meets(&b)
                && let Some(frame) = self.judge(expected, actual)
            {
                self.verdict.messages.push(format!(
                    "frame {frame} is at {:.3} s: {}, and {}",
                    a.span.start.max(b.span.start),
                    a.place(),
                    b.place()
                ));
            }
            let is_a_next = b.frame.is_none() || (a.frame.is_some() && a.span.end <= b.span.end);
            if is_a_next { a.advance()? } else { b.advance()? }
        }
        let is_past =
            |a: &Player, b: &Player| a.span.end > b.span.end + ROUNDING || a.middle() >= b.span.end;
        if is_past(&a, &b) || is_past(&b, &a) {
            let (expected, actual) = (a.input.path.display(), b.input.path.display());
            let rate = (!a.input.is_timed || !b.input.is_timed)
                .then(|| format!("; frames with no delays are taken at --fps {fps}"));
            self.verdict.fail(format!(
                "the lengths differ: {expected} lasts {:.3} s, and {actual} {:.3} s{}",
                a.span.end,
                b.span.end,
                rate.unwrap_or_default()
            ));
        }
        Ok(())
    }

    fn name_pair(&mut self, frame: u32, [a, b]: [&Path; 2]) {
        self.verdict.messages.push(format!("frame {frame} is {} and {}", a.display(), b.display()));
    }

    fn name_lone_files(&mut self, names: &Namesakes, most: usize) {
        for file in names.lone.iter().flat_map(|lone| lone.iter().take(most)) {
            let message = format!("{} has no namesake in the other folder", file.display());
            self.verdict.messages.push(message);
        }
    }
}

/// An input with a clock.
struct Player {
    input: Input,
    fps: f64,
    /// `None` after the last.
    frame: Option<Frame>,
    /// The seconds in which that frame, or the last, is shown.
    span: Range<f64>,
}

impl Player {
    fn advance(&mut self) -> Result<()> {
        self.frame = self.input.next_frame()?.map(|shown| {
            let seconds = match shown.delay {
                None => 1.0 / self.fps,
                Some(delay) if delay.is_zero() => NO_DELAY,
                Some(delay) => delay.as_secs_f64(),
            };
            self.span = self.span.end..self.span.end + seconds;
            shown.frame
        });
        Ok(())
    }

    fn middle(&self) -> f64 {
        self.span.start.midpoint(self.span.end)
    }

    /// Whether two frames are shown together for longer than rounding explains. A frame that is
    /// briefer than that meets the one in its middle, so that none goes unjudged.
    fn meets(&self, other: &Self) -> bool {
        let together = self.span.end.min(other.span.end) - self.span.start.max(other.span.start);
        together > ROUNDING
            || self.span.contains(&other.middle())
            || other.span.contains(&self.middle())
    }

    fn place(&self) -> String {
        match self.input.file() {
            Some(file) => file.display().to_string(),
            None => format!("frame {} of {}", self.input.count - 1, self.input.path.display()),
        }
    }
}
