//! One clip or several into a sprite sheet and its JSON.
//!
//! The sheet is compressed a row of cells at a time, so it is never whole in memory.

mod atlas;
mod json;
mod layout;

pub use atlas::Animation;

use super::{
    Format, Sink, Written, alpha,
    format::{Alpha, Encoder, Setting},
    png,
    prepare::Prepared,
    rect::Rect,
};
use crate::{
    Frame, Result,
    base::{clip::Clip, wording::flag},
};
use layout::{Layout, Run};
use rayon::prelude::*;
use std::{
    cmp::Reverse,
    mem,
    path::{Path, PathBuf},
};

impl Format {
    /// All frames in one PNG, which [`Written::sheet_json`] describes.
    pub const SHEET: Self = Self {
        name: "sheets",
        noun: "a sprite sheet",
        extension: None,
        takes: &[Setting::Premultiplied],
        alpha: Alpha::Full,
        working_bytes: |_| 1,
        encoder: Encoder::Stream(write),
    };
}

/// The longest side of a texture that every phone loads.
const SAFE_SIDE: usize = 4096;
/// Rows of the sheet that are put together at once.
const ROWS_AT_ONCE: usize = 512;

pub fn json_path(image: &Path) -> PathBuf {
    image.with_extension("sheet.json")
}

/// One animation of a sheet.
struct Part<'a> {
    name: &'a str,
    clip: &'a Prepared<'a>,
}

fn write(clip: &Prepared, sink: &mut Sink) -> Result<Written> {
    write_parts(&[Part { name: &clip.info().name, clip }], sink)
}

fn write_parts(parts: &[Part], sink: &mut Sink) -> Result<Written> {
    let (info, options) = (parts[0].clip.info(), parts[0].clip.options);
    // A row is as tall as its tallest cell, so those of one height go together.
    let mut order = Vec::from_iter(0..parts.len());
    order.sort_by_key(|&index| Reverse(parts[index].clip.info().height));
    let (mut runs, mut starts, mut count) = (Vec::new(), vec![0; parts.len()], 0);
    for &index in &order {
        let info = parts[index].clip.info();
        runs.push(Run {
            count: info.frames.len(),
            frame: [info.width as usize, info.height as usize],
        });
        starts[index] = count;
        count += info.frames.len();
    }
    let shrink = info.origin.how_to_shrink();
    let shrink = if options.trim { shrink } else { format!("use {}, or {shrink}", flag("--trim")) };
    let layout = Layout::new(&runs, options, &shrink)?;
    let image = sink.path().map_or_else(|| format!("{}.png", info.name).into(), Path::to_owned);
    let mut put = |bytes: &[u8]| sink.put(bytes);
    put(&png::header(layout.width as u32, layout.height as u32, png::Channels::Rgba))?;

    let mut stream = png::Stream::new(layout.width, png::Channels::Rgba);
    let mut cells = CellRow {
        layout: &layout,
        first: 0,
        frames: Vec::new(),
        pads_with_zeros: options.pads_with_zeros(),
    };
    let mut top = 0;
    let mut add = |_, frame: &mut Frame| {
        cells.frames.push(mem::take(frame));
        let next = cells.first + cells.frames.len();
        if next < count && layout.frames[next].y == layout.frames[cells.first].y {
            return Ok(());
        }
        if !options.is_premultiplied() && options.is_color() {
            cells.frames.par_iter_mut().for_each(alpha::bleed);
        }
        let bottom = if next < count { cells.reach(next).y } else { layout.height };
        for from in (top..bottom).step_by(ROWS_AT_ONCE) {
            let mut pixels = vec![[0; 4]; layout.width * ROWS_AT_ONCE.min(bottom - from)];
            pixels
                .par_chunks_mut(layout.width)
                .enumerate()
                .for_each(|(y, row)| cells.draw(from + y, row));
            put(&png::chunk(b"IDAT", &[&stream.rows(&pixels)]))?;
        }
        (top, cells.first) = (bottom, next);
        cells.frames.clear();
        Ok(())
    };
    for clip in order.iter().map(|&index| parts[index].clip) {
        clip.play(&clip.info().frames, &mut add)?;
    }
    put(&png::chunk(b"IDAT", &[&stream.finish()]))?;
    put(&png::chunk(b"IEND", &[]))?;

    let text = format!("{:#}\n", json::describe(parts, &starts, &image, &layout));
    let mut notes = Vec::new();
    if options.max_side.is_none() && layout.width.max(layout.height) > SAFE_SIDE {
        notes.push(format!(
            "the sheet is {}x{}, and some phones load no more than {SAFE_SIDE} a side; {shrink}",
            layout.width, layout.height
        ));
    }
    Ok(Written { notes, sheet_json: Some(text), ..Written::default() })
}

/// One row of cells.
struct CellRow<'a> {
    layout: &'a Layout,
    /// The index on the sheet of the first of `frames`.
    first: usize,
    frames: Vec<Frame>,
    pads_with_zeros: bool,
}

impl CellRow<'_> {
    /// Starts halfway across the padding above and to the left of a frame, where its pixels start.
    fn reach(&self, index: usize) -> Rect {
        let frame = self.layout.frames[index];
        let margin = self.layout.extrude + self.layout.padding / 2;
        Rect { x: frame.x.saturating_sub(margin), y: frame.y.saturating_sub(margin), ..frame }
    }

    /// Draws row `y` of the sheet. Pixels outside every cell are clear, but have the colour of the
    /// nearest frame's edge, since filtering reads them too.
    fn draw(&self, y: usize, row: &mut [[u8; 4]]) {
        let extrude = self.layout.extrude;
        for (index, frame) in (self.first..).zip(&self.frames) {
            let place = self.layout.frames[index];
            let is_last = index + 1 == self.first + self.frames.len();
            let end = if is_last { row.len() } else { self.reach(index + 1).x };
            let near_y = y.clamp(place.y, place.bottom() - 1);
            let source = &frame.pixels()[(near_y - place.y) * place.width..][..place.width];
            for (x, out) in row[..end].iter_mut().enumerate().skip(self.reach(index).x) {
                let near_x = x.clamp(place.x, place.right() - 1);
                let pixel = source[near_x - place.x];
                *out = if x.abs_diff(near_x).max(y.abs_diff(near_y)) <= extrude {
                    pixel
                } else if self.pads_with_zeros {
                    [0; 4]
                } else {
                    [pixel[0], pixel[1], pixel[2], 0]
                };
            }
        }
    }
}
