//! Where particles are at any moment of the current tick.
//!
//! Where the plan has a closed form, that is a program of the birth values, and nothing is ever
//! stepped. Otherwise the store holds each state at the start of the tick, and the path through the
//! tick is a pure function of that: a look at any moment follows a prefix of the very path that the
//! tick later commits, so looking changes nothing.

use super::{
    Tick,
    collide::{Body, Collisions, Hit, Push, Trip},
    column::Values,
    lanes::{States, Vectors, Workspace},
    rows::{Reader, Rows, When, fill},
    screen::{DOUBTFUL, NOTHING, Screen},
    step::{InUse, Step},
    store::{Block, STUCK},
};
use crate::{
    base::{
        ballistic::{State, fly},
        math::{Vec3, vec3, wrap},
    },
    formula::{LANES, Loaded, Outputs, Program, Registers},
    plan::{Current, Input, LayerPlan, POSITION, Readout, Stepping},
};
use std::sync::Arc;

#[derive(Clone)]
pub struct Motion {
    pub plan: Arc<LayerPlan>,
    colliders: Option<Arc<(Collisions, Screen)>>,
    /// Set when nothing depends on where the particles are, so that they need not move.
    pub is_frozen: bool,
}

/// Told of each impact, with its particle's index among the rows.
pub type OnHit<'a> = &'a mut dyn FnMut(usize, Hit);

impl Motion {
    pub fn new(plan: Arc<LayerPlan>) -> Self {
        let collisions =
            plan.stepping.as_ref().map(|stepping| Collisions::new(stepping, plan.wrap));
        let colliders = collisions.filter(|all| !all.is_empty()).map(|collisions| {
            let screen = Screen::new(&collisions);
            Arc::new((collisions, screen))
        });
        Self { plan, colliders, is_frozen: false }
    }

    pub fn stepping(&self) -> Option<&Stepping> {
        self.plan.stepping.as_ref().filter(|_| !self.is_frozen)
    }

    pub fn wrapped(&self, point: Vec3) -> Vec3 {
        vec3(wrap(point.x, self.plan.wrap[0]), wrap(point.y, self.plan.wrap[1]), point.z)
    }

