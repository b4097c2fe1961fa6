//! A scene's text, changed as little as will give it other values.
//!
//! Every change is a splice at a place that the parser gave, so comments, line endings, the order of
//! keys and the spelling of all else stay. A TOML printer would regroup dotted keys.

use super::tree;
use crate::{
    Error, Result,
    scene::document::{Data, Entry, Node, Place},
};
use serde_json::Value;
use std::ops::Range;

type Splices = Vec<(Range<usize>, String)>;

/// Each round mends one difference, and no edit on a page makes so many.
const MOST_ROUNDS: usize = 2000;

pub fn rewrite(text: &str, wanted: &Value) -> Result<String> {
    let mut text = text.to_owned();
    for _ in 0..MOST_ROUNDS {
        let Ok(root) = Node::parse(&text) else { break };
        if tree::of(&root) == *wanted {
            return Ok(text);
        }
        let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let writer = Writer { text: &text, is_json: Node::is_json(&text), newline };
        let Some(mut splices) = writer.mend(&root, wanted, &root, &[]) else { break };
        splices.sort_by_key(|(range, _)| std::cmp::Reverse(range.start));
        splices.into_iter().for_each(|(range, new)| text.replace_range(range, &new));
    }
    Err(Error::input("this change cannot be written into the scene's text; make it in an editor"))
}

/// A value as TOML, on one line.
pub fn toml(value: &Value) -> String {
    written(value, false)
}

fn written(value: &Value, is_json: bool) -> String {
    let joined = |parts: Vec<String>| parts.join(", ");
    match value {
        Value::Array(items) => {
            format!("[{}]", joined(items.iter().map(|item| written(item, is_json)).collect()))
        }
        Value::Object(table) if !table.is_empty() => {
            let pairs = table.iter().map(|(key, value)| pair(&[key], value, is_json));
            format!("{{ {} }}", joined(pairs.collect()))
        }
        // JSON's strings and numbers are TOML's too.
        _ => value.to_string().replace('\u{7f}', "\\u007f"),
    }
}

fn pair(keys: &[&str], value: &Value, is_json: bool) -> String {
    let value = written(value, is_json);
    if is_json {
        return format!("{}: {value}", Value::from(keys.concat()));
    }
    let keys: Vec<_> = keys.iter().map(|&key| toml_edit::Key::new(key).to_string()).collect();
    format!("{} = {value}", keys.join("."))
}

/// How a value is written.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// In one piece, as all JSON is.
    Inline,
    /// As lines under a `[header]`, or at the top of the file.
    Section,
    /// As a run of `[[header]]`.
    Sections,
    /// Only as a part of other keys' names.
    Implied,
}

fn span(place: Place) -> Range<usize> {
    if let Place::Text { start, end } = place { start..end } else { 0..0 }
}

struct Writer<'a> {
    text: &'a str,
    is_json: bool,
    newline: &'a str,
}

