//! A pool: a fixed number of slots, each refilled at the instant of a death.
//!
//! In a loop, each slot's chain of lives starts over at fixed moments, and the life that would
//! cross one is shortened to end there. So that few are, slots work in groups: the slots of a group
//! live the same chain, several periods long, each a period after the one before.

use super::{Brood, Broods, Origin};
use crate::{
    base::{limits, math::Vec3, random::Address, time::Time},
    scene::particles::Particles,
    sim::store::{Lineage, Row, Store},
};
use std::ops::Range;

pub struct Pool {
    slots: u32,
    stop: Time,
    period: Option<Time>,
    /// Slots in a group.
    group: u32,
    /// The first births, latest first.
    unborn: Vec<Brood>,
    /// Rows before this have had their deaths in this tick answered.
    answered: Row,
    /// How often this tick has refilled the slot that it has refilled most.
    refills: u32,
}

impl Pool {
    pub fn new(layer: &Particles, slots: u32, period: Option<Time>, begin: Time) -> Self {
        let (shortest, longest) = layer.life.span();
        let group = match period {
            Some(period) if shortest < longest || period.0 % Time::from_seconds(longest).0 != 0 => {
                (4.0 * longest / period.seconds()).ceil().min(64.0) as u32
            }
            _ => 1,
        };
        let stop = layer.emit.window().end;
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
                vec![Brood { count: slots, ..pool.brood(layer.emit.start, Lineage::default()) }]
            }
            Some(_) => (0..slots)
                .map(|line| {
                    pool.brood(pool.chain(line, begin).start, Lineage { line, generation: 0 })
                })
                .collect(),
        };
        pool.unborn.retain(|brood| brood.time < stop);
        pool.unborn.sort_by_key(|brood| std::cmp::Reverse((brood.time, brood.line)));
        pool
    }

    pub fn first_birth(&self) -> Option<Time> {
        self.unborn.last().map(|brood| brood.time)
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

    fn brood(&self, time: Time, Lineage { line, generation }: Lineage) -> Brood {
        let first = Address { family: generation.into(), ordinal: (line / self.group).into() };
        Brood { line, ..Brood::new(time, first, 1, Origin::Emitter(Vec3::ZERO)) }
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
    pub fn plan(&mut self, store: &Store, span: &Range<Time>, broods: &mut Broods) {
        store.deaths(self.answered, &(span.start..span.end.min(self.stop)), |row| {
            let (block, row) = store.at(row);
            let (time, Lineage { line, generation }) =
                (block.death.get(row), block.lineage.get(row));
            let starts_over = self.chain(line, time).start == time;
            let generation = if starts_over { 0 } else { generation.wrapping_add(1) };
            broods.push(self.brood(time, Lineage { line, generation }));
        });
        (self.answered, self.refills) = (store.end(), self.refills + 1);
        while let Some(brood) = self.unborn.pop_if(|brood| brood.time < span.end) {
            broods.push(brood);
        }
    }
}
