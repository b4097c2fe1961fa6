//! Frames' times, rounded for a format that stores a delay with each.

/// The index and the delay of each frame that is shown, from when each ends, in the format's units.
///
/// Ends are rounded, never lengths, so the total stays right. A frame that would last under
/// `shortest` gives its time to the next, or if it is the last, to the one before.
pub fn rounded(ends: impl IntoIterator<Item = f64>, shortest: u64) -> Vec<(usize, u64)> {
    let (mut shown, mut start, mut rest) = (Vec::new(), 0, 0);
    for (index, end) in ends.into_iter().enumerate() {
        rest = ((end + 0.5) as u64).saturating_sub(start);
        if rest >= shortest {
            shown.push((index, rest));
            (start, rest) = (start + rest, 0);
        }
    }
    match shown.last_mut() {
        Some((_, delay)) => *delay += rest,
        None => shown.push((0, shortest)),
    }
    shown
}

#[test]
fn short_frames_are_left_out_and_the_total_stays() {
    assert_eq!(rounded([3.3, 6.7, 10.0], 2), [(0, 3), (1, 4), (2, 3)]);
    assert_eq!(rounded([1.0, 2.0, 3.0, 50.0, 51.0], 2), [(1, 2), (3, 49)]);
    assert_eq!(rounded([0.1], 2), [(0, 2)]);
}
