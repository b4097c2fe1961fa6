//! Where a grid's cells and labels lie, and the labels' pixels.

use super::Variants;
use crate::{Error, Frame, Result, base::limits, scene::Override};
use embedded_graphics::{
    mono_font::{MonoFont, MonoTextStyle, iso_8859_1::FONT_7X14},
    pixelcolor::BinaryColor,
    prelude::*,
    text::{Baseline, Text},
};
use std::convert::Infallible;

/// A bitmap font: its two colours cost a GIF nothing, and no machine draws it differently.
const FONT: MonoFont = FONT_7X14;
const LETTER: Size = FONT.character_size;
const PAPER: [u8; 4] = [40, 42, 48, 255];
const INK: [u8; 4] = [240, 240, 240, 255];
/// Pixels between cells, round the grid, and round a label.
const GAP: u32 = 4;
/// A cell widens for a label of up to this many letters. A longer label is shortened.
const WIDEST_LABEL: u32 = 48;

pub struct Layout {
    columns: u32,
    /// Of a cell with its label and gap.
    pitch: Size,
    label_height: u32,
    whole: Size,
}

impl Layout {
    /// For pictures of at most `width` by `height`.
    pub fn new([width, height]: [u32; 2], variants: &Variants) -> Result<Self> {
        let columns = variants.columns as u32;
        let rows = (variants.cells.len() as u32).div_ceil(columns);
        let least = variants.cells.iter().flatten().map(|change| letters(&brief(change)));
        let least = least.max().unwrap_or(0).min(WIDEST_LABEL) * LETTER.width;
        let label_height = variants.cells[0].len() as u32 * LETTER.height + GAP / 2;
        let pitch = Size::new(width.max(least) + GAP, label_height + height + GAP);
        let whole = Size::new(columns * pitch.width + GAP, rows * pitch.height + GAP);
        if whole.width.max(whole.height) > limits::SIDE {
            return Err(Error::input(format!(
                "the grid would be {}x{}, and the limit is {} a side; lower --scale, or try fewer values",
                whole.width,
                whole.height,
                limits::SIDE
            )));
        }
        Ok(Self { columns, pitch, label_height, whole })
    }

    /// The grid with its labels and no pictures.
    pub fn backdrop(&self, variants: &Variants) -> Frame {
        let mut frame = Frame::clear(self.whole.width, self.whole.height);
        frame.pixels_mut().fill(PAPER);
        let style = MonoTextStyle::new(&FONT, BinaryColor::On);
        let room = (self.pitch.width - GAP) / LETTER.width;
        for (index, changes) in variants.cells.iter().enumerate() {
            let lines: Vec<String> = changes.iter().map(|change| label(change, room)).collect();
            let (text, corner) = (lines.join("\n"), Point::zero() + self.corner(index));
            let Ok(_) =
                Text::with_baseline(&text, corner, style, Baseline::Top).draw(&mut Pen(&mut frame));
        }
        frame
    }

    /// Copies a cell's picture, alpha and all, to its place under its label.
    pub fn paste(&self, picture: &Frame, index: usize, grid: &mut Frame) {
        let Size { width: x, height: y } = self.corner(index) + Size::new(0, self.label_height);
        let rows = grid.pixels_mut().chunks_mut(self.whole.width as usize).skip(y as usize);
        for (to, from) in rows.zip(picture.pixels().chunks(picture.width as usize)) {
            to[x as usize..][..from.len()].copy_from_slice(from);
        }
    }

    /// How far a cell's label is from the grid's top-left corner.
    fn corner(&self, index: usize) -> Size {
        let (column, row) = (index as u32 % self.columns, index as u32 / self.columns);
        Size::new(GAP + column * self.pitch.width, GAP + row * self.pitch.height)
    }
}

fn letters(text: &str) -> u32 {
    text.chars().count() as u32
}

/// The value with only the last part of its key.
fn brief(change: &Override) -> String {
    format!("{}={}", change.key.rsplit('.').next().unwrap_or_default(), change.value)
}

/// `KEY=VALUE` in `room` letters. The key loses its first parts before the value loses any.
fn label(change: &Override, room: u32) -> String {
    let whole = change.to_string().replace(char::is_control, " ");
    let mut text = whole.as_str();
    for _ in change.key.matches('.') {
        if letters(text) > room {
            text = text.split_once('.').map_or(text, |(_, rest)| rest);
        }
    }
    if letters(text) <= room {
        return text.into();
    }
    // Long values, such as paths and ranges, tend to differ at their ends.
    let (head, all) = (room as usize / 3, text.chars());
    let tail = all.clone().skip((letters(text) - room) as usize + head + 3);
    all.take(head).chain("...".chars()).chain(tail).collect()
}

struct Pen<'a>(&'a mut Frame);

impl OriginDimensions for Pen<'_> {
    fn size(&self) -> Size {
        Size::new(self.0.width, self.0.height)
    }
}

impl DrawTarget for Pen<'_> {
    type Color = BinaryColor;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<BinaryColor>>>(
        &mut self,
        pixels: I,
    ) -> Result<(), Infallible> {
        let (bounds, width) = (self.bounding_box(), self.0.width as usize);
        for Pixel(at, _) in pixels.into_iter().filter(|pixel| bounds.contains(pixel.0)) {
            self.0.pixels_mut()[at.y as usize * width + at.x as usize] = INK;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_gives_up_its_key_before_its_value() {
        let change = Override::new("layer.spark.drag", "1.25");
        assert_eq!(label(&change, 21), "layer.spark.drag=1.25");
        assert_eq!(label(&change, 20), "spark.drag=1.25");
        assert_eq!(label(&change, 9), "drag=1.25");
        assert_eq!(label(&Override::new("image", "sprites/é/flame_07.png"), 15), "image..._07.png");
    }
}
