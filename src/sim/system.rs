//! One layer of particles: its source, its store and its motion, and what they do in a tick.

use super::{
    Tick,
    area::Spread,
    birth::{Job, Nursery},
    bolt::{self, Strand},
    clock::Clock,
    collide::Hit,
    motion::Motion,
    source::{Broods, Offspring, Pool, Replicator, Schedule, Source},
    store::{BLOCK, Block, Row, Store, for_each_block},
};
use crate::{
    base::{math::Vec3, random::Dice, simd, time::Time},
    scene::{
        Spec, bolt::BoltRules, collider::Response, emit::Event, family::Kin, particles::Particles,
    },
};
use rayon::prelude::*;

/// Ticks between sweeps for the dead.
const SWEEP_EVERY: i64 = 8;

type Hits = Vec<(Row, Hit)>;

pub struct System<'a> {
    pub layer: &'a Particles,
    pub bolt: Option<&'a BoltRules>,
    pub store: Store,
    pub motion: Motion<'a>,
    /// The first row that was born in this tick.
    pub newborn: Row,
    /// This tick's impacts in row order, if anything depends on them.
    pub hits: Hits,
    /// When its first particle can be born.
    pub begin: Time,
    source: Source<'a>,
    spread: Spread<'a>,
    broods: Broods,
    jobs: Vec<Job>,
    /// The hits of each block, kept for reuse.
    found: Vec<Hits>,
    next_id: u64,
    /// How many layers trail this one.
    trails: usize,
    keeps_keys: bool,
    foresees_hits: bool,
    /// The y of the canvas's bottom edge.
    floor: f32,
}

impl<'a> System<'a> {
    pub fn new(spec: &'a Spec, index: usize, layer: &'a Particles, kin: &[Kin], rate: f64) -> Self {
        let children = |parent: usize| {
            let children = kin[parent].children.iter();
            children.filter_map(|&child| Some((child, spec.layers[child].particles()?)))
        };
        let (emit, clock) = (&layer.emit, &Clock { rate, period: kin[index].period });
        // A loop starts early enough that all which is alive at time 0 has been born.
        let warm_up = clock.period.map_or(0.0, |_| kin[index].longest_chain);
        let mut begin = Time::from_seconds(-warm_up);
        let source = if let Some(from) = &emit.from {
            let trail = children(from.0)
                .filter(|(other, child)| *other < index && child.emit.is_trail())
                .count();
            Source::Offspring(Offspring::new(emit, trail))
        } else if let Some(slots) = emit.pool {
            let pool = Pool::new(layer, slots, clock.period, begin);
            begin = begin.min(pool.first_birth().unwrap_or(begin));
            Source::Pool(pool)
        } else if let Some(copies) = emit.copies {
            Source::Replicator(Replicator::new(emit, copies, clock, begin))
        } else {
            Source::Schedule(Schedule::new(layer, clock, begin))
        };
        let dice = Dice::new(
            spec.seed,
            layer.seed.as_ref().map_or(&spec.layers[index].name, |seed| &seed.0),
        );
        let bolt = spec.layers[index].bolt();
        let draws_later = layer
            .collide
            .iter()
            .any(|rule| rule.chance < 1.0 || matches!(rule.response, Response::Scatter(_)));
        Self {
            layer,
            bolt,
            store: Store::default(),
            motion: Motion::new(spec, layer, dice, clock),
            newborn: Row::default(),
            hits: Vec::new(),
            begin,
            source,
            spread: Spread::new(&layer.area),
            broods: Broods::default(),
            jobs: Vec::new(),
            found: Vec::new(),
            next_id: 0,
            trails: children(index).filter(|(_, child)| child.emit.is_trail()).count(),
            keeps_keys: draws_later || bolt.is_some() || children(index).next().is_some(),
            foresees_hits: layer.can_be_killed()
                || children(index).any(|(_, child)| child.emit.on == Event::Collision),
            floor: spec.canvas.corner().y,
        }
    }

    /// Brings the stored state to the end of `tick`.
    pub fn end_tick(&mut self, tick: &Tick) {
        let motion = &self.motion;
        if motion.is_stepped {
            for_each_block(&mut self.store.blocks, |_, block| {
                simd::widest(
                    #[inline(always)]
                    || motion.commit(block, tick),
                )
            });
        }
    }

    pub fn begin_tick(&mut self, tick: &Tick) {
        // After a flood of births, the dead may be too many to wait for the usual turn.
        if self.store.blocks.len() > self.newborn.block as usize * 5 / 4 + 4 {
            self.store.sweep(tick.span.start, tick.span.start);
        } else if tick.index % SWEEP_EVERY == 0 {
            self.store.sweep(tick.span.start, tick.clock.start_of(tick.index + SWEEP_EVERY));
        }
        self.motion.begin(tick);
        self.newborn = self.store.end();
        self.hits.clear();
        self.foresee(Row::default(), tick);
        if let Source::Pool(pool) = &mut self.source {
            pool.begin();
        }
    }

