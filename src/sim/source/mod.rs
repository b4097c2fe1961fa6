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
use crate::base::{
    limits,
    math::Vec3,
    random::{Address, Addresses, Dice, Draws, GROUP, Page},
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
    /// The limit on `births`.
    most: usize,
    deaths: Vec<Time>,
}

impl Broods {
    pub fn clear(&mut self, most: usize) {
        self.list.clear();
        (self.births, self.most) = (0, most);
    }

    /// Whether the limit is crossed, after which a source need list no more.
    pub fn is_over_limit(&self) -> bool {
        self.births > self.most
    }

    pub fn push(&mut self, brood: Brood) {
        if brood.count > 0 && !self.is_over_limit() {
            self.list.push(Brood { order: self.list.len() as u32, ..brood });
            self.births += brood.count as usize;
        }
    }

    /// [`Self::push`] for each, where the caller has checked the limit.
    pub fn extend(&mut self, broods: &[Brood]) {
        let numbered = broods.iter().zip(self.list.len() as u32..);
        self.list.extend(numbered.map(|(&brood, order)| {
            self.births += brood.count as usize;
            Brood { order, ..brood }
        }));
    }

    pub fn sort(&mut self) {
        if !self.list.is_sorted_by_key(|brood| brood.time) {
            self.list.par_sort_unstable_by_key(|brood| (brood.time, brood.order));
        }
    }

    /// Keeps each birth with this chance. Those that stay keep their addresses.
    pub fn thin(&mut self, chance: f32, dice: &Dice) {
        let (planned, mut draws) = (self.list.len(), Draws::ZERO);
        let (mut broods, mut addresses) = ([0; GROUP], Addresses::ZERO);
        let (mut index, mut sibling) = (0, 0);
        (self.births, self.most) = (0, limits::PARTICLES);
        while index < planned {
            let mut rows = 0;
            while rows < GROUP && index < planned {
                let Brood { first, count, .. } = self.list[index];
                broods[rows] = index;
                addresses
                    .set(rows, Address { ordinal: first.ordinal + u64::from(sibling), ..first });
                (index, sibling) =
                    if sibling + 1 < count { (index, sibling + 1) } else { (index + 1, 0) };
                rows += 1;
            }
            dice.roll_all(Page::Chance, &addresses, rows, &mut draws);
            for row in (0..rows).filter(|&row| draws.0[0][row] < chance) {
                self.push(Brood { first: addresses.get(row), count: 1, ..self.list[broods[row]] });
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
