//! `sparkreel new`: a scene to start from, with help beside its keys and a copy of its files.

use super::{Status, console};
use crate::{
    Error, Result, Scene,
    base::files,
    scene::{Source, outline::outline},
};
use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Component, Path, PathBuf},
};

const STARTER: &str = include_str!("new_starter.toml");

#[derive(clap::Args)]
pub struct Args {
    /// The new scene's name or path; .toml is added if need be
    name: PathBuf,
    /// Start from this shipped scene or scene file [default: one simple layer]
    #[arg(long, value_name = "SCENE")]
    from: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<Status> {
    let files = create(&args.name, args.from.as_deref())?;
    files.iter().try_for_each(|file| console::print(file.display()))?;
    console::tell(format_args!("Next: sparkreel preview {}", files[files.len() - 1].display()));
    Ok(Status::Success)
}

/// Writes a new scene and gives its files, with the scene's own last.
pub fn create(name: &Path, from: Option<&Path>) -> Result<Vec<PathBuf>> {
    let source = match from {
        Some(path) => {
            let folder = name.parent().unwrap_or(name);
            Scene::new(crate::render::open_for(path, folder)?)?.source().clone()
        }
        None => Source::from_text("new", STARTER),
    };
    source.notes.iter().for_each(|note| console::tell(format_args!("note: {note}")));
    let is_json = crate::scene::document::Node::is_json(&source.text);
    let path = scene_path(name, if is_json { "json" } else { "toml" })?;
    if path.symlink_metadata().is_ok() {
        return Err(Error::input(format!(
            "{} already exists; choose another name",
            path.display()
        )));
    }
    let mut writes = missing_files(&source, path.parent().unwrap_or(&path))?;
    let text = if is_json { source.text } else { annotate(&source.text) };
    // The scene comes last, so that one which exists has all its files.
    writes.push(Wanted { path, bytes: text.into_bytes() });
    for Wanted { path, bytes } in &writes {
        files::write(path, bytes)?;
    }
    Ok(writes.into_iter().map(|file| file.path).collect())
}

fn scene_path(name: &Path, extension: &str) -> Result<PathBuf> {
    if name.file_name().is_none() || name.to_string_lossy().ends_with(std::path::is_separator) {
        let name = name.display();
        return Err(Error::input(format!("`{name}` is a folder; name the scene, such as sparks")));
    }
    let given = name.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    match given.as_str() {
        _ if given == extension => Ok(name.into()),
        "toml" | "json" => Err(Error::input(format!(
            "the scene to start from is not {given}; end the name with .{extension}"
        ))),
        _ => {
            let mut path = name.as_os_str().to_owned();
            path.push(format!(".{extension}"));
            Ok(path.into())
        }
    }
}

struct Wanted {
    path: PathBuf,
    bytes: Vec<u8>,
}

/// The files that the scene names and `folder` lacks. One that is there must be the same.
fn missing_files(source: &Source, folder: &Path) -> Result<Vec<Wanted>> {
    let held = source.assets.held.iter();
    let mut named: BTreeMap<PathBuf, Vec<u8>> =
        held.map(|(name, bytes)| (name.into(), bytes.to_vec())).collect();
    for file in source.check()?.files {
        let name = file.strip_prefix(&source.assets.folder).unwrap_or(&file);
        named.insert(name.into(), files::read(&file)?);
    }
    let mut missing = Vec::new();
    for (name, bytes) in named {
        let path = folder.join(&name);
        let stays_inside =
            name.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        let why = match fs::read(&path) {
            Ok(there) if there == bytes => continue,
            _ if path.symlink_metadata().is_ok() => "already exists and is another file",
            _ if !stays_inside => "lies outside the new scene's folder",
            _ => {
                missing.push(Wanted { path, bytes });
                continue;
            }
        };
        return Err(Error::input(format!(
            "the scene needs {}, which {why}; put the new scene in another folder",
            path.display()
        )));
    }
    Ok(missing)
}

/// Puts each key's help above the first line that sets it, unless that line has a comment.
fn annotate(text: &str) -> String {
    let starts: BTreeMap<usize, &str> =
        outline(text).iter().filter_map(|item| Some((item.key_start?, item.help))).collect();
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let (mut annotated, mut explained) = (String::new(), BTreeSet::new());
    let (mut start, mut above) = (0, "");
    for line in text.split_inclusive('\n') {
        let has_comment = line.contains("# ") || (above.starts_with('#') && start > above.len());
        let help = starts.get(&start).filter(|help| !help.is_empty());
        if let Some(help) = help.filter(|&&help| explained.insert(help) && !has_comment) {
            // The first line of a scene describes it, and must not run on into a key's help.
            if above.starts_with('#') {
                annotated += newline;
            }
            annotated.extend(comment_lines(help).iter().flat_map(|line| [line.as_str(), newline]));
        }
        annotated += line;
        (start, above) = (start + line.len(), line);
    }
    annotated
}

fn comment_lines(help: &str) -> Vec<String> {
    const WIDTH: usize = 100;
    let mut lines: Vec<String> = Vec::new();
    for word in help.split_whitespace() {
        match lines.last_mut().filter(|line| line.len() + word.len() < WIDTH) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(format!("# {word}")),
        }
    }
    lines
}
