//! A true frame into a plan for the painter.
//!
//! `planner` has `changes` and `erasure` say which pixels to paint. `coloring` takes a `census` of
//! them and picks a table, `targets` says what each should show, and `symbols` which entry is nearest.

pub mod census;
mod changes;
mod coloring;
pub mod erasure;
pub mod planner;
pub mod symbols;
pub mod targets;

use self::{
    erasure::{Disposal, Erased},
    targets::Sites,
};
use crate::encode::{
    gif::pixel::{color::Color, table::Table},
    rect::Rect,
};

pub struct Plan {
    pub rect: Rect,
    /// Whether the screen is right already, so that `rect` is only a stand-in.
    pub is_idle: bool,
    pub disposal: Disposal,
    /// In centiseconds.
    pub delay: u64,
    pub colors: Colors,
    pub sites: Sites,
}

pub struct Colors {
    pub table: Table,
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

impl TableKind {
    pub fn is_global(self) -> bool {
        matches!(self, Self::OwnGlobal | Self::Clip)
    }

    pub fn is_own(self) -> bool {
        matches!(self, Self::OwnGlobal | Self::OwnLocal)
    }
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
