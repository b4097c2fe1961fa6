//! Which cells are liquid, where between them its surface lies, and how that is curved.

use super::{
    advance::PACKED,
    drops::Drops,
    grid::{CHUNK, ChunkSet, Sides, Window, above, clear, get, pair, put},
    solids::Solids,
};
use crate::base::{
    cache_lines::Aligned,
    simd::{dispatch, splat, total},
};
use fearless_simd::{Level, prelude::*};

/// The level at the surface.
pub const HALF: f32 = 0.5;

pub struct Surface {
    window: Window,
    simd: Level,
    marks: ChunkSet,
    /// The chunks that particles give anything to.
    pub touched: Vec<usize>,
    /// The chunks of the cells that may be liquid, and of their neighbours. Spray is in none.
    pub chunks: Vec<usize>,
    pub mass: Aligned,
    pub is_packed: bool,
    /// How full each cell is, a little smoothed: 1 within the liquid.
    pub level: Aligned,
    /// 1 in a cell that has a pressure, and else 0.
    pub wet: Aligned,
    pub wet_cells: f32,
    smooth: Aligned,
    /// Above 0 where the liquid bulges.
    pub curvature: Aligned,
}

impl Surface {
    pub fn new(window: Window, simd: Level) -> Self {
        let field = || Aligned::new(window.cells());
        Self {
            window,
            simd,
            marks: ChunkSet::new(window.cells()),
            touched: Vec::new(),
            chunks: Vec::new(),
            mass: field(),
            is_packed: false,
            level: field(),
            wet: field(),
            wet_cells: 0.0,
            smooth: field(),
            curvature: field(),
        }
    }

    /// Starts over with the particles' masses.
    pub fn weigh(&mut self, drops: &Drops) {
        clear::<CHUNK>(&mut self.mass, &self.touched);
        for field in [&mut self.level, &mut self.wet, &mut self.smooth, &mut self.curvature] {
            clear::<CHUNK>(field, &self.chunks);
        }
        drops.weigh(&mut self.mass, &mut self.marks, self.window, self.simd);
        self.marks.drain(&mut self.touched);
        let width = self.window.size[0];
        // Those outside the window stand on its first cell.
        for &at in self.touched.iter().filter(|&&at| at > 0) {
            (0..3).for_each(|row| self.marks.add(at + row * width));
        }
        self.marks.drain(&mut self.touched);
    }

    pub fn find_chunks(&mut self, solids: &Solids) {
        let (mass, room, width) = (&*self.mass, &*solids.room, self.window.size[0]);
        self.is_packed = false;
        dispatch!(self.simd, simd => for &at in &self.touched {
            let mass = get(simd, mass, at);
            let dense = mass.simd_gt(get(simd, room, at) * HALF).to_bitmask();
            if dense != 0 {
                self.is_packed |= mass.simd_gt(PACKED).any_true();
                let (first, last) = (dense.trailing_zeros() as usize, dense.ilog2() as usize);
                for row in 0..5 {
                    let at = at + row * width - 2 * width;
                    [at + first - 2, at, at + last + 2].into_iter().for_each(|at| self.marks.add(at));
                }
            }
        });
        self.marks.drain(&mut self.chunks);
    }

    /// A cell by a wall whose last `pressure` was below 0 is left dry, so that the liquid lets go.
    pub fn find_wet(&mut self, solids: &Solids, pressure: &[f32]) {
        // By its own room, a cell would be wetted through a thin wall.
        let (mass, room, open) = (&*self.mass, &*solids.most_mass, pair(&solids.open));
        let (levels, wets, width) = (&mut *self.level, &mut *self.wet, self.window.size[0]);
        self.wet_cells = dispatch!(self.simd, simd => {
            let mut count = splat(simd, 0.0);
            for &at in &self.chunks {
                let open = Sides::faces(simd, open, at, width);
                let mass = get(simd, mass, at) * 4.0 + (open * Sides::cells(simd, mass, at, width)).sum();
                let room = get(simd, room, at) * 4.0 + (open * Sides::cells(simd, room, at, width)).sum();
                let (level, openings) = (mass / (room + 1e-3), open.sum());
                let lets_go = get(simd, pressure, at).simd_lt(0.0) & openings.simd_lt(4.0);
                let wet = above(level, HALF) * above(openings, 0.0);
                let wet = lets_go.select(splat(simd, 0.0), wet);
                put(levels, at, level);
                put(wets, at, wet);
                count += wet;
            }
            total(count)
        });
    }

    /// Across a wall the level is taken not to change, so the surface meets it squarely.
    pub fn find_curvature(&mut self, solids: &Solids) {
        let (level, open, width) = (&*self.level, pair(&solids.open), self.window.size[0]);
        let (smooth, curvature) = (&mut *self.smooth, &mut *self.curvature);
        dispatch!(self.simd, simd => {
            for &at in &self.chunks {
                let own = get(simd, level, at);
                let rises = Sides::cells(simd, level, at, width) - Sides::all(own);
                let blurred = own + (Sides::faces(simd, open, at, width) * rises).sum() * 0.2;
                put(smooth, at, blurred.min(1.0));
            }
            for &at in &self.chunks {
                let open = Sides::faces(simd, open, at, width);
                let own = Sides::all(get(simd, smooth, at));
                let rises = open * (Sides::cells(simd, smooth, at, width) - own);
                let (x, y) = ((rises.right - rises.left) * 0.5, (rises.bottom - rises.top) * 0.5);
                let (xx, yy) = (rises.left + rises.right, rises.top + rises.bottom);
                let lower = get(simd, smooth, at + width + 1) - get(simd, smooth, at + width - 1);
                let upper = get(simd, smooth, at - width + 1) - get(simd, smooth, at - width - 1);
                let xy = (lower - upper) * 0.25 * above(open.sum(), 3.99);
                let square = x * x + y * y + 1e-4;
                let bend = x * y * xy * 2.0 - xx * y * y - yy * x * x;
                put(curvature, at, (bend / (square * square.sqrt())).max(-1.0).min(1.0));
            }
        });
    }
}
