//! Tracks: a point's path over time, and when keys are held. Recordings can stand in for both.

use super::{
    context::{Context, TrackRef},
    curve::{Animated, Ease, Keyframes, Stop},
    document::{Checked, Node},
    kind::{Bounds, Kind},
    read::{Named, Read},
    recording::Recording,
    value::{Random, Value},
};
use crate::base::{limits, math::Vec3, time::Time};
use std::{
    ops::Range,
    sync::{Arc, OnceLock},
};

table! {
    /// A track as it is written.
    pub struct TrackKeys {
        /// Where the point is over time.
        #[not_beside(file)]
        keyframes: Option<Keyframes<Vec3>>,
        /// A pointer recording, in place of keyframes.
        file: Option<Recording>,
        /// Where it is until a recording begins. The default is the first keyframe or row, or else
        /// the canvas centre.
        position: Option<Vec3>,
        /// What counts as the last move until there is one. See `push`.
        first_move: Vec3 = "[0, 0]",
        /// How often a second keyframes are polled for moves. In a recording each row is a move.
        #[not_beside(file)]
        poll_rate: f64 [0.001, 1000] = "60",
    }
}

/// A path, and the moves that make it up.
#[derive(Clone, Debug)]
pub struct Track {
    pub path: Value<Vec3>,
    moves: Arc<Moves>,
    first_move: Vec3,
    start: Vec3,
}

/// A path as it is polled. A long one has millions of polls, so their places are not kept.
#[derive(Debug)]
struct Moves {
    path: Animated<Vec3>,
    /// Polls a second. With none, each stop is a poll.
    rate: Option<f64>,
    /// The unbroken runs of polls that find it moved, listed when a layer first asks.
    runs: OnceLock<Vec<Range<u32>>>,
}

impl Moves {
    fn last_poll(&self) -> i64 {
        let last = self.path.stops.len() - 1;
        self.rate.map_or(last as i64, |rate| (self.path.stops[last].time * rate).ceil() as i64)
    }

    fn time(&self, poll: u32) -> Time {
        match self.rate {
            Some(rate) => Time::of_event(poll.into(), rate),
            None => Time::from_seconds(self.path.stops[poll as usize].time),
        }
    }

    fn place(&self, poll: u32) -> Vec3 {
        match self.rate {
            Some(rate) => self.path.at(f64::from(poll) / rate),
            None => self.path.stops[poll as usize].value,
        }
    }

    /// The displacement that a poll finds.
    fn step(&self, poll: u32) -> Vec3 {
        let before = poll.checked_sub(1).map_or(self.path.stops[0].value, |poll| self.place(poll));
        self.place(poll) - before
    }

    fn find_runs(&self) -> Vec<Range<u32>> {
        let mut runs: Vec<Range<u32>> = Vec::new();
        for poll in (0..=self.last_poll() as u32).filter(|&poll| self.step(poll) != Vec3::ZERO) {
            match runs.last_mut() {
                Some(run) if run.end == poll => run.end += 1,
                _ => runs.push(poll..poll + 1),
            }
        }
        runs
    }

    /// The displacement of the last move that went anywhere, up to `time`.
    fn last(&self, time: Time) -> Option<Vec3> {
        let runs = self.runs.get_or_init(|| self.find_runs());
        let begun = runs.partition_point(|run| self.time(run.start) <= time);
        let mut run = runs[..begun].last()?.clone();
        while run.len() > 1 {
            let middle = run.start.midpoint(run.end);
            run = if self.time(middle) <= time { middle..run.end } else { run.start..middle };
        }
        Some(self.step(run.start))
    }
}

impl Track {
    /// Whether its z is always 0.
    pub fn is_flat(&self) -> bool {
        self.moves.path.stops.iter().all(|stop| stop.value.z == 0.0)
    }

    pub fn last_move(&self, time: Time) -> Vec3 {
        self.moves.last(time).unwrap_or(self.first_move)
    }

