//! Values over a particle's life, with their easing, into a scene's curves.

use super::json::Json;
use crate::{
    Result,
    base::limits,
    import::{
        span::Span,
        value::{Keys, Value},
    },
};

/// A colour's channels, or one number three times.
pub type Level = [f64; 3];

/// Points at which an eased curve is worked out, before most are dropped again.
const SAMPLES: u32 = 240;
/// Numbers of those between evenly spaced stops, from the fewest stops to the most.
const EVEN_GAPS: [usize; 15] = [240, 120, 80, 60, 48, 40, 30, 24, 20, 16, 12, 10, 8, 6, 5];
/// How far a simplified curve may stray, as a share of its greatest value. A number must be close
/// enough that the faint end of a fade is right; a colour has only 8 bits.
const NUMBER_TOLERANCE: f64 = 0.0005;
const COLOR_TOLERANCE: f64 = 0.003;

/// Equally wide quadratic Bézier pieces: start, control point, end.
#[derive(Clone, Default)]
pub struct Ease(Vec<[f64; 3]>);

impl Ease {
    pub fn read(json: &Json) -> Result<Self> {
        if json.is_given() && !json.is_list() {
            json.ignore();
            json.warn("is not a list of segments, and is left out");
        }
        let piece = |piece: &Json| {
            Ok([piece.get("s").number()?, piece.get("cp").number()?, piece.get("e").number()?])
        };
        json.items().iter().map(piece).collect::<Result<_>>().map(Self)
    }

    fn apply(&self, time: f64) -> f64 {
        let Some(last) = self.0.len().checked_sub(1) else { return time };
        let along = time * self.0.len() as f64;
        let index = (along as usize).min(last);
        let (t, [start, control, end]) = (along - index as f64, self.0[index]);
        start + t * (2.0 * (1.0 - t) * (control - start) + t * (end - start))
    }
}

#[derive(Clone)]
pub struct Curve {
    /// In order of time, and never empty.
    stops: Vec<(f64, Level)>,
    is_stepped: bool,
    ease: Ease,
}

pub fn read_number(json: &Json) -> Result<Level> {
    json.number().map(|number| [number; 3])
}

/// Hex with `#`, `0x` or no prefix. Of eight digits the first two are an alpha that is not used.
pub fn read_color(json: &Json) -> Result<Level> {
    let text = json.text().unwrap_or_default().trim();
    let digits = text.strip_prefix('#').or(text.strip_prefix("0x")).unwrap_or(text);
    let value = u32::from_str_radix(digits, 16).ok().filter(|_| matches!(digits.len(), 6 | 8));
    let value = value.ok_or_else(|| json.should_be("a colour, such as \"ff8800\""))?;
    Ok([16, 8, 0].map(|shift| f64::from(value >> shift & 255) / 255.0))
}

impl Curve {
    pub fn constant(value: Level) -> Self {
        Self { stops: vec![(0.0, value)], is_stepped: false, ease: Ease::default() }
    }

    /// From `{ start, end }` or `{ list }`.
    pub fn read(json: &Json, value: fn(&Json) -> Result<Level>) -> Result<Self> {
        let list = json.get("list");
        if !list.is_given() {
            let stops = vec![(0.0, value(&json.get("start"))?), (1.0, value(&json.get("end"))?)];
            return Ok(Self { stops, is_stepped: false, ease: Ease::default() });
        }
        let stop = |stop: &Json| Ok((stop.at("time")?.max(0.0), value(&stop.get("value"))?));
        let mut stops = list.items().iter().map(stop).collect::<Result<Vec<_>>>()?;
        sort_by_time(&mut stops);
        let mut is_stepped = json.get("isStepped").flag();
        match stops[..] {
            [] => return Err(list.should_be("a list of times and values")),
            // The runtime's short cut, which looks at nothing else.
            [(_, first), (time, second), ..] if time >= 1.0 => {
                (stops, is_stepped) = (vec![(0.0, first), (1.0, second)], false);
            }
            _ => {}
        }
        Ok(Self { stops, is_stepped, ease: Ease::read(&json.get("ease"))? })
    }

    pub fn first(&self) -> f64 {
        self.stops[0].1[0]
    }

    /// Its value if it never changes.
    pub fn steady(&self) -> Option<Level> {
        let first = self.stops[0].1;
        self.stops.iter().all(|stop| stop.1 == first).then_some(first)
    }

    /// The greatest size of any stop.
    pub fn peak(&self) -> f64 {
        self.stops.iter().flat_map(|stop| stop.1).fold(0.0, |peak, value| value.abs().max(peak))
    }

    /// From the least to the greatest of its numbers.
    pub fn span(&self) -> Span {
        let numbers = || self.stops.iter().map(|stop| stop.1[0]);
        Span::between(numbers().fold(f64::MAX, f64::min), numbers().fold(f64::MIN, f64::max))
    }

    fn at(&self, time: f64) -> Level {
        let next = self.stops.partition_point(|stop| stop.0 <= time);
        // A plain line runs on past its ends, where an ease that overshoots takes it.
        let next = if self.is_plain() { 1 } else { next };
        match self.stops.get(next) {
            Some(&to) if next > 0 && !self.is_stepped => between(self.stops[next - 1], to, time),
            _ => self.stops[next.saturating_sub(1)].1,
        }
    }

