//! What each pass holds, against closed forms and against `trace`.

use crate::support::Sandbox;
use serde_json::Value;
use sparkreel::Frame;

const STAGE: &str = "canvas = [96, 96]\nduration = 1\nfps = 20\nbackground = 'transparent'\n";

/// A pass's sheet, with its JSON.
pub struct Sheet {
    pub image: Frame,
    pub json: Value,
}

impl Sheet {
    pub fn read(sandbox: &Sandbox, stem: &str) -> Self {
        let image = Frame::decode(&sandbox.read(&format!("{stem}.png"))).unwrap();
        Self {
            image,
            json: serde_json::from_slice(&sandbox.read(&format!("{stem}.sheet.json"))).unwrap(),
        }
    }

    /// The x, y, width and height of each frame.
    pub fn cells(&self) -> Vec<[usize; 4]> {
        let frames = self.json["frames"].as_object().unwrap().values();
        frames
            .map(|all| ["x", "y", "w", "h"].map(|key| all["frame"][key].as_u64().unwrap() as usize))
            .collect()
    }

    pub fn pixel(&self, x: usize, y: usize) -> [u8; 4] {
        self.image.rgba().as_chunks().0[y * self.image.width() as usize + x]
    }

    fn signed(&self, x: usize, y: usize) -> [f64; 4] {
        self.pixel(x, y).map(|level| f64::from(level) / 127.5 - 1.0)
    }

    /// In pixels a frame, with y down, by Unity's reading of the sheet.
    fn motion(&self, x: usize, y: usize) -> [f64; 2] {
        let ([red, green, ..], scale) = (self.signed(x, y), &self.json["meta"]["motionScale"]);
        let [u, v] = [red * scale["x"].as_f64().unwrap(), green * scale["y"].as_f64().unwrap()];
        [u * f64::from(self.image.width()), -v * f64::from(self.image.height())]
    }

    pub fn depth(&self, x: usize, y: usize) -> f64 {
        let [near, far] =
            ["near", "far"].map(|end| self.json["meta"]["depthRange"][end].as_f64().unwrap());
        near + f64::from(self.pixel(x, y)[0]) / 255.0 * (far - near)
    }

    fn id(&self, x: usize, y: usize) -> usize {
        let [red, green, blue, _] = self.pixel(x, y);
        u32::from_be_bytes([0, red, green, blue]) as usize
    }
}

/// Some passes of one frame of a scene on the stage.
fn draw<const N: usize>(scene: &str, passes: [&str; N], frame: &str, flags: &[&str]) -> [Sheet; N] {
    let sandbox = Sandbox::new();
    sandbox.write("s.toml", format!("{STAGE}{scene}"));
    let args = ["render", "s.toml", "--sheet", "-o", "{pass}.png", "--frame", frame, "--pass"];
    sandbox.ok(&[&args[..], &[&passes.join(",")], flags].concat());
    passes.map(|pass| Sheet::read(&sandbox, pass))
}

/// A layer of one particle, at the stage's centre unless `keys` say otherwise.
fn one(name: &str, keys: &str) -> String {
    format!("[[layer]]\nname = '{name}'\nemit.burst = 1\nlife = 9\n{keys}\n")
}

/// Each pixel of the stage, with its centre's offset from the stage's.
fn pixels() -> impl Iterator<Item = (usize, usize, f64, f64)> {
    (0..96 * 96).map(|at| (at % 96, at / 96)).map(|(x, y)| (x, y, x as f64 - 47.5, y as f64 - 47.5))
}

#[track_caller]
fn assert_near<const N: usize>(found: &[f64], wanted: [f64; N], within: f64) {
    let is_near = found.iter().zip(wanted).all(|(found, wanted)| (found - wanted).abs() <= within);
    assert!(is_near, "{found:?} is not {wanted:?}");
}

