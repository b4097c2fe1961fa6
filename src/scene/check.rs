//! Checks that span a whole scene: links between layers, and limits that can be known beforehand.

use super::{
    Computed, Duration, Spec,
    context::LayerRef,
    document::{Checked, Node},
    emit::{Emit, Event},
    particles::Particles,
    single::Population,
};
use crate::base::{limits, time::Time};

pub fn check(spec: &Spec, root: &Node) -> Checked<()> {
    spec.check_stack(root)?;
    spec.check_gases(root)?;
    let nodes = root.list("layer");
    let layers = || spec.particle_layers().map(|(index, layer)| (index, layer, &nodes[index]));
    layers().try_for_each(|(index, layer, node)| check_parent(spec, index, layer, node))?;
    let end = match spec.duration {
        Duration::Seconds(seconds) => {
            check_length(spec, seconds, root)?;
            spec.prewarm.seconds() + seconds
        }
        Duration::Auto if spec.seamless => {
            return root
                .nearest("duration")
                .at
                .mistake("a seamless loop needs a `duration` in seconds");
        }
        Duration::Auto => {
            layers().try_for_each(|(_, layer, node)| check_ends(spec, layer, node))?;
            limits::SECONDS
        }
    };
    let (mut resident, repeats) = (0.0, spec.period().is_some());
    for (index, layer, node) in layers() {
        let is_unbounded = spec.seamless && layer.life.given().is_none();
        if (repeats || is_unbounded) && spec.chain(index) > limits::PREWARM {
            let fix = match layer.life.given() {
                Some(_) => "a life equal to `duration` keeps a particle for the whole loop",
                None => "give this formula a bound, as in min(…, 5)",
            };
            return node.nearest("life").at.mistake(format!(
                "a loop warms up for its longest chain of lives, and this passes the limit of {} s; {fix}",
                limits::PREWARM
            ));
        }
        check_turnover(layer, node)?;
        let alive = surely_alive(spec, layer, end);
        resident += born_at_start(layer);
        if alive.max(resident) > limits::PARTICLES as f64 {
            return node.nearest("emit").at.mistake(format!(
                "`emit` of layer `{}` would make {:.0} or more particles alive at once, and the limit is {}; \
                 lower its rate, count or life",
                spec.layers[index].name,
                alive.max(resident),
                limits::PARTICLES
            ));
        }
    }
    Ok(())
}

fn check_parent(spec: &Spec, index: usize, layer: &Particles, node: &Node) -> Checked<()> {
    let Some(LayerRef(parent_index)) = layer.emit.from else { return Ok(()) };
    let from = node.nearest("emit.from").at;
    let name = &spec.layers[parent_index].name;
    let Some(parent) = spec.layers[parent_index].particles() else {
        return from.mistake(format!("layer `{name}` has no particles to be born from"));
    };
    if parent.population == Population::Listed {
        return from
            .mistake(format!("layer `{name}` is read from a table, and has no births or deaths"));
    }
    let line: Vec<usize> = spec.ancestors(index).take(spec.layers.len()).collect();
    if let Some(back) = line.iter().position(|&ancestor| ancestor == index) {
        let names =
            [&[index], &line[..=back]].concat().into_iter().map(|i| spec.layers[i].name.as_str());
        let cycle = names.collect::<Vec<_>>().join(" from ");
        return from.mistake(format!(
            "`from` makes a cycle: {cycle}; give one of them a source of its own"
        ));
    }
    if layer.emit.on == Event::Collision && parent.collide.is_empty() {
        return node
            .nearest("emit.on")
            .at
            .mistake(format!("layer `{name}` never collides; give it `collide`"));
    }
    if spec.layers[parent_index].bolt().is_none() {
        node.nearest("emit").forbid(&keys!(Emit: at), "unless the parent is a bolt")?;
    }
    Ok(())
}

fn check_length(spec: &Spec, seconds: f64, root: &Node) -> Checked<()> {
    let frames = (seconds * spec.fps).round();
    let at = root.get("duration").unwrap_or(root.nearest("fps")).at;
    if !(1.0..=f64::from(limits::FRAMES)).contains(&frames) {
        let (fps, most) = (spec.fps, limits::FRAMES);
        return at.mistake(format!(
            "a `duration` of {seconds} s at an `fps` of {fps} gives {frames} frames; the limits are 1 and {most}"
        ));
    }
    if (spec.prewarm.seconds() + seconds) * spec.tick_rate > limits::TICKS {
        let most = limits::TICKS;
        return at
            .mistake(format!("`duration` times `tick_rate` passes the limit of {most} ticks"));
    }
    Ok(())
}

/// A pool or a repeating burst can ask for more births a second than `rate` may.
fn check_turnover(layer: &Particles, node: &Node) -> Checked<()> {
    let emit = &layer.emit;
    let (count, seconds) = match (emit.pool, emit.least_burst().zip(emit.every)) {
        (Some(slots), _) => (slots, layer.life.span().1.max(limits::POOL_LIFE)),
        (_, Some(repeats)) => repeats,
        _ => return Ok(()),
    };
    let (rate, most) = (f64::from(count) / seconds, limits::RATE);
    if rate > most {
        return node.nearest("emit").at.mistake(format!(
            "`emit` asks for {rate:.0} births a second, and the limit is {most}; lower the count, \
             or lengthen `life` or `every`"
        ));
    }
    Ok(())
}

