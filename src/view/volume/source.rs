//! The simulation's gas, as the marcher reads it.

use crate::{
    base::{
        math::{Vec3, vec3},
        time::Time,
    },
    scene::gas::Grid,
    sim::gas::{Cloud, Gas, HEAT, SMOKE, Velocity},
    view::lens::Lens,
    volume::{Cells, Eye, Source},
};
use std::sync::Arc;

pub struct GasSource {
    cloud: Cloud,
    velocity: Arc<Velocity>,
    grid: Grid,
    bounds: Cells,
}

impl GasSource {
    /// `None` if the box is empty.
    pub fn new(gas: &Gas, grid: Grid, time: Time) -> Option<Self> {
        let cloud = gas.cloud(time);
        let bounds = cloud.bounds()?.map(|cells| cells.start as i32..cells.end as i32);
        Some(Self { cloud, velocity: gas.velocity(), grid, bounds })
    }

    pub fn whole(&self) -> Cells {
        self.grid.cells.map(|count| 0..count as i32)
    }

    /// Where a place in the grid is in the scene.
    pub fn point(&self, place: Vec3) -> Vec3 {
        self.grid.corner + (place + vec3(0.5, 0.5, 0.5)) * self.grid.cell
    }

    /// The camera in the grid, for a frame at `scale`.
    pub fn eye(&self, lens: &Lens, scale: f32) -> Eye {
        let (eye, per_pixel) = (lens.eye(), 1.0 / self.grid.cell);
        Eye {
            target: (eye.target - self.point(Vec3::ZERO)) * per_pixel,
            distance: eye.distance * per_pixel,
            axes: eye.axes,
            focal: eye.focal * scale,
            near: eye.near * per_pixel,
        }
    }
}

impl Source for GasSource {
    fn bounds(&self) -> Cells {
        self.bounds.clone()
    }

    fn row(&self, [first, y, z]: [i32; 3], smoke: &mut [f32], heat: &mut [f32]) {
        smoke.fill(0.0);
        heat.fill(0.0);
        let (Ok(y), Ok(z)) = (y.try_into(), z.try_into()) else { return };
        let row = self.cloud.row(y, z);
        for (index, block) in (row.first as i32..).zip(row.blocks) {
            let width = block.0[SMOKE].len() as i32;
            let start = index * width - first;
            let [from, to] = [start.max(0), (start + width).min(smoke.len() as i32)];
            if from < to {
                let own = (from - start) as usize..(to - start) as usize;
                smoke[from as usize..to as usize].copy_from_slice(&block.0[SMOKE][own.clone()]);
                heat[from as usize..to as usize].copy_from_slice(&block.0[HEAT][own]);
            }
        }
    }

    fn velocity(&self, place: Vec3) -> Vec3 {
        self.velocity.at(self.point(place)) * (1.0 / self.grid.cell)
    }
}
