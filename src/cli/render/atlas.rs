//! `render --atlas`: the jobs that name one sheet, each as an animation in it.

use super::{job::Job, targets::Target};
use crate::{
    Error, Result,
    base::{clip::Clip, limits, pass::Pass},
    cli::{console::Watched, summary::Summary},
    encode::{Animation, OutputOptions, Trim},
    render::{SceneClip, Stats, passes::PassOptions},
};
use indexmap::IndexMap;
use std::{path::PathBuf, time::Instant};

/// The jobs of one sheet, by the names of their animations. Never empty.
#[derive(Default)]
pub struct Atlas<'a>(IndexMap<String, Job<'a>>);

/// One of them, ready to play.
struct Member {
    clip: SceneClip,
    options: OutputOptions,
}

impl<'a> Atlas<'a> {
    /// Of those jobs that are parts of one.
    pub fn all(jobs: impl Iterator<Item = Job<'a>>) -> Result<Vec<Self>> {
        let mut atlases: IndexMap<PathBuf, Self> = IndexMap::new();
        for job in jobs {
            let Some((out, name)) = job.atlas()?.zip(job.animation()?) else { continue };
            if job.args.shard.is_some() || job.args.resume {
                return Err(Error::input(
                    "an atlas is written whole; leave out --shard and --resume",
                ));
            }
            let Self(members) = atlases.entry(out.clone()).or_default();
            let fail = |why: String| Err(Error::input(format!("{}: {why}", out.display())));
            if members.insert(name.clone(), job).is_some() {
                return fail(format!(
                    "two animations would be called `{name}`; tell them apart with --animation, \
                     as in '{{name}}_{{row}}_{{seed}}'"
                ));
            }
            if members.len() > limits::ANIMATIONS {
                return fail(format!("this passes the limit of {} animations", limits::ANIMATIONS));
            }
        }
        Ok(atlases.into_values().collect())
    }

    /// The job whose options and passes are the sheet's.
    pub fn first(&self) -> Job<'a> {
        self.0[0]
    }

    /// How the sheet of each pass ended.
    pub fn run(&self) -> Vec<Result<Summary>> {
        match self.0.values().map(|job| self.member(job)).collect::<Result<Vec<_>>>() {
            Ok(members) => {
                self.first().targets().iter().map(|target| self.write(target, &members)).collect()
            }
            Err(error) => vec![Err(error)],
        }
    }

    fn member(&self, job: &Job) -> Result<Member> {
        let (run, sheet) = (&job.args.run, &self.first().planned.targets.options);
        let mut options = job.planned.targets.options.clone().on_sheet(sheet);
        let clip = run.clip(&job.scene()?)?.for_passes(&options);
        if options.trim {
            job.output(&job.targets()[0])?.check_destination(clip.info())?;
            let watched = Watched { clip: &clip, quiet: run.common.quiet };
            options.trimmed = Some(Trim::of(&watched, &options)?);
        }
        Ok(Member { clip, options })
    }

    /// One sheet has one coding, which must be known before its first frame is.
    fn pass_options(&self, members: &[Member]) -> PassOptions {
        let options = PassOptions { is_sheet: false, ..self.first().planned.targets.passes };
        let all = members.iter().map(|member| &member.clip);
        let largest = all.max_by_key(|clip| clip.info().width.max(clip.info().height));
        let coding = |pass| largest.expect("it is not empty").alone(pass, options).coding();
        let (motion_range, depth_range) = (coding(Pass::Motion).motion, coding(Pass::Depth).depth);
        PassOptions { motion_range, depth_range, ..options }
    }

    fn write(&self, target: &Target, members: &[Member]) -> Result<Summary> {
        let (start, first, pass) = (Instant::now(), self.first(), target.options.pass);
        let (output, quiet) = (first.output(target)?, first.args.run.common.quiet);
        let coded = pass.map(|pass| (pass, self.pass_options(members)));
        let of_pass =
            |member: &Member| coded.map(|(pass, options)| member.clip.alone(pass, options));
        let passes: Vec<_> = members.iter().map(of_pass).collect();
        let watched: Vec<_> = (members.iter().zip(&passes))
            .map(|(member, pass)| match pass {
                Some(clip) => Watched { clip, quiet },
                None => Watched { clip: &member.clip, quiet },
            })
            .collect();
        let animations: Vec<_> = (self.0.keys().zip(members).zip(&watched))
            .map(|((name, Member { options, .. }), clip)| {
                let options = pass.map_or_else(|| options.clone(), |pass| options.for_pass(pass));
                Animation { name, clip, options }
            })
            .collect();
        let mut written = output.write_atlas(&animations, first.inputs)?;
        let clipped = self
            .0
            .keys()
            .zip(&passes)
            .filter_map(|(name, pass)| Some(format!("{name}: {}", pass.as_ref()?.note()?)));
        written.notes.extend(clipped.chain(first.template(&target.out).notes(&output)));
        let clips = || members.iter().map(|member| &member.clip);
        let stats = clips().map(SceneClip::stats).fold(Stats::default(), Stats::and);
        Ok(Summary {
            scene: first.planned.source.label.clone(),
            seed: self.0.values().all(|job| job.seed == first.seed).then_some(first.seed),
            row: None,
            pass,
            out: output.path().into(),
            frames: members.iter().map(|it| it.options.arranged(it.clip.info()).frames.len()).sum(),
            skipped: 0,
            written,
            stats,
            total: start.elapsed(),
        })
    }
}
