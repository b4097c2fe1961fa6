//! A particle's size, colour and angle.

use super::{
    builder::{Builder, LifePoint, ParentValue},
    input::{BirthInput, Input, Quantity},
    slots,
    values::At,
};
use crate::{
    base::{
        color::{BlendSpace, srgb_to_linear_quickly},
        drawing::Figure,
        random::pick,
        rounding::nearest,
    },
    formula::{Number, Wide, each_row, vectorised},
    scene::{
        Name,
        draw::{Shape, Sprite},
        paint::{Paint, Pigment},
        property::Look,
        setting::Later,
    },
};
use std::array::from_fn;

impl<'g> Builder<'g> {
    /// The colour that is stored at birth, as levels from 0 to 255. Where the colour is worked out
    /// later, it is only the area's tint.
    pub fn levels(&self) -> [Number<'g>; 4] {
        let rounded_up = |part: Number<'g>| (part * 255.0 + 0.5).floor();
        let own = match &self.layer.draw.color {
            Paint::Inherit => [0, 1, 2, 3].map(|channel| self.inherit(ParentValue::Level(channel))),
            Paint::Own(pigment) if self.is_live(pigment) => [self.constant(255.0); 4],
            Paint::Own(pigment @ Pigment::Channels(_)) => {
                self.pigment(pigment, self.birth()).map(|part| rounded_up(part.clamp(0.0, 1.0)))
            }
            Paint::Own(Pigment::Whole(color)) => {
                let parts = self.value(color, self.birth());
                if color.constant().is_some() {
                    parts.map(rounded_up)
                } else {
                    parts.map(|part| nearest(part * 255.0))
                }
            }
        };
        match self.placement().landing.tint {
            Some(tint) => {
                from_fn(|channel| ((own[channel] * tint[channel] + 127.0) / 255.0).floor())
            }
            None => own,
        }
    }

    /// Whether `draw.color` is worked out for each picture.
    fn is_live<M>(&self, pigment: &Pigment<M>) -> bool {
        match pigment {
            Pigment::Whole(color) => color.given().is_none() || !self.is_fixed(color),
            Pigment::Channels(channels) => !channels.all().iter().all(|key| self.is_fixed(key)),
        }
    }

    /// Its channels may lie beyond 0 and 1.
    fn pigment<M: Later>(&self, pigment: &Pigment<M>, at: LifePoint<'g>) -> [Number<'g>; 4] {
        match pigment {
            Pigment::Whole(color) => self.value(color, at),
            Pigment::Channels(channels) => channels.all().map(|key| self.number(key, at)),
        }
    }

    /// `draw.color` alone, which is what a child inherits.
    pub fn own_color(&self, at: LifePoint<'g>) -> [Number<'g>; 4] {
        let levels = self.levels();
        let stored: [_; 4] = from_fn(|channel| match levels[channel].as_constant() {
            Some(level) => self.constant(level * (1.0 / 255.0)),
            None => self.input(Input::Color(channel as u8)),
        });
        match &self.layer.draw.color {
            Paint::Own(pigment) if self.is_live(pigment) => {
                let color = self.pigment(pigment, at);
                let color = match pigment {
                    Pigment::Whole(_) => color,
                    Pigment::Channels(_) => color.map(|part| part.clamp(0.0, 1.0)),
                };
                from_fn(|channel| color[channel] * stored[channel])
            }
            _ => stored,
        }
    }

