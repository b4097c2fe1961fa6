//! Pictures held to their geometry: ribbons, perspective, squeezed sprites and bloom that tiles.

use crate::support::{Sandbox, group, trace};
use sparkreel::{Frame, Scene};
use std::f64::consts::TAU;

type Point = [f64; 2];

fn render(scene: &str, frame: u32) -> Frame {
    Scene::parse("s", scene).unwrap().frame(frame).unwrap()
}

/// Each pixel's centre and colour.
fn pixels(frame: &Frame) -> impl Iterator<Item = (Point, [u8; 4])> {
    let width = frame.width();
    let centre = move |index: u32| [index % width, index / width].map(|at| f64::from(at) + 0.5);
    (0..).map(centre).zip(frame.rgba().as_chunks().0.iter().copied())
}

fn one(top: &str, keys: &str) -> String {
    format!("blend_space = 'srgb'\n{top}\n[[layer]]\nname = 'p'\nemit.burst = 1\nlife = 9\n{keys}")
}

/// Checks the ribbon over the second before frame 50 against `path`, a function of time.
#[track_caller]
fn ribbon_follows(top: &str, keys: &str, path: impl Fn(f64) -> Point) {
    let draw =
        "draw.shape = 'ribbon'\ndraw.size = 4\ndraw.duration = 1\ndraw.taper = 0\ndraw.fade = 0";
    let frame = render(&one(&format!("canvas = [96, 96]\n{top}"), &format!("{keys}\n{draw}")), 50);
    let points: Vec<_> = (0..=3000).map(|step| path(1.0 + f64::from(step) / 3000.0)).collect();
    let mut lit = 0;
    for ([x, y], [red, ..]) in pixels(&frame) {
        let squares = points.iter().map(|[px, py]| (px - x) * (px - x) + (py - y) * (py - y));
        let cover = (2.5 - squares.fold(f64::MAX, f64::min).sqrt()).clamp(0.0, 1.0);
        // Coverage changes by 1 for each pixel that the edge moves.
        assert!((f64::from(red) / 255.0 - cover).abs() <= 0.51, "{keys}: {red} at {x}, {y}");
        lit += u32::from(red == 255);
    }
    assert!(lit > 50, "{keys}");
}

#[test]
fn a_ribbon_stays_within_half_a_pixel_of_a_curve() {
    let circle = |turns: f64| {
        move |time: f64| {
            let (sin, cos) = libm::sincos(TAU * turns * time);
            [48.0 + 40.0 * cos, 48.0 + 40.0 * sin]
        }
    };
    // At 32 turns a second, every even piece begins and ends at the same point.
    for turns in [0.75_f64, 2.0, 32.0] {
        let orbit = format!("orbit = {{ radius = 40, angle = 0, speed = {} }}", 360.0 * turns);
        ribbon_follows("", &orbit, circle(turns.min(1.0)));
    }
    let small = "orbit = { radius = 0.5, angle = 0, speed = 720 }";
    ribbon_follows(
        "camera.zoom = 80",
        &format!("{small}\ndraw.size_over_life = [0.0125, 0.0125]"),
        circle(2.0),
    );
    let wave = "position = [-80, 48]\nvelocity = [85, 0]\npath = '9 * sin(x / 4)'";
    ribbon_follows("", wave, |time| {
        [85.0 * time - 80.0, 48.0 + 9.0 * libm::sin(85.0 * time / 4.0)]
    });
}

#[test]
fn a_ribbon_turns_where_its_particle_bounces_at_any_tick_rate() {
    let walls = "collider.floor = { shape = 'plane', position = [0, 90] }\n\
                 collider.roof = { shape = 'plane', position = [0, 10], normal = [0, 1] }";
    let keys = "position = [-75, 10.5]\nvelocity = [82, 430]\n\
                collide = { with = ['floor', 'roof'], restitution = 1 }";
    for rate in [3, 30, 120, 1000] {
        ribbon_follows(&format!("tick_rate = {rate}\n{walls}"), keys, |time| {
            [82.0 * time - 75.0, 90.0 - ((0.5 + 430.0 * time) % 160.0 - 80.0).abs()]
        });
    }
}

