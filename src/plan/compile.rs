//! Cuts each layer's graph into its programs, and keeps only the columns that they read.
//!
//! Parents are translated first, so that what is the same for all of them is a constant to their
//! children. Children are compiled first, since what they inherit adds to their parents' columns.

use super::{
    BirthProgram, Bolts, HISTORY, Inheritance, LayerPlan, Memory, NamedColumn, NestPlan, POSITION,
    Programs, Readout, Shading, Stepping,
    builder::{Builder, Kept, LifePoint, ParentValue},
    course::Course,
    emission::Family,
    input::{BirthInput, Input, Quantity},
    survey::{Request, Survey},
};
use crate::{
    base::{clock::Clock, rounding::nearest},
    formula::{Graph, Node, Number, Program},
    scene::{
        Name, ParentName, Spec, collider::Response, draw::Shape, emit::Event, family::Kin,
        particles::Particles,
    },
};
use std::{cell::RefCell, collections::HashMap, sync::Arc};

/// A layer as a graph, with the nodes that its programs give.
struct Draft {
    graph: Graph<Input>,
    columns: Vec<Kept>,
    requests: Vec<Request>,
    /// The life, and then the colour's levels.
    born: Vec<Node>,
    /// The number of axes, and the outputs.
    course: Option<(usize, Vec<Node>)>,
    locate: Vec<(Quantity, Node)>,
    picture: Vec<(Quantity, Node)>,
    shading: Option<Shading>,
    trace: Vec<(Quantity, Node)>,
    feed: Option<Vec<Node>>,
    nesting: Option<Vec<Node>>,
    /// What a child can read of it, and what it reads of its parent.
    for_children: HashMap<ParentValue, Node>,
    inherited: Vec<ParentValue>,
    wrap: [f32; 2],
    counts_laps: bool,
    /// The columns that its children's births read.
    read_by_children: Vec<usize>,
}

/// A layer among the others.
#[derive(Clone, Copy)]
struct Member<'a> {
    spec: &'a Spec,
    kin: &'a [Kin],
    index: usize,
    layer: &'a Particles,
    clock: Clock,
}

pub fn layers(spec: &Spec, kin: &[Kin], rate: f64, order: &[usize]) -> Vec<Option<Arc<LayerPlan>>> {
    let member = |index: usize| {
        let layer = spec.layers[index].particles().expect("the order lists only particles");
        Member { spec, kin, index, layer, clock: Clock { rate, period: kin[index].period } }
    };
    let mut drafts: Vec<Option<Draft>> = spec.layers.iter().map(|_| None).collect();
    for member in order.iter().copied().map(member) {
        let draft = member.translate(member.parent().and_then(|parent| drafts[parent].as_ref()));
        drafts[member.index] = Some(draft);
    }
    let mut plans = vec![None; spec.layers.len()];
    for member in order.iter().rev().copied().map(member) {
        let draft = drafts[member.index].take().expect("drafted above");
        let parent = member.parent().and_then(|parent| drafts[parent].as_mut());
        let programs = Arc::new(member.compile(draft, parent));
        plans[member.index] = Some(LayerPlan::new(programs, spec, member.index, spec.seed));
    }
    plans
}

fn nodes<'g>(numbers: impl IntoIterator<Item = Number<'g>>) -> Vec<Node> {
    numbers.into_iter().map(|number| number.node).collect()
}

fn columns_read(program: &Program<Input>) -> impl Iterator<Item = usize> {
    program
        .inputs()
        .iter()
        .filter_map(|input| if let Input::Column(column) = input { Some(*column) } else { None })
}

