//! Grains: discs that do not turn, with Coulomb friction between them.
//!
//! A tick is cut into *rounds*, so short that no grain goes much further than its width. Each round
//! lists the `pairs` that may touch in it, and then takes substeps. A substep starts from the
//! impulses of the one before, and mends each once, so a pile carries its weight without iterating.
//!
//! News of a load travels one grain in a substep, so a pile is only as stiff as its substeps are
//! short. The stiffness follows the greatest lasting load, and the substeps follow the stiffness.

mod contacts;
mod fence;
mod pairs;
mod round;
#[cfg(test)]
mod tests;
mod walls;

use super::{Bodies, Surroundings};
use crate::{
    base::{
        math::{clamp, larger, smaller},
        simd,
    },
    scene::matter::grains,
};
use fearless_simd::Level;
use fence::Touch;
use pairs::{Layout, Pairs};
use round::Round;
use walls::Walls;

/// The fewest and the most rounds in a second.
const ROUNDS: [f32; 2] = [120.0, 960.0];
/// The same of substeps.
const SUBSTEPS: [f32; 2] = [960.0, 15_360.0];
/// The diameters that the fastest grain goes in a round, and in a substep.
const TRAVEL: [f32; 2] = [1.5, 0.4];
/// The share of its diameter by which the most loaded contact would give way if it did not harden.
/// As it does, that comes to under 4%.
const GIVE: f32 = 0.2;
/// The stiffness under a lasting load, as a share of that under a sudden one, which is the square of
/// the rate of substeps. The difference damps a pile's swaying: at 1 nothing would.
const FIRMNESS: f32 = 0.5;

/// What a body was left with by the last round.
#[derive(Clone, Copy)]
struct Trace {
    slot: u32,
    /// How far it may go before it need look for walls.
    leeway: f32,
}

impl Trace {
    const NEW: Self = Self { slot: u32::MAX, leeway: 0.0 };
}

/// How one round is taken.
#[derive(Clone, Copy)]
struct Pace {
    /// When it begins, in seconds into the tick.
    start: f32,
    substeps: u32,
    /// A substep's length.
    step: f32,
    /// The same as a multiple of the last round's, by which that round's impulses are scaled.
    stretch: f32,
    /// The greatest speed of any grain.
    speed: f32,
}

impl Pace {
    fn seconds(&self) -> f32 {
        self.step * self.substeps as f32
    }
}

#[derive(Clone)]
pub struct Grains {
    keys: grains::Grains,
    level: Level,
    /// The relative acceleration that a pixel of lasting overlap gives.
    stiffness: f32,
    /// The length of the last substep.
    step: f32,
    /// The bodies of the last tick, and where it left them.
    ids: Vec<u64>,
    places: [Vec<f32>; 2],
    traces: Vec<Trace>,
    /// These two go by the slots of the last round.
    pairs: Pairs,
    touches: Vec<Touch>,
}

impl Grains {
    pub fn new(keys: &grains::Grains) -> Self {
        Self {
            keys: keys.clone(),
            level: simd::level(),
            stiffness: FIRMNESS * SUBSTEPS[0] * SUBSTEPS[0],
            step: 1.0,
            ids: Vec::new(),
            places: Default::default(),
            traces: Vec::new(),
            pairs: Pairs::default(),
            touches: Vec::new(),
        }
    }

    pub fn step(&mut self, bodies: &mut Bodies, around: &Surroundings) -> Result<(), String> {
        let walls = Walls::new(around, bodies, self.keys.radius());
        self.recognise(bodies, walls.have_jumped);
        if walls.have_jumped {
            for (body, trace) in self.traces.iter_mut().enumerate() {
                // As if newborn, it parts gently from those that it lands in.
                if trace.slot != Trace::NEW.slot && walls.dig_out(bodies, body) {
                    *trace = Trace::NEW;
                }
            }
        }
        let (sizes, mut start) = (range(&bodies.size), 0.0);
        loop {
            let (pace, is_last) =
                self.pace(bodies, sizes, walls.speed, start..around.tick.seconds());
            let layout = Layout::new(bodies, &self.traces, sizes[1], &pace);
            let mut pairs = Pairs::find(self.level, &layout, &self.pairs, &pace)?;
            let mut round = Round::new(self, bodies, &layout, &pairs, &pace);
            round.run(&walls, bodies);
            self.touches = round.finish(bodies, &mut self.traces, &mut pairs);
            self.follow_load(pairs.greatest_load() / GIVE, pace.seconds());
            (self.pairs, self.step, start) = (pairs, pace.step, start + pace.seconds());
            if is_last {
                break;
            }
        }
        self.ids.clone_from(&bodies.id);
        self.places.clone_from(&bodies.position);
        Ok(())
    }

