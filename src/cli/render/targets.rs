//! What each job of a scene writes: the flags, over the scene's `[export]`.

use super::Args;
use crate::{
    Error, Result, Scene,
    cli::template::Template,
    encode::{Format, Output, OutputOptions},
    render::passes::PassOptions,
};
use std::path::{Path, PathBuf};

/// One of the outputs that a job writes. Its name has all but `{pass}` yet to be filled in.
#[derive(Clone)]
pub struct Target {
    pub out: PathBuf,
    pub options: OutputOptions,
}

pub struct Targets {
    /// One for each pass, or else the usual one.
    pub each: Vec<Target>,
    /// Of the colour.
    pub options: OutputOptions,
    pub passes: PassOptions,
    /// If the job is a part of an atlas: the name of its animation, yet to be filled in.
    pub animation: Option<PathBuf>,
}

impl Targets {
    /// `flags` are those of `args`, and `out` is `OUT` as it is filled in for one of the jobs.
    pub fn new(args: &Args, flags: &OutputOptions, scene: &Scene, out: &Path) -> Result<Self> {
        let mut export = args.output.defaults(scene, args.run.scale());
        if args.run.frame.is_some() {
            (export.sheet, export.atlas) = (false, false);
        }
        export.make_way_for(&args.passes.asked(&export, &args.out));
        let options = export.options_for(out, flags);
        let passes = args.passes.choose(&export, &args.out, out, &options)?;
        if !passes.is_empty() {
            flags.check_passes(&passes)?;
        }
        let template = Template::new(&args.out);
        let target =
            |&pass| Target { out: template.with_pass(pass), options: options.for_pass(pass) };
        let each = match passes.is_empty() {
            true => vec![Target { out: args.out.clone(), options: options.clone() }],
            false => passes.iter().map(target).collect(),
        };
        let is_atlas = args.atlas || (export.atlas && options.sheet);
        if args.animation.is_some() && !is_atlas {
            return Err(Error::input("--animation has no effect without --atlas"));
        }
        let name = args.animation.clone().or(export.animation.clone());
        let animation = is_atlas.then(|| name.unwrap_or_else(|| default_animation(args)).into());
        Ok(Self { each, passes: args.passes.options(&export, &options), options, animation })
    }
}

/// Refuses `--atlas` with an output that is no sheet.
pub fn check_atlas(args: &Args) -> Result<()> {
    let sheet = OutputOptions { sheet: true, ..OutputOptions::default() };
    if Output::new(&args.out, &sheet).is_ok_and(|output| output.format() == Format::SHEET) {
        return Ok(());
    }
    Err(Error::input("--atlas writes a sprite sheet; name it with -o NAME.png"))
}

/// Says all that tells the jobs of this run apart.
fn default_animation(args: &Args) -> String {
    let has_seeds = args.run.seed.as_ref().is_some_and(|seeds| seeds.is_range());
    let parts = [(true, "{name}"), (args.rows.is_given(), "_{row}"), (has_seeds, "_{seed}")];
    parts.into_iter().filter_map(|(is_used, part)| is_used.then_some(part)).collect()
}
