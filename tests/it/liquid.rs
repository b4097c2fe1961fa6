//! A liquid against experiments and closed forms. A pixel is a centimetre.

use crate::support::{Particle, Sandbox, group, is_drawn_on, spread, trace};

/// A column 1 m wide and 2 m high, at one end of a closed tank 6 m long.
const DAM: &str = r#"
    canvas = [600, 400]
    duration = 21
    fps = 20
    matter.water = { type = "liquid", spacing = 2 }
    collider.tank = { shape = "box", position = [300, 200], size = [600, 400], container = true }
    [[layer]]
    name = "water"
    matter = "water"
    emit.fill = true
    life = 30
    position = [50, 300]
    area = { shape = "rect", size = [100, 200] }
    gravity = [0, 981]
    collide.with = "tank"
"#;

/// [`DAM`] with some keys set otherwise.
fn tank(settings: &[&str], flags: &[&str]) -> Vec<Particle> {
    let settings = settings.iter().flat_map(|setting| ["--set", setting]);
    trace(DAM, &settings.chain(flags.iter().copied()).collect::<Vec<_>>())
}

fn mean<'a>(rows: impl IntoIterator<Item = &'a Particle>, of: impl Fn(&Particle) -> f64) -> f64 {
    spread(rows.into_iter().map(of)).0
}

#[test]
fn a_dam_breaks_front_is_within_7_percent_of_martin_and_moyce() {
    // Phil. Trans. R. Soc. A 244 (1952), figure 3, as PySPH's examples transcribe it.
    const MEASURED: [(f64, f64); 6] = [
        (0.832, 1.217),
        (1.219, 1.474),
        (1.997, 2.292),
        (2.547, 2.995),
        (3.345, 4.134),
        (4.034, 4.944),
    ];
    // Their gate took time to open, for which simulations are customarily shifted by this.
    const SHIFT: f64 = 0.175;
    let rows = tank(&[], &["--frames", "5..16"]);
    let frames = group(&rows, |row| row.frame);
    assert_eq!(frames.len(), 11);
    for rows in frames.values() {
        let time = rows[0].time * (2.0_f64 * 9.81).sqrt() + SHIFT;
        let next = MEASURED.partition_point(|&(then, _)| then < time);
        let ((before, from), (after, to)) = (MEASURED[next - 1], MEASURED[next]);
        let expected = from + (to - from) * (time - before) / (after - before);
        let mut reaches: Vec<f64> = rows.iter().map(|row| row.x / 100.0).collect();
        reaches.sort_by(|a, b| b.total_cmp(a));
        let front = reaches[reaches.len() / 1000];
        assert!((front / expected - 1.0).abs() < 0.07, "at T = {time}: {front}, not {expected}");
    }
}

#[test]
fn no_part_of_a_dam_break_is_compressed_by_5_percent() {
    // Particles are counted under tents, since a box's count jumps by a whole row of a lattice.
    const REACH: f64 = 16.0;
    let mut densest = 0.0_f64;
    for rows in group(&tank(&["fps=8"], &["--frames", "..25"]), |row| row.frame).values() {
        let mut counts = [[0.0; 40]; 27];
        for row in rows {
            let (x, y) = (row.x / REACH, row.y / REACH);
            for (down, across) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
                let (column, line) = (x as usize + across, y as usize + down);
                counts[line][column] +=
                    (1.0 - (x - column as f64).abs()) * (1.0 - (y - line as f64).abs());
            }
        }
        densest = counts.as_flattened().iter().fold(densest, |most, &count| most.max(count));
    }
    let compression = densest * 2.0 * 2.0 / (REACH * REACH) - 1.0;
    assert!((-0.01..0.05).contains(&compression), "{compression}");
}

#[test]
fn between_walls_a_pixel_thick_nothing_leaks_in_25_seconds_and_it_comes_to_rest_flat() {
    let walls = [
        "collider.tank={ shape = 'box', position = [200, 403.5], size = [402, 1], container = false }",
        "collider.left={ shape = 'box', position = [-1.5, 0], size = [1, 4000] }",
        "collider.right={ shape = 'box', position = [299.5, 0], size = [1, 4000] }",
        "layer.water.collide.with=['tank', 'left', 'right']",
        "matter.water.spacing=4",
        "duration=26",
    ];
    let rows = tank(&walls, &["--frame", "500"]);
    assert_eq!(rows.len(), 25 * 50);
    assert!(rows.iter().all(|row| (-1.0..299.0).contains(&row.x) && row.y < 403.0));
    assert!(rows.iter().all(|row| row.vx.abs() + row.vy.abs() < 1.0));
    // An even band is √12 deviations wide. It may stand a spacing off a wall so thin.
    let (middle, deviation) = spread(rows.iter().map(|row| row.y));
    let depth = 12.0_f64.sqrt() * deviation;
    assert!((depth / (100.0 * 200.0 / 300.0) - 1.0).abs() < 0.03, "{depth}");
    let floor = middle + depth / 2.0;
    assert!((399.0..404.0).contains(&floor), "{floor}");
    for rows in group(&rows, |row| ((row.x + 1.0) / 30.0) as i32).values() {
        let top = rows.iter().map(|row| row.y).fold(f64::MAX, f64::min);
        assert!((floor - top - depth).abs() < 4.0, "{top}");
    }
}

#[test]
fn a_filled_tank_starts_at_rest() {
    let pool = [
        "layer.water.position=[300, 370]",
        "layer.water.area.size=[600, 60]",
        "matter.water.spacing=4",
    ];
    let rows = tank(&pool, &["--frames", "..21"]);
    for rows in group(&rows, |row| row.id).values() {
        assert!(rows.iter().all(|row| (row.x - rows[0].x).abs() + (row.y - rows[0].y).abs() < 0.5));
    }
}

