//! A drawing's texels at each size at which it is seen, made when they are first needed.
//!
//! Bilinear filtering of about two texels to a pixel is close to the exact coverage, and at exactly
//! two it is exact. So the sizes go in steps of √2, from twice that at which the drawing mostly rests.

use super::{Texture, texture::Mip};
use crate::base::{
    color::BlendSpace,
    drawing::Drawing,
    memory::{self, Exhausted},
};
use std::{
    f32::consts::SQRT_2,
    sync::{Arc, OnceLock},
};

/// The fewest texels to a pixel: a little over √2, so that the resting size is the one with two.
const DENSITY: f32 = 1.45;
const LONGEST: f32 = 32_768.0;

type Lazy = OnceLock<Result<Texture, Exhausted>>;

pub struct Redrawn {
    drawing: Arc<Drawing>,
    space: BlendSpace,
    /// The width and height of each step, from one texel up.
    steps: Vec<[u32; 2]>,
    most_texels: u64,
    /// For each step's width, each step's height.
    made: Box<[OnceLock<Box<[Lazy]>>]>,
}

impl Redrawn {
    /// `resting` is a size in pixels. No level has more than `most_texels`.
    pub fn new(
        drawing: Arc<Drawing>,
        resting: [f32; 2],
        space: BlendSpace,
        most_texels: u64,
    ) -> Self {
        let mut size = resting.map(|side| (2.0 * side).clamp(1e-9, 1e18));
        while size[0].max(size[1]) > 1.0 {
            size = size.map(|side| side / 2.0);
        }
        let mut steps = Vec::new();
        while size[0].max(size[1]) <= LONGEST {
            steps.extend([size, size.map(|side| side * SQRT_2)].map(whole));
            size = size.map(|side| side * 2.0);
        }
        let made = steps.iter().map(|_| OnceLock::new()).collect();
        Self { drawing, space, steps, most_texels, made }
    }

    /// Its height, for a width of 1.
    pub fn aspect(&self) -> f32 {
        self.drawing.frame.height() / self.drawing.frame.width()
    }

    fn level(&self, size: [u32; 2]) -> Result<Texture, Exhausted> {
        let frame = self.drawing.render(size)?;
        memory::claim(Texture::bytes_to_build(&frame))?;
        Ok(Texture::with_mipmaps(&frame, self.space, 1))
    }

    #[inline(never)]
    pub(super) fn mip_for(&self, width: f32, height: f32) -> Result<&Mip, Exhausted> {
        let step = |axis: usize, pixels: f32| {
            let coarser = self.steps.partition_point(|size| (size[axis] as f32) < DENSITY * pixels);
            coarser.min(self.steps.len() - 1)
        };
        let (mut across, mut down) = (step(0, width), step(1, height));
        let size = |across: usize, down: usize| [self.steps[across][0], self.steps[down][1]];
        while size(across, down).map(u64::from).iter().product::<u64>() > self.most_texels {
            (across, down) = (across.saturating_sub(1), down.saturating_sub(1));
        }
        let row =
            self.made[across].get_or_init(|| self.steps.iter().map(|_| Lazy::new()).collect());
        let made = row[down].get_or_init(|| self.level(size(across, down)));
        made.as_ref().map(Texture::full_size).map_err(|&exhausted| exhausted)
    }
}

fn whole(size: [f32; 2]) -> [u32; 2] {
    size.map(|side| (side.round() as u32).max(1))
}
