//! Keyed randomness: every draw has an address, and none depends on any other being made.
//!
//! Scenes rely on these values for ever, so each step is written down here and pinned by tests.
//!
//! - The ChaCha8 key is the scene's seed, then the FNV-1a hash of the layer's seed text (both 64
//!   bits, little-endian), then a [`Slot`]'s salt in the same way, then 8 zero bytes.
//! - The stream is the particle's family: for a child, its parent's [`Address::key`]; 0 for a
//!   rate, 1 for a burst and 2 for births by distance; the generation in a pool or a replicator.
//! - A property is a fixed word of a page of eight, at word `page × 2^60 + ordinal × 8`. A layer
//!   draws only the pages that it uses.
//! - A word becomes a number in `0..1` by its top 24 bits.

mod lanes;

pub use lanes::{Addresses, Draws, GROUP};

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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

/// Which of a particle's draws one is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot {
    /// 0 for a property that has a word on one of the pages. Any other has a page to itself.
    pub salt: u64,
    pub page: Page,
    pub word: u8,
}

impl Slot {
    pub const fn on(page: Page, word: u8) -> Self {
        Self { salt: 0, page, word }
    }

    /// The first word of the page that belongs to a hash.
    pub fn hashed(hash: u64) -> Self {
        Self { salt: hash.max(1), page: Page::Common, word: 0 }
    }

    /// A later word of its page, such as a vector takes for y and z.
    pub fn after(self, words: u8) -> Self {
        Self { word: (self.word + words) % 8, ..self }
    }
}

fn uniform(word: u32) -> f32 {
    (word >> 8) as f32 * (1.0 / 16_777_216.0)
}

/// Which of `count` equally likely things a uniform draw picks.
#[inline(always)]
pub fn pick(draw: f32, count: usize) -> usize {
    ((f64::from(draw) * count as f64) as usize).min(count - 1)
}

/// All the draws of one layer.
#[derive(Clone)]
pub struct Dice {
    generator: ChaCha8Rng,
    key: [u32; 8],
}

impl Dice {
    pub fn new(scene_seed: u64, layer_seed: &str) -> Self {
        let hash = layer_seed.bytes().fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
        });
        let mut key = [0; 32];
        key[..8].copy_from_slice(&scene_seed.to_le_bytes());
        key[8..16].copy_from_slice(&hash.to_le_bytes());
        let words = std::array::from_fn(|word| u32::from_le_bytes(key.as_chunks().0[word]));
        Self { generator: ChaCha8Rng::from_seed(key), key: words }
    }

    /// One draw, on its own.
    pub fn draw(&self, Slot { salt, page, word }: Slot, address: Address) -> f32 {
        let key = self.salted(salt);
        let seed = key.map(u32::to_le_bytes).as_flattened().try_into().expect("32 bytes");
        Self { generator: ChaCha8Rng::from_seed(seed), key }.roll(page, address)[usize::from(word)]
    }

    /// The seed of the scene that a particle with this key nests.
    pub fn seed_for(&self, key: u64) -> u64 {
        self.key.iter().fold(key, |seed, &word| scramble(seed ^ u64::from(word)))
    }

    fn salted(&self, salt: u64) -> [u32; 8] {
        let mut key = self.key;
        (key[4], key[5]) = (salt as u32, (salt >> 32) as u32);
        key
    }

    pub fn roll(&self, page: Page, address: Address) -> [f32; 8] {
        self.pages(page, address).next().expect("a stream has no end")
    }

    /// The page of `first`, and then of each sibling that follows it.
    pub fn pages(&self, page: Page, first: Address) -> impl Iterator<Item = [f32; 8]> + use<> {
        let mut generator = self.generator.clone();
        // Seeking to the start of a block generates nothing, and then neither does changing the
        // stream. In any other order the generator would be run twice.
        generator.set_word_pos(((page as u128) << 60) + u128::from(first.ordinal / 2) * 16);
        generator.set_stream(first.family);
        std::iter::repeat_with(move || [(); 8].map(|()| uniform(generator.next_u32())))
            .skip(first.ordinal as usize % 2)
    }

    /// The whole page of a slot, for each of the first `count` addresses.
    pub fn roll_all(&self, slot: Slot, addresses: &Addresses, count: usize, out: &mut Draws) {
        lanes::draw(&self.salted(slot.salt), slot.page as u32, addresses, count, out);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn draws_in_lanes_are_those_of_rand_chacha() {
        let (mut random, mut draws) = (ChaCha8Rng::seed_from_u64(1), Draws::ZERO);
        for case in 0..300 {
            let dice = Dice::new(random.next_u64(), "layer");
            let page = [Page::Common, Page::Forces, Page::Creep][case % 3];
            let (family, count) =
                (random.next_u64(), random.next_u32() as u64 % (GROUP as u64 + 1));
            // Runs of siblings, some across the carry into the counter's high half, and strangers.
            let first = [random.next_u64() >> 8, (1 << 33) - 40][case % 2];
            let mut addresses = Addresses::ZERO;
            for row in 0..count {
                let (family, ordinal) = match case % 5 {
                    0 => (random.next_u64(), random.next_u64()),
                    1 => (family + row / 7, first + row),
                    _ => (family, first + row),
                };
                addresses.set(row as usize, Address { family, ordinal });
            }
            let slot = Slot { salt: random.next_u64() * (case as u64 / 7 % 2), page, word: 0 };
            dice.roll_all(slot, &addresses, count as usize, &mut draws);
            for (row, word) in (0..count as usize).zip((0..8).cycle()) {
                let alone = dice.draw(slot.after(word), addresses.get(row));
                assert_eq!(draws.0[usize::from(word)][row], alone, "case {case}");
            }
        }
    }
}
