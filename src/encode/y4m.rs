//! A clip as YUV4MPEG2, which video encoders read.

use super::{
    Format, Sink, Written,
    format::{Alpha, Encoder},
    fraction,
    prepare::Prepared,
};
use crate::{
    Frame, Result,
    base::{clip::Clip, simd},
};

impl Format {
    /// YUV4MPEG2, which video encoders read.
    pub const Y4M: Self = Self {
        name: "y4m",
        noun: "y4m",
        extension: None,
        takes: &[],
        alpha: Alpha::None,
        working_bytes: |info| if info.frames.len() > 1 { 7 } else { 3 },
        encoder: Encoder::Stream(write),
    };
}

fn write(clip: &Prepared, sink: &mut Sink) -> Result<Written> {
    let info = clip.info();
    let (width, height) = (info.width, info.height);
    let [frames, seconds] = fraction(info.fps, 1_000_000);
    let header = format!(
        "YUV4MPEG2 W{width} H{height} F{frames}:{seconds} Ip A1:1 C444 XCOLORRANGE=LIMITED\n"
    );
    sink.put(header.as_bytes())?;
    let mut planes = vec![0; info.pixels() as usize * 3];
    clip.play(&info.frames, &mut |_, frame| {
        to_planes(frame, &mut planes);
        sink.put(b"FRAME\n").and_then(|()| sink.put(&planes))
    })?;
    Ok(Written::default())
}

/// Limited-range BT.601, since y4m cannot name a matrix and that is the one that readers assume.
fn to_planes(frame: &Frame, planes: &mut [u8]) {
    // Rows of red, green, blue and offset, in units of 1/65536.
    const MATRIX: [[i32; 4]; 3] =
        [[16_829, 33_039, 6416, 16], [-9714, -19_070, 28_784, 128], [28_784, -24_103, -4681, 128]];
    simd::widest(
        #[inline(always)]
        || {
            for (plane, [r, g, b, offset]) in planes.chunks_mut(frame.pixels().len()).zip(MATRIX) {
                for (out, pixel) in plane.iter_mut().zip(frame.pixels()) {
                    let level = |c: u32| i32::from_le_bytes(*pixel) >> (8 * c) & 255;
                    *out = (((r * level(0) + g * level(1) + b * level(2) + 32_768) >> 16) + offset)
                        as u8;
                }
            }
        },
    );
}
