//! When particles are born.

use super::{
    Computed, SceneTick,
    context::{Context, KeyRef, LayerRef},
    curve::Animated,
    document::{Checked, Data, Node},
    kind::{Bounds, Kind},
    read::{Named, Read},
    setting::Varying,
    track::Presses,
    value::Random,
};
use crate::base::{limits, math::Vec3, time::Time};

/// Births a second for a layer that names no source.
const DEFAULT_RATE: f64 = 50.0;

/// How many are born at one instant. A range is drawn afresh for each.
type Together = Varying<u32, SceneTick, true>;

table! {
    /// A layer's source of particles.
    pub struct Emit {
        /// Births a second, evenly spaced, the first at `start`. With `from`, a trail behind each
        /// parent. A layer that names no source has a rate of 50.
        rate: Option<Computed<Animated<f64>, SceneTick>> [0, limits::RATE],
        /// That many births at `start`.
        burst: Option<Together> [0, limits::PARTICLES],
        /// In place of `burst`, in a layer of matter: as many as fill the `area` at rest, on a
        /// lattice. Those that would be inside one of the layer's colliders are left out.
        fill: bool = "false",
        /// Seconds between repeats of a burst, or between the replicator's steps (by default, a
        /// tick).
        every: Option<f64> [0.0001, limits::SECONDS],
        /// Bursts at these times after `start`, in place of one at `start`.
        times: Vec<Time>,
        /// One birth for each this many pixels that the emitter, or each parent, moves.
        spacing: Option<f64> [0.001, BIG],
        /// Keeps exactly that many alive: each death is a birth.
        pool: Option<u32> [0, limits::PARTICLES],
        /// The scene time at which the emitter begins. A range is drawn once for the layer.
        start: Random<Time> = "0",
        /// The scene time at which it ends. The default is never.
        stop: Option<Time>,
        /// Works only while this key is held, beginning afresh at each press. A table gives several
        /// keys, each with an offset from the position.
        key: Option<Triggers>,
        /// Drops births while this many are alive.
        max_alive: Option<u32> [0, limits::PARTICLES],
        /// The chance that each birth takes place.
        chance: f32 [0, 1] = "1",
        /// The layer whose particles give birth to these.
        from: Option<LayerRef>,
        /// The moment in a parent's life at which it gives birth.
        #[needs(from)]
        on: Event = "\"death\"",
        /// Births at each such moment.
        #[needs(from)]
        count: Together [0, limits::PARTICLES] = "1",
        /// Where on a parent bolt they are born.
        #[needs(from)]
        at: Spot = "\"start\"",
        /// The replicator: one first particle, then at each step this many copies for every
        /// generation that is alive.
        copies: Option<u32> [0, limits::PARTICLES],
        /// The replicator's last generation. The first particle is generation 0.
        #[needs(copies)]
        generations: u32 [0, limits::GENERATIONS] = "10",
        /// Starts each copy where a live member of the generation before it is.
        #[needs(copies)]
        creep: bool = "false",
    }
    check check
}

impl Emit {
    fn check(mut self, node: &Node, context: &Context) -> Checked<Self> {
        if self.fill {
            let others = keys!(Self: rate, burst, spacing, pool, from, copies);
            node.forbid(&others, "beside `fill`, which is a burst of its own")?;
            // The layer counts it, once its area is known.
            self.burst = Some(Varying::drawn(Random::Constant(0), context.key_path()));
        }
        if self.stop.is_some_and(|stop| self.start.extremes().all(|start| stop < start)) {
            return node.nearest("stop").at.mistake("`stop` is before `start`");
        }
        if self.from.is_some() {
            self.check_child(node)?;
        } else if self.pool.is_some() {
            let others =
                keys!(Self: rate, burst, every, times, spacing, key, max_alive, chance, copies);
            node.forbid(&others, "beside `pool`, which alone decides the births")?;
        } else if self.copies.is_some() {
            node.forbid(&keys!(Self: rate, burst, times, spacing, key, chance), "in a replicator")?;
        } else if self.burst.is_none() {
            node.forbid(&keys!(Self: every, times), "without `burst`")?;
            if self.rate.is_none() && self.spacing.is_none() {
                self.rate = Some(Computed::Given(Animated::constant(DEFAULT_RATE)));
            }
        } else if node.has("times") {
            node.forbid(&keys!(Self: every), "beside `times`")?;
        }
        self.times.sort();
        Ok(self)
    }

    fn check_child(&self, node: &Node) -> Checked<()> {
        let others = keys!(Self: burst, every, times, pool, key, copies);
        node.forbid(&others, "beside `from`; use `on` with `count`, or `rate` for a trail")?;
        if self.is_trail() {
            node.forbid(
                &keys!(Self: on, count),
                "on a trail; remove it, or remove `rate` and `spacing`",
            )?;
        }
        if self.rate.is_some() {
            node.forbid(&keys!(Self: spacing), "beside a trail's `rate`")?;
        }
        Ok(())
    }

    pub fn is_trail(&self) -> bool {
        self.from.is_some() && (self.rate.is_some() || self.spacing.is_some())
    }

    /// Its rate is never below the first, or above the second.
    pub fn rate_span(&self) -> (f64, f64) {
        match &self.rate {
            Some(Computed::Given(rate)) => rate.span_by(|&rate| (rate, rate)),
            Some(Computed::Formula(formula, _)) => formula.span(),
            None => (0.0, 0.0),
        }
    }

    /// The fewest that each burst can have.
    pub fn least_burst(&self) -> Option<u32> {
        self.burst.as_ref().map(|burst| burst.span().0.round() as u32)
    }

    /// The span of scene time in which the emitter works, whatever is drawn for its start.
    pub fn window(&self) -> std::ops::Range<Time> {
        self.start.extremes().fold(Time::ZERO, Time::max)..self.stop.unwrap_or(Time::NEVER)
    }
}

words! {
    /// A moment in a parent's life.
    pub enum Event {
        /// When it dies, of age or in a collision.
        Death = "death",
        /// When it is born.
        Birth = "birth",
        /// Each time that it hits a collider.
        Collision = "collision",
    }
}

words! {
    /// A place on a bolt.
    pub enum Spot {
        /// Where it starts.
        Start = "start",
        /// Where its trunk ends.
        Tip = "tip",
        /// Anywhere on its trunk.
        Along = "along",
    }
}

/// Keys that work an emitter, each with its offset from the layer's position.
#[derive(Clone, Debug)]
pub struct Triggers(pub Vec<(Presses, Vec3)>);

impl Read for Triggers {
    fn read(node: &Node, bounds: Bounds, context: &mut Context) -> Checked<Self> {
        let Data::Table(entries) = &node.data else {
            return Ok(Self(vec![(KeyRef::read(node, bounds, context)?.0, Vec3::ZERO)]));
        };
        let triggers = entries.iter().map(|entry| {
            let name = Node { data: Data::Text(entry.key.clone()), at: entry.at };
            Ok((KeyRef::read(&name, bounds, context)?.0, Vec3::read(&entry.node, bounds, context)?))
        });
        triggers.collect::<Checked<_>>().map(Self)
    }

    fn kind(bounds: Bounds) -> Kind {
        Kind::Either(vec![KeyRef::kind(bounds), Named::<Vec3>::kind(bounds)])
    }
}
