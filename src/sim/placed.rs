//! The colliders as they stand and move during one tick, for particles and solvers alike.
//!
//! A collider's position and rotation are read at the ends of each tick, and change evenly between
//! them. Its shape never changes, so every question is put in its own frame.

use super::{
    solid::{Barrier, Outline, Solid},
    sweep::{Contact, Sweep},
};
use crate::{
    base::{
        math::{Vec3, larger, lerp, turns, vec3},
        polygon::{Extent, Gap},
        time::Time,
    },
    plan::Plan,
    scene::{SceneNames, collider::Shape},
};
use std::{
    ops::{Index, Range},
    sync::Arc,
};

/// All of the scene's colliders, by their indices.
#[derive(Clone)]
pub struct Placements {
    all: Vec<Placed>,
    names: SceneNames,
}

impl Placements {
    pub fn new(plan: &Plan, span: &Range<Time>) -> Self {
        let solids = plan.colliders.iter().map(|it| Arc::new(Solid::new(it.clone(), Vec3::ZERO)));
        let all = solids.map(|solid| Placed::new(solid, &plan.names, span, None)).collect();
        Self { all, names: plan.names.clone() }
    }

    /// Takes the paths of colliders that are otherwise the same, from the next tick on.
    pub fn follow(&mut self, plan: &Plan) {
        self.names = plan.names.clone();
        for (placed, collider) in self.all.iter_mut().zip(&plan.colliders) {
            placed.can_move |= collider.can_move();
            if placed.can_move {
                placed.solid = Arc::new(Solid::new(collider.clone(), Vec3::ZERO));
            }
        }
    }

    /// Moves on to the next tick.
    pub fn advance(&mut self, span: &Range<Time>) {
        for placed in self.all.iter_mut().filter(|placed| placed.can_move) {
            *placed = Placed::new(placed.solid.clone(), &self.names, span, Some(placed));
        }
    }
}

impl Index<usize> for Placements {
    type Output = Placed;

    fn index(&self, index: usize) -> &Placed {
        &self.all[index]
    }
}

#[derive(Clone, Copy, PartialEq)]
struct Pose {
    position: Vec3,
    degrees: f32,
    /// Where its own x axis points.
    heading: Vec3,
}

impl Pose {
    fn new(position: Vec3, degrees: f32) -> Self {
        Self { position, degrees, heading: Vec3::heading(turns(degrees)) }
    }
}

/// How fast a collider moves.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Rate {
    pub velocity: Vec3,
    /// Radians a second.
    pub spin: f32,
}

impl Rate {
    /// The velocity at `arm` from its position.
    pub fn at(self, arm: Vec3) -> Vec3 {
        self.velocity + arm.perpendicular() * self.spin
    }
}

/// A collider during one tick.
#[derive(Clone)]
pub struct Placed {
    solid: Arc<Solid>,
    can_move: bool,
    /// As the tick before left it. That differs from `start` after a jump.
    before: Pose,
    start: Pose,
    end: Pose,
    pub rate: Rate,
    pub rate_before: Rate,
    /// The tick's length.
    pub seconds: f32,
    /// Bounds that hold all of its surface throughout the tick.
    pub(super) reach: Outline,
}

