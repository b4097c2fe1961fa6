//! Images made ready for sprites: premultiplied, in the blend space, with mipmaps.

use super::redrawn::Redrawn;
use crate::base::color::BlendSpace;
use crate::base::drawing::Drawing;
use crate::base::frame::Frame;
use crate::base::math::{larger, smaller};
use crate::base::memory::{self, Exhausted};
use std::sync::{Arc, OnceLock};

/// A texture is squeezed when it has this many times the texels to a pixel one way as the other.
const SQUEEZE: f32 = 1.25;

/// A mipmap that is made when it is first needed.
type Lazy = OnceLock<Result<Box<Mip>, Exhausted>>;

/// An image that sprites are drawn with. Clones share their texels.
#[derive(Clone)]
pub struct Texture {
    /// The image itself, then each at half the size of the last, down to one texel.
    mips: Arc<[Mip]>,
    /// For each of their widths, each of their heights: a ripmap.
    squeezed: Arc<OnceLock<Box<[Lazy]>>>,
    /// What a drawing has in place of those.
    redrawn: Option<Arc<Redrawn>>,
}

pub(super) struct Mip {
    pub width: usize,
    pub height: usize,
    /// Texels from one row to the next.
    pub stride: usize,
    /// Further than this from the centre, where the edges are at 1, it filters to clear.
    pub reach: f32,
    pub texels: Texels,
}

pub(super) enum Texels {
    /// One colour at varying alpha, as most particle images are. Each word holds the alpha of a
    /// texel and of those to its right, below, and below right, so filtering takes a single load.
    Mask { color: [f32; 4], taps: Vec<u32> },
    /// With the last column and the last row repeated, so that every texel has those neighbours.
    Color(Vec<[f32; 4]>),
}

/// An image on its way to becoming a [`Mip`].
struct Image<const CHANNELS: usize> {
    width: usize,
    height: usize,
    texels: Vec<[f32; CHANNELS]>,
}

impl Texture {
    pub fn from_frame(frame: &Frame, space: BlendSpace) -> Self {
        Self::with_mipmaps(frame, space, usize::MAX)
    }

    /// Sharp at any size that takes at most `most_texels`, and sharpest at `resting`, in pixels. It
    /// has no texels of its own, so it must be filtered.
    pub fn from_drawing(
        drawing: Arc<Drawing>,
        resting: [f32; 2],
        space: BlendSpace,
        most_texels: u64,
    ) -> Self {
        let redrawn = Some(Arc::new(Redrawn::new(drawing, resting, space, most_texels)));
        Self { redrawn, ..Self::from_premultiplied(0, 0, &[]) }
    }

    /// With at most `levels` sizes, its own included.
    pub(super) fn with_mipmaps(frame: &Frame, space: BlendSpace, levels: usize) -> Self {
        let (width, height) = (frame.width() as usize, frame.height() as usize);
        let light: [f32; 256] = std::array::from_fn(|level| space.channel(level as f32 / 255.0));
        let straight = |&[r, g, b, _]: &[u8; 4]| [r, g, b].map(|level| light[usize::from(level)]);
        let alpha = |pixel: &[u8; 4]| f32::from(pixel[3]) / 255.0;
        let pixels = frame.pixels();
        if let Some(color) = only_color(frame) {
            let [r, g, b] = straight(color);
            let texels = pixels.iter().map(|pixel| [alpha(pixel)]).collect();
            return Self::build(Image { width, height, texels }, levels, |image| {
                image.mask([r, g, b, 1.0])
            });
        }
        let premultiplied = |pixel| {
            let ([r, g, b], a) = (straight(pixel), alpha(pixel));
            [r * a, g * a, b * a, a]
        };
        let texels = pixels.iter().map(premultiplied).collect();
        Self::build(Image { width, height, texels }, levels, Image::color)
    }

    /// The most memory that [`Self::from_frame`] takes.
    pub fn bytes_to_build(frame: &Frame) -> usize {
        let texel = if only_color(frame).is_some() { 4 } else { 16 };
        // The image, its packed copy, and that at a half and a quarter of the size.
        frame.pixels().len() * texel * 11 / 4 + 16 * size_of::<Mip>()
    }

