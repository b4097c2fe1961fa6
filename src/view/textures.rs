//! The textures of a scene's images, each made once however many layers use it.

use crate::{
    Frame, Result,
    base::{
        color::BlendSpace,
        memory::{self, Exhausted},
    },
    raster::Texture,
    scene::context::Image,
};
use std::{
    collections::{HashMap, hash_map::Entry},
    sync::Arc,
};

pub struct Textures {
    space: BlendSpace,
    /// By the image's identity, and the columns and rows that it is cut into.
    made: HashMap<(*const Frame, [u32; 2]), Arc<[Texture]>>,
}

impl Textures {
    pub fn new(space: BlendSpace) -> Self {
        Self { space, made: HashMap::new() }
    }

    /// The cells of each of an image's frames in turn, row by row. Each is a texture of its own, so
    /// that none bleeds into the next.
    pub fn of(&mut self, image: &Image, cells: [u32; 2]) -> Result<Arc<[Texture]>> {
        let entry = match self.made.entry((Arc::as_ptr(&image.0), cells)) {
            Entry::Occupied(made) => return Ok(made.get().clone()),
            Entry::Vacant(entry) => entry,
        };
        let mut textures = Vec::new();
        let mut add = |frame: &Frame| cut(frame, cells, self.space, &mut textures).map_err(error);
        match image.animation() {
            Some(animation) => animation.frames()?.try_for_each(|frame| add(&frame?))?,
            None => add(&image.0)?,
        }
        memory::claim(size_of_val(&textures[..])).map_err(error)?;
        Ok(entry.insert(textures.into()).clone())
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
