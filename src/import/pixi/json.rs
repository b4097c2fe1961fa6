//! A config's JSON, which remembers what was read of it, so that the rest can be reported.

use crate::{
    Error, Result,
    import::{audit::Audit, excerpt, span::Span},
    scene::document::{Data, Node, Place},
};
use std::path::Path;

pub struct Document<'a> {
    root: &'a Node,
    text: &'a str,
    path: &'a Path,
    /// A value goes by where it starts.
    audit: Audit,
}

fn start(node: &Node) -> usize {
    if let Place::Text { start, .. } = node.at { start } else { 0 }
}

fn is_null(node: &Node) -> bool {
    matches!(node.data, Data::Other("null"))
}

impl<'a> Document<'a> {
    pub fn new(root: &'a Node, text: &'a str, path: &'a Path) -> Self {
        Self { root, text, path, audit: Audit::default() }
    }

    pub fn root(&'a self) -> Json<'a> {
        Json { document: self, node: Some(self.root), near: self.root, key: String::new() }
    }

    /// Call last: it reports each key that nothing asked for.
    pub fn warnings(&'a self) -> Vec<String> {
        self.report_unread(&self.root());
        self.audit.take_warnings()
    }

    fn report_unread(&self, json: &Json) {
        for entry in json.node.iter().flat_map(|node| node.entries()) {
            let child = json.child(&entry.key, Some(&entry.node));
            if self.audit.was_read(start(&entry.node)) {
                self.report_unread(&child);
            } else if child.is_given() {
                child.warn("is not known here, and is left out");
            }
        }
        json.items().iter().for_each(|item| self.report_unread(item));
    }
}

/// A value, or the place for one that is missing or null.
#[derive(Clone)]
pub struct Json<'a> {
    document: &'a Document<'a>,
    node: Option<&'a Node>,
    /// The nearest value that is there.
    near: &'a Node,
    /// The whole way to it, such as `behaviors[2].config`.
    pub key: String,
}

impl<'a> Json<'a> {
    fn child(&self, name: &str, node: Option<&'a Node>) -> Self {
        let dot = if self.key.is_empty() || name.starts_with('[') { "" } else { "." };
        Self {
            document: self.document,
            node: node.filter(|node| !is_null(node)),
            near: node.unwrap_or(self.near),
            key: format!("{}{dot}{}", self.key, excerpt(name)),
        }
    }

    pub fn get(&self, key: &str) -> Self {
        let node = self.node.and_then(|node| node.get(key));
        node.inspect(|node| self.document.audit.mark_read(start(node)));
        self.child(key, node)
    }

    /// A table that may be missing, but may not be anything else.
    pub fn table(&self, key: &str) -> Result<Self> {
        let child = self.get(key);
        match child.node.map(|node| &node.data) {
            None | Some(Data::Table(_)) => Ok(child),
            Some(_) => Err(child.should_be("a table in braces")),
        }
    }

    /// Takes this and all within it as read.
    pub fn ignore(&self) {
        let mut left = Vec::from_iter(self.node);
        while let Some(node) = left.pop() {
            self.document.audit.mark_read(start(node));
            left.extend(node.entries().iter().map(|entry| &entry.node).chain(node.items()));
        }
    }

    pub fn is_given(&self) -> bool {
        self.node.is_some()
    }

    pub fn is_list(&self) -> bool {
        self.node.is_some_and(|node| matches!(node.data, Data::List(_)))
    }

    /// A list's items. Anything else has none.
    pub fn items(&self) -> Vec<Self> {
        let items = self.node.into_iter().flat_map(Node::items).enumerate();
        items.map(|(index, item)| self.child(&format!("[{index}]"), Some(item))).collect()
    }

    pub fn text(&self) -> Option<&'a str> {
        self.node?.text()
    }

    /// True as JavaScript has it.
    pub fn flag(&self) -> bool {
        self.node.is_some_and(|node| match &node.data {
            Data::Bool(flag) => *flag,
            Data::Text(text) => !text.is_empty(),
            _ => node.number() != Some(0.0),
        })
    }

    pub fn number_or(&self, otherwise: f64) -> Result<f64> {
        if self.is_given() { self.number() } else { Ok(otherwise) }
    }

    pub fn number(&self) -> Result<f64> {
        let number =
            self.node.and_then(|node| node.number().or_else(|| node.text()?.trim().parse().ok()));
        let number =
            number.filter(|number| !number.is_nan()).ok_or_else(|| self.should_be("a number"))?;
        Ok(self.document.audit.bounded(&self.key, number))
    }

    /// A number that may be left out for 0.
    pub fn at(&self, key: &str) -> Result<f64> {
        self.get(key).number_or(0.0)
    }

    pub fn point(&self) -> Result<[f64; 2]> {
        Ok([self.at("x")?, self.at("y")?])
    }

    pub fn span(&self, min: &str, max: &str) -> Result<Span> {
        Ok(Span::between(self.at(min)?, self.at(max)?))
    }

    /// `what` follows the key's name.
    pub fn warn(&self, what: &str) {
        self.document.audit.warn(&self.key, what);
    }

    pub fn should_be(&self, wanted: &str) -> Error {
        let Document { text, path, .. } = self.document;
        let line = text.get(..start(self.near)).unwrap_or_default().matches('\n').count() + 1;
        let fault = if self.is_given() { "" } else { "is missing; it " };
        Error::input(format!("{}:{line}: `{}` {fault}should be {wanted}", path.display(), self.key))
    }
}
