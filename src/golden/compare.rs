//! Two frames into a measure of how they differ, and a picture of where.
//!
//! Alpha is compared as a channel of its own, never flattened away. Colour that cannot be seen,
//! under an alpha of zero, does not count.

use crate::{Error, Frame, Result, base::color::srgb_to_linear};
use serde::Serialize;
use std::{array::from_fn, fmt, str::FromStr, sync::LazyLock};
use xxhash_rust::xxh3::Xxh3;

/// How far frames may differ and still match. The default allows nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tolerance {
    /// A pixel is forgiven if no channel is off by more than this.
    pub levels: Levels,
    /// A pixel is forgiven if it looks no more different than this.
    pub delta_e: Option<f32>,
    /// The unforgiven pixels that a frame may have.
    pub pixels: Allowance,
}

/// Levels out of 255, for red, green, blue and alpha.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Levels(pub [u8; 4]);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Allowance {
    Count(u64),
    Percent(f64),
}

impl Default for Allowance {
    fn default() -> Self {
        Self::Count(0)
    }
}

impl FromStr for Levels {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text
            .split(',')
            .map(|n| n.trim().parse::<u8>())
            .collect::<Result<Vec<_>, _>>()
            .as_deref()
        {
            Ok(&[all]) => Ok(Self([all; 4])),
            Ok(&[r, g, b, a]) => Ok(Self([r, g, b, a])),
            _ => Err("give one whole number from 0 to 255, or four as R,G,B,A"),
        }
    }
}

impl FromStr for Allowance {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let allowance = match text.strip_suffix('%') {
            Some(share) => {
                share.parse().ok().filter(|p| (0.0..=100.0).contains(p)).map(Self::Percent)
            }
            None => text.parse().ok().map(Self::Count),
        };
        allowance.ok_or("give a count such as 20, or a share from 0% to 100% such as 0.1%")
    }
}

impl Tolerance {
    pub fn is_exact(&self) -> bool {
        self.levels.0 == [0; 4]
            && self.delta_e.is_none_or(|most| most == 0.0)
            && self.allowed(u64::MAX) == 0
    }

    fn allowed(&self, pixels: u64) -> u64 {
        match self.pixels {
            Allowance::Count(count) => count,
            // The nudge keeps 29% of 100 from rounding down to 28.
            Allowance::Percent(share) => (share * pixels as f64 / 100.0 + 1e-9) as u64,
        }
    }

    fn forgives(&self, a: [u8; 4], b: [u8; 4]) -> bool {
        gaps(a, b).into_iter().zip(self.levels.0).all(|(gap, most)| gap <= most)
            || self.delta_e.is_some_and(|most| delta_e(a, b) <= most)
    }
}

impl fmt::Display for Tolerance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_exact() {
            return f.write_str("an exact match");
        }
        match self.pixels {
            Allowance::Count(count) => write!(f, "at most {}", super::count(count, "pixel"))?,
            Allowance::Percent(share) => write!(f, "at most {share}% of pixels")?,
        }
        match self.levels.0 {
            [r, g, b, a] if [g, b, a] == [r; 3] => write!(f, " off by more than {r} of 255")?,
            [r, g, b, a] => write!(f, " off by more than {r},{g},{b},{a} of 255")?,
        }
        self.delta_e.map_or(Ok(()), |most| write!(f, " and by a delta E over {most}"))
    }
}

/// How two frames of one size differ.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// Pixels that differ at all.
    pub pixels: u64,
    /// Those of them that the tolerance does not forgive.
    pub unforgiven: u64,
    /// Pixels in each frame.
    pub total_pixels: u64,
    /// The largest difference in any channel.
    pub largest: u8,
    /// The first pixel with that difference, as x and y.
    pub at: [u32; 2],
    /// That pixel in the frame that was expected.
    pub expected: [u8; 4],
    /// That pixel in the other frame.
    pub actual: [u8; 4],
    /// The first column and row that differ.
    pub top_left: [u32; 2],
    /// The last column and row that differ.
    pub bottom_right: [u32; 2],
}

