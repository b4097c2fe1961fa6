//! `OUT`, and the placeholders in it.

use crate::{
    Error, Result,
    base::{pass::Pass, table::Header},
    encode::{Format, Output},
    scene::suggest,
};
use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

/// Bytes that one cell may add to a file's name, which has room for 255 on most systems.
const LONGEST_CELL: usize = 100;

/// What `{row}` and `{row.COLUMN}` stand for.
#[derive(Clone, Debug)]
pub struct Cells {
    /// From 1.
    pub number: usize,
    pub header: Arc<Header>,
    pub texts: Vec<String>,
}

/// `OUT`, in which `{name}`, `{seed}` and a row's placeholders are still to be filled in.
#[derive(Clone, Copy)]
pub struct Template<'a> {
    out: &'a Path,
    row: Option<&'a Cells>,
}

impl<'a> Template<'a> {
    pub fn new(out: &'a Path) -> Self {
        Self { out, row: None }
    }

    pub fn with_row(self, row: Option<&'a Cells>) -> Self {
        Self { row, ..self }
    }

    /// With only `{pass}` filled in.
    pub fn with_pass(&self, pass: Pass) -> PathBuf {
        self.out.to_str().map_or(self.out.into(), |text| text.replace("{pass}", pass.name()).into())
    }

    pub fn has(&self, placeholder: &str) -> bool {
        braced(&self.out.to_string_lossy()).any(|word| word == placeholder)
    }

    /// Whether a `{row.COLUMN}` in it is this column.
    pub fn uses(&self, header: &Header, column: usize) -> bool {
        let text = self.out.to_string_lossy();
        braced(&text).any(|word| find(header, word.strip_prefix("row.")) == Some(column))
    }

    pub fn fill(&self, name: &str, seed: u64) -> Result<PathBuf> {
        let Some(text) = self.out.to_str() else { return Ok(self.out.into()) };
        if text.contains("{name}") {
            let counts = |rest: &str| rest.trim_start_matches(char::is_numeric).starts_with('d');
            let extension = self.out.extension().unwrap_or_default().to_string_lossy();
            let is_still = Format::of_frame_files(&extension.to_lowercase()).is_some();
            let is_pattern = is_still && name.split('%').skip(1).any(counts);
            let is_path =
                name.trim_matches('.').is_empty() || name.contains(std::path::is_separator);
            if is_pattern || is_path {
                return Err(Error::input(format!(
                    "the name `{name}` would change the meaning of `{text}`; rename the scene, or \
                     leave out {{name}}"
                )));
            }
        }
        self.filled(name, seed, in_file_name).map(PathBuf::from)
    }

    /// For a name that is no file's, so that cells go in as they are.
    pub fn fill_text(&self, name: &str, seed: u64) -> Result<String> {
        self.filled(name, seed, str::to_owned)
    }

    /// In one go, so that braces in what is filled in stay as they are.
    fn filled(&self, name: &str, seed: u64, cell: fn(&str) -> String) -> Result<String> {
        let text = self.out.to_string_lossy();
        let mut pieces = text.split('{');
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (word, rest) = piece.split_once('}').unwrap_or_default();
            let value = match (word, self.row) {
                ("name", _) => name.into(),
                ("seed", _) => seed.to_string(),
                ("row", Some(row)) => row.number.to_string(),
                (_, Some(row)) if word.starts_with("row.") => cell(row.text(&word[4..])?),
                _ => {
                    filled.extend(["{", piece]);
                    continue;
                }
            };
            filled.extend([&value, rest]);
        }
        Ok(filled)
    }

    /// Notes on what looks like a placeholder, and stays in the name of `output` as it is.
    pub fn notes(&self, output: &Output) -> Vec<String> {
        let is_known = |word: &str| {
            let is_of_row = word == "row" || word.starts_with("row.");
            ["name", "seed"].contains(&word) || (is_of_row && self.row.is_some())
        };
        let hint = "only {name} and {seed} are filled in, and {pass} with --pass, and {row} and \
                    {row.COLUMN} with --each";
        notes(self.out, &is_known, hint, output)
    }
}

