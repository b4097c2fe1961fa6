//! Where on the canvas a clip shows anything, and what the user should hear of that.

use super::{alpha, rect::Rect};
use crate::{
    Frame,
    base::{clip::Origin, wording::either},
};

#[derive(Default)]
pub struct Coverage {
    /// What counts as empty, besides clear pixels. The first frame decides.
    backdrop: Option<[u8; 4]>,
    has_alpha: bool,
    /// Of all that is not empty.
    pub bounds: Option<Rect>,
    numbers: Vec<u32>,
    /// The frames with no visible pixel.
    clear: Vec<u32>,
    /// The frames with nothing but the backdrop.
    empty: Vec<u32>,
}

impl Coverage {
    pub fn add(&mut self, number: u32, frame: &Frame) {
        let (canvas, pixels) = (Rect::whole(frame.width, frame.height), frame.pixels());
        let backdrop = *self.backdrop.get_or_insert_with(|| backdrop(frame));
        let found = canvas.bounds(canvas.width, |at| pixels[at][3] > 0 && pixels[at] != backdrop);
        self.bounds = Rect::union(self.bounds, found);
        self.has_alpha = self.has_alpha || !alpha::is_opaque(pixels);
        self.numbers.push(number);
        if found.is_none() {
            self.empty.push(number);
            self.clear.extend(pixels.iter().all(|pixel| pixel[3] == 0).then_some(number));
        }
    }

    /// Says so if the effect reaches an edge of `canvas`.
    pub fn clipping_note(&self, canvas: Rect, origin: Origin) -> Option<String> {
        let bounds = self.bounds?;
        let edges = [
            ("left", bounds.x == 0),
            ("top", bounds.y == 0),
            ("right", bounds.right() == canvas.width),
            ("bottom", bounds.bottom() == canvas.height),
        ];
        let touched: Vec<_> = edges.iter().filter(|edge| edge.1).map(|edge| edge.0).collect();
        let fix = match origin {
            Origin::Scene => "give it a larger canvas",
            Origin::Files | Origin::Footage => "make the frames with a larger canvas",
        };
        // An opaque backdrop that is not one flat colour counts as the effect.
        let and = if self.has_alpha { "" } else { " and a transparent background" };
        (!touched.is_empty()).then(|| {
            format!(
                "the effect touches the edge of the canvas ({}), and may be cut off there; {fix}{and}",
                touched.join(", ")
            )
        })
    }

    /// Names the frames that would be blank cells of a sheet.
    pub fn blank_note(&self, origin: Origin) -> Option<String> {
        const MOST_RUNS: usize = 6;
        // A flash that fills the first frame is no backdrop, as later frames show.
        let blank = if self.has_alpha { &self.clear } else { &self.empty };
        let mut shown = self.numbers.iter().filter(|number| blank.binary_search(number).is_err());
        blank.first()?;
        let Some(&first) = shown.next() else {
            return Some("every cell of the sheet is blank".into());
        };
        let last = *shown.next_back().unwrap_or(&first);
        let mut runs: Vec<_> = (blank.chunk_by(|a, b| a + 1 == *b).take(MOST_RUNS + 1))
            .map(|run| match run {
                [from, .., to] => format!("{from} to {to}"),
                _ => run[0].to_string(),
            })
            .collect();
        runs.iter_mut().skip(MOST_RUNS).for_each(|run| *run = "…".into());
        let fix = match origin {
            _ if blank.iter().all(|number| (first..last).contains(number)) => String::new(),
            Origin::Scene | Origin::Footage => {
                let frames = either("--frames", "the range");
                format!("; {frames} {first}..{} leaves out those at the ends", last + 1)
            }
            Origin::Files => {
                either("; remove the files of those at the ends to leave them out", "").into()
            }
        };
        let (verb, frames) = if blank.len() == 1 { ("is", "frame") } else { ("are", "frames") };
        Some(format!(
            "{} of the sheet's {} cells {verb} blank ({frames} {}){fix}",
            blank.len(),
            self.numbers.len(),
            runs.join(", ")
        ))
    }
}

/// What counts as empty: clear pixels if there are any, or else the colour of most corners.
fn backdrop(frame: &Frame) -> [u8; 4] {
    let (pixels, width) = (frame.pixels(), frame.width as usize);
    if pixels.iter().any(|pixel| pixel[3] == 0) {
        return [0; 4];
    }
    let corners = [0, width - 1, pixels.len() - width, pixels.len() - 1].map(|at| pixels[at]);
    let votes = |color: &[u8; 4]| corners.iter().filter(|&corner| corner == color).count();
    corners.into_iter().max_by_key(votes).unwrap_or_default()
}
