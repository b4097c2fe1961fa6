//! The best quality whose file fits in `--max-size`.

use super::{Attempt, Job};
use crate::{Error, Result, base::wording::flag};

impl Job<'_, '_> {
    /// Bisects on quality, up to the one asked for.
    pub(super) fn best_within(&self, most: u64) -> Result<(u32, Attempt)> {
        let (mut fits, mut too_large) = (None, self.options.quality.unwrap_or(100) + 1);
        let mut quality = too_large - 1;
        loop {
            // The last try runs to the end, so that the message can say by how much it failed.
            let attempt = self.attempt(quality, if quality == 1 { u64::MAX } else { most })?;
            match attempt.container.size()? {
                size if size <= most => fits = Some((quality, attempt)),
                size if quality == 1 => {
                    let or = match self.options.colors {
                        // --colors is refused beside --palette.
                        None if self.options.palette.is_empty() => {
                            format!(", or try {}", flag("--colors"))
                        }
                        Some(3..) => format!(", or lower {}", flag("--colors")),
                        _ => String::new(),
                    };
                    return Err(Error::input(format!(
                        "{} would take {size} bytes even at {} 1, and {} is {most}; \
                         {}{or}",
                        self.sink.name().display(),
                        flag("--quality"),
                        flag("--max-size"),
                        self.clip.info().origin.how_to_shrink()
                    )));
                }
                _ => too_large = quality,
            }
            let floor = fits.as_ref().map_or(0, |fit| fit.0);
            if let Some(best) = fits.take_if(|_| floor + 1 == too_large) {
                return Ok(best);
            }
            quality = floor.midpoint(too_large);
        }
    }
}
