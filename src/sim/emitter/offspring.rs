//! Births from another layer's particles: at their birth, death or collisions, or as a trail.

use super::{Origin, Spawn, Spawns};
use crate::{
    base::{clock::Clock, math::Vec3, random::Address, simd, time::Time},
    formula::LANES,
    plan::emission::{Cadence, Cause, Count, Emission},
    scene::emit::Event,
    sim::{
        Tick,
        column::Values,
        lanes::{Scratch, Vectors},
        motion::Motion,
        rows::Rows,
        store::{Block, Row},
        system::System,
    },
};
use rayon::prelude::*;
use std::{
    ops::Range,
    sync::{
        Mutex,
        atomic::{AtomicUsize, Ordering},
    },
};

/// A trail by distance counts its way in these parts of a pixel.
const PARTS: f64 = 65_536.0;
/// Births that a block lists before it adds them to the count of all blocks.
const LUMP: usize = 4096;
const MOST_SPARE_SPAWNS: usize = 1 << 16;

pub struct Offspring {
    cause: Cause,
    /// The spawns from each block of parents.
    lists: Vec<Vec<Spawn>>,
    /// Lists for reuse. The last is the likeliest to be in a cache.
    spare: Mutex<Vec<Vec<Spawn>>>,
}

/// Makes spawns of the parents' events, and keeps those that fall within the emitter's time.
struct Lister<'a> {
    window: Range<Time>,
    tick: &'a Tick,
    /// The family's.
    clock: Clock,
    list: Vec<Spawn>,
    /// The births of all listers, and those of this one that are not yet among them. One that is
    /// passed over counts too, since counting out too many of those could take for ever.
    total: &'a AtomicUsize,
    untold: usize,
    most: usize,
}

impl Lister<'_> {
    /// Says whether to go on, which is until the limit on particles is crossed.
    #[inline(always)]
    fn add(&mut self, time: Time, family: u64, event: u64, count: &Count, origin: Origin) -> bool {
        let clock = self.clock;
        let phase = clock.phase(time);
        // In a loop, a window may reach past the end of the period and into the next.
        let is_open = self.window.contains(&phase)
            || clock.period.is_some_and(|period| self.window.contains(&(phase + period)));
        let first = Address { family, ordinal: event * count.stride() };
        let count = if is_open { count.at(phase, first) } else { 0 };
        if count > 0 {
            self.list.push(Spawn { line: event as u32, ..Spawn::new(time, first, count, origin) });
        }
        self.untold += count.max(1) as usize;
        self.untold < LUMP || self.tell()
    }

    fn tell(&mut self) -> bool {
        let untold = std::mem::take(&mut self.untold);
        self.total.fetch_add(untold, Ordering::Relaxed) + untold <= self.most
    }
}

impl Clone for Offspring {
    fn clone(&self) -> Self {
        Self::new(self.cause.clone())
    }
}

impl Offspring {
    pub fn new(cause: Cause) -> Self {
        Self { cause, lists: Vec::new(), spare: Mutex::default() }
    }

    /// Of each event, unless it is a trail.
    pub fn count(&self) -> Option<&Count> {
        if let Cause::Event(_, count) = &self.cause { Some(count) } else { None }
    }

    pub fn list(
        &mut self,
        emission: &Emission,
        parent: &mut System,
        tick: &Tick,
        spawns: &mut Spawns,
    ) {
        let (cause, total) = (&self.cause, AtomicUsize::new(0));
        let (clock, most) = (parent.plan().clock, emission.most_tries);
        let spare = || self.spare.lock().expect("no holder panics");
        let list_by = |work: &mut dyn FnMut(&mut Lister)| {
            let list = spare().pop().unwrap_or_default();
            let mut lister = Lister {
                window: emission.window.clone(),
                tick,
                clock,
                list,
                total: &total,
                untold: 0,
                most,
            };
            work(&mut lister);
            lister.tell();
            if lister.list.is_empty() {
                spare().push(std::mem::take(&mut lister.list));
            }
            lister.list
        };
        let motion = &parent.motion;
        let follow = |(index, block): (usize, &mut Block)| {
            list_by(&mut |lister| match *cause {
                Cause::Time(trail, ref cadence) => lister.by_time(cadence, trail, index, block),
                Cause::Distance(trail, spacing) => {
                    lister.by_distance(spacing, trail, index, block, motion)
                }
                Cause::Event(..) => unreachable!("only a trail follows its parents"),
            })
        };
        match &mut parent.store.blocks[..] {
            _ if matches!(cause, Cause::Event(..)) => {
                self.lists.push(list_by(&mut |lister| lister.by_event(cause, parent)));
            }
            [] => {}
            [only] => self.lists.push(follow((0, only))),
            blocks => {
                let blocks = blocks.par_iter_mut().enumerate().with_max_len(1);
                blocks.map(follow).collect_into_vec(&mut self.lists);
            }
        }
        let total = total.into_inner();
        for mut list in self.lists.drain(..).filter(|list| !list.is_empty()) {
            if total <= most {
                spawns.extend(&list);
            }
            list.clear();
            // A flood's list is not worth its memory for the rest of the run.
            list.shrink_to(MOST_SPARE_SPAWNS);
            spare().push(list);
        }
        if total > most {
            spawns.births = total;
        }
    }
}

