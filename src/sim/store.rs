//! Particles as columns, in blocks of a fixed size that are reused.
//!
//! Rows stay in birth order. The dead stay in place until enough of a block is dead to be worth
//! moving, so every reader checks the times, and no result depends on when a sweep happens.

use super::{column::Column, hop::Hop, matter::End, wake::Wakes};
use crate::{
    base::{math::Vec3, simd, time::Time},
    plan::{HISTORY, POSITION},
};
use rayon::prelude::*;
use std::ops::Range;

/// Rows in a block: the unit of parallel work.
pub const BLOCK: usize = 4096;

/// Where a particle stands in a pool or a replicator.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Lineage {
    /// The pool's slot, or the replicator's run.
    pub line: u32,
    /// How many came before it in that line.
    pub generation: u32,
}

#[derive(Clone, Default)]
pub struct Block {
    pub len: usize,
    /// No death that is yet to come is before this.
    next_death: Time,
    /// No death at all is before this, so until then the deaths need not be read.
    pub first_death: Time,
    /// No birth is after this, so from then on the births need not be read.
    pub last_birth: Time,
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
    /// Collisions so far, in a layer where anything depends on that, or [`STUCK`].
    pub hits: Column<u32>,
    pub hop: Column<Hop>,
    /// The collider that it is stuck to, if that can move.
    pub carrier: Column<Option<u32>>,
    pub history: Column<[Vec3; HISTORY]>,
    pub wakes: Wakes,
    /// In a layer of matter, where its solver has each row end this tick. A row that has no entry
    /// flies freely. It is empty between ticks, when rows are swept.
    pub ahead: Vec<Option<End>>,
    /// For each layer that trails this one, how far that trail has got.
    pub trails: Vec<Column<i64>>,
    /// The columns that the layer's plan names.
    pub numbers: Vec<Column<f32>>,
}

/// In [`Block::hits`], a particle that will never move by itself again.
pub const STUCK: u32 = u32::MAX;

impl Block {
    #[inline(always)]
    pub fn is_alive(&self, row: usize, time: Time) -> bool {
        self.birth.get(row) <= time && time < self.death.get(row)
    }

    #[inline(always)]
    pub fn id(&self, row: usize) -> u64 {
        u64::from(self.id_high.get(row)) << 32 | u64::from(self.id_low.get(row))
    }

    /// In a stepped layer: where the tick found a row, or where it was born if that was later.
    pub fn position(&self, row: usize) -> Vec3 {
        [0, 1, 2].map(|axis| self.numbers[POSITION + axis].get(row)).into()
    }

    /// Call with the earliest of any deaths that are added or brought forward.
    pub fn expect_death(&mut self, time: Time) {
        self.next_death = self.next_death.min(time);
        self.first_death = self.first_death.min(time);
    }

    /// Puts off every death for good.
    pub fn keep_alive(&mut self) {
        self.death.keep(&[]);
        self.death.append_same(0, self.len, Time::NEVER);
        (self.next_death, self.first_death) = (Time::NEVER, Time::NEVER);
    }

    fn keep(&mut self, rows: &[u16]) {
        self.birth.keep(rows);
        self.death.keep(rows);
        self.id_low.keep(rows);
        self.id_high.keep(rows);
        self.parent.keep(rows);
        self.key.keep(rows);
        self.lineage.keep(rows);
        self.color.keep(rows);
        self.hits.keep(rows);
        self.hop.keep(rows);
        self.carrier.keep(rows);
        self.history.keep(rows);
        self.wakes.keep(rows);
        self.trails.iter_mut().for_each(|column| column.keep(rows));
        self.numbers.iter_mut().for_each(|column| column.keep(rows));
        self.len = rows.len();
    }

    fn join(&mut self, other: &Self) {
        let (len, more) = (self.len, other.len);
        self.birth.join(len, &other.birth, more);
        self.death.join(len, &other.death, more);
        self.id_low.join(len, &other.id_low, more);
        self.id_high.join(len, &other.id_high, more);
        self.parent.join(len, &other.parent, more);
        self.key.join(len, &other.key, more);
        self.lineage.join(len, &other.lineage, more);
        self.color.join(len, &other.color, more);
        self.hits.join(len, &other.hits, more);
        self.hop.join(len, &other.hop, more);
        self.carrier.join(len, &other.carrier, more);
        self.history.join(len, &other.history, more);
        self.wakes.join(len, &other.wakes);
        for (column, twin) in self.trails.iter_mut().zip(&other.trails) {
            column.join(len, twin, more);
        }
        for (column, twin) in self.numbers.iter_mut().zip(&other.numbers) {
            column.join(len, twin, more);
        }
        self.len += more;
        self.last_birth = self.last_birth.max(other.last_birth);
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

#[derive(Clone, Default)]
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
            let born = match block.last_birth <= time {
                true => block.len,
                false => block.birth.count(block.len, |birth| birth <= time),
            };
            let has_dead = block.first_death <= time;
            born - if has_dead { block.death.count(block.len, |death| death <= time) } else { 0 }
        };
        self.blocks.iter().map(count).sum()
    }

    /// Adds an empty block for a layer with this many columns of numbers, and trails.
    pub fn grow(&mut self, numbers: usize, trails: usize) {
        let mut block = self.spare.pop().unwrap_or_default();
        block.numbers.resize_with(numbers, Column::default);
        block.trails.resize_with(trails, Column::default);
        block.last_birth = Time(i64::MIN);
        (block.next_death, block.first_death) = (Time::NEVER, Time::NEVER);
        self.blocks.push(block);
    }

    pub fn clear(&mut self) {
        self.blocks.iter_mut().for_each(|block| block.keep(&[]));
        self.spare.append(&mut self.blocks);
    }

    /// Makes room by dropping those that died before `now`, and joining blocks that fit in one.
    /// A block that will be empty by `soon` can wait until then.
    pub fn sweep(&mut self, now: Time, soon: Time) {
        for_each_block(&mut self.blocks, &|_, block| block.sweep(now, soon));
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
pub fn for_each_block(blocks: &mut [Block], work: &(dyn Fn(usize, &mut Block) + Sync)) {
    match blocks {
        [] => {}
        [only] => work(0, only),
        _ => blocks.par_iter_mut().enumerate().for_each(|(index, block)| work(index, block)),
    }
}
