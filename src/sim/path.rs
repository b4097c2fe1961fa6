//! Cutting one particle's path into segments that are as good as straight and even.

use super::{
    Tick,
    column::Values,
    lanes::{Scratch, Workspace},
    motion::Motion,
    rows::Rows,
    step::Step,
    store::Block,
};
use crate::{
    base::{
        ballistic::State,
        math::{Vec3, vec3},
        time::Time,
    },
    formula::LANES,
};

/// How often a stretch of path may be halved, which bounds the points of a ribbon.
pub const HALVINGS: u32 = 10;

#[derive(Clone, Copy)]
pub struct Segment {
    pub step: Vec3,
    pub seconds: f32,
}

/// A particle's state at a moment, not wrapped.
#[derive(Clone, Copy)]
pub struct PathPoint {
    pub time: Time,
    pub state: State,
    /// How often the segment that ends here may still be halved.
    pub halvings: u32,
}

/// One particle's path: all of it if it has a closed form, and else its part of this tick.
#[derive(Clone, Copy)]
pub struct Path<'a> {
    pub motion: &'a Motion,
    pub block: &'a Block,
    pub row: usize,
    pub tick: &'a Tick,
    /// In a stepped layer, the step that it is in, and its index there.
    pub step: &'a Step,
    pub index: usize,
}

impl Path<'_> {
    pub fn birth(&self) -> Time {
        self.block.birth.get(self.row)
    }

    /// When its part of this tick begins.
    fn start(&self) -> Time {
        self.birth().max(self.tick.span.start)
    }

    /// A step, or the shorter one that gets there across a wrapped edge.
    pub fn shortest(&self, step: Vec3) -> Vec3 {
        let [width, height] = self.motion.plan.wrap;
        let half = vec3(width, height, 0.0) * 0.5;
        self.motion.wrapped(step + half) - half
    }

    /// Where steps alone have brought it.
    fn stepped(&self, time: Time) -> State {
        let look = (time - self.start()).seconds_f32();
        let (Self { step, index, .. }, at) = (*self, (self.block, self.row));
        if look == step.first.look[index] {
            return step.first.to.get(index);
        }
        let flown = self.motion.travel(step, index, at, look, self.tick, &mut |_| {}).state;
        self.block.ahead.get(self.row).copied().flatten().map_or(flown, |end| {
            end.approach(step.first.from.get(index), flown, look / step.first.left[index])
        })
    }

    fn segment(&self, from: &PathPoint, to: &PathPoint) -> Segment {
        let (step, seconds) =
            (to.state.position - from.state.position, (to.time - from.time).seconds_f32());
        Segment {
            step: if self.motion.plan.stepping.is_some() { self.shortest(step) } else { step },
            seconds,
        }
    }

    /// Whether a segment's end is further than `tolerance` from where its last velocity would have
    /// taken it. A curve strays from the segment by a quarter of that, and a bounce by no more than all.
    fn strays(&self, from: &PathPoint, to: &PathPoint, tolerance: f32) -> bool {
        let (State { position, velocity }, segment) = (to.state, self.segment(from, to));
        let miss = (velocity * segment.seconds - segment.step).length();
        // Halving cannot mend what comes from rounding a far position or a great age.
        let noise = || {
            let age = (to.time - self.birth()).seconds_f32();
            (position.length() + velocity.length() * age) * 4.0 * f32::EPSILON
        };
        miss > tolerance && (to.time - from.time).0 > 1 && miss > noise()
    }
}

/// A wave that fits a stretch of time looks straight at its ends and its middle, but not here.
pub fn cut_unevenly(from: Time, to: Time) -> Time {
    from + Time((to - from).0 / 610 * 233)
}

/// The memory that paths are flattened in.
#[derive(Default)]
pub struct Flattener {
    scratch: Scratch,
    /// In order of time.
    pub points: Vec<PathPoint>,
    /// Moments whose points are to be added, in order.
    pub wanted: Vec<Time>,
}

impl Flattener {
    /// Finds the particle at the moments that are wanted, all at once.
    pub fn locate(&mut self, path: &Path, halvings: u32) {
        let Self { scratch, points, wanted } = self;
        let (plan, Workspace { registers, step }) = (&path.motion.plan, &mut **scratch);
        if plan.stepping.is_some() && !plan.has_offsets {
            return points.extend(wanted.drain(..).map(|time| PathPoint {
                time,
                state: path.stepped(time),
                halvings,
            }));
        }
        for times in wanted.chunks(LANES) {
            let stepped = plan.stepping.as_ref().map(|_| {
                (0..)
                    .zip(times)
                    .for_each(|(row, &time)| step.first.to.set(row, path.stepped(time)));
                &step.first.to
            });
            let rows = Rows::Repeated { block: path.block, row: path.row, len: times.len() };
            let found = path.motion.run(
                &plan.locate.program,
                rows,
                Values::Each(times),
                path.tick,
                stepped,
                registers,
            );
            let lanes: [_; 6] = std::array::from_fn(|output| found.get(output));
            points.extend(times.iter().enumerate().map(|(row, &time)| {
                let [x, y, z, vx, vy, vz] = lanes.map(|lane| lane.get(row));
                PathPoint {
                    time,
                    state: State { position: vec3(x, y, z), velocity: vec3(vx, vy, vz) },
                    halvings,
                }
            }));
        }
        wanted.clear();
    }

    /// Puts the points that were located last among the others.
    pub fn sort(&mut self) {
        self.points.sort_by_key(|point| point.time);
    }

    /// Starts over with a stepped particle's way from the start of the tick to `end`.
    pub fn mark_tick(&mut self, path: &Path, end: Time) {
        self.points.clear();
        if path.motion.plan.has_offsets {
            self.wanted.push(path.start());
        } else {
            let state = path.step.first.from.get(path.index);
            self.points.push(PathPoint { time: path.start(), state, halvings: 0 });
        }
        self.wanted.extend(path.motion.plan.may_wave.then(|| cut_unevenly(path.start(), end)));
        self.wanted.push(end);
        self.locate(path, HALVINGS);
    }

    /// Halves the segments between the points until none strays, and gives them, oldest first.
    pub fn segments<'a>(
        &'a mut self,
        path: &'a Path,
        tolerance: f32,
    ) -> impl DoubleEndedIterator<Item = Segment> {
        loop {
            let mut halves = Vec::new();
            for end in 1..self.points.len() {
                let (from, to) = (self.points[end - 1], &mut self.points[end]);
                if to.halvings > 0 && path.strays(&from, to, tolerance) {
                    to.halvings -= 1;
                    self.wanted.push(from.time + Time((to.time - from.time).0 / 2));
                    halves.push(to.halvings);
                } else {
                    to.halvings = 0;
                }
            }
            if halves.is_empty() {
                break;
            }
            let known = self.points.len();
            self.locate(path, 0);
            self.points[known..]
                .iter_mut()
                .zip(halves)
                .for_each(|(point, halvings)| point.halvings = halvings);
            self.sort();
        }
        let pairs = self.points.windows(2).filter(|pair| pair[1].time > pair[0].time);
        pairs.map(|pair| path.segment(&pair[0], &pair[1]))
    }
}
