//! The `import` command, and what all effect formats share: framing, warnings and refusals.

use crate::{
    import_designer::{frame, json, middle, pex, picture, plist, with_effect},
    support::Sandbox,
};
use base64::{Engine, prelude::BASE64_STANDARD};
use image::ImageFormat;

const SPRAY: &str = "speed=60 angle=40 angleVariance=50 gravityy=-90 particleLifespan=0.5 \
                     duration=0.5 startColorVarianceRed=1 rotationEndVariance=200";
const PIXI: &str = r#"{ "lifetime": { "min": 0.2, "max": 0.5 }, "frequency": 0.01, "emitterLifetime": 0.3,
    "speed": { "start": 90, "end": 9 }, "startRotation": { "min": 0, "max": 90 } }"#;

fn raw_frames(sandbox: &Sandbox, args: &[&str]) -> Vec<u8> {
    sandbox.ok(&[&["render", "-o", "-", "--format", "rgba"], args].concat()).stdout
}

#[test]
fn an_imported_scene_renders_the_same_bytes_from_another_folder() {
    let changes = [
        "--set",
        "canvas=[90,70]",
        "--set",
        "layer.particles.emit.start=0.1",
        "--set",
        "background=navy",
    ];
    for effect in [pex(SPRAY), plist(SPRAY), json(SPRAY), PIXI.into()] {
        for flags in [&[][..], &changes] {
            let sandbox = with_effect(&effect);
            let direct = raw_frames(&sandbox, &[&["effect"], flags].concat());
            assert!(direct.chunks(4).any(|pixel| pixel[1] > 128));
            sandbox.ok(&[&["import", "effect", "-o", "out/scene.toml"], flags].concat());
            std::fs::remove_file(sandbox.path("dot.png")).unwrap();
            assert!(direct == raw_frames(&sandbox, &["out/scene.toml"]));
        }
    }
}

#[test]
fn the_library_loads_an_effect_file() {
    let sandbox = with_effect(plist(SPRAY));
    let scene = sparkreel::Scene::load(sandbox.path("effect")).unwrap();
    assert!(scene.frame(9).unwrap().rgba() == frame(&sandbox, &["--frame", "9"]).as_raw());
}

#[test]
fn the_canvas_fits_the_effect_closely_and_the_clip_outlasts_it() {
    let sandbox = with_effect(plist(SPRAY));
    let (width, height) = frame(&sandbox, &[]).dimensions();
    let rows = sandbox.trace(&["effect", "--seed", "99"]);
    let margins =
        rows.iter().map(|row| [row.x, row.y, f64::from(width) - row.x, f64::from(height) - row.y]);
    let least = margins
        .fold([f64::MAX; 4], |least, next| [0, 1, 2, 3].map(|side| least[side].min(next[side])));
    assert!(least.iter().all(|margin| (7.0..20.0).contains(margin)), "{least:?}");
    assert_eq!(rows.len(), sandbox.trace(&["effect", "--seed", "99", "--duration", "5"]).len());
}

#[test]
fn an_effect_stays_in_the_middle_of_a_canvas_that_is_set() {
    let frame = frame(&with_effect(plist("")), &["--set", "canvas=[300, 200]"]);
    assert_eq!((frame.dimensions(), middle(&frame)), ((300, 200), [255; 4]));
}

#[test]
fn a_very_large_effect_is_zoomed_out_to_fit() {
    let sandbox =
        with_effect(pex("speed=2000 startParticleSize=40 finishParticleSize=40 maxParticles=3"));
    let frame = frame(&sandbox, &["--strict", "--frame", "49"]);
    assert!(frame.width() <= 1536);
    // The oldest particle has flown 3920 pixels, as far as any is seen to.
    assert_eq!(frame[(frame.width() - 26, frame.height() / 2)].0, [255; 4]);
}

/// The first `--set` that a message advises.
fn advice(said: &str) -> [&str; 2] {
    ["--set", said.split_once("--set ").unwrap().1.split_whitespace().next().unwrap()]
}

