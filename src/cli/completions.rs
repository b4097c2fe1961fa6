//! `sparkreel completions` and `sparkreel man`, both made from the definition of the flags.

use super::{Cli, Status, console};
use crate::Result;
use clap::CommandFactory;
use clap_mangen::Man;
use std::io;

#[derive(clap::Args)]
pub struct Args {
    /// The shell to complete in
    #[arg(value_enum, ignore_case = true)]
    shell: clap_complete::Shell,
}

pub fn run(args: &Args) -> Result<Status> {
    // The generators panic at a closed pipe, so they write to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "sparkreel", &mut script);
    print(&script)
}

pub fn man() -> Result<Status> {
    print(&manual().expect("memory takes any write"))
}

/// One page for all commands, so that there is one file to install.
fn manual() -> io::Result<Vec<u8>> {
    let mut command = Cli::command().disable_help_subcommand(true);
    command.build();
    let (whole, mut page) = (Man::new(command.clone()), Vec::new());
    whole.render_title(&mut page)?;
    whole.render_name_section(&mut page)?;
    whole.render_synopsis_section(&mut page)?;
    whole.render_options_section(&mut page)?;
    for subcommand in command.get_subcommands() {
        let (man, mut part) = (Man::new(subcommand.clone()), Vec::new());
        man.render_synopsis_section(&mut part)?;
        man.render_description_section(&mut part)?;
        man.render_options_section(&mut part)?;
        let title = format!(".SH \"SPARKREEL {}\"", subcommand.get_name().to_uppercase());
        let part = String::from_utf8_lossy(&part).replace("\n.SH ", "\n.SS ");
        page.extend(part.replacen(".SS SYNOPSIS", &title, 1).into_bytes());
    }
    page.extend(EXIT_STATUS.bytes());
    Ok(page)
}

const EXIT_STATUS: &str = ".SH \"EXIT STATUS\"\n\
    0 on success, 1 if frames differ or a golden is missing, 2 on any other trouble, and 130 when \
    interrupted.\n";

fn print(text: &[u8]) -> Result<Status> {
    console::print(String::from_utf8_lossy(text).trim_end())?;
    Ok(Status::Success)
}
