//! Wildcards in the command line, which cmd and PowerShell leave to the program.
//!
//! Quotes cannot say what is text, since PowerShell drops the user's and adds its own around spaces.
//! So only operands are expanded, never a flag's value, and only `*` and `?` are wild: no name on
//! Windows holds those, while `fx[2].toml` is a name like any other.

use super::console;
use glob::MatchOptions;
use std::{
    ffi::{OsStr, OsString},
    path::Path,
};

/// `args`, with the names that match in place of each operand of `cli`'s commands that has a wildcard.
pub fn expand(cli: clap::Command, args: Vec<OsString>) -> Vec<OsString> {
    // A pattern may stand for two required operands, so the line need not be right yet.
    let mut cli = cli.ignore_errors(true);
    let Ok(parsed) = cli.try_get_matches_from_mut(&args) else { return args };
    let Some((name, given)) = parsed.subcommand() else { return args };
    let positionals =
        cli.find_subcommand(name).into_iter().flat_map(clap::Command::get_positionals);
    let operands: Vec<&OsStr> = positionals
        .filter_map(|operand| given.get_raw(operand.get_id().as_str()))
        .flatten()
        .collect();
    let expanded = |arg: OsString| {
        let pattern = arg.to_str().filter(|text| is_pattern(text) && operands.contains(&&*arg));
        let Some(pattern) = pattern else { return vec![arg] };
        matching(pattern).unwrap_or_else(|| {
            // As in a Unix shell it stays, and the command fails on it. Windows calls it a bad name.
            console::tell(format_args!("warning: no file matches {pattern}"));
            vec![arg.clone()]
        })
    };
    args.into_iter().flat_map(expanded).collect()
}

/// The prefix of a verbatim path is no wildcard.
fn is_pattern(text: &str) -> bool {
    text.trim_start_matches(r"\\?\").contains(['*', '?'])
}

/// Sorted. Case is ignored, and so are hidden files such as macOS's `._fire.toml`.
fn matching(pattern: &str) -> Option<Vec<OsString>> {
    // glob's own option for hidden files panics on a name that is not Unicode.
    let is_hidden = |path: &Path| {
        path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    };
    let options = MatchOptions { case_sensitive: false, ..MatchOptions::new() };
    let paths = glob::glob_with(&pattern.replace('[', "[[]"), options).ok()?.flatten();
    let names: Vec<_> = paths
        .filter(|path| is_hidden(path) == is_hidden(pattern.as_ref()))
        .map(|path| match path.as_os_str().as_encoded_bytes() {
            // Otherwise it would be taken for a flag.
            [b'-', ..] => Path::new(".").join(path).into(),
            _ => path.into(),
        })
        .collect();
    (!names.is_empty()).then_some(names)
}
