//! Rectangles of pixels: finding them, and cutting them out.

use crate::Frame;
use std::ops::Range;

/// At least one pixel. An empty rectangle is `None`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rect {
    pub x: usize,
    pub y: usize,
    pub width: usize,
    pub height: usize,
}

impl Rect {
    /// Stands in where a format needs a rectangle and nothing changed.
    pub const CORNER: Self = Self { x: 0, y: 0, width: 1, height: 1 };

    pub fn whole(width: u32, height: u32) -> Self {
        Self { x: 0, y: 0, width: width as usize, height: height as usize }
    }

    /// The bounds of what differs between two frames of one size.
    pub fn of_change(before: &Frame, after: &Frame) -> Self {
        let whole = Self::whole(after.width, after.height);
        let (before, after) = (before.pixels(), after.pixels());
        whole.bounds(whole.width, |at| before[at] != after[at]).unwrap_or(Self::CORNER)
    }

    /// The bounds of the pixels here that `marked` picks, by their index in rows `stride` long.
    pub fn bounds(self, stride: usize, marked: impl Fn(usize) -> bool) -> Option<Self> {
        let mut bounds = None;
        for (y, mut row) in (self.y..).zip(self.rows(stride)) {
            if let Some(first) = row.find(|&at| marked(at)) {
                // Only what lies beyond the bounds so far can widen them.
                row.start = row.start.max(y * stride + bounds.map_or(0, Self::right));
                let last = row.rfind(|&at| marked(at)).unwrap_or(first);
                let found = Self { x: first - y * stride, y, width: last + 1 - first, height: 1 };
                bounds = Self::union(bounds, Some(found));
            }
        }
        bounds
    }

    pub fn union(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        let (Some(a), Some(b)) = (a, b) else { return a.or(b) };
        let (x, y) = (a.x.min(b.x), a.y.min(b.y));
        let (right, bottom) = (a.right().max(b.right()), a.bottom().max(b.bottom()));
        Some(Self { x, y, width: right - x, height: bottom - y })
    }

    pub fn right(self) -> usize {
        self.x + self.width
    }

    pub fn bottom(self) -> usize {
        self.y + self.height
    }

    pub fn area(self) -> usize {
        self.width * self.height
    }

    /// The indices of each row, in a picture whose rows are `stride` long.
    pub fn rows(self, stride: usize) -> impl Iterator<Item = Range<usize>> {
        (self.y..self.bottom()).map(move |y| y * stride + self.x..y * stride + self.right())
    }

    pub fn cut<T: Copy>(self, pixels: &[T], stride: usize) -> Vec<T> {
        let mut cut = Vec::with_capacity(self.area());
        self.rows(stride).for_each(|row| cut.extend_from_slice(&pixels[row]));
        cut
    }
}
