//! A path into the share of each pixel that it covers.
//!
//! Each row of pixels is crossed by sixteen lines, along which the spans inside the path are exact to
//! 1/256 of a pixel. Summing signed areas is quicker, and wrong where contours overlap, as those of
//! strokes, joined letters and variable fonts do.

use super::{Fill, Point, Transform};
use usvg::tiny_skia_path::{IntRect, PathSegment};

const LINES: i32 = 16;
/// Steps along a pixel.
const FINE: i32 = 256;
/// How far a chord may be from its curve, in pixels.
const STRAY: f64 = 0.03;
const MOST_CHORDS: f64 = 256.0;

type Spot = [f64; 2];

struct Edge {
    /// The lines that it crosses.
    first: i32,
    end: i32,
    /// Where it crosses the first, and how much further each next one.
    x: f64,
    slope: f64,
    is_rising: bool,
}

struct Edges {
    all: Vec<Edge>,
    /// The width and height of what is scanned.
    size: Spot,
    lines: i32,
}

impl Edges {
    fn line(&mut self, from: Spot, to: Spot) {
        let snap = |spot: Spot| spot.map(|at| (at * f64::from(FINE)).round() / f64::from(FINE));
        let is_rising = to[1] < from[1];
        let [top, bottom] = if is_rising { [to, from] } else { [from, to] }.map(snap);
        let lines = f64::from(self.lines);
        let line_at = |y: f64| (y.clamp(0.0, self.size[1]) * lines - 0.5).ceil() as i32;
        let (first, end) = (line_at(top[1]), line_at(bottom[1]));
        if first < end {
            let lean = (bottom[0] - top[0]) / (bottom[1] - top[1]);
            let x = top[0] + ((f64::from(first) + 0.5) / lines - top[1]) * lean;
            self.all.push(Edge { first, end, x, slope: lean / lines, is_rising });
        }
    }

    /// A Bézier curve with these control points.
    fn curve<const N: usize>(&mut self, points: [Spot; N]) {
        let is_outside = (0..2).any(|axis| {
            points.iter().all(|point| point[axis] <= 0.0)
                || points.iter().all(|point| point[axis] >= self.size[axis])
        });
        let bend = |three: &[Spot]| {
            let [x, y] = [0, 1].map(|axis| three[0][axis] - 2.0 * three[1][axis] + three[2][axis]);
            (x * x + y * y).sqrt()
        };
        // Wang's bound.
        let worst = points.windows(3).map(bend).fold(0.0, f64::max) * ((N - 1) * (N - 2)) as f64;
        let chords = (worst / (8.0 * STRAY)).sqrt().ceil().min(MOST_CHORDS);
        let mut from = points[0];
        for chord in 1..if is_outside { 1 } else { chords as u32 } {
            let (share, mut rest) = (f64::from(chord) / chords, points);
            for count in (1..N).rev() {
                for at in 0..count {
                    let (a, b) = (rest[at], rest[at + 1]);
                    rest[at] = [0, 1].map(|axis| a[axis] + (b[axis] - a[axis]) * share);
                }
            }
            self.line(from, rest[0]);
            from = rest[0];
        }
        self.line(from, points[N - 1]);
    }

    fn of(fill: &Fill, transform: Transform, area: IntRect) -> Self {
        let Transform { sx, kx, ky, sy, tx, ty } = transform;
        let rows = [[sx, kx, tx], [ky, sy, ty]].map(|row| row.map(f64::from));
        let corner = [area.left(), area.top()].map(f64::from);
        let place = |Point { x, y }: Point| {
            [0, 1].map(|axis| {
                let [a, b, c] = rows[axis];
                a * f64::from(x) + b * f64::from(y) + c - corner[axis]
            })
        };
        let lines = if fill.is_smooth { LINES } else { 1 };
        let mut edges =
            Self { all: Vec::new(), size: [area.width(), area.height()].map(f64::from), lines };
        let (mut start, mut pen) = ([0.0; 2], [0.0; 2]);
        for segment in fill.path.segments() {
            pen = match segment {
                PathSegment::MoveTo(to) => {
                    edges.line(pen, start);
                    start = place(to);
                    start
                }
                PathSegment::LineTo(to) => {
                    edges.line(pen, place(to));
                    place(to)
                }
                PathSegment::QuadTo(by, to) => {
                    edges.curve([pen, place(by), place(to)]);
                    place(to)
                }
                PathSegment::CubicTo(by, then, to) => {
                    edges.curve([pen, place(by), place(then), place(to)]);
                    place(to)
                }
                PathSegment::Close => pen,
            };
        }
        edges.line(pen, start);
        edges
    }
}

/// Gives `row` each row of `area`, by its y, as shares from 0 to 1.
pub fn scan(fill: &Fill, transform: Transform, area: IntRect, row: &mut dyn FnMut(i32, &[f32])) {
    let Edges { mut all, lines, size } = Edges::of(fill, transform, area);
    all.sort_by_key(|edge| edge.first);
    let (mut waiting, mut active) = (all.iter().peekable(), Vec::new());
    let (mut crossings, width) = (Vec::new(), area.width() as usize);
    // How much more of each pixel is covered than of the one before.
    let (mut changes, mut shares) = (vec![0; width + 2], vec![0.0; width]);
    let (steps, step) = if fill.is_smooth { (f64::from(FINE), 1) } else { (1.0, FINE) };
    for y in 0..area.height() as i32 {
        for line in y * lines..(y + 1) * lines {
            active.extend(std::iter::from_fn(|| waiting.next_if(|edge| edge.first <= line)));
            active.retain(|edge: &&Edge| edge.end > line);
            crossings.clear();
            crossings.extend(active.iter().map(|edge| {
                let x = (edge.x + edge.slope * f64::from(line - edge.first)).clamp(0.0, size[0]);
                (x * steps + 0.5) as i32 * step * 2 + i32::from(edge.is_rising)
            }));
            crossings.sort_unstable();
            let (mut winding, mut was_inside) = (0, 0);
            for crossing in &crossings {
                winding += (crossing & 1) * 2 - 1;
                let inside = if fill.is_even_odd { winding & 1 } else { i32::from(winding != 0) };
                let (pixel, within) = ((crossing / 2 / FINE) as usize, crossing / 2 % FINE);
                changes[pixel] += (inside - was_inside) * (FINE - within);
                changes[pixel + 1] += (inside - was_inside) * within;
                was_inside = inside;
            }
        }
        let (mut covered, unit) = (0, 1.0 / (FINE * lines) as f32);
        for (share, change) in shares.iter_mut().zip(&changes) {
            covered += change;
            *share = covered as f32 * unit;
        }
        changes.fill(0);
        row(area.top() + y, &shares);
    }
}
