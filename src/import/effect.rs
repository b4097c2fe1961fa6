//! A converted effect, and the scene text that it becomes once it has a canvas.

use super::{
    excerpt, is_effect, may_be_effect,
    texture::{self, Picture},
    toml,
    value::{Keys, Value},
};
use crate::{
    Error, Result,
    base::files::{self, paths::resolved},
    scene::{
        Override,
        document::{Node, Place},
    },
};
use indexmap::{IndexMap, IndexSet};
use std::{
    fmt::Write,
    path::{Path, PathBuf},
};
use xxhash_rust::xxh3::xxh3_64;

/// An image file that the scene names.
#[derive(Clone, Debug)]
pub struct Image {
    /// A plain file name, with no folder in it.
    pub name: String,
    pub bytes: Vec<u8>,
}

/// One emitter, drawn as sprites. Its position is the effect's origin.
#[derive(Clone, Debug, Default)]
pub struct Layer {
    name: String,
    pub(super) keys: Keys,
    pub(super) draw: Keys,
    /// The images that its particles choose from, by their places among the effect's.
    pub(super) images: Vec<usize>,
    /// The blend in the file's own terms, to follow "the blend".
    pub blend: String,
}

impl Layer {
    /// The layer of an effect that has only one.
    pub(super) fn only() -> Self {
        Self { name: "particles".into(), ..Self::default() }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Effect {
    pub path: PathBuf,
    /// The tool that the file is of.
    pub format: &'static str,
    /// The scene's own keys.
    pub(super) keys: Keys,
    pub layers: Vec<Layer>,
    pub images: Vec<Image>,
    /// Seconds for which particles are born, unless that never ends.
    pub emits_for: Option<f64>,
    pub longest_life: f64,
    /// Whether its one image is what the file itself draws, so that a copy beside it is harmless.
    pub(super) shows_own_texture: bool,
    /// The other files that were read, or that it names.
    pub files: Vec<PathBuf>,
    /// What could not be carried over.
    pub warnings: Vec<String>,
    /// Choices that were made, and that the user may want otherwise.
    pub notes: Vec<String>,
}

/// Where and for how long an effect is shown.
#[derive(Clone, Copy, Debug)]
pub struct Framing {
    pub canvas: [u32; 2],
    /// Where the emitter stands.
    pub origin: [f64; 2],
    pub seconds: f64,
    /// For an effect that would not show on black.
    pub is_grey: bool,
}

impl Effect {
    pub(super) fn new(path: &Path, format: &'static str) -> Self {
        Self { path: path.into(), format, ..Self::default() }
    }

    pub fn warn(&mut self, warning: String) {
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// The same for a file's own, which may be too many to look through for each.
    pub(super) fn warn_all(&mut self, warnings: Vec<String>) {
        let all = IndexSet::<_>::from_iter(self.warnings.drain(..).chain(warnings));
        self.warnings.extend(all);
    }

    pub fn set_zoom(&mut self, zoom: f32) {
        self.keys.set("camera", Keys::default().with("zoom", f64::from(zoom)));
    }

    /// Adds these to the images, each once, and gives their places.
    pub(super) fn add_images(&mut self, pictures: &[Picture]) -> Vec<usize> {
        let mut places = Vec::new();
        let mut taken: IndexSet<_> =
            self.images.iter().map(|image| image.name.to_ascii_lowercase()).collect();
        for (index, picture) in pictures.iter().enumerate() {
            if let Some(earlier) = pictures[..index].iter().position(|other| other.is(picture)) {
                places.push(places[earlier]);
                continue;
            }
            let mut image = picture.file();
            let claim = |name: &String| taken.insert(name.to_ascii_lowercase());
            let name = Self::names_like(&image.name).find(claim);
            image.name = name.unwrap_or_default();
            places.push(self.images.len());
            self.images.push(image);
        }
        places
    }

    /// Names the images for a scene in `folder`.
    ///
    /// An image keeps its name if that is free, or if that very file is there already. But an effect
    /// draws any file that has its texture's name, in place of one that it embeds or keeps further
    /// off, and editors give most textures one name. So a new file that an effect nearby could take
    /// for its own has a hash of its bytes in its name.
    pub fn name_images(&mut self, folder: &Path) {
        let mut nearby = effects_that_search(folder);
        nearby.retain(|path| !self.shows_own_texture || resolved(path) != resolved(&self.path));
        let mut used = IndexSet::new();
        let name_of = |path: &Path| path.file_name().unwrap_or_default().display().to_string();
        // In lower case, since the folder may travel to a system that ignores case.
        let there: IndexMap<_, _> = (texture::entries(&Path::new(".").join(folder)).into_iter())
            .map(|path| (name_of(&path).to_lowercase(), path))
            .collect();
        for image in &mut self.images {
            let namesake = |name: &str| {
                let path = folder.join(name);
                let exact = path.symlink_metadata().is_ok().then_some(path);
                exact.or_else(|| there.get(&name.to_lowercase()).cloned())
            };
            let is_same = |path: &PathBuf| {
                path.is_file() && files::read(path).is_ok_and(|old| old == image.bytes)
            };
            let stem = texture::stem(&image.name);
            let is_there = namesake(&image.name).is_some_and(|path| is_same(&path));
            let wanted = if !is_there && nearby.iter().any(|path| may_name(path, stem)) {
                format!("{stem}-{:08x}.png", xxh3_64(&image.bytes) as u32)
            } else {
                image.name.clone()
            };
            let usable = |name: String| match namesake(&name) {
                Some(path) => is_same(&path).then(|| name_of(&path)),
                None => Some(name),
            };
            let mut names = Self::names_like(&wanted).filter_map(usable);
            let name = names.find(|name| used.insert(name.to_lowercase()));
            image.name = name.unwrap_or_default();
        }
    }

    /// `a.png`, `a-2.png`, `a-3.png` and so on.
    pub fn names_like(name: &str) -> impl Iterator<Item = String> {
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
        let others = (2..).map(move |count| format!("{stem}-{count}.{extension}"));
        std::iter::once(name.to_owned()).chain(others)
    }

    pub fn scene(&self, framing: &Framing) -> String {
        toml::scene(&self.tree(framing))
    }

    /// The scene with these written into it.
    pub fn scene_with(&self, framing: &Framing, overrides: &[Override]) -> Result<String> {
        let mut root = self.tree(framing);
        for change in overrides {
            (change.apply(&mut root, None, Place::Nowhere))
                .map_err(|mistake| Error::input(format!("{change}: {}", mistake.message)))?;
        }
        Ok(toml::scene(&root))
    }

    fn tree(&self, framing: &Framing) -> Node {
        let mut keys = Keys::default().with("canvas", framing.canvas.map(f64::from));
        keys.set("duration", framing.seconds);
        if framing.is_grey {
            keys.set("background", "gray");
        }
        keys.set("blend_space", "srgb");
        keys.extend(self.keys.clone());
        let layers = self.layers.iter().map(|layer| {
            let names = layer.images.iter().map(|&index| &*self.images[index].name);
            let mut draw =
                Keys::default().with("shape", "sprite").with("image", Value::one_or_list(names));
            draw.extend(layer.draw.clone());
            let mut keys =
                Keys::default().with("name", &*layer.name).with("position", framing.origin);
            keys.extend(layer.keys.clone());
            keys.with("draw", draw)
        });
        Value::from(keys.with("layer", Value::list(layers))).node()
    }

    /// A scene's text under a heading that says where it came from and what was lost.
    pub fn with_heading(&self, scene: &str) -> String {
        let name = excerpt(&self.path.file_name().unwrap_or_default().to_string_lossy());
        let mut text = format!("# Imported from {name}, a {} effect.\n", self.format);
        for warning in &self.warnings {
            writeln!(text, "# Warning: {}", warning.replace(char::is_control, " ")).ok();
        }
        text += scene;
        format!("{text}{}", seal(&text))
    }
}

/// The files that may be effects and look for textures in `folder`: those in it, and the JSON
/// above it, since PixiJS effects search one folder down.
fn effects_that_search(folder: &Path) -> Vec<PathBuf> {
    let folder = resolved(folder);
    let mut paths = folder.parent().map(texture::entries).unwrap_or_default();
    paths.retain(|path| path.extension().is_some_and(|found| found.eq_ignore_ascii_case("json")));
    paths.extend(texture::entries(&folder));
    paths.retain(|path| may_be_effect(path));
    paths
}

/// Whether a file is an effect that may name a texture with this stem. Only ASCII in plain text is
/// sure to be spelt as it is meant.
fn may_name(path: &Path, stem: &str) -> bool {
    let Ok(bytes) = files::read(path) else { return false };
    let lacks_it = stem.is_ascii()
        && !bytes.starts_with(b"bplist")
        && files::decode_text(&bytes, path)
            .is_ok_and(|text| !text.to_ascii_lowercase().contains(&stem.to_ascii_lowercase()));
    !lacks_it && is_effect(&bytes, path)
}

/// The last line of an imported scene, by which an edited one is told from one that is not.
fn seal(text: &str) -> String {
    format!("\n# import checksum {:08x}\n", xxh3_64(text.as_bytes()) as u32)
}

/// Whether this is a scene as `import` wrote it, so that nothing is lost by writing over it.
/// What a checkout or an editor does to its line ends is no edit.
pub fn is_untouched_import(text: &str) -> bool {
    let text = text.replace("\r\n", "\n");
    text.rfind("\n#").is_some_and(|end| text[end..].trim_end() == seal(&text[..end]).trim_end())
}

#[test]
fn each_of_very_many_warnings_is_kept_once_and_in_order() {
    let many = Vec::from_iter((0..200_000).map(|number| number.to_string()));
    let mut effect = Effect::default();
    effect.warn("0".into());
    effect.warn_all([&many[..], &many[..9]].concat());
    assert!(effect.warnings == many);
}