#[test]
fn ribbons_among_forces_bounces_and_deaths_keep_to_their_traces() {
    for seed in 0..4 {
        let scene = format!(
            "canvas = [96, 96]\nblend_space = 'srgb'\nfps = 1000\nduration = 0.801\n\
             seed = {seed}\ntick_rate = {}\n\
             collider.floor = {{ shape = 'plane', position = [0, 90] }}\n\
             collider.peg = {{ shape = 'circle', position = [48, 60], size = 30 }}\n\
             [[layer]]\nname = 'p'\nemit.rate = 25\nlife = {{ min = 0.05, max = 0.7 }}\n\
             position = [48, 20]\nspeed = 120\ngravity = [0, 900]\n\
             force = {{ type = 'noise', speed = 150, size = 20 }}\n\
             collide = {{ with = ['floor', 'peg'], restitution = 0.8 }}\n\
             draw = {{ shape = 'ribbon', size = 4, duration = 0.5, taper = 0, fade = 0 }}",
            [120, 15][seed % 2]
        );
        let rows = trace(&scene, &["--frames", "300..801"]);
        let paths = group(&rows, |row| row.id).into_values();
        let drawn: Vec<_> = paths.filter(|path| path[path.len() - 1].frame == 800).collect();
        // One that was born in this very frame has no ribbon yet.
        let points: Vec<_> = drawn.iter().filter(|path| path.len() > 1).flatten().collect();
        assert!(points.len() > 500, "seed {seed}");
        for ([x, y], [red, ..]) in pixels(&render(&scene, 800)) {
            let squares = points.iter().map(|at| (at.x - x) * (at.x - x) + (at.y - y) * (at.y - y));
            let distance = squares.fold(f64::MAX, f64::min).sqrt();
            // The traced points are themselves up to half a pixel apart.
            let is_right = (distance > 1.0 || red == 255) && (distance < 3.1 || red == 0);
            assert!(is_right, "seed {seed}: {red} at {x}, {y}, which is {distance} from a path");
        }
    }
}

#[test]
fn a_ribbon_longer_than_a_canvas_that_wraps_goes_round_it() {
    let draw = "draw = { shape = 'ribbon', size = 2, duration = 1, taper = 0, fade = 0 }";
    for stepped in ["", "max_speed = 9999"] {
        let keys =
            format!("position = [0, 0]\nvelocity = [160, 40]\nwrap = 'x'\n{stepped}\n{draw}");
        let frame = render(&one("canvas = [32, 48]", &keys), 25);
        let lit = pixels(&frame).filter(|&([x, _], [red, ..])| x == 17.5 && red == 255);
        let rows: Vec<_> = lit.map(|([_, y], _)| y).collect();
        assert_eq!(rows, [4.5, 12.5, 20.5, 28.5, 36.5], "{stepped}");
    }
}

#[test]
fn a_ribbon_of_many_points_shows_each_lap_of_a_canvas_that_wraps_and_nothing_between() {
    let keys = "wrap = 'both'\norbit = { radius = 60, angle = 0, speed = 1440 }\n\
                draw = { shape = 'ribbon', size = 3, duration = 1, taper = 0, fade = 0 }";
    for ([x, y], [red, ..]) in pixels(&render(&one("canvas = [48, 32]", keys), 25)) {
        let from_circle = |lap: i32| {
            let [across, down] = [lap % 7 - 3, lap / 7 - 3].map(f64::from);
            (libm::hypot(x - 24.0 + 48.0 * across, y - 16.0 + 32.0 * down) - 60.0).abs()
        };
        let distance = (0..49).map(from_circle).fold(f64::MAX, f64::min);
        let is_right = (distance > 0.5 || red == 255) && (distance < 2.5 || red == 0);
        assert!(is_right, "{red} at {x}, {y}, which is {distance} from a lap");
    }
}

#[test]
fn what_passes_the_camera_is_drawn_between_the_places_where_its_ends_are_seen() {
    let top = "canvas = [128, 9]\ncamera.distance = 100";
    let lit = |keys: &str, frame| {
        let frame = render(&one(top, keys), frame);
        let lit = pixels(&frame).filter(|&([_, y], [red, ..])| y == 4.5 && red > 0);
        let xs: Vec<_> = lit.map(|([x, _], _)| x - 64.0).collect();
        [xs[0] - 0.5, xs[xs.len() - 1] + 0.5]
    };
    let is_near = |seen: Point, right: Point| {
        assert!(seen.iter().zip(right).all(|(a, b)| (a - b).abs() <= 2.0), "{seen:?}, {right:?}");
    };
    // 5 to the right, from 50 ahead to 10 ahead: seen from 10 to 50 to the right.
    let motion = "velocity = [0, 0, -1000]\nposition = [69, 4.5, ";
    is_near(
        lit(&format!("{motion}-90]\ndraw = {{ shape = 'streak', size = 0.2 }}"), 0),
        [10.0, 50.0],
    );
    let square = "draw = { shape = 'square', size = 0.3, stretch = 0.04 }";
    is_near(lit(&format!("{motion}-70]\n{square}"), 0), [10.0, 50.0]);
    // A ribbon whose head is behind the camera runs off the canvas.
    let ribbon = "draw = { shape = 'ribbon', size = 0.4, duration = 1, taper = 0, fade = 0 }";
    is_near(lit(&format!("{motion}-50]\n{ribbon}"), 24), [10.0, 64.0]);
}

