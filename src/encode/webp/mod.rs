//! WebP, still or animated, with full alpha and no other program.
//!
//! Every picture is in the format's lossless coding. Below the best quality, `simplify` first moves
//! its pixels to where they cost less. Each frame replaces the rectangle in which it differs from
//! the one before.

mod simplify;

use super::{
    Format, OutputOptions, Sink, Written, alpha,
    fit::Limit,
    format::{Alpha, Encoder, Setting},
    in_order,
    prepare::Prepared,
    rect::Rect,
    sink::Scratch,
    still::Coder,
};
use crate::{
    Error, ErrorKind, Frame, Result,
    base::{
        clip::{Clip, Origin},
        wording::flag,
    },
};
use image_webp::{ColorType, EncoderParams, WebPEncoder};
use simplify::Coarseness;
use std::{fs::File, io::Read, mem, path::Path, sync::Arc};
use xxhash_rust::xxh3::xxh3_64;

impl Format {
    /// An animated WebP, or a still of one frame. It is lossless unless given a quality or a size.
    pub const WEBP: Self = Self {
        name: "WebP",
        noun: "a WebP",
        extension: Some("webp"),
        takes: &[Setting::Quality, Setting::MaxSize, Setting::Plays],
        alpha: Alpha::Full,
        working_bytes: |info| if info.frames.len() > 1 { 20 } else { 12 },
        encoder: Encoder::Stream(write),
    };

    /// One of a WebP for each frame.
    pub(super) const WEBP_FRAME: Self = Self {
        takes: &[Setting::Quality, Setting::MaxSize],
        encoder: Encoder::Still { coder: |_| Coder::Bytes(frame_file), checksum },
        ..Self::WEBP
    };
}

const LOSSLESS: u32 = 100;
/// Browsers play a frame of 10 ms or less for 100 ms.
const SHORTEST_DELAY: u64 = 11;
const LONGEST_DELAY: u64 = (1 << 24) - 1;
/// "RIFF", a size and "WEBP".
const RIFF_BYTES: usize = 12;
/// With an animation's first two chunks.
const HEADER_BYTES: u64 = RIFF_BYTES as u64 + 18 + 14;

fn write(clip: &Prepared, sink: &mut Sink) -> Result<Written> {
    let (info, name, origin) = (clip.info(), sink.name(), clip.info().origin);
    if info.frames.len() == 1 {
        let mut notes = Vec::new();
        clip.play(&info.frames, &mut |_, frame| {
            let (bytes, note) =
                fitted(clip.options, name, origin, |quality| sized_still(frame, quality))?;
            notes.extend(note);
            sink.put(&bytes)
        })?;
        return Ok(Written { notes, ..Written::default() });
    }
    let timeline = clip.timeline(1000, SHORTEST_DELAY);
    let (body, note) = fitted(clip.options, name, origin, |quality| {
        let mut body = Body { chunks: sink.scratch(), has_alpha: false };
        body.fill(clip, &timeline, quality)?;
        Ok((HEADER_BYTES + body.chunks.bytes(), body))
    })?;
    let size = u32::try_from(HEADER_BYTES + body.chunks.bytes()).map_err(|_| {
        Error::input(format!(
            "{} would pass WebP's limit of 4 GB; {}",
            name.display(),
            origin.how_to_shrink()
        ))
    })?;
    const ANIMATED: u8 = 0x02;
    const ALPHA: u8 = 0x10;
    let flags = [ANIMATED | (ALPHA * u8::from(body.has_alpha)), 0, 0, 0];
    let sides = [info.width, info.height].map(|side| three_bytes(side as usize - 1));
    let plays = (clip.options.plays.unwrap_or(0) as u16).to_le_bytes();
    sink.put(&[&b"RIFF"[..], &(size - 8).to_le_bytes(), b"WEBP"].concat())?;
    sink.put(&chunk(b"VP8X", &[&flags, sides.as_flattened()]))?;
    sink.put(&chunk(b"ANIM", &[&[0; 4], &plays]))?;
    sink.append(body.chunks)?;
    let mut notes = Vec::from_iter(note);
    if timeline.len() < info.frames.len() {
        notes.push(format!(
            "browsers play a WebP of at most 90 fps, so some frames were left out, with the same \
             duration; lower {}",
            flag("--fps")
        ));
    }
    Ok(Written { notes, ..Written::default() })
}

/// The file at the options' quality, or at the best that fits their size, with a note.
fn fitted<T>(
    options: &OutputOptions,
    name: &Path,
    origin: Origin,
    mut attempt: impl FnMut(u32) -> Result<(u64, T)>,
) -> Result<(T, Option<String>)> {
    let quality = options.quality.unwrap_or(LOSSLESS);
    let Some(most) = options.max_size else { return Ok((attempt(quality)?.1, None)) };
    let (file, note) = Limit { most, name, origin }.best(quality, quality, attempt)?;
    Ok((file, Some(note)))
}

