//! Where a point of the scene is in the frame.

use super::lens::{Lens, see};
use crate::{
    base::{math::vec3, time::Time},
    scene::Spec,
    sim::Sim,
};

/// The camera at one moment, if there is one.
#[derive(Clone, Copy)]
pub struct Screen(Option<Lens>);

impl Screen {
    pub fn new(spec: &Spec, sim: &Sim, time: Time) -> Self {
        Self(Lens::new(spec, &sim.tick.clock, time))
    }

    /// The x, y and size of something, in a frame drawn at `scale`. `None` behind the camera.
    pub fn place(&self, [x, y, z]: [f32; 3], size: f32, scale: f32) -> Option<[f32; 3]> {
        let seen = see(self.0.as_ref(), vec3(x, y, z));
        let on_canvas = [seen.point.x, seen.point.y, size * seen.scale];
        (seen.scale > 0.0).then(|| on_canvas.map(|length| length * scale))
    }
}
