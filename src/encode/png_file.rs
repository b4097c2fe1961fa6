//! One frame as a PNG file.

use super::{
    Format, OutputOptions,
    format::{Alpha, Encoder, Setting},
    png_bytes,
    still::Coder,
};
use crate::{
    Error, ErrorKind, Frame, Result,
    base::float_frame::{FloatFrame, Transfer, straight},
};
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
        takes: &[Setting::Premultiplied, Setting::BitDepth],
        alpha: Alpha::Full,
        working_bytes: |_| 0,
        encoder: Encoder::Still { coder, checksum },
    };
}

impl Frame {
    /// The bytes of a PNG file, with every pixel exact. A frame of no pixels gives none.
    pub fn to_png(&self) -> Vec<u8> {
        if self.rgba.is_empty() { Vec::new() } else { png_bytes(self) }
    }
}

fn coder(options: &OutputOptions) -> Coder {
    match options.bit_depth {
        Some(16) => Coder::Floats(Transfer::Display, sixteen_bits),
        _ => Coder::Bytes(|frame, _| Ok(png_bytes(frame))),
    }
}

/// Through the png crate, since our own compressor knows only pixels of four bytes.
fn sixteen_bits(frame: &FloatFrame, options: &OutputOptions) -> Result<Vec<u8>> {
    let color = if frame.is_opaque() { ::png::ColorType::Rgb } else { ::png::ColorType::Rgba };
    let mut samples = Vec::with_capacity(frame.pixels.len() * 2 * color.samples());
    for &pixel in &frame.pixels {
        let pixel = if options.is_premultiplied() { pixel } else { straight(pixel) };
        let levels = pixel.map(|value| ((value * 65_535.0 + 0.5) as u16).to_be_bytes());
        samples.extend_from_slice(levels[..color.samples()].as_flattened());
    }
    let mut bytes = Vec::new();
    let mut encoder = ::png::Encoder::new(&mut bytes, frame.width, frame.height);
    encoder.set_color(color);
    encoder.set_depth(::png::BitDepth::Sixteen);
    // There is little to find in the noise of the low bytes.
    encoder.set_deflate_compression(::png::DeflateCompression::Level(3));
    let written = encoder.write_header().and_then(|mut writer| {
        writer.write_image_data(&samples)?;
        writer.finish()
    });
    written.map_err(|cause| Error::new(ErrorKind::Io, format!("cannot make a PNG: {cause}")))?;
    Ok(bytes)
}

/// The Adler-32 and the CRC that end the data, before the last chunk of every whole PNG file.
fn checksum(mut file: File) -> Option<u64> {
    const END: &[u8; 12] = b"\0\0\0\0IEND\xae\x42\x60\x82";
    let mut tail = [0; 20];
    file.seek(SeekFrom::End(-20)).and_then(|_| file.read_exact(&mut tail)).ok()?;
    tail.ends_with(END).then(|| u64::from_be_bytes(tail.as_chunks().0[0]))
}
