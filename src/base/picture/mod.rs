//! Image files into frames: a still the right way up, or an animation's frames with their times.
//!
//! The format is told by the content. Gamma and profiles are ignored.

mod animation;
mod jpeg;
mod pixels;
pub mod sheet;
mod unsupported;

pub use animation::Animation;
pub use pixels::resized;

use crate::{
    Error, Frame, Result,
    base::{
        limits,
        memory::{self, Exhausted},
        svg,
    },
};
use image::{
    AnimationDecoder, ColorType, DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader,
    ImageResult,
    codecs::{gif::GifDecoder, png::PngDecoder, webp::WebPDecoder},
    metadata::Orientation,
};
use std::{io::Cursor, path::Path, sync::Arc, time::Duration};
use unsupported::{ApngAudit, Unsupported};

/// Every decoder reads from this one type, since it is compiled again for each.
type Bytes = Arc<[u8]>;

/// One frame of a file, as a viewer composes it.
pub struct Shown {
    pub frame: Frame,
    /// How long the file says that it lasts, which may be zero. A still has none.
    pub delay: Option<Duration>,
}

/// Decodes a still, or the picture that stands for an animation.
///
/// The size is checked against `most_pixels` before any pixel is decoded.
pub fn decode(bytes: &[u8], path: &Path, most_pixels: u64) -> Result<Frame> {
    if svg::is_svg(bytes, path) {
        return drawn(bytes, path);
    }
    let bytes = bytes.into();
    let header = Header::read(&bytes, most_pixels);
    header.and_then(|header| header.still(&bytes)).map_err(|fault| fault.of(path))
}

/// Every frame of a GIF, an APNG or an animated WebP, each decoded when it is asked for, or the one
/// frame of a still. There is at least one item, and none follows an error.
pub fn frames(
    bytes: Vec<u8>,
    path: &Path,
    most_pixels: u64,
) -> Result<Box<dyn Iterator<Item = Result<Shown>>>> {
    if svg::is_svg(&bytes, path) {
        return Ok(Box::new([Ok(Shown { frame: drawn(&bytes, path)?, delay: None })].into_iter()));
    }
    let bytes = bytes.into();
    let header = Header::read(&bytes, most_pixels).map_err(|fault| fault.of(path))?;
    let mut frames = header.frames(bytes).map_err(|fault| fault.of(path))?.peekable();
    if frames.peek().is_none() {
        return Err(Fault::Damaged("it has no frames".into()).of(path));
    }
    let (path, mut failed) = (path.to_owned(), false);
    Ok(Box::new(std::iter::from_fn(move || {
        let shown = if failed { None } else { frames.next() }?;
        failed = shown.is_err();
        Some(shown.map_err(|fault| fault.of(&path)))
    })))
}

/// An SVG at its own size. There is no one to give a note to, so it must be drawn in full.
fn drawn(bytes: &[u8], path: &Path) -> Result<Frame> {
    const LONGEST: u32 = 4096;
    let svg = svg::read(bytes, path)?;
    match &svg.note {
        Some(note) => Err(Error::input(format!("{note}; only a scene takes such a file"))),
        None => svg.still(LONGEST),
    }
}

fn decoder(
    bytes: &Bytes,
    format: ImageFormat,
    limits: image::Limits,
) -> ImageResult<Box<dyn ImageDecoder>> {
    if format == ImageFormat::Jpeg {
        return Ok(Box::new(jpeg::Jpeg::new(bytes.clone())?));
    }
    let mut reader = ImageReader::with_format(Cursor::new(bytes.clone()), format);
    reader.limits(limits);
    Ok(Box::new(reader.into_decoder()?))
}

/// Why a file gives no picture.
enum Fault {
    LfsPointer,
    NoImage,
    TooLarge { width: u32, height: u32, most_pixels: u64 },
    Exhausted,
    Unsupported(Unsupported),
    Damaged(String),
}

impl Fault {
    fn from_decoder(cause: ImageError, format: ImageFormat) -> Self {
        Unsupported::behind(&cause, format)
            .map_or_else(|| Self::Damaged(cause.to_string()), Self::Unsupported)
    }

    fn of(self, path: &Path) -> Error {
        let why = match self {
            Self::LfsPointer => {
                "this is a Git LFS pointer, not an image; run `git lfs pull`".into()
            }
            Self::NoImage => {
                "this is not a PNG, JPEG, GIF, WebP, TIFF or SVG image; other formats are not supported"
                    .into()
            }
            Self::TooLarge { width, height, most_pixels } => format!(
                "the image is {width}x{height}; the limit is {} a side and {most_pixels} pixels in all",
                limits::SIDE
            ),
            Self::Exhausted => {
                Exhausted.error("this image", "use smaller images, or fewer").to_string()
            }
            Self::Unsupported(feature) => feature.to_string(),
            Self::Damaged(cause) => format!("the image is damaged: {}", cause.trim_end()),
        };
        Error::input(format!("{}: {why}", path.display()))
    }
}

