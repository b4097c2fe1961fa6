//! A volume's keys at one moment, as the marcher's numbers.

use crate::{
    base::{
        color::{BlendSpace, Srgba},
        math::{Vec3, sin_cos, turns},
    },
    scene::{gas::Grid, volume::Volume},
    view::Moment,
    volume::{Look, Rgb},
};

/// The optical depth of smoke 1 along the box's longest side. As the gas's own defaults do, it
/// follows the box, so that a scene twice the size looks the same.
const SMOKE_DEPTH: f32 = 280.0;
/// The same of a flame at the end of its ramp.
const FLAME_DEPTH: f32 = 42.0;
/// The fire's light there, and that of smoke in its midst, as multiples of their colours.
const FIRE_LIGHT: f32 = 3.1;
const GLOW_LIGHT: f32 = 1.2;
/// How far the fire's light carries, as a share of that side.
const GLOW_REACH: f32 = 0.035;

pub(super) fn look(volume: &Volume, grid: Grid, moment: &Moment) -> Look {
    let (spec, names) = (&moment.view.spec, moment.view.spec.names());
    let now = names.at(moment.sim.tick.clock.phase(moment.time).seconds());
    let cell = grid.cell / grid.longest();
    let intensity = volume.intensity.at(now);
    let colors: Vec<_> = volume.fire.iter().map(|color| light(color.at(now), 1.0)).collect();
    let fire = if let [color] = colors[..] { Look::fire_of(color) } else { colors };
    let glow = intensity * volume.glow.at(now) * GLOW_LIGHT;
    let Srgba([red, green, blue, opacity]) = volume.smoke.at(now);
    let (sin, cos) = sin_cos(turns(volume.sun.elevation.at(now)));
    let toward_sun = Vec3 { z: -sin, ..Vec3::heading(turns(volume.sun.angle.at(now))) * cos };
    Look {
        smoke_depth: SMOKE_DEPTH * cell * volume.density.at(now) * opacity,
        flame_depth: FLAME_DEPTH * cell * intensity.min(1.0),
        fierceness: intensity.min(1.0),
        albedo: light(Srgba([red, green, blue, 1.0]), 1.0),
        glow: fire[(fire.len() - 1) / 2].map(|part| part * glow),
        glow_reach: GLOW_REACH / cell,
        fire: fire.iter().map(|color| color.map(|part| part * intensity * FIRE_LIGHT)).collect(),
        toward_sun: moment.lens.map_or(toward_sun, |lens| lens.turned(toward_sun)),
        sun: light(volume.sun.color.at(now), volume.sun.intensity.at(now)),
        sky: light(volume.sky.at(now), 1.0),
        detail: volume.detail.at(now),
        space: spec.blend_space,
    }
}

/// In linear light, dimmed by its alpha.
fn light(color: Srgba, gain: f32) -> Rgb {
    let [red, green, blue, alpha] = BlendSpace::Linear.color(color);
    [red, green, blue].map(|part| part * alpha * gain)
}
