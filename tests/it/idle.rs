//! Settings with no effect get a note. The rendered pixels say which those are.

use crate::{
    golden::says,
    support::{Sandbox, is_drawn_on, repository},
};

const TOP: &str = "canvas = [16, 16]\nfps = 5\nduration = 0.6\ntick_rate = 10\n\
                   [[layer]]\nname = 'mark'\nemit.burst = 1\nposition = [1, 1]\n\
                   [[layer]]\nname = 'p'\nemit.burst = 4\n";
const SPRITE: &str = "draw = { shape = 'sprite', image = 'i.png' }";
const FLIPBOOK: &str = "draw = { shape = 'sprite', image = 'i.png', cells = [2, 1] }";
const HEIR: &str =
    "[[layer]]\nname = 'c'\nemit = { from = 'p', on = 'birth' }\ndraw.color = 'inherit'";
const FLUID: &str = "force = { type = 'fluid', fluid = 'f' }\n\
                     [fluid.f]\ncells = [4, 4]\njet = { size = 12, acceleration = [200, 0] }";
const DYE: &str = "[[layer]]\nname = 'd'\ntype = 'dye'\nfluid = 'f'";
const TILES: &str = "[[layer]]\nname = 't'\ntype = 'tiles'\ncollider = 'm'\n\
                     [collider.m]\nshape = 'tiles'\ntile_size = 4\nrows = ['.x']";
const TRACK: &str = "position.track = 't'\n[track.t]\nposition = [8, 8]";

/// Asserts that `change` gets a note by its key if, and only if, it changes no pixel.
#[track_caller]
fn assert_noted_if_idle(rest: &str, change: &str, is_idle: bool) {
    let sandbox = Sandbox::new();
    image::RgbImage::from_fn(2, 1, |x, _| [200, 200 * x as u8, 0].into())
        .save(sandbox.path("i.png"))
        .unwrap();
    sandbox.write("s.toml", format!("{TOP}{rest}"));
    let render = ["render", "s.toml", "-o", "-", "--strict"];
    let (before, after) =
        (sandbox.ok(&render), sandbox.ok(&[&render[..], &["--set", change]].concat()));
    assert!(is_drawn_on(&before.stdout));
    assert_eq!(before.stdout == after.stdout, is_idle, "{change} with {rest}");
    let key = format!("`{}`", change.split_once('=').unwrap().0);
    assert!(!before.stderr.contains(&key), "{}", before.stderr);
    let is_noted = after.stderr.contains(&key) && after.stderr.contains("has no effect");
    assert_eq!(is_noted, is_idle, "{change} with {rest}: {}", after.stderr);
}

#[test]
fn whitening_is_noted_only_where_the_colour_is_always_white() {
    let change = "layer.p.draw.white_over_life=[1, 0]";
    assert_noted_if_idle(SPRITE, change, true);
    assert_noted_if_idle("draw.color = { one_of = ['white', '#fff8'] }", change, true);
    assert_noted_if_idle(HEIR, "layer.c.draw.white_over_life=[1]", true);
    let red_parent = format!("draw.color = 'red'\n{HEIR}");
    assert_noted_if_idle(&red_parent, "layer.c.draw.white_over_life=[1]", false);
    for tinted in [
        &SPRITE.replace('}', ", color = 'blue' }"),
        "draw.color_at_death = 'red'",
        "draw.color_over_life = ['white', 'red']",
        "draw.color = { red = 1 }",
        "area = { shape = 'image', image = 'i.png' }",
    ] {
        assert_noted_if_idle(tinted, change, false);
    }
}

#[test]
fn the_look_of_what_is_not_drawn_is_noted_unless_children_depend_on_it() {
    let none = "draw.shape = 'none'\n";
    for change in ["size=4", "size=9", "color=red", "blend=add", "opacity_over_life=[1, 0]"] {
        assert_noted_if_idle(none, &format!("layer.p.draw.{change}"), true);
    }
    assert_noted_if_idle(&format!("{none}{HEIR}"), "layer.p.draw.color=red", false);
    let shrinking = format!("{none}grow.rate = -8\n[[layer]]\nname = 'c'\nemit.from = 'p'");
    assert_noted_if_idle(&shrinking, "layer.p.draw.size=1", false);
}

#[test]
fn what_nothing_names_is_noted() {
    for change in [
        "fluid.f={ cells = [4, 4] }",
        "collider.c={ shape = 'plane', position = [0, 9] }",
        "track.t={ position = [1, 1] }",
        "keys.go=[[0, 1]]",
    ] {
        assert_noted_if_idle("", change, true);
    }
}

