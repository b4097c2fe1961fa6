//! Colliders that move, turn, hold particles in, or are polygons and pictures.

use crate::support::{Particle, Sandbox, group, trace};

/// Where a point is in the frame of something at `centre` that is turned by `degrees`.
fn seen(row: &Particle, centre: [f64; 2], degrees: f64) -> [f64; 2] {
    let (sin, cos) = libm::sincos(degrees.to_radians());
    let (x, y) = (row.x - centre[0], row.y - centre[1]);
    [x * cos + y * sin, y * cos - x * sin]
}

fn is_within(corners: &[[f64; 2]], [x, y]: [f64; 2]) -> bool {
    let sides = corners.iter().zip(corners.iter().cycle().skip(1));
    let cut = sides.filter(|(a, b)| {
        (a[1] > y) != (b[1] > y) && x < a[0] + (y - a[1]) / (b[1] - a[1]) * (b[0] - a[0])
    });
    cut.count() % 2 == 1
}

#[test]
fn a_wall_sends_a_particle_off_at_its_own_speed_times_one_plus_the_restitution() {
    let shapes = [
        ("shape = 'plane'\nnormal = [1, 0]", 0.0),
        ("shape = 'box'\nsize = [20, 90]", 10.0),
        ("shape = 'box'\nsize = [90, 20]\nrotation = 90", 10.0),
        ("shape = 'circle'\nsize = 30", 15.0),
        ("shape = 'polygon'\npoints = [[5, -9], [-20, 0], [5, 9]]", 5.0),
        ("shape = 'tiles'\nrows = ['x']\nrotation = 0\ntile_size = 8", 8.0),
    ];
    let stops = "keyframes = [{ time = 0, value = [0, 50] }, { time = 2, value = [400, 50] }]";
    let ways = ["'=[200 * time, 50]'", &format!("{{ {stops} }}"), "{ track = 't' }"];
    for (case, (shape, front)) in shapes.into_iter().enumerate() {
        for (restitution, tick_rate) in [(0.0, 120), (0.5, 7), (1.0, 120)] {
            let scene = format!(
                "duration = 2\ntick_rate = {tick_rate}\ntrack.t.{stops}\n\
                 [collider.wall]\n{shape}\nposition = {}\n\
                 [[layer]]\nname = 'p'\nemit.burst = 1\nlife = 9\nposition = [101, 50]\nspeed = 0\n\
                 collide = {{ with = 'wall', restitution = {restitution}, radius = 2 }}",
                ways[case % 3]
            );
            let (met, speed) = ((99.0 - front) / 200.0, 200.0 * (1.0 + restitution));
            for row in trace(&scene, &[]) {
                let x = 101.0 + speed * (row.time - met).max(0.0);
                assert!((row.x - x).abs() < 0.1 && (row.y - 50.0).abs() < 0.1, "{row:?}\n{scene}");
                assert!(row.time < met + 0.01 || (row.vx - speed).abs() < 0.1, "{row:?}\n{scene}");
            }
        }
    }
}

#[test]
fn a_bead_on_a_turning_rod_slides_out_as_the_hyperbolic_cosine() {
    let scene = "duration = 1\ntick_rate = 480\n\
        collider.rod = { shape = 'plane', position = [0, 0], normal = [0, 1], rotation = '=degrees(2 * time)' }\n\
        [[layer]]\nname = 'p'\nemit.burst = 1\nlife = 9\nposition = [50, 0.02]\nspeed = 0\n\
        collide = { with = 'rod', restitution = 0 }";
    for row in trace(scene, &[]) {
        let [along, off] = seen(&row, [0.0; 2], (2.0 * row.time).to_degrees());
        assert!((along / (50.0 * libm::cosh(2.0 * row.time)) - 1.0).abs() < 0.01, "{row:?}");
        assert!((0.0..0.1).contains(&off), "{off}");
    }
}

