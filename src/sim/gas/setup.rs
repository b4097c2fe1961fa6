//! What a gas is made of, and all that is worked out from that once.

use super::{
    field::{Run, Shape, WIDTH},
    noise::{Noise, hash},
    pressure::Poisson,
};
use crate::base::math::{Vec3, clamp};
use fearless_simd::Level;

/// The octaves of the turbulence: how many times finer than the largest swirls each is, and its
/// acceleration, in their widths a second squared.
const OCTAVES: [(f32, f32); 4] = [(1.0, 5.0), (3.5, 15.0), (6.5, 26.0), (12.0, 26.0)];
/// How many times a second an octave's pattern changes.
const RESTLESSNESS: f32 = 12.0;
/// Between the lattice points of the swirls that are too fine for the flow, in the cloud's cells.
const GRAIN: f32 = 2.8;
/// Lattice units a second by which those rise and change.
const GRAIN_RATE: f32 = 5.0;
/// The least spacing of a lattice that the flow's grid can show, in its cells.
const FINEST: f32 = 1.23;
/// How many times finer than the largest swirls the bumps are.
const BUMP: f32 = 3.5;
/// The speed at which turbulence has its full strength, in widths of the largest swirls a second.
const BRISK: f32 = 4.0;
/// The greatest speed, in longest sides a second. It bounds the number of steps.
const FASTEST: f32 = 8.0;

/// Lengths are the cloud's cells, but for `corner` and `cell`.
#[derive(Clone, Debug)]
pub struct Config {
    /// Each is even, and at least 8.
    pub cells: [usize; 3],
    /// Where the box begins on the canvas, and the pixels in a cell.
    pub corner: Vec3,
    pub cell: f32,
    pub has_floor: bool,
    pub seed: u32,
    /// Seconds in which nine tenths of the fuel burns.
    pub burn: f32,
    /// Each of these four is 1 in a usual fire.
    pub soot: f32,
    pub expansion: f32,
    pub cooling: f32,
    pub turbulence: f32,
    /// The width of the largest swirls.
    pub swirl: f32,
    /// Rates of decay, a second: of smoke, and of motion.
    pub fade: f32,
    pub drag: f32,
    /// The acceleration at a heat of 1.
    pub buoyancy: Vec3,
}

pub struct Setup {
    pub config: Config,
    pub level: Level,
    /// The cloud's grid, and the flow's.
    pub fine: Shape,
    pub coarse: Shape,
    pub poisson: Poisson,
    /// On the flow's grid, each with its acceleration.
    pub octaves: Vec<(Noise, f32)>,
    /// On the cloud's grid: the roughness of sources and of thin smoke, the patches that cool
    /// first, and the finest swirls.
    pub bumps: Noise,
    pub patches: Noise,
    pub grain: Noise,
    pub margins: Margins,
    /// The speed at which turbulence has its full strength, and the greatest speed.
    pub brisk: f32,
    pub fastest: f32,
}

/// For each cell along each axis: 1 at an open side or beyond it, falling to 0. Where the three add
/// up to 1 is a box with well rounded corners, in which smoke shows no straight edge.
pub struct Margins {
    pub x: Vec<Run>,
    pub y: Vec<f32>,
    pub z: Vec<f32>,
}

impl Setup {
    pub fn new(config: Config, level: Level) -> Self {
        let (fine, swirl) = (Shape::new(config.cells), config.swirl);
        let coarse = fine.halved();
        let longest = config.cells.into_iter().max().unwrap_or(1) as f32;
        let salt = |number| hash(config.seed, number);
        Self {
            level,
            fine,
            coarse,
            poisson: Poisson::new(coarse, config.has_floor),
            octaves: octaves(&config, coarse),
            bumps: Noise::new(salt(10), fine, (swirl / BUMP).max(1.0), 8.0, 2.0),
            patches: Noise::new(salt(11), fine, swirl.max(1.0), 1.6, 0.5),
            grain: Noise::new(salt(12), fine, GRAIN, GRAIN_RATE, GRAIN_RATE).for_swirls(),
            margins: Margins::new(fine, config.has_floor),
            brisk: BRISK * swirl,
            fastest: FASTEST * longest,
            config,
        }
    }
}

/// The turbulence on the flow's grid.
fn octaves(config: &Config, shape: Shape) -> Vec<(Noise, f32)> {
    let mut kept: Vec<(f32, f32)> = Vec::new();
    for (fineness, strength) in OCTAVES {
        // One that is too fine for the grid stirs at the finest spacing that is not, and more gently,
        // so that a coarse gas mixes with the air as fast as a fine one.
        let wanted = config.swirl / 2.0 / fineness;
        let spacing = wanted.max(FINEST);
        let strength = strength * config.swirl * config.turbulence * wanted / spacing;
        match kept.last_mut() {
            Some(last) if last.0 == spacing => {
                last.1 = (last.1 * last.1 + strength * strength).sqrt()
            }
            _ => kept.push((spacing, strength)),
        }
    }
    let noise =
        |number, spacing| Noise::new(hash(config.seed, number), shape, spacing, 0.0, RESTLESSNESS);
    let felt = (0..).zip(kept).filter(|(_, (_, strength))| *strength > 0.0);
    felt.map(|(number, (spacing, strength))| (noise(number, spacing), strength)).collect()
}

impl Margins {
    fn new(shape: Shape, has_floor: bool) -> Self {
        let [width, height, depth] = shape.cells;
        let middling = depth.clamp(width.min(height), width.max(height));
        let nearness = |axis: usize, cell: usize| {
            let count = shape.cells[axis];
            let (before, after) = (cell as f32, count as f32 - 1.0 - cell as f32);
            let distance = if axis == 1 && has_floor { before } else { before.min(after) };
            // A long box is rounded only at its ends.
            let near = clamp(1.0 - 2.0 * distance / count.min(middling) as f32, 0.0, 1.0);
            near * near * near.sqrt()
        };
        let along = |axis: usize| (0..shape.cells[axis]).map(|cell| nearness(axis, cell)).collect();
        let run = |index| Run(std::array::from_fn(|lane| nearness(0, index * WIDTH + lane)));
        Self { x: (0..shape.across).map(run).collect(), y: along(1), z: along(2) }
    }
}
