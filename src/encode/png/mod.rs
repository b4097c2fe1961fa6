//! Pixels into PNG chunks.
//!
//! The compressor is our own, for three reasons. General ones search at every byte, where pixels
//! repeat only at whole pixels. The fast ones choose their hash by CPU, and so their bytes. And
//! strips that share nothing can be compressed on any number of threads, to the same file.

mod deflate;
mod filter;
mod huffman;
mod matches;

use super::alpha;
use crate::Frame;
use filter::Filter;
use matches::Parse;
use rayon::prelude::*;

/// Large beside deflate's 32 kB window, yet within the L2 cache.
const STRIP_BYTES: usize = 480 << 10;
const ADLER_MODULUS: u64 = 65_521;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channels {
    Rgb = 3,
    Rgba = 4,
}

/// A whole file, with an alpha channel only if the frame needs one.
pub fn png_bytes(frame: &Frame) -> Vec<u8> {
    let channels = if alpha::is_opaque(frame.pixels()) { Channels::Rgb } else { Channels::Rgba };
    let data = compress(frame.pixels(), frame.width as usize, channels);
    [header(frame.width, frame.height, channels), chunk(b"IDAT", &[&data]), chunk(b"IEND", &[])]
        .concat()
}

/// The signature and the first chunk.
pub fn header(width: u32, height: u32, channels: Channels) -> Vec<u8> {
    let color_type = if channels == Channels::Rgb { 2 } else { 6 };
    let fields = [&width.to_be_bytes()[..], &height.to_be_bytes(), &[8, color_type, 0, 0, 0]];
    [b"\x89PNG\r\n\x1a\n".to_vec(), chunk(b"IHDR", &fields)].concat()
}

pub fn chunk(name: &[u8; 4], parts: &[&[u8]]) -> Vec<u8> {
    let length: usize = parts.iter().map(|part| part.len()).sum();
    let mut bytes = Vec::with_capacity(length + 12);
    bytes.extend((length as u32).to_be_bytes());
    bytes.extend(name);
    parts.iter().for_each(|part| bytes.extend_from_slice(part));
    bytes.extend(crc32fast::hash(&bytes[4..]).to_be_bytes());
    bytes
}

/// The data of a whole image.
pub fn compress(pixels: &[[u8; 4]], width: usize, channels: Channels) -> Vec<u8> {
    let mut stream = Stream::new(width, channels);
    let mut data = stream.rows(pixels);
    data.extend(stream.finish());
    data
}

/// The data of an image whose rows come a few at a time.
pub struct Stream {
    width: usize,
    channels: Channels,
    /// What goes before the next rows: zlib's header at first, then nothing.
    prefix: Vec<u8>,
    /// The two sums of Adler-32, over all rows so far.
    sums: [u64; 2],
}

struct Strip {
    deflated: Vec<u8>,
    length: u64,
    adler: u32,
}

impl Stream {
    pub fn new(width: usize, channels: Channels) -> Self {
        Self { width, channels, prefix: vec![0x78, 0x5e], sums: [1, 0] }
    }

    pub fn rows(&mut self, pixels: &[[u8; 4]]) -> Vec<u8> {
        let count = (pixels.len() * self.channels as usize).div_ceil(STRIP_BYTES);
        let rows = (pixels.len() / self.width).div_ceil(count);
        let strips: Vec<_> =
            pixels.par_chunks(rows * self.width).map(|strip| self.strip(strip)).collect();
        let mut data = std::mem::take(&mut self.prefix);
        data.reserve(strips.iter().map(|strip| strip.deflated.len()).sum::<usize>() + 6);
        for Strip { deflated, length, adler } in strips {
            data.extend(deflated);
            // The strip's own sums started from 1, where the stream's first sum belongs.
            let carried = self.sums[0] + ADLER_MODULUS - 1;
            let low = carried + u64::from(adler & 0xffff);
            let high = self.sums[1] + carried * length + u64::from(adler >> 16);
            self.sums = [low, high].map(|sum| sum % ADLER_MODULUS);
        }
        data
    }

    /// An empty last block, and the checksum.
    pub fn finish(self) -> Vec<u8> {
        [[3, 0], (self.sums[1] as u16).to_be_bytes(), (self.sums[0] as u16).to_be_bytes()].concat()
    }

    fn strip(&self, pixels: &[[u8; 4]]) -> Strip {
        let (filter, literal_bits) = self.choose(pixels);
        let rows = filter.apply(pixels, self.width, self.channels);
        let deflated = deflate::block(&rows.bytes, &Parse::of(&rows, literal_bits));
        let adler = {
            let mut sum = simd_adler32::Adler32::new();
            sum.write(&rows.bytes);
            sum.finish()
        };
        Strip { deflated, length: rows.bytes.len() as u64, adler }
    }

    /// Tries each filter on a few rows, and gives the best with what a literal costs under it.
    ///
    /// The usual guess, the smallest sum of bytes, never picks `None`, which wins by a third on
    /// small shapes over a flat background.
    fn choose(&self, pixels: &[[u8; 4]]) -> (Filter, u32) {
        let rows =
            pixels.chunks(self.width * 4).skip(pixels.len() / self.width / 8 % 12).step_by(12);
        let sample: Vec<_> = rows.flatten().copied().collect();
        let trials = [Filter::None, Filter::Up, Filter::Paeth].map(|filter| {
            let rows = filter.apply(&sample, self.width, self.channels);
            let cost =
                deflate::Counts::of(&rows.bytes, &Parse::of(&rows, filter.usual_literal_bits()))
                    .cost();
            (filter, cost)
        });
        // `None` lives on repeats, of which a few rows hold fewer than the whole strip does.
        let expected = |(filter, cost): &(Filter, deflate::Cost)| {
            cost.bits * if *filter == Filter::None { 5 } else { 6 }
        };
        let (filter, cost) = trials.into_iter().min_by_key(expected).unwrap_or(trials[0]);
        (filter, cost.literal_bits)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_decoder_reads_back_noise_runs_ramps_and_repeats_of_any_size() {
        let mut state = 1u64;
        let mut random = move || {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 33) as u32
        };
        for case in 0..200 {
            let (width, height) = match case {
                0..5 => (700, 500),
                5..10 => (16_384, 3),
                10..20 => (1, 1 + random() % 90),
                _ => (1 + random() % 120, 1 + random() % 60),
            };
            let mut frame = Frame::clear(width, height);
            let pixels = frame.pixels_mut();
            for at in 0..pixels.len() {
                let roll = random();
                pixels[at] = match case % 5 {
                    0 => (roll ^ random() << 8).to_le_bytes(),
                    1 if roll % 400 > 0 => pixels[at.saturating_sub(1)],
                    2 => [(at % width as usize) as u8, (at / 300) as u8, (roll % 2) as u8, 9],
                    3 if roll % 30 > 0 => pixels[at.saturating_sub(37)],
                    // Counts that fall by halves need codes longer than deflate allows.
                    4 => [roll.trailing_zeros() as u8; 4],
                    _ => roll.to_le_bytes(),
                };
                pixels[at][3] |= if case % 2 == 0 { 255 } else { 0 };
            }
            let bytes = png_bytes(&frame);
            let mut decoder = png::Decoder::new(std::io::Cursor::new(&bytes));
            decoder.ignore_checksums(false);
            let mut reader = decoder.read_info().unwrap();
            reader.next_frame(&mut vec![0; frame.rgba.len()]).unwrap();
            reader.finish().unwrap();
            assert!(
                image::load_from_memory(&bytes).unwrap().into_rgba8().into_raw() == frame.rgba,
                "case {case}"
            );
        }
    }
}
