//! What each pixel of a frame should show, and how much an error there matters.
//!
//! A pixel that is painted now may stay on screen for many frames. So it aims at the mean of the
//! frames that it could serve, and its error counts once for each of them.

use super::{census::ColorSet, color::Color};
use crate::{base::simd, encode::rect::Rect};
use rayon::prelude::*;

/// The weight of a pixel that is seen for one frame.
pub const UNIT: u16 = 16;
/// Multiplies the weight of a pixel that is the same four frames on.
pub const RESTING: u16 = 8;
/// In 256ths, the chance that a pixel which hardly changes is left as it is for one more frame.
const STAYS: i32 = 215;
/// Stands for the weight of a pixel that must be as exact as the palette allows.
pub const FIRM: u16 = 0;

/// One pixel's part in the search.
#[derive(Clone, Copy, Default)]
pub struct Site {
    pub target: Color,
    /// What the transparent index would show.
    pub shown: Color,
    pub weight: u16,
    /// The least error that the palette or the screen allows.
    pub least: u16,
    /// The symbol of a firm site. For any other, the nearest entry, until the search has chosen.
    pub symbol: u8,
    /// The error of the pixel above, which this one makes up for in part.
    pub above: [i8; 3],
}

/// A frame in its context. All slices are whole frames.
pub struct Moment<'a> {
    pub width: usize,
    pub now: &'a [Color],
    pub before: &'a [Color],
    pub ahead: Vec<&'a [Color]>,
    pub shown: &'a [Color],
    /// How many equal frames this one stands for.
    pub repeats: u32,
}

impl Moment<'_> {
    /// Sites that are all firm. Still pixels within `near` of the screen stay as they are.
    pub fn firm_sites(&self, rect: Rect, near: i32, sites: &mut Vec<Site>) {
        sites.resize(rect.area(), Site::default());
        for (sites, row) in sites.chunks_mut(rect.width).zip(rect.rows(self.width)) {
            let pixels =
                self.now[row.clone()].iter().zip(&self.before[row.clone()]).zip(&self.shown[row]);
            for (site, ((&now, &before), &shown)) in sites.iter_mut().zip(pixels) {
                let is_held = now != shown && now == before && now.distance(shown) <= near;
                *site =
                    Site { target: if is_held { shown } else { now }, shown, ..Site::default() };
            }
        }
    }

    /// Sites that are firm where the picture is still, clear, or one of `fills`.
    pub fn sites(
        &self,
        rect: Rect,
        fills: &ColorSet,
        tolerance: f32,
        near: i32,
        sites: &mut Vec<Site>,
    ) {
        const ROWS_IN_A_JOB: usize = 32;
        // A change this large means that the pixel will be painted again.
        let reach = (tolerance / 10.0) as i32 + 1;
        sites.resize(rect.area(), Site::default());
        sites.par_chunks_mut(rect.width * ROWS_IN_A_JOB).enumerate().for_each(|(job, sites)| {
            let mut future = Future::new(rect.width);
            let rows = rect.rows(self.width).skip(job * ROWS_IN_A_JOB);
            for (sites, row) in sites.chunks_mut(rect.width).zip(rows) {
                let (now, before, shown) =
                    (&self.now[row.clone()], &self.before[row.clone()], &self.shown[row.clone()]);
                simd::widest(
                    #[inline(always)]
                    || {
                        future.start(self.repeats.min(8) as i32);
                        for ahead in &self.ahead {
                            future.add(now, &ahead[row.clone()], reach);
                        }
                        future.finish(now);
                        if let Some(later) = self.ahead.get(3).or(self.ahead.last()) {
                            future.settle(now, &later[row.clone()]);
                        }
                        future.hold_still(now, before, shown, near);
                    },
                );
                let aims = future.targets.iter().zip(&future.weights);
                for ((site, (&target, &weight)), (&now, &shown)) in
                    sites.iter_mut().zip(aims).zip(now.iter().zip(shown))
                {
                    let is_fill = weight != FIRM && (now.is_clear() || fills.index(now).is_some());
                    let (target, weight) = if is_fill { (now, FIRM) } else { (target, weight) };
                    *site = Site { target, shown, weight, ..Site::default() };
                }
            }
        });
    }
}

