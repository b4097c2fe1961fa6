//! What a frame costs before any particle does, with and without bloom.

use crate::measure::at_most;
use crate::raster::Ours;
use crate::workload::{Look, Workload};
use sparkreel::internals::{BlendSpace, Bloom, Settings};

pub fn bloom() {
    let sparks = |count| {
        let mut work = Workload { look: Look::Disc { radius: 3.0 }, ..Workload::w1() };
        work.particles.truncate(count);
        work.palette.fill([4.0, 2.0, 1.0, 1.0]);
        work
    };
    let time = |work: &Workload, bloom| {
        Ours::new(work, BlendSpace::Linear, Settings { bloom, ..Settings::default() }).time()
    };
    println!("| Frame | No bloom, ms | Radius | With bloom, ms | Ratio |\n|---|--:|--:|--:|---|");
    // An empty frame's tiles are all skipped. 3,000 sparks cost next to nothing, but touch each one.
    for (name, work) in [("Empty", sparks(0)), ("A few sparks in every tile", sparks(3000))] {
        let plain = time(&work, None);
        for radius in [16.0, 32.0, 100.0] {
            let ms = time(&work, Some(Bloom { threshold: 0.8, strength: 1.0, radius }));
            println!("| {name} | {plain:.2} | {radius} | {ms:.2} | {} |", at_most(ms / plain, 4.0));
        }
    }
}
