//! Nested scenes, against the same effects drawn directly.

use crate::support::{Sandbox, is_drawn_on};

const CLIP: &str = "canvas = [48, 48]\nfps = 10\nduration = 1\n";
const COPY: &str = "[[layer]]\nname = 'copy'\ntype = 'single'\n";

/// Layers that make no draws, so that any seed gives the same.
const FIGURES: [&str; 7] = [
    "emit.burst = 5\nspeed = 20\nangle = 10\nangle_step = 50\ndraw = { size = 5, color = '#f80' }",
    "type = 'single'\nposition = [20, 16]\ndraw = { shape = 'ring', size = 16, stroke = 3 }",
    "type = 'single'\nposition = [28, 30]\nspin = 70\ndraw = { shape = 'square', size = 12, aspect = 0.5, stroke = 2 }",
    "type = 'single'\nposition = [26, 20]\ndraw = { shape = 'arc', size = 24, tilt = 40, color = '=ramp(u, #f00, #00f)' }",
    "type = 'single'\nposition = [26, 20]\ndraw = { shape = 'star', size = 20, opacity = '=v' }",
    "emit.burst = 1\nvelocity = [20, -30]\ngravity = [0, 60]\ndraw = { shape = 'ribbon', size = 5 }",
    "type = 'single'\nposition = [18, 22]\ndraw = { size = 14 }\nfilter = [
        { type = 'shadow', offset = [4, 2], color = '#0f0' },
        { type = 'formula', color = '=pixel * color(1, 1, x / 48)' }]",
];

fn scene(clip: &str, layers: &[&str]) -> String {
    let layer = |(index, keys)| format!("[[layer]]\nname = 'l{index}'\n{keys}\n");
    clip.to_owned() + &layers.iter().enumerate().map(layer).collect::<String>()
}

fn frame(sandbox: &Sandbox, scene: &str, frame: u32, flags: &[&str]) -> Vec<u8> {
    let frame = frame.to_string();
    sandbox.ok(&[&["render", scene, "-o", "-", "--frame", &frame], flags].concat()).stdout
}

/// A host of one copy of part.toml, with these keys.
fn hosted(sandbox: &Sandbox, keys: &str, at: u32) -> Vec<u8> {
    sandbox.write(
        "host.toml",
        format!("{CLIP}{COPY}draw.shape = 'scene'\ndraw.scene = 'part.toml'\n{keys}"),
    );
    frame(sandbox, "host.toml", at, &[])
}

#[track_caller]
fn assert_alike(found: &[u8], expected: &[u8], slack: u8, what: &str) {
    assert!(is_drawn_on(expected) && found.len() == expected.len(), "{what}");
    let worst = found.iter().zip(expected).map(|(a, b)| a.abs_diff(*b)).max().unwrap();
    assert!(worst <= slack, "{worst} levels off: {what}");
}

#[test]
fn a_copy_in_place_is_the_scene_itself_without_its_background_and_post() {
    let sandbox = Sandbox::new();
    for top in ["", "camera = { yaw = 30, distance = 80 }\n"] {
        sandbox.write("direct.toml", scene(&format!("{CLIP}{top}"), &FIGURES));
        let own = "background = 'red'\npost.exposure = 9\nblend_space = 'srgb'\n";
        sandbox.write("part.toml", scene(&format!("{CLIP}{top}{own}"), &FIGURES));
        assert_alike(&hosted(&sandbox, "", 5), &frame(&sandbox, "direct.toml", 5, &[]), 0, top);
    }
}

#[test]
fn size_is_as_scale_and_rotation_turns_the_picture() {
    let sandbox = Sandbox::new();
    for keys in FIGURES {
        sandbox.write("part.toml", scene(CLIP, &[keys]));
        let large = format!(
            "{}{COPY}draw = {{ shape = 'scene', scene = 'part.toml', size = 96 }}",
            CLIP.replace("48", "96")
        );
        sandbox.write("large.toml", large);
        let scaled = frame(&sandbox, "part.toml", 5, &["--scale", "2"]);
        assert_alike(&frame(&sandbox, "large.toml", 5, &[]), &scaled, 1, keys);

        let upright = frame(&sandbox, "part.toml", 5, &[]);
        let pixel = |at: usize| &upright[4 * ((47 - at % 48) * 48 + at / 48)..][..4];
        let clockwise: Vec<u8> = (0..48 * 48).flat_map(pixel).copied().collect();
        assert_alike(&hosted(&sandbox, "rotation = 90", 5), &clockwise, 3, keys);
    }
}

