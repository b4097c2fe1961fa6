//! Matter: what makes the particles of one or more layers act on each other.

pub mod grains;
pub mod lattice;
pub mod liquid;

use super::{
    area::{AreaShape, Disc},
    collider::Response,
    context::Context,
    document::{Checked, Node},
    kind::{Bounds, Kind},
    particles::Particles,
    read::{Named, Read},
    setting::{PerBirth, Varying},
    value::Random,
};
use grains::Grains;
use lattice::Lattice;
use liquid::Liquid;

/// The address of the draw that a body's size and its default drawn size share.
const SIZE: &str = "matter.size";

variants! {
    /// What the particles make up together, in the plane of x and y.
    pub enum Matter by "type" {
        /// A liquid, which splashes and keeps its volume.
        Liquid(Liquid) = "liquid",
        /// Sand or balls, which stack and heap.
        Grains(Grains) = "grains",
    }
}

impl Matter {
    /// A body's diameter.
    pub fn size(&self) -> Random<f32> {
        match self {
            Self::Liquid(liquid) => Random::Constant(liquid.spacing),
            Self::Grains(grains) => grains.size.clone(),
        }
    }

    /// The default of `draw.size`.
    fn drawn_size(&self) -> Random<f32> {
        match self {
            Self::Liquid(liquid) => Random::Constant(liquid.drawn_size()),
            Self::Grains(grains) => grains.size.clone(),
        }
    }

    /// The default of `collide.radius`.
    pub fn radius(&self) -> f32 {
        match self {
            Self::Liquid(liquid) => liquid.spacing / 2.0,
            Self::Grains(grains) => grains.radius(),
        }
    }
}

/// The scene's matters. Reading them makes their names known.
#[derive(Clone, Debug)]
pub struct Matters(pub Named<Matter>);

impl Read for Matters {
    fn read(node: &Node, bounds: Bounds, context: &mut Context) -> Checked<Self> {
        context.matters = Read::read(node, bounds, context)?;
        Ok(Self(context.matters.clone()))
    }

    fn kind(bounds: Bounds) -> Kind {
        Named::<Matter>::kind(bounds)
    }
}

impl Particles {
    /// The diameter that each particle has in its matter.
    pub fn body_size(matter: &Matter) -> PerBirth<f32> {
        Varying::drawn(matter.size(), SIZE)
    }

    /// Fills in the defaults that come from the layer's matter, and refuses what matter cannot do.
    pub(super) fn join_matter(&mut self, node: &Node, context: &Context) -> Checked<()> {
        let Some(matter) = self.matter.as_ref().map(|matter| &context.matters.0[matter.0]) else {
            return match self.emit.fill {
                true => node.nearest("emit.fill").at.mistake(
                    "`fill` needs the layer's `matter`, which says how far apart particles are; \
                     without one, use `burst` and an area of shape \"grid\"",
                ),
                false => Ok(()),
            };
        };
        if let Some(burst) = self.emit.burst.as_mut().filter(|_| self.emit.fill) {
            let spacing = matter.size().extremes().fold(0.0, f32::max);
            self.lattice = Lattice::new(&self.area.shape, spacing, node.nearest("emit.fill"))?;
            burst.set(self.lattice.0.len() as u32);
        }
        // Grains do not roll, so a stream from one point would stack into a needle.
        if matches!(matter, Matter::Grains(_)) && self.emit.rate.is_some() && !node.has("area") {
            let size = Varying::drawn(Random::Constant(6.0 * matter.radius()), "area.size");
            self.area.shape = AreaShape::Disc(Disc { size });
        }
        if !node.get("draw").is_some_and(|draw| draw.has("size"))
            && self.draw.shape.pieces().is_none()
        {
            self.draw.size = Varying::drawn(matter.drawn_size(), SIZE);
        }
        for (rule, node) in self.collide.iter_mut().zip(node.list("collide")) {
            if !node.has("radius") {
                rule.radius = matter.radius();
            }
            // Drops would skip like balls.
            if let (Matter::Liquid(_), Response::Bounce(bounce)) = (matter, &mut rule.response)
                && !node.has("restitution")
            {
                bounce.restitution = 0.0;
            }
            if let (Matter::Grains(grains), Response::Bounce(bounce)) = (matter, &mut rule.response)
                && !node.has("friction")
            {
                bounce.friction = grains.friction;
            }
            if rule.chance < 1.0 && !matches!(rule.response, Response::Die | Response::Stop) {
                return node.nearest("chance").at.mistake(
                    "a wall holds all of a matter or none of it; remove `chance`, or give the rule \
                     the response \"die\" or \"stop\"",
                );
            }
        }
        Ok(())
    }
}
