//! Families: a layer with a source of its own, and all that are born from it. In a loop, each
//! family repeats or does not, whatever the others do.

use super::{
    Duration, Spec, dataset::Dataset, emit::Event, force::Force, layer::Content,
    particles::Particles, single::Population,
};
use crate::base::{limits, time::Time};
use std::iter::once;

/// The share of a loop with no periodic state that is spent fading from its end into its start.
pub const CROSS_FADE: f64 = 1.0 / 3.0;

/// A layer's place in its family.
#[derive(Clone, Default)]
pub struct Kin {
    /// The layers that are born from it, in order.
    pub children: Vec<usize>,
    /// The longest [`Spec::chain`] of it and its descendants.
    pub longest_chain: f64,
    /// The loop's period, if the family's births repeat with it.
    pub period: Option<Time>,
}

impl Particles {
    /// Why its births depend on all that came before them.
    fn aperiodic(&self) -> Option<&'static str> {
        match &self.emit {
            emit if emit.max_alive.is_some() => Some("an emitter with `max_alive`"),
            emit if emit.pool.is_some() && emit.stop.is_some() => Some("a pool that stops"),
            _ if self.matter.is_some() => Some("matter"),
            _ if self.forces.iter().any(Force::is_mutual) || self.formulas.are_moved_by_crowd() => {
                Some("a layer whose particles act on each other")
            }
            _ => None,
        }
    }
}

impl Spec {
    /// A layer's parent, its parent's parent, and so on.
    pub fn ancestors(&self, layer: usize) -> impl Iterator<Item = usize> {
        let parent = |&index: &usize| Some(self.layers[index].particles()?.emit.from.as_ref()?.0);
        std::iter::successors(parent(&layer), parent)
    }

