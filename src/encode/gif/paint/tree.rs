//! The dictionary's strings as a tree of colours, along which a beam of paths takes a step at once.
//!
//! A node's children lie in the lanes of a vector, so a step costs the same however many there are,
//! and has no branch to mispredict. Nothing is sorted: each lane keeps the cheapest child that any
//! path has there. So the best path always survives, and the next best usually do.

use super::{
    demands::{Demand, FINE},
    dictionary::CODES,
};
use crate::encode::gif::pixel::color::Color;
use fearless_simd::{f32x4, f32x8, i16x16, i32x4, i32x8, prelude::*};

/// Paths followed at once.
pub const BEAM: usize = 4;
const CHILDREN: usize = 8;
/// Each further block of a node comes after a full one.
const BLOCKS: usize = CODES + CODES / CHILDREN;
const CODE_BITS: i32 = CODES as i32 - 1;
/// Fills the channels of an empty lane. No saving is worth the error of showing it.
const NO_LEVEL: i32 = 24_000;

/// A string that matches the pixels so far: the bits of its cost, with its code in the lowest.
///
/// Costs count from the cheapest path of the step before, and so are never negative. Their bits
/// then sort as whole numbers, whose minimum takes a quarter of the time that floats' does.
#[derive(Clone, Copy)]
pub struct Path(pub i32);

impl Path {
    /// More than any path that is worth following costs.
    pub const DEAD: f32 = 1e20;

    #[inline(always)]
    pub fn new(cost: f32, code: u16) -> Self {
        Self(cost.to_bits() as i32 & !CODE_BITS | i32::from(code))
    }

    /// What no path of `cost` or less is above. Every path is above that of a negative cost.
    #[inline(always)]
    pub fn dearest(cost: f32) -> Self {
        Self::new(cost, CODE_BITS as u16)
    }

    #[inline(always)]
    pub fn cost(self) -> f32 {
        f32::from_bits((self.0 & !CODE_BITS) as u32)
    }

    #[inline(always)]
    pub fn code(self) -> u16 {
        (self.0 & CODE_BITS) as u16
    }
}

/// A [`Path`] in each lane.
pub type Beam<S> = i32x4<S>;

/// Children of one node, as pairs of 16 bits.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Children {
    red_green: [i32; CHILDREN],
    code_blue: [i32; CHILDREN],
}

impl Children {
    fn empty(dead: u16) -> Self {
        Self {
            red_green: [NO_LEVEL | NO_LEVEL << 16; CHILDREN],
            code_blue: [i32::from(dead) | NO_LEVEL << 16; CHILDREN],
        }
    }

    /// The single symbols that a string may start with. The transparent index is always one more.
    pub fn of_starts(table: &[Color], symbols: impl Iterator<Item = u8>) -> Self {
        let mut block = Self::empty(0);
        for (lane, symbol) in symbols.enumerate() {
            block.set(lane, table[usize::from(symbol)], symbol.into());
        }
        block
    }

    #[inline(always)]
    fn set(&mut self, lane: usize, color: Color, code: u16) {
        let [r, g, b] = color.channels();
        self.red_green[lane] = (r | g << 16) * FINE;
        self.code_blue[lane] = i32::from(code) | (b * FINE) << 16;
    }

    /// The paths through each child, of a parent that costs `base`.
    #[inline(always)]
    fn paths<S: Simd>(&self, simd: S, base: f32, demand: &Demand) -> i32x8<S> {
        let code_blue = i32x8::load_array_ref(simd, &self.code_blue);
        let red_green = i32x8::load_array_ref(simd, &self.red_green).bitcast::<i16x16<S>>()
            - i32x8::splat(simd, demand.red_green).bitcast::<i16x16<S>>();
        let blue = (code_blue & !0xffff).bitcast::<i16x16<S>>()
            - i32x8::splat(simd, demand.blue).bitcast::<i16x16<S>>();
        let error = red_green.pairwise_dot_product(red_green) + blue.pairwise_dot_product(blue);
        let cost = error.to_float::<f32x8<S>>() * demand.weight + base;
        cost.bitcast::<i32x8<S>>() & !CODE_BITS | code_blue & CODE_BITS
    }

    /// The beam after the first pixel of a string.
    #[inline(always)]
    pub fn start<S: Simd>(&self, simd: S, keep: u8, demand: &Demand) -> Beam<S> {
        let (low, high) = self.paths(simd, 0.0, demand).split();
        let (none, kept) = (Path::new(Path::DEAD, 0).0, Path::new(demand.kept, keep.into()).0);
        low.min(high.reverse()).min(i32x4::load_array(simd, [none, none, none, kept]))
    }
}

/// The rest of what is known of a node, or of a further block of one.
#[derive(Clone, Copy, Default)]
struct Links {
    /// The child by the transparent index, which has no colour of its own: a path of no cost, or
    /// else a dead one.
    kept: i32,
    /// A further block of children.
    more: u16,
    count: u16,
}

pub struct Tree {
    /// By code, and then the further ones.
    blocks: Box<[Children; BLOCKS]>,
    links: Box<[Links; BLOCKS]>,
    spare: usize,
    /// The clear code. It has no children, and stands wherever there is no node.
    dead: u16,
}

