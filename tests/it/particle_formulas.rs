//! What formulas in a particle's keys read, and when.

use crate::support::{Particle, Sandbox, group, spread, trace};

const LAYER: &str = "[[layer]]\nname = \"p\"\n";

#[track_caller]
fn assert_near(found: f64, wanted: f64, within: f64, row: &Particle) {
    assert!((found - wanted).abs() <= within, "{found} is not {wanted}: {row:?}");
}

fn refusal(scene: &str) -> String {
    let sandbox = Sandbox::new();
    sandbox.write("scene.toml", scene);
    sandbox.fails(&["check", "scene.toml"])
}

#[test]
fn a_birth_knows_its_index_its_count_and_its_time() {
    let scene = format!(
        "duration = 1\n{LAYER}emit = {{ burst = 300, every = 0.5 }}\nlife = 0.5\n\
         position = \"=[index, count, birth]\""
    );
    let rows = trace(&scene, &["--frame", "20"]);
    assert_eq!(rows.len(), 300);
    for (index, row) in (0..).zip(rows) {
        assert_eq!((row.x, row.y, row.z), (f64::from(index), 300.0, 0.5));
    }
    for row in trace(&format!("{LAYER}emit.rate = 10\nposition = \"=[index, count]\""), &[]) {
        assert_eq!((row.x, row.y), (row.id as f64, 1.0));
    }
}

#[test]
fn a_look_reads_what_the_trace_shows_whether_or_not_the_layer_is_stepped() {
    for more in
        ["", "force = { type = \"noise\" }\nwrap = \"both\"", "orbit = { radius = 9, speed = 200 }"]
    {
        let scene = format!(
            "fps = 7\nduration = 2\n{LAYER}life = 2\nspeed = 400\ngravity = [0, 90]\n{more}\n\
             draw.size = \"=speed + x / 1000\"\n\
             draw.color = \"=color(progress, abs(velocity.y) / 1000, origin.x / 640)\"\n\
             draw.opacity = \"=(time - age) / 2\""
        );
        for row in trace(&scene, &[]) {
            assert_near(row.size, libm::hypot(row.vx, row.vy) + row.x / 1000.0, 1e-3, &row);
            assert_near(row.r, row.age / 2.0, 1e-6, &row);
            assert_near(row.g, row.vy.abs() / 1000.0, 1e-6, &row);
            assert_near(row.b, 0.5, 1e-6, &row);
            assert_near(row.a, (row.time - row.age) / 2.0, 1e-6, &row);
        }
    }
}

#[test]
fn a_draw_is_uniform_lasts_for_life_and_outlives_edits_to_other_keys() {
    let scene = |more: &str| {
        format!(
            "duration = 0.2\n{LAYER}emit.burst = 2000\nposition = \"=[random(), random(), random(7)]\"\n\
             draw.size = \"=random(7) + 0 * age\"\n{more}"
        )
    };
    let rows = trace(&scene(""), &[]);
    for rows in group(&rows, |row| row.id).values() {
        assert!(rows.iter().all(|row| row.size == rows[0].size && row.size == row.z));
    }
    for part in [|row: &Particle| row.x, |row: &Particle| row.y, |row: &Particle| row.z] {
        let (mean, deviation) = spread(rows.iter().map(part));
        assert!((mean - 0.5).abs() < 0.02 && (deviation - 12_f64.sqrt().recip()).abs() < 0.01);
    }
    let (product, _) = spread(rows.iter().map(|row| row.x * row.y));
    assert!((product - 0.25).abs() < 0.015, "the draws are not independent: {product}");
    let edited = trace(&scene("life = \"=1 + random()\"\ndraw.opacity = \"=random()\""), &[]);
    assert!(rows.iter().zip(&edited).all(|(a, b)| (a.x, a.y, a.z) == (b.x, b.y, b.z)));
    assert_ne!(rows[0].x, trace(&scene(""), &["--seed", "1"])[0].x);
}

