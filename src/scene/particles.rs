//! How a layer's particles are born and move.

use super::{
    AtBirth, AtPicture, AtTick, Computed,
    area::{Area, AreaShape},
    collider::{Collide, Response},
    context::{Context, MatterRef},
    curve::Curve,
    document::{Checked, Data, Node},
    draw::Draw,
    emit::Emit,
    force::Force,
    gas::Feed,
    kind::{Bounds, Kind},
    known::Formulas,
    matter::lattice::Lattice,
    paint::Paint,
    path::Formula,
    read::Read,
    setting::{Location, PerBirth, PerTick, Varying},
    single::Population,
    target::Target,
};
use crate::base::{limits, math::Vec3, time::Time};

table! {
    /// How a layer's particles are born, move and look.
    pub struct Particles {
        /// Re-rolls this layer, or keeps its draws through a rename. The default is the name.
        seed: Option<Seed>,
        /// When particles are born.
        emit: Emit = "{}",
        /// Seconds that a particle lives.
        life: PerBirth<f64> [0, limits::SECONDS] = "1",
        /// Where particles are born; the default is the canvas centre. For a `from` layer, an
        /// offset from the parent.
        position: Location<AtBirth, false> => "[0, 0]",
        /// Spreads births about the position.
        area: Area = "{}",
        /// Birth velocity, in pixels a second.
        velocity: PerBirth<Vec3> = "[0, 0]",
        /// Added to the birth velocity, along `angle`.
        speed: PerBirth<f32> = "0",
        /// Degrees from what `aim` names, clockwise: 0 is right and 90 is down. The default is any
        /// angle, or 0 when `aim` is set.
        #[needs(speed)]
        angle: PerBirth<f32> => "{ min = 0, max = 360 }",
        /// Degrees added to `angle` from each birth to the next, for a fan or a spiral. Each burst
        /// starts again.
        #[needs(speed)]
        angle_step: PerBirth<f32> = "0",
        /// What an angle of 0 points along.
        #[needs(speed)]
        aim: Aim = "\"right\"",
        /// The share of its parent's velocity, or of its moving emitter's, that a particle gets.
        inherit_velocity: PerBirth<f32> [-100, 100] = "0",
        /// Adds the last move of the track that `position` follows, times this, to the birth
        /// velocity. A track at rest keeps its last move.
        push: PerBirth<f32> [-1000, 1000] = "0",
        /// Pixels a second squared: dv/dt = gravity − drag × v.
        gravity: PerTick<Vec3> = "[0, 0]",
        /// The rate at which velocity decays, per second.
        drag: PerTick<f32> [0, BIG] = "0",
        /// Acceleration away from where the emitter was at the particle's birth.
        radial_acceleration: Option<Central>,
        /// Acceleration clockwise round that point.
        tangential_acceleration: Option<Central>,
        /// The greatest speed. A faster particle is born at this one, and no acceleration adds to it.
        max_speed: Option<PerTick<f32>> [0, BIG],
        /// Multiplies the pace at which a particle follows its path.
        speed_over_life: Option<Computed<Curve<f32>, AtTick>> [-10_000, 10_000],
        /// Bends the path: the offset to the right of the line of launch, as a formula of `x`, the
        /// distance along it. For example "20 * sin(x / 10)", in radians.
        path: Option<Formula>,
        /// Makes each particle circle the place where it would otherwise be.
        orbit: Option<Orbit>,
        /// Added to where a particle would be. Traces, children and ribbons see it; forces and
        /// colliders do not.
        displace: Option<Varying<Vec3, AtPicture, true>>,
        /// Fields that push or carry the particles.
        forces as "force": Vec<Force>,
        /// Places that each particle leaves its own path for, in turn.
        targets as "target": Vec<Target>,
        /// Makes the particles part of this matter, which gives the defaults of `draw.size` and
        /// `collide.radius`.
        matter: Option<MatterRef>,
        /// What the particles hit, and what they do then. Of rules that meet, the first applies.
        collide: Vec<Collide>,
        /// Makes the particles a source of fire or smoke.
        feed: Option<Feed>,
        /// Brings particles that leave the canvas back in at the other side, so the picture tiles.
        wrap: Option<Wrap>,
        /// The drawn angle at birth, in degrees clockwise.
        rotation: PerBirth<f32> = "0",
        /// Degrees a second added to the drawn angle.
        #[not_beside(rotation_at_death)]
        spin: PerBirth<f32> = "0",
        /// Degrees a second added to `spin` each second.
        #[not_beside(rotation_at_death)]
        spin_acceleration: PerBirth<f32> = "0",
        /// In place of `spin`: the drawn angle goes evenly to this, which is drawn separately.
        rotation_at_death: Option<PerBirth<f32>>,
        /// Adds the direction of launch to the drawn angle.
        #[needs(speed)]
        aim_rotation: bool = "false",
        /// Makes the size change at a steady rate, and the particle die when it is back to zero.
        grow: Option<Grow>,
        /// How particles look.
        draw: Draw = "{}",
        ..lattice: Lattice,
        ..population: Population,
        ..formulas: Formulas,
    }
    check check
}

