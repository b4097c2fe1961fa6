//! Where in its area a particle is born, and which way a cone or a sphere sends it.

use super::{builder::Builder, input::BirthInput, slots};
use crate::{
    base::{
        drawing::Silhouette,
        math::{Vec3, lerp, sin_cos, turns},
        random::{Slot, pick},
    },
    formula::{Number, Vector, Wide, each_row},
    scene::{
        area::{Area, AreaShape, Cone, Hollow},
        stencil::Stencil,
    },
};

/// Where a birth falls, not yet tilted.
#[derive(Clone, Copy)]
pub struct Landing<'g> {
    pub offset: Vector<'g>,
    /// A unit vector, from a cone or a sphere.
    pub heading: Option<Vector<'g>>,
    /// Levels from an image.
    pub tint: Option<[Number<'g>; 4]>,
}

/// Where an area's draws begin: two words for a flat place, and three for depth and aim.
#[derive(Clone, Copy)]
pub struct Draws {
    flat: Slot,
    deep: Slot,
}

impl Draws {
    const OF_BIRTH: Self = Self { flat: slots::AREA, deep: slots::AREA_DEPTH };

    /// For the area of the table at `path`.
    pub fn of(path: &str) -> Self {
        let flat = slots::of(path);
        Self { flat, deep: flat.after(2) }
    }
}

impl<'g> Landing<'g> {
    fn at(offset: Vector<'g>) -> Self {
        Self { offset, heading: None, tint: None }
    }

    fn aimed([x, y, z, ahead, aside, away]: [Number<'g>; 6]) -> Self {
        Self { heading: Some([ahead, aside, away].into()), ..Self::at([x, y, z].into()) }
    }
}

impl<'g> Builder<'g> {
    /// In the area of the layer's births.
    pub fn land(&self) -> Landing<'g> {
        match self.layer.emit.fill {
            true => self.on_lattice(self.born(BirthInput::Ordinal)),
            false => self.land_in(&self.layer.area, Draws::OF_BIRTH),
        }
    }

