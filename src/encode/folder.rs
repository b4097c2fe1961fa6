//! A folder of PNG files as a clip, so that frames from anywhere can be encoded.

use super::{
    in_order,
    sequence::{Sequence, stem},
};
use crate::{
    Error, Frame, Result,
    base::{
        clip::{Clip, ClipInfo, Origin},
        limits, picture,
    },
};
use image::{ImageDecoder, codecs::png::PngDecoder, metadata::Orientation};
use std::{
    fs::{self, File},
    io::{Cursor, Read},
    ops::Range,
    path::{Path, PathBuf},
    sync::Arc,
};

/// The PNG files of a folder in natural order, numbered from 0.
pub struct FrameFolder {
    info: ClipInfo,
    files: Vec<PathBuf>,
}

impl FrameFolder {
    /// Fails on a gap in the files' numbers, or a frame of another size. Skips hidden files.
    pub fn open(dir: &Path, fps: f64) -> Result<Self> {
        let fail = |why: &str| Error::input(format!("{}: {why}", dir.display()));
        let sequence = sequence(dir)?;
        sequence.check()?;
        let files = sequence.into_files();
        let first = files.first().ok_or_else(|| fail("there are no PNG files in this folder"))?;
        if files.len() > limits::FRAMES as usize {
            return Err(fail(&format!("more than the limit of {} frames", limits::FRAMES)));
        }
        let [width, height] = size_of(first)?;
        let length = files.len() as u32;
        let name = dir.canonicalize().ok().and_then(|dir| Some(dir.file_name()?.to_owned()));
        let name = name.map_or("frames".into(), |name| name.to_string_lossy().into_owned());
        let frames = (0..length).collect();
        let info = ClipInfo {
            name,
            width,
            height,
            fps,
            frames,
            length,
            seed: None,
            origin: Origin::Files,
        };
        let folder = Self { info, files };
        folder.files.iter().try_for_each(|file| folder.check_size(file, size_of(file)?))?;
        Ok(folder)
    }

    /// Keeps only these frames, which it has.
    pub fn select(&mut self, frames: Range<u32>) {
        self.info.frames = frames.collect();
    }

    /// The file of each frame.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    fn check_size(&self, file: &Path, [width, height]: [u32; 2]) -> Result<()> {
        if [width, height] == [self.info.width, self.info.height] {
            return Ok(());
        }
        Err(Error::input(format!(
            "{} is {width}x{height}, but {} is {}x{}; all frames must have one size",
            file.display(),
            self.files[0].display(),
            self.info.width,
            self.info.height
        )))
    }

    fn load(&self, number: u32) -> Result<Frame> {
        let missing = || Error::input(format!("{} has no frame {number}", self.info.name));
        let file = self.files.get(number as usize).ok_or_else(missing)?;
        let frame = read(file)?;
        self.check_size(file, [frame.width, frame.height])?;
        Ok(frame)
    }
}

impl Clip for FrameFolder {
    fn info(&self) -> &ClipInfo {
        &self.info
    }

    fn play(
        &self,
        frames: &[u32],
        each: &mut dyn FnMut(u32, &mut Frame) -> Result<()>,
    ) -> Result<()> {
        in_order::run(
            self.info.pixels(),
            |jobs| frames.iter().try_for_each(|&n| jobs.start(move || Ok((n, self.load(n)?)))),
            |(number, mut frame)| each(number, &mut frame),
        )
    }
}

pub fn list(dir: &Path) -> Result<Vec<PathBuf>> {
    sequence(dir).map(Sequence::into_files)
}

fn sequence(dir: &Path) -> Result<Sequence> {
    let fail = |cause| Error::io("read", dir, &cause);
    let mut files = Vec::new();
    for entry in fs::read_dir(dir).map_err(fail)? {
        let path = entry.map_err(fail)?.path();
        let is_png = path.extension().is_some_and(|e| e.eq_ignore_ascii_case("png"));
        if is_png && !stem(&path).starts_with('.') && !path.is_dir() {
            files.push(path);
        }
    }
    Ok(Sequence::new(files))
}

fn read(file: &Path) -> Result<Frame> {
    let bytes = fs::read(file).map_err(|cause| Error::io("read", file, &cause))?;
    picture::decode(&bytes, file, u64::from(limits::SIDE).pow(2))
}

/// From the header alone, where that is a usual one. The decoder explains any other.
fn size_of(file: &Path) -> Result<[u32; 2]> {
    size_in_header(file).map_or_else(|| read(file).map(|frame| [frame.width, frame.height]), Ok)
}

/// `None` too for a picture that its EXIF data turns.
fn size_in_header(file: &Path) -> Option<[u32; 2]> {
    const USUAL_HEADER_BYTES: u64 = 32 << 10;
    let mut start = Vec::new();
    File::open(file).ok()?.take(USUAL_HEADER_BYTES).read_to_end(&mut start).ok()?;
    // The type that `picture` reads from, since the decoder is compiled again for any other.
    let mut header = PngDecoder::new(Cursor::new(Arc::<[u8]>::from(start))).ok()?;
    let (width, height) = header.dimensions();
    let is_upright = header.orientation().ok()? == Orientation::NoTransforms;
    (is_upright && width.max(height) <= limits::SIDE).then_some([width, height])
}

#[test]
fn frames_that_their_exif_data_turns_have_the_size_that_they_are_seen_at() {
    use super::png::{self, Channels};
    const QUARTER_TURN: &[u8] = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let chunks = [
        png::header(4, 2, Channels::Rgba),
        png::chunk(b"eXIf", &[QUARTER_TURN]),
        png::chunk(b"IDAT", &[&png::compress(&[[255; 4]; 8], 4, Channels::Rgba)]),
        png::chunk(b"IEND", &[]),
    ];
    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join("0.png"), chunks.concat()).unwrap();
    let folder = FrameFolder::open(dir.path(), 25.0).unwrap();
    assert_eq!([folder.info.width, folder.info.height], [2, 4]);
    folder.load(0).unwrap();
}
