//! The order of numbered files, from their names alone.

use crate::{Error, Result};
use indexmap::IndexSet;
use std::path::{Path, PathBuf};

/// A number in a name, or a run of other characters.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Piece {
    Number(i128),
    Text(String),
}

/// Files in natural order, each with its name as it was read.
pub struct Sequence(Vec<(Vec<Piece>, PathBuf)>);

impl Sequence {
    /// A dash before a number is a minus sign where another name with the same words has no dash
    /// there, as in `f-1` beside `f0`. Elsewhere it only parts the words, as in `frame-1`.
    pub fn new(files: Vec<PathBuf>) -> Self {
        let stems: Vec<_> = files.iter().map(|file| stem(file)).collect();
        let (mut all_words, mut spellings) = (IndexSet::new(), IndexSet::new());
        // Names with the same words are of one family.
        let families =
            Vec::from_iter(stems.iter().map(|stem| all_words.insert_full(words(stem)).0));
        for (stem, &family) in stems.iter().zip(&families) {
            for (nth, text) in texts(stem).into_iter().enumerate() {
                spellings.insert((family, nth, text));
            }
        }
        let names = stems.iter().zip(families).map(|(stem, family)| {
            let texts = texts(stem);
            pieces(stem, |nth| {
                let bare = texts[nth].strip_suffix('-');
                bare.is_some_and(|bare| spellings.contains(&(family, nth, bare)))
            })
        });
        let mut named: Vec<_> = names.zip(files).collect();
        named.sort();
        Self(named)
    }

    pub fn into_files(self) -> Vec<PathBuf> {
        self.0.into_iter().map(|(_, file)| file).collect()
    }

    /// By how much the names count up, if they differ in just one number and that rises evenly.
    pub fn step(&self) -> Option<u128> {
        let mut steps = self.0.windows(2).map(|pair| {
            let [a, b] = [&pair[0].0, &pair[1].0];
            let mut differing = a.iter().zip(b).filter(|(a, b)| a != b);
            match (differing.next()?, differing.next()) {
                ((Piece::Number(from), Piece::Number(to)), None) if a.len() == b.len() => {
                    Some(to.abs_diff(*from))
                }
                _ => None,
            }
        });
        let first = steps.next()??;
        steps.all(|step| step == Some(first)).then_some(first)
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

/// What stands before each number, and after the last. The first and the last may be empty.
fn texts(name: &str) -> Vec<&str> {
    let (mut texts, mut start) = (Vec::new(), 0);
    for (at, digits) in runs(name).filter(|(_, run)| is_number(run)) {
        texts.push(&name[start..at]);
        start = at + digits.len();
    }
    texts.push(&name[start..]);
    texts
}

/// Those texts without the dashes that may be signs.
fn words(name: &str) -> Vec<&str> {
    texts(name).into_iter().map(|text| text.trim_end_matches('-')).collect()
}

/// `has_sign` says whether a minus sign stands before the nth number.
fn pieces(name: &str, has_sign: impl Fn(usize) -> bool) -> Vec<Piece> {
    let (mut pieces, mut text_start) = (Vec::new(), 0);
    for (nth, (at, digits)) in runs(name).filter(|(_, run)| is_number(run)).enumerate() {
        let (start, end) = (at - usize::from(has_sign(nth)), at + digits.len());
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
