//! PixiJS configs. Their statistics are compared with the real emitter's by `.ci/pixi-oracle.mjs`.

use crate::{
    import_designer::{frame, middle, picture, with_effect},
    support::{Sandbox, spread},
};
use image::{ImageFormat, Rgba, RgbaImage};
use serde_json::{Value, json};

const RED: [u8; 4] = [255, 0, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];
const BLACK: [u8; 4] = [0, 0, 0, 255];
const CENTRED: &str = "layer.particles.position=[16,16]";

/// One particle that lives for a second, beside red.png and blue.png, unless `more` says otherwise.
fn emitter(more: Value) -> Sandbox {
    let mut config = json!({ "lifetime": { "min": 1, "max": 1 }, "frequency": 5 });
    config.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    let sandbox = with_effect(config.to_string());
    sandbox.write("red.png", picture(8, 8, RED, ImageFormat::Png));
    sandbox.write("art/blue.png", picture(16, 8, BLUE, ImageFormat::Png));
    sandbox
}

fn behaviors(list: Value) -> Value {
    let each = |(kind, config)| json!({ "type": kind, "config": config });
    json!({ "behaviors": list.as_object().unwrap().iter().map(each).collect::<Vec<_>>() })
}

#[test]
fn the_three_dialects_of_one_effect_play_alike() {
    let list = |from: Value, to: Value| json!({ "list": [{ "time": 0, "value": from }, { "time": 1, "value": to }] });
    let (speed, color) = (list(json!(100), json!(0)), list(json!("#ff0000"), json!("0x0000ff")));
    let turn = json!({ "min": 90, "max": 90 });
    let dialects = [
        json!({ "speed": { "start": 100, "end": 0 }, "color": { "start": "ff0000", "end": "800000ff" }, "startRotation": turn }),
        json!({ "speed": speed, "color": color, "startRotation": turn }),
        behaviors(
            json!({ "moveSpeed": { "speed": speed }, "color": { "color": color }, "rotationStatic": turn }),
        ),
    ];
    for config in dialects {
        for (flip, down) in [(&[][..], 1.0), (&["--flip-y"], -1.0)] {
            let flags = ["effect", "--strict", "--texture=red.png", "--frame=10"];
            let origin = ["--set", "layer.particles.position=[0,0]"];
            let row = &emitter(config.clone()).trace(&[&flags[..], &origin, flip].concat())[0];
            for (got, wanted) in
                [(row.x, 0.0), (row.y, 32.0 * down), (row.r, 0.6), (row.b, 0.4), (row.size, 8.0)]
            {
                assert!((got - wanted).abs() < 1e-3, "{config}: {row:?}");
            }
        }
    }
}

#[test]
fn an_emitters_lifetime_loses_one_interval() {
    for (seconds, waves) in [(0.41, 2), (0.39, 1), (0.19, 0)] {
        let sandbox =
            emitter(json!({ "frequency": 0.2, "emitterLifetime": seconds, "particlesPerWave": 3 }));
        assert_eq!(sandbox.trace_or_none(&["effect", "--frame=20"]).len(), 3 * waves);
    }
}

#[test]
fn textures_in_order_keep_their_own_sizes() {
    let mut config = behaviors(json!({ "textureOrdered": { "textures": ["red.png", "blue"] } }));
    config["particlesPerWave"] = json!(3);
    let rows = emitter(config).trace(&["effect", "--strict", "--frame=0"]);
    assert_eq!(rows.iter().map(|row| row.size).collect::<Vec<_>>(), [8.0, 16.0, 8.0]);
}

#[test]
fn a_flipbook_repeats_counted_frames_and_then_loops_or_holds() {
    let textures = json!([{ "texture": "red.png", "count": 2 }, "art/blue.png"]);
    for (rate, loops, shown) in
        [(5, true, [RED, BLUE, RED]), (5, false, [RED, BLUE, BLUE]), (-1, true, [RED, RED, BLUE])]
    {
        let anim = json!({ "framerate": rate, "loop": loops, "textures": textures });
        let sandbox = emitter(behaviors(json!({ "animatedSingle": { "anim": anim } })));
        let at = |number| middle(&frame(&sandbox, &["--strict", "--frame", number]));
        assert_eq!(["7", "12", "18"].map(at), shown);
    }
}

#[test]
fn an_atlas_frame_is_turned_back_and_untrimmed() {
    let sandbox = emitter(behaviors(json!({ "textureSingle": { "texture": "bar" } })));
    // A bar that is red on the left, stored a quarter turn clockwise, so red on top.
    let sheet = RgbaImage::from_fn(10, 16, |x, y| {
        Rgba(if x < 2 {
            [255; 4]
        } else if y < 8 {
            RED
        } else {
            BLUE
        })
    });
    sheet.save(sandbox.path("art/sheet.png")).unwrap();
    let cell = json!({
        "filename": "bar.png", "rotated": true, "frame": { "x": 2, "y": 0, "w": 16, "h": 8 },
        "spriteSourceSize": { "x": 0, "y": 8, "w": 16, "h": 8 }, "sourceSize": { "w": 16, "h": 16 },
    });
    sandbox.write(
        "art/a.json",
        json!({ "frames": [cell], "meta": { "image": "sheet.png" } }).to_string(),
    );
    let frame = frame(&sandbox, &["--strict"]);
    let (x, y) = (frame.width() / 2, frame.height() / 2);
    let seen = [(x - 4, y + 4), (x + 4, y + 4), (x - 4, y - 4)].map(|at| frame[at].0);
    assert_eq!(seen, [RED, BLUE, BLACK]);
}