#[test]
fn a_volume_is_nested_too() {
    let sandbox = Sandbox::new();
    let layers = [
        "emit.burst = 1\nvisible = false\nfeed = { gas = 'g', size = 14, fuel = 0, heat = 0, smoke = 1 }",
        "type = 'volume'\ngas = 'g'",
    ];
    sandbox.write(
        "part.toml",
        scene(&format!("{CLIP}gas.g = {{ size = [48, 48, 48], cells = 16 }}\n"), &layers),
    );
    let light = |pixels: Vec<u8>| pixels.chunks(4).map(|pixel| f64::from(pixel[0])).sum::<f64>();
    let (nested, direct) =
        (light(hosted(&sandbox, "", 2)), light(frame(&sandbox, "part.toml", 2, &[])));
    assert!(direct > 1000.0 && (nested / direct - 1.0).abs() < 0.3, "{nested} and {direct}");
}

#[test]
fn its_time_starts_at_birth_and_it_lives_for_its_duration() {
    let sandbox = Sandbox::new();
    let clip = "canvas = [48, 48]\nfps = 10\nduration = 0.8\nprewarm = 0.1\n";
    sandbox.write("part.toml", scene(clip, &FIGURES[..1]));
    let keys = "emit.start = 0.2\ndraw.time_scale = 2";
    assert_alike(&hosted(&sandbox, keys, 5), &frame(&sandbox, "part.toml", 6, &[]), 0, "at 0.3 s");
    assert!([1, 6].iter().all(|&at| !is_drawn_on(&hosted(&sandbox, keys, at))));
    // Under "auto" it lasts until its last particle could have died.
    let auto = [
        "emit = { burst = 1, start = 0.1 }\nlife = { min = 0.1, max = 0.2 }",
        "emit.from = 'l0'\nlife = 0.25",
    ];
    sandbox.write("part.toml", scene("duration = 'auto'\n", &auto));
    hosted(&sandbox, "", 0);
    assert_eq!(sandbox.trace(&["host.toml"]).len(), 6);
}

#[test]
fn colour_and_opacity_tint_it_after_its_filters() {
    let sandbox = Sandbox::new();
    let disc = "type = 'single'\ndraw = { size = 30, color = '#fff' }";
    for filter in ["", "\nfilter = { type = 'threshold', level = 0.9 }"] {
        sandbox.write("part.toml", scene(CLIP, &[&format!("{disc}{filter}")]));
        let pixels = hosted(&sandbox, "draw.color = '#ff0'\ndraw.opacity = 0.5", 0);
        // Half the light of white is level 188.
        assert_eq!(pixels[4 * (24 * 48 + 24)..][..4], [188, 188, 0, 255], "{filter}");
    }
}

#[test]
fn parameters_can_differ_from_copy_to_copy() {
    let sandbox = Sandbox::new();
    let params = "params = { hot = '#fff', big = 1, at = [0, 0], word = 'disc' }\n";
    let dot = "type = 'single'\nposition = '=center + at'\ndraw = { shape = '{word}', size = '=big', color = '=hot' }";
    sandbox.write("part.toml", scene(&format!("{CLIP}{params}"), &[dot]));
    let given = "{ word = 'square', big = '=4 + 2 * index', at = '=[12 * index - 12, 3]', hot = '=color(1, index / 2, 0)' }";
    let nested = format!(
        "emit.burst = 3\ndraw = {{ shape = 'scene', scene = 'part.toml', params = {given} }}"
    );
    let plain = "emit.burst = 3\nposition = '=center + [12 * index - 12, 3]'
        draw = { shape = 'square', size = '=4 + 2 * index', color = '=color(1, index / 2, 0)' }";
    let [nested, plain] = [&nested, plain].map(|keys| {
        sandbox.write("s.toml", scene(CLIP, &[keys]));
        frame(&sandbox, "s.toml", 3, &[])
    });
    assert_alike(&nested, &plain, 1, "three squares");
}

