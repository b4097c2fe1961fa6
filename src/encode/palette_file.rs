//! Palettes as pixel artists keep them: a list of colours, a `.hex` or `.gpl` file, or an image.

use crate::{Error, Result, color::Srgba, files, limits};
use std::{collections::BTreeSet, path::Path};

const MOST_COLORS: usize = 256;

/// Reads the file of that name or, when there is none, colours with commas between them.
pub fn read_palette(source: &Path) -> Result<Vec<[u8; 3]>> {
    let extension = source.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_image = ["png", "gif", "webp"].contains(&extension.as_str());
    let mut colors = if is_image {
        let image = crate::picture::decode(&files::read(source)?, source, limits::IMAGE_PIXELS)?;
        let visible = image.pixels().iter().filter(|pixel| pixel[3] > 0);
        visible.map(|&[r, g, b, _]| [r, g, b]).collect()
    } else if source.is_file() || ["hex", "gpl", "txt"].contains(&extension.as_str()) {
        lines(&files::read_text(source)?, source)?
    } else {
        list(&source.to_string_lossy())?
    };
    let mut seen = BTreeSet::new();
    colors.retain(|&color| seen.len() <= MOST_COLORS && seen.insert(color));
    if !(1..=MOST_COLORS).contains(&colors.len()) {
        let count = if colors.is_empty() { "none" } else { "more" };
        return Err(Error::input(format!(
            "--palette {}: a palette has 1 to {MOST_COLORS} colours, and this has {count}",
            source.display()
        )));
    }
    Ok(colors)
}

fn color(text: &str) -> Option<[u8; 3]> {
    Srgba::parse(text).map(Srgba::to_bytes).map(|[r, g, b, _]| [r, g, b])
}

fn list(text: &str) -> Result<Vec<[u8; 3]>> {
    // The commas and spaces of `rgb(1, 2, 3)` are its own.
    let mut depth = 0;
    let items = text.split(|c: char| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0 && (c == ',' || c.is_whitespace())
    });
    let read = |item| {
        color(item).ok_or_else(|| {
            Error::input(format!(
                "--palette: `{item}` is neither a colour nor a file; give colours such as \
                 \"#000,#f80,white\", or a .hex, .gpl or .png file"
            ))
        })
    };
    items.filter(|item| !item.is_empty()).map(read).collect()
}

/// A colour a line: `RRGGBB`, or `R G B name` under GIMP's header.
fn lines(text: &str, path: &Path) -> Result<Vec<[u8; 3]>> {
    let gimp = text.trim_start().starts_with("GIMP Palette");
    let skipped: &[&str] = match gimp {
        true => &["GIMP Palette", "Name:", "Columns:", "Channels:", "#"],
        false => &[";", "//", "# "],
    };
    let levels = |line: &str| {
        let mut numbers = line.split_whitespace().map(|word| word.parse().ok());
        Some([numbers.next()??, numbers.next()??, numbers.next()??])
    };
    let read = |(number, line): (usize, &str)| {
        if gimp { levels(line) } else { color(line) }.ok_or_else(|| {
            let example = if gimp { "255 136 0" } else { "ff8800" };
            let line: String = line.chars().take(40).collect();
            Error::input(format!(
                "{}:{number}: `{line}` is not a colour; write one a line, such as {example}",
                path.display()
            ))
        })
    };
    (1..)
        .zip(text.lines().map(str::trim))
        .filter(|(_, line)| !line.is_empty() && !skipped.iter().any(|s| line.starts_with(s)))
        .map(read)
        .collect()
}
