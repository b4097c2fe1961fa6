//! A gas in a scene: what feeds it, what acts on it, and its time. `src/sim/gas/tests.rs` holds the
//! solver to closed forms.

use crate::support::{Particle, Sandbox, is_drawn_on, spread, trace};

const SIDE: usize = 64;

/// The manual's first example, at a quarter of its size.
const BLAST: &str = r#"
canvas = [64, 64]
fps = 10
duration = 1.5
background = "transparent"
gas.blast = { size = [64, 64, 64], cells = 32 }

[[layer]]
name = "charge"
emit = { burst = 40 }
life = 0.3
speed = 50
feed = { gas = "blast", size = 4, fuel = 1, heat = 1, smoke = 0 }
visible = false

[[layer]]
name = "fireball"
type = "volume"
gas = "blast"
"#;

/// Motes in air that nothing stirs.
const MOTES: &str = r#"
canvas = [64, 64]
fps = 4
duration = 0.75
gas.air = { cells = 32, turbulence = 0, drag = 0 }

[[layer]]
name = "mote"
emit.burst = 20
life = 9
area = { shape = "sphere", size = 10 }
force = { type = "gas", gas = "air" }
"#;

fn sets<'a>(settings: &[&'a str]) -> Vec<&'a str> {
    settings.iter().flat_map(|&setting| ["--set", setting]).collect()
}

fn frames(scene: &str, flags: &[&str]) -> Vec<Vec<u8>> {
    let sandbox = Sandbox::new();
    sandbox.write("scene.toml", scene);
    let bytes = sandbox.ok(&[&["render", "scene.toml", "-o", "-"], flags].concat()).stdout;
    bytes.chunks(SIDE * SIDE * 4).map(Vec::from).collect()
}

/// The pixels that are covered, and the middle of them.
fn cover(frame: &[u8]) -> (f64, [f64; 2]) {
    let (mut area, mut moment) = (0.0, [0.0; 2]);
    for (index, pixel) in frame.chunks(4).enumerate() {
        let alpha = f64::from(pixel[3]) / 255.0;
        area += alpha;
        moment[0] += alpha * ((index % SIDE) as f64 + 0.5);
        moment[1] += alpha * ((index / SIDE) as f64 + 0.5);
    }
    (area, moment.map(|sum| sum / area))
}

fn flames(frame: &[u8]) -> usize {
    frame.chunks(4).filter(|pixel| pixel[3] > 127 && pixel[0] > pixel[2].saturating_add(80)).count()
}

/// How far each mote has gone by the last frame, at 0.5 s.
fn journeys(rows: &[Particle]) -> Vec<[f64; 3]> {
    let of = |frame| rows.iter().filter(move |row| row.frame == frame && row.layer == "mote");
    let ways: Vec<_> = of(0).zip(of(2)).map(|(a, b)| [b.x - a.x, b.y - a.y, b.z - a.z]).collect();
    assert_eq!(ways.len(), 20);
    ways
}

fn mean_journey(rows: &[Particle], axis: usize) -> f64 {
    spread(journeys(rows).iter().map(|way| way[axis])).0
}

#[test]
fn with_its_fixed_keys_alone_it_burns_rises_and_never_touches_a_side() {
    let clip = frames(BLAST, &[]);
    assert!(flames(&clip[3]) > 300 && flames(&clip[14]) < flames(&clip[3]) / 10);
    let [(_, early), (area, late)] = [2, 12].map(|frame| cover(&clip[frame]));
    assert!(area > 200.0 && late[1] < early[1] - 4.0, "{area}, from {early:?} to {late:?}");
    let is_at_edge =
        |index: usize| [index % SIDE, index / SIDE].iter().any(|at| at % (SIDE - 1) == 0);
    for frame in &clip {
        assert!(
            frame.chunks(4).enumerate().all(|(index, pixel)| !is_at_edge(index) || pixel[3] < 3)
        );
    }
}

#[test]
fn the_frame_rate_the_tick_rate_the_threads_and_seeking_change_nothing() {
    let short = ["--set", "duration=0.6"];
    let clip = frames(BLAST, &short);
    assert!(is_drawn_on(&clip[5]));
    let with = |flags: &[&str]| frames(BLAST, &[&short[..], flags].concat());
    assert!(with(&["--fps", "30"]).into_iter().step_by(3).eq(clip.clone()));
    assert!(with(&["--set", "tick_rate=3", "--threads", "1"]) == clip);
    assert!(with(&["--set", "tick_rate=777", "--threads", "3"]) == clip);
    assert!(with(&["--frame", "5"]) == clip[5..]);
}

