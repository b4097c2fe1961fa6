//! `render --pass`: its flags, and the outputs of one job written side by side.

use super::{
    fingerprint::{Fingerprint, look_of},
    job::{Claim, Job},
    targets::Target,
};
use crate::{
    Error, ErrorKind, Result,
    base::{
        clip::Clip,
        pass::{Green, Pass},
    },
    cli::{
        console::{self, Watched},
        summary::Summary,
        template::Template,
    },
    encode::{Output, OutputOptions, Trim, Written},
    render::{
        SceneClip,
        passes::{PassClip, PassOptions},
    },
    scene::export::Export,
};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use std::{panic, path::Path, thread, time::Instant};

#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Passes")]
pub struct PassArgs {
    /// Write this pass, or several, as in color,id, from one simulation, with {pass} in OUT
    #[arg(long = "pass", value_name = "NAME", value_delimiter = ',', value_parser = names())]
    passes: Vec<Vec<Pass>>,
    /// Make high green mean down in normal and motion, as Unreal has it, and not up, as Unity has
    #[arg(long)]
    flip_green: bool,
    /// The most pixels a frame that motion holds [default: a sheet's own, or 1/16 of the frame]
    #[arg(long, value_name = "PX", value_parser = motion_range, allow_negative_numbers = true)]
    motion_range: Option<f32>,
    /// The depths at black and white [default: a sheet's own, or the canvas's longer side in all]
    #[arg(long, value_name = "NEAR,FAR", value_parser = depth_range, allow_hyphen_values = true)]
    depth_range: Option<[f32; 2]>,
}

fn names() -> impl TypedValueParser<Value = Vec<Pass>> {
    PossibleValuesParser::new(Pass::names()).map(|name| Pass::named(&name))
}

fn motion_range(text: &str) -> Result<f32, &'static str> {
    let range = text.parse().ok().filter(|range| (1e-3..=1e6).contains(range));
    range.ok_or("give a number of pixels from 0.001 to 1000000, such as 16")
}

fn depth_range(text: &str) -> Result<[f32; 2], &'static str> {
    let depth = |text: &str| text.trim().parse().ok().filter(|depth: &f32| depth.abs() <= 1e9);
    let range = text.split_once(',').and_then(|(near, far)| Some([depth(near)?, depth(far)?]));
    range
        .filter(|[near, far]| near < far)
        .ok_or("give two depths, the nearer first, such as -100,100")
}

impl PassArgs {
    /// The passes that the command line asks for: by name, or the scene's by `{pass}` in `template`.
    pub fn asked(&self, export: &Export, template: &Path) -> Vec<Pass> {
        match self.passes.is_empty() && Template::new(template).has("pass") {
            true => export.passes(),
            false => self.passes.concat(),
        }
    }

    /// The passes to write, if any. `out` is `template` as it is filled in, but for `{pass}`.
    pub fn choose(
        &self,
        export: &Export,
        template: &Path,
        out: &Path,
        options: &OutputOptions,
    ) -> Result<Vec<Pass>> {
        let given = self.passes.concat();
        let has_room = |passes: &[Pass]| passes.len() < 2 || Template::new(template).has("pass");
        let mut passes = Pass::ALL.to_vec();
        passes.retain(|pass| given.contains(pass));
        if given.is_empty() && has_room(&export.passes()) {
            passes = export.passes();
            passes.retain(|&pass| Output::new(out, &options.for_pass(pass)).is_ok());
        }
        let idle = [
            (
                "--flip-green",
                "normal or motion",
                self.flip_green && !passes.iter().any(|pass| pass.has_green()),
            ),
            (
                "--motion-range",
                "motion",
                self.motion_range.is_some() && !passes.contains(&Pass::Motion),
            ),
            (
                "--depth-range",
                "depth",
                self.depth_range.is_some() && !passes.contains(&Pass::Depth),
            ),
        ];
        if let Some((flag, pass, _)) = idle.into_iter().find(|&(.., is_idle)| is_idle) {
            return Err(Error::input(format!("{flag} has no effect without --pass {pass}")));
        }
        if !has_room(&passes) {
            return Err(Error::input(format!(
                "{} passes would all write {}; put {{pass}} in OUT, as in -o 'out/{{pass}}/' or \
                 -o 'x_{{pass}}.png' --sheet",
                passes.len(),
                template.display()
            )));
        }
        Ok(passes)
    }

