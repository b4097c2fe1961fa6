//! Frames on standard output, raw or as y4m.

use super::{StreamFormat, Written, fraction};
use crate::{
    Error, Frame, Result,
    base::{clip::Clip, simd},
};
use std::{
    fs::File,
    io::{self, IsTerminal, Write},
};

pub fn check_destination() -> Result<()> {
    if io::stdout().is_terminal() {
        return Err(Error::input(
            "standard output is a terminal; pipe the frames to a program, or name a file with -o",
        ));
    }
    Ok(())
}

pub fn write(clip: &dyn Clip, format: StreamFormat) -> Result<Written> {
    let info = clip.info();
    let fail = |cause| Error::io("write to", "standard output".as_ref(), &cause);
    let mut out = unbuffered_stdout().map_err(fail)?;
    let mut bytes = 0;
    let mut put = |data: &[u8]| {
        bytes += data.len() as u64;
        out.write_all(data).map_err(fail)
    };
    match format {
        StreamFormat::Rgba => clip.play(&info.frames, &mut |_, frame| put(&frame.rgba))?,
        StreamFormat::Y4m => {
            let (width, height) = (info.width, info.height);
            let [frames, seconds] = fraction(info.fps, 1_000_000);
            put(format!(
                "YUV4MPEG2 W{width} H{height} F{frames}:{seconds} Ip A1:1 C444 XCOLORRANGE=LIMITED\n"
            )
            .as_bytes())?;
            let mut planes = vec![0; info.pixels() as usize * 3];
            clip.play(&info.frames, &mut |_, frame| {
                to_planes(frame, &mut planes);
                put(b"FRAME\n").and_then(|()| put(&planes))
            })?;
        }
    }
    Ok(Written { bytes, ..Written::default() })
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

/// `io::Stdout` searches all that it is given for line ends, and copies what follows the last.
fn unbuffered_stdout() -> io::Result<File> {
    #[cfg(not(windows))]
    let owned = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned();
    #[cfg(windows)]
    let owned = std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned();
    owned.map(File::from)
}
