//! `.pex` and `.plist` files, against closed forms of their runtimes' update rules.

use crate::support::{Particle, Sandbox, spread};
use base64::{Engine, prelude::BASE64_STANDARD};
use image::{ImageFormat, Rgba, RgbaImage};
use std::{
    collections::BTreeMap,
    io::{Cursor, Write},
};

/// Settings by a plist's names, laid over those of a plain white effect.
fn settings(changes: &str) -> BTreeMap<String, String> {
    let plain = "maxParticles=100 particleLifespan=2 duration=-1 startParticleSize=10 \
                 finishParticleSize=10 blendFuncSource=770 blendFuncDestination=771 \
                 textureFileName=dot.png";
    let white = ["start", "finish"].into_iter().flat_map(|end| {
        ["Red", "Green", "Blue", "Alpha"]
            .map(|channel| (format!("{end}Color{channel}"), "1".into()))
    });
    let pairs = plain.split_whitespace().chain(changes.split_whitespace());
    let pairs = pairs.map(|pair| pair.split_once('=').unwrap());
    white.chain(pairs.map(|(key, value)| (key.into(), value.into()))).collect()
}

pub fn plist(changes: &str) -> String {
    let entry = |(key, value): (String, String)| {
        let tag = if value.parse::<f64>().is_ok() { "real" } else { "string" };
        format!("<key>{key}</key><{tag}>{value}</{tag}>\n")
    };
    let entries: String = settings(changes).into_iter().map(entry).collect();
    format!(
        "<?xml version=\"1.0\"?>\n<!DOCTYPE plist PUBLIC \"-//Apple//DTD PLIST 1.0//EN\" \
         \"PropertyList-1.0.dtd\">\n<plist version=\"1.0\"><dict>\n{entries}</dict></plist>"
    )
}

pub fn json(changes: &str) -> String {
    let entry = |(key, value): (String, String)| {
        (key, value.parse::<f64>().map_or(serde_json::Value::String(value), Into::into))
    };
    format!("{:#}", settings(changes).into_iter().map(entry).collect::<serde_json::Value>())
}

pub fn pex(changes: &str) -> String {
    let mut elements: BTreeMap<String, String> = BTreeMap::new();
    for (key, value) in settings(changes) {
        let parts = ["Red", "Green", "Blue", "Alpha", "x", "y"];
        let split = parts.iter().find_map(|part| Some((key.strip_suffix(part)?, *part)));
        let (element, attribute) = match key.as_str() {
            "textureFileName" => ("texture", "name"),
            "textureImageData" => ("texture", "data"),
            key => split.unwrap_or((key, "value")),
        };
        *elements.entry(element.into()).or_default() +=
            &format!(" {}=\"{value}\"", attribute.to_lowercase());
    }
    let lines: String = elements.iter().map(|(name, rest)| format!("<{name}{rest}/>\n")).collect();
    format!("<particleEmitterConfig>\n{lines}</particleEmitterConfig>")
}

pub fn picture(width: u32, height: u32, color: [u8; 4], format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    RgbaImage::from_pixel(width, height, Rgba(color)).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// A folder with the effect as `effect`, which has no extension, and a white `dot.png`.
pub fn with_effect(bytes: impl AsRef<[u8]>) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("effect", bytes);
    sandbox.write("dot.png", picture(4, 4, [255; 4], ImageFormat::Png));
    sandbox
}

pub fn frame(sandbox: &Sandbox, flags: &[&str]) -> RgbaImage {
    let frame = if flags.contains(&"--frame") { &[][..] } else { &["--frame", "0"] };
    sandbox.ok(&[&["render", "effect", "-o", "frame.png"], frame, flags].concat());
    image::load_from_memory(&sandbox.read("frame.png")).unwrap().into_rgba8()
}

pub fn middle(frame: &RgbaImage) -> [u8; 4] {
    frame[(frame.width() / 2, frame.height() / 2)].0
}

/// The particles at one time, with the emitter at the origin. There may be no warning.
fn at(seconds: f64, effect: &str, flags: &[&str]) -> Vec<Particle> {
    let frame = format!("--frame={}", (seconds * 100.0).round());
    let fixed = ["effect", "--strict", "--fps=100", "--duration=9", &frame];
    let origin = ["--set", "layer.particles.position=[0,0]"];
    with_effect(effect).trace(&[&fixed[..], &origin, flags].concat())
}

#[track_caller]
fn near(got: f64, wanted: f64, within: f64) {
    assert!((got - wanted).abs() <= within, "{got} is not within {within} of {wanted}");
}

