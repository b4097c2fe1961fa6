//! Chooses a canvas, an origin and a duration for an effect that has none, by playing it.

use super::{blending, open::source_of};
use crate::{
    Error, Frame, Result,
    base::{
        files::interrupt,
        limits,
        random::pick,
        time::Time,
        wording::{either, setting},
    },
    import::{Effect, Framing},
    plan::Plan,
    scene::{
        Override, Source, Spec,
        draw::{Blend, Factor, Shape},
        particles::Particles,
    },
    sim::{
        Sim,
        sample::{Sample, sample_ranges},
    },
};

/// The longest side at which an effect is shown at its own size.
const LONGEST_SIDE: f32 = 2560.0;
/// A larger one is zoomed out to this side, but no further than leaves its particles visible.
const ZOOMED_SIDE: f32 = 1536.0;
const LEAST_ZOOM: f32 = 0.25;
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

/// `overrides` will be laid over the scene. Those of the canvas, the zoom and the duration change
/// the fit, and the warnings are of what will then be drawn.
pub fn frame(effect: &mut Effect, overrides: &[Override]) -> Result<Framing> {
    let lasts = effect.emits_for.map(|seconds| seconds + effect.longest_life);
    let seconds = match lasts {
        None => (effect.longest_life + 2.0).ceil().clamp(ENDLESS[0], ENDLESS[1]),
        Some(seconds) if seconds > LONGEST => LONGEST,
        // Whole frames at 25 a second, and at least one after the first.
        Some(seconds) => (seconds * 25.0 - 1e-6).ceil().max(2.0) / 25.0,
    };
    let mut framing = Framing { canvas: [64; 2], origin: [0.0; 2], seconds, is_grey: false };
    let mut source = source_of(effect, &framing);
    source.label = "the converted scene".into();
    let unfit = |error: Error| error.about(&effect.path.to_string_lossy());
    let mut spec = source.check().map_err(unfit)?.spec;
    let mut survey =
        Survey { least: [f32::MAX; 2], most: [f32::MIN; 2], brightest_tint: 0.0, seen: 0 };
    let layers = spec.particle_layers().map(|(_, layer)| layer);
    let reaches: Vec<_> = layers
        .flat_map(|layer| images(layer).map(|(image, cells)| reach(layer, image, cells)))
        .collect();
    let mut played = 0;
    while spec.seed < MOST_SEEDS && played < ENOUGH {
        played += survey.watch(&spec, seconds, &reaches).map_err(unfit)?;
        spec.seed += 1;
    }
    let is_set = |key: &str| overrides.iter().any(|change| change.key == key);
    if let Some(whole) = lasts.filter(|&whole| whole > LONGEST && !is_set("duration")) {
        let most = whole.ceil().min(f64::from(limits::FRAMES) / spec.fps);
        let longer = setting(format_args!("duration={most}"));
        effect.warn(format!("it lasts {whole:.0} s, and is cut at {LONGEST}; {longer} plays on"));
    }
    let is_lost = |(_, layer)| is_lost_on_black(layer, &survey);
    framing.is_grey = survey.seen > 0 && spec.particle_layers().all(is_lost);
    // A mistake in the overrides is reported when the scene itself is checked.
    let source = Source { overrides: overrides.into(), ..source_of(effect, &framing) };
    let shown = source.check().map_or(spec, |loaded| loaded.spec);
    let canvas = overrides.iter().rfind(|change| change.key == "canvas");
    let canvas = canvas.and_then(|change| serde_json::from_str::<[u32; 2]>(&change.value).ok());
    if survey.seen == 0 {
        effect.warn("no particle ever shows, so the picture is blank".into());
        framing.origin = [32.0; 2];
    } else {
        let zoom = shown.camera.as_ref().and_then(|camera| camera.zoom.given()?.steady().copied());
        let is_zoom_set = is_set("camera.zoom") || is_set("camera");
        survey.fit(&mut framing, effect, zoom.filter(|_| is_zoom_set), canvas);
        blending::warn(effect, &shown, overrides);
    }
    if let Some(canvas) = canvas {
        let shift = |axis: usize| (f64::from(canvas[axis]) - f64::from(framing.canvas[axis])) / 2.0;
        framing.origin = [0, 1].map(|axis| (framing.origin[axis] + shift(axis)).round());
    }
    Ok(framing)
}

