//! Layers as primitives with a mark on each, from which passes are made.
//!
//! They are the very primitives of the picture. A layer that writes one for each stored row says no
//! more, and any other tells its writer whose they are.

use super::{
    Moment, Part, View,
    lens::Lens,
    movement::{Movement, Movements, Soon},
    picture::Picture,
    volume::{self, Batch},
    writer::ChunkWriter,
};
use crate::{
    base::{
        math::{Vec3, sin_cos, turns, vec3, wrap},
        memory::{self, Exhausted},
        time::Time,
    },
    raster::{Chunk, Drawing, Form, Mark, Piece},
    scene::{
        draw::{Draw, Shape},
        layer::Content,
        stack::Stack,
    },
    sim::Sim,
};
use rayon::prelude::*;
use std::ops::Range;

/// From the viewer.
const AWAY: Vec3 = vec3(0.0, 0.0, 1.0);

impl View {
    /// These layers, which follow each other in a stack, in the order in which they are drawn.
    /// `time` must be within the current tick.
    pub fn drawings(
        &self,
        sim: &Sim,
        time: Time,
        layers: &[usize],
    ) -> Result<Vec<Drawing>, Exhausted> {
        let mut picture = self.picture(sim, time, &Stack::default())?;
        let (soon, batches) = (Soon::new(&picture.moment), Batch::split(&picture.moment, layers));
        batches.iter().map(|batch| drawing(&mut picture, batch, &soon)).collect()
    }

    /// The depth of what the camera looks at.
    pub fn focus(&self, seconds: f64) -> f32 {
        let names = self.spec.names();
        self.spec.camera.as_ref().map_or(0.0, |camera| camera.distance.at(names.at(seconds)))
    }
}

fn drawing(picture: &mut Picture, batch: &Batch, soon: &Soon) -> Result<Drawing, Exhausted> {
    let mut pieces = Vec::new();
    for &layer in &batch.layers {
        let mut parts = Vec::new();
        picture.add_layer(layer, &mut parts)?;
        let movements = Movements::new(&picture.moment, soon, layer)?;
        let marker = Marker { moment: &picture.moment, soon, layer, movements };
        let marked: Result<Vec<_>, _> = parts.par_iter().map(|part| marker.piece(part)).collect();
        pieces.extend(marked?);
    }
    let is_taken = |depths: Range<f32>| {
        pieces.iter().any(|piece| match piece {
            Piece::Primitives { marks, .. } => {
                marks.iter().any(|mark| depths.contains(&mark.depth))
            }
            Piece::Slab { .. } => false,
        })
    };
    for slab in volume::slabs(&picture.moment, &batch.volumes, &is_taken, true)? {
        pieces.extend(slab.pieces(&picture.moment, soon)?);
    }
    let by_depth = picture.moment.lens.is_some() || !batch.volumes.is_empty();
    Ok(Drawing { styles: picture.styles.clone(), pieces, by_depth })
}

/// Marks the primitives of one layer.
struct Marker<'a> {
    moment: &'a Moment<'a>,
    soon: &'a Soon,
    layer: usize,
    movements: Movements,
}