/// The keys that set the drawn angle.
pub(super) const TURNING: [&str; 5] =
    keys!(Particles: rotation, spin, spin_acceleration, rotation_at_death, aim_rotation);

/// Its keyframes are read at birth, and a formula in each tick.
type Central = Varying<f32, AtTick, false>;

impl Particles {
    fn check(mut self, node: &Node, context: &Context) -> Checked<Self> {
        if self.is_single() {
            self.complete_single(node)?;
        }
        let is_child = self.emit.from.is_some();
        if !node.has("position") && !is_child {
            self.position.value.set(context.canvas * 0.5);
        }
        self.formulas.check(is_child)?;
        self.emit_pieces(node)?;
        self.time_copies(node)?;
        self.check_steering(node)?;
        self.check_targets(node)?;
        self.join_matter(node, context)?;
        if self.grow.is_some() {
            node.nearest("draw").forbid(&keys!(Draw: size_at_death), "beside `grow`")?;
        }
        if matches!(self.area.shape, AreaShape::Cone(_) | AreaShape::Sphere(_)) {
            node.forbid(
                &keys!(Self: angle, angle_step, aim),
                "with a cone or a sphere, which aims particles itself",
            )?;
        }
        if self.aim != Aim::Right && !node.has("angle") {
            self.angle.set(0.0);
        }
        if self.position.track.is_none() {
            node.forbid(
                &keys!(Self: push),
                "unless `position` follows a track, as { track = \"NAME\" }",
            )?;
        }
        if !is_child {
            self.check_parentless(node)?;
        }
        if self.emit.pool.is_some()
            && self.life.given().is_some()
            && self.life.span().0 < limits::POOL_LIFE
        {
            let least = limits::POOL_LIFE;
            let why = "or replacements would never end";
            return node
                .nearest("life")
                .at
                .mistake(format!("a pool's `life` must be at least {least} s, {why}"));
        }
        if node.get("type").and_then(Node::text) != Some("bolt") && !self.draw.turns() {
            node.forbid(&TURNING, "on this shape, which does not turn; try a square or a sprite")?;
        }
        Ok(self)
    }

    fn check_steering(&self, node: &Node) -> Checked<()> {
        if !keys!(Self: speed, velocity, inherit_velocity, push).iter().any(|key| node.has(key)) {
            node.forbid(&keys!(Self: path), "without `speed` or `velocity`")?;
            if !node.has("gravity") && self.forces.is_empty() && !self.has_central_force() {
                node.forbid(
                    &keys!(Self: speed_over_life),
                    "without `speed`, `velocity`, `gravity` or a force",
                )?;
            }
        }
        Ok(())
    }