/// Each way to write and play an effect, with 1 if its y then grows downward and −1 if upward.
fn each_convention(changes: &str, check: impl Fn(&Particle, f64)) {
    for (effect, flags, down) in [
        (pex(changes), &[][..], 1.0),
        (pex(changes), &["--flip-y"], -1.0),
        (pex(&format!("{changes} yCoordFlipped=1")), &[], -1.0),
        (plist(changes), &[], -1.0),
        (plist(changes), &["--flip-y"], 1.0),
        (json(changes), &[], -1.0),
    ] {
        let rows = at(1.5, &effect, flags);
        assert!(rows.len() > 50);
        rows.iter().for_each(|row| check(row, down));
    }
}

#[test]
fn gravity_mode_is_a_parabola_in_the_files_own_axes() {
    each_convention("speed=100 angle=30 gravityx=-20 gravityy=50", |row, down| {
        let t = row.age;
        near(row.x, 50.0 * 3f64.sqrt() * t - 10.0 * t * t, 0.01);
        near(row.y, down * (50.0 * t + 25.0 * t * t), 0.01);
    });
}

#[test]
fn radius_mode_is_a_spiral_that_starts_opposite_its_angle() {
    let changes =
        "emitterType=1 maxRadius=100 minRadius=20 angle=30 rotatePerSecond=90 gravityy=99";
    each_convention(changes, |row, down| {
        let radius = 100.0 - 40.0 * row.age;
        let (sin, cos) = libm::sincos((30.0 + 90.0 * row.age).to_radians());
        near(row.x, -radius * cos, 0.01);
        near(row.y, -radius * sin * down, 0.01);
    });
}

#[test]
fn radial_and_tangential_accelerations_follow_the_update_rule() {
    let changes = "speed=100 angle=0 radialAcceleration=-30 tangentialAcceleration=40";
    each_convention(changes, |row, down| {
        let ([mut x, mut y], [mut vx, mut vy], step) = ([0.0, 0.0], [100.0, 0.0], row.age / 2000.0);
        for _ in 0..2000 {
            let length = libm::hypot(x, y).max(1e-12);
            vx += (-30.0 * x - 40.0 * y) / length * step;
            vy += (-30.0 * y + 40.0 * x) / length * step;
            (x, y) = (x + vx * step, y + vy * step);
        }
        near(row.x, x, 0.2);
        near(row.y, y * down, 0.2);
    });
}

#[test]
fn a_flag_of_minus_one_negates_each_step_in_gravity_mode_and_only_y_in_radius_mode() {
    let rows = |changes: &str, flags: &[&str]| {
        let fixed = ["effect", "--frame=40", "--set", "layer.particles.position=[0,0]"];
        let effect = plist(&format!("maxParticles=10 yCoordFlipped=-1 {changes}"));
        let rows = with_effect(effect).trace(&[&fixed[..], flags].concat());
        assert!(rows.len() > 5);
        rows
    };
    for (angle, flags, down) in [(30, &[][..], -1.0), (250, &[], -1.0), (-70, &["--flip-y"], 1.0)] {
        let forces = "gravityx=15 gravityy=-25 radialAcceleration=-30 tangentialAcceleration=40";
        for row in rows(&format!("speed=100 angle={angle} {forces}"), flags) {
            let (sin, cos) = libm::sincos(f64::from(angle).to_radians());
            let ([mut x, mut y], [mut vx, mut vy]) = ([0.0, 0.0], [100.0 * cos, 100.0 * sin]);
            let step = row.age / 2000.0;
            for _ in 0..2000 {
                let length = libm::hypot(x, y).max(1e-12);
                vx += (15.0 + (-30.0 * x - 40.0 * y) / length) * step;
                vy += (-25.0 + (-30.0 * y + 40.0 * x) / length) * step;
                (x, y) = (x - vx * step, y - vy * step);
            }
            near(row.x, x, 0.3);
            near(row.y, y * down, 0.3);
        }
    }
    for row in rows("emitterType=1 maxRadius=100 minRadius=100 angle=30", &[]) {
        near(row.x, -50.0 * 3f64.sqrt(), 0.01);
        near(row.y, -50.0, 0.01);
    }
}

