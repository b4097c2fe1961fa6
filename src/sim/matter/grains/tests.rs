use super::*;
use crate::{
    Scene,
    base::time::Time,
    plan::Plan,
    scene::matter::Matter,
    sim::{Sim, matter::Solver},
};

#[test]
fn a_tumbling_drum_has_the_same_bits_at_every_vector_width() {
    let text = "matter.sand = { type = 'grains', size = { min = 2, max = 4 }, restitution = 0.3 }
        collider.drum = { shape = 'box', size = [200, 150], container = true, rotation = '=90 * time' }
        [[layer]]
        name = 'sand'
        matter = 'sand'
        emit.burst = 2200
        life = 9
        area = { shape = 'rect', size = [190, 140] }
        gravity = [0, 600]
        collide.with = 'drum'";
    let plan = Plan::new(Scene::parse("drum", text).unwrap().spec());
    let Matter::Grains(keys) = &plan.matters[0].1 else { unreachable!("the scene says so") };
    let places = |level| {
        let mut sim = Sim::new(&plan);
        sim.media[0].solver = Solver::Grains(Box::new(Grains { level, ..Grains::new(keys) }));
        sim.advance(Time::from_seconds(2.5), &|| Ok(())).unwrap();
        let Solver::Grains(grains) = &sim.media[0].solver else { unreachable!("set above") };
        grains.places.concat().into_iter().map(f32::to_bits).collect::<Vec<_>>()
    };
    let all: Vec<_> = simd::levels().into_iter().map(places).collect();
    assert_eq!(all[0].len(), 2 * 2200);
    assert!(all.iter().all(|places| *places == all[0]));
}
