//! What every matter shares: its layers act on each other, and all else about them is as usual.

use crate::support::{Particle, Sandbox, group, is_drawn_on, spread, trace};

/// A cup whose inside runs from 0 to 80 each way, a third full.
const CUP: &str = r#"
    canvas = [80, 80]
    duration = 3
    fps = 10
    matter.water = { type = "liquid", spacing = 3 }
    collider.cup = { shape = "box", position = [40, 40], size = [80, 80], container = true }
    [[layer]]
    name = "pool"
    matter = "water"
    emit.fill = true
    life = 9
    position = [40, 66.5]
    area = { shape = "rect", size = [78, 27] }
    gravity = [0, 400]
    collide.with = "cup"
"#;

/// Pours 240 more into it, in the first second.
const TAP: &str = r#"
    [[layer]]
    name = "tap"
    matter = "water"
    emit = { rate = 240, stop = 1 }
    life = 9
    position = [30, 5]
    area = { shape = "rect", size = [12, 1] }
    velocity = [0, 150]
    gravity = [0, 400]
    collide.with = "cup"
"#;

fn of<'a>(rows: &'a [Particle], layer: &'a str) -> impl Iterator<Item = &'a Particle> + Clone {
    rows.iter().filter(move |row| row.layer == layer)
}

/// Twice the height of their centre of mass.
fn depth(rows: &[Particle]) -> f64 {
    2.0 * (80.0 - spread(rows.iter().map(|row| row.y)).0)
}

fn refusal(settings: &[&str]) -> String {
    let sandbox = Sandbox::new();
    sandbox.write("cup.toml", CUP);
    let settings = settings.iter().flat_map(|setting| ["--set", setting]);
    sandbox.fails(&["check", "cup.toml"].into_iter().chain(settings).collect::<Vec<_>>())
}

#[test]
fn births_in_another_layer_raise_the_level_and_deaths_lower_it() {
    let scene = [CUP, TAP].concat();
    for (life, count) in [("9", 234 + 240), ("1.2", 234)] {
        let rows = trace(&scene, &["--frame", "29", "--set", &format!("layer.tap.life={life}")]);
        assert_eq!(rows.len(), count);
        assert!(
            (depth(&rows) / (count as f64 * 9.0 / 80.0) - 1.0).abs() < 0.06,
            "{}",
            depth(&rows)
        );
    }
}

#[test]
fn two_matters_pass_through_each_other() {
    let other =
        ["--set", "matter.oil.type=liquid", "--set", "layer.tap.matter=oil", "--frame", "8"];
    let (both, alone) = (trace(&[CUP, TAP].concat(), &other), trace(CUP, &["--frame", "8"]));
    assert!(of(&both, "pool").eq(&alone) && of(&both, "tap").count() > 100);
}

#[test]
fn a_lone_drop_falls_as_any_particle_does() {
    let drop = r#"
        matter.water.type = "liquid"
        [[layer]]
        name = "drop"
        matter = "water"
        emit = { burst = 1, start = 0.003 }
        life = 2
        position = [0, 0, 0]
        velocity = [100, -200, 30]
        gravity = [0, 300]
        force = { type = "acceleration", acceleration = [40, 0] }
    "#;
    for row in trace(drop, &["--fps", "7", "--frames", "..10"]) {
        let age = row.age;
        let expected =
            [100.0 * age + 20.0 * age * age, 150.0 * age * age - 200.0 * age, 30.0 * age];
        let misses = [row.x - expected[0], row.y - expected[1], row.z - expected[2]];
        assert!(misses.iter().all(|miss| miss.abs() < 0.05), "{row:?}");
        assert!((row.vy - (300.0 * age - 200.0)).abs() < 0.05);
    }
}

