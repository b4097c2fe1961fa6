//! Each stage's gain from more threads than one.

use crate::{
    fluid,
    measure::{best_within, in_turns, quartiles},
    post::sparks,
    program::Desk,
    raster::Ours,
    sim::{Births, TICK, birth_scenes, million, noisy},
    workload::{HEIGHT, WIDTH, Workload},
};
use sparkreel::internals::{Simulation, png_bytes};

const REPEATS: usize = 3;
const ROUNDS: usize = 6;
/// The bands that a usual frame of `fireworks` is coded in.
const GIF_BANDS: usize = 4;

/// Times a stage on one thread and on all, in turns, and prints its row. `time` is given the threads.
///
/// `jobs` is how many pieces the stage cuts this work into, which bounds the cores that it can use.
fn row(name: &str, jobs: usize, mut time: impl FnMut(usize) -> f64) {
    let threads = rayon::current_num_threads();
    let [least, gain, most] = quartiles((0..REPEATS).map(|_| {
        let [single, all] = in_turns(ROUNDS, |turn| time([1, threads][turn]));
        single / all
    }));
    println!("| {name} | {jobs} | {gain:.2}× ({least:.2} to {most:.2}) |");
}

/// [`row`] for work in this process.
fn stage(name: &str, jobs: usize, mut work: impl FnMut() + Send) {
    let pool = |threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("threads start")
    };
    let pools = [pool(1), pool(rayon::current_num_threads())];
    row(name, jobs, |threads| {
        pools[usize::from(threads > 1)].install(|| best_within(0.3, &mut work))
    });
}

pub fn gains() {
    assert!(rayon::current_num_threads() > 1, "this section needs at least two threads");
    println!("| Stage | Jobs | Gain (range) |");
    println!("|---|--:|--:|");
    // Blocks of 4,096 particles, chunks of 8,192 and tiles of 128 by 64 pixels.
    let (blocks, chunks, tile_rows) = (245, 123, HEIGHT.div_ceil(64));
    let tiles = WIDTH.div_ceil(128) * tile_rows;

    let (scene, [burst, trails]) = (noisy(), birth_scenes());
    let (mut sim, mut now) = (Simulation::new(&scene), 0.0);
    stage("Stepped tick, a million", blocks, || {
        now += TICK;
        sim.advance(now);
    });
    // A tick of the trails has births for three blocks.
    for (name, scene, jobs) in [("Births, burst", &burst, blocks), ("Births, trails", &trails, 3)] {
        let mut births = Births::new(scene);
        stage(name, jobs, || births.next_second());
    }
    stage("Fluid step, 256×256", 16, fluid::stepper());

    let sorted = [
        ("camera", "{}"),
        ("layer.p.draw.blend", "normal"),
        ("layer.p.velocity", "{ min = [0, 0, -9], max = [0, 0, 9] }"),
    ];
    for (name, scene) in
        [("View and binning, W1", million(&[])), ("The same, sorted by depth", million(&sorted))]
    {
        let mut sim = Simulation::new(&scene);
        sim.advance(1.0);
        stage(name, chunks, sim.binner(1.0));
    }
    let drawings = [Workload::w1(), Workload::w2(), Workload::w3()]
        .map(|work| (format!("Drawing, {}", work.name), tiles, Ours::plain(&work)));
    for (name, jobs, mut ours) in
        drawings.into_iter().chain([("Bloom".into(), tile_rows, sparks(3000, Some(32.0)))])
    {
        ours.bin();
        stage(&name, jobs, || ours.develop());
    }

    let mut scene = sparkreel::Scene::load("fireworks").expect("it ships");
    scene.set("canvas", format!("[{WIDTH}, {HEIGHT}]")).expect("a valid size");
    let frame = scene.frames().next().expect("a frame").expect("it renders");
    stage("PNG, one frame at 1080p", 13, || drop(png_bytes(&frame)));
    let desk = Desk::new();
    desk.render(1, "fireworks -o frames/ --frames ..40");
    row("GIF, 640×480", GIF_BANDS, |threads| {
        desk.run(&format!("encode frames -o x.gif --threads {threads}")).ms
    });
}
