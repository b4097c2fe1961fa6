//! `sparkreel import`, and the flags with which other commands take an effect file.

use super::{Status, console, run_args::CommonArgs};
use crate::{
    Error, Result, Scene,
    base::files::{self, interrupt, paths::Inputs},
    import::{self, Effect, Options},
    render::{Framed, Opened, open, open_bytes},
    scene::{Override, Source, document::Node},
};
use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

#[derive(clap::Args, Clone, Debug, Default)]
pub struct EffectArgs {
    /// For a .pex, .plist or PixiJS file: an image or a PixiJS atlas to draw it with; may repeat
    #[arg(long = "texture", value_name = "FILE")]
    textures: Vec<PathBuf>,
    /// For such a file: mirror its motion top to bottom
    #[arg(long)]
    flip_y: bool,
    /// For such a file: fail if anything in it cannot be carried over
    #[arg(long)]
    strict: bool,
}

impl EffectArgs {
    pub fn options(&self) -> Options {
        Options { textures: self.textures.clone(), flip_y: self.flip_y, strict: self.strict }
    }

    /// The scene or effect at `path`, after printing any warnings.
    pub fn open(&self, path: &Path, overrides: &[Override], common: &CommonArgs) -> Result<Source> {
        let Opened { source, warnings } = open(path, &self.options(), overrides)?;
        warn(path, &warnings, common);
        Ok(source)
    }

    /// The same for a file's bytes, which messages call `label`.
    pub fn open_bytes(
        &self,
        bytes: &[u8],
        label: &Path,
        overrides: &[Override],
        common: &CommonArgs,
    ) -> Result<Source> {
        let Opened { source, warnings } = open_bytes(bytes, label, &self.options(), overrides)?;
        warn(label, &warnings, common);
        Ok(source)
    }
}

fn warn(path: &Path, warnings: &[String], common: &CommonArgs) {
    for warning in warnings.iter().filter(|_| !common.quiet) {
        console::tell(format_args!("warning: {}: {warning}", path.display()));
    }
}

#[derive(clap::Args)]
pub struct Args {
    /// Particle Designer .pex or JSON, cocos2d .plist or PixiJS emitter JSON files, or folders of them
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// SCENE.toml, or a folder for the scenes; textures are put beside them [default: NAME.toml]
    #[arg(short, long = "output", value_name = "OUT")]
    out: Option<PathBuf>,
    /// Write a scene key in place of the one chosen, such as canvas=[256,256]
    #[arg(long = "set", value_name = "KEY=VALUE")]
    overrides: Vec<Override>,
    /// Replace a scene that was edited, or that `import` did not write
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    effect: EffectArgs,
    #[command(flatten)]
    pub common: CommonArgs,
}

/// Where the scenes go.
enum Target {
    File(PathBuf),
    /// With the names, in lower case, that this run has used.
    Folder(PathBuf, BTreeSet<String>),
}

impl Target {
    fn new(args: &Args, count: usize) -> Result<Self> {
        let out = args.out.clone().unwrap_or_default();
        let text = out.to_string_lossy();
        let is_folder = out.is_dir() || text.ends_with(['/', '\\']) || out.extension().is_none();
        if is_folder && text != "-" {
            return Ok(Self::Folder(out, BTreeSet::new()));
        }
        if !out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
            return Err(Error::input(format!(
                "-o {text}: give a name that ends in .toml, or a folder"
            )));
        }
        if count > 1 {
            return Err(Error::input(format!(
                "-o {text} is one scene; for several files give a folder, such as scenes/"
            )));
        }
        Ok(Self::File(out))
    }

    fn scene_for(&mut self, input: &Path) -> PathBuf {
        match self {
            Self::File(path) => path.clone(),
            Self::Folder(folder, used) => {
                let name =
                    format!("{}.toml", input.file_stem().unwrap_or_default().to_string_lossy());
                let free = Effect::names_like(&name).find(|name| used.insert(name.to_lowercase()));
                folder.join(free.unwrap_or_default())
            }
        }
    }
}