#[test]
fn a_round_shape_has_the_normals_and_depths_of_a_ball_whatever_its_colour_and_the_post() {
    for shape in ["disc", "sphere", "glow"] {
        let keys = format!(
            "position = [48, 48, 70]\ndraw = {{ shape = '{shape}', size = 60, color = '#406' }}"
        );
        let post = "post = { exposure = 3, tone = 'aces', bloom = { threshold = 0 } }\n";
        let [normal, depth] =
            draw(&(post.to_owned() + &one("a", &keys)), ["normal", "depth"], "0", &[]);
        for (x, y, dx, dy) in pixels().filter(|(.., dx, dy)| libm::hypot(*dx, *dy) < 25.0) {
            let rise = (900.0 - dx * dx - dy * dy).sqrt();
            assert_near(&normal.signed(x, y), [dx / 30.0, -dy / 30.0, rise / 30.0, 1.0], 0.005);
            assert_near(&[depth.depth(x, y)], [70.0 - rise], 0.08);
        }
        assert_eq!((normal.pixel(0, 0), depth.pixel(0, 0)), ([128, 128, 255, 255], [255; 4]));
    }
}

#[test]
fn normals_and_depths_go_on_past_the_silhouette_and_green_can_be_flipped() {
    let scene = one("a", "draw.size = 40");
    let [color, normal, depth] = draw(&scene, ["color", "normal", "depth"], "0", &[]);
    let [flipped] = draw(&scene, ["normal"], "0", &["--flip-green"]);
    assert_eq!(color.pixel(48, 24)[3], 0);
    assert!(normal.signed(48, 24)[1] > 0.9 && flipped.signed(48, 24)[1] < -0.9);
    assert!(depth.pixel(48, 24)[0] < 255);
    assert_eq!(
        (&normal.json["meta"]["green"], &flipped.json["meta"]["green"]),
        (&"up".into(), &"down".into())
    );
}

#[test]
fn lines_and_rings_are_tubes_and_other_shapes_are_flat() {
    let across =
        |dy: f64, radius: f64| [0.0, -dy / radius, (1.0 - dy * dy / (radius * radius)).sqrt()];
    let flying = "position = [30, 48]\nspeed = 80\nangle = 0\n";
    let streak = "draw = { shape = 'streak', size = 12, stretch = 0.6 }";
    let ribbon = "draw = { shape = 'ribbon', size = 12, duration = 1, taper = 0, fade = 0 }";
    for look in [streak, ribbon] {
        let [normal] = draw(&one("a", &format!("{flying}{look}")), ["normal"], "10", &[]);
        (43..53)
            .for_each(|y| assert_near(&normal.signed(50, y), across(y as f64 - 47.5, 6.0), 0.01));
    }
    let ring = "position = [48.5, 78]\ndraw = { shape = 'ring', size = 72, stroke = 12 }";
    let [normal] = draw(&one("a", ring), ["normal"], "0", &[]);
    (43..53).for_each(|y| assert_near(&normal.signed(48, y), across(y as f64 - 47.5, 6.0), 0.01));
    for shape in ["square", "star", "polygon"] {
        let keys = format!("position = [48, 48, -7]\ndraw = {{ shape = '{shape}', size = 60 }}");
        let [normal, depth] = draw(&one("a", &keys), ["normal", "depth"], "0", &[]);
        assert_eq!(normal.pixel(52, 42), [128, 128, 255, 255]);
        assert_near(&[depth.depth(52, 42)], [-7.0], 0.01);
    }
}

#[test]
fn a_tilted_shape_is_a_card_that_leans_and_spins_in_its_own_plane() {
    let scene = one("a", "spin = 180\ndraw = { shape = 'square', size = 80, tilt = 60 }");
    let [normal, depth, motion] = draw(&scene, ["normal", "depth", "motion"], "0", &[]);
    let (sin, turn) = (0.75_f64.sqrt(), std::f64::consts::PI / 20.0);
    for (x, y, dx, dy) in pixels().filter(|(.., dx, dy)| dx.abs() < 38.0 && dy.abs() < 18.0) {
        assert_near(&normal.signed(x, y), [0.0, sin, 0.5], 0.005);
        assert_near(&[depth.depth(x, y)], [-2.0 * dy * sin], 0.2);
        assert_near(&motion.motion(x, y), [-2.0 * dy * turn, 0.5 * dx * turn], 0.05);
    }
}

