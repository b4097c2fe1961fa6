//! A frame into a PNG file.

use crate::Frame;

pub fn still(frame: &Frame) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, frame.width, frame.height);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    let written = encoder.write_header().and_then(|mut w| w.write_image_data(&frame.rgba));
    written.expect("a frame is a valid image, and memory takes any write");
    bytes
}
