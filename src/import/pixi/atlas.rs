//! Texture atlases in TexturePacker's JSON, as a hash or an array of frames.

use super::name::{self, Likeness};
use crate::{
    Error, Frame, Result,
    base::files,
    import::{
        Effect, excerpt,
        texture::{self, Picture},
    },
};
use serde::Deserialize;
use serde_json::Value;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
struct Rect {
    x: f64,
    y: f64,
    w: f64,
    h: f64,
}

impl Rect {
    /// In whole pixels, as PixiJS takes it.
    fn floored(self) -> [i64; 4] {
        [self.x, self.y, self.w, self.h].map(|number| i64::from(number.floor() as i32))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Cell {
    /// Where it is in the image, with its size as it is before any turn.
    frame: Rect,
    /// Stored a quarter turn clockwise.
    #[serde(default)]
    rotated: bool,
    /// When this is false, the two below are not read.
    trimmed: Option<bool>,
    /// Where it belongs in the picture that it was trimmed from, and that picture's size.
    sprite_source_size: Option<Rect>,
    source_size: Option<Rect>,
}

pub struct Atlas {
    path: PathBuf,
    cells: Vec<(String, Value)>,
    image_name: String,
    density: f64,
    image: Option<Picture>,
}

impl Atlas {
    /// `None` if the file is anything else.
    pub fn open(path: &Path) -> Option<Self> {
        let mut root: Value = serde_json::from_str(&files::read_text(path).ok()?).ok()?;
        let named = |cell: Value| Some((cell["filename"].as_str()?.to_owned(), cell));
        let cells = match root.get_mut("frames")?.take() {
            Value::Object(cells) => cells.into_iter().collect(),
            Value::Array(cells) => cells.into_iter().filter_map(named).collect(),
            _ => return None,
        };
        let scale = &root["meta"]["scale"];
        let scale = scale.as_f64().or_else(|| scale.as_str()?.parse().ok());
        let image_name = root["meta"]["image"].as_str()?;
        // The atlas's own name comes first, as in the PixiJS 6 and 7 that the emitter runs on.
        let density = name::resolution(&path.file_name()?.to_string_lossy())
            .or(scale.filter(name::is_resolution))
            .or(name::resolution(image_name));
        Some(Self {
            path: path.into(),
            cells,
            image_name: image_name.into(),
            density: density.unwrap_or(1.0),
            image: None,
        })
    }

    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// The cell that best answers to a name.
    pub fn find(&self, wanted: &str) -> Option<(Likeness, usize)> {
        name::likest(wanted, self.cells.iter().map(|(name, _)| name.as_str()))
    }

    /// A cell as it was before it was packed.
    pub fn picture(&mut self, index: usize, effect: &mut Effect) -> Result<Picture> {
        let fail = |why: String| Error::input(format!("{}: {why}", self.path.display()));
        let image = match &self.image {
            Some(image) => image,
            None => {
                effect.files.push(self.path.clone());
                let path = texture::find(files::folder_of(&self.path), &self.image_name);
                let missing =
                    || fail(format!("its image \"{}\" is missing", excerpt(&self.image_name)));
                self.image.insert(Picture::load(&path.ok_or_else(missing)?, effect)?)
            }
        };
        let (name, cell) = &self.cells[index];
        let frame = Cell::deserialize(cell).ok().and_then(|cell| cell.cut_from(&image.frame));
        let frame = frame
            .ok_or_else(|| fail(format!("frame \"{}\" does not fit the image", excerpt(name))))?;
        let mut picture = Picture::new(name, frame);
        picture.density = self.density;
        Ok(picture)
    }
}

impl Cell {
    fn cut_from(&self, image: &Frame) -> Option<Frame> {
        let [x, y, w, h] = self.frame.floored();
        let (across, down) = if self.rotated { (h, w) } else { (w, h) };
        let fits = |start: i64, length: i64, room: u32| {
            start >= 0 && length >= 0 && start + length <= room.into()
        };
        if !fits(x, across, image.width) || !fits(y, down, image.height) {
            return None;
        }
        let heeded = |rect: Option<Rect>| rect.filter(|_| self.trimmed != Some(false));
        let [.., width, height] = heeded(self.source_size).unwrap_or(self.frame).floored();
        let place = heeded(self.sprite_source_size).map(Rect::floored);
        // A part that lies outside the whole is still drawn, so the whole grows about its centre.
        let grown = |start: i64, length: i64, room: i64| {
            let margin = (-start).max(start + length - room).max(0);
            (start + margin, room + 2 * margin)
        };
        let ((left, wide), (top, tall)) = match place {
            Some([left, top, ..]) => (grown(left, w, width), grown(top, h, height)),
            None => ((0, w), (0, h)),
        };
        let mut frame = texture::blank(wide.try_into().ok()?, tall.try_into().ok()?)?;
        for (row, column) in (0..h).flat_map(|row| (0..w).map(move |column| (row, column))) {
            let (u, v) = if self.rotated { (h - 1 - row, column) } else { (column, row) };
            frame.pixels_mut()[((top + row) * wide + left + column) as usize] =
                image.pixels()[((y + v) * i64::from(image.width) + x + u) as usize];
        }
        match place {
            Some(_) => Some(frame),
            // With no place in the whole, it fills it.
            None => texture::stretched(&frame, width.try_into().ok()?, height.try_into().ok()?),
        }
    }
}
