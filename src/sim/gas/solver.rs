//! The cloud and the flow together, and the steps that they take.
//!
//! Steps follow the gas's own speed and nothing else. The flow takes a step, and the cloud then takes
//! two or more through it. The cloud is kept as it was at the start of its current step, and a look
//! at any moment takes the first part of that step, so looking changes nothing and has no jumps.

use super::{
    advect::REACH,
    burn::Burn,
    cloud::Cloud,
    field::{Block, Shape},
    flow::{Flow, Surroundings},
    setup::{Config, Setup},
    solids::Solids,
    source::Source,
    stir::Push,
};
use crate::base::{
    math::{clamp, larger},
    time::Time,
};
use fearless_simd::Level;
use std::{mem::replace, ops::Range, sync::Arc};

/// Cells that the fastest air is planned to go in a step of the cloud, and the most that it may.
/// Advection reaches two, so a few peaks are held back. The scene's winds never are.
const STRIDE: f32 = 2.7;
const LONGEST_STRIDE: f32 = 3.4;
/// The cloud's longest step in seconds, and that of a gas which waits to be fed.
pub const LONGEST: f32 = 1.0 / 60.0;
const WAITING: f32 = 1.0 / 240.0;
/// Air that is slower than this many cells a second is at rest.
const CALM: f32 = 0.01;
/// No more smoke, heat and fuel than this cannot be seen. Any smoke can, in a dense volume. Fuel shows
/// only as it burns, and this much gives no more than that heat.
const UNSEEN: [f32; 3] = [0.0, 0.25, 0.15];

#[derive(Clone)]
pub struct Solver {
    pub setup: Arc<Setup>,
    pub flow: Flow,
    /// Change them only between steps, when [`Self::is_flow_due`].
    pub surroundings: Surroundings,
    /// At the start of the step.
    pub cloud: Cloud,
    spare: Cloud,
    sources: Vec<Source>,
    /// The cloud's current step, and how many more it takes in the flow's.
    pub span: Range<Time>,
    steps_left: u32,
}

impl Solver {
    /// Clear air at rest, at time 0.
    pub fn new(config: Config, level: Level) -> Self {
        let setup = Setup::new(config, level);
        Self {
            flow: Flow::still(&setup),
            surroundings: Surroundings::default(),
            cloud: Cloud::empty(setup.fine),
            spare: Cloud::empty(setup.fine),
            sources: Vec::new(),
            span: Time::ZERO..Time::ZERO,
            steps_left: 0,
            setup: Arc::new(setup),
        }
    }

    /// The memory of a copy.
    pub fn bytes(&self) -> usize {
        self.setup.coarse.blocks() * Flow::BYTES + self.cloud.bytes() + self.spare.bytes()
    }

    /// The memory that a grid needs when it is full of smoke and is being looked at.
    pub fn most_bytes(shape: Shape, has_forces: bool, has_obstacles: bool) -> usize {
        let extras = usize::from(has_forces) * size_of::<Push>()
            + usize::from(has_obstacles) * Solids::BYTES;
        // The velocity is copied if it is still being read when its next step comes.
        let flow = Flow::BYTES + size_of::<Block>() + extras;
        let clouds = shape.blocks().saturating_mul(3 * size_of::<Block>());
        clouds.saturating_add(shape.halved().blocks().saturating_mul(flow))
    }

    /// Whether anything in the current step is more than a faint warmth.
    pub fn is_seen(&self) -> bool {
        let mut blocks = self.cloud.slices.iter().flat_map(|slice| &slice.blocks);
        let shows = |block: &Block| {
            block
                .0
                .iter()
                .zip(UNSEEN)
                .any(|(levels, most)| levels.iter().any(|&level| level > most))
        };
        !self.sources.is_empty() || blocks.any(shows)
    }

    /// Whether it holds nothing, throughout the current step.
    pub fn is_clear(&self) -> bool {
        self.sources.is_empty() && self.cloud.is_empty()
    }

    /// Whether the next step of the cloud begins one of the flow too.
    pub fn is_flow_due(&self) -> bool {
        self.steps_left == 0
    }

    /// Whether, between steps, it would stay just as it is with these sources.
    pub fn is_at_rest(&self, sources: &[Source]) -> bool {
        let Surroundings { pushes, solids } = &self.surroundings;
        let is_swept = solids.as_ref().is_some_and(|solids| solids.is_moving);
        let is_left_alone = pushes.is_none() && !is_swept && sources.is_empty();
        is_left_alone && self.flow.speed < CALM && self.cloud.is_empty()
    }

    /// Brings the cloud to the end of its step. [`Self::begin_step`] must follow.
    pub fn end_step(&mut self) {
        if !self.is_clear() {
            let mut next = replace(&mut self.spare, Cloud { slices: Vec::new() });
            self.burn(self.span.end).run(&mut next);
            self.spare = replace(&mut self.cloud, next);
        }
    }

    /// `sources` are as they are at this moment.
    pub fn begin_step(&mut self, sources: Vec<Source>) {
        self.sources = sources;
        let now = self.span.end;
        let mut length = self.span.end - self.span.start;
        if self.is_flow_due() {
            let (seconds, steps) = self.stir(now);
            (length, self.steps_left) =
                (Time::from_seconds(f64::from(seconds / steps as f32)), steps);
        }
        (self.span, self.steps_left) = (now..now + length, self.steps_left - 1);
    }

    /// Steps the flow. Gives the seconds of that step, and how many the cloud is to take in it.
    fn stir(&mut self, now: Time) -> (f32, u32) {
        if self.is_at_rest(&self.sources) {
            return (WAITING, 1);
        }
        let Self { setup, flow, surroundings, cloud, sources, .. } = self;
        let pushing = sources.iter().filter(|source| source.grip > 0.0);
        let speed = pushing.flat_map(|source| source.velocity.to_array()).map(f32::abs);
        let speed = clamp(speed.fold(flow.speed, larger), CALM, setup.fastest);
        let wind = surroundings.pushes.as_ref().map_or(0.0, |pushes| pushes.wind);
        let wind = clamp(wind, CALM, setup.fastest);
        let seconds = 2.0 * (STRIDE / speed).min(REACH as f32 / wind).min(LONGEST);
        flow.step(setup, cloud, sources, surroundings, (now.seconds(), seconds));
        (seconds, ((flow.speed.min(setup.fastest) * seconds / LONGEST_STRIDE).ceil() as u32).max(2))
    }

    /// The cloud at a moment of the current step.
    pub fn cloud_at(&self, time: Time) -> Cloud {
        let mut cloud = Cloud::empty(self.setup.fine);
        if !self.is_clear() {
            self.burn(time.clamp(self.span.start, self.span.end)).run(&mut cloud);
        }
        cloud
    }

    fn burn(&self, until: Time) -> Burn<'_> {
        Burn {
            setup: &self.setup,
            cloud: &self.cloud,
            velocity: &self.flow.velocity,
            sources: &self.sources,
            solids: self.surroundings.solids.as_deref(),
            start: self.span.start.seconds(),
            seconds: (until - self.span.start).seconds_f32(),
        }
    }
}