#[test]
fn a_name_plays_as_its_number() {
    let scene = |changes: &str| {
        let sandbox = with_effect(pex(&format!("maxParticles=2 {changes}")));
        sandbox.ok(&["import", "effect"]);
        String::from_utf8(sandbox.read("effect.toml")).unwrap()
    };
    for (code, name) in [
        (0, "ZERO"),
        (1, "GL_ONE"),
        (768, "SOURCE_COLOR"),
        (769, "oneMinusSourceColor"),
        (770, "SOURCE_ALPHA"),
        (770, "0x302"),
        (771, "GL_ONE_MINUS_SRC_ALPHA"),
        (772, "DESTINATION_ALPHA"),
        (773, "ONE_MINUS_DST_ALPHA"),
        (774, "destinationColor"),
        (775, "ONE_MINUS_DESTINATION_COLOR"),
    ] {
        let both = |value: &str| format!("blendFuncSource={value} blendFuncDestination={value}");
        assert_eq!(scene(&both(name)), scene(&both(&code.to_string())));
    }
    assert_eq!(scene("emitterType=RADIAL"), scene("emitterType=1"));
    let said = with_effect(json("blendFuncSource=SAUCE")).fails(&["check", "effect"]);
    assert!(said.contains("effect:3: `blendFuncSource` is \"SAUCE\"; it should be a blend factor"));
}

#[test]
fn creators_handle_on_a_texture_matters_only_when_there_is_no_other() {
    let handle = "spriteFrameUuid=472df5d3-0000-4000-8000-000000000001";
    assert_eq!(middle(&frame(&with_effect(plist(handle)), &["--strict"])), [255; 4]);
    let sandbox = with_effect(plist(&format!("{handle} textureFileName=")));
    assert!(sandbox.fails(&["check", "effect", "--strict"]).contains("`spriteFrameUuid`"));
    sandbox.ok(&["check", "effect", "--strict", "--texture", "dot.png"]);
}

#[test]
fn size_and_colour_go_straight_from_start_to_finish() {
    each_convention("finishParticleSize=50 finishColorGreen=0.2 finishColorAlpha=0", |row, _| {
        near(row.size, 10.0 + 20.0 * row.age, 1e-3);
        near(row.g, 1.0 - 0.4 * row.age, 1e-3);
        near(row.a, 1.0 - 0.5 * row.age, 1e-3);
    });
}

#[test]
fn a_variance_reaches_as_far_on_both_sides() {
    let changes =
        "maxParticles=4000 sourcePositionVariancex=-30 speed=50 speedVariance=60 angle=90";
    let rows = at(1.9, &pex(changes), &[]);
    let ((x, x_spread), (vy, vy_spread)) =
        (spread(rows.iter().map(|row| row.x)), spread(rows.iter().map(|row| row.vy)));
    for (got, wanted) in [(x, 0.0), (x_spread, 17.32), (vy, 50.0), (vy_spread, 34.64)] {
        near(got, wanted, 1.8);
    }
}

#[test]
fn cocos_clamps_a_colours_ends_and_starling_only_what_it_shows() {
    let changes = "maxParticles=4000 finishColorAlpha=0 finishColorVarianceAlpha=1";
    let unseen =
        |effect: &str| at(1.9, effect, &[]).iter().filter(|row| row.a == 0.0).count() as f64;
    assert_eq!(unseen(&plist(changes)), 0.0);
    // At a share p of its life, one with a finish below 1 − 1/p is gone; p is even up to 0.95.
    near(unseen(&pex(changes)), 4000.0 * (0.45 - 0.5 * libm::log(1.9)), 80.0);
}

#[test]
fn births_come_at_each_runtimes_rate_until_the_duration_ends() {
    assert_eq!(at(1.5, &plist("maxParticles=10 duration=0.9"), &[]).len(), 5);
    assert_eq!(at(1.9, &pex("maxParticles=11 duration=1.7"), &[]).len(), 9);
    assert_eq!(at(1.5, &plist("emissionRate=20 duration=1"), &[]).len(), 20);
    assert_eq!(at(8.01, &plist(""), &[]).len(), 100);
}

#[test]
fn a_lifespan_of_zero_is_one_burst_of_which_half_survive() {
    let changes = "maxParticles=2000 particleLifespan=0 particleLifespanVariance=2 duration=0.01";
    near(at(0.02, &plist(changes), &[]).len() as f64, 990.0, 80.0);
    // Starling spends no place on a skipped birth, so given time it fills its pool.
    near(at(0.05, &pex(&format!("{changes} duration=0.06")), &[]).len() as f64, 2000.0, 25.0);
}

#[test]
fn minus_one_keeps_the_start_value_in_cocos() {
    for row in at(1.0, &plist("emitterType=1 maxRadius=40 minRadius=-1 finishParticleSize=-1"), &[])
    {
        near(row.x, -40.0, 1e-3);
        near(row.size, 10.0, 1e-6);
    }
}

