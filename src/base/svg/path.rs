//! The path data of an SVG's `d` attribute.

use crate::base::drawing::{Path, PathBuilder};
use svgtypes::{PathParser, PathSegment, SimplePathSegment, SimplifyingPathParser};

/// An arc takes more curves the larger it is. None may be much larger than this.
pub(super) const VAST: f64 = 1e12;

/// `None` if it draws nothing. An error says what is wrong.
pub fn parse(data: &str) -> Result<Option<Path>, String> {
    use SimplePathSegment::{ClosePath, CurveTo, LineTo, MoveTo, Quadratic};
    if is_vast(data) {
        return Err(format!("a number passes the limit of {VAST:e}"));
    }
    let mut out = PathBuilder::new();
    for segment in SimplifyingPathParser::from(data) {
        match segment.map_err(|cause| cause.to_string())? {
            MoveTo { x, y } => out.move_to(x as f32, y as f32),
            LineTo { x, y } => out.line_to(x as f32, y as f32),
            Quadratic { x1, y1, x, y } => out.quad_to(x1 as f32, y1 as f32, x as f32, y as f32),
            CurveTo { x1, y1, x2, y2, x, y } => {
                out.cubic_to(x1 as f32, y1 as f32, x2 as f32, y2 as f32, x as f32, y as f32);
            }
            ClosePath => out.close(),
        }
    }
    Ok(out.finish())
}

pub(super) fn is_vast(data: &str) -> bool {
    use PathSegment::*;
    let size = |segment| match segment {
        // Radii that cannot span their ends are scaled up together.
        EllipticalArc { rx, ry, x, y, .. } => {
            let [long, short] = [rx.abs().max(ry.abs()), rx.abs().min(ry.abs())];
            long.max((x.abs() + y.abs()).max(1.0) * if short > 1e-5 { long / short } else { 1.0 })
        }
        MoveTo { x, y, .. }
        | LineTo { x, y, .. }
        | CurveTo { x, y, .. }
        | SmoothCurveTo { x, y, .. }
        | Quadratic { x, y, .. }
        | SmoothQuadratic { x, y, .. } => x.abs().max(y.abs()),
        HorizontalLineTo { x: at, .. } | VerticalLineTo { y: at, .. } => at.abs(),
        ClosePath { .. } => 0.0,
    };
    PathParser::from(data).flatten().any(|segment| size(segment) > VAST)
}
