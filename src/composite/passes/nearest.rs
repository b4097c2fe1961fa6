//! For each pixel, the nearest one that shows anything, so that values can go on beyond a silhouette.
//!
//! Offsets are handed from neighbour to neighbour in four sweeps, as Danielsson did.

use crate::raster::{GBuffer, Texel};

/// Fainter light than this is black in 8 bits.
pub const FAINTEST: f32 = 1e-4;

/// Beyond any frame, and leaves room to square it.
const NOWHERE: [i32; 2] = [1 << 15, 1 << 15];

pub struct Nearest<'a> {
    buffer: &'a GBuffer,
    offsets: Vec<[i32; 2]>,
}

#[inline(always)]
fn squared([x, y]: [i32; 2]) -> u32 {
    x.unsigned_abs().pow(2) + y.unsigned_abs().pow(2)
}

/// Takes the offset of the neighbour that is `step` away, if that leads somewhere nearer.
#[inline(always)]
fn offer(own: &mut [i32; 2], neighbours: [i32; 2], step: [i32; 2]) {
    let offered = [neighbours[0] + step[0], neighbours[1] + step[1]];
    if neighbours != NOWHERE && squared(offered) < squared(*own) {
        *own = offered;
    }
}

impl<'a> Nearest<'a> {
    pub fn new(buffer: &'a GBuffer) -> Self {
        let own = |texel: &Texel| if texel.alpha >= FAINTEST { [0; 2] } else { NOWHERE };
        let mut offsets: Vec<_> = buffer.texels.iter().map(own).collect();
        sweep(&mut offsets.chunks_mut(buffer.width()), -1);
        sweep(&mut offsets.chunks_mut(buffer.width()).rev(), 1);
        Self { buffer, offsets }
    }

    /// The texel nearest to the one with this index, and its distance. `None` in an empty frame.
    #[inline(always)]
    pub fn to(&self, index: usize) -> Option<(&'a Texel, f32)> {
        let [x, y] = self.offsets[index];
        let step = y as isize * self.buffer.width() as isize + x as isize;
        let texel = || &self.buffer.texels[index.wrapping_add_signed(step)];
        ([x, y] != NOWHERE).then(|| (texel(), (squared([x, y]) as f32).sqrt()))
    }
}

/// `back` is the step in y to the row before.
fn sweep(rows: &mut dyn Iterator<Item = &mut [[i32; 2]]>, back: i32) {
    let mut before: &[[i32; 2]] = &[];
    for row in rows {
        row.iter_mut().zip(before).for_each(|(own, &other)| offer(own, other, [0, back]));
        let [mut left, mut right] = [NOWHERE; 2];
        for own in row.iter_mut() {
            offer(own, left, [-1, 0]);
            left = *own;
        }
        for own in row.iter_mut().rev() {
            offer(own, right, [1, 0]);
            right = *own;
        }
        before = row;
    }
}
