//! All that the page is told of a session, apart from pixels. `page/types.d.ts` has its types.

use super::Session;
use crate::{
    Error,
    base::pass::Pass,
    preview::{
        command::{Product, quoted},
        performance::Controls,
        rewrite::toml,
        tree::{self, Step},
    },
    scene::{Source, document::Node},
};
use serde::Serialize;
use serde_json::{Value, json};

pub struct Problem {
    pub error: Error,
    /// The key that it is about, if it is about one.
    place: Option<Place>,
}

#[derive(Serialize)]
struct Place {
    path: Vec<Step>,
    /// With no file or line.
    message: String,
}

impl Problem {
    pub fn new(error: Error, source: &Source) -> Self {
        let place = source.mistake().and_then(|mistake| {
            let path = tree::path_to(&Node::parse(&source.text).ok()?, mistake.at)?;
            Some(Place { path, message: mistake.message })
        });
        Self { error, place }
    }
}

impl Session {
    pub fn state(&self) -> Value {
        let overruled = self.draft.overruled().into_iter().map(|edit| {
            let key = tree::dotted(&edit.path);
            let text = match &edit.value {
                Some(value) => format!("{key} = {}", toml(value)),
                None => format!("no {key}"),
            };
            json!({ "edit": edit, "text": text })
        });
        let command = self.command();
        let commands = command.as_ref().ok().map(|command| {
            let [gif, sheet, webp] =
                [Product::Gif, Product::Sheet, Product::Webp].map(|product| command.line(product));
            json!({ "gif": gif, "sheet": sheet, "webp": webp })
        });
        let (scene, flags) = self.subject.arguments();
        json!({
            "run": self.run,
            "version": self.version,
            "scene": self.file.label,
            "arguments": quoted(&[vec![scene], flags].concat()),
            "has_file": self.file.path.is_some(),
            "file": { "text": self.file.text, "tree": tree::parse(&self.file.text) },
            "draft": { "text": self.draft.text(), "tree": tree::parse(self.draft.text()) },
            "unsaved_flags": self.unsaved_flags(),
            "overruled": Value::from_iter(overruled),
            "overridden": Value::from_iter(self.file.overrides.iter().map(|it| it.key.as_str())),
            "error": self.error().map(Error::to_string),
            "mistake": self.scene_error.as_ref().and_then(|problem| problem.place.as_ref()),
            "clip": self.playback.as_ref().map(|playback| &playback.info),
            "controls": Controls::of(self.draft.text()),
            "performance": self.performance,
            "recordings": Value::from_iter(self.recordings.iter().map(|it| it.to_string_lossy())),
            "view": self.view,
            "passes": Pass::ALL.map(Pass::name),
            "commands": commands,
            "no_command": command.as_ref().err().map(Error::to_string),
            "export": self.export.as_ref().map(|export| &export.status),
        })
    }
}
