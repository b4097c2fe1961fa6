//! A true frame into a plan for the painter.
//!
//! `planner` has `changes` and `erasure` say which pixels to paint, `census` what sort of picture it
//! is, `targets` what each pixel should show, and `symbols` which entry is nearest.

pub mod census;
mod changes;
pub mod erasure;
pub mod planner;
pub mod symbols;
pub mod targets;

use self::{
    erasure::{Disposal, Erased},
    targets::Sites,
};
use crate::encode::{gif::pixel::color::Color, rect::Rect};

pub struct Plan {
    /// Absent when the screen is right already.
    pub rect: Option<Rect>,
    pub disposal: Disposal,
    /// In centiseconds.
    pub delay: u64,
    pub colors: Colors,
    pub sites: Sites,
}

pub struct Colors {
    /// The transparent index, if there is one, is the last entry, and is clear.
    pub table: Vec<Color>,
    pub kind: TableKind,
    /// Scales every tolerance. With none, each pixel gets its nearest entry.
    pub loss: f32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TableKind {
    /// The frame's own colours, in the global table.
    OwnGlobal,
    /// The frame's own colours, in a table for it alone.
    OwnLocal,
    /// The one palette of the whole clip.
    Clip,
    /// Fitted to the frame, after this many flat colours.
    Fitted { pinned: usize },
}

/// What the coding of earlier frames has shown.
#[derive(Clone, Copy)]
pub struct Hints<'a> {
    pub shown: &'a [Color],
    /// At a loss of 1.
    pub tolerance: f32,
    pub erased: Option<&'a Erased>,
}

impl Hints<'_> {
    /// The change after which a pixel will be painted again.
    pub fn reach(&self, loss: f32) -> f32 {
        loss * self.tolerance * 0.6 + 1.0
    }
}
