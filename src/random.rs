//! Keyed randomness: every draw has an address, and none depends on any other being made.
//!
//! Scenes rely on these values for ever, so each step is written down here and pinned by tests.
//!
//! - The ChaCha8 key is the scene's seed, then the FNV-1a hash of the layer's seed text (both 64
//!   bits, little-endian), then 16 zero bytes.
//! - The stream is the particle's family: for a child, its parent's [`Address::key`]; 0 for a
//!   rate, 1 for a burst and 2 for births by distance; the generation in a pool or a replicator.
//! - A property is a fixed word of a page of eight, at word `page × 2^60 + ordinal × 8`. A batch of
//!   siblings therefore needs one seek for each page that its layer uses.
//! - A word becomes a number in `0..1` by its top 24 bits.

use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};

/// Which particle, or other thing, a draw is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Address {
    pub family: u64,
    pub ordinal: u64,
}

impl Address {
    /// The family of this particle's children, and of the draws that it makes later in life.
    pub fn key(self) -> u64 {
        scramble(scramble(self.family).wrapping_add(self.ordinal))
    }
}

/// One round of SplitMix64.
fn scramble(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}

/// A group of eight properties. The numbers are part of every address: add, but never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Page {
    Common = 0,
    Vectors = 1,
    Rare = 2,
    Forces = 3,
    /// Red, green, blue and alpha at birth, then the same at death.
    Channels = 4,
    /// Size and rotation at death, then an orbit's radius, radius at death, angle and speed.
    Course = 5,
    /// Whether a birth takes place.
    Chance = 6,
    Collision = 8,
    Bolt = 9,
    Noise = 10,
    Creep = 11,
}

/// A page as ChaCha gives it: eight little-endian words.
pub type Words = [[u8; 4]; 8];

#[inline(always)]
pub fn uniform(word: [u8; 4]) -> f32 {
    (u32::from_le_bytes(word) >> 8) as i32 as f32 * (1.0 / 16_777_216.0)
}

/// Which of `count` equally likely things a uniform draw picks.
#[inline(always)]
pub fn pick(draw: f32, count: usize) -> usize {
    ((f64::from(draw) * count as f64) as usize).min(count - 1)
}

/// All the draws of one layer.
#[derive(Clone)]
pub struct Dice(ChaCha8Rng);

impl Dice {
    pub fn new(scene_seed: u64, layer_seed: &str) -> Self {
        let hash = layer_seed.bytes().fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
        });
        let mut key = [0; 32];
        key[..8].copy_from_slice(&scene_seed.to_le_bytes());
        key[8..16].copy_from_slice(&hash.to_le_bytes());
        Self(ChaCha8Rng::from_seed(key))
    }

    /// A generator to seek about in. Making one is dearer than a seek, so keep it for a batch.
    pub fn reader(&self) -> Reader {
        Reader(self.0.clone())
    }

    pub fn roll(&self, page: Page, address: Address) -> [f32; 8] {
        let mut words = [Words::default()];
        self.reader().fill(page, address, &mut words);
        words[0].map(uniform)
    }
}

pub struct Reader(ChaCha8Rng);

impl Reader {
    /// One page each for `first` and the siblings that follow it.
    pub fn fill(&mut self, page: Page, first: Address, out: &mut [Words]) {
        // Seeking to the start of a block generates nothing, and then neither does changing the
        // stream. In any other order the generator would be run twice.
        self.0.set_word_pos(((page as u128) << 60) + u128::from(first.ordinal / 2) * 16);
        self.0.set_stream(first.family);
        for _ in 0..first.ordinal % 2 * 4 {
            self.0.next_u64();
        }
        self.0.fill_bytes(out.as_flattened_mut().as_flattened_mut());
    }
}
