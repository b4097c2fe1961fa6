//! One layer of particles: its emitter, its store and its motion, and what they do in a tick.

use super::{
    Tick,
    birth::{Job, Spawner},
    bolt::{self, Strand},
    collide::Hit,
    column::Values,
    emitter::{Emitter, Origin, Spawn, Spawns},
    lanes::Scratch,
    motion::Motion,
    playback::Listed,
    rows::Rows,
    store::{BLOCK, Block, Row, Store, for_each_block},
    swarm::Swarm,
};
use crate::{
    base::{limits, math::Vec3, random::Address, time::Time},
    formula::LANES,
    plan::{LayerPlan, Turn},
};
use rayon::prelude::*;
use std::sync::Arc;

/// Ticks between sweeps for the dead.
const SWEEP_EVERY: i64 = 8;

type Hits = Vec<(Row, Hit)>;

#[derive(Clone)]
pub struct System {
    pub store: Store,
    pub motion: Motion,
    /// The first row that was born in this tick.
    pub newborn: Row,
    /// This tick's impacts in row order, if anything depends on them.
    pub hits: Hits,
    pub emitter: Emitter,
    spawns: Spawns,
    jobs: Vec<Job>,
    /// The hits of each block, kept for reuse.
    found: Vec<Hits>,
    next_id: u64,
    swarm: Swarm,
    /// Until its surveys are taken, the forces of this tick are not known.
    awaits_survey: bool,
}

impl System {
    pub fn new(plan: Arc<LayerPlan>) -> Self {
        Self {
            store: Store::default(),
            newborn: Row::default(),
            hits: Vec::new(),
            emitter: Emitter::new(&plan.emission, &plan.clock),
            motion: Motion::new(plan),
            spawns: Spawns::default(),
            jobs: Vec::new(),
            found: Vec::new(),
            next_id: 0,
            swarm: Swarm::default(),
            awaits_survey: false,
        }
    }

    /// Takes another plan from the end of `tick` on. A loop keeps its schedule.
    pub fn follow(&mut self, plan: Arc<LayerPlan>, tick: &Tick) {
        if let Emitter::Schedule(schedule) = &mut self.emitter
            && plan.clock.period.is_none()
        {
            schedule.follow(&plan.emission, &plan.clock, tick.span.end);
        }
        self.motion = Motion::new(plan);
    }

    pub fn plan(&self) -> &LayerPlan {
        &self.motion.plan
    }