#[test]
fn the_advised_zoom_shows_all_of_a_large_effect_at_full_size() {
    let sandbox = with_effect(pex("speed=2000 maxParticles=3"));
    let said = sandbox.ok(&["check", "effect"]).stderr;
    let flags = [&advice(&said)[..], &["--strict"]].concat();
    assert_eq!(sandbox.ok(&[&["check", "effect"], &flags[..]].concat()).stderr, "");
    // One square of 10 pixels at the emitter, and later two, of which one is at the far end.
    for (number, squares) in [("0", 1), ("49", 2)] {
        let frame = frame(&sandbox, &[&flags[..], &["--frame", number]].concat());
        let light: u32 = frame.pixels().map(|pixel| u32::from(pixel[0])).sum();
        assert!((light / 255).abs_diff(100 * squares) <= 4, "{light}");
    }
    sandbox.ok(&[&["import", "effect"], &flags[..]].concat());
    let direct = raw_frames(&sandbox, &[&["effect", "--frame=49"], &flags[..]].concat());
    assert!(direct == raw_frames(&sandbox, &["effect.toml", "--frame=49"]));
}

#[test]
fn a_warning_goes_when_its_advice_is_followed() {
    let long = with_effect(pex("maxParticles=2 duration=130"));
    let said = long.fails(&["import", "effect", "--strict"]);
    long.ok(&[&["import", "effect", "--strict"], &advice(&said)[..]].concat());
    assert!(long.ok(&["check", "effect.toml"]).text().contains("3300 frames"));
    long.ok(&["check", "effect", "--strict", "--duration=3"]);

    let far = with_effect(pex("speed=5000 maxParticles=3"));
    for (canvas, code) in [("canvas=[1600,16]", 2), ("canvas=[4000,16]", 0)] {
        let ran = far.run(&["check", "effect", "--strict", "--set", canvas]);
        assert_eq!((ran.code, ran.stderr.contains("leave the canvas")), (code, code == 2));
    }
}

#[test]
fn a_blend_that_gives_squares_or_nothing_is_named() {
    let mut holed = image::RgbaImage::from_pixel(4, 4, image::Rgba([255; 4]));
    holed[(0, 0)].0 = [0; 4];
    for (source, destination, background, is_sound) in [
        (0, 0, "gray", false),
        (0, 1, "gray", false),
        (1, 0, "gray", false),
        (770, 770, "gray", false),
        (774, 1, "transparent", false),
        (774, 771, "transparent", false),
        (0, 769, "transparent", false),
        (774, 1, "black", false),
        (770, 1, "white", false),
        (774, 1, "gray", true),
        (0, 771, "transparent", true),
        (770, 1, "transparent", true),
        (772, 771, "transparent", true),
    ] {
        let sandbox = with_effect(plist(&format!(
            "maxParticles=1 startColorRed=0.5 blendFuncSource={source} \
             blendFuncDestination={destination}"
        )));
        holed.save(sandbox.path("dot.png")).unwrap();
        let background = format!("background={background}");
        let mut flags = vec!["--strict", "--set", &background];
        let said;
        if !is_sound {
            said = sandbox.fails(&[&["check", "effect"], &flags[..]].concat());
            assert!(said.contains(&format!("blend {source}/{destination}")), "{said}");
            flags.extend(advice(&said));
        }
        let frame = frame(&sandbox, &flags);
        assert_ne!(middle(&frame), frame[(0, 0)].0, "{source}/{destination} {flags:?}");
    }
}

#[test]
fn black_smoke_is_shown_on_grey() {
    let sandbox = with_effect(plist(""));
    sandbox.write("dot.png", picture(4, 4, [0, 0, 0, 255], ImageFormat::Png));
    let frame = frame(&sandbox, &[]);
    assert_eq!([frame[(0, 0)][0], middle(&frame)[0]], [128, 0]);
}