#[test]
fn under_a_camera_depth_is_the_distance_to_the_nearest_surface_at_any_scale() {
    let near = one("near", "position = [48, 48, -100]\ndraw.size = 10");
    let far = one("far", "position = [48, 48, 200]\ndraw = { shape = 'square', size = 120 }");
    let [depth] =
        draw(&format!("camera.distance = 200\n{near}{far}"), ["depth"], "0", &["--scale", "2"]);
    assert_near(&[depth.depth(96, 96), depth.depth(140, 96)], [95.0, 400.0], 0.7);
}

#[test]
fn motion_is_the_way_that_each_point_of_a_shape_goes_in_a_frame() {
    let keys = "position = [38, 53]\nspeed = '=length([40, 20])'\nangle = '=degrees(atan2(-20, 40))'\n\
                spin = 90\ndraw = { shape = 'square', size = '=30 + 40 * age' }";
    let [motion] = draw(&one("a", keys), ["motion"], "5", &[]);
    // It is 40 wide by now, so it grows by its own size in a second.
    let turn = std::f64::consts::FRAC_PI_2;
    for (x, y, dx, dy) in pixels().filter(|(.., dx, dy)| libm::hypot(*dx, *dy) < 18.0) {
        let wanted = [40.0 + dx - turn * dy, -20.0 + dy + turn * dx].map(|speed| speed / 20.0);
        assert_near(&motion.motion(x, y), wanted, 0.03);
    }
    let [alone] = draw(
        &one("a", "speed = 60\nangle = 90\ndraw.size = 6"),
        ["motion"],
        "0",
        &["--upscale", "2"],
    );
    assert_near(&alone.motion(96, 130), [0.0, 6.0], 0.03);
}

#[test]
fn a_camera_that_moves_gives_still_things_the_motion_that_the_trace_shows() {
    let camera = "camera = { distance = 200, orbit = 40 }\n";
    let scene = camera.to_owned() + &one("a", "position = [55, 30, -60]\ndraw.size = 6");
    let rows = screen_trace(&scene, &["--frames", "3..6"]);
    let [before, now, after] = [0, 1, 2].map(|frame| rows[frame].place.unwrap());
    let [motion] = draw(&scene, ["motion"], "4", &[]);
    let wanted = [0, 1].map(|axis| (after[axis] - before[axis]) / 2.0);
    assert!(wanted[0].abs() > 1.0);
    assert_near(&motion.motion(now[0] as usize, now[1] as usize), wanted, 0.05);
}

/// How many decibels better than a cross-fade the motion pass rebuilds a scene's frames from every
/// fourth, by the blending of Unity's VFX Graph. `args` are a scene and its flags.
pub fn rebuilding_gain(sandbox: &Sandbox, args: &[&str]) -> f64 {
    let flags = ["--pass", "color", "--pass", "motion", "--sheet", "-o", "{pass}.png"];
    sandbox.ok(&[&["render"], args, &flags].concat());
    let [color, motion] = ["color", "motion"].map(|pass| Sheet::read(sandbox, pass));
    let cells = color.cells();
    let [.., width, height] = cells[0];
    // On black, between the pixels' centres.
    let light = |frame: usize, x: f64, y: f64| {
        let (x, y) = (x.clamp(0.0, width as f64 - 1.001), y.clamp(0.0, height as f64 - 1.001));
        let mut sum = [0.0; 3];
        for (right, across) in [(0, 1.0 - x.fract()), (1, x.fract())] {
            for (below, down) in [(0, 1.0 - y.fract()), (1, y.fract())] {
                let at =
                    [cells[frame][0] + x as usize + right, cells[frame][1] + y as usize + below];
                let pixel = color.pixel(at[0], at[1]).map(f64::from);
                (0..3).for_each(|c| sum[c] += across * down * pixel[c] * pixel[3] / 255.0);
            }
        }
        sum
    };
    let error = |strength: f64| {
        let mut squares = 0.0;
        for frame in (0..(cells.len() - 1) / 4 * 4).filter(|frame| frame % 4 > 0) {
            let (first, blend) = (frame / 4 * 4, (frame % 4) as f64 / 4.0);
            for (x, y) in (0..width * height).map(|at| (at % width, at / width)) {
                let [from, to] = [(first, -blend), (first + 4, 1.0 - blend)].map(|(key, way)| {
                    let step = motion.motion(cells[key][0] + x, cells[key][1] + y);
                    let [dx, dy] = step.map(|part| part * 4.0 * way * strength);
                    light(key, x as f64 + dx, y as f64 + dy)
                });
                let truth = light(frame, x as f64, y as f64);
                let misses = [0, 1, 2].map(|c| from[c] + (to[c] - from[c]) * blend - truth[c]);
                squares += misses.iter().map(|miss| miss * miss).sum::<f64>();
            }
        }
        squares
    };
    10.0 * libm::log10(error(0.0) / error(1.0))
}

