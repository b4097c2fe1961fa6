//! Clippy's bans fire. Each use below expects its warning, so a ban that stops matching, as when a
//! method moves to another trait, fails `cargo clippy`. Nothing here is run.

use fearless_simd::{f32x4, i32x4, prelude::*, u8x16};

macro_rules! banned {
    ($($use:expr),* $(,)?) => {$(
        #[expect(clippy::disallowed_methods)]
        let _ = $use;
    )*};
}

#[expect(dead_code)]
fn results_that_differ_by_cpu<S: Simd>(simd: S, x: f32x4<S>, n: i32x4<S>, bytes: u8x16<S>) {
    banned![
        x[0].sin(),
        x[0].mul_add(2.0, 1.0),
        x.mul_add(x, x),
        x.mul_sub(x, x),
        x.approximate_recip(),
        simd.mul_add_f32x4(x, x, x),
        S::mul_sub_f32x16,
        S::approximate_recip_f64x2,
        x.reduce_sum(),
        x.reduce_product(),
        x.reduce_min(),
        x.reduce_max(),
        x.to_int::<i32x4<S>>(),
        i32x4::truncate_from(x),
        simd.cvt_i32_f32x4(x),
        n.relaxed_narrow(n),
        x.swizzle_dyn(bytes),
        x.swizzle_dyn_within_blocks(bytes),
        x.concat_swizzle_dyn(x, bytes),
    ];
}

#[expect(dead_code)]
fn renames_that_fail_on_long_paths(file: tempfile::NamedTempFile, path: tempfile::TempPath) {
    banned![file.persist("name"), path.persist("name")];
}