#[test]
fn what_it_carries_is_the_same_however_often_it_is_looked_at() {
    let scene =
        format!("{BLAST}{}", &MOTES[MOTES.find("[[layer]]").unwrap()..].replace("air", "blast"));
    let [seldom, often] = ["5", "35"].map(|fps| {
        let rows = trace(&scene, &["--fps", fps, "--set", "duration=1", "--set", "tick_rate=11"]);
        let last = rows.into_iter().filter(|row| (row.time - 0.8).abs() < 1e-4);
        last.map(|row| [row.x, row.y, row.z]).collect::<Vec<_>>()
    });
    assert!(seldom.len() == 20 && seldom == often);
    assert!(spread(seldom.iter().map(|at| at[1])).0 < 30.0, "the fire lifts them");
}

#[test]
fn slow_motion_has_no_jumps_between_steps() {
    let areas: Vec<_> = frames(BLAST, &["--fps", "300", "--frames", "45..65"])
        .iter()
        .map(|frame| cover(frame).0)
        .collect();
    let gains: Vec<_> = areas.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let (mean, _) = spread(gains.iter().copied());
    assert!(gains.iter().all(|gain| (0.25 * mean..2.5 * mean).contains(gain)), "{gains:?}");
}

#[test]
fn a_wind_carries_the_air_at_once_and_one_with_a_grip_in_its_own_time() {
    let steady = trace(MOTES, &sets(&["gas.air.force={ type = 'wind', velocity = [20, -8, 6] }"]));
    // Particles feel the air as each tick finds it, so they miss the first.
    for way in journeys(&steady) {
        let wanted = [20.0, -8.0, 6.0].map(|speed| speed * (0.5 - 1.0 / 120.0));
        assert!(
            way.iter().zip(wanted).all(|(found, wanted)| (found - wanted).abs() < 0.01),
            "{way:?}"
        );
    }
    let gust = "gas.air.force={ type = 'wind', velocity = '=[60 * time, 0]' }";
    let gone = mean_journey(&trace(MOTES, &sets(&[gust])), 0);
    assert!((gone - 30.0 * 0.5 * 0.5).abs() < 0.8, "{gone}");
    let gripping = "gas.air.force={ type = 'wind', velocity = [20, 0], grip = 2 }";
    let gone = mean_journey(&trace(MOTES, &sets(&[gripping])), 0);
    // The integral of 20 (1 - exp(-2 t)).
    assert!((gone - 10.0 / std::f64::consts::E).abs() < 0.3, "{gone}");
}

#[test]
fn particles_give_the_gas_their_velocity() {
    let fan = "[[layer]]\nname = 'fan'\nemit.rate = 40\nlife = 0.2\nposition = [28, 32]\nvelocity = [30, 0]\n\
               feed = { gas = 'air', size = 30, fuel = 0, heat = 0, grip = 200 }";
    let scene = format!("{MOTES}{fan}");
    let gone = mean_journey(&trace(&scene, &[]), 0);
    assert!((11.0..16.0).contains(&gone), "{gone}");
    assert_eq!(mean_journey(&trace(&scene, &sets(&["layer.fan.feed.grip=0"])), 0), 0.0);
}

#[test]
fn a_collider_that_moves_pushes_the_air_ahead_of_it() {
    let piston =
        "collider.piston={ shape = 'box', size = [10, 40], position = '=[18 + 20 * time, 32]' }";
    let gone = mean_journey(&trace(MOTES, &sets(&[piston, "gas.air.obstacles=piston"])), 0);
    assert!((6.0..11.0).contains(&gone), "{gone}");
}

#[test]
fn smoke_keeps_out_of_an_obstacle_and_heavy_smoke_lies_on_the_floor() {
    let roof = [
        "collider.roof={ shape = 'plane', position = [0, 24], normal = [0, 1] }",
        "gas.blast.obstacles=roof",
    ];
    let above = |frame: &[u8]| cover(&frame[..20 * SIDE * 4]).0;
    let at = |settings: &[&str]| {
        frames(BLAST, &[&sets(settings)[..], &["--frame", "8"]].concat()).remove(0)
    };
    let (free, roofed) = (at(&[]), at(&roof));
    assert!(above(&free) > 50.0 && above(&roofed) == 0.0 && cover(&roofed).0 > 200.0);
    let heavy = [
        "gas.blast.buoyancy=[0, 0]",
        "gas.blast.force={ type = 'acceleration', acceleration = [0, 300] }",
    ];
    let lowest = |frame: &[u8]| cover(&frame[(SIDE - 1) * SIDE * 4..]).0;
    assert!(lowest(&at(&[&heavy[..], &["gas.blast.floor=true"]].concat())) > 15.0);
    assert!(lowest(&at(&heavy)) < 0.5);
}

