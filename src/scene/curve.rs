//! Values that change: keyframes over scene time, and curves over a particle's life.

use super::{
    context::Context,
    document::{Checked, Data, Node},
    kind::{Bounds, Key, Kind, KindOf},
    read::{Keys, Read, Table},
    value::{Mix, form_key},
};
use crate::base::limits;
use std::sync::Arc;

pub use crate::formula::Ease;

words!(impl Ease {
    /// At an even pace.
    Linear = "linear",
    /// Starting slowly (quadratic).
    In = "in",
    /// Ending slowly (quadratic).
    Out = "out",
    /// Starting and ending slowly (smoothstep).
    InOut = "in_out",
    /// Starting very slowly.
    InCubic = "in_cubic",
    /// Ending very slowly.
    OutCubic = "out_cubic",
    /// Holding the value before, then jumping.
    Step = "step",
    /// Drawing back by a tenth first.
    InBack = "in_back",
    /// Overshooting by a tenth, then settling.
    OutBack = "out_back",
    /// Drawing back first, and overshooting at the end.
    InOutBack = "in_out_back",
    /// Swinging ever wider, then leaping.
    InElastic = "in_elastic",
    /// Overshooting, and swinging to rest like a spring.
    OutElastic = "out_elastic",
    /// Swinging at both ends.
    InOutElastic = "in_out_elastic",
    /// Bouncing ever higher.
    InBounce = "in_bounce",
    /// Bouncing to rest like a dropped ball.
    OutBounce = "out_bounce",
    /// Bouncing at both ends.
    InOutBounce = "in_out_bounce",
});

#[derive(Clone, Debug)]
pub struct Stop<T> {
    pub time: f64,
    pub value: T,
    pub ease: Ease,
}

/// A value over time, which holds before its first stop and after its last. Never empty.
#[derive(Clone, Debug)]
pub struct Animated<T> {
    pub stops: Arc<[Stop<T>]>,
    /// The key's, to which an ease that overshoots is held.
    pub bounds: Bounds,
}

impl<T> Animated<T> {
    pub fn constant(value: T) -> Self {
        Self {
            stops: Arc::new([Stop { time: 0.0, value, ease: Ease::Linear }]),
            bounds: Bounds::ANY,
        }
    }

    /// The one value, if it never changes.
    pub fn steady(&self) -> Option<&T> {
        if let [only] = &*self.stops { Some(&only.value) } else { None }
    }

    /// Mixes what `get` makes of the stops on each side of `time`.
    pub fn blend<U: Mix>(&self, time: f64, get: impl Fn(&T) -> U) -> U {
        let next = self.stops.partition_point(|stop| stop.time <= time);
        let from = &self.stops[next.saturating_sub(1)];
        match self.stops.get(next) {
            Some(to) if next > 0 => {
                let share = to.ease.apply(((time - from.time) / (to.time - from.time)) as f32);
                let mixed = get(&from.value).mix(get(&to.value), share);
                if to.ease.overshoots() { mixed.held(self.bounds) } else { mixed }
            }
            _ => get(&from.value),
        }
    }

    /// The least and the greatest value that it can take, from those of each stop.
    pub fn span_by(&self, of_stop: impl Fn(&T) -> (f64, f64)) -> (f64, f64) {
        let mut span = of_stop(&self.stops[0].value);
        for pair in self.stops.windows(2) {
            let (from, to) = (of_stop(&pair[0].value), of_stop(&pair[1].value));
            span = (span.0.min(to.0), span.1.max(to.1));
            let (below, above) = pair[1].ease.reach();
            for share in [below, above].into_iter().filter(|_| pair[1].ease.overshoots()) {
                for (from, to) in [(from.0, to.0), (from.0, to.1), (from.1, to.0), (from.1, to.1)] {
                    let reached = from.mix(to, share).held(self.bounds);
                    span = (span.0.min(reached), span.1.max(reached));
                }
            }
        }
        span
    }
}

impl<T: Mix> Animated<T> {
    pub fn at(&self, time: f64) -> T {
        self.blend(time, |value| *value)
    }
}

fn stop_keys(value: KindOf, bounds: Bounds) -> Vec<Key> {
    let time = "Seconds of scene time for a keyframe; from 0 to 1 for a curve.";
    vec![
        form_key("time", time, Kind::Number(Bounds(0.0, limits::SECONDS))),
        form_key("value", "The value then.", value(bounds)),
        form_key("ease", "How the value travels here from the stop before.", Ease::kind(bounds)),
    ]
}

impl<T: Read> Keys for Stop<T> {
    fn take(table: &mut Table, context: &mut Context) -> Checked<Self> {
        let bounds = context.bounds;
        Ok(Self {
            time: table.take("time", Bounds(0.0, limits::SECONDS), None, context)?,
            value: table.take("value", bounds, None, context)?,
            ease: table.take("ease", bounds, Some("\"linear\""), context)?,
        })
    }