#[test]
fn no_two_copies_are_alike_whatever_the_seed_chooses() {
    let sandbox = Sandbox::new();
    let parts = [
        "emit.burst = 6\nspeed = { min = 3, max = 20 }",
        "emit.burst = { min = 1, max = 2000 }\nangle = 0\nspeed = '=index / 100'\ndraw.opacity = 0.01",
        "type = 'single'\nposition = '=center + 20 * [noise(0.3), noise(7.7)]'",
        "type = 'single'\ndraw = { size = 20, erode = { amount = 0.5 } }",
        "type = 'single'\ndraw.size = 20\nfilter = { type = 'dissolve', amount = 0.5 }",
        "type = 'single'\nforce = { type = 'noise', speed = 30, size = 20 }",
    ];
    let pair = "emit.burst = 2\narea = { shape = 'grid', size = [96, 48], cells = [2, 1] }
        draw = { shape = 'scene', scene = 'part.toml' }";
    sandbox.write("host.toml", scene(&CLIP.replace("[48", "[96"), &[pair]));
    for keys in parts {
        sandbox.write("part.toml", scene(CLIP, &[keys]));
        let pixels = frame(&sandbox, "host.toml", 5, &[]);
        assert!(pixels.chunks(96 * 4).any(|row| row[..48 * 4] != row[48 * 4..]), "{keys}");
        assert!(pixels == frame(&sandbox, "host.toml", 5, &["--threads", "3"]), "{keys}");
    }
}

#[test]
fn a_loop_of_copies_repeats_and_any_frame_stands_alone() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "inner/spark.toml",
        scene(CLIP, &["emit.rate = 9\nspeed = 20\ngravity = '=[0, x]'"]),
    );
    let nest = |file: &str| {
        format!(
            "emit.rate = 2\nspeed = 9\nspin = 50\ndraw = {{ shape = 'scene', scene = '{file}' }}"
        )
    };
    sandbox.write("inner/part.toml", scene(CLIP, &[&nest("spark.toml")]));
    let looped = "canvas = [48, 48]\nfps = 4\nduration = 1\nseamless = true\n";
    sandbox.write("host.toml", scene(looped, &[&nest("inner/part.toml")]));
    let all = sandbox.ok(&["render", "host.toml", "-o", "-"]).stdout;
    let third = &all[2 * 48 * 48 * 4..][..48 * 48 * 4];
    assert_alike(&frame(&sandbox, "host.toml", 2, &[]), third, 0, "alone");
    assert_alike(
        &frame(&sandbox, "host.toml", 2, &["--set", "prewarm=1"]),
        third,
        0,
        "a period on",
    );
}

#[test]
fn under_a_camera_a_copy_is_sorted_at_its_particles_depth_and_has_its_id() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "part.toml",
        scene(CLIP, &["type = 'single'\ndraw = { size = 20, color = '#f00' }"]),
    );
    let wall = "type = 'single'\ndraw = { size = 10, color = '#00f' }";
    for (depth, color, id) in [(5, [0, 0, 255], 2), (0, [0, 0, 255], 2), (-5, [255, 0, 0], 1)] {
        let copy = format!(
            "type = 'single'\nposition = [24, 24, {depth}]\ndraw = {{ shape = 'scene', scene = 'part.toml' }}"
        );
        sandbox.write("host.toml", scene(&format!("{CLIP}camera = {{}}\n"), &[&copy, wall]));
        let middle =
            |flags| frame(&sandbox, "host.toml", 0, flags)[4 * (24 * 48 + 24)..][..3].to_vec();
        assert_eq!(
            (middle(&[]), middle(&["--pass", "id"])),
            (color.into(), vec![0, 0, id]),
            "{depth}"
        );
    }
}

