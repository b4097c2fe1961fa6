//! Gas as it is drawn: its keys, its place among other layers, and its passes.

use crate::{
    passes::{Sheet, rebuilding_gain},
    support::Sandbox,
};
use sparkreel::{Frame, Renderer, Scene};

/// A puff that is fed for a moment, about the middle of the canvas.
const PUFF: &str = r#"
canvas = [96, 96]
duration = 1.2
fps = 30

[gas.air]
cells = 32
buoyancy = [0, -40]

[[layer]]
name = "source"
emit.burst = 12
life = 0.15
area = { shape = "sphere", size = 16 }
speed = 60
feed = { gas = "air", size = 18, fuel = 0.3, heat = 1, smoke = 1 }
visible = false

[[layer]]
name = "cloud"
type = "volume"
gas = "air"
"#;

const SMOKE: (&str, &str) = ("layer.cloud.intensity", "0");
const CLEAR: (&str, &str) = ("background", "transparent");

fn scene(more: &str, keys: &[(&str, &str)]) -> Scene {
    let mut scene = Scene::parse("puff", &format!("{PUFF}{more}")).unwrap();
    scene.set_all(keys.iter().copied()).unwrap();
    scene
}

fn draw(more: &str, keys: &[(&str, &str)]) -> Frame {
    scene(more, keys).frame(8).unwrap()
}

fn pixels(frame: &Frame) -> &[[u8; 4]] {
    frame.rgba().as_chunks().0
}

fn sums(frame: &Frame) -> [f64; 4] {
    [0, 1, 2, 3].map(|channel| pixels(frame).iter().map(|pixel| f64::from(pixel[channel])).sum())
}

/// The centre of a channel's weight, in pixels.
fn centre(frame: &Frame, channel: usize) -> [f64; 2] {
    let width = frame.width() as usize;
    [|at, width| at % width, |at, width| at / width].map(|part: fn(usize, usize) -> usize| {
        let weighted = |(at, pixel): (usize, &[u8; 4])| {
            (part(at, width) as f64 + 0.5) * f64::from(pixel[channel])
        };
        pixels(frame).iter().enumerate().map(weighted).sum::<f64>() / sums(frame)[channel]
    })
}

fn farthest(a: &Frame, b: &Frame) -> u8 {
    a.rgba().iter().zip(b.rgba()).map(|(a, b)| a.abs_diff(*b)).max().unwrap()
}

fn linear(level: u8) -> f64 {
    let coded = f64::from(level) / 255.0;
    if coded <= 0.04045 { coded / 12.92 } else { libm::pow((coded + 0.055) / 1.055, 2.4) }
}

/// A small red square at this offset from the middle.
fn dot(offset: [i32; 3]) -> String {
    let [x, y, z] = [48 + offset[0], 48 + offset[1], offset[2]];
    let look = "draw = { shape = 'square', size = 4, color = 'red' }";
    format!("[[layer]]\nname = 'dot'\nemit.burst = 1\nposition = [{x}, {y}, {z}]\n{look}\n")
}

fn shows_red(frame: &Frame) -> bool {
    pixels(frame).iter().any(|&[red, green, ..]| red > green.saturating_add(60))
}

#[test]
fn fire_has_its_colour_and_at_no_intensity_there_is_only_smoke() {
    let [red, green, blue, _] = sums(&draw("", &[]));
    assert!(red > 1.3 * green && green > 1.5 * blue, "{red} {green} {blue}");
    for (fire, strongest) in [("'#2080ff'", 2), ("'#40ff30'", 1), ("['navy', 'blue', '#44f']", 2)] {
        let sums = sums(&draw("", &[("layer.cloud.fire", fire)]));
        assert!((0..3).all(|other| other == strongest || sums[strongest] > 1.2 * sums[other]));
    }
    let white = [("layer.cloud.sun.color", "white"), ("layer.cloud.sky", "gray")];
    let grey = draw("", &[&[SMOKE], &white[..]].concat());
    assert!(sums(&grey)[0] > 0.0 && pixels(&grey).iter().all(|p| p[0] == p[1] && p[1] == p[2]));
}

