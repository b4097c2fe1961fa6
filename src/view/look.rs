//! A layer's look as the rasterizer's styles.

use super::flipbook::Flipbook;
use crate::{
    raster::{self, Style},
    scene::draw::{Blend, BlendMode, Draw, Factor, Shape},
};

/// The styles that a look is drawn with: none, one, or for a ribbon with a core two.
pub fn styles(draw: &Draw, flipbook: &Flipbook, scale: f32) -> Vec<Style> {
    use raster::Shape as Drawn;
    let shapes = match &draw.shape {
        Shape::None => vec![],
        Shape::Disc if draw.is_oval() => vec![Drawn::Ellipse],
        Shape::Glow if draw.is_oval() => vec![Drawn::OvalGlow],
        Shape::Disc => vec![Drawn::Disc],
        Shape::Glow => vec![Drawn::Glow],
        Shape::Sphere => vec![Drawn::Sphere],
        Shape::Streak => vec![Drawn::Streak],
        Shape::Square(square) => vec![Drawn::Square {
            stroke: square.stroke.map(|stroke| stroke * scale),
            snap: square.snap,
        }],
        Shape::Ring(ring) => vec![Drawn::Ring { stroke: ring.stroke * scale }],
        Shape::Star(star) => vec![Drawn::Star { points: star.points, inner: star.inner }],
        Shape::Polygon(polygon) => vec![Drawn::Polygon { sides: polygon.sides }],
        Shape::Sprite(sprite) => {
            vec![Drawn::Sprite { cells: flipbook.textures.clone(), snap: sprite.snap }]
        }
        Shape::Ribbon(ribbon) if ribbon.core > 0.0 => {
            vec![Drawn::Ribbon { soft: ribbon.soft }, Drawn::Ribbon { soft: false }]
        }
        Shape::Ribbon(ribbon) => vec![Drawn::Ribbon { soft: ribbon.soft }],
    };
    shapes.into_iter().map(|shape| Style { shape, blend: blend(&draw.blend) }).collect()
}

pub fn blend(blend: &Blend) -> raster::Blend {
    let factor = |factor| match factor {
        Factor::Zero => raster::Factor::Zero,
        Factor::One => raster::Factor::One,
        Factor::SourceColor => raster::Factor::SourceColor,
        Factor::OneMinusSourceColor => raster::Factor::OneMinusSourceColor,
        Factor::SourceAlpha => raster::Factor::SourceAlpha,
        Factor::OneMinusSourceAlpha => raster::Factor::OneMinusSourceAlpha,
        Factor::DestinationColor => raster::Factor::DestinationColor,
        Factor::OneMinusDestinationColor => raster::Factor::OneMinusDestinationColor,
    };
    match blend {
        Blend::Mode(BlendMode::Normal) => raster::Blend::Normal,
        Blend::Mode(BlendMode::Add) => raster::Blend::Add,
        Blend::Mode(BlendMode::Screen) => raster::Blend::Screen,
        Blend::Mode(BlendMode::Multiply) => raster::Blend::Multiply,
        Blend::Factors(pair) => raster::Blend::Factors {
            source: factor(pair.source),
            destination: factor(pair.destination),
        },
    }
}
