//! Bins a shaded primitive as the shape that it starts from, and tells its records where its values are.

use super::unsorted::Unsorted;
use crate::base::memory::{Exhausted, reserve};
use crate::raster::canvas::Grid;
use crate::raster::record::Joint;
use crate::raster::{Base, Chunk, Run, Shader, Shape};

impl Unsorted {
    pub(super) fn add_shaded(
        &mut self,
        grid: Grid,
        chunk: &Chunk,
        run: Run,
        shader: &Shader,
    ) -> Result<(), Exhausted> {
        let shape = match &shader.base {
            Base::Drawn(style) => &style.shape,
            Base::Plane { .. } => &Shape::Square { stroke: None, snap: false },
        };
        if shape.is_ribbon() {
            let (record, joint) = (self.packed.len(), self.joints.len());
            self.add_ribbon(grid, chunk, run)?;
            measure(&mut self.joints[joint..]);
            return self.take_values(chunk, record, shader.stride);
        }
        for start in run.start..run.end {
            let record = self.packed.len();
            self.add_boxes(grid, chunk, Run { start, end: start + 1, ..run }, shape)?;
            self.take_values(chunk, record, shader.stride)?;
        }
        Ok(())
    }

    /// Gives the chunk's next values to the records from `first` on.
    fn take_values(&mut self, chunk: &Chunk, first: usize, count: usize) -> Result<(), Exhausted> {
        let start = self.values.len();
        let place = u32::try_from(start).map_err(|_| Exhausted)?;
        reserve(&mut self.values, count)?;
        self.values.extend_from_slice(&chunk.values[start..][..count]);
        self.packed[first..].iter_mut().for_each(|packed| *packed = packed.with_values(place));
        Ok(())
    }
}

/// Tells each joint of a ribbon how far along that it is.
fn measure(joints: &mut [Joint]) {
    let (whole, mut before) = (joints.iter().map(|joint| joint.length).sum::<f32>(), 0.0);
    for joint in joints {
        joint.along = before / whole.max(1e-6);
        before += joint.length;
    }
}
