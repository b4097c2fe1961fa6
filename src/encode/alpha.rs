//! What outputs do with a frame's straight alpha.

use crate::Frame;

/// How far colours spread from visible pixels: enough for bilinear filtering of three mip levels.
const BLEED_REACH: u8 = 8;

pub fn is_opaque(pixels: &[[u8; 4]]) -> bool {
    pixels
        .chunks(1024)
        .all(|run| run.iter().fold(!0, |all, &p| all & u32::from_le_bytes(p)) >> 24 == 255)
}

/// `pixel` laid over `matte`, on the coded values, as a browser does it.
pub fn over([r, g, b, alpha]: [u8; 4], matte: [u8; 3]) -> [u8; 4] {
    let alpha = u16::from(alpha);
    let mix = |top: u8, under: u8| {
        ((u16::from(top) * alpha + u16::from(under) * (255 - alpha) + 127) / 255) as u8
    };
    [mix(r, matte[0]), mix(g, matte[1]), mix(b, matte[2]), 255]
}

pub fn flatten(frame: &mut Frame, matte: [u8; 3]) {
    if !is_opaque(frame.pixels()) {
        frame.pixels_mut().iter_mut().for_each(|pixel| *pixel = over(*pixel, matte));
    }
}

pub fn premultiply(frame: &mut Frame) {
    for pixel in frame.pixels_mut() {
        let [r, g, b, _] = over(*pixel, [0; 3]);
        *pixel = [r, g, b, pixel[3]];
    }
}

/// Gives clear pixels the colour of the visible ones near them, so that filtering, which mixes
/// colours without regard to alpha, draws no dark edge.
///
/// Those out of reach get the frame's mean colour, which serves the smallest mip levels and
/// compresses to nothing.
pub fn bleed(frame: &mut Frame) {
    const UNREACHED: u8 = u8::MAX;
    let (width, height) = (frame.width as usize, frame.height as usize);
    let pixels = frame.pixels_mut();
    if is_opaque(pixels) {
        return;
    }
    let around = |at: usize| {
        let (x, y) = (at % width, at / width);
        let columns = x.saturating_sub(1)..(x + 2).min(width);
        (y.saturating_sub(1)..(y + 2).min(height))
            .flat_map(move |y| columns.clone().map(move |x| y * width + x))
    };
    let far = mean(pixels.iter().copied().filter(|pixel| pixel[3] > 0));
    let mut reached: Vec<u8> =
        pixels.iter().map(|pixel| if pixel[3] > 0 { 0 } else { UNREACHED }).collect();
    let is_on_edge = |&at: &usize| reached[at] == 0 && around(at).any(|near| reached[near] > 0);
    let mut front: Vec<usize> = (0..pixels.len()).filter(is_on_edge).collect();
    pixels.iter_mut().filter(|pixel| pixel[3] == 0).for_each(|pixel| *pixel = far);
    for wave in 1..=BLEED_REACH {
        let mut next = Vec::new();
        for at in front.iter().flat_map(|&at| around(at)) {
            if reached[at] == UNREACHED {
                reached[at] = wave;
                pixels[at] = mean(around(at).filter(|&n| reached[n] < wave).map(|n| pixels[n]));
                next.push(at);
            }
        }
        front = next;
    }
}

/// A clear pixel of the mean colour. Faint pixels count less, as their colours are coarse.
fn mean(pixels: impl Iterator<Item = [u8; 4]>) -> [u8; 4] {
    let (mut sums, mut total) = ([0; 3], 0);
    for pixel in pixels {
        let weight = u64::from(pixel[3].max(1));
        (0..3).for_each(|c| sums[c] += weight * u64::from(pixel[c]));
        total += weight;
    }
    let [r, g, b] = sums.map(|sum| ((sum + total / 2) / total.max(1)) as u8);
    [r, g, b, 0]
}