impl Placed {
    fn new(solid: Arc<Solid>, names: &SceneNames, span: &Range<Time>, last: Option<&Self>) -> Self {
        let (collider, seconds) = (&solid.collider, (span.end - span.start).seconds_f32());
        let now = |time: Time| names.in_period(time.seconds());
        let [from, to] = ends(span, &|time| collider.position.at(now(time)));
        let [first, second] = ends(span, &|time| vec3(collider.rotation.at(now(time)), 0.0, 0.0));
        let (start, end) = (Pose::new(from, first.x), Pose::new(to, second.x));
        let spin = (end.degrees - start.degrees).to_radians() / seconds;
        let rate = Rate { velocity: (to - from) * (1.0 / seconds), spin };
        let (before, rate_before) = last.map_or((start, rate), |last| (last.end, last.rate));
        let (can_move, far) = (collider.can_move(), vec3(1e18, 1e18, 0.0));
        let reach = Outline::Bounds(-far, far);
        let mut placed =
            Self { solid, can_move, before, start, end, rate, rate_before, seconds, reach };
        if let Some((first, last)) = placed.at(0.0).extent().zip(placed.at(1.0).extent()) {
            // No point of it strays further from its ends than it travels round its position.
            let arms = first.corners().map(|corner| (corner - from).flat().length());
            let swing = arms.into_iter().fold(0.0, larger) * (spin * seconds).abs().min(2.0);
            let Extent { least, most } = first.with(last).grown(swing);
            placed.reach = Outline::Bounds(least, most);
        }
        placed
    }

    /// Whether it moves at any time.
    pub fn can_move(&self) -> bool {
        self.can_move
    }

    /// Whether it moves in this tick.
    pub fn is_moving(&self) -> bool {
        self.start != self.end
    }

    pub fn has_jumped(&self) -> bool {
        self.before != self.start
    }

    /// Whether it is anywhere but where the tick before left it.
    pub fn has_changed(&self) -> bool {
        self.is_moving() || self.has_jumped()
    }

    /// Where a point that was fixed to it at the end of the last tick is at the start of this one.
    pub fn after_jump(&self, point: Vec3) -> Vec3 {
        match self.has_jumped() {
            true => self.posed(self.start).to_scene(self.posed(self.before).to_own(point)),
            false => point,
        }
    }

    /// As it is at a share of the tick.
    pub fn at(&self, share: f32) -> Posed<'_> {
        let (start, end) = (self.start, self.end);
        self.posed(match share {
            _ if share >= 1.0 => end,
            _ if share > 0.0 && self.is_moving() => Pose::new(
                start.position + (end.position - start.position) * share,
                lerp(start.degrees, end.degrees, share),
            ),
            _ => start,
        })
    }

    pub fn before_end(&self, seconds: f32) -> Posed<'_> {
        self.at(1.0 - seconds / self.seconds)
    }

    fn posed(&self, Pose { position, heading, .. }: Pose) -> Posed<'_> {
        Posed { placed: self, position, heading }
    }

    /// For moves that take the last `seconds` of the tick.
    pub(super) fn passage(&self, seconds: f32) -> Passage<'_> {
        self.during(1.0 - seconds / self.seconds..1.0)
    }

    /// A ball's move `by` between two shares of the tick, ended on the surface if it meets it.
    pub fn cut_short(&self, from: Vec3, by: Vec3, radius: f32, shares: Range<f32>) -> Vec3 {
        let passage = self.during(shares.clone());
        passage.first_contact(Sweep { from, by, radius }).map_or(by, |contact| {
            let then = self.at(lerp(shares.start, shares.end, contact.share));
            passage.to.to_scene(then.to_own(contact.position)) - from
        })
    }

    /// For moves between two shares of the tick.
    fn during(&self, shares: Range<f32>) -> Passage<'_> {
        Passage { from: self.at(shares.start), to: self.at(shares.end), shares }
    }
}

/// A value at the two ends of a span. A jump within the span counts as made before it, so that it
/// has no speed.
fn ends(span: &Range<Time>, value: &dyn Fn(Time) -> Vec3) -> [Vec3; 2] {
    let (start, end) = (value(span.start), value(span.end));
    let (mut early, mut late) = ((span.start, start), (span.end, end));
    // A jump is a change that stays as large in an ever shorter time.
    while (late.1 - early.1).length() > 0.6 * (end - start).length() {
        let middle = early.0 + Time((late.0 - early.0).0 / 2);
        if middle == early.0 {
            return [late.1 + (start - early.1), end];
        }
        let middle = (middle, value(middle));
        match (middle.1 - early.1).length() > (late.1 - middle.1).length() {
            true => late = middle,
            false => early = middle,
        }
    }
    [start, end]
}

