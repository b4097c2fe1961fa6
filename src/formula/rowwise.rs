//! Plain functions of one row as operations of a graph, and 64-bit values for them to read.

use std::array::from_fn;
use std::fmt::Debug;
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use super::machine::LANES;
use super::number::Number;
use super::op::Kernel;
use crate::base::{simd, time::Time};

struct RowByRow<const N: usize, const M: usize, F> {
    function: F,
    fingerprint: Option<u64>,
}

struct Vectorised<const N: usize, const M: usize, F>(F);

impl<const N: usize, const M: usize, F> Kernel for RowByRow<N, M, F>
where
    F: Fn([f32; N]) -> [f32; M] + Send + Sync,
{
    fn run(&self, inputs: &[&[f32]], outputs: &mut [&mut [f32]]) {
        for row in 0..inputs[0].len() {
            let results = (self.function)(from_fn(|input| inputs[input][row]));
            outputs.iter_mut().zip(results).for_each(|(output, result)| output[row] = result);
        }
    }

    fn fingerprint(&self) -> Option<u64> {
        self.fingerprint
    }
}

impl<const N: usize, const M: usize, F> Kernel for Vectorised<N, M, F>
where
    F: Fn([f32; N]) -> [f32; M] + Send + Sync,
{
    fn run(&self, inputs: &[&[f32]], outputs: &mut [&mut [f32]]) {
        simd::widest(
            #[inline(always)]
            || {
                let len = inputs[0].len().min(LANES);
                let mut columns: [&[f32]; N] = [&[]; N];
                for input in 0..N {
                    columns[input] = &inputs[input][..len];
                }
                let mut results: [&mut [f32]; M] = from_fn(|_| Default::default());
                for result in 0..M {
                    results[result] = &mut std::mem::take(&mut outputs[result])[..len];
                }
                for row in 0..len {
                    let mut arguments = [0.0; N];
                    for input in 0..N {
                        arguments[input] = columns[input][row];
                    }
                    let values = self.0(arguments);
                    for result in 0..M {
                        results[result][row] = values[result];
                    }
                }
            },
        );
    }
}

/// A kernel that calls `function` for each row. Calls of one kernel on the same columns are shared.
pub fn kernel<const N: usize, const M: usize>(
    function: impl Fn([f32; N]) -> [f32; M] + Send + Sync + 'static,
) -> Arc<dyn Kernel> {
    Arc::new(RowByRow { function, fingerprint: None })
}

/// What `function` makes of each row.
pub fn each_row<'g, const N: usize, const M: usize>(
    arguments: [Number<'g>; N],
    function: impl Fn([f32; N]) -> [f32; M] + Send + Sync + 'static,
) -> [Number<'g>; M] {
    Number::call(kernel(function), &arguments)
}

/// The same for a function of some `data` too, which gives the kernel its fingerprint.
pub fn each_row_with<'g, const N: usize, const M: usize, T: Debug + Send + Sync + 'static>(
    data: T,
    arguments: [Number<'g>; N],
    function: impl Fn(&T, [f32; N]) -> [f32; M] + Send + Sync + 'static,
) -> [Number<'g>; M] {
    let fingerprint = Some(xxh3_64(format!("{data:?}").as_bytes()));
    let function = move |row: [f32; N]| function(&data, row);
    Number::call(Arc::new(RowByRow { function, fingerprint }), &arguments)
}

/// As [`each_row`], for a function with no branches, marked `#[inline(always)]`. It is compiled for
/// each width of vector, so keep it for what many layers use.
pub fn vectorised<'g, const N: usize, const M: usize>(
    arguments: [Number<'g>; N],
    function: impl Fn([f32; N]) -> [f32; M] + Send + Sync + 'static,
) -> [Number<'g>; M] {
    Number::call(Arc::new(Vectorised(function)), &arguments)
}

/// A value of 64 bits, which travels through a program in three columns of 22 bits each. Each is
/// the low bits of an ordinary float, so that no copy or comparison meets a NaN.
pub trait Wide: Copy {
    fn to_bits(self) -> u64;
    fn from_bits(bits: u64) -> Self;

    #[inline(always)]
    fn part(self, part: usize) -> f32 {
        f32::from_bits(1_f32.to_bits() | (self.to_bits() >> (22 * part)) as u32 & PART)
    }

    #[inline(always)]
    fn split(self) -> [f32; 3] {
        [self.part(0), self.part(1), self.part(2)]
    }

    #[inline(always)]
    fn join([low, middle, high]: [f32; 3]) -> Self {
        let bits = |part: f32| u64::from(part.to_bits() & PART);
        Self::from_bits(bits(low) | bits(middle) << 22 | bits(high) << 44)
    }
}

const PART: u32 = (1 << 22) - 1;

macro_rules! wide {
    ($($type:ty: $to:expr, $from:expr;)*) => {$(
        impl Wide for $type {
            #[inline(always)]
            fn to_bits(self) -> u64 {
                $to(self)
            }

            #[inline(always)]
            fn from_bits(bits: u64) -> Self {
                $from(bits)
            }
        }
    )*};
}

wide! {
    u64: u64::from, u64::from;
    f64: f64::to_bits, f64::from_bits;
    Time: |time: Time| time.0.cast_unsigned(), |bits: u64| Time(bits.cast_signed());
}