#[test]
fn a_frame_between_ticks_lies_between_them_and_changes_nothing() {
    let scene = [CUP, TAP].concat();
    let rows = trace(&scene, &["--fps", "240", "--frames", "180..183"]);
    let whole = group(&rows, |row| (row.layer.clone(), row.id));
    for [before, between, after] in whole.values().filter_map(|rows| rows.first_chunk()) {
        assert!(before.age < 0.01 || (before.y + after.y - 2.0 * between.y).abs() < 0.01);
    }
    assert!(of(&rows, "pool").any(|row| row.vy.abs() > 50.0));
    let place = |row: &Particle| [row.x, row.y, row.vx, row.vy];
    let mut looked = trace(&scene, &["--fps", "70", "--frames", "..71"]);
    looked.retain(|row| row.frame == 70);
    assert!(looked.iter().map(place).eq(trace(&scene, &["--frame", "10"]).iter().map(place)));
}

#[test]
fn a_drain_kills_and_children_are_born_where_their_parents_die() {
    let bubbles = r#"
        [[layer]]
        name = "bubble"
        emit = { from = "pool", on = "death" }
        life = 9
    "#;
    let drain = [
        "--set",
        "collider.drain={ shape = 'box', position = [40, 80], size = [20, 8] }",
        "--set",
        "layer.pool.collide=[{ with = 'drain', response = 'die' }, { with = 'cup' }]",
    ];
    let rows = trace(&[CUP, bubbles].concat(), &[&drain[..], &["--frame", "29"]].concat());
    let bubbles = of(&rows, "bubble");
    assert!(of(&rows, "pool").count() < 60 && rows.len() == 234);
    assert!(
        bubbles.clone().count() > 0
            && bubbles.clone().all(|row| (row.x - 40.0).abs() < 12.0 && row.y > 74.0)
    );
}

#[test]
fn drops_that_strike_a_wall_have_children_there_and_liquid_at_rest_has_none() {
    let spray = |parent| {
        format!(
            "[[layer]]\nname = 'spray'\nemit = {{ from = '{parent}', on = 'collision' }}\nlife = 9"
        )
    };
    let empty = ["--set", "layer.pool.emit.start=5", "--frame", "9"];
    let rows = trace(&[CUP, TAP, &spray("tap")].concat(), &empty);
    assert!(of(&rows, "spray").count() > 5);
    assert!(of(&rows, "spray").all(|row| (row.x - 40.0).abs().max((row.y - 40.0).abs()) > 37.0));
    let settled = trace(&[CUP, &spray("pool")].concat(), &["--frame", "29"]);
    assert_eq!(of(&settled, "spray").count(), 0);
}

#[test]
fn size_and_radius_come_from_the_matter_unless_they_are_given() {
    let lowest = |rows: &[Particle]| rows.iter().map(|row| row.y).fold(0.0, f64::max);
    let rows = trace(CUP, &["--frame", "9"]);
    assert!(rows[0].size == 6.0 && (lowest(&rows) - 78.5).abs() < 0.1);
    let given =
        ["--set", "layer.pool.draw.size=2", "--set", "layer.pool.collide.radius=5", "--frame", "9"];
    let rows = trace(CUP, &given);
    assert!(rows[0].size == 2.0 && (lowest(&rows) - 75.0).abs() < 0.5);
}

#[test]
fn fill_gives_each_particle_its_square_of_the_area_outside_the_colliders() {
    let pi = std::f64::consts::PI;
    let rock = ", collider.rock = { shape = 'circle', position = [0, 0], size = 40 }";
    for (area, rock, covered) in [
        ("shape = 'rect', size = [30, 0.7]", "", 21.0),
        ("shape = 'disc', size = 20", "", pi * 100.0),
        ("shape = 'ring', size = 20, thickness = 4", "", pi * 64.0),
        ("shape = 'path', path = 'M0 0 H20 L0 30 Z'", "", 300.0),
        ("shape = 'rect', size = [42, 42]", rock, 42.0 * 42.0 - pi * 400.0),
    ] {
        let collide = if rock.is_empty() { "" } else { "collide.with = 'rock'" };
        let scene = format!(
            "matter.m = {{ type = 'liquid', spacing = 0.35 }}\n{}\n[[layer]]\nname = 'a'\nmatter = 'm'\n\
             emit.fill = true\nposition = [0, 0]\narea = {{ {area} }}\n{collide}",
            rock.trim_start_matches(", ")
        );
        let count = trace(&scene, &["--frame", "0"]).len() as f64;
        assert!((count * 0.35 * 0.35 / covered - 1.0).abs() < 0.03, "{area}: {count}");
    }
}

