//! A G-buffer into the pictures of passes, packed as Unity reads them.

mod flow;
mod nearest;
mod shadows;

pub use nearest::Nearest;
pub use shadows::cast_shadows;

use super::{Settings, finish::Finish};
use crate::{
    Frame,
    base::{
        color::{BlendSpace, srgb_to_linear_quickly},
        math::{Vec3, clamp, smaller, vec3},
        memory::{self, Exhausted},
        pass::{Coding, Green, Pass},
        simd,
    },
    raster::{Backdrop, Canvas, GBuffer, Linear, Texel},
};
use rayon::prelude::*;
use std::sync::OnceLock;

/// Values go on this many pixels beyond a silhouette, which serves the filtering of three mip levels,
/// and fade over as many more.
const RIM: f32 = 4.0;
/// For each pixel, while its motion and its nearest are found.
const WORKING_BYTES: usize = 32;

/// One pass of one frame. Motion and depth stay numbers until their range is known.
pub enum Developed {
    Picture(Frame),
    /// In pixels a frame, with y down.
    Motion(Vec<[f32; 2]>),
    /// Infinite where there is nothing.
    Depth(Vec<f32>),
}

/// What passes are made with, besides the G-buffer.
#[derive(Clone, Copy)]
pub struct Developer {
    pub space: BlendSpace,
    /// Emission takes its exposure and tone.
    pub settings: Settings,
    pub fps: f32,
    pub green: Green,
    /// Whether six-way maps are multiplied by the opacity.
    pub premultiplied: bool,
}

impl Developer {
    /// Any passes but the colour.
    pub fn develop(&self, buffer: &GBuffer, passes: &[Pass]) -> Result<Vec<Developed>, Exhausted> {
        memory::claim(buffer.texels.len() * (WORKING_BYTES + passes.len() * size_of::<[u8; 4]>()))?;
        let nearest = OnceLock::new();
        let rim = || Rim(nearest.get_or_init(|| Nearest::new(buffer)));
        let picture = |rgba: Vec<[u8; 4]>| {
            let (width, height) = (buffer.width() as u32, buffer.ys.len() as u32);
            Developed::Picture(Frame { width, height, rgba: rgba.into_flattened() })
        };
        let (texels, indices) = (&buffer.texels, 0..buffer.texels.len());
        let develop = |&pass: &Pass| match pass {
            Pass::Color => unreachable!("a film develops it"),
            Pass::Emission => picture(self.emission(buffer)),
            Pass::Motion => Developed::Motion(flow::flow(buffer, 1.0 / self.fps)),
            Pass::Id => picture(
                texels.iter().map(|all| (all.id.unwrap_or(0) << 8 | 255).to_be_bytes()).collect(),
            ),
            Pass::Normal => {
                let rim = rim();
                picture(indices.clone().map(|at| self.normal(rim.at(at))).collect())
            }
            Pass::Depth => {
                let (rim, depth) = (rim(), |(texel, _): (&Texel, f32)| texel.depth / texel.alpha);
                Developed::Depth(
                    indices.clone().map(|at| rim.at(at).map_or(f32::INFINITY, depth)).collect(),
                )
            }
            Pass::SixWayA | Pass::SixWayB => {
                let rim = rim();
                picture(
                    indices.clone().map(|at| self.six_way(pass, &texels[at], rim.at(at))).collect(),
                )
            }
        };
        Ok(passes.par_iter().with_max_len(1).map(develop).collect())
    }

    fn emission(&self, buffer: &GBuffer) -> Vec<[u8; 4]> {
        let black = Canvas::new(1, 1, self.space, Backdrop::Color([0.0, 0.0, 0.0, 1.0]));
        let (finish, mut light) = (Finish::new(&black, &self.settings), Vec::new());
        let (width, mut pixels) = (buffer.width(), vec![[0; 4]; buffer.texels.len()]);
        for (texels, row) in buffer.texels.chunks(width).zip(pixels.chunks_mut(width)) {
            light.clear();
            light.extend(texels.iter().map(|&Texel { emission: [r, g, b], .. }| [r, g, b, 1.0]));
            finish.row(simd::level(), &light, None, row);
        }
        pixels
    }

