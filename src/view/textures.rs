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

#[derive(Clone)]
pub struct Textures {
    space: BlendSpace,
    /// Output pixels for each canvas pixel.
    scale: f32,
    /// That a drawing may take at one size: enough to fill the picture sharply.
    most_texels: u64,
    made: HashMap<Key, Arc<[Texture]>>,
}

/// An image's identity, the columns and rows that it is cut into, and the bits of an SVG's [`Fit`].
type Key = (usize, [u32; 2], Option<([u32; 2], bool)>);

/// How a drawing is shown.
#[derive(Clone, Copy)]
pub struct Fit {
    /// The size at which it is mostly seen, in canvas pixels.
    pub size: [f32; 2],
    /// Whether it is drawn with no filtering, and so needs texels of just that size.
    pub snap: bool,
}

impl Textures {
    pub fn new(spec: &Spec, scale: f32) -> Self {
        let picture = spec.canvas.corner() * scale;
        let most_texels =
            ((8.0 * picture.x * picture.y) as u64).clamp(1 << 22, limits::IMAGE_PIXELS);
        Self { space: spec.blend_space, scale, most_texels, made: HashMap::new() }
    }

    /// `among` is how many letters or cells it is one of. Many of them share their room.
    pub fn of_drawing(&self, drawing: Arc<Drawing>, fit: Fit, among: usize) -> Result<Texture> {
        let size = fit.size.map(|side| side * self.scale);
        let most_texels = self.most_texels * 16 / among.max(16) as u64;
        if !fit.snap {
            return Ok(Texture::from_drawing(drawing, size, self.space, most_texels));
        }
        let share = (most_texels as f32 / size[0] / size[1]).sqrt().min(1.0);
        let size = size.map(|side| ((side * share).round() as u32).clamp(1, limits::SIDE));
        let frame = drawing.render(size).map_err(error)?;
        memory::claim(Texture::bytes_to_build(&frame)).map_err(error)?;
        Ok(Texture::from_frame(&frame, self.space))
    }

    /// The cells of each of an image's frames in turn, row by row. Each is a texture of its own, so
    /// that none bleeds into the next. `fit` is a cell's, and only an SVG heeds it.
    pub fn of(&mut self, image: &Image, cells: [u32; 2], fit: Fit) -> Result<Arc<[Texture]>> {
        let bits = image.drawing().map(|_| (fit.size.map(f32::to_bits), fit.snap));
        let key = (Arc::as_ptr(&image.0).addr(), cells, bits);
        if let Some(made) = self.made.get(&key) {
            return Ok(made.clone());
        }
        let mut textures = Vec::new();
        let mut add = |frame: &Frame| cut(frame, cells, self.space, &mut textures).map_err(error);
        match (image.animation(), image.drawing()) {
            (Some(animation), _) => animation.frames()?.try_for_each(|frame| add(&frame?))?,
            (_, Some(drawing)) => {
                let ([width, height], count) =
                    (cells.map(|count| 1.0 / count as f32), cells[0] * cells[1]);
                for cell in 0..count {
                    let [column, row] = [cell % cells[0], cell / cells[0]].map(|at| at as f32);
                    let part = drawing.part([column * width, row * height, width, height]);
                    textures.push(self.of_drawing(Arc::new(part), fit, count as usize)?);
                }
            }
            _ => add(&image.0)?,
        }
        memory::claim(size_of_val(&textures[..])).map_err(error)?;
        Ok(self.made.entry(key).or_insert(textures.into()).clone())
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
