//! The solver against closed forms and its own promises.

use super::{
    advect::{Advection, Rows},
    cloud::{Cloud, FUEL, HEAT, SMOKE},
    field::{Block, Run, Shape, Slice, Span, WIDTH},
    noise::hash,
    pressure::Poisson,
    setup::Config,
    solids::{Depth, Obstacles, Solids},
    solver::Solver,
    source::Source,
    stir::{Push, Pushes},
};
use crate::base::{
    math::{Vec3, vec3},
    simd::{dispatch, level, levels},
    time::Time,
};
use std::{ops::Range, sync::Arc};

/// A gas in which nothing happens by itself.
fn inert(cells: [usize; 3]) -> Config {
    Config {
        cells,
        corner: Vec3::ZERO,
        cell: 1.0,
        has_floor: false,
        seed: 1,
        burn: 1000.0,
        soot: 0.0,
        expansion: 0.0,
        cooling: 0.0,
        turbulence: 0.0,
        swirl: cells[0] as f32 / 8.0,
        fade: 0.0,
        drag: 0.0,
        buoyancy: Vec3::ZERO,
    }
}

fn fiery(cells: [usize; 3]) -> Config {
    let (buoyancy, [soot, expansion, cooling, turbulence, drag]) =
        (vec3(0.0, -2.0 * cells[0] as f32, 0.0), [1.0; 5]);
    Config {
        burn: 0.7,
        soot,
        expansion,
        cooling,
        turbulence,
        fade: 0.5,
        drag,
        buoyancy,
        ..inert(cells)
    }
}

fn ball(position: Vec3, radius: f32, levels: [f32; 3]) -> Source {
    Source { position, velocity: Vec3::ZERO, radius, levels, grip: 0.0, left: 1.0 }
}

/// Runs on to `seconds`, with the sources at work until `fed`.
fn run(solver: &mut Solver, seconds: f64, sources: &[Source], fed: f64) -> Cloud {
    let time = Time::from_seconds(seconds);
    while solver.span.end <= time {
        solver.end_step();
        solver.begin_step(if solver.span.end.seconds() < fed {
            sources.to_vec()
        } else {
            Vec::new()
        });
    }
    solver.cloud_at(time)
}

fn places([width, height, depth]: [usize; 3]) -> impl Iterator<Item = [usize; 3]> {
    (0..width * height * depth).map(move |n| [n % width, n / width % height, n / width / height])
}

fn value(cloud: &Cloud, part: usize, [x, y, z]: [usize; 3]) -> f32 {
    cloud.row(y, z).get(x / WIDTH).0[part][x % WIDTH]
}

fn centre([x, y, z]: [usize; 3]) -> Vec3 {
    vec3(x as f32 + 0.5, y as f32 + 0.5, z as f32 + 0.5)
}

/// The sum of a quantity, and where its middle is.
fn weigh(cloud: &Cloud, part: usize, cells: [usize; 3]) -> (f32, Vec3) {
    let (mass, moment) = places(cells).fold((0.0, Vec3::ZERO), |(mass, moment), at| {
        (mass + value(cloud, part, at), moment + centre(at) * value(cloud, part, at))
    });
    (mass, moment * (1.0 / mass))
}

fn field_of(cells: [usize; 3], level: impl Fn(Vec3) -> [f32; 3]) -> Cloud {
    let mut slices = vec![Slice::zeros(vec![Span::of(0..cells[0]); cells[1]]); cells[2]];
    for at @ [x, y, z] in places(cells) {
        let block = &mut slices[z].blocks_mut(y, x / WIDTH..x / WIDTH + 1)[0];
        block.0.iter_mut().zip(level(centre(at))).for_each(|(part, level)| part[x % WIDTH] = level);
    }
    Cloud { slices }
}

fn blow(solver: &mut Solver, wind: Vec3) {
    let push =
        Push { carry: Block(wind.to_array().map(|speed| [speed; WIDTH])), ..Push::default() };
    solver.surroundings.pushes =
        Some(Arc::new(Pushes::new(vec![push; solver.setup.coarse.blocks()])));
}

