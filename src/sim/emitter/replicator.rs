//! The emitterless replicator: at each step, every generation that was alive at the step before
//! gets a fixed number of copies, one generation higher.

use super::{Origin, Spawn, Spawns};
use crate::{
    base::{
        clock::Clock,
        math::Vec3,
        random::{Address, Page, pick},
        time::Time,
    },
    plan::emission::{Emission, Replication},
    sim::{
        Tick,
        column::Values,
        lanes::Scratch,
        motion::Motion,
        rows::Rows,
        store::{Lineage, Row, Store},
    },
};

#[derive(Clone)]
pub struct Replicator {
    rules: Replication,
    /// How long a family goes on for.
    lasts: Time,
    /// When the next family starts, and its number. A loop starts one in each period.
    next_run: Option<(Time, u32)>,
    runs: Vec<Run>,
    /// For creeping: the live members of one run, by generation.
    members: Vec<(u32, Row)>,
}

/// One family.
#[derive(Clone)]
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

impl Replicator {
    pub fn new(
        Emission { window, begin, .. }: &Emission,
        rules: Replication,
        clock: &Clock,
    ) -> Self {
        let start = clock.period.map_or(window.start, |period| {
            *begin + Time((window.start - *begin).0.rem_euclid(period.0))
        });
        Self {
            rules,
            lasts: window.end - window.start,
            next_run: (!window.is_empty()).then_some((start, 0)),
            runs: Vec::new(),
            members: Vec::new(),
        }
    }

    pub fn index(&self, address: Address) -> u64 {
        address.ordinal % u64::from(self.rules.copies.max(1))
    }

    pub fn is_spent(&self) -> bool {
        self.next_run.is_none() && self.runs.is_empty()
    }

    /// Takes one step of each family. Call until it returns false, making the births in between.
    pub fn list(
        &mut self,
        store: &Store,
        motion: &Motion,
        tick: &Tick,
        spawns: &mut Spawns,
    ) -> bool {
        let Replication { copies, generations, steps_per_second, creeps } = self.rules;
        self.runs.retain_mut(|run| {
            if let Some(time) = run.uncounted.take() {
                run.alive.fill(false);
                each_member(store, run.line, time, |generation, _| {
                    run.alive[generation as usize] = true
                });
            }
            run.alive[..generations].contains(&true)
                && Time::of_event(run.step, steps_per_second) < self.lasts
        });
        let mut stepped = false;
        for run in &mut self.runs {
            let time = run.start + Time::of_event(run.step, steps_per_second);
            if time >= tick.span.end {
                continue;
            }
            self.members.clear();
            if creeps {
                each_member(store, run.line, time, |generation, row| {
                    self.members.push((generation, row))
                });
                self.members.sort_unstable();
            }
            for parent in (0..generations).filter(|&generation| run.alive[generation]) {
                let first = Address { family: parent as u64 + 1, ordinal: run.born[parent + 1] };
                run.born[parent + 1] += u64::from(copies);
                let spawn = Spawn {
                    line: run.line,
                    ..Spawn::new(time, first, copies, Origin::Emitter(Vec3::ZERO))
                };
                let members = &self.members
                    [self.members.partition_point(|member| (member.0 as usize) < parent)..];
                let members =
                    &members[..members.partition_point(|member| member.0 as usize == parent)];
                if members.is_empty() {
                    spawns.push(spawn);
                    continue;
                }
                for ordinal in first.ordinal..run.born[parent + 1] {
                    let first = Address { ordinal, ..first };
                    let draw = motion.plan.dice.roll(Page::Creep, first)[0];
                    let (block, row) = store.at(members[pick(draw, members.len())].1);
                    let (rows, mut scratch) =
                        (Rows::Repeated { block, row, len: 1 }, Scratch::default());
                    let found = motion.read(
                        &motion.plan.locate,
                        rows,
                        Values::Same(time),
                        tick,
                        &mut scratch,
                    );
                    let point = Vec3::from([0, 1, 2].map(|axis| found.get(axis).get(0)));
                    let origin = Origin::Point(motion.wrapped(point));
                    spawns.push(Spawn { first, count: 1, origin, ..spawn });
                }
            }
            (run.step, run.uncounted, stepped) = (run.step + 1, Some(time), true);
        }
        if let Some((start, line)) = self.next_run.filter(|(start, _)| *start < tick.span.end) {
            spawns.push(Spawn {
                line,
                ..Spawn::new(start, Address::default(), 1, Origin::Emitter(Vec3::ZERO))
            });
            let (alive, born) = (vec![false; generations + 1], vec![0; generations + 1]);
            self.runs.push(Run { line, start, step: 1, uncounted: Some(start), alive, born });
            self.next_run =
                motion.plan.clock.period.map(|period| (start + period, line.wrapping_add(1)));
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
