//! A scene's simulation, brought to any time by the shortest way: on from where it is, on from a
//! snapshot, or else from the start.

use super::Scene;
use crate::{
    Result,
    base::{memory, time::Time},
    plan::Plan,
    sim::Sim,
};
use std::sync::{
    Arc, OnceLock,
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
    slots: Vec<(Time, OnceLock<Option<Sim>>)>,
    bytes: AtomicUsize,
}

impl Timeline {
    pub fn new(scene: &Scene) -> Self {
        Self { plan: Arc::new(Plan::new(scene.spec())), present: None, snapshots: Arc::default() }
    }

    pub fn use_snapshots(&mut self, snapshots: Arc<Snapshots>) {
        self.snapshots = snapshots;
    }

    /// The simulation in the tick that holds `time`. Between ticks it asks `go_on`, whose error
    /// ends the run.
    pub fn seek(&mut self, time: Time, go_on: &(dyn Fn() -> Result<()> + Sync)) -> Result<&Sim> {
        let present = self.present.take().filter(|(at, _)| *at <= time);
        let is_nearer = |saved: &(Time, _)| present.as_ref().is_none_or(|(at, _)| *at < saved.0);
        let (from, mut sim) = match self.snapshots.latest(time).filter(is_nearer) {
            Some((at, saved)) => (at, saved.clone()),
            None => present.unwrap_or_else(|| (Time::ZERO, Sim::new(&self.plan))),
        };
        for (at, slot) in
            self.snapshots.between(from, time).filter(|(_, slot)| slot.get().is_none())
        {
            sim.advance(*at, go_on)?;
            let fits = self.snapshots.make_room(bytes(&sim, &self.plan, *at));
            slot.set(fits.then(|| sim.clone())).ok();
        }
        sim.advance(time, go_on)?;
        Ok(&self.present.insert((time, sim)).1)
    }
}

fn bytes(sim: &Sim, plan: &Plan, at: Time) -> usize {
    let cells = plan.fluids.iter().map(|fluid| (fluid.cells[0] * fluid.cells[1]) as usize);
    let gases: usize = sim.gases().iter().map(|gas| gas.bytes()).sum();
    BYTES_EACH * (sim.alive(at) + cells.sum::<usize>()) + gases
}

impl Snapshots {
    pub fn at(mut times: Vec<Time>) -> Self {
        times.sort_unstable();
        times.dedup();
        let slots = times.into_iter().map(|time| (time, OnceLock::new())).collect();
        Self { slots, bytes: AtomicUsize::new(0) }
    }

    /// The slots from one time to another, both included.
    fn between(
        &self,
        from: Time,
        to: Time,
    ) -> impl DoubleEndedIterator<Item = &(Time, OnceLock<Option<Sim>>)> {
        let start = self.slots.partition_point(|(at, _)| *at < from);
        self.slots[start..self.slots.partition_point(|(at, _)| *at <= to)].iter()
    }

    /// The last that was taken at or before `time`.
    fn latest(&self, time: Time) -> Option<(Time, &Sim)> {
        self.between(Time::ZERO, time)
            .rev()
            .find_map(|(at, slot)| Some((*at, slot.get()?.as_ref()?)))
    }

    fn make_room(&self, bytes: usize) -> bool {
        let add = |held: usize| Some(held + bytes).filter(|&all| all <= SNAPSHOT_BYTES);
        memory::claim(bytes).is_ok() && self.bytes.fetch_update(Relaxed, Relaxed, add).is_ok()
    }
}