impl Default for Tree {
    fn default() -> Self {
        fn boxed<T: Clone>(value: T) -> Box<[T; BLOCKS]> {
            vec![value; BLOCKS].try_into().ok().expect("it has that length")
        }
        Self {
            blocks: boxed(Children::empty(0)),
            links: boxed(Links::default()),
            spare: 0,
            dead: 0,
        }
    }
}

impl Tree {
    /// Leaves only the single symbols, which are the codes under `clear`.
    pub fn clear(&mut self, clear: u16) {
        (self.spare, self.dead) = (CODES, clear);
        (0..=clear).for_each(|code| self.sprout(code.into()));
    }

    #[inline(always)]
    fn sprout(&mut self, node: usize) {
        self.blocks[node] = Children::empty(self.dead);
        self.links[node] = Links { kept: self.no_path().0, more: self.dead, count: 0 };
    }

    /// Makes `code` the child of `parent` by a symbol of `color`.
    #[inline(always)]
    pub fn add(&mut self, parent: u16, color: Color, code: u16) {
        let parent = usize::from(parent) % CODES;
        self.sprout(usize::from(code) % CODES);
        if color.is_clear() {
            self.links[parent].kept = Path::new(0.0, code).0;
            return;
        }
        if usize::from(self.links[parent].count) == CHILDREN {
            (self.blocks[self.spare], self.links[self.spare]) =
                (self.blocks[parent], self.links[parent]);
            self.blocks[parent] = Children::empty(self.dead);
            (self.links[parent].more, self.links[parent].count) = (self.spare as u16, 0);
            self.spare += 1;
        }
        // Nodes start at different lanes, or all only children would compete for one.
        let lane = (parent + usize::from(self.links[parent].count)) % CHILDREN;
        self.blocks[parent].set(lane, color, code);
        self.links[parent].count += 1;
    }

    /// Fills a lane of a beam.
    #[inline(always)]
    pub fn no_path(&self) -> Path {
        Path::new(Path::DEAD, self.dead)
    }

    /// The cheapest ways in which the paths of `beam` go on over one more pixel. Their costs
    /// count from `floor`, which is that of its cheapest.
    #[inline(always)]
    pub fn step<S: Simd>(&self, beam: Beam<S>, floor: f32, demand: &Demand) -> Beam<S> {
        let simd = beam.simd;
        let bases = (beam & !CODE_BITS).bitcast::<f32x4<S>>() - floor;
        let (mut nodes, mut kept) = ([0; BEAM], [0; BEAM]);
        for lane in 0..BEAM {
            nodes[lane] = (beam[lane] & CODE_BITS) as usize;
            kept[lane] = self.links[nodes[lane]].kept;
        }
        let kept = i32x4::load_array(simd, kept);
        let costs = (bases + demand.kept).bitcast::<i32x4<S>>();
        let kept = kept.max(costs & !CODE_BITS | kept & CODE_BITS);
        let mut next = self.children(nodes, bases, demand);
        loop {
            let mut any = 0;
            for node in &mut nodes {
                *node = self.links[*node].more.into();
                any |= *node;
            }
            if any < CODES {
                break;
            }
            next = next.min(self.children(nodes, bases, demand));
        }
        let (low, high) = next.split();
        // The cheaper of either meet the dearer of the other.
        roughly_sorted(low.min(high)).min(roughly_sorted(kept).reverse())
    }

    /// In each lane, the cheapest path through one of four blocks.
    #[inline(always)]
    fn children<S: Simd>(
        &self,
        nodes: [usize; BEAM],
        bases: f32x4<S>,
        demand: &Demand,
    ) -> i32x8<S> {
        let a = self.blocks[nodes[0]].paths(bases.simd, bases[0], demand);
        let b = self.blocks[nodes[1]].paths(bases.simd, bases[1], demand);
        let c = self.blocks[nodes[2]].paths(bases.simd, bases[2], demand);
        let d = self.blocks[nodes[3]].paths(bases.simd, bases[3], demand);
        a.min(b).min(c.min(d))
    }
}

/// Puts the cheapest path first and the dearest last.
#[inline(always)]
fn roughly_sorted<S: Simd>(beam: Beam<S>) -> Beam<S> {
    let lanes = |values: [i32; BEAM]| i32x4::load_array(beam.simd, values);
    let other = lanes([beam[1], beam[0], beam[3], beam[2]]);
    let (less, more) = (beam.min(other), beam.max(other));
    let (pairs, other) =
        (lanes([less[0], more[1], less[2], more[3]]), lanes([less[2], more[3], less[0], more[1]]));
    let (less, more) = (pairs.min(other), pairs.max(other));
    lanes([less[0], less[1], more[2], more[3]])
}

/// The cheapest path of `beam`.
#[inline(always)]
pub fn cheapest<S: Simd>(beam: Beam<S>) -> Path {
    let pairs = beam.min(beam.rotate_elements_left::<2>());
    Path(pairs.min(pairs.rotate_elements_left::<1>())[0])
}
