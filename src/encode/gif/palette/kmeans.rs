//! Weighted colours into a palette.
//!
//! This is k-means, started from the last frame's palette so that colours hold still. An entry
//! costs bytes of its own, and more by thinning the dictionary, so clusters split only while that
//! pays, and merge once it no longer does.

use super::nearest::Nearest;
use crate::encode::gif::pixel::color::Color;

/// Enough for one entry to split into 255, and for those to settle.
const MOST_ROUNDS: usize = 16;
/// Strays may take one entry in this many.
const ENTRIES_TO_A_SEED: usize = 12;

#[derive(Clone, Copy)]
pub struct Sample {
    pub color: Color,
    pub weight: f32,
}

/// What a palette may have, and what its entries cost.
pub struct Budget {
    pub most: usize,
    /// The error that an entry must remove, in all and for each unit of weight that it splits.
    pub per_entry: f32,
    pub per_weight: f32,
}

/// The samples nearest to one entry, as moments about it.
#[derive(Clone, Copy, Default)]
struct Cluster {
    weight: f32,
    sum: [f32; 3],
    products: [[f32; 3]; 3],
}

impl Cluster {
    fn add(&mut self, offset: [f32; 3], weight: f32) {
        self.weight += weight;
        for i in 0..3 {
            self.sum[i] += weight * offset[i];
            (0..3).for_each(|j| self.products[i][j] += weight * offset[i] * offset[j]);
        }
    }

    fn mean(&self) -> [f32; 3] {
        self.sum.map(|sum| if self.weight > 0.0 { sum / self.weight } else { 0.0 })
    }

    /// From the mean to the mean of one half, along the longest axis, found by power iteration.
    fn half_spread(&self) -> [f32; 3] {
        let mean = self.mean();
        let covariance = [0, 1, 2].map(|i| {
            [0, 1, 2].map(|j| self.products[i][j] / self.weight.max(1e-6) - mean[i] * mean[j])
        });
        let widest = (0..3).max_by(|&i, &j| covariance[i][i].total_cmp(&covariance[j][j]));
        let (mut axis, mut variance) = (covariance[widest.unwrap_or(0)], 0.0);
        for _ in 0..3 {
            let length = dot(axis, axis).sqrt().max(1e-6);
            axis = covariance.map(|row| dot(row, axis) / length);
            variance = dot(axis, axis).sqrt();
        }
        axis.map(|part| 0.8 * part / variance.sqrt().max(1e-3))
    }
}

fn dot(a: [f32; 3], b: [f32; 3]) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn moved(color: Color, by: [f32; 3], times: f32) -> Color {
    let channels = color.channels();
    Color::nearest_to([0, 1, 2].map(|c| channels[c] as f32 + by[c] * times))
}

/// A palette being fitted. Its first `pinned` entries stay as they are.
struct Fit<'a> {
    colors: Vec<Color>,
    pinned: usize,
    samples: &'a [Sample],
    budget: &'a Budget,
}

/// A palette that starts with `pinned`, and goes on with what became of `start`.
pub fn fit(samples: &[Sample], pinned: &[Color], start: &[Color], budget: &Budget) -> Vec<Color> {
    let mut colors = [pinned, start].concat();
    colors.truncate(budget.most);
    if colors.is_empty() {
        colors.push(samples.first().map_or(Color::opaque([0; 3]), |sample| sample.color));
    }
    let mut fit = Fit { colors, pinned: pinned.len(), samples, budget };
    // A palette that suits the frame already is settled after one round.
    for _ in 0..MOST_ROUNDS {
        let clusters = fit.centre();
        if fit.reshape(&clusters) * 8 <= fit.colors.len() {
            break;
        }
    }
    fit.centre();
    fit.colors
}

/// Gives entries to the `strays` that a fitted palette missed, until none is more than `far` off.
/// In a full palette, they take the places of the entries that its `samples` miss least.
pub fn amend(
    colors: &[Color],
    pinned: usize,
    samples: &[Sample],
    strays: &[Sample],
    far: f32,
    budget: &Budget,
) -> Option<Vec<Color>> {
    let mut seeds = seeds(colors, strays, far, budget);
    if seeds.is_empty() {
        return None;
    }
    let mut fit = Fit { colors: colors.to_vec(), pinned, samples, budget };
    let room = budget.most.saturating_sub(colors.len()).min(seeds.len());
    let added = seeds.drain(..room).collect::<Vec<_>>();
    if !seeds.is_empty() {
        let (clusters, mut touched) = (fit.clusters(), vec![false; colors.len()]);
        for (_, entry, other) in fit.merges(&clusters).into_iter().rev() {
            if !touched[entry] && !touched[other] {
                let Some(seed) = seeds.pop() else { break };
                (fit.colors[entry], touched[entry], touched[other]) = (seed, true, true);
            }
        }
    }
    Some([fit.colors, added].concat())
}

