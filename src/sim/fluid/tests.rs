//! The solver against closed forms, a published flow and its own promises.

use super::{grid::peak, *};
use std::f32::consts::PI;

const TICK: f32 = 1.0 / 120.0;

fn plain(cells: [usize; 2]) -> Config {
    Config {
        cells,
        viscosity: 0.0,
        diffusion: 0.0,
        velocity_decay: 0.0,
        dye_decay: 0.0,
        buoyancy: [0.0; 2],
        vorticity: 0.0,
        walls: [Wall::Slip; 4],
        obstacles: Vec::new(),
    }
}

/// Every feature at once, with a wall thinner than a cell.
fn busy(cells: [usize; 2]) -> Config {
    let [w, h] = cells.map(|n| n as f32);
    Config {
        viscosity: 0.5,
        diffusion: 0.1,
        velocity_decay: 0.1,
        dye_decay: 0.2,
        buoyancy: [2.0, -20.0],
        vorticity: 4.0,
        walls: [Wall::Slip, Wall::NoSlip { speed: 0.0 }, Wall::NoSlip { speed: 9.0 }, Wall::Slip],
        obstacles: vec![
            Obstacle::Circle { center: [0.45 * w, 0.5 * h], radius: 0.12 * w.min(h) },
            Obstacle::Rect { min: [0.7 * w, 0.3 * h], max: [0.7 * w + 0.3, 2.0 * h] },
        ],
        ..plain(cells)
    }
}

/// Two jets that meet off centre.
fn jets(cells: [usize; 2]) -> [Splat; 2] {
    let [w, h] = cells.map(|n| n as f32);
    let jet = |center, acceleration, dye| Splat { center, radius: 0.06 * w, acceleration, dye };
    [
        jet([0.08 * w, 0.52 * h], [4.0 * w, 0.0], [8.0, 2.0, 0.4, 8.0]),
        jet([0.55 * w, 0.92 * h], [0.0, -4.0 * h], [0.4, 3.0, 8.0, 8.0]),
    ]
}

fn cells_of([w, h]: [usize; 2]) -> impl Iterator<Item = [usize; 2]> {
    (0..h).flat_map(move |j| (0..w).map(move |i| [i, j]))
}

/// Sets the velocity on every open face from a formula of the place.
fn set_flow(fluid: &mut Fluid, formula: impl Fn(f32, f32) -> [f32; 2]) {
    for [i, j] in cells_of(fluid.cells()) {
        let (at, x, y) = (fluid.grid.at(i, j), i as f32, j as f32);
        fluid.flow[0][at] = formula(x, y + 0.5)[0] * fluid.open.faces[0][at];
        fluid.flow[1][at] = formula(x + 0.5, y)[1] * fluid.open.faces[1][at];
    }
    fluid.mirror_flow();
}

/// One swirl that fills a square box: a steady flow, but for viscosity.
fn taylor_green(side: f32, speed: f32) -> impl Fn(f32, f32) -> [f32; 2] {
    move |x, y| {
        let ((sx, cx), (sy, cy)) = (libm::sincosf(PI * x / side), libm::sincosf(PI * y / side));
        [speed * sx * cy, -speed * cx * sy]
    }
}

fn noise(x: f32, y: f32) -> [f32; 2] {
    let hash = xxhash_rust::xxh3::xxh3_64([x, y].map(f32::to_le_bytes).as_flattened());
    [hash as i16, (hash >> 16) as i16].map(|n| f32::from(n) / 1000.0)
}

fn divergence(fluid: &Fluid) -> f32 {
    let (grid, [u, v]) = (fluid.grid, &fluid.flow);
    let of = |[i, j]: [usize; 2]| {
        u[grid.at(i + 1, j)] - u[grid.at(i, j)] + (v[grid.at(i, j + 1)] - v[grid.at(i, j)])
    };
    cells_of(fluid.cells()).map(|cell| of(cell).abs()).fold(0.0, f32::max)
}

fn values(fluid: &Fluid) -> Vec<f32> {
    [&fluid.flow[0], &fluid.flow[1], fluid.dye.as_flattened()].concat()
}

