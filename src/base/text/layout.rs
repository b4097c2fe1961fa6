//! Shaped lines set under each other, and cut into figures.

use super::{Fault, Font, glyphs::Art, shaping};
use crate::base::{
    drawing::{Drawing, Figure, Fill, Node, Paint, PathBuilder, Rect, Transform, WHITE, union},
    limits,
};
use std::{collections::BTreeMap, sync::Arc};

const LINE_ENDS: [char; 7] = ['\n', '\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}'];

/// Lengths are pixels.
pub struct Style {
    /// Of an em.
    pub size: f64,
    pub max_width: Option<f64>,
    /// The share of a short line's spare room that is on its left.
    pub justify: f64,
    /// In ems.
    pub line_height: Option<f64>,
    pub letter_spacing: f64,
    /// Starts each glyph on a whole pixel, and does not smooth its edge.
    pub snap: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Split {
    Letters,
    Words,
    Lines,
}

/// A text that is set. Lengths are ems, from the middle of its box.
pub struct Paragraph {
    /// Those that show, in the order of reading.
    letters: Vec<Letter>,
    width: f64,
    lines: usize,
    line_height: f64,
    /// Pixels to an em, once it fits.
    size: f64,
    snap: bool,
}

/// A cluster that has its place.
struct Letter {
    line: usize,
    /// Where it starts in its line's text, and where its word does.
    start: usize,
    word: usize,
    left: f64,
    advance: f64,
    glyphs: Vec<Glyph>,
}

struct Glyph {
    art: Arc<Art>,
    /// From the letter's left, and the middle of its line.
    place: [f64; 2],
    unit: f64,
}

/// The art of each glyph once, and how much all its uses come to.
#[derive(Default)]
struct GlyphCache {
    known: BTreeMap<(usize, u32), Arc<Art>>,
    points: usize,
}

impl GlyphCache {
    fn art(
        &mut self,
        fonts: &[Font],
        font: usize,
        glyph: harfrust::GlyphId,
    ) -> Result<Arc<Art>, Fault> {
        let key = (font, glyph.to_u32());
        let art = match self.known.get(&key) {
            Some(art) => art.clone(),
            None => Arc::new(fonts[font].art(glyph).map_err(|why| Fault::Font(font, why))?),
        };
        self.known.insert(key, art.clone());
        self.points += if let Art::Outline(path) = &*art { path.points().len() } else { 1 };
        if self.points > limits::DRAWING_POINTS {
            let most = limits::DRAWING_POINTS;
            return Err(Fault::Font(
                font,
                format!("this text passes the limit of {most} points in it"),
            ));
        }
        Ok(art)
    }
}

impl Paragraph {
    /// There is at least one font. The first gives the lines their height.
    pub fn new(text: &str, fonts: &[Font], style: &Style) -> Result<Self, Fault> {
        let text = text.replace("\r\n", "\n").replace('\t', " ");
        let lines = Vec::from_iter(text.strip_suffix(LINE_ENDS).unwrap_or(&text).split(LINE_ENDS));
        let [above, below, gap] = fonts[0].line();
        let (mut cache, mut letters, mut widths) = (GlyphCache::default(), Vec::new(), Vec::new());
        for (line, text) in lines.iter().enumerate() {
            let (mut pen, mut spacing) = (0.0, 0.0);
            for cluster in shaping::shape(text, fonts)? {
                let (font, start, advance) = (&fonts[cluster.font], cluster.start, cluster.advance);
                let mut glyphs = Vec::new();
                for &(glyph, [x, y]) in &cluster.glyphs {
                    let art = cache.art(fonts, cluster.font, glyph)?;
                    let place = [x, (above - below) / 2.0 - y];
                    let shows = !matches!(*art, Art::Blank);
                    glyphs.extend(shows.then(|| Glyph { art, place, unit: font.unit() }));
                }
                let is_space = text[start..].starts_with(char::is_whitespace);
                if glyphs.is_empty() && advance > 0.0 && !is_space && font.has_svg() {
                    let why = "its glyphs are SVG, which is not supported; use its COLR version";
                    return Err(Fault::Font(cluster.font, why.into()));
                }
                if advance != 0.0 {
                    pen += spacing;
                    let is_spaced = is_space || !cluster.is_joined;
                    spacing = if is_spaced { style.letter_spacing / style.size } else { 0.0 };
                }
                let word = text[..start].trim_end_matches(|c: char| !c.is_whitespace()).len();
                if !glyphs.is_empty() {
                    letters.push(Letter { line, start, word, left: pen, advance, glyphs });
                }
                pen += advance;
            }
            widths.push(pen);
        }
        let width = widths.iter().copied().fold(0.0, f64::max);
        for letter in &mut letters {
            letter.left += (width - widths[letter.line]) * style.justify - width / 2.0;
        }
        letters.sort_by_key(|letter| (letter.line, letter.start));
        let line_height = style.line_height.unwrap_or(above + below + gap);
        let mut paragraph =
            Self { letters, width, lines: lines.len(), line_height, size: 1.0, snap: false };
        // Ink can hang out of the box, as an italic's does.
        let ink = paragraph.node(&paragraph.letters, [0.0; 2]).map(|node| node.bounds);
        let reach = ink.map_or(0.0, |ink| 2.0 * f64::from(ink.right().max(-ink.left())));
        let fitting = style.max_width.map_or(style.size, |most| most / width.max(reach));
        (paragraph.size, paragraph.snap) = (style.size.min(fitting), style.snap);
        Ok(paragraph)
    }

