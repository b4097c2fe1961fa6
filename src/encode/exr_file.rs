//! One frame as an OpenEXR file: linear light in half floats, with associated alpha.

use super::{
    Format, OutputOptions,
    format::{Alpha, Encoder},
    still::Coder,
};
use crate::{
    Error, ErrorKind, Result,
    base::float_frame::{FloatFrame, Transfer},
};
use exr::prelude::{
    Blocks, Compression, Encoding, Image, LineOrder, SpecificChannels, Vec2, WritableImage, f16,
};
use std::{
    fs::File,
    io::{Cursor, Read},
};
use xxhash_rust::xxh3::xxh3_64;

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
    let written = image.write().to_buffered(&mut bytes);
    written.map_err(|cause| Error::new(ErrorKind::Io, format!("cannot make an EXR: {cause}")))?;
    Ok(bytes.into_inner())
}

/// The format has no checksum, and no mark at its end. A whole file ends with its last block.
fn checksum(mut file: File) -> Option<u64> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).ok()?;
    (end_of_blocks(&bytes)? == bytes.len()).then(|| xxh3_64(&bytes))
}

/// For a file as `encode` writes it: attributes, a table of where each block starts, and the blocks.
/// The crate's reader could tell too, but would bring a parser for every kind of attribute.
fn end_of_blocks(file: &[u8]) -> Option<usize> {
    const MAGIC_AND_VERSION: usize = 8;
    let after_text = |at: usize| Some(at + file.get(at..)?.iter().position(|&byte| byte == 0)? + 1);
    let after_sized = |at: usize| {
        let size = u32::from_le_bytes(*file.get(at..)?.first_chunk()?);
        (at + 4).checked_add(size as usize).filter(|&end| end <= file.len())
    };
    let mut at = MAGIC_AND_VERSION;
    while *file.get(at)? != 0 {
        // A name, a type and a value.
        at = after_sized(after_text(after_text(at)?)?)?;
    }
    let table = at + 1;
    let start_of = |entry: &[u8; 8]| usize::try_from(u64::from_le_bytes(*entry)).ok();
    let first = start_of(file[table..].first_chunk()?)?;
    // A block is the number of its first row, and its data.
    let mut starts = file.get(table..first)?.as_chunks().0.iter().map(start_of);
    starts.try_fold(first, |end, start| after_sized(start.filter(|&start| start == end)? + 4))
}

#[test]
fn a_file_that_is_cut_anywhere_or_zeroed_is_not_whole() {
    let frame = FloatFrame { width: 3, height: 40, pixels: vec![[0.5; 4]; 120] };
    let mut file = encode(&frame, &OutputOptions::default()).unwrap();
    let whole = file.len();
    assert_eq!(end_of_blocks(&file), Some(whole));
    for length in (0..whole).rev() {
        assert_eq!(end_of_blocks(&file[..length]), None, "{length} bytes");
    }
    file[whole - 60..].fill(0);
    assert_ne!(end_of_blocks(&file), Some(whole));
}
