//! Layers as primitives with a mark on each, from which passes are made.
//!
//! They are the very primitives of the picture. A layer that writes one for each stored row says no
//! more, and any other tells its writer whose they are.

use super::{
    Look, Moment, Part, Showing, View,
    instances::{self, Views},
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
    },
    raster::{Chunk, DrawList, Form, Mark, Piece},
    scene::{
        draw::{Draw, Shape},
        layer::Content,
        stack::Stack,
    },
};
use rayon::prelude::*;
use std::ops::Range;

/// From the viewer.
const AWAY: Vec3 = vec3(0.0, 0.0, 1.0);

impl Showing<'_> {
    /// These layers, which follow each other in a stack, in the order in which they are drawn.
    pub fn draw_lists(&self, layers: &[usize]) -> Result<Vec<DrawList>, Exhausted> {
        let (mut picture, mut all) = (self.picture(&Stack::default())?, Vec::new());
        let (soon, batches) = (Soon::new(&picture.moment), Batch::split(&picture.moment, layers));
        batches
            .iter()
            .try_for_each(|batch| add_draw_lists(&mut picture, batch, &soon, &mut all))?;
        Ok(all)
    }
}

impl View {
    /// The depth of what the camera looks at.
    pub fn focus(&self, seconds: f64) -> f32 {
        let names = self.spec.names();
        self.spec.camera.as_ref().map_or(0.0, |camera| camera.distance.at(names.at(seconds)))
    }
}

fn add_draw_lists(
    picture: &mut Picture,
    batch: &Batch,
    soon: &Soon,
    all: &mut Vec<DrawList>,
) -> Result<(), Exhausted> {
    let (view, mut pieces) = (picture.moment.view.clone(), Vec::new());
    let by_depth = picture.moment.lens.is_some() || !batch.volumes.is_empty();
    for &layer in &batch.layers {
        let mut parts = Vec::new();
        let views = if let Look::Copies(views) = &view.looks[layer] { Some(views) } else { None };
        if views.is_none() {
            picture.add_layer(layer, &mut parts)?;
        }
        let movements = Movements::new(&picture.moment, soon, layer)?;
        let marker = Marker { moment: &picture.moment, soon, layer, movements };
        let marked: Result<Vec<_>, _> = parts.par_iter().map(|part| marker.piece(part)).collect();
        pieces.extend(marked?);
        for instance in views.map_or(Ok(Vec::new()), |views| marker.instances(views, by_depth))? {
            if instance.by_depth && !by_depth {
                let (styles, pieces) = (picture.styles.clone(), std::mem::take(&mut pieces));
                all.extend([DrawList { styles, pieces, by_depth }, instance]);
                continue;
            }
            for mut piece in instance.pieces {
                if let Piece::Primitives { chunk, .. } = &mut piece {
                    chunk.runs.iter_mut().for_each(|run| run.style += picture.styles.len() as u32);
                }
                pieces.push(piece);
            }
            picture.styles.extend(instance.styles);
        }
    }
    let is_taken = |depths: Range<f32>| {
        pieces.iter().any(|piece| match piece {
            Piece::Primitives { marks, .. } => {
                marks.iter().any(|mark| depths.contains(&mark.depth))
            }
            Piece::Slab { .. } => false,
        })
    };
    let is_nested = picture.moment.is_nested;
    for slab in volume::slabs(&picture.moment, &batch.volumes, &is_taken, !is_nested)? {
        if !is_nested {
            pieces.extend(slab.pieces(&picture.moment, soon)?);
            continue;
        }
        let ((style, quad), mut chunk) = (picture.card(&slab)?, Box::default());
        let (moment, layer) = (&picture.moment, batch.volumes[0]);
        moment.writer(&mut chunk, None).quad(style, quad);
        let marker =
            Marker { moment, soon, layer, movements: Movements::new(moment, soon, layer)? };
        pieces.push(Piece::Primitives {
            chunk,
            marks: vec![marker.mark(quad.centre.to_array(), None)],
        });
    }
    all.push(DrawList { styles: picture.styles.clone(), pieces, by_depth });
    Ok(())
}

