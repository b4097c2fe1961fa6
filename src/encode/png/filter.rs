//! Pixels into the filtered rows that PNG compresses.

use super::Channels;
use crate::base::simd;

/// What each byte is predicted from. The values are the format's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filter {
    None = 0,
    Sub = 1,
    Up = 2,
    Paeth = 4,
}

/// Rows that each start with their filter's byte.
pub struct Rows {
    pub bytes: Vec<u8>,
    /// Bytes in a row, that one included.
    pub stride: usize,
    /// Bytes in a pixel.
    pub step: usize,
}

impl Filter {
    /// What a byte that is no part of a match tends to cost.
    pub fn usual_literal_bits(self) -> u32 {
        if self == Self::None { 7 } else { 4 }
    }

    /// The first row does not look up, so the result can follow any other rows.
    pub fn apply(self, pixels: &[[u8; 4]], width: usize, channels: Channels) -> Rows {
        let step = channels as usize;
        let stride = 1 + width * step;
        let mut bytes = vec![0; stride * (pixels.len() / width)];
        // Each has a pixel of zeros on its left, and a spare byte for packing on its right.
        let (mut row, mut above) = (vec![0; step + stride], vec![0; step + stride]);
        simd::widest(
            #[inline(always)]
            || {
                for (y, (out, pixels)) in
                    bytes.chunks_mut(stride).zip(pixels.chunks(width)).enumerate()
                {
                    pack(pixels, channels, &mut row[step..]);
                    let filter = if y == 0 && self != Self::None { Self::Sub } else { self };
                    out[0] = filter as u8;
                    filter.row(&row, &above, step, &mut out[1..]);
                    std::mem::swap(&mut row, &mut above);
                }
            },
        );
        Rows { bytes, stride, step }
    }

    #[inline(always)]
    fn row(self, row: &[u8], above: &[u8], step: usize, out: &mut [u8]) {
        let length = out.len();
        let (here, left) = (&row[step..][..length], &row[..length]);
        let (up, corner) = (&above[step..][..length], &above[..length]);
        match self {
            Self::None => out.copy_from_slice(here),
            Self::Sub | Self::Up => {
                let guess = if self == Self::Sub { left } else { up };
                for i in 0..length {
                    out[i] = here[i].wrapping_sub(guess[i]);
                }
            }
            Self::Paeth => {
                for i in 0..length {
                    out[i] = here[i].wrapping_sub(paeth(left[i], up[i], corner[i]));
                }
            }
        }
    }
}

#[inline(always)]
fn pack(pixels: &[[u8; 4]], channels: Channels, out: &mut [u8]) {
    if channels == Channels::Rgba {
        return out[..pixels.len() * 4].copy_from_slice(pixels.as_flattened());
    }
    for (out, pixel) in out.as_chunks_mut::<3>().0.iter_mut().zip(pixels) {
        (out[0], out[1], out[2]) = (pixel[0], pixel[1], pixel[2]);
    }
}

#[inline(always)]
fn paeth(left: u8, up: u8, corner: u8) -> u8 {
    let (down, across) = (i16::from(left) - i16::from(corner), i16::from(up) - i16::from(corner));
    let (to_left, to_up, to_corner) = (across.abs(), down.abs(), (across + down).abs());
    let other = if to_up <= to_corner { up } else { corner };
    if to_left <= to_up.min(to_corner) { left } else { other }
}
