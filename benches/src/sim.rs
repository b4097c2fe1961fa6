//! The simulation alone: ticks and births.

use crate::{
    measure::{at_most, best_ms, in_turns, ms},
    raster::frame_ms,
    scenes::scene_text,
    workload::Workload,
};
use rayon::prelude::*;
use sparkreel::{Scene, internals::Simulation};

const MILLION: usize = 1_000_000;
pub const TICK: f64 = 1.0 / 120.0;

pub fn million(changes: &[(&str, &str)]) -> Scene {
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

const LONG_LIFE: (&str, &str) = ("layer.p.life", "{ min = 9e5, max = 1e6 }");

/// A million particles in curl noise, which has no closed form.
pub fn noisy() -> Scene {
    million(&[LONG_LIFE, ("layer.p.force.type", "noise")])
}

pub fn tick() {
    let (plain, noisy, bare) = (million(&[LONG_LIFE]), noisy(), bare_loop_ms());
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
}

/// A simulation with a million births in each second.
pub struct Births<'a>(Simulation<'a>, f64);

impl<'a> Births<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        let mut sim = Simulation::new(scene);
        sim.advance(0.5);
        Self(sim, 0.5)
    }

    pub fn next_second(&mut self) {
        self.1 += 1.0;
        self.0.advance(self.1);
    }
}

pub fn birth_scenes() -> [Scene; 2] {
    let burst = million(&[
        ("layer.p.life", "{ min = 0.2, max = 0.21 }"),
        ("layer.p.emit", "{ burst = 1e6, every = 1, start = 1 }"),
    ]);
    let trails = r#"
        [[layer]]
        name = "parent"
        emit = { rate = 1e6, stop = 0.1 }
        life = 10000
        speed = { min = 10, max = 50 }
        gravity = [0, 9]
        drag = 0.5
        [[layer]]
        name = "trail"
        emit = { from = "parent", rate = 10 }
        life = { min = 0.2, max = 0.3 }
        speed = { min = 0, max = 9 }
        draw.color = "inherit""#;
    [burst, Scene::parse("trails", trails).expect("a valid scene")]
}

pub fn births() {
    let (w1, scenes) = (Workload::w1(), birth_scenes());
    let mut sims = scenes.each_ref().map(Births::new);
    let firsts = sims.each_mut().map(|sim| ms(|| sim.next_second()));
    let [bests @ .., w1] = in_turns::<3>(3, |turn| match sims.get_mut(turn) {
        Some(sim) => best_ms(|| sim.next_second()),
        None => frame_ms(&w1),
    });
    println!(
        "| A million births, and their deaths | First time, ms | Best, ms | In W1 frames of {w1:.1} ms |"
    );
    println!("|---|--:|--:|---|");
    let rows = [("One burst", 1.0), ("Trails of 100,000 parents", 4.0)];
    for ((name, target), (first, best)) in rows.into_iter().zip(firsts.into_iter().zip(bests)) {
        println!("| {name} | {first:.1} | {best:.1} | {} |", at_most(best / w1, target));
    }
}
