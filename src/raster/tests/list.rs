//! Primitives written one by one, and ways to draw them.

use crate::base::color::BlendSpace;
use crate::base::frame::Frame;
use crate::composite::Settings;
use crate::raster::*;
use crate::render::Film;

pub const BLACK: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

#[derive(Clone)]
pub struct Item {
    pub style: Style,
    pub at: [f32; 2],
    pub size: [f32; 2],
    /// In radians.
    pub angle: f32,
    pub color: [f32; 4],
    pub points: Vec<RibbonPoint>,
}

impl Item {
    /// White, upright and additive.
    pub fn new(shape: Shape, at: [f32; 2], size: [f32; 2]) -> Self {
        let style = Style { shape, blend: Blend::Add };
        Self { style, at, size, angle: 0.0, color: [1.0; 4], points: Vec::new() }
    }

    pub fn ribbon(shape: Shape, width: f32, path: &[[f32; 2]]) -> Self {
        let points = path.iter().map(|&[x, y]| RibbonPoint { x, y, width, color: [1.0; 4] });
        Self { points: points.collect(), ..Self::new(shape, [0.0; 2], [0.0; 2]) }
    }

    pub fn painted(mut self, blend: Blend, color: [f32; 4]) -> Self {
        (self.style.blend, self.color) = (blend, color);
        self
    }
}

/// Short, so that even a small list crosses chunks.
const CHUNK: usize = 97;

struct List<'a>(&'a [Item], Vec<Style>);

impl Primitives for List<'_> {
    fn styles(&self) -> &[Style] {
        &self.1
    }

    fn chunk_count(&self) -> usize {
        self.0.len().div_ceil(CHUNK)
    }

    fn fill(&self, index: usize, chunk: &mut Chunk) {
        *chunk = Chunk::default();
        for (row, item) in self.0[index * CHUNK..].iter().take(CHUNK).enumerate() {
            let is_ribbon = item.style.shape.is_ribbon();
            let (start, count) =
                if is_ribbon { (chunk.points.len(), item.points.len()) } else { (row, 1) };
            if let Shape::Shaded(shader) = &item.style.shape {
                chunk.values.extend(vec![item.angle; shader.stride]);
            }
            let style = (index * CHUNK + row).min(self.1.len() - 1) as u32;
            chunk.runs.push(Run { style, start: start as u32, end: (start + count) as u32 });
            chunk.points.extend(&item.points);
            chunk.x.push(item.at[0]);
            chunk.y.push(item.at[1]);
            chunk.width.push(item.size[0]);
            chunk.height.push(item.size[1]);
            chunk.cos.push(libm::cosf(item.angle));
            chunk.sin.push(libm::sinf(item.angle));
            chunk.cell.push(0);
            chunk.color.iter_mut().zip(item.color).for_each(|(column, value)| column.push(value));
        }
    }
}

pub fn bin(canvas: &Canvas, items: &[Item]) -> Bins {
    let mut bins = Bins::default();
    bins.fill(canvas.grid(), &List(items, items.iter().map(|item| item.style.clone()).collect()));
    bins
}

/// Gives all of them the first one's style, as a layer does.
pub fn bin_as_one_style(canvas: &Canvas, items: &[Item]) -> Bins {
    let mut bins = Bins::default();
    bins.fill(canvas.grid(), &List(items, vec![items[0].style.clone()]));
    bins
}

pub fn plain([width, height]: [u32; 2], space: BlendSpace, color: [f32; 4]) -> Canvas {
    Canvas::new(width, height, space, Backdrop::Color(color))
}

pub fn render(canvas: &Canvas, settings: Settings, items: &[Item]) -> Frame {
    let mut frame = Frame::default();
    Film::new(canvas.clone(), settings, 1).develop(&bin(canvas, items), &mut frame);
    frame
}

/// The red channel over black, before any rounding.
pub fn light([width, height]: [u32; 2], items: &[Item]) -> Vec<f32> {
    let canvas = plain([width, height], BlendSpace::Linear, BLACK);
    let bins = bin(&canvas, items);
    let mut reds = vec![0.0; (width * height) as usize];
    let mut rasterizer = Rasterizer::new(canvas, 1);
    let surface = rasterizer.surface(&bins, Reads::Once);
    surface.for_each_patch(&mut reds, &|patch, mut rows| {
        surface.read(patch, &mut |light| {
            for (reds, y) in rows.iter_mut().zip(patch.ys.clone()) {
                reds.iter_mut().zip(light(y)).for_each(|(red, pixel)| *red = pixel[0]);
            }
        });
    });
    reds
}

pub fn picture(width: u32, height: u32, texel: impl Fn(u32, u32) -> [u8; 4]) -> Frame {
    let rgba = (0..width * height).flat_map(|i| texel(i % width, i / width)).collect();
    Frame { width, height, rgba }
}

pub fn sprite(image: &Frame, space: BlendSpace) -> Shape {
    Shape::Sprite { cells: [Texture::from_frame(image, space)].into(), snap: false }
}
