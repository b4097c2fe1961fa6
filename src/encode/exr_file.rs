//! One frame as an OpenEXR file: linear light in half floats, with associated alpha.

use super::{
    Format, OutputOptions,
    format::{Alpha, Encoder},
    still::{self, Coder},
};
use crate::{
    Error, ErrorKind, Result,
    base::float_frame::{FloatFrame, Transfer},
};
use exr::prelude::{
    Encoding, Image, SpecificChannels, Vec2, WritableImage, f16, {Blocks, Compression, LineOrder},
};
use std::{
    fs::File,
    io::{BufReader, Cursor},
};

impl Format {
    /// One frame as OpenEXR: linear light, with what is above white kept.
    pub const EXR: Self = Self {
        name: "EXR",
        noun: "a single EXR",
        extension: Some("exr"),
        takes: &[],
        alpha: Alpha::Full,
        working_bytes: |_| 24,
        encoder: Encoder::Still { coder: |_| Coder::Floats(Transfer::Linear, encode), checksum },
    };
}

fn encode(frame: &FloatFrame, _: &OutputOptions) -> Result<Vec<u8>> {
    let width = frame.width as usize;
    let pixel = |Vec2(x, y): Vec2<usize>| {
        let half = |value: f32| f16::from_f32(value.min(f16::MAX.to_f32()));
        let [r, g, b, a] = frame.pixels[y * width + x].map(half);
        (r, g, b, a)
    };
    let encoding = Encoding {
        compression: Compression::ZIP16,
        blocks: Blocks::ScanLines,
        line_order: LineOrder::Increasing,
    };
    let size = (width, frame.height as usize);
    let image = Image::from_encoded_channels(size, encoding, SpecificChannels::rgba(pixel));
    let mut bytes = Cursor::new(Vec::new());
    let written = image.write().to_unbuffered(&mut bytes);
    written.map_err(|cause| Error::new(ErrorKind::Io, format!("cannot make an EXR: {cause}")))?;
    Ok(bytes.into_inner())
}

/// The format has no checksum, and no mark at its end. A whole file has all its blocks.
fn checksum(file: File) -> Option<u64> {
    let blocks = exr::block::read(BufReader::new(&file), true).ok()?.all_chunks(true).ok()?;
    blocks.into_iter().try_for_each(|block| block.map(drop)).ok()?;
    still::hash(file)
}
