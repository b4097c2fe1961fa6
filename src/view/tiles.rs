//! Tile maps, which a camera sees as a plane.

use super::{
    Moment,
    flipbook::frame_in_clip,
    lens::Lens,
    textures::{Fit, Textures},
    writer::{ChunkWriter, Quad},
};
use crate::{
    Result,
    base::{
        color::Srgba,
        math::{Vec3, vec3},
        memory::{self, Exhausted},
        time::Time,
    },
    raster::{Blend, MapPlane, MapSquare, Shape, Style, Texture},
    scene::{
        collider::{self, TileMap},
        layer::Tiles,
    },
};
use std::sync::Arc;

/// The frames of each entry of a legend, after a plain white one for tiles that it leaves out.
pub struct Legend(Vec<Arc<[Texture]>>);

impl Legend {
    pub fn new(tiles: &Tiles, made: &mut Textures) -> Result<Self> {
        let plain: Arc<[_]> = [Texture::from_premultiplied(1, 1, &[[1.0; 4]])].into();
        let images =
            [None].into_iter().chain(tiles.legend.0.values().map(|tile| tile.image.as_ref()));
        let frames = images.map(|image| {
            image.map_or(Ok(plain.clone()), |image| {
                made.of(image, [1, 1], Fit { size: [map(tiles).tile_size; 2], snap: true })
            })
        });
        frames.collect::<Result<_>>().map(Self)
    }

    pub fn style(&self, tiles: &Tiles, moment: &Moment) -> Result<Style, Exhausted> {
        let shown = tiles.legend.0.values().map(|tile| {
            tile.image
                .as_ref()
                .map_or(0, |image| frame_in_clip(image, &moment.view.spec, moment.time))
        });
        let frames = self.0.iter().zip([0].into_iter().chain(shown));
        let cells = frames.map(|(frames, shown)| frames[shown as usize].clone()).collect();
        let shape = match slanted(moment) {
            None => Shape::Sprite { cells, snap: true },
            Some(lens) => {
                let map = map(tiles);
                memory::claim(2 * squares(tiles).count() * size_of::<MapSquare>())?;
                Shape::MapPlane(Arc::new(MapPlane {
                    cells,
                    squares: squares(tiles).collect(),
                    from_pixel: lens.unproject(
                        corner(tiles, moment),
                        map.tile_size,
                        moment.view.scale,
                    ),
                }))
            }
        };
        Ok(Style { shape, blend: Blend::Normal })
    }
}

fn map(tiles: &Tiles) -> &TileMap {
    let collider::Shape::Tiles(map) = &tiles.collider.0.shape else {
        unreachable!("reading checks this")
    };
    map
}

/// Where the map's top left is, as its particles meet it.
fn corner(tiles: &Tiles, moment: &Moment) -> Vec3 {
    let tick = &moment.sim.tick;
    let seconds = |time: Time| (time - tick.span.start).seconds_f32();
    tick.collider(&tiles.collider).at(seconds(moment.time) / seconds(tick.span.end)).position
}

/// The camera, if it sees the map's squares as anything but squares.
fn slanted<'a>(moment: &'a Moment) -> Option<&'a Lens> {
    moment.lens.as_ref().filter(|lens| !lens.is_head_on())
}

/// The tiles that are drawn, each with its place in the [`Legend`].
fn squares(tiles: &Tiles) -> impl Iterator<Item = MapSquare> {
    (0..).zip(&map(tiles).rows).flat_map(move |(row, text)| {
        (0..).zip(text.chars()).filter_map(move |(column, tile)| {
            let listed = (1..).zip(&tiles.legend.0).find(|(_, (name, _))| name.starts_with(tile));
            let cell = listed.map(|(cell, _)| cell).or(TileMap::is_solid(tile).then_some(0))?;
            Some(MapSquare { column, row, cell })
        })
    })
}

pub fn draw(tiles: &Tiles, moment: &Moment, style: u32, writer: &mut ChunkWriter) {
    let (map, space) = (map(tiles), moment.view.spec.blend_space);
    let corner = corner(tiles, moment);
    let colors = [Srgba([0.5, 0.5, 0.5, 1.0])].into_iter();
    let colors = colors.chain(tiles.legend.0.values().map(|tile| tile.color));
    let colors: Vec<_> = colors.map(|color| space.color(color)).collect();
    for (number, MapSquare { column, row, cell }) in (0..).zip(squares(tiles)) {
        let at = |[x, y]: [f32; 2]| {
            corner + vec3(column as f32 + x, row as f32 + y, 0.0) * map.tile_size
        };
        let color = colors[cell as usize];
        let quad = Quad::upright(moment.lens.as_ref(), at([0.5; 2]), [map.tile_size; 2], color);
        let Some(lens) = slanted(moment) else {
            writer.quad(style, Quad { cell, ..quad });
            continue;
        };
        let corners = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]].map(at);
        let canvas = moment.view.spec.canvas.corner();
        if let Some([least, most]) = bounds(lens, corners, canvas) {
            let centre = Vec3 { z: quad.centre.z, ..(least + most) * 0.5 };
            // A pixel to spare on each side, since the rasterizer decides whose each pixel is.
            let [width, height, _] =
                (most - least).to_array().map(|side| side + 2.0 / writer.scale);
            writer.quad(style, Quad { centre, width, height, cell: number, ..quad });
        }
    }
}

/// The corners of the box round what shows of a tile on the canvas.
fn bounds(lens: &Lens, corners: [Vec3; 4], canvas: Vec3) -> Option<[Vec3; 2]> {
    let edges = (0..4).filter_map(|index| lens.see_line(corners[index], corners[(index + 1) % 4]));
    let ends = edges.flatten().map(|(seen, _)| {
        vec3(seen.point.x.clamp(0.0, canvas.x), seen.point.y.clamp(0.0, canvas.y), 0.0)
    });
    let widen = |[least, most]: [Vec3; 2], [end, _]: [Vec3; 2]| {
        [
            vec3(least.x.min(end.x), least.y.min(end.y), 0.0),
            vec3(most.x.max(end.x), most.y.max(end.y), 0.0),
        ]
    };
    ends.map(|end| [end; 2]).reduce(widen)
}
