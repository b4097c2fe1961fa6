//! Frames that erase themselves, and the still pixels that the next frame has to bring back.
//!
//! Such pixels would crawl if each frame chose them anew. So they aim at what they showed before.

use crate::encode::{
    gif::pixel::{color::Color, table::Table},
    rect::Rect,
};

/// What becomes of a frame's rectangle once it has been shown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Disposal {
    Keep,
    Erase,
    /// Much of it comes back in the next frame, whose plan needs to know what was [`Erased`].
    EraseAndReturn,
}

/// The screen and the colour table of the last frame, just before that was erased.
pub struct Erased {
    pub shown: Vec<Color>,
    pub table: Table,
}

/// Turns `rect` of `frame` clear. If `next` brings much of it back, those pixels are marked so.
pub fn erase(frame: &mut [Color], width: usize, rect: Rect, next: Option<&[Color]>) -> Disposal {
    let Some(next) = next.filter(|next| much_returns(frame, width, rect, next)) else {
        rect.rows(width).for_each(|row| frame[row].fill(Color::CLEAR));
        return Disposal::Erase;
    };
    for row in rect.rows(width) {
        for (now, &next) in frame[row.clone()].iter_mut().zip(&next[row]) {
            *now = if returns(*now, next) { Color::RETURNING } else { Color::CLEAR };
        }
    }
    Disposal::EraseAndReturn
}

fn returns(now: Color, next: Color) -> bool {
    now == next && !now.is_clear()
}

/// A few pixels are not worth making the next plan wait for this frame's painting.
fn much_returns(frame: &[Color], width: usize, rect: Rect, next: &[Color]) -> bool {
    let (mut opaque, mut returning) = (0, 0);
    for row in rect.rows(width).step_by(3) {
        for (&now, &next) in frame[row.clone()].iter().zip(&next[row]) {
            opaque += u32::from(!now.is_clear());
            returning += u32::from(returns(now, next));
        }
    }
    returning > opaque / 16
}
