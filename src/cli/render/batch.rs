//! What a batch will write, worked out before any frame is drawn, so that no output replaces
//! another output or any scene's input.

use super::Target;
use crate::{
    Error, Result, Scene,
    base::{
        clip::{Clip, ClipInfo},
        files::{
            interrupt,
            paths::{Inputs, resolved},
        },
    },
    cli::{run_args::RunArgs, template::Template},
    encode::Output,
    scene::{Override, Source},
};
use std::{collections::BTreeMap, ops::RangeInclusive, path::Path};
use xxhash_rust::xxh3::xxh3_128;

/// A scene that loaded, and the seeds to render it with.
pub struct Planned {
    pub source: Source,
    /// Only the first scene stays loaded, so that a long batch does not hold every image.
    pub kept: Option<Scene>,
    pub seeds: RangeInclusive<u64>,
    info: ClipInfo,
}

pub struct Batch<'a> {
    run: &'a RunArgs,
    targets: &'a [Target],
    scenes: Vec<Planned>,
    inputs: Inputs,
}

impl<'a> Batch<'a> {
    pub fn new(run: &'a RunArgs, targets: &'a [Target], inputs: Inputs) -> Self {
        Self { run, targets, scenes: Vec::new(), inputs }
    }

    /// Loads a scene. An error is that scene's alone, and its files are inputs all the same.
    pub fn add(&mut self, path: &Path) -> Result<()> {
        interrupt::check()?;
        let source = self.run.unseeded_source(path);
        let source = source.inspect_err(|_| self.inputs.add(self.run.files_named_by(path)))?;
        let asked = self.run.seed.as_ref().map(|seeds| seeds.0.clone());
        let mut first = source.clone();
        first.overrides.extend(asked.iter().map(|seeds| Override::new("seed", seeds.start())));
        let scene = self.run.check(first).inspect_err(|_| {
            self.inputs.add(source.mentioned_files().iter().chain(&source.assets.origins));
        })?;
        self.inputs.add(scene.files());
        let seed = scene.spec().seed;
        Template::new(&self.targets[0].out).fill(&source.name, seed)?;
        let info = self.run.clip(&scene)?.info().clone();
        let kept = self.scenes.is_empty().then_some(scene);
        self.scenes.push(Planned { source, kept, seeds: asked.unwrap_or(seed..=seed), info });
        Ok(())
    }

    pub fn scenes(&self) -> &[Planned] {
        &self.scenes
    }

    pub fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    /// Refuses the whole batch if a file would be written twice, or is an input.
    pub fn check(&self) -> Result<()> {
        let jobs =
            self.scenes.iter().flat_map(|scene| scene.seeds.clone().map(move |n| (scene, n)));
        let several = jobs.clone().nth(1).is_some();
        let mut writers = BTreeMap::new();
        let outputs = jobs.flat_map(|job| self.targets.iter().map(move |target| (job, target)));
        for ((scene, seed), target) in outputs {
            interrupt::check()?;
            let out = Template::new(&target.out).fill(&scene.source.name, seed)?;
            let output = Output::new(&out, &target.options)?;
            if several && output.is_stdout() {
                return Err(Error::input(
                    "standard output takes one clip; name files, with {name} or {seed} in OUT",
                ));
            }
            let files = output.files(&scene.info);
            // All the files of one output share a folder.
            let folder = files.first().and_then(|file| file.parent()).map(resolved);
            for file in &files {
                let real =
                    folder.clone().unwrap_or_default().join(file.file_name().unwrap_or_default());
                self.inputs.spare(file)?;
                if several && let Some(earlier) = writers.insert(identity(&real), (scene, seed)) {
                    return Err(collision(file, earlier, (scene, seed)));
                }
            }
        }
        Ok(())
    }
}

fn collision(file: &Path, (a, a_seed): (&Planned, u64), (b, b_seed): (&Planned, u64)) -> Error {
    let (a, b) = (&a.source, &b.source);
    let (who, fix) = if a.label == b.label && a_seed != b_seed {
        let who = format!("seeds {a_seed} and {b_seed} of {}", a.label);
        (who, "put {seed} in OUT, as in -o '{name}_{seed}.gif'")
    } else if a.name == b.name {
        (format!("{} and {}", a.label, b.label), "they have one name, so render them apart")
    } else {
        (format!("{} and {}", a.label, b.label), "put {name} in OUT, as in -o 'out/{name}.gif'")
    };
    Error::input(format!("{who} would both write {}; {fix}", file.display()))
}

/// Stands for a path in a set of millions. Case counts only where file systems usually mind it.
fn identity(path: &Path) -> u128 {
    if cfg!(any(windows, target_os = "macos")) {
        xxh3_128(path.to_string_lossy().to_lowercase().as_bytes())
    } else {
        xxh3_128(path.as_os_str().as_encoded_bytes())
    }
}