    pub fn whole(&self) -> Figure {
        let node = self.node(&self.letters, [0.0; 2]);
        let ink = node.as_ref().map(|node| node.bounds);
        self.figure(node, ink, [self.width, self.lines as f64 * self.line_height], [0.0; 2])
    }

    /// In the order of reading. The frames of those in one line are equally high.
    pub fn pieces(&self, split: Split) -> Vec<Figure> {
        let are_one = |a: &Letter, b: &Letter| match split {
            Split::Letters => false,
            Split::Words => a.word == b.word,
            Split::Lines => true,
        };
        let mut figures = Vec::new();
        for line in self.letters.chunk_by(|a, b| a.line == b.line) {
            let middle = self.middle(line[0].line);
            let band = self
                .node(line, [0.0, middle])
                .and_then(|all| Rect::from_ltrb(0.0, all.bounds.top(), 0.0, all.bounds.bottom()));
            for piece in line.chunk_by(are_one) {
                let left = piece.iter().map(|it| it.left).fold(f64::MAX, f64::min);
                let right = piece.iter().map(|it| it.left + it.advance).fold(f64::MIN, f64::max);
                let place = [(left + right) / 2.0, middle];
                let node = self.node(piece, place);
                let ink = node.as_ref().zip(band).and_then(|(node, band)| union(node.bounds, band));
                figures.push(self.figure(node, ink, [right - left, self.line_height], place));
            }
        }
        figures
    }

    fn middle(&self, line: usize) -> f64 {
        (line as f64 + 0.5 - self.lines as f64 / 2.0) * self.line_height
    }

    /// How far one place along an axis is past another.
    fn pixels(&self, place: f64, origin: f64) -> f32 {
        // The nudge sends all the glyphs of a text that is centred on half a pixel the same way.
        let whole = |ems: f64| (ems * self.size + 0.501).floor();
        (if self.snap { whole(place) - whole(origin) } else { (place - origin) * self.size }) as f32
    }

    /// In pixels from `origin`. Outlines are one path, so that no seam shows where letters join.
    fn node(&self, letters: &[Letter], origin: [f64; 2]) -> Option<Node> {
        let (mut outlines, mut nodes) = (PathBuilder::new(), Vec::new());
        for letter in letters {
            for Glyph { art, place, unit } in &letter.glyphs {
                let x = self.pixels(letter.left + place[0], origin[0]);
                let y = self.pixels(self.middle(letter.line) + place[1], origin[1]);
                let unit = (unit * self.size) as f32;
                let placed = Transform::from_row(unit, 0.0, 0.0, -unit, x, y);
                match &**art {
                    Art::Outline(path) => {
                        path.clone().transform(placed).iter().for_each(|it| outlines.push_path(it));
                    }
                    Art::Color(node) => nodes.extend(node.clone().moved(placed)),
                    Art::Blank => {}
                }
            }
        }
        let fill = |path| Fill { is_smooth: !self.snap, ..Fill::new(path, Paint::Solid(WHITE)) };
        nodes.extend(outlines.finish().map(|path| fill(path).into()));
        Node::group(Transform::identity(), nodes)
    }

    /// Its frame is whole pixels, so that its texels fall evenly on those of the canvas.
    fn figure(
        &self,
        root: Option<Node>,
        ink: Option<Rect>,
        size: [f64; 2],
        place: [f64; 2],
    ) -> Figure {
        let frame = ink.and_then(|ink| {
            let [left, top] = [ink.left(), ink.top()].map(f32::floor);
            Rect::from_ltrb(left, top, ink.right().ceil(), ink.bottom().ceil())
        });
        let frame = frame.filter(|frame| !frame.is_empty()).or(Rect::from_ltrb(0.0, 0.0, 1.0, 1.0));
        let drawing = Arc::new(Drawing { frame: frame.expect("a square is a rectangle"), root });
        // An accent that stands alone has no advance, and must still have a size.
        let [width, height] = size.map(|ems| (ems.max(0.01) * self.size) as f32);
        Figure { drawing, width, height, place: place.map(|ems| self.pixels(ems, 0.0)) }
    }
}
