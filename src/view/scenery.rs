//! What is not particles: tile maps, and a fluid's dye. A perspective camera sees both as billboards.

use super::{
    lens::{Lens, see},
    look,
    sheet::{Quad, Sheet},
};
use crate::{
    color::{BlendSpace, Srgba},
    math::{Vec3, vec3},
    raster::{Blend, Shape, Style, Texture},
    scene::{
        collider::{Collider, TileMap},
        fluid::Fluid,
        layer::{Dye, Tiles},
    },
};

/// Cell 0 is plain white, for tiles with no image; then comes one for each entry of the legend.
pub fn tile_style(tiles: &Tiles, space: BlendSpace) -> Style {
    let plain = Texture::from_premultiplied(1, 1, &[[1.0; 4]]);
    let images = tiles.legend.0.values().map(|tile| tile.image.as_ref());
    let textures = images
        .map(|image| image.map_or(plain.clone(), |image| Texture::from_frame(&image.0, space)));
    let cells = std::iter::once(plain.clone()).chain(textures).collect();
    Style { shape: Shape::Sprite { cells, snap: true }, blend: Blend::Normal }
}

pub fn draw_tiles(
    tiles: &Tiles,
    space: BlendSpace,
    lens: Option<&Lens>,
    style: u32,
    sheet: &mut Sheet,
) {
    let Collider::Tiles(map) = &*tiles.collider.0 else { return };
    let legend: Vec<_> =
        tiles.legend.0.iter().map(|(name, tile)| (name, space.color(tile.color))).collect();
    let grey = space.color(Srgba([0.5, 0.5, 0.5, 1.0]));
    for (row, text) in map.rows.iter().enumerate() {
        for (column, tile) in text.chars().enumerate() {
            let listed = (1..).zip(&legend).find(|(_, (name, _))| name.starts_with(tile));
            let look = listed
                .map(|(cell, (_, color))| (cell, *color))
                .or(TileMap::is_solid(tile).then_some((0, grey)));
            let Some((cell, color)) = look else { continue };
            let centre =
                map.position + vec3(column as f32 + 0.5, row as f32 + 0.5, 0.0) * map.tile_size;
            sheet.quad(style, Quad { cell, ..upright(lens, centre, [map.tile_size; 2], color) });
        }
    }
}

pub fn dye_style(dye: &Dye, fluid: &Fluid, mut cells: Vec<[f32; 4]>) -> Style {
    let blend = look::blend(&dye.blend);
    for cell in &mut cells {
        // Density has no ceiling. Added light keeps it all; a cover cannot hide more than everything.
        let density = cell[3] * dye.opacity;
        let gain = if blend == Blend::Add { dye.opacity } else { dye.opacity / density.max(1.0) };
        *cell = [cell[0] * gain, cell[1] * gain, cell[2] * gain, density.min(1.0)];
    }
    let texture = Texture::from_premultiplied(fluid.cells[0], fluid.cells[1], &cells);
    Style { shape: Shape::Sprite { cells: [texture].into(), snap: false }, blend }
}

pub fn draw_dye(fluid: &Fluid, lens: Option<&Lens>, style: u32, sheet: &mut Sheet) {
    sheet.quad(style, upright(lens, fluid.position, fluid.size, [1.0; 4]));
}

fn upright(lens: Option<&Lens>, centre: Vec3, [width, height]: [f32; 2], color: [f32; 4]) -> Quad {
    let seen = see(lens, centre);
    Quad {
        centre: seen.point,
        width: width * seen.scale,
        height: height * seen.scale,
        axis: Vec3::RIGHT,
        color,
        cell: 0,
    }
}
