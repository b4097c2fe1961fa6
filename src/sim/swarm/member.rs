//! A particle as the others see it.

#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(32))]
pub struct Member {
    /// Each part is within ±10¹², so that no square overflows.
    pub position: [f32; 3],
    pub velocity: [f32; 3],
    /// How far it sees, or for gravity how strongly it pulls.
    pub power: f32,
    /// Seconds from the start of the tick to its birth, or 0 if it was there by then.
    pub delay: f32,
}

/// Adds a copy, beyond the opposite edge, of each point within `reach` of an edge that wraps.
pub fn add_ghosts<T: Copy>(
    points: &mut Vec<T>,
    position: fn(&mut T) -> &mut [f32; 3],
    wrap: [f32; 2],
    reach: f32,
) {
    for (axis, length) in wrap.into_iter().enumerate().filter(|&(_, length)| length > 0.0) {
        for index in 0..points.len() {
            let at = position(&mut points[index])[axis];
            for (is_near, shift) in [(at < reach, length), (at > length - reach, -length)] {
                if is_near {
                    let mut ghost = points[index];
                    position(&mut ghost)[axis] += shift;
                    points.push(ghost);
                }
            }
        }
    }
}