    fn is_plain(&self) -> bool {
        matches!(self.stops[..], [(0.0, _), (1.0, _)])
    }

    /// The stops from 0 to 1 of the curve as the emitter's `ease` and its own bend it.
    fn baked(&self, ease: &Ease, tolerance: f64) -> Vec<(f64, Level)> {
        if ease.0.is_empty() && self.ease.0.is_empty() && self.stops.len() < limits::CURVE_STOPS {
            let mut stops: Vec<_> =
                self.stops.iter().copied().filter(|stop| stop.0 <= 1.0).collect();
            stops.extend((stops.len() < self.stops.len()).then(|| (1.0, self.at(1.0))));
            return stops;
        }
        let times = (0..=SAMPLES).map(|index| f64::from(index) / f64::from(SAMPLES));
        let mut samples: Vec<_> =
            times.map(|time| (time, self.at(self.ease.apply(ease.apply(time))))).collect();
        if self.is_stepped {
            samples.dedup_by_key(|sample| sample.1);
            return samples;
        }
        let tolerance = tolerance * self.peak();
        // Evenly spaced stops need no times, so a smooth curve then fits on a line or two.
        let fits = |gap: &usize| {
            let mut lines = samples.windows(gap + 1).step_by(*gap);
            lines.all(|line| (0..*gap).all(|index| stray(line, index) <= tolerance))
        };
        if let Some(gap) = EVEN_GAPS.into_iter().find(fits) {
            return samples.into_iter().step_by(gap).collect();
        }
        let mut kept = vec![samples[0]];
        simplify(&samples, tolerance, &mut kept);
        kept
    }

    /// As a scene's curve of what `change` makes of each number.
    pub fn numbers(&self, ease: &Ease, change: impl Fn(f64) -> f64) -> Value {
        self.written_numbers(self.baked(ease, NUMBER_TOLERANCE), change)
    }

    /// As a scene's curve of its size without its sign, which touches 0 where the sign changes.
    pub fn magnitudes(&self, ease: &Ease) -> Value {
        let mut stops = self.baked(ease, NUMBER_TOLERANCE);
        if self.span().has_both_signs() && !self.is_stepped {
            let crossings = stops.windows(2).filter_map(|pair| {
                let [(start, [from, ..]), (end, [to, ..])] = [pair[0], pair[1]];
                (from * to < 0.0).then(|| (start + (end - start) * from / (from - to), [0.0; 3]))
            });
            let room = limits::CURVE_STOPS.saturating_sub(stops.len());
            stops.extend(crossings.take(room).collect::<Vec<_>>());
            sort_by_time(&mut stops);
        }
        self.written_numbers(stops, |value| value.abs().min(1e4))
    }

    fn written_numbers(&self, stops: Vec<(f64, Level)>, change: impl Fn(f64) -> f64) -> Value {
        self.written(stops, |[value, ..]| Value::from((change(value) * 1e4).round() / 1e4))
    }

    pub fn colors(&self, ease: &Ease) -> Value {
        self.written(self.baked(ease, COLOR_TOLERANCE), |[r, g, b]| Value::color([r, g, b, 1.0]))
    }

    fn written(&self, stops: Vec<(f64, Level)>, write: impl Fn(Level) -> Value) -> Value {
        let last = (stops.len() - 1).max(1) as f64;
        let is_even =
            (0..).zip(&stops).all(|(index, stop)| (stop.0 - f64::from(index) / last).abs() < 1e-9);
        let stop = |(time, level): (f64, Level)| {
            if is_even && !self.is_stepped {
                return write(level);
            }
            let stop = Keys::default().with("time", (time * 1e4).round() / 1e4);
            let stop = stop.with("value", write(level));
            Value::from(if self.is_stepped { stop.with("ease", "step") } else { stop })
        };
        Value::list(stops.into_iter().map(stop))
    }
}

fn sort_by_time(stops: &mut [(f64, Level)]) {
    stops.sort_by(|a, b| a.0.total_cmp(&b.0));
}

fn between(from: (f64, Level), to: (f64, Level), time: f64) -> Level {
    let share = (time - from.0) / (to.0 - from.0);
    std::array::from_fn(|part| from.1[part] + (to.1[part] - from.1[part]) * share)
}

/// How far one of the samples is from the straight line between the first and the last.
fn stray(samples: &[(f64, Level)], index: usize) -> f64 {
    let (time, value) = samples[index];
    let line = between(samples[0], samples[samples.len() - 1], time);
    (0..3).map(|part| (line[part] - value[part]).abs()).fold(0.0, f64::max)
}

/// Adds to `kept` the samples after the first that straight lines cannot do without.
fn simplify(samples: &[(f64, Level)], tolerance: f64, kept: &mut Vec<(f64, Level)>) {
    let stray = |index| stray(samples, index);
    match (1..samples.len() - 1).max_by(|&a, &b| stray(a).total_cmp(&stray(b))) {
        Some(worst) if stray(worst) > tolerance => {
            simplify(&samples[..=worst], tolerance, kept);
            simplify(&samples[worst..], tolerance, kept);
        }
        _ => kept.extend(samples.last()),
    }
}
