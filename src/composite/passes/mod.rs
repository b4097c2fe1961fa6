//! A G-buffer into the pictures of passes, packed as Unity reads them.

mod pad;
mod shadows;

pub use pad::{Padding, padded};
pub use shadows::cast_shadows;

use super::{Settings, finish::Finish};
use crate::{
    Frame,
    base::{
        color::{BlendSpace, srgb_to_linear_quickly},
        math::{clamp, vec3},
        memory::{self, Exhausted},
        pass::{Coding, Green, Pass},
        simd,
    },
    raster::{Backdrop, Canvas, GBuffer, Texel},
};

/// An engine looks a vector up where a thing is to be, which may be far from where it is. A faint
/// pixel shows little of its own motion, and so follows what is near.
const MOTION_PADDING: Padding = Padding { solid: 1.0 / 8.0, levels: u32::MAX };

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
    /// Any pass but the colour.
    pub fn develop(&self, buffer: &GBuffer, pass: Pass) -> Result<Developed, Exhausted> {
        memory::claim(buffer.texels.len() * size_of::<[f32; 2]>())?;
        let size = [buffer.width() as u32, buffer.ys.len() as u32];
        let mut frame = Frame::clear(size[0], size[1]);
        let pixels = frame.pixels_mut();
        match pass {
            Pass::Color => unreachable!("a film develops it"),
            Pass::Motion => {
                let motion = padded(buffer, MOTION_PADDING, |texel| texel.motion)?;
                let each = motion.iter().map(|pixel| pixel.value().unwrap_or_default());
                return Ok(Developed::Motion(
                    each.map(|v| v.map(|part| part / self.fps)).collect(),
                ));
            }
            Pass::Depth => {
                let depth = padded(buffer, Padding::RIM, |texel| texel.depth)?;
                let each = depth.iter().map(|pixel| pixel.value().unwrap_or(f32::INFINITY));
                return Ok(Developed::Depth(each.collect()));
            }
            Pass::Emission => self.emission(buffer, pixels),
            Pass::Normal => self.normals(buffer, pixels)?,
            Pass::Id => {
                for (pixel, texel) in pixels.iter_mut().zip(&buffer.texels) {
                    *pixel = (texel.id.unwrap_or(0) << 8 | 255).to_be_bytes();
                }
            }
            Pass::SixWayA | Pass::SixWayB => self.six_way(buffer, pass, pixels)?,
        }
        Ok(Developed::Picture(frame))
    }

    fn emission(&self, buffer: &GBuffer, pixels: &mut [[u8; 4]]) {
        let black = Canvas::new(1, 1, self.space, Backdrop::Color([0.0, 0.0, 0.0, 1.0]));
        let (finish, mut light) = (Finish::new(&black, &self.settings), Vec::new());
        let width = buffer.width();
        for (texels, row) in buffer.texels.chunks(width).zip(pixels.chunks_mut(width)) {
            light.clear();
            light.extend(texels.iter().map(|&Texel { emission: [r, g, b], .. }| [r, g, b, 1.0]));
            finish.row(simd::level(), &light, None, row);
        }
    }

    fn normals(&self, buffer: &GBuffer, pixels: &mut [[u8; 4]]) -> Result<(), Exhausted> {
        let facing = vec3(0.0, 0.0, -1.0);
        for (pixel, sum) in pixels.iter_mut().zip(padded(buffer, Padding::RIM, |all| all.normal)?) {
            let normal = sum.value().map_or(facing, |[x, y, z]| vec3(x, y, z).unit_or(facing));
            *pixel = [signed(normal.x), signed(self.green.of(normal.y)), signed(-normal.z), 255];
        }
        Ok(())
    }

    fn six_way(
        &self,
        buffer: &GBuffer,
        pass: Pass,
        pixels: &mut [[u8; 4]],
    ) -> Result<(), Exhausted> {
        let read: fn(&Texel) -> [f32; 4] = match pass {
            Pass::SixWayA => |&Texel { lit, .. }| [lit[0], lit[1], lit[2], 0.0],
            _ => |&Texel { lit, emission, .. }| [lit[3], lit[4], lit[5], luminance(emission)],
        };
        let maps = padded(buffer, Padding::RIM, read)?;
        for ((pixel, map), texel) in pixels.iter_mut().zip(maps).zip(&buffer.texels) {
            let [red, green, blue, glow] = map.value().unwrap_or_default();
            let glow =
                if self.space == BlendSpace::Srgb { srgb_to_linear_quickly(glow) } else { glow };
            let gain = if self.premultiplied { texel.alpha } else { 1.0 };
            let last = if pass == Pass::SixWayA { texel.alpha } else { glow * gain };
            *pixel = [red * gain, green * gain, blue * gain, last].map(level);
        }
        Ok(())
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
fn luminance([red, green, blue]: [f32; 3]) -> f32 {
    0.2126 * red + 0.7152 * green + 0.0722 * blue
}

/// Of a number from 0 to 1.
fn level(share: f32) -> u8 {
    (clamp(share, 0.0, 1.0) * 255.0 + 0.5) as u8
}

/// Of a number from −1 to 1. Zero lies between two levels, so what rounding leaves of it is lifted
/// to the upper.
fn signed(share: f32) -> u8 {
    level(0.5 * share + 0.500_05)
}