/// With `duration = "auto"`, every source must run dry.
fn check_ends(spec: &Spec, layer: &Particles, node: &Node) -> Checked<()> {
    let emit = &layer.emit;
    let rate_lasts = match emit.rate.as_ref().and_then(Computed::given) {
        Some(rate) => rate.stops[rate.stops.len() - 1].value > 0.0,
        None => emit.rate_span().1 > 0.0,
    };
    let lasts = rate_lasts || emit.pool.is_some() || (emit.burst.is_some() && emit.every.is_some());
    let released = emit.key.as_ref().is_some_and(|keys| {
        keys.0
            .iter()
            .all(|(presses, _)| presses.0.last().is_none_or(|press| press.end < Time::NEVER))
    });
    let endless = match emit.from.as_ref().and_then(|from| spec.layers[from.0].particles()) {
        Some(parent) => parent.population == Population::Lasting && layer.is_born_throughout(),
        None => lasts && !released,
    };
    if endless && emit.stop.is_none() {
        let fix = "give it `emit.stop`, or give `duration` in seconds";
        return node
            .nearest("emit")
            .at
            .mistake(format!("this emitter never stops, so \"auto\" has no end; {fix}"));
    }
    Ok(())
}

/// About how many of a layer's particles are alive at time 0.
fn born_at_start(layer: &Particles) -> f64 {
    let emit = &layer.emit;
    let at_start = emit.window().start == Time::ZERO
        && !emit.window().is_empty()
        && layer.life.span().0 > 0.0
        && emit.key.is_none()
        && emit.times.is_empty();
    let tried = emit.pool.or(emit.least_burst()).filter(|_| at_start).unwrap_or(0);
    (f64::from(tried) * f64::from(emit.chance)).min(emit.max_alive.map_or(f64::MAX, f64::from))
}

/// A lower bound on how many of a layer's particles are alive at once before `end`.
fn surely_alive(spec: &Spec, layer: &Particles, end: f64) -> f64 {
    let life = sure_life(layer);
    let cohort = cohort(spec, layer, life.min(end), end);
    let births = if cohort.first + cohort.spread <= end { cohort.births } else { 0.0 };
    // Births within one life of each other are alive together.
    let alive = births / (cohort.spread / life.max(1e-9)).ceil().max(1.0);
    layer.emit.max_alive.map_or(alive, |most| alive.min(most.into()))
}

/// How long each particle is certain to live.
fn sure_life(layer: &Particles) -> f64 {
    if layer.grow.is_some() || layer.can_be_killed() { 0.0 } else { layer.life.span().0 }
}

/// Births that are certain to come between `first` and `first + spread`.
#[derive(Default)]
struct Cohort {
    births: f64,
    first: f64,
    spread: f64,
}

/// The births of a layer, counting streams for up to `window` seconds.
fn cohort(spec: &Spec, layer: &Particles, window: f64, end: f64) -> Cohort {
    let emit = &layer.emit;
    if emit.chance < 1.0 {
        return Cohort::default();
    }
    let rate = emit.rate_span().0;
    let Some(LayerRef(parent_index)) = emit.from else {
        let first =
            emit.window().start.seconds() + emit.times.first().map_or(0.0, |time| time.seconds());
        let spread = window.min(end.min(emit.window().end.seconds()) - first).max(0.0);
        let repeats = emit.every.map_or(1.0, |every| (spread / every).floor().max(1.0));
        let bursts = f64::from(emit.pool.or(emit.least_burst()).unwrap_or(0)) * repeats;
        let copies = emit.copies.filter(|_| emit.generations > 0).map_or(0.0, |copies| {
            f64::from(copies) * (spread / emit.every.unwrap_or(1.0 / spec.tick_rate)).floor()
        });
        let streams = rate > 0.0 || repeats > 1.0 || copies > 0.0;
        let births =
            if emit.key.is_some() { 0.0 } else { bursts + copies + (rate * spread).floor() };
        return Cohort { births, first, spread: if streams { spread } else { 0.0 } };
    };
    let parent = spec.layers[parent_index].particles().expect("parents were checked first");
    if emit.window() != (Time::ZERO..Time::NEVER) || parent.emit.max_alive.is_some() {
        return Cohort::default();
    }
    // Half the time that is left goes to the parents' stream, so that the chain fits the clip.
    let parents =
        cohort(spec, parent, window.min((end - parent.life.span().1).max(0.0) / 2.0), end);
    let (shortest, longest) = (sure_life(parent), parent.life.span().1);
    let births = parents.births * emit.count.span().0.round();
    match emit.on {
        _ if emit.is_trail() => {
            let span = window.min(shortest).min(end - parents.first - parents.spread).max(0.0);
            Cohort {
                births: births * (rate * span).floor(),
                spread: parents.spread + span,
                ..parents
            }
        }
        Event::Birth => Cohort { births, ..parents },
        Event::Death => Cohort {
            births,
            first: parents.first + shortest,
            spread: parents.spread + longest - shortest,
        },
        Event::Collision => Cohort::default(),
    }
}
