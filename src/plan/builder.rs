//! One layer's graph while it is built: its inputs, its columns, and the names that formulas read.

use super::{
    birth::{Launch, Placement},
    input::{BirthInput, Input},
    life::Life,
    survey::Request,
    target::Journey,
};
use crate::{
    base::{clock::Clock, random::Slot},
    formula::{Graph, Kernel, Node, Number, Vector, Wide, each_row, kernel},
    scene::{KeyFormula, Name, ParentName, Spec, particles::Particles},
};
use indexmap::IndexSet;
use std::{
    cell::{OnceCell, RefCell},
    collections::HashMap,
    sync::Arc,
};

/// Something that a birth can read of its parent.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum ParentValue {
    Name(ParentName),
    /// A channel of its colour, from 0 to 255.
    Level(u8),
}

#[derive(Clone, Copy)]
pub struct Kinematics<'g> {
    pub position: Vector<'g>,
    pub velocity: Vector<'g>,
}

/// When in a particle's life a key is worked out.
#[derive(Clone, Copy)]
pub struct LifePoint<'g> {
    /// The seconds that keyframes see.
    pub seconds: [Number<'g>; 3],
    /// `None` as it is born.
    pub age: Option<Number<'g>>,
    /// `None` for the state that it is born with.
    pub state: Option<Kinematics<'g>>,
    /// A pixel of its shape. `None` for the middle.
    pub uv: Option<[Number<'g>; 2]>,
}

/// A value that birth stores for later programs.
pub struct Kept {
    pub name: String,
    pub value: Node,
    /// Steps change such a column, so nothing else may share it.
    pub is_state: bool,
}

pub struct Builder<'g> {
    pub spec: &'g Spec,
    pub layer: &'g Particles,
    pub clock: Clock,
    pub graph: &'g RefCell<Graph<Input>>,
    /// What is the same for every parent.
    of_every_parent: &'g dyn Fn(ParentValue) -> Option<f32>,
    pub columns: RefCell<Vec<Kept>>,
    pub requests: RefCell<Vec<Request>>,
    pub inherited: RefCell<IndexSet<ParentValue>>,
    /// For the names that come from time alone, so that two uses of one share their work.
    timers: RefCell<HashMap<Name, Arc<dyn Kernel>>>,
    /// Each is worked out when it is first needed, since a formula of one can read another.
    pub placement: OnceCell<Placement<'g>>,
    pub launch: OnceCell<Launch<'g>>,
    pub natural_life: OnceCell<Life<'g>>,
    pub life: OnceCell<Life<'g>>,
    pub journeys: OnceCell<Vec<Journey<'g>>>,
}

impl<'g> Builder<'g> {
    pub fn new(
        spec: &'g Spec,
        layer: &'g Particles,
        clock: Clock,
        graph: &'g RefCell<Graph<Input>>,
        of_every_parent: &'g dyn Fn(ParentValue) -> Option<f32>,
    ) -> Self {
        let builder = Self {
            spec,
            layer,
            clock,
            graph,
            of_every_parent,
            columns: RefCell::default(),
            requests: RefCell::default(),
            inherited: RefCell::new(
                [0, 1, 2].map(|axis| ParentValue::Name(ParentName::Position(axis))).into(),
            ),
            timers: RefCell::default(),
            placement: OnceCell::new(),
            launch: OnceCell::new(),
            natural_life: OnceCell::new(),
            life: OnceCell::new(),
            journeys: OnceCell::new(),
        };
        if layer.is_stepped() {
            let names = ["x", "y", "z", "vx", "vy", "vz", "laps.x", "laps.y"];
            let column = |name: &str| Kept {
                name: name.into(),
                value: builder.constant(0.0).node,
                is_state: true,
            };
            builder.columns.replace(names.map(column).into());
        }
        builder
    }

