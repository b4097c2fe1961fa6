//! The choice of vector instructions, made once at run time, and the one vector type of the kernels.
//!
//! Kernels work on sixteen floats whatever the CPU has: one AVX-512 register, two of AVX2, four of
//! SSE2 or NEON. Every level therefore does the same arithmetic on the same pixels.

use fearless_simd::{Level, f32x4, f32x16, prelude::*, u8x64};

/// The widest level that this CPU has. Every level gives the same bits.
pub fn level() -> Level {
    Level::new()
}

/// Evaluates `$work` compiled for `$level`, with `$simd` as its token.
///
/// Unlike the macro of fearless_simd, this runs SSE4.2 as SSE2. The kernels gain little from it,
/// and each level adds much to the time of a build.
macro_rules! dispatch {
    ($level:expr, $simd:pat => $work:expr) => {{
        let level: fearless_simd::Level = $level;
        #[cfg(target_arch = "x86_64")]
        let result = if let Some(token) = level.as_avx512() {
            $crate::base::simd::dispatch!(@with token, $simd => $work)
        } else if let Some(token) = level.as_avx2() {
            $crate::base::simd::dispatch!(@with token, $simd => $work)
        } else {
            $crate::base::simd::dispatch!(@with level.as_sse2().expect("part of x86-64"), $simd => $work)
        };
        #[cfg(not(target_arch = "x86_64"))]
        let result = fearless_simd::dispatch!(level, $simd => $work);
        result
    }};
    (@with $token:expr, $simd:pat => $work:expr) => {{
        let token = $token;
        let $simd = token;
        fearless_simd::Simd::vectorize(token, #[inline(always)] || $work)
    }};
}
pub(crate) use dispatch;

/// Runs `work` compiled for [`level`], so that its plain loops use the widest vectors.
///
/// Mark the closure, and what it calls, `#[inline(always)]`. A debug build compiles it once, which
/// saves much build time and makes it the baseline that release builds are compared with.
#[inline(always)]
pub fn widest<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(debug_assertions)]
    return work();
    #[cfg(not(debug_assertions))]
    dispatch!(level(), _simd => work())
}

/// `out.fill(value)` with the widest vectors, whatever its caller is compiled for.
#[inline(never)]
pub fn fill(out: &mut [f32], value: f32) {
    widest(
        #[inline(always)]
        || out.fill(value),
    );
}

/// Runs `work` in a function of its own, so that it has the registers to itself. A few small
/// functions also compile much faster than one huge one.
#[inline(never)]
pub fn apart<S: Simd>(simd: S, work: impl FnOnce()) {
    simd.vectorize(work);
}

/// Sixteen floats, seen as four groups of four.
pub type Floats<S> = f32x16<S>;

/// Four pixels side by side, each a group of red, green, blue and alpha.
pub type Quad = [f32; 16];

#[inline(always)]
pub fn splat<S: Simd>(simd: S, value: f32) -> Floats<S> {
    Floats::splat(simd, value)
}

#[inline(always)]
pub fn load<S: Simd>(simd: S, values: &Quad) -> Floats<S> {
    Floats::load_array_ref(simd, values)
}

/// The same four values in every group.
#[inline(always)]
pub fn repeat<S: Simd>(simd: S, group: [f32; 4]) -> Floats<S> {
    Floats::block_splat(group.simd_into(simd))
}

#[inline(always)]
pub fn groups<S: Simd>(values: Floats<S>) -> [f32x4<S>; 4] {
    let (low, high) = values.split();
    let ((a, b), (c, d)) = (low.split(), high.split());
    [a, b, c, d]
}

#[inline(always)]
pub fn join<S: Simd>([a, b, c, d]: [f32x4<S>; 4]) -> Floats<S> {
    a.combine(b).combine(c.combine(d))
}

/// Fills each group with its member number `MEMBER`: one shuffle on every instruction set.
#[inline(always)]
#[expect(clippy::disallowed_methods, reason = "every index is within its block")]
pub fn spread<const MEMBER: usize, S: Simd>(values: Floats<S>) -> Floats<S> {
    if const { S::f32s::LEN == 4 } {
        // SSE2 has no shuffle of bytes, and its stand-in is slow to compile.
        let [a, b, c, d] = groups(values);
        let simd = values.simd;
        let (a, b) = (f32x4::splat(simd, a[MEMBER]), f32x4::splat(simd, b[MEMBER]));
        return join([a, b, f32x4::splat(simd, c[MEMBER]), f32x4::splat(simd, d[MEMBER])]);
    }
    let bytes = const {
        let mut bytes = [0; 64];
        let mut index = 0;
        while index < 64 {
            bytes[index] = (MEMBER * 4 + index % 4) as u8;
            index += 1;
        }
        bytes
    };
    values.swizzle_dyn_within_blocks(u8x64::load_array(values.simd, bytes))
}