    fn color(&self, at: LifePoint<'g>) -> [Number<'g>; 4] {
        let (draw, mut color) = (&self.layer.draw, self.own_color(at));
        if let Some(pigment) = &draw.color_at_death {
            // How far each channel was drawn beyond 0 or 1.
            let excess = match &draw.color {
                Paint::Own(own @ Pigment::Channels(_)) => {
                    self.pigment(own, at).map(|part| part - part.clamp(0.0, 1.0))
                }
                _ => [self.constant(0.0); 4],
            };
            let (end, progress) = (self.pigment(pigment, at), self.name(Name::Progress, at));
            color = from_fn(|channel| {
                color[channel].plus(excess[channel]).lerp(end[channel], progress).clamp(0.0, 1.0)
            });
        }
        if let Some(curve) = &draw.color_over_life {
            let factors = self.curve(curve, at);
            color = from_fn(|channel| color[channel] * factors[channel]);
        }
        if let Some(tint) = self.target_tint(self.name(Name::Age, at)) {
            color = from_fn(|channel| color[channel] * tint[channel]);
        }
        if let Some(curve) = &draw.white_over_life {
            let [white] = self.curve(curve, at);
            color[..3].iter_mut().for_each(|part| *part = part.lerp(1.0, white));
        }
        color[3] = color[3] * self.number(&draw.opacity, at);
        if let Some(curve) = &draw.opacity_over_life {
            color[3] = (color[3] * self.curve(curve, at)[0]).clamp(0.0, 1.0);
        }
        color
    }

