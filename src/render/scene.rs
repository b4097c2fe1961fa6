//! A scene that is ready to run: the library's main type.

use super::{Frames, Opened, Render, auto_length, open};
use crate::{
    Error, Frame, Result,
    base::{files::paths::Inputs, time::Time},
    encode::{Output, OutputOptions},
    scene::{Duration, Loaded, Override, Source, Spec, spec::Background},
};
use std::{
    fmt,
    path::{Path, PathBuf},
    sync::Arc,
};

/// A checked scene. Cloning one is cheap.
#[derive(Clone)]
pub struct Scene {
    source: Arc<Source>,
    loaded: Arc<Loaded>,
    frame_count: u32,
}

impl Scene {
    /// Loads a scene file or, when there is no such file, the shipped scene of that name.
    ///
    /// It also takes a Particle Designer, cocos2d or PixiJS effect file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let Opened { mut source, warnings } = open(path.as_ref(), &Default::default(), &[])?;
        source.notes.extend(warnings);
        Self::new(source)
    }

    /// Reads a scene from TOML or JSON. Its paths are relative to the working folder.
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        Self::new(Source::from_text(name, text.trim_start_matches('\u{feff}')))
    }

    pub(crate) fn new(source: Source) -> Result<Self> {
        let loaded = source.check()?;
        let frame_count = match loaded.spec.duration {
            Duration::Seconds(seconds) => (seconds * loaded.spec.fps).round() as u32,
            Duration::Auto => {
                auto_length::frames(&loaded.spec).map_err(|error| error.about(&source.label))?
            }
        };
        Ok(Self { source: Arc::new(source), loaded: Arc::new(loaded), frame_count })
    }

    /// Overrides one value, as `--set KEY=VALUE` does: `scene.set("layer.spark.drag", 2)`.
    ///
    /// The value is read as TOML, or else as a string. On an error the scene is left as it was.
    pub fn set(&mut self, key: &str, value: impl fmt::Display) -> Result<()> {
        let mut source = self.source().clone();
        source.overrides.push(Override::new(key, value));
        *self = Self::new(source)?;
        Ok(())
    }

    /// The file's name without its extension, or the name that the scene was given.
    pub fn name(&self) -> &str {
        &self.source.name
    }

    /// Frames a second.
    pub fn fps(&self) -> f64 {
        self.spec().fps
    }

    /// How many frames the clip has.
    pub fn frame_count(&self) -> u32 {
        self.frame_count
    }

    /// Renders one frame, counting from 0.
    pub fn frame(&self, index: u32) -> Result<Frame> {
        self.frames_numbered(vec![index]).next().expect("one frame or an error")
    }

    /// Renders every frame in order, a little ahead of their use.
    pub fn frames(&self) -> Frames {
        self.frames_numbered((0..self.frame_count).collect())
    }

    pub(crate) fn frames_numbered(&self, numbers: Vec<u32>) -> Frames {
        Frames::new(self.clone(), numbers)
    }

    /// Renders the clip to a file or a folder, whose name tells the format as `-o` does.
    pub fn write(&self, out: impl AsRef<Path>) -> Result<()> {
        let output = Output::new(out.as_ref(), &OutputOptions::default())?;
        crate::render::resume::write_over(&output, &Render::whole(self)?, &Inputs::of(self.files()))
            .map(drop)
    }

    pub(crate) fn source(&self) -> &Source {
        &self.source
    }

    pub(crate) fn spec(&self) -> &Spec {
        &self.loaded.spec
    }

    /// The frames that the scene wants stored as goldens, if it says.
    pub(crate) fn golden_frames(&self) -> Option<&[u32]> {
        Some(&self.spec().golden_frames[..]).filter(|frames| !frames.is_empty())
    }

    /// The scene time that a frame shows.
    pub(crate) fn time_of(&self, frame: u32) -> Time {
        self.spec().prewarm + Time::of_event(frame.into(), self.fps())
    }

    /// A hash of the scene's values and of the bytes of its files.
    pub(crate) fn identity(&self) -> Result<u128> {
        self.source.identity(&self.loaded)
    }

    /// Every file on disk that the scene was made from.
    pub(crate) fn files(&self) -> impl Iterator<Item = &PathBuf> {
        let inputs = self.source.inputs.iter().map(|input| &input.path);
        self.source
            .path
            .iter()
            .chain(&self.loaded.files)
            .chain(&self.source.assets.origins)
            .chain(inputs)
    }

    /// What the user should be told about this scene.
    pub(crate) fn notes(&self) -> Vec<String> {
        let (spec, mut notes) = (self.spec(), self.source.notes.clone());
        if let Some(cause) = spec.aperiodic().filter(|_| spec.seamless) {
            notes.push(format!("{cause} never repeats exactly, so this loop is a cross-fade"));
        }
        let whole = f64::from(self.frame_count) / spec.fps;
        if spec.period().is_some_and(|period| (period.seconds() - whole).abs() * spec.fps > 0.01) {
            notes.push(format!(
                "the loop is not a whole number of frames, so it will hitch; set duration = {whole}"
            ));
        }
        if matches!(spec.background, Background::Color(color) if color.0[3] < 1.0)
            && spec.particle_layers().any(|(_, layer)| layer.draw.blend.needs_backdrop())
        {
            notes
                .push("a `blend` uses the colour behind it, which a clear background lacks".into());
        }
        notes.extend(auto_length::note(spec, self.time_of(self.frame_count)));
        if !spec.keys.unused.is_empty() {
            notes.push(format!(
                "the scene does not use these recorded keys: {}",
                spec.keys.unused.join(", ")
            ));
        }
        notes.extend_from_slice(&self.loaded.idle);
        notes
    }

    /// Refuses a frame that the clip does not have.
    pub(crate) fn check_frames(&self, frames: &[u32]) -> Result<()> {
        match frames.iter().find(|&&frame| frame >= self.frame_count) {
            Some(frame) => Err(Error::input(format!(
                "{}: there is no frame {frame}; the clip has frames 0 to {}, and --duration makes it longer",
                self.source.label,
                self.frame_count - 1
            ))),
            None => Ok(()),
        }
    }
}

impl fmt::Debug for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Scene({:?})", self.source.label)
    }
}