/// Fills each group with one of `values`.
#[inline(always)]
#[expect(clippy::disallowed_methods, reason = "every index is within its block")]
pub fn spread_over_groups<S: Simd>(simd: S, values: [f32; 4]) -> Floats<S> {
    if const { S::f32s::LEN == 4 } {
        let [a, b, c, d] = values;
        let (a, b) = (f32x4::splat(simd, a), f32x4::splat(simd, b));
        return join([a, b, f32x4::splat(simd, c), f32x4::splat(simd, d)]);
    }
    let bytes = const {
        let mut bytes = [0; 64];
        let mut index = 0;
        while index < 64 {
            bytes[index] = (index / 16 * 4 + index % 4) as u8;
            index += 1;
        }
        bytes
    };
    repeat(simd, values).swizzle_dyn_within_blocks(u8x64::load_array(simd, bytes))
}

/// Stores each lane's four values side by side.
#[inline(always)]
pub fn interleaved<S: Simd>([a, b, c, d]: [Floats<S>; 4], out: &mut [[f32; 4]; 16]) {
    let ((even_low, even_high), (odd_low, odd_high)) = (a.interleave(c), b.interleave(d));
    let ((a, b), (c, d)) = (even_low.interleave(odd_low), even_high.interleave(odd_high));
    for (values, out) in [a, b, c, d].into_iter().zip(out.as_flattened_mut().as_chunks_mut().0) {
        values.store_array(out);
    }
}

/// The reverse of [`interleaved`].
#[inline(always)]
pub fn planes<S: Simd>([a, b, c, d]: [Floats<S>; 4]) -> [Floats<S>; 4] {
    let ((even_low, odd_low), (even_high, odd_high)) = (a.deinterleave(b), c.deinterleave(d));
    let ((a, c), (b, d)) = (even_low.deinterleave(even_high), odd_low.deinterleave(odd_high));
    [a, b, c, d]
}

/// Sixteen pixels as a vector for each channel.
#[inline(always)]
pub fn load_planes<S: Simd>(simd: S, pixels: &[[f32; 4]; 16]) -> [Floats<S>; 4] {
    let quads: &[Quad] = pixels.as_flattened().as_chunks().0;
    let (a, b) = (load(simd, &quads[0]), load(simd, &quads[1]));
    planes([a, b, load(simd, &quads[2]), load(simd, &quads[3])])
}

/// [`spread`] of each member in turn.
#[inline(always)]
pub fn spread_all<S: Simd>(values: Floats<S>) -> [Floats<S>; 4] {
    [spread::<0, S>(values), spread::<1, S>(values), spread::<2, S>(values), spread::<3, S>(values)]
}

/// The red, green and blue of `color` with the alpha of `alpha`.
#[inline(always)]
pub fn with_alpha<S: Simd>(color: Floats<S>, alpha: Floats<S>) -> Floats<S> {
    repeat(color.simd, [0.0, 0.0, 0.0, 1.0]).simd_gt(0.0).select(alpha, color)
}

/// Clamps to 0..=1. NaN must not reach this: instruction sets disagree about it.
#[inline(always)]
pub fn unit<S: Simd>(values: Floats<S>) -> Floats<S> {
    values.max(0.0).min(1.0)
}

/// The sum of all sixteen, in an order that is the same at every level.
#[inline(always)]
pub fn total<S: Simd>(values: Floats<S>) -> f32 {
    let (low, high) = values.split();
    let (low, high) = (low + high).split();
    let four = low + high;
    let two = four + four.rotate_elements_left::<2>();
    two[0] + two[1]
}

/// Every level with code of its own that this CPU has, the narrowest first.
#[cfg(any(test, feature = "internals"))]
pub fn levels() -> Vec<Level> {
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    {
        let best = level();
        let all = [
            best.as_sse2().map(Level::Sse2),
            best.as_avx2().map(Level::Avx2),
            best.as_avx512().map(Level::Avx512),
        ];
        all.into_iter().flatten().collect()
    }
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    vec![level()]
}
