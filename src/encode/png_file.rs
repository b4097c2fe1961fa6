//! One frame as a PNG file.

use super::{
    Format,
    format::{Alpha, Encoder, Setting},
    png,
};
use crate::Frame;
use std::{
    fs::File,
    io::{Read, Seek, SeekFrom},
};

impl Format {
    /// One frame as a PNG, with every pixel exact.
    pub const PNG: Self = Self {
        name: "PNG",
        noun: "a single PNG",
        extension: Some("png"),
        takes: &[Setting::Premultiplied],
        alpha: Alpha::Full,
        working_bytes: |_| 0,
        encoder: Encoder::Still { encode: png_bytes, checksum },
    };
}

impl Frame {
    /// The bytes of a PNG file, with every pixel exact. A frame of no pixels gives none.
    pub fn to_png(&self) -> Vec<u8> {
        if self.rgba.is_empty() { Vec::new() } else { png_bytes(self) }
    }
}

/// One frame as a small PNG file.
pub fn png_bytes(frame: &Frame) -> Vec<u8> {
    png::still(frame)
}

/// The Adler-32 and the CRC that end the data, before the last chunk of every whole PNG file.
fn checksum(mut file: File) -> Option<u64> {
    const END: &[u8; 12] = b"\0\0\0\0IEND\xae\x42\x60\x82";
    let mut tail = [0; 20];
    file.seek(SeekFrom::End(-20)).and_then(|_| file.read_exact(&mut tail)).ok()?;
    tail.ends_with(END).then(|| u64::from_be_bytes(tail.as_chunks().0[0]))
}
