//! `[export]` gives what the same flags give.

use crate::support::Sandbox;
use serde_json::Value;

const DOTS: &str = "canvas = [16, 12]\nfps = 10\nduration = 0.3\nbackground = 'transparent'\n\
    [[layer]]\nname = 'a'\nemit.burst = 4\nspeed = 12\ndraw = { size = 4, color = '#e94' }\n";

fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

/// All that `render s.toml -o OUT FLAGS` writes, of a scene with this `[export]`.
#[track_caller]
fn render(export: &str, out: &str, flags: &str) -> Vec<(String, Vec<u8>)> {
    let sandbox = Sandbox::new();
    sandbox.write("in/s.toml", format!("{DOTS}[export]\n{export}"));
    sandbox.write("in/inks.hex", "000000\nff8800\n");
    let out = if out == "-" { out.into() } else { format!("out/{out}") };
    let ran = sandbox.ok(&words(&format!("render in/s.toml -o {out} {flags}")));
    if out == "-" {
        return vec![(out, ran.stdout)];
    }
    let read = |name: String| (name.clone(), sandbox.read(&format!("out/{name}")));
    sandbox.list("out").into_iter().map(read).collect()
}

#[test]
fn each_key_does_what_its_flag_does() {
    let cases = [
        ("x.gif", "", "quality = 5", "--quality 5"),
        ("x.gif", "", "colors = 3", "--colors 3"),
        ("x.gif", "", "plays = 2", "--plays 2"),
        ("x.gif", "", "matte = 'blue'", "--matte blue"),
        ("x.gif", "--scale 2", "max_size = '0.36kB'", "--max-size 360"),
        ("x.apng", "", "trim = true", "--trim"),
        ("x.apng", "", "reverse = true", "--reverse"),
        ("x.apng", "", "ping_pong = true", "--ping-pong"),
        ("x.png", "--frame 1", "bit_depth = 16", "--bit-depth 16"),
        ("x.png", "--sheet", "additive = true", "--additive"),
        ("x.apng", "", "upscale = 2", "--upscale 2"),
        ("x.apng", "", "hard_alpha = true", "--hard-alpha"),
        ("x.apng", "--hard-alpha", "dither = true", "--dither"),
        ("x.apng", "", "palette = ['black', '#f80']", "--palette black,#f80"),
        ("x.apng", "", "palette = 'black, #f80'", "--palette black,#f80"),
        ("x.apng", "", "palette = 'inks.hex'", "--palette black,#f80"),
        ("-", "", "format = 'y4m'", "--format y4m"),
        ("x.png", "--sheet", "premultiplied = true", "--premultiplied"),
        ("x.png", "--sheet", "columns = 1", "--columns 1"),
        ("x.png", "--sheet", "padding = 2", "--padding 2"),
        ("x.png", "--sheet", "extrude = 1", "--extrude 1"),
        ("x.png", "--sheet", "power_of_two = true", "--power-of-two"),
        ("x.png", "--sheet", "pivot = [4, 9]", "--pivot 4,9"),
        ("x.png", "--sheet --scale 2", "pivot = [4, 9]", "--pivot 8,18"),
        ("{pass}.png", "--sheet", "pass = ['id', 'six-way']", "--pass id,six-way"),
        ("x.png", "--sheet --pass normal", "flip_green = true", "--flip-green"),
        ("x.png", "--sheet --pass motion", "motion_range = 9", "--motion-range 9"),
        ("x.png", "--sheet --pass depth", "depth_range = [-2, 7]", "--depth-range -2,7"),
        ("x.png", "--atlas", "animation = 'go'", "--animation go"),
    ];
    for (out, base, key, flag) in cases {
        let by_key = render(key, out, base);
        assert!(by_key == render("", out, &format!("{base} {flag}")), "{key}");
        assert!(by_key != render("", out, base), "{key} does nothing");
    }
}

