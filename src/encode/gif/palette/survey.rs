//! A whole clip into one colour table, for `--colors`.

use super::kmeans::{self, Budget, Sample};
use crate::encode::gif::{
    pixel::{color::Color, table::Table},
    plan::census::{self, ColorSet},
};

/// The colours of a whole clip, in bounded memory.
pub struct Survey {
    samples: Vec<Sample>,
    per_frame: usize,
    /// Until there are too many.
    colors: Option<ColorSet>,
    backdrop: Option<Color>,
    has_clear: bool,
}

impl Survey {
    pub fn new(frames: usize) -> Self {
        let (per_frame, colors) = ((100_000 / frames).max(1), Some(ColorSet::default()));
        Self { samples: Vec::new(), per_frame, colors, backdrop: None, has_clear: false }
    }

    pub fn add(&mut self, pixels: &[Color]) {
        self.colors.take_if(|colors| !colors.add(pixels));
        self.has_clear |= pixels.contains(&Color::CLEAR);
        self.backdrop = self.backdrop.or_else(|| census::backdrop(pixels));
        let effect: Vec<_> =
            pixels.iter().filter(|&&p| !p.is_clear() && Some(p) != self.backdrop).collect();
        let step = (effect.len() / self.per_frame) | 1;
        let picked = effect.iter().skip(self.samples.len() % step).step_by(step);
        self.samples.extend(picked.map(|&&color| Sample { color, weight: step as f32 }));
    }

    /// At most `most` entries, of which the last may be the transparent one.
    pub fn table(&self, most: usize) -> Shared {
        let room = most - usize::from(self.has_clear);
        let all = self.colors.as_ref().filter(|all| (1..=room).contains(&all.colors().len()));
        let mut table = all.map_or_else(Vec::new, |all| all.colors().to_vec());
        if all.is_none() {
            // Leaving pixels as they are is worth an entry, unless entries are very few.
            let most = if most > 8 { most - 1 } else { room };
            let pinned = self.backdrop.filter(|_| most > 1);
            let (pinned, budget) =
                (pinned.as_slice(), Budget { most, per_entry: 0.0, per_weight: 0.0 });
            for _ in 0..6 {
                table = kmeans::fit(
                    &self.samples,
                    pinned,
                    table.get(pinned.len()..).unwrap_or(&[]),
                    &budget,
                );
            }
        }
        Shared { table: Table::new(&table, table.len() < most), is_complete: all.is_some() }
    }
}

/// A colour table for every frame.
pub struct Shared {
    pub table: Table,
    /// Whether it has every colour of the clip.
    pub is_complete: bool,
}
