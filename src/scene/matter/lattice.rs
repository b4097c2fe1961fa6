//! The places of a burst that fills its area with matter at rest.

use crate::{
    base::limits,
    scene::{
        area::AreaShape,
        context::Context,
        document::{Checked, Node},
        kind::Key,
        read::{Keys, Table},
        stencil::Stencil,
    },
};
use std::sync::Arc;

/// Where one particle is born, from the middle of the area.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub offset: [f32; 2],
    pub tint: [u8; 4],
}

/// Row by row. It has no keys of its own, and is empty unless `emit.fill` is set.
#[derive(Clone, Debug, Default)]
pub struct Lattice(pub Arc<[Place]>);

impl Keys for Lattice {
    fn take(_: &mut Table, _: &mut Context) -> Checked<Self> {
        Ok(Self::default())
    }

    fn keys() -> Vec<Key> {
        Vec::new()
    }
}

/// A shape's width and height, and its tint at a point if it is there.
type Region<'a> = ([f32; 2], Box<dyn Fn([f32; 2]) -> Option<[u8; 4]> + 'a>);

impl Lattice {
    /// `fill` is the key that asks for it.
    pub fn new(shape: &AreaShape, spacing: f32, fill: &Node) -> Checked<Self> {
        let Some((size, tint_at)) = region(shape) else {
            return fill.at.mistake(
                "`fill` needs an `area` of a fixed size: a rect, a disc, a ring with a `thickness`, \
                 an image, a text or a path",
            );
        };
        // A side that is a whole number of spacings must not lose its last row to rounding.
        let [columns, rows] = size.map(|side| (f64::from(side / spacing) + 0.01).floor());
        if columns.max(1.0) * rows.max(1.0) > limits::PARTICLES as f64 {
            return fill.at.mistake(format!(
                "this area is {columns} particles by {rows}, and the limit is {} in all; make it \
                 smaller, or the matter's particles larger",
                limits::PARTICLES
            ));
        }
        let along = |count: f64| {
            (0..count as u32)
                .map(move |step| (f64::from(step) - (count - 1.0) / 2.0) as f32 * spacing)
        };
        let offsets = along(rows).flat_map(|y| along(columns).map(move |x| [x, y]));
        let places: Arc<[Place]> =
            offsets.filter_map(|offset| Some(Place { offset, tint: tint_at(offset)? })).collect();
        if places.is_empty() {
            return fill.at.mistake(format!(
                "this area has no room for particles that are {spacing} apart; make it larger"
            ));
        }
        Ok(Self(places))
    }
}

fn region(shape: &AreaShape) -> Option<Region<'_>> {
    const WHITE: [u8; 4] = [255; 4];
    let ring = |size: f32, thickness: f32| -> Region {
        let radii = size / 2.0 - thickness..=size / 2.0;
        (
            [size; 2],
            Box::new(move |[x, y]| radii.contains(&(x * x + y * y).sqrt()).then_some(WHITE)),
        )
    };
    Some(match shape {
        AreaShape::Rect(rect) => {
            let size = rect.size.constant()?;
            ([size.x, size.y], Box::new(|_| Some(WHITE)))
        }
        AreaShape::Disc(disc) => ring(disc.size.constant()?, f32::MAX),
        AreaShape::Ring(rim) => ring(rim.size.constant()?, rim.thickness.as_ref()?.constant()?),
        other => return inked(other.stencil()?),
    })
}

fn inked(Stencil { ink, width, size, .. }: Stencil<'_>) -> Option<Region<'_>> {
    let scale = size.map_or(Some(width), |size| size.constant())? / width;
    let (sides, step) = ([ink.pixels.width(), ink.pixels.height()], ink.step * scale);
    let corner = ink.corner.map(|part| part * scale);
    // The ink need not lie evenly about the middle.
    let span = |axis: usize| 2.0 * (corner[axis] + sides[axis] as f32 * step).max(-corner[axis]);
    let tint_at = move |offset: [f32; 2]| {
        let place = |axis: usize| {
            let place = (offset[axis] - corner[axis]) / step;
            (0.0..sides[axis] as f32).contains(&place).then_some(place as usize)
        };
        let pixel = ink.pixels.pixels()[place(1)? * sides[0] as usize + place(0)?];
        (pixel[3] >= 128).then_some(pixel)
    };
    Some(([span(0), span(1)], Box::new(tint_at)))
}
