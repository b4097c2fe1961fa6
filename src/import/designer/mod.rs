//! Particle Designer's model, after Starling for a `.pex` and cocos2d-x for a `.plist` or JSON.
//!
//! `settings` reads each file into one flat list, under the plist's names. Every variance is a
//! uniform draw on both sides of its base, and start and finish values are drawn apart.

mod look;
mod names;
mod settings;

use super::{Effect, Options, effect::Layer, span::Span, value::Keys};
use crate::{Error, Result, base::wording::either, scene::document::Node};
use names::Names;
use settings::Runtime;
pub use settings::Settings;

/// The frames a second at which effects were designed, and at which cocos2d refills its pool.
const FRAME_RATE: f64 = 60.0;

/// Known keys that do not change how an effect looks when it is played alone and at rest.
const IDLE: [&str; 9] = [
    "blendAdditive",
    "sourcePositionx",
    "sourcePositiony",
    "positionType",
    "absolutePosition",
    "configName",
    "yCoordFlipped",
    // Cocos Creator's own handles on the texture.
    "spriteFrameUuid",
    "textureUuid",
];

/// Whether JSON has a plist's keys. `maxParticles` is no mark, since PixiJS has it too.
pub fn is_effect(root: &Node) -> bool {
    let marks = ["particleLifespan", "emitterType", "startParticleSize", "blendFuncSource"];
    let is_mark = |key: &str| marks.iter().any(|mark| mark.eq_ignore_ascii_case(key));
    !root.has("layer") && root.entries().iter().any(|entry| is_mark(&entry.key))
}

/// How the file's axes lie on the canvas.
#[derive(Clone, Copy)]
struct Axes {
    /// 1 if the file's y grows downward as ours does, or else −1.
    down: f64,
    /// In gravity mode a particle moves against its velocity, so x is negated as well as y.
    is_reversed: bool,
}

pub fn convert(file: &Settings, options: &Options) -> Result<Effect> {
    let (mut effect, mut layer) = (Effect::new(file.path, file.format), Layer::only());
    let mode = file.code("emitterType", &Names::MODES)?;
    let axes = axes(file, mode, options, &mut effect)?;
    emit(file, &mut layer, &mut effect)?;
    // Both modes are read, since a file keeps the numbers of the one that it does not use.
    let (gravity_keys, radius_keys) = (gravity_mode(file, axes)?, radius_mode(file, axes.down)?);
    if mode != 0.0 && mode != 1.0 {
        effect.warn(format!("`emitterType` is {mode}, not 0 or 1; gravity mode is used"));
    }
    let launches = mode != 1.0 && !file.span("speed", "speedVariance")?.is_zero();
    layer.keys.extend(if mode == 1.0 { radius_keys } else { gravity_keys });
    let follows_launch = file.number("rotationIsDir")? != 0.0 && launches;
    turn(file, follows_launch, axes, &mut layer.keys)?;
    look::dress(file, options, &mut layer, &mut effect)?;
    effect.layers.push(layer);
    IDLE.iter().for_each(|key| file.ignore(key));
    effect.warn_all(file.warnings());
    Ok(effect)
}

fn axes(file: &Settings, mode: f64, options: &Options, effect: &mut Effect) -> Result<Axes> {
    let flag = file.number("yCoordFlipped")?;
    let is_up = match file.runtime {
        Runtime::Starling => flag == 1.0,
        Runtime::Cocos => flag != -1.0,
    };
    let is_negated = file.runtime == Runtime::Cocos && !is_up;
    if is_negated {
        let negated = if mode == 1.0 { "y is" } else { "both x and y are" };
        let advice = if options.flip_y { "" } else { either(", and --flip-y turns y back", "") };
        effect.warn(format!(
            "`yCoordFlipped` is -1, on which runtimes disagree; {negated} negated as in \
             cocos2d-x 3{advice}"
        ));
    } else if file.runtime == Runtime::Starling && is_up && !options.flip_y {
        let advice = either("; --flip-y turns that round", "");
        effect.notes.push(format!("`yCoordFlipped` is 1, so y is taken to point up{advice}"));
    }
    Ok(Axes { down: if is_up == options.flip_y { 1.0 } else { -1.0 }, is_reversed: is_negated })
}

