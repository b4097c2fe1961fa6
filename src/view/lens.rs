//! From the scene's space to the canvas, in pixels at scale 1.

use crate::{
    base::{
        clock::Clock,
        math::{Vec3, sin_cos, turns, vec3},
        time::Time,
    },
    scene::Spec,
    volume::Eye,
};

/// Nothing shows that is nearer than this share of the camera's distance.
pub const NEAR: f32 = 0.02;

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
        let names = spec.names();
        let now = names.at(seconds);
        let orbit = (clock.fit(camera.orbit / 360.0) * seconds).fract() as f32;
        let (yaw_sin, yaw_cos) = sin_cos(turns(camera.yaw.at(now)) + orbit);
        let (pitch_sin, pitch_cos) = sin_cos(turns(camera.pitch.at(now)));
        let right = vec3(yaw_cos, 0.0, yaw_sin);
        let forward = vec3(-yaw_sin * pitch_cos, pitch_sin, yaw_cos * pitch_cos);
        Some(Self {
            target: camera.target.at(now),
            right,
            down: forward.cross(right),
            forward,
            distance: camera.distance.at(now),
            zoom: camera.zoom.at(now),
            centre: spec.canvas.corner() * 0.5,
        })
    }

    #[inline(always)]
    pub fn turned(&self, vector: Vec3) -> Vec3 {
        vec3(vector.dot(self.right), vector.dot(self.down), vector.dot(self.forward))
    }

    #[inline(always)]
    pub fn see(&self, point: Vec3) -> Seen {
        let local = self.turned(point - self.target);
        let depth = local.z + self.distance;
        let scale =
            if depth > NEAR * self.distance { self.zoom * self.distance / depth } else { 0.0 };
        Seen {
            point: vec3(self.centre.x + local.x * scale, self.centre.y + local.y * scale, depth),
            scale,
        }
    }

    /// Canvas pixels for each of the scene's, at a depth in front of the camera.
    pub fn scale_at(&self, depth: f32) -> f32 {
        self.zoom * self.distance / depth
    }

    /// The point that is seen at this place and depth.
    pub fn locate(&self, seen: Vec3) -> Vec3 {
        let Vec3 { x, y, .. } = (seen - self.centre) * (1.0 / self.scale_at(seen.z));
        self.target + self.right * x + self.down * y + self.forward * (seen.z - self.distance)
    }

    /// The ends of the part of a line that shows, each with its share of the way along the line.
    pub fn see_line(&self, from: Vec3, to: Vec3) -> Option<[(Seen, f32); 2]> {
        let ends = [(self.see(from), 0.0), (self.see(to), 1.0)];
        let cut = || {
            let ([a, b], near) = (ends.map(|(seen, _)| seen.point.z), NEAR * self.distance);
            let (share, scale) = ((near - a) / (b - a), self.zoom / NEAR);
            let local = self.turned(from + (to - from) * share - self.target);
            (Seen { point: Vec3 { z: near, ..self.centre + local * scale }, scale }, share)
        };
        let shows = |(seen, _): &(Seen, f32)| seen.scale > 0.0;
        ends.iter().any(shows).then(|| ends.map(|end| if shows(&end) { end } else { cut() }))
    }

    /// How much of its distance from the camera something that is `seen` gains or loses by `step`.
    #[inline(always)]
    pub fn nearing(&self, seen: Seen, step: Vec3) -> f32 {
        step.dot(self.forward).abs() / seen.point.z
    }

    /// As a volume's rays start from it, in the scene's pixels.
    pub fn eye(&self) -> Eye {
        Eye {
            target: self.target,
            distance: self.distance,
            axes: [self.right, self.down, self.forward],
            focal: self.zoom * self.distance,
            near: NEAR * self.distance,
        }
    }

    /// Whether it looks straight along z, so that a plane of one z is seen with no perspective.
    pub fn is_head_on(&self) -> bool {
        self.forward.x == 0.0 && self.forward.y == 0.0
    }

    /// A point, for which `w` is 1, or a direction, for which it is 0, as `[x × w, y × w, w]` on the
    /// canvas. That last is its depth as a share of the camera's distance.
    pub fn project(&self, vector: Vec3, w: f64) -> [f64; 3] {
        let [x, y, z] = self.turned(vector - self.target * w as f32).to_array().map(f64::from);
        let (zoom, w) = (f64::from(self.zoom), z / f64::from(self.distance) + w);
        [x * zoom + f64::from(self.centre.x) * w, y * zoom + f64::from(self.centre.y) * w, w]
    }

    /// The projective map from output pixels to squares of side `unit`, counted from `origin` in
    /// the plane of its z. The third coordinate is between 0 and 1 where that plane shows.
    pub fn unproject(&self, origin: Vec3, unit: f32, scale: f32) -> [[f32; 3]; 3] {
        let [distance, zoom, scale] = [self.distance, self.zoom, scale].map(f64::from);
        let project = |vector: Vec3, ahead: f64| {
            let [x, y, z] = self.turned(vector).to_array().map(f64::from);
            let place = |at: f64, centre: f32| {
                (at * zoom * distance + f64::from(centre) * (z + ahead)) * scale
            };
            [place(x, self.centre.x), place(y, self.centre.y), z + ahead]
        };
        let across = project(vec3(unit, 0.0, 0.0), 0.0);
        let down = project(vec3(0.0, unit, 0.0), 0.0);
        let corner = project(origin - self.target, distance);
        inverse([across, down, corner], f64::from(NEAR) * distance)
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

/// The rows of the inverse of the matrix with these columns, times `gain`.
pub fn inverse([across, down, corner]: [[f64; 3]; 3], gain: f64) -> [[f32; 3]; 3] {
    let cross =
        |a: [f64; 3], b: [f64; 3]| [(1, 2), (2, 0), (0, 1)].map(|(i, j)| a[i] * b[j] - a[j] * b[i]);
    let rows = [cross(down, corner), cross(corner, across), cross(across, down)];
    let determinant: f64 = rows[0].iter().zip(across).map(|(a, b)| a * b).sum();
    rows.map(|row| row.map(|value| (value * gain / determinant) as f32))
}