/// An animation's frames, which are written before the header that tells their size.
struct Body {
    chunks: Scratch,
    has_alpha: bool,
}

impl Body {
    fn fill(&mut self, clip: &Prepared, timeline: &[(u32, u64)], quality: u32) -> Result<()> {
        let (numbers, delays): (Vec<_>, Vec<_>) = timeline.iter().copied().unzip();
        let (mut delays, mut previous) = (delays.into_iter(), None::<Arc<Frame>>);
        in_order::run(
            clip.info().pixels(),
            |jobs| {
                clip.play(&numbers, &mut |_, frame| {
                    let frame = Arc::new(mem::take(frame));
                    let before = previous.replace(frame.clone());
                    let delay = delays.next().expect("each frame has one");
                    jobs.start(move || {
                        let chunks = frame_chunks(before.as_deref(), &frame, delay, quality)?;
                        Ok((chunks, !alpha::is_opaque(frame.pixels())))
                    })
                })
            },
            |(chunks, has_alpha)| {
                self.has_alpha |= has_alpha;
                self.chunks.put(&chunks)
            },
        )
    }
}

fn frame_chunks(
    before: Option<&Frame>,
    frame: &Frame,
    delay: u64,
    quality: u32,
) -> Result<Vec<u8>> {
    /// Leave the frame in place, and replace what is under it.
    const NO_BLENDING: u8 = 0x02;
    if delay > LONGEST_DELAY {
        return Err(Error::input(format!(
            "a WebP's frame lasts 4 hours at most; raise {}",
            flag("--fps")
        )));
    }
    let whole = Rect::whole(frame.width, frame.height);
    let Rect { x, y, width, height } =
        before.map_or(whole, |before| Rect::of_change(before, frame));
    // A frame's corner is stored in units of two pixels.
    let rect = Rect { x: x & !1, y: y & !1, width: width + x % 2, height: height + y % 2 };
    let fields = [rect.x / 2, rect.y / 2, rect.width - 1, rect.height - 1, delay as usize];
    let picture = still(frame, rect, quality)?;
    Ok(chunk(
        b"ANMF",
        &[fields.map(three_bytes).as_flattened(), &[NO_BLENDING], &picture[RIFF_BYTES..]],
    ))
}

fn frame_file(frame: &Frame, options: &OutputOptions) -> Result<Vec<u8>> {
    Ok(fitted(options, "a frame".as_ref(), Origin::Files, |quality| sized_still(frame, quality))?.0)
}

fn sized_still(frame: &Frame, quality: u32) -> Result<(u64, Vec<u8>)> {
    still(frame, Rect::whole(frame.width, frame.height), quality).map(|it| (it.len() as u64, it))
}

/// A whole file of one part of a frame.
fn still(frame: &Frame, rect: Rect, quality: u32) -> Result<Vec<u8>> {
    let mut pixels = rect.cut(frame.pixels(), frame.width as usize);
    let code = |pixels: &[[u8; 4]], from_above: bool| {
        let (mut bytes, mut params) = (Vec::new(), EncoderParams::default());
        params.use_predictor_transform = from_above;
        let mut encoder = WebPEncoder::new(&mut bytes);
        encoder.set_params(params);
        encoder
            .encode(pixels.as_flattened(), rect.width as u32, rect.height as u32, ColorType::Rgba8)
            .map_err(|cause| Error::new(ErrorKind::Io, format!("cannot make a WebP: {cause}")))?;
        Ok::<_, Error>(bytes)
    };
    // Flat art is smallest as it is, and so stays exact at any quality.
    let plain = code(&pixels, false)?;
    if quality < LOSSLESS {
        Coarseness::of(quality).simplify(&mut pixels, rect.width);
    }
    Ok(std::cmp::min_by_key(plain, code(&pixels, true)?, Vec::len))
}

/// The parts' sizes add up to an even number.
fn chunk(name: &[u8; 4], parts: &[&[u8]]) -> Vec<u8> {
    let body = parts.concat();
    [&name[..], &(body.len() as u32).to_le_bytes(), &body].concat()
}

fn three_bytes(number: usize) -> [u8; 3] {
    let [low, middle, high, _] = (number as u32).to_le_bytes();
    [low, middle, high]
}

/// A whole file is as long as it says.
fn checksum(mut file: File) -> Option<u64> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).ok()?;
    let (stated, rest) = bytes.strip_prefix(b"RIFF")?.split_first_chunk()?;
    (u32::from_le_bytes(*stated) as usize == rest.len()).then(|| xxh3_64(&bytes))
}