#[test]
fn mistakes_name_both_files_and_limits_hold() {
    let sandbox = Sandbox::new();
    let nest =
        |file: &str, more: &str| format!("draw = {{ shape = 'scene', scene = '{file}'{more} }}");
    sandbox.write(
        "part.toml",
        "params.big = 1\n[[layer]]\nname = 'a'\nemit.burst = 4000\ndraw.size = '=big'",
    );
    sandbox.write("timed.toml", "params.l = 0.3\nduration = '=l'");
    sandbox.write("typo.toml", "[[layer]]\nname = 'a'\nlief = 1");
    sandbox.write("back.toml", scene("", &[&nest("./host.toml", "")]));
    sandbox.write(
        "smoke.toml",
        "duration = 'auto'\n[[layer]]\nname = 'a'\nemit.burst = 1\nlife = '=1 / random()'",
    );
    for depth in 0..9 {
        sandbox.write(
            &format!("{depth}.toml"),
            scene("", &[&nest(&format!("{}.toml", depth + 1), "")]),
        );
    }
    let cases = [
        (
            nest("typo.toml", ""),
            "host.toml:6:35: in the nested scene typo.toml:3:1: unknown key `lief`",
        ),
        (nest("firework", ""), "did you mean `fireworks`?"),
        (
            nest("timed.toml", ", params.l = { min = 1, max = 2 }"),
            "`l` makes some copies last longer",
        ),
        (nest("part.toml", ", white_over_life = [1]"), "no effect on a nested scene"),
        (nest("none.toml", ""), "there is no file none.toml"),
        (nest("back.toml", ""), "makes a cycle: host.toml nests back.toml nests ./host.toml"),
        (nest("0.toml", ""), "deeper here than the limit of 8"),
        (
            nest("part.toml", ", params.bigg = 2"),
            "part.toml has no parameter `bigg`; did you mean `big`?",
        ),
        (nest("part.toml", ", params.big = '=#f00'"), "expected a number"),
        (nest("part.toml", ", blend = 'add'"), "`blend` has no effect on a nested scene"),
        (nest("smoke.toml", ""), "give this layer a `life`"),
        (format!("emit.burst = 100001\n{}", nest("part.toml", "")), "limit of 100000 live copies"),
    ];
    for (keys, expected) in cases {
        sandbox.write("host.toml", scene(CLIP, &[&keys]));
        let message = sandbox.fails(&["render", "host.toml", "--frame", "0", "-o", "x.png"]);
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_change_in_a_nested_scene_or_its_image_is_a_new_job() {
    let sandbox = Sandbox::new();
    let image = |color: &str| {
        format!(
            "<svg xmlns='http://www.w3.org/2000/svg' width='4' height='4'><rect width='4' height='4' fill='{color}'/></svg>"
        )
    };
    let part = |size: u32| {
        scene(
            CLIP,
            &[&format!(
                "type = 'single'\ndraw = {{ shape = 'sprite', image = 'dot.svg', size = {size} }}"
            )],
        )
    };
    sandbox.write(
        "host.toml",
        format!("{CLIP}{COPY}draw = {{ shape = 'scene', scene = 'parts/part.toml' }}"),
    );
    let mut seen = Vec::new();
    for (color, size) in [("red", 9), ("blue", 9), ("blue", 20)] {
        sandbox.write("parts/dot.svg", image(color));
        sandbox.write("parts/part.toml", part(size));
        let ran =
            sandbox.run(&["render", "host.toml", "--frames", "0..1", "--resume", "-o", "out/"]);
        // Frames of another job are either refused or drawn again, and never kept as this one's.
        let first = sandbox.read(&format!(
            "out/{}",
            sandbox.list("out").iter().find(|it| it.ends_with(".png")).unwrap()
        ));
        assert!(ran.code == 2 && !seen.is_empty() || !seen.contains(&first), "{color} {size}");
        seen.push(first);
    }
    let message = sandbox.fails(&["render", "host.toml", "--frame", "0", "-o", "parts/part.toml"]);
    assert!(message.contains("part.toml"), "{message}");
}

#[test]
fn a_nested_loop_that_does_not_fit_its_hosts_gets_a_note() {
    let sandbox = Sandbox::new();
    sandbox.write("part.toml", scene(&format!("seamless = true\n{CLIP}"), &FIGURES[..1]));
    sandbox.write(
        "host.toml",
        format!("seamless = true\n{CLIP}{COPY}draw = {{ shape = 'scene', scene = 'part.toml' }}"),
    );
    for (seconds, jumps) in [("1.5", true), ("2", false)] {
        let said = sandbox.ok(&["check", "host.toml", "--duration", seconds]).stderr;
        assert_eq!(said.contains("it will jump"), jumps, "{said}");
    }
}
