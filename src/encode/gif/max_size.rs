//! The best quality whose file fits in `--max-size`, in three passes at most.
//!
//! Each pass codes a few qualities side by side. The first has the worst among them, so that it
//! either fails at once or has a file in hand. The others try the quality that the sizes so far
//! predict, and one well away from it, in case the prediction is far off.

use super::{Job, pass::Attempt, quality::Quality};
use crate::{Result, encode::fit::Limit};

/// The slope of the logarithm of a file's size against [`fineness`], in the shipped scenes.
const USUAL_SLOPE: f64 = 0.3;
/// For the second pass and the third, how far from the prediction the other try lies, as a share of
/// the qualities that are open on that side. Tuned on the sizes of glow, footage and flat art.
const HEDGES: [f64; 2] = [0.25, 0.33];
/// The pixels of all the qualities that are coded side by side, which bounds memory. Two always may.
const PIXELS_AT_ONCE: u64 = 800_000;

/// What the passes so far have shown.
struct Findings {
    most: u64,
    /// From the worst quality to the best.
    sizes: Vec<(Quality, u64)>,
    /// The best that may be tried.
    ceiling: Quality,
}

impl Job<'_, '_> {
    /// Starts at `first`, and goes no higher than a quality that was asked for.
    pub(super) fn best_within(&self, most: u64, first: Quality) -> Result<Attempt> {
        let ceiling = self.options.quality.map_or(Quality::BEST, Quality);
        let slots = (PIXELS_AT_ONCE / self.clip.info().pixels()).max(2) as usize;
        let (mut findings, mut best) = (Findings { most, sizes: Vec::new(), ceiling }, None);
        for pass in 0..=HEDGES.len() {
            let tries = findings.tries(pass, first, slots);
            if tries.is_empty() {
                break;
            }
            // The size of one that is too large is of use only to a later pass.
            let give_up = if pass < HEDGES.len() { u64::MAX } else { most };
            for attempt in self.pass(&tries, give_up)? {
                findings.add(attempt.quality, attempt.container.size());
                if findings.fitting().is_some_and(|at| findings.sizes[at].0 == attempt.quality) {
                    best = Some(attempt);
                }
            }
        }
        best.ok_or_else(|| self.limit(most).too_large(findings.sizes[0].1))
    }

    pub(super) fn limit(&self, most: u64) -> Limit<'_> {
        Limit { most, name: self.sink.name(), origin: self.clip.info().origin }
    }
}

/// The logarithm of a file's size is nearly a straight line in this.
fn fineness(quality: Quality) -> f64 {
    -libm::log(f64::from(quality.loss()) + 0.1)
}

impl Findings {
    fn add(&mut self, quality: Quality, size: u64) {
        let place = self.sizes.partition_point(|&earlier| earlier < (quality, size));
        self.sizes.insert(place, (quality, size));
    }

    /// The place in `sizes` of the best that fits.
    fn fitting(&self) -> Option<usize> {
        self.sizes.iter().rposition(|&(_, size)| size <= self.most)
    }

    /// At most `slots` qualities for a pass, which counts from 0, from the best to the worst.
    fn tries(&self, pass: usize, first: Quality, slots: usize) -> Vec<Quality> {
        let wanted = match pass {
            0 => vec![first, Quality::WORST],
            _ => self.around_prediction(HEDGES[pass - 1]).unwrap_or_default(),
        };
        let mut tries = Vec::new();
        for quality in wanted {
            if tries.len() < slots && !tries.contains(&quality) {
                tries.insert(tries.partition_point(|&better| better > quality), quality);
            }
        }
        tries
    }

    /// Qualities that could be the answer, the most telling first.
    fn around_prediction(&self, hedge: f64) -> Option<Vec<Quality>> {
        let at = self.fitting()?;
        let (fits, too_large) = (self.sizes[at], self.sizes.get(at + 1).copied());
        let (low, high) = (fits.0.0, too_large.map_or(self.ceiling.0 + 1, |over| over.0.0));
        let open = low + 1..high;

        let point = |(quality, size)| (fineness(quality), libm::log(size as f64));
        let (x0, y0) = point(fits);
        let slope = too_large.map(point).map_or(USUAL_SLOPE, |(x1, y1)| (y1 - y0) / (x1 - x0));
        let limit = libm::log(self.most as f64);
        let should_fit = |&quality: &u32| y0 + slope * (fineness(Quality(quality)) - x0) <= limit;
        let guess = open.clone().rfind(should_fit).or(open.clone().min())?;

        let steps = |room: u32| ((f64::from(room) * hedge + 0.5) as u32).max(1);
        let (down, up) = (guess - steps(guess - low), guess + steps(high - guess));
        let hedges = if guess - low >= high - guess { [down, up] } else { [up, down] };
        let tries = [guess, hedges[0], hedges[1], guess + 1, guess - 1];
        Some(tries.into_iter().filter(|quality| open.contains(quality)).map(Quality).collect())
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
    fn passes_with_room_for_two_come_near_the_best_whatever_the_curve_of_sizes() {
        let curves: [fn(f64) -> f64; 5] = [
            // Confetti, glow, flat art that is exact above 40, and grain with a step.
            |quality| 330.0 + 5.6 * quality,
            |quality| 9.0 + libm::exp(quality / 25.0),
            |quality| 190.0 + 0.7 * quality.min(40.0),
            |quality| 60.0 + 2.5 * quality + if quality > 43.0 { 110.0 } else { 0.0 },
            |quality| 50.0 * libm::exp(quality / 35.0),
        ];
        for (index, curve) in curves.into_iter().enumerate() {
            let size = |quality: Quality| (1000.0 * curve(quality.0.into())) as u64;
            for best in (1..=100).map(Quality) {
                let (most, ceiling) = (size(best), Quality::BEST);
                let mut findings = Findings { most, sizes: Vec::new(), ceiling };
                for pass in 0..3 {
                    let tries = findings.tries(pass, Quality::DEFAULT, 2);
                    assert!(tries.len() <= 2);
                    tries.into_iter().for_each(|quality| findings.add(quality, size(quality)));
                }
                let (found, size) = findings.sizes[findings.fitting().unwrap()];
                // Six sizes cannot place a step, and just under it little of the limit is used.
                let is_near = match index {
                    3 => found.0 + 16 >= best.0,
                    _ => found.0 + 9 >= best.0 && size >= most * 85 / 100,
                };
                assert!(is_near, "curve {index}: {found:?} for {best:?}");
            }
        }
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
