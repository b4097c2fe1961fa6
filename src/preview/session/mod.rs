//! The scene's file, all that the page has done to it, and the last clip that worked. Knows nothing
//! of HTTP.

use super::{
    Subject,
    command::{self, Command, Product},
    draft::Draft,
    export::Export,
    performance::{Controls, Performance},
    playback::{Playback, Request},
    save, tree,
    view::View,
    watch::Watch,
};
use crate::{
    Error, Result,
    base::{files::paths::resolved, pass::Pass},
    scene::{Source, document::Node},
};
use serde_json::Value;
use std::{
    path::PathBuf,
    time::{Duration, Instant, SystemTime},
};

mod state;

/// A scene that is broken may lack a file whose name we never learnt, so it is tried again.
const RETRY: Duration = Duration::from_millis(500);

pub struct Session {
    subject: Box<dyn Subject>,
    /// As it was when its text last parsed, so that a typo costs no control.
    file: Source,
    draft: Draft,
    performance: Performance,
    /// Where the performance is saved, if it is.
    recordings: Vec<PathBuf>,
    view: View,
    /// Why the file cannot be read as it now stands.
    file_error: Option<Error>,
    /// What is wrong with the scene once the page's changes are made.
    scene_error: Option<state::Problem>,
    playback: Option<Playback>,
    export: Option<Export>,
    /// Tells this run of the program from the others that a page may have seen.
    run: u64,
    /// Rises whenever the state changes.
    version: u64,
    watch: Watch,
    retry_at: Instant,
}

impl Session {
    /// Fails if the scene cannot be read. One that has mistakes is shown as an error.
    pub fn new(subject: Box<dyn Subject>) -> Result<Self> {
        let run = SystemTime::UNIX_EPOCH.elapsed().map_or(1, |time| time.as_millis() as u64);
        let file = subject.source()?;
        let mut watch = Watch::default();
        watch.add(file.path.iter().chain(file.inputs.iter().map(|input| &input.path)));
        let mut session = Self {
            subject,
            draft: Draft::of(&file.text),
            file,
            performance: Performance::default(),
            recordings: Vec::new(),
            view: View::default(),
            file_error: None,
            scene_error: None,
            playback: None,
            export: None,
            run,
            version: run,
            watch,
            retry_at: Instant::now(),
        };
        session.reload();
        Ok(session)
    }

    pub fn version(&self) -> u64 {
        self.version
    }

    /// The clip of this id, unless it has been replaced.
    pub fn playback(&self, id: u64) -> Option<&Playback> {
        self.playback.as_ref().filter(|playback| playback.info.id == id)
    }

    /// Loads the files again if any was saved, and follows the export.
    pub fn refresh(&mut self) {
        let changed = self.watch.changed();
        if changed.iter().any(|file| Some(file) != self.file.path.as_ref()) {
            self.playback.iter_mut().for_each(Playback::forget_motion);
        }
        if !changed.is_empty() || (self.error().is_some() && Instant::now() > self.retry_at) {
            self.reload();
        }
        self.version += u64::from(self.export.as_mut().is_some_and(Export::poll));
    }

    pub fn revise(&mut self, change: impl FnOnce(&mut Draft) -> Result<()>) -> Result<()> {
        let mut draft = self.draft.clone();
        change(&mut draft)?;
        self.refuse_foreign_files(draft.text())?;
        let is_same = draft.text() == self.draft.text();
        self.draft = draft;
        self.version += 1;
        if !is_same {
            self.show();
        }
        Ok(())
    }

    /// The server has no password, so it opens no file elsewhere that the scene's own does not name.
    fn refuse_foreign_files(&self, text: &str) -> Result<()> {
        let folder = resolved(&self.file.assets.folder.join("."));
        let named = Source { text: text.into(), ..self.file.clone() }.mentioned_files();
        let mut outside = named.iter().filter(|file| !resolved(file).starts_with(&folder));
        match outside.find(|file| !self.file.mentioned_files().contains(file)) {
            Some(file) => Err(Error::input(format!(
                "{} is outside the scene's folder; copy it there, or name it in an editor",
                file.display()
            ))),
            None => Ok(()),
        }
    }

    pub fn dismiss(&mut self) {
        self.draft.dismiss();
        self.version += 1;
    }

    pub fn perform(&mut self, performance: Performance) {
        if performance != self.performance {
            (self.performance, self.recordings) = (performance, Vec::new());
            self.show();
        }
    }

    pub fn look(&mut self, view: View) -> Result<()> {
        view.pass()?;
        self.view = view;
        self.show();
        Ok(())
    }

    pub fn save_scene(&mut self) -> Result<()> {
        self.refresh();
        if let Some(error) = self.error() {
            return Err(error.clone().about("nothing was saved"));
        }
        save::scene(&self.file, self.draft.text())?;
        self.draft.saved();
        self.version += 1;
        self.watch.changed();
        self.reload();
        Ok(())
    }