#[test]
fn advection_moves_a_cubic_exactly_at_every_shift_that_it_reaches() {
    struct Steady(Vec3, Vec<Block>);
    impl Rows for Steady {
        fn shifts(&mut self, _: usize, _: Range<usize>, out: &mut [Block]) {
            out.fill(Block(self.0.to_array().map(|shift| [shift; WIDTH])));
        }

        fn finish(&mut self, _: usize, _: Range<usize>, moved: &mut [Block]) {
            self.1.extend_from_slice(moved);
        }
    }
    let cubic =
        |at: Vec3| at.to_array().map(|part| part * part * part / 100.0 + at.x + at.y + at.z);
    let Cloud { slices } = field_of([32, 12, 8], cubic);
    for shift in [vec3(0.3, -0.6, 0.9), vec3(-1.7, 1.2, -2.0), vec3(1.5, -1.9, 1.1), Vec3::ZERO] {
        let mut rows = Steady(shift, Vec::new());
        let advection =
            Advection { field: &slices, z: 4, spans: &slices[4].spans, has_floor: false };
        dispatch!(level(), simd => advection.run(simd, &mut rows));
        for (x, y) in (3..29).flat_map(|x| (3..9).map(move |y| (x, y))) {
            for (part, wanted) in cubic(centre([x, y, 4]) - shift).into_iter().enumerate() {
                let found = rows.1[2 * y + x / WIDTH].0[part][x % WIDTH];
                assert!(
                    (found - wanted).abs() < 2e-4,
                    "{shift:?} at {x}, {y}: {found}, not {wanted}"
                );
            }
        }
    }
}

#[test]
fn a_blob_in_a_steady_flow_keeps_its_place_and_its_mass() {
    let (cells, from) = ([96, 64, 64], vec3(36.0, 35.0, 30.0));
    for pace in [1.0, 6.0] {
        let wind = vec3(50.0, -11.0, 7.0) * pace;
        let mut solver = Solver::new(inert(cells), level());
        solver.cloud = field_of(cells, |at| {
            let near = (1.0 - (at - from).dot(at - from) / 100.0).max(0.0);
            [near * near, 0.0, 0.0]
        });
        blow(&mut solver, wind);
        let (mass, _) = weigh(&solver.cloud, SMOKE, cells);
        // The last of these falls within a step.
        for seconds in [0.2, 0.4567].map(|seconds| seconds / f64::from(pace)) {
            let (kept, middle) = weigh(&run(&mut solver, seconds, &[], 0.0), SMOKE, cells);
            assert!((kept / mass - 1.0).abs() < 0.02, "{kept} of {mass}");
            assert!((middle - (from + wind * seconds as f32)).length() < 0.1, "{middle:?}");
        }
    }
}

#[test]
fn many_balls_finer_than_a_cell_reach_their_level_and_never_pass_it() {
    let cells = [32; 3];
    let peak = |count: usize| {
        let sources = vec![ball(vec3(16.5, 16.5, 16.5), 0.25, [1.0, 0.0, 0.0]); count];
        let cloud = run(&mut Solver::new(inert(cells), level()), 0.1, &sources, 1.0);
        value(&cloud, SMOKE, [16; 3])
    };
    let (one, many) = (peak(1), peak(80));
    assert!(one < 0.1 && (0.7..=1.0).contains(&many), "{one} {many}");
}

#[test]
fn the_pressure_has_the_laplacian_that_was_asked_for() {
    for (cells, has_floor) in [([4, 4, 4], true), ([19, 7, 10], false), ([16, 21, 5], true)] {
        let shape = Shape::new(cells);
        let asked =
            |x: usize, row: usize| (hash(row as u32, x as u32) % 2001) as f32 / 1000.0 - 1.0;
        let mut pressure = vec![Run::default(); shape.blocks()];
        Poisson::new(shape, has_floor).solve(level(), &mut pressure, &|z, out| {
            for (index, run) in out.iter_mut().enumerate() {
                let (first, row) =
                    (index % shape.across * WIDTH, z * cells[1] + index / shape.across);
                run.0 = std::array::from_fn(|lane| asked(first + lane, row));
            }
        });
        let p = |x: usize, y, z| shape.row(&pressure, y, z)[x / WIDTH].0[x % WIDTH];
        for at @ [x, y, z] in places(cells) {
            if is_outside_air(at, cells, has_floor) {
                assert_eq!(p(x, y, z), 0.0);
                continue;
            }
            let round = p(x - 1, y, z) + p(x + 1, y, z) + p(x, y - 1, z) + p(x, y + 1, z);
            let laplacian = round + p(x, y, z - 1) + p(x, y, z + 1) - 6.0 * p(x, y, z);
            assert!((laplacian - asked(x, z * cells[1] + y)).abs() < 1e-4, "{cells:?} {at:?}");
        }
    }
}

