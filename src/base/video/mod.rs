//! Video and sound files, read through the user's ffmpeg.
//!
//! Frames are asked for at one steady rate, whatever times they have in the file, so that frame n
//! is at n / rate however many packets decode to nothing.

mod ffmpeg;
mod probe;
pub mod rate;

pub use ffmpeg::{Ffmpeg, Invocation};

use super::{limits, memory};
use crate::{Error, Frame, Result};
use probe::Streams;
use std::{
    fs::File,
    io::Read,
    ops::Range,
    path::{Path, PathBuf},
    process::ChildStdout,
};

/// A video on disk. It holds no frame, and each playing starts an ffmpeg.
#[derive(Clone)]
pub struct Video {
    path: PathBuf,
    stream: u32,
    decoder: &'static str,
    /// Frames are given at this size, which starts as the one that a player shows.
    pub size: [u32; 2],
    pub fps: f64,
    pub frame_count: u32,
    pub has_sound: bool,
}

/// Whether the file starts as a video's container does. One that cannot be read does not.
pub fn is_video(path: &Path) -> bool {
    let mut head = Vec::new();
    // Opening a pipe would never end.
    if !path.is_file()
        || File::open(path).and_then(|it| it.take(400).read_to_end(&mut head)).is_err()
    {
        return false;
    }
    let has = |at: usize, mark: &[u8]| head.get(at..).is_some_and(|rest| rest.starts_with(mark));
    let starts: [&[u8]; 7] = [
        b"\x1a\x45\xdf\xa3",
        b"FLV\x01",
        b"OggS",
        b"\0\0\x01\xba",
        b"\x30\x26\xb2\x75",
        b"\x06\x0e\x2b\x34",
        b"YUV4MPEG2",
    ];
    // AVIF and HEIF stills are in MP4's boxes too.
    let is_still = [b"avif", b"heic", b"heix", b"mif1"].iter().any(|brand| has(8, *brand));
    let is_mp4 = [b"ftyp", b"moov", b"mdat", b"wide"].iter().any(|name| has(4, *name));
    // A transport stream's packets each start with a G, and the first has no name in ASCII.
    let is_transport = [(0, 188), (4, 192)]
        .into_iter()
        .any(|(first, step)| (0..3).all(|n| has(first + n * step, b"G")) && head[first + 2] < b' ');
    starts.iter().any(|mark| has(0, mark))
        || has(8, b"AVI ")
        || (is_mp4 && !is_still)
        || is_transport
}

/// Where in a file's sound its first frame is, in seconds, or 0 if it has only sound.
pub fn start_of_sound(path: &Path) -> Result<f64> {
    if !path.is_file() {
        return Err(Error::input(format!(
            "there is no file {} to take sound from",
            path.display()
        )));
    }
    let streams = Streams::of(path)?;
    match streams.has_sound() {
        true => Ok(streams.lead_in()),
        false => {
            Err(Error::input(format!("{} has no sound; name a file that has", path.display())))
        }
    }
}

impl Video {
    pub fn open(path: &Path) -> Result<Self> {
        let fail = |why: &str| Error::input(format!("{}: {why}", path.display()));
        let streams = Streams::of(path)?;
        let stream = streams.video().ok_or_else(|| fail("there is no picture in this file"))?;
        let size @ [width, height] = stream.size();
        if width.max(height) > limits::SIDE
            || u64::from(width) * u64::from(height) > limits::IMAGE_PIXELS
        {
            return Err(fail(&format!(
                "the video is {width}x{height}; the limit is {} a side and {} pixels in all",
                limits::SIDE,
                limits::IMAGE_PIXELS
            )));
        }
        let ends = stream.ends(path)?;
        let length = ends.last().filter(|end| end.0 > 0 && width.min(height) > 0);
        let length = length.ok_or_else(|| fail("the video has no frames"))?.seconds();
        let fps = rate::steady_rate(&ends, stream.stated_rate());
        let count = (length * fps).round().max(1.0);
        if count > f64::from(limits::FRAMES) {
            let most = limits::FRAMES;
            return Err(fail(&format!("the video passes the limit of {most} frames; cut it")));
        }
        Ok(Self {
            path: path.into(),
            stream: stream.index,
            decoder: stream.decoder(),
            size,
            fps,
            frame_count: count as u32,
            has_sound: streams.has_sound(),
        })
    }

    /// Those before the range are decoded too, since not every container seeks exactly, but they
    /// are not converted or sent.
    pub fn frames(&self, range: Range<u32>) -> Result<VideoFrames> {
        let (Self { stream, fps, size: [width, height], .. }, first) = (self, range.start);
        // The last frame is held, in case the file's times promise more than it has.
        let filters = format!(
            "setpts=PTS-STARTPTS,tpad=stop=-1:stop_mode=clone,fps={fps},trim=start_frame={first},\
             setpts=PTS-STARTPTS,scale={width}:{height}:flags=bicubic+accurate_rnd+full_chroma_int"
        );
        // A new filter graph, as for a change of size, would start counting frames again.
        let invocation = Invocation::ffmpeg().options("-reinit_filter 0").options(self.decoder);
        let invocation = invocation.input(&self.path)?.options(&format!(
            "-map 0:{stream} -vf {filters} -r {fps} -frames:v {} -f rawvideo -pix_fmt rgba pipe:1",
            range.len()
        ));
        let (ffmpeg, pipe) = invocation.read(&self.path)?;
        Ok(VideoFrames { ffmpeg, pipe, size: self.size, left: range.len() })
    }
}

/// No frame follows an error. Dropping it stops ffmpeg.
pub struct VideoFrames {
    ffmpeg: Ffmpeg,
    pipe: ChildStdout,
    size: [u32; 2],
    left: usize,
}

impl VideoFrames {
    fn read(&mut self) -> Result<Frame> {
        let [width, height] = self.size;
        memory::claim(width as usize * height as usize * 4)
            .map_err(|exhausted| exhausted.error("a video's frames", "use a smaller video"))?;
        let mut frame = Frame::clear(width, height);
        if self.pipe.read_exact(&mut frame.rgba).is_err() {
            self.ffmpeg.finish()?;
            return Err(self.ffmpeg.failure("stopped before the last frame"));
        }
        Ok(frame)
    }
}

impl Iterator for VideoFrames {
    type Item = Result<Frame>;

    fn next(&mut self) -> Option<Self::Item> {
        self.left = self.left.checked_sub(1)?;
        Some(self.read().inspect_err(|_| self.left = 0))
    }
}
