//! The best quality whose file fits in `--max-size`, for a format that tries one at a time.

use crate::{
    Error, Result,
    base::{clip::Origin, wording::flag},
};
use std::path::Path;

/// The share of the limit that is not worth another try.
const SLACK: f64 = 0.06;
/// The logarithm of a file's size gains about this much with each step of quality.
const USUAL_SLOPE: f64 = 0.03;

/// A limit on the size of one file.
pub struct Limit<'a> {
    pub most: u64,
    /// What messages call the file, and where its frames come from.
    pub name: &'a Path,
    pub origin: Origin,
}

impl Limit<'_> {
    /// Starts at `first`, and goes no higher than `ceiling`. `attempt` gives a size and a file.
    /// Returns the file, and a note.
    pub fn best<T>(
        &self,
        first: u32,
        ceiling: u32,
        mut attempt: impl FnMut(u32) -> Result<(u64, T)>,
    ) -> Result<(T, String)> {
        let (mut fits, mut too_large, mut best) = (None, None, None);
        let (mut quality, full) = (first, self.most as f64 * (1.0 - SLACK));
        for tries in 1.. {
            let (size, file) = attempt(quality)?;
            match size <= self.most {
                true => (fits, best) = (Some((quality, size)), Some((quality, file))),
                false => too_large = Some((quality, size)),
            }
            let lowest = fits.map_or(1, |(quality, _)| quality + 1);
            let highest = too_large.map_or(ceiling, |(quality, _)| quality - 1);
            if lowest > highest || fits.is_some_and(|(_, size)| size as f64 >= full) {
                break;
            }
            quality = self.predict(fits, too_large, tries).clamp(lowest, highest);
        }
        match best {
            Some((quality, file)) => Ok((file, self.note(quality))),
            None => Err(self.too_large(too_large.map_or(0, |(_, size)| size))),
        }
    }

    /// Sizes rise unevenly, so no try is near an earlier one: from one side of the limit the steps
    /// at least double, and between two sides they keep away from both.
    fn predict(&self, below: Option<(u32, u64)>, above: Option<(u32, u64)>, tries: u32) -> u32 {
        let aim = libm::log(self.most as f64 * (1.0 - SLACK / 2.0));
        let point = |(quality, size): (u32, u64)| (f64::from(quality), libm::log(size as f64));
        let guess = match (below.map(point), above.map(point)) {
            (Some((x0, y0)), Some((x1, y1))) => {
                x0 + (x1 - x0) * ((aim - y0) / (y1 - y0)).clamp(0.25, 0.75)
            }
            (one, other) => {
                let (x, y) = one.or(other).expect("there was a try");
                x + ((aim - y).abs() / USUAL_SLOPE).max(f64::from(1 << tries)).copysign(aim - y)
            }
        };
        guess.round() as u32
    }

    pub fn note(&self, quality: u32) -> String {
        format!(
            "{} {quality} is the best found that fits in {} bytes",
            flag("--quality"),
            self.most
        )
    }

    pub fn too_large(&self, size: u64) -> Error {
        Error::input(format!(
            "{} would take {size} bytes even at {} 1, and {} is {}; {}",
            self.name.display(),
            flag("--quality"),
            flag("--max-size"),
            self.most,
            self.origin.how_to_shrink()
        ))
    }
}

#[test]
fn any_limit_that_can_be_met_is_met_in_a_few_tries_and_nearly_used_up() {
    for (slope, stair) in [(0.01, 1), (0.03, 1), (0.08, 1), (0.02, 7)] {
        let size = |quality: u32| {
            (5000.0 + 1000.0 * libm::exp(slope * f64::from(quality / stair * stair))) as u64
        };
        let mut tries = 0;
        for most in (1..=100).map(size).chain([size(1) - 1]) {
            let limit = Limit { most, name: "x".as_ref(), origin: Origin::Files };
            let found = limit.best(80, 100, |quality| {
                tries += 1;
                Ok((size(quality), size(quality)))
            });
            match found {
                Ok((found, _)) => {
                    assert!((most * 93 / 100..=most).contains(&found), "{found} of {most}")
                }
                Err(_) => assert!(most < size(1)),
            }
        }
        assert!(tries <= 5 * 101, "{tries}");
    }
}