    #[inline(never)]
    pub fn constant(&self, value: f32) -> Number<'g> {
        let node = self.graph.borrow_mut().constant(value);
        Number::of(self.graph, node)
    }

    pub fn zero(&self) -> Vector<'g> {
        [self.constant(0.0); 3].into()
    }

    #[inline(never)]
    pub fn input(&self, input: Input) -> Number<'g> {
        let node = self.graph.borrow_mut().input(input);
        Number::of(self.graph, node)
    }

    /// The three axes or parts of an input.
    pub fn inputs(&self, input: impl Fn(u8) -> Input) -> [Number<'g>; 3] {
        [0, 1, 2].map(|part| self.input(input(part)))
    }

    pub fn born(&self, input: impl Fn(u8) -> BirthInput) -> [Number<'g>; 3] {
        self.inputs(|part| Input::Birth(input(part)))
    }

    pub fn draw(&self, slot: Slot) -> Number<'g> {
        self.input(Input::Birth(BirthInput::Draw(slot)))
    }

    pub fn inherit(&self, parent_value: ParentValue) -> Number<'g> {
        if let Some(value) = (self.of_every_parent)(parent_value) {
            return self.constant(value);
        }
        let (output, _) = self.inherited.borrow_mut().insert_full(parent_value);
        self.input(Input::Birth(BirthInput::Inherited(output)))
    }

    pub fn inherit_vector(&self, name: fn(u8) -> ParentName) -> Vector<'g> {
        [0, 1, 2].map(|axis| self.inherit(ParentValue::Name(name(axis)))).into()
    }

    /// A birth value, as later programs read it. It takes no room if it is a constant, or unread.
    pub fn keep(&self, name: &str, value: Number<'g>) -> Number<'g> {
        if value.as_constant().is_some() {
            return value;
        }
        let mut columns = self.columns.borrow_mut();
        let known = columns.iter().position(|kept| kept.value == value.node && !kept.is_state);
        self.input(Input::Column(known.unwrap_or_else(|| {
            columns.push(Kept { name: name.into(), value: value.node, is_state: false });
            columns.len() - 1
        })))
    }

    pub fn keep_vector(&self, name: &str, value: Vector<'g>) -> Vector<'g> {
        let keep = |axis: &str, part| self.keep(&format!("{name}.{axis}"), part);
        [keep("x", value.x), keep("y", value.y), keep("z", value.z)].into()
    }

    #[inline(never)]
    pub fn birth(&self) -> LifePoint<'g> {
        LifePoint { seconds: self.inputs(Input::Seconds), age: None, state: None, uv: None }
    }

    /// The share of its life that has passed at an age.
    pub fn progress(&self, age: Number<'g>) -> Number<'g> {
        (age / self.span_of_life()).min(1.0)
    }

    /// The seconds that curves are spread over, as later programs read them.
    pub fn span_of_life(&self) -> Number<'g> {
        self.keep("life", self.life().seconds.max(1e-9))
    }

    pub fn formula(&self, formula: &KeyFormula, at: LifePoint<'g>) -> Vec<Number<'g>> {
        let names: HashMap<_, _> =
            formula.names().iter().map(|&name| (name, self.name(name, at).node)).collect();
        let parts =
            formula.inline(&mut self.graph.borrow_mut(), self.spec.seed, &|name| names[&name]);
        parts.into_iter().map(|node| Number::of(self.graph, node)).collect()
    }

    pub fn name(&self, name: Name, at: LifePoint<'g>) -> Number<'g> {
        let velocity = || at.state.map_or_else(|| self.launch().velocity, |state| state.velocity);
        let fixed = match name {
            Name::Track(track, 2) if self.spec.tracks.0[track].is_flat() => self.constant(0.0),
            Name::Time | Name::Phase | Name::Track(..) | Name::Signal(..) => {
                return self.of_time(name, at.seconds);
            }
            Name::Age => return at.age.unwrap_or(self.constant(0.0)),
            Name::Progress => return at.age.map_or(self.constant(0.0), |age| self.progress(age)),
            Name::Position(axis) => {
                let position =
                    at.state.map_or_else(|| self.placement().position, |state| state.position);
                return position.parts()[usize::from(axis)];
            }
            Name::Velocity(axis) => return velocity().parts()[usize::from(axis)],
            Name::Speed => return velocity().length(),
            // A key that is also read at birth, as `max_speed` is, finds nobody there yet.
            Name::Crowd(radius) => {
                return at.age.map_or(self.constant(0.0), |_| self.crowd(f32::from_bits(radius)));
            }
            Name::Uv(axis) => return at.uv.map_or(self.constant(0.5), |uv| uv[usize::from(axis)]),
            Name::Random(draw) => self.draw(Slot::hashed(draw.0)),
            Name::Index => self.input(Input::Birth(BirthInput::Index)),
            Name::Data(column) => self.input(Input::Birth(BirthInput::Data(column))),
            Name::Count => self.input(Input::Birth(BirthInput::Count)),
            Name::Birth => {
                self.of_time(Name::Time, if at.age.is_some() { self.birth() } else { at }.seconds)
            }
            // The place, the launch and growth read the life before growth or a pool cuts it short.
            Name::Life => self.life.get().copied().unwrap_or_else(|| self.natural_life()).seconds,
            Name::Origin(axis) => self.placement().position.parts()[usize::from(axis)],
            Name::Parent(name) => self.inherit(ParentValue::Name(name)),
            Name::Pixel(_) | Name::Density => unreachable!("only a filter reads these"),
        };
        if at.age.is_some() { self.keep(&format!("{name:?}").to_lowercase(), fixed) } else { fixed }
    }

    fn of_time(&self, name: Name, seconds: [Number<'g>; 3]) -> Number<'g> {
        let timer = self
            .timers
            .borrow_mut()
            .entry(name)
            .or_insert_with(|| {
                let names = self.spec.names();
                kernel(move |seconds| [names.at(f64::join(seconds)).get(name).unwrap_or_default()])
            })
            .clone();
        let [value] = Number::call(timer, &seconds);
        value
    }
}

impl<'g> LifePoint<'g> {
    /// The same particle a little later or earlier, if it keeps its velocity.
    pub fn after(self, seconds: f32) -> Self {
        let shift = move |parts| (f64::join(parts) + f64::from(seconds)).split();
        let fly = |Kinematics { position, velocity }: Kinematics<'g>| Kinematics {
            position: position.plus(velocity.times(velocity.x.constant(seconds))),
            velocity,
        };
        Self {
            seconds: each_row(self.seconds, shift),
            age: self.age.map(|age| age + seconds),
            state: self.state.map(fly),
            ..self
        }
    }
}
