//! A converted effect, and the scene text that it becomes once it has a canvas.

use super::{
    excerpt, is_effect, may_be_effect,
    numbers::{Span, list, number, quoted},
    texture::{self, Picture},
};
use crate::base::files::{self, paths::resolved};
use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::{Display, Write},
    path::{Path, PathBuf},
};
use xxhash_rust::xxh3::xxh3_64;

/// Scene keys in the order that they are written, each with its value as TOML.
#[derive(Clone, Debug, Default)]
pub struct Keys(Vec<(String, String)>);

impl Keys {
    pub fn set(&mut self, key: &str, value: impl Display) {
        self.0.push((key.into(), value.to_string()));
    }

    pub fn extend(&mut self, more: Self) {
        self.0.extend(more.0);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Sets a key whose default is zero.
    pub fn set_span(&mut self, key: &str, span: Span) {
        if !span.is_zero() {
            self.set(key, span);
        }
    }

    /// Sets a key whose default is false.
    pub fn set_flag(&mut self, key: &str, value: bool) {
        if value {
            self.set(key, true);
        }
    }

    pub fn inline(&self) -> String {
        let pairs: Vec<_> = self.0.iter().map(|(key, value)| format!("{key} = {value}")).collect();
        format!("{{ {} }}", pairs.join(", "))
    }

    fn lines(&self) -> String {
        self.0.iter().map(|(key, value)| format!("{key} = {value}\n")).collect()
    }
}

/// An image file that the scene names.
#[derive(Clone, Debug)]
pub struct Image {
    /// A plain file name, with no folder in it.
    pub name: String,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Debug, Default)]
pub struct Effect {
    pub path: PathBuf,
    /// The tool that the file is of.
    pub format: &'static str,
    /// Keys of the scene, of its one layer, and of that layer's `draw`.
    pub top: Keys,
    pub layer: Keys,
    pub draw: Keys,
    /// The blend in the file's own terms, to follow "the blend".
    pub blend: String,
    pub images: Vec<Image>,
    /// Which of those each of the sprite's choices is.
    choices: Vec<usize>,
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
pub struct Stage {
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

    /// Makes these the images that particles choose from.
    pub(super) fn show(&mut self, pictures: &[Picture]) {
        for (index, picture) in pictures.iter().enumerate() {
            if let Some(earlier) = pictures[..index].iter().position(|other| other.is(picture)) {
                self.choices.push(self.choices[earlier]);
                continue;
            }
            let mut image = picture.file();
            let is_free = |name: &String| {
                self.images.iter().all(|other| !other.name.eq_ignore_ascii_case(name))
            };
            let name = Self::names_like(&image.name).find(is_free);
            image.name = name.unwrap_or_default();
            self.choices.push(self.images.len());
            self.images.push(image);
        }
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
        let mut used = BTreeSet::new();
        let name_of = |path: &Path| path.file_name().unwrap_or_default().display().to_string();
        // In lower case, since the folder may travel to a system that ignores case.
        let there: BTreeMap<_, _> = (texture::entries(&Path::new(".").join(folder)).into_iter())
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

    pub fn scene(&self, stage: &Stage) -> String {
        let ([width, height], [x, y]) = (stage.canvas, stage.origin);
        let mut text =
            format!("canvas = [{width}, {height}]\nduration = {}\n", number(stage.seconds));
        if stage.is_grey {
            text += "background = \"gray\"\n";
        }
        let mut names = self.choices.iter().map(|&index| quoted(&self.images[index].name));
        let image = if names.len() == 1 { names.next().unwrap_or_default() } else { list(names) };
        write!(
            text,
            "blend_space = \"srgb\"\n{}\n\
             [[layer]]\nname = \"particles\"\nposition = [{x}, {y}]\n{}\n\
             [layer.draw]\nshape = \"sprite\"\nimage = {image}\n{}",
            self.top.lines(),
            self.layer.lines(),
            self.draw.lines()
        )
        .ok();
        text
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
