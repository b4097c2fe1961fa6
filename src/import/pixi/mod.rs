//! PixiJS particle-emitter configs. Their pixels, seconds, degrees and axes are already ours.
//!
//! `config` reads either dialect into one form, which this file writes as scene keys.

mod art;
mod atlas;
mod config;
mod curve;
mod json;
mod library;
mod name;

use super::{
    Effect, Options,
    effect::Layer,
    span::Span,
    value::{Keys, Value},
};
use crate::{Result, scene::document::Node};
use art::Sprite;
use config::{Config, Movement, Scaled, Spawn};
use curve::Ease;
use json::{Document, Json};
use std::path::Path;

/// The shortest interval between waves that a scene has.
const LEAST_INTERVAL: f64 = 0.0001;

pub fn is_emitter(root: &Node) -> bool {
    let marks = ["behaviors", "lifetime", "frequency", "spawnType"];
    !root.has("layer") && marks.iter().any(|key| root.has(key))
}

pub fn convert(root: &Node, text: &str, path: &Path, options: &Options) -> Result<Effect> {
    let document = Document::new(root, text, path);
    let (root, mut effect) = (document.root(), Effect::new(path, "PixiJS"));
    let mut layer = Layer::only();
    let wave = emit(&root, &mut layer, &mut effect)?;
    let config = match root.get("behaviors") {
        behaviors if behaviors.is_given() => Config::from_behaviors(&behaviors)?,
        _ => Config::from_flat(&root)?,
    };
    let down = if options.flip_y { -1.0 } else { 1.0 };
    let writer = Writer { config: &config, ease: Ease::read(&root.get("ease"))?, wave, down };
    let launch = writer.spawn(&mut layer.keys);
    let sprite = art::dress(&config.art, options, &mut layer, &mut effect)?;
    let turn = writer.turn_of_scale(sprite, &mut effect);
    writer.motion(launch, turn, &mut layer.keys);
    writer.look(sprite.width, &mut layer.draw);
    layer.blend = format!("\"{}\" of `blendMode`", config.blend.unwrap_or("normal"));
    layer.draw.set_flag("newest_behind", root.get("addAtBack").flag());
    effect.layers.push(layer);
    // These say where and when a game plays the effect.
    ["pos", "emit", "autoUpdate"].iter().for_each(|key| root.get(key).ignore());
    effect.warn_all(document.warnings());
    Ok(effect)
}

/// Sets the births and the life, and gives the number of particles in a wave.
fn emit(root: &Json, layer: &mut Layer, effect: &mut Effect) -> Result<f64> {
    let positive = |key: &str, otherwise: f64| -> Result<f64> {
        Ok(Some(root.at(key)?).filter(|&value| value > 0.0).unwrap_or(otherwise))
    };
    let lifetime = root.table("lifetime")?;
    let life = Span::between(lifetime.get("min").number()?, lifetime.get("max").number()?);
    let most = positive("maxParticles", 1000.0)?.ceil();
    let wave = positive("particlesPerWave", 1.0)?.ceil().min(most);
    let mut interval = positive("frequency", 1.0)?;
    let least = if wave > 1.0 { LEAST_INTERVAL } else { 1e-6 };
    if interval < least {
        root.get("frequency").warn(&format!("is too small; {least} is used"));
        interval = least;
    }
    let mut emit = Keys::default();
    if wave > 1.0 {
        emit.set("burst", wave);
        emit.set("every", interval);
    } else {
        emit.set("rate", 1.0 / interval);
    }
    let chance = positive("spawnChance", 1.0)?;
    if chance < 1.0 {
        emit.set("chance", chance);
    }
    let mut waves_alive = (life.max / interval - 1e-6).ceil();
    let seconds = root.at("emitterLifetime")?;
    if seconds > 0.0 {
        let waves = count_waves(seconds, interval);
        if waves == 0.0 {
            root.get("emitterLifetime").warn("is no longer than `frequency`, so nothing is born");
        }
        // Halfway to the wave that does not come, where no rounding can matter.
        let stop = (waves - 0.5).max(0.0) * interval;
        emit.set("stop", stop);
        effect.emits_for = Some((waves - 1.0).max(0.0) * interval);
        waves_alive = waves_alive.min(waves);
    }
    if waves_alive * wave > most {
        emit.set("max_alive", most);
    }
    layer.keys.set("emit", emit);
    layer.keys.set("life", life.at_least(0.0));
    effect.longest_life = life.max.max(0.0);
    Ok(wave)
}