#[test]
fn smoke_is_bright_on_the_side_of_the_sun() {
    let lit = |angle| {
        let sun = [("layer.cloud.sun.angle", angle), ("layer.cloud.sun.elevation", "0")];
        centre(&draw("", &[&[SMOKE, ("layer.cloud.sky", "black")], &sun[..]].concat()), 0)
    };
    let ([right, _], [left, _], [_, down], [_, up]) = (lit("0"), lit("180"), lit("90"), lit("-90"));
    assert!(right > left + 6.0 && down > up + 6.0, "{left} {right} {up} {down}");
}

#[test]
fn thin_smoke_on_a_clear_background_has_its_own_colour_and_so_no_rim() {
    let front = ("layer.cloud.sun", "{ elevation = 90, color = 'white' }");
    let look = [
        ("layer.cloud.smoke", "#a06030"),
        ("layer.cloud.sky", "black"),
        ("layer.cloud.detail", "0"),
    ];
    let frame = draw("", &[&[SMOKE, CLEAR, front, ("blend_space", "srgb")], &look[..]].concat());
    let rim: Vec<_> = pixels(&frame).iter().filter(|pixel| (8..48).contains(&pixel[3])).collect();
    assert!(rim.len() > 50);
    for pixel in rim {
        // It shades itself a little, and a colour may move by half a level as it looks on black.
        let rounding = 127.5 / f64::from(pixel[3]);
        for (own, &seen) in [160.0, 96.0, 48.0].into_iter().zip(pixel) {
            assert!((0.8 * own..own + rounding).contains(&f64::from(seen)), "{pixel:?}");
        }
    }
}

#[test]
fn smoke_hides_what_is_in_and_behind_it_and_flat_layers_keep_their_order() {
    let camera = ("camera.distance", "400");
    for (z, is_seen) in [(-44, true), (2, false), (44, false)] {
        assert_eq!(shows_red(&draw(&dot([0, 0, z]), &[SMOKE])), is_seen, "{z}");
        assert_eq!(shows_red(&draw(&dot([0, 0, z]), &[SMOKE, camera])), is_seen, "{z}");
        let behind = [SMOKE, camera, ("camera.yaw", "180")];
        assert_eq!(shows_red(&draw(&dot([0, 0, -z]), &behind)), is_seen, "{z}");
    }
    assert!(shows_red(&draw(&dot([0, 0, 0]), &[SMOKE])));
    assert!(!shows_red(&draw(&dot([0, 0, 0]), &[SMOKE, camera])));
    assert!(shows_red(&draw(&dot([44, 44, 44]), &[SMOKE])));
}

#[test]
fn a_volume_looks_the_same_however_particles_cut_it() {
    let unseen = "[[layer]]\nname = 'dust'\nemit.burst = 500\narea = { shape = 'sphere', size = 90 }\n\
                  draw = { color = 'black', blend = 'add' }\n";
    for space in ["linear", "srgb"] {
        let keys = [("blend_space", space), ("layer.cloud.density", "0.2"), ("background", "gray")];
        assert!(farthest(&draw("", &keys), &draw(unseen, &keys)) <= 1, "{space}");
    }
}

#[test]
fn scale_and_a_camera_put_the_cloud_where_they_put_a_particle() {
    let moved = [SMOKE, CLEAR, ("blend_space", "srgb"), ("layer.source.position", "[60, 44, 10]")];
    let whole = draw("", &moved);
    for scale in [0.125, 0.5, 2.5] {
        let frame = Renderer::new(&scene("", &moved), scale).unwrap().frame(8).unwrap();
        let area = sums(&frame)[3] / (scale * scale) / sums(&whole)[3];
        assert!((area - 1.0).abs() < 0.02, "{scale}: {area}");
        for (own, wanted) in centre(&frame, 3).into_iter().zip(centre(&whole, 3)) {
            assert!((own / scale - wanted).abs() < 0.3, "{scale}: {own} for {wanted}");
        }
    }
    let far = draw("", &[&moved[..], &[("camera.distance", "1e7")]].concat());
    assert!((sums(&far)[3] / sums(&whole)[3] - 1.0).abs() < 0.08);
    // A ball that stays where it is fed, and a dot at its centre.
    let ball = [
        ("layer.source.area.size", "0"),
        ("layer.source.speed", "0"),
        ("layer.source.feed", "{ gas = 'air', size = 12, fuel = 0, heat = 0, smoke = 1 }"),
    ];
    for camera in ["{ yaw = 70, pitch = 25, distance = 150 }", "{ orbit = -500, zoom = 1.6 }"] {
        let keys = [&moved[..], &ball, &[("camera", camera)]].concat();
        let hidden = [&keys[..], &[("layer.cloud.visible", "false")]].concat();
        let (cloud, dot) =
            (centre(&draw("", &keys), 3), centre(&draw(&dot([12, -4, 10]), &hidden), 3));
        assert!(libm::hypot(cloud[0] - dot[0], cloud[1] - dot[1]) < 2.0, "{cloud:?} {dot:?}");
    }
}