fn is_outside_air(at: [usize; 3], cells: [usize; 3], has_floor: bool) -> bool {
    (0..3).any(|axis| at[axis] == 0 || (at[axis] + 1 == cells[axis] && !(axis == 1 && has_floor)))
}

#[test]
fn projection_removes_divergence_but_for_the_expansion() {
    for (expansion, has_floor) in [(0.0, false), (1.0, false), (1.0, true)] {
        let mut solver =
            Solver::new(Config { expansion, has_floor, ..fiery([44, 36, 28]) }, level());
        let jet = Source {
            velocity: vec3(40.0, 30.0, 0.0),
            grip: 50.0,
            ..ball(vec3(20.0, 24.0, 14.0), 5.0, [0.0, 1.0, 1.0])
        };
        run(&mut solver, 0.3, &[jet], 1.0);
        let (flow, shape) = (&solver.flow, solver.setup.coarse);
        let face = |axis: usize, [x, y, z]: [usize; 3]| {
            shape.row(&flow.velocity.faces, y, z)[x / WIDTH].0[axis][x % WIDTH]
        };
        let mut swelling = 0.0;
        for at @ [x, y, z] in
            places(shape.cells).filter(|&at| !is_outside_air(at, shape.cells, has_floor))
        {
            let inflow = face(0, [x - 1, y, z]) + face(1, [x, y - 1, z]) + face(2, [x, y, z - 1]);
            let wanted = shape.row(&flow.swelling, y, z)[x / WIDTH].0[x % WIDTH];
            let outflow = face(0, at) + face(1, at) + face(2, at) - inflow;
            assert!(
                (outflow - wanted).abs() < 1e-4 * flow.speed,
                "{at:?}: {outflow}, not {wanted}"
            );
            assert!(y + 1 < shape.cells[1] || face(1, at) == 0.0, "nothing crosses the floor");
            swelling += wanted;
        }
        assert!(flow.speed > 10.0 && (swelling > 100.0) == (expansion > 0.0), "{swelling}");
    }
}

#[test]
fn fuel_burns_and_smoke_fades_in_the_times_that_their_keys_give() {
    let (cells, middle) = ([16; 3], [8; 3]);
    let mut solver = Solver::new(Config { burn: 0.9, ..inert(cells) }, level());
    solver.cloud = field_of(cells, |_| [0.0, 0.0, 1.0]);
    let cloud = run(&mut solver, 0.9, &[], 0.0);
    assert!((value(&cloud, FUEL, middle) - 0.1).abs() < 0.003 && value(&cloud, HEAT, middle) > 1.0);
    let mut solver = Solver::new(Config { fade: 0.5, ..inert(cells) }, level());
    solver.cloud = field_of(cells, |_| [4.0, 0.0, 0.0]);
    let left = value(&run(&mut solver, 2.0, &[], 0.0), SMOKE, middle);
    assert!((left / (4.0 / std::f32::consts::E) - 1.0).abs() < 0.02, "{left}");
}

#[test]
fn smoke_thins_to_nothing_before_an_open_side() {
    let cells = [48, 32, 32];
    let mut solver = Solver::new(inert(cells), level());
    blow(&mut solver, vec3(150.0, 0.0, 0.0));
    let cloud = run(&mut solver, 0.5, &[ball(vec3(20.0, 16.0, 16.0), 20.0, [2.0, 1.0, 0.0])], 1.0);
    let thickest = |x| {
        places(cells).filter(|at| at[0] == x).map(|at| value(&cloud, SMOKE, at)).fold(0.0, f32::max)
    };
    assert!(thickest(30) > 1.5 && thickest(44) < 0.2 && thickest(46) < 0.01);
    for (bounds, count) in cloud.bounds().unwrap().into_iter().zip(cells) {
        assert!(bounds.start > 0 && bounds.end < count);
    }
}

