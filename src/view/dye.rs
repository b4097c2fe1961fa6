//! A fluid's dye, which a camera sees as a billboard.

use super::{
    lens::Lens,
    writer::{ChunkWriter, Quad},
};
use crate::{
    raster::{Blend, Shape, Style, Texture},
    scene::{fluid::Fluid, layer::Dye},
};

/// The most memory that making a [`style`] takes.
pub fn bytes(fluid: &Fluid) -> usize {
    4 * fluid.cells[0] as usize * fluid.cells[1] as usize * size_of::<[f32; 4]>()
}

pub fn style(dye: &Dye, fluid: &Fluid, mut cells: Vec<[f32; 4]>) -> Style {
    let blend = dye.blend;
    for cell in &mut cells {
        // Density has no ceiling. Added light keeps it all; a cover cannot hide more than everything.
        let density = cell[3] * dye.opacity;
        let gain = if blend == Blend::Add { dye.opacity } else { dye.opacity / density.max(1.0) };
        *cell = [cell[0] * gain, cell[1] * gain, cell[2] * gain, density.min(1.0)];
    }
    let texture = Texture::from_premultiplied(fluid.cells[0], fluid.cells[1], &cells);
    Style { shape: Shape::Sprite { cells: [texture].into(), snap: false }, blend }
}

pub fn draw(fluid: &Fluid, lens: Option<&Lens>, style: u32, writer: &mut ChunkWriter) {
    writer.quad(style, Quad::upright(lens, fluid.position, fluid.size, [1.0; 4]));
}
