//! The textures of a scene's images, each made once however many layers use it.

use crate::{
    Frame, Result,
    base::{
        color::BlendSpace,
        drawing::Drawing,
        limits,
        memory::{self, Exhausted},
    },
    raster::Texture,
    scene::{Spec, context::Image},
};
use std::{collections::HashMap, sync::Arc};

pub struct Textures {
    space: BlendSpace,
    /// Output pixels for each canvas pixel.
    scale: f32,
    /// That a drawing may take at one size: enough to fill the picture sharply.
    most_texels: u64,
    made: HashMap<Source, Arc<[Texture]>>,
}

/// An image's identity, the columns and rows that it is cut into, and the bits of an SVG's size.
type Source = (*const Frame, [u32; 2], Option<[u32; 2]>);

impl Textures {
    pub fn new(spec: &Spec, scale: f32) -> Self {
        let picture = spec.canvas.corner() * scale;
        let most_texels =
            ((8.0 * picture.x * picture.y) as u64).clamp(1 << 22, limits::IMAGE_PIXELS);
        Self { space: spec.blend_space, scale, most_texels, made: HashMap::new() }
    }

    /// `resting` is the size at which it is mostly seen, in canvas pixels.
    pub fn of_drawing(&self, drawing: Arc<Drawing>, resting: [f32; 2]) -> Result<Texture> {
        let resting = resting.map(|side| side * self.scale);
        Texture::from_drawing(drawing, resting, self.space, self.most_texels).map_err(error)
    }

    /// The cells of each of an image's frames in turn, row by row. Each is a texture of its own, so
    /// that none bleeds into the next. `resting` is the size of a cell, which only an SVG heeds.
    pub fn of(
        &mut self,
        image: &Image,
        cells: [u32; 2],
        resting: [f32; 2],
    ) -> Result<Arc<[Texture]>> {
        let source =
            (Arc::as_ptr(&image.0), cells, image.drawing().map(|_| resting.map(f32::to_bits)));
        if let Some(made) = self.made.get(&source) {
            return Ok(made.clone());
        }
        let mut textures = Vec::new();
        let mut add = |frame: &Frame| cut(frame, cells, self.space, &mut textures).map_err(error);
        match (image.animation(), image.drawing()) {
            (Some(animation), _) => animation.frames()?.try_for_each(|frame| add(&frame?))?,
            (_, Some(drawing)) => {
                let [width, height] = cells.map(|count| 1.0 / count as f32);
                for cell in 0..cells[0] * cells[1] {
                    let [column, row] = [cell % cells[0], cell / cells[0]].map(|at| at as f32);
                    let part = drawing.part([column * width, row * height, width, height]);
                    textures.push(self.of_drawing(Arc::new(part), resting)?);
                }
            }
            _ => add(&image.0)?,
        }
        memory::claim(size_of_val(&textures[..])).map_err(error)?;
        Ok(self.made.entry(source).or_insert(textures.into()).clone())
    }
}

pub fn error(exhausted: Exhausted) -> crate::Error {
    exhausted.error("the scene's textures", "use smaller or fewer images, or shorter animations")
}

fn cut(
    image: &Frame,
    [columns, rows]: [u32; 2],
    space: BlendSpace,
    out: &mut Vec<Texture>,
) -> Result<(), Exhausted> {
    let (width, height) = (image.width / columns, image.height / rows);
    memory::reserve(out, (columns * rows) as usize)?;
    for cell in 0..columns * rows {
        let (left, top) =
            ((cell % columns * width) as usize * 4, (cell / columns * height) as usize);
        let mut rgba = Vec::new();
        memory::reserve(&mut rgba, width as usize * height as usize * 4)?;
        for line in image.rgba.chunks(image.width as usize * 4).skip(top).take(height as usize) {
            rgba.extend_from_slice(&line[left..][..width as usize * 4]);
        }
        let cell = Frame { width, height, rgba };
        memory::claim(Texture::bytes_to_build(&cell))?;
        out.push(Texture::from_frame(&cell, space));
    }
    Ok(())
}