#[test]
fn projection_cuts_divergence_a_thousandfold_in_few_rounds_on_any_grid() {
    for cells in [[75, 75], [100, 37], [256, 256], [3, 200], [1, 9], [2, 2], [513, 129]] {
        let [w, h] = cells.map(|n| n as f32);
        let smooth = |x: f32, y: f32| [libm::sinf(PI * x / w), libm::sinf(PI * y / h)];
        for (config, most_rounds) in [(plain(cells), 8), (busy(cells), 20)] {
            for formula in [&noise as &dyn Fn(f32, f32) -> [f32; 2], &smooth] {
                let mut fluid = Fluid::new(&config);
                set_flow(&mut fluid, formula);
                let before = divergence(&fluid);
                let rounds = fluid.projection.project(&mut fluid.flow);
                let after = divergence(&fluid);
                assert!(after <= before / 1000.0, "{cells:?}: {before} to {after}");
                assert!(rounds <= most_rounds, "{cells:?}: {rounds} rounds");
            }
        }
    }
}

#[test]
fn projection_converges_in_a_maze_with_sealed_rooms() {
    let mut config = plain([90, 61]);
    for n in 1..12 {
        let (x, top) = (n as f32 * 7.0 + 0.2, if n % 2 == 0 { 5.0 } else { -5.0 });
        config.obstacles.push(Obstacle::Rect { min: [x, top], max: [x + 0.5, top + 61.0] });
    }
    config.obstacles.push(Obstacle::Rect { min: [40.0, 30.2], max: [99.0, 30.6] });
    let mut fluid = Fluid::new(&config);
    set_flow(&mut fluid, |x, y| [noise(x, y)[0] + 50.0, 20.0]);
    let before = divergence(&fluid);
    fluid.projection.project(&mut fluid.flow);
    assert!(divergence(&fluid) <= before / 1000.0);
}

#[test]
fn a_swirl_slows_as_viscosity_and_decay_say() {
    for viscosity in [0.0, 10.0, 100.0] {
        let mut fluid = Fluid::new(&Config { viscosity, velocity_decay: 0.3, ..plain([48, 48]) });
        set_flow(&mut fluid, taylor_green(48.0, 10.0));
        (0..120).for_each(|_| fluid.step(TICK, &[]));
        let left = libm::expf(-0.3 - 2.0 * viscosity * (PI / 48.0) * (PI / 48.0));
        let expected = taylor_green(48.0, 10.0 * left)(17.3, 6.1);
        let actual = fluid.velocity([17.3, 6.1]);
        assert!((0..2).all(|k| (actual[k] / expected[k] - 1.0).abs() < 0.01), "{actual:?}");
    }
}

#[test]
fn dye_spreads_and_fades_as_the_heat_equation_says() {
    let mut fluid = Fluid::new(&Config { diffusion: 30.0, dye_decay: 0.5, ..plain([81, 81]) });
    fluid.dye[fluid.grid.at(40, 40)] = [1.0; 4];
    fluid.dyed = true;
    (0..60).for_each(|_| fluid.step(TICK, &[]));
    let (mut mass, mut moment) = (0.0, 0.0);
    for ([i, _], dye) in cells_of([81, 81]).zip(fluid.dye()) {
        mass += dye[3];
        moment += dye[3] * (i as f32 - 40.0) * (i as f32 - 40.0);
    }
    assert!((mass - libm::expf(-0.25)).abs() < 1e-3, "{mass}");
    assert!((moment / mass - 2.0 * 30.0 * 0.5).abs() < 0.05, "{moment}");
}

#[test]
fn buoyant_dye_rises_and_confinement_strengthens_its_swirls() {
    let run = |vorticity| {
        let mut fluid =
            Fluid::new(&Config { buoyancy: [0.0, -30.0], vorticity, ..plain([40, 60]) });
        let dye = [0.0, 0.0, 0.0, 120.0];
        fluid.step(
            TICK,
            &[Splat { center: [20.0, 50.0], radius: 6.0, acceleration: [0.0; 2], dye }],
        );
        (0..120).for_each(|_| fluid.step(TICK, &[]));
        fluid
    };
    let (calm, swirly) = (run(0.0), run(3.0));
    let above: f32 = calm.dye()[..40 * 50].iter().map(|dye| dye[3]).sum();
    let below: f32 = calm.dye()[40 * 50..].iter().map(|dye| dye[3]).sum();
    assert!(above > 3.0 * below, "{above} against {below}");
    for axis in 0..2 {
        assert!(peak(&swirly.flow[axis]) > 1.1 * peak(&calm.flow[axis]));
    }
}