#[test]
fn any_camera_and_the_ends_of_every_key_draw_something_or_nothing() {
    let cameras = [
        "distance = 1",
        "distance = 20, pitch = 90",
        "zoom = 0.001",
        "zoom = 1000",
        "target = [1e7, 0, -1e7]",
        "distance = 1, zoom = 0.001",
        "distance = 1, zoom = 0.001, target = [2e4, 2e4, 0]",
    ];
    for camera in cameras {
        draw("", &[("camera", &format!("{{ {camera} }}"))]);
    }
    let keys = ["layer.cloud.density", "layer.cloud.intensity", "layer.cloud.glow"];
    assert!(sums(&draw("", &keys.map(|key| (key, "1000"))))[0] > 0.0);
    assert_eq!(sums(&draw("", &keys.map(|key| (key, "0"))))[0], 0.0);
    assert_eq!(sums(&draw("", &[("gas.air.position", "[-5000, 48]")]))[0], 0.0);
    let error = scene("", &[]).set("layer.cloud.fire", "[]").unwrap_err().to_string();
    assert!(error.contains("from 1 to 16 colours"), "{error}");
}

#[test]
fn a_volume_through_bands_has_only_their_colours() {
    let toon = "filter = { type = 'bands', colors = ['#804000', '#ffff00'], by = '=pixel.r', snap = true }";
    let frame = draw(toon, &[]);
    let count = |color: [u8; 4]| pixels(&frame).iter().filter(|&&pixel| pixel == color).count();
    let [dark, bright, none] = [[128, 64, 0, 255], [255, 255, 0, 255], [0, 0, 0, 255]].map(count);
    assert!(
        dark > 20 && bright > 20 && dark + bright + none > 96 * 96 * 97 / 100,
        "{dark} {bright}"
    );
}

#[test]
fn frames_and_passes_have_the_same_bits_at_any_thread_count_and_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("s.toml", format!("{PUFF}{}[camera]\norbit = 90", dot([9, 0, -12])));
    let run = |threads: &str, frames: &str| {
        let flags = ["--pass", "all", "--threads", threads, "--frames", frames];
        sandbox.ok(&[&["render", "s.toml", "-o", "{pass}_%02d.png"], &flags[..]].concat());
        ["color", "normal", "motion", "six-way-a"]
            .map(|pass| sandbox.read(&format!("{pass}_09.png")))
    };
    let alone = run("1", "9..10");
    assert!(run("2", "0..10") == alone && run("5", "7..10") == alone);
}

/// Some passes of frame 8.
fn passes<const N: usize>(names: [&str; N], keys: &[&str]) -> [Sheet; N] {
    let sandbox = Sandbox::new();
    sandbox.write("s.toml", PUFF);
    let list = names.join(",");
    let mut args =
        vec!["render", "s.toml", "--sheet", "--frame", "8", "-o", "{pass}.png", "--pass", &list];
    args.extend(keys.iter().flat_map(|key| ["--set", key]));
    sandbox.ok(&args);
    names.map(|pass| Sheet::read(&sandbox, pass))
}

