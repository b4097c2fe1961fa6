//! What a comparison found, in the one form that the terminal and every report read.

use super::compare::{Difference, Tolerance, diff_picture};
use crate::{Error, Frame, encode::png_bytes};
use serde::Serialize;
use std::{cmp::Reverse, fmt};

/// Frames of one verdict that are kept as pictures. More would only bloat a report.
const MOST_EXHIBITS: usize = 6;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    #[default]
    Passed,
    /// An update wrote or removed files.
    Updated,
    /// An update had nothing to do.
    Unchanged,
    Differs,
    /// There is nothing to compare with.
    Missing,
    /// The comparison could not be made.
    Error,
}

impl Status {
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Passed | Self::Updated | Self::Unchanged => 0,
            Self::Differs | Self::Missing => 1,
            Self::Error => 2,
        }
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Passed => "ok",
            Self::Updated => "updated",
            Self::Unchanged => "unchanged",
            Self::Differs => "FAILED",
            Self::Missing => "MISSING",
            Self::Error => "ERROR",
        }
    }
}

/// A frame that differs, with what pictures there are of it as PNG files.
#[derive(Clone, Debug, Serialize)]
pub struct Exhibit {
    pub frame: u32,
    /// `None` if the sizes differ, or only a hash of the expected frame is known.
    pub difference: Option<Difference>,
    #[serde(skip)]
    pub expected: Option<Vec<u8>>,
    #[serde(skip)]
    pub actual: Vec<u8>,
    #[serde(skip)]
    pub diff: Option<Vec<u8>>,
}

/// How bad a difference is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Harm {
    /// The pixels beyond the tolerance, times `largest`.
    extent: u64,
    largest: u8,
}

impl Harm {
    /// Frames that cannot be compared are the worst.
    fn of(difference: Option<&Difference>) -> Self {
        let (pixels, largest) = difference.map_or((u64::MAX, 0), |it| (it.unforgiven, it.largest));
        Self { extent: pixels.saturating_mul(largest.max(1).into()), largest }
    }
}

impl Exhibit {
    fn harm(&self) -> Harm {
        Harm::of(self.difference.as_ref())
    }

    /// Each picture that there is, with its role.
    pub fn pictures(&self) -> impl Iterator<Item = (&'static str, &[u8])> {
        [
            ("expected", self.expected.as_ref()),
            ("actual", Some(&self.actual)),
            ("diff", self.diff.as_ref()),
        ]
        .into_iter()
        .filter_map(|(role, png)| Some((role, png?.as_slice())))
    }
}

/// A layer whose particles are not where they were.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Moved {
    pub layer: String,
    pub from_frame: u32,
}

/// The outcome for one scene, or one pair of inputs.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Verdict {
    pub name: String,
    pub status: Status,
    /// Frames that were compared or recorded.
    pub frames: u32,
    pub differing_frames: Vec<u32>,
    /// Frames that changed within the tolerance.
    pub forgiven_frames: Vec<u32>,
    /// Frames that changed, and have no picture to apply the tolerance to.
    pub unjudged_frames: Vec<u32>,
    pub moved: Vec<Moved>,
    /// What went wrong, or what the user should know: a sentence each.
    pub messages: Vec<String>,
    #[serde(rename = "details")]
    pub exhibits: Vec<Exhibit>,
}

impl Verdict {
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub fn error(name: &str, error: &Error) -> Self {
        Self { status: Status::Error, messages: vec![error.to_string()], ..Self::new(name) }
    }

    pub(super) fn fail(&mut self, why: String) {
        self.status = Status::Differs;
        self.messages.push(why);
    }

    /// Judges one frame against its picture.
    pub(super) fn compare(
        &mut self,
        frame: u32,
        expected: &Frame,
        actual: &Frame,
        tolerance: &Tolerance,
    ) {
        let same_size = (expected.width, expected.height) == (actual.width, actual.height);
        let difference = same_size.then(|| Difference::between(expected, actual, tolerance));
        match &difference {
            Some(None) => return,
            Some(Some(small)) if !small.exceeds(tolerance) => {
                return self.forgiven_frames.push(frame);
            }
            _ => self.differing_frames.push(frame),
        }
        let difference = difference.flatten();
        if self.exhibits.iter().all(|exhibit| exhibit.expected.is_none()) {
            self.fail(match &difference {
                Some(difference) => {
                    format!("frame {frame}: {difference}; the limit is {tolerance}")
                }
                None => format!(
                    "frame {frame}: the sizes differ: expected {}x{}, actual {}x{}",
                    expected.width, expected.height, actual.width, actual.height
                ),
            });
        }
        if self.make_room(Harm::of(difference.as_ref())) {
            self.exhibits.push(Exhibit {
                frame,
                difference,
                expected: Some(png_bytes(expected)),
                actual: png_bytes(actual),
                diff: same_size.then(|| png_bytes(&diff_picture(expected, actual, tolerance))),
            });
        }
    }