#[test]
fn friction_brings_a_particle_up_to_the_speed_of_a_belt_and_is_no_impact() {
    let scene = "duration = 2\ncollider.belt = { shape = 'plane', position = '=[100 * time, 100]' }\n\
        [[layer]]\nname = 'p'\nemit.burst = 1\nlife = 9\nposition = [0, 99.98]\nspeed = 0\n\
        gravity = [0, 500]\ncollide = { with = 'belt', friction = 0.2 }\n\
        [[layer]]\nname = 'spark'\nemit = { from = 'p', on = 'collision' }";
    for row in trace(scene, &[]) {
        assert_eq!(row.layer, "p");
        assert!((row.vx - (100.0 * row.time).min(100.0)).abs() < 1.5, "{row:?}");
    }
}

#[test]
fn nothing_leaves_a_container_however_fast_it_or_they_move() {
    let spike = |n: i32| {
        let (sin, cos) = libm::sincos(f64::from(n) * std::f64::consts::PI / 7.0);
        [cos, sin].map(|part| (part * [150.0, 40.0][n as usize % 2]).round())
    };
    let star: Vec<_> = (0..14).map(spike).collect();
    let square = vec![[-60.0, -40.0], [60.0, -40.0], [60.0, 40.0], [-60.0, 40.0]];
    let shapes = [
        (format!("shape = 'polygon'\npoints = {star:?}"), star),
        ("shape = 'box'\nsize = [120, 80]".into(), square),
        ("shape = 'circle'\nsize = 100".into(), vec![]),
    ];
    for (shape, corners) in shapes {
        for (speed, restitution, pace) in [(100_000, 1.0, 0.0), (3000, 0.7, 900.0), (50, 0.0, 90.0)]
        {
            let scene = format!(
                "duration = 1.6\n[collider.jar]\n{shape}\ncontainer = true\n\
                 position = '=[300 + {pace} * time, 200]'\nrotation = '={pace} * time'\n\
                 [[layer]]\nname = 'p'\nemit.burst = 60\nlife = 9\nposition = [300, 200]\n\
                 speed = {speed}\ngravity = [0, 900]\ndrag = 0.3\n\
                 collide = {{ with = 'jar', restitution = {restitution}, friction = 0.1, radius = 0.5 }}"
            );
            for row in trace(&scene, &["--fps=30"]) {
                let at = seen(&row, [300.0 + pace * row.time, 200.0], pace * row.time);
                let is_in_circle = corners.is_empty() && libm::hypot(at[0], at[1]) < 50.0;
                assert!(is_in_circle || is_within(&corners, at), "{row:?}\n{scene}");
            }
        }
    }
}

#[test]
fn nothing_passes_a_sliver_from_either_side_and_what_is_born_in_a_polygon_leaves_it() {
    let scene = |points: &str, x: i32, angle: i32| {
        format!(
            "duration = 1\ncollider.it = {{ shape = 'polygon', points = {points} }}\n\
             [[layer]]\nname = 'p'\nemit.burst = 99\nlife = 9\nposition = [{x}, 0]\n\
             speed = {{ min = 200, max = 1e5 }}\nangle = {{ min = {}, max = {} }}\ncollide.with = 'it'",
            angle - 40,
            angle + 40
        )
    };
    let sliver = "[[0, -200], [0.1, 0], [0, 200]]";
    assert!(trace(&scene(sliver, -50, 0), &[]).iter().all(|row| row.x < 0.0));
    assert!(trace(&scene(sliver, 50, 180), &[]).iter().all(|row| row.x > 0.0));
    let last = trace(&scene("[[-9, -9], [30, 0], [-9, 9]]", 0, 0), &["--frame=24"]);
    assert!(last.iter().all(|row| row.x > 100.0));
}

