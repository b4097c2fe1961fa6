//! Vector art with nothing left to resolve, and its pixels at any size. Knows nothing of the fonts
//! and SVG files that it comes from.
//!
//! The painting is our own, since the usual rasterizers clip curves with the platform's cosine and
//! blend with the CPU's estimate of a reciprocal. Colours mix as sRGB values, as in browsers.

mod blend;
mod effects;
mod paint;
mod pixmap;
mod scan;
mod stroke;

pub use blend::Mode;
pub use effects::{Effect, Filter, Input, Step};
pub use paint::{Geometry, Gradient, Paint, Spread};
pub use stroke::stroked;
pub use usvg::tiny_skia_path::{Path, PathBuilder, Point, Rect, Transform};

use super::{frame::Frame, memory::Exhausted};
use pixmap::Pixmap;
use std::{fmt, sync::Arc};

/// Red, green and blue in sRGB, and alpha.
pub type Color = [f32; 4];

pub const WHITE: Color = [1.0; 4];

#[derive(Clone)]
pub struct Drawing {
    /// The part that is shown. It has an area.
    pub frame: Rect,
    pub root: Option<Node>,
}

/// A part of a drawing. Clones share it.
#[derive(Clone)]
pub struct Node {
    /// It paints nothing outside this.
    pub bounds: Rect,
    content: Arc<Content>,
}

enum Content {
    Fill(Fill),
    Group(Transform, Vec<Node>),
    Layer(Layer),
}

pub struct Fill {
    pub path: Path,
    pub is_even_odd: bool,
    /// Whether its edges are anti-aliased.
    pub is_smooth: bool,
    pub paint: Paint,
    pub opacity: f32,
}

/// Content that is painted apart, filtered, masked, and then laid down.
pub struct Layer {
    pub content: Option<Node>,
    pub filters: Vec<Filter>,
    pub masks: Vec<Mask>,
    pub opacity: f32,
    pub mode: Mode,
}

pub struct Mask {
    pub node: Node,
    /// Whether its brightness counts, as well as its alpha.
    pub by_luminance: bool,
}

/// What it takes to paint a drawing, at any size.
#[derive(Clone, Copy, Default)]
pub struct Work {
    /// The area that is painted, in frames.
    pub area: f32,
    /// The height of all edges, in heights of the frame.
    pub edges: f32,
}

/// A drawing that stands for a particle. The drawing's origin is the middle of the figure's box.
#[derive(Clone, Debug)]
pub struct Figure {
    pub drawing: Arc<Drawing>,
    pub width: f32,
    pub height: f32,
    /// From the middle of the whole that it is a piece of, to its own.
    pub place: [f32; 2],
}

/// The pixels of a figure or an image, for what needs to know where it is solid.
#[derive(Clone, Debug)]
pub struct Silhouette {
    pub pixels: Arc<Frame>,
    /// Their top left, from the middle of the figure or the image.
    pub corner: [f32; 2],
    /// The side of one of them.
    pub step: f32,
}

impl Fill {
    pub fn new(path: Path, paint: Paint) -> Self {
        Self { path, is_even_odd: false, is_smooth: true, paint, opacity: 1.0 }
    }
}

impl From<Fill> for Node {
    fn from(fill: Fill) -> Self {
        let bounds = fill.path.compute_tight_bounds().unwrap_or(fill.path.bounds());
        Self { bounds, content: Arc::new(Content::Fill(fill)) }
    }
}

impl Layer {
    pub fn of(content: Option<Node>) -> Self {
        Self { content, filters: Vec::new(), masks: Vec::new(), opacity: 1.0, mode: Mode::OVER }
    }

    /// `None` if it shows nothing.
    pub fn node(self) -> Option<Node> {
        let own = self.content.as_ref().map(|content| content.bounds);
        let mut bounds = self.filters.last().map(|filter| filter.region).or(own)?;
        for mask in &self.masks {
            bounds = bounds.intersect(&mask.node.bounds)?;
        }
        Some(Node { bounds, content: Arc::new(Content::Layer(self)) })
    }
}

impl Node {
    /// `None` if they show nothing.
    pub fn group(transform: Transform, nodes: Vec<Self>) -> Option<Self> {
        let each = nodes.iter().filter_map(|node| node.bounds.transform(transform));
        let bounds = each.reduce(|all, one| union(all, one).unwrap_or(all))?;
        Some(Self { bounds, content: Arc::new(Content::Group(transform, nodes)) })
    }

    pub fn moved(self, transform: Transform) -> Option<Self> {
        Self::group(transform, vec![self])
    }

    pub fn rectangle(rect: Rect, paint: Paint) -> Self {
        Fill::new(PathBuilder::from_rect(rect), paint).into()
    }

    /// Only what is within the opaque parts of `shape`.
    pub fn clipped(self, shape: Self) -> Option<Self> {
        let masks = vec![Mask { node: shape, by_luminance: false }];
        Layer { masks, ..Layer::of(Some(self)) }.node()
    }

