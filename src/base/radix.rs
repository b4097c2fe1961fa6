//! A stable sort of whole numbers, in time that follows their count and their width.

/// Bits sorted in one pass. The counts of a pass then stay in the first-level cache.
const DIGIT: u32 = 11;
/// Below this many keys, clearing the counts costs more than comparing.
const FEW: usize = 200;

/// Keeps its memory from one sort to the next.
#[derive(Clone, Debug, Default)]
pub struct Sorter {
    /// The place that each key had before the last sort.
    pub order: Vec<u32>,
    next_order: Vec<u32>,
    next_keys: Vec<u64>,
}

impl Sorter {
    /// Equal keys keep their order.
    pub fn sort(&mut self, keys: &mut Vec<u64>) {
        let Self { order, next_order, next_keys } = self;
        order.clear();
        order.extend(0..keys.len() as u32);
        if keys.len() < FEW {
            order.sort_by_key(|&index| keys[index as usize]);
            return keys.sort_unstable();
        }
        let bits = u64::BITS - keys.iter().fold(0, |all, key| all | key).leading_zeros();
        let width = bits.div_ceil(bits.div_ceil(DIGIT).max(1)).max(1);
        next_keys.resize(keys.len(), 0);
        next_order.resize(keys.len(), 0);
        for shift in (0..bits).step_by(width as usize) {
            let digit = |key: u64| ((key >> shift) & ((1 << width) - 1)) as usize % (1 << DIGIT);
            let mut places = [0u32; 1 << DIGIT];
            for &key in keys.iter() {
                places[digit(key)] += 1;
            }
            let mut before = 0;
            for place in &mut places {
                before += std::mem::replace(place, before);
            }
            let (to_keys, to_order) = (&mut next_keys[..], &mut next_order[..]);
            for (&key, &index) in keys.iter().zip(order.iter()) {
                let place = &mut places[digit(key)];
                to_keys[*place as usize] = key;
                to_order[*place as usize] = index;
                *place += 1;
            }
            std::mem::swap(keys, next_keys);
            std::mem::swap(order, next_order);
        }
    }
}
