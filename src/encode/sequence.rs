//! The order of numbered files, from their names alone.

use crate::{Error, Result};
use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

/// A number in a name, or a run of other characters.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Piece {
    Number(i128),
    Text(String),
}

/// Files in natural order, each with its name as it was read.
pub struct Sequence(Vec<(Vec<Piece>, PathBuf)>);

impl Sequence {
    /// A dash before a number is a minus sign where another name has a number there with no dash,
    /// as in `f-1` beside `f0`. Elsewhere it only parts the words, as in `frame-1`.
    pub fn new(files: Vec<PathBuf>) -> Self {
        let stems: Vec<_> = files.iter().map(|file| stem(file)).collect();
        let before_numbers: BTreeSet<&str> = (stems.iter())
            .flat_map(|stem| {
                runs(stem).filter(|(_, run)| is_number(run)).map(|(at, _)| &stem[..at])
            })
            .collect();
        let names = stems.iter().map(|stem| pieces(stem, |before| before_numbers.contains(before)));
        let mut named: Vec<_> = names.zip(files).collect();
        named.sort();
        Self(named)
    }

    pub fn into_files(self) -> Vec<PathBuf> {
        self.0.into_iter().map(|(_, file)| file).collect()
    }

    /// Two names that differ in just one number must count up by one, and leave no doubt which way.
    pub fn check(&self) -> Result<()> {
        for (index, pair) in self.0.windows(2).enumerate() {
            let [(a, earlier), (b, later)] = [&pair[0], &pair[1]];
            let (earlier, later) = (earlier.display(), later.display());
            let mut differing = a.iter().zip(b).enumerate().filter(|(_, (a, b))| a != b);
            let why = match (differing.next(), differing.next()) {
                _ if a.len() != b.len() => continue,
                (None, _) => format!("{earlier} and {later} are the same frame; remove one"),
                (Some((at, (&Piece::Number(from), &Piece::Number(to)))), None) => {
                    match to.abs_diff(from) {
                        1 if index == 0 && from > 0 && ends_in_loose_dash(&a[..at]) => format!(
                            "{earlier} and {later} may be frames {from} and {to}, or -{from} and \
                             -{to}; number the files from 0, or leave out the dash"
                        ),
                        1 => continue,
                        2 => format!("frame {} is missing, between {earlier} and {later}", to - 1),
                        _ => format!(
                            "frames {} to {} are missing, between {earlier} and {later}",
                            from + 1,
                            to - 1
                        ),
                    }
                }
                _ => continue,
            };
            return Err(Error::input(why));
        }
        Ok(())
    }
}

pub fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The runs of digits and of other characters, each with its offset.
fn runs(name: &str) -> impl Iterator<Item = (usize, &str)> {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.scan(0, |end, run| {
        let start = std::mem::replace(end, *end + run.len());
        Some((start, &name[start..*end]))
    })
}

fn is_number(run: &str) -> bool {
    run.starts_with(|c: char| c.is_ascii_digit())
}

/// `is_sign` says whether a dash is a minus sign, from what stands before it.
fn pieces(name: &str, is_sign: impl Fn(&str) -> bool) -> Vec<Piece> {
    let (mut pieces, mut text_start) = (Vec::new(), 0);
    for (at, digits) in runs(name).filter(|(_, run)| is_number(run)) {
        let signed = name[..at].strip_suffix('-').filter(|before| is_sign(before));
        let (start, end) = (signed.map_or(at, str::len), at + digits.len());
        let Ok(number) = name[start..end].parse() else { continue };
        pieces.extend((text_start < start).then(|| Piece::Text(name[text_start..start].into())));
        pieces.push(Piece::Number(number));
        text_start = end;
    }
    pieces.extend((text_start < name.len()).then(|| Piece::Text(name[text_start..].into())));
    pieces
}

/// Whether a name's start ends in a dash that is not needed to part its words, as in `f_-`.
fn ends_in_loose_dash(start: &[Piece]) -> bool {
    match start {
        [Piece::Text(text)] if text == "-" => true,
        [.., Piece::Text(text)] => text.ends_with("_-") || text.ends_with(".-"),
        _ => false,
    }
}
