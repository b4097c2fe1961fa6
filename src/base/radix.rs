//! A stable sort of whole numbers, in time that follows their count and their width.
//!
//! Each key is packed with its place. Many keys are first dealt into piles by their highest bits, so
//! that each pile can be sorted by one thread, within its cache.

use rayon::prelude::*;

/// Bits sorted in one pass. The counts of a pass then stay in the first-level cache.
const DIGIT: u32 = 11;
/// Below this many keys, clearing the counts costs more than comparing.
const FEW: usize = 100;
/// Keys that one thread deals.
const SHARE: usize = 16_384;
const PILE_BITS: u32 = 8;
const PILES: usize = 1 << PILE_BITS;

/// Keeps its memory from one sort to the next.
#[derive(Clone, Debug, Default)]
pub struct Sorter {
    /// The place that each key had before the last sort.
    pub order: Vec<u32>,
    packed: Vec<u64>,
}

impl Sorter {
    /// Equal keys keep their order.
    pub fn sort(&mut self, keys: &mut [u64]) {
        let (Self { order, packed }, width) = (self, |all: u64| u64::BITS - all.leading_zeros());
        let any = |keys: &[u64]| keys.iter().fold(0, |all, key| all | key);
        let bits = width(keys.par_chunks(SHARE).map(any).reduce(|| 0, |a, b| a | b));
        let low = width(keys.len() as u64);
        if bits + low > u64::BITS {
            *order = (0..keys.len() as u32).collect();
            order.sort_by_key(|&place| keys[place as usize]);
            return keys.sort_unstable();
        }
        order.resize(keys.len(), 0);
        packed.resize(keys.len(), 0);
        if keys.len() <= SHARE {
            for (out, (&key, place)) in packed.iter_mut().zip(keys.iter().zip(0..)) {
                *out = key << low | place;
            }
            return Pile { packed, keys, order }.sort(low, bits);
        }
        let rest = bits.saturating_sub(PILE_BITS);
        let sizes = deal(keys, low, rest, packed);
        let (mut packed, mut keys, mut order) = (&mut packed[..], keys, &mut order[..]);
        let piles = sizes.into_iter().map(|size| Pile {
            packed: take(&mut packed, size),
            keys: take(&mut keys, size),
            order: take(&mut order, size),
        });
        piles.collect::<Vec<_>>().into_par_iter().for_each(|pile| pile.sort(low, rest));
    }
}

fn take<'a, T>(from: &mut &'a mut [T], count: usize) -> &'a mut [T] {
    from.split_off_mut(..count).expect("they were counted")
}

/// Packs each key above its place, which has `low` bits, into the pile that it has without its lowest
/// `rest` bits. Gives the size of each pile.
fn deal(keys: &[u64], low: u32, rest: u32, mut out: &mut [u64]) -> [usize; PILES] {
    let pile = |key: u64| (key >> rest) as usize % PILES;
    let count = |keys: &[u64]| {
        let mut counts = [0; PILES];
        keys.iter().for_each(|&key| counts[pile(key)] += 1);
        counts
    };
    let counts: Vec<[usize; PILES]> = keys.par_chunks(SHARE).map(count).collect();
    let mut rooms: Vec<_> = counts.iter().map(|_| Vec::with_capacity(PILES)).collect();
    let mut sizes = [0; PILES];
    for (pile, size) in sizes.iter_mut().enumerate() {
        for (rooms, counts) in rooms.iter_mut().zip(&counts) {
            rooms.push(take(&mut out, counts[pile]).iter_mut());
            *size += counts[pile];
        }
    }
    keys.par_chunks(SHARE).zip(rooms).enumerate().for_each(|(share, (keys, mut rooms))| {
        for (&key, place) in keys.iter().zip((share * SHARE) as u64..) {
            *rooms[pile(key)].next().expect("they were counted") = key << low | place;
        }
    });
    sizes
}

/// Packed keys in the order of their places, and where they go once they are sorted.
struct Pile<'a> {
    packed: &'a mut [u64],
    keys: &'a mut [u64],
    order: &'a mut [u32],
}

impl Pile<'_> {
    /// The keys differ only in the `bits` bits above the `low` ones.
    fn sort(self, low: u32, bits: u32) {
        let Self { packed, keys, order } = self;
        if packed.len() < FEW {
            packed.sort_unstable();
        } else {
            let width = bits.div_ceil(bits.div_ceil(DIGIT).max(1)).max(1);
            for shift in (low..low + bits).step_by(width as usize) {
                sort_by_digit(packed, shift, width, keys);
                packed.copy_from_slice(keys);
            }
        }
        for (&packed, (key, place)) in packed.iter().zip(keys.iter_mut().zip(order)) {
            (*key, *place) = (packed >> low, (packed & ((1 << low) - 1)) as u32);
        }
    }
}

fn sort_by_digit(from: &[u64], shift: u32, width: u32, to: &mut [u64]) {
    let digit = |key: u64| ((key >> shift) & ((1 << width) - 1)) as usize % (1 << DIGIT);
    let (mut places, mut before) = ([0u32; 1 << DIGIT], 0);
    from.iter().for_each(|&key| places[digit(key)] += 1);
    for place in &mut places[..1 << width] {
        before += std::mem::replace(place, before);
    }
    for &key in from {
        let place = &mut places[digit(key)];
        to[*place as usize] = key;
        *place += 1;
    }
}

#[test]
fn it_agrees_with_a_stable_sort_at_any_count_and_width() {
    let (mut state, mut sorter) = (1u64, Sorter::default());
    for count in [0, 1, 99, 3000, SHARE + 1, 70_000] {
        for bits in [0, 3, 12, 25, 47, 64] {
            let draw = |_| {
                state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
                state.checked_shr(64 - bits).unwrap_or(0)
            };
            let mut keys: Vec<u64> = (0..count).map(draw).collect();
            let mut expected: Vec<_> = keys.iter().copied().zip(0..).collect();
            expected.sort();
            sorter.sort(&mut keys);
            assert!(
                keys.into_iter().zip(sorter.order.iter().copied()).eq(expected),
                "{count}, {bits}"
            );
        }
    }
}