/// The runtime takes an interval off before each wave. For an exact multiple the count turns on
/// its rounding, so the same subtractions are made here.
fn count_waves(seconds: f64, interval: f64) -> f64 {
    if seconds / interval > 1e6 {
        return (seconds / interval).ceil() - 1.0;
    }
    let left = std::iter::successors(Some(seconds - interval), |left| Some(left - interval));
    left.take_while(|&left| left > 0.0).count() as f64
}

/// The direction in which particles are launched.
struct Launch {
    angle: Span,
    step: f64,
    is_outward: bool,
}

struct Writer<'a> {
    config: &'a Config,
    ease: Ease,
    wave: f64,
    /// −1 to mirror the effect top to bottom.
    down: f64,
}

impl Writer<'_> {
    fn point(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        [x, y * self.down]
    }

    fn spawn(&self, keys: &mut Keys) -> Launch {
        let mut launch = Launch { angle: self.config.rotation.start, step: 0.0, is_outward: false };
        let (mut area, mut offset) = (Keys::default(), [0.0; 2]);
        let mut ring = |radius: Span| {
            let (inner, outer) = (radius.min.max(0.0), radius.max.max(-radius.min));
            area.set("shape", "ring");
            area.set("size", 2.0 * outer);
            area.set_span("thickness", Span::exactly(outer - inner));
            area.set_flag("even_radius", outer > inner);
        };
        match self.config.spawn {
            Spawn::Point => {}
            Spawn::Rect { corner, size } => {
                area.set("shape", "rect");
                area.set("size", size.map(f64::abs));
                offset = [0, 1].map(|axis| corner[axis] + size[axis] / 2.0);
            }
            Spawn::Ring { centre, radius, aims } if radius.is_zero() => {
                launch.angle = if aims { Span::FULL_TURN } else { launch.angle };
                offset = centre;
            }
            Spawn::Ring { centre, radius, aims } => {
                ring(radius);
                (offset, launch.is_outward) = (centre, aims);
            }
            Spawn::Chains(ref chains) => {
                let chain =
                    |chain: &Vec<_>| Value::list(chain.iter().map(|&corner| self.point(corner)));
                area.set("shape", "polyline");
                area.set("points", Value::one_or_list(chains.iter().map(chain)));
            }
            Spawn::Burst { spacing: 0.0, distance: 0.0, .. } => launch.angle = Span::FULL_TURN,
            Spawn::Burst { start, spacing, distance: 0.0 } => {
                launch.angle = launch.angle.plus(start);
                launch.step = if self.wave > 1.0 { spacing } else { 0.0 };
            }
            Spawn::Burst { start, spacing, distance } => {
                if spacing == 0.0 {
                    ring(Span::exactly(distance.abs()));
                } else {
                    let place = |index: u32| {
                        let (sin, cos) =
                            libm::sincos((start + spacing * f64::from(index)).to_radians());
                        self.point([distance * cos, distance * sin])
                    };
                    area.set("shape", "points");
                    area.set("points", Value::list((0..self.wave as u32).map(place)));
                }
                launch.angle = launch.angle.plus(if distance < 0.0 { 180.0 } else { 0.0 });
                launch.is_outward = true;
            }
        }
        if offset != [0.0; 2] {
            area.set("offset", self.point(offset));
        }
        if !area.is_empty() {
            keys.set("area", area);
        }
        Launch { angle: launch.angle.times(self.down), step: launch.step * self.down, ..launch }
    }

    /// Degrees that the scale adds to the sprite's angle: a negative one turns it half round.
    fn turn_of_scale(&self, sprite: Sprite, effect: &mut Effect) -> f64 {
        let Some(Scaled { curve, factor }) = &self.config.scale else { return 0.0 };
        let stops = curve.span();
        if sprite.is_symmetric {
            return 0.0;
        }
        if stops.has_both_signs() || factor.has_both_signs() {
            effect.warn(
                "`scale` changes sign, and PixiJS turns a sprite half round while it is negative; \
                 all are drawn the way that most are"
                    .into(),
            );
        }
        if (stops.min + stops.max) * (factor.min + factor.max) < 0.0 { 180.0 } else { 0.0 }
    }

    /// `turn` is added to the sprite's angle.
    fn motion(&self, launch: Launch, turn: f64, keys: &mut Keys) {
        let Config { movement, rotation, upright, .. } = self.config;
        let mut later = Keys::default();
        let mut paced = |Scaled { curve, factor }: &Scaled, least: f64| match curve.steady() {
            Some([speed, ..]) => factor.times(speed),
            None => {
                let share = |speed: f64| (speed / curve.peak()).clamp(least, 1e4);
                later.set("speed_over_life", curve.numbers(&self.ease, share));
                factor.times(curve.peak())
            }
        };
        let speed = match movement {
            None => Span::default(),
            // Below zero, the runtime turns a particle round at every step, so it gets nowhere.
            Some(Movement::Straight(speed)) => paced(speed, 0.0),
            Some(Movement::Path(speed, path)) => {
                let speed = paced(speed, -1e4);
                let mirrored = |path: &String| {
                    if self.down < 0.0 { format!("-({path})") } else { path.clone() }
                };
                path.as_ref().inspect(|path| later.set("path", &*mirrored(path)));
                speed
            }
            Some(Movement::Accelerated { speed, acceleration, max_speed, .. }) => {
                if *acceleration != [0.0; 2] {
                    later.set("gravity", self.point(*acceleration));
                }
                later.set_span("max_speed", Span::exactly(max_speed.max(0.0)));
                *speed
            }
        };
        let turns_with_launch = upright.is_none() && !self.faces_ahead();
        let is_tied = launch.is_outward
            || launch.step != 0.0
            || (launch.angle.constant().is_none() && !speed.is_zero());
        let aims_rotation = turns_with_launch && is_tied;
        if !speed.is_zero() || aims_rotation || !later.is_empty() {
            keys.set("speed", speed);
            if launch.is_outward {
                keys.set("aim", "outward");
            }
            keys.set("angle", launch.angle);
            keys.set_span("angle_step", Span::exactly(launch.step));
        }
        keys.extend(later);
        keys.set_flag("aim_rotation", aims_rotation);
        if self.faces_ahead() {
            return keys.set_span("rotation", Span::exactly(turn));
        }
        let start = upright.map_or(launch.angle, |angle| Span::exactly(angle * self.down));
        keys.set_span("rotation", if aims_rotation { Span::default() } else { start }.plus(turn));
        keys.set_span("spin", rotation.spin.times(self.down));
        keys.set_span("spin_acceleration", Span::exactly(rotation.acceleration * self.down));
    }

    fn faces_ahead(&self) -> bool {
        matches!(self.config.movement, Some(Movement::Accelerated { faces_ahead: true, .. }))
    }

    /// `width` is that of the texture, which the scale multiplies.
    fn look(&self, width: f64, keys: &mut Keys) {
        let Config { alpha, color: tint, scale, blend, .. } = self.config;
        let size = |factor: Span, width: f64| factor.times(width).magnitude();
        match scale.as_ref().map(|scale| (scale, scale.curve.steady())) {
            None => keys.set("size", width),
            Some((scale, Some([steady, ..]))) => {
                keys.set("size", size(scale.factor, width * steady))
            }
            Some((scale, None)) => {
                keys.set("size", size(scale.factor, width));
                keys.set("size_over_life", scale.curve.magnitudes(&self.ease));
            }
        }
        match tint.as_ref().map(|tint| (tint, tint.steady())) {
            None | Some((_, Some([1.0, 1.0, 1.0]))) => {}
            Some((_, Some([r, g, b]))) => keys.set("color", Value::color([r, g, b, 1.0])),
            Some((tint, None)) => keys.set("color_over_life", tint.colors(&self.ease)),
        }
        match alpha.as_ref().map(|alpha| (alpha, alpha.steady())) {
            None | Some((_, Some([1.0, ..]))) => {}
            Some((_, Some([steady, ..]))) => keys.set("opacity", steady.clamp(0.0, 1.0)),
            Some((alpha, None)) => {
                keys.set(
                    "opacity_over_life",
                    alpha.numbers(&self.ease, |alpha| alpha.clamp(0.0, 1e3)),
                );
            }
        }
        blend.inspect(|&blend| keys.set("blend", blend));
        keys.set_flag("align", self.faces_ahead());
    }
}
