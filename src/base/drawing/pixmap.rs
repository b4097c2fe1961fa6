//! The pixels that a drawing's nodes are painted on.

use super::{
    Color, Content, Fill, Layer, Mode, Node, Paint, Rect, Transform,
    blend::{premultiplied, straight},
    scan::scan,
};
use crate::base::{
    frame::Frame,
    memory::{self, Exhausted},
};
use std::array::from_fn;
use usvg::tiny_skia_path::IntRect;

pub struct Pixmap {
    pub area: IntRect,
    /// Premultiplied, in rows.
    pub pixels: Vec<Color>,
    /// The longer side of the whole picture that this is a layer of.
    side: u32,
}

/// The pixels of `area` that `bounds` reaches.
pub fn within(area: IntRect, bounds: Rect, transform: Transform) -> Option<IntRect> {
    let reached = bounds.transform(transform)?.intersect(&area.to_rect())?;
    let [left, top] = [reached.left(), reached.top()].map(|at| at.floor() as i32);
    let [right, bottom] = [reached.right(), reached.bottom()].map(|at| at.ceil() as i32);
    IntRect::from_ltrb(left, top, right, bottom)
}

impl Pixmap {
    pub fn of_size([width, height]: [u32; 2]) -> Result<Self, Exhausted> {
        let area = IntRect::from_xywh(0, 0, width, height).ok_or(Exhausted)?;
        Self { area, pixels: Vec::new(), side: width.max(height) }.blank(area)
    }

    /// A clear layer of the same picture.
    pub fn blank(&self, area: IntRect) -> Result<Self, Exhausted> {
        let count = area.width() as usize * area.height() as usize;
        memory::claim(count.saturating_mul(size_of::<Color>()))?;
        Ok(Self { area, pixels: vec![[0.0; 4]; count], side: self.side })
    }

    /// The part of row `y` that is within `area`, which is within its own.
    fn span(&self, area: IntRect, y: i32) -> std::ops::Range<usize> {
        let row = (y - self.area.top()) as usize * self.area.width() as usize;
        let start = row + (area.left() - self.area.left()) as usize;
        start..start + area.width() as usize
    }

    /// Changes each pixel that is within `area` and both pixmaps, given the other's.
    pub fn merge(&mut self, other: &Self, area: IntRect, mix: impl Fn(Color, Color) -> Color) {
        let shared = self.area.intersect(&other.area).and_then(|both| both.intersect(&area));
        let Some(area) = shared else { return };
        for y in area.top()..area.bottom() {
            let own = self.span(area, y);
            for (own, other) in self.pixels[own].iter_mut().zip(&other.pixels[other.span(area, y)])
            {
                *own = mix(*other, *own);
            }
        }
    }

    pub fn draw(&mut self, node: &Node, transform: Transform) -> Result<(), Exhausted> {
        let area = within(self.area, node.bounds, transform);
        match (&*node.content, area) {
            (Content::Layer(layer), _) if !layer.mode.is_bounded() => {
                self.lay(layer, transform, self.area)
            }
            (_, None) => Ok(()),
            (Content::Layer(layer), Some(area)) => self.lay(layer, transform, area),
            (Content::Fill(fill), Some(area)) => self.fill(fill, transform, area),
            (Content::Group(own, nodes), _) => {
                nodes.iter().try_for_each(|node| self.draw(node, transform.pre_concat(*own)))
            }
        }
    }

    fn fill(&mut self, fill: &Fill, transform: Transform, area: IntRect) -> Result<(), Exhausted> {
        let shader = fill.paint.shader(transform, self.side)?;
        let solid = if let Paint::Solid(color) = fill.paint { Some(color) } else { None };
        let (solid, left) = (solid.map(premultiplied), area.left());
        scan(fill, transform, area, &mut |y, shares| {
            let span = self.span(area, y);
            for ((pixel, share), x) in self.pixels[span].iter_mut().zip(shares).zip(left..) {
                if *share > 0.0 {
                    let color = solid.unwrap_or_else(|| shader([x as f32 + 0.5, y as f32 + 0.5]));
                    let color = color.map(|part| part * (share * fill.opacity));
                    *pixel = from_fn(|at| color[at] + pixel[at] * (1.0 - color[3]));
                }
            }
        });
        Ok(())
    }

    fn lay(&mut self, layer: &Layer, transform: Transform, area: IntRect) -> Result<(), Exhausted> {
        // A filter brings in what lies outside, from as far as the picture is long.
        let reach: f32 = layer.filters.iter().map(|filter| filter.reach(transform)).sum();
        let margin = (reach.ceil() as u32).min(self.side) as i32;
        let wider = area.make_outset(margin, margin).unwrap_or(area);
        let regions = layer.filters.iter().map(|filter| within(wider, filter.region, transform));
        let read = regions.reduce(|all, one| {
            let both = super::union(all?.to_rect(), one?.to_rect())?;
            within(wider, both, Transform::identity())
        });
        let Some(read) = read.unwrap_or(Some(area)) else { return Ok(()) };
        let mut own = self.blank(read)?;
        layer.content.iter().try_for_each(|content| own.draw(content, transform))?;
        for filter in &layer.filters {
            own = filter.apply(own, transform)?;
        }
        for mask in &layer.masks {
            let mut shape = self.blank(area)?;
            shape.draw(&mask.node, transform)?;
            own.merge(&shape, area, |[r, g, b, a], color| {
                let share =
                    if mask.by_luminance { 0.2125 * r + 0.7154 * g + 0.0721 * b } else { a };
                color.map(|part| part * share)
            });
        }
        let faded = |color: Color| color.map(|part| part * layer.opacity);
        match layer.mode {
            Mode::OVER => self.merge(&own, area, |front, back| Mode::OVER.mix(faded(front), back)),
            mode => self.merge(&own, area, |front, back| mode.mix(faded(front), back)),
        }
        Ok(())
    }

    pub fn into_frame(self) -> Result<Frame, Exhausted> {
        memory::claim(self.pixels.len() * 4)?;
        let mut frame = Frame::clear(self.area.width(), self.area.height());
        for (out, &color) in frame.pixels_mut().iter_mut().zip(&self.pixels) {
            if color[3] >= 0.5 / 255.0 {
                *out = straight(color).map(|part| (part * 255.0 + 0.5) as u8);
            }
        }
        Ok(frame)
    }
}
