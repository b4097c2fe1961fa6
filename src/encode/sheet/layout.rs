//! Where each frame goes on a sheet, and how large the sheet is.

use super::SAFE_SIDE;
use crate::{
    Error, Result,
    base::{limits, wording::flag},
    encode::{OutputOptions, rect::Rect},
};

/// The frames of one animation.
#[derive(Clone, Copy)]
pub struct Run {
    pub count: usize,
    /// The width and height of each.
    pub frame: [usize; 2],
}

/// Rows of cells, each a frame with its extruded edge, with padding between them.
#[derive(Clone, Debug)]
pub struct Layout {
    /// The columns and rows, if all cells are equal.
    pub grid: Option<[usize; 2]>,
    pub width: usize,
    pub height: usize,
    pub padding: usize,
    pub extrude: usize,
    /// The pixels of each frame, without its extruded edge, row by row.
    pub frames: Vec<Rect>,
}

/// Where a row of cells ends.
#[derive(Clone, Copy)]
enum Wrap {
    Columns(usize),
    Width(usize),
}

impl Layout {
    /// `shrink` is the advice for when nothing fits.
    pub fn new(runs: &[Run], options: &OutputOptions, shrink: &str) -> Result<Self> {
        let most = options.max_side.unwrap_or(limits::SIDE) as usize;
        let count: usize = runs.iter().map(|run| run.count).sum();
        let [width, height] = runs[0].frame;
        let is_even = runs.iter().all(|run| run.frame == runs[0].frame);
        let frames = if is_even {
            format!("{count} frames of {width}x{height}")
        } else {
            format!("{count} frames")
        };
        if count > limits::FRAMES as usize {
            return Err(Error::input(format!(
                "{frames} pass the limit of {}; {shrink}",
                limits::FRAMES
            )));
        }
        let wrap = match is_even {
            true => Wrap::Columns(best_columns(runs, count, options, most)),
            false => Wrap::Width(best_width(runs, options, most)),
        };
        let best = Self::flow(runs, wrap, options);
        let given =
            options.columns.map(|count| Self::flow(runs, Wrap::Columns(count as usize), options));
        let fix = match wrap {
            _ if best.longer() > most => shrink.into(),
            Wrap::Columns(columns) => format!("{} {columns} would fit", flag("--columns")),
            Wrap::Width(_) => format!("without {} they would fit", flag("--columns")),
        };
        let layout = given.unwrap_or(best);
        if layout.longer() <= most {
            return Ok(layout);
        }
        let cap = if options.max_side.is_some() { flag("--max-side") } else { "the limit".into() };
        Err(Error::input(format!(
            "{frames} make a sheet of {}x{}, and {cap} is {most} a side; {fix}",
            layout.width, layout.height
        )))
    }

    fn longer(&self) -> usize {
        self.width.max(self.height)
    }

    fn flow(runs: &[Run], wrap: Wrap, options: &OutputOptions) -> Self {
        let (padding, extrude) = (options.padding as usize, options.extrude as usize);
        let (mut frames, mut in_row) = (Vec::new(), 0);
        let [mut x, mut y, mut right, mut bottom] = [0; 4];
        for [width, height] in runs.iter().flat_map(|run| std::iter::repeat_n(run.frame, run.count))
        {
            let [across, down] = [width, height].map(|side| pitch(side, options));
            let is_full = match wrap {
                Wrap::Columns(columns) => in_row == columns,
                Wrap::Width(most) => in_row > 0 && x + across - padding > most,
            };
            if is_full {
                (x, y, in_row) = (0, bottom, 0);
            }
            frames.push(Rect { x: x + extrude, y: y + extrude, width, height });
            (x, in_row) = (x + across, in_row + 1);
            (right, bottom) = (right.max(x), bottom.max(y + down));
        }
        let grid = match wrap {
            Wrap::Columns(columns) if runs.iter().all(|run| run.frame == runs[0].frame) => {
                right = columns * pitch(runs[0].frame[0], options);
                Some([columns, frames.len().div_ceil(columns)])
            }
            _ => None,
        };
        let [width, height] = [right, bottom].map(|reach| side(reach, options));
        Self { grid, width, height, padding, extrude, frames }
    }
}

/// From the start of a cell to the start of the next.
fn pitch(frame: usize, options: &OutputOptions) -> usize {
    frame + 2 * options.extrude as usize + options.padding as usize
}

/// Of a sheet whose cells reach this far, the last one's padding included.
fn side(reach: usize, options: &OutputOptions) -> usize {
    let side = reach - options.padding as usize;
    if options.power_of_two { side.next_power_of_two() } else { side }
}

/// A row for each of several animations, if they are equally long and that makes a safe texture.
/// Or else, of the sheets with the shortest longer side, the smallest and then the widest.
fn best_columns(runs: &[Run], count: usize, options: &OutputOptions, most: usize) -> usize {
    let [across, down] = runs[0].frame.map(|side| pitch(side, options));
    let sides = |&columns: &usize| {
        let [width, height] =
            [columns * across, count.div_ceil(columns) * down].map(|reach| side(reach, options));
        (width.max(height), width.min(height))
    };
    let length = runs[0].count;
    let are_alike = runs.len() > 1 && length > 1 && runs.iter().all(|run| run.count == length);
    if are_alike && sides(&length).0 <= most.min(SAFE_SIDE) {
        return length;
    }
    (1..=count).rev().min_by_key(sides).unwrap_or(1)
}

/// The same for cells of several sizes, among the widths near that of a square.
fn best_width(runs: &[Run], options: &OutputOptions, most: usize) -> usize {
    let area = |run: &Run| run.count * pitch(run.frame[0], options) * pitch(run.frame[1], options);
    let square = runs.iter().map(area).sum::<usize>().isqrt();
    let widths = (32..64).map(|step| square * step / 32).chain([square.next_power_of_two(), most]);
    let sides = |&width: &usize| {
        let layout = Layout::flow(runs, Wrap::Width(width), options);
        (layout.longer(), layout.width.min(layout.height))
    };
    widths.min_by_key(sides).unwrap_or(most)
}
