//! Gases, which burn and smoke, and what particles feed them.

use super::{
    Duration, Name, Spec,
    collider::Shape,
    context::{ColliderRef, Context, GasRef},
    document::{Checked, Node},
    force::Force,
    known::Formulas,
    setting::PerTick,
    single::Population,
};
use crate::base::{limits, math::Vec3};

/// The fewest cells along a side.
const LEAST_CELLS: usize = 8;

table! {
    /// Fire and smoke in a box of air.
    pub struct Gas {
        /// The centre of the box. The default is the canvas centre.
        position: Vec3 => "[0, 0]",
        /// The width, height and depth of the box. The default is the canvas, and the default depth
        /// is the lesser of the other two.
        size: Vec3 [0, BIG] => "[1, 1]",
        /// Cells along the longest side. Twice as many give finer detail for 8 to 16 times the work.
        cells: u32 [16, limits::GAS_CELLS] = "128",
        /// Makes the bottom of the box solid ground. Smoke fades out before every other side.
        floor: bool = "false",
        /// Seconds in which nine tenths of the fuel burns.
        burn_time: f32 [0.01, 1000] = "0.7",
        /// How much smoke burning leaves. At 0 the flame is clean.
        soot: f32 [0, 100] = "1",
        /// How much burning swells the gas, which makes a fireball billow.
        expansion: f32 [0, 10] = "1",
        /// Multiplies how fast heat is lost. More gives shorter flames.
        cooling: f32 [0, 1000] = "1",
        /// The rate at which smoke fades, per second.
        fade: f32 [0, 1000] = "0.5",
        /// The acceleration of gas at a heat of 1. The default is upward, at twice the longest
        /// side.
        buoyancy: Vec3 => "[0, 0]",
        /// The rate at which motion decays, per second.
        drag: f32 [0, 1000] = "1",
        /// How wild it is. At 0 it is smooth.
        turbulence: f32 [0, 10] = "1",
        /// The width of the largest swirls. The default is an eighth of the longest side.
        turbulence_size: f32 [0.001, BIG] => "1",
        /// Colliders that the gas flows round. One that moves pushes it.
        obstacles: Vec<ColliderRef>,
        /// Fields, as a layer has: acceleration, attractor, wind, vortex and noise. A flow moves all the air,
        /// and an acceleration only smoke and fire.
        forces as "force": Vec<Force>,
        ..formulas: Formulas,
    }
    check check
}

/// Where a gas's cells are. They are cubes, and there is an even number along each axis.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    /// The left, top and front of the first cell.
    pub corner: Vec3,
    /// The side of a cell, in pixels.
    pub cell: f32,
    pub cells: [usize; 3],
}

impl Grid {
    /// The longest side, in pixels.
    pub fn longest(&self) -> f32 {
        self.cells.into_iter().max().unwrap_or(0) as f32 * self.cell
    }
}

impl Gas {
    fn check(mut self, node: &Node, context: &Context) -> Checked<Self> {
        if !node.has("position") {
            self.position = context.canvas * 0.5;
        }
        if !node.has("size") {
            self.size = context.canvas;
        }
        if self.size.z == 0.0 {
            self.size.z = self.size.x.min(self.size.y);
        }
        if self.size.to_array().into_iter().any(|side| side < 1.0) {
            return node
                .nearest("size")
                .at
                .mistake("each side of a gas's `size` must be at least 1");
        }
        let longest = self.grid().longest();
        if !node.has("buoyancy") {
            self.buoyancy.y = -2.0 * longest;
        }
        if !node.has("turbulence_size") {
            self.turbulence_size = longest / 8.0;
        }
        if self.obstacles.iter().any(|solid| matches!(solid.0.shape, Shape::Point(_))) {
            return node
                .nearest("obstacles")
                .at
                .mistake("a point has no surface to stop a gas; use a circle");
        }
        self.check_forces(node.nearest("force"))?;
        Ok(self)
    }

    fn check_forces(&self, node: &Node) -> Checked<()> {
        for (index, force) in self.forces.iter().enumerate() {
            use Force::{Acceleration, Attractor, Noise, Vortex, Wind};
            if !matches!(force, Acceleration(_) | Attractor(_) | Wind(_) | Vortex(_) | Noise(_)) {
                return node.items().get(index).unwrap_or(node).nearest("type").at.mistake(
                    "this force is for particles; a gas takes acceleration, attractor, wind, vortex \
                     and noise",
                );
            }
        }
        let is_known = |name| {
            matches!(
                name,
                Name::Time | Name::Phase | Name::Track(..) | Name::Signal(..) | Name::Position(_)
            )
        };
        match self.formulas.first_reading(|name| !is_known(name)) {
            Some(formula) => formula.mistake(
                "a gas's force has no particle; besides the constants, the known names are time, \
                 phase, track, signal, position, x, y, z",
            ),
            None => Ok(()),
        }
    }

    /// The box, rounded to whole cells about its centre. A floor stays where it was put.
    pub fn grid(&self) -> Grid {
        let sides = self.size.to_array();
        let cell = sides.into_iter().fold(0.0, f32::max) / self.cells.next_multiple_of(2) as f32;
        let cells = sides.map(|side| (2 * (side / cell / 2.0).round() as usize).max(LEAST_CELLS));
        let size = Vec3::from(cells.map(|count| count as f32 * cell));
        let mut corner = self.position - size * 0.5;
        if self.floor {
            corner.y = self.position.y + self.size.y * 0.5 - size.y;
        }
        Grid { corner, cell, cells }
    }
}

table! {
    /// What each particle gives a gas. It raises the gas to these levels, and never lowers it.
    pub struct Feed {
        /// The gas that is fed.
        gas: GasRef,
        /// The diameter of the rough ball that a particle fills.
        size: PerTick<f32> [0, BIG] = "16",
        /// Fuel burns into heat and smoke, and swells as it does.
        fuel: PerTick<f32> [0, 10] = "1",
        /// Heat rises and glows; 1 is a bright flame.
        heat: PerTick<f32> [0, 10] = "1",
        /// 1 is thick smoke, and 0.05 a haze.
        smoke: PerTick<f32> [0, 10] = "0",
        /// How fast the gas in the ball takes on the particle's velocity, per second.
        grip: PerTick<f32> [0, BIG] = "10",
    }
}

impl Spec {
    /// With `duration = "auto"`, every gas must clear.
    pub(super) fn check_gases(&self, root: &Node) -> Checked<()> {
        let feeding = self.particle_layers().filter(|_| self.duration == Duration::Auto);
        for (index, layer) in feeding {
            let Some(feed) = &layer.feed else { continue };
            let (name, gas) = self.gases.0.get_index(feed.gas.0).expect("a reference was resolved");
            let fix = "or give `duration` in seconds";
            if matches!(layer.population, Population::Lasting) {
                return root.list("layer")[index].nearest("feed").at.mistake(format!(
                    "this particle never stops feeding, so \"auto\" has no end; give it a `life`, {fix}"
                ));
            }
            for (key, rate) in [("fade", gas.fade), ("cooling", gas.cooling)] {
                if rate == 0.0 {
                    return root.nearest("gas").get(name).unwrap_or(root).nearest(key).at.mistake(format!(
                        "gas `{name}` may never clear, so \"auto\" has no end; raise its `{key}`, {fix}"
                    ));
                }
            }
        }
        Ok(())
    }
}
