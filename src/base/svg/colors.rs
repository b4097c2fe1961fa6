//! An SVG's text, with its colours as `usvg` can read them.
//!
//! It would draw those of newer CSS black, as Figma and draw.io write them. And in a style it stops
//! at any call within another, such as the `rgba()` of a `drop-shadow()`.

use crate::base::color::Srgba;

const FUNCTIONS: [&str; 10] =
    ["rgb", "rgba", "hsl", "hsla", "hwb", "lab", "lch", "oklab", "oklch", "color"];

/// How far a closing bracket is looked for, so that a file of opening ones is read in linear time.
const LONGEST: usize = 128;

/// Keywords of CSS that it knows in one spelling, or not at all.
const KEYWORDS: [(&str, &str); 2] =
    [("currentcolor", "currentColor"), ("rebeccapurple", "#663399")];

/// The file's text, with each colour that is a call as `#rrggbbaa`.
pub fn written_out(text: &str) -> String {
    let (mut out, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(open) = rest.find('(') {
        let start = rest[..open].trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '-');
        let (before, from_name) = rest.split_at(start.len());
        let found = call(from_name).and_then(|call| {
            // A minifier leaves no space after a bracket.
            let touches = from_name[call.len()..].starts_with(char::is_alphanumeric);
            let (hex, gap) = (u32::from_be_bytes(levels(call)?), if touches { " " } else { "" });
            Some((call.len(), format!("#{hex:08x}{gap}")))
        });
        let (taken, written) = found
            .unwrap_or_else(|| (open + 1 - before.len(), rest[before.len()..=open].to_owned()));
        out.extend([before, &written]);
        rest = &from_name[taken..];
    }
    respelt(&(out + rest))
}

/// With the [`KEYWORDS`] replaced, unless they are ids or classes.
fn respelt(text: &str) -> String {
    let ends_word = |c: char| !c.is_alphanumeric() && !matches!(c, '-' | '_' | '#' | '.');
    let (mut out, mut is_name) = (String::with_capacity(text.len()), false);
    for piece in text.split_inclusive(ends_word) {
        let word = piece.strip_suffix(ends_word).unwrap_or(piece);
        let keyword = KEYWORDS.iter().find(|(own, _)| !is_name && word.eq_ignore_ascii_case(own));
        out.extend([keyword.map_or(word, |&(_, spelling)| spelling), &piece[word.len()..]]);
        if let Some(before) = out.strip_suffix(['"', '\'']) {
            let attribute = before.trim_end().strip_suffix('=').unwrap_or_default().trim_end();
            is_name = attribute.ends_with("id") || attribute.ends_with("class");
        }
    }
    out
}

/// From the start to the bracket that closes the first.
fn call(text: &str) -> Option<&str> {
    let (end, _) = depths(text)
        .take(LONGEST)
        .find(|&(at, depth)| depth == 0 && text.as_bytes()[at] == b')')?;
    Some(&text[..=end])
}

/// Each byte's place, and how many brackets are open after it.
fn depths(text: &str) -> impl Iterator<Item = (usize, i32)> {
    let after = |depth: &mut i32, byte| {
        *depth += i32::from(byte == b'(') - i32::from(byte == b')');
        Some(*depth)
    };
    text.bytes().scan(0, after).enumerate()
}

/// `None` if it is no colour.
fn levels(call: &str) -> Option<[u8; 4]> {
    let name = call.split_once('(')?.0.to_ascii_lowercase();
    // Only these go to the reader that `usvg` has, which misreads an `hsl` without percent signs.
    if name.starts_with("rgb")
        && let Ok(svgtypes::Color { red, green, blue, alpha }) = call.parse()
    {
        return Some([red, green, blue, alpha]);
    }
    let color = if name == "light-dark" {
        let is_comma = |&(at, depth): &(usize, i32)| depth == 1 && call.as_bytes()[at] == b',';
        &call[name.len() + 1..depths(call).find(is_comma)?.0]
    } else if FUNCTIONS.contains(&&*name) {
        call
    } else {
        return None;
    };
    Srgba::parse(color.trim()).map(Srgba::to_bytes)
}