    /// Writes the performance, unless that is done.
    pub fn save_performance(&mut self) -> Result<()> {
        if self.recordings.is_empty() {
            let takes = self.performance.takes();
            self.recordings =
                takes.iter().map(|it| save::take(&self.file, it)).collect::<Result<_>>()?;
            self.version += 1;
        }
        Ok(())
    }

    /// Ends the last export, and starts one of `product` if there is one.
    pub fn export(&mut self, product: Option<Product>) -> Result<()> {
        (self.export, self.version) = (None, self.version + 1);
        let Some(product) = product else { return Ok(()) };
        if let Some(error) = self.error() {
            return Err(error.clone().about("nothing was exported"));
        }
        let piped = self.file.text.clone();
        self.export = Some(Export::start(self.version, &self.command()?, product, piped)?);
        Ok(())
    }

    pub fn exported(&self, index: usize) -> Result<Vec<u8>> {
        self.export.as_ref().ok_or_else(|| Error::input("there is no export"))?.read(index)
    }

    /// Ends the work, and says what is not saved.
    pub fn close(&mut self) -> Vec<String> {
        self.export = None;
        let edits = (!self.draft.is_saved()).then(|| match self.unsaved_flags() {
            Some(flags) => format!("these changes on the page were not saved: {flags}"),
            None => "the changes on the page were not saved".into(),
        });
        let take = self.has_unsaved_take().then(|| "the recording was not saved".into());
        edits.into_iter().chain(take).collect()
    }

    fn has_unsaved_take(&self) -> bool {
        !self.performance.is_empty() && self.recordings.is_empty()
    }

    fn unsaved_flags(&self) -> Option<String> {
        let overrides = command::overrides(&self.file.text, &tree::parse(self.draft.text())?)?;
        Some(command::quoted(&command::set_flags(&overrides)))
    }

    /// The draft's values, with the view's.
    fn seen(&self) -> Value {
        self.view.apply(&tree::parse(self.draft.text()).unwrap_or_default())
    }

    fn command(&self) -> Result<Command> {
        if self.has_unsaved_take() {
            return Err(Error::input("Save the recording first, since a command needs its file."));
        }
        let changes = command::overrides(&self.file.text, &self.seen()).ok_or_else(|| {
            Error::input("Save the scene first, since no flag can make this change.")
        })?;
        let ((scene, flags), pass) = (self.subject.arguments(), self.view.pass()?);
        // The preview's own flags come later, since they win.
        let mut words =
            [vec!["render".into(), scene], command::set_flags(&changes), flags].concat();
        for file in &self.recordings {
            words.extend(["--input".into(), file.to_string_lossy().into()]);
        }
        if pass != Pass::Color || self.seen().pointer("/export/pass").is_some() {
            words.extend(["--pass", pass.name()].map(String::from));
        }
        Ok(Command { words, pass })
    }

    fn error(&self) -> Option<&Error> {
        self.file_error.as_ref().or(self.scene_error.as_ref().map(|problem| &problem.error))
    }

    fn reload(&mut self) {
        let start = Instant::now();
        let before = (self.error().cloned(), self.file.text.clone(), self.version);
        self.file_error = self.read().err();
        if self.file_error.is_none() {
            self.show();
        }
        // Another try that ends in the same error is no news.
        let is_same = (before.0.as_ref(), &before.1) == (self.error(), &self.file.text);
        self.version = if is_same && before.0.is_some() { before.2 } else { self.version + 1 };
        // A mistake that takes long to find must not keep the session busy.
        self.retry_at = Instant::now() + RETRY.max(start.elapsed() * 10);
    }

    fn read(&mut self) -> Result<()> {
        let file = self.subject.source()?;
        // An editor empties a file or moves it away for a moment, and a shipped scene of the same
        // name or a black canvas must not stand in for it then.
        if file.path != self.file.path || file.text.trim().is_empty() {
            return Err(Error::input("the file is empty or gone").about(&self.file.label));
        }
        if Node::parse(&file.text).is_err() {
            return file.check().map(drop);
        }
        self.draft.follow(&file.text)?;
        self.file = file;
        Ok(())
    }

    /// Starts a clip of the draft. On an error the clip before it plays on.
    fn show(&mut self) {
        self.version += 1;
        let mut source = Source { text: self.draft.text().into(), ..self.file.clone() };
        let seen = command::overrides(&source.text, &self.seen()).unwrap_or_default();
        source.overrides.splice(..0, seen);
        self.scene_error =
            self.play(source.clone()).err().map(|error| state::Problem::new(error, &source));
    }

    fn play(&mut self, mut source: Source) -> Result<()> {
        source.inputs.extend(self.performance.inputs(&Controls::of(&source.text))?);
        let (subject, performance) = (&*self.subject, &self.performance);
        let request =
            Request { id: self.version, subject, source, performance, pass: self.view.pass()? };
        let playback = Playback::start(request, self.playback.as_ref())?;
        self.watch.add(playback.scene.files().filter(|file| file.is_file()));
        self.playback = Some(playback);
        Ok(())
    }
}