#[test]
fn a_ribbon_follows_where_the_matter_took_its_particle() {
    let sandbox = Sandbox::new();
    sandbox.write("cup.toml", CUP);
    let ribbons =
        "layer.pool.draw={ shape = 'ribbon', size = 1, duration = 2, taper = 0, fade = 0 }";
    let dam = ["--set", "layer.pool.position=[12, 50]", "--set", "layer.pool.area.size=[24, 60]"];
    let flags = ["render", "cup.toml", "-o", "-", "--fps", "7", "--frame", "5", "--set", ribbons];
    let pixels = sandbox.ok(&[&flags[..], &dam].concat()).stdout;
    let rows = sandbox.trace(&[&["cup.toml", "--fps", "7", "--frames", "1..5"], &dam[..]].concat());
    assert!(rows.iter().any(|row| row.x > 60.0) && pixels[4 * 40] == 0);
    assert!(rows.iter().all(|row| pixels[4 * (80 * row.y as usize + row.x as usize)] > 64));
}

#[test]
fn a_loop_cross_fades_and_auto_ends_with_the_last_death() {
    let sandbox = Sandbox::new();
    sandbox.write("cup.toml", [CUP, TAP].concat());
    let render = |flags: &[&str]| sandbox.ok(&[&["render", "cup.toml", "-o", "-"], flags].concat());
    let looped = render(&["--set", "seamless=true", "--frame", "0"]);
    assert!(looped.stderr.contains("matter never repeats exactly"), "{}", looped.stderr);
    // The loop begins with what follows its end.
    let longer = render(&["--duration", "4", "--frame", "30"]).stdout;
    assert!(is_drawn_on(&longer) && looped.stdout == longer);
    let auto =
        ["--set", "duration=auto", "--set", "layer.pool.life=1.5", "--set", "layer.tap.life=0.2"];
    assert_eq!(render(&auto).stdout.len() / (80 * 80 * 4), 15);
}

#[test]
fn what_matter_cannot_do_is_refused_with_the_fix() {
    for (setting, expected) in [
        ("layer.pool.matter=watter", "did you mean `water`"),
        ("layer.pool.collide.chance=0.5", "remove `chance`"),
        ("layer.pool.area.size=[1, 1]", "no room for particles"),
        ("layer.pool.area.size=[1e6, 1e6]", "the limit is 20000000"),
        ("layer.pool.area.size={ min = [9, 9], max = [20, 20] }", "of a fixed size"),
        ("layer.pool.emit.rate=5", "beside `fill`"),
    ] {
        let error = refusal(&[setting]);
        assert!(error.contains(expected), "{setting}: {error}");
    }
    let sandbox = Sandbox::new();
    sandbox.write("dry.toml", CUP.replace("matter = \"water\"", ""));
    assert!(sandbox.fails(&["check", "dry.toml"]).contains("needs the layer's `matter`"));
}

#[test]
fn a_vessel_on_the_move_is_filled_where_it_stands_at_the_birth() {
    let count = |position: &str| {
        trace(CUP, &["--set", "tick_rate=30", "--set", position, "--frame", "0"]).len()
    };
    assert_eq!(count("collider.cup.position==[40 + 300 * time, 40]"), 26 * 9);
    assert!(count("collider.cup.position=[50, 40]") < 26 * 9);
}

#[test]
fn wrap_gets_a_note() {
    let sandbox = Sandbox::new();
    sandbox.write("s.toml", format!("{CUP}wrap = 'x'"));
    assert!(
        sandbox.ok(&["check", "s.toml"]).stderr.contains("`layer.pool.wrap` has no effect on how")
    );
}