    fn check_parentless(&self, node: &Node) -> Checked<()> {
        if !self.position.value.follows_time() && self.position.track.is_none() {
            let why = "unless `position` moves or the layer has `emit.from`";
            node.forbid(&keys!(Self: inherit_velocity), why)?;
            node.nearest("emit").forbid(&keys!(Emit: spacing), why)?;
        }
        if self.aim == Aim::Parent {
            return node
                .nearest("aim")
                .at
                .mistake("there is no parent to aim along; set `emit.from`");
        }
        if let Paint::Inherit = self.draw.color {
            return node
                .nearest("draw.color")
                .at
                .mistake("there is no parent to inherit from; set `emit.from`");
        }
        Ok(())
    }

    /// Whether anything but a steady gravity and drag acts, so that motion has no closed form.
    pub fn is_stepped(&self) -> bool {
        self.has_central_force()
            || !self.forces.is_empty()
            || !self.collide.is_empty()
            || self.matter.is_some()
            || self.max_speed.is_some()
            || !(self.gravity.is_fixed() && self.drag.is_fixed())
            || matches!(self.speed_over_life, Some(Computed::Formula(..)))
            || (self.speed_over_life.is_some() && !self.targets.is_empty())
    }

    /// Whether its steps can run slower or faster than the clock.
    pub fn is_paced(&self) -> bool {
        self.speed_over_life.is_some() || !self.targets.is_empty()
    }

    /// Whether anything lies on top of the motion that its forces give.
    pub fn has_offsets(&self) -> bool {
        self.may_wave() || self.orbit.is_some()
    }

    /// Whether its path may have waves of any length in it.
    pub fn may_wave(&self) -> bool {
        self.displace.is_some()
            || self.path.is_some()
            || self.is_carried()
            || !self.targets.is_empty()
    }

    /// Whether a collision can cut a life short.
    pub fn can_be_killed(&self) -> bool {
        self.collide.iter().any(|rule| matches!(rule.response, Response::Die))
    }

    pub fn has_central_force(&self) -> bool {
        self.radial_acceleration.is_some() || self.tangential_acceleration.is_some()
    }
}

/// A layer's seed, as text.
#[derive(Clone, Debug)]
pub struct Seed(pub String);

impl Read for Seed {
    fn read(node: &Node, _: Bounds, context: &mut Context) -> Checked<Self> {
        match &node.data {
            Data::Text(text) => Ok(Self(text.clone())),
            _ => {
                u64::read(node, Bounds(0.0, u64::MAX as f64), context).map(|n| Self(n.to_string()))
            }
        }
    }

    fn kind(_: Bounds) -> Kind {
        Kind::Either(vec![Kind::Text, Kind::Whole(Bounds(0.0, u64::MAX as f64))])
    }
}

words! {
    /// What an angle of 0 points along.
    pub enum Aim {
        /// The x axis.
        Right = "right",
        /// The way from the centre of the area to the particle.
        Outward = "outward",
        /// The parent's heading; after a collision, the surface's normal.
        Parent = "parent",
    }
}

words! {
    /// Which edges of the canvas are joined.
    pub enum Wrap {
        /// Left and right.
        X = "x",
        /// Top and bottom.
        Y = "y",
        /// All four.
        Both = "both",
    }
}

table! {
    /// A circle or a spiral that a particle follows.
    pub struct Orbit {
        /// The distance from the centre at birth.
        radius: PerBirth<f32>,
        /// The distance goes evenly from `radius` to this, which is drawn separately.
        radius_at_death: Option<PerBirth<f32>>,
        /// Where on the circle the particle is born: 0 is right and 90 is down.
        angle: PerBirth<f32> = "{ min = 0, max = 360 }",
        /// Degrees a second, clockwise.
        speed: PerBirth<f32> = "0",
        /// Degrees by which the circle leans back about the x axis. At 90 it lies on the ground.
        tilt: PerBirth<f32> = "0",
    }
}

table! {
    /// A size that grows, turns at a limit, and kills at zero.
    pub struct Grow {
        /// Pixels a second. A negative rate shrinks from the start.
        rate: PerBirth<f32>,
        /// The size above which growth turns into shrinking.
        limit: Option<PerBirth<f32>> [0, BIG],
        /// Looks at the limit only at this interval of age, so that the size overshoots it.
        #[needs(limit)]
        every: Option<Time> [0.000001, BIG],
    }
}