    /// Why a seamless scene has no periodic state, and so must cross-fade.
    pub fn aperiodic(&self) -> Option<&'static str> {
        if !self.fluids.0.is_empty() {
            return Some("a fluid");
        }
        if !self.gases.0.is_empty() {
            return Some("a gas");
        }
        self.particle_layers().find_map(|(_, layer)| layer.aperiodic())
    }

    /// The layers that play a copy throughout a loop, in which it does not come round a whole number
    /// of times.
    pub fn seams(&self) -> impl Iterator<Item = &str> {
        self.layers.iter().filter_map(|layer| {
            let particles = layer.particles().filter(|it| it.population == Population::Lasting)?;
            let nest = particles.draw.nest()?;
            let played = self.loop_length()?.seconds() * f64::from(nest.time_scale.constant()?);
            let rounds = played / nest.prefab.spec.loop_length()?.seconds();
            ((rounds - rounds.round()).abs() > 1e-3).then_some(layer.name.as_str())
        })
    }

    /// The period, if the whole simulation is to repeat exactly.
    pub fn period(&self) -> Option<Time> {
        self.loop_length().filter(|_| self.aperiodic().is_none())
    }

    fn loop_length(&self) -> Option<Time> {
        match self.duration {
            Duration::Seconds(seconds) if self.seamless => Some(Time::from_seconds(seconds)),
            _ => None,
        }
    }

    /// The most seconds from a first ancestor's birth to the death of a particle of this layer.
    pub fn chain(&self, layer: usize) -> f64 {
        let line = once(layer).chain(self.ancestors(layer));
        line.filter_map(|index| self.layers[index].particles())
            .map(|it| self.longest_life(it))
            .sum()
    }

    /// Seconds from frame 0 to the clip's end. Under "auto", nothing outlives them at any seed, and
    /// they are `None` if that cannot be told without a run.
    pub fn longest_run(&self) -> Option<f64> {
        if let Duration::Seconds(seconds) = self.duration {
            return Some(seconds);
        }
        let has_dye = self.layers.iter().any(|layer| matches!(layer.content, Content::Dye(_)));
        let mortal = self
            .particle_layers()
            .filter(|(_, it)| matches!(it.population, Population::Many | Population::Single));
        let deaths = mortal.map(|(_, layer)| self.last_birth(layer) + self.longest_life(layer));
        let seconds = deaths.chain(self.end_of_data().map(Time::seconds)).fold(0.0, f64::max)
            - self.prewarm.seconds();
        let is_known = seconds <= limits::AUTO_SECONDS && self.gases.0.is_empty() && !has_dye;
        is_known.then_some(seconds.max(1.0 / self.fps))
    }

    /// Under "auto": the end of the frame that shows the last row of any table.
    pub fn end_of_data(&self) -> Option<Time> {
        let last = self.layers.iter().filter_map(|layer| layer.dataset()?.last).max()?;
        Some(last - Dataset::ROUNDING + Time::of_event(1, self.fps))
    }

    /// No birth of a layer is later.
    fn last_birth(&self, layer: &Particles) -> f64 {
        let (emit, window) = (&layer.emit, layer.emit.window());
        let parent = emit.from.as_ref().and_then(|from| self.layers[from.0].particles());
        let rate = emit.rate.as_ref().map(|rate| rate.given().and_then(|rate| rate.stops.last()));
        let start = window.start.seconds();
        let last = match (parent, rate) {
            (Some(parent), _) if emit.on == Event::Birth => self.last_birth(parent),
            (Some(parent), _) => self.last_birth(parent) + self.longest_life(parent),
            _ if emit.key.is_some() || emit.pool.is_some() || emit.spacing.is_some() => f64::MAX,
            _ if emit.burst.is_some() && emit.every.is_some() => f64::MAX,
            (_, Some(last)) => {
                last.filter(|last| last.value == 0.0).map_or(f64::MAX, |last| last.time)
            }
            _ => start,
        };
        let bursts = start + emit.times.last().map_or(0.0, |time| time.seconds());
        last.max(bursts).min(window.end.seconds())
    }

    /// Of a particle, or of a replicator's line of them.
    fn longest_life(&self, layer: &Particles) -> f64 {
        match layer.emit.copies {
            Some(_) => {
                let step = layer.emit.every.unwrap_or(1.0 / self.tick_rate);
                (layer.life.span().1 + step) * f64::from(layer.emit.generations + 1)
            }
            None => layer.life.span().1,
        }
    }

    /// Whether a layer is born once, and outlives all that a cross-faded loop shows.
    fn is_there_throughout(&self, layer: &Particles) -> bool {
        let emit = &layer.emit;
        let is_once = emit.burst.is_some() && emit.every.is_none() && emit.rate.is_none();
        let shown = self.loop_length().map_or(0.0, Time::seconds) * (1.0 + CROSS_FADE);
        is_once && layer.life.span().0 >= self.prewarm.seconds() + shown
    }

    /// Every layer's kin.
    pub fn kin(&self) -> Vec<Kin> {
        let mut kin = vec![Kin::default(); self.layers.len()];
        let mut founders = Vec::new();
        for (index, layer) in self.particle_layers() {
            if let Some(parent) = &layer.emit.from {
                kin[parent.0].children.push(index);
            }
            let (chain, mut founder) = (self.chain(index), index);
            for up in once(index).chain(self.ancestors(index)) {
                (kin[up].longest_chain, founder) = (kin[up].longest_chain.max(chain), up);
            }
            founders.push((index, founder));
        }
        let cross_fades = self.aperiodic().is_some();
        for (index, founder) in founders {
            let first = self.layers[founder].particles().expect("a parent has particles");
            let repeats = first.aperiodic().is_none()
                && !first
                    .forces
                    .iter()
                    .any(|force| matches!(force, Force::Fluid(_) | Force::Gas(_)))
                && !(cross_fades && self.is_there_throughout(first))
                && kin[founder].longest_chain <= limits::PREWARM;
            kin[index].period = self.loop_length().filter(|_| repeats);
        }
        kin
    }
}