/// Marks the primitives of one layer.
struct Marker<'a> {
    moment: &'a Moment<'a>,
    soon: &'a Soon,
    layer: usize,
    movements: Movements,
}

impl Marker<'_> {
    /// The layers of each copy, with their own movement and their particle's, and with its id. Their
    /// groups' filters and masks are passed over.
    fn instances(&self, views: &Views, is_sorted: bool) -> Result<Vec<DrawList>, Exhausted> {
        let posed = instances::posed(self.moment, self.layer);
        let drawn = posed.par_iter().map(|placed| {
            let showing = placed.showing(views)?;
            let mut draw_lists = showing.draw_lists(&showing.view.stack.layers())?;
            let host = self.mark(placed.centre.to_array(), self.movements.of(placed.id));
            let (focus, pace) =
                (showing.view.focus(showing.time.seconds()), placed.copy.time_scale);
            for DrawList { pieces, by_depth, .. } in &mut draw_lists {
                // A flat scene's order is not that of its depths, and must survive its host's sort.
                let relief = if is_sorted && !*by_depth { 0.0 } else { placed.zoom };
                let marks = pieces.iter_mut().flat_map(|piece| match piece {
                    Piece::Primitives { marks, .. } => &mut marks[..],
                    Piece::Slab { .. } => &mut [],
                });
                for mark in marks {
                    let arm = mark.pivot - host.pivot;
                    let swung = arm * host.growth + vec3(-arm.y, arm.x, 0.0) * host.spin;
                    *mark = Mark {
                        id: host.id,
                        depth: host.depth + (mark.depth - focus) * relief,
                        depth_a_pixel: mark.depth_a_pixel * placed.zoom,
                        velocity: mark.velocity * pace + host.velocity + swung,
                        growth: mark.growth * pace + host.growth,
                        spin: mark.spin * pace + host.spin,
                        ..*mark
                    };
                }
            }
            Ok(draw_lists)
        });
        Ok(drawn.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
    }

    fn piece(&self, part: &Part) -> Result<Piece, Exhausted> {
        let (mut chunk, mut depths, mut claims) = (Box::<Chunk>::default(), Vec::new(), Vec::new());
        let (pose, writer) = (self.moment.pose, self.moment.writer(&mut chunk, Some(&mut depths)));
        self.moment.write(part, &mut ChunkWriter { owners: Some(&mut claims), ..writer });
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
            let place = pose.locate(vec3(x / pose.scale, y / pose.scale, depth));
            self.mark(place.to_array(), owner.and_then(|id| self.movements.of(id)))
        };
        let marks = depths.iter().zip(owners).enumerate().map(mark).collect();
        Ok(Piece::Primitives { chunk, marks })
    }

    /// The particle that each of a part's primitives belongs to.
    fn owners(&self, part: &Part, claims: &[(usize, u64)], count: usize) -> Vec<Option<u64>> {
        let mut owners = Vec::with_capacity(count);
        if let Some(system) = self.moment.sim.system(self.layer).filter(|_| claims.is_empty()) {
            let blocks = system.store.blocks.get(part.items.clone()).unwrap_or_default();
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
        let pose = self.moment.pose;
        let form = draw.map_or(Form::Card, |draw| form(draw, pose.scale));
        let scaled = |way: Vec3| vec3(finite(way.x * pose.scale), finite(way.y * pose.scale), 0.0);
        let (on_frame, in_frame) =
            (|way| scaled(pose.turn(way)), |point| scaled(pose.place(point)));
        let still = Mark {
            form,
            id: 0,
            pivot: in_frame(centre),
            depth,
            depth_a_pixel: 1.0 / (zoom * pose.scale),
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
        let (pivot, growth, spin) = (in_frame(centre - offset), finite(growth), finite(spin));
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