impl Member<'_> {
    fn parent(&self) -> Option<usize> {
        self.layer.emit.from.as_ref().map(|from| from.0)
    }

    fn children_of(&self, parent: usize) -> impl Iterator<Item = (usize, &Particles)> {
        let children = self.kin[parent].children.iter();
        children.filter_map(|&child| Some((child, self.spec.layers[child].particles()?)))
    }

    fn translate(&self, parent: Option<&Draft>) -> Draft {
        let graph = RefCell::new(Graph::default());
        let of_every_parent = |parent_value| {
            parent.and_then(|parent| parent.graph.as_constant(parent.for_children[&parent_value]))
        };
        let builder = Builder::new(self.spec, self.layer, self.clock, &graph, &of_every_parent);
        let (position, velocity) = (builder.placement().position, builder.launch().velocity);
        let born = nodes(builder.life().exactly.into_iter().chain(builder.levels()));
        let course = self.layer.is_stepped().then(|| builder.course());
        if course.is_some() {
            let state = position.parts().into_iter().chain(velocity.parts());
            let mut columns = builder.columns.borrow_mut();
            columns[POSITION..]
                .iter_mut()
                .zip(state)
                .for_each(|(column, value)| column.value = value.node);
        }
        let state = builder
            .offset(course.map_or_else(|| builder.flown(), |course| builder.stepped(course.axes)));
        let (at, motion) = (
            builder.seen(state),
            [[0, 1, 2].map(Quantity::Position), [0, 1, 2].map(Quantity::Velocity)].concat(),
        );
        let look = builder.look(at);
        let outputs = |quantities: &[Quantity], at| {
            quantities
                .iter()
                .map(|&quantity| (quantity, builder.quantity(quantity, &look, at).node))
                .collect()
        };
        let traced = [
            &motion[..],
            &[0, 1, 2, 3].map(Quantity::Color),
            &[Quantity::Age, Quantity::Size, Quantity::Variant],
        ];
        let mut picture =
            outputs(&builder.pictured(self.spec.layers[self.index].bolt().is_some()), at);
        let shading = self.layer.draw.is_shaded().then(|| builder.shading(at, &mut picture));
        Draft {
            born,
            course: course.map(
                |Course { axes, velocity, acceleration, carry, drag, pace, guidance }| {
                    let vectors = [velocity, acceleration, carry]
                        .into_iter()
                        .flat_map(|vector| vector.parts());
                    let size = self.layer.matter.as_ref().map(|matter| {
                        let size = Particles::body_size(&self.spec.matters.0.0[matter.0]);
                        builder.number(&size, builder.later())
                    });
                    let guided = guidance.into_iter().flat_map(|guided| {
                        let flags = [1.0 - guided.freedom.above(0.0), guided.is_placed];
                        guided.from.position.parts().into_iter().chain(flags)
                    });
                    (axes, nodes(vectors.chain([drag, pace]).chain(size).chain(guided)))
                },
            ),
            locate: outputs(&motion, LifePoint { state: Some(state), ..at }),
            picture,
            shading,
            trace: outputs(&traced.concat(), at),
            feed: builder.feed(at),
            nesting: builder.nesting().map(nodes),
            for_children: for_children(&builder, at),
            wrap: builder.wrap(),
            counts_laps: builder.counts_laps(),
            read_by_children: Vec::new(),
            inherited: builder.inherited.take().into_iter().collect(),
            columns: builder.columns.take(),
            requests: builder.requests.take(),
            graph: graph.take(),
        }
    }

    fn compile(&self, draft: Draft, parent: Option<&mut Draft>) -> Programs {
        let (Self { spec, index, layer, clock, .. }, emit) = (*self, &self.layer.emit);
        let inheritance = parent.map(|parent| {
            let outputs: Vec<Node> = draft
                .inherited
                .iter()
                .map(|parent_value| parent.for_children[parent_value])
                .collect();
            let program = parent.graph.compile(&outputs);
            parent.read_by_children.extend(columns_read(&program));
            Inheritance { program, is_at_hits: emit.on == Event::Collision }
        });
        let [locate, picture, trace] =
            [&draft.locate, &draft.picture, &draft.trace].map(|outputs| {
                let (quantities, outputs): (Vec<_>, Vec<_>) = outputs.iter().copied().unzip();
                let program = draft.graph.compile(&outputs);
                let reads_velocity =
                    program.inputs().iter().any(|input| matches!(input, Input::Velocity(_)));
                Readout { program, quantities, reads_velocity }
            });
        let stepping = self.stepping(&draft);
        let feed = draft.feed.as_ref().map(|outputs| Readout {
            program: draft.graph.compile(outputs),
            quantities: Vec::new(),
            reads_velocity: true,
        });
        let mut surveys = Survey::all(&draft.requests, &draft.graph, layer);
        let ticking = stepping
            .iter()
            .map(|all| &all.course)
            .chain(feed.iter().map(|feed| &feed.program))
            .chain(surveys.iter().filter_map(Survey::program));
        let mut read: Vec<usize> =
            ticking.flat_map(columns_read).chain(draft.read_by_children.iter().copied()).collect();
        Survey::put_off(&mut surveys, &read);
        read.extend(
            [&locate.program, &picture.program, &trace.program].into_iter().flat_map(columns_read),
        );
        let nesting = draft.nesting.as_ref().map(|outputs| draft.graph.compile(outputs));
        read.extend(nesting.iter().flat_map(columns_read));
        let kept = || {
            draft
                .columns
                .iter()
                .enumerate()
                .filter(|(index, kept)| kept.is_state || read.contains(index))
        };
        let born: Vec<Node> =
            draft.born.iter().copied().chain(kept().map(|(_, kept)| kept.value)).collect();
        let life_reads_motion =
            draft.graph.reads(&born[..BirthProgram::LEVELS]).iter().any(|input| {
                matches!(
                    input,
                    Input::Birth(
                        BirthInput::Inherited(_)
                            | BirthInput::Normal(_)
                            | BirthInput::Trunk(..)
                            | BirthInput::Anchor(_)
                    )
                )
            });
        let name = &spec.layers[index].name;
        let trails_of =
            |parent| self.children_of(parent).filter(|(_, child)| child.emit.is_trail());
        let trail = self
            .parent()
            .map_or(0, |parent| trails_of(parent).filter(|&(other, _)| other < index).count());
        let bolts = spec.layers[index]
            .bolt()
            .map(|rules| Bolts { rules: rules.clone(), floor: spec.canvas.corner().y });
        let draws_later = self.scatters()
            || nesting.is_some()
            || layer.collide.iter().any(|rule| rule.chance < 1.0);
        let birth = draft.graph.compile(&born);
        let reads_index = birth.inputs().contains(&Input::Birth(BirthInput::Index));
        let family = Family { chain: self.kin[index].longest_chain, trail, reads_index };
        Programs {
            name: name.clone(),
            is_flat: draft.graph.as_constant(draft.locate[2].1) == Some(0.0),
            clock,
            family,
            parent: self.parent(),
            inheritance,
            birth: BirthProgram {
                program: birth,
                columns: kept()
                    .map(|(index, kept)| NamedColumn { index, name: kept.name.clone() })
                    .collect(),
            },
            surveys,
            locate,
            picture,
            shading: draft.shading,
            trace,
            feed,
            dataset: spec.layers[index].dataset().cloned(),
            nest: layer.draw.nest().zip(nesting).map(|(nest, values)| NestPlan::new(nest, values)),
            wrap: draft.wrap,
            trails: trails_of(index).count(),
            keeps_keys: draws_later || bolts.is_some() || !self.kin[index].children.is_empty(),
            bolts,
            has_offsets: layer.has_offsets(),
            may_wave: layer.may_wave(),
            last_needed: spec.last_needed(index, &self.kin[index].children),
            can_be_killed: layer.can_be_killed(),
            is_timed_by_motion: life_reads_motion
                || layer.feed.is_some()
                || (emit.from.is_some() && emit.spacing.is_some())
                || stepping.as_ref().is_some_and(|stepping| stepping.foresees_hits),
            stepping,
        }
    }

    fn scatters(&self) -> bool {
        self.layer.collide.iter().any(|rule| matches!(rule.response, Response::Scatter(_)))
    }

    fn stepping(&self, draft: &Draft) -> Option<Stepping> {
        let ((axes, outputs), layer) = (draft.course.as_ref()?, self.layer);
        let breeds =
            self.children_of(self.index).any(|(_, child)| child.emit.on == Event::Collision);
        let memory = if let Shape::Ribbon(ribbon) = &layer.draw.shape {
            let stride =
                (f64::from(ribbon.duration) * self.clock.rate / (HISTORY - 2) as f64).ceil() as i64;
            Some(Memory { stride, has_history: !layer.has_offsets() })
        } else {
            None
        };
        Some(Stepping {
            course: draft.graph.compile(outputs),
            axes: *axes,
            has_pace: layer.is_paced(),
            has_targets: !layer.targets.is_empty(),
            counts_laps: draft.counts_laps,
            collide: layer.collide.clone(),
            matter: layer.matter.as_ref().map(|matter| matter.0),
            fills: layer.emit.fill,
            tick_rate: self.spec.tick_rate,
            can_stick: layer
                .collide
                .iter()
                .any(|rule| matches!(rule.response, Response::Stop | Response::Die)),
            counts_hits: breeds || self.scatters(),
            foresees_hits: breeds || layer.can_be_killed(),
            memory,
        })
    }
}

fn for_children<'g>(builder: &Builder<'g>, at: LifePoint<'g>) -> HashMap<ParentValue, Node> {
    use ParentName as Its;
    let vectors = [0, 1, 2].into_iter().flat_map(|axis| {
        [
            (Its::Position(axis), Name::Position(axis)),
            (Its::Velocity(axis), Name::Velocity(axis)),
            (Its::Origin(axis), Name::Origin(axis)),
        ]
    });
    let numbers = [
        (Its::Speed, Name::Speed),
        (Its::Age, Name::Age),
        (Its::Life, Name::Life),
        (Its::Progress, Name::Progress),
        (Its::Index, Name::Index),
        (Its::Birth, Name::Birth),
    ];
    let names =
        vectors.chain(numbers).map(|(its, own)| (ParentValue::Name(its), builder.name(own, at)));
    let levels = (0..)
        .zip(builder.own_color(at))
        .map(|(channel, part)| (ParentValue::Level(channel), nearest(part * 255.0)));
    names.chain(levels).map(|(parent_value, number)| (parent_value, number.node)).collect()
}
