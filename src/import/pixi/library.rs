//! Finds the textures that a config names. It has at most the keys that a game's texture cache
//! knows them by: a path, a bare name, or a frame of an atlas that it never mentions.

use super::{
    art::{MOST_FRAMES, Name},
    atlas::Atlas,
    name::{self, Likeness},
};
use crate::{
    Error, Result,
    base::files,
    import::{
        Effect, Options,
        texture::{self, Picture},
    },
};
use indexmap::IndexMap;
use std::path::{Path, PathBuf};

/// Folders, and JSON files in them, that are searched for a texture.
const MOST_SEARCHED: usize = 200;

/// Where a texture is.
enum Place {
    Given(usize),
    File(PathBuf),
    Cell { atlas: usize, cell: usize },
}

/// Where textures are looked for: first in what the user gave, then around the effect.
pub struct Library {
    given: Vec<Picture>,
    given_atlases: Vec<Atlas>,
    folders: Vec<PathBuf>,
    /// The atlases in those folders, once they are needed.
    nearby: Option<Vec<Atlas>>,
    found: IndexMap<String, Picture>,
    glow: Option<Picture>,
}

impl Library {
    pub fn new(options: &Options, effect: &mut Effect) -> Result<Self> {
        let (mut given, mut given_atlases) = (Vec::new(), Vec::new());
        for path in &options.textures {
            match Atlas::open(path) {
                Some(atlas) => given_atlases.push(atlas),
                None => {
                    given.push(load(path, path.file_name().unwrap_or_default().as_ref(), effect)?)
                }
            }
        }
        let home = files::folder_of(&effect.path);
        let inner = texture::entries(home).into_iter().filter(|path| path.is_dir());
        let folders = [home.into()].into_iter().chain(inner).take(MOST_SEARCHED).collect();
        Ok(Self { given, given_atlases, folders, nearby: None, found: IndexMap::new(), glow: None })
    }

    /// The pictures of each list of names. No list is empty, and there is at least one.
    pub fn pictures(mut self, lists: &[&[Name]], effect: &mut Effect) -> Result<Vec<Vec<Picture>>> {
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
        if let Some(known) = self.found.get(&*name.text) {
            return known.clone();
        }
        let picture = self.search(&name.text, effect).map_or_else(
            || Err(texture::missing(&name.key, &name.text)),
            |found| {
                found.map_err(|error| {
                    format!("`{}`: {}", name.key, texture::unusable(&error.to_string()))
                })
            },
        );
        let picture = picture.unwrap_or_else(|why| {
            let glow = Picture::stand_in(&why, effect);
            self.glow.get_or_insert(glow).clone()
        });
        self.found.insert(name.text.to_string(), picture.clone());
        picture
    }

    fn search(&mut self, name: &str, effect: &mut Effect) -> Option<Result<Picture>> {
        if let Some(("data:image", rest)) = name.split_once('/') {
            return Some(Picture::unpack("texture", rest.split_once(";base64,")?.1, "its data"));
        }
        let Self { given, given_atlases, folders, nearby, .. } = self;
        let named = name::likest(name, given.iter().map(|picture| picture.name.as_str()));
        let named = named.map(|(likeness, index)| (likeness, Place::Given(index)));
        let (mut found, mut atlases) = (named, &mut given_atlases[..]);
        found = name::best(found.into_iter().chain(cell_in(atlases, name)));
        let home = &folders[0];
        if found.is_none() {
            let file_in = |folder: &PathBuf| {
                let path = texture::find(folder, name)?;
                let known_as = path.strip_prefix(home).unwrap_or(&path).to_string_lossy();
                Some((Likeness::of(name, &known_as), Place::File(path.clone())))
            };
            // Each place is searched only while nothing has exactly the name.
            let is_settled = |found: &Option<(Likeness, Place)>| {
                found.as_ref().is_some_and(|(likeness, _)| likeness.is_exact)
            };
            found = file_in(home);
            if !is_settled(&found) {
                atlases = nearby.get_or_insert_with(|| atlases_in(folders));
                found = name::best(found.into_iter().chain(cell_in(atlases, name)));
            }
            if !is_settled(&found) {
                found =
                    name::best(found.into_iter().chain(folders[1..].iter().filter_map(file_in)));
            }
        }
        Some(match found?.1 {
            Place::Given(index) => Ok(given[index].clone()),
            Place::File(path) => load(&path, path.strip_prefix(home).unwrap_or(&path), effect),
            Place::Cell { atlas, cell } => atlases[atlas].picture(cell, effect),
        })
    }
}

/// The image at `path`, at the resolution that it states in the part of that path `known_as`.
fn load(path: &Path, known_as: &Path, effect: &mut Effect) -> Result<Picture> {
    let mut picture = Picture::load(path, effect)?;
    picture.density = name::resolution(&known_as.to_string_lossy()).unwrap_or(1.0);
    Ok(picture)
}

fn cell_in(atlases: &[Atlas], name: &str) -> Option<(Likeness, Place)> {
    name::best(atlases.iter().enumerate().filter_map(|(index, atlas)| {
        let (likeness, cell) = atlas.find(name)?;
        Some((likeness, Place::Cell { atlas: index, cell }))
    }))
}

fn atlases_in(folders: &[PathBuf]) -> Vec<Atlas> {
    let is_json = |path: &PathBuf| {
        path.extension().is_some_and(|end| end.eq_ignore_ascii_case("json")) && path.is_file()
    };
    let files = folders.iter().flat_map(|folder| texture::entries(folder)).filter(is_json);
    files.take(MOST_SEARCHED).filter_map(|path| Atlas::open(&path)).collect()
}
