//! `sparkreel test`.

use super::{
    Status,
    comparison::{ComparisonArgs, announce, print},
    console::{self, Watched},
    run_args::{RunArgs, as_word},
    suite::{Suite, name},
};
use crate::{
    Error, Result,
    base::{clip::Clip, files::interrupt},
    golden::{GoldenFolder, Run, Verdict},
    preview::quoted,
};
use std::path::{Path, PathBuf};

const SCENES: &str = "scenes";
const GOLDEN: &str = "golden";

#[derive(clap::Args)]
pub struct Args {
    /// Scene files, names of shipped scenes, or folders of scenes [default: scenes/]
    #[arg(value_name = "SCENE")]
    scenes: Vec<PathBuf>,
    /// The folder that holds a folder of goldens for each scene
    #[arg(long, value_name = "DIR", default_value = GOLDEN)]
    golden: PathBuf,
    /// Record the goldens, in place of comparing; --frames chooses those stored as pictures
    #[arg(long, conflicts_with_all = ["tolerance", "max_delta_e", "max_pixels"])]
    update: bool,
    /// Where the pictures of failures go [default: the golden folder's name plus -failures]
    #[arg(long, value_name = "DIR")]
    failures: Option<PathBuf>,
    #[command(flatten)]
    comparison: ComparisonArgs,
    #[command(flatten)]
    pub run: RunArgs,
}

pub fn run(args: &Args) -> Result<Status> {
    let common = &args.run.common;
    common.start_threads()?;
    let default = [PathBuf::from(SCENES)];
    if args.scenes.is_empty() && !default[0].is_dir() {
        return Err(Error::input(
            "found no scenes: there is no folder scenes/ here; name the scenes to test, or their folder",
        ));
    }
    let given = if args.scenes.is_empty() { &default[..] } else { &args.scenes };
    let Suite { scenes, warnings } = Suite::find(given, &args.golden)?;
    let mut inputs = args.run.input_files(&scenes);
    inputs.add(scenes.iter().flat_map(|scene| args.run.files_named_by(scene)));
    let goldens = GoldenFolder::new(&args.golden, args.failures.as_deref(), inputs.clone())?;
    args.comparison.check_reports(|path| goldens.refuse_inside(path).and(inputs.spare(path)))?;

    let mut run = Run::default();
    for path in &scenes {
        let outcome = judge(args, &goldens, path);
        interrupt::check()?;
        let verdict = outcome.unwrap_or_else(|error| Verdict::error(&name(path), &error));
        announce(&verdict, common)?;
        run.verdicts.push(verdict);
    }
    // Only a folder claims to be all the scenes that there are.
    if given.iter().any(|path| path.is_dir()) {
        run.orphans = goldens.orphans(&scenes.iter().map(|path| name(path)).collect::<Vec<_>>());
    }
    warnings.iter().for_each(|warning| console::tell(format_args!("warning: {warning}")));
    for folder in &run.orphans {
        console::tell(format_args!(
            "warning: {folder} has no scene; delete it if the scene was removed or renamed"
        ));
    }
    if scenes.len() > 1 && !common.quiet && !common.json {
        print(run.summary())?;
    }
    args.comparison.finish(&run, common)
}

fn judge(args: &Args, goldens: &GoldenFolder, path: &Path) -> Result<Verdict> {
    let scene = args.run.load(path)?.for_goldens()?;
    let render = args.run.clip(&scene)?;
    let clip = Watched { clip: &render, quiet: args.run.common.quiet };
    let mut subject = scene.subject(&clip, update_command(args, path));
    subject.overrides.extend(
        args.run.scale.filter(|&scale| scale != 1.0).map(|scale| format!("--scale {scale}")),
    );
    if args.run.frame.is_some() || args.run.frames.is_some() {
        subject.only = Some(render.info().frames.clone());
    }
    if args.update {
        goldens.update(&subject)
    } else {
        goldens.check(&subject, &args.comparison.tolerance())
    }
}

/// The command that records this scene as this run shows it.
fn update_command(args: &Args, scene: &Path) -> String {
    let mut words = vec![as_word(scene), "--update".into()];
    if args.golden != Path::new(GOLDEN) {
        words.extend(["--golden".into(), as_word(&args.golden)]);
    }
    words.extend(args.run.scene_flags());
    format!("sparkreel test {}", quoted(&words))
}
