//! Surveys: what a layer's particles do to each other, worked out once a tick for the whole layer.
//!
//! `census` lists the particles as members, `neighbours` or `orbits` answers for each, and the answers
//! go into the layer's columns. From there on a particle is stepped by itself, as any other is.

mod census;
mod lattice;
mod member;
mod neighbours;
mod orbits;
mod pull;
mod sources;
#[cfg(test)]
mod tests;
mod tree;

pub use member::add_ghosts;

use super::{System, Tick, motion::Motion, store::Store};
use crate::{
    base::{math::larger, simd},
    plan::{Subject, Survey},
};
use census::Census;
use neighbours::{Neighbours, Question};
use orbits::{Departure, Orbits};
use pull::Law;

/// With less, two bodies on one point would divide by 0.
const LEAST_SOFTENING: f32 = 0.001;

/// What one layer's surveys keep from tick to tick.
#[derive(Default)]
pub struct Swarm {
    /// The last tide of each gravity, by its column. All the rest is only memory to work in.
    tides: Vec<f32>,
    census: Census,
    neighbours: Neighbours,
    orbits: Orbits,
}

impl Clone for Swarm {
    fn clone(&self) -> Self {
        Self { tides: self.tides.clone(), ..Self::default() }
    }
}

impl Swarm {
    /// Fills a survey's columns. `others` are the rest of the scene's layers.
    pub fn survey(
        &mut self,
        survey: &Survey,
        (store, motion): (&mut Store, &Motion),
        others: &[Option<Box<System>>],
        tick: &Tick,
    ) {
        let Self { tides, census, neighbours, orbits } = self;
        census.take(&survey.subject, store, motion, tick);
        if census.members.is_empty() {
            return;
        }
        let wrap = motion.plan.wrap;
        let (question, reach) = match survey.subject {
            Subject::Crowd { radius, ref fellows } => {
                for fellow in fellows.iter().filter_map(|&layer| others[layer].as_deref()) {
                    census.add_strangers(&survey.subject, fellow, tick);
                }
                (Question::Crowd, radius)
            }
            Subject::Flock { axes, .. } => {
                let radii = census.members.iter().map(|member| member.power);
                (Question::Flock { axes }, radii.fold(0.0, larger))
            }
            Subject::Gravity { axes, ref softening, ref names, .. } => {
                let seconds = tick.span.end - tick.span.start;
                let halfway =
                    motion.plan.clock.phase(tick.span.start).seconds() + seconds.seconds() / 2.0;
                let softening = larger(softening.at(names.at(halfway)), LEAST_SOFTENING);
                tides.resize(tides.len().max(survey.column + 1), 0.0);
                let (law, tide) = (Law { softening, axes, wrap }, &mut tides[survey.column]);
                orbits.follow(&census.members, law, seconds.seconds_f32(), tide, simd::level());
                return census.answer(
                    store,
                    survey.column..survey.column + 2 * axes,
                    |member, out| {
                        let Departure { acceleration, carry } = orbits.departures[member];
                        for (out, vector) in out.chunks_mut(axes).zip([acceleration, carry]) {
                            out.iter_mut()
                                .zip(vector.to_array())
                                .for_each(|(out, part)| *out = part);
                        }
                    },
                );
            }
        };
        add_ghosts(&mut census.members, |member| &mut member.position, wrap, reach);
        neighbours.survey(&census.members, question, reach, simd::level());
        census.answer(store, survey.column..survey.column + question.width(), |member, out| {
            *out = neighbours.sums(member);
        });
    }
}