impl Writer<'_> {
    fn form(&self, node: &Node) -> Form {
        match (&node.data, self.text[span(node.at)].chars().next()) {
            (Data::Table(_), Some('{')) => Form::Inline,
            (Data::Table(_), Some('[') | None) => Form::Section,
            (Data::Table(_), _) => Form::Implied,
            (Data::List(items), _) if items.iter().any(|it| self.form(it) == Form::Section) => {
                Form::Sections
            }
            _ => Form::Inline,
        }
    }

    /// Mends the first difference. `home` is the nearest table around `node` that has a place of its
    /// own, and `keys` lead from there.
    fn mend(&self, node: &Node, wanted: &Value, home: &Node, keys: &[&str]) -> Option<Splices> {
        let (home, keys) =
            if self.form(node) == Form::Implied { (home, keys) } else { (node, &[][..]) };
        match (&node.data, wanted) {
            (Data::Table(entries), Value::Object(table)) => {
                if let Some((key, value)) = table.iter().find(|(key, _)| !node.has(key)) {
                    let pair = pair(&[keys, &[key]].concat(), value, self.is_json);
                    return Some(vec![self.add_pair(home, node, pair)]);
                }
                let entry =
                    entries.iter().find(|it| table.get(&it.key) != Some(&tree::of(&it.node)))?;
                let keys = [keys, &[&entry.key]].concat();
                let mended =
                    table.get(&entry.key).and_then(|it| self.mend(&entry.node, it, home, &keys));
                mended.or_else(|| Some(self.remove_entry(entry, self.form(home))))
            }
            (Data::List(items), Value::Array(wanted)) => self.mend_list(node, items, wanted),
            _ => self.replace(node, wanted),
        }
    }

    fn replace(&self, node: &Node, wanted: &Value) -> Option<Splices> {
        let is_inline = self.form(node) == Form::Inline;
        is_inline.then(|| vec![(span(node.at), written(wanted, self.is_json))])
    }

    fn mend_list(&self, list: &Node, items: &[Node], wanted: &[Value]) -> Option<Splices> {
        let is_resized = items.len() != wanted.len();
        let is_same = |(item, wanted): &(&Node, &Value)| match item.get("name").and_then(Node::text)
        {
            Some(name) if is_resized => tree::name_of(wanted) == Some(name),
            _ => tree::of(item) == **wanted,
        };
        let at = items.iter().zip(wanted).take_while(is_same).count();
        if !is_resized {
            return self.mend(&items[at], &wanted[at], list, &[]);
        }
        if items.is_empty() || wanted.is_empty() {
            return self.replace(list, &wanted.into());
        }
        Some(match (self.form(list), items.len() > wanted.len()) {
            (Form::Sections, true) => self.remove_section(&items[at]),
            (Form::Sections, false) => vec![self.add_section(items, at, &wanted[at])?],
            (_, true) => vec![self.remove_piece(span(items[at].at))],
            (_, false) => {
                let item = written(&wanted[at], self.is_json);
                vec![match items.get(at) {
                    Some(next) => self.add_before(span(next.at).start, &item),
                    None => self.add_after(span(items[at - 1].at), &item),
                }]
            }
        })
    }

    /// The pairs that are written directly in a table, from the start of each key to its value's end.
    fn pairs(&self, table: &Node) -> Vec<Range<usize>> {
        let of_entry = |entry: &Entry| match self.form(&entry.node) {
            Form::Inline => vec![self.pair_span(entry)],
            Form::Implied => self.pairs(&entry.node),
            Form::Section | Form::Sections => Vec::new(),
        };
        table.entries().iter().flat_map(of_entry).collect()
    }

    fn pair_span(&self, entry: &Entry) -> Range<usize> {
        let (key, end) = (span(entry.at).start, span(entry.node.at).end);
        if !self.text[..key].trim_end_matches(' ').ends_with('.') {
            return key..end;
        }
        let after = self.text[..key].rfind(['{', ',', '\n']).map_or(0, |at| at + 1);
        self.text.len() - self.text[after..].trim_start().len()..end
    }

    /// Adds to `table`, which is `home` or is implied by its keys.
    fn add_pair(&self, home: &Node, table: &Node, pair: String) -> (Range<usize>, String) {
        let last = |table| self.pairs(table).into_iter().max_by_key(|pair| pair.end);
        match (self.form(home), last(table).or_else(|| last(home))) {
            (Form::Inline, Some(last)) => self.add_after(last, &pair),
            (Form::Inline, None) => (span(home.at), format!("{{ {pair} }}")),
            (_, Some(last)) => {
                self.add_line(last.end, &format!("{}{pair}", self.indent(last.start)))
            }
            (_, None) if home.at != Place::Nowhere => self.add_line(span(home.at).start, &pair),
            // A scene's first comment says what it is.
            (_, None) if self.text.starts_with('#') => self.add_line(0, &pair),
            (_, None) => (0..0, pair + self.newline),
        }
    }

    fn add_section(
        &self,
        items: &[Node],
        at: usize,
        table: &Value,
    ) -> Option<(Range<usize>, String)> {
        let header = &self.text[span(items[0].at)];
        let header = &header[..header.find("]]")? + 2];
        let pairs = table.as_object()?.iter().map(|(key, value)| pair(&[key], value, false));
        let lines = Vec::from_iter([header.into()].into_iter().chain(pairs)).join(self.newline);
        Some(match at.checked_sub(1) {
            Some(before) => {
                let end = self.pieces(&items[before]).iter().map(|piece| piece.end).max()?;
                self.add_line(end, &format!("{}{lines}", self.newline))
            }
            None => {
                let start = self.line_start(span(items[0].at).start);
                (start..start, format!("{lines}{0}{0}", self.newline))
            }
        })
    }

    /// A new line after the one that holds `at`.
    fn add_line(&self, at: usize, line: &str) -> (Range<usize>, String) {
        let end = self.line_end(at);
        (end..end, format!("{}{line}", self.newline))
    }

    fn add_before(&self, next: usize, piece: &str) -> (Range<usize>, String) {
        (next..next, format!("{piece},{}", self.gap_before(next)))
    }

    fn add_after(&self, last: Range<usize>, piece: &str) -> (Range<usize>, String) {
        let rest = &self.text[last.end..self.line_end(last.end)];
        match rest.strip_prefix(',') {
            Some(rest) if is_blank(rest) => {
                self.add_line(last.end, &format!("{}{piece},", self.indent(last.start)))
            }
            None if is_blank(rest) && self.starts_line(last.start) => {
                let line = format!(",{rest}{}{piece}", self.gap_before(last.start));
                (last.end..last.end + rest.len(), line)
            }
            _ => (last.end..last.end, format!(", {piece}")),
        }
    }

    fn remove_entry(&self, entry: &Entry, home: Form) -> Splices {
        match (self.form(&entry.node), home) {
            (Form::Inline, Form::Inline) => vec![self.remove_piece(self.pair_span(entry))],
            (Form::Inline, _) => vec![self.remove_lines(self.pair_span(entry))],
            (_, Form::Inline) => {
                Vec::from_iter(self.pairs(&entry.node).pop().map(|it| self.remove_piece(it)))
            }
            _ => self.remove_section(&entry.node),
        }
    }

    /// Comments on lines of their own stay.
    fn remove_section(&self, node: &Node) -> Splices {
        let remove = |piece: Range<usize>| {
            let is_header = self.text[piece.clone()].starts_with('[');
            let (mut lines, nothing) = self.remove_lines(piece);
            if is_header && self.text[..lines.start].ends_with(&self.newline.repeat(2)) {
                lines.start -= self.newline.len();
            }
            (lines, nothing)
        };
        self.pieces(node).into_iter().map(remove).collect()
    }

    /// All the headers and pairs of something that is not inline.
    fn pieces(&self, node: &Node) -> Vec<Range<usize>> {
        let start = span(node.at).start;
        let header = (self.form(node) == Form::Section).then_some(start..start + 1);
        let inner = node.entries().iter().flat_map(|entry| match self.form(&entry.node) {
            Form::Inline => vec![self.pair_span(entry)],
            _ => self.pieces(&entry.node),
        });
        let items = node.items().iter().flat_map(|item| self.pieces(item));
        header.into_iter().chain(inner).chain(items).collect()
    }

    fn remove_lines(&self, piece: Range<usize>) -> (Range<usize>, String) {
        let end =
            self.text[piece.end..].find('\n').map_or(self.text.len(), |at| piece.end + at + 1);
        (self.line_start(piece.start)..end, String::new())
    }

    /// Takes an item or a pair from between brackets, with one comma.
    fn remove_piece(&self, piece: Range<usize>) -> (Range<usize>, String) {
        let (before, after) = (self.text[..piece.start].trim_end(), &self.text[piece.end..]);
        let Some(rest) = after.trim_start().strip_prefix(',') else {
            let start = before.strip_suffix(',').map_or(piece.start, str::len);
            return (start..piece.end, String::new());
        };
        let end = self.text.len() - rest.trim_start_matches([' ', '\t']).len();
        match self.starts_line(piece.start) && is_blank(&self.text[end..self.line_end(end)]) {
            true => self.remove_lines(piece.start..end),
            false => (piece.start..end, String::new()),
        }
    }

    fn line_start(&self, at: usize) -> usize {
        self.text[..at].rfind('\n').map_or(0, |at| at + 1)
    }

    fn line_end(&self, at: usize) -> usize {
        self.text[at..].find(['\r', '\n']).map_or(self.text.len(), |end| at + end)
    }

    fn starts_line(&self, at: usize) -> bool {
        self.text[self.line_start(at)..at].trim().is_empty()
    }

    fn indent(&self, at: usize) -> &str {
        let line = &self.text[self.line_start(at)..at];
        &line[..line.len() - line.trim_start().len()]
    }

    /// What parts the piece at `at` from the one before it.
    fn gap_before(&self, at: usize) -> String {
        if self.starts_line(at) { [self.newline, self.indent(at)].concat() } else { " ".into() }
    }
}

/// Whether the rest of a line holds at most a comment.
fn is_blank(rest: &str) -> bool {
    let rest = rest.trim_start();
    rest.is_empty() || rest.starts_with('#') || rest.starts_with("//")
}

#[cfg(test)]
mod tests;