/// How a point stands to a collider's surface.
#[derive(Clone, Copy, Debug)]
pub struct Surface {
    /// Negative inside the solid.
    pub distance: f32,
    /// The way out of the solid.
    pub normal: Vec3,
    /// That of the collider's material, if it reached to the point.
    pub velocity: Vec3,
}

/// A collider at one moment.
#[derive(Clone, Copy)]
pub struct Posed<'a> {
    placed: &'a Placed,
    pub position: Vec3,
    heading: Vec3,
}

impl Posed<'_> {
    /// A direction of its own frame, in the scene.
    pub fn turned(self, direction: Vec3) -> Vec3 {
        direction.turned(self.heading)
    }

    pub fn unturned(self, direction: Vec3) -> Vec3 {
        direction.turned(vec3(self.heading.x, -self.heading.y, 0.0))
    }

    pub fn to_own(self, point: Vec3) -> Vec3 {
        self.unturned(point - self.position)
    }

    pub fn to_scene(self, point: Vec3) -> Vec3 {
        self.position + self.turned(point)
    }

    pub fn velocity(self, point: Vec3) -> Vec3 {
        self.placed.rate.at(point - self.position)
    }

    /// The nearest surface, however far that is.
    pub fn surface(self, point: Vec3) -> Surface {
        self.seen_from(point, self.placed.solid.gap(self.to_own(point)))
    }

    /// Visits each face and each corner that faces `point` from within `reach`.
    pub fn each_surface_within(self, point: Vec3, reach: f32, visit: &mut dyn FnMut(Surface)) {
        let visit = &mut |gap| visit(self.seen_from(point, gap));
        self.placed.solid.each_gap_within(self.to_own(point), reach, visit);
    }

    fn seen_from(self, point: Vec3, Gap { distance, normal }: Gap) -> Surface {
        Surface { distance, normal: self.turned(normal), velocity: self.velocity(point) }
    }

    /// What holds all of its surface, unless that is endless.
    pub fn extent(self) -> Option<Extent> {
        let Outline::Bounds(least, most) = self.placed.solid.outline() else { return None };
        let corners = Extent { least, most }.corners().map(|it| Extent::of(self.to_scene(it)));
        corners.into_iter().reduce(Extent::with)
    }
}

/// A collider during a move, which is taken to be straight in the collider's own frame.
pub(super) struct Passage<'a> {
    from: Posed<'a>,
    to: Posed<'a>,
    shares: Range<f32>,
}

impl Barrier for Passage<'_> {
    fn first_contact(&self, sweep: Sweep) -> Option<Contact> {
        let (placed, mut from) = (self.from.placed, self.from.to_own(sweep.from));
        let by = match placed.is_moving() {
            true => self.to.to_own(sweep.from + sweep.by) - from,
            false => self.from.unturned(sweep.by),
        };
        // What a target has caught is free to leave only from exactly there.
        if matches!(placed.solid.collider.shape, Shape::Point(_)) && from.length() < 0.01 {
            from = Vec3::ZERO;
        }
        let Contact { share, position, normal } =
            placed.solid.first_contact(Sweep { from, by, ..sweep })?;
        let then = placed.at(lerp(self.shares.start, self.shares.end, share));
        // The way there and back rounds, and rest must be exact.
        let position =
            if position == from && share == 0.0 { sweep.from } else { then.to_scene(position) };
        Some(Contact { share, position, normal: then.turned(normal) })
    }

    fn holds(&self, point: Vec3) -> bool {
        self.from.placed.solid.holds(self.from.to_own(point))
    }

    fn facing(&self) -> Option<Vec3> {
        self.from.placed.solid.facing().map(|normal| self.from.turned(normal))
    }
}
