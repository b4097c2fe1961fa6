//! An emitter's textures and flipbooks, into the images of one sprite.

use super::{json::Json, library::Library};
use crate::{
    Error, Frame, Result,
    import::{
        Effect, Options,
        effect::Layer,
        texture::{self, Picture},
    },
};
use std::rc::Rc;

/// Frames in one flipbook, and textures in one effect.
pub const MOST_FRAMES: usize = 4096;

/// A texture as the config names it.
#[derive(Clone)]
pub struct Name {
    /// Shared by a frame's repeats, since it may hold a whole image.
    pub text: Rc<str>,
    /// Where in the config.
    pub key: Rc<str>,
}

impl Name {
    /// A game may leave its textures null, and fill them in from code.
    pub fn all(list: &[Json]) -> Vec<Self> {
        let name = |json: &Json| {
            json.ignore();
            let text = json.text().filter(|text| !text.is_empty())?;
            Some(Self { text: text.into(), key: json.key.as_str().into() })
        };
        list.iter().filter_map(name).collect()
    }
}

pub struct Flipbook {
    frames: Vec<Name>,
    /// `None` plays it once over the particle's life.
    rate: Option<f64>,
    loops: bool,
}

impl Flipbook {
    /// Stops at the limit, since a few bytes of config can ask for thousands of frames.
    pub fn read_all(list: &Json) -> Result<Vec<Self>> {
        let (mut books, mut frames) = (Vec::new(), 0);
        for json in list.items() {
            let book = Self::read(&json)?;
            frames += book.frames.len();
            if frames > MOST_FRAMES {
                return Err(list.should_be(&format!("at most {MOST_FRAMES} frames in all")));
            }
            books.push(book);
        }
        Ok(books)
    }

    pub fn read(json: &Json) -> Result<Self> {
        let (mut frames, textures) = (Vec::new(), json.get("textures"));
        for frame in textures.items() {
            let name = if frame.text().is_some() { frame.clone() } else { frame.get("texture") };
            let count = (frame.at("count")?.ceil() as usize).max(1);
            if frames.len() + count > MOST_FRAMES {
                return Err(textures.should_be(&format!("at most {MOST_FRAMES} frames")));
            }
            frames.extend(Name::all(&[name]).iter().cycle().take(count).cloned());
        }
        let rate = json.get("framerate");
        let rate = match if rate.text() == Some("matchLife") { -1.0 } else { rate.number_or(0.0)? }
        {
            0.0 => Some(60.0),
            rate => (rate > 0.0).then_some(rate.min(10_000.0)),
        };
        Ok(Self { frames, rate, loops: json.get("loop").flag() && rate.is_some() })
    }
}

pub enum Art {
    Random(Vec<Name>),
    InTurn(Vec<Name>),
    /// Each particle plays one of them.
    Animated(Vec<Flipbook>),
}

impl Default for Art {
    fn default() -> Self {
        Self::Random(Vec::new())
    }
}

/// What the other keys need to know of the textures.
#[derive(Clone, Copy)]
pub struct Sprite {
    /// At a scale of 1.
    pub width: f64,
    /// Whether they all look the same when they are turned half round.
    pub is_symmetric: bool,
}

/// Gives the layer its images and their keys.
pub fn dress(
    art: &Art,
    options: &Options,
    layer: &mut Layer,
    effect: &mut Effect,
) -> Result<Sprite> {
    let lists: Vec<&[Name]> = match art {
        Art::Random(names) | Art::InTurn(names) => vec![names],
        Art::Animated(books) => books.iter().map(|book| &book.frames[..]).collect(),
    };
    let mut lists = Library::new(options, effect)?.pictures(&lists, effect)?;
    even_out(&mut lists, effect);
    let is_symmetric = lists.iter().flatten().all(Picture::is_symmetric);
    let pictures = match art {
        Art::Animated(books) if !books.is_empty() && lists.iter().any(|list| list.len() > 1) => {
            sheets(books, &lists, layer, effect)?
        }
        _ => lists.concat(),
    };
    layer.images = effect.add_images(&pictures);
    let first = &pictures[0];
    layer.draw.set_flag("in_turn", matches!(art, Art::InTurn(_)) && pictures.len() > 1);
    layer.draw.set_flag(
        "same_scale",
        pictures.iter().any(|other| other.frame.width != first.frame.width),
    );
    Ok(Sprite { width: first.width(), is_symmetric })
}