/// The colours of `strays` that are worth an entry, from the farthest off.
fn seeds(colors: &[Color], strays: &[Sample], far: f32, budget: &Budget) -> Vec<Color> {
    let targets: Vec<_> = strays.iter().map(|stray| stray.color).collect();
    let entries = targets.iter().zip(Nearest::new(colors).find(&targets));
    let mut errors: Vec<_> =
        entries.map(|(color, entry)| color.distance(colors[usize::from(entry)])).collect();
    let mut seeds = Vec::new();
    for _ in 0..budget.most / ENTRIES_TO_A_SEED {
        let worst = errors.iter().zip(&targets).max().filter(|(error, _)| **error as f32 > far);
        let Some((_, &seed)) = worst else { break };
        let mut gain = 0.0;
        for (stray, error) in strays.iter().zip(&mut errors) {
            let less = stray.color.distance(seed).min(*error);
            gain += stray.weight * (*error - less) as f32;
            *error = less;
        }
        seeds.extend((gain > budget.per_entry).then_some(seed));
    }
    seeds
}

impl Fit<'_> {
    fn clusters(&self) -> Vec<Cluster> {
        let colors: Vec<_> = self.samples.iter().map(|sample| sample.color).collect();
        let entries = Nearest::new(&self.colors).find(&colors);
        let mut clusters = vec![Cluster::default(); self.colors.len()];
        for (sample, entry) in self.samples.iter().zip(entries) {
            let (color, centre) =
                (sample.color.channels(), self.colors[usize::from(entry)].channels());
            clusters[usize::from(entry)]
                .add([0, 1, 2].map(|c| (color[c] - centre[c]) as f32), sample.weight);
        }
        clusters
    }

    /// Moves each entry to the mean of its samples.
    fn centre(&mut self) -> Vec<Cluster> {
        let clusters = self.clusters();
        for (color, cluster) in self.colors.iter_mut().zip(&clusters).skip(self.pinned) {
            *color = moved(*color, cluster.mean(), 1.0);
        }
        clusters
    }

    /// The error of merging an entry into its neighbour, the entry, and the neighbour. The cheapest
    /// is last.
    fn merges(&self, clusters: &[Cluster]) -> Vec<(f32, usize, usize)> {
        let (count, budget) = (self.colors.len(), self.budget);
        let around = Nearest::new(&self.colors).ranked::<2>(&self.colors);
        let mut merges: Vec<_> = (self.pinned..count)
            .filter_map(|entry| {
                let mut others = around[entry].into_iter().take(count).map(usize::from);
                let other = others.find(|&other| other != entry)?;
                let (a, b) = (clusters[entry].weight, clusters[other].weight);
                let distance = self.colors[entry].distance(self.colors[other]) as f32;
                let loss = match other < self.pinned {
                    true => a * (distance - 2.0 * budget.per_weight),
                    false => {
                        a * b / (a + b).max(1e-6) * distance - budget.per_weight * 2.0 * a.min(b)
                    }
                };
                (a <= b || other < self.pinned).then_some((loss, entry, other))
            })
            .collect();
        merges.sort_by(|a, b| b.0.total_cmp(&a.0));
        merges
    }

    /// Merges and splits entries, and says how many it split.
    fn reshape(&mut self, clusters: &[Cluster]) -> usize {
        let (count, budget, mut merges) = (self.colors.len(), self.budget, self.merges(clusters));
        let mut splits: Vec<_> = (0..count)
            .map(|entry| {
                let (half, mean) = (clusters[entry].half_spread(), clusters[entry].mean());
                let astray = if entry < self.pinned { dot(mean, mean) } else { 0.0 };
                (
                    clusters[entry].weight * (dot(half, half) + astray - budget.per_weight),
                    entry,
                    half,
                )
            })
            .filter(|split| split.0 > budget.per_entry)
            .collect();
        splits.sort_by(|a, b| b.0.total_cmp(&a.0));

        // An entry takes part in one change a round, since its figures are stale after that.
        let mut touched = vec![false; count];
        let mut dropped = 0;
        let mut merge_under = |limit: f32, colors: &mut [Color], touched: &mut [bool]| {
            while let Some((_, entry, other)) = merges.pop_if(|merge| merge.0 < limit) {
                let is_unused = clusters[entry].weight == 0.0;
                if !touched[entry] && !colors[other].is_clear() && (is_unused || !touched[other]) {
                    (colors[entry], touched[entry]) = (Color::CLEAR, true);
                    touched[other] |= !is_unused && other >= self.pinned;
                    return true;
                }
            }
            false
        };
        while merge_under(budget.per_entry * 0.5, &mut self.colors, &mut touched) {
            dropped += 1;
        }
        for (gain, entry, half) in splits {
            if std::mem::replace(&mut touched[entry], true) {
                continue;
            }
            if self.colors.len() - dropped >= budget.most {
                if !merge_under(gain * 0.6, &mut self.colors, &mut touched) {
                    break;
                }
                dropped += 1;
            }
            let (centre, mean) = (self.colors[entry], clusters[entry].mean());
            if entry < self.pinned {
                self.colors.push(moved(
                    moved(centre, mean, 1.0),
                    half,
                    1f32.copysign(dot(half, mean)),
                ));
            } else {
                self.colors[entry] = moved(centre, half, -1.0);
                self.colors.push(moved(centre, half, 1.0));
            }
        }
        let added = self.colors.len() - count;
        self.colors.retain(|color| !color.is_clear());
        added
    }
}
