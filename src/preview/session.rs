//! The scene, the page's draft and the last clip that worked. Knows nothing of HTTP.

use super::{
    Subject,
    draft::{self, Controls, Draft},
    prefetch::{Cache, Prefetcher},
    save,
    watch::Watch,
};
use crate::{
    Error, Renderer, Result, Scene,
    scene::{Source, document::Node},
};
use serde::Serialize;
use serde_json::{Value, json};
use std::{
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant, SystemTime},
};

/// A scene that is broken may lack a file whose name we never learnt, so it is tried again.
const RETRY: Duration = Duration::from_millis(500);

pub struct Session {
    subject: Box<dyn Subject>,
    /// As it was when its text last parsed, so that a typo costs neither sliders nor draft.
    source: Source,
    draft: Draft,
    /// What is wrong with the files, so that the draft cannot be applied.
    file_error: Option<Error>,
    /// What is wrong with the scene once the draft is applied.
    scene_error: Option<Error>,
    showing: Option<(Prefetcher, Shown)>,
    /// Rises whenever [`state`](Self::state) changes.
    version: u64,
    watch: Watch,
    retry_at: Instant,
}

#[derive(Serialize)]
struct Shown {
    id: u64,
    first: u32,
    end: u32,
    fps: f64,
    canvas: [u32; 2],
    prewarm: f64,
    notes: Vec<String>,
}

impl Session {
    /// Fails if the scene cannot be read. One that has mistakes is shown as an error.
    pub fn new(subject: Box<dyn Subject>) -> Result<Self> {
        // From the clock, so that a page that is left open sees a restart as a change.
        let version = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_millis() as u64);
        let source = subject.source()?;
        let mut watch = Watch::default();
        watch.add(source.path.iter().chain(source.inputs.iter().map(|input| &input.path)));
        let mut session = Self {
            subject,
            source,
            draft: Draft::default(),
            file_error: None,
            scene_error: None,
            showing: None,
            version,
            watch,
            retry_at: Instant::now(),
        };
        session.reload();
        Ok(session)
    }

    pub fn version(&self) -> u64 {
        self.version
    }

    /// All that the page shows, apart from pixels.
    pub fn state(&self) -> Value {
        json!({
            "version": self.version,
            "scene": self.source.label,
            "has_file": self.source.path.is_some(),
            "error": self.error().map(Error::to_string),
            "clip": self.showing.as_ref().map(|(_, info)| info),
            "sliders": draft::sliders(&self.source),
            "controls": Controls::of(&self.source),
            "draft": self.draft,
        })
    }

    /// The frames of a clip, unless it has been replaced.
    pub fn frames(&self, clip: u64) -> Option<Arc<Cache>> {
        self.showing
            .as_ref()
            .filter(|(_, info)| info.id == clip)
            .map(|(prefetcher, _)| prefetcher.cache())
    }

    /// Loads the files again if any was saved.
    pub fn refresh(&mut self) {
        if self.watch.changed() || (self.error().is_some() && Instant::now() > self.retry_at) {
            self.reload();
        }
    }

    pub fn change(&mut self, draft: Draft) -> Result<()> {
        draft.check(&self.source)?;
        self.draft = draft;
        self.version += 1;
        if self.file_error.is_none() {
            self.scene_error = self.show().err();
        }
        Ok(())
    }

    /// Writes the draft's numbers into the scene's file.
    pub fn save_scene(&mut self) -> Result<()> {
        self.refresh();
        if let Some(error) = self.error() {
            return Err(error.clone().about("nothing was saved"));
        }
        save::scene(&self.source, &self.draft.edit(&self.source.text))?;
        self.draft.numbers.clear();
        self.watch.changed();
        self.reload();
        Ok(())
    }

    pub fn save_takes(&self) -> Result<Vec<PathBuf>> {
        self.draft.takes().iter().map(|take| save::take(&self.source, take)).collect()
    }

    fn error(&self) -> Option<&Error> {
        self.file_error.as_ref().or(self.scene_error.as_ref())
    }

    fn reload(&mut self) {
        let start = Instant::now();
        let before = (self.error().cloned(), self.source.text.clone());
        self.file_error = self.read().err();
        if self.file_error.is_none() {
            self.scene_error = self.show().err();
        }
        if before != (self.error().cloned(), self.source.text.clone()) {
            self.version += 1;
        }
        // A mistake that takes long to find must not keep the session busy.
        self.retry_at = Instant::now() + RETRY.max(start.elapsed() * 10);
    }

    fn read(&mut self) -> Result<()> {
        let source = self.subject.source()?;
        // An editor empties a file or moves it away for a moment, and a shipped scene of the same
        // name or a black canvas must not stand in for it then.
        if source.path != self.source.path || source.text.trim().is_empty() {
            return Err(Error::input("the file is empty or gone").about(&self.source.label));
        }
        if Node::parse(&source.text).is_err() {
            return source.check().map(drop);
        }
        self.draft.follow(&self.source, &source);
        self.source = source;
        Ok(())
    }

    /// Starts a clip of the draft. On an error the clip before it plays on.
    fn show(&mut self) -> Result<()> {
        let scene = Scene::new(self.draft.apply(&self.source)?)?;
        self.watch.add(scene.files().filter(|file| file.is_file()));
        let (frames, scale) = (self.subject.frames(&scene)?, self.subject.scale());
        let renderer = Renderer::new(&scene, scale)?;
        self.version += 1;
        let spec = scene.spec();
        let info = Shown {
            id: self.version,
            first: frames[0],
            end: frames[frames.len() - 1] + 1,
            fps: spec.fps,
            canvas: [spec.canvas.width, spec.canvas.height],
            prewarm: spec.prewarm.seconds(),
            notes: scene.warnings(),
        };
        self.showing = Some((Prefetcher::start(renderer, info.first..info.end), info));
        Ok(())
    }
}
