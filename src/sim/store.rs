//! Particles as columns, in blocks of a fixed size that are reused.
//!
//! Rows stay in birth order. The dead stay in place until enough of a block is dead to be worth
//! moving, so every reader checks the times, and no result depends on when a sweep happens.

use super::{column::Column, hop::Hop, wake::Wakes};
use crate::base::{math::Vec3, simd, time::Time};
use rayon::prelude::*;
use std::ops::{Index, IndexMut, Range};

/// Rows in a block: the unit of parallel work.
pub const BLOCK: usize = 4096;

/// Past positions that a ribbon keeps for a particle whose path has no closed form.
pub const HISTORY: usize = 24;

/// The columns of plain numbers. Position and velocity are as at birth, or in a stepped layer as
/// at the start of the tick.
#[derive(Clone, Copy)]
pub enum Attr {
    X,
    Y,
    Z,
    VelocityX,
    VelocityY,
    VelocityZ,
    GravityX,
    GravityY,
    GravityZ,
    /// Where the emitter was at birth.
    CentreX,
    CentreY,
    CentreZ,
    Drag,
    Radial,
    Tangential,
    /// Seconds that curves are spread over, even if a collision cuts the life short.
    Life,
    Size,
    Opacity,
    Rotation,
    Spin,
    Tumble,
    Twinkle,
    /// From 0 to 1: where in their cycles tumble and twinkle begin.
    Phase,
    /// From 0 to 1: which of a sprite's images it has.
    Variant,
    FirstFrame,
    SizeAtDeath,
    /// How far each channel of the birth colour was drawn beyond 0 or 1.
    ExcessRed,
    ExcessGreen,
    ExcessBlue,
    ExcessAlpha,
    RedAtDeath,
    GreenAtDeath,
    BlueAtDeath,
    AlphaAtDeath,
    OrbitRadius,
    OrbitRadiusAtDeath,
    OrbitAngle,
    OrbitSpeed,
    GrowRate,
    /// The age at which growth turns.
    GrowTurn,
}

const ATTRS: usize = Attr::GrowTurn as usize + 1;

/// A vector's three columns.
pub type Axes = [Attr; 3];
pub const POSITION: Axes = [Attr::X, Attr::Y, Attr::Z];
pub const VELOCITY: Axes = [Attr::VelocityX, Attr::VelocityY, Attr::VelocityZ];
pub const GRAVITY: Axes = [Attr::GravityX, Attr::GravityY, Attr::GravityZ];
pub const CENTRE: Axes = [Attr::CentreX, Attr::CentreY, Attr::CentreZ];

pub const EXCESS: [Attr; 4] =
    [Attr::ExcessRed, Attr::ExcessGreen, Attr::ExcessBlue, Attr::ExcessAlpha];
pub const COLOR_AT_DEATH: [Attr; 4] =
    [Attr::RedAtDeath, Attr::GreenAtDeath, Attr::BlueAtDeath, Attr::AlphaAtDeath];

/// Where a particle stands in a pool or a replicator.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Lineage {
    /// The pool's slot, or the replicator's run.
    pub line: u32,
    /// How many came before it in that line.
    pub generation: u32,
}

#[derive(Default)]
pub struct Block {
    pub len: usize,
    /// No death that is yet to come is before this.
    next_death: Time,
    /// No death at all is before this, so until then the deaths need not be read.
    pub first_death: Time,
    pub birth: Column<Time>,
    pub death: Column<Time>,
    /// The halves of each id. The high one is nearly always the same, and so takes no room.
    pub id_low: Column<u32>,
    pub id_high: Column<u32>,
    pub parent: Column<u64>,
    /// The family of its children and its later draws, in a layer that has any.
    pub key: Column<u64>,
    pub lineage: Column<Lineage>,
    /// sRGB at birth.
    pub color: Column<[u8; 4]>,
    /// Collisions so far, or [`STUCK`].
    pub hits: Column<u32>,
    pub hop: Column<Hop>,
    pub history: Column<[Vec3; HISTORY]>,
    pub wakes: Wakes,
    /// For each layer that trails this one, how far that trail has got.
    pub trails: Vec<Column<i64>>,
    attrs: Attrs,
}