fn single(texture: &str) -> Sandbox {
    emitter(behaviors(json!({ "textureSingle": { "texture": texture } })))
}

/// An atlas at `path` of one colour, whose only frame is 8 pixels square unless `cell` says more.
fn atlas(sandbox: &Sandbox, path: &str, name: &str, color: [u8; 4], mut cell: Value, meta: Value) {
    let image = format!("{}-page.png", path.trim_end_matches(".json").replace('@', ""));
    sandbox.write(&image, picture(8, 8, color, ImageFormat::Png));
    cell["frame"] = json!({ "x": 0, "y": 0, "w": 8, "h": 8 });
    let mut atlas = json!({ "frames": { name: cell }, "meta": meta });
    atlas["meta"]["image"] = json!(image);
    sandbox.write(path, atlas.to_string());
}

#[test]
fn the_likest_name_wins_wherever_it_is() {
    let given = ["--texture=a.json", "--texture=b.json"];
    for (wanted, flags) in [("red/1.png", &[][..]), ("red/1.png", &given), ("old/red/1", &[])] {
        let sandbox = single(wanted);
        atlas(&sandbox, "a.json", "blue/1.png", BLUE, json!({}), json!({}));
        atlas(&sandbox, "b.json", "red/1.png", RED, json!({}), json!({}));
        sandbox.write("1.png", picture(8, 8, BLUE, ImageFormat::Png));
        assert_eq!(middle(&frame(&sandbox, flags)), RED, "{wanted} {flags:?}");
    }
    let given = ["--texture=blue/1.png", "--texture=red/1.png"];
    for (wanted, flags) in [("red/1.png", &given[..]), ("old/red/1.png", &[])] {
        let sandbox = single(wanted);
        sandbox.write("blue/1.png", picture(8, 8, BLUE, ImageFormat::Png));
        sandbox.write("red/1.png", picture(8, 8, RED, ImageFormat::Png));
        assert_eq!(middle(&frame(&sandbox, flags)), RED, "{wanted} {flags:?}");
    }
}

#[test]
fn a_resolution_in_a_name_divides_the_size() {
    let textures = ["dot@2x.png", "red.png", "dot@0.5x.png", "a", "b", "c@2x"];
    let mut config = behaviors(json!({ "textureOrdered": { "textures": textures } }));
    config["particlesPerWave"] = json!(6);
    let sandbox = emitter(config);
    for name in ["dot@2x.png", "dot@0.5x.png"] {
        sandbox.write(name, picture(6, 6, RED, ImageFormat::Png));
    }
    atlas(&sandbox, "a@4x.json", "a", RED, json!({}), json!({ "scale": "1" }));
    atlas(&sandbox, "b.json", "b", RED, json!({}), json!({ "scale": "2" }));
    atlas(&sandbox, "c.json", "c@2x", RED, json!({}), json!({}));
    let sizes = |flags: &[&str]| {
        let rows = sandbox.trace(&[&["effect", "--strict", "--frame=0"], flags].concat());
        rows.iter().map(|row| (row.size * 1000.0).round() / 1000.0).collect::<Vec<_>>()
    };
    assert_eq!(sizes(&[]), [3.0, 8.0, 12.0, 2.0, 4.0, 8.0]);
    sandbox.write("given@3x.png", picture(6, 6, RED, ImageFormat::Png));
    assert_eq!(sizes(&["--texture=given@3x.png"]), [2.0; 6]);
}

#[test]
fn a_frame_lies_where_pixijs_puts_it() {
    let place = json!({ "x": 6, "y": -2, "w": 8, "h": 8 });
    let whole = json!({ "w": 12, "h": 12 });
    // Its left, top, right and bottom, from the particle.
    for (cell, edges) in [
        (
            json!({ "trimmed": false, "spriteSourceSize": place, "sourceSize": whole }),
            [-4, -4, 4, 4],
        ),
        (json!({ "trimmed": true, "spriteSourceSize": place, "sourceSize": whole }), [0, -8, 8, 0]),
        (json!({ "spriteSourceSize": place }), [2, -6, 10, 2]),
        (json!({ "sourceSize": whole }), [-6, -6, 6, 6]),
    ] {
        let sandbox = single("square");
        atlas(&sandbox, "a.json", "square", RED, cell.clone(), json!({}));
        let frame = frame(&sandbox, &["--strict", "--set", "canvas=[32,32]", "--set", CENTRED]);
        let lit = frame.enumerate_pixels().filter(|(.., pixel)| pixel[0] > 127);
        let lit: Vec<_> = lit.map(|(x, y, _)| [x, y].map(|at| at as i32 - 16)).collect();
        let ([left, top], [right, bottom]) = (lit[0], lit[lit.len() - 1]);
        assert_eq!([left, top, right + 1, bottom + 1], edges, "{cell}");
    }
}

