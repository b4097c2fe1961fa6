//! A scene as the subject of a golden test.

use super::{RENDERER_REVISION, Scene, SceneClip, trace::motion_hashes};
use crate::{
    Result,
    base::clip::Clip,
    golden::{GoldenFolder, Motion, Subject, Tolerance},
};
use std::path::Path;

/// Panics unless every frame of `scene` has exactly the pixels recorded under `golden_dir`.
///
/// `sparkreel test SCENE --golden DIR --update` records them. So does this call, when the
/// environment variable `SPARKREEL_UPDATE` is `1`. A failure says what changed, and leaves its
/// pictures beside the folder: in `golden-failures` for `golden`.
///
/// ```no_run
/// let scene = sparkreel::Scene::load("scenes/fire.toml")?;
/// sparkreel::assert_golden(&scene, "golden");
/// # Ok::<(), sparkreel::Error>(())
/// ```
#[track_caller]
pub fn assert_golden(scene: &Scene, golden_dir: impl AsRef<Path>) {
    let judge = || {
        let scene = &scene.for_goldens()?;
        let inputs = crate::base::files::paths::Inputs::of(scene.files());
        let goldens = GoldenFolder::new(golden_dir.as_ref(), None, inputs)?;
        let render = SceneClip::new(scene, 1.0, scene.numbers(..)?)?;
        let subject = scene.subject(&render, "SPARKREEL_UPDATE=1 cargo test".into());
        if std::env::var_os("SPARKREEL_UPDATE").is_some_and(|value| value == "1") {
            goldens.update(&subject)
        } else {
            goldens.check(&subject, &Tolerance::default())
        }
    };
    match judge() {
        Ok(verdict) => assert!(verdict.status.exit_code() == 0, "{verdict}"),
        Err(error) => panic!("{error}"),
    }
}

impl Scene {
    /// This scene with its `golden_set`, under any overrides that it had.
    pub(crate) fn for_goldens(&self) -> Result<Self> {
        let (own, mut source) = (&self.spec().golden_set, self.source().clone());
        if own.is_empty() {
            return Ok(self.clone());
        }
        source.overrides.splice(..0, own.iter().cloned());
        source.label += ", with its `golden_set`";
        Self::new(source)
    }

    /// This scene as `clip` shows it.
    pub(crate) fn subject<'a>(&'a self, clip: &'a dyn Clip, update_command: String) -> Subject<'a> {
        let source = self.source();
        // Only a recording's name, since its folder differs between machines.
        let inputs = source.inputs.iter().filter_map(|input| input.path.file_name());
        let inputs = inputs.map(|name| format!("--input {}", name.display()));
        let over = source.over.iter().filter_map(|over| over.path.file_name());
        let inputs = inputs.chain(over.map(|name| format!("--over {}", name.display())));
        Subject {
            name: self.name(),
            clip,
            motion: Box::new(|frames| self.motion(frames)),
            revision: RENDERER_REVISION,
            overrides: source.overrides.iter().map(ToString::to_string).chain(inputs).collect(),
            parts: (source.part_digests(self.loaded()).into_iter())
                .map(|(part, hash)| (part, format!("{:08x}", hash as u32)))
                .collect(),
            pictures: self.golden_frames().unwrap_or_default().to_vec(),
            only: None,
            update_command,
        }
    }

    fn motion(&self, frames: &[u32]) -> Result<Motion> {
        let layers = self.spec().layers.iter().map(|layer| layer.name.clone()).collect();
        Ok(Motion { layers, frames: motion_hashes(self, frames)? })
    }
}