#[test]
fn every_output_flag_has_its_key() {
    let sandbox = Sandbox::new();
    let flags = |command| {
        let help = sandbox.ok(&[command, "--help"]).text();
        let (mut heading, mut flags) = (String::new(), Vec::new());
        for line in help.lines() {
            match line.trim_start().strip_prefix("--") {
                Some(rest) if line.starts_with("      --") => {
                    flags.push((heading.clone(), words(rest)[0].replace('-', "_")));
                }
                _ if !line.starts_with(' ') && line.ends_with(':') => heading = line.into(),
                _ => {}
            }
        }
        flags
    };
    let headings = ["Output:", "Sprite sheets:", "Pixel art:", "Passes:"];
    let flags = flags("render").into_iter().filter(|(heading, _)| headings.contains(&&**heading));
    let mut flags: Vec<_> = flags.map(|(_, flag)| flag).collect();
    let schema: Value = serde_json::from_slice(&sandbox.ok(&["schema"]).stdout).unwrap();
    let mut table = &schema["properties"]["export"];
    if let Some(path) = table["$ref"].as_str().or(table["allOf"][0]["$ref"].as_str()) {
        table = schema.pointer(&path[1..]).unwrap();
    }
    let mut keys: Vec<_> = table["properties"].as_object().unwrap().keys().cloned().collect();
    flags.sort();
    keys.sort();
    assert_eq!(flags, keys);
}

#[test]
fn flags_win_and_keys_that_do_not_fit_are_passed_over() {
    let all = "sheet = true\npadding = 3\nplays = 2\npremultiplied = true\npalette = 'red'\n\
               dither = true\nformat = 'y4m'\npass = ['color', 'normal']";
    let cases = [
        ("x.gif", "", "--plays 2 --palette red --dither"),
        ("x.gif", "--plays 5 --colors 4", ""),
        ("x.png", "--padding 0 --columns 1", "--sheet --premultiplied --palette red --dither"),
        ("x.png", "--matte white --palette blue", "--sheet --padding 3 --dither"),
        ("x.png", "--frame 1", "--premultiplied --palette red --dither"),
        ("{pass}.gif", "", "--pass color --plays 2 --palette red --dither"),
    ];
    for (out, flags, from_keys) in cases {
        let wanted = render("", out, &format!("{flags} {from_keys}"));
        assert!(render(all, out, flags) == wanted, "{out} {flags}");
    }
}

#[test]
fn keys_give_way_to_the_passes_that_are_asked_for() {
    let cases = [
        ("additive = true", "--sheet --pass color,normal", "--premultiplied"),
        ("additive = true\npass = ['color', 'id']", "--sheet", "--premultiplied --pass color,id"),
        ("bit_depth = 16", "--frame 1 --pass color,id", ""),
        ("ping_pong = true", "--sheet --pass color,motion", ""),
        ("ping_pong = true", "--sheet --pass color,normal", "--ping-pong"),
    ];
    for (keys, flags, from_keys) in cases {
        let wanted = render("", "{pass}.png", &format!("{flags} {from_keys}"));
        assert!(render(keys, "{pass}.png", flags) == wanted, "{keys} {flags}");
    }
}

#[test]
fn a_golden_test_ignores_it_and_the_library_does_not() {
    let sandbox = Sandbox::new();
    sandbox.write("s.toml", DOTS);
    sandbox.ok(&["test", "s.toml", "--update"]);
    sandbox.ok(&words("render s.toml -o flags.apng --palette blue --upscale 2"));
    let path = sandbox.write("s.toml", format!("{DOTS}[export]\npalette = 'blue'\nupscale = 2"));
    sandbox.ok(&["test", "s.toml"]);
    sparkreel::Scene::load(path).unwrap().write(sandbox.path("keys.apng")).unwrap();
    assert!(sandbox.read("keys.apng") == sandbox.read("flags.apng"));
}

#[test]
fn a_mistake_is_placed_in_the_scene_and_a_palette_file_is_spared() {
    let sandbox = Sandbox::new();
    for (key, wanted) in [
        ("quality = 0", "1 and 100"),
        ("max-size = 5", "did you mean `max_size`"),
        ("max_size = 'big'", "5MB"),
        ("matte = '#0008'", "opaque"),
        ("palette = ['red', 'blu']", "`blu`"),
        ("palette = 'gone.gpl'", "no file"),
        ("audio = 'gone.wav'", "no file"),
        ("pass = 'normals'", "did you mean `normal`"),
        ("output = 'x.gif'", "unknown key"),
    ] {
        sandbox.write("s.toml", format!("[export]\n{key}"));
        let said = sandbox.fails(&["render", "s.toml"]);
        assert!(said.contains("s.toml:2:") && said.contains(wanted), "{key}: {said}");
    }
    sandbox.write("s.toml", DOTS);
    sandbox.ok(&words("render s.toml --frame 1 -o inks.png --palette red"));
    let said =
        sandbox.fails(&words("render s.toml -o inks.png --frame 0 --set export.palette=inks.png"));
    assert!(said.contains("is an input"), "{said}");
}