#[test]
fn what_sticks_to_a_collider_rides_with_it() {
    let scene = "duration = 3\n[collider.wheel]\nshape = 'box'\nsize = [100, 60]\n\
        position = '=[200 + 20 * time, 200]'\nrotation = '=70 * time'\n\
        [[layer]]\nname = 'p'\nemit.burst = 20\nlife = 9\nposition = [205, 100]\nspeed = 400\n\
        angle = { min = 80, max = 100 }\ncollide = { with = 'wheel', response = 'stop' }";
    let rows = trace(scene, &["--fps=23"]);
    for rows in group(&rows, |row| row.id).values() {
        let place = |row: &Particle| seen(row, [200.0 + 20.0 * row.time, 200.0], 70.0 * row.time);
        let first = place(rows[8]);
        assert!((first[1] + 30.02).abs() < 0.02, "{first:?}");
        for at in rows[8..].iter().map(|row| place(row)) {
            assert!(libm::hypot(at[0] - first[0], at[1] - first[1]) < 0.02, "{at:?} {first:?}");
        }
    }
}

#[test]
fn a_jump_and_the_end_of_a_loop_fling_nothing() {
    let gate = "collider.it = { shape = 'box', size = [10, 99], position.keyframes = [\
        { time = 0, value = [0, 0] }, { time = 0.503, value = [200, 0], ease = 'step' }] }";
    let wheel = "seamless = true\ncollider.it = { shape = 'circle', size = 100, \
        position = [100, 50.02], rotation = '=3.6 * phase' }";
    for (collider, most) in [(gate, 0.0), (wheel, 4.0)] {
        let scene = format!(
            "duration = 1\n{collider}\n[[layer]]\nname = 'p'\nemit.rate = 4\nlife = 1\n\
             position = [100, 0]\nspeed = 0\ngravity = [0, 40]\ncollide = {{ with = 'it', friction = 9 }}"
        );
        assert!(trace(&scene, &[]).iter().all(|row| row.vx.abs() <= most), "{scene}");
    }
}

#[test]
fn particles_land_on_the_edge_of_an_image_at_its_size() {
    let disc = image::RgbaImage::from_fn(64, 64, |x, y| {
        let radius = libm::hypot(f64::from(x) - 31.5, f64::from(y) - 31.5);
        image::Rgba([9, 9, 9, ((24.5 - radius).clamp(0.0, 1.0) * 255.0) as u8])
    });
    let sandbox = Sandbox::new();
    disc.save(sandbox.path("disc.png")).unwrap();
    for (container, area) in [(false, "{ shape = 'ring', size = 300 }"), (true, "{}")] {
        let scene = format!(
            "collider.it = {{ shape = 'image', image = 'disc.png', size = 128, container = {container} }}\n\
             [[layer]]\nname = 'p'\nemit.burst = 200\nlife = 9\narea = {area}\n\
             velocity = '=if({}, 99 * heading(360 * random()), center - position)'\n\
             collide = {{ with = 'it', response = 'stop' }}",
            u8::from(container)
        );
        sandbox.write("s.toml", scene);
        for row in sandbox.trace(&["s.toml", "--frame=50"]) {
            assert!((libm::hypot(row.x - 320.0, row.y - 240.0) - 48.0).abs() < 0.4, "{row:?}");
        }
    }
}

#[test]
fn a_path_of_two_arcs_stops_particles_on_a_circle() {
    let scene = "collider.it = { shape = 'path', path = 'M0 5 A5 5 0 0 0 10 5 A5 5 0 0 0 0 5', size = 96 }\n\
        [[layer]]\nname = 'p'\nemit.burst = 200\nlife = 9\narea = { shape = 'ring', size = 300 }\n\
        velocity = '=center - position'\ncollide = { with = 'it', response = 'stop' }";
    for row in trace(scene, &["--frame=50"]) {
        assert!((libm::hypot(row.x - 320.0, row.y - 240.0) - 48.0).abs() < 0.2, "{row:?}");
    }
}

#[test]
fn particles_land_on_a_text_at_its_fonts_cap_height() {
    // Noto Sans's capitals are 714 units high, of 1,000.
    let scene = "collider.it = { shape = 'text', text = 'H', font_size = 200 }\n\
        [[layer]]\nname = 'p'\nemit.burst = 2\nlife = 9\nposition = '=[280, 480 * index]'\n\
        velocity = '=[0, 300 - 600 * index]'\ncollide = { with = 'it', response = 'stop' }";
    let [top, bottom] = &trace(scene, &["--frame=50"])[..] else { panic!("two particles") };
    assert!((bottom.y - top.y - 142.8).abs() < 0.3, "{top:?} {bottom:?}");
}

