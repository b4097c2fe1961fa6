//! Chooses a canvas, an origin and a duration for an effect that has none, by playing it.

use super::open::source_of;
use crate::{
    Error, Frame, Result,
    import::{Effect, Stage},
    interrupt,
    scene::{
        Spec,
        draw::{Blend, BlendMode, Factor, Shape},
        particles::Particles,
        value::Random,
    },
    sim::{
        Sim,
        sample::{Sample, sample_ranges},
    },
    time::Time,
};

/// The longest side that is chosen unasked.
const LONGEST_SIDE: f32 = 4096.0;
/// Seconds for an effect that never ends: its longest life and a little more, within these.
const ENDLESS: [f64; 2] = [3.0, 12.0];
/// The most seconds for one that does end.
const LONGEST: f64 = 120.0;
/// More seeds are tried, so that they too stay in frame, until this many particles were seen.
const ENOUGH: usize = 300_000;
const MOST_SEEDS: u64 = 16;
/// An effect with no more light than this is lost on black.
const DARK: f32 = 0.15;

/// What the particles were seen to do, with the emitter at the origin.
struct Survey {
    least: [f32; 2],
    most: [f32; 2],
    brightest_tint: f32,
    seen: usize,
}

pub fn frame(effect: &mut Effect) -> Result<Stage> {
    let seconds = match effect.emits_for.map(|seconds| seconds + effect.longest_life) {
        None => (effect.longest_life + 2.0).ceil().clamp(ENDLESS[0], ENDLESS[1]),
        Some(seconds) if seconds > LONGEST => {
            effect.warn(format!(
                "it lasts {seconds:.0} s, and is cut at {LONGEST}; --duration sets another"
            ));
            LONGEST
        }
        // Whole frames at 25 a second, and at least one after the first.
        Some(seconds) => (seconds * 25.0 - 1e-6).ceil().max(2.0) / 25.0,
    };
    let mut stage = Stage { canvas: [64; 2], origin: [0.0; 2], seconds, is_grey: false };
    let mut source = source_of(effect, &stage);
    source.label = "the converted scene".into();
    let unfit = |error: Error| error.about(&effect.path.to_string_lossy());
    let mut spec = source.check().map_err(unfit)?.spec;
    let mut survey =
        Survey { least: [f32::MAX; 2], most: [f32::MIN; 2], brightest_tint: 0.0, seen: 0 };
    let mut played = 0;
    while spec.seed < MOST_SEEDS && played < ENOUGH {
        played += survey.watch(&spec, seconds).map_err(unfit)?;
        spec.seed += 1;
    }
    if survey.seen == 0 {
        effect.warn("no particle ever shows, so the picture is blank".into());
        return Ok(Stage { origin: [32.0; 2], ..stage });
    }
    for axis in 0..2 {
        let (least, most) = (survey.least[axis], survey.most[axis]);
        let side = (((most - least) * 1.02 + 4.0) / 8.0).ceil() * 8.0;
        let mut middle = (least + most) / 2.0;
        if side > LONGEST_SIDE {
            effect.warn(format!(
                "it reaches farther than {LONGEST_SIDE} pixels, and is cropped; --set canvas=[W,H] shows more"
            ));
            // The part that is nearest to the emitter.
            let spare = (side - LONGEST_SIDE) / 2.0;
            middle -= middle.clamp(-spare, spare);
        }
        stage.canvas[axis] = side.min(LONGEST_SIDE) as u32;
        stage.origin[axis] = f64::from((side.min(LONGEST_SIDE) / 2.0 - middle).round()) + 0.0;
    }
    stage.is_grey = spec.particle_layers().all(|(_, layer)| is_lost_on_black(layer, &survey));
    Ok(stage)
}

impl Survey {
    /// Plays the effect once, and says how much work that was, in particles.
    fn watch(&mut self, spec: &Spec, seconds: f64) -> Result<usize> {
        let (mut sim, mut sample, mut work) = (Sim::new(spec), Sample::default(), 0);
        for frame in 0..(seconds * spec.fps).round() as i64 {
            let time = Time::of_event(frame, spec.fps);
            sim.advance(time, &interrupt::check)?;
            let Some(system) = sim.system(0) else { break };
            let reach = reach(system.layer);
            for block in &system.store.blocks {
                work += block.len;
                for rows in sample_ranges(block) {
                    sample.take(system, block, rows, time, &sim.tick);
                    sample.living().for_each(|(index, _)| self.add(&sample, index, reach));
                }
            }
        }
        Ok(work)
    }

    fn add(&mut self, sample: &Sample, index: usize, reach: [f32; 2]) {
        let (size, [red, green, blue, alpha]) = (sample.size[index], sample.color_of(index));
        if size <= 0.0 || alpha < 0.002 {
            return;
        }
        for (axis, reach) in reach.into_iter().enumerate() {
            let centre = sample.position[axis][index];
            self.least[axis] = self.least[axis].min(centre - size * reach);
            self.most[axis] = self.most[axis].max(centre + size * reach);
        }
        self.brightest_tint = self.brightest_tint.max(red).max(green).max(blue);
        self.seen += 1;
    }
}

fn images(layer: &Particles) -> impl Iterator<Item = (&Frame, [u32; 2])> {
    let sprite = if let Shape::Sprite(sprite) = &layer.draw.shape { Some(sprite) } else { None };
    sprite
        .into_iter()
        .flat_map(|sprite| sprite.images.iter().map(|image| (&*image.0, sprite.cells)))
}

/// How far a sprite reaches from its centre along each axis, for a width of 1.
fn reach(layer: &Particles) -> [f32; 2] {
    let shape = |(image, [columns, rows]): (&Frame, [u32; 2])| {
        (image.height / rows) as f32 / (image.width / columns) as f32
    };
    let height = images(layer).map(shape).fold(0.0, f32::max) * layer.draw.aspect;
    let is_upright = [&layer.rotation, &layer.spin]
        .iter()
        .all(|value| matches!(value.steady(), Some(Random::Constant(0.0))))
        && layer.spin_acceleration == 0.0
        && layer.rotation_at_death.is_none()
        && !(layer.aim_rotation || layer.draw.align);
    if is_upright { [0.5, height / 2.0] } else { [(1.0 + height * height).sqrt() / 2.0; 2] }
}

fn is_lost_on_black(layer: &Particles, survey: &Survey) -> bool {
    let pixels = images(layer).flat_map(|(image, _)| image.pixels());
    let (light, cover) = pixels.fold((0, 1), |(light, cover), &[red, green, blue, alpha]| {
        (light + u64::from(red.max(green).max(blue)) * u64::from(alpha), cover + u64::from(alpha))
    });
    let is_dark = light as f32 / cover as f32 / 255.0 * survey.brightest_tint < DARK;
    match &layer.draw.blend {
        Blend::Mode(BlendMode::Add | BlendMode::Screen) => false,
        Blend::Mode(BlendMode::Multiply) => true,
        Blend::Mode(BlendMode::Normal) => is_dark,
        Blend::Factors(pair) => {
            is_dark || matches!(pair.source, Factor::Zero | Factor::DestinationColor)
        }
    }
}
