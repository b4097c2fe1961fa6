//! The loops over a picture's pixels: to 8-bit RGBA, the right way up, and to another size.
//!
//! They give the image crate's results to the bit. They are here so that a release build need not
//! optimise that crate, which takes longer than any other.

use image::{DynamicImage, RgbaImage, imageops, metadata::Orientation};
use std::ops::Range;

pub fn rgba8(image: DynamicImage) -> RgbaImage {
    let channels = image.color().channel_count();
    let rgba = match image.as_flat_samples_u16() {
        Some(deep) => {
            let narrow = |&level: &u16| ((u32::from(level) + 128) / 257) as u8;
            spread(&deep.samples.iter().map(narrow).collect::<Vec<_>>(), channels)
        }
        None if channels < 4 && image.color().bytes_per_pixel() == channels => {
            spread(image.as_bytes(), channels)
        }
        None => return image.into_rgba8(),
    };
    RgbaImage::from_raw(image.width(), image.height(), rgba).expect("four bytes a pixel")
}

fn spread(samples: &[u8], channels: u8) -> Vec<u8> {
    let pixels: Vec<[u8; 4]> = match channels {
        1 => samples.iter().map(|&grey| [grey, grey, grey, 255]).collect(),
        2 => samples.as_chunks().0.iter().map(|&[grey, a]| [grey, grey, grey, a]).collect(),
        3 => samples.as_chunks().0.iter().map(|&[r, g, b]| [r, g, b, 255]).collect(),
        _ => return samples.to_vec(),
    };
    pixels.into_flattened()
}

pub fn upright(mut image: RgbaImage, orientation: Orientation) -> RgbaImage {
    use Orientation::*;
    if matches!(orientation, Rotate90 | Rotate90FlipH | Rotate270 | Rotate270FlipH) {
        image = imageops::rotate90(&image);
    }
    if matches!(orientation, FlipHorizontal | Rotate180 | Rotate90FlipH | Rotate270) {
        imageops::flip_horizontal_in_place(&mut image);
    }
    if matches!(orientation, FlipVertical | Rotate180 | Rotate270 | Rotate270FlipH) {
        imageops::flip_vertical_in_place(&mut image);
    }
    image
}

/// With a triangle filter, which needs none of the platform's maths. Values are from 0 to 1.
pub fn resized(pixels: Vec<[f32; 4]>, from: [usize; 2], to: [usize; 2]) -> Vec<[f32; 4]> {
    if from == to {
        return pixels;
    }
    let columns: Vec<_> = (0..to[0]).map(|x| taps(x, from[0], to[0])).collect();
    let (mut line, mut out) = (vec![0.0; 4 * from[0]], Vec::with_capacity(to[0] * to[1]));
    for y in 0..to[1] {
        let (rows, weights) = taps(y, from[1], to[1]);
        line.fill(0.0);
        for (row, weight) in rows.zip(weights) {
            let row = pixels[row * from[0]..].as_flattened();
            line.iter_mut().zip(row).for_each(|(sum, value)| *sum += value * weight);
        }
        out.extend(columns.iter().map(|(span, weights)| {
            let mut sum = [0.0_f32; 4];
            for (pixel, weight) in line.as_chunks::<4>().0[span.clone()].iter().zip(weights) {
                sum = [0, 1, 2, 3].map(|channel| sum[channel] + pixel[channel] * weight);
            }
            sum.map(|value| value.clamp(0.0, 1.0))
        }));
    }
    out
}

/// Along one axis, the old pixels that make a new one, and their weights.
fn taps(index: usize, from: usize, to: usize) -> (Range<usize>, Vec<f32>) {
    let ratio = from as f32 / to as f32;
    let (centre, reach) = ((index as f32 + 0.5) * ratio, ratio.max(1.0));
    let first = ((centre - reach) as usize).min(from - 1);
    let span = first..((centre + reach).ceil() as usize).clamp(first + 1, from);
    let weight = |at: usize| (1.0 - ((at as f32 - (centre - 0.5)) / reach).abs()).max(0.0);
    let sum: f32 = span.clone().map(weight).sum();
    (span.clone(), span.map(|at| weight(at) / sum).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use image::{ImageBuffer, Rgba, Rgba32FImage};

    fn noise(width: u32, height: u32) -> DynamicImage {
        let pixel = |x: u32, y: u32| {
            Rgba([1, 3, 40_503, 7].map(|odd: u32| (x + y * width).wrapping_mul(odd) as u16))
        };
        ImageBuffer::from_fn(width, height, pixel).into()
    }

    #[test]
    fn every_level_of_every_layout_converts_as_in_the_image_crate() {
        let all = noise(256, 256);
        let levels = || all.as_flat_samples_u16().unwrap().samples;
        let grey = levels().iter().step_by(4).copied().collect();
        let layouts: [DynamicImage; 9] = [
            ImageBuffer::<image::Luma<u16>, Vec<_>>::from_raw(256, 256, grey).unwrap().into(),
            all.to_luma8().into(),
            all.to_luma_alpha8().into(),
            all.to_luma_alpha16().into(),
            all.to_rgb8().into(),
            all.to_rgb16().into(),
            all.to_rgba8().into(),
            all.to_rgb32f().into(),
            all.clone(),
        ];
        for image in layouts {
            assert!(rgba8(image.clone()) == image.to_rgba8(), "{:?}", image.color());
        }
    }

    #[test]
    fn every_orientation_turns_as_in_the_image_crate() {
        for orientation in (1..=8).filter_map(Orientation::from_exif) {
            let mut image = DynamicImage::from(noise(5, 3).to_rgba8());
            let turned = upright(image.to_rgba8(), orientation);
            image.apply_orientation(orientation);
            assert_eq!(turned, image.to_rgba8(), "{orientation:?}");
        }
    }

    #[test]
    fn any_resizing_has_the_bits_of_the_image_crates() {
        let sizes = [[1, 1], [2, 7], [13, 7], [13, 40], [64, 48], [101, 3], [333, 77]];
        for ([width, height], to) in sizes.iter().flat_map(|&from| sizes.map(|to| (from, to))) {
            let image: Rgba32FImage = noise(width, height).to_rgba32f();
            let expected = imageops::resize(&image, to[0], to[1], imageops::FilterType::Triangle);
            let [from, to] = [[width, height], to].map(|size| size.map(|side| side as usize));
            let ours = resized(image.as_chunks().0.to_vec(), from, to);
            assert!(ours.as_flattened() == expected.as_raw(), "{from:?} to {to:?}");
        }
    }
}