#[test]
fn a_text_that_is_a_container_holds_particles_where_the_same_text_is_drawn() {
    let text = "shape = 'text', text = 'Rag', font_size = 60, size = 300";
    let sandbox = Sandbox::new();
    let scene = format!(
        "collider.it = {{ {text}, container = true }}\n\
         [[layer]]\nname = 'word'\ntype = 'single'\ndraw = {{ {text} }}\n\
         [[layer]]\nname = 'p'\nemit.burst = 300\nlife = 9\narea = {{ {text} }}\nspeed = 300\n\
         collide = {{ with = 'it', restitution = 1 }}\nvisible = false"
    );
    sandbox.write("s.toml", scene);
    let pixels = sandbox.ok(&["render", "s.toml", "--frame=50", "-o", "-"]).stdout;
    let mut rows = sandbox.trace(&["s.toml", "--frame=50"]);
    rows.retain(|row| row.layer == "p");
    let is_inked = |row: &&Particle| pixels[4 * (640 * row.y as usize + row.x as usize)] > 0;
    // One that is born on the very edge may be outside.
    assert!(rows.iter().filter(is_inked).count() > 295);
}

#[test]
fn a_tile_map_is_drawn_where_it_has_moved_to() {
    let sandbox = Sandbox::new();
    let frame = |position: &str| {
        let scene = format!(
            "canvas = [40, 20]\ncollider.map = {{ shape = 'tiles', rows = ['x'], position = {position} }}\n\
             [[layer]]\nname = 'map'\ntype = 'tiles'\ncollider = 'map'"
        );
        sandbox.write("s.toml", scene);
        sandbox.ok(&["render", "s.toml", "--frame=25", "-o", "s.png"]);
        image::open(sandbox.path("s.png")).unwrap()
    };
    assert_eq!(frame("'=[12 * time, 2]'"), frame("[12, 2]"));
    assert_ne!(frame("[0, 2]"), frame("[12, 2]"));
}

#[test]
fn a_collider_that_cannot_be_is_refused_with_the_way_out() {
    let sandbox = Sandbox::new();
    image::RgbaImage::new(4, 4).save(sandbox.path("clear.png")).unwrap();
    let tiles = "shape = 'tiles'\nrows = ['x']\nrotation = 9\n[[layer]]\nname = 't'\ntype = 'tiles'\ncollider = 'c'";
    for (keys, words) in [
        ("shape = 'polygon'\npoints = [[0, 0], [9, 9]]", "needs 3 to 10000"),
        ("shape = 'polygon'\npoints = [[0, 0], [9, 9], [4, 4]]", "enclose nothing"),
        ("shape = 'polygon'\npoints = [[0, 0], [8, 8], [8, 0], [0, 8]]", "cross at [4, 4]"),
        ("shape = 'plane'\ncontainer = true", "turn its `normal`"),
        ("shape = 'box'\nsize = [9, 9, 9]\ncontainer = true", "endlessly deep"),
        ("shape = 'image'\nimage = 'clear.png'", "no opaque pixels"),
        ("shape = 'text'\ntext = ' '", "this text has no opaque pixels"),
        ("shape = 'circle'\nsize = 9\nposition = '=[age, 0]'", "age"),
        (
            "shape = 'circle'\nsize = 9\nposition = '=[time, 0]'\n[fluid.f]\nobstacles = 'c'",
            "still",
        ),
        (tiles, "drawn upright"),
    ] {
        sandbox.write("s.toml", format!("[collider.c]\n{keys}"));
        let message = sandbox.fails(&["check", "s.toml"]);
        assert!(message.contains(words) && message.contains("s.toml"), "{message}");
    }
}
