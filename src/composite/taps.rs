//! What bloom and the blurs of filters share: a Gaussian's weights, and what lies past an edge.

/// Weights from the middle out to `reach`, which with their mirror images add up to `total`.
pub fn gaussian(variance: f32, reach: usize, total: f32) -> Vec<f32> {
    let taps: Vec<f32> =
        (0..=reach).map(|x| libm::expf(-0.5 * (x * x) as f32 / variance)).collect();
    let sum = 2.0 * taps.iter().sum::<f32>() - taps[0];
    taps.iter().map(|tap| tap * total / sum).collect()
}

/// The place within `0..count` that `at` is a mirror image of.
#[inline(always)]
pub fn mirrored(at: isize, count: usize) -> usize {
    if (at as usize) < count {
        return at as usize;
    }
    let at = at.rem_euclid(2 * count as isize) as usize;
    at.min(2 * count - 1 - at)
}
