//! One file a frame: their names, and writing them.

use super::{Written, in_order, prepare::Prepared, still::Coder};
use crate::{
    Error, Result,
    base::{
        clip::{Clip, ClipInfo},
        files,
    },
};
use std::{
    fs,
    path::{Path, PathBuf},
};

/// How a frame's number becomes its file.
#[derive(Clone, Debug, PartialEq)]
pub struct Numbering {
    folder: PathBuf,
    before: String,
    /// Absent when the clip's length decides.
    digits: Option<usize>,
    after: String,
}

impl Numbering {
    pub fn folder(folder: &Path) -> Self {
        let (before, after) = ("frame_".into(), ".png".into());
        Self { folder: folder.to_owned(), before, digits: None, after }
    }

    /// Reads a file name that holds `%d` or `%04d`. Beside one, `%%` is a percent sign.
    pub fn pattern(path: &Path) -> Result<Option<Self>> {
        let Some(name) = path.file_name().and_then(|name| name.to_str()) else { return Ok(None) };
        let Some(Field { before, digits, after }) = Field::first_in(name) else { return Ok(None) };
        let fail = |why| Err(Error::input(format!("{}: {why}", path.display())));
        if Field::first_in(after).is_some() {
            return fail("a pattern takes one number; write %% for a percent sign");
        }
        let Ok(digits @ 0..=20) = format!("0{digits}").parse() else {
            return fail("a frame number has at most 20 digits, as in %04d");
        };
        Ok(Some(Self {
            folder: path.parent().unwrap_or("".as_ref()).to_owned(),
            before: before.replace("%%", "%"),
            digits: Some(digits),
            after: after.replace("%%", "%"),
        }))
    }

    pub fn file(&self, info: &ClipInfo, frame: u32) -> PathBuf {
        let digits = self.digits.unwrap_or_else(|| digits_for(info.length));
        self.folder.join(format!("{}{frame:0digits$}{}", self.before, self.after))
    }

    /// Files that are named like frames, but are not this clip's.
    fn leftovers(&self, info: &ClipInfo) -> Vec<PathBuf> {
        let entries = fs::read_dir(Path::new(".").join(&self.folder)).into_iter().flatten();
        let leftover = |entry: fs::DirEntry| {
            let name = entry.file_name().into_string().ok()?;
            let number = name.strip_prefix(&self.before)?.strip_suffix(&self.after)?;
            let (number, file) = (number.parse().ok()?, self.folder.join(&name));
            (number >= info.length || file != self.file(info, number)).then_some(file)
        };
        entries.flatten().filter_map(leftover).collect()
    }
}

/// Digits that keep the names of `length` frames in order: four, or more if needed.
pub fn digits_for(length: u32) -> usize {
    length.saturating_sub(1).to_string().len().max(4)
}

pub fn has_field(name: &str) -> bool {
    Field::first_in(name).is_some()
}

/// A name, split at a `%04d`.
struct Field<'a> {
    before: &'a str,
    digits: &'a str,
    after: &'a str,
}

impl<'a> Field<'a> {
    fn first_in(name: &'a str) -> Option<Self> {
        let mut from = 0;
        loop {
            let at = from + name[from..].find('%')?;
            let rest = &name[at + 1..];
            let (digits, tail) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
            // `my%20dog.png` is a name from the web, and no field twenty wide.
            let is_width = digits.len() < 2 || digits.starts_with('0');
            if let Some(after) = tail.strip_prefix('d').filter(|_| is_width) {
                return Some(Self { before: &name[..at], digits, after });
            }
            from = at + 1 + usize::from(rest.starts_with('%'));
        }
    }
}

/// Writes nothing, and points out what an earlier clip left.
pub fn write_none(info: &ClipInfo, names: &Numbering) -> Written {
    with_leftovers(Written::default(), info, names)
}

pub fn write(clip: &Prepared, names: &Numbering, coder: Coder) -> Result<Written> {
    let info = clip.info();
    let mut written = Written::default();
    in_order::run(
        // A float pixel is as large as four of 8 bits.
        info.pixels() * if matches!(coder, Coder::Floats(..)) { 4 } else { 1 },
        |jobs| {
            coder.play(clip, &mut |number, job| {
                let path = names.file(info, number);
                jobs.start(move || Ok((files::write(&path, &job()?)?, path)))
            })
        },
        |(bytes, path)| {
            written.bytes += bytes;
            written.files.push(path);
            Ok(())
        },
    )?;
    Ok(with_leftovers(written, info, names))
}

fn with_leftovers(mut written: Written, info: &ClipInfo, names: &Numbering) -> Written {
    let leftovers = names.leftovers(info);
    if let Some(first) = leftovers.iter().min() {
        let others = match leftovers.len() {
            1 => " is".to_owned(),
            count => format!(" and {} more are", count - 1),
        };
        written.notes.push(format!("{}{others} left from an earlier clip", first.display()));
    }
    written
}

#[cfg(test)]
mod tests {
    use super::*;

    fn info(length: u32) -> ClipInfo {
        let (name, origin) = (String::new(), crate::base::clip::Origin::Files);
        ClipInfo {
            name,
            width: 1,
            height: 1,
            fps: 25.0,
            frames: vec![],
            length,
            seed: None,
            origin,
        }
    }

    fn seventh(pattern: &str) -> Option<PathBuf> {
        Numbering::pattern(pattern.as_ref()).unwrap().map(|names| names.file(&info(10), 7))
    }

    #[test]
    fn patterns_read_as_printf_does() {
        assert_eq!(seventh("a/x_%04d.png"), Some("a/x_0007.png".into()));
        assert_eq!(seventh("%d.png"), Some("7.png".into()));
        assert_eq!(seventh("50%%_é%02d.png"), Some("50%_é07.png".into()));
        assert_eq!(seventh("100%.png"), None);
        assert_eq!(seventh("my%20dog.png"), None);
        assert_eq!(seventh("100%%d.png"), None);
        assert!(Numbering::pattern("%d_%d.png".as_ref()).is_err());
        assert!(Numbering::pattern("%099999999999999999999999d.png".as_ref()).is_err());
    }

    #[test]
    fn a_folder_gets_more_digits_only_when_the_clip_needs_them() {
        let names = Numbering::folder("d".as_ref());
        assert_eq!(names.file(&info(10_000), 7), Path::new("d/frame_0007.png"));
        assert_eq!(names.file(&info(10_001), 7), Path::new("d/frame_00007.png"));
    }
}
