//! A bolt's shape: a pure function of its rules, its key and where it starts.

use crate::{
    base::{
        limits,
        math::{Vec3, lerp, vec3},
        random::{Address, Dice, Page},
    },
    scene::bolt::BoltRules,
};

/// The trunk, or one branch.
pub struct Strand {
    pub points: Vec<Vec3>,
    /// The strand that it leaves, and the index of the point there.
    pub fork: Option<(usize, usize)>,
}

/// A strand that is yet to grow. Distances are along the bolt's reach, and across it.
#[derive(Clone, Copy)]
struct Shoot {
    key: u64,
    along: f32,
    across: f32,
    /// 0 for the trunk, 1 for its branches, and so on.
    depth: u32,
    /// The side that it leans to, +1 or −1. A trunk draws its own.
    side: Option<f32>,
    fork: Option<(usize, usize)>,
}

/// The strands of the bolt with this key, the trunk first. `floor` is the default ground's y.
pub fn grow(
    rules: &BoltRules,
    dice: &Dice,
    key: u64,
    start: Vec3,
    floor: f32,
) -> impl Iterator<Item = Strand> {
    let [x, y, z, ..] = dice.roll(Page::Bolt, Address { family: key, ordinal: 0 });
    let reach =
        rules.reach.as_ref().map_or(vec3(0.0, floor - start.y, 0.0), |reach| reach.draw([x, y, z]));
    let forward = reach.unit_or(vec3(0.0, 1.0, 0.0));
    let sideways = forward.perpendicular().unit_or(Vec3::RIGHT);
    let mut shoots = vec![Shoot { key, along: 0.0, across: 0.0, depth: 0, side: None, fork: None }];
    let mut total = 0;
    (0..).map_while(move |index: usize| {
        let shoot = *shoots.get(index).filter(|_| total < limits::BOLT_POINTS)?;
        let first_branch = shoots.len();
        let mut path = walk(rules, dice, shoot, reach.length(), index, &mut shoots);
        if rules.pinned && shoot.depth == 0 {
            let [length, miss] = path[path.len() - 1];
            path.iter_mut().for_each(|[along, across]| *across -= miss * *along / length.max(1e-9));
            for branch in &mut shoots[first_branch..] {
                branch.across = branch.fork.map_or(0.0, |(_, point)| path[point][1]);
            }
        }
        total += path.len();
        let points =
            path.iter().map(|&[along, across]| start + forward * along + sideways * across);
        Some(Strand { points: points.collect(), fork: shoot.fork })
    })
}

/// Grows strand number `index` to the ground, adding its branches to `shoots`.
fn walk(
    rules: &BoltRules,
    dice: &Dice,
    shoot: Shoot,
    ground: f32,
    index: usize,
    shoots: &mut Vec<Shoot>,
) -> Vec<[f32; 2]> {
    let [.., side, reach] = dice.roll(Page::Bolt, Address { family: shoot.key, ordinal: 0 });
    let side = shoot.side.unwrap_or(if side < 0.5 { -1.0 } else { 1.0 });
    let (end, mut shift) = match shoot.depth {
        0 => (ground, 0.0),
        _ => (
            lerp(shoot.along, ground, rules.branch_reach.draw([reach; 3])),
            rules.branch_lean * side,
        ),
    };
    let (mut left, mut across, mut chance) = (end - shoot.along, shoot.across, rules.branch_chance);
    let close_enough = left * rules.finish;
    let mut path = vec![[shoot.along, across]];
    let mut pages = dice.pages(Page::Bolt, Address { family: shoot.key, ordinal: 1 });
    while left > close_enough {
        let address = Address { family: shoot.key, ordinal: path.len() as u64 };
        let so_far = path.len() - 1;
        let [step, sway, branch, ..] = pages.next().expect("a stream has no end");
        let step = left * (rules.step.draw([step; 3]) + rules.step_growth * so_far as f32).min(1.0);
        left -= step;
        across += (lerp(-rules.sway, rules.sway, sway) + shift) * step * rules.jaggedness;
        shift += rules.lean * side;
        path.push([end - left, across]);
        if branch < chance && shoot.depth < rules.branch_depth {
            chance = chance * rules.branch_decay - rules.branch_drop;
            let fork = Some((index, path.len() - 1));
            shoots.push(Shoot {
                key: address.key(),
                along: end - left,
                across,
                depth: shoot.depth + 1,
                side: Some(-side),
                fork,
            });
        }
    }
    path.push([end, across]);
    path
}

impl Strand {
    /// How far along its length each point is, from 0 to 1.
    pub fn shares(&self) -> Vec<f32> {
        let mut total = 0.0;
        let mut shares = vec![0.0];
        for pair in self.points.windows(2) {
            total += (pair[1] - pair[0]).length();
            shares.push(total);
        }
        shares.iter_mut().for_each(|share| *share /= total.max(1e-9));
        shares
    }
}

/// A strand that is measured, for births along it.
pub struct Trunk {
    points: Vec<Vec3>,
    shares: Vec<f32>,
}

impl Trunk {
    pub fn new(strand: Strand) -> Self {
        Self { shares: strand.shares(), points: strand.points }
    }

    /// The point that is `share` of the way along its length.
    pub fn point_at(&self, share: f32) -> Vec3 {
        let shares = &self.shares;
        let next = shares.partition_point(|&at| at <= share).clamp(1, shares.len() - 1);
        let (from, to) = (self.points[next - 1], self.points[next]);
        from + (to - from)
            * ((share - shares[next - 1]) / (shares[next] - shares[next - 1]).max(1e-9)).min(1.0)
    }
}