    /// Runs a program on particles as they are at `when`, which in a stepped layer is within `tick`.
    pub fn read<'a>(
        &'a self,
        readout: &'a Readout,
        rows: Rows<'a>,
        when: When<'a>,
        tick: &'a Tick,
        workspace: &'a mut Workspace,
    ) -> Outputs<'a> {
        // At a tick's first instant, only a collider can have moved anything.
        let is_at_start = matches!(when, Values::Same(time) if time == tick.span.start);
        let is_unmoved = is_at_start && self.colliders.is_none();
        let stepping = self.stepping().filter(|_| readout.reads_velocity || !is_unmoved);
        if let Some(stepping) = stepping {
            self.step(stepping, rows, when, tick, workspace, None);
        }
        let Workspace { registers, step } = workspace;
        self.run(&readout.program, rows, when, tick, stepping.map(|_| &step.first.to), registers)
    }

    /// The same, for particles whose steps are known.
    pub fn run<'a>(
        &'a self,
        program: &'a Program<Input>,
        rows: Rows<'a>,
        when: When<'a>,
        tick: &'a Tick,
        stepped: Option<&'a States>,
        registers: &'a mut Registers,
    ) -> Outputs<'a> {
        let reader = Reader { rows, when, tick, clock: &self.plan.clock, stepped };
        program.run(registers, rows.len(), &mut |&input, out| reader.load(input, out))
    }

    /// Leaves the particles' states at `when` in the first leg of the workspace's step.
    pub fn step(
        &self,
        stepping: &Stepping,
        rows: Rows,
        when: When,
        tick: &Tick,
        workspace: &mut Workspace,
        on_hit: Option<OnHit>,
    ) {
        self.set_course(stepping, rows, tick, workspace);
        let step = &mut workspace.step;
        step.look_at(rows, when, tick);
        match stepping.matter {
            Some(_) => self.follow_matter(stepping, rows, tick, step, on_hit),
            None => self.fly(stepping, rows, tick, step, on_hit),
        }
    }

    /// Moves each particle by itself along the course that is set, as far as it is looked at.
    pub fn fly(
        &self,
        stepping: &Stepping,
        rows: Rows,
        tick: &Tick,
        step: &mut Step,
        on_hit: Option<OnHit>,
    ) {
        let in_use = InUse { len: rows.len(), axes: stepping.axes };
        let Some((collisions, screen)) = self.colliders.as_deref() else {
            return step.first.fly(&mut step.flights, &step.drag, in_use);
        };
        screen.fly(step, in_use, tick, stepping.counts_hits);
        if stepping.can_stick {
            hold_the_stuck(rows, step);
        }
        if collisions.has_hops() {
            for index in 0..in_use.len {
                let (block, row) = rows.at(index);
                if block.hop.get(row).speed != 0.0 {
                    step.first.touches[index] = DOUBTFUL;
                }
            }
        }
        if stepping.has_targets {
            pass_the_guided(rows, step);
        }
        self.follow_the_rest(rows, tick, step, on_hit.unwrap_or(&mut |_, _| {}));
    }

    /// Works out the forces of this tick.
    pub fn set_course(
        &self,
        stepping: &Stepping,
        rows: Rows,
        tick: &Tick,
        workspace: &mut Workspace,
    ) {
        let (Workspace { registers, step }, len) = (workspace, rows.len());
        let (when, clock) = (Values::Same(tick.span.end), &self.plan.clock);
        let reader = Reader { rows, when, tick, clock, stepped: None };
        let Step { first, spare: drifts, drag, carry, pace, size, is_held, is_placed, .. } = step;
        fill(&mut first.left, len, |out| reader.load(Input::Span, out));
        for (axis, lane) in first.from.position.0.iter_mut().enumerate() {
            fill(lane, len, |out| rows.number(POSITION + axis, out));
        }
        let (position, spans) = (&first.from.position, &first.left);
        let mut drifting: Option<Current> = None;
        let outputs = stepping.course.run(registers, len, &mut |&input, out| match input {
            Input::Drift(current, axis) => {
                if drifting.replace(current) != Some(current) {
                    drift(current, tick, position, &spans[..len], drifts);
                }
                out.copy_from_slice(&drifts.0[usize::from(axis)][..len]);
                Loaded::Written
            }
            _ => reader.load(input, out),
        });
        let vectors = [&mut first.from.velocity, &mut first.acceleration, carry];
        let lanes = vectors.into_iter().flat_map(|vectors| &mut vectors.0).chain([drag, pace]);
        let guided = first.from.position.0.iter_mut().chain([is_held, is_placed]);
        let lanes = lanes.chain(stepping.matter.map(|_| size));
        for (index, lane) in lanes.chain(guided.filter(|_| stepping.has_targets)).enumerate() {
            outputs.get(index).fill(&mut lane[..len]);
        }
    }

    /// Follows the rows that the screen has left, one by one.
    fn follow_the_rest(&self, rows: Rows, tick: &Tick, step: &mut Step, on_hit: OnHit) {
        const GROUP: usize = 16;
        for start in (0..rows.len()).step_by(GROUP) {
            if step.first.touches[start..][..GROUP] == [NOTHING; GROUP] {
                continue;
            }
            for index in start..rows.len().min(start + GROUP) {
                let (block, row) = rows.at(index);
                // A stray row's death would be a miss of the cache.
                let is_dead = || {
                    block.first_death < tick.span.start && block.death.get(row) < tick.span.start
                };
                if step.first.touches[index] == NOTHING || is_dead() {
                    continue;
                }
                let look = step.first.look[index];
                let body = self
                    .travel(step, index, (block, row), look, tick, &mut |hit| on_hit(index, hit));
                step.first.to.set(index, body.state);
                step.struck.push((index, body));
            }
        }
    }

    /// One particle of a step, `look` seconds into its part of the tick.
    pub fn travel(
        &self,
        step: &Step,
        index: usize,
        (block, row): (&Block, usize),
        look: f32,
        tick: &Tick,
        on_hit: &mut dyn FnMut(Hit),
    ) -> Body {
        let body = Body {
            state: step.first.from.get(index),
            hits: block.hits.get(row),
            hop: block.hop.get(row),
            carrier: None,
        };
        let push =
            Push { acceleration: step.first.acceleration.get(index), drag: step.drag[index] };
        match self.colliders.as_deref() {
            None => Body { state: fly(body.state, push.acceleration, push.drag, look), ..body },
            Some(_) if body.hits == STUCK => match block.carrier.get(row) {
                Some(carrier) => {
                    let by = &tick.colliders[carrier as usize];
                    let position = by.after_jump(body.state.position);
                    let state = State { position, ..body.state };
                    Body { state, ..body }.carried(by, step.first.left[index], look)
                }
                None => Body { state: at_rest(body.state), ..body },
            },
            Some((collisions, _)) => {
                let trip = Trip {
                    begin: block.birth.get(row).max(tick.span.start),
                    last: tick.last(),
                    span: step.first.left[index],
                    look,
                    key: block.key.get(row),
                    colliders: &tick.colliders,
                };
                collisions.follow(body, push, trip, &self.plan.dice, on_hit)
            }
        }
    }
}

fn at_rest(state: State) -> State {
    State { velocity: Vec3::ZERO, ..state }
}

fn hold_the_stuck(rows: Rows, step: &mut Step) {
    let mut spare = [0; LANES];
    let hits = rows.read(&|block| &block.hits, &mut spare);
    if matches!(hits, Values::Same(hits) if hits != STUCK) {
        return;
    }
    for index in (0..rows.len()).filter(|&index| hits.get(index) == STUCK) {
        step.first.to.set(index, at_rest(step.first.from.get(index)));
        let (block, row) = rows.at(index);
        step.first.touches[index] = block.carrier.get(row).map_or(NOTHING, |_| DOUBTFUL);
        step.carry.set(index, Vec3::ZERO);
    }
}

/// Colliders leave alone those that are on their way to a target, or at one.
fn pass_the_guided(rows: Rows, step: &mut Step) {
    for index in (0..rows.len()).filter(|&index| step.is_held[index] > 0.0) {
        let ((block, row), state) = (rows.at(index), step.first.from.get(index));
        step.first.to.set(index, if block.hits.get(row) == STUCK { at_rest(state) } else { state });
        step.first.touches[index] = NOTHING;
    }
}

/// The mean velocity at which a fluid or a gas carries each point over its span.
fn drift(current: Current, tick: &Tick, points: &Vectors, spans: &[f32], out: &mut Vectors) {
    for (row, &seconds) in spans.iter().enumerate() {
        let point = points.get(row);
        let velocity = match current {
            Current::Fluid { index, is_smooth: true } => tick.fluids[index].drift(point, seconds),
            Current::Fluid { index, .. } => tick.fluids[index].cell_drift(point, seconds),
            Current::Gas(index) => {
                tick.gases[index].as_ref().map_or(Vec3::ZERO, |gas| gas.drift(point, seconds))
            }
        };
        out.set(row, velocity);
    }
}
