//! A pool: a fixed number of slots, each refilled at the instant of a death.
//!
//! In a loop, each slot's chain of lives starts over at fixed moments, and the life that would
//! cross one is shortened to end there. So that few are, slots work in groups: the slots of a group
//! live the same chain, several periods long, each a period after the one before.

use super::{Origin, Spawn, Spawns};
use crate::{
    base::{clock::Clock, limits, math::Vec3, random::Address, time::Time},
    plan::emission::Emission,
    sim::store::{Lineage, Row, Store},
};
use std::ops::Range;

#[derive(Clone)]
pub struct Pool {
    slots: u32,
    stop: Time,
    period: Option<Time>,
    /// Slots in a group.
    group: u32,
    /// The first births, latest first.
    unborn: Vec<Spawn>,
    /// Rows before this have had their deaths in this tick answered.
    answered: Row,
    /// How often this tick has refilled the slot that it has refilled most.
    refills: u32,
}

impl Pool {
    pub fn new(emission: &Emission, slots: u32, group: u32, clock: &Clock) -> Self {
        let (Range { start, end: stop }, period, begin) =
            (emission.window.clone(), clock.period, emission.begin);
        let mut pool = Self {
            slots,
            stop,
            period,
            group,
            unborn: Vec::new(),
            answered: Row::default(),
            refills: 0,
        };
        pool.unborn = match period {
            None => {
                vec![Spawn { count: slots, ..pool.spawn(start, Lineage::default()) }]
            }
            Some(_) => (0..slots)
                .map(|line| {
                    pool.spawn(pool.chain(line, begin).start, Lineage { line, generation: 0 })
                })
                .collect(),
        };
        pool.unborn.retain(|spawn| spawn.time < stop);
        pool.unborn.sort_unstable_by_key(|spawn| std::cmp::Reverse((spawn.time, spawn.line)));
        pool
    }

    pub fn first_birth(&self) -> Option<Time> {
        self.unborn.last().map(|spawn| spawn.time)
    }

    /// The chain of lives that a slot is in at `time`.
    pub fn chain(&self, slot: u32, time: Time) -> Range<Time> {
        let Some(period) = self.period else { return Time(-1)..Time::NEVER };
        let (group, member) = (slot / self.group, slot % self.group);
        let length = period.0 * i64::from(self.group.min(self.slots - group * self.group));
        // Golden-ratio steps spread the groups' fresh starts evenly over the period.
        let stagger = (f64::from(group) * 0.618_033_988_749_895).fract() * period.0 as f64;
        let start =
            time.0 - (time.0 - stagger as i64 - period.0 * i64::from(member)).rem_euclid(length);
        Time(start)..Time(start + length)
    }

    fn spawn(&self, time: Time, Lineage { line, generation }: Lineage) -> Spawn {
        let first = Address { family: generation.into(), ordinal: (line / self.group).into() };
        Spawn {
            line,
            together: self.slots,
            ..Spawn::new(time, first, 1, Origin::Emitter(Vec3::ZERO))
        }
    }

    /// Each generation counts on from the one before.
    pub fn index(&self, Address { family, ordinal }: Address) -> u64 {
        family * u64::from(self.slots) + ordinal * u64::from(self.group)
    }

    pub fn begin(&mut self) {
        (self.answered, self.refills) = (Row::default(), 0);
    }

    /// Whether collisions keep a slot's lives far below the least life, so that time cannot pass.
    pub fn is_churning(&self, span: &Range<Time>) -> bool {
        let honest = (span.end - span.start).seconds() / limits::POOL_LIFE;
        f64::from(self.refills) > honest + limits::POOL_REFILLS
    }

    /// Call until it adds nothing, since a newborn may die in the same tick.
    pub fn list(&mut self, store: &Store, span: &Range<Time>, spawns: &mut Spawns) {
        store.deaths(self.answered, &(span.start..span.end.min(self.stop)), |row| {
            let (block, row) = store.at(row);
            let (time, Lineage { line, generation }) =
                (block.death.get(row), block.lineage.get(row));
            let starts_over = self.chain(line, time).start == time;
            let generation = if starts_over { 0 } else { generation.wrapping_add(1) };
            spawns.push(self.spawn(time, Lineage { line, generation }));
        });
        (self.answered, self.refills) = (store.end(), self.refills + 1);
        while let Some(spawn) = self.unborn.pop_if(|spawn| spawn.time < span.end) {
            spawns.push(spawn);
        }
    }
}
