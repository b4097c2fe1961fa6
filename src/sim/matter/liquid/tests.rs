use super::{Liquid, keys};
use crate::{
    Scene,
    base::{simd, time::Time},
    plan::{POSITION, Plan},
    sim::{Sim, matter::Solver},
};
use fearless_simd::Level;

/// A paddle keeps it splashing, so a difference in one bit would grow until it showed.
const CHURN: &str = r#"
    canvas = [64, 64]
    matter.soup = { type = "liquid", spacing = 2 }
    collider.bowl = { shape = "circle", position = [32, 32], size = 60, container = true }
    collider.paddle = { shape = "box", position = [32, 44], size = [24, 1], rotation = "=500 * time" }
    [[layer]]
    name = "soup"
    matter = "soup"
    emit.fill = true
    life = 100
    position = [32, 24]
    area = { shape = "rect", size = [36, 24] }
    gravity = [0, 300]
    collide.with = ["bowl", "paddle"]
"#;

/// Every particle's bits after 2,000 ticks, going on from a snapshot after each `stretch` of them.
fn churned(level: Level, stretch: i64) -> Vec<u32> {
    let plan = Plan::new(Scene::parse("churn", CHURN).unwrap().spec());
    let keys = keys::Liquid { spacing: 2.0, viscosity: 2.0, surface_tension: 20_000.0 };
    let mut sim = Sim::new(&plan);
    sim.media[0].solver = Solver::Liquid(Box::new(Liquid::at_level(&keys, plan.canvas, level)));
    for ticks in (stretch..=2000).step_by(stretch as usize) {
        sim.advance(Time::of_event(ticks, 120.0), &|| Ok(())).unwrap();
        sim = sim.clone();
    }
    let block = &sim.system(0).unwrap().store.blocks[0];
    let columns = block.numbers[POSITION..POSITION + 5].iter();
    columns.flat_map(|column| (0..block.len).map(|row| column.get(row).to_bits())).collect()
}

#[test]
fn every_vector_width_and_every_snapshot_gives_the_same_bits() {
    let expected = churned(simd::level(), 2000);
    assert!(expected.len() > 1000 && expected[0] != expected[1]);
    for level in simd::levels() {
        assert!(churned(level, 125) == expected);
    }
}