/// What is known of a file before its pixels.
#[derive(Clone, Copy)]
struct Header {
    format: ImageFormat,
    pixels: u64,
    color: ColorType,
    orientation: Orientation,
}

type Frames = Box<dyn Iterator<Item = Result<Shown, Fault>>>;

impl Header {
    fn read(bytes: &Bytes, most_pixels: u64) -> Result<Self, Fault> {
        if bytes.starts_with(b"version https://git-lfs") {
            return Err(Fault::LfsPointer);
        }
        if let Some(feature) = Unsupported::by_signature(bytes) {
            return Err(Fault::Unsupported(feature));
        }
        let format = image::guess_format(bytes).map_err(|_| Fault::NoImage)?;
        let mut decoder = decoder(bytes, format, image::Limits::default())
            .map_err(|cause| Fault::from_decoder(cause, format))?;
        let (width, height) = decoder.dimensions();
        let pixels = u64::from(width) * u64::from(height);
        if pixels == 0 || pixels > most_pixels || width.max(height) > limits::SIDE {
            return Err(Fault::TooLarge { width, height, most_pixels });
        }
        // Viewers too show a picture whose EXIF data they cannot read.
        let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
        Ok(Self { format, pixels, color: decoder.color_type(), orientation })
    }

    fn limits(self) -> image::Limits {
        let mut limits = image::Limits::default();
        limits.max_alloc = Some(self.pixels * 32 + (64 << 20));
        limits
    }

    /// Asks for room for the file's own pixels, and for this many copies of them as a [`Frame`].
    fn claim(self, copies: u64) -> Result<(), Fault> {
        let turned = u64::from(self.orientation != Orientation::NoTransforms);
        let each = u64::from(self.color.bytes_per_pixel()) + 4 * (copies + turned);
        memory::claim((self.pixels * each) as usize).map_err(|_| Fault::Exhausted)
    }

    fn upright(self, image: DynamicImage) -> Frame {
        let image = pixels::upright(pixels::rgba8(image), self.orientation);
        Frame { width: image.width(), height: image.height(), rgba: image.into_raw() }
    }

    fn still(self, bytes: &Bytes) -> Result<Frame, Fault> {
        self.claim(match (self.format, self.color) {
            (ImageFormat::Png, ColorType::Rgba8) => 0,
            (ImageFormat::Png, _) => 1,
            _ => 2,
        })?;
        let image = decoder(bytes, self.format, self.limits()).and_then(DynamicImage::from_decoder);
        let image = image.map_err(|cause| Fault::from_decoder(cause, self.format))?;
        let frame = self.upright(image);
        if self.format == ImageFormat::Tiff && unsupported::is_premultiplied_tiff(bytes, &frame) {
            return Err(Fault::Unsupported(Unsupported::PremultipliedTiff));
        }
        Ok(frame)
    }

    fn frames(self, mut bytes: Bytes) -> Result<Frames, Fault> {
        // Some programs leave out a GIF's last byte, and viewers do without it.
        if self.format == ImageFormat::Gif && bytes.last() == Some(&0) {
            bytes = [&bytes[..], b";"].concat().into();
        }
        let fault = move |cause| Fault::from_decoder(cause, self.format);
        let Some(frames) = self.animation(bytes.clone()).map_err(fault)? else {
            let shown = Shown { frame: self.still(&bytes)?, delay: None };
            return Ok(Box::new(std::iter::once(Ok(shown))));
        };
        self.claim(4)?;
        let mut audit = (self.format == ImageFormat::Png).then(|| ApngAudit::new(bytes)).flatten();
        Ok(Box::new(frames.map(move |frame| {
            let frame = frame.map_err(fault)?;
            if let Some(feature) = audit.as_mut().and_then(|audit| audit.next(frame.buffer())) {
                return Err(Fault::Unsupported(feature));
            }
            let delay = Some(frame.delay().into());
            Ok(Shown { frame: self.upright(frame.into_buffer().into()), delay })
        })))
    }

    fn animation(self, bytes: Bytes) -> ImageResult<Option<image::Frames<'static>>> {
        let bytes = Cursor::new(bytes);
        match self.format {
            ImageFormat::Gif => {
                let mut decoder = GifDecoder::new(bytes)?;
                decoder.set_limits(self.limits())?;
                Ok(Some(decoder.into_frames()))
            }
            ImageFormat::Png => {
                let decoder = PngDecoder::with_limits(bytes, self.limits())?;
                decoder.is_apng()?.then(|| Ok(decoder.apng()?.into_frames())).transpose()
            }
            ImageFormat::WebP => {
                let decoder = WebPDecoder::new(bytes)?;
                Ok(decoder.has_animation().then(|| decoder.into_frames()))
            }
            _ => Ok(None),
        }
    }
}
