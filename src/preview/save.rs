//! The only writes that a preview makes: the scene's own file, and new recordings beside it.

use super::performance::Take;
use crate::{
    Error, Result,
    base::files::{self, AtomicFile},
    scene::Source,
};
use std::{fs, io::Write, path::PathBuf};

/// Replaces the scene's text, and keeps its file's encoding, permissions and links to it.
pub fn scene(source: &Source, text: &str) -> Result<()> {
    let Some(path) = &source.path else {
        return Err(Error::input(format!(
            "{} has no file to save into; `sparkreel new NAME --from SCENE` makes one",
            source.label
        )));
    };
    let fail = |cause| Error::io("write", path, &cause);
    let (real, old) = (path.canonicalize().map_err(fail)?, files::read(path)?);
    if files::decode_text(&old, path)? != source.text {
        return Err(Error::input(format!(
            "{} is not the text that is shown; if it is another tool's effect, `sparkreel import` \
             makes a scene of it",
            path.display()
        )));
    }
    let permissions = real.metadata().map_err(fail)?.permissions();
    if permissions.readonly() {
        return Err(Error::input(format!("{} is read-only", path.display())));
    }
    let mut file = AtomicFile::create(&real)?;
    fs::set_permissions(file.temporary_path(), permissions).map_err(fail)?;
    file.write_all(&encode_like(&old, text)).map_err(fail)?;
    file.finish().map(drop)
}

fn encode_like(old: &[u8], text: &str) -> Vec<u8> {
    let marked = format!("\u{feff}{text}");
    match old {
        [0xff, 0xfe, ..] => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        [0xfe, 0xff, ..] => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        [0xef, 0xbb, 0xbf, ..] => marked.into_bytes(),
        _ => text.into(),
    }
}

/// Writes `NAME.pointer.csv` or its like, numbered if need be so that no earlier take is lost.
pub fn take(source: &Source, take: &Take) -> Result<PathBuf> {
    let named = |number: u32| {
        let suffix = if number == 1 { String::new() } else { format!("-{number}") };
        source.assets.folder.join(format!("{}.{}{suffix}.csv", source.name, take.device))
    };
    let free = (1..).map(named).find(|path| path.symlink_metadata().is_err());
    let path = free.expect("a folder does not hold every number");
    files::write(&path, &take.csv)?;
    Ok(path)
}
