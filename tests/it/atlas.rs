//! `render --atlas`, and sheets that are read again as flipbooks.

use crate::{
    outputs_support::picture,
    support::{Sandbox, is_drawn_on},
};
use image::{RgbaImage, imageops};
use serde_json::Value;

/// Its first frame is blank.
const BALL: &str = "canvas = [20, 16]\nfps = 12\nduration = 0.25\nbackground = 'transparent'\n\
    [params]\nangle = 0\n[[layer]]\nname = 'a'\nemit = { burst = 3, start = 0.05 }\nspeed = 25\n\
    angle = '=angle + 70 * random()'\ndraw = { size = 4, color = '#e94' }\n";
const BAR: &str = "canvas = [9, 25]\nfps = 5\nduration = 0.4\nbackground = 'transparent'\n\
    [[layer]]\nname = 'a'\nemit.burst = 2\nspeed = 8\ndraw = { size = 3, color = 'blue' }\n\
    [export]\npivot = [0, 25]\nupscale = 2";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("ball.toml", BALL);
    sandbox.write("bar.toml", BAR);
    sandbox
}

fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

fn json(sandbox: &Sandbox, sheet: &str) -> Value {
    serde_json::from_slice(&sandbox.read(&format!("{sheet}.sheet.json"))).unwrap()
}

/// The colour of a clear pixel does not count.
fn visible(mut rgba: Vec<u8>) -> Vec<u8> {
    rgba.chunks_mut(4).filter(|pixel| pixel[3] == 0).for_each(|pixel| pixel.fill(0));
    rgba
}

/// The untrimmed frames of an animation, one after another, as an engine would show them.
fn played(sandbox: &Sandbox, sheet: &str, animation: &str) -> Vec<u8> {
    let (json, image) = (json(sandbox, sheet), picture(sandbox, &format!("{sheet}.png")));
    let frames = json["animations"][animation].as_array().unwrap().iter().flat_map(|name| {
        let get = |part: &str, key: &str| {
            json["frames"][name.as_str().unwrap()][part][key].as_u64().unwrap() as u32
        };
        let [x, y, w, h] = ["x", "y", "w", "h"].map(|key| get("frame", key));
        let [left, top] = ["x", "y"].map(|key| get("spriteSourceSize", key).into());
        let mut whole = RgbaImage::new(get("sourceSize", "w"), get("sourceSize", "h"));
        imageops::replace(&mut whole, &*imageops::crop_imm(&image, x, y, w, h), left, top);
        whole.into_raw()
    });
    visible(frames.collect())
}

fn direct(sandbox: &Sandbox, line: &str) -> Vec<u8> {
    let rgba = visible(sandbox.ok(&words(&format!("render -o - {line}"))).stdout);
    assert!(is_drawn_on(&rgba), "{line}");
    rgba
}

#[test]
fn eight_directions_with_a_palette_and_a_pivot_are_one_scene_and_one_command() {
    let sandbox = sandbox();
    let export =
        "[export]\natlas = true\nanimation = 'fly_{angle}'\npalette = ['#f80']\npivot = [5, 4]";
    sandbox.write("fire.toml", format!("{BALL}{export}"));
    sandbox.ok(&words("render fire.toml --vary params.angle=0..360:45 -o x.png"));
    let json = json(&sandbox, "x");
    assert_eq!([&json["meta"]["columns"], &json["meta"]["rows"]], [3, 8]);
    assert_eq!(
        json["frames"]["fly_315_0002"]["pivot"],
        serde_json::json!({ "x": 0.25, "y": 0.25 })
    );
    for angle in (0..360).step_by(45) {
        let wanted =
            direct(&sandbox, &format!("ball.toml --palette #f80 --set params.angle={angle}"));
        assert!(played(&sandbox, "x", &format!("fly_{angle}")) == wanted, "{angle}");
    }
}

#[test]
fn scenes_of_other_sizes_and_rates_share_a_sheet_in_every_pass() {
    let sandbox = sandbox();
    for flags in ["", "--trim --padding 1 --extrude 2", "--trim --columns 3 --power-of-two"] {
        let line = format!("render ball.toml bar.toml --seed 1..3 --atlas {flags}");
        sandbox.ok(&words(&format!("{line} -o x.png")));
        sandbox.ok(&words(&format!("{line} -o {{pass}}.png --pass color,id,motion")));
        let json = json(&sandbox, "x");
        let names = Vec::from_iter(json["animations"].as_object().unwrap().keys());
        assert_eq!(names, ["ball_1", "ball_2", "bar_1", "bar_2"]);
        for name in names {
            let line = name.replace('_', ".toml --seed ");
            assert!(played(&sandbox, "x", name) == direct(&sandbox, &line), "{name} {flags}");
        }
        let bar = &json["frames"]["bar_2_0001"];
        assert!(bar["duration"] == 200 && bar["pivot"]["y"] == 1.0, "{bar}");
        assert!(sandbox.read("color.png") == sandbox.read("x.png"));
        assert_eq!(self::json(&sandbox, "motion")["frames"], json["frames"]);
        let ids = |rgba: Vec<u8>| Vec::from_iter(rgba.chunks(4).map(|pixel| pixel[2]));
        let wanted = ids(direct(&sandbox, "ball.toml --seed 2 --pass id"));
        assert!(ids(played(&sandbox, "id", "ball_2")) == wanted, "{flags}");
    }
}

