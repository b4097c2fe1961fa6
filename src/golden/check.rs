//! A scene's frames against its goldens, and the likely cause when they differ.

use super::{
    Subject,
    compare::{Tolerance, pixel_hash},
    count,
    folder::{GoldenFolder, SceneFolder},
    manifest::{Found, Manifest},
    verdict::{Moved, Status, Verdict},
};
use crate::{Error, ErrorKind, Result};
use std::collections::{BTreeMap, BTreeSet};

impl GoldenFolder {
    /// Compares, and writes the pictures of a failure. It never writes among the goldens.
    pub fn check(&self, subject: &Subject, tolerance: &Tolerance) -> Result<Verdict> {
        let folder = self.scene_folder(subject.name)?;
        let manifest = match Manifest::find(&folder.manifest())? {
            Found::Whole(manifest) => manifest,
            Found::Damaged(error) => return Err(error),
            Found::Nothing => return Ok(missing(subject, &folder.manifest())),
        };
        let mut pictures = manifest.pictures.iter().map(|&frame| folder.picture(frame));
        if let Some(path) = pictures.find(|path| !path.exists()) {
            return Ok(missing(subject, &path));
        }
        let mut check = Check { subject, folder, manifest, verdict: Verdict::new(subject.name) };
        let mut frames =
            subject.only.clone().unwrap_or_else(|| (0..subject.clip.info().length).collect());
        frames.retain(|&frame| frame < check.manifest.frames);
        check.compare_shapes();
        check.compare_frames(&frames, tolerance)?;
        if check.verdict.status == Status::Differs {
            let measured = check.verdict.messages.len();
            check.explain_motion(&frames)?;
            check.explain_settings();
            // The reason comes before the measurements.
            check.verdict.messages.rotate_left(measured);
            self.show_failures(&mut check.verdict);
            check
                .verdict
                .messages
                .push(format!("if the change is meant, run: {}", subject.update_command));
        } else {
            self.show_failures(&mut check.verdict);
        }
        Ok(check.verdict)
    }
}

fn missing(subject: &Subject, path: &std::path::Path) -> Verdict {
    let how =
        format!("there is no {}; to make it, run: {}", path.display(), subject.update_command);
    Verdict { status: Status::Missing, messages: vec![how], ..Verdict::new(subject.name) }
}

/// ", in layer `a` and `post`", or nothing if the goldens do not say.
fn edited_parts(old: &BTreeMap<String, String>, new: &BTreeMap<String, String>) -> String {
    let all: BTreeSet<&String> = old.keys().chain(new.keys()).collect();
    let edited = all.into_iter().filter(|&part| !old.is_empty() && old.get(part) != new.get(part));
    let named = edited.map(|part| match part.strip_prefix("layer.") {
        Some(name) => format!("layer `{name}`"),
        None => format!("`{part}`"),
    });
    let named = named.collect::<Vec<_>>().join(" and ");
    if named.is_empty() { named } else { format!(", in {named}") }
}

struct Check<'a> {
    subject: &'a Subject<'a>,
    folder: SceneFolder,
    manifest: Manifest,
    verdict: Verdict,
}

