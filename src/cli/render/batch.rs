//! What a batch will write, worked out before any frame is drawn, so that no output replaces
//! another output or any scene's input.

use super::{
    Args,
    job::Job,
    rows::{Row, Rows},
    targets::Targets,
};
use crate::{
    Error, Result, Scene,
    base::{
        clip::{Clip, ClipInfo},
        files::{
            interrupt,
            paths::{Inputs, resolved},
        },
        table::Header,
    },
    cli::template::Template,
    encode::OutputOptions,
    scene::{Override, Source},
};
use std::{
    collections::{BTreeMap, BTreeSet},
    ops::RangeInclusive,
    path::Path,
    sync::Arc,
};
use xxhash_rust::xxh3::xxh3_128;

/// A scene, or one row of it, that loaded, and the seeds to render it with.
pub struct Planned {
    /// Without the row and the seed.
    pub source: Arc<Source>,
    pub row: Option<Row>,
    /// Only the first scene stays loaded, so that a long batch does not hold every image.
    pub kept: Option<Scene>,
    pub targets: Targets,
    seeds: RangeInclusive<u64>,
    info: ClipInfo,
}

/// A scene, or one row of it, that did not load.
pub struct Failed {
    pub row: Option<usize>,
    pub error: Error,
}

pub struct Batch<'a> {
    args: &'a Args,
    flags: OutputOptions,
    rows: Option<Rows>,
    scenes: Vec<Planned>,
    inputs: Inputs,
    /// The notes that the rows of the latest scene have had.
    noted: BTreeSet<String>,
}

/// `source` as a row and a seed change it.
pub fn variant(source: &Source, row: Option<&Row>, seed: Option<u64>) -> Source {
    let mut source = source.clone();
    if let Some(row) = row {
        source.overrides.extend_from_slice(&row.overrides);
        source.label = format!("{}: {}", row.place, source.label);
    }
    source.overrides.extend(seed.map(|seed| Override::new("seed", seed)));
    source
}

impl<'a> Batch<'a> {
    pub fn new(args: &'a Args) -> Result<Self> {
        let mut flags = args.output.options()?;
        flags.sheet |= args.atlas;
        let mut inputs = args.run.input_files(&args.scenes);
        inputs.add(args.output.input_file().iter().chain(&args.rows.each).chain(&flags.audio));
        let rows = args.rows.open()?;
        Ok(Self { args, flags, rows, scenes: Vec::new(), inputs, noted: BTreeSet::new() })
    }

    /// Loads a scene with each row, and returns what failed. The files of that are inputs all the
    /// same. An error is one of the flags, and ends the run.
    pub fn add(&mut self, path: &Path) -> Result<Vec<Failed>> {
        interrupt::check()?;
        self.noted.clear();
        let (source, rows) = match self.open(path) {
            Ok(opened) => opened,
            Err(error) => {
                self.inputs.add(self.args.run.files_named_by(path));
                return Ok(vec![Failed { row: None, error }]);
            }
        };
        let (mut failed, count) = (Vec::new(), rows.len());
        for row in rows {
            interrupt::check()?;
            let number = row.as_ref().map(|row| row.cells.number);
            let (scene, info) = match self.load(&source, row.as_ref()) {
                Ok(loaded) => loaded,
                Err(error) => {
                    failed.push(Failed { row: number, error });
                    continue;
                }
            };
            let (seed, cells) = (scene.spec().seed, row.as_ref().map(|row| &row.cells));
            let out = Template::new(&self.args.out).with_row(cells).fill(&source.name, seed)?;
            let targets = Targets::new(self.args, &self.flags, &scene, &out)?;
            let seeds = self.args.run.seed.as_ref().map_or(seed..=seed, |seeds| seeds.0.clone());
            let kept = self.scenes.is_empty().then_some(scene);
            self.scenes.push(Planned { source: source.clone(), row, kept, targets, seeds, info });
        }
        // A mistake that is no row's doing is told once.
        if self.rows.is_some()
            && failed.len() == count
            && let Err(error) = source.check()
            && failed.iter().all(|row| row.error.to_string().ends_with(&error.to_string()))
        {
            return Ok(vec![Failed { row: None, error }]);
        }
        Ok(failed)
    }

