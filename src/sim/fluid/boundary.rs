//! Walls and obstacles: which faces fluid may cross, and what lies just outside the box.

use super::grid::Grid;
use std::ops::Range;

/// How a side of the box treats the fluid that runs along it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wall {
    /// Lets it slide.
    Slip,
    /// Drags it along, through viscosity.
    NoSlip {
        /// Cells a second along the wall, towards +x or +y.
        speed: f32,
    },
}

impl Wall {
    /// The velocity along the wall half a cell outside it, from that half a cell inside.
    fn ghost(self, inside: f32) -> f32 {
        match self {
            Self::Slip => inside,
            Self::NoSlip { speed } => 2.0 * speed - inside,
        }
    }
}

/// A solid that the fluid flows around, in cells.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Obstacle {
    Circle { center: [f32; 2], radius: f32 },
    Rect { min: [f32; 2], max: [f32; 2] },
}

impl Obstacle {
    /// Whether `p` is inside, once the shape has grown by `margin`.
    pub(super) fn holds(self, p: [f32; 2], margin: f32) -> bool {
        match self {
            Self::Circle { center, radius } => {
                let (x, y, reach) = (p[0] - center[0], p[1] - center[1], radius + margin);
                x * x + y * y < reach * reach
            }
            Self::Rect { min, max } => {
                (0..2).all(|k| min[k] - margin < p[k] && p[k] < max[k] + margin)
            }
        }
    }

    /// The columns and rows of a grid of this size that it may block.
    fn near_cells(self, size: [usize; 2]) -> [Range<usize>; 2] {
        let (min, max) = match self {
            Self::Circle { center, radius } => {
                (center.map(|x| x - radius), center.map(|x| x + radius))
            }
            Self::Rect { min, max } => (min, max),
        };
        [0, 1].map(|k| (min[k] - 2.0) as usize..((max[k] + 3.0) as usize).min(size[k]))
    }

    /// The nearest place just outside, for a point inside.
    pub(super) fn expel(self, mut p: [f32; 2]) -> [f32; 2] {
        const GAP: f32 = 1e-3;
        match self {
            Self::Circle { center, radius } => {
                let (x, y) = (p[0] - center[0], p[1] - center[1]);
                let length = (x * x + y * y).sqrt();
                let [x, y] = if length > 0.0 { [x / length, y / length] } else { [0.0, -1.0] };
                [center[0] + x * (radius + GAP), center[1] + y * (radius + GAP)]
            }
            Self::Rect { min, max } => {
                let exit = [0, 1].map(|k| {
                    if p[k] - min[k] < max[k] - p[k] { min[k] - GAP } else { max[k] + GAP }
                });
                let axis = usize::from((exit[1] - p[1]).abs() < (exit[0] - p[0]).abs());
                p[axis] = exit[axis];
                p
            }
        }
    }
}

/// 1 where there is fluid and 0 elsewhere: as factors, they keep branches out of the loops.
#[derive(Clone)]
pub struct Openings {
    pub cells: Vec<f32>,
    /// Each cell's left face, and its top face.
    pub faces: [Vec<f32>; 2],
}

impl Openings {
    pub fn new(grid: Grid, obstacles: &[Obstacle]) -> Self {
        let (mut cells, mut faces) = (grid.field(), [grid.field(), grid.field()]);
        for j in 0..grid.h {
            cells[grid.at(0, j)..grid.at(grid.w, j)].fill(1.0);
        }
        for obstacle in obstacles {
            let [columns, rows] = obstacle.near_cells([grid.w, grid.h]);
            for (i, j) in rows.flat_map(|j| columns.clone().map(move |i| (i, j))) {
                // The margin makes an obstacle thinner than a cell block the flow too.
                if obstacle.holds([i as f32 + 0.5, j as f32 + 0.5], 0.5) {
                    cells[grid.at(i, j)] = 0.0;
                }
            }
        }
        for at in (0..grid.h).flat_map(|j| grid.at(0, j)..grid.at(grid.w, j)) {
            faces[0][at] = cells[at] * cells[at - 1];
            faces[1][at] = cells[at] * cells[at - grid.stride];
        }
        Self { cells, faces }
    }
}

/// Sets the ghosts of the velocity along `axis`: mirrored through the walls that it meets, and as
/// `walls` (left, right, top, bottom) say beyond those that it runs along.
pub fn fill_velocity_ghosts(grid: Grid, axis: usize, walls: &[Wall; 4], field: &mut [f32]) {
    let (steps, cells) = ([1, grid.stride], [grid.w, grid.h]);
    let (along, across) = (steps[axis], steps[1 - axis]);
    let (length, width) = (cells[axis], cells[1 - axis]);
    let (near, far) = (walls[2 - 2 * axis], walls[3 - 2 * axis]);
    for n in 1..length {
        let first = grid.at(0, 0) + n * along;
        let last = first + (width - 1) * across;
        field[first - across] = near.ghost(field[first]);
        field[last + across] = far.ghost(field[last]);
    }
    for n in 0..width + 2 {
        let first = n * across + along;
        let last = first + length * along;
        field[first - along] = -field[first + along];
        field[last + along] = -field[last - along];
    }
}
