//! MP4 and WebM, through the user's ffmpeg.
//!
//! ffmpeg gets raw frames on a pipe and writes to our temporary file, so the user's file name
//! never reaches it, and whatever happens to it, no part of a video has the final name.

use super::{Options, Written, alpha, fraction, in_order};
use crate::{Error, ErrorKind, Frame, Result, clip::Clip, files::AtomicFile};
use std::{
    ffi::OsString,
    fs::{self, File},
    io::{self, Read, Seek, Write},
    mem,
    path::{self, Path},
    process::{Child, Command, Stdio},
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
    fn arguments(self, options: &Options) -> String {
        let loss = 100 - options.quality.unwrap_or(DEFAULT_QUALITY);
        match self {
            Self::Mp4 => format!(
                "-c:v libx264 -pix_fmt yuv420p -crf {} -preset {} -movflags +faststart -f mp4",
                10 + loss * 2 / 5,
                if options.fast { "veryfast" } else { "medium" }
            ),
            Self::WebM => format!(
                "-c:v libvpx-vp9 -pix_fmt {} -b:v 0 -crf {} -row-mt 1 {} -f webm",
                if options.matte.is_some() { "yuv420p" } else { "yuva420p" },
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
    let fail = |cause| Error::io("write", path, &cause);
    let [width, height] = [info.width, info.height].map(|side| match container {
        Container::Mp4 => side.next_multiple_of(2),
        Container::WebM => side,
    });
    let [frames, seconds] = fraction(info.fps, 1_000_000);
    let arguments = format!(
        "-nostdin -v error -y -f rawvideo -pix_fmt rgba -s {width}x{height} \
         -framerate {frames}/{seconds} -i pipe:0 -threads {} {COLOR} {}",
        rayon::current_num_threads(),
        container.arguments(options)
    );
    // The prefix keeps a folder such as `-x` or `http:` from being an option or a protocol.
    let mut target = OsString::from("file:");
    target.push(path::absolute(file.temporary_path()).map_err(fail)?);
    let mut ffmpeg = Ffmpeg::start(&arguments, target, path)?;

    let fed = in_order::run(
        info.pixels(),
        |jobs| {
            clip.play(&info.frames, &mut |_, frame| {
                let mut frame = mem::take(frame);
                jobs.start(move || {
                    // Chroma is shared between neighbours, clear ones included.
                    alpha::bleed(&mut frame);
                    Ok(extended(frame, width, height))
                })
            })
        },
        |frame| ffmpeg.feed(&frame.rgba),
    );
    fed.and_then(|()| ffmpeg.finish())?;
    if fs::metadata(file.temporary_path()).map_err(fail)?.len() == 0 {
        return Err(ffmpeg.failure("wrote nothing"));
    }
    let mut written = Written::file(path, file.finish()?);
    if [width, height] != [info.width, info.height] {
        written.notes.push(format!(
            "MP4 needs even sides, so the edge of {}x{} is repeated to make {width}x{height}",
            info.width, info.height
        ));
    }
    Ok(written)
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

/// A running ffmpeg, which is stopped when this is dropped.
struct Ffmpeg<'a> {
    child: Child,
    /// A file and not a pipe, which would stall ffmpeg once it was full.
    messages: File,
    output: &'a Path,
}

impl<'a> Ffmpeg<'a> {
    fn start(arguments: &str, target: OsString, output: &'a Path) -> Result<Self> {
        let fail = |cause: io::Error| match cause.kind() {
            io::ErrorKind::NotFound => Error::new(
                ErrorKind::Io,
                format!(
                    "{} needs ffmpeg, and there is none on the PATH; install it, or write a .gif, \
                     an .apng or PNG frames",
                    output.display()
                ),
            ),
            _ => Error::io("run ffmpeg for", output, &cause),
        };
        let messages = super::scratch_file(output)?;
        let mut command = Command::new("ffmpeg");
        command.args(arguments.split_whitespace()).arg(target);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(messages.try_clone().map_err(fail)?);
        // Ctrl-C then reaches only us, and is reported as an interruption, not as ffmpeg's failure.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        Ok(Self { child: command.spawn().map_err(fail)?, messages, output })
    }

    fn feed(&mut self, bytes: &[u8]) -> Result<()> {
        if self.child.stdin.as_mut().is_some_and(|pipe| pipe.write_all(bytes).is_ok()) {
            return Ok(());
        }
        self.finish()?;
        Err(self.failure("stopped before the last frame"))
    }

    fn finish(&mut self) -> Result<()> {
        match self.child.wait() {
            Ok(status) if status.success() => Ok(()),
            Ok(status) => Err(self.failure(&format!("failed ({status})"))),
            Err(cause) => Err(self.failure(&format!("was lost ({cause})"))),
        }
    }

    fn failure(&mut self, what: &str) -> Error {
        let mut said = Vec::new();
        // Its words are a help, but their loss must not hide the failure.
        let _ = self
            .messages
            .rewind()
            .and_then(|()| (&self.messages).take(2000).read_to_end(&mut said));
        let said = String::from_utf8_lossy(&said);
        let message = format!("cannot write {}: ffmpeg {what}\n{said}", self.output.display());
        Error::new(ErrorKind::Io, message.trim_end())
    }
}

impl Drop for Ffmpeg<'_> {
    fn drop(&mut self) {
        // Both do nothing once it has ended.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
