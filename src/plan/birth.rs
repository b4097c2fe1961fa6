//! Where a particle is born, and with what velocity.

use super::{
    area::Landing,
    builder::{Builder, Kinematics, LifePoint},
    input::{BirthInput, Input},
    slots,
};
use crate::{
    base::{math::Vec3, time::Time},
    formula::{Number, Vector, Wide, each_row},
    scene::{
        ParentName,
        emit::{Event, Spot},
        particles::Aim,
        setting::Form,
        track::Position,
    },
};

#[derive(Clone, Copy)]
pub struct Placement<'g> {
    /// Where the emitter is.
    pub centre: Vector<'g>,
    pub landing: Landing<'g>,
    pub position: Vector<'g>,
}

#[derive(Clone, Copy)]
pub struct Launch<'g> {
    /// The way that `speed` goes.
    pub heading: Vector<'g>,
    pub velocity: Vector<'g>,
}

impl<'g> Builder<'g> {
    pub fn placement(&self) -> Placement<'g> {
        *self.placement.get_or_init(|| {
            let (centre, mut landing) = (self.centre(), self.land());
            if let Some([x, y]) = self.of_piece(|piece| piece.place) {
                landing.offset = landing.offset.plus(Vector::flat(x, y));
            }
            let offset = self
                .tilted(landing.offset)
                .plus(self.vector(&self.layer.area.offset, self.birth()));
            Placement { centre, landing, position: centre.plus(offset) }
        })
    }

    fn centre(&self) -> Vector<'g> {
        let (emit, own) = (&self.layer.emit, self.vector(&self.layer.position.value, self.birth()));
        let anchor = Vector::from(self.born(BirthInput::Anchor));
        let offsets = || emit.key.iter().flat_map(|keys| &keys.0).map(|(_, offset)| offset);
        if emit.from.is_some() {
            let along = |slot| Vector::from(self.born(|axis| BirthInput::Trunk(slot, axis)));
            let on_bolt = match emit.at {
                Spot::Start => self.zero(),
                Spot::Tip => along(None),
                Spot::Along => along(Some(slots::ALONG_BOLT)),
            };
            own.plus(on_bolt).plus(self.inherit_vector(ParentName::Position))
        } else if emit.creep {
            Vector::select(self.input(Input::Birth(BirthInput::IsCopy)), anchor, own)
        } else if offsets().any(|offset| offset.z != 0.0) {
            own.plus(anchor)
        } else if offsets().any(|&offset| offset != Vec3::ZERO) {
            own.plus(anchor.without_z())
        } else {
            own
        }
    }

    pub fn launch(&self) -> Launch<'g> {
        *self.launch.get_or_init(|| {
            let (layer, at, heading) = (self.layer, self.birth(), self.heading());
            let velocity = self.vector(&layer.velocity, at).plus(self.inherited_velocity());
            let velocity = velocity.plus(heading.times(self.number(&layer.speed, at)));
            let limited = layer.max_speed.as_ref().map(|most| {
                let state = Some(Kinematics { position: self.placement().position, velocity });
                let (most, speed) =
                    (self.number(most, LifePoint { state, ..at }), velocity.length());
                Vector::select(speed.above(most), velocity * (most / speed), velocity)
            });
            Launch { heading, velocity: limited.unwrap_or(velocity) }
        })
    }

    fn heading(&self) -> Vector<'g> {
        let (layer, landing) = (self.layer, self.placement().landing);
        let turn =
            Vector::heading(self.number(&layer.angle, self.birth()).plus(self.fan()).turns());
        let from = |facing: Vector<'g>| facing.unit_or(Vec3::RIGHT).turned(turn);
        self.tilted(match (landing.heading, layer.aim) {
            (Some(heading), _) => heading,
            (_, Aim::Right) => turn,
            (_, Aim::Outward) => from(landing.offset.without_z()),
            (_, Aim::Parent) if layer.emit.on == Event::Collision => {
                from(self.born(BirthInput::Normal).into())
            }
            // Adding zero turns −0 into 0, so that straight left is always 180°.
            (_, Aim::Parent) => {
                from(self.inherit_vector(ParentName::Velocity).map(|part| part + 0.0))
            }
        })
    }

    /// `angle_step`, once for each earlier birth of its burst or stream.
    fn fan(&self) -> Number<'g> {
        let (emit, step) = (&self.layer.emit, self.number(&self.layer.angle_step, self.birth()));
        if step.is(0.0) {
            return step;
        }
        let is_event = emit.from.is_some() && !emit.is_trail();
        let at_once = if is_event { Some(&emit.count) } else { emit.burst.as_ref() };
        let at_once = match at_once.map(|count| count.constant()) {
            Some(Some(count)) => count.max(1).into(),
            Some(None) => return self.input(Input::Birth(BirthInput::Index)) * step,
            None => u64::MAX,
        };
        let [a, b, c] = self.born(BirthInput::Ordinal);
        each_row([a, b, c, step], move |[a, b, c, step]| {
            [((u64::join([a, b, c]) % at_once) as f64 * f64::from(step) % 360.0) as f32]
        })[0]
    }

    /// What it gets of its parent's velocity or its emitter's, and of a track's last move.
    fn inherited_velocity(&self) -> Vector<'g> {
        let (layer, at) = (self.layer, self.birth());
        let share = self.number(&layer.inherit_velocity, at);
        let inherited = match (&layer.emit.from, &layer.position.value.form) {
            _ if share.is(0.0) => self.zero(),
            (Some(_), _) => self.inherit_vector(ParentName::Velocity),
            (None, Form::Given(path)) => {
                let position = Position { path: path.clone(), track: None };
                each_row(at.seconds, move |seconds| {
                    position.velocity(f64::join(seconds)).to_array()
                })
                .into()
            }
            (None, Form::Formula(_)) => self.velocity_of(&layer.position.value, at),
        };
        let share = match layer.emit.creep {
            true => self.input(Input::Birth(BirthInput::IsCopy)).select(0.0, share),
            false => share,
        };
        let pushed = layer.position.track.clone().map_or(self.zero(), |track| {
            let last_move =
                move |seconds| track.last_move(Time::from_seconds(f64::join(seconds))).to_array();
            Vector::from(each_row(at.seconds, last_move)).times(self.number(&layer.push, at))
        });
        inherited.times(share).plus(pushed)
    }
}
