//! Fields that push particles, and flows that carry them. Each has its keys and its arithmetic in
//! one file, and one line here.

use super::{
    AtTick,
    context::Context,
    document::{Checked, Node},
    setting::{Location, PerTick, Site},
};
use crate::formula::{Number, Vector};

macro_rules! forces {
    ($($(#[doc = $help:literal])* $file:ident::$name:ident = $word:literal,)*) => {
        $(mod $file;)*

        variants! {
            /// The kind of field.
            pub enum Force by "type" {
                $($(#[doc = $help])* $name($file::$name) = $word,)*
            }
        }

        impl Force {
            pub fn field(&self) -> &dyn Field {
                match self {
                    $(Self::$name(field) => field,)*
                }
            }
        }
    };
}

forces! {
    /// An acceleration that may change over time.
    acceleration::Acceleration = "acceleration",
    /// A pull towards a point, or with a negative strength a push.
    attractor::Attractor = "attractor",
    /// A flow of any velocity: the same everywhere, or a formula of the position.
    wind::Wind = "wind",
    /// A flow round an axis.
    vortex::Vortex = "vortex",
    /// A swirling flow that neither gathers nor thins particles: curl noise.
    noise::Noise = "noise",
    /// A fluid's flow.
    fluid::Fluid = "fluid",
    /// A gas's flow.
    gas::Gas = "gas",
    /// The layer's particles fly together, and keep their spacing.
    flock::Flock = "flock",
    /// The layer's particles pull each other, as stars do.
    n_body::NBody = "n_body",
}

pub use flock::Flockmates;
pub use n_body::Softening;

impl Force {
    /// Whether it comes from the layer's own particles.
    pub fn is_mutual(&self) -> bool {
        matches!(self, Self::Flock(_) | Self::NBody(_))
    }
}

pub trait Field {
    /// What it does to a particle there.
    fn effect<'g>(&self, site: &dyn Site<'g>) -> Effect<'g>;
}

pub enum Effect<'g> {
    Acceleration(Vector<'g>),
    Flow {
        velocity: Vector<'g>,
        grip: Option<Number<'g>>,
    },
    /// A way through the tick that a solver has found, which `carry` brings to the solver's end.
    Solved {
        acceleration: Vector<'g>,
        carry: Vector<'g>,
    },
}

table! {
    /// What every flow has.
    pub struct Flow {
        /// How fast particles take on the flow's velocity, per second. Without it they are carried
        /// at once, on top of their own motion.
        grip: Option<PerTick<f32>> [0, BIG],
    }
}

impl Flow {
    fn of<'g>(&self, velocity: Vector<'g>, site: &dyn Site<'g>) -> Effect<'g> {
        Effect::Flow { velocity, grip: self.grip.as_ref().map(|grip| site.number(grip)) }
    }
}

table! {
    /// The point that a field is centred on.
    pub struct Centre {
        /// The field's centre. The default is the canvas centre.
        position: Location<AtTick, true> => "[0, 0]",
    }
    check complete
}

impl Centre {
    fn complete(mut self, node: &Node, context: &Context) -> Checked<Self> {
        if !node.has("position") {
            self.position.value.set(context.canvas * 0.5);
        }
        Ok(self)
    }

    fn at<'g>(&self, site: &dyn Site<'g>) -> Vector<'g> {
        site.vector(&self.position.value)
    }
}