impl Survey {
    /// Sets the canvas and the origin, given the zoom and the canvas that the user set.
    fn fit(
        &self,
        framing: &mut Framing,
        effect: &mut Effect,
        set_zoom: Option<f32>,
        set_canvas: Option<[u32; 2]>,
    ) {
        let sides = [0, 1].map(|axis| (self.most[axis] - self.least[axis]) * 1.02 + 4.0);
        let (longest, most) = (sides[0].max(sides[1]), limits::SIDE as f32);
        let (mut zoom, mut limit) = (1.0, LONGEST_SIDE);
        if longest > limit {
            limit = ZOOMED_SIDE;
            zoom = ((100.0 * limit / longest).floor() / 100.0).max(LEAST_ZOOM);
            effect.set_zoom(zoom);
            let mut note = format!("it is very large, so it is shown at {zoom} of its size");
            if set_canvas.is_none() && longest <= most {
                note += either("; give this file with --set camera.zoom=1 for its full size", "");
            }
            match set_zoom {
                None => effect.notes.push(note),
                Some(set) if set > zoom && set_canvas.is_none() => {
                    (zoom, limit) = (set.min(1.0), most);
                }
                Some(_) => {}
            }
        }
        for (axis, side) in sides.into_iter().enumerate() {
            let mut middle = (self.least[axis] + self.most[axis]) / 2.0;
            let spare = (side - limit / zoom) / 2.0;
            if spare > 0.0 {
                // The part that is nearest to the emitter.
                middle -= middle.clamp(-spare, spare);
                let reach = (self.most[axis] - middle).max(middle - self.least[axis]);
                let room = set_canvas.map_or(limit, |canvas| canvas[axis] as f32);
                if 2.0 * reach * set_zoom.unwrap_or(zoom) > room {
                    let advice = either("; --set canvas=[W,H] shows more", "");
                    let advice = if room < most { advice } else { "" };
                    effect.warn(format!("its farthest particles leave the canvas{advice}"));
                }
            }
            let side = ((side * zoom / 8.0).ceil() * 8.0).min(limit);
            framing.canvas[axis] = side as u32;
            framing.origin[axis] = f64::from((side / 2.0 - middle).round().clamp(-1e6, 1e6)) + 0.0;
        }
    }

    /// Plays the effect once, and says how much work that was, in particles.
    fn watch(&mut self, spec: &Spec, seconds: f64, reaches: &[[f32; 2]]) -> Result<usize> {
        let (mut sim, mut sample, mut work) = (Sim::new(&Plan::new(spec)), Sample::default(), 0);
        for frame in 0..(seconds * spec.fps).round() as i64 {
            let time = Time::of_event(frame, spec.fps);
            sim.advance(time, &interrupt::check)?;
            let Some(system) = sim.system(0) else { break };
            for block in &system.store.blocks {
                work += block.len;
                for rows in sample_ranges(block) {
                    sample.take(system, block, rows, time, &sim.tick);
                    for (index, _) in sample.living() {
                        let image = pick(sample.variant[index], reaches.len());
                        self.add(&sample, index, reaches[image]);
                    }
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

pub(super) fn images(layer: &Particles) -> impl Iterator<Item = (&Frame, [u32; 2])> {
    let sprite = if let Shape::Sprite(sprite) = &layer.draw.shape { Some(sprite) } else { None };
    sprite
        .into_iter()
        .flat_map(|sprite| sprite.images.iter().map(|image| (&*image.0, sprite.cells)))
}

/// How far the part of an image that shows reaches from its centre along each axis, for a width
/// of 1.
fn reach(layer: &Particles, image: &Frame, [columns, rows]: [u32; 2]) -> [f32; 2] {
    let (width, height) = (image.width / columns, image.height / rows);
    // To the far side of the texel, and half of one more for the filter.
    let out = |at: u32, side: u32| ((at % side) as f32 + 0.5 - side as f32 / 2.0).abs() + 1.0;
    let (mut upright, mut radius) = ([0.0_f32; 2], 0.0_f32);
    for (index, _) in (0..).zip(image.pixels()).filter(|(_, pixel)| pixel[3] > 0) {
        let x = out(index % image.width, width) / width as f32;
        let y = out(index / image.width, height) / width as f32 * layer.draw.aspect.span().1 as f32;
        upright = [upright[0].max(x), upright[1].max(y)];
        radius = radius.max((x * x + y * y).sqrt());
    }
    let is_upright =
        [&layer.rotation, &layer.spin, &layer.spin_acceleration].iter().all(|value| value.is(0.0))
            && layer.rotation_at_death.is_none()
            && !(layer.aim_rotation || layer.draw.align);
    if is_upright { upright } else { [radius; 2] }
}

fn is_lost_on_black(layer: &Particles, survey: &Survey) -> bool {
    let pixels = images(layer).flat_map(|(image, _)| image.pixels());
    let (light, cover) = pixels.fold((0, 1), |(light, cover), &[red, green, blue, alpha]| {
        (light + u64::from(red.max(green).max(blue)) * u64::from(alpha), cover + u64::from(alpha))
    });
    let is_dark = light as f32 / cover as f32 / 255.0 * survey.brightest_tint < DARK;
    match &layer.draw.blend {
        Blend::Add | Blend::Screen | Blend::Erase | Blend::Count => false,
        Blend::Multiply => true,
        Blend::Normal => is_dark,
        Blend::Factors { source, .. } => {
            is_dark || matches!(source, Factor::Zero | Factor::DestinationColor)
        }
    }
}