#[test]
fn frames_rebuilt_from_every_fourth_with_the_motion_pass_beat_a_cross_fade() {
    for (scene, frames) in [("smoke", "40..53"), ("explosion", "8..21"), ("fire", "10..23")] {
        let gain = rebuilding_gain(&Sandbox::new(), &[scene, "--scale", "0.2", "--frames", frames]);
        println!("{scene}: {gain:.2} dB");
        assert!(gain >= 1.5, "{scene}: {gain} dB");
    }
}

#[test]
fn emission_is_added_light_and_what_passes_white_less_what_covers_it() {
    let scene = [
        "post.bloom = { threshold = 0, strength = 2 }\n".into(),
        one("fire", "draw = { size = 60, color = '#c06020', blend = 'add' }"),
        one("smoke", "position = [30, 48]\ndraw = { size = 12, color = 'white' }"),
        one("lamp", "position = [8, 8]\ndraw = { size = 12, color = '#ff0', intensity = 1.5 }"),
    ];
    let [emission] = draw(&scene.concat(), ["emission"], "0", &[]);
    let found = [(60, 48), (30, 48), (8, 8), (82, 48)].map(|(x, y)| emission.pixel(x, y));
    // Half of white's light is level 188.
    let wanted = [[192, 96, 32, 255], [0, 0, 0, 255], [188, 188, 0, 255], [0, 0, 0, 255]];
    let is_near = |(a, b): (&u8, &u8)| a.abs_diff(*b) <= 1;
    assert!(found.as_flattened().iter().zip(wanted.as_flattened()).all(is_near), "{found:?}");
}

#[test]
fn a_puffs_six_way_maps_are_wrapped_light_through_what_lies_towards_each_lamp() {
    let scene = one("a", "draw = { size = 60, color = '#333', opacity = 0.8 }");
    let [a, b] = draw(&scene, ["six-way-a", "six-way-b"], "0", &[]);
    for (x, y, dx, dy) in pixels().filter(|(.., dx, dy)| libm::hypot(*dx, *dy) < 27.0) {
        let rise = (900.0 - dx * dx - dy * dy).sqrt() / 30.0;
        let lit = |along: f64, aside: f64| {
            let crossed = ((900.0 - aside * aside).sqrt() - along) / 60.0;
            (0.5 + along / 60.0) / (1.0 + 0.5 * 0.8 * crossed)
        };
        let [a, b] = [&a, &b].map(|map| map.pixel(x, y).map(|level| f64::from(level) / 255.0));
        assert_near(&a, [lit(dx, dy), lit(-dy, dx), 1.0 / (1.0 + 4.0 * 0.8 * rise), 0.8], 0.005);
        assert_near(&b, [lit(-dx, dy), lit(dy, dx), 0.5 + 0.5 * rise, 0.0], 0.005);
    }
    let [multiplied] = draw(&scene, ["six-way-b"], "0", &["--premultiplied"]);
    assert_eq!((multiplied.pixel(48, 48)[2], multiplied.pixel(48, 15)), (204, [0; 4]));
}