#[test]
fn placeholders_part_a_run_into_atlases_and_a_bad_one_is_not_written() {
    let sandbox = sandbox();
    sandbox.ok(&words("render ball.toml bar.toml --seed 0..2 --atlas -o o/{name}.png"));
    assert_eq!(sandbox.list("o"), ["ball.png", "ball.sheet.json", "bar.png", "bar.sheet.json"]);
    for (rest, wanted) in [
        ("--atlas -o n/x.gif", "NAME.png"),
        ("--atlas -o n/x.png --seed 0..2 --animation a", "two animations would be called `a`"),
        ("--atlas -o n/x.png --seed 0..1001", "limit of 1000 animations"),
        ("--atlas -o n/x.png --resume", "written whole"),
        ("gone.toml --atlas -o n/x.png", "no atlas is written"),
        ("--sheet -o n/x.png --animation a", "without --atlas"),
    ] {
        let said = sandbox.fails(&words(&format!("render ball.toml {rest}")));
        assert!(said.contains(wanted) && !sandbox.path("n").exists(), "{rest}: {said}");
    }
}

/// One sprite that fills the canvas of `ball`, with its anchor on `position`.
fn player(image: &str, position: &str) -> String {
    format!(
        "canvas = [20, 16]\nfps = 12\nduration = 0.25\nbackground = 'transparent'\nblend_space = 'srgb'\n\
         [[layer]]\nname = 'a'\nemit.burst = 1\nlife = 9\nposition = {position}\n\
         draw = {{ shape = 'sprite', image = '{image}', size = 20, snap = true }}"
    )
}

#[test]
fn a_sheet_plays_again_as_it_was_drawn() {
    let sandbox = sandbox();
    let wanted = direct(&sandbox, "ball.toml --seed 1");
    for (flags, animation, position) in [
        ("--seed 1 --sheet", "", "[10, 8]"),
        ("--seed 1 --sheet --trim --padding 3 --extrude 1 --columns 5 --pivot 5,12", "", "[5, 12]"),
        ("bar.toml --seed 0..2 --atlas --trim", "#ball_1", "[10, 8]"),
        ("--seed 1 --sheet --premultiplied", "", "[10, 8]"),
    ] {
        sandbox.ok(&words(&format!("render {flags} ball.toml -o fx/x.png")));
        sandbox.write("p.toml", player(&format!("fx/x.sheet.json{animation}"), position));
        let again = direct(&sandbox, "p.toml");
        // Premultiplied levels are coarser the fainter they are, so they count by their alpha.
        let is_near = |(a, b): (&[u8], &[u8])| {
            let error = (0..3).map(|at| u32::from(a[at].abs_diff(b[at])) * u32::from(a[3])).max();
            a[3] == b[3] && error <= Some(255)
        };
        assert!(
            again.len() == wanted.len() && again.chunks(4).zip(wanted.chunks(4)).all(is_near),
            "{flags}"
        );
    }
    assert!(sandbox.fails(&words("render p.toml --sheet -o fx/x.png")).contains("is an input"));
}

#[test]
fn another_packers_rotated_frames_and_durations_are_read() {
    let sandbox = Sandbox::new();
    let upright = RgbaImage::from_fn(3, 2, |x, y| [80 * x as u8, 200 * y as u8, 9, 255].into());
    imageops::rotate90(&upright).save(sandbox.path("t.png")).unwrap();
    let cell = r#"{"frame":{"x":0,"y":0,"w":3,"h":2},"rotated":true,"duration":250}"#;
    sandbox.write(
        "t.json",
        format!(r#"{{"frames":[{cell},{cell}],"meta":{{"image":"t.png","fps":8}}}}"#),
    );
    sandbox.write("s.toml", "fps = 1");
    assert_eq!(direct(&sandbox, "s.toml --over t.json --fps 8"), upright.repeat(4));
}

#[test]
fn a_sheet_that_cannot_be_played_says_why() {
    let sandbox = sandbox();
    sandbox.ok(&words("render ball.toml bar.toml --atlas -o x.png"));
    sandbox.write("other.json", "{}");
    sandbox.write("moved/x.sheet.json", sandbox.read("x.sheet.json"));
    sandbox.write("stale/x.sheet.json", sandbox.read("x.sheet.json"));
    sandbox.ok(&words("render ball.toml --frame 0 -o stale/x.png"));
    for (image, wanted) in [
        ("x.sheet.json", "add # and one of them to its name: ball, bar"),
        ("x.sheet.json#bal", "no animation `bal`"),
        ("other.json", "not a sprite sheet's JSON"),
        ("moved/x.sheet.json#bar", "no file moved/x.png"),
        ("stale/x.sheet.json#bar", "does not fit this picture"),
    ] {
        sandbox.write("p.toml", player(image, "[0, 0]"));
        let said = sandbox.fails(&["check", "p.toml"]);
        assert!(said.contains("p.toml:11:") && said.contains(wanted), "{said}");
    }
}
