//! Palettes as pixel artists keep them: a list of colours, a `.hex`, `.gpl` or paint.net file,
//! or an image. A file's clear entries are passed over, as the clear pixels of an image are.

use crate::{
    Error, Result,
    base::{color::Srgba, files, limits, wording::flag},
};
use std::{collections::BTreeSet, path::Path};

const MOST_COLORS: usize = 256;
const IMAGES: [&str; 3] = ["png", "gif", "webp"];
const TEXTS: [&str; 3] = ["hex", "gpl", "txt"];

/// Reads the file of that name or, when there is none, colours with commas between them.
pub fn read(source: &Path) -> Result<Vec<[u8; 3]>> {
    match source.is_file() || is_file_name(source) {
        true => decode(&files::read(source)?, source),
        false => list(&source.to_string_lossy(), &flag("--palette")),
    }
}

pub fn is_file_name(name: &Path) -> bool {
    [IMAGES, TEXTS].as_flattened().contains(&extension(name).as_str())
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn decode(bytes: &[u8], path: &Path) -> Result<Vec<[u8; 3]>> {
    let colors = if IMAGES.contains(&extension(path).as_str()) {
        let image = crate::base::picture::decode(bytes, path, limits::IMAGE_PIXELS)?;
        let visible = image.pixels().iter().filter(|pixel| pixel[3] > 0);
        visible.map(|&[r, g, b, _]| [r, g, b]).collect()
    } else {
        lines(&files::decode_text(bytes, path)?, path, extension(path) == "txt")?
    };
    distinct(colors, &path.to_string_lossy())
}

/// Each colour once. `name` is what messages call the palette.
pub fn distinct(mut colors: Vec<[u8; 3]>, name: &str) -> Result<Vec<[u8; 3]>> {
    let mut seen = BTreeSet::new();
    colors.retain(|&color| seen.len() <= MOST_COLORS && seen.insert(color));
    if !(1..=MOST_COLORS).contains(&colors.len()) {
        let count = if colors.is_empty() { "none" } else { "more" };
        return Err(Error::input(format!(
            "{name}: a palette has 1 to {MOST_COLORS} colours, and this has {count}"
        )));
    }
    Ok(colors)
}

fn color(text: &str) -> Option<[u8; 4]> {
    Srgba::parse(text).map(Srgba::to_bytes)
}

/// Colours with commas between them, in what messages call `palette`.
pub fn list(text: &str, palette: &str) -> Result<Vec<[u8; 3]>> {
    // The commas and spaces of `rgb(1, 2, 3)` are its own.
    let mut depth = 0;
    let items = text.split(|c: char| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0 && (c == ',' || c.is_whitespace())
    });
    let read = |item| match color(item) {
        Some([r, g, b, 1..=255]) => Ok([r, g, b]),
        Some(_) => Err(Error::input(format!(
            "{palette}: `{item}` is clear, and a palette changes no pixel's alpha; leave it \
             out, since clear pixels stay clear, and see {}",
            flag("--hard-alpha")
        ))),
        None => Err(Error::input(format!(
            "{palette}: `{item}` is neither a colour nor a file; give colours such as \
             \"#000,#f80,white\", or a .hex, .gpl or .png file"
        ))),
    };
    distinct(items.filter(|item| !item.is_empty()).map(read).collect::<Result<_>>()?, palette)
}

/// How a file spells its colours, one a line.
#[derive(Clone, Copy)]
enum Spelling {
    /// `R G B name`, or with Aseprite's `Channels: RGBA`, `R G B A name`.
    Gimp { has_alpha: bool },
    /// As CSS, but eight hex digits are `AARRGGBB`.
    PaintNet,
    /// With or without the `#`.
    Css,
}

impl Spelling {
    fn of_header(text: &str) -> Option<Self> {
        let mut lines = text.lines().map(str::trim);
        if text.trim_start().starts_with("GIMP Palette") {
            let has_alpha =
                lines.any(|line| line.starts_with("Channels:") && line.ends_with("RGBA"));
            return Some(Self::Gimp { has_alpha });
        }
        let is_header =
            |line: &str| line.starts_with(';') && line.to_lowercase().contains("paint.net");
        lines.any(is_header).then_some(Self::PaintNet)
    }

    fn read(self, line: &str) -> Option<[u8; 4]> {
        let digits = line.trim_start_matches('#');
        match (self, u32::from_str_radix(digits, 16)) {
            (Self::Gimp { has_alpha }, _) => {
                let mut numbers = line.split_whitespace().map(|word| word.parse().ok());
                let [r, g, b] = [numbers.next()??, numbers.next()??, numbers.next()??];
                Some([r, g, b, if has_alpha { numbers.next()?? } else { 255 }])
            }
            (Self::PaintNet, Ok(argb)) if digits.len() == 8 => {
                Some(argb.rotate_left(8).to_be_bytes())
            }
            _ => color(line),
        }
    }
}

/// paint.net's files end in `.txt`, so there eight digits may be either way round.
fn lines(text: &str, path: &Path, is_txt: bool) -> Result<Vec<[u8; 3]>> {
    let stated = Spelling::of_header(text);
    let (skipped, example): (&[&str], _) = match stated {
        Some(Spelling::Gimp { .. }) => {
            (&["GIMP Palette", "Name:", "Columns:", "Channels:", "#"], "255 136 0")
        }
        _ => (&[";", "//", "# "], "ff8800"),
    };
    let read = |spelling: Spelling, least_alpha: u8| {
        let entries = (1..)
            .zip(text.lines().map(str::trim))
            .filter(|(_, line)| !line.is_empty() && !skipped.iter().any(|s| line.starts_with(s)));
        let mut colors = Vec::new();
        for (number, line) in entries {
            let is_ambiguous = Spelling::Css.read(line) != Spelling::PaintNet.read(line);
            let why = match spelling.read(line) {
                Some([0, 0, 0, 0]) => continue,
                Some([.., alpha]) if is_ambiguous && alpha < least_alpha => {
                    "may be RRGGBBAA or AARRGGBB"
                }
                Some([r, g, b, alpha]) => {
                    colors.extend((alpha > 0).then_some([r, g, b]));
                    continue;
                }
                None => "is not a colour",
            };
            let line: String = line.chars().take(40).collect();
            return Err(Error::input(format!(
                "{}:{number}: `{line}` {why}; write one a line, such as {example}",
                path.display()
            )));
        }
        Ok(colors)
    };
    // With no header, only their alphas show that the digits were read the right way.
    let or_paint_net = |error| read(Spelling::PaintNet, 255).map_err(|_| error);
    match stated {
        Some(spelling) => read(spelling, 0),
        None if is_txt => read(Spelling::Css, 255).or_else(or_paint_net),
        None => read(Spelling::Css, 1).or_else(or_paint_net).or_else(|_| read(Spelling::Css, 0)),
    }
}
