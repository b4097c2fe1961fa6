//! Solves for a value in each cell that is tied to its neighbours and to the ground, which is 0.
//!
//! It is conjugate gradients, with a multigrid cycle as the preconditioner. A coarse cell is four
//! fine ones with their ties summed, so thin walls and ragged shapes need no cases of their own.
//! Only the chunks in use are visited. `sim::fluid` has a simpler one, for a box that is full.

use super::grid::{CHUNK, ChunkSet, Sides, Window, clear, get, pair, put};
use crate::base::{
    cache_lines::Aligned,
    simd::{Floats, dispatch, splat, total},
};
use fearless_simd::{Level, f32x8, prelude::*};

/// Jacobi weights, from the roots of a Chebyshev polynomial over the upper three quarters of the
/// spectrum.
const WEIGHTS: [f32; 2] = [0.562, 1.39];

/// The equations at one level of coarseness.
pub struct Tier {
    width: usize,
    chunks: Vec<usize>,
    /// For each chunk, the first of the 8 coarser cells that cover it, and whether it is the upper
    /// of their two rows.
    parents: Vec<(usize, bool)>,
    /// Of each cell to the one before it, along each axis.
    pub ties: [Aligned; 2],
    pub ground: Aligned,
    diagonal: Aligned,
    inverse: Aligned,
    marks: ChunkSet,
}

pub struct Matrix {
    simd: Level,
    /// The finest first.
    tiers: Vec<Tier>,
}

impl Matrix {
    pub fn new(window: Window, simd: Level) -> Self {
        let ([mut width, mut rows], mut tiers) = (window.size, Vec::new());
        let mut extent = width.max(rows);
        while extent > 1 {
            let field = || Aligned::new(width * rows);
            tiers.push(Tier {
                width,
                chunks: Vec::new(),
                parents: Vec::new(),
                ties: [field(), field()],
                ground: field(),
                diagonal: field(),
                inverse: field(),
                marks: ChunkSet::new(width * rows),
            });
            // The first and the last row are never used.
            (width, rows, extent) = ((width / 2).next_multiple_of(CHUNK), rows / 2 + 2, extent / 2);
        }
        Self { simd, tiers }
    }

    /// Empties it, for the caller to fill in the ties and the ground of these chunks.
    pub fn begin(&mut self, chunks: &[usize]) -> &mut Tier {
        for Tier { chunks, ties: [across, down], ground, .. } in &mut self.tiers {
            [across, down, ground].into_iter().for_each(|field| clear::<CHUNK>(field, chunks));
        }
        chunks.clone_into(&mut self.tiers[0].chunks);
        &mut self.tiers[0]
    }

    /// Makes the coarser tiers. The ground counts `ground_share` of its sum there: a half where it
    /// stands for ties to a boundary, and all of it where it stands for mass.
    pub fn complete(&mut self, ground_share: f32) {
        for depth in 0..self.tiers.len() {
            let (fine, coarser) = self.tiers[depth..].split_first_mut().expect("in range");
            fine.find_diagonal(self.simd);
            if let Some(coarse) = coarser.first_mut() {
                fine.coarsen(coarse, ground_share, self.simd);
            }
        }
    }
}

impl Tier {
    /// Also drops the chunks that have nothing to solve for.
    fn find_diagonal(&mut self, simd: Level) {
        let (ties, ground) = (pair(&self.ties), &*self.ground);
        let (diagonal, inverse, mut kept) = (&mut *self.diagonal, &mut *self.inverse, 0);
        dispatch!(simd, simd => for index in 0..self.chunks.len() {
            let at = self.chunks[index];
            let sum = Sides::faces(simd, ties, at, self.width).sum() + get(simd, ground, at);
            let is_used = sum.simd_gt(0.0);
            put(diagonal, at, sum);
            put(inverse, at, is_used.select(1.0 / sum, splat(simd, 0.0)));
            self.chunks[kept] = at;
            kept += usize::from(is_used.any_true());
        });
        self.chunks.truncate(kept);
    }

