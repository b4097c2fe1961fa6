//! A name into a format and a destination, and a clip into files that appear whole or not at all.

use super::{
    FORMATS, Format, Lock, OutputOptions, Sink, Trim, Written,
    format::{Encoder, Paths},
    frame_files::{self, Numbering},
    prepare::Prepared,
    record_path, sheet,
};
use crate::{
    Error, Result,
    base::{
        clip::{Clip, ClipInfo},
        files::{AtomicFile, paths::Inputs},
        wording::{either, flag},
    },
};
use indexmap::IndexSet;
use std::{
    fs::{self, File},
    io::{self, IsTerminal, Write},
    path::{Path, PathBuf},
};

/// Where frames go, and in what form.
#[derive(Clone, Debug)]
pub struct Output {
    path: PathBuf,
    format: Format,
    destination: Destination,
    options: OutputOptions,
}

#[derive(Clone, Debug, PartialEq)]
enum Destination {
    File,
    /// A file for each frame.
    Frames(Numbering),
    Stdout,
}

/// An output that replaces none of the inputs. Nothing else can be written.
pub struct Spared<'a> {
    output: &'a Output,
    clip: &'a dyn Clip,
}

impl Output {
    /// Tells the format from the name, and refuses options that can have no effect on it.
    pub fn new(out: &Path, options: &OutputOptions) -> Result<Self> {
        let (format, destination) = choose(out, options)?;
        let output = Self { path: out.to_owned(), format, destination, options: options.clone() };
        options.check(format, &output.noun(), output.is_stdout())?;
        Ok(output)
    }

    /// A name of each kind that it takes, for help: "x.gif, x.png, x_%04d.png, dir/, or -".
    pub fn names() -> String {
        let mut names = IndexSet::new();
        for (format, end) in FORMATS.iter().filter_map(|format| Some((format, format.extension?))) {
            names.insert(format!("x.{end}, "));
            names.extend(format.is_still().then(|| format!("x_%04d.{end}, ")));
        }
        String::from_iter(names) + "dir/, or -"
    }

    /// Crops to these bounds, and not to the clip's own.
    pub fn trimmed(mut self, trim: Option<Trim>) -> Self {
        self.options.trimmed = trim;
        self
    }

    pub fn format(&self) -> Format {
        self.format
    }

    /// The clip as it is written, which may be in another order, and longer.
    pub fn arranged(&self, info: &ClipInfo) -> ClipInfo {
        self.options.arranged(info)
    }

    pub fn reorders(&self) -> bool {
        self.options.reorders()
    }

    fn noun(&self) -> String {
        match self.destination {
            Destination::Frames(_) => format!("{} frames", self.format.name),
            _ => self.format.noun.into(),
        }
    }

    /// Every file that writing would make.
    pub fn files(&self, info: &ClipInfo) -> Vec<PathBuf> {
        match &self.destination {
            Destination::File if self.format == Format::SHEET => {
                vec![self.path.clone(), sheet::json_path(&self.path)]
            }
            Destination::File => vec![self.path.clone()],
            Destination::Frames(names) => {
                info.frames.iter().map(|&frame| names.file(info, frame)).collect()
            }
            Destination::Stdout => Vec::new(),
        }
    }

    /// As the user gave it.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The file of one frame, where each frame has its own.
    pub fn frame_file(&self, info: &ClipInfo, frame: u32) -> Option<PathBuf> {
        match &self.destination {
            Destination::Frames(names) => Some(names.file(info, frame)),
            _ => None,
        }
    }

    /// Whether it has room for only one frame.
    pub fn is_still(&self) -> bool {
        self.destination == Destination::File && self.format.is_still()
    }

    /// Whether the name has a field such as `%04d` that is not filled in.
    pub fn has_idle_pattern(&self) -> bool {
        let is_pattern = matches!(&self.destination,
            Destination::Frames(names) if *names != Numbering::folder(&self.path));
        let parts = self.path.iter().count() - usize::from(is_pattern);
        self.path.iter().take(parts).any(|part| frame_files::has_field(&part.to_string_lossy()))
    }

    /// Whether the frames go to standard output.
    pub fn is_stdout(&self) -> bool {
        self.destination == Destination::Stdout
    }

    /// Refuses to make any file that is one of `inputs`.
    pub fn spare<'a>(&'a self, clip: &'a dyn Clip, inputs: &Inputs) -> Result<Spared<'a>> {
        let sound = Inputs::of(&self.options.audio);
        let spare = |file: &PathBuf| inputs.spare(file).and_then(|()| sound.spare(file));
        self.files(&self.arranged(clip.info())).iter().try_for_each(spare)?;
        Ok(Spared { output: self, clip })
    }

    /// Writes a clip that is no job's, such as a sweep, so that no job resumes from its frames.
    pub fn write_over(&self, clip: &dyn Clip, inputs: &Inputs) -> Result<Written> {
        let spared = self.spare(clip, inputs)?;
        let Some(first) = self.frame_file(clip.info(), 0) else { return spared.write() };
        let record = record_path(&first);
        let lock = Lock::of(&record);
        if !lock.take_alone() {
            return Err(self.busy());
        }
        if record.exists() {
            fs::remove_file(&record).map_err(|cause| Error::io("remove", &record, &cause))?;
        }
        spared.write()
    }

