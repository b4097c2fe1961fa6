//! The best quality whose file fits in `--max-size`, in three passes at most.
//!
//! The first pass measures the clip. The second tries the quality that its size predicts, and if
//! that is far off, one halfway there. The third codes the few qualities around a better prediction
//! side by side, so that it need not be exact.

use super::{Job, pass::Attempt, quality::Quality};
use crate::{Error, Result, base::wording::flag, encode::fit::Limit};
use std::collections::BTreeSet;

/// The slope of the logarithm of a file's size against [`coarseness`]: as the shipped scenes have
/// it, and the limits of what is believed of two measurements.
const USUAL_SLOPE: f64 = -0.3;
const SLOPES: [f64; 2] = [-2.0, -0.01];
/// The pixels of all the qualities that are coded side by side, which bounds memory. Two always may.
const PIXELS_AT_ONCE: u64 = 800_000;

/// What the passes so far have shown.
struct Findings {
    most: u64,
    sizes: Vec<(Quality, u64)>,
    /// The best that fits.
    best: Option<Attempt>,
    /// The best that may.
    ceiling: u32,
}

impl Job<'_, '_> {
    /// Starts at `first`, and goes no higher than a quality that was asked for.
    pub(super) fn best_within(&self, most: u64, first: Quality) -> Result<Attempt> {
        let ceiling = self.options.quality.unwrap_or(Quality::BEST.0);
        let mut findings = Findings { most, sizes: Vec::new(), best: None, ceiling };
        findings.add(self.attempt(first)?);
        let tries = findings.second_tries();
        if !tries.is_empty() {
            self.pass(&tries, u64::MAX)?.into_iter().for_each(|one| findings.add(one));
        }
        let tries =
            findings.last_tries((PIXELS_AT_ONCE / self.clip.info().pixels()).max(2) as usize);
        if !tries.is_empty() {
            self.pass(&tries, most)?.into_iter().for_each(|one| findings.add(one));
        }
        let least = findings.sizes.iter().min().map_or(0, |&(_, size)| size);
        findings.best.ok_or_else(|| self.too_large(least, most))
    }

    fn too_large(&self, size: u64, most: u64) -> Error {
        let or = match self.options.colors {
            // --colors is refused beside --palette.
            None if self.options.palette.is_empty() => format!(", or try {}", flag("--colors")),
            Some(3..) => format!(", or lower {}", flag("--colors")),
            _ => String::new(),
        };
        self.limit(most).too_large(size, &or)
    }

    pub(super) fn limit(&self, most: u64) -> Limit<'_> {
        Limit { most, name: self.sink.name(), origin: self.clip.info().origin }
    }
}

/// The logarithm of a file's size is nearly a straight line in this.
fn coarseness(quality: Quality) -> f64 {
    libm::log(f64::from(quality.loss()) + 0.1)
}

impl Findings {
    fn add(&mut self, attempt: Attempt) {
        let (quality, size) = (attempt.quality, attempt.container.size());
        self.sizes.push((quality, size));
        if size > self.most {
            self.ceiling = self.ceiling.min(quality.0 - 1);
        } else if quality.0 >= self.floor() {
            self.best = Some(attempt);
        }
    }

    /// The worst quality that would be a gain.
    fn floor(&self) -> u32 {
        self.best.as_ref().map_or(Quality::WORST.0, |best| best.quality.0 + 1)
    }

    /// The best of the open qualities that is expected to fit, or else the worst of them.
    fn predict(&self) -> Option<u32> {
        let point =
            |&(quality, size): &(Quality, u64)| (coarseness(quality), libm::log(size as f64));
        // The line goes through the measurements on either side of the limit, or the nearest two.
        let mut sizes = self.sizes.clone();
        sizes.sort();
        let over = sizes.iter().position(|&(_, size)| size > self.most).unwrap_or(sizes.len());
        let upper = over.max(1).min(sizes.len() - 1);
        let ((x0, y0), (x1, y1)) = (point(&sizes[upper.saturating_sub(1)]), point(&sizes[upper]));
        let slope = if x0 == x1 { USUAL_SLOPE } else { (y1 - y0) / (x1 - x0) };
        let (slope, limit) = (slope.clamp(SLOPES[0], SLOPES[1]), libm::log(self.most as f64));
        let fits = |&quality: &u32| y1 + slope * (coarseness(Quality(quality)) - x1) <= limit;
        let open = self.floor()..=self.ceiling;
        open.clone().rfind(fits).or(open.min())
    }

