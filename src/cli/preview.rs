//! `sparkreel preview`.

use super::{
    Status, console, new,
    run_args::{OPEN_END, RunArgs, as_word, is_stdio},
};
use crate::{
    Result, Scene,
    preview::{Server, Subject},
    scene::Source,
};
use std::{
    ops::Range,
    path::{Path, PathBuf},
};

#[derive(clap::Args, Clone)]
pub struct Args {
    /// A scene file, the name of a shipped scene, or - for standard input [default: choose one from
    /// the gallery, and edit a copy]
    scene: Option<PathBuf>,
    /// The port on 127.0.0.1 [default: any that is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Open the page in your browser
    #[arg(long)]
    open: bool,
    #[command(flatten)]
    run: RunArgs,
}

struct Previewed {
    scene: PathBuf,
    run: RunArgs,
    /// A scene that came through a pipe, which cannot be read twice.
    piped: Option<Source>,
}

impl Previewed {
    fn open(path: &Path, run: &RunArgs) -> Result<Box<dyn Subject>> {
        let is_pipe = is_stdio(path) || (path.exists() && !path.is_file() && !path.is_dir());
        let piped = is_pipe.then(|| run.source(path)).transpose()?;
        let piped = piped.map(|source| Source { path: None, ..source });
        Ok(Box::new(Self { scene: path.into(), run: run.clone(), piped }))
    }
}

impl Subject for Previewed {
    fn source(&self) -> Result<Source> {
        self.piped.clone().map_or_else(|| self.run.source(&self.scene), Ok)
    }

    fn frames(&self, scene: &Scene) -> Result<Vec<u32>> {
        self.run.frame_numbers(scene)
    }

    fn scale(&self) -> f64 {
        self.run.scale()
    }

    fn arguments(&self) -> (String, Vec<String>) {
        let mut words = self.run.scene_flags();
        words.extend(self.run.frame.iter().flat_map(|frame| ["--frame".into(), frame.to_string()]));
        if let Some(Range { start, end }) = self.run.frames {
            let range =
                if end == OPEN_END { format!("{start}..") } else { format!("{start}..{end}") };
            words.extend(["--frames".into(), range]);
        }
        let scene = if self.piped.is_some() { "-".into() } else { as_word(&self.scene) };
        (scene, words)
    }
}

pub fn run(args: &Args) -> Result<Status> {
    let (common, run) = (&args.run.common, args.run.clone());
    common.start_threads()?;
    let subject = args.scene.as_ref().map(|path| Previewed::open(path, &run)).transpose()?;
    let starter = move |name: &str, from: Option<&str>| {
        let files = new::create(Path::new(name), from.map(Path::new))?;
        files.iter().for_each(|file| run.common.note(&format!("wrote {}", file.display())));
        Previewed::open(&files[files.len() - 1], &run)
    };
    let server = Server::start(subject, Box::new(starter), args.port.unwrap_or(0))?;
    if common.json {
        let scene = args.scene.as_ref().map(|path| path.to_string_lossy());
        console::print(serde_json::json!({ "scene": scene, "url": server.url() }))?;
    } else {
        console::print(server.url())?;
    }
    let opened = args.open.then(|| open::that_detached(server.url()));
    if let Some(Err(cause)) = &opened {
        console::tell(format_args!("warning: cannot open a browser: {cause}"));
    }
    if !common.quiet {
        let open = if let Some(Ok(())) = opened { "" } else { "Open that address in a browser. " };
        console::tell(format_args!("{open}Ctrl-C stops the preview."));
    }
    for unsaved in server.watch() {
        console::tell(format_args!("warning: {unsaved}"));
    }
    Ok(Status::Interrupted)
}