    #[inline(always)]
    fn normal(&self, near: Option<(&Texel, f32)>) -> [u8; 4] {
        const FACING: Vec3 = vec3(0.0, 0.0, -1.0);
        let normal = near.map_or(FACING, |(texel, share)| {
            let [x, y, z] = texel.normal.scaled(1.0 / texel.alpha);
            (vec3(x, y, z).unit_or(FACING) * share + FACING * (1.0 - share)).unit_or(FACING)
        });
        [signed(normal.x), signed(self.green.of(normal.y)), signed(-normal.z), 255]
    }

    #[inline(always)]
    fn six_way(&self, pass: Pass, own: &Texel, near: Option<(&Texel, f32)>) -> [u8; 4] {
        let Some((texel, share)) = near else { return [0; 4] };
        let lit = texel
            .lit
            .scaled(share / texel.alpha * if self.premultiplied { own.alpha } else { 1.0 });
        let [red, green, blue, last] = match (pass, self.space) {
            (Pass::SixWayA, _) => [lit[0], lit[1], lit[2], own.alpha],
            (_, BlendSpace::Linear) => [lit[3], lit[4], lit[5], luminance(own.emission)],
            _ => [lit[3], lit[4], lit[5], luminance(own.emission.map(srgb_to_linear_quickly))],
        };
        [level(red), level(green), level(blue), level(last)]
    }
}

/// What shows, and a rim round it.
#[derive(Clone, Copy)]
struct Rim<'a>(&'a Nearest<'a>);

impl<'a> Rim<'a> {
    /// The texel that a pixel takes its values from, and their share as the rim fades.
    #[inline(always)]
    fn at(self, index: usize) -> Option<(&'a Texel, f32)> {
        let (texel, distance) = self.0.to(index).filter(|&(_, distance)| distance < 2.0 * RIM)?;
        Some((texel, smaller(2.0 - distance / RIM, 1.0)))
    }
}

impl Developed {
    /// The least and the greatest depth, or else 0 and the most motion along an axis.
    pub fn span(&self) -> Option<[f32; 2]> {
        let widen = |[least, most]: [f32; 2], value: f32| [least.min(value), most.max(value)];
        match self {
            Self::Picture(_) => None,
            Self::Motion(all) => {
                Some(all.as_flattened().iter().map(|v| v.abs()).fold([0.0; 2], widen))
            }
            Self::Depth(all) => {
                let mut depths = all.iter().copied().filter(|depth| depth.is_finite());
                depths.next().map(|first| depths.fold([first; 2], widen))
            }
        }
    }

    pub fn bytes(&self) -> usize {
        match self {
            Self::Picture(frame) => frame.rgba.len(),
            Self::Motion(all) => size_of_val(&all[..]),
            Self::Depth(all) => size_of_val(&all[..]),
        }
    }

    /// `coding` must have the range of a motion or a depth.
    pub fn into_frame(self, width: u32, height: u32, coding: &Coding) -> Frame {
        let pixels: Vec<[u8; 4]> = match self {
            Self::Picture(frame) => return frame,
            Self::Motion(all) => {
                let range = coding.motion.expect("it has a range");
                let code = |&[x, y]: &[f32; 2]| {
                    [signed(x / range), signed(coding.green.of(y) / range), 0, 255]
                };
                all.iter().map(code).collect()
            }
            Self::Depth(all) => {
                let [near, far] = coding.depth.expect("it has a range");
                let greys = all.iter().map(|depth| level((depth - near) / (far - near)));
                greys.map(|grey| [grey, grey, grey, 255]).collect()
            }
        };
        Frame { width, height, rgba: pixels.into_flattened() }
    }
}

/// By the weights of BT.709.
#[inline(always)]
fn luminance([red, green, blue]: [f32; 3]) -> f32 {
    0.2126 * red + 0.7152 * green + 0.0722 * blue
}

/// Of a number from 0 to 1.
#[inline(always)]
fn level(share: f32) -> u8 {
    (clamp(share, 0.0, 1.0) * 255.0 + 0.5) as u8
}

/// Of a number from −1 to 1. Zero lies between two levels, so what rounding leaves of it is lifted
/// to the upper.
#[inline(always)]
fn signed(share: f32) -> u8 {
    level(0.5 * share + 0.500_05)
}
