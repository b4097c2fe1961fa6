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
const OCTAVES: [(f32, f32); 4] = [(1.0, SWIRL_A), (3.5, SWIRL_B), (6.5, SWIRL_C), (12.0, SWIRL_D)];
const SWIRL_A: f32 = 9.0;
const SWIRL_B: f32 = 35.0;
const SWIRL_C: f32 = 26.0;
const SWIRL_D: f32 = 26.0;
/// How many times a second an octave's pattern changes.
const RESTLESSNESS: f32 = 9.0;
/// Between the lattice points of the swirls that are too fine for the flow, in the cloud's cells.
const GRAIN: f32 = 2.3;
const GRAIN_RATE: f32 = 9.0;
/// Smoke fades over this share of the longest side, and at most a quarter of its own.
const MARGIN: f32 = 0.13;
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

/// For each cell along each axis: 0 at an open side or beyond it, rising to 1.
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
        let octaves = (0..).zip(OCTAVES).filter_map(|(number, (fineness, strength))| {
            // An octave fades out as it gets too fine for the grid.
            let spacing = swirl / 2.0 / fineness;
            let strength =
                strength * swirl * config.turbulence * clamp(2.0 * spacing - 1.2, 0.0, 1.0);
            (strength > 0.0)
                .then(|| (Noise::new(salt(number), coarse, spacing, 0.0, RESTLESSNESS), strength))
        });
        Self {
            level,
            fine,
            coarse,
            poisson: Poisson::new(coarse, config.has_floor),
            octaves: octaves.collect(),
            bumps: Noise::new(salt(10), fine, (swirl / BUMP).max(1.0), BUMP_RISE, BUMP_RATE),
            patches: Noise::new(salt(11), fine, swirl.max(1.0), 1.6, 0.5),
            grain: Noise::new(salt(12), fine, GRAIN, 0.0, GRAIN_RATE),
            margins: Margins::new(fine, longest, config.has_floor),
            brisk: BRISK * swirl,
            fastest: FASTEST * longest,
            config,
        }
    }
}

const BUMP: f32 = 3.5;
const BUMP_RISE: f32 = 8.0;
const BUMP_RATE: f32 = 2.0;
const BRISK: f32 = 4.0;

impl Margins {
    fn new(shape: Shape, longest: f32, has_floor: bool) -> Self {
        let inside = |axis: usize, cell: usize| {
            let count = shape.cells[axis] as f32;
            let (before, after) = (cell as f32, count - 1.0 - cell as f32);
            let distance = if axis == 1 && has_floor { before } else { before.min(after) };
            let share = clamp(distance / (MARGIN * longest).min(count / 4.0), 0.0, 1.0);
            share * (1.5 - 0.5 * share * share)
        };
        let along = |axis: usize| (0..shape.cells[axis]).map(|cell| inside(axis, cell)).collect();
        let run = |index| Run(std::array::from_fn(|lane| inside(0, index * WIDTH + lane)));
        Self { x: (0..shape.across).map(run).collect(), y: along(1), z: along(2) }
    }
}
