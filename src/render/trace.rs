//! A scene's state without pictures: every live particle, or a hash of each layer's motion.

use super::{Scene, timeline::Timeline};
use crate::{
    Result,
    base::{files::interrupt, time::Time},
    plan::emission::Births,
    scene::layer::Content,
    sim::{
        Sim, System,
        sample::{Sample, sample_ranges},
        store::Block,
    },
    view::Screen,
};
use rayon::prelude::*;
use xxhash_rust::xxh3::Xxh3;

/// A live particle at one moment, in the scene's own units, whatever the scale and the camera.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Particle {
    /// Tells it from the others of its layer, and is the same in every frame.
    pub id: u64,
    /// The `id` of the particle that emitted it, in the layer that `emit.from` names.
    pub parent: Option<u64>,
    /// How many times a replicator has copied it.
    pub generation: u32,
    /// Seconds since its birth.
    pub age: f32,
    /// x, y and z, in pixels.
    pub position: [f32; 3],
    /// In pixels a second.
    pub velocity: [f32; 3],
    /// In pixels.
    pub size: f32,
    /// sRGB and straight alpha, from 0 to 1.
    pub color: [f32; 4],
}

/// A layer in one frame.
#[derive(Clone, Copy)]
pub struct LayerAt<'a> {
    pub frame: u32,
    pub time: Time,
    pub layer: &'a str,
    pub screen: Screen,
}

/// Calls `visit` with the simulation at each frame's time.
fn each_frame(
    scene: &Scene,
    frames: &[u32],
    mut visit: impl FnMut(u32, Time, &Sim) -> Result<()>,
) -> Result<()> {
    scene.check_frames(frames)?;
    let mut timeline = Timeline::new(scene);
    frames.iter().try_for_each(|&frame| {
        let time = scene.time_of(frame);
        interrupt::check()?;
        let sim = timeline.seek(time, &interrupt::check).map_err(|error| scene.blame(error))?;
        visit(frame, time, sim)
    })
}

/// Streams the live particles of `layers`, which are indices, a block at a time. Several blocks go
/// through `convert` at once, and `consume` gets them in order.
pub fn stream<T: Send>(
    scene: &Scene,
    frames: &[u32],
    layers: &[usize],
    convert: impl Fn(LayerAt, &[Particle]) -> T + Sync,
    mut consume: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    each_frame(scene, frames, |frame, time, sim| {
        let screen = Screen::new(scene.spec(), sim, time);
        for (&layer, system) in layers.iter().filter_map(|layer| Some((layer, sim.system(*layer)?)))
        {
            let at = LayerAt { frame, time, layer: &scene.spec().layers[layer].name, screen };
            let convert = |block| convert(at, &living(sim, system, block, time));
            for blocks in system.store.blocks.chunks(4 * rayon::current_num_threads()) {
                let converted: Vec<T> = blocks.par_iter().map(convert).collect();
                converted.into_iter().try_for_each(&mut consume)?;
            }
        }
        Ok(())
    })
}

/// All the live particles of a layer, at a time in the simulation's tick.
pub(super) fn particles(sim: &Sim, layer: usize, time: Time) -> Vec<Particle> {
    let Some(system) = sim.system(layer) else { return Vec::new() };
    system.store.blocks.par_iter().flat_map_iter(|block| living(sim, system, block, time)).collect()
}

fn living(sim: &Sim, system: &System, block: &Block, time: Time) -> Vec<Particle> {
    let (mut particles, mut sample) = (Vec::with_capacity(block.len), Sample::default());
    let plan = system.plan();
    let has_generations = matches!(plan.emission.births, Births::Replicator(_));
    for rows in sample_ranges(block) {
        sample.take(system, block, rows, time, &sim.tick);
        particles.extend(sample.living().map(|(index, row)| Particle {
            id: block.id(row),
            parent: plan.parent.map(|_| block.parent.get(row)),
            generation: if has_generations { block.lineage.get(row).generation } else { 0 },
            age: sample.age[index],
            position: sample.point(index).to_array(),
            velocity: sample.velocity.each_ref().map(|lane| lane[index]),
            size: sample.size[index],
            color: sample.color_of(index),
        }));
    }
    particles
}

/// For each frame, a hash of each layer. It takes in what moves, and nothing of how it looks:
/// positions, bolts' shapes and dye's density.
pub fn motion_hashes(scene: &Scene, frames: &[u32]) -> Result<Vec<Vec<u64>>> {
    let mut all = Vec::new();
    each_frame(scene, frames, |_, time, sim| {
        let mut hashes = Vec::new();
        for (index, layer) in scene.spec().layers.iter().enumerate() {
            let mut hasher = Xxh3::new();
            let mut add = |value: f32| hasher.update(&(value + 0.0).to_le_bytes());
            if let Some(system) = sim.system(index) {
                each_point(sim, system, time, |point| {
                    point.to_array().into_iter().for_each(&mut add)
                });
            } else if let Content::Dye(dye) = &layer.content {
                sim.dye(dye.fluid.0, time).iter().for_each(|cell| add(cell[3]));
            } else if let Content::Volume(volume) = &layer.content {
                let cloud = sim.gas(volume.gas.0).cloud(time);
                let [_, ys, zs] = cloud.bounds().unwrap_or_default();
                let rows = zs.flat_map(|z| ys.clone().map(move |y| (y, z)));
                let blocks = rows.flat_map(|(y, z)| cloud.row(y, z).blocks);
                blocks.for_each(|block| block.0.as_flattened().iter().copied().for_each(&mut add));
            }
            hashes.push(hasher.digest());
        }
        all.push(hashes);
        Ok(())
    })?;
    Ok(all)
}

fn each_point(
    sim: &Sim,
    system: &System,
    time: Time,
    mut visit: impl FnMut(crate::base::math::Vec3),
) {
    let mut sample = Sample::default();
    for block in &system.store.blocks {
        for rows in sample_ranges(block) {
            sample.take(system, block, rows, time, &sim.tick);
            for (index, row) in sample.living() {
                match system.plan().bolts {
                    Some(_) => system
                        .strands(block, row, sample.point(index))
                        .into_iter()
                        .flat_map(|strand| strand.points)
                        .for_each(&mut visit),
                    None => visit(sample.point(index)),
                }
            }
        }
    }
}
