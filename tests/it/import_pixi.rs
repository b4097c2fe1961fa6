//! PixiJS configs. Their statistics are compared with the real emitter's by `.ci/pixi-oracle.mjs`.

use crate::{
    import_designer::{frame, middle, picture, with_effect},
    support::Sandbox,
};
use image::{ImageFormat, Rgba, RgbaImage};
use serde_json::{Value, json};

const RED: [u8; 4] = [255, 0, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];
const BLACK: [u8; 4] = [0, 0, 0, 255];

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
        assert_eq!(sandbox.trace(&["effect", "--frame=20"]).len(), 3 * waves);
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
