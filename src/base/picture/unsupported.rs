//! Valid files that the decoders cannot read, or would read wrongly, and what to do about each.

use super::Bytes;
use crate::Frame;
use image::{ImageError, ImageFormat, RgbaImage};
use png::{BlendOp, DisposeOp, FrameControl};
use std::{fmt, io::Cursor};
use tiff::tags::{ExtraSamples, Tag};

pub enum Unsupported {
    Format(ImageFormat),
    /// A colour type, depth or compression of a format that is otherwise read.
    Variety(ImageFormat),
    BigTiff,
    PremultipliedTiff,
    XcodePng,
    GifExtension,
    ApngBlending,
    ApngDisposal,
}

impl Unsupported {
    pub fn by_signature(bytes: &[u8]) -> Option<Self> {
        if bytes.starts_with(b"\x89PNG") && bytes.get(12..16) == Some(b"CgBI") {
            return Some(Self::XcodePng);
        }
        (bytes.starts_with(b"II+\0") || bytes.starts_with(b"MM\0+")).then_some(Self::BigTiff)
    }

    /// What a decoder's error comes from, unless that is damage.
    pub fn behind(cause: &ImageError, format: ImageFormat) -> Option<Self> {
        // The GIF and JPEG decoders tell these from damage only by their words.
        let says = |words: &str| cause.to_string().to_lowercase().contains(words);
        match (cause, format) {
            _ if !format.reading_enabled() && format != ImageFormat::Jpeg => {
                Some(Self::Format(format))
            }
            (ImageError::Unsupported(_), _) => Some(Self::Variety(format)),
            (_, ImageFormat::Gif) if says("unknown extension") => Some(Self::GifExtension),
            (_, ImageFormat::Jpeg) if says("support") || says("can only parse") => {
                Some(Self::Variety(format))
            }
            _ => None,
        }
    }
}

impl fmt::Display for Unsupported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const AS_PNG: &str = "save it as PNG";
        const WHOLE: &str = "save it with whole frames, or as an animated WebP";
        let name = |format: &ImageFormat| format!("{format:?}").to_uppercase();
        let (what, fix) = match self {
            Self::Format(format) => (format!("the {} format", name(format)), AS_PNG),
            Self::Variety(ImageFormat::Png) => {
                ("an APNG with 16 bits a channel".into(), "save it with 8")
            }
            Self::Variety(format) => {
                (format!("this {}'s colour type, depth or compression", name(format)), AS_PNG)
            }
            Self::BigTiff => ("the BigTIFF format".into(), AS_PNG),
            Self::PremultipliedTiff => ("a TIFF with premultiplied alpha".into(), AS_PNG),
            Self::XcodePng => (
                "a PNG that Xcode has compressed (CgBI)".into(),
                "use the original, or run `xcrun pngcrush -revert-iphone-optimizations` on it",
            ),
            Self::GifExtension => (
                "a GIF with a private extension block".into(),
                "save it again from an image editor",
            ),
            Self::ApngBlending => {
                ("an APNG that blends partly clear pixels over earlier frames".into(), WHOLE)
            }
            Self::ApngDisposal => {
                ("an APNG that restores an area which it has just cleared".into(), WHOLE)
            }
        };
        write!(f, "{what} is not supported; {fix}")
    }
}

/// Whether `frame`, which was decoded as straight alpha, is too dark. Opaque and black pixels are
/// the same either way.
pub fn is_premultiplied_tiff(bytes: &Bytes, frame: &Frame) -> bool {
    let extra = tiff::decoder::Decoder::new(Cursor::new(bytes.clone()))
        .and_then(|mut decoder| decoder.find_tag_unsigned_vec::<u16>(Tag::ExtraSamples));
    let first = extra.ok().flatten().and_then(|samples| samples.first().copied());
    first == Some(ExtraSamples::AssociatedAlpha.to_u16())
        && frame.pixels().iter().any(|&[r, g, b, a]| a < 255 && [r, g, b] != [0; 3])
}

/// Holds an APNG's composed frames to the patches that the file stores.
///
/// The image crate rounds down when it blends, so that an opaque picture turns slightly clear, and
/// it restores an area to what that held before it was cleared.
pub struct ApngAudit {
    reader: png::Reader<Cursor<Bytes>>,
    patch: Vec<u8>,
    /// The frame before last, and the last.
    earlier: [FrameControl; 2],
}

impl ApngAudit {
    pub fn new(bytes: Bytes) -> Option<Self> {
        let mut decoder = png::Decoder::new(Cursor::new(bytes));
        decoder.set_transformations(png::Transformations::ALPHA | png::Transformations::STRIP_16);
        let mut reader = decoder.read_info().ok()?;
        let mut patch = vec![0; reader.output_buffer_size()?];
        if reader.info().frame_control.is_none() {
            // The still that stands for the animation is no part of it.
            reader.next_frame(&mut patch).ok()?;
        }
        Some(Self { reader, patch, earlier: Default::default() })
    }

    /// What is wrong with the next frame, if anything. Damage is left for the decoder to report.
    pub fn next(&mut self, composed: &RgbaImage) -> Option<Unsupported> {
        let layout = self.reader.next_frame(&mut self.patch).ok()?;
        let control = self.reader.info().frame_control?;
        let [cleared, restored] = self.earlier;
        self.earlier = [restored, control];
        let is_stale = (cleared.dispose_op, restored.dispose_op)
            == (DisposeOp::Background, DisposeOp::Previous);
        let blends = control.blend_op == BlendOp::Over;
        if !is_stale && !blends {
            return None;
        }
        let channels = layout.color_type.samples();
        composed.enumerate_pixels().find_map(|(x, y, shown)| {
            let stored = index_in(&control, x, y).map(|index| {
                match self.patch[index * channels..][..channels] {
                    [grey, alpha] => [grey, grey, grey, alpha],
                    [r, g, b, alpha] => [r, g, b, alpha],
                    _ => unreachable!("the reader adds alpha"),
                }
            });
            match stored.filter(|pixel| !blends || pixel[3] > 0) {
                Some(pixel) => (pixel != shown.0).then_some(Unsupported::ApngBlending),
                None => {
                    let in_both = index_in(&cleared, x, y).and(index_in(&restored, x, y)).is_some();
                    (is_stale && in_both && shown[3] > 0).then_some(Unsupported::ApngDisposal)
                }
            }
        })
    }
}

/// Where a pixel of the canvas is in a frame's patch.
fn index_in(control: &FrameControl, x: u32, y: u32) -> Option<usize> {
    let (x, y) = (x.checked_sub(control.x_offset)?, y.checked_sub(control.y_offset)?);
    (x < control.width && y < control.height).then(|| (y * control.width + x) as usize)
}
