//! A rough but cheap answer to the pressure equation, at every scale at once.
//!
//! Each level joins the cells of the one before in squares of four, down to a single cell, and a
//! face is as open as the mean of the two that it covers. So odd sizes and obstacles need no
//! special case. The cycle is symmetric, as conjugate gradients require of it.

use super::grid::{Grid, Row};

/// The weights of two Jacobi sweeps: the Chebyshev pair for the errors that the next level cannot
/// see, whose eigenvalues lie in 0.5 to 2.
const SWEEPS: [f32; 2] = [0.5617, 1.3895];

/// The negative Laplacian of one level, with no flow through closed faces.
#[derive(Clone)]
pub struct Laplacian {
    pub grid: Grid,
    pub faces: [Vec<f32>; 2],
    inverse_diagonal: Vec<f32>,
}

impl Laplacian {
    fn new(grid: Grid, faces: [Vec<f32>; 2]) -> Self {
        let mut inverse_diagonal = grid.field();
        for at in (0..grid.h).flat_map(|j| grid.at(0, j)..grid.at(grid.w, j)) {
            let sum = faces[0][at] + faces[0][at + 1] + faces[1][at] + faces[1][at + grid.stride];
            inverse_diagonal[at] = if sum > 0.0 { 1.0 / sum } else { 0.0 };
        }
        Self { grid, faces, inverse_diagonal }
    }

    fn coarser(&self) -> Self {
        let (fine, [x, y]) = (self.grid, &self.faces);
        let grid = Grid::new(fine.w.div_ceil(2), fine.h.div_ceil(2));
        let mut faces = [grid.field(), grid.field()];
        for (i, j) in (0..grid.h).flat_map(|j| (0..grid.w).map(move |i| (i, j))) {
            let at = fine.at(2 * i, 2 * j);
            faces[0][grid.at(i, j)] = 0.5 * (x[at] + x[at + fine.stride]);
            faces[1][grid.at(i, j)] = 0.5 * (y[at] + y[at + 1]);
        }
        Self::new(grid, faces)
    }

    /// Writes the operator's value on one row of `p`. Differences come first, because pressures
    /// can be thousands of times larger than their differences.
    #[inline(always)]
    pub fn apply(&self, row: Row, p: &[f32], out: &mut [f32]) {
        let ([x, y], here, near) = (&self.faces, row.of(p), row.around(p));
        let open = [row.of(x), row.near(x, 1, 0), row.of(y), row.near(y, 0, 1)];
        for (i, out) in out[..here.len()].iter_mut().enumerate() {
            let flow = |side: usize| open[side][i] * (here[i] - near[side][i]);
            *out = flow(0) + flow(1) + (flow(2) + flow(3));
        }
    }

    fn sweep(&self, weight: f32, source: &[f32], p: &[f32], out: &mut [f32]) {
        self.grid.rows(
            out,
            #[inline(always)]
            |row, out| {
                self.apply(row, p, out);
                let (p, source, inverse) =
                    (row.of(p), row.of(source), row.of(&self.inverse_diagonal));
                for (i, out) in out[..p.len()].iter_mut().enumerate() {
                    *out = p[i] + weight * inverse[i] * (source[i] - *out);
                }
            },
        );
    }
}

/// One grid of the hierarchy. The caller fills the finest level's `source` and reads its `answer`.
#[derive(Clone)]
pub struct Level {
    pub laplacian: Laplacian,
    pub source: Vec<f32>,
    pub answer: Vec<f32>,
    spare: Vec<f32>,
}

/// Every level, finest first.
pub fn levels(grid: Grid, faces: [Vec<f32>; 2]) -> Vec<Level> {
    let coarser = |fine: &Laplacian| (fine.grid.w * fine.grid.h > 1).then(|| fine.coarser());
    std::iter::successors(Some(Laplacian::new(grid, faces)), coarser)
        .map(|laplacian| {
            let grid = laplacian.grid;
            Level { laplacian, source: grid.field(), answer: grid.field(), spare: grid.field() }
        })
        .collect()
}

/// One V-cycle from a guess of zero.
pub fn cycle(levels: &mut [Level]) {
    // The last level is one cell, whose pressure means nothing.
    let [Level { laplacian, source, answer, spare }, rest @ ..] = levels else { return };
    let Some(coarse) = rest.first_mut() else { return };
    let (grid, coarse_grid) = (laplacian.grid, coarse.laplacian.grid);

    grid.rows(
        spare,
        #[inline(always)]
        |row, out| {
            let terms = row.of(source).iter().zip(row.of(&laplacian.inverse_diagonal));
            for (out, (source, inverse)) in out.iter_mut().zip(terms) {
                *out = SWEEPS[0] * inverse * source;
            }
        },
    );
    laplacian.sweep(SWEEPS[1], source, spare, answer);
    grid.rows(
        spare,
        #[inline(always)]
        |row, out| {
            laplacian.apply(row, answer, out);
            for (out, source) in out.iter_mut().zip(row.of(source)) {
                *out = source - *out;
            }
        },
    );
    coarse_grid.rows(
        &mut coarse.source,
        #[inline(always)]
        |row, out| {
            let pairs = |j| spare[grid.at(0, j)..].as_chunks::<2>().0;
            for ((out, a), b) in out.iter_mut().zip(pairs(2 * row.j)).zip(pairs(2 * row.j + 1)) {
                *out = a[0] + a[1] + (b[0] + b[1]);
            }
        },
    );

    cycle(rest);

    grid.rows(
        answer,
        #[inline(always)]
        |row, out| {
            let correction = &rest[0].answer[coarse_grid.at(0, row.j / 2)..];
            let (pairs, odd) = out.as_chunks_mut::<2>();
            for (pair, correction) in pairs.iter_mut().zip(correction) {
                *pair = [pair[0] + correction, pair[1] + correction];
            }
            if let [last] = odd {
                *last += correction[pairs.len()];
            }
        },
    );
    laplacian.sweep(SWEEPS[1], source, answer, spare);
    laplacian.sweep(SWEEPS[0], source, spare, answer);
}