#[test]
fn a_texture_keeps_its_shape_in_starling_and_is_square_in_cocos() {
    for (effect, area) in [(pex("startParticleSize=20"), 100), (plist("startParticleSize=20"), 400)]
    {
        let sandbox = with_effect(effect);
        sandbox.write("dot.png", picture(16, 4, [255; 4], ImageFormat::Png));
        let light: u32 = frame(&sandbox, &[]).pixels().map(|pixel| u32::from(pixel[0])).sum();
        near(f64::from(light) / 255.0, area.into(), 4.0);
    }
}

#[test]
fn a_positive_rotation_is_clockwise_whichever_way_y_points() {
    for flag in [0, 1] {
        let changes = format!("startParticleSize=40 rotationStart=45 yCoordFlipped={flag}");
        let sandbox = with_effect(pex(&changes));
        sandbox.write("dot.png", picture(16, 2, [255; 4], ImageFormat::Png));
        let frame = frame(&sandbox, &[]);
        let (x, y) = (frame.width() / 2, frame.height() / 2);
        assert_eq!([frame[(x + 8, y + 8)][0], frame[(x + 8, y - 8)][0]], [255, 0]);
    }
}

#[test]
fn blend_factors_act_as_on_an_opaque_screen() {
    // A tint of 0.6 at an alpha of 0.4, over a screen of 0.2.
    for (source, destination, level) in [
        (770, 1, 0.24 + 0.2),
        (770, 772, 0.24 + 0.2),
        (1, 1, 0.6 + 0.2),
        (772, 1, 0.6 + 0.2),
        (1, 772, 0.6 + 0.2),
        (770, 771, 0.24 + 0.12),
        (1, 771, 0.24 + 0.12),
        (772, 771, 0.24 + 0.12),
        (775, 771, 0.24 * 0.8 + 0.12),
        (772, 774, 0.6 + 0.04),
    ] {
        let blend = format!("blendFuncSource={source} blendFuncDestination={destination}");
        let sandbox = with_effect(plist(&format!("{blend} startColorRed=0.6 startColorAlpha=0.4")));
        let red = middle(&frame(&sandbox, &["--strict", "--set", "background=#333"]))[0];
        assert!((f64::from(red) - level * 255.0).abs() <= 1.0, "{blend} gives {red}");
    }
}

#[test]
fn destination_alpha_leaves_no_squares_on_a_clear_canvas() {
    for blend in ["blendFuncSource=772", "blendFuncDestination=772"] {
        let effect = pex(&format!("{blend} textureFileName=none.png startParticleSize=64"));
        let frame = frame(&with_effect(effect), &["--set", "background=transparent"]);
        assert!(middle(&frame)[3] > 240);
        assert_eq!(frame[(frame.width() / 2 - 29, frame.height() / 2 - 29)][3], 0);
    }
}

#[test]
fn an_embedded_texture_is_told_by_its_bytes() {
    let gzip = |bytes: Vec<u8>| {
        let mut packer = flate2::write::GzEncoder::new(Vec::new(), Default::default());
        packer.write_all(&bytes).unwrap();
        packer.finish().unwrap()
    };
    let green = |format| picture(3, 3, [0, 255, 0, 255], format);
    for bytes in
        [green(ImageFormat::Png), gzip(green(ImageFormat::Png)), gzip(green(ImageFormat::Tiff))]
    {
        let changes =
            format!("textureFileName=gone.png textureImageData={}", BASE64_STANDARD.encode(bytes));
        for effect in [pex(&changes), plist(&changes)] {
            assert_eq!(middle(&frame(&with_effect(effect), &["--strict"])), [0, 255, 0, 255]);
        }
    }
}

#[test]
fn a_texture_is_found_under_a_stale_folder_and_in_another_case() {
    let sandbox = with_effect(plist("textureFileName=C:\\Art\\DOT.png"));
    assert_eq!(middle(&frame(&sandbox, &["--strict"])), [255; 4]);
}

#[test]
fn a_binary_plist_plays_as_its_xml_does() {
    let xml = plist("speed=80 angleVariance=360 startColorVarianceRed=0.5");
    let mut binary = Vec::new();
    ::plist::Value::from_reader_xml(xml.as_bytes()).unwrap().to_writer_binary(&mut binary).unwrap();
    let rows = |bytes: &[u8]| with_effect(bytes).trace(&["effect", "--strict", "--frame", "20"]);
    assert!(!rows(&binary).is_empty());
    assert_eq!(rows(&binary), rows(xml.as_bytes()));
}