    /// Brings the stored state to the end of `tick`.
    pub fn end_tick(&mut self, tick: &Tick) {
        let motion = &self.motion;
        if let Some(stepping) = motion.stepping() {
            for_each_block(&mut self.store.blocks, &|_, block| {
                motion.commit(stepping, block, tick)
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
        self.newborn = self.store.end();
        self.hits.clear();
        self.awaits_survey = self.plan().surveys.iter().any(|survey| survey.turn != Turn::IfSeen);
        self.foresee(Row::default(), tick);
        if let Emitter::Pool(pool) = &mut self.emitter {
            pool.begin();
        }
    }

    /// Takes the surveys whose turn it is. `others` are the rest of the scene's layers.
    pub fn survey(&mut self, turn: Turn, others: &[Option<Box<System>>], tick: &Tick) {
        let Self { store, motion, swarm, .. } = self;
        let mut surveys =
            motion.plan.surveys.iter().filter(|survey| survey.turn == turn).peekable();
        if surveys.peek().is_none() || motion.is_frozen {
            return;
        }
        surveys.for_each(|survey| swarm.survey(survey, (store, motion), others, tick));
        if std::mem::take(&mut self.awaits_survey) {
            self.foresee(Row::default(), tick);
        }
    }

    /// Lists the next births of this tick, and says whether to ask again once they are made.
    pub fn list_births(&mut self, parent: Option<&mut System>, tick: &Tick) -> bool {
        let (spawns, plan) = (&mut self.spawns, &*self.motion.plan);
        let emission = &plan.emission;
        spawns.clear(emission.most_tries);
        let again = match &mut self.emitter {
            Emitter::Schedule(schedule) => {
                schedule.list(&tick.span, spawns);
                false
            }
            Emitter::Offspring(offspring) => {
                let parent = parent.expect("offspring have a parent");
                offspring.list(emission, parent, tick, spawns);
                false
            }
            Emitter::Pool(pool) => {
                pool.list(&self.store, &tick.span, spawns);
                spawns.births > 0
            }
            Emitter::Replicator(replicator) => {
                replicator.list(&self.store, &self.motion, tick, spawns)
            }
        };
        if emission.chance < 1.0 && !spawns.is_over_limit() {
            spawns.thin(emission.chance, &plan.dice);
        }
        spawns.sort();
        if let Some(most) = emission.max_alive
            && spawns.births > 0
            && !spawns.is_over_limit()
        {
            spawns.cap(most as usize, &self.store, &tick.span);
        }
        again
    }

    pub fn listed_births(&self) -> usize {
        self.spawns.births
    }

    /// Makes the listed births.
    pub fn give_birth(&mut self, parent: Option<&System>, tick: &Tick) {
        self.give_birth_from(parent, &[], tick);
    }

    /// Has a table's rows, born at `birth` but for their ages, in place of all that it held.
    pub fn replace_with(
        &mut self,
        Listed { columns, ids, ages }: &Listed,
        birth: Time,
        tick: &Tick,
    ) {
        self.store.clear();
        self.spawns.clear(usize::MAX);
        for run in ids.chunk_by(|a, b| a + 1 == *b) {
            let (first, origin) =
                (Address { family: 0, ordinal: run[0] }, Origin::Emitter(Vec3::ZERO));
            let mut spawn = Spawn::new(birth, first, run.len() as u32, origin);
            spawn.together = ids.len() as u32;
            self.spawns.push(spawn);
        }
        self.next_id = 0;
        self.give_birth_from(None, columns, tick);
        for_each_block(&mut self.store.blocks, &|index, block| {
            block.keep_alive();
            for (row, &id) in ids[index * BLOCK..][..block.len].iter().enumerate() {
                block.id_low.set(block.len, row, id as u32);
                block.id_high.set(block.len, row, (id >> 32) as u32);
                if let Some(&age) = ages.get(index * BLOCK + row) {
                    let age = Time::from_seconds(f64::from(age).clamp(0.0, limits::SECONDS));
                    block.birth.set(block.len, row, birth - age);
                }
            }
        });
    }

    fn give_birth_from(&mut self, parent: Option<&System>, data: &[Vec<f32>], tick: &Tick) {
        let first = self.store.end();
        self.share_out_births();
        let spawner =
            Spawner { plan: &self.motion.plan, emitter: &self.emitter, parent, tick, data };
        let (jobs, spawns) = (&self.jobs, &self.spawns.list);
        let filled = self.store.blocks.len() - jobs.len();
        for_each_block(&mut self.store.blocks[filled..], &|index, block| {
            spawner.fill(block, spawns, jobs[index]);
        });
        if self.plan().stepping.as_ref().is_some_and(|stepping| stepping.fills) {
            self.drop_the_buried(first, tick);
        }
        self.foresee(first, tick);
    }

    /// Makes a job for each of the last blocks, adding blocks as needed.
    fn share_out_births(&mut self) {
        self.jobs.clear();
        let (mut left, mut cursor) = (self.spawns.births, (0, 0));
        let mut room = self.store.blocks.last().map_or(0, |last| BLOCK - last.len);
        while left > 0 {
            if room == 0 {
                self.store.grow(self.motion.plan.birth.width(), self.motion.plan.trails);
                room = BLOCK;
            }
            let count = room.min(left);
            self.jobs.push(Job { cursor, count, first_id: self.next_id });
            (left, room) = (left - count, 0);
            self.next_id += count as u64;
            cursor.1 += count as u32;
            while let Some(spawn) =
                self.spawns.list.get(cursor.0).filter(|spawn| spawn.count <= cursor.1)
            {
                cursor = (cursor.0 + 1, cursor.1 - spawn.count);
            }
        }
    }

    /// Finds this tick's impacts of the rows from `first` on, and brings their deaths forward.
    fn foresee(&mut self, first: Row, tick: &Tick) {
        let (motion, blocks) = (&self.motion, &mut self.store.blocks[first.block as usize..]);
        let Some(stepping) = motion
            .stepping()
            .filter(|all| all.foresees_hits && !blocks.is_empty() && !self.awaits_survey)
        else {
            return;
        };
        let search = |(offset, (block, found)): (usize, (&mut Block, &mut Hits))| {
            let (mut scratch, end) = (Scratch::default(), Values::Same(tick.span.end));
            for start in
                (if offset == 0 { first.row as usize } else { 0 }..block.len).step_by(LANES)
            {
                let mut note = |index: usize, hit: Hit| {
                    let at = Row::new(first.block as usize + offset, start + index);
                    found.extend((hit.time < block.death.get(start + index)).then_some((at, hit)));
                };
                motion.step(
                    stepping,
                    Rows::run(block, start),
                    end,
                    tick,
                    &mut scratch,
                    Some(&mut note),
                );
            }
            for (at, hit) in found.iter().filter(|(_, hit)| hit.kills) {
                block.death.set(block.len, at.row as usize, hit.time);
                block.expect_death(hit.time);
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
        self.lazy_strands(block, row, start).collect()
    }

    /// The same, each grown only when it is asked for.
    pub fn lazy_strands(
        &self,
        block: &Block,
        row: usize,
        start: Vec3,
    ) -> impl Iterator<Item = Strand> {
        let bolts = self.plan().bolts.as_ref().expect("only a bolt layer is asked for strands");
        bolt::grow(&bolts.rules, &self.plan().dice, block.key.get(row), start, bolts.floor)
    }
}
