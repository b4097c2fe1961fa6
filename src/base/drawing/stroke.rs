//! A line along a path, as the outline that it fills.

use super::{Path, PathBuilder, Point};
use usvg::tiny_skia_path::{PathSegment, Stroke};

/// Near enough at up to `density` pixels to a unit. `None` if nothing is left of it.
pub fn stroked(path: &Path, stroke: &Stroke, density: f32) -> Option<Path> {
    let mut path = without_cubics(path, density)?;
    if let Some(dash) = &stroke.dash {
        path = path.dash(dash, density)?;
    }
    path.stroke(stroke, density)
}

/// The stroker looks for a cubic's cusps with the platform's maths, and needs none for a quadratic.
fn without_cubics(path: &Path, density: f32) -> Option<Path> {
    let (mut out, mut pen) = (PathBuilder::new(), Point::zero());
    for segment in path.segments() {
        match segment {
            PathSegment::MoveTo(to) => out.move_to(to.x, to.y),
            PathSegment::LineTo(to) => out.line_to(to.x, to.y),
            PathSegment::QuadTo(by, to) => out.quad_to(by.x, by.y, to.x, to.y),
            PathSegment::CubicTo(by, then, to) => cubic([pen, by, then, to], density, 5, &mut out),
            PathSegment::Close => out.close(),
        }
        pen = out.last_point().unwrap_or(pen);
    }
    out.finish()
}

/// Halves it, at most `halvings` times, until a quadratic is within a quarter of a pixel.
fn cubic([a, b, c, d]: [Point; 4], density: f32, halvings: u8, out: &mut PathBuilder) {
    let [x, y] = [d.x - a.x + 3.0 * (b.x - c.x), d.y - a.y + 3.0 * (b.y - c.y)];
    // The two are at most √3/36 of that apart.
    if halvings == 0 || (x * x + y * y).sqrt() * density < 5.0 {
        let by = |a: f32, b: f32, c: f32, d: f32| (3.0 * (b + c) - a - d) / 4.0;
        return out.quad_to(by(a.x, b.x, c.x, d.x), by(a.y, b.y, c.y, d.y), d.x, d.y);
    }
    let mean = |a: Point, b: Point| Point::from_xy((a.x + b.x) / 2.0, (a.y + b.y) / 2.0);
    let (ab, bc, cd) = (mean(a, b), mean(b, c), mean(c, d));
    let (abc, bcd) = (mean(ab, bc), mean(bc, cd));
    cubic([a, ab, abc, mean(abc, bcd)], density, halvings - 1, out);
    cubic([mean(abc, bcd), bcd, cd, d], density, halvings - 1, out);
}