#[test]
fn a_puff_shadows_its_neighbour_from_one_side_and_a_spark_only_glows() {
    let maps = |blend: &str| {
        let beside = format!("position = [75, 48]\ndraw = {{ size = 30, blend = '{blend}' }}");
        let scene = one("a", "position = [25, 48]\ndraw.size = 30") + &one("b", &beside);
        draw(&scene, ["six-way-a", "six-way-b"], "0", &[])
    };
    let ([shaded_a, shaded_b], [free_a, free_b]) = (maps("normal"), maps("add"));
    assert!(f64::from(shaded_a.pixel(35, 48)[0]) < 0.75 * f64::from(free_a.pixel(35, 48)[0]));
    assert_eq!(shaded_a.pixel(35, 48)[1..], free_a.pixel(35, 48)[1..]);
    assert_eq!(shaded_b.pixel(35, 48), free_b.pixel(35, 48));
    assert_eq!((shaded_b.pixel(75, 48)[3], free_b.pixel(75, 48)[3]), (0, 255));
}

#[test]
fn a_group_gives_its_passes_the_silhouette_that_its_filters_and_its_mask_leave() {
    let keys = "speed = 60\nangle = 0\ndraw.size = 30\nmask = 'window'\n\
                filter = { type = 'outline', width = 6, color = 'red' }";
    let window = "position = [48, 24]\nvisible = false\ndraw = { shape = 'square', size = 48 }";
    let scene = one("window", window) + &one("a", keys);
    let [color, light, motion, id] = draw(&scene, ["color", "six-way-a", "motion", "id"], "0", &[]);
    for (x, y, ..) in pixels().filter(|&(x, y, ..)| matches!(color.pixel(x, y)[3], 0 | 255)) {
        assert!(light.pixel(x, y)[3].abs_diff(color.pixel(x, y)[3]) <= 1, "{x}, {y}");
    }
    assert_eq!(color.pixel(48, 30), [255, 0, 0, 255]);
    assert_near(&motion.motion(48, 30), [3.0, 0.0], 0.03);
    assert_eq!([id.id(48, 30), id.id(48, 40), id.id(48, 56)], [0, 2, 0]);
}

struct Row {
    layer: String,
    z: f64,
    alpha: f64,
    place: Option<[f64; 3]>,
}

fn screen_trace(scene: &str, flags: &[&str]) -> Vec<Row> {
    let sandbox = Sandbox::new();
    sandbox.write("s.toml", format!("{STAGE}{scene}"));
    let text = sandbox.ok(&[&["trace", "s.toml", "--screen", "--json"], flags].concat()).text();
    let row = |line| {
        let row: Value = serde_json::from_str(line).unwrap();
        let [x, y, size, z, alpha] =
            ["screen_x", "screen_y", "screen_size", "z", "a"].map(|key| row[key].as_f64());
        let place = x.map(|x| [x, y.unwrap(), size.unwrap()]);
        Row {
            layer: row["layer"].as_str().unwrap().into(),
            z: z.unwrap(),
            alpha: alpha.unwrap(),
            place,
        }
    };
    text.lines().map(row).collect()
}

#[test]
fn the_screen_columns_follow_the_camera_and_the_scale_and_are_empty_behind_it() {
    let ahead = one("a", "position = [68, 38, 100]\ndraw.size = 8");
    let scene = format!("camera.distance = 100\n{ahead}{}", one("b", "position = [0, 0, -150]"));
    let sandbox = Sandbox::new();
    sandbox.write("s.toml", format!("{STAGE}{scene}"));
    let text = sandbox.ok(&["trace", "s.toml", "--frame", "0", "--screen", "--scale", "3"]).text();
    let ends = [",a,screen_x,screen_y,screen_size", ",1.0,174.0,129.0,12.0", ",1.0,,,"];
    assert!(
        text.lines().count() == 3 && text.lines().zip(ends).all(|(line, end)| line.ends_with(end)),
        "{text}"
    );
}

