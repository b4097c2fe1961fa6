//! Gas as a camera sees it: on a grid whose columns are the camera's rays.

use super::{
    Cells, Pool, Source, Viewport,
    cloud::Cloud,
    field::{Field, LANES, place},
};
use crate::base::{
    math::{Vec3, vec3},
    memory::Exhausted,
    rounding::nearest,
    simd::{Floats, dispatch, load, load_planes, splat},
};
use fearless_simd::{Level, f32x4, prelude::*};
use std::ops::Range;

/// Gas this far outside the frame, as a share of its side, still casts its shadow.
const BEYOND: f32 = 0.25;

/// A camera, in the cells of a source.
#[derive(Clone, Copy)]
pub struct Eye {
    /// What it looks at, and from how far. Its own place could be too far off to be exact.
    pub target: Vec3,
    pub distance: f32,
    /// Right, down and forward.
    pub axes: [Vec3; 3],
    /// Pixels that a cell spans when it is one cell ahead.
    pub focal: f32,
    /// Nothing nearer shows.
    pub near: f32,
}

/// Slice `z` is `z` cells beyond the target, and the cells at x and y of 0 lie straight ahead.
pub struct Frustum<'a> {
    source: &'a dyn Source,
    cloud: Cloud<'a>,
    heat: Field<'a>,
    eye: Eye,
    /// How far a ray leans for each cell that it is from the middle.
    lean: f32,
    bounds: Cells,
    pub viewport: Viewport,
}

impl<'a> Frustum<'a> {
    /// `None` if no gas is in the view of a frame of this `size`. `whole` is the solver's box, which
    /// keeps the grid steady as the gas grows.
    pub fn new(
        level: Level,
        pool: &'a Pool,
        source: &'a dyn Source,
        (eye, size): (Eye, [usize; 2]),
        whole: Cells,
    ) -> Result<Option<Self>, Exhausted> {
        let ([least, most], origin) = (ends(&whole), size.map(|side| 0.5 * side as f32));
        let radius = 0.5 * (most - least).length();
        let [x, y, z] = eye.axes.map(|axis| axis.dot((least + most) * 0.5 - eye.target));
        let middle = eye.distance + z;
        // Cells keep their size at the middle of the box, unless a close, wide view would so need
        // far more of them than the box has.
        let frame = origin[0].max(origin[1]) * (1.0 + 2.0 * BEYOND) / eye.focal;
        let [near, far] = [middle - radius, middle + radius].map(|depth| 1.0 / depth.max(1.0));
        let widest = frame.min(radius * near + 0.5 * x.abs().max(y.abs()) * (near - far));
        let lean = (1.0 / middle.max(radius)).max(widest / (1.25 * radius));
        let viewport = Viewport { size, origin, pitch: eye.focal * lean, lean: 1.0 / eye.focal };
        let (cloud, heat) = Cloud::new(level, pool, source)?;
        let bounds = Default::default();
        let mut frustum = Self { source, cloud, heat, eye, lean, bounds, viewport };
        frustum.bounds = frustum.find_bounds();
        Ok(Some(frustum).filter(|all| !all.bounds.iter().any(Range::is_empty)))
    }

    fn find_bounds(&self) -> Cells {
        let &Self { eye, viewport, .. } = self;
        let (mut least, mut most) = ([f32::MAX; 3], [f32::MIN; 3]);
        let corner = self.cloud.corner() - eye.target;
        for ([y, z], ends) in self.cloud.filled_rows() {
            for x in ends {
                let cell = vec3(x as f32, y as f32, z as f32);
                let [x, y, z] = eye.axes.map(|axis| axis.dot(corner + cell));
                // A cell's gas reaches as far as its neighbours' centres.
                for z in [z - 2.0, z + 2.0] {
                    let scale = 1.0 / (self.lean * (eye.distance + z).max(eye.near.max(1.0)));
                    let seen = [(x * scale, 2.0 * scale), (y * scale, 2.0 * scale), (z, 0.0)];
                    for (axis, (at, reach)) in seen.into_iter().enumerate() {
                        (least[axis], most[axis]) =
                            (least[axis].min(at - reach), most[axis].max(at + reach));
                    }
                }
            }
        }
        let [x, y] = viewport.origin.map(|half| half * (1.0 + 2.0 * BEYOND) / viewport.pitch + 1.0);
        let seen = [[-x, x], [-y, y], [eye.near.max(1.0) - eye.distance, f32::MAX]];
        [0, 1, 2].map(|axis| {
            let [low, high] = seen[axis];
            // Beyond this an `f32` cannot tell one cell from the next.
            let held = |at: f32| at.clamp(-4e6, 4e6) as i32;
            held(least[axis].max(low).floor())..held((most[axis] + 1.0).min(high).ceil())
        })
    }

