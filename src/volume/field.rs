//! A number for each cell of a box, in memory that is used again by the next picture.

use crate::base::{
    cache_lines::Aligned,
    memory::{self, Exhausted},
    simd::{Floats, Quad, load},
};
use fearless_simd::Simd;
use std::{
    ops::{Deref, DerefMut},
    sync::Mutex,
};

pub const LANES: usize = 16;

/// The size of a box whose x runs fastest, and then z. Rays go along z, and so stay within a few
/// pages of memory.
#[derive(Clone, Copy)]
pub struct Shape {
    /// Whole vectors.
    pub width: usize,
    pub height: usize,
    pub depth: usize,
}

impl Shape {
    /// The cells at one y.
    #[inline(always)]
    pub fn plane(self) -> usize {
        self.width * self.depth
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.plane() * self.height
    }

    /// From a cell to the next along each axis.
    #[inline(always)]
    pub fn strides(self) -> [usize; 3] {
        [1, self.plane(), self.width]
    }

    /// Where a row starts.
    #[inline(always)]
    pub fn row(self, y: usize, z: usize) -> usize {
        (y * self.depth + z) * self.width
    }
}

/// Keeps the memory of fields that are done with: fresh pages cost more than lighting them does.
#[derive(Default)]
pub struct Pool(Mutex<Vec<Aligned>>);

impl Pool {
    /// A field of any finite values.
    pub(super) fn field(&self, shape: Shape) -> Result<Field<'_>, Exhausted> {
        let len = shape.len();
        let mut spare = self.0.lock().expect("no holder panics");
        // The smallest that serves. Where none does, the largest has been outgrown.
        spare.sort_by_key(|values| values.len());
        let values = match spare.iter().position(|values| values.len() >= len) {
            Some(index) if spare[index].len() <= 8 * len => spare.remove(index),
            found => {
                spare.pop_if(|values| found.is_none() && 8 * values.len() > len);
                // A cloud mostly grows, and what is never written takes no memory.
                let room = len + len / 2;
                memory::claim(room * size_of::<f32>())?;
                Aligned::new(room)
            }
        };
        Ok(Field { values, len, pool: self })
    }

    pub(super) fn three(&self, shape: Shape) -> Result<[Field<'_>; 3], Exhausted> {
        Ok([self.field(shape)?, self.field(shape)?, self.field(shape)?])
    }
}

pub struct Field<'a> {
    values: Aligned,
    len: usize,
    pool: &'a Pool,
}

impl Deref for Field<'_> {
    type Target = [f32];
    #[inline(always)]
    fn deref(&self) -> &[f32] {
        &self.values[..self.len]
    }
}

impl DerefMut for Field<'_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut self.values[..self.len]
    }
}

impl Drop for Field<'_> {
    fn drop(&mut self) {
        self.pool.0.lock().expect("no holder panics").push(std::mem::take(&mut self.values));
    }
}

/// The sixteen values from `index` on.
#[inline(always)]
pub fn read<S: Simd>(simd: S, values: &[f32], index: usize) -> Floats<S> {
    load(simd, values[index..index + LANES].try_into().expect("sixteen"))
}

#[inline(always)]
pub fn place(values: &mut [f32], index: usize) -> &mut Quad {
    (&mut values[index..index + LANES]).try_into().expect("sixteen")
}