    /// Gives each body its trace, after births and deaths.
    fn recognise(&mut self, bodies: &Bodies, have_walls_jumped: bool) {
        let mut old = 0;
        let trace = |(body, id): (usize, &u64)| {
            while self.ids.get(old).is_some_and(|other| other < id) {
                old += 1;
            }
            if self.ids.get(old) != Some(id) {
                return Trace::NEW;
            }
            // It may have come round a wrapped edge.
            let moved = |axis: usize| (bodies.position[axis][body] - self.places[axis][old]).abs();
            let Trace { slot, leeway } = self.traces[old];
            Trace {
                slot,
                leeway: if have_walls_jumped { 0.0 } else { leeway - moved(0) - moved(1) },
            }
        };
        self.traces = bodies.id.iter().enumerate().map(trace).collect();
    }

    /// The next round of the seconds that are `left`, and whether it is the last.
    fn pace(
        &self,
        bodies: &Bodies,
        [least, most]: [f32; 2],
        wall_speed: f32,
        left: std::ops::Range<f32>,
    ) -> (Pace, bool) {
        let greatest = |[x, y]: &[Vec<f32>; 2]| {
            let squares: Vec<_> = x.iter().zip(y).map(|(x, y)| x * x + y * y).collect();
            range(&squares)[1].sqrt()
        };
        let span = left.end - left.start;
        let gained = greatest(&bodies.acceleration) * smaller(span, 1.0 / ROUNDS[0]);
        let speed = greatest(&bodies.velocity) + gained;
        let fastest = larger(speed, wall_speed);
        // A count that only rounding takes past a whole number is that number.
        let count = |seconds: f32, rate: f32, [low, high]: [f32; 2]| {
            larger((seconds * clamp(rate, low, high) - 0.01).ceil(), 1.0)
        };
        let rounds = count(span, fastest / (TRAVEL[0] * least.midpoint(most)), ROUNDS);
        let rate = larger(fastest / (TRAVEL[1] * least), (self.stiffness / FIRMNESS).sqrt());
        let substeps = count(span / rounds, rate, SUBSTEPS);
        let step = span / rounds / substeps;
        let (start, stretch) = (left.start, step / self.step);
        (Pace { start, substeps: substeps as u32, step, stretch, speed }, rounds == 1.0)
    }

    /// Stiffens at once, and softens slowly and only when it is far too stiff, since each change
    /// makes a pile swell or sink a little.
    fn follow_load(&mut self, wanted: f32, seconds: f32) {
        let [least, most] = SUBSTEPS.map(|rate| FIRMNESS * rate * rate);
        let kept =
            self.stiffness * if wanted < self.stiffness / 2.0 { 1.0 - 2.0 * seconds } else { 1.0 };
        self.stiffness = clamp(larger(wanted, kept), least, most);
    }
}

/// The least and the greatest of `values`.
fn range(values: &[f32]) -> [f32; 2] {
    // Sixteen at a time, since one running bound would not vectorise.
    let (mut low, mut high) = ([f32::MAX; 16], [f32::MIN; 16]);
    for values in values.chunks(16) {
        for ((low, high), &value) in low.iter_mut().zip(&mut high).zip(values) {
            (*low, *high) = (smaller(value, *low), larger(value, *high));
        }
    }
    [low.into_iter().fold(f32::MAX, smaller), high.into_iter().fold(f32::MIN, larger)]
}
