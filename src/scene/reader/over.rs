//! `--over`: a photo or footage behind any scene, which takes its size, its rate and its length.

use super::{
    Loaded, Override, Source,
    context::{Context, Image},
    document::{Checked, Data, Node, Place},
    kind::Bounds,
    read::Read,
};
use crate::{
    Error, Result,
    base::limits,
    scene::spec::{Backdrop, Background},
};
use std::path::{Path, PathBuf};

#[derive(Clone, Debug)]
pub struct Over {
    pub path: PathBuf,
    image: Image,
    /// Of the clip, in seconds. A photo has none.
    pub length: Option<f64>,
    /// What the user should be told of the file.
    notes: Vec<String>,
    /// All that was read, and their hashes.
    files: Vec<PathBuf>,
    pub(super) hashes: Vec<u128>,
}

impl Over {
    /// Takes any file that a scene takes as an image.
    pub fn load(path: &Path) -> Result<Self> {
        let name = path.to_string_lossy();
        let file = crate::base::picture::sheet::split_name(&name).map_or(&*name, |(file, _)| file);
        if !Path::new(file).is_file() {
            return Err(Error::input(format!("--over: there is no file {file}")));
        }
        let source = Source::from_text("--over", "");
        let mut context = Context::new(&source);
        let node = Node { data: Data::Text(name.into()), at: Place::Nowhere };
        let image =
            Image::read(&node, Bounds::ANY, &mut context).map_err(|it| source.explain(it))?;
        Ok(Self {
            path: path.into(),
            length: image.animation().map(|animation| animation.length().seconds()),
            image,
            notes: context.stills,
            files: context.files,
            hashes: context.assets.into_values().collect(),
        })
    }

    /// Its file, if that has sound.
    pub fn sound(&self) -> Option<&Path> {
        self.image.animation()?.sound()
    }

    /// Sets the keys that it decides, for the overrides to change.
    pub(super) fn frame(&self, root: &mut Node) -> Checked<()> {
        let [width, height] = match self.image.drawing() {
            Some(drawing) => drawing.size_at(1.0, limits::SIDE),
            None => [self.image.0.width, self.image.0.height],
        };
        set(root, "canvas", format_args!("[{width}, {height}]"))?;
        let Some(animation) = self.image.animation() else { return Ok(()) };
        // They are numbers of the frames of another clip.
        set(root, "golden_frames", "[]")?;
        set(root, "fps", animation.fps().clamp(0.001, 1000.0))
    }

    /// Makes the scene as long as the footage. A loop's `duration` is its period, and stays.
    pub(super) fn time(&self, root: &mut Node, overrides: &[Override]) -> Checked<()> {
        let is_loop =
            root.get("seamless").is_some_and(|node| !matches!(node.data, Data::Bool(false)));
        let is_given = overrides.iter().any(|change| change.key == "duration");
        match self.length {
            Some(length) if !is_loop && !is_given => set(root, "duration", length),
            _ => Ok(()),
        }
    }

    pub(super) fn put_behind(&self, mut loaded: Loaded) -> Checked<Loaded> {
        let spec = &mut loaded.spec;
        let image = Some(self.image.clone());
        spec.background =
            Background::Picture(Backdrop { gradient: None, angle: 0.0, radial: false, image });
        if let Some(length) = self.length.filter(|_| spec.seamless) {
            let (frames, most) = ((length * spec.fps).round(), limits::FRAMES);
            if !(1.0..=most.into()).contains(&frames) || length > limits::SECONDS {
                return Place::Nowhere.mistake(format!(
                    "{length} s at {} frames a second is outside the limits of 1 to {most} frames and {} s",
                    spec.fps, limits::SECONDS
                ));
            }
        }
        loaded.files.extend_from_slice(&self.files);
        loaded.idle.extend_from_slice(&self.notes);
        Ok(loaded)
    }
}

fn set(root: &mut Node, key: &str, value: impl ToString) -> Checked<()> {
    Override::new(key, value).apply(root, None, Place::Nowhere)
}
