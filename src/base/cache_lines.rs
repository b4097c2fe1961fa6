//! Helping the cache: aligned buffers, and asking for memory ahead of its use.

use std::ops::{Deref, DerefMut, Range};

/// Floats that start on a cache line, so that no vector straddles two.
#[derive(Default)]
pub struct Aligned {
    floats: Vec<f32>,
    used: Range<usize>,
}

impl Aligned {
    /// Zeros, which take no memory until they are written.
    pub fn new(count: usize) -> Self {
        let floats = vec![0.0; count + 16];
        let start = floats.as_ptr().align_offset(64).min(16);
        Self { floats, used: start..start + count }
    }
}

impl Deref for Aligned {
    type Target = [f32];
    #[inline(always)]
    fn deref(&self) -> &[f32] {
        &self.floats[self.used.clone()]
    }
}

impl DerefMut for Aligned {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut self.floats[self.used.clone()]
    }
}

/// Asks for `items` to be brought into the cache, and does not wait for them.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
pub fn prefetch<T>(items: &[T]) {
    #[cfg(target_arch = "x86_64")]
    for offset in (0..size_of_val(items)).step_by(64) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: SSE is part of x86-64, and a prefetch neither reads nor faults.
        #[allow(unsafe_code)]
        unsafe {
            _mm_prefetch::<_MM_HINT_T0>(items.as_ptr().cast::<i8>().wrapping_add(offset));
        }
    }
}
