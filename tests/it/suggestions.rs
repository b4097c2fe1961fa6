//! An unknown name gets a near name, a synonym or the list, and never a far-fetched guess.

use crate::{golden::says, support::Sandbox};
use sparkreel::Scene;

#[track_caller]
fn refusal(scene: &str) -> String {
    Scene::parse("s", scene).unwrap_err().to_string().lines().next().unwrap().into()
}

fn layer(keys: &str) -> String {
    format!("[collider.c]\nshape = 'plane'\nposition = [0, 0]\n[[layer]]\nname = 'p'\n{keys}")
}

#[test]
fn slips_other_spellings_and_synonyms_are_suggested() {
    for (keys, meant) in [
        ("lfie = 1", "life"),
        ("lifetime = 1", "life"),
        ("vel = [1, 1]", "velocity"),
        ("MaxSpeed = 1", "max_speed"),
        ("draw.size-over-life = [1]", "size_over_life"),
        ("draw.opacity_over_lifetime = [1]", "opacity_over_life"),
        ("rotation_speed = 1", "spin"),
        ("draw.radius = 1", "size"),
        ("area = { shape = 'disc', radius = 1 }", "size"),
        ("draw.alpha = 1", "opacity"),
        ("draw.blend = 'additive'", "add"),
        ("draw.shape = 'circle'", "disc"),
        ("draw.shape = 'rect'", "square"),
        ("draw.shape = 'box'", "square"),
        ("draw = { shape = 'square', outline = 1 }", "stroke"),
        ("draw = { shape = 'sprite', file = 'a.png' }", "image"),
        ("area = { shape = 'image', file = 'a.png' }", "image"),
        ("area.shape = 'circle'", "disc"),
        ("area.shape = 'square'", "rect"),
        ("area.shape = 'box'", "rect"),
        ("area.type = 'disc'", "shape"),
        ("[collider.d]\nshape = 'disc'", "circle"),
        ("[collider.d]\nshape = 'rect'", "box"),
        ("[collider.d]\nshape = 'square'", "box"),
    ] {
        says(&refusal(&layer(keys)), &[&format!("did you mean `{meant}`?")]);
    }
    says(
        &refusal(&layer("draw.outline = 1")),
        &["`stroke`", "shape = \"square\" or \"path\" or \"ring\" or \"arc\""],
    );
}

#[test]
fn a_name_that_is_like_none_gets_no_guess() {
    for (keys, listed) in [
        ("area.width_px = 1", "choose from: offset, shape, tilt"),
        ("area = { shape = 'disc', girth = 1 }", "choose from: offset, shape, size, tilt"),
        ("area.shape = 'spiral'", "choose from: cone, disc,"),
        ("draw.shape = 'heart'", "choose from: arc, disc, glow,"),
        ("kilos = 1", "choose from: aim,"),
        ("draw.color = 'tangerine'", "known names is like it"),
        ("collide.with = 'x'", "there is only `c`"),
    ] {
        let message = refusal(&layer(keys));
        says(&message, &[listed]);
        assert!(!message.contains("did you mean") && !message.contains("nearest"), "{message}");
    }
}

#[test]
fn an_unknown_tag_is_blamed_before_the_keys_beside_it() {
    for (keys, tag) in [
        ("area = { radius = 9, shape = 'circle' }", "circle"),
        ("area = { tilt = 'steep', shape = 'helix' }", "helix"),
        ("draw = { text = 'hi', size = [1, 2], shape = 'banner' }", "banner"),
        ("force = { amount = 1, type = 'magnet' }", "magnet"),
        ("collide = { with = 'c', sound = 1, response = 'beep' }", "beep"),
        ("video = 'a.mp4'\ntype = 'footage'", "footage"),
        ("[collider.d]\ncorners = 3\nshape = 'triangle'", "triangle"),
    ] {
        says(&refusal(&layer(keys)), &[&format!("unknown value `{tag}`")]);
    }
    says(&refusal(&layer("area = { radius = 9, shape = 4 }")), &["`shape`: expected one of"]);
}

#[test]
fn each_of_many_thousands_of_names_finds_its_own_entry() {
    const COUNT: usize = 30_000;
    let sandbox = Sandbox::new();
    let keys: Vec<_> = (0..COUNT).map(|n| format!("\"key{n}\": []")).collect();
    let offsets: Vec<_> = (0..COUNT).rev().map(|n| format!("\"key{n}\": [{n}, 0]")).collect();
    let scene = format!(
        r#"{{"keys": {{{}}}, "layer": {{"name": "p", "position": [0, 0], "emit": {{"burst": 1, "key": {{{}}}}}}}}}"#,
        keys.join(","),
        offsets.join(",")
    );
    sandbox.write("s.json", scene);
    let rows = sandbox.trace(&["s.json", "--frame=0", "--set", "keys.key12345=[[0, 1]]"]);
    assert_eq!(rows.iter().map(|row| row.x).collect::<Vec<_>>(), [12345.0]);
}