impl Marker<'_> {
    fn piece(&self, part: &Part) -> Result<Piece, Exhausted> {
        let (mut chunk, mut depths, mut claims) = (Box::<Chunk>::default(), Vec::new(), Vec::new());
        let (scale, owners) = (self.moment.view.scale, Some(&mut claims));
        let writer =
            &mut ChunkWriter { chunk: &mut chunk, scale, depths: Some(&mut depths), owners };
        self.moment.write(part, writer);
        // The marks, and as much again for the chunk and for its bins.
        memory::claim(3 * depths.len() * size_of::<Mark>())?;
        let owners = self.owners(part, &claims, depths.len());
        let mark = |(index, (&depth, owner)): (usize, (&f32, Option<u64>))| {
            let [x, y] = match chunk.points.is_empty() {
                true => [chunk.x[index], chunk.y[index]],
                false => {
                    let head = chunk.points[chunk.runs[index].start as usize];
                    [head.x, head.y]
                }
            };
            self.mark([x / scale, y / scale, depth], owner.and_then(|id| self.movements.of(id)))
        };
        let marks = depths.iter().zip(owners).enumerate().map(mark).collect();
        Ok(Piece::Primitives { chunk, marks })
    }

    /// The particle that each of a part's primitives belongs to.
    fn owners(&self, part: &Part, claims: &[(usize, u64)], count: usize) -> Vec<Option<u64>> {
        let mut owners = Vec::with_capacity(count);
        if let Some(system) = self.moment.sim.system(self.layer).filter(|_| claims.is_empty()) {
            let blocks = system.store.blocks.get(part.blocks.clone()).unwrap_or_default();
            owners.extend(blocks.iter().flat_map(|all| (0..all.len).map(|row| Some(all.id(row)))));
            owners.truncate(if owners.len() == count { count } else { 0 });
        }
        let mut owner = None;
        for &(first, id) in claims {
            owners.resize(first, owner.replace(id));
        }
        owners.resize(count, owner);
        let particles = self.moment.view.spec.layers[self.layer].particles();
        if particles.is_some_and(|all| all.draw.newest_behind) {
            owners.reverse();
        }
        owners
    }

    /// For a primitive at this place on the canvas and this depth.
    fn mark(&self, [x, y, depth]: [f32; 3], movement: Option<&Movement>) -> Mark {
        let (Moment { view, sim, lens, .. }, centre) = (self.moment, vec3(x, y, depth));
        let draw = view.spec.layers[self.layer].particles().map(|all| &all.draw);
        let shape = draw.map(|draw| &draw.shape);
        let zoom = lens.as_ref().map_or(1.0, |lens| lens.scale_at(depth));
        let form = draw.map_or(Form::Card, |draw| form(draw, view.scale));
        let on_frame =
            |way: Vec3| vec3(finite(way.x * view.scale), finite(way.y * view.scale), 0.0);
        let still = Mark {
            form,
            id: 0,
            pivot: on_frame(centre),
            depth,
            depth_a_pixel: 1.0 / (zoom * view.scale),
            back: AWAY,
            velocity: Vec3::ZERO,
            growth: 0.0,
            spin: 0.0,
            is_trail: false,
        };
        let seen = |way: Vec3| lens.as_ref().map_or(way, |lens| lens.turned(way));
        let (Some(movement), Some(system)) = (movement, sim.system(self.layer)) else {
            let pan = |lens: &Lens| on_frame(self.soon.pan(lens, lens.locate(centre)));
            let is_map = matches!(view.spec.layers[self.layer].content, Content::Tiles(_));
            let back = if is_map { seen(AWAY) } else { AWAY };
            return Mark { velocity: lens.as_ref().map_or(Vec3::ZERO, pan), back, ..still };
        };
        let Movement { row, place, velocity, growth, spin, tilt } = *movement;
        let moving = Mark { id: row, velocity: on_frame(velocity), ..still };
        match shape {
            _ if system.plan().bolts.is_some() => return moving,
            Some(Shape::Links(_)) => return moving,
            Some(Shape::Ribbon(_)) => return Mark { is_trail: true, ..moving },
            _ => {}
        }
        // A copy across a wrapped edge turns about the particle's own copy there.
        let [width, height] = if lens.is_some() { [0.0; 2] } else { system.plan().wrap };
        let nearest = |offset: f32, length: f32| wrap(offset + 0.5 * length, length) - 0.5 * length;
        let offset = vec3(nearest(x - place.x, width), nearest(y - place.y, height), 0.0);
        let (pivot, growth, spin) = (on_frame(centre - offset), finite(growth), finite(spin));
        if draw.is_none_or(|draw| draw.tilt.is_none()) {
            return Mark { pivot, growth, spin, ..moving };
        }
        let (sin, cos) = sin_cos(turns(tilt));
        Mark { pivot, growth, spin, back: seen(vec3(0.0, sin, cos)), ..moving }
    }
}

/// A number that is small enough for sums of its kind to stay finite, and else 0.
fn finite(rate: f32) -> f32 {
    if rate.abs() < 1e9 { rate } else { 0.0 }
}

fn form(draw: &Draw, scale: f32) -> Form {
    match &draw.shape {
        _ if draw.tilt.is_some() => Form::Card,
        Shape::Disc | Shape::Glow | Shape::Sphere | Shape::Sprite(_) => Form::Ball,
        Shape::Streak => Form::Capsule,
        Shape::Ring(ring) if !draw.is_shaded() => {
            Form::Torus { stroke: ring.steady_stroke().unwrap_or(0.0) * scale }
        }
        _ => Form::Card,
    }
}
