//! A particle's keys that take every form: a constant, a range, a choice, keyframes or a formula.

use super::{
    AtBirth, AtPicture, AtTick, Computable, Computed, KeyFormula, Moment, Name, SceneTick,
    context::Context,
    curve::Animated,
    document::{Checked, Node},
    force::{Effect, Flockmates, Softening},
    kind::{Bounds, Kind},
    moment::OnShape,
    read::Read,
    track::{Position, Track},
    value::{Mix, Random, Value},
};
use crate::{
    base::{clock::Clock, color::Srgba, math::Vec3},
    formula::{Number, Vector},
};
use std::{marker::PhantomData, ops::Deref};

/// Settled as the particle is born.
pub type PerBirth<T> = Varying<T, AtBirth, false>;
/// Keyframes and formulas are read in each tick. A range is drawn once, at birth.
pub type PerTick<T> = Varying<T, AtTick, true>;
/// A formula is read for each picture. Keyframes and ranges are settled at birth.
pub type PerPicture<T> = Varying<T, AtPicture, false>;

#[derive(Clone, Debug)]
pub enum Form<T> {
    Given(Value<T>),
    Formula(KeyFormula),
}

#[derive(Clone, Debug)]
pub struct Setting<T> {
    pub form: Form<T>,
    /// Within its layer. It is the address of its draws.
    pub path: String,
    /// Whether its form is read again after birth.
    is_live: bool,
}

/// A setting whose formula is worked out at the moment `M`. With `LIVE`, so are its keyframes.
#[derive(Clone, Debug)]
pub struct Varying<T, M, const LIVE: bool>(Setting<T>, PhantomData<M>);

/// A moment at which a particle's formula can be worked out.
pub trait Later: Moment {}

impl Later for AtBirth {}
impl Later for AtTick {}
impl Later for AtPicture {}
impl Later for OnShape {}
impl Later for SceneTick {}

impl<T: Mix> Setting<T> {
    pub fn given(&self) -> Option<&Value<T>> {
        if let Form::Given(value) = &self.form { Some(value) } else { None }
    }

    pub fn constant(&self) -> Option<T> {
        if let &Random::Constant(value) = self.given()?.steady()? { Some(value) } else { None }
    }

    pub fn is(&self, value: T) -> bool {
        self.constant() == Some(value)
    }

    /// Whether it stays as it is at a particle's birth.
    pub fn is_fixed(&self) -> bool {
        !self.is_live || self.is_steady()
    }

    /// Whether it would, even if it were read again.
    pub fn is_steady(&self) -> bool {
        let is_fixed = |name: &Name| {
            use Name::{Birth, Count, Data, Index, Life, Origin, Parent, Random};
            matches!(
                name,
                Random(_) | Data(_) | Index | Count | Birth | Life | Origin(_) | Parent(_)
            )
        };
        match &self.form {
            Form::Given(value) => value.steady().is_some(),
            Form::Formula(formula) => formula.names().iter().all(is_fixed),
        }
    }

    /// Whether it can differ from one pixel of a shape to another.
    pub fn reads_uv(&self) -> bool {
        let is_uv = |name: &Name| matches!(name, Name::Uv(_));
        matches!(&self.form, Form::Formula(formula) if formula.names().iter().any(is_uv))
    }

    /// Whether it can differ from one time to another.
    pub fn follows_time(&self) -> bool {
        match &self.form {
            Form::Given(value) => value.steady().is_none(),
            Form::Formula(formula) => {
                let is_timed = |name: &Name| {
                    matches!(
                        name,
                        Name::Time | Name::Phase | Name::Track(..) | Name::Signal(..) | Name::Birth
                    )
                };
                formula.names().iter().any(is_timed)
            }
        }
    }
}

impl<T: Mix + Into<f64>> Setting<T> {
    /// It is never below the first, or above the second.
    pub fn span(&self) -> (f64, f64) {
        let widen =
            |(least, most): (f64, f64), value: T| (least.min(value.into()), most.max(value.into()));
        match &self.form {
            Form::Given(value) => {
                value.span_by(|random| random.extremes().fold((f64::MAX, f64::MIN), widen))
            }
            Form::Formula(formula) => formula.span(),
        }
    }
}

