//! Sixteen pixels at a time. Whatever lies past the end of a slice reads as zero.

use super::color::Color;
use crate::base::simd::Floats;
use fearless_simd::{i32x16, mask32x16, prelude::*};

pub const LANES: usize = 16;

/// Sixteen colours.
pub type Pixels<S> = i32x16<S>;

/// A colour table that any symbol can index.
pub type Lookup = [Color; 256];

pub fn lookup(table: &[Color]) -> Lookup {
    tail(table)
}

#[cold]
fn tail<T: Copy + Default, const N: usize>(values: &[T]) -> [T; N] {
    let mut all = [T::default(); N];
    all[..values.len()].copy_from_slice(values);
    all
}

/// The first `N` of `values`.
#[inline(always)]
pub fn first<T: Copy + Default, const N: usize>(values: &[T]) -> [T; N] {
    match values.first_chunk() {
        Some(all) => *all,
        None => tail(values),
    }
}

/// Writes as many of `values` as fit.
#[inline(always)]
pub fn put<T: Copy, const N: usize>(values: [T; N], out: &mut [T]) {
    match out.first_chunk_mut() {
        Some(all) => *all = values,
        None => out.copy_from_slice(&values[..out.len()]),
    }
}

#[inline(always)]
pub fn load<S: Simd>(simd: S, colors: &[Color]) -> Pixels<S> {
    match colors.first_chunk() {
        Some(all) => whole(simd, all),
        None => whole(simd, &tail(colors)),
    }
}

#[inline(always)]
fn whole<S: Simd>(simd: S, colors: &[Color; LANES]) -> Pixels<S> {
    let mut words = [0; LANES];
    for lane in 0..LANES {
        words[lane] = colors[lane].0 as i32;
    }
    words.simd_into(simd)
}

#[inline(always)]
pub fn store<S: Simd>(pixels: Pixels<S>, out: &mut [Color]) {
    let (words, mut colors) = (pixels.to_array(), [Color::CLEAR; LANES]);
    for lane in 0..LANES {
        colors[lane] = Color(words[lane] as u32);
    }
    put(colors, out);
}

#[inline(always)]
pub fn load_bytes<S: Simd>(simd: S, bytes: &[u8]) -> i32x16<S> {
    let (bytes, mut words) = (first::<_, LANES>(bytes), [0; LANES]);
    for lane in 0..LANES {
        words[lane] = bytes[lane].into();
    }
    words.simd_into(simd)
}

#[inline(always)]
pub fn store_bytes<S: Simd>(values: i32x16<S>, out: &mut [u8]) {
    let (words, mut bytes) = (values.to_array(), [0; LANES]);
    for lane in 0..LANES {
        bytes[lane] = words[lane] as u8;
    }
    put(bytes, out);
}

/// What `symbols` show, over a screen that has `under`.
#[inline(always)]
pub fn paint<S: Simd>(table: &Lookup, symbols: &[u8], under: Pixels<S>) -> Pixels<S> {
    let (symbols, mut words) = (first::<_, LANES>(symbols), [0; LANES]);
    for lane in 0..LANES {
        words[lane] = table[usize::from(symbols[lane])].0 as i32;
    }
    let colors: Pixels<S> = words.simd_into(under.simd);
    is_clear(colors).select(under, colors)
}

#[inline(always)]
pub fn is_clear<S: Simd>(pixels: Pixels<S>) -> mask32x16<S> {
    pixels.simd_eq(0)
}

#[inline(always)]
pub fn channels<S: Simd>(pixels: Pixels<S>) -> [Floats<S>; 3] {
    [(pixels & 255).to_float(), (pixels >> 8 & 255).to_float(), (pixels >> 16 & 255).to_float()]
}

#[inline(always)]
pub fn minus<S: Simd>(a: [Floats<S>; 3], b: [Floats<S>; 3]) -> [Floats<S>; 3] {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

#[inline(always)]
pub fn square<S: Simd>([r, g, b]: [Floats<S>; 3]) -> Floats<S> {
    r * r + g * g + b * b
}

/// [`Color::distance`], for opaque colours.
#[inline(always)]
pub fn distance<S: Simd>(a: Pixels<S>, b: Pixels<S>) -> Floats<S> {
    square(minus(channels(a), channels(b)))
}

/// The places of the bits that are set, from the lowest.
#[inline(always)]
pub fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        place
    })
}

/// How many of `colors`, which are not empty, equal the first before one does not.
#[inline(always)]
pub fn run<S: Simd>(simd: S, colors: &[Color]) -> usize {
    for at in (0..colors.len()).step_by(LANES) {
        let others = load(simd, &colors[at..]).simd_ne(colors[0].0 as i32).to_bitmask();
        if others != 0 {
            return colors.len().min(at + others.trailing_zeros() as usize);
        }
    }
    colors.len()
}