#[test]
fn id_is_the_row_in_the_trace_of_the_topmost_particle_that_is_half_opaque() {
    let crowd = |name: &str, keys: &str| {
        format!(
            "[[layer]]\nname = '{name}'\nemit.rate = 900\nlife = {{ min = 0.05, max = 0.6 }}\n\
             position = {{ min = [0, 0, -40], max = [96, 96, 40] }}\nspeed = 30\n\
             draw.size = {{ min = 3, max = 9 }}\ndraw.opacity = {{ one_of = [0.3, 0.5, 1] }}\n{keys}\n"
        )
    };
    let layers = [
        crowd("hidden", "visible = false"),
        crowd("balls", "draw.shape = 'sphere'\ndraw.color = 'black'"),
        crowd(
            "sparks",
            "draw.blend = 'add'\ndraw.newest_behind = true\nforce = { type = 'wind', velocity = [9, 0] }",
        ),
    ];
    for camera in ["", "camera.distance = 150\n"] {
        let scene = format!("{camera}post.motion_blur = {{ samples = 3 }}\n{}", layers.concat());
        let rows = screen_trace(&scene, &["--frame", "13", "--scale", "2"]);
        let [ids] = draw(&scene, ["id"], "13", &["--scale", "2"]);
        let mut order: Vec<_> = (0..rows.len()).collect();
        order[rows.iter().position(|row| row.layer == "sparks").unwrap()..].reverse();
        if !camera.is_empty() {
            order.sort_by(|&a, &b| rows[b].z.total_cmp(&rows[a].z));
        }
        order.retain(|&row| rows[row].layer != "hidden" && rows[row].alpha >= 0.5);
        let mut sure = 0;
        for (x, y) in (0..192 * 192).step_by(5).map(|at| (at % 192, at / 192)) {
            let beyond = |row: usize| {
                let [cx, cy, size] = rows[row].place.unwrap();
                let (dx, dy) = (x as f64 + 0.5 - cx, y as f64 + 0.5 - cy);
                (dx * dx + dy * dy).sqrt() - size / 2.0
            };
            match order.iter().rev().find(|&&row| beyond(row) < 0.7) {
                Some(&row) if beyond(row) < -0.7 => {
                    assert_eq!(ids.id(x, y), row + 1, "{x}, {y}");
                    sure += usize::from(row > 255);
                }
                // On a rim, it is one of those that reach the pixel, and never a blend of two.
                _ => assert!(ids.id(x, y).checked_sub(1).is_none_or(|row| beyond(row) < 0.7)),
            }
        }
        assert!(sure > 1000, "{sure}");
    }
}

#[test]
fn every_shape_has_its_id_and_its_motion_just_where_it_is_half_opaque() {
    let sprite = crate::support::repository("scenes/sprites/star.png");
    let looks = [
        "draw = { shape = 'glow', size = 50, aspect = 0.4 }".into(),
        "draw = { shape = 'ring', size = 40, stroke = 4 }".into(),
        "draw = { shape = 'streak', size = 5, stretch = 1 }".into(),
        "rotation = 20\ndraw = { shape = 'star', size = 40 }".into(),
        "draw = { shape = 'square', size = 9, snap = true }".into(),
        "draw = { shape = 'ribbon', size = 9, core = 0.3 }".into(),
        "draw = { shape = 'text', text = 'Hi', font_size = 40 }".into(),
        "draw = { shape = 'arc', size = 50, stroke = 9, color = '=hsl(360 * u, 1, 0.5)' }".into(),
        "draw = { size = 50, tilt = 50, opacity = '=u' }".into(),
        "wrap = 'x'\nposition = [75, 48]\ndraw.size = 30".into(),
        format!("draw = {{ shape = 'sprite', image = '{}', size = 40 }}", sprite.display()),
    ];
    for look in looks {
        let first = "blend_space = 'srgb'\n".to_owned() + &one("unseen", "visible = false");
        let scene = first + &one("a", &format!("speed = 40\nangle = 0\n{look}"));
        let [color, id, motion] = draw(&scene, ["color", "id", "motion"], "10", &[]);
        let mut count = 0;
        for (x, y, ..) in pixels() {
            match color.pixel(x, y)[3] {
                ..=126 => assert_eq!(id.id(x, y), 0, "{look}"),
                // A ribbon and its core are half opaque together before either is alone.
                200.. => {
                    assert_eq!(id.id(x, y), 2, "{look}");
                    assert_near(&motion.motion(x, y), [2.0, 0.0], 0.02);
                    count += 1;
                }
                _ => {}
            }
        }
        assert!(count > 5, "{look}");
    }
}