    fn coarsen(&mut self, coarse: &mut Self, ground_share: f32, simd: Level) {
        self.parents.clear();
        self.parents.extend(self.chunks.iter().map(|&at| {
            let (row, column) = (at as u32 / self.width as u32, at as u32 % self.width as u32);
            (row.div_ceil(2) as usize * coarse.width + column as usize / 2, row % 2 == 1)
        }));
        self.parents.iter().for_each(|&(parent, _)| coarse.marks.add(parent));
        coarse.marks.drain(&mut coarse.chunks);
        let Self { ties: [across, down], ground, .. } = coarse;
        dispatch!(simd, simd => for (&at, &(parent, is_upper)) in self.chunks.iter().zip(&self.parents) {
            add_to(across, parent, alternate(get(simd, &self.ties[0], at)).0 * 0.5);
            add_to(ground, parent, pairs(get(simd, &self.ground, at)) * ground_share);
            if is_upper {
                add_to(down, parent, pairs(get(simd, &self.ties[1], at)) * 0.5);
            }
        });
    }

    #[inline(always)]
    fn stencil(&self) -> Stencil<'_> {
        Stencil { ties: pair(&self.ties), diagonal: &self.diagonal, width: self.width }
    }

    /// One sweep of weighted Jacobi.
    fn smooth(&self, state: &mut State, weight: f32, simd: Level) {
        let (stencil, inverse) = (self.stencil(), &*self.inverse);
        let (from, goal, to) = (&*state.guess, &*state.goal, &mut *state.spare);
        dispatch!(simd, simd => for &at in &self.chunks {
            let miss = get(simd, goal, at) - stencil.apply(simd, from, at);
            put(to, at, get(simd, from, at) + miss * get(simd, inverse, at) * weight);
        });
        std::mem::swap(&mut state.guess, &mut state.spare);
    }
}

#[derive(Clone, Copy)]
struct Stencil<'a> {
    ties: [&'a [f32]; 2],
    diagonal: &'a [f32],
    width: usize,
}

impl Stencil<'_> {
    #[inline(always)]
    fn apply<S: Simd>(self, simd: S, values: &[f32], at: usize) -> Floats<S> {
        let ties = Sides::faces(simd, self.ties, at, self.width);
        let pull = (ties * Sides::cells(simd, values, at, self.width)).sum();
        get(simd, self.diagonal, at) * get(simd, values, at) - pull
    }
}

/// The even lanes, and the odd ones.
#[inline(always)]
fn alternate<S: Simd>(values: Floats<S>) -> (f32x8<S>, f32x8<S>) {
    let (low, high) = values.split();
    low.deinterleave(high)
}

#[inline(always)]
fn pairs<S: Simd>(values: Floats<S>) -> f32x8<S> {
    let (even, odd) = alternate(values);
    even + odd
}

#[inline(always)]
fn add_to<S: Simd>(field: &mut [f32], at: usize, values: f32x8<S>) {
    let cells = &mut field[at..at + 8];
    (f32x8::from_slice(values.simd, cells) + values).store_slice(cells);
}

/// What a cycle works on in one tier. Outside the chunks in use it holds old values, which are
/// finite and meet only ties of 0.
struct State {
    goal: Aligned,
    guess: Aligned,
    spare: Aligned,
}

/// When to stop iterating.
#[derive(Clone, Copy)]
pub struct Effort {
    pub most_rounds: usize,
    /// It is done once a round changes the energy of the answer by no more than this.
    pub least_gain: f32,
}

/// The memory of one solve, so that two can share a matrix.
pub struct Solver {
    states: Vec<State>,
    direction: Aligned,
    /// In a cell that is tied to nothing, it has no meaning.
    pub answer: Aligned,
}

impl Solver {
    pub fn new(matrix: &Matrix) -> Self {
        let field = |tier: &Tier| Aligned::new(tier.ground.len());
        let state = |tier| State { goal: field(tier), guess: field(tier), spare: field(tier) };
        let states = matrix.tiers.iter().map(state).collect();
        Self { states, direction: field(&matrix.tiers[0]), answer: field(&matrix.tiers[0]) }
    }