    /// Lists the next births of this tick, and says whether to ask again once they are made.
    pub fn plan(&mut self, parent: Option<&mut System>, tick: &Tick) -> bool {
        let broods = &mut self.broods;
        broods.clear(self.layer.emit.most_tries());
        let again = match &mut self.source {
            Source::Schedule(schedule) => {
                schedule.plan(&tick.span, broods);
                false
            }
            Source::Offspring(offspring) => {
                offspring.plan(parent.expect("a layer with `from` has a parent"), tick, broods);
                false
            }
            Source::Pool(pool) => {
                pool.plan(&self.store, &tick.span, broods);
                broods.births > 0
            }
            Source::Replicator(replicator) => {
                replicator.plan(&self.store, &self.motion, tick, broods)
            }
        };
        if self.layer.emit.chance < 1.0 && !broods.is_over_limit() {
            broods.thin(self.layer.emit.chance, &self.motion.dice);
        }
        broods.sort();
        if let Some(most) = self.layer.emit.max_alive
            && broods.births > 0
            && !broods.is_over_limit()
        {
            broods.cap(most as usize, &self.store, &tick.span);
        }
        again
    }

    pub fn planned_births(&self) -> usize {
        self.broods.births
    }

    /// Whether its pool is refilled over and over at one instant.
    pub fn is_churning(&self, tick: &Tick) -> bool {
        matches!(&self.source, Source::Pool(pool) if pool.is_churning(&tick.span))
    }

    /// Whether any birth or death depends on where its particles are.
    pub fn is_timed_by_motion(&self) -> bool {
        let emit = &self.layer.emit;
        self.foresees_hits || (emit.from.is_some() && emit.spacing.is_some())
    }

    /// Makes the planned births.
    pub fn give_birth(&mut self, parent: Option<&System>, tick: &Tick) {
        let first = self.store.end();
        self.share_out_births();
        let nursery = Nursery {
            layer: self.layer,
            dice: &self.motion.dice,
            spread: &self.spread,
            source: &self.source,
            parent,
            tick,
            clock: self.motion.clock,
            keeps_keys: self.keeps_keys,
            keeps_history: self.motion.history_stride.is_some(),
        };
        let (jobs, broods) = (&self.jobs, &self.broods.list);
        let filled = self.store.blocks.len() - jobs.len();
        for_each_block(&mut self.store.blocks[filled..], |index, block| {
            simd::widest(
                #[inline(always)]
                || nursery.fill(block, broods, jobs[index]),
            );
        });
        self.foresee(first, tick);
    }

    /// Makes a job for each of the last blocks, adding blocks as needed.
    fn share_out_births(&mut self) {
        self.jobs.clear();
        let (mut left, mut cursor) = (self.broods.births, (0, 0));
        let mut room = self.store.blocks.last().map_or(0, |last| BLOCK - last.len);
        while left > 0 {
            if room == 0 {
                self.store.grow(self.trails);
                room = BLOCK;
            }
            let count = room.min(left);
            self.jobs.push(Job { cursor, count, first_id: self.next_id });
            (left, room) = (left - count, 0);
            self.next_id += count as u64;
            cursor.1 += count as u32;
            while let Some(brood) =
                self.broods.list.get(cursor.0).filter(|brood| brood.count <= cursor.1)
            {
                cursor = (cursor.0 + 1, cursor.1 - brood.count);
            }
        }
    }

    /// Finds this tick's impacts of the rows from `first` on, and brings their deaths forward.
    fn foresee(&mut self, first: Row, tick: &Tick) {
        let blocks = &mut self.store.blocks[first.block as usize..];
        if !self.foresees_hits || blocks.is_empty() {
            return;
        }
        let motion = &self.motion;
        let search = |(offset, (block, found)): (usize, (&mut Block, &mut Hits))| {
            for row in if offset == 0 { first.row as usize } else { 0 }..block.len {
                let (at, death) =
                    (Row::new(first.block as usize + offset, row), block.death.get(row));
                if death <= tick.span.start {
                    continue;
                }
                motion.foresee(block, row, tick, |hit| {
                    found.extend((hit.time < death).then_some((at, hit)))
                });
                if let Some((_, hit)) = found.last().filter(|(row, hit)| *row == at && hit.kills) {
                    block.death.set(block.len, row, hit.time);
                    block.expect_death(hit.time);
                }
            }
        };
        self.found.resize_with(self.found.len().max(blocks.len()), Vec::new);
        match blocks {
            [only] => search((0, (only, &mut self.found[0]))),
            _ => blocks.par_iter_mut().zip(&mut self.found).enumerate().for_each(search),
        }
        self.found.iter_mut().for_each(|found| self.hits.append(found));
    }

    /// The strands of the bolt in this row, which now starts at `start`.
    pub fn strands(&self, block: &Block, row: usize, start: Vec3) -> Vec<Strand> {
        self.sprout(block, row, start).collect()
    }

    /// The same, each grown only when it is asked for.
    pub fn sprout(&self, block: &Block, row: usize, start: Vec3) -> impl Iterator<Item = Strand> {
        let rules = self.bolt.expect("only a bolt layer is asked for strands");
        bolt::grow(rules, &self.motion.dice, block.key.get(row), start, self.floor)
    }

    /// Whether no more will be born, short of a death or a parent bringing that about.
    pub fn is_spent(&mut self) -> bool {
        match &mut self.source {
            Source::Schedule(schedule) => schedule.is_spent(),
            Source::Pool(pool) => pool.first_birth().is_none(),
            Source::Replicator(replicator) => replicator.is_spent(),
            Source::Offspring(_) => true,
        }
    }
}