    /// This track with its path replaced by a recording's rows.
    pub(super) fn replay(&self, rows: &[(f64, Vec3)]) -> Self {
        let mut stops: Vec<_> =
            rows.iter().map(|&(time, at)| Stop { time, value: at, ease: Ease::Linear }).collect();
        // A row at time 0 says where the pointer begins; a later first row is a jump to there.
        if stops.first().is_none_or(|first| first.time > 0.0) {
            stops.iter_mut().take(1).for_each(|first| first.ease = Ease::Step);
            stops.insert(0, Stop { time: 0.0, value: self.start, ease: Ease::Linear });
        }
        Self::new(
            Animated { stops: stops.into(), bounds: Bounds::ANY },
            None,
            self.first_move,
            self.start,
        )
    }

    fn new(path: Animated<Vec3>, rate: Option<f64>, first_move: Vec3, start: Vec3) -> Self {
        let stops = path.stops.iter().map(|&Stop { time, value, ease }| Stop {
            time,
            value: Random::Constant(value),
            ease,
        });
        Self {
            path: Animated { stops: stops.collect(), bounds: path.bounds },
            moves: Arc::new(Moves { path, rate, runs: OnceLock::new() }),
            first_move,
            start,
        }
    }
}

impl Read for Track {
    fn read(node: &Node, bounds: Bounds, context: &mut Context) -> Checked<Self> {
        let keys = TrackKeys::read(node, bounds, context)?;
        let rows = match &keys.file {
            None => None,
            Some(Recording::Pointer(rows)) => Some(rows),
            Some(_) => {
                return node
                    .nearest("file")
                    .at
                    .mistake("this is a recording of keys; a track needs the columns time,x,y");
            }
        };
        let first = keys
            .keyframes
            .as_ref()
            .map(|path| path.0.stops[0].value)
            .or(rows.and_then(|rows| Some(rows.first()?.1)));
        let start = keys.position.or(first).unwrap_or(context.canvas * 0.5);
        let path = keys.keyframes.map_or(Animated::constant(start), |keyframes| keyframes.0);
        let track = Self::new(path, Some(keys.poll_rate), keys.first_move, start);
        if track.moves.last_poll() > limits::POLLS {
            let most = limits::POLLS;
            return node.at.mistake(format!(
                "this track has more polls than the limit of {most}; lower `poll_rate`"
            ));
        }
        Ok(rows.map_or(track.clone(), |rows| track.replay(rows)))
    }

    fn kind(bounds: Bounds) -> Kind {
        TrackKeys::kind(bounds)
    }
}

table! {
    /// A position that follows a track.
    pub struct Follow {
        /// The track to follow.
        track: TrackRef,
    }
}

/// A place that may be random, keyframed, or `{ track = "name" }`.
#[derive(Clone, Debug)]
pub struct Position {
    pub path: Value<Vec3>,
    pub track: Option<Track>,
}

impl Position {
    pub fn fixed(at: Vec3) -> Self {
        Self { path: Animated::constant(Random::Constant(at)), track: None }
    }

    pub fn velocity(&self, seconds: f64) -> Vec3 {
        Self::pace(seconds, |seconds| self.path.middle(seconds))
    }

    /// The velocity of `place` over the millisecond up to `seconds`, or from then at the very start.
    pub(super) fn pace(seconds: f64, place: impl Fn(f64) -> Vec3) -> Vec3 {
        const SPAN: f64 = 1e-3;
        let from = (seconds - SPAN).max(0.0);
        (place(from + SPAN) - place(from)) * (1.0 / SPAN) as f32
    }
}

impl Read for Position {
    fn read(node: &Node, bounds: Bounds, context: &mut Context) -> Checked<Self> {
        if !node.has("track") {
            return Ok(Self { path: Read::read(node, bounds, context)?, track: None });
        }
        let TrackRef(track) = Follow::read(node, bounds, context)?.track;
        Ok(Self { path: track.path.clone(), track: Some(track) })
    }

    fn kind(bounds: Bounds) -> Kind {
        Value::<Vec3>::kind(bounds).or_also("track", Follow::kind(bounds))
    }

