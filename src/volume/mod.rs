//! Smoke and heat on a grid into light, by marching rays. Knows nothing of scenes or of the solver.
//!
//! The grid faces the viewer, so that every ray runs along z: a camera's is made by a [`Frustum`].
//! A picture then takes four steps:
//!
//! 1. `cloud` copies the part of a [`Source`] that holds anything, and notes which cells do.
//!    `fire` turns its heat into a level on the fire's ramp.
//! 2. `light` sweeps the sun and the sky through it, and `glow` spreads the fire's own light.
//! 3. `detail` lays out billows smaller than the solver's, which the flow carries.
//! 4. `march` follows four by four rays at once, and `shade` says what each step adds to them.
//!
//! Every vector has sixteen lanes on every CPU, so work that is skipped for a whole vector is
//! skipped on all machines alike.

mod cloud;
mod coding;
mod detail;
mod field;
mod fire;
mod frustum;
mod glow;
mod light;
mod look;
mod march;
mod nodes;
mod rays;
mod shade;
mod slab;
#[cfg(test)]
mod tests;
mod window;

pub use cloud::{Cells, Source};
pub use field::Pool;
pub use frustum::{Eye, Frustum};
pub use look::{Look, Rgb};
pub use slab::{Channel, Slab, Viewport};

use crate::base::{
    math::{Vec3, vec3},
    memory::Exhausted,
};
use cloud::Cloud;
use detail::Detail;
use fearless_simd::Level;
use field::Field;
use nodes::Nodes;

/// A cloud with all that its rays read.
pub struct Lit<'a> {
    cloud: Cloud<'a>,
    look: &'a Look,
    /// Its level, if anything burns.
    fire: Option<Field<'a>>,
    /// `None` beside maps, which stand in for it.
    sun: Option<Field<'a>>,
    sky: Field<'a>,
    /// On the coarse grid.
    glow: Field<'a>,
    detail: Option<Detail<'a>>,
    maps: Option<Maps<'a>>,
}

/// What only the passes read.
struct Maps<'a> {
    /// From the right, the top, the back, the left, the bottom and the front.
    six_way: Vec<Field<'a>>,
    /// The way in which the gas thins.
    outward: [Field<'a>; 3],
    /// On the coarse grid.
    velocity: [Field<'a>; 3],
}

impl<'a> Lit<'a> {
    /// `seconds` is the time that the detail moves with. With `has_maps`, its slabs have every
    /// [`Channel`], and their colour lacks the sun.
    pub fn new(
        level: Level,
        pool: &'a Pool,
        source: &dyn Source,
        look: &'a Look,
        seconds: f64,
        has_maps: bool,
    ) -> Result<Self, Exhausted> {
        let (mut cloud, heat) = Cloud::new(level, pool, source)?;
        let burns = look.fierceness > 0.0 && cloud.hot.iter().any(|&bits| bits != 0);
        let fire = burns.then(|| fire::kindle(&mut cloud, &heat)).transpose()?;
        drop(heat);
        let (shadow, flames) = (look.shadow(), fire.as_deref());
        let moving = || {
            if !has_maps && look.detail == 0.0 {
                return Ok((None, None));
            }
            let nodes = Nodes::new(&cloud);
            let velocity = nodes.vectors(&|_, cell| source.velocity(source.place(cell)))?;
            let detail =
                (look.detail > 0.0).then(|| Detail::new(&nodes, source, &velocity, seconds));
            Ok((detail.transpose()?, Some(velocity).filter(|_| has_maps)))
        };
        let sun = || (!has_maps).then(|| light::beam(&cloud, look.toward_sun, shadow));
        let ((sun, glow), (sky, moving)) = rayon::join(
            || (sun().transpose(), glow::spread(&cloud, flames, look)),
            || rayon::join(|| light::sky(&cloud, shadow), moving),
        );
        let (detail, velocity) = moving?;
        let maps = velocity.map(|velocity| {
            let outward = || light::outward(&cloud, flames, look);
            let (six_way, outward) = rayon::join(|| light::six_way(&cloud, shadow), outward);
            Ok(Maps { six_way: six_way?, outward: outward?, velocity })
        });
        let (sun, sky, glow, maps) = (sun?, sky?, glow?, maps.transpose()?);
        Ok(Self { cloud, look, fire, sun, sky, glow, detail, maps })
    }
}

/// Right, down and away.
const AXES: [Vec3; 3] = [vec3(1.0, 0.0, 0.0), vec3(0.0, 1.0, 0.0), vec3(0.0, 0.0, 1.0)];

/// The directions from which the six-way maps are lit, in the order of their channels.
const SIX_WAYS: [Vec3; 6] =
    [AXES[0], vec3(0.0, -1.0, 0.0), AXES[2], vec3(-1.0, 0.0, 0.0), AXES[1], vec3(0.0, 0.0, -1.0)];
