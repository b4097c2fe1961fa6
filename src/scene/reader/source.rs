//! Everything that a scene is made from, before it is checked: text, overrides and recordings.

use super::{
    document::{Mistake, Place},
    over::Over,
    overrides::Override,
    suggest,
};
use crate::{
    Error, Result,
    base::files,
    scene::{recording::Recording, shipped},
};
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use std::{
    borrow::Cow,
    collections::BTreeMap,
    ops::Range,
    path::{Path, PathBuf},
};
use xxhash_rust::xxh3::xxh3_128;

#[derive(Clone, Debug)]
pub struct Source {
    /// The file's stem, or the shipped scene's name.
    pub name: String,
    /// What messages call the scene.
    pub label: String,
    /// The scene's file, if it has one.
    pub path: Option<PathBuf>,
    pub text: String,
    pub assets: Assets,
    pub overrides: Vec<Override>,
    pub inputs: Vec<Input>,
    pub over: Option<Over>,
    /// What the user should be told of how the text came about.
    pub notes: Vec<String>,
}

/// Where the files that a scene names are found.
#[derive(Clone, Debug, Default)]
pub struct Assets {
    /// Looked at first, by the name in the scene.
    pub held: BTreeMap<String, Cow<'static, [u8]>>,
    /// The files on disk that those were made from.
    pub origins: Vec<PathBuf>,
    pub folder: PathBuf,
}

pub(super) struct Asset<'a> {
    pub bytes: Cow<'a, [u8]>,
    pub path: PathBuf,
    pub on_disk: bool,
}

/// A recording that replaces the scene's own track or keys.
#[derive(Clone, Debug)]
pub struct Input {
    pub path: PathBuf,
    pub(in crate::scene) recording: Recording,
    /// Of its bytes.
    pub(super) hash: u128,
}

impl Input {
    pub fn load(path: &Path) -> Result<Self> {
        Self::parse(&files::read(path)?, path)
    }

    pub fn parse(bytes: &[u8], path: &Path) -> Result<Self> {
        Ok(Self {
            path: path.into(),
            recording: Recording::parse(bytes, path)?,
            hash: xxh3_128(bytes),
        })
    }
}

impl Source {
    /// A scene with no file, whose paths are relative to the working folder.
    pub fn from_text(name: &str, text: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            label: name.into(),
            path: None,
            text: text.into(),
            assets: Assets::default(),
            overrides: Vec::new(),
            inputs: Vec::new(),
            over: None,
            notes: Vec::new(),
        }
    }

    /// The shipped scene that `path` names, unless there is such a file.
    pub fn shipped(path: &Path) -> Result<Option<Self>> {
        let name = path.to_string_lossy();
        if !path.exists() || path.is_dir() {
            if let Some(scene) = shipped::SCENES.iter().find(|scene| scene.name == name) {
                return Ok(Some(scene.source()));
            }
            if path.extension().is_none() && path.components().count() == 1 && !path.is_dir() {
                let files = ["toml", "json"].map(|extension| path.with_extension(extension));
                let hint = match files.iter().find(|file| file.is_file()) {
                    Some(file) => format!("did you mean `{}`?", file.display()),
                    None => suggest(&name, shipped::SCENES.iter().map(|scene| scene.name)),
                };
                return Err(Error::input(format!(
                    "there is no file or shipped scene `{name}`; {hint}"
                )));
            }
        }
        if path.is_dir() {
            let folder = path.display();
            return Err(Error::input(format!("{folder} is a folder; name a scene file in it")));
        }
        Ok(None)
    }

    /// The scene that `text` is, as the file at `path`.
    pub fn of_file(path: &Path, text: String) -> Self {
        Self {
            label: path.to_string_lossy().into_owned(),
            path: Some(path.into()),
            assets: Assets { folder: path.parent().unwrap_or(path).into(), ..Assets::default() },
            ..Self::from_text(&path.file_stem().unwrap_or_default().to_string_lossy(), text)
        }
    }

    /// Makes `bytes` the file that the scene calls `name`.
    pub fn hold(&mut self, name: &str, bytes: &[u8]) {
        self.assets.held.insert(with_slashes(name), bytes.to_vec().into());
    }

    /// Where on disk the file is that the scene calls `name`.
    pub(super) fn asset_path(&self, name: &str) -> PathBuf {
        self.assets.folder.join(with_slashes(name))
    }

    /// Where on disk the file is that the scene calls `name`, if it is there and is not held.
    pub(super) fn streamed_asset(&self, name: &str) -> Option<PathBuf> {
        let is_held = self.assets.held.contains_key(&with_slashes(name));
        Some(self.asset_path(name)).filter(|path| !is_held && path.is_file())
    }

    pub(super) fn asset(&self, name: &str, most_bytes: u64) -> Result<Asset<'_>> {
        if let Some((name, bytes)) = self.assets.held.get_key_value(&with_slashes(name)) {
            return Ok(Asset { bytes: Cow::Borrowed(bytes), path: name.into(), on_disk: false });
        }
        let path = self.asset_file(name)?;
        Ok(Asset { bytes: files::read_within(&path, most_bytes)?.into(), path, on_disk: true })
    }

    /// The same as [`asset_path`](Self::asset_path), of a file that must exist.
    pub(super) fn asset_file(&self, name: &str) -> Result<PathBuf> {
        let path = self.asset_path(name);
        if !path.is_file() {
            let path = path.display();
            return Err(Error::input(format!(
                "there is no file {path}; paths are relative to the scene file"
            )));
        }
        Ok(path)
    }

    /// Puts a mistake into words, with its file, line, column and text.
    pub(super) fn explain(&self, Mistake { at, message }: Mistake) -> Error {
        let label = &self.label;
        Error::input(match at {
            Place::Nowhere => format!("{label}: {message}"),
            Place::Override(index) => {
                format!(
                    "{label}: {}: {message}",
                    crate::base::wording::setting(&self.overrides[index])
                )
            }
            Place::Text { start, end } => {
                let (line, column) = line_and_column(&self.text, start);
                let snippet = snippet(&self.text, start..end);
                format!("{label}:{line}:{column}: {message}\n{snippet}")
            }
        })
    }
}

