//! What a texture's name tells: which of several it means, and its resolution.

use crate::import::texture::stem;

/// How well a file or an atlas frame answers to a name. The greater is the better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Likeness {
    pub is_exact: bool,
    /// The folders that they share, counted outward from the file.
    folders: usize,
    /// With the extension.
    is_same_base: bool,
}

impl Likeness {
    pub fn of(wanted: &str, found: &str) -> Self {
        fn parts(name: &str) -> impl Iterator<Item = &str> {
            name.rsplit(['/', '\\']).filter(|part| *part != ".")
        }
        let pairs = || parts(wanted).zip(parts(found));
        Self {
            is_exact: parts(wanted).eq(parts(found)),
            folders: pairs().skip(1).take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count(),
            is_same_base: pairs().take(1).any(|(a, b)| a.eq_ignore_ascii_case(b)),
        }
    }
}

/// Of the names that differ from `wanted` only in folders and extension, the place of the likest.
pub fn likest<'a>(wanted: &str, names: impl Iterator<Item = &'a str>) -> Option<(Likeness, usize)> {
    let base = stem(wanted);
    let alike = names.enumerate().filter(|(_, name)| stem(name) == base);
    best(alike.map(|(index, name)| (Likeness::of(wanted, name), index)))
}

/// The likest, and of equals the first.
pub fn best<T>(found: impl IntoIterator<Item = (Likeness, T)>) -> Option<(Likeness, T)> {
    found.into_iter().min_by_key(|(likeness, _)| std::cmp::Reverse(*likeness))
}

/// The pixels to each of the effect's that a name such as `dot@2x.png` states.
pub fn resolution(name: &str) -> Option<f64> {
    let stated = name.split('@').skip(1).find_map(|rest| rest.split_once('x')?.0.parse().ok());
    stated.filter(is_resolution)
}

pub fn is_resolution(number: &f64) -> bool {
    (0.01..=100.0).contains(number)
}