#[test]
fn it_lets_go_of_a_ceiling() {
    // From wall to wall, so that no air can get in behind it.
    let slab = [
        "layer.water.position=[300, 20]",
        "layer.water.area.size=[600, 40]",
        "matter.water.spacing=4",
    ];
    let rows = tank(&slab, &["--frame", "10"]);
    let fall = 0.5 * 981.0 * 0.5 * 0.5;
    assert!(((mean(&rows, |row| row.y) - 20.0) / fall - 1.0).abs() < 0.1);
    assert!(rows.iter().all(|row| row.y > 0.5 * fall));
}

#[test]
fn a_viscous_sheet_runs_down_a_slope_at_nusselts_speed() {
    for viscosity in [4000.0, 20_000.0] {
        let sheet = [
            "layer.water.position=[300, 380]",
            "layer.water.area.size=[520, 40]",
            "layer.water.gravity=[400, 200]",
            &format!("matter.water.viscosity={viscosity}"),
        ];
        let rows = tank(&sheet, &["--frame", "14"]);
        let found = mean(rows.iter().filter(|row| (260.0..340.0).contains(&row.x)), |row| row.vx);
        let expected = 400.0 * 40.0 * 40.0 / (3.0 * viscosity);
        assert!((found / expected - 1.0).abs() < 0.1, "{found}, not {expected}");
    }
}

#[test]
fn a_weightless_drop_wobbles_with_rayleighs_period() {
    let drop = [
        "layer.water.position=[300, 200]",
        "layer.water.area.size=[52, 40]",
        "layer.water.gravity=[0, 0]",
        "matter.water.surface_tension=30000",
    ];
    let rows = tank(&drop, &["--frames", "..40"]);
    let oblong = |rows: &Vec<&Particle>| {
        spread(rows.iter().map(|row| row.x)).1 - spread(rows.iter().map(|row| row.y)).1
    };
    let shapes: Vec<f64> = group(&rows, |row| row.frame).values().map(oblong).collect();
    let crossings = (0..).zip(shapes.windows(2)).filter(|(_, pair)| pair[0] * pair[1] < 0.0);
    let round: Vec<f64> = crossings
        .map(|(frame, pair)| (f64::from(frame) + pair[0] / (pair[0] - pair[1])) / 20.0)
        .collect();
    let radius = (52.0 * 40.0 / std::f64::consts::PI).sqrt();
    let period = std::f64::consts::TAU * (radius * radius * radius / (6.0 * 30_000.0)).sqrt();
    assert!((2.0 * (round[1] - round[0]) / period - 1.0).abs() < 0.1, "{round:?}, {period}");
}

#[test]
fn a_piston_that_halves_a_pool_doubles_its_depth() {
    let piston = [
        "collider.piston={ shape = 'box', size = [2, 500], position = '=[300 - 150 * smoothstep(0, 2, time) + 1, 200]' }",
        "layer.water.collide.with=['tank', 'piston']",
        "layer.water.position=[150, 370]",
        "layer.water.area.size=[300, 60]",
        "matter.water.spacing=4",
    ];
    let rows = tank(&piston, &["--frame", "100"]);
    assert!(rows.len() == 75 * 15 && rows.iter().all(|row| row.x < 150.0));
    assert!(((400.0 - mean(&rows, |row| row.y)) / 60.0 - 1.0).abs() < 0.03);
}

#[test]
fn a_heap_on_one_point_spreads_to_its_volume() {
    let heap = [
        "layer.water.emit={ fill = false, burst = 2000 }",
        "layer.water.area.size=[0, 0]",
        "layer.water.position=[300, 200]",
        "layer.water.gravity=[0, 0]",
    ];
    let rows = tank(&heap, &["--frame", "10"]);
    // A disc's radius is twice the deviation along one axis.
    let radius = spread(rows.iter().map(|row| row.x)).1 + spread(rows.iter().map(|row| row.y)).1;
    assert!(
        (std::f64::consts::PI * radius * radius / (2000.0 * 4.0) - 1.0).abs() < 0.1,
        "{radius}"
    );
}

#[test]
fn a_million_on_one_point_get_a_result_and_too_wide_a_spread_a_refusal() {
    let sandbox = Sandbox::new();
    sandbox.write("dam.toml", DAM);
    let render = ["render", "dam.toml", "-o", "-", "--frame", "1", "--scale", "0.1", "--fps", "30"];
    let set = |emit, size, spacing| {
        [&render[..], &["--set", emit, "--set", size, "--set", spacing]].concat()
    };
    let million = "layer.water.emit={ fill = false, burst = 1000000 }";
    let heap = set(million, "layer.water.area.size=[0, 0]", "matter.water.spacing=2");
    assert!(is_drawn_on(&sandbox.ok(&heap).stdout));
    let few = "layer.water.emit={ fill = false, burst = 100 }";
    let error =
        sandbox.fails(&set(few, "layer.water.area.size=[100, 200]", "matter.water.spacing=0.01"));
    assert!(
        error.contains("matter `water` is spread over") && error.contains("`spacing`"),
        "{error}"
    );
}

#[test]
fn two_thousand_splashing_ticks_give_the_same_trace_on_any_number_of_threads() {
    // Enough particles for every fork, with a paddle to keep them splashing.
    let churn = [
        "collider.paddle={ shape = 'box', size = [90, 4], position = [300, 370], rotation = '=400 * time' }",
        "layer.water.collide.with=['tank', 'paddle']",
        "matter.water.spacing=2.5",
        "tick_rate=400",
    ];
    let [one, three] =
        ["1", "3"].map(|threads| tank(&churn, &["--frame", "100", "--threads", threads]));
    assert!(one == three && mean(&one, |row| row.vx.abs()) > 20.0);
}
