//! The length of a clip whose duration is "auto".

use crate::{
    Error, Result,
    base::{files::interrupt, limits, time::Time},
    plan::Plan,
    scene::{
        Duration, Spec,
        emit::Emit,
        fluid::{Fluid, Jet},
        layer::Content,
    },
    sim::Sim,
};

/// Linear light below this rounds to level 0 of sRGB.
const UNSEEN: f64 = 0.5 / 255.0 / 12.92;

/// The clip ends when the last particle dies. Dye that is still poured then is shown until it fades.
pub fn frames(spec: &Spec) -> Result<u32> {
    let longest = (f64::from(limits::FRAMES) / spec.fps).min(limits::AUTO_SECONDS);
    let latest = spec.prewarm + Time::from_seconds(longest);
    let refuse = |what: String, fix: &str| {
        Error::input(format!(
            "with duration = \"auto\", {what} at the limit of {longest} s; {fix}, or give \
             `duration` in seconds"
        ))
    };
    if let Some((index, _)) =
        spec.particle_layers().find(|(_, layer)| outlasts(&layer.emit, latest))
    {
        let what = format!("layer `{}` still emits", spec.layers[index].name);
        return Err(refuse(what, "bring its `emit.stop` forward"));
    }
    let last_death = Sim::new(&Plan::new(spec))
        .run_out(latest, &interrupt::check)?
        .ok_or_else(|| refuse("particles are still alive".into(), "shorten their `life`"))?;
    let mut end = spec.end_of_data().map_or(last_death, |end| end.max(last_death));
    if end > latest + Time::of_event(1, spec.fps) && end > last_death {
        return Err(refuse("a table still has rows".into(), "count its `time` in seconds from 0"));
    }
    for dye in dyes(spec).filter(|dye| dye.poured > last_death) {
        if dye.faded <= latest {
            end = end.max(dye.faded);
        } else if last_death == Time::ZERO {
            let what = format!("the dye of layer `{}` still shows", dye.layer);
            return Err(refuse(what, "give its jets a `stop` and its fluid a `fade`"));
        }
    }
    Ok((((end - spec.prewarm).seconds() * spec.fps - 1e-6).ceil() as u32).max(1))
}

/// What to say of an "auto" clip that ends at `end`, if it cuts off dye.
pub fn note(spec: &Spec, end: Time) -> Option<String> {
    let cut =
        dyes(spec).find(|dye| spec.duration == Duration::Auto && dye.faded > end + Time(1000))?;
    Some(format!(
        "\"auto\" ends with the last particle, while the dye of layer `{}` may still show; give \
         `duration` in seconds to see more of it",
        cut.layer
    ))
}

/// Whether an emitter is sure to give birth well after `latest`.
fn outlasts(emit: &Emit, latest: Time) -> bool {
    let last_rate = emit.rate.as_ref().and_then(|rate| rate.given()?.stops.last());
    let (steady_from, gap) = match (emit.pool, last_rate, emit.least_burst().zip(emit.every)) {
        (Some(1..), ..) => (0.0, 0.0),
        (_, Some(last), _) if last.value > 0.0 => (last.time, 1.0 / last.value),
        (.., Some((1.., every))) => (0.0, every),
        _ => return false,
    };
    // The last tick may reach a second past the limit.
    let from = (latest.seconds() + 1.0).max(steady_from).max(emit.window().start.seconds());
    // With a `chance`, the odds that all of a hundred likely births are dropped are below 1e-43.
    let tries = if emit.chance < 1.0 { 100.0 / f64::from(emit.chance) } else { 1.0 };
    let is_sure = emit.from.is_none() && emit.key.is_none() && emit.max_alive != Some(0);
    is_sure && from + gap * tries < emit.window().end.seconds()
}

/// The dye that one layer shows.
struct Dye<'a> {
    layer: &'a str,
    /// When the last jet stops adding it.
    poured: Time,
    /// When it is sure to be too faint to see.
    faded: Time,
}

fn dyes(spec: &Spec) -> impl Iterator<Item = Dye<'_>> {
    spec.layers.iter().filter(|layer| layer.visible).filter_map(|layer| {
        let Content::Dye(dye) = &layer.content else { return None };
        let Fluid { jets, fade, .. } = &spec.fluids.0[dye.fluid.0];
        let (fade, mut poured, mut density) = (f64::from(*fade), Time::ZERO, 0.0);
        for jet in jets.iter().filter(|jet| jet.color.is_some()) {
            let end = end_of(jet);
            if end > jet.start {
                // Fading balances the jet when it has poured for 1 / fade.
                let seconds = (end - jet.start).seconds().min(1.0 / fade);
                density += jet.most_dye() * seconds;
                poured = poured.max(end);
            }
        }
        let strength = density * f64::from(dye.opacity) / UNSEEN;
        let faded = poured + Time::from_seconds(libm::log(strength) / fade);
        (strength > 1.0).then_some(Dye { layer: &layer.name, poured, faded })
    })
}

/// When a jet adds its last dye: at its stop, its key's last release, or a last keyframe of 0.
fn end_of(jet: &Jet) -> Time {
    let released = jet.key.as_ref().map(|key| key.0.0.last().map_or(Time::ZERO, |press| press.end));
    let dry = jet.dye.given().and_then(|dye| dye.stops.last()).filter(|last| last.value == 0.0);
    let ends = [jet.stop, released, dry.map(|last| Time::from_seconds(last.time))];
    ends.into_iter().flatten().fold(Time::NEVER, Time::min)
}
