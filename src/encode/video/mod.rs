//! MP4, WebM and ProRes, through the user's ffmpeg.
//!
//! ffmpeg gets raw frames on a pipe and writes to our temporary file, so the user's file name
//! never reaches it, and whatever happens to it, no part of a video has the final name.

mod count;

use super::{
    Format, OutputOptions, Written, alpha,
    fit::Limit,
    format::{Alpha, Encoder, Paths, Setting},
    fraction, in_order,
    prepare::Prepared,
};
use crate::{
    Error, Frame, Result,
    base::{
        clip::Clip,
        files::{AtomicFile, folder_of},
        video::{self, Ffmpeg, Invocation},
    },
};
use std::{
    fs::File,
    io::{
        self,
        ErrorKind::{InvalidData, UnexpectedEof},
    },
    mem,
    path::Path,
};

impl Format {
    /// H.264 video. It needs ffmpeg.
    pub const MP4: Self = Self {
        name: "MP4",
        noun: "an MP4",
        extension: Some("mp4"),
        takes: &[Setting::Quality, Setting::Fast, Setting::MaxSize, Setting::Audio],
        alpha: Alpha::None,
        working_bytes: |info| if info.frames.len() > 1 { 7 } else { 3 },
        encoder: Encoder::File(|clip, paths| write(clip, paths, Container::Mp4)),
    };

    /// VP9 video, with alpha. It needs ffmpeg.
    pub const WEBM: Self = Self {
        name: "WebM",
        noun: "a WebM",
        extension: Some("webm"),
        alpha: Alpha::Full,
        encoder: Encoder::File(|clip, paths| write(clip, paths, Container::WebM)),
        ..Self::MP4
    };

    /// ProRes 4444 video, with alpha, for editors. It needs ffmpeg.
    pub const MOV: Self = Self {
        name: "ProRes",
        noun: "a ProRes video",
        extension: Some("mov"),
        takes: &[Setting::Premultiplied, Setting::Audio],
        encoder: Encoder::File(|clip, paths| write(clip, paths, Container::Mov)),
        ..Self::WEBM
    };
}

const DEFAULT_QUALITY: u32 = 80;
/// Without tags, players guess the matrix from the size and the colours shift.
const COLOR: &str = "-vf scale=out_color_matrix=bt709:out_range=tv:flags=accurate_rnd+full_chroma_inp,\
    setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1 \
    -color_range tv -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Container {
    Mp4,
    WebM,
    Mov,
}

impl Container {
    fn arguments(self, options: &OutputOptions, quality: u32, has_alpha: bool) -> String {
        let loss = 100 - quality;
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
            // Some editors take ProRes only from Apple's own encoder, which this vendor code names.
            Self::Mov => "-c:v prores_ks -profile:v 4444 -pix_fmt yuva444p10le -alpha_bits 16 \
                -vendor apl0 -movflags +write_colr -f mov"
                .into(),
        }
    }

    fn sound_codec(self, quality: u32) -> String {
        match self {
            Self::Mp4 => format!("aac -b:a {}k", 32 + 2 * quality),
            Self::WebM => format!("libopus -b:a {}k", 24 + quality),
            Self::Mov => "pcm_s16le".into(),
        }
    }
}

fn write(clip: &Prepared, paths: Paths, container: Container) -> Result<Written> {
    let (info, options, Paths { temporary, output: path }) = (clip.info(), clip.options, paths);
    let size = [info.width, info.height].map(|side| match container {
        Container::Mp4 => side.next_multiple_of(2),
        Container::WebM | Container::Mov => side,
    });
    let sound = match &options.audio {
        Some(file) => Some((file.as_path(), video::start_of_sound(file)?)),
        None => None,
    };
    let attempt = |temporary: &Path, quality| {
        let job = Job { clip, path, temporary, container, options, size, quality, sound };
        job.check(&mut job.encode(container == Container::Mov)?)
    };
    let (mut written, quality) = (Written::default(), options.quality.unwrap_or(DEFAULT_QUALITY));
    if let Some(most) = options.max_size {
        let fail = |cause| Error::io("write", path, &cause);
        let limit = Limit { most, name: path, origin: info.origin };
        // Each try has a file that is never finished, and so is removed when it is dropped.
        let (best, note) = limit.best(quality, options.quality.unwrap_or(100), |quality| {
            let file = AtomicFile::create(temporary)?;
            attempt(file.temporary_path(), quality)?;
            Ok((file.temporary_path().metadata().map_err(fail)?.len(), file))
        })?;
        let mut best = File::open(best.temporary_path()).map_err(fail)?;
        File::create(temporary)
            .and_then(|mut file| io::copy(&mut best, &mut file))
            .map_err(fail)?;
        written.notes.push(note);
    } else {
        attempt(temporary, quality)?;
    }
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
    options: &'a OutputOptions,
    size: [u32; 2],
    quality: u32,
    /// A file, and the second of its sound that frame 0 goes with.
    sound: Option<(&'a Path, f64)>,
}

impl Job<'_> {
    /// Returns ffmpeg once it has ended. Without an alpha plane, it starts over with one at the
    /// first frame that needs it.
    fn encode(&self, mut has_alpha: bool) -> Result<Ffmpeg> {
        let (info, [width, height]) = (self.clip.info(), self.size);
        let mut ffmpeg = self.start(has_alpha)?;
        let (mut is_first, mut must_replay) = (true, false);
        let bleeds = !self.options.is_premultiplied();
        let fed = in_order::run(
            info.pixels(),
            |jobs| {
                self.clip.play(&info.frames, &mut |_, frame| {
                    let mut frame = mem::take(frame);
                    jobs.start(move || {
                        // Chroma is shared between neighbours, clear ones included.
                        if bleeds {
                            alpha::bleed(&mut frame);
                        }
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

    fn start(&self, has_alpha: bool) -> Result<Ffmpeg> {
        let (info, [width, height]) = (self.clip.info(), self.size);
        let [frames, seconds] = fraction(info.fps, 1_000_000);
        let mut invocation = Invocation::ffmpeg().options(&format!(
            "-y -f rawvideo -pix_fmt rgba -s {width}x{height} -framerate {frames}/{seconds} -i pipe:0"
        ));
        if let Some((file, zero)) = self.sound {
            let start = zero + f64::from(info.frames[0]) / info.fps;
            let length = info.frames.len() as f64 / info.fps;
            // Silence fills what the file lacks. Opus takes only these layouts.
            invocation = invocation.input(file)?.options(&format!(
                "-map 0:v -map 1:a:0 -map_metadata -1 -map_chapters -1 -c:a {} \
                 -af aresample=async=1:first_pts=0,apad,atrim=start={start:.6}:duration={length:.6},\
                 asetpts=PTS-STARTPTS,aformat=channel_layouts=mono|stereo|5.1|7.1 \
                 -max_muxing_queue_size 100000",
                self.container.sound_codec(self.quality)
            ));
        }
        let invocation = invocation.options(&format!(
            "-threads {} {COLOR} {}",
            rayon::current_num_threads(),
            self.container.arguments(self.options, self.quality, has_alpha)
        ));
        invocation.file(self.temporary)?.write(self.path, folder_of(self.path))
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
