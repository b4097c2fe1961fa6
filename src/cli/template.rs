//! `OUT`, and the placeholders in it.

use crate::{Error, Result, base::pass::Pass, encode::Output};
use std::path::{Path, PathBuf};

const PLACEHOLDERS: [&str; 2] = ["name", "seed"];

/// `OUT`, in which `{name}` and `{seed}` are still to be filled in.
pub struct Template<'a>(&'a Path);

impl<'a> Template<'a> {
    pub fn new(out: &'a Path) -> Self {
        Self(out)
    }

    /// With only `{pass}` filled in.
    pub fn with_pass(&self, pass: Pass) -> PathBuf {
        self.0.to_str().map_or(self.0.into(), |text| text.replace("{pass}", pass.name()).into())
    }

    pub fn fill(&self, name: &str, seed: u64) -> Result<PathBuf> {
        let Some(text) = self.0.to_str() else { return Ok(self.0.into()) };
        if text.contains("{name}") {
            let counts = |rest: &str| rest.trim_start_matches(char::is_numeric).starts_with('d');
            let is_pattern =
                text.to_lowercase().ends_with(".png") && name.split('%').skip(1).any(counts);
            let is_path =
                name.trim_matches('.').is_empty() || name.contains(std::path::is_separator);
            if is_pattern || is_path {
                return Err(Error::input(format!(
                    "the name `{name}` would change the meaning of `{text}`; rename the scene, or \
                     leave out {{name}}"
                )));
            }
        }
        // The name goes in last, so that braces in it stay as they are.
        Ok(text.replace("{seed}", &seed.to_string()).replace("{name}", name).into())
    }

    /// Notes on what looks like a placeholder, and stays in the name of `output` as it is.
    pub fn notes(&self, output: &Output) -> Vec<String> {
        notes(
            self.0,
            &PLACEHOLDERS,
            "only {name} and {seed} are filled in, and {pass} with --pass",
            output,
        )
    }
}

/// The same for a command that has no scene, and so fills nothing in.
pub fn literal_notes(output: &Output) -> Vec<String> {
    notes(output.path(), &[], "`encode` fills in none", output)
}

fn notes(out: &Path, known: &[&str], hint: &str, output: &Output) -> Vec<String> {
    let text = out.to_string_lossy();
    let braced = text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
    let mut notes: Vec<_> = braced
        .filter(|word| !known.contains(word))
        .map(|word| format!("`{{{word}}}` is no placeholder, and stays in the name; {hint}"))
        .collect();
    if output.has_idle_pattern() {
        notes.push(format!(
            "the frame number in `{text}` stays as it is; only the name of a .png file takes one"
        ));
    }
    notes
}
