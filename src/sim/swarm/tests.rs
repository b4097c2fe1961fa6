//! The solvers against sums over every pair, at every vector level.

use super::{
    member::Member,
    neighbours::{Neighbours, Question},
    orbits::Orbits,
    pull::{Law, pulls},
    tree::{Body, Tree},
};
use crate::base::{math::Vec3, simd};

/// Members about the origin, most of them near it.
fn cluster(count: usize, axes: usize, power: impl Fn(usize) -> f32) -> Vec<Member> {
    let mut state = count as u64;
    let mut draw = move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 40) as f32 / (1 << 23) as f32 - 1.0
    };
    let member = |index| {
        let scale = 100.0 * (0.05 + draw().abs());
        let [position, velocity] =
            [scale, 30.0].map(|size| [0, 1, 2].map(|axis| size * draw() * f32::from(axis < axes)));
        Member { position, velocity, power: power(index), delay: 0.0 }
    };
    (0..count).map(member).collect()
}

/// For every seventh body, its error as a share of its direct sum, ascending.
fn errors(members: &[Member], law: Law) -> Vec<f64> {
    let body = |(member, index): (&Member, u32)| Body {
        position: member.position,
        mass: member.power,
        index,
    };
    let mut tree = Tree { bodies: members.iter().zip(0..).map(body).collect(), cells: Vec::new() };
    let mut found = Vec::new();
    tree.arrange();
    pulls(&mut tree, law, simd::level(), &mut found);
    let length = |vector: [f64; 3]| vector.iter().map(|part| part * part).sum::<f64>().sqrt();
    let error = |(body, found): (&Body, [f32; 3])| {
        let mut exact = [0.0; 3];
        for other in members {
            let mut way =
                [0, 1, 2].map(|axis| f64::from(other.position[axis] - body.position[axis]));
            for (way, side) in way.iter_mut().zip(law.wrap.map(f64::from)).filter(|x| x.1 > 0.0) {
                *way -= (*way / side).round() * side;
            }
            let square = length(way) * length(way) + f64::from(law.softening * law.softening);
            let strength = f64::from(other.power) / (square * square.sqrt());
            exact.iter_mut().zip(way).for_each(|(sum, way)| *sum += way * strength);
        }
        length([0, 1, 2].map(|axis| f64::from(found[axis]) - exact[axis])) / length(exact)
    };
    let found = found.iter().map(|pull| pull.acceleration);
    let mut errors: Vec<_> = tree.bodies.iter().zip(found).step_by(7).map(error).collect();
    errors.sort_by(f64::total_cmp);
    errors
}

#[test]
fn the_tree_keeps_to_the_direct_sum_with_mixed_signs_runaways_and_wrapped_edges() {
    let powers: [fn(usize) -> f32; 3] =
        [|_| 1.0, |index| [5.0, -1.0, 0.0][index % 3], |index| if index < 3 { 900.0 } else { 1.0 }];
    for case in 0..12 {
        let (axes, softening) = (2 + case % 2, [0.01, 3.0, 60.0][case / 2 % 3]);
        let wrap = if case < 9 { [0.0; 2] } else { [260.0, 300.0] };
        let mut members = cluster(5000 + case, axes, powers[case % 3]);
        members[9].position[0] = if case < 4 { 1e9 } else { 0.0 };
        let errors = errors(&members, Law { softening, axes, wrap });
        let [median, high] = [50, 99].map(|percent| errors[errors.len() * percent / 100]);
        assert!(median < 0.002 && high < 0.01, "case {case}: {median}, {high}");
    }
}

#[test]
fn a_flock_sees_the_mean_of_those_within_each_ones_radius() {
    for axes in [2, 3] {
        let members = cluster(1500, axes, |index| [9.0, 14.0][index % 2]);
        let mut neighbours = Neighbours::default();
        neighbours.survey(&members, Question::Flock { axes }, 14.0, simd::level());
        for (index, own) in members.iter().enumerate() {
            let (mut total, mut offset, mut velocity) = (0.0, Vec3::ZERO, Vec3::ZERO);
            for other in &members {
                let way = Vec3::from(other.position) - own.position.into();
                let weight = (1.0 - way.dot(way) / (own.power * own.power)).max(0.0);
                total += weight;
                offset += way * weight;
                velocity += (Vec3::from(other.velocity) - own.velocity.into()) * weight;
            }
            for (found, sum) in neighbours.sums(index).chunks(axes).zip([offset, velocity]) {
                let mut parts = found.iter().zip(sum.to_array());
                assert!(parts.all(|(found, sum)| (found - sum / total).abs() < 0.03));
            }
        }
    }
}

#[test]
fn thousands_of_chaotic_steps_end_on_the_same_bits_at_every_level() {
    const SECONDS: f32 = 1.0 / 120.0;
    let run = |level, count, axes, ticks| {
        let (mut members, mut tide) = (cluster(count, axes, |_| 20.0), 0.0);
        let (mut neighbours, mut orbits) = (Neighbours::default(), Orbits::default());
        let law = Law { softening: 2.0, axes, wrap: [0.0, 400.0] };
        for tick in 0..ticks {
            let question = [Question::Flock { axes }, Question::Crowd][tick % 2];
            neighbours.survey(&members, question, 20.0, level);
            orbits.follow(&members, law, SECONDS, &mut tide, level);
            for (index, member) in members.iter_mut().enumerate() {
                let pull = orbits.departures[index].acceleration.to_array();
                for (axis, sums) in (0..axes).zip(neighbours.sums(index).chunks(3).cycle()) {
                    member.velocity[axis] +=
                        (pull[axis] + 0.1 * sums.iter().sum::<f32>()) * SECONDS;
                    member.position[axis] += member.velocity[axis] * SECONDS;
                }
            }
        }
        members.iter().map(|member| member.position.map(f32::to_bits)).collect::<Vec<_>>()
    };
    for (count, axes, ticks) in [(70, 2, 2000), (70, 3, 2000), (3000, 2, 6), (3000, 3, 6)] {
        let ends: Vec<_> =
            simd::levels().into_iter().map(|level| run(level, count, axes, ticks)).collect();
        assert!(ends.iter().all(|end| *end == ends[0]), "{count} in {axes} axes");
    }
}