#[test]
fn a_child_reads_its_parent_as_it_is_at_the_birth() {
    let scene = format!(
        "duration = 1\n{LAYER}emit.burst = 3\nlife = 0.4\nposition = [0, 0]\n\
         velocity = \"=[100 * (index + 1), 0]\"\ndraw.color = \"=color(progress, 0.2, 0)\"\n\
         [[layer]]\nname = \"c\"\nemit = {{ from = \"p\", count = 2 }}\nposition = \"=[0, parent.index * 10 + index]\"\n\
         draw = {{ size = \"=parent.speed + parent.age\", color = \"inherit\" }}"
    );
    let rows = trace(&scene, &["--layer", "c", "--frame", "20"]);
    assert_eq!(rows.len(), 6);
    for row in rows {
        let parent = row.parent.unwrap() as f64;
        assert_near(row.x, 40.0 * (parent + 1.0), 1e-3, &row);
        assert_near(row.y, 10.0 * parent + (row.id % 2) as f64, 0.0, &row);
        assert_near(row.size, 100.0 * (parent + 1.0) + 0.4, 1e-3, &row);
        assert_near(row.r + row.g, 1.2, 1e-6, &row);
    }
}

#[test]
fn life_and_launch_can_each_follow_from_the_other_but_not_both() {
    let reaches_the_mark = |keys: &str| {
        let scene = format!(
            "{LAYER}emit.burst = 20\nposition = [0, 0]\nangle = 0\n{keys}\n\
             [[layer]]\nname = \"c\"\nemit.from = \"p\"\nlife = 9"
        );
        let ends = trace(&scene, &["--layer", "c", "--frame", "99"]);
        assert_eq!(ends.len(), 20);
        ends.iter().for_each(|row| assert_near(row.x, 120.0, 1e-3, row));
    };
    reaches_the_mark("speed = { min = 50, max = 200 }\nlife = \"=120 / speed\"");
    reaches_the_mark("life = { min = 1, max = 2 }\nspeed = \"=120 / life\"");
    let said = refusal(&format!("{LAYER}life = \"=120 / speed\"\nspeed = \"=120 / life\""));
    assert!(
        said.contains("`life` is not known yet when `speed`") && said.contains("origin"),
        "{said}"
    );
    let said = refusal(&format!("{LAYER}position = \"=velocity\""));
    assert!(
        said.contains("`velocity` is not known yet") && said.contains("scene.toml:3"),
        "{said}"
    );
    let said = refusal(&format!("{LAYER}draw.size_over_life = \"=parent.age\""));
    assert!(said.contains("set `emit.from`"), "{said}");
}

#[test]
fn a_result_is_finite_and_within_its_keys_bounds() {
    let scene = format!(
        "{LAYER}emit.burst = 2\nposition = \"=[1 / index, 1e9 * (index + 1)]\"\n\
         draw = {{ size = \"=-1 - age\", opacity = \"=2 + age\" }}"
    );
    for row in trace(&scene, &[]) {
        assert_eq!((row.x, row.y, row.size, row.a), (row.id as f64, 1e7, 0.0, 1.0));
    }
}

#[test]
fn gravity_and_drag_stay_exact_if_they_read_only_birth_values() {
    let scene = format!(
        "tick_rate = 1\nfps = 7\n{LAYER}emit.burst = 3\nlife = 9\nposition = [0, 0]\n\
         gravity = \"=[0, 100 * index]\"\ndrag = \"=count / 3\""
    );
    for row in trace(&scene, &[]) {
        assert_near(row.y, 100.0 * row.id as f64 * (row.time + libm::expm1(-row.time)), 1e-3, &row);
    }
}

#[test]
fn a_spring_and_a_square_law_drag_follow_their_closed_forms() {
    let one = format!("fps = 7\n{LAYER}emit.burst = 1\nlife = 9\nposition = [100, 0]\n");
    for row in trace(&format!("{one}gravity = \"=-4 * position\""), &[]) {
        assert_near(row.x, 100.0 * libm::cos(2.0 * row.time), 0.02, &row);
    }
    for row in trace(&format!("{one}velocity = [0, 200]\ndrag = \"=speed / 100\""), &[]) {
        assert_near(row.y, 100.0 * libm::log1p(2.0 * row.time), 0.02, &row);
    }
}