fn emit(file: &Settings, layer: &mut Layer, effect: &mut Effect) -> Result<()> {
    let most = file.number("maxParticles")?.trunc();
    if most < 1.0 {
        let path = file.path.display();
        return Err(Error::input(format!("{path}: `maxParticles` must be 1 or more")));
    }
    let base = file.expected("particleLifespan", 1.0)?;
    let variance = file.number("particleLifespanVariance")?;
    let stated_rate = Some(file.number("emissionRate")?).filter(|&rate| rate > 0.0);
    let (mut emit, mut chance) = (Keys::default(), 1.0);
    let (rate, life) = match file.runtime {
        Runtime::Starling => {
            // A birth whose life comes out below zero is skipped, and takes no place in the pool.
            let life = Span::around(base.max(0.01), variance);
            chance = life.max / (life.max - life.min.min(0.0));
            (
                Some((most - 1.0).max(1.0) / base.max(0.01)),
                Span::between(life.min.max(0.0), life.max),
            )
        }
        Runtime::Cocos => {
            let rate = (base > 0.0).then(|| most / base).filter(|&rate| rate < most * 1000.0);
            (rate, Span::around(base, variance).at_least(0.0))
        }
    };
    let rate = stated_rate.or(rate);
    match rate {
        Some(rate) => emit.set("rate", rate),
        None => {
            // With no life to divide by, every free place is filled at every frame.
            emit.set("burst", most);
            emit.set("every", 1.0 / FRAME_RATE);
            effect.keys.set("tick_rate", FRAME_RATE);
        }
    }
    if chance < 1.0 {
        emit.set("chance", chance);
    }
    let duration = file.expected("duration", -1.0)?;
    // cocos2d emits for a whole frame before it first looks at the clock.
    let whole_frame = duration == 0.0 || (file.runtime == Runtime::Cocos && rate.is_some());
    let least = if whole_frame { 1.0 / FRAME_RATE } else { 0.0 };
    effect.emits_for = (duration >= 0.0).then(|| duration.max(least));
    effect.emits_for.inspect(|&stop| emit.set("stop", stop));
    let crowded_for = life.max.min(effect.emits_for.unwrap_or(f64::MAX));
    if rate.is_none_or(|rate| rate * crowded_for > most + 0.01) {
        emit.set("max_alive", most);
    }
    layer.keys.set("emit", emit);
    layer.keys.set("life", life);
    effect.longest_life = life.max;
    Ok(())
}

fn gravity_mode(file: &Settings, Axes { down, is_reversed }: Axes) -> Result<Keys> {
    let sign = if is_reversed { -1.0 } else { 1.0 };
    let mut keys = Keys::default();
    let reach = [file.number("sourcePositionVariancex")?, file.number("sourcePositionVariancey")?];
    if reach != [0.0; 2] {
        let size = reach.map(|reach| 2.0 * reach.abs());
        keys.set("area", Keys::default().with("shape", "rect").with("size", size));
    }
    let (speed, angle) =
        (file.span("speed", "speedVariance")?, file.span("angle", "angleVariance")?);
    if !speed.is_zero() {
        keys.set("speed", speed);
        keys.set("angle", if is_reversed { mirrored(angle) } else { angle }.times(down));
    }
    let gravity = [file.number("gravityx")? * sign, file.number("gravityy")? * down];
    if gravity != [0.0; 2] {
        keys.set("gravity", gravity);
    }
    // These two go by the position, so reversing the motion negates both. For the tangential one,
    // that stands in `down`: with x negated too, the picture is turned and not mirrored.
    let radial = file.span("radialAcceleration", "radialAccelVariance")?;
    keys.set_span("radial_acceleration", radial.times(sign));
    let tangential = file.span("tangentialAcceleration", "tangentialAccelVariance")?;
    keys.set_span("tangential_acceleration", tangential.times(down));
    Ok(keys)
}

/// Directions mirrored left to right. Those that are their own mirror image keep their numbers.
fn mirrored(angle: Span) -> Span {
    let width = angle.max - angle.min;
    if width > 0.0 && width % 360.0 == 0.0 {
        return angle;
    }
    let turns = ((angle.min + angle.max - 180.0) / 360.0).round();
    angle.times(-1.0).plus(180.0 + 360.0 * turns)
}

fn radius_mode(file: &Settings, down: f64) -> Result<Keys> {
    // cocos2d-x reads these three as whole numbers in a file from Particle Designer 2.
    let truncates = file.runtime == Runtime::Cocos && file.text("configName").is_some();
    let span = |key, variance| -> Result<Span> {
        let base = file.number(key)?;
        Ok(Span::around(if truncates { base.trunc() } else { base }, file.number(variance)?))
    };
    let (mut orbit, mut keys) = (Keys::default(), Keys::default());
    orbit.set("radius", span("maxRadius", "maxRadiusVariance")?);
    let end = span("minRadius", "minRadiusVariance")?;
    if !file.means_unchanged("minRadius")? {
        orbit.set("radius_at_death", end);
    }
    // The runtimes subtract the radius, so an angle of 0 starts on the left.
    orbit.set("angle", file.span("angle", "angleVariance")?.times(down).plus(180.0));
    orbit.set_span("speed", span("rotatePerSecond", "rotatePerSecondVariance")?.times(down));
    keys.set("orbit", orbit);
    Ok(keys)
}

/// A sprite's own angle is clockwise on the screen in both runtimes, whichever way y points.
fn turn(file: &Settings, follows_launch: bool, axes: Axes, keys: &mut Keys) -> Result<()> {
    let mut start = file.span("rotationStart", "rotationStartVariance")?;
    let mut end = file.span("rotationEnd", "rotationEndVariance")?;
    if follows_launch {
        // The direction replaces the start, and the particle still turns by the difference.
        let offset = if axes.is_reversed { 180.0 } else { 0.0 };
        let turned = Span::between(end.min - start.max, end.max - start.min);
        (start, end) = (Span::exactly(offset), turned.plus(offset));
        keys.set_flag("aim_rotation", true);
    }
    keys.set_span("rotation", start);
    if start != end || start.constant().is_none() {
        keys.set("rotation_at_death", end);
    }
    Ok(())
}
