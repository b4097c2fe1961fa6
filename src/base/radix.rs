//! A stable sort of whole numbers, in time that follows their count and their width.

/// Bits sorted in one pass. The counts of a pass then stay in the first-level cache.
const DIGIT: u32 = 11;
/// Below this many keys, clearing the counts costs more than comparing.
const FEW: usize = 200;

/// Sorts `keys`, and gives the place that each had before. Equal keys keep their order.
pub fn order(keys: &mut Vec<u64>) -> Vec<u32> {
    let mut order: Vec<u32> = (0..keys.len() as u32).collect();
    if keys.len() < FEW {
        order.sort_by_key(|&index| keys[index as usize]);
        keys.sort_unstable();
        return order;
    }
    let bits = u64::BITS - keys.iter().fold(0, |all, key| all | key).leading_zeros();
    let width = bits.div_ceil(bits.div_ceil(DIGIT).max(1)).max(1);
    let (mut next_keys, mut next_order) = (vec![0; keys.len()], vec![0; keys.len()]);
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
        for (&key, &index) in keys.iter().zip(&order) {
            let place = &mut places[digit(key)];
            next_keys[*place as usize] = key;
            next_order[*place as usize] = index;
            *place += 1;
        }
        std::mem::swap(keys, &mut next_keys);
        std::mem::swap(&mut order, &mut next_order);
    }
    order
}
