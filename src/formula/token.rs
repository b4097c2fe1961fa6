//! A formula's text as numbers, names and signs.

use std::ops::Range;

use super::FormulaError;
use crate::base::color::Srgba;

/// Longest first, so that `**` is not read as two of `*`.
const SIGNS: [&str; 21] = [
    "**", "<=", ">=", "==", "!=", "+", "-", "*", "/", "%", "^", "<", ">", "=", "(", ")", "[", "]",
    ",", ".", ";",
];

/// The operators that are spelt like names.
const WORDS: [&str; 3] = ["and", "or", "not"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Token<'t> {
    Number(f64),
    Color(Srgba),
    Name(&'t str),
    /// What stands between quotes.
    Quoted(&'t str),
    /// One of [`SIGNS`] or [`WORDS`].
    Sign(&'t str),
    End,
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// Each token with its bytes. The last is `End`.
pub(super) fn tokens(text: &str) -> Result<Vec<(Token<'_>, Range<usize>)>, FormulaError> {
    let mut all = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let start = text.len() - rest.len();
        let (len, token) = token(rest, first);
        let at = start..start + len;
        all.push((token.map_err(|message| FormulaError { at: at.clone(), message })?, at));
        rest = rest[len..].trim_start();
    }
    let end = text.trim_end().len();
    all.push((Token::End, end..end));
    Ok(all)
}

/// The length of what `text` begins with, and what that is.
fn token(text: &str, first: char) -> (usize, Result<Token<'_>, String>) {
    let until = |from: usize, goes_on: &dyn Fn(char) -> bool| {
        text[from..].find(|c| !goes_on(c)).map_or(text.len(), |len| from + len)
    };
    let is_digit_at = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
    if is_digit_at(0) || (first == '.' && is_digit_at(1)) {
        let mut len = until(0, &|c| is_in_name(c) || c == '.');
        if text[..len].ends_with(['e', 'E']) && text[len..].starts_with(['+', '-']) {
            len = until(len + 1, &is_in_name);
        }
        let written = &text[..len];
        let fix = if written.contains(char::is_alphabetic) { "; a product needs `*`" } else { "" };
        return (
            len,
            written
                .parse()
                .map(Token::Number)
                .map_err(|_| format!("`{written}` is no number{fix}")),
        );
    }
    if is_in_name(first) {
        let name = &text[..until(0, &is_in_name)];
        return (
            name.len(),
            Ok(if WORDS.contains(&name) { Token::Sign(name) } else { Token::Name(name) }),
        );
    }
    if first == '#' {
        let written = &text[..until(1, &is_in_name)];
        let wrong =
            || format!("`{written}` is no colour; write 3, 4, 6 or 8 hex digits, as in #f80");
        return (written.len(), Srgba::parse(written).map(Token::Color).ok_or_else(wrong));
    }
    if first == '\'' || first == '"' {
        return match text[1..].find(first) {
            Some(len) => (len + 2, Ok(Token::Quoted(&text[1..=len]))),
            None => (1, Err("this quote is never closed".into())),
        };
    }
    match SIGNS.iter().find(|sign| text.starts_with(**sign)) {
        Some(sign) => (sign.len(), Ok(Token::Sign(sign))),
        None => {
            let fix = match first {
                '&' => "; write `and`",
                '|' => "; write `or`",
                '!' => "; write `not`",
                '?' | ':' => "; write if(condition, a, b)",
                '{' | '$' => "; a parameter goes by its bare name",
                _ => "",
            };
            (
                first.len_utf8(),
                Err(format!("`{}` has no meaning in a formula{fix}", first.escape_debug())),
            )
        }
    }
}
