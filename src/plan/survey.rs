//! What a layer's particles need to know of each other.
//!
//! A program sees one particle at a time. So once a tick the simulation surveys the whole layer, and
//! leaves the answers in columns, which programs read like any others.

use super::{
    builder::{Builder, Kept, Kinematics, LifePoint},
    input::Input,
};
use crate::{
    formula::{Graph, Node, Number, Program, Vector},
    scene::{
        SceneNames,
        force::{Effect, Flockmates, Softening},
        particles::Particles,
        setting::Setting,
    },
};

/// `P` is a program, or its outputs: each particle's position, velocity, and radius or strength.
#[derive(Clone)]
pub enum Subject<P = Program<Input>> {
    /// Fills one column. Those of the layers in `fellows` count too.
    Crowd { radius: f32, fellows: Vec<usize> },
    /// Fills the three vectors of [`Flockmates`].
    Flock { members: P, axes: usize },
    /// Fills an acceleration and a carry.
    Gravity { members: P, axes: usize, softening: Softening, names: SceneNames },
}

/// When in a tick a survey is taken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Turn {
    /// Where births wait for the layer's motion. Newborns then join in at the next tick.
    BeforeBirths,
    AfterBirths,
    /// Last, and only in a tick that is looked at, since nothing but looks read it.
    IfSeen,
}

pub struct Survey {
    pub subject: Subject,
    /// The first that it fills.
    pub column: usize,
    pub turn: Turn,
}

/// A survey, while its layer is still a graph.
pub struct Request {
    /// Tells it from the layer's others.
    name: String,
    subject: Subject<Vec<Node>>,
    column: usize,
}

impl<'g> Builder<'g> {
    /// Asks for a survey, in place of any of that name, and gives its first column.
    fn request(&self, name: String, width: usize, subject: Subject<Vec<Node>>) -> usize {
        let mut requests = self.requests.borrow_mut();
        if let Some(known) = requests.iter_mut().find(|known| known.name == name) {
            known.subject = subject;
            return known.column;
        }
        let (value, mut columns) = (self.constant(0.0).node, self.columns.borrow_mut());
        let column = columns.len();
        let kept = |part| Kept { name: format!("{name}.{part}"), value, is_state: true };
        columns.extend((0..width).map(kept));
        requests.push(Request { name, subject, column });
        column
    }

    /// Vectors of `axes` columns each, from `column` on.
    fn answers<const N: usize>(&self, column: usize, axes: usize) -> [Vector<'g>; N] {
        let part = |vector: usize, axis: usize| match axis < axes {
            true => self.input(Input::Column(column + vector * axes + axis)),
            false => self.constant(0.0),
        };
        std::array::from_fn(|vector| [0, 1, 2].map(|axis| part(vector, axis)).into())
    }

    /// The axes of the course that `at` is a point of, and the state that the tick starts from.
    fn outset(&self, at: LifePoint<'g>) -> (usize, Kinematics<'g>, LifePoint<'g>) {
        let axes = if at.state.is_some_and(|state| state.position.z.is(0.0)) { 2 } else { 3 };
        let from = self.stepped(axes);
        (axes, from, LifePoint { state: Some(from), ..at })
    }

    pub fn crowd(&self, radius: f32) -> Number<'g> {
        let subject = Subject::Crowd { radius, fellows: self.fellows() };
        self.input(Input::Column(self.request(format!("crowd({radius})"), 1, subject)))
    }

    /// The other layers of its matter.
    fn fellows(&self) -> Vec<usize> {
        let matter = |layer: &Particles| layer.matter.as_ref().map(|matter| matter.0);
        let others =
            self.spec.particle_layers().filter(|(_, other)| !std::ptr::eq(*other, self.layer));
        let fellows = others
            .filter(|(_, other)| matter(other).is_some_and(|its| Some(its) == matter(self.layer)));
        fellows.map(|(index, _)| index).collect()
    }

    pub fn flockmates(&self, radius: &Setting<f32>, at: LifePoint<'g>) -> Flockmates<'g> {
        let (axes, from, start) = self.outset(at);
        let halfway =
            from.position + from.velocity * (0.5 * self.input(Input::Span) * self.pace(start));
        let members = outputs(halfway, from.velocity, self.number(radius, start));
        let column = self.request(radius.path.clone(), 9, Subject::Flock { members, axes });
        let [offset, lead, away] = self.answers(column, axes);
        Flockmates { offset, lead, away }
    }

    pub fn gravitation(
        &self,
        strength: &Setting<f32>,
        softening: &Softening,
        at: LifePoint<'g>,
    ) -> Effect<'g> {
        let (axes, from, start) = self.outset(at);
        let members =
            outputs(from.position, from.velocity * self.pace(start), self.number(strength, start));
        let (softening, names) = (softening.clone(), self.spec.names());
        let subject = Subject::Gravity { members, axes, softening, names };
        let [acceleration, carry] =
            self.answers(self.request(strength.path.clone(), 6, subject), axes);
        Effect::Solved { acceleration, carry }
    }
}

fn outputs(position: Vector, velocity: Vector, power: Number) -> Vec<Node> {
    let parts = [position.parts().map(|part| part.node), velocity.parts().map(|part| part.node)];
    [parts.as_flattened(), &[power.node]].concat()
}

impl Survey {
    /// A layer's surveys, in the order in which they are taken.
    pub fn all(requests: &[Request], graph: &Graph<Input>, layer: &Particles) -> Vec<Self> {
        let emit = &layer.emit;
        let counts_deaths = emit.pool.is_some() || emit.max_alive.is_some();
        let is_early = layer.matter.is_some()
            || emit.copies.is_some()
            || (counts_deaths && layer.can_be_killed());
        let turn = if is_early { Turn::BeforeBirths } else { Turn::AfterBirths };
        let compile = |&Request { ref subject, column, .. }: &Request| {
            let subject = match subject.clone() {
                Subject::Crowd { radius, fellows } => Subject::Crowd { radius, fellows },
                Subject::Flock { members, axes } => {
                    Subject::Flock { members: graph.compile(&members), axes }
                }
                Subject::Gravity { members, axes, softening, names } => {
                    Subject::Gravity { members: graph.compile(&members), axes, softening, names }
                }
            };
            Self { subject, column, turn }
        };
        // A force's keys were worked out before it asked, so any crowd that they read is before it.
        requests.iter().map(compile).collect()
    }

    pub fn program(&self) -> Option<&Program<Input>> {
        match &self.subject {
            Subject::Crowd { .. } => None,
            Subject::Flock { members, .. } | Subject::Gravity { members, .. } => Some(members),
        }
    }

    /// Puts off each crowd whose column is not one that motion or births `read`.
    pub fn put_off(surveys: &mut [Self], read: &[usize]) {
        let crowds = surveys.iter_mut().filter(|survey| survey.program().is_none());
        crowds
            .filter(|crowd| !read.contains(&crowd.column))
            .for_each(|crowd| crowd.turn = Turn::IfSeen);
    }
}
