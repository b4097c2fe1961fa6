//! SVG paths as shapes, and what they share with texts.

use super::{
    context::Context,
    document::{Checked, Node},
    draw::{Draw, Shape},
    emit::Emit,
    kind::Key,
    particles::Particles,
    read::{Keys, Table},
    text::Splitting,
};
use crate::base::{
    drawing::{Drawing, Figure, Fill, Paint, Transform, WHITE, stroked},
    limits, svg,
    time::Time,
};
use std::sync::Arc;
use usvg::tiny_skia_path::{LineCap, LineJoin, Stroke};

table! {
    /// An SVG path.
    pub struct PathKeys {
        /// The `d` of an SVG path, such as "M0 0 L10 5 L0 10 Z". The box round it is the shape's.
        path: String,
        /// Draws a line of this width along the path, in the path's own units, in place of filling it.
        stroke: Option<f32> [0.001, BIG],
        /// Leaves a hole wherever contours overlap, whichever way they wind.
        #[not_beside(stroke)]
        even_odd: bool = "false",
    }
}

/// A path's own keys.
#[derive(Clone, Debug)]
pub struct Outline {
    pub figure: Figure,
}

impl Keys for Outline {
    fn take(table: &mut Table, context: &mut Context) -> Checked<Self> {
        let (keys, at) = (PathKeys::take(table, context)?, table.node.nearest("path").at);
        if keys.path.len() > limits::PATH_LENGTH {
            let most = limits::PATH_LENGTH;
            return at
                .mistake(format!("this passes the limit of {most} characters; use an SVG file"));
        }
        let path = svg::path::parse(&keys.path).or_else(|why| {
            at.mistake(format!("this is not SVG path data such as \"M0 0 L10 5 L0 10 Z\": {why}"))
        })?;
        let outline = path.and_then(|path| {
            let Some(width) = keys.stroke else { return Some(path) };
            let (line_cap, line_join) = (LineCap::Round, LineJoin::Round);
            let density = 4096.0 / (path.bounds().width().max(path.bounds().height()) + width);
            stroked(&path, &Stroke { width, line_cap, line_join, ..Stroke::default() }, density)
        });
        let fill =
            |path| Fill { is_even_odd: keys.even_odd, ..Fill::new(path, Paint::Solid(WHITE)) };
        let centred = outline.map(fill).map(crate::base::drawing::Node::from).and_then(|node| {
            let [x, y] = [
                node.bounds.left() + node.bounds.right(),
                node.bounds.top() + node.bounds.bottom(),
            ];
            node.moved(Transform::from_translate(-x / 2.0, -y / 2.0))
        });
        let Some(root) =
            centred.filter(|root| root.bounds.width().min(root.bounds.height()) > 1e-6)
        else {
            return at.mistake(
                "this path has nothing to fill; close it round an area, or give a `stroke`",
            );
        };
        let (frame, place) = (root.bounds, [0.0; 2]);
        let drawing = Arc::new(Drawing { frame, root: Some(root) });
        Ok(Self { figure: Figure { drawing, width: frame.width(), height: frame.height(), place } })
    }

    fn keys() -> Vec<Key> {
        PathKeys::keys()
    }
}

impl Shape {
    /// What a text or a path is drawn with. Any other shape has none.
    pub fn figures(&self) -> &[Figure] {
        match self {
            Self::Text(lettering) => &lettering.figures,
            Self::Path(outline) => std::slice::from_ref(&outline.figure),
            _ => &[],
        }
    }

    pub fn is_snapped_text(&self) -> bool {
        matches!(self, Self::Text(lettering) if lettering.snap)
    }

    /// The figures that births take in turn, if a text is split.
    pub fn pieces(&self) -> Option<&[Figure]> {
        matches!(self, Self::Text(lettering) if lettering.is_split).then(|| self.figures())
    }
}

const OWN_SIZE: &str = "on a split text; use `font_size`, or `size_over_life` to scale each piece";

impl Draw {
    /// A figure is as wide as it was made, unless the scene says otherwise.
    pub(super) fn size_figures(&mut self, node: &Node) -> Checked<()> {
        if self.shape.pieces().is_some() {
            node.forbid(&keys!(Self: size, size_at_death), OWN_SIZE)?;
        }
        if let (false, [first, ..]) = (node.has("size"), self.shape.figures()) {
            self.size.set(first.width);
        }
        Ok(())
    }
}

impl Particles {
    /// Makes the source give each piece of a split text once.
    pub(super) fn emit_pieces(&mut self, node: &Node) -> Checked<()> {
        let Some(pieces) = self.draw.shape.pieces().map(<[_]>::len) else { return Ok(()) };
        node.forbid(&keys!(Self: grow), OWN_SIZE)?;
        if self.is_single() {
            let why = "on a single particle; leave out the layer's `type`";
            node.nearest("draw").forbid(&keys!(Splitting: split), why)?;
        }
        let (emit, written) = (&mut self.emit, node.nearest("emit"));
        let is_whole = emit.from.is_some() && !emit.is_trail();
        if !is_whole
            && !keys!(Emit: rate, burst, spacing, pool, copies).iter().any(|key| written.has(key))
        {
            (emit.rate, emit.burst) = (None, Some(emit.count.clone()));
        }
        if let Some(together) = if is_whole { Some(&mut emit.count) } else { emit.burst.as_mut() } {
            match together.constant().map(|texts| texts as usize * pieces) {
                Some(births) if births <= limits::PARTICLES => together.set(births as u32),
                _ => {
                    let most = limits::PARTICLES / pieces;
                    return written.at.mistake(format!(
                        "a burst of a split text counts whole texts; give a plain number up to the limit of {most}"
                    ));
                }
            }
        }
        let (rate, most) = emit.rate_span();
        let start = emit.window().start;
        let is_steady = rate > 0.0 && rate == most && emit.start.extremes().all(|at| at == start);
        if is_steady && emit.stop.is_none() && emit.from.is_none() && emit.key.is_none() {
            let seconds = ((pieces as f64 - 0.5) / rate).min(limits::SECONDS);
            emit.stop = Some(start + Time::from_seconds(seconds));
        }
        Ok(())
    }
}
