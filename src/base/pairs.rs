//! Every pair of points that are near each other.

use super::{cell_list::CellList, math::Vec3};
use rayon::prelude::*;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Points in one thread's share of the search.
const SHARE: usize = 1024;
/// Pairs that may be looked at for each that may be found. Only points that lie beyond the cell
/// list's outermost cells take more than a few.
const TRIES: usize = 64;

/// The pairs of `count` points that are nearer than `within`, ascending, each with its later point
/// first. `None` if there are more than `most`.
pub fn near_pairs(
    count: usize,
    point: impl Fn(usize) -> [f32; 3] + Sync,
    within: f32,
    most: usize,
) -> Option<Vec<[u32; 2]>> {
    if within <= 0.0 {
        return Some(Vec::new());
    }
    let mut cells = CellList::default();
    cells.sort(count, &point, within);
    let order = cells.order();
    let points: Vec<_> = order.iter().map(|&index| Vec3::from(point(index as usize))).collect();
    // Whether a total passes its limit does not depend on the order in which it is summed.
    let (tried, found) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let search_share = |first: usize| {
        let (mut search, mut pairs) = (cells.search(), Vec::new());
        for slot in first..count.min(first + SHARE) {
            let (known, mut tries) = (pairs.len(), 0);
            for run in search.near(slot..slot + 1) {
                let earlier = run.start..run.end.min(slot);
                tries += earlier.len();
                for other in earlier {
                    let way = points[other] - points[slot];
                    if way.dot(way) < within * within {
                        pairs.push([order[slot].max(order[other]), order[slot].min(order[other])]);
                    }
                }
            }
            let more = pairs.len() - known;
            if tried.fetch_add(tries, Relaxed) + tries > TRIES * most
                || found.fetch_add(more, Relaxed) + more > most
            {
                return None;
            }
        }
        Some(pairs)
    };
    let shares = (0..count).into_par_iter().step_by(SHARE).map(search_share);
    let mut pairs = shares.collect::<Option<Vec<_>>>()?.concat();
    pairs.par_sort_unstable();
    Some(pairs)
}

#[test]
fn the_pairs_are_those_of_a_search_through_all() {
    let mut state = 1u64;
    let mut draw = move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 40) as f32 / (1 << 24) as f32 - 0.5
    };
    for (count, side, depth) in
        [(2, 1.0, 0.0), (90, 0.0, 0.0), (2500, 400.0, 0.0), (2500, 90.0, 90.0)]
    {
        let points: Vec<_> =
            (0..count).map(|_| [side, side, depth].map(|side| side * draw())).collect();
        let is_near = |&[a, b]: &[u32; 2]| {
            let way = Vec3::from(points[a as usize]) - points[b as usize].into();
            way.dot(way) < 100.0
        };
        let all = (0..count).flat_map(|a| (0..a).map(move |b| [a, b]));
        let expected: Vec<_> = all.filter(is_near).collect();
        let search = |most| near_pairs(points.len(), |index| points[index], 10.0, most);
        assert_eq!(search(expected.len() - 1), None);
        assert_eq!(search(expected.len()), Some(expected));
    }
}
