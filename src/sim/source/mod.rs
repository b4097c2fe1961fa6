//! Sources: small state machines that say who is born in a tick, and when. They draw no values.

mod offspring;
mod pool;
mod replicator;
mod schedule;

pub use offspring::Offspring;
pub use pool::Pool;
pub use replicator::Replicator;
pub use schedule::Schedule;

use super::store::{Row, Store};
use crate::{
    limits,
    math::Vec3,
    random::{Address, Dice, Page, Words, uniform},
    time::Time,
};
use rayon::prelude::*;
use std::ops::Range;

pub enum Source<'a> {
    Schedule(Schedule),
    Pool(Pool),
    Replicator(Replicator<'a>),
    Offspring(Offspring<'a>),
}

/// What a birth's position is measured from.
#[derive(Clone, Copy)]
pub enum Origin {
    /// The layer's position, moved by this.
    Emitter(Vec3),
    /// This point, in place of the layer's position.
    Point(Vec3),
    /// A particle of the parent layer.
    Parent(Row),
    /// An index into the parent layer's hits.
    Hit(u32),
}

/// Siblings that are born at one instant, with ordinals counting up from `first`.
#[derive(Clone, Copy)]
pub struct Brood {
    pub time: Time,
    pub first: Address,
    pub count: u32,
    pub origin: Origin,
    /// The pool's slot of the first of them, or the replicator's run.
    pub line: u32,
    /// Its place in the list as it was made, which settles ties of time.
    order: u32,
}

impl Brood {
    pub fn new(time: Time, first: Address, count: u32, origin: Origin) -> Self {
        Self { time, first, count, origin, line: 0, order: 0 }
    }
}

/// The births of one layer in one tick.
#[derive(Default)]
pub struct Broods {
    pub list: Vec<Brood>,
    pub births: usize,
    passed_over: usize,
    deaths: Vec<Time>,
}

impl Broods {
    pub fn clear(&mut self) {
        self.list.clear();
        (self.births, self.passed_over) = (0, 0);
    }

    /// Counts a birth that falls outside its emitter's time. So many in one tick that they would
    /// have crossed the limit do cross it, since counting them out could take for ever.
    pub fn pass_over(&mut self) {
        self.passed_over += 1;
        if self.passed_over > limits::PARTICLES {
            self.births = self.passed_over;
        }
    }

    /// Whether the limit is crossed, after which a source need list no more.
    pub fn is_over_limit(&self) -> bool {
        self.births > limits::PARTICLES
    }

    pub fn push(&mut self, brood: Brood) {
        if brood.count > 0 && !self.is_over_limit() {
            self.list.push(Brood { order: self.list.len() as u32, ..brood });
            self.births += brood.count as usize;
        }
    }

    pub fn sort(&mut self) {
        if !self.list.is_sorted_by_key(|brood| brood.time) {
            self.list.par_sort_unstable_by_key(|brood| (brood.time, brood.order));
        }
    }

    /// Keeps each birth with this chance. Those that stay keep their addresses.
    pub fn thin(&mut self, chance: f32, dice: &Dice) {
        const PAGES: usize = 64;
        let (planned, mut pages) = (self.list.len(), [Words::default(); PAGES]);
        self.births = 0;
        for index in 0..planned {
            let brood = self.list[index];
            for skipped in (0..brood.count).step_by(PAGES) {
                let address = |row: usize| Address {
                    ordinal: brood.first.ordinal + u64::from(skipped) + row as u64,
                    ..brood.first
                };
                let pages = &mut pages[..PAGES.min((brood.count - skipped) as usize)];
                dice.reader().fill(Page::Chance, address(0), pages);
                for row in (0..pages.len()).filter(|&row| uniform(pages[row][0]) < chance) {
                    self.push(Brood { first: address(row), count: 1, ..brood });
                }
            }
        }
        self.list.drain(..planned);
    }

    /// Drops the births that would find `most` alive. One born in this tick counts until its end.
    pub fn cap(&mut self, most: usize, store: &Store, span: &Range<Time>) {
        self.deaths.clear();
        let mut alive = 0;
        for block in &store.blocks {
            block.death.find(
                0..block.len,
                |death| death > span.start,
                |row| {
                    alive += 1;
                    self.deaths
                        .extend(Some(block.death.get(row)).filter(|&death| death < span.end));
                },
            );
        }
        self.deaths.sort_unstable();
        self.births = 0;
        self.list.retain_mut(|brood| {
            let freed = self.deaths.partition_point(|&death| death <= brood.time);
            brood.count =
                brood.count.min((most + freed).saturating_sub(alive + self.births) as u32);
            self.births += brood.count as usize;
            brood.count > 0
        });
    }
}