#[test]
fn a_negative_scale_turns_a_sprite_half_round() {
    let curve = json!({ "start": -1, "end": -2 });
    let falling =
        json!({ "accel": { "x": 1, "y": 0 }, "minStart": 1, "maxStart": 1, "rotate": true });
    for config in [
        behaviors(json!({ "scaleStatic": { "min": -1, "max": -1 } })),
        behaviors(json!({ "scale": { "scale": curve }, "noRotation": {} })),
        behaviors(json!({ "scale": { "scale": curve }, "moveAcceleration": falling })),
        json!({ "scale": curve, "startRotation": { "min": -1, "max": 1 }, "speed": { "start": 1, "end": 1 } }),
    ] {
        let sandbox = emitter(config.clone());
        corner(&sandbox);
        let flags =
            ["--strict", "--texture=corner.png", "--set", "canvas=[32,32]", "--set", CENTRED];
        let frame = frame(&sandbox, &flags);
        let seen = [(12, 12), (20, 12), (12, 20), (20, 20)].map(|at| frame[at].0);
        assert_eq!(seen, [BLUE, BLUE, BLUE, RED], "{config}");
    }
}

/// Writes corner.png, 16 pixels square, whose top left quarter is red and the rest blue.
fn corner(sandbox: &Sandbox) {
    let image = RgbaImage::from_fn(16, 16, |x, y| Rgba(if x.max(y) < 8 { RED } else { BLUE }));
    image.save(sandbox.path("corner.png")).unwrap();
}

#[test]
fn a_scale_that_changes_sign_keeps_its_size() {
    let sandbox = emitter(json!({ "scale": { "start": -1, "end": 3 } }));
    for row in sandbox.trace(&["effect", "--strict", "--texture=red.png"]) {
        assert!((row.size - 8.0 * (4.0 * row.age - 1.0).abs()).abs() < 1e-3, "{row:?}");
    }
    corner(&sandbox);
    let said = sandbox.fails(&["check", "effect", "--strict", "--texture=corner.png"]);
    assert!(said.contains("`scale` changes sign"), "{said}");

    for (min, mean) in [(-1, 10.0), (-3, 12.0)] {
        let mut config = behaviors(json!({ "scaleStatic": { "min": min, "max": 3 } }));
        config["particlesPerWave"] = json!(1000);
        let rows = emitter(config).trace(&["effect", "--texture=red.png", "--frame=0"]);
        assert!((spread(rows.iter().map(|row| row.size)).0 - mean).abs() < 0.7);
        assert!(rows.iter().all(|row| row.size > 0.0));
    }
}

#[test]
fn a_given_texture_replaces_a_named_one() {
    let sandbox = emitter(behaviors(json!({ "textureSingle": { "texture": "red.png" } })));
    assert_eq!(middle(&frame(&sandbox, &["--texture", "art/blue.png"])), BLUE);
}

#[test]
fn a_sprite_points_the_way_that_it_is_launched_unless_told_not_to() {
    for (upright, shown) in [(false, [BLUE, BLACK]), (true, [BLACK, BLUE])] {
        let config = json!({ "startRotation": { "min": 89, "max": 91 }, "speed": { "start": 0.01, "end": 0.01 }, "noRotation": upright });
        let frame = frame(&emitter(config), &["--texture", "art/blue.png"]);
        let (x, y) = (frame.width() / 2, frame.height() / 2);
        assert_eq!([frame[(x, y + 6)].0, frame[(x + 6, y)].0], shown);
    }
}

#[test]
fn what_is_left_out_is_named() {
    let mut config = behaviors(json!({
        "wobble": { "amount": 1 },
        "alphaStatic": { "alpha": 1, "beta": 2 },
        "blendMode": { "blendMode": "overlay" },
        "movePath": { "path": "process.exit(7)", "speed": { "start": 1, "end": 1 } },
        "textureSingle": { "texture": "gone.png" },
    }));
    config["sparkle"] = json!(true);
    let said = emitter(config).ok(&["check", "effect"]).stderr;
    for key in
        ["`wobble`", "config.beta`", "config.blendMode`", "config.path`", "gone.png", "`sparkle`"]
    {
        assert!(said.contains(key), "{key}: {said}");
    }
    assert_eq!(said.lines().count(), 6, "{said}");
}

#[test]
fn a_wrong_value_is_named_with_its_line() {
    let sandbox = with_effect("{\n\"lifetime\": { \"min\": 1,\n\"max\": \"long\" } }");
    let said = sandbox.fails(&["check", "effect"]);
    assert!(said.contains("effect:3: `lifetime.max` should be a number"), "{said}");
}
