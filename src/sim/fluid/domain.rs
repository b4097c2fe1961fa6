//! A scene's fluid: the solver, placed on the canvas and stirred by its jets.

use crate::{
    base::{
        color::BlendSpace,
        math::{Vec3, clamp, lerp, vec3},
        time::Time,
    },
    plan::Plan,
    scene::{self, collider::Shape},
    sim::fluid::{Config, Fluid, Obstacle, Splat, Wall},
};
use std::{ops::Range, sync::Arc};

#[derive(Clone)]
pub struct Domain {
    spec: Arc<scene::fluid::Fluid>,
    fluid: Fluid,
    space: BlendSpace,
    names: scene::SceneNames,
    corner: Vec3,
    /// Pixels a cell, along x and y.
    cell: [f32; 2],
    splats: Vec<Splat>,
    /// The dye at the start of the current tick. The solver is already at its end.
    dye_before: Vec<[f32; 4]>,
}

impl Domain {
    pub fn new(spec: Arc<scene::fluid::Fluid>, plan: &Plan) -> Self {
        let cell = [0, 1].map(|axis| spec.size[axis] / spec.cells[axis] as f32);
        let corner = spec.position.flat() - vec3(spec.size[0], spec.size[1], 0.0) * 0.5;
        let place = |point: Vec3| in_cells(point - corner, cell);
        let rect = |min: Vec3, max: Vec3| Obstacle::Rect { min: place(min), max: place(max) };
        let obstacles = spec.obstacles.iter();
        let obstacles = obstacles.filter_map(|solid| Some((&solid.0.shape, solid.0.plainly_at()?)));
        let obstacles = obstacles.flat_map(|(shape, position)| match shape {
            Shape::Box(solid) => {
                vec![rect(position - solid.size * 0.5, position + solid.size * 0.5)]
            }
            Shape::Circle(ball) => vec![Obstacle::Circle {
                center: place(position),
                radius: ball.size / 2.0 / cell[0],
            }],
            Shape::Tiles(map) => {
                let at = |column: u32, row: u32| {
                    position + vec3(column as f32, row as f32, 0.0) * map.tile_size
                };
                let runs = (0..)
                    .zip(map.runs())
                    .flat_map(|(row, runs)| runs.into_iter().map(move |run| (row, run)));
                runs.map(|(row, run)| rect(at(run.start, row), at(run.end, row + 1))).collect()
            }
            _ => Vec::new(),
        });
        let walls = &spec.walls;
        let config = Config {
            cells: spec.cells.map(|count| count as usize),
            viscosity: spec.viscosity / (cell[0] * cell[1]),
            diffusion: spec.diffusion / (cell[0] * cell[1]),
            velocity_decay: spec.drag,
            dye_decay: spec.fade,
            buoyancy: in_cells(spec.buoyancy, cell),
            vorticity: spec.vorticity,
            walls: [walls.left, walls.right, walls.top, walls.bottom].map(|wall| {
                wall.map_or(Wall::Slip, |speed| Wall::NoSlip { speed: speed / cell[0] })
            }),
            obstacles: obstacles.collect(),
        };
        Self {
            spec,
            fluid: Fluid::new(&config),
            space: plan.blend_space,
            names: plan.names.clone(),
            corner,
            cell,
            splats: Vec::new(),
            dye_before: Vec::new(),
        }
    }

    /// Takes the jets of a fluid that is otherwise the same.
    pub fn follow(&mut self, spec: Arc<scene::fluid::Fluid>, plan: &Plan) {
        (self.spec, self.names) = (spec, plan.names.clone());
    }

    /// Call before the step of a tick that will be looked at.
    pub fn remember_dye(&mut self) {
        self.dye_before = self.fluid.dye();
    }

    pub fn step(&mut self, span: &Range<Time>) {
        let seconds = (span.end - span.start).seconds_f32();
        let middle = self.names.at((span.start.seconds() + span.end.seconds()) / 2.0);
        self.splats.clear();
        for jet in &self.spec.jets {
            let open = span.start.max(jet.start)..span.end.min(jet.stop.unwrap_or(Time::NEVER));
            if open.is_empty() {
                continue;
            }
            // A press that covers part of the tick has that share of the effect.
            let share = jet
                .key
                .as_ref()
                .map_or(open.end - open.start, |key| key.0.held(&open))
                .seconds_f32()
                / seconds;
            let acceleration =
                jet.acceleration.at(middle) + jet.position.velocity(middle) * jet.stir.at(middle);
            let [r, g, b, a] =
                jet.color.as_ref().map_or([0.0; 4], |color| self.space.color(color.at(middle)));
            let dye = jet.dye.at(middle);
            self.splats.extend((share > 0.0).then(|| Splat {
                center: in_cells(jet.position.at(middle) - self.corner, self.cell),
                radius: jet.size.at(middle) / 2.0 / self.cell[0],
                acceleration: in_cells(acceleration * share, self.cell),
                dye: [r, g, b, 1.0].map(|channel| channel * a * share * dye),
            }));
        }
        self.fluid.step(seconds, &self.splats);
    }

    /// The dye, premultiplied in the blend space, `share` of the way through the tick.
    pub fn dye(&self, share: f32) -> Vec<[f32; 4]> {
        let mut dye = self.fluid.dye();
        for (after, before) in dye.as_flattened_mut().iter_mut().zip(self.dye_before.as_flattened())
        {
            *after = lerp(*before, *after, share);
        }
        dye
    }

    /// The mean velocity at which the fluid carries `point` over the next `seconds`.
    pub fn drift(&self, point: Vec3, seconds: f32) -> Vec3 {
        self.drift_to(point, seconds, |from| self.fluid.carry(from, seconds))
    }

    /// The same by the velocity of the cell that it is in.
    pub fn cell_drift(&self, point: Vec3, seconds: f32) -> Vec3 {
        self.drift_to(point, seconds, |from| {
            let velocity = self.fluid.cell_velocity(from);
            [0, 1].map(|axis| {
                clamp(
                    from[axis] + velocity[axis] * seconds,
                    0.01,
                    self.spec.cells[axis] as f32 - 0.01,
                )
            })
        })
    }

    fn drift_to(&self, point: Vec3, seconds: f32, carry: impl Fn([f32; 2]) -> [f32; 2]) -> Vec3 {
        let from = in_cells(point - self.corner, self.cell);
        // Well outside the box the air is still. Just outside is rounding, which carrying mends.
        if seconds <= 0.0
            || (0..2).any(|axis| !(-0.5..self.spec.cells[axis] as f32 + 0.5).contains(&from[axis]))
        {
            return Vec3::ZERO;
        }
        let to = carry(from);
        vec3((to[0] - from[0]) * self.cell[0], (to[1] - from[1]) * self.cell[1], 0.0)
            * (1.0 / seconds)
    }
}

fn in_cells(vector: Vec3, cell: [f32; 2]) -> [f32; 2] {
    [vector.x / cell[0], vector.y / cell[1]]
}