#[test]
fn a_wind_of_lorenzs_equations_follows_a_runge_kutta_solution() {
    let slope = |[x, y, z]: [f64; 3]| [10.0 * (y - x), x * (28.0 - z) - y, x * y - 8.0 / 3.0 * z];
    let ahead = |at: [f64; 3], by: [f64; 3], h: f64| [0, 1, 2].map(|axis| at[axis] + by[axis] * h);
    let step = |at: [f64; 3], h: f64| {
        let a = slope(at);
        let b = slope(ahead(at, a, h / 2.0));
        let c = slope(ahead(at, b, h / 2.0));
        let d = slope(ahead(at, c, h));
        ahead(at, [0, 1, 2].map(|i| a[i] + 2.0 * (b[i] + c[i]) + d[i]), h / 6.0)
    };
    let worst = |tick_rate: u32| {
        let scene = format!(
            "fps = 20\nduration = 2\ntick_rate = {tick_rate}\n{LAYER}emit.burst = 1\nlife = 9\nposition = [1, 1, 1]\n\
             force = {{ type = \"wind\", velocity = \"=[10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z]\" }}"
        );
        let (mut wanted, mut worst) = ([1.0; 3], 0.0_f64);
        for row in trace(&scene, &[]) {
            let miss = [row.x - wanted[0], row.y - wanted[1], row.z - wanted[2]];
            worst = worst.max(miss.iter().map(|part| part * part).sum::<f64>().sqrt());
            (0..500).for_each(|_| wanted = step(wanted, 1e-4));
        }
        worst
    };
    // The attractor is 50 across. The error falls with the square of the tick.
    let (coarse, fine) = (worst(240), worst(960));
    assert!(fine < 0.005 && (12.0..20.0).contains(&(coarse / fine)), "{coarse} {fine}");
}

#[test]
fn a_force_as_a_formula_moves_particles_as_its_keys_do() {
    let pairs = [
        (
            "{ type = \"attractor\", strength = 300 }",
            "{ type = \"acceleration\", acceleration = \"=d = center - position; d * 300 / sqrt(dot(d, d) + 1)\" }",
        ),
        (
            "{ type = \"vortex\", speed = 90, radius = 40 }",
            "{ type = \"wind\", velocity = \"=d = position - center; [-d.y, d.x] * 90 / sqrt(dot(d, d) + 1600)\" }",
        ),
    ];
    for (keys, formula) in pairs {
        let [a, b] = [keys, formula].map(|force| {
            let start = "emit.burst = 20\narea = { shape = \"ring\", size = 200 }\nspeed = 30";
            trace(&format!("duration = 0.6\n{LAYER}{start}\nforce = {force}"), &[])
        });
        for (a, b) in a.iter().zip(&b) {
            assert_near(libm::hypot(a.x - b.x, a.y - b.y), 0.0, 0.01, a);
        }
    }
}

#[test]
fn formulas_repeat_with_a_loop() {
    let scene = format!(
        "seamless = true\nduration = 1\n{LAYER}emit.rate = \"=40 + 30 * sin(tau * phase)\"\nlife = \"=0.5 + random()\"\n\
         position = \"=[index, 100 * birth]\"\ndisplace = \"=[0, 0, 9 * loop_noise(index)]\"\n\
         [[layer]]\nname = \"c\"\nemit = {{ from = \"p\", rate = \"=8 * phase\" }}\nlife = 0.3\ndraw.size = \"=index\""
    );
    // Each particle of the last frame that lives on is in the first, one frame older.
    let (last, first) = (trace(&scene, &["--frame", "24"]), trace(&scene, &["--frame", "0"]));
    let older: Vec<_> = first.iter().filter(|row| row.age > 0.041).collect();
    assert!(older.iter().filter(|row| row.layer == "c").count() > 20);
    for row in older {
        let is_it = |before: &Particle| {
            (&before.layer, before.x, before.y, before.size) == (&row.layer, row.x, row.y, row.size)
                && (before.age + 0.04 - row.age).abs() < 1e-5
        };
        assert!(last.iter().any(is_it), "{row:?}");
    }
}

