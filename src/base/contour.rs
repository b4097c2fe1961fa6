//! The outlines of what is solid in a grid of cells, as loops with the solid on their right.

use super::{
    frame::Frame,
    math::{Vec3, clamp, vec3},
};
use std::collections::HashSet;

/// A column and a row.
pub type Cell = [i32; 2];

/// The side that a solid cell shares with an empty one.
#[derive(Clone, Copy, PartialEq)]
struct Side {
    solid: Cell,
    /// The step to the empty cell.
    out: Cell,
}

fn plus(a: Cell, b: Cell) -> Cell {
    [a[0] + b[0], a[1] + b[1]]
}

fn place([x, y]: Cell) -> Vec3 {
    vec3(x as f32, y as f32, 0.0)
}

impl Side {
    /// The next side round the solid. Cells that meet at a corner are joined.
    fn next(self, is_solid: &dyn Fn(Cell) -> bool) -> Self {
        let Self { solid, out } = self;
        let along = [-out[1], out[0]];
        let (ahead, beyond) = (plus(solid, along), plus(plus(solid, along), out));
        match (is_solid(beyond), is_solid(ahead)) {
            (true, _) => Self { solid: beyond, out: along.map(|step| -step) },
            (_, true) => Self { solid: ahead, out },
            _ => Self { solid, out: along },
        }
    }
}

/// Walks round the solid from each of `cells`, taking a point on each side. `None` if there are more
/// sides than `most`.
fn walk(
    cells: &mut dyn Iterator<Item = Cell>,
    is_solid: &dyn Fn(Cell) -> bool,
    point: &dyn Fn(Side) -> Vec3,
    mut most: usize,
) -> Option<Vec<Vec<Vec3>>> {
    const UP: Cell = [0, -1];
    let (mut loops, mut tops) = (Vec::new(), HashSet::new());
    for solid in cells {
        if is_solid(plus(solid, UP)) || tops.contains(&solid) {
            continue;
        }
        let (first, mut points) = (Side { solid, out: UP }, Vec::new());
        let mut side = first;
        while points.is_empty() || side != first {
            most = most.checked_sub(1)?;
            tops.extend((side.out == UP).then_some(side.solid));
            points.push(point(side));
            side = side.next(is_solid);
        }
        loops.push(points);
    }
    Some(loops)
}

/// The corners of the solid squares, in cells from the top left. `cells` are all of the solid ones.
pub fn of_squares(
    cells: &mut dyn Iterator<Item = Cell>,
    is_solid: &dyn Fn(Cell) -> bool,
) -> Vec<Vec<Vec3>> {
    let corner = |Side { solid, out }| {
        place(solid) + (vec3(1.0, 1.0, 0.0) + place(out) - place(out).perpendicular()) * 0.5
    };
    let loops = walk(cells, is_solid, &corner, usize::MAX).unwrap_or_default();
    loops.iter().map(|points| simplified(points, 1e-4)).collect()
}

/// Where a picture's alpha passes a half, in pixels from its top left, to within `tolerance`. `None`
/// if that is at more than `most` places between two pixels.
pub fn of_alpha(picture: &Frame, tolerance: f32, most: usize) -> Option<Vec<Vec<Vec3>>> {
    let (width, height) = (picture.width() as i32, picture.height() as i32);
    let alpha = |[x, y]: Cell| match (0..width).contains(&x) && (0..height).contains(&y) {
        true => f32::from(picture.rgba()[(y as usize * width as usize + x as usize) * 4 + 3]),
        false => 0.0,
    };
    let is_solid = |cell| alpha(cell) > 127.5;
    let crossing = |Side { solid, out }| {
        let share = (alpha(solid) - 127.5) / (alpha(solid) - alpha(plus(solid, out)));
        place(solid) + vec3(0.5, 0.5, 0.0) + place(out) * share
    };
    let cells = (0..height).flat_map(|y| (0..width).map(move |x| [x, y]));
    let loops = walk(&mut cells.filter(|&cell| is_solid(cell)), &is_solid, &crossing, most)?;
    let loops = loops.iter().map(|points| simplified(points, tolerance));
    Some(loops.filter(|corners| corners.len() >= 3).collect())
}

/// A loop through fewer of its points, which passes within `tolerance` of all (Douglas and Peucker).
fn simplified(points: &[Vec3], tolerance: f32) -> Vec<Vec3> {
    /// Points in a stretch, which bounds the time that the worst outline takes.
    const STRETCH: usize = 4096;
    let mut is_kept = vec![false; points.len()];
    let starts = (0..points.len()).step_by(STRETCH);
    let mut stretches: Vec<_> = starts.map(|a| (a, points.len().min(a + STRETCH))).collect();
    while let Some((first, last)) = stretches.pop() {
        is_kept[first] = true;
        let (from, step) = (points[first], points[last % points.len()] - points[first]);
        let (way, length) = (step.unit_or(Vec3::ZERO), step.length());
        let mut worst = (tolerance, None);
        for (index, &point) in points.iter().enumerate().take(last).skip(first + 1) {
            let miss = (point - from - way * clamp((point - from).dot(way), 0.0, length)).length();
            if miss > worst.0 {
                worst = (miss, Some(index));
            }
        }
        stretches.extend(worst.1.into_iter().flat_map(|cut| [(first, cut), (cut, last)]));
    }
    points.iter().zip(is_kept).filter(|(_, is_kept)| *is_kept).map(|(point, _)| *point).collect()
}