    /// The error for when another run has the [`Lock`].
    pub fn busy(&self) -> Error {
        Error::input(format!(
            "another run is writing {} with another scene, seed or override; wait for it to end, \
             or choose another output",
            self.path.display()
        ))
    }

    /// Finds now what would stop the writing later, since trimming draws the clip once beforehand.
    pub fn check_destination(&self, info: &ClipInfo) -> Result<()> {
        let files = match &self.destination {
            Destination::Frames(names) => vec![names.file(info, info.frames[0])],
            Destination::Stdout if io::stdout().is_terminal() => {
                return Err(Error::input(format!(
                    "standard output is a terminal; pipe the frames to a program, or name a file{}",
                    either(" with -o", "")
                )));
            }
            _ if self.is_still() && info.frames.len() > 1 => {
                let sheet = match self.format == Format::PNG {
                    true => format!(", add {}", flag("--sheet")),
                    false => String::new(),
                };
                return Err(Error::input(format!(
                    "{} holds one frame, and there are {}; {}{sheet}, or write to a folder \
                     (frames/), a pattern (x_%04d.{}) or an animation (x.apng)",
                    self.path.display(),
                    info.frames.len(),
                    either("render one with --frame N", "choose one"),
                    self.format.extension.unwrap_or_default()
                )));
            }
            _ => self.files(info),
        };
        files.iter().try_for_each(|file| AtomicFile::create(file).map(drop))
    }

    fn write_file(&self, clip: &Prepared) -> Result<Written> {
        let mut file = AtomicFile::create(&self.path)?;
        let written = match self.format.encoder {
            Encoder::File(encode) => {
                encode(clip, Paths { temporary: file.temporary_path(), output: &self.path })
            }
            _ => super::stream(clip, Sink::file(&mut file, &self.path)),
        }?;
        self.finish_file(file, written, clip.info())
    }

    /// Gives an encoded file its name, and a sheet its JSON.
    pub(super) fn finish_file(
        &self,
        file: AtomicFile,
        mut written: Written,
        info: &ClipInfo,
    ) -> Result<Written> {
        // Both are written out before either is named, so that a full disk leaves the old pair.
        let mut files = vec![file];
        if let Some(text) = &written.sheet_json {
            let path = sheet::json_path(&self.path);
            let mut json = AtomicFile::create(&path)?;
            let put = json.write_all(text.as_bytes()).and_then(|()| json.flush());
            put.map_err(|cause| Error::io("write", &path, &cause))?;
            files.push(json);
        }
        written.bytes = files.into_iter().map(AtomicFile::finish).sum::<Result<_>>()?;
        written.files = self.files(info);
        Ok(written)
    }
}

impl Spared<'_> {
    /// Encodes the clip. An output that cannot be written is found before any frame is drawn.
    pub fn write(self) -> Result<Written> {
        let Self { output, clip } = self;
        let frames = match (&output.destination, output.format.encoder) {
            (Destination::Frames(names), Encoder::Still { coder, .. }) => {
                Some((names, coder(&output.options)))
            }
            _ => None,
        };
        if clip.info().frames.is_empty() {
            return match frames {
                Some((names, _)) => Ok(frame_files::write_none(clip.info(), names)),
                None if output.is_stdout() => Ok(Written::default()),
                None => {
                    Err(Error::input("there are no frames").about(&output.path.to_string_lossy()))
                }
            };
        }
        output.check_destination(clip.info())?;
        let clip = &Prepared::new(clip, &output.options, output.format)?;
        let written = match frames {
            Some((names, coder)) => frame_files::write(clip, names, coder),
            None if output.is_stdout() => write_stdout(clip),
            None => output.write_file(clip),
        };
        Ok(clip.with_notes(written?))
    }
}

fn choose(out: &Path, options: &OutputOptions) -> Result<(Format, Destination)> {
    if out.as_os_str() == "-" {
        return Ok((options.stdout_format.unwrap_or(Format::RGBA), Destination::Stdout));
    }
    let extension = out.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let format = Format::of_extension(&extension);
    if out.to_string_lossy().ends_with(std::path::is_separator)
        || (format.is_none() && out.is_dir())
    {
        return Ok((Format::PNG, Destination::Frames(Numbering::folder(out))));
    }
    let Some(format) = format else {
        return Err(Error::input(format!(
            "cannot tell the format of `{}`; end the name with {}, or with / for a folder of \
             frames, or use - for standard output",
            out.display(),
            Format::extensions()
        )));
    };
    let still = Format::of_frame_files(&extension);
    Ok(match still.zip(still.map_or(Ok(None), |_| Numbering::pattern(out))?) {
        Some((still, names)) => (still, Destination::Frames(names)),
        None if options.sheet && format == Format::PNG => (Format::SHEET, Destination::File),
        None => (format, Destination::File),
    })
}

/// Past `io::Stdout`, which searches all that it is given for line ends, and copies what follows
/// the last.
fn write_stdout(clip: &Prepared) -> Result<Written> {
    const NAME: &str = "to standard output";
    #[cfg(not(windows))]
    let owned = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned();
    #[cfg(windows)]
    let owned = std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned();
    let mut out = File::from(owned.map_err(|cause| Error::io("write", NAME.as_ref(), &cause))?);
    super::stream(clip, Sink::stream(&mut out, NAME))
}