#[test]
fn a_hidden_layer_is_traced_and_gives_birth_but_is_not_drawn() {
    let scene = |keys: &str| {
        format!(
            "canvas = [40, 40]\nduration = 1\n{LAYER}speed = 20\nlife = 0.3\n{keys}\n[[layer]]\nname = \"c\"\nemit.from = \"p\""
        )
    };
    let pixels = |keys: &str| {
        let sandbox = Sandbox::new();
        sandbox.write("scene.toml", scene(keys));
        sandbox.ok(&["render", "scene.toml", "-o", "-"]).stdout
    };
    assert_eq!(trace(&scene("visible = false"), &[]), trace(&scene(""), &[]));
    assert!(pixels("visible = false") == pixels("draw.shape = \"none\""));
    assert!(pixels("visible = false") != pixels(""));
}

#[test]
fn a_parameter_can_be_one_draw_for_the_seed() {
    let scene = format!(
        "params = {{ a = \"=random()\", b = \"=random()\", c = \"=noise(0.5)\" }}\n{LAYER}position = \"=[a, b, c]\"\n\
         draw.size = {{ min = \"=a\", max = \"=a\" }}"
    );
    let mut draws = Vec::new();
    for seed in ["0", "1", "2"] {
        let rows = trace(&scene, &["--seed", seed, "--frame", "9"]);
        let Particle { x, y, z, .. } = rows[0];
        assert!(rows.iter().all(|row| (row.x, row.y, row.z, row.size) == (x, y, z, x)));
        draws.extend([x, y, z]);
    }
    draws.sort_by(f64::total_cmp);
    assert!(draws.is_sorted_by(|a, b| a < b), "{draws:?}");
    assert!(refusal("seed = \"=a\"\nparams.a = \"=random()\"").contains("give `seed` a number"));
}

#[test]
fn each_slot_of_a_pool_has_its_own_index_in_a_loop_too() {
    for top in ["", "seamless = true\n"] {
        let scene = format!(
            "{top}duration = 2\n{LAYER}emit.pool = 12\nlife = {{ min = 0.5, max = 2 }}\nposition = \"=[index % count, 0]\""
        );
        for rows in group(&trace(&scene, &[]), |row| row.frame).values() {
            let mut slots: Vec<_> = rows.iter().map(|row| row.x as u32).collect();
            slots.sort_unstable();
            assert_eq!(slots, Vec::from_iter(0..12));
        }
    }
}

#[test]
fn a_force_sees_no_velocity_in_a_particle_at_rest() {
    let scene = format!(
        "collider.floor = {{ shape = \"plane\", position = [0, 100] }}\n{LAYER}emit.burst = 1\nlife = 9\nposition = [0, 99]\n\
         gravity = [0, 800]\ncollide = {{ with = \"floor\", restitution = 0 }}\nforce = {{ type = \"wind\", velocity = \"=[velocity.y, 0]\" }}"
    );
    let rows = trace(&scene, &["--frames", "25.."]);
    assert!(rows.iter().all(|row| row.x == rows[0].x && row.vx == 0.0), "{:?}", rows[0]);
}

#[test]
fn time_starts_over_in_a_loop_that_is_cross_faded_and_a_life_there_needs_a_bound() {
    let scene = format!("seamless = true\nduration = 1\nprewarm = 2\n{LAYER}emit.max_alive = 9\n");
    for row in trace(&format!("{scene}draw.size = \"=phase\""), &[]) {
        assert_near(row.size, row.time.fract(), 1e-6, &row);
    }
    assert!(refusal(&format!("{scene}life = \"=1 + index\"")).contains("min(…, 5)"));
}

#[test]
fn common_slips_get_their_fixes() {
    let slips = [
        ("draw.size = \"width / 2\"", "a formula starts with `=`"),
        ("draw.color = \"hot\"", "write \"=hot\""),
        ("draw.color = \"=mix(red, hot, age)\"", "written as #f80"),
        ("draw.color = \"=lerp(#000, hot, age)\"", "did you mean `mix`?"),
        ("draw.color = \"=params.hot\"", "its bare name"),
        ("position = [\"=random()\", 0]", "the whole value as one formula"),
        ("speed = 1\npath = \"=sin(x)\"", "use `displace`"),
    ];
    for (keys, fix) in slips {
        let said = refusal(&format!("params.hot = \"#f80\"\n{LAYER}{keys}"));
        assert!(said.contains(fix), "{said}");
    }
    let said = Sandbox::new().fails(&["check", "snow", "--set", "amount=2"]);
    assert!(said.contains("`params.amount`"), "{said}");
}
