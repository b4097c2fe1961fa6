//! `sparkreel preview`.

use super::{
    Status, console,
    run_args::{RunArgs, is_stdio},
};
use crate::{
    Result, Scene,
    preview::{Server, Subject},
    scene::Source,
};
use std::path::PathBuf;

#[derive(clap::Args, Clone)]
pub struct Args {
    /// A scene file, the name of a shipped scene, or - for standard input
    scene: PathBuf,
    /// The port on 127.0.0.1 [default: any that is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    #[command(flatten)]
    run: RunArgs,
}

struct Previewed {
    args: Args,
    /// A scene that came through a pipe, which cannot be read twice.
    piped: Option<Source>,
}

impl Subject for Previewed {
    fn source(&self) -> Result<Source> {
        self.piped.clone().map_or_else(|| self.args.run.source(&self.args.scene), Ok)
    }

    fn frames(&self, scene: &Scene) -> Result<Vec<u32>> {
        self.args.run.frame_numbers(scene)
    }

    fn scale(&self) -> f64 {
        self.args.run.scale()
    }
}

pub fn run(args: &Args) -> Result<Status> {
    let (common, path) = (&args.run.common, &args.scene);
    common.start_threads()?;
    let is_pipe = is_stdio(path) || (path.exists() && !path.is_file() && !path.is_dir());
    let piped = is_pipe.then(|| args.run.source(path)).transpose()?;
    let subject = Previewed {
        args: args.clone(),
        piped: piped.map(|source| Source { path: None, ..source }),
    };
    let server = Server::start(Box::new(subject), args.port.unwrap_or(0))?;
    if common.json {
        console::print(
            serde_json::json!({ "scene": path.to_string_lossy(), "url": server.url() }),
        )?;
    } else {
        console::print(server.url())?;
    }
    if !common.quiet {
        console::tell("Open that address in a browser. Ctrl-C stops the preview.");
    }
    server.watch();
    Ok(Status::Interrupted)
}