    pub fn land_in(&self, area: &Area, draws: Draws) -> Landing<'g> {
        let (at, [u, v]) = (self.birth(), [0, 1].map(|word| self.draw(draws.flat.after(word))));
        let [w, around, down] = [0, 1, 2].map(|word| self.draw(draws.deep.after(word)));
        let ordinal = self.born(BirthInput::Ordinal);
        Landing::at(match &area.shape {
            AreaShape::Point => self.zero(),
            AreaShape::Line(line) => {
                let (from, to) = (self.vector(&line.from, at), self.vector(&line.to, at));
                from + (to - from) * u
            }
            AreaShape::Polyline(polyline) => {
                let edges = Edges::new(&polyline.points.0);
                let found = each_row([u], move |[share]| edges.point_at(share).to_array());
                flat_if(polyline.points.0.iter().flatten(), found)
            }
            AreaShape::Points(list) => {
                let points = list.points.clone();
                let in_turn = move |ordinal| {
                    points[(u64::join(ordinal) % points.len() as u64) as usize].to_array()
                };
                flat_if(&list.points, each_row(ordinal, in_turn))
            }
            AreaShape::Rect(rect) => in_box(self.vector(&rect.size, at), [u, v, w]),
            AreaShape::Disc(disc) => in_disc(self.number(&disc.size, at), u, v),
            AreaShape::Ring(ring) => {
                let size = self.number(&ring.size, at);
                let inner = self.inner_share(ring, self.constant(0.0));
                let even = inner.lerp(1.0, v);
                in_disc(
                    size,
                    u,
                    if ring.even_radius { even * even } else { (inner * inner).lerp(1.0, v) },
                )
            }
            AreaShape::Grid(grid) => {
                let [columns, rows] = grid.cells.map(u64::from);
                let centre = |cell: u64, cells: u64| (cell as f32 + 0.5) / cells as f32;
                let [u, v] = each_row(ordinal, move |ordinal| {
                    let ordinal = u64::join(ordinal);
                    [centre(ordinal % columns, columns), centre(ordinal / columns % rows, rows)]
                });
                in_box(
                    Vector::flat(self.constant(grid.size[0]), self.constant(grid.size[1])),
                    [u, v, w],
                )
            }
            AreaShape::Cone(cone) => return self.in_cone(cone, [u, v, around, down]),
            AreaShape::Sphere(ball) => return self.in_ball(ball, [u, v, w]),
            shape @ (AreaShape::Image(_) | AreaShape::Text(_) | AreaShape::Path(_)) => {
                return self.on_stencil(shape.stencil().expect("these are stencils"), [u, v, w]);
            }
        })
    }

    fn on_lattice(&self, ordinal: [Number<'g>; 3]) -> Landing<'g> {
        let places = self.layer.lattice.0.clone();
        let [x, y, red, green, blue, alpha] = each_row(ordinal, move |ordinal| {
            let place = places[(u64::join(ordinal) % places.len() as u64) as usize];
            let ([x, y], [red, green, blue, alpha]) = (place.offset, place.tint.map(f32::from));
            [x, y, red, green, blue, alpha]
        });
        let is_tinted = self.layer.area.shape.stencil().is_some_and(|stencil| stencil.tint);
        Landing {
            tint: is_tinted.then_some([red, green, blue, alpha]),
            ..Landing::at(Vector::flat(x, y))
        }
    }

    /// Leant back about the x axis, as the area is.
    pub fn tilted(&self, vector: Vector<'g>) -> Vector<'g> {
        vector.tilted(self.number(&self.layer.area.tilt, self.birth()))
    }

    /// The hole's radius as a share of the whole.
    fn inner_share(&self, hollow: &Hollow, default_thickness: Number<'g>) -> Number<'g> {
        let thickness = hollow
            .thickness
            .as_ref()
            .map_or(default_thickness, |key| self.number(key, self.birth()));
        (1.0 - 2.0 * thickness / self.number(&hollow.size, self.birth()).max(1e-9)).max(0.0)
    }

    fn in_cone(&self, cone: &Cone, [u, v, around, down]: [Number<'g>; 4]) -> Landing<'g> {
        let (mouth, spread) = (
            in_disc(self.number(&cone.size, self.birth()), u, v),
            self.number(&cone.spread, self.birth()),
        );
        let [x, y, z] = self.vector(&cone.direction, self.birth()).unit_or(Vec3::RIGHT).parts();
        let arguments = [mouth.x, mouth.y, spread, around, down, x, y, z];
        Landing::aimed(each_row(arguments, |[across, up, spread, around, down, x, y, z]| {
            let heading = Vec3::on_cap(sin_cos(turns(spread)).1, around, down);
            let [offset, heading] = [[across, up, 0.0].into(), heading]
                .map(|vector: Vec3| vector.about_axis([x, y, z].into()));
            [offset.x, offset.y, offset.z, heading.x, heading.y, heading.z]
        }))
    }

    fn in_ball(&self, ball: &Hollow, [u, v, w]: [Number<'g>; 3]) -> Landing<'g> {
        let (size, is_even) = (self.number(&ball.size, self.birth()), ball.even_radius);
        Landing::aimed(each_row(
            [u, v, w, size, self.inner_share(ball, size)],
            move |[u, v, w, size, inner]| {
                let share = match is_even {
                    true => lerp(inner, 1.0, w),
                    false => libm::cbrtf(lerp(inner * inner * inner, 1.0, w)),
                };
                let heading = Vec3::on_cap(-1.0, u, v);
                let offset = heading * (size / 2.0 * share);
                [offset.x, offset.y, offset.z, heading.x, heading.y, heading.z]
            },
        ))
    }

    fn on_stencil(&self, stencil: Stencil, draws: [Number<'g>; 3]) -> Landing<'g> {
        let Silhouette { pixels: image, corner: [left, top], step } = stencil.ink.clone();
        let (pixels, width) = (stencil.ink.opaque_pixels().collect::<Vec<_>>(), stencil.width);
        let [x, y, red, green, blue, alpha] = each_row(draws, move |[u, v, w]| {
            let pixel = pixels[pick(w, pixels.len())];
            let (x, y) = ((pixel % image.width) as f32 + u, (pixel / image.width) as f32 + v);
            let [red, green, blue, alpha] = image.pixels()[pixel as usize].map(f32::from);
            [x * step + left, y * step + top, red, green, blue, alpha]
        });
        let size = stencil.size.map_or(self.constant(width), |key| self.number(key, self.birth()));
        Landing {
            tint: stencil.tint.then_some([red, green, blue, alpha]),
            ..Landing::at(Vector::flat(x, y) * (size / width))
        }
    }
}

fn in_box<'g>(size: Vector<'g>, [u, v, w]: [Number<'g>; 3]) -> Vector<'g> {
    [(u - 0.5) * size.x, (v - 0.5) * size.y, (w - 0.5).times(size.z)].into()
}

fn in_disc<'g>(diameter: Number<'g>, u: Number<'g>, v: Number<'g>) -> Vector<'g> {
    Vector::heading(u) * (diameter / 2.0 * v.sqrt())
}

/// What was found among `points`, with a constant z if none of them has any.
fn flat_if<'a, 'g>(
    points: impl IntoIterator<Item = &'a Vec3>,
    found: [Number<'g>; 3],
) -> Vector<'g> {
    let found = Vector::from(found);
    if points.into_iter().all(|point| point.z == 0.0) { found.without_z() } else { found }
}

/// The straight pieces of a polyline.
struct Edges(Vec<Edge>);

struct Edge {
    from: Vec3,
    to: Vec3,
    /// The length of all the pieces before it.
    before: f32,
    length: f32,
}

impl Edges {
    fn new(chains: &[Vec<Vec3>]) -> Self {
        let mut edges: Vec<Edge> = Vec::new();
        for pair in chains.iter().flat_map(|chain| chain.windows(2)) {
            let before = edges.last().map_or(0.0, |last| last.before + last.length);
            let (from, to) = (pair[0], pair[1]);
            edges.push(Edge { from, to, before, length: (to - from).length() });
        }
        Self(edges)
    }

    /// The point at this share of the whole length.
    fn point_at(&self, share: f32) -> Vec3 {
        let last = &self.0[self.0.len() - 1];
        let distance = share * (last.before + last.length);
        let edge = &self.0[self.0.partition_point(|edge| edge.before <= distance) - 1];
        edge.from + (edge.to - edge.from) * ((distance - edge.before) / edge.length.max(1e-9))
    }
}