#[test]
fn a_tile_map_is_a_plane_in_perspective_with_no_cracks_or_overlaps() {
    let rows = ["abababab", "babababa"].repeat(2);
    for (yaw, pitch, distance) in
        [(25, 10, 400), (-60, 35, 90), (0, 50, 60), (140, -20, 200), (75, 5, 25)]
    {
        let scene = format!(
            "canvas = [160, 96]\nblend_space = 'srgb'\n\
             camera = {{ yaw = {yaw}, pitch = {pitch}, distance = {distance} }}\n\
             collider.m = {{ shape = 'tiles', position = [16, 16], tile_size = 16, rows = {rows:?} }}\n\
             [[layer]]\nname = 't'\ntype = 'tiles'\ncollider = 'm'\n\
             legend = {{ a.color = '#ff000080', b.color = '#0000ff80' }}"
        );
        let [(sy, cy), (sp, cp)] =
            [yaw, pitch].map(|angle| libm::sincos(f64::from(angle).to_radians()));
        let (right, down, ahead) =
            ([cy, 0.0, sy], [sp * sy, cp, -sp * cy], [-sy * cp, sp, cy * cp]);
        let (distance, mut inside) = (f64::from(distance), 0);
        for ([x, y], color) in pixels(&render(&scene, 0)) {
            // Where the ray through the pixel meets z = 0, in tiles.
            let ray = [0, 1, 2]
                .map(|i| right[i] * (x - 80.0) + down[i] * (y - 48.0) + ahead[i] * distance);
            let along = ahead[2] * distance / ray[2];
            let [u, v] = [(0, 4.0), (1, 2.0)]
                .map(|(i, middle)| middle + (ray[i] * along - ahead[i] * distance) / 16.0);
            let is_on_map = along > 0.02 && (0.0..8.0).contains(&u) && (0.0..4.0).contains(&v);
            let right = match (u.floor() + v.floor()) % 2.0 {
                _ if !is_on_map => [0, 0, 0, 255],
                0.0 => [128, 0, 0, 255],
                _ => [0, 0, 128, 255],
            };
            let is_on_edge = [u, v].iter().any(|at| (at - at.round()).abs() < 1e-3);
            assert!(color == right || is_on_edge, "yaw {yaw}: {color:?} at {x}, {y}");
            inside += u32::from(is_on_map);
        }
        assert!(inside > 1000, "yaw {yaw}");
    }
}

#[test]
fn a_squeezed_sprite_stays_sharp_along_its_other_side() {
    let sandbox = Sandbox::new();
    let stripes = [[[255; 4], [0; 4]], [[255; 4], [0, 0, 0, 255]]];
    for (colors, is_wide) in
        stripes.into_iter().flat_map(|colors| [(colors, true), (colors, false)])
    {
        // Stripes of one texel along the long side, and finer ones across it that must not alias.
        let texel = |x: u32, y: u32| image::Rgba(colors[((x | y) % 2) as usize]);
        image::RgbaImage::from_fn(40, 40, texel).save(sandbox.path("a.png")).unwrap();
        let size = if is_wide { "size = 40, aspect = 0.1" } else { "size = 4, aspect = 10" };
        let draw = format!("draw = {{ shape = 'sprite', image = 'a.png', {size} }}");
        let frame = Scene::load(sandbox.write("s.toml", one("canvas = [40, 40]", &draw)));
        let frame = frame.unwrap().frame(0).unwrap();
        for ([x, y], [red, ..]) in pixels(&frame) {
            let (along, across) = if is_wide { (x, y) } else { (y, x) };
            let right = if (18.0..22.0).contains(&across) && along % 2.0 < 1.0 { 128 } else { 0 };
            assert!(red.abs_diff(right) <= 10, "{red} at {x}, {y}");
        }
    }
}

#[test]
fn bloom_crosses_the_edges_when_every_layer_wraps() {
    let scene = |[width, height]: [u32; 2], [x, y]: [u32; 2], wrap: &str, more: &str| {
        let top =
            format!("canvas = [{width}, {height}]\npost.bloom = {{ radius = 20, strength = 1 }}");
        let draw = "draw = { size = 10, intensity = 6 }";
        render(&one(&top, &format!("position = [{x}, {y}]\nwrap = '{wrap}'\n{draw}\n{more}")), 0)
    };
    let red = |frame: &Frame, x: u32, y: u32| {
        frame.rgba()[4 * (y % frame.height() * frame.width() + x % frame.width()) as usize]
    };
    // Moving the light round the torus moves the whole picture with it.
    for size @ [width, height] in [[192, 128], [150, 90], [131, 77]] {
        let [middle, corner] = [[width / 2, height / 2], [7, 3]];
        let (plain, moved) = (scene(size, middle, "both", ""), scene(size, corner, "both", ""));
        let gaps = (0..width * height).map(|at| {
            let (x, y) = (at % width, at / width);
            let shifted = red(&moved, x + width + 7 - middle[0], y + height + 3 - middle[1]);
            red(&plain, x, y).abs_diff(shifted)
        });
        let worst = gaps.max().unwrap();
        // Along an odd side, what crosses the edge lands a pixel further on.
        let most = if width % 2 == 0 { 16 } else { 32 };
        assert!(worst <= most && red(&moved, width - 3, 3) > 60, "{size:?}: {worst}");
    }
    let across = scene([192, 128], [7, 7], "x", "");
    assert!(red(&across, 189, 7) > 60 && red(&across, 7, 125) == 0);
    let mixed = scene([192, 128], [7, 7], "both", "[[layer]]\nname = 'q'\nemit.burst = 1");
    assert_eq!(red(&mixed, 189, 7), 0);
}
