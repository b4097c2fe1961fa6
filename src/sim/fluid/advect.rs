//! Carries a field along the flow.
//!
//! Stam's step looks back along the velocity and interpolates, which is stable at any step but
//! blurs. MacCormack's correction (Selle et al. 2008) carries the result back again, and removes
//! nearly half of the round trip's error. Clamping to the values that were interpolated keeps Stam's
//! bound.

use super::grid::{Grid, Row, tidy};
use crate::base::{
    math::{clamp, larger, smaller},
    rounding::nearest_u32,
};
use std::array::from_fn;

/// Places worked out at once, in vectors, before their values are looked up one by one.
const BLOCK: usize = 64;

/// The share of the round trip's error that is removed. The full half leaves nothing to damp
/// ripples a cell wide, which then comb the edges of slow dye.
const CORRECTION: f32 = 0.44;

/// Where in its cell a field's value lies.
#[derive(Clone, Copy)]
pub enum Site {
    LeftFace,
    TopFace,
    Center,
}

/// One step of flow, as a field at one site sees it.
#[derive(Clone, Copy)]
pub struct Advection<'a> {
    pub grid: Grid,
    pub velocity: &'a [Vec<f32>; 2],
    pub site: Site,
    /// 1 where the field has a value, 0 where it is held at zero.
    pub open: &'a [f32],
    pub dt: f32,
    /// The share of the field that outlasts the step.
    pub keep: f32,
}

/// For a block of values, the squares of the grid that they come from and where in them.
struct Sources {
    corner: [u32; BLOCK],
    x: [f32; BLOCK],
    y: [f32; BLOCK],
}

impl Sources {
    const EMPTY: Self = Self { corner: [0; BLOCK], x: [0.0; BLOCK], y: [0.0; BLOCK] };

    #[inline(always)]
    fn corners<T: Copy>(&self, n: usize, field: &[T], stride: usize) -> [T; 4] {
        let square = &field[self.corner[n] as usize..][..stride + 2];
        [square[0], square[1], square[stride], square[stride + 1]]
    }

    #[inline(always)]
    fn sample<const N: usize>(&self, n: usize, field: &[[f32; N]], stride: usize) -> [f32; N] {
        let [a, b, c, d] = self.corners(n, field, stride);
        from_fn(|k| {
            let (top, bottom) =
                (a[k] + (b[k] - a[k]) * self.x[n], c[k] + (d[k] - c[k]) * self.x[n]);
            top + (bottom - top) * self.y[n]
        })
    }
}

impl Advection<'_> {
    /// Writes `field`, one step on, to `out`. Nothing outside the box is given any weight.
    pub fn carry<const N: usize>(
        self,
        field: &[[f32; N]],
        blurred: &mut [[f32; N]],
        out: &mut [[f32; N]],
    ) {
        let stride = self.grid.stride;
        self.grid.costly_rows(
            blurred,
            #[inline(always)]
            |row, out| {
                let mut back = Sources::EMPTY;
                for (first, out) in (0..).step_by(BLOCK).zip(out.chunks_mut(BLOCK)) {
                    self.trace(row, first, -self.dt, &mut back);
                    let open = &row.of(self.open)[first..];
                    for (n, (out, open)) in out.iter_mut().zip(open).enumerate() {
                        let value = back.sample(n, field, stride);
                        *out = from_fn(|k| value[k] * open);
                    }
                }
            },
        );
        let blurred = &*blurred;
        self.grid.costly_rows(
            out,
            #[inline(always)]
            |row, out| {
                let (mut back, mut forth) = (Sources::EMPTY, Sources::EMPTY);
                for (first, out) in (0..).step_by(BLOCK).zip(out.chunks_mut(BLOCK)) {
                    self.trace(row, first, -self.dt, &mut back);
                    self.trace(row, first, self.dt, &mut forth);
                    let here = row.of(field)[first..].iter().zip(&row.of(blurred)[first..]);
                    let here = here.zip(&row.of(self.open)[first..]);
                    for (n, (out, ((old, new), open))) in out.iter_mut().zip(here).enumerate() {
                        let returned = forth.sample(n, blurred, stride);
                        let [a, b, c, d] = back.corners(n, field, stride);
                        *out = from_fn(|k| {
                            let least = smaller(smaller(a[k], b[k]), smaller(c[k], d[k]));
                            let most = larger(larger(a[k], b[k]), larger(c[k], d[k]));
                            let sharp = new[k] + CORRECTION * (old[k] - returned[k]);
                            clamp(sharp, least, most) * (open * self.keep)
                        });
                    }
                }
                for value in out.as_flattened_mut() {
                    *value = tidy(*value);
                }
            },
        );
    }

    /// Finds where the flow takes the block of `row` from cell `first` in the time `dt`.
    #[inline(always)]
    fn trace(self, row: Row, first: usize, dt: f32, sources: &mut Sources) {
        let Grid { w, h, stride } = self.grid;
        let count = BLOCK.min(w - first);
        let [u, v] = self.velocity;
        // The four faces whose mean is the velocity at the site, and the last place with a value.
        let (us, vs, last) = match self.site {
            Site::LeftFace => ([(0, 0); 4], [(-1, 0), (0, 0), (-1, 1), (0, 1)], [w, h - 1]),
            Site::TopFace => ([(0, -1), (1, -1), (0, 0), (1, 0)], [(0, 0); 4], [w - 1, h]),
            Site::Center => {
                ([(0, 0), (1, 0), (0, 0), (1, 0)], [(0, 0), (0, 1), (0, 0), (0, 1)], [w - 1, h - 1])
            }
        };
        let (us, vs) = (faces(row, u, us, first, count), faces(row, v, vs, first, count));
        let (quarter, last) = (0.25 * dt, [last[0] as f32, last[1] as f32]);
        for n in 0..count {
            let dx = (us[0][n] + us[1][n] + (us[2][n] + us[3][n])) * quarter;
            let dy = (vs[0][n] + vs[1][n] + (vs[2][n] + vs[3][n])) * quarter;
            let x = clamp((first as i32 + n as i32) as f32 + dx, 0.0, last[0]);
            let y = clamp(row.j as f32 + dy, 0.0, last[1]);
            let (left, top) = (x.floor(), y.floor());
            sources.corner[n] = (nearest_u32(top) + 1)
                .wrapping_mul(stride as u32)
                .wrapping_add(nearest_u32(left) + 1);
            sources.x[n] = x - left;
            sources.y[n] = y - top;
        }
    }
}

#[inline(always)]
fn faces(
    row: Row,
    field: &[f32],
    [a, b, c, d]: [(isize, isize); 4],
    first: usize,
    count: usize,
) -> [&[f32]; 4] {
    [
        &row.near(field, a.0, a.1)[first..][..count],
        &row.near(field, b.0, b.1)[first..][..count],
        &row.near(field, c.0, c.1)[first..][..count],
        &row.near(field, d.0, d.1)[first..][..count],
    ]
}