/// The line in which `span` starts, with marks under it. A long line is cut down around them.
fn snippet(text: &str, span: Range<usize>) -> String {
    // A parser may point into the middle of a character, or past the end.
    let boundary = |at| (0..=at).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0);
    let span = boundary(span.start)..boundary(span.end.max(span.start));
    let line_end = text[span.start..].find(['\r', '\n']).map_or(text.len(), |at| span.start + at);
    let marked = AnnotationKind::Primary.span(span.start..span.end.min(line_end));
    // The renderer disarms ASCII's control codes only. The others are as long as a no-break space.
    let text = text.replace(|c| ('\u{80}'..'\u{a0}').contains(&c), "\u{a0}");
    let group = Group::with_level(Level::ERROR).element(Snippet::source(text).annotation(marked));
    Renderer::plain().render(&[group])
}

/// Scenes travel between systems, so a backslash is always a separator.
pub(super) fn with_slashes(name: &str) -> String {
    name.replace('\\', "/")
}

/// Both from 1, the column in characters.
pub fn line_and_column(text: &str, offset: usize) -> (usize, usize) {
    let before = text.char_indices().take_while(|&(at, _)| at < offset);
    before.fold(
        (1, 1),
        |(line, column), (_, c)| if c == '\n' { (line + 1, 1) } else { (line, column + 1) },
    )
}

#[cfg(test)]
mod tests {
    use super::snippet;

    #[test]
    fn marks_stand_under_the_place_after_wide_letters() {
        let text = "a = 1\nname = \"火花\" oops\r\nb = 2";
        let start = text.find("oops").unwrap();
        let shown = snippet(text, start..text.len());
        assert_eq!(shown, "  |\n2 | name = \"火花\" oops\n  |               ^^^^");
    }

    #[test]
    fn any_span_of_any_text_gives_a_short_snippet_with_no_control_codes() {
        let pieces =
            ["a", " ", "\t", "\n", "\r\n", "火", "e\u{301}", "\u{1b}", "\u{9b}", "\u{202e}", "🔥"];
        let mut random = (0_u64..).map(|at| xxhash_rust::xxh3::xxh3_64(&at.to_le_bytes()) as usize);
        let mut below = |count: usize| random.next().unwrap() % count;
        for _ in 0..3000 {
            let text: String = (0..below(8))
                .map(|_| pieces[below(pieces.len())].repeat([1, 2, 70, 300][below(4)]))
                .collect();
            let span = below(text.len() + 2)..below(text.len() + 2);
            let shown = snippet(&text, span.clone());
            let is_plain = !shown.contains(|c: char| c.is_control() && c != '\n');
            assert!(is_plain && shown.len() < 4000, "{span:?} of {text:?} gives {shown:?}");
        }
    }
}
