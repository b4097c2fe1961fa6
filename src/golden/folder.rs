//! The folder of goldens, and the folder where failures are shown: what lies where, and which
//! files are ours to replace or remove.

use super::{
    Subject,
    compare::pixel_hash,
    count,
    manifest::{FORMAT, Found, Hashes, Manifest, VERSION},
    verdict::{Status, Verdict},
};
use crate::{
    Error, Frame, Result,
    base::{
        files::{
            self,
            paths::{Inputs, resolved},
        },
        limits,
    },
    encode::png_bytes,
};
use std::{
    fs,
    path::{Component, Path, PathBuf},
};

const MANIFEST: &str = "manifest.json";
/// Pictures that are stored when nothing chooses them.
const HANDFUL: u32 = 4;

#[derive(Clone, Debug)]
pub struct GoldenFolder {
    root: PathBuf,
    failures: PathBuf,
    /// Neither replaced nor removed, though they lie in those folders.
    inputs: Inputs,
}

/// The folder of one scene's goldens.
pub struct SceneFolder(pub PathBuf);

impl SceneFolder {
    pub fn manifest(&self) -> PathBuf {
        self.0.join(MANIFEST)
    }

    pub fn picture(&self, frame: u32) -> PathBuf {
        self.0.join(format!("frame_{frame:04}.png"))
    }

    pub fn load(&self, frame: u32) -> Result<Frame> {
        let path = self.picture(frame);
        let bytes = fs::read(&path).map_err(|cause| Error::io("read", &path, &cause))?;
        crate::base::picture::decode(&bytes, &path, u64::from(limits::SIDE).pow(2))
    }
}

impl GoldenFolder {
    /// Failures are shown in `failures`, or else beside `root`: `golden-failures` for `golden`.
    pub fn new(root: &Path, failures: Option<&Path>, inputs: Inputs) -> Result<Self> {
        if root.is_file() {
            return Err(Error::input(format!(
                "{}: goldens need a folder, and this is a file",
                root.display()
            )));
        }
        let beside = || {
            let root = if root.file_name().is_some() { root.into() } else { resolved(root) };
            let mut name = root.file_name().unwrap_or_default().to_owned();
            name.push("-failures");
            root.with_file_name(name)
        };
        let goldens = Self {
            root: root.into(),
            failures: failures.map_or_else(beside, Path::to_owned),
            inputs,
        };
        goldens.refuse_inside(&goldens.failures)?;
        Ok(goldens)
    }

    /// Whether the folder of goldens `root` has some under this name.
    pub fn has(root: &Path, name: &str) -> bool {
        SceneFolder(root.join(name)).manifest().is_file()
    }

    /// Only goldens are written among the goldens.
    pub fn refuse_inside(&self, path: &Path) -> Result<()> {
        if !resolved(path).starts_with(resolved(&self.root)) {
            return Ok(());
        }
        let (path, root) = (path.display(), self.root.display());
        Err(Error::input(format!(
            "{path} is inside the golden folder {root}; choose a place outside it"
        )))
    }

    pub(super) fn scene_folder(&self, name: &str) -> Result<SceneFolder> {
        let mut parts = Path::new(name).components();
        match (parts.next(), parts.next()) {
            (Some(Component::Normal(part)), None) if part == name => {
                Ok(SceneFolder(self.root.join(name)))
            }
            _ => Err(Error::input(format!(
                "`{name}` cannot name a folder of goldens; rename the scene"
            ))),
        }
    }

    /// The folders of goldens that belong to none of `names`.
    pub fn orphans(&self, names: &[String]) -> Vec<String> {
        let entries = fs::read_dir(&self.root).into_iter().flatten().flatten();
        let mut orphans: Vec<_> = entries
            .filter(|entry| !names.iter().any(|name| entry.file_name() == name.as_str()))
            .map(|entry| entry.path())
            .filter(|folder| folder.join(MANIFEST).is_file())
            .map(|folder| folder.display().to_string())
            .collect();
        orphans.sort();
        orphans
    }

    /// Records `subject`. Every frame is drawn before any file changes.
    pub fn update(&self, subject: &Subject) -> Result<Verdict> {
        let info = subject.clip.info();
        let folder = self.scene_folder(subject.name)?;
        let found = Manifest::find(&folder.manifest())?;
        let pictures = chosen_pictures(subject)?;
        let all: Vec<u32> = (0..info.length).collect();
        let motion = (subject.motion)(&all)?;
        let (mut hashes, mut changed) = (Vec::new(), Vec::new());
        subject.clip.play(&all, &mut |frame, actual| {
            let pixels = pixel_hash(actual);
            hashes.push(Hashes { frame, pixels, motion: motion.short_hashes(frame as usize) });
            // Pixels are compared, not bytes, so that a golden that was optimised stays so.
            let same = |old: Frame| old.width == actual.width && pixel_hash(&old) == pixels;
            if pictures.binary_search(&frame).is_ok() && !folder.load(frame).is_ok_and(same) {
                changed.push((frame, png_bytes(actual)));
            }
            Ok(())
        })?;
        let manifest = Manifest {
            format: FORMAT.into(),
            version: VERSION,
            renderer_revision: subject.revision,
            seed: info.seed.unwrap_or_default(),
            overrides: subject.overrides.clone(),
            width: info.width,
            height: info.height,
            fps: info.fps,
            frames: info.length,
            pictures,
            layers: motion.layers,
            parts: subject.parts.clone(),
            hashes,
        };
        let mut verdict = Verdict { frames: info.length, ..Verdict::new(subject.name) };
        commit(&folder, &found, &manifest, &changed, &self.inputs, &mut verdict)?;
        self.show_failures(&mut verdict);
        Ok(verdict)
    }

