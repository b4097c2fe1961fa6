//! JPEG, through the decoder that the image crate uses too. That crate's own wrapper compiles the
//! decoder five times over.

use super::Bytes;
use image::{ColorType, ImageDecoder, ImageError, ImageFormat, ImageResult, error::DecodingError};
use zune_jpeg::{
    JpegDecoder,
    errors::DecodeErrors,
    zune_core::{bytestream::ZCursor, colorspace::ColorSpace, options::DecoderOptions},
};

pub struct Jpeg {
    bytes: Bytes,
    options: DecoderOptions,
    size: (usize, usize),
    color: ColorType,
    exif: Option<Vec<u8>>,
}

impl Jpeg {
    pub fn new(bytes: Bytes) -> ImageResult<Self> {
        let options = DecoderOptions::default().set_strict_mode(false);
        let options = options.set_max_width(usize::MAX).set_max_height(usize::MAX);
        let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes.clone()), options);
        decoder.decode_headers().map_err(error)?;
        let (space, color) = match decoder.input_colorspace() {
            Some(space @ ColorSpace::Luma) => (space, ColorType::L8),
            Some(space @ ColorSpace::LumaA) => (space, ColorType::La8),
            Some(space @ ColorSpace::RGBA) => (space, ColorType::Rgba8),
            _ => (ColorSpace::RGB, ColorType::Rgb8),
        };
        let (size, exif) = (decoder.dimensions().unwrap_or_default(), decoder.exif().cloned());
        Ok(Self { bytes, options: options.jpeg_set_out_colorspace(space), size, color, exif })
    }
}

impl ImageDecoder for Jpeg {
    fn dimensions(&self) -> (u32, u32) {
        (self.size.0 as u32, self.size.1 as u32)
    }

    fn color_type(&self) -> ColorType {
        self.color
    }

    fn exif_metadata(&mut self) -> ImageResult<Option<Vec<u8>>> {
        Ok(self.exif.clone())
    }

    fn read_image(self, pixels: &mut [u8]) -> ImageResult<()> {
        let mut decoder = JpegDecoder::new_with_options(ZCursor::new(self.bytes), self.options);
        decoder.decode_into(pixels).map_err(error)
    }

    fn read_image_boxed(self: Box<Self>, pixels: &mut [u8]) -> ImageResult<()> {
        (*self).read_image(pixels)
    }
}

fn error(cause: DecodeErrors) -> ImageError {
    let format = ImageFormat::Jpeg.into();
    match cause {
        DecodeErrors::Unsupported(_) => {
            ImageError::Unsupported(image::error::UnsupportedError::from(format))
        }
        _ => ImageError::Decoding(DecodingError::new(format, cause)),
    }
}
