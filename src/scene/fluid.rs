//! Fluids and what stirs them.

use super::{
    collider::Shape,
    computed::Computed,
    context::{ColliderRef, Context, KeyRef},
    curve::Animated,
    document::{Checked, Node},
    moment::SceneTick,
    track::Position,
};
use crate::base::{color::Srgba, limits, math::Vec3, time::Time};

table! {
    /// A 2D fluid in a closed box.
    pub struct Fluid {
        /// The centre of the box. The default is the canvas centre.
        position: Vec3 => "[0, 0]",
        /// The width and height of the box. The default is the canvas.
        size: [f32; 2] [1, BIG] => "[1, 1]",
        /// Columns and rows of the grid, whose cells are square. The default has 96 along the
        /// longer side.
        cells: [u32; 2] [4, limits::FLUID_CELLS] => "[4, 4]",
        /// How fast motion spreads, in pixels squared a second.
        viscosity: f32 [0, BIG] = "0",
        /// How fast dye spreads, in pixels squared a second.
        diffusion: f32 [0, BIG] = "0",
        /// The rate at which motion decays, per second.
        drag: f32 [0, 1000] = "0",
        /// The rate at which dye fades, per second.
        fade: f32 [0, 1000] = "0",
        /// The acceleration of fluid that is full of dye; [0, -100] rises.
        buoyancy: Vec3 = "[0, 0]",
        /// Vorticity confinement, which keeps small swirls alive.
        vorticity: f32 [0, 1000] = "0",
        /// Makes walls grip the fluid, and move. Along a wall that is left out, the fluid slips.
        walls: Walls = "{}",
        /// Boxes, circles and tile maps that the fluid flows round.
        obstacles: Vec<ColliderRef>,
        /// What pushes the fluid and adds dye.
        jets as "jet": Vec<Jet>,
    }
    check check
}

impl Fluid {
    fn check(mut self, node: &Node, context: &Context) -> Checked<Self> {
        if !node.has("position") {
            self.position = context.canvas * 0.5;
        }
        if !node.has("size") {
            self.size = [context.canvas.x, context.canvas.y];
        }
        let [width, height] = self.size;
        if !node.has("cells") {
            self.cells =
                self.size.map(|side| ((side / width.max(height) * 96.0).round() as u32).max(4));
        } else {
            let rows = self.cells[0] as f32 * height / width;
            if (self.cells[1] as f32 - rows).abs() > 1.0 {
                return node.nearest("cells").at.mistake(format!(
                    "cells must be square; a box of {width}x{height} with {} columns has {} rows",
                    self.cells[0],
                    rows.round()
                ));
            }
        }
        if self.obstacles.iter().any(|solid| {
            matches!(solid.0.shape, Shape::Plane(_) | Shape::Point(_))
                || solid.0.plainly_at().is_none()
        }) {
            return node.nearest("obstacles").at.mistake(
                "a fluid's obstacles are boxes, circles and tile maps, solid, upright and still",
            );
        }
        Ok(self)
    }
}

table! {
    /// The walls that grip a fluid.
    pub struct Walls {
        /// The left wall's speed downward, in pixels a second.
        left: Option<f32>,
        /// The right wall's speed downward.
        right: Option<f32>,
        /// The top wall's speed to the right.
        top: Option<f32>,
        /// The bottom wall's speed to the right.
        bottom: Option<f32>,
    }
}

/// A value that is worked out for each tick.
type Ticked<T> = Computed<Animated<T>, SceneTick>;

table! {
    /// A soft round patch that pushes a fluid and dyes it.
    pub struct Jet {
        /// The diameter.
        size: Ticked<f32> [0.001, BIG] = "40",
        /// Pixels a second squared, at the centre.
        acceleration: Ticked<Vec3> = "[0, 0]",
        /// Adds the jet's own velocity, times this, to the acceleration, so that moving it stirs.
        stir: Ticked<f32> [-1000, 1000] = "0",
        /// The colour of the dye. Without it there is none.
        color: Option<Ticked<Srgba>>,
        /// The density of dye added a second, at the centre.
        #[needs(color)]
        dye: Ticked<f32> [0, 10_000] = "5",
        /// Works only while this key is held.
        key: Option<KeyRef>,
        /// The scene time at which the jet begins.
        start: Time = "0",
        /// The scene time at which it ends. The default is never.
        stop: Option<Time>,
        /// The jet's centre. The default is the canvas centre.
        position: Computed<Position, SceneTick>,
    }
    check check
}

impl Jet {
    fn check(mut self, node: &Node, context: &Context) -> Checked<Self> {
        match node.get("position") {
            Some(written) => written
                .forbid(&["min", "max", "one_of"], "here, since nothing is drawn at random")?,
            None => self.position = Computed::Given(Position::fixed(context.canvas * 0.5)),
        }
        Ok(self)
    }

    pub fn moves(&self) -> bool {
        self.position.given().is_none_or(|at| at.track.is_some() || at.path.steady().is_none())
    }

    /// The most dye that it ever adds a second.
    pub fn most_dye(&self) -> f64 {
        match &self.dye {
            Computed::Given(dye) => dye.span_by(|&dye| (dye.into(), dye.into())).1,
            Computed::Formula(formula, _) => formula.span().1,
        }
    }
}
