//! From the scene's space to the canvas, in pixels at scale 1.

use crate::{
    math::{Vec3, sin_cos, turns, vec3},
    scene::Spec,
    sim::Clock,
    time::Time,
};

/// A perspective camera at one moment.
#[derive(Clone, Copy)]
pub struct Lens {
    target: Vec3,
    right: Vec3,
    down: Vec3,
    forward: Vec3,
    distance: f32,
    zoom: f32,
    centre: Vec3,
}

/// A point as it is seen.
#[derive(Clone, Copy)]
pub struct Seen {
    /// On the canvas, with z the distance ahead of the camera.
    pub point: Vec3,
    /// Canvas pixels for each of the scene's there; 0 behind the camera.
    pub scale: f32,
}

impl Lens {
    /// `None` for a flat view.
    pub fn new(spec: &Spec, clock: &Clock, time: Time) -> Option<Self> {
        let (camera, seconds) = (spec.camera.as_ref()?, clock.phase(time).seconds());
        let orbit = (clock.fit(camera.orbit / 360.0) * seconds).fract() as f32;
        let (yaw_sin, yaw_cos) = sin_cos(turns(camera.yaw.at(seconds)) + orbit);
        let (pitch_sin, pitch_cos) = sin_cos(turns(camera.pitch.at(seconds)));
        let right = vec3(yaw_cos, 0.0, yaw_sin);
        let forward = vec3(-yaw_sin * pitch_cos, pitch_sin, yaw_cos * pitch_cos);
        Some(Self {
            target: camera.target.at(seconds),
            right,
            down: forward.cross(right),
            forward,
            distance: camera.distance.at(seconds),
            zoom: camera.zoom.at(seconds),
            centre: spec.canvas.corner() * 0.5,
        })
    }

    #[inline(always)]
    fn turned(&self, vector: Vec3) -> Vec3 {
        vec3(vector.dot(self.right), vector.dot(self.down), vector.dot(self.forward))
    }

    #[inline(always)]
    pub fn see(&self, point: Vec3) -> Seen {
        let local = self.turned(point - self.target);
        let depth = local.z + self.distance;
        let scale =
            if depth > 0.02 * self.distance { self.zoom * self.distance / depth } else { 0.0 };
        Seen {
            point: vec3(self.centre.x + local.x * scale, self.centre.y + local.y * scale, depth),
            scale,
        }
    }

    /// How fast something that is `seen` crosses the canvas.
    #[inline(always)]
    pub fn velocity(&self, seen: Seen, velocity: Vec3) -> Vec3 {
        let local = self.turned(velocity);
        let receding = local.z * seen.scale / (self.zoom * self.distance);
        local.flat() * seen.scale - (seen.point - self.centre).flat() * receding
    }
}

/// A point as it is seen through a lens, or with none.
pub fn see(lens: Option<&Lens>, point: Vec3) -> Seen {
    lens.map_or(Seen { point, scale: 1.0 }, |lens| lens.see(point))
}
