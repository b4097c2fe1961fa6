//! Births from another layer's particles: at their birth, death or collisions, or as a trail.

use super::{Brood, Broods, Origin};
use crate::{
    base::{random::Address, simd, time::Time},
    scene::emit::{Emit, Event},
    sim::{
        Clock, Tick,
        motion::Motion,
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
/// Births that a block plans before it adds them to the count of all blocks.
const LUMP: usize = 4096;
const MOST_SPARE_BROODS: usize = 1 << 16;

pub struct Offspring<'a> {
    emit: &'a Emit,
    /// Which of the parent's trail columns is this layer's.
    trail: usize,
    /// The broods from each block of parents.
    lists: Vec<Vec<Brood>>,
    /// Lists for reuse. The last is the likeliest to be in a cache.
    spare: Mutex<Vec<Vec<Brood>>>,
}

/// Makes broods of the parents' events, and keeps those that fall within the emitter's time.
struct Planner<'a> {
    emit: &'a Emit,
    window: Range<Time>,
    tick: &'a Tick<'a>,
    /// The family's.
    clock: Clock,
    list: Vec<Brood>,
    /// The births of all planners, and those of this one that are not yet among them. One that is
    /// passed over counts too, since counting out too many of those could take for ever.
    total: &'a AtomicUsize,
    untold: usize,
    most: usize,
}

impl Planner<'_> {
    /// Says whether to go on, which is until the limit on particles is crossed.
    #[inline(always)]
    fn add(&mut self, time: Time, family: u64, event: u64, origin: Origin) -> bool {
        let (clock, count) = (self.clock, self.emit.count);
        let phase = clock.phase(time);
        // In a loop, a window may reach past the end of the period and into the next.
        let is_open = self.window.contains(&phase)
            || clock.period.is_some_and(|period| self.window.contains(&(phase + period)));
        if is_open && count > 0 {
            let first = Address { family, ordinal: event * u64::from(count) };
            self.list.push(Brood::new(time, first, count, origin));
        }
        self.untold += if is_open { count.max(1) as usize } else { 1 };
        self.untold < LUMP || self.tell()
    }

    fn tell(&mut self) -> bool {
        let untold = std::mem::take(&mut self.untold);
        self.total.fetch_add(untold, Ordering::Relaxed) + untold <= self.most
    }
}

impl<'a> Offspring<'a> {
    pub fn new(emit: &'a Emit, trail: usize) -> Self {
        Self { emit, trail, lists: Vec::new(), spare: Mutex::default() }
    }

    pub fn plan(&mut self, parent: &mut System, tick: &Tick, broods: &mut Broods) {
        let (emit, trail, total) = (self.emit, self.trail, AtomicUsize::new(0));
        let (clock, most) = (parent.motion.clock, emit.most_tries());
        let spare = || self.spare.lock().expect("no holder panics");
        let plan = |work: &mut dyn FnMut(&mut Planner)| {
            let list = spare().pop().unwrap_or_default();
            let mut planner = Planner {
                emit,
                window: emit.window(),
                tick,
                clock,
                list,
                total: &total,
                untold: 0,
                most,
            };
            work(&mut planner);
            planner.tell();
            if planner.list.is_empty() {
                spare().push(std::mem::take(&mut planner.list));
            }
            planner.list
        };
        let motion = &parent.motion;
        let follow = |(index, block): (usize, &mut Block)| {
            plan(&mut |planner| match (
                emit.rate.as_ref().and_then(|rate| rate.steady()),
                emit.spacing,
            ) {
                (Some(&rate), _) => planner.by_time(rate, trail, index, block),
                (_, Some(spacing)) => planner.by_distance(spacing, trail, index, block, motion),
                _ => unreachable!("a trail has a steady rate or a spacing"),
            })
        };
        match &mut parent.store.blocks[..] {
            _ if !emit.is_trail() => self.lists.push(plan(&mut |planner| planner.by_event(parent))),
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
                broods.extend(&list);
            }
            list.clear();
            // A flood's list is not worth its memory for the rest of the run.
            list.shrink_to(MOST_SPARE_BROODS);
            spare().push(list);
        }
        if total > most {
            broods.births = total;
        }
    }
}

impl Planner<'_> {
    fn by_event(&mut self, parent: &System) {
        let (store, span) = (&parent.store, &self.tick.span);
        match self.emit.on {
            Event::Death => store.deaths(Row::default(), span, |at| {
                let (block, row) = store.at(at);
                self.add(block.death.get(row), block.key.get(row), 0, Origin::Parent(at));
            }),
            Event::Birth => {
                for (index, block, rows) in store.from(parent.newborn) {
                    for row in rows {
                        let origin = Origin::Parent(Row::new(index, row));
                        self.add(block.birth.get(row), block.key.get(row), 0, origin);
                    }
                }
            }
            Event::Collision => {
                for (index, &(at, hit)) in (0..).zip(&parent.hits) {
                    let (block, row) = store.at(at);
                    self.add(hit.time, block.key.get(row), hit.number.into(), Origin::Hit(index));
                }
            }
        }
    }

    /// The trail column holds the time of each parent's next child, so most rows cost one compare.
    fn by_time(&mut self, rate: f64, trail: usize, index: usize, block: &mut Block) {
        let (end, next_births) = (self.tick.span.end, block.trails[trail].each_mut(block.len));
        for (next_births, first) in next_births.chunks_mut(64).zip((0..).step_by(64)) {
            let mut due = if rate > 0.0 { earlier(next_births, end) } else { 0 };
            while due != 0 {
                let offset = due.trailing_zeros() as usize;
                let (next, row) = (&mut next_births[offset], first + offset);
                due &= due - 1;
                let (birth, death) = (block.birth.get(row), block.death.get(row));
                let mut time = if *next == i64::MIN { birth } else { Time(*next) };
                let mut event = ((time - birth).seconds() * rate + 0.5) as i64;
                while time < end.min(death) {
                    let origin = Origin::Parent(Row::new(index, row));
                    if !self.add(time, block.key.get(row), event as u64, origin) {
                        return;
                    }
                    event += 1;
                    time = birth + Time::of_event(event, rate);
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
        let tick = self.tick;
        for row in 0..block.len {
            let from = block.birth.get(row).max(tick.span.start);
            let to = block.death.get(row).min(tick.span.end);
            if from >= to {
                continue;
            }
            let [start, end] =
                [from, to].map(|time| motion.state_at(block, row, time, tick).position);
            let before = block.trails[trail].get(row).max(0);
            let after = before.saturating_add((f64::from((end - start).length()) * PARTS) as i64);
            let [low, high] = [before, after].map(|parts| parts as f64 / PARTS / spacing);
            for event in low.ceil() as u64..high.ceil() as u64 {
                let time = from
                    + Time(((to - from).0 as f64 * (event as f64 - low) / (high - low)) as i64);
                let origin = Origin::Parent(Row::new(index, row));
                if !self.add(time.min(to - Time(1)), block.key.get(row), event, origin) {
                    return;
                }
            }
            block.trails[trail].set(block.len, row, after);
        }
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
