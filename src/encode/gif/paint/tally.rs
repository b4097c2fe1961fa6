//! Sums over what the search chose, for refitting the palette and steering the tolerance.

use super::band::Band;
use crate::{
    base::simd,
    encode::gif::pixel::{
        color::Color,
        lanes::{self, LANES, Lookup},
        weight::{Weight, Weights},
    },
};
use fearless_simd::prelude::*;

/// What the search did with the free pixels.
pub struct Tally {
    /// By symbol, the weighted sums of the targets' channels, and the weight.
    sums: Box<[[u64; 4]; 256]>,
    /// The pixels that have not come to rest, and their error.
    moving: u64,
    error: u64,
}

impl Default for Tally {
    fn default() -> Self {
        Self { sums: Box::new([[0; 4]; 256]), moving: 0, error: 0 }
    }
}

impl Tally {
    pub fn of(band: &Band, table: &Lookup, chosen: &[u8]) -> Self {
        let mut tally = Self::default();
        let keep = band.keep.map_or(-1, i32::from);
        simd::dispatch!(simd::level(), simd => {
            for at in (0..chosen.len()).step_by(LANES) {
                let weights = Weights::load(simd, &band.weights[at..]);
                let free = weights.are_free();
                if !free.any_true() {
                    continue;
                }
                let seen = lanes::paint(table, &chosen[at..], lanes::load(simd, &band.shown[at..]));
                let error = lanes::distance(seen, lanes::load(simd, &band.targets[at..]));
                let moves = free & !weights.are_above(Weight::MOST_MOVING);
                tally.moving += u64::from(moves.to_bitmask().count_ones());
                tally.error += simd::total(moves.select(error, simd::splat(simd, 0.0))) as u64;
                let painted = free & lanes::load_bytes(simd, &chosen[at..]).simd_ne(keep);
                let shares = weights.shares(band.lasting);
                for lane in lanes::ones(painted.to_bitmask()) {
                    tally.add(chosen[at + lane], band.targets[at + lane], shares[lane] as u64);
                }
            }
        });
        tally
    }

    #[inline(always)]
    fn add(&mut self, symbol: u8, target: Color, weight: u64) {
        let [r, g, b] = target.channels();
        for (sum, level) in self.sums[usize::from(symbol)].iter_mut().zip([r, g, b, 1]) {
            *sum += level as u64 * weight;
        }
    }

    pub fn moving(&self) -> u64 {
        self.moving
    }

    /// Squared, and summed over channels.
    pub fn mean_error(&self) -> Option<f32> {
        (self.moving > 0).then(|| self.error as f32 / self.moving as f32)
    }

    pub fn merge(mut self, other: Self) -> Self {
        let sums = self.sums.as_flattened_mut().iter_mut();
        sums.zip(other.sums.as_flattened()).for_each(|(sum, more)| *sum += more);
        Self { moving: self.moving + other.moving, error: self.error + other.error, ..self }
    }

    /// Moves each colour after the `pinned` to the mean of the pixels that were painted with it.
    pub fn refit(&self, table: &mut [Color], pinned: usize) {
        for (color, &[r, g, b, weight]) in table.iter_mut().zip(self.sums.iter()).skip(pinned) {
            if weight > 0 {
                *color = Color::opaque([r, g, b].map(|sum| ((sum + weight / 2) / weight) as i32));
            }
        }
    }
}