    fn sprite(&self) -> Option<&'g Sprite> {
        if let Shape::Sprite(sprite) = &self.layer.draw.shape { Some(sprite) } else { None }
    }

    /// At birth.
    fn variant(&self) -> Number<'g> {
        let pieces = self.layer.draw.shape.pieces().map(|pieces| (pieces.len() as u64, true));
        match self.sprite().map(|sprite| (sprite.images.len() as u64, sprite.in_turn)).or(pieces) {
            None | Some((1, _)) => self.constant(0.0),
            Some((_, false)) => self.draw(slots::VARIANT),
            Some((count, true)) => each_row(self.born(BirthInput::Ordinal), move |ordinal| {
                [((u64::join(ordinal) % count) as f32 + 0.5) / count as f32]
            })[0],
        }
    }

    /// Something about the particle's own piece, if the layer splits a text.
    pub fn of_piece<const N: usize>(
        &self,
        read: fn(&Figure) -> [f32; N],
    ) -> Option<[Number<'g>; N]> {
        let all: Vec<_> = self.layer.draw.shape.pieces()?.iter().map(read).collect();
        Some(each_row([self.variant()], move |[variant]| all[pick(variant, all.len())]))
    }

    fn size(&self, at: LifePoint<'g>) -> Number<'g> {
        let (draw, age) = (&self.layer.draw, self.name(Name::Age, at));
        let scale =
            self.sprite().filter(|sprite| sprite.same_scale).map_or(self.constant(1.0), |sprite| {
                let widths: Vec<f32> = sprite.images.iter().map(|image| image.width()).collect();
                let variant = self.keep("variant", self.variant());
                each_row([variant], move |[variant]| {
                    [widths[pick(variant, widths.len())] / widths[0]]
                })[0]
            });
        let mut size = self.number(&draw.size, at) * scale;
        if let Some([width]) = self.of_piece(|piece| [piece.width]) {
            size = self.keep("width", width);
        }
        if let Some(grow) = &self.layer.grow {
            let turn = self.keep("grow.turn", self.life().turn);
            let grown = age.below(turn).select(age, 2.0 * turn - age);
            size = (size + self.number(&grow.rate, at) * grown).clamp(0.0, f32::MAX);
        }
        if let Some(end) = &draw.size_at_death {
            size = size.lerp(self.number(end, at) * scale, self.name(Name::Progress, at));
        }
        draw.size_over_life.as_ref().map_or(size, |curve| size * self.curve(curve, at)[0])
    }

    /// In degrees.
    fn angle(&self, at: LifePoint<'g>) -> Number<'g> {
        let (layer, age, is_single) =
            (self.layer, self.name(Name::Age, at), self.layer.is_single());
        // A single particle's keys are read now. Of others, only what they come to is kept.
        let when = if is_single { at } else { self.birth() };
        let then = |name, value| if is_single { self.keep(name, value) } else { value };
        let now = |name, value| if is_single { value } else { self.keep(name, value) };
        let mut rotation = self.number(&layer.rotation, when);
        let spin = match &layer.rotation_at_death {
            Some(end) => {
                (self.number(end, when) - rotation) / then("life", self.life().seconds.max(1e-6))
            }
            None => self.number(&layer.spin, when),
        };
        if layer.aim_rotation {
            let heading = self.launch().heading;
            let [aim] =
                each_row([heading.y, heading.x], |[y, x]| [libm::atan2f(y, x).to_degrees()]);
            rotation = rotation + then("aim", aim);
        }
        let gain = 0.5 * self.number(&layer.spin_acceleration, at);
        now("rotation", rotation).plus(now("spin", spin).plus(gain.times(age)).times(age))
    }

    pub fn look(&self, at: LifePoint<'g>) -> Look<'g> {
        let (size, color, angle) = (self.size(at), self.color(at), self.angle(at));
        let mut look = Look { size, color, angle, squash: self.constant(1.0) };
        self.layer.draw.properties.apply(&mut look, &At(self, at));
        look
    }

    /// What the layer's shape is drawn with.
    pub fn pictured(&self, is_bolt: bool) -> Vec<Quantity> {
        let draw = &self.layer.draw;
        let mut all = vec![Quantity::Size];
        all.extend([0, 1, 2].map(Quantity::Position));
        all.extend([0, 1, 2, 3].map(Quantity::Light));
        if draw.align || matches!(draw.shape, Shape::Ribbon(_)) {
            all.extend([0, 1, 2].map(Quantity::Velocity));
            all.extend([Quantity::Stretch, Quantity::Intensity]);
        }
        if !draw.is_round() {
            all.extend([Quantity::Cos, Quantity::Sin, Quantity::Squash]);
        }
        if self.sprite().is_some() {
            all.extend([
                Quantity::Age,
                Quantity::Progress,
                Quantity::Variant,
                Quantity::FirstFrame,
            ]);
        }
        if draw.is_shaded() {
            all.extend([Quantity::Tilt, Quantity::Stroke]);
        }
        all.extend(draw.shape.pieces().map(|_| Quantity::Variant));
        all.extend((!draw.is_round() || is_bolt).then_some(Quantity::Aspect));
        all
    }

    /// An sRGB-coded channel as it is blended.
    pub fn in_blend_space(&self, coded: Number<'g>) -> Number<'g> {
        match self.spec.blend_space {
            BlendSpace::Srgb => coded,
            BlendSpace::Linear => vectorised(
                [coded],
                #[inline(always)]
                |[coded]| [srgb_to_linear_quickly(coded)],
            )[0],
        }
    }

    pub fn quantity(&self, quantity: Quantity, look: &Look<'g>, at: LifePoint<'g>) -> Number<'g> {
        let draw = &self.layer.draw;
        match quantity {
            Quantity::Age => self.name(Name::Age, at),
            Quantity::Progress => self.name(Name::Progress, at),
            Quantity::Position(axis) => self.name(Name::Position(axis), at),
            Quantity::Velocity(axis) => self.name(Name::Velocity(axis), at),
            Quantity::Size => look.size,
            Quantity::Color(channel) | Quantity::Light(channel @ 3) => {
                look.color[usize::from(channel)]
            }
            Quantity::Light(channel) => {
                self.in_blend_space(look.color[usize::from(channel)])
                    * self.number(&draw.intensity, at)
            }
            Quantity::Intensity => self.number(&draw.intensity, at),
            Quantity::Cos => look.angle.turns().sin_cos().1,
            Quantity::Sin => look.angle.turns().sin_cos().0,
            Quantity::Aspect => self.number(&draw.aspect, at),
            Quantity::Tilt => {
                draw.tilt.as_ref().map_or(self.constant(0.0), |tilt| self.number(tilt, at))
            }
            Quantity::Stroke => self.stroke(at),
            Quantity::Value(_) => unreachable!("a shading lists its own values"),
            Quantity::Squash => look.squash,
            Quantity::Stretch => self.number(&draw.stretch, at),
            Quantity::Variant => self.keep("variant", self.variant()),
            Quantity::FirstFrame => self
                .sprite()
                .map_or(self.constant(0.0), |sprite| self.number(&sprite.first_frame, at)),
        }
    }
}