pub fn run(args: &Args) -> Result<Status> {
    args.common.start_threads()?;
    // A folder that gives no effects is one bad input among the rest.
    let mut files = Vec::new();
    for path in &args.files {
        match path.is_dir().then(|| effects_in(path, &args.common)) {
            None => files.push((path.clone(), Ok(()))),
            Some(Ok(found)) => files.extend(found.into_iter().map(|path| (path, Ok(())))),
            Some(Err(error)) => files.push((path.clone(), Err(error))),
        }
    }
    let (mut target, mut status) = (Target::new(args, files.len())?, Status::Success);
    let mut inputs = Inputs::of(files.iter().map(|(path, _)| path).chain(&args.effect.textures));
    for (path, listed) in &files {
        interrupt::check()?;
        let scene = target.scene_for(path);
        let outcome = listed.clone().and_then(|()| import_one(args, path, &scene, &mut inputs));
        match &outcome {
            Err(error) => status = status.max(Status::of(error)),
            Ok(effect) => {
                warn(path, &effect.warnings, &args.common);
                for note in &effect.notes {
                    args.common.note(&format!("{}: {note}", path.display()));
                }
            }
        }
        if args.common.json {
            let effect = outcome.as_ref().ok();
            let textures = effect.iter().flat_map(|effect| &effect.images);
            console::print(serde_json::json!({
                "file": path.to_string_lossy(),
                "ok": outcome.is_ok(),
                "scene": effect.map(|_| scene.to_string_lossy()),
                "textures": textures.map(|image| scene.with_file_name(&image.name).display().to_string()).collect::<Vec<_>>(),
                "warnings": effect.map_or(&[][..], |effect| &effect.warnings),
                "error": outcome.as_ref().err().map(Error::to_string),
            }))?;
        } else if outcome.is_ok() && !args.common.quiet {
            console::tell(format_args!("{}: wrote {}", path.display(), scene.display()));
        }
    }
    Ok(status)
}

/// All that is in a folder, in order of name.
pub fn listed(folder: &Path) -> Result<Vec<PathBuf>> {
    let listed = fs::read_dir(folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>, _>>());
    let mut paths = listed.map_err(|cause| Error::io("read", folder, &cause))?;
    paths.sort();
    Ok(paths)
}

/// The effect files in a folder, in order of name.
fn effects_in(folder: &Path, common: &CommonArgs) -> Result<Vec<PathBuf>> {
    let mut paths = listed(folder)?;
    paths.retain(|path| import::may_be_effect(path));
    // One that cannot be read is kept, so that its error is reported.
    let (effects, others): (Vec<_>, Vec<_>) = (paths.into_iter())
        .partition(|path| files::read(path).map_or(true, |bytes| import::is_effect(&bytes, path)));
    for path in others {
        common.note(&format!("{}: this is no effect, and is passed over", path.display()));
    }
    if effects.is_empty() {
        return Err(Error::input(format!(
            "{}: this folder has no .pex, .plist or JSON effects; folders within it are not searched",
            folder.display()
        )));
    }
    Ok(effects)
}

fn import_one(args: &Args, path: &Path, scene: &Path, inputs: &mut Inputs) -> Result<Effect> {
    let options = args.effect.options();
    let effect = import::read(&files::read(path)?, path, &options)?;
    let effect = effect.ok_or_else(|| what_else(path))?;
    inputs.add(&effect.files);
    let mut framed = Framed::new(effect, &options, &args.overrides)?;
    let spared = inputs.spare(scene).and_then(|()| spare_edits(scene, args.force));
    spared.map_err(|error| error.about(&path.to_string_lossy()))?;
    let folder = scene.parent().unwrap_or(scene);
    framed.effect.name_images(folder);

    let mut source = Source { overrides: args.overrides.clone(), ..framed.source() };
    source.assets.folder = folder.into();
    Scene::new(source)?;
    let text = framed.effect.scene_with(&framed.framing, &args.overrides)?;
    for image in &framed.effect.images {
        let path = scene.with_file_name(&image.name);
        if !path.exists() {
            files::write(&path, &image.bytes)?;
        }
    }
    files::write(scene, framed.effect.with_heading(&text).as_bytes())?;
    Ok(framed.effect)
}

/// The error for a text file that is no effect.
fn what_else(path: &Path) -> Error {
    let text = files::read_text(path).unwrap_or_default();
    let source = Source::of_file(path, text);
    match source.check() {
        _ if source.text.trim().is_empty() => import::not_an_effect(path, "an empty file"),
        Ok(_) => import::not_an_effect(path, "already a sparkreel scene"),
        Err(_) if !Node::is_json(&source.text) => import::not_an_effect(path, "plain text"),
        Err(error) if Node::parse_json(&source.text).is_err() => error,
        Err(_) => import::not_an_effect(
            path,
            "JSON with no `particleLifespan`, `lifetime` or `behaviors`",
        ),
    }
}

/// Refuses to write the scene over anything that could not be made again.
fn spare_edits(scene: &Path, force: bool) -> Result<()> {
    let is_untouched = |old: String| old.is_empty() || import::is_untouched_import(&old);
    let why = if !scene.exists() {
        return Ok(());
    } else if !scene.is_file() {
        "is not a plain file; choose another output"
    } else if force || files::read_text(scene).is_ok_and(is_untouched) {
        return Ok(());
    } else {
        "exists, and is not as `import` left it; choose another output, or replace it with --force"
    };
    Err(Error::input(format!("{} {why}", scene.display())))
}
