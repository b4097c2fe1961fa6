//! MP4 and WebM, through the user's ffmpeg.
//!
//! ffmpeg gets raw frames on a pipe and writes to our temporary file, so the user's file name
//! never reaches it, and whatever happens to it, no part of a video has the final name.

mod count;
mod ffmpeg;

use super::{Options, Written, alpha, fraction, in_order};
use crate::{
    Error, Frame, Result,
    base::{clip::Clip, files::AtomicFile},
};
use ffmpeg::Ffmpeg;
use std::{
    ffi::OsString,
    fs::File,
    io::ErrorKind::{InvalidData, UnexpectedEof},
    mem,
    path::{self, Path},
};

const DEFAULT_QUALITY: u32 = 80;
/// Without tags, players guess the matrix from the size and the colours shift.
const COLOR: &str = "-vf scale=out_color_matrix=bt709:out_range=tv:flags=accurate_rnd+full_chroma_inp,\
    setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1 \
    -color_range tv -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    Mp4,
    WebM,
}

impl Container {
    fn arguments(self, options: &Options, has_alpha: bool) -> String {
        let loss = 100 - options.quality.unwrap_or(DEFAULT_QUALITY);
        match self {
            Self::Mp4 => format!(
                "-c:v libx264 -pix_fmt yuv420p -crf {} -preset {} -movflags +faststart -f mp4",
                10 + loss * 2 / 5,
                if options.fast { "veryfast" } else { "medium" }
            ),
            Self::WebM => format!(
                "-c:v libvpx-vp9 -pix_fmt {} -b:v 0 -crf {} -row-mt 1 {} -f webm",
                // With alpha, ffmpeg 4.4 loses the frames that the encoder still holds at the end.
                if has_alpha { "yuva420p -lag-in-frames 0" } else { "yuv420p" },
                12 + loss / 2,
                if options.fast { "-deadline realtime -cpu-used 6" } else { "-cpu-used 3" }
            ),
        }
    }
}

pub fn write(
    clip: &dyn Clip,
    path: &Path,
    container: Container,
    options: &Options,
) -> Result<Written> {
    let info = clip.info();
    let file = AtomicFile::create(path)?;
    let size = [info.width, info.height].map(|side| match container {
        Container::Mp4 => side.next_multiple_of(2),
        Container::WebM => side,
    });
    let job = Job { clip, path, temporary: file.temporary_path(), container, options, size };
    job.check(&mut job.encode(false)?)?;
    let mut written = Written::file(path, file.finish()?);
    if size != [info.width, info.height] {
        written.notes.push(format!(
            "MP4 needs even sides, so the edge of {}x{} is repeated to make {}x{}",
            info.width, info.height, size[0], size[1]
        ));
    }
    Ok(written)
}

struct Job<'a> {
    clip: &'a dyn Clip,
    path: &'a Path,
    temporary: &'a Path,
    container: Container,
    options: &'a Options,
    size: [u32; 2],
}

impl<'a> Job<'a> {
    /// Returns ffmpeg once it has ended. Without an alpha plane, it starts over with one at the
    /// first frame that needs it.
    fn encode(&self, mut has_alpha: bool) -> Result<Ffmpeg<'a>> {
        let (info, [width, height]) = (self.clip.info(), self.size);
        let mut ffmpeg = self.start(has_alpha)?;
        let (mut is_first, mut must_replay) = (true, false);
        let fed = in_order::run(
            info.pixels(),
            |jobs| {
                self.clip.play(&info.frames, &mut |_, frame| {
                    let mut frame = mem::take(frame);
                    jobs.start(move || {
                        // Chroma is shared between neighbours, clear ones included.
                        alpha::bleed(&mut frame);
                        Ok(extended(frame, width, height))
                    })
                })
            },
            |frame| {
                if !has_alpha && !alpha::is_opaque(frame.pixels()) {
                    ffmpeg.stop();
                    if !is_first {
                        must_replay = true;
                        return Err(Error::interrupted());
                    }
                    (ffmpeg, has_alpha) = (self.start(true)?, true);
                }
                is_first = false;
                ffmpeg.feed(&frame.rgba)
            },
        );
        if must_replay {
            return self.encode(true);
        }
        fed.and_then(|()| ffmpeg.finish()).map(|()| ffmpeg)
    }

    fn start(&self, has_alpha: bool) -> Result<Ffmpeg<'a>> {
        let [width, height] = self.size;
        let [frames, seconds] = fraction(self.clip.info().fps, 1_000_000);
        let arguments = format!(
            "-nostdin -v error -y -f rawvideo -pix_fmt rgba -s {width}x{height} \
             -framerate {frames}/{seconds} -i pipe:0 -threads {} {COLOR} {}",
            rayon::current_num_threads(),
            self.container.arguments(self.options, has_alpha)
        );
        let fail = |cause| Error::io("write", self.path, &cause);
        // The prefix keeps a folder such as `-x` or `http:` from being an option or a protocol.
        let mut target = OsString::from("file:");
        target.push(path::absolute(self.temporary).map_err(fail)?);
        Ffmpeg::start(&arguments, target, self.path)
    }

    /// ffmpeg can exit with 0 after its last writes have failed, or after losing frames.
    fn check(&self, ffmpeg: &mut Ffmpeg) -> Result<()> {
        let wanted = self.clip.info().frames.len() as u64;
        match File::open(self.temporary).and_then(|file| count::frames(file, self.container)) {
            Ok(found) if found == wanted => Ok(()),
            Ok(found) => Err(ffmpeg.failure(&format!(
                "wrote {found} frames in place of {wanted}; try another release of ffmpeg"
            ))),
            Err(cause) if matches!(cause.kind(), InvalidData | UnexpectedEof) => {
                Err(ffmpeg.failure("left the video unfinished; see whether the disk is full"))
            }
            Err(cause) => Err(Error::io("read back", self.path, &cause)),
        }
    }
}

/// `frame` with its last column and row repeated to fill the size.
fn extended(frame: Frame, width: u32, height: u32) -> Frame {
    if [frame.width, frame.height] == [width, height] {
        return frame;
    }
    let mut larger = Frame::clear(width, height);
    let old = frame.width as usize;
    for (y, row) in larger.pixels_mut().chunks_mut(width as usize).enumerate() {
        let source = &frame.pixels()[y.min(frame.height as usize - 1) * old..][..old];
        row[..old].copy_from_slice(source);
        row[old..].fill(source[old - 1]);
    }
    larger
}
