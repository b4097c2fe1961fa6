//! An emitter's textures. A config has at most the keys that a game's texture cache knows them by:
//! a path, a bare name, or a frame of an atlas that it never mentions.

use super::{atlas::Atlas, json::Json};
use crate::{
    Error, Frame, Result,
    import::{
        Effect, Options,
        numbers::number,
        texture::{self, Picture},
    },
    limits,
};
use std::{collections::BTreeMap, path::PathBuf};

/// Frames in one flipbook, and textures in one effect.
const MOST_FRAMES: usize = 4096;
/// Folders, and JSON files in them, that are searched for a texture.
const MOST_SEARCHED: usize = 200;

/// A texture as the config names it.
#[derive(Clone)]
pub struct Name {
    text: String,
    /// Where in the config.
    key: String,
}

impl Name {
    /// A game may leave its textures null, and fill them in from code.
    pub fn all(list: &[Json]) -> Vec<Self> {
        let name = |json: &Json| {
            json.ignore();
            let text = json.text().filter(|text| !text.is_empty())?;
            Some(Self { text: text.into(), key: json.key.clone() })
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

/// Gives the effect its images and their keys. Returns the width that a scale of 1 has.
pub fn dress(art: &Art, options: &Options, effect: &mut Effect) -> Result<f64> {
    let lists: Vec<&[Name]> = match art {
        Art::Random(names) | Art::InTurn(names) => vec![names],
        Art::Animated(books) => books.iter().map(|book| &book.frames[..]).collect(),
    };
    let lists = Library::new(options, effect)?.pictures(&lists, effect)?;
    let pictures = match art {
        Art::Animated(books) if !books.is_empty() && lists.iter().any(|list| list.len() > 1) => {
            sheets(books, &lists, effect)?
        }
        _ => lists.concat(),
    };
    effect.show(&pictures);
    let first = &pictures[0];
    effect.draw.set_flag("in_turn", matches!(art, Art::InTurn(_)) && pictures.len() > 1);
    effect.draw.set_flag(
        "same_scale",
        pictures.iter().any(|other| other.frame.width != first.frame.width),
    );
    if pictures.iter().any(|other| other.density != first.density) {
        effect.warn("the atlases differ in `scale`; all textures are drawn at the first's".into());
    }
    Ok(first.width())
}

/// Where textures are looked for: first in what the user gave, then around the effect.
struct Library {
    given: Vec<Picture>,
    given_atlases: Vec<Atlas>,
    folders: Vec<PathBuf>,
    /// The atlases in those folders, once they are needed.
    nearby: Option<Vec<Atlas>>,
    found: BTreeMap<String, Picture>,
    glow: Option<Picture>,
}

impl Library {
    fn new(options: &Options, effect: &mut Effect) -> Result<Self> {
        let (mut given, mut given_atlases) = (Vec::new(), Vec::new());
        for path in &options.textures {
            match Atlas::open(path) {
                Some(atlas) => given_atlases.push(atlas),
                None => given.push(Picture::load(path, effect)?),
            }
        }
        let home = texture::folder_of(&effect.path);
        let inner = texture::entries(home).into_iter().filter(|path| path.is_dir());
        let folders = [home.into()].into_iter().chain(inner).take(MOST_SEARCHED).collect();
        Ok(Self { given, given_atlases, folders, nearby: None, found: BTreeMap::new(), glow: None })
    }

    /// The pictures of each list of names. No list is empty, and there is at least one.
    fn pictures(mut self, lists: &[&[Name]], effect: &mut Effect) -> Result<Vec<Vec<Picture>>> {
        let names = || lists.iter().copied().flatten();
        if names().count() > MOST_FRAMES {
            let path = effect.path.display();
            return Err(Error::input(format!(
                "{path}: this passes the limit of {MOST_FRAMES} textures"
            )));
        }
        let is_named = |stem: &str| names().any(|name| texture::stem(&name.text) == stem);
        let has_named = |atlas: &Atlas| names().any(|name| atlas.find(&name.text).is_some());
        // What the user gives fills in the config's names if it all matches them, or else replaces them.
        let fills_in = self.given.iter().all(|picture| is_named(texture::stem(&picture.name)))
            && self.given_atlases.iter().all(has_named);
        if !fills_in {
            for atlas in &mut self.given_atlases {
                for index in 0..atlas.len().min(MOST_FRAMES) {
                    self.given.push(atlas.picture(index, effect)?);
                }
            }
            if !self.given.is_empty() {
                return Ok(vec![self.given]);
            }
        }
        let mut pictures: Vec<Vec<Picture>> = Vec::new();
        for list in lists {
            pictures.push(list.iter().map(|name| self.picture(name, effect)).collect());
        }
        pictures.resize(pictures.len().max(1), Vec::new());
        for list in pictures.iter_mut().filter(|list| list.is_empty()) {
            list.push(Picture::stand_in("the effect names no texture", effect));
        }
        Ok(pictures)
    }

    fn picture(&mut self, name: &Name, effect: &mut Effect) -> Picture {
        if let Some(known) = self.found.get(&name.text) {
            return known.clone();
        }
        let picture = self.search(&name.text, effect).map_or_else(
            || Err(texture::missing(&name.key, &name.text)),
            |found| {
                found.map_err(|error| format!("`{}`: the texture is damaged ({error})", name.key))
            },
        );
        let picture = picture.unwrap_or_else(|why| {
            let glow = Picture::stand_in(&why, effect);
            self.glow.get_or_insert(glow).clone()
        });
        self.found.insert(name.text.clone(), picture.clone());
        picture
    }

    fn search(&mut self, name: &str, effect: &mut Effect) -> Option<Result<Picture>> {
        if let Some(("data:image", rest)) = name.split_once('/') {
            return Some(Picture::unpack("texture", rest.split_once(";base64,")?.1, "its data"));
        }
        let same = |picture: &&Picture| texture::stem(&picture.name) == texture::stem(name);
        let cut = |atlases: &mut [Atlas], effect: &mut Effect| {
            atlases.iter_mut().find_map(|atlas| Some(atlas.picture(atlas.find(name)?, effect)))
        };
        let Self { given, given_atlases, folders, nearby, .. } = self;
        let file_in = |folders: &[PathBuf], effect: &mut Effect| {
            Some(Picture::load(
                &folders.iter().find_map(|folder| texture::find(folder, name))?,
                effect,
            ))
        };
        (given.iter().find(same).cloned().map(Ok))
            .or_else(|| cut(given_atlases, effect))
            .or_else(|| file_in(&folders[..1], effect))
            .or_else(|| cut(nearby.get_or_insert_with(|| atlases_in(folders)), effect))
            .or_else(|| file_in(&folders[1..], effect))
    }
}

fn atlases_in(folders: &[PathBuf]) -> Vec<Atlas> {
    let is_json = |path: &PathBuf| {
        path.extension().is_some_and(|end| end.eq_ignore_ascii_case("json")) && path.is_file()
    };
    let files = folders.iter().flat_map(|folder| texture::entries(folder)).filter(is_json);
    files.take(MOST_SEARCHED).filter_map(|path| Atlas::open(&path)).collect()
}

/// Lays each flipbook out as an image. A layer plays all of its images alike, so they are brought
/// to one number of frames.
fn sheets(books: &[Flipbook], lists: &[Vec<Picture>], effect: &mut Effect) -> Result<Vec<Picture>> {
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
    effect.draw.set("cells", format!("[{columns}, {rows}]"));
    if count < columns * rows {
        effect.draw.set("frames", count);
    }
    if let Some(rate) = rate {
        effect.draw.set("fps", number(rate));
        effect.draw.set("loop", loops);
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
    let fits =
        across.max(down) <= limits::SIDE as usize && (across * down) as u64 <= limits::IMAGE_PIXELS;
    let mut sheet = fits.then(|| Frame::clear(across as u32, down as u32))?;
    for (index, frame) in frames.iter().enumerate() {
        let left = index % columns * width + (width - frame.width as usize) / 2;
        let top = index / columns * height + (height - frame.height as usize) / 2;
        for (y, row) in (top..).zip(frame.pixels().chunks(frame.width as usize)) {
            sheet.pixels_mut()[y * across + left..][..row.len()].copy_from_slice(row);
        }
    }
    Some(sheet)
}