impl Lister<'_> {
    fn by_event(&mut self, cause: &Cause, parent: &System) {
        let Cause::Event(event, count) = cause else { return };
        let (store, span) = (&parent.store, &self.tick.span);
        match event {
            Event::Death => store.deaths(Row::default(), span, |at| {
                let (block, row) = store.at(at);
                self.add(block.death.get(row), block.key.get(row), 0, count, Origin::Parent(at));
            }),
            Event::Birth => {
                for (index, block, rows) in store.from(parent.newborn) {
                    for row in rows {
                        let origin = Origin::Parent(Row::new(index, row));
                        self.add(block.birth.get(row), block.key.get(row), 0, count, origin);
                    }
                }
            }
            Event::Collision => {
                for (index, &(at, hit)) in (0..).zip(&parent.hits) {
                    let (block, row) = store.at(at);
                    self.add(
                        hit.time,
                        block.key.get(row),
                        hit.number.into(),
                        count,
                        Origin::Hit(index),
                    );
                }
            }
        }
    }

    /// The trail column holds the time of each parent's next child, so most rows cost one compare.
    fn by_time(&mut self, cadence: &Cadence, trail: usize, index: usize, block: &mut Block) {
        let (end, next_births) = (self.tick.span.end, block.trails[trail].each_mut(block.len));
        for (next_births, first) in next_births.chunks_mut(64).zip((0..).step_by(64)) {
            let mut due = earlier(next_births, end);
            while due != 0 {
                let offset = due.trailing_zeros() as usize;
                let (next, row) = (&mut next_births[offset], first + offset);
                due &= due - 1;
                let (birth, death) = (block.birth.get(row), block.death.get(row));
                let mut time = if *next == i64::MIN { cadence.time(birth, 0) } else { Time(*next) };
                let mut event = cadence.event(birth, time);
                while time < end.min(death) {
                    let origin = Origin::Parent(Row::new(index, row));
                    if !self.add(time, block.key.get(row), event as u64, &Count::ONE, origin) {
                        return;
                    }
                    event += 1;
                    time = cadence.time(birth, event);
                }
                *next = if time < death { time.0 } else { i64::MAX };
            }
        }
    }

    /// The trail column holds how far each parent has come.
    fn by_distance(
        &mut self,
        spacing: f64,
        trail: usize,
        index: usize,
        block: &mut Block,
        motion: &Motion,
    ) {
        let (mut scratch, mut moves) = (Scratch::default(), Moves::new());
        for row in 0..block.len {
            if row % LANES == 0 {
                moves.find(motion, Rows::run(block, row), self.tick, &mut scratch);
            }
            let [(from, start), (to, end)] = moves.get(row % LANES);
            if from >= to {
                continue;
            }
            let before = block.trails[trail].get(row).max(0);
            let after = before.saturating_add((f64::from((end - start).length()) * PARTS) as i64);
            let [low, high] = [before, after].map(|parts| parts as f64 / PARTS / spacing);
            for event in low.ceil() as u64..high.ceil() as u64 {
                let time = from
                    + Time(((to - from).0 as f64 * (event as f64 - low) / (high - low)) as i64);
                let origin = Origin::Parent(Row::new(index, row));
                if !self.add(time.min(to - Time(1)), block.key.get(row), event, &Count::ONE, origin)
                {
                    return;
                }
            }
            block.trails[trail].set(block.len, row, after);
        }
    }
}

/// When and where a few hundred parents begin their parts of a tick, and then end them.
struct Moves {
    times: [[Time; LANES]; 2],
    places: [Vectors; 2],
}

impl Moves {
    fn new() -> Self {
        Self { times: [[Time::ZERO; LANES]; 2], places: Default::default() }
    }

    fn find(&mut self, motion: &Motion, rows: Rows, tick: &Tick, scratch: &mut Scratch) {
        let ([begins, ends], len) = (&mut self.times, rows.len());
        for (index, (begin, end)) in begins[..len].iter_mut().zip(ends).enumerate() {
            let (block, row) = rows.at(index);
            *begin = block.birth.get(row).max(tick.span.start);
            *end = block.death.get(row).clamp(*begin, tick.span.end);
        }
        for (times, places) in self.times.iter().zip(&mut self.places) {
            let found =
                motion.read(&motion.plan.locate, rows, Values::Each(&times[..len]), tick, scratch);
            (0..3).for_each(|axis| found.get(axis).fill(&mut places.0[axis][..len]));
        }
    }

    fn get(&self, index: usize) -> [(Time, Vec3); 2] {
        [0, 1].map(|end| (self.times[end][index], self.places[end].get(index)))
    }
}

/// A bit for each of up to 64 times that is before `end`.
fn earlier(times: &[i64], end: Time) -> u64 {
    simd::widest(
        #[inline(always)]
        || {
            let mut bits = 0;
            for (offset, &time) in times.iter().enumerate() {
                bits |= u64::from(time < end.0) << offset;
            }
            bits
        },
    )
}