#[test]
fn huge_steps_stay_bounded() {
    for dt in [1.0, 1e3, 1e9] {
        let mut fluid = Fluid::new(&Config { vorticity: 50.0, ..plain([40, 30]) });
        (0..60).for_each(|_| fluid.step(TICK, &jets([40, 30])));
        let (speed, dye) = (peak(&fluid.flow.concat()), peak(fluid.dye.as_flattened()));
        for _ in 0..100 {
            fluid.step(dt, &[]);
            assert!(peak(&fluid.flow.concat()) <= 2.0 * speed, "at {dt}");
            assert!(peak(fluid.dye.as_flattened()) <= dye, "at {dt}");
        }
        let mut driven = Fluid::new(&busy([40, 30]));
        (0..20).for_each(|_| driven.step(dt, &jets([40, 30])));
        assert!(values(&driven).iter().all(|value| value.is_finite()));
        let [x, y] = driven.carry([5.0, 5.0], dt);
        assert!((0.0..=40.0).contains(&x) && (0.0..=30.0).contains(&y));
    }
}

#[test]
fn a_fading_fluid_reaches_zero_without_denormals() {
    let config = Config { velocity_decay: 20.0, dye_decay: 20.0, ..busy([24, 24]) };
    let mut fluid = Fluid::new(&Config { walls: [Wall::Slip; 4], ..config });
    fluid.step(TICK, &jets([24, 24]));
    for _ in 0..240 {
        fluid.step(TICK, &[]);
        assert!(!values(&fluid).iter().any(|value| value.is_subnormal()));
    }
    assert_eq!(peak(&values(&fluid)), 0.0);
}

#[test]
fn tracers_neither_clump_nor_gather_at_walls_in_twenty_seconds() {
    const SIDE: usize = 50;
    let mut fluid = Fluid::new(&Config { vorticity: 2.0, ..plain([SIDE; 2]) });
    let start: Vec<_> = cells_of([SIDE; 2]).map(|cell| cell.map(|n| n as f32 + 0.5)).collect();
    let mut tracers = start.clone();
    for _ in 0..20 * 60 {
        fluid.step(1.0 / 60.0, &jets([SIDE; 2]));
        tracers.iter_mut().for_each(|p| *p = fluid.carry(*p, 1.0 / 60.0));
    }
    assert!(tracers.as_flattened().iter().all(|x| (0.0..=SIDE as f32).contains(x)));
    let moved = tracers.iter().zip(&start).filter(|(a, b)| (a[0] - b[0]).abs() > 5.0).count();
    assert!(moved > tracers.len() / 2, "only {moved} were stirred");

    // Evenly mixed tracers give a chi-square of 99 ± 14 over 100 squares.
    let mut counts = [0.0f32; 100];
    for [x, y] in &tracers {
        counts[(*y as usize / 5).min(9) * 10 + (*x as usize / 5).min(9)] += 1.0;
    }
    let chi_square: f32 = counts.iter().map(|n| (n - 25.0) * (n - 25.0) / 25.0).sum();
    assert!(chi_square < 150.0, "{chi_square}");
    // The outer half cell is 3.96% of the box: 99 ± 10 tracers.
    let at_wall = |p: &&[f32; 2]| p.iter().any(|x| !(0.5..49.5).contains(x));
    let count = tracers.iter().filter(at_wall).count();
    assert!((60..140).contains(&count), "{count}");
}

#[test]
fn the_interpolated_velocity_has_no_divergence_and_crosses_no_wall() {
    let mut fluid = Fluid::new(&busy([20, 15]));
    set_flow(&mut fluid, noise);
    fluid.step(0.0, &[]);
    for [i, j] in cells_of([80, 60]) {
        let (x, y, e) = (i as f32 / 4.0 + 0.125, j as f32 / 4.0 + 0.125, 0.0625);
        let du = fluid.velocity([x + e, y])[0] - fluid.velocity([x - e, y])[0];
        let dv = fluid.velocity([x, y + e])[1] - fluid.velocity([x, y - e])[1];
        assert!(((du + dv) / (2.0 * e)).abs() < 0.05, "at {x}, {y}");
        assert_eq!([fluid.velocity([0.0, y])[0], fluid.velocity([20.0, y])[0]], [0.0; 2]);
        assert_eq!([fluid.velocity([x, 0.0])[1], fluid.velocity([x, 15.0])[1]], [0.0; 2]);
    }
}