    fn open(&self, path: &Path) -> Result<(Arc<Source>, Vec<Option<Row>>)> {
        let Args { run, out, animation, .. } = self.args;
        let source = Arc::new(run.unseeded_source(path)?);
        Template::new(out).fill(&source.name, 0)?;
        let Some(rows) = &self.rows else { return Ok((source, vec![None])) };
        // A scene that loads only with a row has no say here.
        let own = || source.check().ok()?.spec.export.animation;
        let animation = animation.clone().or_else(own).unwrap_or_default();
        let is_named = |header: &Header, column| {
            [out, Path::new(&animation)].iter().any(|name| Template::new(name).uses(header, column))
        };
        let (rows, notes) = rows.of(&source, &is_named)?;
        notes.iter().for_each(|note| run.common.note(note));
        Ok((source, rows.into_iter().map(Some).collect()))
    }

    fn load(&mut self, source: &Source, row: Option<&Row>) -> Result<(Scene, ClipInfo)> {
        let run = &self.args.run;
        let first = || variant(source, row, run.seed.as_ref().map(|seeds| *seeds.0.start()));
        let scene = Scene::new(first()).inspect_err(|_| {
            self.inputs.add(first().mentioned_files().iter().chain(&source.assets.origins));
        })?;
        for note in scene.warnings().into_iter().filter(|note| self.noted.insert(note.clone())) {
            run.common.note(&format!("{}: {note}", scene.source().label));
        }
        self.inputs.add(scene.files());
        let info = run.clip(&scene)?.info().clone();
        Ok((scene, info))
    }

    /// Each scene with each row and each seed.
    pub fn jobs(&self) -> impl Iterator<Item = Job<'_>> {
        self.scenes.iter().flat_map(|planned| {
            let (args, inputs) = (self.args, &self.inputs);
            planned.seeds.clone().map(move |seed| Job { args, inputs, planned, seed })
        })
    }

    /// Refuses the whole batch if a file would be written twice, or is an input.
    pub fn check(&self) -> Result<()> {
        let several = self.jobs().nth(1).is_some();
        let mut writers = BTreeMap::new();
        for (job, target) in self.jobs().flat_map(|job| job.targets().iter().map(move |t| (job, t)))
        {
            interrupt::check()?;
            let output = job.output(target)?;
            if several && output.is_stdout() {
                return Err(Error::input(
                    "standard output takes one clip; name files, with {name} or {seed} in OUT",
                ));
            }
            let files = output.files(&job.planned.info);
            // All the files of one output share a folder.
            let folder = files.first().and_then(|file| file.parent()).map(resolved);
            for file in &files {
                let real =
                    folder.clone().unwrap_or_default().join(file.file_name().unwrap_or_default());
                self.inputs.spare(file)?;
                if several
                    && let Some(earlier) = writers.insert(identity(&real), job)
                    && (job.atlas()?.is_none() || earlier.atlas()? != job.atlas()?)
                {
                    return Err(collision(file, earlier, job));
                }
            }
        }
        Ok(())
    }
}

fn collision(file: &Path, first: Job, second: Job) -> Error {
    let (a, b) = (&first.planned.source, &second.planned.source);
    let (who, fix) = match (&first.planned.row, &second.planned.row) {
        (Some(one), Some(other)) if a.label == b.label && one.place != other.place => {
            (format!("the rows at {} and {}", one.place, other.place), "put {row} in OUT")
        }
        _ if a.label == b.label && first.seed != second.seed => {
            let who = format!("seeds {} and {} of {}", first.seed, second.seed, a.label);
            (who, "put {seed} in OUT, as in -o '{name}_{seed}.gif'")
        }
        _ if a.name == b.name => {
            (format!("{} and {}", a.label, b.label), "they have one name, so render them apart")
        }
        _ => {
            (format!("{} and {}", a.label, b.label), "put {name} in OUT, as in -o 'out/{name}.gif'")
        }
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