/// Brings the pictures to the finest resolution among them, since a layer draws all at one scale.
fn even_out(lists: &mut [Vec<Picture>], effect: &mut Effect) {
    let finest = lists.iter().flatten().map(|picture| picture.density).fold(0.0, f64::max);
    let mut done: Vec<(Picture, Picture)> = Vec::new();
    for picture in lists.iter_mut().flatten().filter(|picture| picture.density != finest) {
        if let Some((_, finer)) = done.iter().find(|(coarse, _)| coarse.is(picture)) {
            *picture = finer.clone();
        } else if let Some(finer) = picture.at_density(finest) {
            done.push((std::mem::replace(picture, finer.clone()), finer));
        } else {
            let why = "the textures differ too much in resolution; all are drawn at the first's";
            effect.warn(why.into());
        }
    }
}

/// Lays each flipbook out as an image. A layer plays all of its images alike, so they are brought
/// to one number of frames.
fn sheets(
    books: &[Flipbook],
    lists: &[Vec<Picture>],
    layer: &mut Layer,
    effect: &mut Effect,
) -> Result<Vec<Picture>> {
    let Flipbook { rate, loops, .. } = books[0];
    if books.iter().any(|book| (book.rate, book.loops) != (rate, loops)) {
        effect
            .warn("`anims` differ in `framerate` or `loop`; all are played as the first is".into());
    }
    let longest = lists.iter().map(Vec::len).max().unwrap_or(1);
    let shared = (longest..=MOST_FRAMES.min(16 * longest))
        .find(|count| lists.iter().all(|list| count % list.len() == 0));
    if loops && shared.is_none() {
        effect.warn("`anims` differ in length; each starts again when the longest does".into());
    }
    let count = if rate.is_some() && !loops { longest } else { shared.unwrap_or(longest) };
    let columns = if count <= 8 { count } else { (count as f64).sqrt().ceil() as usize };
    let rows = count.div_ceil(columns);
    layer.draw.set("cells", [columns as f64, rows as f64]);
    if count < columns * rows {
        layer.draw.set("frames", count as f64);
    }
    if let Some(rate) = rate {
        layer.draw.set("fps", rate);
        layer.draw.set("loop", loops);
    }
    let lay_out = |list: &Vec<Picture>| {
        let shown = |index: usize| match rate {
            None => index * list.len() / count,
            Some(_) if loops => index % list.len(),
            Some(_) => index.min(list.len() - 1),
        };
        let frames: Vec<&Frame> = (0..count).map(|index| &*list[shown(index)].frame).collect();
        let name = format!("{}-sheet", texture::stem(&list[0].name));
        let mut picture = Picture::new(&name, tile(&frames, columns)?);
        // So that its width is a cell's.
        picture.density = list[0].density * columns as f64;
        Some(picture)
    };
    lists.iter().map(lay_out).collect::<Option<_>>().ok_or_else(|| {
        Error::input(format!(
            "{}: the flipbook's frames are too large to fit one image",
            effect.path.display()
        ))
    })
}

/// The frames row by row, each centred in a cell that fits them all.
fn tile(frames: &[&Frame], columns: usize) -> Option<Frame> {
    let width = frames.iter().map(|frame| frame.width as usize).max()?;
    let height = frames.iter().map(|frame| frame.height as usize).max()?;
    let (across, down) = (width * columns, height * frames.len().div_ceil(columns));
    let mut sheet = texture::blank(across.try_into().ok()?, down.try_into().ok()?)?;
    for (index, frame) in frames.iter().enumerate() {
        let left = index % columns * width + (width - frame.width as usize) / 2;
        let top = index / columns * height + (height - frame.height as usize) / 2;
        for (y, row) in (top..).zip(frame.pixels().chunks(frame.width as usize)) {
            sheet.pixels_mut()[y * across + left..][..row.len()].copy_from_slice(row);
        }
    }
    Some(sheet)
}