#[test]
fn other_settings_are_noted_just_when_they_change_no_pixel() {
    let dyed = FLUID.replace("size = 12", "size = 12, color = 'red'");
    let (ring, shown) = ("area = { shape = 'ring', size = 12 }", format!("{dyed}\n{DYE}"));
    let moving = FLUID.replace(
        "size = 12",
        "size = 12, position.keyframes = [{ time = 0, value = [8, 0] }, { time = 1, value = [8, 16] }]",
    );
    let stops = "draw.size_over_life = [{ time = 0, value = 1 }, { time = 1, value = 3 }]";
    // The change, a scene in which it is idle, and one in which it is not.
    let cases: [(&str, &str, &str); 11] = [
        ("layer.p.drag=3", "", "speed = 9"),
        ("layer.p.max_speed=1", "", "gravity = [0, 50]"),
        ("layer.p.area.tilt=60", "", "speed = 9"),
        ("layer.p.area.even_radius=true", ring, &ring.replace('}', ", thickness = 6 }")),
        (
            "layer.p.draw.core_color=red",
            "speed = 20\ndraw.shape = 'ribbon'",
            "speed = 20\ndraw = { shape = 'ribbon', core = 0.5 }",
        ),
        ("layer.p.draw.loop=false", FLIPBOOK, &FLIPBOOK.replace('}', ", fps = 5 }")),
        ("fluid.f.fade=5", &dyed, &shown),
        ("fluid.f.buoyancy=[0, -900]", FLUID, &dyed),
        ("fluid.f.jet.color=blue", FLUID, &shown),
        ("fluid.f.jet.stir=50", FLUID, &moving),
        ("track.t.first_move=[9, 0]", TRACK, &format!("push = 1\n{TRACK}")),
    ];
    for (change, idle, working) in cases {
        assert_noted_if_idle(idle, change, true);
        assert_noted_if_idle(working, change, false);
    }
    assert_noted_if_idle(TILES, "layer.t.legend.o={ color = 'red' }", true);
    assert_noted_if_idle(TILES, "layer.t.legend.x={ color = 'red' }", false);
    assert_noted_if_idle(stops, "layer.p.draw.size_over_life.0.ease=in", true);
    assert_noted_if_idle(stops, "layer.p.draw.size_over_life.1.ease=in", false);

    let sandbox = Sandbox::new();
    sandbox.write("s.toml", format!("{TOP}{FLUID}\n{DYE}"));
    says(&sandbox.ok(&["check", "s.toml"]).stderr, &["`layer.d.fluid`", "a `color`"]);
}

#[test]
fn thousands_of_idle_settings_make_one_short_note() {
    let sandbox = Sandbox::new();
    sandbox.write("s.toml", (0..2000).map(|n| format!("keys.k{n} = []\n")).collect::<String>());
    let notes = sandbox.ok(&["check", "s.toml"]).stderr;
    says(&notes, &["`keys.k7` and 1992 more"]);
    assert_eq!(notes.lines().count(), 1);
}

#[test]
fn no_shipped_scene_or_imported_effect_has_an_idle_setting() {
    let sandbox = Sandbox::new();
    for (folder, least) in [("scenes", 18), ("scenes/sprites", 5), ("tests/effects", 5)] {
        let files = std::fs::read_dir(repository(folder)).unwrap();
        let files: Vec<_> = (files.map(|entry| entry.unwrap().path()))
            .filter(|file| file.extension().is_some_and(|extension| extension != "png"))
            .map(|file| file.into_os_string().into_string().unwrap())
            .collect();
        assert!(files.len() >= least, "{files:?}");
        let args: Vec<_> = ["check"].into_iter().chain(files.iter().map(String::as_str)).collect();
        let notes = sandbox.ok(&args).stderr;
        assert!(!notes.contains("no effect") && !notes.contains("golden_frames"), "{notes}");
    }
}

#[test]
fn check_notes_golden_frames_just_when_an_update_would_refuse_them() {
    let sandbox = Sandbox::new();
    for (frames, is_past) in [("[0, 2]", false), ("[3, 0]", true)] {
        sandbox.write("s.toml", format!("golden_frames = {frames}\n{TOP}"));
        let notes = sandbox.ok(&["check", "s.toml"]).stderr;
        assert_eq!(notes.contains("`golden_frames` names frame 3"), is_past, "{notes}");
        assert_eq!(sandbox.run(&["test", "s.toml", "--update"]).code == 2, is_past);
    }
}
