//! The scene's text as the page has changed it, kept up with the file.
//!
//! The picture shows the very text that a save writes. The draft remembers which text it was made
//! from, so it is merged afresh with each version of the file, and a passing typo costs it nothing.

use super::{
    rewrite::rewrite,
    tree::{self, Edit},
};
use crate::{Error, Result};
use serde::Deserialize;

/// A text, and the one that it was made from.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Revision {
    base: String,
    text: String,
}

impl Revision {
    /// Its changes made to `theirs`, and those that clash with what has changed there.
    fn onto(&self, theirs: &str) -> Result<(String, Vec<Edit>)> {
        if self.base == theirs {
            return parse(&self.text).map(|_| (self.text.clone(), Vec::new()));
        }
        let (merged, clashes) =
            tree::merge(&parse(&self.base)?, &parse(&self.text)?, &parse(theirs)?);
        Ok((rewrite(theirs, &merged)?, clashes))
    }
}

fn parse(text: &str) -> Result<serde_json::Value> {
    tree::parse(text)
        .ok_or_else(|| Error::input("the scene cannot be edited until its file is mended"))
}

#[derive(Clone)]
pub struct Draft {
    file: String,
    /// The page's last change, unless it is saved.
    revision: Option<Revision>,
    /// That, merged with the file.
    text: String,
    /// What the file has overruled, for as long as it does.
    clashes: Vec<Edit>,
    /// What it had overruled when the page went on.
    set_aside: Vec<Edit>,
}

impl Draft {
    pub fn of(file: &str) -> Self {
        let (file, text) = (file.into(), file.into());
        Self { file, text, revision: None, clashes: Vec::new(), set_aside: Vec::new() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn is_saved(&self) -> bool {
        self.text == self.file
    }

    /// The page's edits that are not in the text, because an editor changed the same keys.
    pub fn overruled(&self) -> Vec<&Edit> {
        self.set_aside.iter().chain(&self.clashes).collect()
    }

    pub fn follow(&mut self, file: &str) -> Result<()> {
        (self.text, self.clashes) = match &self.revision {
            Some(revision) => revision.onto(file)?,
            None => (file.into(), Vec::new()),
        };
        self.file = file.into();
        // Once an editor has saved the same values, they are the file's to change.
        self.revision.take_if(|_| self.text == self.file && self.clashes.is_empty());
        Ok(())
    }

    pub fn edit(&mut self, edits: &[Edit]) -> Result<()> {
        let mut wanted = parse(&self.text)?;
        edits.iter().try_for_each(|edit| edit.apply(&mut wanted))?;
        self.become_text(rewrite(&self.text, &wanted)?);
        self.set_aside.retain(|old| edits.iter().all(|edit| edit.path != old.path));
        Ok(())
    }

    /// Makes the changes of a revision, as an undo does, or a page that has outlived its server.
    pub fn merge(&mut self, revision: &Revision) -> Result<()> {
        let (text, clashes) = revision.onto(&self.text)?;
        self.become_text(text);
        self.set_aside.extend(clashes);
        Ok(())
    }

    /// Forgets what the file has overruled.
    pub fn dismiss(&mut self) {
        self.become_text(self.text.clone());
        self.set_aside.clear();
    }

    /// Call when the text has been written to the file.
    pub fn saved(&mut self) {
        self.file.clone_from(&self.text);
        self.become_text(self.text.clone());
    }

    fn become_text(&mut self, text: String) {
        // A number that is dragged back to where it was gets its old spelling too.
        let is_changed = tree::parse(&text) != tree::parse(&self.file);
        self.text = if is_changed { text } else { self.file.clone() };
        self.revision =
            is_changed.then(|| Revision { base: self.file.clone(), text: self.text.clone() });
        self.set_aside.append(&mut self.clashes);
    }
}
