//! What the bodies' gravity does to each of them over a tick, in as many leapfrog steps as that needs.
//!
//! Only the departure from a straight flight is summed, which keeps its digits however many steps
//! there are, and leaves every other force to the tick.

use super::{
    member::Member,
    pull::{Law, Pull, pulls},
    tree::{Body, Tree},
};
use crate::base::math::{Vec3, larger};
use fearless_simd::Level;

/// How many steps a tick is cut into, to keep the fastest orbit to some angle in each.
struct Pace {
    radians: f32,
    /// The most steps of all the bodies together, and of the tick.
    work: usize,
    most: usize,
}

/// A few bodies are followed closely, since each orbit shows. Among many, it is enough that no close
/// pair is flung apart.
const PACES: [Pace; 2] = [
    Pace { radians: 0.012, work: 4096, most: 1024 },
    Pace { radians: 0.4, work: 1 << 20, most: 16 },
];

/// A body's way through the tick, as a steady acceleration and a steady velocity on top of its own.
#[derive(Clone, Copy, Default)]
pub struct Departure {
    pub acceleration: Vec3,
    pub carry: Vec3,
}

#[derive(Default)]
pub struct Orbits {
    tree: Tree,
    pulls: Vec<Pull>,
    /// What each of the tree's bodies has gained so far, in position and in velocity.
    gains: Vec<(Vec3, Vec3)>,
    /// By member.
    pub departures: Vec<Departure>,
}

impl Orbits {
    /// Follows some members for `seconds`. `tide` is the greatest that the last step met, and is kept
    /// from tick to tick.
    pub fn follow(
        &mut self,
        members: &[Member],
        law: Law,
        seconds: f32,
        tide: &mut f32,
        level: Level,
    ) {
        let Self { tree, pulls: found, gains, departures } = self;
        let flown = |member: &Member, time: f32| {
            Vec3::from(member.position) + Vec3::from(member.velocity) * (time - member.delay)
        };
        let halfway = |(member, index): (&Member, u32)| Body {
            position: flown(member, 0.5 * seconds).to_array(),
            // Too slight a mass has no reciprocal.
            mass: if member.power.abs() > 1e-12 { member.power } else { 0.0 },
            index,
        };
        tree.bodies.clear();
        tree.bodies.extend(members.iter().zip(0..).map(halfway));
        tree.arrange();
        gains.clear();
        gains.resize(members.len(), Default::default());
        let steps_for = |tide: f32| {
            let steps = PACES.iter().map(|Pace { radians, work, most }| {
                let wanted = (tide.sqrt() * seconds / radians).ceil() as usize;
                wanted.min(work / members.len()).min(*most)
            });
            steps.fold(1, usize::max)
        };
        let (mut left, mut has_moved) = (seconds, false);
        while left > 0.0 {
            let steps = steps_for(*tide);
            let step = left / (left / seconds * steps as f32 - 0.01).ceil().max(1.0);
            has_moved |= step < seconds;
            for (body, &(shift, boost)) in tree.bodies.iter_mut().zip(&*gains).filter(|_| has_moved)
            {
                let flown = flown(&members[body.index as usize], seconds - left + 0.5 * step);
                body.position = (flown + (shift + boost * (0.5 * step))).to_array();
            }
            pulls(tree, law, level, found);
            *tide = found.iter().fold(0.0, |most, pull| larger(most, pull.tide));
            // A step that proves far too long is taken again.
            if steps_for(*tide) > 2 * steps {
                continue;
            }
            for ((shift, boost), pull) in gains.iter_mut().zip(&*found) {
                let gain = Vec3::from(pull.acceleration) * step;
                *shift += (*boost + gain * 0.5) * step;
                *boost += gain;
            }
            left -= step;
        }
        departures.resize(members.len(), Departure::default());
        let per_second = 1.0 / seconds;
        for (body, &(shift, boost)) in tree.bodies.iter().zip(&*gains) {
            let carry = if has_moved { shift * per_second - boost * 0.5 } else { Vec3::ZERO };
            departures[body.index as usize] = Departure { acceleration: boost * per_second, carry };
        }
    }
}
