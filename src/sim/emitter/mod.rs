//! Emitters: small state machines that say who is born in a tick, and when. They draw no values.

mod offspring;
mod pool;
mod replicator;
mod schedule;

use super::store::{Row, Store};
use crate::{
    base::{
        clock::Clock,
        limits,
        math::Vec3,
        random::{Address, Addresses, Dice, Draws, GROUP, Page, Slot},
        time::Time,
    },
    plan::emission::{Births, Count, Emission},
};
use offspring::Offspring;
use pool::Pool;
use rayon::prelude::*;
use replicator::Replicator;
use schedule::Schedule;
use std::ops::Range;

#[derive(Clone)]
pub enum Emitter {
    Schedule(Schedule),
    Pool(Pool),
    Replicator(Replicator),
    Offspring(Offspring),
}

impl Emitter {
    pub fn new(emission: &Emission, clock: &Clock) -> Self {
        match &emission.births {
            Births::Schedule(series) => {
                Self::Schedule(Schedule::new(series, clock, emission.begin))
            }
            &Births::Pool { slots, group } => Self::Pool(Pool::new(emission, slots, group, clock)),
            Births::Replicator(rules) => Self::Replicator(Replicator::new(emission, *rules, clock)),
            Births::Offspring(cause) => Self::Offspring(Offspring::new(cause.clone())),
        }
    }

    /// Before its first tick, when its first particle can be born.
    pub fn begin(&self, emission: &Emission) -> Time {
        match self {
            Self::Pool(pool) => pool.first_birth().unwrap_or(Time::NEVER).min(emission.begin),
            _ => emission.begin,
        }
    }

    /// A birth's number in its burst, under its parent, or else in its layer.
    pub fn index(&self, address: Address) -> u64 {
        let among = |count: Option<&Count>| address.ordinal % count.map_or(u64::MAX, Count::stride);
        match self {
            Self::Schedule(schedule) => among(schedule.bursts(address)),
            Self::Pool(pool) => pool.index(address),
            Self::Replicator(replicator) => replicator.index(address),
            Self::Offspring(offspring) => among(offspring.count()),
        }
    }

    /// A birth's number for what is taken in turn. It is its ordinal, unless those have gaps.
    pub fn turn(&self, address: Address, spawn: &Spawn) -> u64 {
        let count = match self {
            Self::Schedule(schedule) => schedule.bursts(address),
            Self::Offspring(offspring) => offspring.count(),
            Self::Pool(_) | Self::Replicator(_) => None,
        };
        let varying = count.filter(|count| count.varies());
        varying.map_or(address.ordinal, |count| {
            u64::from(spawn.line) + address.ordinal % count.stride()
        })
    }

    /// Whether no more will be born, short of a death or a parent bringing that about.
    pub fn is_spent(&mut self) -> bool {
        match self {
            Self::Schedule(schedule) => schedule.is_spent(),
            Self::Pool(pool) => pool.first_birth().is_none(),
            Self::Replicator(replicator) => replicator.is_spent(),
            Self::Offspring(_) => true,
        }
    }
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
pub struct Spawn {
    pub time: Time,
    pub first: Address,
    pub count: u32,
    /// How many were to be born together, before any were dropped or set apart.
    pub together: u32,
    pub origin: Origin,
    /// The pool's slot of the first of them, or the replicator's run. Where the count of an event
    /// varies, the turn of its first birth.
    pub line: u32,
    /// Its place in the list as it was made, which settles ties of time.
    order: u32,
}

impl Spawn {
    pub fn new(time: Time, first: Address, count: u32, origin: Origin) -> Self {
        Self { time, first, count, together: count, origin, line: 0, order: 0 }
    }
}

/// The births of one layer in one tick.
#[derive(Clone, Default)]
pub struct Spawns {
    pub list: Vec<Spawn>,
    pub births: usize,
    /// The limit on `births`.
    most: usize,
    deaths: Vec<Time>,
}

impl Spawns {
    pub fn clear(&mut self, most: usize) {
        self.list.clear();
        (self.births, self.most) = (0, most);
    }

    /// Whether the limit is crossed, after which an emitter need list no more.
    pub fn is_over_limit(&self) -> bool {
        self.births > self.most
    }

    pub fn push(&mut self, spawn: Spawn) {
        if spawn.count > 0 && !self.is_over_limit() {
            self.list.push(Spawn { order: self.list.len() as u32, ..spawn });
            self.births += spawn.count as usize;
        }
    }

    /// [`Self::push`] for each, where the caller has checked the limit.
    pub fn extend(&mut self, spawns: &[Spawn]) {
        let numbered = spawns.iter().zip(self.list.len() as u32..);
        self.list.extend(numbered.map(|(&spawn, order)| {
            self.births += spawn.count as usize;
            Spawn { order, ..spawn }
        }));
    }

    pub fn sort(&mut self) {
        if !self.list.is_sorted_by_key(|spawn| spawn.time) {
            self.list.par_sort_unstable_by_key(|spawn| (spawn.time, spawn.order));
        }
    }

    /// Keeps each birth with this chance. Those that stay keep their addresses.
    pub fn thin(&mut self, chance: f32, dice: &Dice) {
        let (planned, mut draws) = (self.list.len(), Draws::ZERO);
        let (mut spawns, mut addresses) = ([0; GROUP], Addresses::ZERO);
        let (mut index, mut sibling) = (0, 0);
        (self.births, self.most) = (0, limits::PARTICLES);
        while index < planned {
            let mut rows = 0;
            while rows < GROUP && index < planned {
                let Spawn { first, count, .. } = self.list[index];
                spawns[rows] = index;
                addresses
                    .set(rows, Address { ordinal: first.ordinal + u64::from(sibling), ..first });
                (index, sibling) =
                    if sibling + 1 < count { (index, sibling + 1) } else { (index + 1, 0) };
                rows += 1;
            }
            dice.roll_all(Slot::on(Page::Chance, 0), &addresses, rows, &mut draws);
            for row in (0..rows).filter(|&row| draws.0[0][row] < chance) {
                self.push(Spawn { first: addresses.get(row), count: 1, ..self.list[spawns[row]] });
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
        self.list.retain_mut(|spawn| {
            let freed = self.deaths.partition_point(|&death| death <= spawn.time);
            spawn.count =
                spawn.count.min((most + freed).saturating_sub(alive + self.births) as u32);
            self.births += spawn.count as usize;
            spawn.count > 0
        });
    }
}
