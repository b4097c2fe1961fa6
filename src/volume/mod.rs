//! Smoke and heat on a grid into light, by marching rays. Knows nothing of scenes or of the solver.
//!
//! The grid faces the viewer, so that every ray runs along z: a camera's is made by a [`Frustum`].
//! A picture then takes four steps:
//!
//! 1. `cloud` copies the part of a [`Source`] that holds anything, and notes which cells do.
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
mod frustum;
mod glow;
mod light;
mod look;
mod march;
mod shade;
mod slab;
mod window;

pub use cloud::{Cells, Source};
pub use field::Pool;
pub use frustum::{Eye, Frustum};
pub use look::{Look, Rgb};
pub use slab::{Channel, Screen, Slab};

use crate::base::{math::Vec3, memory::Exhausted};
use cloud::Cloud;
use detail::Detail;
use fearless_simd::Level;
use field::Field;

/// A cloud with all that its rays read.
pub struct Lit<'a> {
    cloud: Cloud<'a>,
    look: &'a Look,
    sun: Field<'a>,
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
    /// [`Channel`].
    pub fn new(
        level: Level,
        pool: &'a Pool,
        source: &dyn Source,
        look: &'a Look,
        seconds: f64,
        has_maps: bool,
    ) -> Result<Self, Exhausted> {
        let mut cloud = Cloud::new(level, pool, source)?;
        cloud.warm_edges()?;
        let shadow = look.shadow();
        let coarse = || {
            let velocity = (has_maps || look.detail > 0.0).then(|| cloud.velocity(source));
            let velocity = velocity.transpose()?;
            let carried = velocity.as_ref().filter(|_| look.detail > 0.0);
            let detail = carried.map(|velocity| Detail::new(&cloud, source, velocity, seconds));
            Ok((glow::spread(&cloud, look)?, detail.transpose()?, velocity))
        };
        let (sun, (sky, coarse)) = rayon::join(
            || light::beam(&cloud, look.toward_sun, shadow),
            || rayon::join(|| light::sky(&cloud, shadow), coarse),
        );
        let (glow, detail, velocity) = coarse?;
        let maps = velocity.filter(|_| has_maps).map(|velocity| {
            let (six_way, outward) =
                rayon::join(|| light::six_way(&cloud, shadow), || light::outward(&cloud, look));
            Ok(Maps { six_way: six_way?, outward: outward?, velocity })
        });
        Ok(Self { sun: sun?, sky: sky?, glow, detail, maps: maps.transpose()?, cloud, look })
    }
}

/// The directions from which the six-way maps are lit, in the order of their channels.
const SIX_WAYS: [Vec3; 6] = {
    use crate::base::math::vec3;
    let [right, top, back] = [vec3(1.0, 0.0, 0.0), vec3(0.0, -1.0, 0.0), vec3(0.0, 0.0, 1.0)];
    [right, top, back, vec3(-1.0, 0.0, 0.0), vec3(0.0, 1.0, 0.0), vec3(0.0, 0.0, -1.0)]
};