    fn keys() -> Vec<Key> {
        stop_keys(T::kind, Bounds::ANY)
    }
}

/// A list of `{ time, value, ease }`, in order of time.
#[derive(Clone, Debug)]
pub struct Keyframes<T>(pub Animated<T>);

fn keyframes_kind(value: KindOf, bounds: Bounds) -> Kind {
    Kind::list(Kind::Table(stop_keys(value, bounds))).called("keyframes")
}

/// The items of a list of stops, with an `example` to end the message that refuses it.
fn stops_in<'a>(node: &'a Node, most: usize, example: &str) -> Checked<&'a [Node]> {
    if !(1..=most).contains(&node.items().len()) {
        return node.is_not(&format!("a list of 1 to {most} stops{example}"));
    }
    Ok(node.items())
}

impl<T: Read> Read for Keyframes<T> {
    #[inline(never)]
    fn read(node: &Node, bounds: Bounds, context: &mut Context) -> Checked<Self> {
        let mut stops: Vec<Stop<T>> = Vec::new();
        for item in stops_in(node, limits::STOPS, " like { time = 0, value = 1 }")? {
            context.bounds = bounds;
            let stop: Stop<T> = Table::read(item, context)?;
            if stops.last().is_some_and(|last| last.time > stop.time) {
                return item
                    .nearest("time")
                    .at
                    .mistake("this time is before the one above; put the stops in order");
            }
            stops.push(stop);
        }
        Ok(Self(Animated { stops: stops.into(), bounds: T::bounds(bounds) }))
    }

    fn kind(bounds: Bounds) -> Kind {
        keyframes_kind(T::kind, bounds)
    }
}

/// The list of stops, if `node` is `{ keyframes }`.
fn keyframes_in(node: &Node) -> Checked<Option<&Node>> {
    let Some(keyframes) = node.get("keyframes") else {
        if node.items().first().is_some_and(|stop| stop.has("time")) {
            return node
                .at
                .mistake("write keyframes as { keyframes = [{ time = 0, value = … }, …] }");
        }
        return Ok(None);
    };
    match node.entries().iter().find(|entry| entry.key != "keyframes") {
        Some(extra) => {
            extra.at.mistake(format!("`{}` has no effect beside `keyframes`", extra.key))
        }
        None => Ok(Some(keyframes)),
    }
}

#[inline(never)]
fn animated_kind(value: KindOf, bounds: Bounds) -> Kind {
    let key = form_key("keyframes", "The value over scene time.", keyframes_kind(value, bounds));
    value(bounds).or_also("keyframes", Kind::Table(vec![key]))
}

impl<T: Read> Read for Animated<T> {
    #[inline(never)]
    fn read(node: &Node, bounds: Bounds, context: &mut Context) -> Checked<Self> {
        match keyframes_in(node)? {
            Some(keyframes) => Ok(Keyframes::read(keyframes, bounds, context)?.0),
            None => T::read(node, bounds, context).map(Self::constant),
        }
    }

    fn kind(bounds: Bounds) -> Kind {
        animated_kind(T::kind, bounds)
    }
}

/// A value over a span from 0 to 1, such as a life: evenly spaced stops, or stops with times.
#[derive(Clone, Debug)]
pub struct Curve<T>(pub Animated<T>);

impl<T: Read> Read for Curve<T> {
    #[inline(never)]
    fn read(node: &Node, bounds: Bounds, context: &mut Context) -> Checked<Self> {
        if node.formula().is_some() {
            return Ok(Self(Animated::constant(T::read(node, bounds, context)?)));
        }
        let items = stops_in(node, limits::CURVE_STOPS, ", such as [1, 0]")?;
        if let Data::Table(_) = items[0].data {
            let Keyframes(curve) = Keyframes::read(node, bounds, context)?;
            return match curve.stops.iter().position(|stop| stop.time > 1.0) {
                Some(late) => items[late].nearest("time").is_not("a curve's time, from 0 to 1"),
                None => Ok(Self(curve)),
            };
        }
        let last = (items.len() - 1).max(1) as f64;
        let stops = items.iter().enumerate().map(|(index, item)| {
            let value = T::read(item, bounds, context)?;
            Ok(Stop { time: index as f64 / last, value, ease: Ease::Linear })
        });
        Ok(Self(Animated { stops: stops.collect::<Checked<_>>()?, bounds: T::bounds(bounds) }))
    }

    fn kind(bounds: Bounds) -> Kind {
        let label = format!("curve of {}", T::kind(bounds).label());
        Kind::Either(vec![Kind::list(T::kind(bounds)), Keyframes::<T>::kind(bounds)]).called(label)
    }
}