/// A column for each [`Attr`]. It has a name because so long an array has no default.
struct Attrs([Column<f32>; ATTRS]);

impl Default for Attrs {
    fn default() -> Self {
        Self(std::array::from_fn(|_| Column::default()))
    }
}

/// In [`Block::hits`], a particle that will never move again.
pub const STUCK: u32 = u32::MAX;

impl Index<Attr> for Block {
    type Output = Column<f32>;
    #[inline(always)]
    fn index(&self, attr: Attr) -> &Column<f32> {
        &self.attrs.0[attr as usize]
    }
}

impl IndexMut<Attr> for Block {
    #[inline(always)]
    fn index_mut(&mut self, attr: Attr) -> &mut Column<f32> {
        &mut self.attrs.0[attr as usize]
    }
}

/// Runs `$body` for each column of `$block`, with `$twin` the same column of `$other`.
macro_rules! each_column {
    ($block:ident $(, $other:ident)?, |$column:ident $(, $twin:ident)?| $body:expr) => {
        each_column!(@one $block $(, $other)?, |$column $(, $twin)?| $body; birth death id_low id_high parent key lineage color hits hop history wakes);
        each_column!(@many $block $(, $other)?, |$column $(, $twin)?| $body; trails);
        each_column!(@many $block $(, $other)?, |$column $(, $twin)?| $body; attrs.0);
    };
    (@one $block:ident, |$column:ident| $body:expr; $($field:ident)*) => {
        $({ let $column = &mut $block.$field; $body; })*
    };
    (@one $block:ident, $other:ident, |$column:ident, $twin:ident| $body:expr; $($field:ident)*) => {
        $({ let ($column, $twin) = (&mut $block.$field, &$other.$field); $body; })*
    };
    (@many $block:ident, |$column:ident| $body:expr; $($field:tt)*) => {
        $block.$($field)*.iter_mut().for_each(|$column| $body)
    };
    (@many $block:ident, $other:ident, |$column:ident, $twin:ident| $body:expr; $($field:tt)*) => {
        $block.$($field)*.iter_mut().zip(&$other.$($field)*).for_each(|($column, $twin)| $body)
    };
}

impl Block {
    #[inline(always)]
    pub fn vector(&self, [x, y, z]: Axes, row: usize) -> Vec3 {
        Vec3 { x: self[x].get(row), y: self[y].get(row), z: self[z].get(row) }
    }

    #[inline(always)]
    pub fn set_vector(&mut self, axes: Axes, row: usize, value: Vec3) {
        let len = self.len;
        for (attr, part) in axes.into_iter().zip(value.to_array()) {
            self[attr].set(len, row, part);
        }
    }

    #[inline(always)]
    pub fn is_alive(&self, row: usize, time: Time) -> bool {
        self.birth.get(row) <= time && time < self.death.get(row)
    }

    #[inline(always)]
    pub fn id(&self, row: usize) -> u64 {
        u64::from(self.id_high.get(row)) << 32 | u64::from(self.id_low.get(row))
    }

    /// Call with the earliest of any deaths that are added or brought forward.
    pub fn expect_death(&mut self, time: Time) {
        self.next_death = self.next_death.min(time);
        self.first_death = self.first_death.min(time);
    }

    fn keep(&mut self, rows: &[u16]) {
        each_column!(self, |column| column.keep(rows));
        self.len = rows.len();
    }

    fn join(&mut self, other: &Self) {
        let len = self.len;
        each_column!(self, other, |column, twin| column.join(len, twin, other.len));
        self.len += other.len;
        self.next_death = self.next_death.min(other.next_death);
        self.first_death = self.first_death.min(other.first_death);
    }

