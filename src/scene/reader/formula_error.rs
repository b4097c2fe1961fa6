//! Where in the scene's text an error in a formula stands.

use super::{
    Source,
    document::{Mistake, Node, Place},
};
use crate::formula::FormulaError;
use std::ops::Range;

impl Source {
    /// `node` is the formula.
    pub(super) fn place(&self, node: &Node, FormulaError { at, message }: FormulaError) -> Mistake {
        let text = node.formula().unwrap_or_default();
        if let Place::Text { start, end } = node.at
            && let Some(inside) =
                self.text.get(start..end).and_then(|written| find(written, text, &at))
        {
            return Mistake {
                at: Place::Text { start: start + inside.start, end: start + inside.end },
                message,
            };
        }
        let character = text[..at.start].chars().count() + 2;
        Mistake {
            at: node.at,
            message: format!("at character {character} of the formula: {message}"),
        }
    }
}

/// Where the bytes `at` of a formula stand in the quoted string that it was `written` as.
///
/// Escapes and line ends make the two differ, but they have the same marks in the same order.
fn find(written: &str, formula: &str, at: &Range<usize>) -> Option<Range<usize>> {
    let start = written.find('=')? + 1;
    let before = |offset| formula[..offset].chars().filter(|c| !c.is_whitespace()).count();
    let (first, end) = (before(at.start), before(at.end));
    let mut marks = Vec::new();
    let mut rest = written[start..].char_indices().map(|(offset, c)| (start + offset, c));
    while let Some((offset, c)) = rest.next().filter(|_| marks.len() <= end) {
        let (last, mark) = match c {
            '\\' if written.starts_with('"') => match rest.next()? {
                (last, 'n' | 'r' | 't') => (last, ' '),
                (_, 'u' | 'U' | 'x') => return None,
                escaped => escaped,
            },
            _ => (offset, c),
        };
        marks.extend((!mark.is_whitespace()).then_some(offset..last + mark.len_utf8()));
    }
    Some(marks.get(first)?.start..marks.get(end.max(first + 1) - 1)?.end)
}