    /// Whether to keep a frame, for which a milder one may have to go. The first always stays, and
    /// so does the one with the largest difference in a pixel.
    fn make_room(&mut self, new: Harm) -> bool {
        if self.exhibits.len() < MOST_EXHIBITS {
            return true;
        }
        let harms = self.exhibits.iter().map(Exhibit::harm).chain([new]).enumerate();
        let sharpest = harms.clone().min_by_key(|(_, harm)| Reverse(harm.largest)).map(|it| it.0);
        let others = harms.skip(1).filter(|(index, _)| Some(*index) != sharpest);
        let mildest = others.min_by_key(|&(index, harm)| (harm, Reverse(index)));
        let kept = mildest.map(|(index, _)| index).filter(|&index| index < self.exhibits.len());
        kept.map(|index| self.exhibits.remove(index)).is_some()
    }

    /// The first of the frames that differ the most, among those that have an expected picture.
    pub fn worst(&self) -> Option<u32> {
        let compared = self.exhibits.iter().filter(|exhibit| exhibit.expected.is_some());
        compared.rev().max_by_key(|exhibit| exhibit.harm()).map(|exhibit| exhibit.frame)
    }

    /// Records a frame that differs from its hash, and has no picture to be measured against.
    pub(super) fn mismatch(&mut self, frame: u32, actual: &Frame) {
        if self.differing_frames.is_empty() {
            self.fail(format!("frame {frame} differs from its hash; no picture of it is stored"));
            let actual = png_bytes(actual);
            self.exhibits.push(Exhibit {
                frame,
                difference: None,
                expected: None,
                actual,
                diff: None,
            });
        }
        self.differing_frames.push(frame);
    }

    /// The reservations of a pass.
    pub fn warnings(&self) -> &[String] {
        if self.status == Status::Passed { &self.messages } else { &[] }
    }

    /// The outcome in a few words.
    pub fn summary(&self) -> String {
        let frames = super::count(self.frames, "frame");
        match (self.status, &self.differing_frames[..]) {
            (Status::Missing, _) => "goldens are missing".into(),
            (Status::Error, _) => "could not be compared".into(),
            (Status::Updated | Status::Unchanged, _) => frames,
            (Status::Differs, []) => "the clips differ".into(),
            (Status::Differs, [only]) => format!("frame {only} differs, of {frames}"),
            (Status::Differs, all @ [first, ..]) => {
                format!("{} of {frames} differ; the first is frame {first}", all.len())
            }
            (Status::Passed, _) if !self.forgiven_frames.is_empty() => {
                format!("{frames}, {} changed within the tolerance", self.forgiven_frames.len())
            }
            (Status::Passed, _) => frames,
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:<9} {}: {}", self.status.word(), self.name, self.summary())?;
        let mut lines = self.messages.iter().flat_map(|message| message.lines());
        lines.try_for_each(|line| write!(f, "\n          {line}"))
    }
}

/// The outcome of a whole command.
#[derive(Clone, Debug, Default)]
pub struct Run {
    pub verdicts: Vec<Verdict>,
    /// Folders of goldens that no scene has.
    pub orphans: Vec<String>,
}

impl Run {
    pub fn exit_code(&self) -> u8 {
        self.verdicts.iter().map(|verdict| verdict.status.exit_code()).max().unwrap_or(0)
    }

    /// The verdicts with this exit code.
    pub fn count(&self, code: u8) -> usize {
        self.verdicts.iter().filter(|verdict| verdict.status.exit_code() == code).count()
    }

    pub fn summary(&self) -> String {
        let errors = match self.count(2) {
            0 => String::new(),
            errors => format!(", {}", super::count(errors as u64, "error")),
        };
        format!("{} ok, {} failed{errors}", self.count(0), self.count(1))
    }
}
