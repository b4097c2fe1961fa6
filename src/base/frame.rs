//! One finished picture.

use super::{limits, picture};
use crate::{Error, Result};
use std::fmt;

/// A picture as 8-bit sRGB with straight alpha, in rows from the top.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Frame {
    pub(crate) width: u32,
    pub(crate) height: u32,
    pub(crate) rgba: Vec<u8>,
}

impl Frame {
    /// A picture of your own, laid out as [`rgba`](Self::rgba) gives it.
    pub fn new(width: u32, height: u32, rgba: Vec<u8>) -> Result<Self> {
        let (most, bytes) = (limits::SIDE, u128::from(width) * u128::from(height) * 4);
        let why = if width.min(height) == 0 || width.max(height) > most {
            format!("each side must be from 1 to the limit of {most}")
        } else if rgba.len() as u128 != bytes {
            format!("it takes {bytes} bytes, not {}", rgba.len())
        } else {
            return Ok(Self { width, height, rgba });
        };
        Err(Error::input(format!("cannot make a frame of {width}x{height}: {why}")))
    }

    /// Reads a PNG, JPEG, GIF, WebP, TIFF or SVG file from its bytes. An animation gives its first
    /// frame.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        picture::decode(bytes, "the image".as_ref(), u64::from(limits::SIDE).pow(2))
    }

    /// A fully clear frame.
    pub(crate) fn clear(width: u32, height: u32) -> Self {
        Self { width, height, rgba: vec![0; width as usize * height as usize * 4] }
    }

    /// Width in pixels.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// Height in pixels.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// Four bytes a pixel: red, green, blue and alpha.
    pub fn rgba(&self) -> &[u8] {
        &self.rgba
    }

    /// The same bytes, with no copy.
    pub fn into_rgba(self) -> Vec<u8> {
        self.rgba
    }

    pub(crate) fn pixels(&self) -> &[[u8; 4]] {
        self.rgba.as_chunks().0
    }

    pub(crate) fn pixels_mut(&mut self) -> &mut [[u8; 4]] {
        self.rgba.as_chunks_mut().0
    }
}

impl fmt::Debug for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Frame({}x{})", self.width, self.height)
    }
}
