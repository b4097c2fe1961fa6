//! ChaCha8 for sixteen unrelated places in the streams at once, a lane each.
//!
//! rand_chacha makes four neighbouring blocks at each seek. A trail's births are each in a stream of
//! their own and need half a block, so there it takes over ten times as long as this.

use super::Address;
use crate::base::simd::{Floats, dispatch, level};
use fearless_simd::{i32x16, prelude::*, u32x16, u64x8};

/// Pages that are drawn together.
pub const GROUP: usize = 256;

/// For each word of a page, its draw for each of a group.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Draws(pub [[f32; GROUP]; 8]);

impl Draws {
    pub const ZERO: Self = Self([[0.0; GROUP]; 8]);
}

/// A list of addresses, as columns.
pub struct Addresses {
    pub families: [u64; GROUP],
    pub ordinals: [u64; GROUP],
}

impl Addresses {
    pub const ZERO: Self = Self { families: [0; GROUP], ordinals: [0; GROUP] };

    #[inline(always)]
    pub fn get(&self, row: usize) -> Address {
        Address { family: self.families[row], ordinal: self.ordinals[row] }
    }

    #[inline(always)]
    pub fn set(&mut self, row: usize, address: Address) {
        (self.families[row], self.ordinals[row]) = (address.family, address.ordinal);
    }
}

/// Draws page `page` for each of the first `count` addresses.
pub fn draw(key: &[u32; 8], page: u32, addresses: &Addresses, count: usize, out: &mut Draws) {
    let Addresses { families, ordinals } = addresses;
    dispatch!(level(), simd => {
        let mut strays = ordinals[0] % 2;
        for row in 0..count.min(GROUP) {
            strays |= (families[row] ^ families[0]) | (ordinals[row].wrapping_sub(row as u64) ^ ordinals[0]);
        }
        // Each block holds the pages of two siblings, which in an unbroken run are both wanted.
        let rows = if strays == 0 { 32 } else { 16 };
        for start in (0..count).step_by(rows) {
            let (mut low, mut high) = halves(simd, &ordinals[start..]);
            let mut stream = halves(simd, &families[start..]);
            if strays == 0 {
                let later = halves(simd, &ordinals[start + 16..]);
                (low, high) = (low.unzip_low(later.0), high.unzip_low(later.1));
                stream = (u32x16::splat(simd, stream.0[0]), u32x16::splat(simd, stream.1[0]));
            }
            let is_odd = (low & 1).simd_eq(1);
            let words = block(simd, key, (low >> 1 | high << 31, (high >> 1) + (page << 24)), stream);
            for (word, out) in out.0.iter_mut().enumerate() {
                let (even, odd) = (words[word], words[8 + word]);
                if strays == 0 {
                    let (low, high) = even.interleave(odd);
                    uniform(low).store_slice(&mut out[start..][..16]);
                    uniform(high).store_slice(&mut out[start + 16..][..16]);
                } else {
                    uniform(is_odd.select(odd, even)).store_slice(&mut out[start..][..16]);
                }
            }
        }
    });
}

/// The low and the high half of each of the first sixteen.
#[inline(always)]
fn halves<S: Simd>(simd: S, values: &[u64]) -> (u32x16<S>, u32x16<S>) {
    let (a, b) = (u64x8::from_slice(simd, &values[..8]), u64x8::from_slice(simd, &values[8..16]));
    let (first, second) = a.bitcast::<u32x16<S>>().deinterleave(b.bitcast::<u32x16<S>>());
    if cfg!(target_endian = "little") { (first, second) } else { (second, first) }
}

#[inline(always)]
fn uniform<S: Simd>(words: u32x16<S>) -> Floats<S> {
    (words >> 8).bitcast::<i32x16<S>>().to_float::<Floats<S>>() * (1.0 / 16_777_216.0)
}

/// Bernstein's block function, with a counter and a stream of 64 bits each.
#[inline(always)]
fn block<S: Simd>(
    simd: S,
    key: &[u32; 8],
    counter: (u32x16<S>, u32x16<S>),
    stream: (u32x16<S>, u32x16<S>),
) -> [u32x16<S>; 16] {
    /// "expand 32-byte k"
    const SIGMA: [u32; 4] = [0x6170_7865, 0x3320_646e, 0x7962_2d32, 0x6b20_6574];
    let mut start = [counter.0; 16];
    for word in 0..12 {
        start[word] = u32x16::splat(simd, if word < 4 { SIGMA[word] } else { key[word - 4] });
    }
    (start[13], start[14], start[15]) = (counter.1, stream.0, stream.1);
    let mut x = start;
    macro_rules! quarter_rounds {
        ($([$a:literal $b:literal $c:literal $d:literal])*) => {
            $(quarter_rounds!($a $b $d 16);)*
            $(quarter_rounds!($c $d $b 12);)*
            $(quarter_rounds!($a $b $d 8);)*
            $(quarter_rounds!($c $d $b 7);)*
        };
        ($sum:literal $term:literal $mixed:literal $turn:literal) => {{
            x[$sum] += x[$term];
            let mixed = x[$mixed] ^ x[$sum];
            x[$mixed] = mixed << $turn | mixed >> (32 - $turn);
        }};
    }
    for _ in 0..4 {
        quarter_rounds!([0 4 8 12] [1 5 9 13] [2 6 10 14] [3 7 11 15]);
        quarter_rounds!([0 5 10 15] [1 6 11 12] [2 7 8 13] [3 4 9 14]);
    }
    for word in 0..16 {
        x[word] += start[word];
    }
    x
}