#[test]
fn a_cell_has_one_velocity_throughout() {
    let mut fluid = Fluid::new(&plain([8, 8]));
    set_flow(&mut fluid, |x, y| [x, 2.0 * y]);
    assert_eq!(fluid.cell_velocity([3.1, 4.9]), [3.5, 9.0]);
    assert_eq!(fluid.cell_velocity([3.9, 4.1]), [3.5, 9.0]);
    assert_eq!(fluid.cell_velocity([-5.0, 99.0]), fluid.cell_velocity([0.5, 7.5]));
}

#[test]
fn obstacles_keep_out_tracers_and_dye() {
    let config = busy([40, 40]);
    let mut fluid = Fluid::new(&config);
    let solid = |p| config.obstacles.iter().any(|obstacle| obstacle.holds(p, 0.0));
    let centers = || cells_of([40, 40]).map(|cell| cell.map(|n| n as f32 + 0.5));
    let mut tracers: Vec<_> = centers().collect();
    for _ in 0..240 {
        fluid.step(1.0 / 60.0, &jets([40, 40]));
        tracers.iter_mut().for_each(|p| *p = fluid.carry(*p, 1.0 / 60.0));
        assert!(!tracers.iter().any(|&p| solid(p)));
    }
    assert!(centers().zip(fluid.dye()).all(|(p, dye)| !solid(p) || dye == [0.0; 4]));
}

#[test]
fn every_thread_count_gives_the_same_bits() {
    let run = |threads| {
        let mut fluid = Fluid::new(&busy([301, 230]));
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| (0..8).for_each(|_| fluid.step(0.03, &jets([301, 230]))));
        values(&fluid).into_iter().map(f32::to_bits).collect::<Vec<_>>()
    };
    let alone = run(1);
    assert!(alone == run(2) && alone == run(7));
}

/// The figures are from Ghia, Ghia and Shin, J. Comput. Phys. 48 (1982), tables I and II.
#[test]
#[ignore = "slow: runs a cavity to its steady state"]
fn the_lid_driven_cavity_matches_ghia_ghia_and_shin_at_re_100() {
    // Height and u on the upright centre line, then x and v on the level one. Their y grows upward.
    const TABLE: [[f32; 4]; 15] = [
        [0.9766, 0.84123, 0.9688, -0.05906],
        [0.9688, 0.78871, 0.9609, -0.07391],
        [0.9609, 0.73722, 0.9531, -0.08864],
        [0.9531, 0.68717, 0.9453, -0.10313],
        [0.8516, 0.23151, 0.9063, -0.16914],
        [0.7344, 0.00332, 0.8594, -0.22445],
        [0.6172, -0.13641, 0.8047, -0.24533],
        [0.5000, -0.20581, 0.5000, 0.05454],
        [0.4531, -0.21090, 0.2344, 0.17527],
        [0.2813, -0.15662, 0.2266, 0.17507],
        [0.1719, -0.10150, 0.1563, 0.16077],
        [0.1016, -0.06434, 0.0938, 0.12317],
        [0.0703, -0.04775, 0.0781, 0.10890],
        [0.0625, -0.04192, 0.0703, 0.10091],
        [0.0547, -0.03717, 0.0625, 0.09233],
    ];
    // The lid moves one side's length a second.
    const SIDE: f32 = 64.0;
    let (still, lid) = (Wall::NoSlip { speed: 0.0 }, Wall::NoSlip { speed: SIDE });
    let (viscosity, walls) = (SIDE * SIDE / 100.0, [still, still, lid, still]);
    let mut fluid = Fluid::new(&Config { viscosity, walls, ..plain([SIDE as usize; 2]) });
    (0..25 * 120).for_each(|_| fluid.step(TICK, &[]));
    let mut worst = 0.0f32;
    for [y, u, x, v] in TABLE {
        worst = worst.max((fluid.velocity([0.5 * SIDE, (1.0 - y) * SIDE])[0] / SIDE - u).abs());
        worst = worst.max((-fluid.velocity([x * SIDE, 0.5 * SIDE])[1] / SIDE - v).abs());
    }
    println!("the largest error is {worst} of the lid's speed");
    assert!(worst < 0.03);
}
