//! Births from another layer's particles: at their birth, death or collisions, or as a trail.

use super::{Brood, Broods, Origin};
use crate::{
    random::Address,
    scene::emit::{Emit, Event},
    sim::{Tick, store::Row, system::System},
    time::Time,
};

/// A trail by distance counts its way in these parts of a pixel.
const PARTS: f64 = 65_536.0;

pub struct Offspring<'a> {
    pub emit: &'a Emit,
    /// Which of the parent's trail columns is this layer's.
    pub trail: usize,
}

impl Offspring<'_> {
    pub fn plan(&self, parent: &mut System, tick: &Tick, broods: &mut Broods) {
        let (window, count) = (self.emit.window(), self.emit.count);
        let mut add = |time: Time, family: u64, event: u64, origin: Origin| {
            let phase = tick.clock.phase(time);
            // In a loop, a window may reach past the end of the period and into the next.
            let is_open = window.contains(&phase)
                || tick.clock.period.is_some_and(|period| window.contains(&(phase + period)));
            if is_open {
                broods.push(Brood::new(
                    time,
                    Address { family, ordinal: event * u64::from(count) },
                    count,
                    origin,
                ));
            } else {
                broods.pass_over();
            }
            !broods.is_over_limit()
        };
        let store = &parent.store;
        if let Some(&rate) = self.emit.rate.as_ref().and_then(|rate| rate.steady()) {
            self.by_time(rate, parent, tick, add);
        } else if let Some(spacing) = self.emit.spacing {
            self.by_distance(spacing, parent, tick, add);
        } else if self.emit.on == Event::Death {
            store.deaths(Row::default(), &tick.span, |at| {
                let (block, row) = store.at(at);
                add(block.death.get(row), block.key.get(row), 0, Origin::Parent(at));
            });
        } else if self.emit.on == Event::Birth {
            for (index, block, rows) in store.from(parent.newborn) {
                for row in rows {
                    add(
                        block.birth.get(row),
                        block.key.get(row),
                        0,
                        Origin::Parent(Row::new(index, row)),
                    );
                }
            }
        } else {
            for (index, &(at, hit)) in (0..).zip(&parent.hits) {
                let (block, row) = store.at(at);
                add(hit.time, block.key.get(row), hit.number.into(), Origin::Hit(index));
            }
        }
    }

    /// The trail column holds the time of each parent's next child, so most rows cost one compare.
    fn by_time(
        &self,
        rate: f64,
        parent: &mut System,
        tick: &Tick,
        mut add: impl FnMut(Time, u64, u64, Origin) -> bool,
    ) {
        for (index, block) in parent.store.blocks.iter_mut().enumerate().filter(|_| rate > 0.0) {
            let next_births = &mut block.trails[self.trail];
            let mut rows = 0..block.len;
            while let Some(row) = next_births.first(rows.clone(), |next| next < tick.span.end.0) {
                rows.start = row + 1;
                let next = next_births.get(row);
                let (birth, death) = (block.birth.get(row), block.death.get(row));
                let mut time = if next == i64::MIN { birth } else { Time(next) };
                let mut event = ((time - birth).seconds() * rate + 0.5) as i64;
                while time < tick.span.end.min(death) {
                    if !add(
                        time,
                        block.key.get(row),
                        event as u64,
                        Origin::Parent(Row::new(index, row)),
                    ) {
                        return;
                    }
                    event += 1;
                    time = birth + Time::of_event(event, rate);
                }
                next_births.set(block.len, row, if time < death { time.0 } else { i64::MAX });
            }
        }
    }

    /// The trail column holds how far each parent has come.
    fn by_distance(
        &self,
        spacing: f64,
        parent: &mut System,
        tick: &Tick,
        mut add: impl FnMut(Time, u64, u64, Origin) -> bool,
    ) {
        let System { store, motion, .. } = parent;
        for (index, block) in store.blocks.iter_mut().enumerate() {
            for row in 0..block.len {
                let (from, to) = (
                    block.birth.get(row).max(tick.span.start),
                    block.death.get(row).min(tick.span.end),
                );
                if from >= to {
                    continue;
                }
                let [start, end] =
                    [from, to].map(|time| motion.state_at(block, row, time, tick).position);
                let before = block.trails[self.trail].get(row).max(0);
                let after =
                    before.saturating_add((f64::from((end - start).length()) * PARTS) as i64);
                let [low, high] = [before, after].map(|parts| parts as f64 / PARTS / spacing);
                for event in low.ceil() as u64..high.ceil() as u64 {
                    let time = from
                        + Time(((to - from).0 as f64 * (event as f64 - low) / (high - low)) as i64);
                    if !add(
                        time.min(to - Time(1)),
                        block.key.get(row),
                        event,
                        Origin::Parent(Row::new(index, row)),
                    ) {
                        return;
                    }
                }
                block.trails[self.trail].set(block.len, row, after);
            }
        }
    }
}
