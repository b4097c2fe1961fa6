//! A scene's state without pictures: every live particle as CSV, or a hash of each layer's motion.

use super::Scene;
use crate::{
    Error, Result, interrupt,
    sim::{
        Sim, System,
        sample::{Sample, sample_ranges},
        store::Block,
    },
    time::Time,
};
use rayon::prelude::*;
use std::{fmt::Write as _, io::Write, path::Path};
use xxhash_rust::xxh3::Xxh3;

const HEADER: &str = "frame,time,layer,id,parent,generation,age,x,y,z,vx,vy,vz,size,r,g,b,a\n";

/// Calls `visit` with the simulation at each frame's time.
fn each_frame(
    scene: &Scene,
    frames: &[u32],
    mut visit: impl FnMut(u32, Time, &Sim) -> Result<()>,
) -> Result<()> {
    scene.check_frames(frames)?;
    let mut sim = Sim::new(scene.spec());
    frames.iter().try_for_each(|&frame| {
        let time = scene.time_of(frame);
        interrupt::check()?;
        sim.advance(time, &interrupt::check).map_err(|error| error.about(&scene.source().label))?;
        visit(frame, time, &sim)
    })
}

/// Streams the live particles of `layers`, which are indices, to standard output or its like.
pub fn write_trace(
    scene: &Scene,
    frames: &[u32],
    layers: &[usize],
    out: &mut dyn Write,
) -> Result<()> {
    scene.check_frames(frames)?;
    let mut write = |text: &str| {
        out.write_all(text.as_bytes())
            .map_err(|cause| Error::io("write", Path::new("the trace"), &cause))
    };
    write(HEADER)?;
    each_frame(scene, frames, |frame, time, sim| {
        for (&layer, system) in layers.iter().filter_map(|layer| Some((layer, sim.system(*layer)?)))
        {
            let prefix = format!(
                "{frame},{:?},{}",
                time.seconds(),
                csv_text(&scene.spec().layers[layer].name)
            );
            for blocks in system.store.blocks.chunks(4 * rayon::current_num_threads()) {
                let texts: Vec<String> = blocks
                    .par_iter()
                    .map(|block| rows(&prefix, sim, system, block, time))
                    .collect();
                texts.iter().try_for_each(|text| write(text))?;
            }
        }
        Ok(())
    })
}

fn rows(prefix: &str, sim: &Sim, system: &System, block: &Block, time: Time) -> String {
    let (mut text, mut sample) = (String::new(), Sample::default());
    let emit = &system.layer.emit;
    for rows in sample_ranges(block) {
        sample.take(system, block, rows, time, &sim.tick);
        for (index, row) in sample.living() {
            let parent =
                emit.from.as_ref().map_or(String::new(), |_| block.parent.get(row).to_string());
            let generation = emit.copies.map_or(0, |_| block.lineage.get(row).generation);
            write!(text, "{prefix},{},{parent},{generation}", block.id.get(row)).ok();
            let lanes = [&sample.age]
                .into_iter()
                .chain(&sample.position)
                .chain(&sample.velocity)
                .chain([&sample.size]);
            for lane in lanes.chain(&sample.color) {
                // Adding zero turns −0 into 0.
                write!(text, ",{:?}", lane[index] + 0.0).ok();
            }
            text.push('\n');
        }
    }
    text
}

/// A name as a CSV cell that no spreadsheet will run as a formula.
fn csv_text(name: &str) -> String {
    let guard =
        if name.trim_start().starts_with(['=', '+', '-', '@']) || name.starts_with(['\t', '\r']) {
            "'"
        } else {
            ""
        };
    if name.contains([',', ';', '"', '\t', '\n', '\r']) {
        format!("\"{guard}{}\"", name.replace('"', "\"\""))
    } else {
        format!("{guard}{name}")
    }
}

/// A layer's name, and a hash of where its particles are in each of the frames asked for.
pub struct LayerHash {
    pub name: String,
    pub frames: Vec<u64>,
}

/// Hashes what moves, and nothing of how it looks: positions, bolts' shapes and dye's density.
pub fn motion_hashes(scene: &Scene, frames: &[u32]) -> Result<Vec<LayerHash>> {
    let layers = &scene.spec().layers;
    let mut hashes: Vec<_> = layers
        .iter()
        .map(|layer| LayerHash { name: layer.name.clone(), frames: Vec::new() })
        .collect();
    each_frame(scene, frames, |_, time, sim| {
        for (index, (layer, hash)) in layers.iter().zip(&mut hashes).enumerate() {
            let mut hasher = Xxh3::new();
            let mut add = |value: f32| hasher.update(&(value + 0.0).to_le_bytes());
            if let Some(system) = sim.system(index) {
                each_point(sim, system, time, |point| {
                    point.to_array().into_iter().for_each(&mut add)
                });
            } else if let crate::scene::layer::Content::Dye(dye) = &layer.content {
                sim.dye(dye.fluid.0, time).iter().for_each(|cell| add(cell[3]));
            }
            hash.frames.push(hasher.digest());
        }
        Ok(())
    })?;
    Ok(hashes)
}

fn each_point(sim: &Sim, system: &System, time: Time, mut visit: impl FnMut(crate::math::Vec3)) {
    let mut sample = Sample::default();
    for block in &system.store.blocks {
        for rows in sample_ranges(block) {
            sample.take_motion(system, block, rows, time, &sim.tick);
            for (index, row) in sample.living() {
                match system.bolt {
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