    pub fn options(&self, export: &Export, output: &OutputOptions) -> PassOptions {
        let own = export.pass_options(output);
        PassOptions {
            green: if self.flip_green { Green::Down } else { own.green },
            motion_range: self.motion_range.or(own.motion_range),
            depth_range: self.depth_range.or(own.depth_range),
            ..own
        }
    }
}

/// Those of the options that a pass's frames depend on, so that a resumed run can add other passes.
fn own_options(pass: Pass, all: PassOptions) -> PassOptions {
    PassOptions {
        green: if pass.has_green() { all.green } else { Green::default() },
        motion_range: all.motion_range.filter(|_| pass == Pass::Motion),
        depth_range: all.depth_range.filter(|_| pass == Pass::Depth),
        ..PassOptions::default()
    }
}

impl Job<'_> {
    /// How each target's output ended, unless they all failed for one cause.
    pub(super) fn run_passes(&self, targets: &[Target]) -> Result<Vec<Result<Summary>>> {
        let (run, start, scene) = (&self.args.run, Instant::now(), self.scene()?);
        let (asked, options) = (run.clip(&scene)?, self.planned.targets.passes);
        let color = &self.planned.targets.options;
        let (asked, mut outputs) = (asked.for_passes(color), Vec::new());
        for target in targets {
            outputs.push((target.options.pass.expect("it is a pass's"), self.output(target)?));
        }
        let written = outputs[0].1.arranged(asked.info());
        let mut claims: Vec<Claim> = Vec::new();
        for ((pass, output), target) in outputs.iter().zip(targets) {
            let job = || {
                let job = Fingerprint::of(&scene, run.scale(), &target.options)?;
                // A palette or hard alpha can change the bounds that all passes are trimmed to.
                let trim = color.trim.then(|| look_of(color));
                Ok(if *pass == Pass::Color {
                    job
                } else {
                    job.and((pass, own_options(*pass, options), trim))
                })
            };
            claims.push(self.claim(output, &written, &job)?);
        }
        let trim = self.trim(&asked, &claims)?;
        let wanted = outputs
            .iter()
            .zip(&claims)
            .map(|((pass, _), claim)| (*pass, claim.to_draw(asked.info())));
        let (feed, clips) = asked.feed(options, wanted.collect());
        let inputs = self.inputs;
        let write = |output: Output, clip: PassClip, is_kept: bool| {
            if is_kept {
                return Ok(Written::default());
            }
            let mut written = output.spare(&clip, inputs)?.write()?;
            written.notes.extend(clip.note());
            Ok::<Written, Error>(written)
        };
        let outcomes = thread::scope(|scope| {
            let mut writers = Vec::new();
            for (place, ((_, output), clip)) in outputs.iter().zip(clips).enumerate() {
                // One pass says what there is to say of the trim.
                let trim =
                    trim.clone().map(|trim| if place == 0 { trim } else { trim.without_notes() });
                let output = output.clone().trimmed(trim);
                let is_kept = claims[place].is_kept();
                match thread::Builder::new()
                    .spawn_scoped(scope, move || write(output, clip, is_kept))
                {
                    Ok(writer) => writers.push(writer),
                    Err(cause) => {
                        drop(feed);
                        return Err(Error::new(
                            ErrorKind::Io,
                            format!("cannot start a thread: {cause}"),
                        ));
                    }
                }
            }
            let bar = console::progress(scene.name(), feed.frames().len(), run.common.quiet);
            feed.run(&|| bar.inc(1))?;
            let joined = writers.into_iter().map(|writer| writer.join());
            Ok(joined
                .map(|end| end.unwrap_or_else(|panic| panic::resume_unwind(panic)))
                .collect::<Vec<_>>())
        })?;
        let finish = |((written, claim), target): ((Result<Written>, Claim), &Target)| {
            self.finish(target, claim, written?, asked.stats(), start)
        };
        Ok(outcomes.into_iter().zip(claims).zip(targets).map(finish).collect())
    }

    /// The bounds of the colour, which every pass is cut to.
    fn trim(&self, clip: &SceneClip, claims: &[Claim]) -> Result<Option<Trim>> {
        let options = &self.planned.targets.options;
        if !options.trim || claims.iter().all(|claim| claim.left.is_empty()) {
            return Ok(None);
        }
        claims.iter().try_for_each(|claim| claim.output.check_destination(clip.info()))?;
        Trim::of(&Watched { clip, quiet: self.args.run.common.quiet }, options).map(Some)
    }
}