#[test]
fn six_way_maps_relight_the_smoke_as_a_sun_along_each_axis_does() {
    let keys = ["layer.cloud.intensity=0", "layer.cloud.smoke=#bbb", "layer.cloud.sky=black"];
    let [first, second] = passes(["six-way-a", "six-way-b"], &keys);
    let suns = [(0, 0), (-90, 0), (0, -90), (180, 0), (90, 0), (0, 90)];
    for (way, (angle, tilt)) in suns.into_iter().enumerate() {
        let sun =
            format!("layer.cloud.sun={{ angle = {angle}, elevation = {tilt}, color = 'white' }}");
        let [direct] = passes(["color"], &[&keys[..], &[&sun]].concat());
        let (mut squares, mut misses) = (0.0, 0.0);
        for (x, y) in (0..96 * 96).map(|at| (at % 96, at / 96)) {
            let map = f64::from([&first, &second][way / 3].pixel(x, y)[way % 3]) / 255.0;
            let relit = map * f64::from(first.pixel(x, y)[3]) / 255.0 * linear(0xbb);
            let truth = linear(direct.pixel(x, y)[0]);
            squares += truth * truth;
            misses += (relit - truth) * (relit - truth);
        }
        let error = (misses / squares).sqrt();
        println!("way {way}: {error:.4}");
        assert!(squares > 1.0 && error < 0.02, "way {way}: {error} of {squares}");
    }
}

#[test]
fn emission_is_the_colour_in_the_dark_and_a_ball_has_a_balls_normals_and_depth() {
    let dark = ["layer.cloud.sun.intensity=0", "layer.cloud.sky=black"];
    let ([color], [emission]) = (passes(["color"], &dark), passes(["emission"], &[]));
    assert!(sums(&color.image)[0] > 1e4 && farthest(&color.image, &emission.image) <= 1);

    let feed = "layer.source.feed={ gas = 'air', size = 40, fuel = 0, heat = 0, smoke = 2 }";
    let ball = [feed, "layer.source.area.size=0", "layer.source.speed=0", "gas.air.turbulence=0"];
    let [normal, depth] = passes(["normal", "depth"], &ball);
    let mean = |xs: std::ops::Range<usize>, ys: std::ops::Range<usize>, channel: usize| {
        let all: Vec<_> = ys.flat_map(|y| xs.clone().map(move |x| (x, y))).collect();
        all.iter().map(|&(x, y)| f64::from(normal.pixel(x, y)[channel])).sum::<f64>()
            / all.len() as f64
    };
    assert!(mean(58..66, 40..56, 0) > 160.0 && mean(30..38, 40..56, 0) < 96.0);
    assert!(mean(40..56, 30..38, 1) > 160.0 && mean(40..56, 58..66, 1) < 96.0);
    assert!(mean(40..56, 40..56, 2) > 200.0);
    // A source's ball is rough by up to 60% of its radius.
    assert!((-34.0..-8.0).contains(&depth.depth(48, 48)), "{}", depth.depth(48, 48));
}

#[test]
fn frames_of_a_volume_rebuilt_from_every_fourth_with_the_motion_pass_beat_a_cross_fade() {
    let blast = ["blast", "--set", "gas.blast.cells=48", "--scale", "0.375", "--frames", "12..41"];
    for camera in [&[][..], &["--set", "camera={ orbit = 40, pitch = 10 }"]] {
        let gain = rebuilding_gain(&Sandbox::new(), &[&blast[..], camera].concat());
        println!("{camera:?}: {gain:.2} dB");
        assert!(gain >= 1.5, "{camera:?}: {gain} dB");
    }
}

#[test]
fn golden_set_changes_what_is_tested_and_not_what_is_rendered() {
    let sandbox = Sandbox::new();
    let set = "golden_set = ['duration=0.1', 'canvas=[16, 16]']\n";
    sandbox.write("scenes/a.toml", format!("{set}{PUFF}"));
    sandbox.ok(&["test", "--update"]);
    let manifest: serde_json::Value =
        serde_json::from_slice(&sandbox.read("golden/a/manifest.json")).unwrap();
    assert_eq!((&manifest["frames"], &manifest["width"]), (&3.into(), &16.into()));
    let scene = Scene::load(sandbox.path("scenes/a.toml")).unwrap();
    assert_eq!(scene.frame_count(), 36);
    sparkreel::assert_golden(&scene, sandbox.path("golden"));
    assert_eq!(sandbox.run(&["test", "--set", "duration=0.2"]).code, 1);

    for (set, why) in [("'fsp=3'", "`golden_set`"), ("'fps'", "KEY=VALUE")] {
        sandbox.write("bad.toml", format!("golden_set = {set}\n{PUFF}"));
        let error = sandbox.fails(&["check", "bad.toml"]);
        assert!(error.contains(why), "{error}");
    }
}