    /// A key that is left out stands at the canvas centre, which its table fills in.
    fn absent() -> Option<Self> {
        Some(Self::fixed(Vec3::ZERO))
    }
}

/// The spans of time for which a key is held, in order and apart.
#[derive(Clone, Debug, Default)]
pub struct Presses(pub Arc<[Range<Time>]>);

impl Presses {
    /// For how much of `span` the key is held.
    pub fn held(&self, span: &Range<Time>) -> Time {
        let first = self.0.partition_point(|press| press.end <= span.start);
        let inside = self.0[first..].iter().take_while(|press| press.start < span.end);
        inside.fold(Time::ZERO, |sum, press| {
            sum + (press.end.min(span.end) - press.start.max(span.start))
        })
    }
}

impl Read for Presses {
    fn read(node: &Node, bounds: Bounds, context: &mut Context) -> Checked<Self> {
        if node.formula().is_some()
            || node.items().first().is_some_and(|item| item.number().is_some())
        {
            return node.is_not("a list of [press, release] times, such as [[0.5, 1.5]]");
        }
        let pairs: Vec<[Time; 2]> = Read::read(node, bounds, context)?;
        let mut released = Time::ZERO;
        for (&[press, release], item) in pairs.iter().zip(node.items()) {
            if press < released || release < press {
                return item.at.mistake(
                    "each press must come before its release, and after the release before it",
                );
            }
            released = release;
        }
        Ok(Self(pairs.iter().map(|&[press, release]| press..release).collect()))
    }

    fn kind(bounds: Bounds) -> Kind {
        Vec::<[Time; 2]>::kind(bounds).called("list of [press, release] seconds")
    }
}

/// The name of the track that `--input` replaces when a scene has several.
const POINTER: &str = "pointer";

/// The scene's tracks. Reading them applies pointer recordings and makes the names known.
#[derive(Clone, Debug)]
pub struct Tracks(pub Arc<[Track]>);

impl Read for Tracks {
    fn read(node: &Node, bounds: Bounds, context: &mut Context) -> Checked<Self> {
        let mut tracks: Named<Track> = Read::read(node, bounds, context)?;
        let lone = tracks.0.len() == 1;
        for input in &context.source.inputs {
            let Recording::Pointer(rows) = &input.recording else { continue };
            let Some((_, track)) = tracks.0.iter_mut().find(|(name, _)| lone || *name == POINTER)
            else {
                return node.at.mistake(format!(
                    "{} is a pointer recording, and the scene has no track for it to replace; add \
                     [track.{POINTER}] and give a layer position = {{ track = \"{POINTER}\" }}",
                    input.path.display()
                ));
            };
            *track = track.replay(rows);
        }
        context.tracks = tracks;
        Ok(Self(context.tracks.0.values().cloned().collect()))
    }

    fn kind(bounds: Bounds) -> Kind {
        Named::<Track>::kind(bounds)
    }
}

/// The scene's keys. Reading them applies key recordings and makes the names known.
#[derive(Clone, Debug)]
pub struct KeyTracks {
    /// Keys in a recording that the scene does not have.
    pub unused: Vec<String>,
}

impl Read for KeyTracks {
    fn read(node: &Node, bounds: Bounds, context: &mut Context) -> Checked<Self> {
        let mut keys: Named<Presses> = Read::read(node, bounds, context)?;
        let mut unused = Vec::new();
        for input in &context.source.inputs {
            let Recording::Keys(recorded) = &input.recording else { continue };
            if keys.0.is_empty() {
                return node.at.mistake(format!(
                    "{} is a recording of keys, and the scene has no [keys] for it to replace",
                    input.path.display()
                ));
            }
            let mut recorded = recorded.clone();
            for (name, presses) in &mut keys.0 {
                *presses = recorded.remove(&Recording::key_name(name)).unwrap_or_default();
            }
            unused.extend(recorded.into_keys());
        }
        context.keys = keys;
        Ok(Self { unused })
    }

    fn kind(bounds: Bounds) -> Kind {
        Named::<Presses>::kind(bounds)
    }
}