#[test]
fn auto_waits_for_the_last_smoke_and_no_longer() {
    let clip = frames(BLAST, &sets(&["duration=auto", "gas.blast.fade=2"]));
    let areas: Vec<_> = clip.iter().rev().map(|frame| cover(frame).0).collect();
    assert!(clip.len() > 10 && areas[0] < 2.0 && areas[6] > 2.0, "{areas:?}");
}

#[test]
fn a_loop_cross_fades_and_says_so() {
    let sandbox = Sandbox::new();
    sandbox.write("scene.toml", BLAST);
    let settings =
        sets(&["seamless=true", "prewarm=1", "duration=1", "layer.charge.emit={ rate = 60 }"]);
    let ran =
        sandbox.ok(&[&["render", "scene.toml", "--fps", "20", "-o", "-"], &settings[..]].concat());
    assert!(ran.stderr.contains("a gas"), "{}", ran.stderr);
    let clip: Vec<_> = ran.stdout.chunks(SIDE * SIDE * 4).collect();
    let change = |a: &[u8], b: &[u8]| -> u32 {
        a.chunks(4).zip(b.chunks(4)).map(|(a, b)| u32::from(a[3].abs_diff(b[3]))).sum()
    };
    let usual = clip.windows(2).map(|pair| change(pair[0], pair[1])).max().unwrap();
    assert!(is_drawn_on(clip[0]) && change(clip[19], clip[0]) < usual * 3 / 2);
}

#[test]
fn mistakes_are_refused_with_their_fix() {
    let sandbox = Sandbox::new();
    sandbox.write("scene.toml", BLAST);
    let cases: [(&[&str], &str); 8] = [
        (&["layer.charge.feed.gas=blats"], "did you mean `blast`"),
        (&["gas.blast.cells=2000"], "1024"),
        (&["gas.blast.size=[64, 0]"], "at least 1"),
        (&["gas.blast.force={ type = 'gas', gas = 'blast' }"], "is for particles"),
        (&["gas.blast.force={ type = 'wind', velocity = '=[age, 0]' }"], "has no particle"),
        (
            &["collider.a={ shape = 'point', position = [1, 1] }", "gas.blast.obstacles=a"],
            "use a circle",
        ),
        (&["duration=auto", "gas.blast.fade=0"], "raise its `fade`"),
        (&["duration=auto", "gas.blast.cooling=0"], "raise its `cooling`"),
    ];
    for (settings, wanted) in cases {
        let message = sandbox.fails(&[&["check", "scene.toml"], &sets(settings)[..]].concat());
        assert!(message.contains(wanted), "{settings:?}: {message}");
    }
    let note = sandbox.ok(&["check", "scene.toml", "--set", "gas.spare={}"]).stderr;
    assert!(note.contains("`gas.spare` has no effect"), "{note}");
    sandbox.write("unseen.toml", BLAST.split("[[layer]]\nname = \"fireball\"").next().unwrap());
    let note = sandbox.ok(&["check", "unseen.toml"]).stderr;
    assert!(note.contains("`gas.blast` has no effect unless a layer of type"), "{note}");
}

#[test]
fn the_ends_of_every_range_run_to_the_last_frame() {
    for settings in [
        &[
            "gas.blast={ cells = 17, size = [1, 1], turbulence_size = 1e7, buoyancy = [1e7, -1e7, 1e7] }",
        ][..],
        &[
            "gas.blast={ cells = 16, size = [1e7, 1, 1], turbulence_size = 0.001, burn_time = 0.01, floor = true }",
        ],
        &[
            "gas.blast={ cells = 16, burn_time = 0.01, soot = 100, expansion = 10, turbulence = 10, drag = 0, cooling = 0 }",
        ],
        &["gas.blast.force={ type = 'wind', velocity = '=1e7 * (position - center)', grip = 1e7 }"],
        &[
            "layer.charge.feed={ gas = 'blast', size = 1e7, fuel = 10, heat = 10, smoke = 10, grip = 1e7 }",
            "layer.charge.speed=1e7",
        ],
    ] {
        assert_eq!(frames(BLAST, &[&sets(settings)[..], &["--frame", "3"]].concat()).len(), 1);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_grid_that_cannot_fit_is_refused_before_any_work() {
    let sandbox = Sandbox::new();
    sandbox.write("scene.toml", BLAST);
    let ran = crate::capped::run(
        &sandbox,
        &["render", "scene.toml", "--set", "gas.blast.cells=600", "-o", "a.gif"],
    );
    assert!(ran.code == 2 && ran.stderr.contains("lower its `cells`"), "{}", ran.stderr);
    assert!(!sandbox.path("a.gif").exists());
}
