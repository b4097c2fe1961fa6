//! A collider's shape as it stands upright at one place: what it holds, and where a move meets it.

use super::sweep::{Contact, Plane, SKIN, Sweep};
use crate::{
    base::{
        math::{Vec3, larger, vec3},
        polygon::{Extent, Gap},
    },
    scene::collider::{Collider, Shape, TileMap},
};
use std::{ops::Range, sync::Arc};

/// What a move can be swept against.
pub trait Barrier {
    fn first_contact(&self, sweep: Sweep) -> Option<Contact>;

    /// Whether a point is inside.
    fn holds(&self, point: Vec3) -> bool;

    /// The normal, if it is a plane.
    fn facing(&self) -> Option<Vec3>;
}

pub struct Solid {
    pub collider: Arc<Collider>,
    position: Vec3,
    is_polygonal: bool,
    /// A tile map's runs of solid tiles, by row.
    runs: Vec<Vec<Range<u32>>>,
}

/// What a move must come near to touch a solid.
#[derive(Clone, Copy)]
pub enum Outline {
    Plane(Plane),
    /// The least and the greatest corner of a rectangle.
    Bounds(Vec3, Vec3),
}

impl Barrier for Solid {
    fn first_contact(&self, sweep: Sweep) -> Option<Contact> {
        let position = self.position;
        match self.closed_form() {
            Some(Shape::Plane(plane)) => {
                sweep.face(plane.normal, sweep.gap_to(&Plane { position, normal: plane.normal }))
            }
            Some(Shape::Box(solid)) => sweep.cuboid(position, half_of(solid.size)),
            Some(Shape::Circle(ball)) => sweep.ball(position, ball.size / 2.0),
            Some(Shape::Point(target)) => sweep.target(position, target.size / 2.0),
            Some(Shape::Tiles(map)) => self.tiles(map, sweep),
            _ => sweep.polygon(self.collider.polygon()),
        }
    }

    fn holds(&self, point: Vec3) -> bool {
        let offset = point - self.position;
        match self.closed_form() {
            Some(Shape::Plane(plane)) => offset.dot(plane.normal) < 0.0,
            Some(Shape::Box(solid)) => {
                let (offset, half) = (offset.to_array(), half_of(solid.size));
                offset.into_iter().zip(half.to_array()).all(|(offset, half)| offset.abs() < half)
            }
            Some(Shape::Circle(ball)) => offset.length() < ball.size / 2.0,
            Some(Shape::Tiles(map)) => {
                let Vec3 { x, y, .. } = offset * (1.0 / map.tile_size);
                let runs = self.runs.get(y as usize).filter(|_| x >= 0.0 && y >= 0.0);
                runs.and_then(|runs| runs.get(runs.partition_point(|run| run.end <= x as u32)))
                    .is_some_and(|run| run.start <= x as u32)
            }
            _ => self.gap(point).distance < 0.0,
        }
    }

    fn facing(&self) -> Option<Vec3> {
        if let Shape::Plane(plane) = &self.collider.shape { Some(plane.normal) } else { None }
    }
}

impl Solid {
    /// One that is polygonal must stand at the origin, and so must any whose gaps are asked for.
    pub fn new(collider: Arc<Collider>, position: Vec3) -> Self {
        let runs = if let Shape::Tiles(map) = &collider.shape { map.runs() } else { Vec::new() };
        Self { is_polygonal: collider.is_polygonal(), collider, position, runs }
    }

    fn closed_form(&self) -> Option<&Shape> {
        (!self.is_polygonal).then_some(&self.collider.shape)
    }

    /// A container's is that of its hollow.
    pub fn outline(&self) -> Outline {
        let position = self.position;
        let about = |size: Vec3| Outline::Bounds(position - size * 0.5, position + size * 0.5);
        match self.closed_form() {
            Some(Shape::Plane(plane)) => Outline::Plane(Plane { position, normal: plane.normal }),
            Some(Shape::Box(solid)) => about(solid.size),
            Some(Shape::Circle(ball)) => about(vec3(ball.size, ball.size, 0.0)),
            Some(Shape::Point(target)) => about(vec3(target.size, target.size, 0.0)),
            Some(Shape::Tiles(map)) => {
                let columns = self.runs.iter().flatten().map(|run| run.end).max().unwrap_or(0);
                let top = self.runs.iter().take_while(|runs| runs.is_empty()).count();
                let corner = |column: u32, row: usize| {
                    position + vec3(column as f32, row as f32, 0.0) * map.tile_size
                };
                Outline::Bounds(corner(0, top), corner(columns, self.runs.len()))
            }
            _ => {
                let Extent { least, most } = self.collider.polygon().extent();
                Outline::Bounds(least, most)
            }
        }
    }

