//! Fields that push particles, and flows that carry them.

use super::{
    area::unit,
    context::{Context, FluidRef},
    curve::Animated,
    document::{Checked, Node},
    track::Position,
};
use crate::base::math::Vec3;

variants! {
    /// The kind of field.
    pub enum Force by "type" {
        /// An acceleration that may change over time.
        Acceleration(Acceleration) = "acceleration",
        /// A pull towards a point, or with a negative strength a push.
        Attractor(Attractor) = "attractor",
        /// A flow that is the same everywhere.
        Wind(Wind) = "wind",
        /// A flow round an axis.
        Vortex(Vortex) = "vortex",
        /// A swirling flow that neither gathers nor thins particles: curl noise.
        Noise(Noise) = "noise",
        /// A fluid's flow.
        Fluid(Current) = "fluid",
    }
}

table! {
    /// An acceleration over time.
    pub struct Acceleration {
        /// Pixels a second squared.
        acceleration: Animated<Vec3>,
    }
}

table! {
    /// What every flow has.
    pub struct Flow {
        /// How fast particles take on the flow's velocity, per second. Without it they are carried
        /// at once, on top of their own motion.
        grip: Option<f32> [0, BIG],
    }
}

table! {
    /// The point that a field is centred on.
    pub struct Centre {
        /// The field's centre. The default is the canvas centre.
        position: Position,
    }
    check complete
}

impl Centre {
    fn complete(self, node: &Node, context: &Context) -> Checked<Self> {
        let Some(written) = node.get("position") else {
            return Ok(Self { position: Position::fixed(context.canvas * 0.5) });
        };
        written.forbid(&["min", "max", "one_of"], "here, since nothing is drawn at random")?;
        Ok(self)
    }

    pub fn at(&self, seconds: f64) -> Vec3 {
        self.position.path.middle(seconds)
    }
}

table! {
    /// A pull towards a point.
    pub struct Attractor {
        /// Pixels a second squared, near the centre.
        strength: Animated<f32>,
        /// The distance at which the pull has halved; beyond, it falls with the distance squared.
        /// Without it the pull is the same everywhere.
        radius: Option<f32> [0.001, BIG],
        ..centre: Centre,
    }
}

table! {
    /// Moving air.
    pub struct Wind {
        /// The wind's velocity, in pixels a second.
        velocity: Animated<Vec3>,
        ..flow: Flow,
    }
}

table! {
    /// A whirl.
    pub struct Vortex {
        /// Pixels a second round the axis, well outside the core. Positive is clockwise on screen.
        speed: Animated<f32>,
        /// The radius of the core, which turns as one piece.
        radius: f32 [0.001, BIG] = "50",
        /// The line that it turns about.
        axis: Vec3 = "[0, 0, 1]",
        ..centre: Centre,
        ..flow: Flow,
    }
    check check
}

impl Vortex {
    fn check(self, node: &Node, _: &Context) -> Checked<Self> {
        Ok(Self { axis: unit(self.axis, node.nearest("axis"))?, ..self })
    }
}

table! {
    /// Curl noise.
    pub struct Noise {
        /// The flow's typical speed, in pixels a second.
        speed: Animated<f32> = "40",
        /// The width of the largest swirls, in pixels.
        size: f32 [0.01, BIG] = "100",
        /// How many times the swirls halve in size.
        octaves: f32 [0, 8] = "2",
        /// How often a second the pattern changes.
        rate: f64 [0, 1000] = "0.3",
        /// Swirls in depth too.
        in_3d: bool = "false",
        /// Chooses the pattern. Layers whose noise has the same seed swirl together.
        seed: u64 [0, u64::MAX] = "0",
        ..flow: Flow,
    }
}

table! {
    /// A fluid's velocity.
    pub struct Current {
        /// The fluid that carries the particles.
        fluid: FluidRef,
        /// Blends the velocity of nearby cells. Turned off, a particle takes that of its own cell.
        smooth: bool = "true",
        ..flow: Flow,
    }
}