impl Frame {
    /// How `actual` differs from this frame, or `None` if no channel of any pixel is off by more
    /// than `tolerance`, of 255. The colour of a fully clear pixel does not count.
    ///
    /// Frames of two sizes are an error.
    pub fn compare(&self, actual: &Self, tolerance: u8) -> Result<Option<Difference>> {
        let [a, b] = [self, actual].map(|frame| format!("{}x{}", frame.width, frame.height));
        if a != b {
            return Err(Error::input(format!("cannot compare a frame of {a} with one of {b}")));
        }
        let tolerance = Tolerance { levels: Levels([tolerance; 4]), ..Tolerance::default() };
        Ok(Difference::between(self, actual, &tolerance).filter(|found| found.exceeds(&tolerance)))
    }
}

impl Difference {
    /// `None` if the frames, which have one size, show the same.
    pub(crate) fn between(expected: &Frame, actual: &Frame, tolerance: &Tolerance) -> Option<Self> {
        if expected.rgba == actual.rgba {
            return None;
        }
        let total_pixels = expected.pixels().len() as u64;
        let mut found = Self { total_pixels, top_left: [u32::MAX; 2], ..Self::default() };
        for (index, (&a, &b)) in (0u32..).zip(expected.pixels().iter().zip(actual.pixels())) {
            if visible(a) == visible(b) {
                continue;
            }
            let at = [index % expected.width, index / expected.width];
            found.pixels += 1;
            found.unforgiven += u64::from(!tolerance.forgives(a, b));
            found.top_left = from_fn(|k| found.top_left[k].min(at[k]));
            found.bottom_right = from_fn(|k| found.bottom_right[k].max(at[k]));
            let largest = gaps(a, b).into_iter().fold(0, u8::max);
            if largest > found.largest {
                found = Self { largest, at, expected: a, actual: b, ..found };
            }
        }
        (found.pixels > 0).then_some(found)
    }

    pub(crate) fn exceeds(&self, tolerance: &Tolerance) -> bool {
        self.unforgiven > tolerance.allowed(self.total_pixels)
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            pixels,
            total_pixels,
            largest,
            at: [x, y],
            top_left: min,
            bottom_right: max,
            ..
        } = self;
        // Two significant digits, so that one pixel in millions never reads as 0%.
        let share = 100.0 * *pixels as f64 / *total_pixels as f64;
        let digits = (1.0 - libm::log10(share).floor()).max(0.0) as usize;
        let verb = if *pixels == 1 { "differs" } else { "differ" };
        write!(f, "{} of {total_pixels} {verb} ", super::count(*pixels, "pixel"))?;
        write!(f, "({share:.digits$}%)")?;
        if self.unforgiven < *pixels {
            write!(f, ", {} beyond the tolerance", self.unforgiven)?;
        }
        if *pixels > 1 {
            write!(f, ", from ({}, {}) to ({}, {})", min[0], min[1], max[0], max[1])?;
        }
        let [expected, actual] = [self.expected, self.actual].map(u32::from_be_bytes);
        write!(f, "; the largest difference is {largest} of 255, at ({x}, {y}): ")?;
        write!(f, "#{expected:08x} became #{actual:08x}")
    }
}

/// The expected frame in dim grey, with unforgiven pixels in the colour of their [`heat`] and
/// forgiven ones in blue.
pub fn diff_picture(expected: &Frame, actual: &Frame, tolerance: &Tolerance) -> Frame {
    let mut picture = Frame::clear(expected.width, expected.height);
    let pairs = expected.pixels().iter().zip(actual.pixels());
    for (out, (&a, &b)) in picture.pixels_mut().iter_mut().zip(pairs) {
        *out = match gaps(a, b).into_iter().fold(0, u8::max) {
            0 => {
                let [r, g, b, alpha] = a.map(u32::from);
                let grey = ((r + 2 * g + b) * alpha / (255 * 12)) as u8;
                [grey, grey, grey, 255]
            }
            _ if tolerance.forgives(a, b) => FORGIVEN,
            gap => heat(gap),
        };
    }
    picture
}

pub const FORGIVEN: [u8; 4] = [40, 110, 255, 255];

/// From dark red for one level, through orange at 64, to yellow.
pub fn heat(gap: u8) -> [u8; 4] {
    [(112 + u32::from(gap) * 143 / 64).min(255) as u8, gap, 0, 255]
}

/// XXH3-64 of the RGBA bytes, with clear pixels as zeros. Manifests store it, so it cannot change.
pub fn pixel_hash(frame: &Frame) -> u64 {
    let (mut hasher, mut block) = (Xxh3::new(), [[0; 4]; 1024]);
    for pixels in frame.pixels().chunks(block.len()) {
        block.iter_mut().zip(pixels).for_each(|(out, &pixel)| *out = visible(pixel));
        hasher.update(block[..pixels.len()].as_flattened());
    }
    hasher.digest()
}