/// For one row, sums over the frames ahead. Shares are in 256ths.
struct Future {
    /// The chance that what is painted now is still there.
    lasts: Vec<i32>,
    total: Vec<i32>,
    /// Of the change in each channel.
    drift: [Vec<i32>; 3],
    targets: Vec<Color>,
    weights: Vec<u16>,
}

impl Future {
    fn new(width: usize) -> Self {
        let row = || vec![0; width];
        Self {
            lasts: row(),
            total: row(),
            drift: [row(), row(), row()],
            targets: vec![Color::CLEAR; width],
            weights: vec![0; width],
        }
    }

    #[inline(always)]
    fn start(&mut self, repeats: i32) {
        self.lasts.fill(256);
        self.total.fill(256 * repeats);
        self.drift.iter_mut().for_each(|channel| channel.fill(0));
    }

    #[inline(always)]
    fn add(&mut self, now: &[Color], ahead: &[Color], reach: i32) {
        let width = now.len();
        let slope = (STAYS << 8) / reach;
        let (ahead, lasts, total) =
            (&ahead[..width], &mut self.lasts[..width], &mut self.total[..width]);
        let [red, green, blue] = self.drift.each_mut().map(|channel| &mut channel[..width]);
        for x in 0..width {
            let chance = ((reach - now[x].distance(ahead[x])).max(0) * slope) >> 8;
            let share = (lasts[x] * chance) >> 8;
            let (from, to) = (now[x].channels(), ahead[x].channels());
            lasts[x] = share;
            total[x] += share;
            red[x] += share * (to[0] - from[0]);
            green[x] += share * (to[1] - from[1]);
            blue[x] += share * (to[2] - from[2]);
        }
    }

    #[inline(always)]
    fn finish(&mut self, now: &[Color]) {
        let width = now.len();
        let (total, targets, weights) =
            (&self.total[..width], &mut self.targets[..width], &mut self.weights[..width]);
        let [red, green, blue] = self.drift.each_ref().map(|channel| &channel[..width]);
        for x in 0..width {
            // Adding 2^23 rounds to a whole number and leaves it in the low bits.
            let mean = |level: i32, drift: i32| {
                (level as f32 + drift as f32 / total[x] as f32 + 8_388_608.0).to_bits() as i32 & 255
            };
            let [r, g, b] = now[x].channels();
            targets[x] = Color::opaque([mean(r, red[x]), mean(g, green[x]), mean(b, blue[x])]);
            weights[x] = (total[x] / (256 / i32::from(UNIT))) as u16;
        }
    }

    /// A pixel that has come to rest will be held as it is painted now, so an error would stay as dirt.
    #[inline(always)]
    fn settle(&mut self, now: &[Color], later: &[Color]) {
        for (weight, (now, later)) in self.weights.iter_mut().zip(now.iter().zip(later)) {
            *weight *= if now == later { RESTING } else { 1 };
        }
    }

    /// Where nothing moved and the screen is near enough, any change would be flicker.
    #[inline(always)]
    fn hold_still(&mut self, now: &[Color], before: &[Color], shown: &[Color], near: i32) {
        let width = now.len();
        let (before, shown) = (&before[..width], &shown[..width]);
        let (targets, weights) = (&mut self.targets[..width], &mut self.weights[..width]);
        for x in 0..width {
            let is_held = (now[x] == before[x]) & (now[x].distance(shown[x]) <= near);
            targets[x] = if is_held { shown[x] } else { targets[x] };
            weights[x] = if is_held { FIRM } else { weights[x] };
        }
    }
}