    /// From rows of premultiplied texels in the blend space. Red, green and blue may exceed 1.
    pub fn from_premultiplied(width: u32, height: u32, texels: &[[f32; 4]]) -> Self {
        let (width, height) = (width as usize, height as usize);
        assert_eq!(texels.len(), width * height);
        let tame = |value: f32, most| if value > 1e-9 { smaller(value, most) } else { 0.0 };
        let tame =
            |&[r, g, b, a]: &[f32; 4]| [tame(r, 1e6), tame(g, 1e6), tame(b, 1e6), tame(a, 1.0)];
        Self::build(
            Image { width, height, texels: texels.iter().map(tame).collect() },
            usize::MAX,
            Image::color,
        )
    }

    /// Its height, for a width of 1.
    pub fn aspect(&self) -> f32 {
        let Mip { width, height, .. } = *self.full_size();
        self.redrawn.as_ref().map_or(height as f32 / width as f32, |redrawn| redrawn.aspect())
    }

    fn build<const N: usize>(
        mut image: Image<N>,
        levels: usize,
        pack: impl Fn(&Image<N>) -> Texels,
    ) -> Self {
        if image.texels.is_empty() {
            image = Image { width: 1, height: 1, texels: vec![[0.0; N]] };
        }
        let mut mips = Vec::new();
        loop {
            mips.push(image.mip(pack(&image)));
            if image.width * image.height == 1 || mips.len() == levels {
                return Self { mips: mips.into(), squeezed: Arc::default(), redrawn: None };
            }
            image = image.halved_and_transposed().halved_and_transposed();
        }
    }

    pub(super) fn full_size(&self) -> &Mip {
        &self.mips[0]
    }

    /// Whether it may need a mipmap at this size that is not yet made.
    #[inline(always)]
    pub(super) fn is_squeezed(&self, width: f32, height: f32) -> bool {
        let full = self.full_size();
        let (across, down) = (full.width as f32 * height, full.height as f32 * width);
        across > SQUEEZE * down || down > SQUEEZE * across || self.redrawn.is_some()
    }

    /// The sharpest mipmap that has at most one and a half texels to a pixel at this size.
    #[inline(always)]
    pub(super) fn mip_for(&self, width: f32, height: f32) -> Result<&Mip, Exhausted> {
        if let Some(redrawn) = &self.redrawn {
            return redrawn.mip_for(width, height);
        }
        let fits = |texels: usize, pixels: f32| texels as f32 <= 1.5 * larger(pixels, 1.0);
        let last = self.mips.len() - 1;
        let across = self.mips.iter().position(|mip| fits(mip.width, width)).unwrap_or(last);
        let down = self.mips.iter().position(|mip| fits(mip.height, height)).unwrap_or(last);
        let even = &self.mips[across.max(down)];
        let is_sharpest =
            (even.width, even.height) == (self.mips[across].width, self.mips[down].height);
        if is_sharpest || !self.is_squeezed(width, height) {
            return Ok(even);
        }
        self.rip(across, down)
    }

    /// The mipmap with one level's width and another's height.
    #[inline(never)]
    fn rip(&self, across: usize, down: usize) -> Result<&Mip, Exhausted> {
        let count = self.mips.len();
        if self.squeezed.get().is_none() {
            memory::claim(count * count * size_of::<Lazy>())?;
        }
        let all = self.squeezed.get_or_init(|| (0..count * count).map(|_| Lazy::new()).collect());
        let made = all[across * count + down].get_or_init(|| {
            let size = [self.mips[across].width, self.mips[down].height];
            self.mips[across.min(down)].shrunk(size).map(Box::new)
        });
        made.as_deref().map_err(|&exhausted| exhausted)
    }
}

/// The colour of all the pixels that show, if they have one.
fn only_color(frame: &Frame) -> Option<&[u8; 4]> {
    let mut visible = frame.pixels().iter().filter(|pixel| pixel[3] > 0);
    let first = visible.next().unwrap_or(&[0; 4]);
    visible.all(|pixel| pixel[..3] == first[..3]).then_some(first)
}

/// The old texels that new texel `index` covers along one axis, each with its share of that one.
fn covered(index: usize, old: usize, new: usize) -> impl Iterator<Item = (usize, f32)> {
    // In units of which an old texel has `new` and a new one has `old`.
    let (start, end) = (index * old, (index + 1) * old);
    (start / new..end.div_ceil(new)).map(move |source| {
        let overlap = end.min((source + 1) * new) - start.max(source * new);
        (source, overlap as f32 / old as f32)
    })
}