    /// Drops the rows that died before `now`, if they are a fifth of the block. The others are not
    /// worth moving if they too will all be dead by `soon`.
    fn sweep(&mut self, now: Time, soon: Time) {
        if self.next_death >= now {
            return;
        }
        let (living, lasting);
        (living, lasting, self.next_death) = simd::widest(
            #[inline(always)]
            || {
                let lives_on = |death| death >= now;
                let lasting = self.death.count(self.len, |death| death >= soon);
                (
                    self.death.count(self.len, lives_on),
                    lasting,
                    self.death.least(Time::NEVER, lives_on),
                )
            },
        );
        if living * 5 > self.len * 4 || (living > 0 && lasting == 0) {
            return;
        }
        let (mut rows, mut count) = ([0; BLOCK], 0);
        for row in 0..if living > 0 { self.len } else { 0 } {
            rows[count] = row as u16;
            count += usize::from(self.death.get(row) >= now);
        }
        self.keep(&rows[..count]);
        self.first_death = self.next_death;
    }
}

/// A particle's place in its store, until the next sweep.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Row {
    pub block: u32,
    pub row: u32,
}

impl Row {
    pub fn new(block: usize, row: usize) -> Self {
        Self { block: block as u32, row: row as u32 }
    }
}

#[derive(Default)]
pub struct Store {
    pub blocks: Vec<Block>,
    spare: Vec<Block>,
}

impl Store {
    pub fn at(&self, Row { block, row }: Row) -> (&Block, usize) {
        (&self.blocks[block as usize], row as usize)
    }

    /// Rows held, the dead among them.
    pub fn rows(&self) -> usize {
        self.blocks.iter().map(|block| block.len).sum()
    }

    /// The row after the last.
    pub fn end(&self) -> Row {
        self.blocks.last().map_or(Row::default(), |last| Row::new(self.blocks.len() - 1, last.len))
    }

    /// Each block's index, itself, and its rows from `first` on.
    pub fn from(&self, first: Row) -> impl Iterator<Item = (usize, &Block, Range<usize>)> {
        self.blocks.iter().enumerate().skip(first.block as usize).map(move |(index, block)| {
            (
                index,
                block,
                if index == first.block as usize { first.row as usize } else { 0 }..block.len,
            )
        })
    }

    /// Calls `visit` with each row from `first` on that dies within `span`.
    pub fn deaths(&self, first: Row, span: &Range<Time>, mut visit: impl FnMut(Row)) {
        for (index, block, rows) in
            self.from(first).filter(|(_, block, _)| block.next_death < span.end)
        {
            block.death.find(
                rows,
                |death| span.contains(&death),
                |row| visit(Row::new(index, row)),
            );
        }
    }

    /// How many are alive at `time`.
    pub fn alive(&self, time: Time) -> usize {
        let count = |block: &Block| {
            let born = block.birth.count(block.len, |birth| birth <= time);
            let has_dead = block.first_death <= time;
            born - if has_dead { block.death.count(block.len, |death| death <= time) } else { 0 }
        };
        self.blocks.iter().map(count).sum()
    }

    /// Adds an empty block for a layer with this many trails.
    pub fn grow(&mut self, trails: usize) {
        let mut block = self.spare.pop().unwrap_or_default();
        block.trails.resize_with(trails, Column::default);
        (block.next_death, block.first_death) = (Time::NEVER, Time::NEVER);
        self.blocks.push(block);
    }

    /// Makes room by dropping those that died before `now`, and joining blocks that fit in one.
    /// A block that will be empty by `soon` can wait until then.
    pub fn sweep(&mut self, now: Time, soon: Time) {
        for_each_block(&mut self.blocks, |_, block| block.sweep(now, soon));
        let mut kept = 0;
        for index in 0..self.blocks.len() {
            let (before, rest) = self.blocks.split_at_mut(index);
            match before[..kept].last_mut() {
                _ if rest[0].len == 0 => {}
                Some(last) if last.len + rest[0].len <= BLOCK => {
                    last.join(&rest[0]);
                    rest[0].keep(&[]);
                }
                _ => {
                    self.blocks.swap(kept, index);
                    kept += 1;
                }
            }
        }
        self.spare.extend(self.blocks.drain(kept..));
    }
}

/// Runs `work` on each block with its index, in parallel when there are several.
pub fn for_each_block(blocks: &mut [Block], work: impl Fn(usize, &mut Block) + Sync) {
    match blocks {
        [] => {}
        [only] => work(0, only),
        _ => blocks.par_iter_mut().enumerate().for_each(|(index, block)| work(index, block)),
    }
}
