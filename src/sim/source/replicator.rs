//! The emitterless replicator: at each step, every generation that was alive at the step before
//! gets a fixed number of copies, one generation higher.

use super::{Brood, Broods, Origin};
use crate::{
    base::{
        math::Vec3,
        random::{Address, Page, pick},
        time::Time,
    },
    scene::emit::Emit,
    sim::{
        Tick,
        clock::Clock,
        motion::Motion,
        store::{Lineage, Row, Store},
    },
};

pub struct Replicator<'a> {
    emit: &'a Emit,
    copies: u32,
    steps_per_second: f64,
    /// When the next family starts, and its number. A loop starts one in each period.
    next_run: Option<(Time, u32)>,
    runs: Vec<Run>,
    /// For creeping: the live members of one run, by generation.
    members: Vec<(u32, Row)>,
}

/// One family.
struct Run {
    line: u32,
    start: Time,
    /// The next step.
    step: i64,
    /// The time of a step whose births have not been counted yet.
    uncounted: Option<Time>,
    /// Whether each generation was alive after the last step.
    alive: Vec<bool>,
    /// Births so far in each generation.
    born: Vec<u64>,
}

impl<'a> Replicator<'a> {
    pub fn new(emit: &'a Emit, copies: u32, clock: &Clock, begin: Time) -> Self {
        let start = clock
            .period
            .map_or(emit.start, |period| begin + Time((emit.start - begin).0.rem_euclid(period.0)));
        Self {
            emit,
            copies,
            steps_per_second: emit.every.map_or(clock.rate, |every| 1.0 / every),
            next_run: (!emit.window().is_empty()).then_some((start, 0)),
            runs: Vec::new(),
            members: Vec::new(),
        }
    }

    pub fn is_spent(&self) -> bool {
        self.next_run.is_none() && self.runs.is_empty()
    }

    /// Takes one step of each family. Call until it returns false, making the births in between.
    pub fn plan(
        &mut self,
        store: &Store,
        motion: &Motion,
        tick: &Tick,
        broods: &mut Broods,
    ) -> bool {
        let generations = self.emit.generations as usize;
        let lasts = self.emit.window().end - self.emit.start;
        self.runs.retain_mut(|run| {
            if let Some(time) = run.uncounted.take() {
                run.alive.fill(false);
                each_member(store, run.line, time, |generation, _| {
                    run.alive[generation as usize] = true
                });
            }
            run.alive[..generations].contains(&true)
                && Time::of_event(run.step, self.steps_per_second) < lasts
        });
        let mut stepped = false;
        for run in &mut self.runs {
            let time = run.start + Time::of_event(run.step, self.steps_per_second);
            if time >= tick.span.end {
                continue;
            }
            self.members.clear();
            if self.emit.creep {
                each_member(store, run.line, time, |generation, row| {
                    self.members.push((generation, row))
                });
                self.members.sort_unstable();
            }
            for parent in (0..generations).filter(|&generation| run.alive[generation]) {
                let first = Address { family: parent as u64 + 1, ordinal: run.born[parent + 1] };
                run.born[parent + 1] += u64::from(self.copies);
                let brood = Brood {
                    line: run.line,
                    ..Brood::new(time, first, self.copies, Origin::Emitter(Vec3::ZERO))
                };
                let members = &self.members
                    [self.members.partition_point(|member| (member.0 as usize) < parent)..];
                let members =
                    &members[..members.partition_point(|member| member.0 as usize == parent)];
                if members.is_empty() {
                    broods.push(brood);
                    continue;
                }
                for ordinal in first.ordinal..run.born[parent + 1] {
                    let first = Address { ordinal, ..first };
                    let (block, row) =
                        store.at(members
                            [pick(motion.dice.roll(Page::Creep, first)[0], members.len())]
                        .1);
                    let origin = Origin::Point(
                        motion.wrapped(motion.state_at(block, row, time, tick).position),
                    );
                    broods.push(Brood { first, count: 1, origin, ..brood });
                }
            }
            (run.step, run.uncounted, stepped) = (run.step + 1, Some(time), true);
        }
        if let Some((start, line)) = self.next_run.filter(|(start, _)| *start < tick.span.end) {
            broods.push(Brood {
                line,
                ..Brood::new(start, Address::default(), 1, Origin::Emitter(Vec3::ZERO))
            });
            let (alive, born) = (vec![false; generations + 1], vec![0; generations + 1]);
            self.runs.push(Run { line, start, step: 1, uncounted: Some(start), alive, born });
            self.next_run =
                motion.clock.period.map(|period| (start + period, line.wrapping_add(1)));
            stepped = true;
        }
        stepped
    }
}

/// Calls `visit` with the generation and row of each member of a family that is alive at `time`.
fn each_member(store: &Store, family: u32, time: Time, mut visit: impl FnMut(u32, Row)) {
    for (index, block, rows) in store.from(Row::default()) {
        for row in rows.filter(|&row| block.is_alive(row, time)) {
            let Lineage { line, generation } = block.lineage.get(row);
            if line == family {
                visit(generation, Row::new(index, row));
            }
        }
    }
}