impl Check<'_> {
    /// No tolerance covers another size, length or rate.
    fn compare_shapes(&mut self) {
        let (old, new) = (&self.manifest, self.subject.clip.info());
        if (old.width, old.height) != (new.width, new.height) {
            self.verdict.fail(format!(
                "the goldens are {}x{}, and the scene is {}x{}",
                old.width, old.height, new.width, new.height
            ));
        }
        if old.frames != new.length {
            let frames = count(old.frames, "frame");
            self.verdict
                .fail(format!("the goldens have {frames}, and the scene has {}", new.length));
        }
        if old.fps != new.fps {
            self.verdict.fail(format!(
                "the goldens are at {} fps, and the scene is at {}",
                old.fps, new.fps
            ));
        }
        for &frame in old.pictures.iter().filter(|&&frame| frame >= new.length).take(5) {
            let path = self.folder.picture(frame);
            self.verdict
                .messages
                .push(format!("{} is left over, past the end of the clip", path.display()));
        }
    }

    fn compare_frames(&mut self, frames: &[u32], tolerance: &Tolerance) -> Result<()> {
        let Self { subject, folder, manifest, verdict } = self;
        // A hash cannot say how far a frame is off, so a tolerance leaves the pictures to judge.
        let pictures_judge =
            !tolerance.is_exact() && frames.iter().any(|&n| manifest.has_picture(n));
        verdict.frames = frames.len() as u32;
        subject.clip.play(frames, &mut |frame, actual| {
            let recorded = manifest.hashes[frame as usize].pixels;
            if manifest.has_picture(frame) {
                let expected = folder.load(frame).map_err(|error| match error.kind() {
                    ErrorKind::Input => Error::input(format!("corrupt golden {error}")),
                    _ => error,
                })?;
                verdict.compare(frame, &expected, actual, tolerance);
                if pixel_hash(&expected) != recorded {
                    let path = folder.picture(frame);
                    let why = format!(
                        "{} does not match its hash in the manifest: one of them was edited",
                        path.display()
                    );
                    if tolerance.is_exact() {
                        verdict.fail(why)
                    } else {
                        verdict.messages.push(why)
                    }
                }
            } else if pixel_hash(actual) != recorded {
                if pictures_judge {
                    verdict.unjudged_frames.push(frame)
                } else {
                    verdict.mismatch(frame, actual)
                }
            }
            Ok(())
        })?;
        if !verdict.unjudged_frames.is_empty() {
            verdict.messages.push(format!(
                "not judged: {} with no stored picture changed, and a tolerance cannot be applied \
                 to a hash; store more with --update --frames",
                count(verdict.unjudged_frames.len() as u32, "frame")
            ));
        }
        Ok(())
    }

    fn explain_motion(&mut self, frames: &[u32]) -> Result<()> {
        let Self { subject, manifest, verdict, .. } = self;
        if verdict.differing_frames.is_empty() {
            return Ok(());
        }
        let motion = (subject.motion)(frames)?;
        let now: Vec<_> = (0..frames.len()).map(|index| motion.short_hashes(index)).collect();
        let mut changes = Vec::new();
        for (column, layer) in motion.layers.iter().enumerate() {
            let Some(old) = manifest.layers.iter().position(|name| name == layer) else {
                changes.push(format!("layer `{layer}` is new"));
                continue;
            };
            let moved = frames
                .iter()
                .zip(&now)
                .find(|&(&frame, now)| now[column] != manifest.hashes[frame as usize].motion[old]);
            if let Some((&from_frame, _)) = moved {
                changes.push(format!(
                    "the particles moved in layer `{layer}`, from frame {from_frame}"
                ));
                verdict.moved.push(Moved { layer: layer.clone(), from_frame });
            }
        }
        let gone = manifest.layers.iter().filter(|layer| !motion.layers.contains(layer));
        changes.extend(gone.map(|layer| format!("layer `{layer}` is gone")));
        if changes.is_empty() {
            let edited = edited_parts(&manifest.parts, &subject.parts);
            changes.push(format!("every particle is where it was: only the look changed{edited}"));
        }
        verdict.messages.extend(changes);
        Ok(())
    }

    fn explain_settings(&mut self) {
        let Self { subject, manifest, verdict, .. } = self;
        if manifest.renderer_revision != subject.revision {
            verdict.messages.push(format!(
                "the goldens are from renderer revision {}, and this is revision {}: the change \
                 of sparkreel's version may be the cause",
                manifest.renderer_revision, subject.revision
            ));
        }
        if let Some(seed) = subject.clip.info().seed.filter(|&seed| seed != manifest.seed) {
            verdict.messages.push(format!(
                "the goldens have seed {}, and this run has seed {seed}",
                manifest.seed
            ));
        }
        if manifest.overrides != subject.overrides {
            let [old, new] = [&manifest.overrides, &subject.overrides].map(|overrides| {
                if overrides.is_empty() { "no overrides".into() } else { overrides.join(" ") }
            });
            verdict
                .messages
                .push(format!("the goldens were made with {old}, and this run has {new}"));
        }
    }
}