    /// The smoke and the heat at sixteen places in the cloud.
    #[inline(always)]
    fn sample<S: Simd>(&self, simd: S, places: [Floats<S>; 3]) -> [Floats<S>; 2] {
        let (cloud, shape) = (&self.cloud, self.cloud.shape);
        let (mut cells, mut shares) = (places, places);
        for (axis, side) in [shape.width, shape.height, shape.depth].into_iter().enumerate() {
            // The box's faces are empty, so what is outside may be moved onto them.
            let held = places[axis].max(0.0).min(side as f32 - 1.0);
            cells[axis] = nearest(held - 0.5).min(side as f32 - 2.0);
            shares[axis] = held - cells[axis];
        }
        let whole = |cells: Floats<S>| (cells + (1 << 23) as f32).to_bits() & 0x7f_ffff;
        let starts = whole(cells[0])
            + whole(cells[2]) * shape.width as u32
            + whole(cells[1]) * shape.plane() as u32;
        let (smoke, heat, mut sides) = (&*cloud.smoke, &*self.heat, [[0.0; 4]; LANES]);
        let [down, back] = [shares[1].to_array(), shares[2].to_array()];
        for (lane, start) in starts.to_array().into_iter().enumerate() {
            let start = start as usize;
            if cloud.near[start / LANES] {
                let mut rows = [f32x4::splat(simd, 0.0); 4];
                for (row, values) in rows.iter_mut().enumerate() {
                    let at = start + row % 2 * shape.plane() + row / 2 * shape.width;
                    let (smoke, heat) = (&smoke[at..at + 2], &heat[at..at + 2]);
                    *values = [smoke[0], smoke[1], heat[0], heat[1]].simd_into(simd);
                }
                let front = rows[0] + (rows[1] - rows[0]) * down[lane];
                let behind = rows[2] + (rows[3] - rows[2]) * down[lane];
                sides[lane] = (front + (behind - front) * back[lane]).to_array();
            }
        }
        let [smoke, next_smoke, heat, next_heat] = load_planes(simd, &sides);
        [smoke + (next_smoke - smoke) * shares[0], heat + (next_heat - heat) * shares[0]]
    }
}

impl Source for Frustum<'_> {
    fn bounds(&self) -> Cells {
        self.bounds.clone()
    }

    fn row(&self, [first, y, z]: [i32; 3], smoke: &mut [f32], heat: &mut [f32]) {
        let [xs, ys, zs] = &self.bounds;
        if !(ys.contains(&y) && zs.contains(&z)) {
            smoke.fill(0.0);
            return heat.fill(0.0);
        }
        let middle = self.place(vec3(0.0, y as f32, z as f32)) - self.cloud.corner();
        let step = self.eye.axes[0] * (self.lean * (self.eye.distance + z as f32));
        let lanes =
            const { [0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.] };
        dispatch!(self.cloud.level, simd => for index in (0..smoke.len()).step_by(LANES) {
            let x = load(simd, &lanes) + (first + index as i32) as f32;
            let places = [x * step.x + middle.x, x * step.y + middle.y, x * step.z + middle.z];
            let is_seen = x.simd_ge(xs.start as f32) & x.simd_lt(xs.end as f32);
            for (values, row) in self.sample(simd, places).into_iter().zip([&mut *smoke, heat]) {
                is_seen.select(values, splat(simd, 0.0)).store_array(place(row, index));
            }
        });
    }

    fn place(&self, cell: Vec3) -> Vec3 {
        let spread = self.lean * (self.eye.distance + cell.z);
        self.eye.target + self.turn(vec3(cell.x * spread, cell.y * spread, cell.z))
    }

    fn turn(&self, direction: Vec3) -> Vec3 {
        let [right, down, forward] = self.eye.axes;
        right * direction.x + down * direction.y + forward * direction.z
    }

    fn velocity(&self, place: Vec3) -> Vec3 {
        self.source.velocity(place)
    }
}

fn ends(cells: &Cells) -> [Vec3; 2] {
    let each = |end: fn(&Range<i32>) -> i32| cells.each_ref().map(|all| end(all) as f32).into();
    [each(|all| all.start), each(|all| all.end)]
}
