//! The simulation alone: ticks and births.

use crate::{
    measure::{at_most, best_ms, on_threads, scaling},
    raster::frame_ms,
    scenes::scene_text,
    workload::Workload,
};
use rayon::prelude::*;
use sparkreel::{Scene, internals::Simulation};
use std::time::Instant;

const MILLION: usize = 1_000_000;
const TICK: f64 = 1.0 / 120.0;

fn million(changes: &[(&str, &str)]) -> Scene {
    let mut scene =
        Scene::parse("million", &scene_text(&Workload::w1(), MILLION)).expect("a valid scene");
    changes.iter().for_each(|(key, value)| scene.set(key, value).expect("a valid change"));
    scene
}

/// Position, velocity and age as five columns, stepped on all threads with the widest vectors.
fn bare_loop_ms() -> f64 {
    let mut blocks = vec![[[1.0_f32; 4096]; 5]; MILLION.div_ceil(4096)];
    best_ms(|| {
        blocks.par_iter_mut().for_each(|[x, y, vx, vy, age]| {
            sparkreel::internals::widest(
                #[inline(always)]
                || {
                    for i in 0..4096 {
                        (vx[i], vy[i]) = (vx[i] * 0.99 + 0.01, vy[i] * 0.99 + 0.02);
                        (x[i], y[i], age[i]) =
                            (x[i] + vx[i] * 0.008, y[i] + vy[i] * 0.008, age[i] + 0.008);
                    }
                },
            );
        });
        std::hint::black_box(&mut blocks);
    })
}

/// The mean of a run of ticks, at its best. `look` also works out every position after each.
fn tick_ms(scene: &Scene, look: impl Fn(&Simulation, f64)) -> f64 {
    let (mut sim, mut now) = (Simulation::new(scene), 0.0);
    sim.advance(now);
    let eight = best_ms(|| {
        for _ in 0..8 {
            now += TICK;
            sim.advance(now);
            look(&sim, now);
        }
    });
    eight / 8.0
}

pub fn tick() {
    let (long, bare) = (("layer.p.life", "{ min = 9e5, max = 1e6 }"), bare_loop_ms());
    let (plain, noisy) = (million(&[long]), million(&[long, ("layer.p.force.type", "noise")]));
    println!(
        "| A million particles | ms | Against the bare loop |\n|---|--:|---|\n| The bare loop | {bare:.2} | |"
    );
    let (alone, looked) = (tick_ms(&plain, |_, _| {}), tick_ms(&plain, |sim, now| sim.locate(now)));
    println!("| A tick under gravity and drag | {alone:.3} | {} |", at_most(alone / bare, 2.0));
    println!(
        "| The same, and every position, as a frame needs | {looked:.2} | {:.1}× |",
        looked / bare
    );
    let stepped = tick_ms(&noisy, |_, _| {});
    println!("| A stepped tick, in curl noise | {stepped:.1} | {:.0}× |", stepped / bare);
    let single = on_threads(1, || tick_ms(&noisy, |_, _| {}));
    println!("\nStepped tick: {}", scaling(single, stepped));
}

/// The time of each of several seconds that hold a million births.
fn second_by_second(scene: &Scene) -> Vec<f64> {
    let mut sim = Simulation::new(scene);
    sim.advance(0.5);
    let time_second = |second: u32| {
        let start = Instant::now();
        sim.advance(f64::from(second) + 0.5);
        start.elapsed().as_secs_f64() * 1e3
    };
    (1..8).map(time_second).collect()
}

pub fn births() {
    let w1 = frame_ms(&Workload::w1());
    let burst = million(&[
        ("layer.p.life", "{ min = 0.2, max = 0.21 }"),
        ("layer.p.emit", "{ burst = 1e6, every = 1, start = 1 }"),
    ]);
    let trails = r#"
        [[layer]]
        name = "parent"
        emit = { rate = 1e6, stop = 0.1 }
        life = 100
        speed = { min = 10, max = 50 }
        gravity = [0, 9]
        drag = 0.5
        [[layer]]
        name = "trail"
        emit = { from = "parent", rate = 10 }
        life = { min = 0.2, max = 0.3 }
        speed = { min = 0, max = 9 }
        draw.color = "inherit""#;
    let trails = Scene::parse("trails", trails).expect("a valid scene");
    println!(
        "| A million births, and their deaths | First time, ms | Best, ms | In W1 frames of {w1:.1} ms | Threads |"
    );
    println!("|---|--:|--:|---|---|");
    for (name, scene, target) in
        [("One burst", &burst, 1.0), ("Trails of 100,000 parents", &trails, 4.0)]
    {
        let least = |times: &[f64]| times.iter().copied().fold(f64::MAX, f64::min);
        let (times, single) = (second_by_second(scene), on_threads(1, || second_by_second(scene)));
        let (first, best) = (times[0], least(&times));
        println!(
            "| {name} | {first:.1} | {best:.1} | {} | {} |",
            at_most(best / w1, target),
            scaling(least(&single), best)
        );
    }
}
