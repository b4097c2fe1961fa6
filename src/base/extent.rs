//! The upright box that holds some points.

#[derive(Clone, Copy, Debug)]
pub struct Extent {
    pub low: [f32; 3],
    pub high: [f32; 3],
}

impl Extent {
    pub const EMPTY: Self = Self { low: [f32::INFINITY; 3], high: [f32::NEG_INFINITY; 3] };

    /// It passes over NaN.
    #[inline(always)]
    pub fn of(points: impl Iterator<Item = [f32; 3]>) -> Self {
        points.fold(Self::EMPTY, |all, point| all.join(Self { low: point, high: point }))
    }

    #[inline(always)]
    pub fn join(mut self, Self { low, high }: Self) -> Self {
        for axis in 0..3 {
            self.low[axis] = if low[axis] < self.low[axis] { low[axis] } else { self.low[axis] };
            self.high[axis] =
                if high[axis] > self.high[axis] { high[axis] } else { self.high[axis] };
        }
        self
    }

    pub fn middle(&self) -> [f32; 3] {
        [0, 1, 2].map(|axis| 0.5 * (self.low[axis] + self.high[axis]))
    }

    pub fn sides(&self) -> [f32; 3] {
        [0, 1, 2].map(|axis| self.high[axis] - self.low[axis])
    }
}
