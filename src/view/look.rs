//! A layer's look as the rasterizer's styles.

use super::flipbook::Flipbook;
use crate::{
    raster::{self, Style},
    scene::{
        band::Crescent,
        draw::{Draw, Shape},
    },
};

/// The styles that a look is drawn with: none, one, or for a ribbon with a core two.
pub fn styles(draw: &Draw, flipbook: &Flipbook, scale: f32) -> Vec<Style> {
    use raster::Shape as Drawn;
    let shapes = match &draw.shape {
        Shape::None | Shape::Scene(_) => vec![],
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
        // Unless it is a whole ring with one stroke, it is shaded, and this is not what is drawn.
        Shape::Ring(ring) | Shape::Arc(Crescent { ring, .. }) => {
            vec![Drawn::Ring { stroke: ring.steady_stroke().unwrap_or(0.0) * scale }]
        }
        Shape::Star(star) => vec![Drawn::Star { points: star.points, inner: star.inner }],
        Shape::Polygon(polygon) => vec![Drawn::Polygon { sides: polygon.sides }],
        Shape::Sprite(sprite) => {
            vec![Drawn::Sprite { cells: flipbook.textures.clone(), snap: sprite.snap }]
        }
        Shape::Links(_) => vec![Drawn::Ribbon { soft: false }],
        Shape::Text(_) | Shape::Path(_) => {
            vec![Drawn::Sprite {
                cells: flipbook.textures.clone(),
                snap: draw.shape.is_snapped_text(),
            }]
        }
        Shape::Ribbon(ribbon) if ribbon.core > 0.0 => {
            vec![Drawn::Ribbon { soft: ribbon.soft }, Drawn::Ribbon { soft: false }]
        }
        Shape::Ribbon(ribbon) => vec![Drawn::Ribbon { soft: ribbon.soft }],
    };
    shapes.into_iter().map(|shape| Style { shape, blend: draw.blend }).collect()
}

/// The width of a style's line in output pixels, if it has one.
fn stroke(style: &mut Style) -> Option<&mut f32> {
    match &mut style.shape {
        raster::Shape::Ring { stroke } => Some(stroke),
        raster::Shape::Square { stroke, .. } => stroke.as_mut(),
        _ => None,
    }
}

pub fn has_stroke(style: &Style) -> bool {
    stroke(&mut style.clone()).is_some()
}

/// Fits a style to a scene that is drawn so many times as large.
pub fn zoom(style: &mut Style, zoom: f32) {
    stroke(style).into_iter().for_each(|stroke| *stroke *= zoom);
}