#[test]
fn each_loss_is_a_warning_and_under_strict_an_error() {
    for (effect, named) in [
        (pex("wobble=3"), "`wobble`"),
        (plist("blendFuncSource=2"), "`blendFuncSource`"),
        (plist("yCoordFlipped=-1"), "`yCoordFlipped`"),
        (plist("textureFileName=gone.png"), "gone.png"),
        (plist("textureFileName=gone.png textureImageData=H4sIAAAAAAAAA+1b"), "`textureImageData`"),
        (PIXI.into(), "--texture"),
    ] {
        let sandbox = with_effect(effect);
        let said = sandbox.ok(&["render", "effect", "--frame=0", "-o", "a.png"]).stderr;
        assert!(said.starts_with("warning: effect: ") && said.contains(named), "{said}");
        assert!(frame(&sandbox, &[]).pixels().any(|pixel| pixel[0] > 128));
        assert!(sandbox.fails(&["import", "effect", "--strict", "-o", "out/"]).contains(named));
        assert!(!sandbox.path("out").exists());
    }
}

#[test]
fn a_file_of_another_kind_is_named_as_such() {
    let png = picture(1, 1, [0; 4], ImageFormat::Png);
    for (bytes, kind) in [
        (&png[..], "an image"),
        (b"<svg/>", "an SVG drawing"),
        (b"<plist><dict><key>frames</key><dict/></dict></plist>", "a sprite sheet"),
        (br#"{ "frames": {}, "meta": {} }"#, "a texture atlas"),
        (br#"{ "name": "a package" }"#, "JSON with no"),
        (b"canvas = [9, 9]", "already a sparkreel scene"),
        (b"", "an empty file"),
        (b"<particleEmitterConfig><speed", "damaged"),
        (b"bplist00", "damaged"),
    ] {
        let said = with_effect(bytes).fails(&["import", "effect"]);
        assert!(said.contains("effect: ") && said.contains(kind), "{said}");
    }
}

#[test]
fn a_word_in_place_of_a_number_is_named_with_its_line() {
    let effect = pex("speed=1,5");
    let line = effect.lines().position(|line| line.contains("1,5")).unwrap() + 1;
    let said = with_effect(effect).fails(&["check", "effect"]);
    assert!(said.contains(&format!("effect:{line}: `speed` is \"1,5\"")), "{said}");
}

#[test]
fn one_bad_file_does_not_stop_the_rest_and_like_names_do_not_collide() {
    let sandbox = with_effect("<nothing/>");
    sandbox.write("fire.pex", pex(""));
    sandbox.write("b/fire.plist", plist(""));
    sandbox.write("b/dot.png", picture(2, 2, [9; 4], ImageFormat::Png));
    sandbox.fails(&["import", "fire.pex", "effect", "b/fire.plist", "-o", "out"]);
    assert_eq!(sandbox.list("out"), ["dot-2.png", "dot.png", "fire-2.toml", "fire.toml"]);
    assert!(String::from_utf8(sandbox.read("out/fire-2.toml")).unwrap().contains("dot-2.png"));
    for (effect, scene) in [("fire.pex", "out/fire.toml"), ("b/fire.plist", "out/fire-2.toml")] {
        let first = |path| raw_frames(&sandbox, &[path, "--frame=0"]);
        assert!(first(effect) == first(scene));
    }
}

#[test]
fn only_an_untouched_import_is_written_over() {
    let sandbox = with_effect(pex(""));
    sandbox.ok(&["import", "effect"]);
    sandbox.ok(&["import", "effect"]);
    assert_eq!(sandbox.list(""), ["dot.png", "effect", "effect.toml"]);
    let edited = [b"seed = 4\n", &sandbox.read("effect.toml")[..]].concat();
    sandbox.write("effect.toml", &edited);
    assert!(sandbox.fails(&["import", "effect"]).contains("--force"));
    assert_eq!(sandbox.read("effect.toml"), edited);
    sandbox.ok(&["import", "effect", "--force"]);
    assert_ne!(sandbox.read("effect.toml"), edited);
}

/// A scene as release 1 imported it.
const FROM_RELEASE_1: &str = r##"# Imported from effect, a Particle Designer effect.
canvas = [16, 16]
duration = 4
blend_space = "srgb"

[[layer]]
name = "particles"
position = [8, 8]
emit = { rate = 1 }
life = 2

[layer.draw]
shape = "sprite"
image = "dot.png"
size = 10
size_at_death = 0.1
color = "#ffffff"
color_at_death = "#00000000"
blend = "add"

# import checksum c84bb282
"##;

#[test]
fn line_ends_and_a_byte_order_mark_are_no_edit() {
    let sandbox = with_effect(pex(""));
    let old = FROM_RELEASE_1;
    let crlf = old.replace('\n', "\r\n");
    for text in [old, &crlf, &format!("\u{feff}{crlf}"), old.trim_end()] {
        sandbox.write("effect.toml", text);
        sandbox.ok(&["import", "effect"]);
        for edited in [text.replace("life = 2", "life = 3"), format!("{text}\n# mine")] {
            sandbox.write("effect.toml", edited);
            assert!(sandbox.fails(&["import", "effect"]).contains("--force"));
        }
    }
}

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];

fn embedding(name: &str, color: [u8; 4]) -> String {
    let data = BASE64_STANDARD.encode(picture(2, 2, color, ImageFormat::Png));
    plist(&format!("maxParticles=1 textureFileName={name} textureImageData={data}"))
}

fn shown(sandbox: &Sandbox, scene: &str) -> [u8; 4] {
    let pixel = raw_frames(sandbox, &[scene, "--frame=0", "--set", "canvas=[16,16]"]);
    pixel.as_chunks().0[8 * 16 + 8]
}

#[test]
fn no_texture_that_is_written_displaces_another_effects() {
    for first in [
        &["import", "red.plist", "green.plist"][..],
        &["import", "red.plist"],
        &["import", "far/red.plist"],
        &["new", "red", "--from", "red.plist"],
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("red.plist", embedding("Shared.png", RED));
        sandbox.write("far/red.plist", plist("maxParticles=1 textureFileName=shared.png"));
        sandbox.write("far/shared.png", picture(2, 2, RED, ImageFormat::Png));
        sandbox.write("green.plist", embedding("shared.png", GREEN));
        sandbox.ok(first);
        sandbox.ok(&["import", "green.plist"]);
        let colors = ["red.toml", "green.toml", "green.plist"].map(|path| shown(&sandbox, path));
        assert_eq!(colors, [RED, GREEN, GREEN], "{first:?}");
        let before = sandbox.list("");
        sandbox.ok(&["import", "green.plist"]);
        assert_eq!(sandbox.list(""), before);
    }
}

#[test]
fn a_texture_has_a_hash_in_its_name_only_if_an_effect_could_take_it() {
    let pixi = r#"{ "lifetime": { "min": 1, "max": 1 },
        "behaviors": [{ "type": "textureSingle", "config": { "texture": "shared.png" } }] }"#;
    for (other, text, is_plain) in [
        ("fx/other.plist", &*embedding("another.png", GREEN), true),
        ("fx/other.json", r#"{ "shared": 1 }"#, true),
        ("other.plist", &embedding("shared.png", GREEN), true),
        ("fx/other.plist", &embedding("SHARED.png", GREEN), false),
        ("other.json", pixi, false),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("fx/red.plist", embedding("shared.png", RED));
        sandbox.write(other, text);
        sandbox.ok(&["import", "fx/red.plist", "-o", "fx"]);
        assert_eq!(sandbox.path("fx/shared.png").exists(), is_plain, "{other}: {text}");
        assert_eq!(shown(&sandbox, "fx/red.toml"), RED);
    }
}

#[test]
fn a_named_texture_is_an_input_even_if_the_embedded_one_is_drawn() {
    let data = BASE64_STANDARD.encode(picture(2, 2, RED, ImageFormat::Png));
    let sandbox = with_effect(format!(
        "<particleEmitterConfig><texture name='dot.png' data='{data}'/>\
         <maxParticles value='1'/><particleLifeSpan value='1'/></particleEmitterConfig>"
    ));
    let before = sandbox.read("dot.png");
    let said = sandbox.fails(&["render", "effect", "--frame=3", "-o", "dot.png"]);
    assert!(said.contains("is an input"), "{said}");
    assert_eq!(sandbox.read("dot.png"), before);
}

#[test]
fn a_file_that_does_not_parse_is_not_passed_over_in_a_folder() {
    let lfs = "version https://git-lfs.github.com/spec/v1\n";
    for name in ["b.plist", "b.pex", "b.json", "b.xml"] {
        for text in ["", "<plist><dict><key>ang", "bplist00", "{ \"alpha\": {", lfs] {
            let sandbox = Sandbox::new();
            sandbox.write("fx/a.json", PIXI);
            sandbox.write(&format!("fx/{name}"), text);
            let said = sandbox.fails(&["import", "fx", "-o", "out"]);
            assert!(said.contains(name) && !said.contains("passed over"), "{text}: {said}");
            assert!(sandbox.path("out/a.toml").exists());
        }
    }
}

#[test]
fn a_written_texture_that_was_painted_on_is_kept() {
    let sandbox = with_effect(embedding("a.png", RED));
    sandbox.ok(&["import", "effect", "-o", "out/first.toml"]);
    let texture = format!("out/{}", sandbox.list("out")[0]);
    sandbox.write(&texture, picture(2, 2, GREEN, ImageFormat::Png));
    sandbox.ok(&["import", "effect", "-o", "out/second.toml"]);
    let colors = ["out/first.toml", "out/second.toml"].map(|path| shown(&sandbox, path));
    assert_eq!(colors, [GREEN, RED]);
}

#[test]
fn a_file_that_displaces_an_embedded_texture_gets_a_note() {
    let sandbox = with_effect(embedding("dot.png", RED));
    let said = sandbox.ok(&["check", "effect", "--strict"]).stderr;
    assert!(said.contains("dot.png is drawn") && said.contains("`textureImageData`"), "{said}");
    sandbox.write("dot.png", picture(2, 2, RED, ImageFormat::Tiff));
    assert_eq!(sandbox.ok(&["check", "effect"]).stderr, "");
}

#[test]
fn a_folder_gives_its_effects() {
    let sandbox = Sandbox::new();
    for (name, text) in [
        ("a.pex", pex("")),
        ("b.PLIST", plist("")),
        ("c.json", PIXI.into()),
        ("d.json", json("")),
        ("._a.pex", "\0".into()),
        ("atlas.json", r#"{ "frames": {}, "meta": {} }"#.into()),
        ("scene.json", r#"{ "layer": [{ "name": "lifetime" }] }"#.into()),
        ("Info.plist", "<plist><dict/></plist>".into()),
        ("inner/notes.txt", "maxParticles".into()),
    ] {
        sandbox.write(&format!("fx/{name}"), text);
    }
    let said = sandbox.ok(&["import", "fx", "-o", "out"]).stderr;
    assert_eq!(said.matches("passed over").count(), 3, "{said}");
    assert_eq!(sandbox.list("out")[..4], ["a.toml", "b.toml", "c.toml", "d.toml"]);
    assert_eq!(sandbox.list("out").len(), 5, "with the stand-in texture");
    assert!(sandbox.read("out/d.toml").starts_with(b"# Imported from d.json, a Particle Designer"));
    assert!(sandbox.fails(&["import", "fx", "-o", "one.toml"]).contains("several files"));
    assert!(sandbox.fails(&["import", "fx/inner"]).contains("has no .pex"));

    sandbox.write("fx/a.json", &PIXI[..40]);
    assert!(sandbox.fails(&["import", "fx", "-o", "more"]).contains("a.json:1"));
    assert!(sandbox.path("more/d.toml").exists());
}

#[test]
fn an_effect_may_come_on_standard_input() {
    let sandbox = with_effect(json(SPRAY));
    let mut command = sandbox.command(&["trace", "-", "--strict", "--frame=5"]);
    let piped = command.stdin(std::fs::File::open(sandbox.path("effect")).unwrap()).output();
    assert!(!sandbox.trace(&["effect", "--frame=5"]).is_empty());
    assert_eq!(piped.unwrap().stdout, sandbox.ok(&["trace", "effect", "--frame=5"]).stdout);
}

#[test]
fn a_texture_that_cannot_be_read_is_called_what_the_decoder_calls_it() {
    let named = r#"{ "lifetime": { "min": 1, "max": 1 },
        "behaviors": [{ "type": "textureSingle", "config": { "texture": "dot.png" } }] }"#;
    for effect in [&plist(""), named] {
        let sandbox = with_effect(effect);
        sandbox.write("dot.png", "version https://git-lfs.github.com/spec/v1");
        let said = sandbox.ok(&["check", "effect"]).stderr;
        assert!(said.contains("git lfs pull") && !said.contains("damaged"), "{said}");
    }
}

#[test]
fn no_input_is_ever_written_over() {
    let sandbox = with_effect(pex(""));
    sandbox.write("odd.toml", pex(""));
    assert!(sandbox.fails(&["import", "odd.toml", "--force"]).contains("is an input"));
    assert!(
        sandbox.fails(&["render", "effect", "--frame=0", "-o", "dot.png"]).contains("is an input")
    );
}

#[test]
fn a_textures_name_cannot_lead_out_of_the_folder() {
    let data = BASE64_STANDARD.encode(picture(1, 1, [255; 4], ImageFormat::Png));
    for (name, written) in
        [("../../up.png", "up.png"), ("..\\a:b.toml", "a_b.png"), ("..", "texture.png")]
    {
        let sandbox =
            with_effect(plist(&format!("textureFileName={name} textureImageData={data}")));
        sandbox.ok(&["import", "effect", "-o", "a/b/z.toml"]);
        assert_eq!(sandbox.list("a/b"), [written, "z.toml"]);
        assert_eq!(sandbox.list(""), ["a", "dot.png", "effect"]);
    }
}

#[test]
fn an_external_entity_is_not_read() {
    let entity = "<!DOCTYPE a [<!ENTITY most SYSTEM \"most.txt\">]>";
    let sandbox = with_effect(format!(
        "{entity}<plist><dict><key>maxParticles</key><real>&most;</real></dict></plist>"
    ));
    sandbox.write("most.txt", "10");
    assert!(sandbox.fails(&["check", "effect"]).contains("entity"));
}

#[test]
fn a_texture_that_inflates_without_end_is_cut_off() {
    let mut zeros = std::io::Read::take(std::io::repeat(0), 65 << 20);
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::copy(&mut zeros, &mut packer).unwrap();
    let data = BASE64_STANDARD.encode(packer.finish().unwrap());
    let said =
        with_effect(pex(&format!("textureImageData={data}"))).ok(&["check", "effect"]).stderr;
    assert!(said.contains("larger than the limit"), "{said}");
}

#[test]
fn a_binary_plist_that_unfolds_without_end_is_refused() {
    // Each of 60 lists holds the next one twice.
    let mut bytes = b"bplist00".to_vec();
    bytes.extend((1..=60).flat_map(|next| [0xa2, next, next]).chain([0x09]));
    let table = bytes.len() as u64;
    bytes.extend((0..=60).map(|index| 8 + 3 * index));
    bytes.extend([0, 0, 0, 0, 0, 0, 1, 1]);
    bytes.extend([61, 0, table].into_iter().flat_map(u64::to_be_bytes));
    assert!(with_effect(bytes).fails(&["check", "effect"]).contains("far more than an effect"));
}

#[test]
fn any_numbers_give_a_scene_that_passes_its_checks() {
    let keys = "speed speedVariance angle angleVariance gravityx particleLifespan duration \
                particleLifespanVariance startParticleSize finishParticleSizeVariance maxRadius \
                minRadiusVariance rotatePerSecond radialAccelVariance rotationStart rotationEnd \
                startColorRed startColorVarianceRed finishColorVarianceAlpha emitterType rotationIsDir";
    let values = ["0", "0", "1", "-1", "0.3", "1e-7", "7", "-400", "1e12"];
    let mut state = 1_u64;
    let sandbox = with_effect("");
    let mut names = vec!["check".to_owned()];
    for round in 0..30 {
        let mut change = |key| {
            state = state * 48_271 % 2_147_483_647;
            format!("{key}={} ", values[state as usize % values.len()])
        };
        let changes =
            keys.split_whitespace().map(&mut change).collect::<String>() + "maxParticles=3";
        names.push(format!("{round}.xml"));
        sandbox
            .write(&names[round + 1], if round % 2 == 0 { pex(&changes) } else { plist(&changes) });
    }
    sandbox.ok(&names.iter().map(String::as_str).collect::<Vec<_>>());
}
