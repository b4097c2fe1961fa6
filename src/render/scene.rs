//! A scene that is ready to run: the library's main type.

use super::{Frames, Opened, Renderer, auto_length, open};
use crate::{
    Error, Frame, Result,
    base::{time::Time, wording::flag},
    encode::OutputOptions,
    scene::{Duration, Input, Loaded, Override, Source, Spec, spec::Background, suggest},
};
use std::{
    fmt,
    ops::{Bound, RangeBounds},
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

/// A checked scene. Cloning one is cheap.
#[derive(Clone)]
pub struct Scene {
    source: Arc<Source>,
    loaded: Arc<Loaded>,
    frame_count: u32,
    recent: Recent,
}

/// The renderer that [`Scene::frame`] last used. A clone starts with none, so the renderer's own
/// clone of the scene makes no cycle.
#[derive(Default)]
struct Recent(Mutex<Option<Box<Renderer>>>);

impl Recent {
    fn replace(&self, renderer: Option<Box<Renderer>>) -> Option<Box<Renderer>> {
        std::mem::replace(&mut self.0.lock().expect("no holder panics"), renderer)
    }
}

impl Clone for Recent {
    fn clone(&self) -> Self {
        Self::default()
    }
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
        Self::parse_with(name, text, &[])
    }

    /// The same, with images and recordings in memory: each is the name that the scene calls it by,
    /// and the bytes of its file. Other names are still looked for on disk.
    pub fn parse_with(name: &str, text: &str, files: &[(&str, &[u8])]) -> Result<Self> {
        let mut source = Source::from_text(name, text.trim_start_matches('\u{feff}'));
        files.iter().for_each(|(name, bytes)| source.hold(name, bytes));
        Self::new(source)
    }

    pub(crate) fn new(source: Source) -> Result<Self> {
        Self::with_length(source, &|_| None)
    }

    /// `known` may give the frames of an "auto" clip, which spares running it to its end.
    pub(crate) fn with_length(
        source: Source,
        known: &dyn Fn(&Loaded) -> Option<u32>,
    ) -> Result<Self> {
        let mut loaded = source.check()?;
        crate::sim::gas::check_room(&loaded.spec).map_err(|error| error.about(&source.label))?;
        let frame_count = match loaded.spec.duration {
            Duration::Seconds(seconds) => {
                let footage = source.over.as_ref().and_then(|over| over.length);
                let seconds = footage.filter(|_| loaded.spec.seamless).unwrap_or(seconds);
                (seconds * loaded.spec.fps).round() as u32
            }
            Duration::Auto => {
                let frames = known(&loaded).map_or_else(|| auto_length::frames(&loaded.spec), Ok);
                let frames = frames.map_err(|error| error.about(&source.label))?;
                let spec = &mut loaded.spec;
                spec.end_singles(spec.prewarm.seconds() + f64::from(frames) / spec.fps);
                frames
            }
        };
        let (source, loaded) = (Arc::new(source), Arc::new(loaded));
        Ok(Self { source, loaded, frame_count, recent: Recent::default() })
    }

    /// Overrides one value: `scene.set("layer.spark.drag", 2)`.
    ///
    /// The value is read as TOML, or else as a string. On an error the scene is left as it was.
    pub fn set(&mut self, key: &str, value: impl fmt::Display) -> Result<()> {
        self.set_all([(key, value)])
    }

    /// Overrides several values, and only then checks the scene: for keys that need each other.
    pub fn set_all(
        &mut self,
        values: impl IntoIterator<Item = (impl AsRef<str>, impl fmt::Display)>,
    ) -> Result<()> {
        let mut source = self.source().clone();
        let overrides = values.into_iter().map(|(key, value)| Override::new(key.as_ref(), value));
        source.overrides.extend(overrides);
        self.reload(source)
    }

    /// Supplies the image or recording that the scene calls `name`, or will after a
    /// [`set`](Self::set), as the bytes of its file.
    pub fn set_file(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        let mut source = self.source().clone();
        source.hold(name, bytes);
        self.reload(source)
    }

    /// Plays a pointer or key recording, as CSV or JSON, in place of the scene's own.
    pub fn set_recording(&mut self, bytes: &[u8]) -> Result<()> {
        let mut source = self.source().clone();
        source.inputs.push(Input::parse(bytes, Path::new("the recording"))?);
        self.reload(source)
    }

    fn reload(&mut self, source: Source) -> Result<()> {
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

    /// The names of the layers that have particles, in the scene's order.
    pub fn particle_layers(&self) -> Vec<&str> {
        let spec = self.spec();
        spec.particle_layers().map(|(index, _)| spec.layers[index].name.as_str()).collect()
    }

    /// Renders one frame, counting from 0.
    ///
    /// The scene keeps the simulation of the last call, so a later frame costs only the time between
    /// the two. A [`Renderer`] gives more control.
    pub fn frame(&self, index: u32) -> Result<Frame> {
        let mut renderer = match self.recent.replace(None) {
            Some(renderer) => renderer,
            None => Box::new(Renderer::new(self, 1.0)?),
        };
        let frame = renderer.frame(index);
        self.recent.replace(Some(renderer));
        frame
    }

    /// Renders every frame in order, a little ahead of their use.
    pub fn frames(&self) -> Frames {
        Renderer::new(self, 1.0).map_or_else(Frames::failed, |renderer| renderer.frames(..))
    }

    /// Renders the clip to a file or a folder, as [`Renderer::write`] does, with the options of
    /// the scene's `[export]` that fit the format.
    pub fn write(&self, out: impl AsRef<Path>) -> Result<()> {
        let options = self.spec().export.options_for(out.as_ref(), &OutputOptions::default());
        Renderer::new(self, 1.0)?.write(.., out, &options).map(drop)
    }

    /// What the last renderer that [`frame`](Self::frame) used has cost.
    #[cfg(test)]
    pub(super) fn recent_stats(&self) -> Option<super::Stats> {
        self.recent.0.lock().unwrap().as_ref().map(|renderer| renderer.stats())
    }

    /// The error, saying first that it is this scene's.
    pub(crate) fn blame(&self, error: Error) -> Error {
        error.about(&self.source.label)
    }

    /// The index of the layer of particles with this name.
    pub(crate) fn particle_layer(&self, name: &str) -> Result<usize> {
        let spec = self.spec();
        let mut indices = spec.particle_layers().map(|(index, _)| index);
        indices.find(|&index| spec.layers[index].name == name).ok_or_else(|| {
            let hint = suggest(name, self.particle_layers().into_iter());
            Error::input(format!("there is no layer of particles `{name}`; {hint}"))
        })
    }

    pub(crate) fn source(&self) -> &Source {
        &self.source
    }

    pub(crate) fn loaded(&self) -> &Loaded {
        &self.loaded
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
        self.clip_time(self.fading_loop().map_or(frame, |frames| frame % frames))
    }

    /// The same if no loop started over, as footage that is longer than a loop does not.
    pub(crate) fn clip_time(&self, frame: u32) -> Time {
        self.spec().prewarm + Time::of_event(frame.into(), self.fps())
    }

    /// The frames of a loop whose motion does not repeat, so that it must fade and start over.
    pub(super) fn fading_loop(&self) -> Option<u32> {
        let spec = self.spec();
        match spec.duration {
            Duration::Seconds(seconds) if spec.seamless && spec.period().is_none() => {
                Some((seconds * spec.fps).round() as u32)
            }
            _ => None,
        }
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

    /// What the user should be told: keys that have no effect, a loop that will hitch, what an effect
    /// file lost on import, and the like.
    pub fn warnings(&self) -> Vec<String> {
        let (spec, mut notes) = (self.spec(), self.source.notes.clone());
        if let Some(cause) = spec.aperiodic().filter(|_| spec.seamless) {
            notes.push(format!("{cause} never repeats exactly, so this loop is a cross-fade"));
        }
        let whole = f64::from(self.frame_count) / spec.fps;
        let has_footage = self.source.over.as_ref().is_some_and(|over| over.length.is_some());
        if !has_footage
            && spec
                .period()
                .is_some_and(|period| (period.seconds() - whole).abs() * spec.fps > 0.01)
        {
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
        notes.extend(spec.seams().map(|layer| {
            format!("the loop that layer `{layer}` nests does not fit this one a whole number of times, so it will jump; change `duration` or `draw.time_scale`")
        }));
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

    /// The frames of a range, whose ends must be within the clip.
    pub(super) fn numbers(&self, range: impl RangeBounds<u32>) -> Result<Vec<u32>> {
        let first = match range.start_bound() {
            Bound::Included(&first) => first,
            Bound::Excluded(&before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let last = match range.end_bound() {
            Bound::Included(&last) => last,
            Bound::Excluded(&end) if end <= first => return Ok(Vec::new()),
            Bound::Excluded(&end) => end - 1,
            Bound::Unbounded => self.frame_count - 1,
        };
        self.check_frames(&[first, last])?;
        Ok((first..=last).collect())
    }

    /// Refuses a frame that the clip does not have.
    pub(crate) fn check_frames(&self, frames: &[u32]) -> Result<()> {
        match frames.iter().find(|&&frame| frame >= self.frame_count) {
            Some(frame) => Err(Error::input(format!(
                "{}: there is no frame {frame}; the clip has frames 0 to {}, and {} makes it longer",
                self.source.label,
                self.frame_count - 1,
                flag("--duration")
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