/// A plate that lies across the middle of a box of 48.
struct Plate;

impl Obstacles for Plate {
    fn distance(&self, point: Vec3, depth: Depth) -> f32 {
        let gap = ((point.x - 24.0).abs() - 12.0).max((point.y - 22.0).abs() - 0.2);
        if depth == Depth::Endless { gap } else { 1e30 }
    }

    fn velocity(&self, _: Vec3) -> Vec3 {
        Vec3::ZERO
    }
}

#[test]
fn rising_smoke_goes_round_a_thin_plate_and_is_not_swallowed() {
    let cells = [48; 3];
    let [free, blocked] = [false, true].map(|is_blocked| {
        let mut solver =
            Solver::new(Config { buoyancy: vec3(0.0, -80.0, 0.0), ..inert(cells) }, level());
        solver.surroundings.solids =
            is_blocked.then(|| Arc::new(Solids::new(&solver.setup, &Plate)));
        run(&mut solver, 0.9, &[ball(vec3(24.0, 30.0, 24.0), 4.0, [1.0, 1.0, 0.0])], 0.1)
    });
    let above = |cloud| places([48, 22, 48]).map(|at| value(cloud, SMOKE, at)).sum::<f32>();
    let [(all, _), (kept, _)] = [&free, &blocked].map(|cloud| weigh(cloud, SMOKE, cells));
    assert!(
        above(&free) > 0.5 * all && above(&blocked) == 0.0,
        "{} {}",
        above(&free),
        above(&blocked)
    );
    assert!(kept > 0.75 * all, "{kept} of {all}");
}

#[test]
fn a_coarse_gas_previews_a_fine_one() {
    let [coarse, fine] = [40, 80].map(|count| {
        let (side, mut solver) = (count as f32, Solver::new(fiery([count; 3]), level()));
        let source = ball(vec3(0.5, 0.7, 0.5) * side, 0.1 * side, [0.0, 1.0, 1.0]);
        let (mass, middle) = weigh(&run(&mut solver, 0.7, &[source], 0.1), SMOKE, [count; 3]);
        (mass / (side * side * side), middle * (1.0 / side))
    });
    assert!((coarse.0 / fine.0 - 1.0).abs() < 0.3, "{coarse:?} {fine:?}");
    assert!(fine.1.y < 0.62 && (coarse.1.y - fine.1.y).abs() < 0.025, "{coarse:?} {fine:?}");
}

#[test]
fn the_end_of_a_step_looks_like_the_start_of_the_next() {
    let (mut solver, source) =
        (Solver::new(fiery([32; 3]), level()), ball(vec3(16.0, 20.0, 16.0), 4.0, [0.0, 1.0, 1.0]));
    run(&mut solver, 0.2, &[source], 1.0);
    let end = solver.span.end;
    let before = solver.cloud_at(end - Time(1));
    let after = run(&mut solver, end.seconds(), &[source], 1.0);
    assert!(!after.is_empty() && solver.span.start == end);
    assert!(
        places([32; 3])
            .all(|at| (value(&before, HEAT, at) - value(&after, HEAT, at)).abs() < 0.005)
    );
}

#[test]
fn every_vector_width_and_thread_count_gives_the_same_bits() {
    let burn = |level, threads| {
        let mut solver = Solver::new(Config { has_floor: true, ..fiery([38, 44, 20]) }, level);
        solver.surroundings.solids = Some(Arc::new(Solids::new(&solver.setup, &Plate)));
        blow(&mut solver, vec3(9.0, 0.0, -2.0));
        let jet = Source {
            velocity: vec3(-20.0, -170.0, 9.0),
            grip: 90.0,
            ..ball(vec3(17.0, 39.0, 10.0), 3.5, [0.2, 1.0, 1.0])
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            run(&mut solver, 0.5, &[jet, ball(vec3(22.0, 40.0, 8.0), 0.4, [1.0; 3])], 0.3)
        })
    };
    let first = burn(level(), 1);
    assert!(!first.is_empty());
    for (level, threads) in levels().into_iter().zip([2, 3, 5]) {
        assert!(burn(level, threads) == first, "{level:?}");
    }
}
