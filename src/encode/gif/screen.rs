//! What a viewer has on screen, and the frames that bring it up to date.
//!
//! Each frame is coded against the screen, never against the true frame before, so errors do not
//! pile up.

use super::{
    Settings,
    color::Color,
    container::{Container, Image},
    painter::{Painter, Painting},
    targets::Moment,
};
use crate::{
    Frame, Result,
    base::clip::ClipInfo,
    encode::{alpha, rect::Rect},
};
use std::collections::VecDeque;

/// A true frame, and its time on screen.
pub struct Shot {
    pub pixels: Vec<Color>,
    has_clear: bool,
    /// In centiseconds.
    delay: u64,
    /// How many equal frames it stands for.
    repeats: u32,
}

impl Shot {
    /// Each pixel of `frame` is opaque or all zeros.
    pub fn new(frame: &Frame, delay: u64) -> Self {
        let pixels = frame.pixels().iter().map(|&pixel| Color(u32::from_le_bytes(pixel))).collect();
        Self { pixels, has_clear: !alpha::is_opaque(frame.pixels()), delay, repeats: 1 }
    }

    pub fn extend(&mut self, equal: &Self) {
        self.delay += equal.delay;
        self.repeats += equal.repeats;
    }
}

pub struct Screen {
    whole: Rect,
    shown: Vec<Color>,
    /// The last true frame.
    before: Vec<Color>,
    /// Whether the first frame has clear pixels, once it has been seen.
    opens_clear: Option<bool>,
    painter: Painter,
}

impl Screen {
    pub fn new(info: &ClipInfo, settings: Settings) -> Self {
        let whole = Rect::whole(info.width, info.height);
        let shown = vec![Color::CLEAR; whole.area()];
        let painter = Painter::new(settings);
        Self { whole, before: shown.clone(), shown, opens_clear: None, painter }
    }

    /// Codes the first of `waiting`. If it is the only one, the clip ends with it.
    pub fn show_first(
        &mut self,
        waiting: &mut VecDeque<Shot>,
        container: &mut Container,
    ) -> Result<()> {
        let Some(shot) = waiting.pop_front() else { return Ok(()) };
        let (whole, now, shown, before) = (self.whole, &shot.pixels, &self.shown, &self.before);
        let is_first = self.opens_clear.is_none();
        let opens_clear = *self.opens_clear.get_or_insert(shot.has_clear);
        // No frame can paint a pixel clear. Only the frame before can, by erasing itself.
        let erased = match waiting.front() {
            Some(next) if next.has_clear => {
                whole.bounds(whole.width, |at| next.pixels[at].is_clear() && !now[at].is_clear())
            }
            // Not every viewer wipes the screen when the loop starts again.
            None if opens_clear && !is_first => whole.bounds(whole.width, |at| !now[at].is_clear()),
            _ => None,
        };
        let changed = match is_first {
            true => Some(whole),
            false => whole.bounds(whole.width, |at| {
                now[at] != shown[at] && (now[at] != before[at] || shown[at].is_clear())
            }),
        };
        let rect = Rect::union(changed, erased);
        if rect.is_some() || !container.hold(shot.delay) {
            let rect = rect.unwrap_or(Rect::CORNER);
            let ahead = waiting.iter().map(|shot| &shot.pixels[..]).collect();
            let moment =
                Moment { width: whole.width, now, before, ahead, shown, repeats: shot.repeats };
            // Some viewers erase to transparent, or allow it at all, only after seeing such an index.
            let needs_clear =
                shot.has_clear || waiting.iter().any(|shot| shot.has_clear) || erased.is_some();
            let Painting { table, is_global, data } =
                self.painter.paint(&moment, rect, needs_clear);
            for (row, sites) in rect.rows(whole.width).zip(self.painter.sites().chunks(rect.width))
            {
                for (pixel, site) in self.shown[row].iter_mut().zip(sites) {
                    let color = table[usize::from(site.symbol)];
                    let painted = if color.is_clear() { *pixel } else { color };
                    *pixel = if erased.is_some() { Color::CLEAR } else { painted };
                }
            }
            if is_global {
                container.share(&table);
            }
            container.push(Image {
                rect,
                transparent: table
                    .iter()
                    .position(|color| color.is_clear())
                    .map(|index| index as u8),
                table: (!is_global).then_some(table),
                erased: erased.is_some(),
                delay: shot.delay,
                data,
            })?;
        }
        self.before = shot.pixels;
        Ok(())
    }
}
