//! Texture atlases in TexturePacker's JSON, as a hash or an array of frames.

use crate::{
    Error, Frame, Result, files,
    import::{
        Effect, excerpt,
        texture::{self, Picture},
    },
    limits,
};
use serde::Deserialize;
use serde_json::Value;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
struct Rect {
    x: u32,
    y: u32,
    w: u32,
    h: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Cell {
    /// Where it is in the image, with its size as it is before any turn.
    frame: Rect,
    /// Stored a quarter turn clockwise.
    #[serde(default)]
    rotated: bool,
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
        let density = scale.as_f64().or_else(|| scale.as_str()?.parse().ok());
        Some(Self {
            path: path.into(),
            cells,
            image_name: root["meta"]["image"].as_str()?.into(),
            density: density.filter(|density| (0.01..=100.0).contains(density)).unwrap_or(1.0),
            image: None,
        })
    }

    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// The cell of exactly this name, or else of the same name but for folders and extensions.
    pub fn find(&self, name: &str) -> Option<usize> {
        let names = || self.cells.iter().map(|(name, _)| name);
        (names().position(|known| known == name))
            .or_else(|| names().position(|known| texture::stem(known) == texture::stem(name)))
    }

    /// A cell as it was before it was packed.
    pub fn picture(&mut self, index: usize, effect: &mut Effect) -> Result<Picture> {
        let fail = |why: String| Error::input(format!("{}: {why}", self.path.display()));
        let image = match &self.image {
            Some(image) => image,
            None => {
                effect.files.push(self.path.clone());
                let path = texture::find(texture::folder_of(&self.path), &self.image_name);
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
        let Rect { x, y, w, h } = self.frame;
        let (across, down) = if self.rotated { (h, w) } else { (w, h) };
        let (place, whole) =
            (self.sprite_source_size.unwrap_or_default(), self.source_size.unwrap_or(self.frame));
        let fits = |start: u32, length: u32, room: u32| {
            start.checked_add(length).is_some_and(|end| end <= room)
        };
        let is_sound = fits(x, across, image.width)
            && fits(y, down, image.height)
            && fits(place.x, w, whole.w)
            && fits(place.y, h, whole.h)
            && whole.w.max(whole.h) <= limits::SIDE
            && (1..=limits::IMAGE_PIXELS).contains(&(u64::from(whole.w) * u64::from(whole.h)));
        let mut frame = is_sound.then(|| Frame::clear(whole.w, whole.h))?;
        for (row, column) in (0..h).flat_map(|row| (0..w).map(move |column| (row, column))) {
            let (u, v) = if self.rotated { (h - 1 - row, column) } else { (column, row) };
            frame.pixels_mut()[((place.y + row) * whole.w + place.x + column) as usize] =
                image.pixels()[((y + v) * image.width + x + u) as usize];
        }
        Some(frame)
    }
}