    /// To the nearest point of its surface.
    pub fn gap(&self, point: Vec3) -> Gap {
        match self.closed_form() {
            Some(Shape::Plane(plane)) => {
                Gap { distance: point.dot(plane.normal), normal: plane.normal }
            }
            Some(Shape::Box(solid)) => gap_to_box(point, half_of(solid.size)),
            Some(Shape::Circle(ball)) => Gap {
                distance: point.length() - ball.size / 2.0,
                normal: point.unit_or(Gap::ENDLESS.normal),
            },
            Some(Shape::Point(_)) => Gap::ENDLESS,
            _ => self.collider.polygon().nearest(point),
        }
    }

    /// Visits each face and each corner that faces `point` from within `reach`.
    pub fn each_gap_within(&self, point: Vec3, reach: f32, visit: &mut dyn FnMut(Gap)) {
        if let None | Some(Shape::Tiles(_)) = self.closed_form() {
            return self.collider.polygon().each_gap_within(point, reach, visit);
        }
        let gap = self.gap(point);
        if (0.0..=reach).contains(&gap.distance) {
            visit(gap);
        }
    }

    fn tiles(&self, map: &TileMap, sweep: Sweep) -> Option<Contact> {
        let side = map.tile_size;
        let (start, end) = (sweep.from - self.position, sweep.from + sweep.by - self.position);
        let reach = sweep.margin() + SKIN;
        let cells = |a: f32, b: f32| {
            ((a.min(b) - reach) / side) as usize..=((a.max(b) + reach) / side) as usize
        };
        let (columns, rows) = (cells(start.x, end.x), cells(start.y, end.y));
        let mut first: Option<Contact> = None;
        for (row, runs) in
            self.runs.iter().enumerate().take(rows.end().saturating_add(1)).skip(*rows.start())
        {
            let near = &runs[runs.partition_point(|run| run.end as usize <= *columns.start())..];
            for run in near.iter().take_while(|run| run.start as usize <= *columns.end()) {
                let centre = vec3((run.start + run.end) as f32 / 2.0, row as f32 + 0.5, 0.0) * side;
                let half = vec3(run.len() as f32 * side / 2.0, side / 2.0, 1e30);
                if let Some(contact) = sweep.cuboid(self.position + centre, half)
                    && first.is_none_or(|first| contact.share < first.share)
                    // From inside the map, where one row meets the next is no surface.
                    && !(self.holds(sweep.from) && self.holds(contact.position))
                {
                    first = Some(contact);
                }
            }
        }
        first
    }
}

/// Half of a box's size. With no depth it is endlessly deep.
fn half_of(size: Vec3) -> Vec3 {
    vec3(size.x, size.y, if size.z > 0.0 { size.z } else { 1e30 }) * 0.5
}

fn gap_to_box(point: Vec3, half: Vec3) -> Gap {
    let (point, half) = (point.to_array(), half.to_array());
    let gaps = [0, 1, 2].map(|axis| point[axis].abs() - half[axis]);
    let side = |axis: usize| if point[axis] < 0.0 { -1.0 } else { 1.0 };
    let nearest = (1..3).fold(0, |best, axis| if gaps[axis] > gaps[best] { axis } else { best });
    let face = [0, 1, 2].map(|axis| if axis == nearest { side(axis) } else { 0.0 }).into();
    let beyond = Vec3::from([0, 1, 2].map(|axis| larger(gaps[axis], 0.0) * side(axis)));
    let distance = if gaps[nearest] > 0.0 { beyond.length() } else { gaps[nearest] };
    Gap { distance, normal: beyond.unit_or(face) }
}
