//! What a frame costs before any particle does, with and without bloom.

use crate::measure::{at_most, in_turns};
use crate::raster::Ours;
use crate::workload::{Look, Workload};
use sparkreel::internals::{BlendSpace, Bloom, Settings};

/// This many bright sparks, with bloom of this radius if there is one.
pub fn sparks(count: usize, radius: Option<f32>) -> Ours {
    let mut work = Workload { look: Look::Disc { radius: 3.0 }, ..Workload::w1() };
    work.particles.truncate(count);
    work.palette.fill([4.0, 2.0, 1.0, 1.0]);
    let bloom = radius.map(|radius| Bloom { threshold: 0.8, strength: 1.0, radius });
    Ours::new(&work, BlendSpace::Linear, Settings { bloom, ..Settings::default() })
}

pub fn bloom() {
    println!("| Frame | No bloom, ms | Radius | With bloom, ms | Ratio |\n|---|--:|--:|--:|---|");
    // An empty frame's tiles are all skipped. 3,000 sparks cost next to nothing, but touch each one.
    for (name, count) in [("Empty", 0), ("One spark", 1), ("A few sparks in every tile", 3000)] {
        let radii = [16.0, 32.0, 100.0];
        let mut all = [radii.map(Some).as_slice(), &[None]]
            .concat()
            .into_iter()
            .map(|radius| sparks(count, radius))
            .collect::<Vec<_>>();
        let [times @ .., plain] = in_turns::<4>(3, |turn| all[turn].time());
        for (radius, ms) in radii.into_iter().zip(times) {
            println!("| {name} | {plain:.2} | {radius} | {ms:.2} | {} |", at_most(ms / plain, 4.0));
        }
    }
}
