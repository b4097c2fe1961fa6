//! The colours of newer CSS, as Figma and draw.io write them. `usvg` would draw them black.

use crate::base::color::Srgba;

const FUNCTIONS: [&str; 10] =
    ["rgb", "rgba", "hsl", "hsla", "hwb", "lab", "lch", "oklab", "oklch", "color"];

/// How far a closing bracket is looked for, so that a file of opening ones is read in linear time.
const LONGEST: usize = 128;

/// The file's text, with each such colour as `#rrggbbaa`.
pub fn written_out(text: &str) -> String {
    let (mut out, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(open) = rest.find('(') {
        let start = rest[..open].trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '-');
        let (before, from_name) = rest.split_at(start.len());
        let found = call(from_name).and_then(|call| Some((call.len(), resolved(call)?)));
        let (taken, written) = found
            .unwrap_or_else(|| (open + 1 - before.len(), rest[before.len()..=open].to_owned()));
        out.extend([before, &written]);
        rest = &from_name[taken..];
    }
    // Keywords of CSS that it knows in one spelling, or not at all.
    (out + rest).replace("currentcolor", "currentColor").replace("rebeccapurple", "rgb(102,51,153)")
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

/// It misreads an `hsl` without percent signs.
fn is_read(call: &str, name: &str) -> bool {
    name.starts_with("rgb") && call.parse::<svgtypes::Color>().is_ok()
}

/// `None` if it is no colour, or one that `usvg` reads.
fn resolved(call: &str) -> Option<String> {
    let name = call.split_once('(')?.0.to_ascii_lowercase();
    let color = if name == "light-dark" {
        let is_comma = |&(at, depth): &(usize, i32)| depth == 1 && call.as_bytes()[at] == b',';
        &call[name.len() + 1..depths(call).find(is_comma)?.0]
    } else if FUNCTIONS.contains(&&*name) && !is_read(call, &name) {
        call
    } else {
        return None;
    };
    let bytes = Srgba::parse(color.trim())?.to_bytes();
    Some(format!("#{:08x}", u32::from_be_bytes(bytes)))
}
