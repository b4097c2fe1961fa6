//! Sums over what the search chose, for refitting the palette and steering the tolerance.

use super::{
    color::Color,
    targets::{RESTING, Site, UNIT},
};

/// What the search did with the sites that were not firm.
pub struct Tally {
    /// By symbol, the weighted sums of the targets' channels, and the weight.
    sums: Box<[[u64; 4]; 256]>,
    /// The sites that have not come to rest, and their error.
    moving: u64,
    error: u64,
}

impl Default for Tally {
    fn default() -> Self {
        Self { sums: Box::new([[0; 4]; 256]), moving: 0, error: 0 }
    }
}

impl Tally {
    #[inline(always)]
    pub fn add(&mut self, site: &Site, shown: Color) {
        let [r, g, b] = site.target.channels();
        let sums = self.sums[usize::from(site.symbol)].iter_mut();
        sums.zip([r, g, b, 1]).for_each(|(sum, n)| *sum += (n * i32::from(site.weight)) as u64);
        let moves = u64::from(site.weight < RESTING * UNIT);
        self.moving += moves;
        self.error += moves * site.target.distance(shown) as u64;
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

    /// Moves each colour after the `pinned` to the mean of the sites that were painted with it.
    pub fn refit(&self, table: &mut [Color], pinned: usize) {
        for (color, &[r, g, b, weight]) in table.iter_mut().zip(self.sums.iter()).skip(pinned) {
            if weight > 0 && !color.is_clear() {
                *color = Color::opaque([r, g, b].map(|sum| ((sum + weight / 2) / weight) as i32));
            }
        }
    }
}
