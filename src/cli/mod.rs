//! Arguments into library calls, progress and exit codes. Knows nothing of algorithms.
//!
//! To add a command, write its module with an `Args` and a `run`, and list it in [`Command`].

pub mod allocator;
mod check;
mod comparison;
mod completions;
mod console;
mod diff;
mod encode;
mod import;
mod new;
mod output;
mod preview;
mod render;
mod run_args;
mod signals;
mod suite;
mod summary;
mod sweep;
mod template;
mod test;
mod trace;
mod wildcards;

use crate::{
    Error, ErrorKind, Result,
    base::{files::interrupt, wording},
};
use clap::{CommandFactory, Parser};
use run_args::is_stdio;
use std::{env, process::ExitCode};

/// Renders particle effects to GIFs, PNG frames and sprite sheets, the same on every machine
#[derive(Parser)]
#[command(name = "sparkreel", version, after_help = "Try: sparkreel render fireworks")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Render scenes to a GIF, frames, a sprite sheet or a video
    Render(Box<render::Args>),
    /// Turn a GIF, an APNG, a WebP, a video or PNG frames into any other output
    Encode(Box<encode::Args>),
    /// Print the live particles of each frame as CSV
    Trace(trace::Args),
    /// Compare scenes with their golden frames, or record them
    Test(Box<test::Args>),
    /// Compare two pictures, animations or folders of frames
    Diff(diff::Args),
    /// Convert Particle Designer, cocos2d or PixiJS effects into scenes
    Import(import::Args),
    /// Render variants of a scene side by side, labelled
    Sweep(Box<sweep::command::Args>),
    /// Edit a scene in a browser, and see each change
    Preview(preview::Args),
    /// Check scenes for mistakes, without rendering
    Check(check::Args),
    /// List the shipped scenes
    List,
    /// Print what a scene key means, what it takes, and its default
    Explain {
        /// Such as draw.size, layer.spark.emit or bloom; leave it out to list the top level's keys
        key: Option<String>,
    },
    /// Print the JSON Schema of scenes, for editors
    Schema,
    /// Start a scene of your own
    New(new::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
    /// Print the man page
    Man,
    /// Print the licence of the embedded font
    Licenses,
}

/// How a command ended, when it has said all that there is to say. The worst is the greatest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Success = 0,
    /// Frames differ, or a golden is missing.
    Different = 1,
    Trouble = 2,
    Interrupted = 130,
}

impl Status {
    /// Ends the program without waiting for its work.
    fn exit(self) -> ! {
        crate::base::files::remove_unfinished();
        std::process::exit(self as i32)
    }

    /// Tells the user of an error, unless it is one that they caused on purpose.
    fn of(error: &Error) -> Self {
        // A signal also ends the programs that we started, which then fail in their own words.
        if interrupt::check().is_err() {
            return Self::Interrupted;
        }
        match error.kind() {
            ErrorKind::ClosedPipe => Self::Success,
            ErrorKind::Interrupted => Self::Interrupted,
            ErrorKind::Input | ErrorKind::Io => {
                console::tell(format_args!("error: {error}"));
                Self::Trouble
            }
        }
    }
}

/// The whole of the `sparkreel` program.
pub fn main() -> ExitCode {
    wording::use_flags();
    let mut args = env::args_os().collect();
    if cfg!(windows) {
        args = wildcards::expand(Cli::command(), args);
    }
    let command = Cli::parse_from(args).command;
    signals::listen();
    let reports_in_json = command.reports_in_json();
    let status = run(command).unwrap_or_else(|error| {
        let status = Status::of(&error);
        if reports_in_json && status == Status::Trouble {
            console::print(serde_json::json!({ "ok": false, "error": error.to_string() })).ok();
        }
        status
    });
    ExitCode::from(status as u8)
}

impl Command {
    /// Whether a script reads the outcome from standard output.
    fn reports_in_json(&self) -> bool {
        match self {
            Self::Render(args) => args.run.common.json && !is_stdio(&args.out),
            Self::Encode(args) => args.common.json && !is_stdio(&args.out),
            Self::Test(args) => args.run.common.json,
            Self::Diff(args) => args.common.json,
            Self::Import(args) => args.common.json,
            Self::Sweep(args) => args.run.common.json && !is_stdio(&args.out),
            Self::Check(args) => args.run.common.json,
            _ => false,
        }
    }
}

fn run(command: Command) -> Result<Status> {
    match command {
        Command::Render(args) => render::run(&args),
        Command::Encode(args) => encode::run(&args),
        Command::Trace(args) => trace::run(&args),
        Command::Test(args) => test::run(&args),
        Command::Diff(args) => diff::run(&args),
        Command::Import(args) => import::run(&args),
        Command::Check(args) => check::run(&args),
        Command::List => check::list(),
        Command::Explain { key } => {
            let help = crate::scene::explain(key.as_deref().unwrap_or_default());
            console::print(help.map_err(Error::input)?).map(|()| Status::Success)
        }
        Command::Schema => check::schema(),
        Command::Sweep(args) => sweep::command::run(&args),
        Command::Preview(args) => preview::run(&args),
        Command::New(args) => new::run(&args),
        Command::Completions(args) => completions::run(&args),
        Command::Man => completions::man(),
        Command::Licenses => {
            console::print(include_str!("../../LICENSE-FONT").trim_end()).map(|()| Status::Success)
        }
    }
}