impl Cells {
    fn text(&self, name: &str) -> Result<&str> {
        find(&self.header, Some(name)).map(|column| &*self.texts[column]).ok_or_else(|| {
            let names = self.header.names().iter().filter(|name| !name.is_empty());
            let hint = suggest(name, names.map(String::as_str));
            Error::input(format!("there is no column `{name}` for {{row.{name}}}; {hint}"))
        })
    }
}

/// A parameter's column goes by the parameter's name too.
fn find(header: &Header, name: Option<&str>) -> Option<usize> {
    let name = name.filter(|name| !name.is_empty())?;
    let spellings = [name.into(), format!("params.{name}"), name.replace('_', " ")];
    spellings.iter().find_map(|spelling| header.column(spelling))
}

/// A cell as a part of one file's name on any system: no folder, option, frame pattern or device.
fn in_file_name(cell: &str) -> String {
    // These reorder what is shown of a name, and can hide its extension.
    let turns_text = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let is_unsafe = |c: char| c.is_control() || turns_text(c) || r#"/\:*?"<>|%"#.contains(c);
    let mut name = cell.replace(is_unsafe, "_");
    while name.len() > LONGEST_CELL {
        name.pop();
    }
    // A number keeps its sign, since no digit is an option.
    let is_option = name.starts_with('-') && !name.parse().is_ok_and(f64::is_finite);
    if name.is_empty() || is_option || name.starts_with(['.', ' ']) {
        name.replace_range(..name.len().min(1), "_");
    }
    if name.ends_with(['.', ' ']) {
        name.replace_range(name.len() - 1.., "_");
    }
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let is_device = matches!(
        stem.as_bytes(),
        b"CON"
            | b"PRN"
            | b"AUX"
            | b"NUL"
            | [b'C', b'O', b'M', b'0'..=b'9']
            | [b'L', b'P', b'T', b'0'..=b'9']
    );
    if is_device { format!("_{name}") } else { name }
}

/// As [`Template::notes`], for a command that has no scene, and so fills nothing in.
pub fn literal_notes(output: &Output) -> Vec<String> {
    notes(output.path(), &|_| false, "`encode` fills in none", output)
}

fn braced(text: &str) -> impl Iterator<Item = &str> {
    text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0))
}

fn notes(out: &Path, is_known: &dyn Fn(&str) -> bool, hint: &str, output: &Output) -> Vec<String> {
    let text = out.to_string_lossy();
    let mut notes: Vec<_> = braced(&text)
        .filter(|word| !is_known(word))
        .map(|word| format!("`{{{word}}}` is no placeholder, and stays in the name; {hint}"))
        .collect();
    if output.has_idle_pattern() {
        notes.push(format!(
            "the frame number in `{text}` stays as it is; only the name of a .png, .webp or .exr \
             file takes one"
        ));
    }
    notes
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::path::Component;

    #[test]
    fn a_name_in_any_script_is_kept_and_what_has_a_meaning_is_not() {
        for kept in ["Zoë O'Neil", "李 明", "محمد", "-45", "a.b", "{seed}", "Conrad"] {
            assert_eq!(in_file_name(kept), kept);
        }
        let changed = ["../a", "", "..", "-inf", "-", "C:\\x", "%04d", "nul.txt", "Jr.", "a\nb"];
        let wanted = ["_._a", "_", "__", "_inf", "_", "C__x", "_04d", "_nul.txt", "Jr_", "a_b"];
        assert_eq!(changed.map(in_file_name), wanted);
    }

    #[test]
    fn any_cell_is_one_short_part_of_a_path() {
        let pieces = ["a", ".", "..", "/", "\\", "-", " ", "\0", "火", "%d", ":", "~"];
        let mut random = (0_u64..).map(|at| xxhash_rust::xxh3::xxh3_64(&at.to_le_bytes()) as usize);
        let mut below = |count: usize| random.next().unwrap() % count;
        for _ in 0..3000 {
            let cell: String = (0..below(5))
                .map(|_| pieces[below(pieces.len())].repeat([1, 1, 60][below(3)]))
                .collect();
            let name = in_file_name(&cell);
            let parts: Vec<_> = Path::new(&name).components().collect();
            assert_eq!(parts, [Component::Normal(name.as_ref())], "{cell:?}");
            assert!(name.len() <= LONGEST_CELL && !name.starts_with(['.', '-']), "{cell:?}");
        }
    }
}