    fn second_tries(&self) -> Vec<Quality> {
        let Some(guess) = self.predict() else { return Vec::new() };
        // While nothing fits, it aims low: one file in hand spares the last pass a fallback.
        let margin = if self.best.is_none() { self.doubt(guess) } else { 0 };
        let (first, guess) = (self.sizes[0].0.0, guess.saturating_sub(margin).max(self.floor()));
        self.open(
            [guess].into_iter().chain((first.abs_diff(guess) > 6).then(|| first.midpoint(guess))),
            2,
        )
    }

    /// The steps by which `guess` may be off: the more, the farther it is from any measurement.
    fn doubt(&self, guess: u32) -> u32 {
        1 + self.sizes.iter().map(|(known, _)| known.0.abs_diff(guess)).min().unwrap_or(0) / 6
    }

    fn last_tries(&self, most: usize) -> Vec<Quality> {
        let Some(guess) = self.predict() else { return Vec::new() };
        let doubt = self.doubt(guess);
        let around = [guess, guess.saturating_sub(doubt), (guess + doubt).min(self.ceiling)];
        // In case all those are too large.
        let fallback = guess - (guess - self.floor()) / 2;
        let last_resort = self.best.is_none().then_some(Quality::WORST.0);
        self.open(last_resort.into_iter().chain(around).chain([fallback]), most)
    }

    /// The first `most` of `tries` that could be the answer, from the best to the worst.
    fn open(&self, tries: impl Iterator<Item = u32>, most: usize) -> Vec<Quality> {
        let mut open = BTreeSet::new();
        for quality in tries.filter(|quality| (self.floor()..=self.ceiling).contains(quality)) {
            if open.len() < most {
                open.insert(Quality(quality));
            }
        }
        open.into_iter().rev().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::{Findings, Quality};
    use crate::{
        Format, Frame, OutputOptions, Result,
        base::clip::{Clip, ClipInfo, Origin},
        encode::encode,
    };
    use std::cell::Cell;

    /// Drifting waves, which count how often they are played.
    struct Waves(ClipInfo, Cell<u32>);

    impl Clip for Waves {
        fn info(&self) -> &ClipInfo {
            &self.0
        }

        fn play(
            &self,
            frames: &[u32],
            each: &mut dyn FnMut(u32, &mut Frame) -> Result<()>,
        ) -> Result<()> {
            self.1.set(self.1.get() + 1);
            frames.iter().try_for_each(|&n| {
                let mut frame = Frame::clear(self.0.width, self.0.height);
                for (at, pixel) in (0..).zip(frame.pixels_mut()) {
                    let (x, y) = (at % self.0.width + 2 * n, at / self.0.width + n);
                    let wave = |phase: u32| (phase % 400).abs_diff(200) as u8;
                    *pixel = [wave(x * y / 5), wave(7 * x + y), wave(y * y / 3), 255];
                }
                each(n, &mut frame)
            })
        }
    }

    #[test]
    fn a_pass_with_room_for_two_keeps_the_prediction_and_the_last_resort() {
        let sizes = vec![(Quality(80), 9000), (Quality(60), 6000)];
        let findings = Findings { most: 3000, sizes, best: None, ceiling: 59 };
        assert_eq!(findings.last_tries(5).len(), 5);
        assert_eq!(findings.last_tries(2), [Quality(findings.predict().unwrap()), Quality::WORST]);
    }

    #[test]
    fn any_limit_takes_three_passes_at_most_and_is_nearly_used_up() {
        let info = ClipInfo {
            name: "waves".into(),
            width: 64,
            height: 48,
            fps: 25.0,
            frames: (0..6).collect(),
            length: 6,
            seed: None,
            origin: Origin::Files,
        };
        let clip = Waves(info, Cell::new(0));
        let size = |quality, max_size| {
            clip.1.set(0);
            let options = OutputOptions { quality, max_size, ..OutputOptions::default() };
            let written = encode(&clip, Format::GIF, &options, &mut Vec::new());
            assert!(clip.1.get() <= 3, "{} passes for {max_size:?}", clip.1.get());
            written.ok().map(|written| written.bytes)
        };
        for quality in [1, 20, 45, 70, 85, 100] {
            let most = size(Some(quality), None).unwrap();
            let found = size(None, Some(most)).expect("a quality is known to fit");
            assert!((most * 9 / 10..=most).contains(&found), "{found} of {most}");
        }
        assert_eq!(size(None, Some(500)), None);
    }
}
