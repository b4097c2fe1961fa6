//! A scene's simulation, brought to any time by the shortest way: on from where it is, on from a
//! snapshot, or else from the start.

use super::Scene;
use crate::{
    Result,
    base::{memory, time::Time},
    plan::Plan,
    sim::{GoOn, Sim},
};
use std::sync::{
    Arc, Mutex, OnceLock,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

/// All the snapshots of a timeline may take about this much.
const SNAPSHOT_BYTES: usize = 512 << 20;
/// A generous guess at what one particle, or one cell of a fluid, takes.
const BYTES_EACH: usize = 64;

#[derive(Clone)]
pub struct Timeline {
    plan: Arc<Plan>,
    /// The simulation and the time that it was last brought to. An error leaves none.
    present: Option<(Time, Sim)>,
    snapshots: Arc<Snapshots>,
}

/// Copies of the simulation at chosen times, each made by the first timeline to pass it.
#[derive(Default)]
pub struct Snapshots {
    /// In order of time. One that did not fit is `None`.
    slots: Vec<(Time, OnceLock<Option<Arc<Snapshot>>>)>,
    /// One more, at any time, for which there is always room.
    bookmark: Mutex<Option<Arc<Snapshot>>>,
    bytes: AtomicUsize,
    /// Whether those that are left out are spread among the rest, and are not just the last.
    is_spread: bool,
}

struct Snapshot {
    time: Time,
    sim: Sim,
    /// The one that it was made under.
    plan: Arc<Plan>,
    bytes: usize,
}

impl Timeline {
    pub fn new(scene: &Scene) -> Self {
        Self { plan: Arc::new(Plan::new(scene.spec())), present: None, snapshots: Arc::default() }
    }

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    pub fn snapshots(&self) -> &Snapshots {
        &self.snapshots
    }

    pub fn use_snapshots(&mut self, snapshots: Arc<Snapshots>) {
        self.snapshots = snapshots;
    }

    /// The simulation in the tick that holds `time`. Between ticks it asks `go_on`, whose error
    /// ends the run.
    pub fn seek(&mut self, time: Time, go_on: GoOn) -> Result<&Sim> {
        let present = self.present.take().filter(|(at, _)| *at <= time);
        let is_nearer =
            |saved: &Arc<Snapshot>| present.as_ref().is_none_or(|(at, _)| *at < saved.time);
        let (from, mut sim) = match self.snapshots.latest(time).filter(is_nearer) {
            Some(saved) => (saved.time, saved.restore(&self.plan)),
            None => present.unwrap_or_else(|| (Time::ZERO, Sim::new(&self.plan))),
        };
        for index in self.snapshots.between(from, time) {
            let (at, slot) = &self.snapshots.slots[index];
            if slot.get().is_none() {
                sim.advance(*at, go_on)?;
                let fits = self.snapshots.make_room(index, bytes(&sim, &self.plan, *at));
                slot.set(fits.then(|| Snapshot::of(&sim, &self.plan, *at))).ok();
            }
        }
        sim.advance(time, go_on)?;
        Ok(&self.present.insert((time, sim)).1)
    }

    /// Goes to `time`, and makes it the bookmark unless it has a snapshot.
    pub fn bookmark(&mut self, time: Time, go_on: GoOn) -> Result<()> {
        let (plan, snapshots) = (self.plan.clone(), self.snapshots.clone());
        let sim = self.seek(time, go_on)?;
        if snapshots.latest(time).is_none_or(|saved| saved.time < time)
            && memory::claim(bytes(sim, &plan, time)).is_ok()
        {
            snapshots.mark(Some(Snapshot::of(sim, &plan, time)));
        }
        Ok(())
    }
}

fn bytes(sim: &Sim, plan: &Plan, at: Time) -> usize {
    let cells = plan.fluids.iter().map(|fluid| (fluid.cells[0] * fluid.cells[1]) as usize);
    let gases: usize = sim.gases().iter().map(|gas| gas.bytes()).sum();
    BYTES_EACH * (sim.alive(at) + cells.sum::<usize>()) + gases
}

impl Snapshot {
    fn of(sim: &Sim, plan: &Arc<Plan>, time: Time) -> Arc<Self> {
        Arc::new(Self { time, sim: sim.clone(), plan: plan.clone(), bytes: bytes(sim, plan, time) })
    }

    fn restore(&self, plan: &Arc<Plan>) -> Sim {
        let mut sim = self.sim.clone();
        if !Arc::ptr_eq(&self.plan, plan) {
            sim.follow(plan);
        }
        sim
    }
}

impl Snapshots {
    pub fn at(mut times: Vec<Time>) -> Self {
        times.sort_unstable();
        times.dedup();
        let slots = times.into_iter().map(|time| (time, OnceLock::new())).collect();
        Self { slots, ..Self::default() }
    }

    /// If not all fit, keeps every second, or every fourth, and so on.
    pub fn spread(times: Vec<Time>) -> Self {
        Self { is_spread: true, ..Self::at(times) }
    }

    /// Shares those of `earlier` whose ticks end by `until`, and gives the time up to which they
    /// follow each other closely.
    pub fn take_over(&self, earlier: &Self, until: Time) -> Option<Time> {
        let holds = |saved: &Arc<Snapshot>| saved.sim.tick.span.end <= until;
        self.mark(earlier.marked().filter(holds));
        let (mut reached, mut is_unbroken) = (None, true);
        for (time, slot) in &self.slots {
            let old = earlier.between(*time, *time).next();
            match old.and_then(|index| earlier.slots[index].1.get()) {
                Some(saved) if saved.as_ref().is_none_or(holds) && *time < until => {
                    self.bytes.fetch_add(saved.as_ref().map_or(0, |saved| saved.bytes), Relaxed);
                    slot.set(saved.clone()).ok();
                    reached = if is_unbroken { Some(*time) } else { reached };
                }
                _ => is_unbroken = false,
            }
        }
        reached
    }

    /// The indices of the slots from one time to another, both included.
    fn between(&self, from: Time, to: Time) -> std::ops::Range<usize> {
        let start = self.slots.partition_point(|(at, _)| *at < from);
        start..self.slots.partition_point(|(at, _)| *at <= to)
    }

    /// The last that was taken at or before `time`.
    fn latest(&self, time: Time) -> Option<Arc<Snapshot>> {
        let mut slots = self.slots[self.between(Time::ZERO, time)].iter().rev();
        let found = slots.find_map(|(_, slot)| slot.get()?.clone());
        let marked = self.marked().filter(|saved| saved.time <= time);
        found.into_iter().chain(marked).max_by_key(|saved| saved.time)
    }

    fn marked(&self) -> Option<Arc<Snapshot>> {
        self.bookmark.lock().expect("no holder panics").clone()
    }

    fn mark(&self, snapshot: Option<Arc<Snapshot>>) {
        *self.bookmark.lock().expect("no holder panics") = snapshot;
    }

    fn make_room(&self, index: usize, bytes: usize) -> bool {
        let all_like_it = bytes.saturating_mul(self.slots.len());
        let stride = all_like_it.div_ceil(SNAPSHOT_BYTES).next_power_of_two();
        let add = |held: usize| Some(held + bytes).filter(|&all| all <= SNAPSHOT_BYTES);
        (!self.is_spread || index.is_multiple_of(stride))
            && memory::claim(bytes).is_ok()
            && self.bytes.fetch_update(Relaxed, Relaxed, add).is_ok()
    }
}