    /// The right-hand side, for the caller to fill in. It must be 0 in a cell that is tied to nothing.
    pub fn goal(&mut self) -> &mut [f32] {
        &mut self.states[0].goal
    }

    /// Leaves the answer, and uses up the goal.
    pub fn solve(&mut self, matrix: &Matrix, effort: Effort) {
        let (tier, simd) = (&matrix.tiers[0], matrix.simd);
        clear::<CHUNK>(&mut self.answer, &tier.chunks);
        clear::<CHUNK>(&mut self.direction, &tier.chunks);
        let mut last_energy = f32::INFINITY;
        for _ in 0..effort.most_rounds {
            cycle(&matrix.tiers, &mut self.states, simd);
            let State { goal, guess, spare } = &mut self.states[0];
            let (miss, guess, pushed) = (&mut **goal, &**guess, &mut **spare);
            let (direction, answer) = (&mut *self.direction, &mut *self.answer);
            let gain = dispatch!(simd, simd => {
                let (mut sum, stencil) = (splat(simd, 0.0), tier.stencil());
                for &at in &tier.chunks {
                    sum += get(simd, miss, at) * get(simd, guess, at);
                }
                let energy = total(sum);
                if !(1e-20..1e30).contains(&energy) {
                    return 0.0;
                }
                let kept = energy / std::mem::replace(&mut last_energy, energy);
                for &at in &tier.chunks {
                    put(direction, at, get(simd, guess, at) + get(simd, direction, at) * kept);
                }
                sum = splat(simd, 0.0);
                for &at in &tier.chunks {
                    let values = stencil.apply(simd, direction, at);
                    sum += values * get(simd, direction, at);
                    put(pushed, at, values);
                }
                let stride = energy / total(sum);
                if !(0.0..1e3).contains(&stride) {
                    return 0.0;
                }
                for &at in &tier.chunks {
                    put(answer, at, get(simd, answer, at) + get(simd, direction, at) * stride);
                    put(miss, at, get(simd, miss, at) - get(simd, pushed, at) * stride);
                }
                energy * stride
            });
            if gain <= effort.least_gain {
                break;
            }
        }
    }
}

/// Makes a guess in the first of these tiers.
fn cycle(tiers: &[Tier], states: &mut [State], simd: Level) {
    let (tier, (state, coarser)) = (&tiers[0], states.split_first_mut().expect("not empty"));
    let (goal, guess, inverse) = (&*state.goal, &mut *state.guess, &*tier.inverse);
    dispatch!(simd, simd => for &at in &tier.chunks {
        put(guess, at, get(simd, goal, at) * get(simd, inverse, at) * WEIGHTS[0]);
    });
    tier.smooth(state, WEIGHTS[1], simd);
    if let Some(coarse) = coarser.first_mut() {
        clear::<CHUNK>(&mut coarse.goal, &tiers[1].chunks);
        let (stencil, goal, guess) = (tier.stencil(), &*state.goal, &mut *state.guess);
        let family = || tier.chunks.iter().zip(&tier.parents);
        let coarse_goal = &mut *coarse.goal;
        dispatch!(simd, simd => for (&at, &(parent, _)) in family() {
            add_to(coarse_goal, parent, pairs(get(simd, goal, at) - stencil.apply(simd, guess, at)));
        });
        cycle(&tiers[1..], coarser, simd);
        let correction = &*coarser[0].guess;
        dispatch!(simd, simd => for (&at, &(parent, _)) in family() {
            let eight = f32x8::from_slice(simd, &correction[parent..parent + 8]);
            let (low, high) = eight.interleave(eight);
            put(guess, at, get(simd, guess, at) + low.combine(high));
        });
    }
    tier.smooth(state, WEIGHTS[1], simd);
    tier.smooth(state, WEIGHTS[0], simd);
}
