//! Where each frame goes on a sheet, and how large the sheet is.

use crate::{
    Error, Result,
    base::{limits, wording::flag},
    encode::{OutputOptions, rect::Rect},
};

/// A grid of equal cells, each a frame with its extruded edge, with padding between them.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub columns: usize,
    pub rows: usize,
    pub width: usize,
    pub height: usize,
    pub padding: usize,
    pub extrude: usize,
    /// The width and height of one frame.
    frame: [usize; 2],
}

impl Layout {
    /// `shrink` is the advice for when no grid fits.
    pub fn new(
        count: usize,
        frame: [usize; 2],
        options: &OutputOptions,
        shrink: &str,
    ) -> Result<Self> {
        let most = options.max_side.unwrap_or(limits::SIDE) as usize;
        let grid = |columns| Self::grid(count, columns, frame, options);
        let longer = |layout: &Self| layout.width.max(layout.height);
        // Of sheets that are equally long, the smallest, and then the widest.
        let best = (1..=count).rev().map(grid).min_by_key(|l| (longer(l), l.width.min(l.height)));
        let best = best.unwrap_or_else(|| grid(1));
        let layout = options.columns.map_or(best, |columns| grid(columns as usize));
        if longer(&layout) <= most {
            return Ok(layout);
        }
        let fix = match longer(&best) <= most {
            true => format!("{} {} would fit", flag("--columns"), best.columns),
            false => shrink.into(),
        };
        let cap = if options.max_side.is_some() { flag("--max-side") } else { "the limit".into() };
        Err(Error::input(format!(
            "{count} frames of {}x{} make a sheet of {}x{}, and {cap} is {most} a side; {fix}",
            frame[0], frame[1], layout.width, layout.height
        )))
    }

    fn grid(count: usize, columns: usize, frame: [usize; 2], options: &OutputOptions) -> Self {
        let (padding, extrude) = (options.padding as usize, options.extrude as usize);
        let rows = count.div_ceil(columns);
        let side = |cells: usize, frame: usize| {
            let side = cells * (frame + 2 * extrude + padding) - padding;
            if options.power_of_two { side.next_power_of_two() } else { side }
        };
        let (width, height) = (side(columns, frame[0]), side(rows, frame[1]));
        Self { columns, rows, width, height, padding, extrude, frame }
    }

    /// The pixels of frame `index`, without its extruded edge.
    pub fn frame(&self, index: usize) -> Rect {
        let [width, height] = self.frame;
        let start = |cell: usize, side: usize| {
            cell * (side + 2 * self.extrude + self.padding) + self.extrude
        };
        Rect {
            x: start(index % self.columns, width),
            y: start(index / self.columns, height),
            width,
            height,
        }
    }
}