fn visible(pixel: [u8; 4]) -> [u8; 4] {
    if pixel[3] == 0 { [0; 4] } else { pixel }
}

fn gaps(a: [u8; 4], b: [u8; 4]) -> [u8; 4] {
    from_fn(|k| if k < 3 && a[3].min(b[3]) == 0 { 0 } else { a[k].abs_diff(b[k]) })
}

/// The distance in Oklab, times 100: the larger of that over black and that over white.
fn delta_e(a: [u8; 4], b: [u8; 4]) -> f32 {
    let over = |page| {
        let (a, b) = (oklab(a, page), oklab(b, page));
        100.0 * (0..3).map(|k| (a[k] - b[k]) * (a[k] - b[k])).sum::<f32>().sqrt()
    };
    over(0).max(over(255))
}

/// Björn Ottosson's space, of `pixel` as a browser lays it over the grey level `page`.
fn oklab(pixel: [u8; 4], page: usize) -> [f32; 3] {
    const CONES: [[f32; 3]; 3] = [
        [0.412_221_46, 0.536_332_55, 0.051_445_995],
        [0.211_903_5, 0.680_699_5, 0.107_396_96],
        [0.088_302_46, 0.281_718_85, 0.629_978_7],
    ];
    const LAB: [[f32; 3]; 3] = [
        [0.210_454_26, 0.793_617_8, -0.004_072_047],
        [1.977_998_5, -2.428_592_2, 0.450_593_7],
        [0.025_904_037, 0.782_771_77, -0.808_675_77],
    ];
    static LIGHT: LazyLock<[f32; 256]> =
        LazyLock::new(|| from_fn(|level| srgb_to_linear(level as f32 / 255.0)));
    let times = |m: [[f32; 3]; 3], v: [f32; 3]| m.map(|r| r[0] * v[0] + r[1] * v[1] + r[2] * v[2]);
    let [r, g, b, alpha] = pixel.map(usize::from);
    let light = [r, g, b].map(|level| LIGHT[(level * alpha + page * (255 - alpha) + 127) / 255]);
    times(LAB, times(CONES, light).map(libm::cbrtf))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(pixels: &[[u8; 4]]) -> Frame {
        Frame { width: pixels.len() as u32, height: 1, rgba: pixels.concat() }
    }

    #[test]
    fn oklab_gives_the_values_of_css_color_4() {
        let red = oklab([255, 0, 0, 255], 0);
        assert!((0..3).all(|k| (red[k] - [0.62796, 0.22486, 0.12585][k]).abs() < 1e-4), "{red:?}");
        assert!((delta_e([0, 0, 0, 255], [255; 4]) - 100.0).abs() < 0.01);
        assert!(delta_e([255; 4], [0; 4]) > 99.0 && delta_e([0, 0, 0, 255], [0; 4]) > 99.0);
    }

    #[test]
    fn the_hash_is_xxh3_of_the_visible_bytes() {
        let plain = xxhash_rust::xxh3::xxh3_64(&[0, 0, 0, 0, 1, 2, 3, 4].repeat(700));
        assert_eq!(pixel_hash(&row(&[[9, 9, 9, 0], [1, 2, 3, 4]].repeat(700))), plain);
    }

    #[test]
    fn one_pixel_in_a_million_is_not_printed_as_zero_percent() {
        let expected = row(&vec![[7, 7, 7, 255]; 1_000_000]);
        let mut actual = expected.clone();
        actual.pixels_mut()[12][1] = 8;
        assert_eq!(
            Difference::between(&expected, &actual, &Tolerance::default()).unwrap().to_string(),
            "1 pixel of 1000000 differs (0.00010%); the largest difference is 1 of 255, \
             at (12, 0): #070707ff became #070807ff"
        );
    }

    #[test]
    fn the_diff_picture_tells_forgiven_pixels_from_others() {
        let expected = row(&[[240, 240, 240, 255]; 3]);
        let actual = row(&[[240, 240, 240, 255], [242, 240, 240, 255], [240, 40, 240, 255]]);
        let tolerance = Tolerance { levels: Levels([2; 4]), ..Tolerance::default() };
        assert_eq!(
            diff_picture(&expected, &actual, &tolerance).pixels(),
            [[80, 80, 80, 255], [40, 110, 255, 255], [255, 200, 0, 255]]
        );
    }
}