impl Setting<u32> {
    pub fn most(&self) -> u32 {
        self.span().1.round() as u32
    }
}

impl<T, M: Later, const LIVE: bool> Varying<T, M, LIVE> {
    fn new(form: Form<T>, context: &Context) -> Self {
        let is_live = if let Form::Formula(_) = form { !M::IS_BIRTH } else { LIVE };
        Self(Setting { form, path: context.key_path().into(), is_live }, PhantomData)
    }

    /// A default that is drawn at birth, as a key at `path` would be.
    pub fn drawn(value: Random<T>, path: &str) -> Self {
        let form = Form::Given(Animated::constant(value));
        Self(Setting { form, path: path.into(), is_live: LIVE }, PhantomData)
    }

    /// Fills in a default that depends on other keys.
    pub fn set(&mut self, value: T) {
        self.0.form = Form::Given(Animated::constant(Random::Constant(value)));
    }
}

impl<T, M, const LIVE: bool> Deref for Varying<T, M, LIVE> {
    type Target = Setting<T>;

    fn deref(&self) -> &Setting<T> {
        &self.0
    }
}

impl<T: Mix + Computable, M: Later, const LIVE: bool> Read for Varying<T, M, LIVE> {
    fn read(node: &Node, bounds: Bounds, context: &mut Context) -> Checked<Self> {
        let form = match Computed::<_, M>::read(node, bounds, context)? {
            Computed::Given(value) => Form::Given(value),
            Computed::Formula(formula, _) => Form::Formula(formula),
        };
        Ok(Self::new(form, context))
    }

    fn kind(bounds: Bounds) -> Kind {
        Computed::<Value<T>, M>::kind(bounds)
    }
}

/// A point that may also be `{ track = "name" }`. If it is left out, its table fills it in.
#[derive(Clone, Debug)]
pub struct Location<M, const LIVE: bool> {
    pub value: Varying<Vec3, M, LIVE>,
    pub track: Option<Track>,
}

impl<M: Later, const LIVE: bool> Read for Location<M, LIVE> {
    fn read(node: &Node, bounds: Bounds, context: &mut Context) -> Checked<Self> {
        let (form, track) = match Computed::<Position, M>::read(node, bounds, context)? {
            Computed::Given(Position { path, track }) => (Form::Given(path), track),
            Computed::Formula(formula, _) => (Form::Formula(formula), None),
        };
        Ok(Self { value: Varying::new(form, context), track })
    }

    fn kind(bounds: Bounds) -> Kind {
        Computed::<Position, M>::kind(bounds)
    }
}

/// A simulated flow that carries particles, by its index in the scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Current {
    Fluid { index: usize, is_smooth: bool },
    Gas(usize),
}

/// A particle at one moment, for a force or a property to work with.
pub trait Site<'g> {
    fn number(&self, key: &Setting<f32>) -> Number<'g>;

    fn vector(&self, key: &Setting<Vec3>) -> Vector<'g>;

    #[allow(dead_code, reason = "so that a property with a colour needs only its own file")]
    fn color(&self, key: &Setting<Srgba>) -> [Number<'g>; 4];

    /// What a formula would read.
    fn name(&self, name: Name) -> Number<'g>;

    fn position(&self) -> Vector<'g> {
        [0, 1, 2].map(|axis| self.name(Name::Position(axis))).into()
    }

    /// The seconds that keyframes see, as the parts of an `f64`.
    fn seconds(&self) -> [Number<'g>; 3];

    /// A draw from 0 to 1, for where in its cycles the particle begins.
    fn stagger(&self) -> Number<'g>;

    /// The velocity at which a fluid or a gas carries it through this tick.
    fn drift(&self, current: Current) -> Vector<'g>;

    /// What it sees of the rest of its layer, within `radius`.
    fn flockmates(&self, radius: &Setting<f32>) -> Flockmates<'g>;

    /// What the gravity of the rest of its layer does to it in this tick.
    fn gravitation(&self, strength: &Setting<f32>, softening: &Softening) -> Effect<'g>;

    /// The scene's.
    fn seed(&self) -> u64;

    fn clock(&self) -> Clock;
}
