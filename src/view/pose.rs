//! Where a nested scene's canvas lies in the frame.

use crate::base::math::{Vec3, vec3};

/// A point of the canvas is turned, shifted, and then scaled.
#[derive(Clone, Copy)]
pub struct Pose {
    /// The unit vector along the canvas's width.
    pub axis: Vec3,
    pub shift: Vec3,
    /// Output pixels for each of the canvas's.
    pub scale: f32,
    /// Multiplies the light and the alpha of all that is drawn.
    pub tint: [f32; 4],
}

impl Pose {
    /// Of the outermost scene.
    pub fn upright(scale: f32) -> Self {
        Self { axis: Vec3::RIGHT, shift: Vec3::ZERO, scale, tint: [1.0; 4] }
    }

    pub fn only_scales(&self) -> bool {
        self.axis == Vec3::RIGHT && self.shift == Vec3::ZERO
    }

    /// Turns x and y, and leaves z.
    #[inline(always)]
    pub fn turn(&self, way: Vec3) -> Vec3 {
        let (cos, sin) = (self.axis.x, self.axis.y);
        vec3(way.x * cos - way.y * sin, way.x * sin + way.y * cos, way.z)
    }

    /// Where a point is in the frame, but for the scale.
    #[inline(always)]
    pub fn place(&self, point: Vec3) -> Vec3 {
        self.turn(point) + self.shift
    }

    /// The same for `[x × w, y × w, w]`.
    pub fn project(&self, [x, y, w]: [f64; 3]) -> [f64; 2] {
        let [cos, sin, right, down] =
            [self.axis.x, self.axis.y, self.shift.x, self.shift.y].map(f64::from);
        [x * cos - y * sin + right * w, x * sin + y * cos + down * w]
    }

    /// The reverse of [`Self::place`].
    pub fn locate(&self, placed: Vec3) -> Vec3 {
        Self { axis: vec3(self.axis.x, -self.axis.y, 0.0), ..*self }.turn(placed - self.shift)
    }

    #[inline(always)]
    pub fn tinted(&self, color: [f32; 4]) -> [f32; 4] {
        std::array::from_fn(|channel| color[channel] * self.tint[channel])
    }
}
