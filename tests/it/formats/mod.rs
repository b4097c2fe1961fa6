//! WebP, the outputs of more than 8 bits, frames in another order, and `encode` from one file.
//! .ci/checks/footage.sh does what needs ffmpeg.

mod floats;
mod from_file;
mod order;
mod webp;

use crate::support::Sandbox;
use image::{
    AnimationDecoder, RgbaImage,
    codecs::{gif::GifDecoder, png::PngDecoder, webp::WebPDecoder},
};
use std::{io::Cursor, time::Duration};

fn split(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

/// An animation's frames, and the milliseconds of each.
fn played(sandbox: &Sandbox, name: &str) -> (Vec<RgbaImage>, Vec<u32>) {
    let file = Cursor::new(sandbox.read(name));
    let frames = match name.rsplit('.').next().unwrap() {
        "gif" => GifDecoder::new(file).unwrap().into_frames(),
        "webp" => WebPDecoder::new(file).unwrap().into_frames(),
        _ => PngDecoder::new(file).unwrap().apng().unwrap().into_frames(),
    };
    let milliseconds = |frame: &image::Frame| Duration::from(frame.delay()).as_secs_f64() * 1000.0;
    let frames = frames.map(Result::unwrap).map(|it| (milliseconds(&it).round() as u32, it));
    frames.map(|(delay, frame)| (frame.into_buffer(), delay)).unzip()
}
