//! One scene with one row and one seed, into its outputs.

use super::{
    Args,
    batch::{Planned, variant},
    fingerprint::Fingerprint,
    receipt::Receipt,
    resume::{Existing, Ledger},
    targets::Target,
};
use crate::{
    Error, Result, Scene,
    base::{
        clip::{Clip, ClipInfo},
        files::{self, paths::Inputs},
    },
    cli::{console::Watched, summary::Summary, template::Template},
    encode::{Output, Written},
    render::Stats,
};
use std::{
    path::{Path, PathBuf},
    time::Instant,
};

/// An output that this run may write.
pub struct Claim<'a> {
    pub output: &'a Output,
    ledger: Option<Ledger<'a>>,
    receipt: Option<Receipt>,
    /// The frames to draw, and how many more of the run's share are finished already.
    pub left: Vec<u32>,
    skipped: usize,
}

impl Claim<'_> {
    /// The frames of `asked` that it needs. Those that are left may have other numbers.
    pub fn to_draw(&self, asked: &ClipInfo) -> Vec<u32> {
        let needs_all = self.output.reorders() && !self.left.is_empty();
        if needs_all { asked.frames.clone() } else { self.left.clone() }
    }

    /// Whether it is one file, and that is finished already.
    pub fn is_kept(&self) -> bool {
        self.receipt.is_some() && self.left.is_empty()
    }
}

#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub args: &'a Args,
    pub inputs: &'a Inputs,
    pub planned: &'a Planned,
    pub seed: u64,
}

impl<'a> Job<'a> {
    pub fn scene(&self) -> Result<Scene> {
        let Planned { source, row, kept, .. } = self.planned;
        match kept.as_ref().filter(|scene| scene.spec().seed == self.seed) {
            Some(scene) => Ok(scene.clone()),
            None => Scene::new(variant(source, row.as_ref(), Some(self.seed))),
        }
    }

    pub fn row(&self) -> Option<usize> {
        self.planned.row.as_ref().map(|row| row.cells.number)
    }

    pub fn targets(&self) -> &'a [Target] {
        &self.planned.targets.each
    }

    pub fn template(&self, text: &'a Path) -> Template<'a> {
        Template::new(text).with_row(self.planned.row.as_ref().map(|row| &row.cells))
    }

    fn fill(&self, out: &Path) -> Result<PathBuf> {
        self.template(out).fill(&self.planned.source.name, self.seed)
    }

    pub fn output(&self, target: &Target) -> Result<Output> {
        Output::new(&self.fill(&target.out)?, &target.options)
    }

    /// The atlas that it is a part of, if any.
    pub fn atlas(&self) -> Result<Option<PathBuf>> {
        self.planned.targets.animation.as_ref().map(|_| self.fill(&self.args.out)).transpose()
    }

    /// What it is called there.
    pub fn animation(&self) -> Result<Option<String>> {
        let fill = |name| self.template(name).fill_text(&self.planned.source.name, self.seed);
        self.planned.targets.animation.as_deref().map(fill).transpose()
    }

    /// How each target's output ended.
    pub fn run(&self) -> Vec<Result<Summary>> {
        match self.targets() {
            [only] if only.options.pass.is_none() => vec![self.run_one(only)],
            targets => self.run_passes(targets).unwrap_or_else(|error| vec![Err(error)]),
        }
    }

    fn run_one(&self, target: &Target) -> Result<Summary> {
        let (run, start, scene) = (&self.args.run, Instant::now(), self.scene()?);
        let (output, asked) = (self.output(target)?, run.clip(&scene)?);
        let info = output.arranged(asked.info());
        let claim =
            self.claim(&output, &info, &|| Fingerprint::of(&scene, run.scale(), &target.options))?;
        let drawn = claim.to_draw(asked.info());
        let clip = asked.only(drawn).for_passes(&target.options);
        let watched = Watched { clip: &clip, quiet: run.common.quiet };
        let written = match claim.is_kept() {
            true => Written::default(),
            false => output.spare(&watched, self.inputs)?.write()?,
        };
        self.finish(target, claim, written, clip.stats(), start)
    }

    pub fn claim<'o>(
        &self,
        output: &'o Output,
        info: &'o ClipInfo,
        job: &dyn Fn() -> Result<Fingerprint>,
    ) -> Result<Claim<'o>> {
        let Args { shard, resume, .. } = self.args;
        let share = shard.map_or_else(|| info.frames.clone(), |shard| shard.take(&info.frames));
        let is_one_file = output.frame_file(info, 0).is_none() && !output.is_stdout();
        if is_one_file && *resume && shard.is_none() && self.row().is_some() {
            let sound =
                self.planned.targets.options.audio.as_deref().map(files::hash).transpose()?;
            let job = job()?.and((&share, &info.name, sound.map(|hash| hash.to_string())));
            let receipt = Receipt::new(job, output.files(info));
            let (left, skipped) =
                if receipt.holds() { (Vec::new(), share.len()) } else { (share, 0) };
            return Ok(Claim { output, ledger: None, receipt: Some(receipt), left, skipped });
        }
        let ledger = match output.frame_file(info, 0) {
            Some(_) if output.reorders() && (shard.is_some() || *resume) => {
                return Err(Error::input(
                    "--shard and --resume need the frames in their own order; render them so, and \
                     give --reverse or --ping-pong to `sparkreel encode`",
                ));
            }
            Some(_) => Ledger::new(output, info, job()?),
            None if shard.is_some() || *resume => return Err(needs_frame_files(output.path())),
            None => None,
        };
        let existing = if *resume { Existing::Resume } else { Existing::Replace };
        let left = match &ledger {
            Some(ledger) => ledger.begin(&share, existing)?,
            None => share.clone(),
        };
        Ok(Claim { output, ledger, receipt: None, skipped: share.len() - left.len(), left })
    }

    pub fn finish(
        &self,
        target: &Target,
        Claim { output, ledger, receipt, left: drawn, skipped }: Claim,
        mut written: Written,
        stats: Stats,
        start: Instant,
    ) -> Result<Summary> {
        receipt.filter(|_| !drawn.is_empty()).map_or(Ok(()), |receipt| receipt.write())?;
        written.notes.extend(self.template(&target.out).notes(output));
        let foreign = ledger.map_or(Ok(Vec::new()), |ledger| ledger.finish(&drawn))?;
        // A shard sees the frames that the other shards have yet to replace.
        if let (Some(first), None) = (foreign.first(), self.args.shard) {
            written.notes.push(format!(
                "{} frames, from {} on, are left from another scene, seed or override",
                foreign.len(),
                first.display()
            ));
        }
        Ok(Summary {
            scene: self.planned.source.label.clone(),
            seed: Some(self.seed),
            row: self.row(),
            pass: target.options.pass,
            out: output.path().into(),
            frames: drawn.len(),
            skipped,
            written,
            stats,
            total: start.elapsed(),
        })
    }
}

fn needs_frame_files(out: &Path) -> Error {
    Error::input(format!(
        "--shard and --resume need a file for each frame, and `{0}` is not that; render with \
         -o frames/, and then run `sparkreel encode frames/ -o {0}`",
        out.display()
    ))
}