    /// Adds its work, where `transform` takes it to a frame that is a unit square.
    fn measure(&self, transform: Transform, work: &mut Work) {
        /// A filter's step takes about as long as this many fills.
        const STEP: f32 = 6.0;
        let Some(bounds) = self.bounds.transform(transform) else { return };
        let area = |rect: Rect, most: f32| rect.width().min(most) * rect.height().min(most);
        match &*self.content {
            Content::Group(own, nodes) => {
                nodes.iter().for_each(|node| node.measure(transform.pre_concat(*own), work));
            }
            Content::Fill(fill) => {
                let rise = |pair: &[Point]| {
                    let (x, y) = (pair[1].x - pair[0].x, pair[1].y - pair[0].y);
                    (x * transform.ky + y * transform.sy).abs().min(1.0)
                };
                work.edges += fill.path.points().windows(2).map(rise).sum::<f32>();
                work.area += area(bounds, 1.0);
                if let Paint::Pattern { tile, transform: own } = &fill.paint
                    && let Some(cell) = tile.frame.transform(transform.pre_concat(*own))
                {
                    let inner = tile.work();
                    work.area += (1.0 + inner.area) * area(cell, 2.0);
                    work.edges += inner.edges * (cell.width() + cell.height()).min(2.0);
                }
            }
            Content::Layer(layer) => {
                let steps: usize = layer.filters.iter().map(|filter| filter.steps.len()).sum();
                let passes = 1.0 + layer.masks.len() as f32 + STEP * steps as f32;
                work.area += passes * area(bounds, if steps > 0 { 3.0 } else { 1.0 });
                let masks = layer.masks.iter().map(|mask| &mask.node);
                layer.content.iter().chain(masks).for_each(|node| node.measure(transform, work));
            }
        }
    }
}

pub fn union(a: Rect, b: Rect) -> Option<Rect> {
    let [left, top] = [a.left().min(b.left()), a.top().min(b.top())];
    Rect::from_ltrb(left, top, a.right().max(b.right()), a.bottom().max(b.bottom()))
}

impl Drawing {
    /// From its own units to a box of this size at the origin.
    fn onto(&self, [width, height]: [f32; 2]) -> Transform {
        Transform::from_scale(width / self.frame.width(), height / self.frame.height())
            .pre_translate(-self.frame.left(), -self.frame.top())
    }

    fn paint(&self, size: [u32; 2]) -> Result<Pixmap, Exhausted> {
        let mut pixmap = Pixmap::of_size(size)?;
        if let Some(root) = &self.root {
            pixmap.draw(root, self.onto(size.map(|side| side as f32)))?;
        }
        Ok(pixmap)
    }

    /// Its frame, stretched over this many pixels.
    pub fn render(&self, size: [u32; 2]) -> Result<Frame, Exhausted> {
        self.paint(size)?.into_frame()
    }

    /// The pixels that it takes at `density` to a unit, or at less if a side would pass `longest`.
    pub fn size_at(&self, density: f32, longest: u32) -> [u32; 2] {
        let sides = [self.frame.width(), self.frame.height()];
        let density = density.min(longest as f32 / sides[0].max(sides[1]));
        sides.map(|side| ((side * density).round() as u32).clamp(1, longest))
    }

    /// A part of it, as shares of its frame: left, top, width and height.
    pub fn part(&self, [left, top, width, height]: [f32; 4]) -> Self {
        let (whole, [across, down]) = (self.frame, [self.frame.width(), self.frame.height()]);
        let (left, top) = (whole.left() + left * across, whole.top() + top * down);
        let frame = Rect::from_xywh(left, top, width * across, height * down);
        Self { frame: frame.filter(|frame| !frame.is_empty()).unwrap_or(whole), ..self.clone() }
    }

    pub fn work(&self) -> Work {
        let mut work = Work::default();
        self.root.iter().for_each(|root| root.measure(self.onto([1.0; 2]), &mut work));
        work
    }

    /// `centre` is the point that its corner is told from.
    pub fn silhouette(&self, centre: [f32; 2], density: f32) -> Result<Silhouette, Exhausted> {
        const LONGEST: f32 = 4096.0;
        let sides = [self.frame.width(), self.frame.height()];
        let step = 1.0 / density.min(LONGEST / sides[0].max(sides[1]));
        let size = sides.map(|side| ((side / step).ceil() as u32).clamp(1, LONGEST as u32));
        let [across, down] = [0, 1].map(|axis| size[axis] as f32 * step / sides[axis]);
        let pixels = Arc::new(self.part([0.0, 0.0, across, down]).render(size)?);
        let corner = [self.frame.left() - centre[0], self.frame.top() - centre[1]];
        Ok(Silhouette { pixels, corner, step })
    }
}

impl Silhouette {
    /// The indices of the pixels whose alpha is at least a half.
    pub fn opaque_pixels(&self) -> impl Iterator<Item = u32> {
        (0..).zip(self.pixels.pixels()).filter(|(_, pixel)| pixel[3] >= 128).map(|(index, _)| index)
    }
}

impl Figure {
    /// With `density` pixels to a unit, or fewer if it is very large.
    pub fn silhouette(&self, density: f32) -> Result<Silhouette, Exhausted> {
        self.drawing.silhouette([0.0; 2], density)
    }
}

impl fmt::Debug for Drawing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Drawing({}x{})", self.frame.width(), self.frame.height())
    }
}
