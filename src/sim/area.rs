//! Where in its area a particle is born, and which way a cone or a sphere sends it.

use crate::{
    base::{
        math::{Vec3, lerp, sin_cos, turns, vec3},
        random::pick,
    },
    scene::area::{Area, AreaShape, Hollow},
};

/// One birth's uniform draws, and its place among its siblings.
#[derive(Clone, Copy)]
pub struct Throw {
    pub u: f32,
    pub v: f32,
    /// Drawn only when [`Spread::is_deep`].
    pub more: [f32; 3],
    pub ordinal: u64,
}

#[derive(Clone, Copy, Default)]
pub struct Landing {
    pub offset: Vec3,
    /// A unit vector, from a cone or a sphere.
    pub heading: Option<Vec3>,
    /// From an image.
    pub tint: Option<[u8; 4]>,
}

pub struct Spread<'a> {
    pub area: &'a Area,
    /// An image's opaque pixels.
    pixels: Vec<u32>,
    /// A polyline's pieces.
    legs: Vec<Leg>,
    /// The sine and cosine of the tilt.
    tilt: (f32, f32),
}

/// One straight piece of a polyline.
struct Leg {
    from: Vec3,
    to: Vec3,
    /// The length of all the pieces before it.
    before: f32,
    length: f32,
}

impl<'a> Spread<'a> {
    pub fn new(area: &'a Area) -> Self {
        let pixels = if let AreaShape::Image(stencil) = &area.shape {
            stencil.opaque_pixels().collect()
        } else {
            Vec::new()
        };
        let mut legs: Vec<Leg> = Vec::new();
        if let AreaShape::Polyline(polyline) = &area.shape {
            for pair in polyline.points.0.iter().flat_map(|chain| chain.windows(2)) {
                let before = legs.last().map_or(0.0, |last| last.before + last.length);
                let (from, to) = (pair[0], pair[1]);
                legs.push(Leg { from, to, before, length: (to - from).length() });
            }
        }
        Self { area, pixels, legs, tilt: sin_cos(turns(area.tilt)) }
    }

    /// The point at this share of a polyline's length.
    #[inline(never)]
    fn along_legs(&self, share: f32) -> Vec3 {
        let last = &self.legs[self.legs.len() - 1];
        let distance = share * (last.before + last.length);
        let leg = &self.legs[self.legs.partition_point(|leg| leg.before <= distance) - 1];
        leg.from + (leg.to - leg.from) * ((distance - leg.before) / leg.length.max(1e-9))
    }

    /// Whether it needs more than two draws.
    pub fn is_deep(&self) -> bool {
        match &self.area.shape {
            AreaShape::Rect(rect) => rect.size.z > 0.0,
            AreaShape::Cone(_) | AreaShape::Sphere(_) | AreaShape::Image(_) => true,
            _ => false,
        }
    }

    #[inline(always)]
    pub fn tilted(&self, vector: Vec3) -> Vec3 {
        let (sin, cos) = self.tilt;
        vec3(vector.x, vector.y * cos + vector.z * sin, vector.z * cos - vector.y * sin)
    }

    /// Not yet tilted.
    #[inline(always)]
    pub fn land(&self, Throw { u, v, more: [w, around, down], ordinal }: Throw) -> Landing {
        let at = |offset| Landing { offset, ..Landing::default() };
        match &self.area.shape {
            AreaShape::Point => at(Vec3::ZERO),
            AreaShape::Line(line) => at(line.from + (line.to - line.from) * u),
            AreaShape::Polyline(_) => at(self.along_legs(u)),
            AreaShape::Points(list) => {
                at(list.points[(ordinal % list.points.len() as u64) as usize])
            }
            AreaShape::Rect(rect) => at(in_box(rect.size, u, v, w)),
            AreaShape::Disc(disc) => at(in_disc(disc.size, u, v)),
            AreaShape::Ring(ring) => {
                let inner = ring.inner_share(0.0);
                let even = lerp(inner, 1.0, v);
                let squared =
                    if ring.even_radius { even * even } else { lerp(inner * inner, 1.0, v) };
                at(in_disc(ring.size, u, squared))
            }
            AreaShape::Grid(grid) => {
                let [columns, rows] = grid.cells.map(u64::from);
                let centre = |cell: u64, cells: u64| (cell as f32 + 0.5) / cells as f32;
                let size = vec3(grid.size[0], grid.size[1], 0.0);
                at(in_box(
                    size,
                    centre(ordinal % columns, columns),
                    centre(ordinal / columns % rows, rows),
                    0.0,
                ))
            }
            AreaShape::Cone(cone) => {
                let heading = Vec3::on_cap(sin_cos(turns(cone.spread)).1, around, down)
                    .about_axis(cone.direction);
                Landing {
                    heading: Some(heading),
                    ..at(in_disc(cone.size, u, v).about_axis(cone.direction))
                }
            }
            AreaShape::Sphere(ball) => {
                let (heading, inner) = (Vec3::on_cap(-1.0, u, v), ball.inner_share(ball.size));
                let share = match ball.even_radius {
                    true => lerp(inner, 1.0, w),
                    false => libm::cbrtf(lerp(inner * inner * inner, 1.0, w)),
                };
                let radius = ball.size / 2.0 * share;
                Landing { heading: Some(heading), ..at(heading * radius) }
            }
            AreaShape::Image(stencil) => {
                let image = &stencil.image.0;
                let pixel = self.pixels[pick(w, self.pixels.len())];
                let (width, height) = (image.width as f32, image.height as f32);
                let (x, y) = ((pixel % image.width) as f32 + u, (pixel / image.width) as f32 + v);
                let offset = vec3(x - width / 2.0, y - height / 2.0, 0.0)
                    * (stencil.size.unwrap_or(width) / width);
                Landing { tint: Some(image.pixels()[pixel as usize]), ..at(offset) }
            }
        }
    }
}

#[inline(always)]
pub fn in_box(size: Vec3, u: f32, v: f32, w: f32) -> Vec3 {
    vec3((u - 0.5) * size.x, (v - 0.5) * size.y, (w - 0.5) * size.z)
}

#[inline(always)]
pub fn in_disc(diameter: f32, u: f32, v: f32) -> Vec3 {
    Vec3::heading(u) * (diameter / 2.0 * v.sqrt())
}

impl Hollow {
    /// The hole's radius as a share of the whole.
    fn inner_share(&self, default_thickness: f32) -> f32 {
        (1.0 - 2.0 * self.thickness.unwrap_or(default_thickness) / self.size.max(1e-9)).max(0.0)
    }
}