    /// Replaces the pictures of an earlier failure with this verdict's, if it has any.
    pub(super) fn show_failures(&self, verdict: &mut Verdict) {
        let folder = self.failures.join(&verdict.name);
        for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
            if entry.file_name().to_str().is_some_and(is_failure_picture)
                && self.inputs.spare(&entry.path()).is_ok()
            {
                // One that stays is only clutter.
                fs::remove_file(entry.path()).ok();
            }
        }
        if verdict.exhibits.is_empty() {
            fs::remove_dir(&folder).ok();
            return;
        }
        let written = verdict.exhibits.iter().try_for_each(|exhibit| {
            exhibit.pictures().try_for_each(|(role, png)| {
                let path = folder.join(format!("frame_{:04}.{role}.png", exhibit.frame));
                self.refuse_inside(&path).and(self.inputs.spare(&path))?;
                files::write(&path, png).map(drop)
            })
        });
        verdict.messages.push(match written {
            Ok(()) => format!("the pictures are in {}", folder.display()),
            Err(error) => error.to_string(),
        });
    }
}

/// Brings the files into line with `manifest`, and says in `verdict` what that took.
fn commit(
    folder: &SceneFolder,
    found: &Found,
    manifest: &Manifest,
    changed: &[(u32, Vec<u8>)],
    inputs: &Inputs,
    verdict: &mut Verdict,
) -> Result<()> {
    let old = if let Found::Whole(old) = found { Some(old) } else { None };
    let is_ours =
        |frame| matches!(found, Found::Damaged(_)) || old.is_some_and(|old| old.has_picture(frame));
    if let Some((frame, _)) =
        changed.iter().find(|(n, _)| !is_ours(*n) && folder.picture(*n).exists())
    {
        return Err(Error::input(format!(
            "{} is in the way, and no manifest lists it as a golden; move or delete it",
            folder.picture(*frame).display()
        )));
    }
    let stale = old.iter().flat_map(|old| &old.pictures).filter(|&&n| !manifest.has_picture(n));
    let stale: Vec<_> = stale.map(|&n| folder.picture(n)).filter(|path| path.is_file()).collect();
    let replaced = changed.iter().map(|(frame, _)| folder.picture(*frame));
    replaced.chain(stale.clone()).try_for_each(|path| inputs.spare(&path))?;
    for (frame, png) in changed {
        files::write(&folder.picture(*frame), png)?;
    }
    // Before the manifest, which is the only proof that they are ours.
    for path in &stale {
        fs::remove_file(path).map_err(|cause| Error::io("remove", path, &cause))?;
    }
    // An edit that changes no frame is no reason to touch the goldens.
    let is_same =
        |old: &Manifest| Manifest { parts: manifest.parts.clone(), ..old.clone() } == *manifest;
    if !old.is_some_and(is_same) {
        files::write(&folder.manifest(), manifest.text().as_bytes())?;
    } else if changed.is_empty() {
        verdict.status = Status::Unchanged;
        return Ok(());
    }
    verdict.status = Status::Updated;
    let written = count(changed.len() as u64, "picture");
    let removed =
        if stale.is_empty() { String::new() } else { format!(", {} removed", stale.len()) };
    verdict.messages.push(format!("{}: {written} written{removed}", folder.0.display()));
    Ok(())
}

fn chosen_pictures(subject: &Subject) -> Result<Vec<u32>> {
    let length = subject.clip.info().length;
    let mut pictures = match subject.only.as_ref().unwrap_or(&subject.pictures) {
        // The first and last frames of an effect are often empty, so these are the middles of
        // equal parts.
        none if none.is_empty() => {
            (0..HANDFUL).map(|n| (2 * n + 1) * length / (2 * HANDFUL)).collect()
        }
        chosen => chosen.clone(),
    };
    pictures.sort_unstable();
    pictures.dedup();
    match pictures.last() {
        Some(last) if *last >= length => Err(Error::input(format!(
            "`golden_frames` names frame {last}, but the clip has {}, numbered from 0",
            count(length, "frame")
        ))),
        _ => Ok(pictures),
    }
}

fn is_failure_picture(name: &str) -> bool {
    name.strip_prefix("frame_").and_then(|rest| rest.split_once('.')).is_some_and(
        |(frame, role)| {
            frame.parse::<u32>().is_ok()
                && ["expected.png", "actual.png", "diff.png"].contains(&role)
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_lead_out_of_the_golden_folder() {
        let goldens = GoldenFolder::new("golden".as_ref(), None, Inputs::default()).unwrap();
        for name in ["", ".", "..", "../x", "a/b", "/x", "a/", "./a"] {
            assert!(goldens.scene_folder(name).is_err(), "{name}");
        }
        assert_eq!(goldens.scene_folder("é <b>.1").unwrap().0, Path::new("golden/é <b>.1"));
    }
}