impl Mip {
    fn shrunk(&self, size: [usize; 2]) -> Result<Self, Exhausted> {
        Ok(match &self.texels {
            Texels::Mask { color, taps } => {
                let image = self.means(size, |at| [f32::from(taps[at] as u8) / 255.0])?;
                image.mip(image.mask(*color))
            }
            Texels::Color(texels) => {
                let image = self.means(size, |at| texels[at])?;
                image.mip(image.color())
            }
        })
    }

    fn means<const N: usize>(
        &self,
        [width, height]: [usize; 2],
        texel: impl Fn(usize) -> [f32; N],
    ) -> Result<Image<N>, Exhausted> {
        // Room for the packed copy too.
        memory::claim(2 * (width + 1) * (height + 1) * size_of::<[f32; N]>())?;
        let mean = |index: usize| {
            let mut sum = [0.0; N];
            for (y, down) in covered(index / width, self.height, height) {
                for (x, across) in covered(index % width, self.width, width) {
                    let texel = texel(y * self.stride + x);
                    sum = std::array::from_fn(|c| sum[c] + texel[c] * (across * down));
                }
            }
            sum
        };
        Ok(Image { width, height, texels: (0..width * height).map(mean).collect() })
    }
}

impl<const CHANNELS: usize> Image<CHANNELS> {
    /// Halves the width. Each new texel is the mean of what it covers, so odd sizes keep their light.
    fn halved_and_transposed(&self) -> Self {
        let (old, new) = (self.width, self.width.div_ceil(2));
        let mut texels = vec![[0.0; CHANNELS]; new * self.height];
        for (x, column) in texels.chunks_mut(self.height).enumerate() {
            for (source, weight) in covered(x, old, new) {
                for (sum, row) in column.iter_mut().zip(self.texels.chunks(old)) {
                    *sum = std::array::from_fn(|c| sum[c] + row[source][c] * weight);
                }
            }
        }
        Self { width: self.height, height: new, texels }
    }

    fn mip(&self, texels: Texels) -> Mip {
        let Self { width, height, .. } = *self;
        let stride = width + usize::from(matches!(texels, Texels::Color(_)));
        Mip { width, height, stride, reach: self.reach(), texels }
    }

    fn reach(&self) -> f32 {
        // A texel colours everything up to its neighbours' centres.
        let extent = |index: usize, count: usize| {
            (((2 * index + 1) as f32 - count as f32).abs() + 2.0) / count as f32
        };
        let mut squared = 0.0;
        for (y, row) in self.texels.chunks(self.width).enumerate() {
            let visible = |texel: &[f32; CHANNELS]| *texel != [0.0; CHANNELS];
            for x in
                [row.iter().position(visible), row.iter().rposition(visible)].into_iter().flatten()
            {
                let (x, y) = (extent(x, self.width), extent(y, self.height));
                squared = larger(x * x + y * y, squared);
            }
        }
        squared.sqrt()
    }

    /// The texel there, or the nearest one within the right and bottom edges.
    fn clamped(&self, x: usize, y: usize) -> [f32; CHANNELS] {
        self.texels[y.min(self.height - 1) * self.width + x.min(self.width - 1)]
    }
}

impl Image<1> {
    fn mask(&self, color: [f32; 4]) -> Texels {
        let level = |x, y| (self.clamped(x, y)[0] * 255.0 + 0.5) as u8;
        let taps = |x, y| [level(x, y), level(x + 1, y), level(x, y + 1), level(x + 1, y + 1)];
        let row = |y| (0..self.width).map(move |x| u32::from_le_bytes(taps(x, y)));
        let mut taps = Vec::with_capacity(self.texels.len());
        taps.extend((0..self.height).flat_map(row));
        Texels::Mask { color, taps }
    }
}

impl Image<4> {
    fn color(&self) -> Texels {
        let mut texels = Vec::with_capacity((self.width + 1) * (self.height + 1));
        for row in self.texels.chunks(self.width) {
            texels.extend_from_slice(row);
            texels.push(row[self.width - 1]);
        }
        texels.extend_from_within(texels.len() - (self.width + 1)..);
        Texels::Color(texels)
    }
}
