//! Which texture an effect draws, and under what name `import` writes it.

use crate::{
    import::raw_frames,
    import_designer::{pex, picture, plist, with_effect},
    support::Sandbox,
};
use base64::{Engine, prelude::BASE64_STANDARD};
use image::ImageFormat;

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
fn a_texture_that_inflates_without_end_is_cut_off() {
    let mut zeros = std::io::Read::take(std::io::repeat(0), 65 << 20);
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::copy(&mut zeros, &mut packer).unwrap();
    let data = BASE64_STANDARD.encode(packer.finish().unwrap());
    let said =
        with_effect(pex(&format!("textureImageData={data}"))).ok(&["check", "effect"]).stderr;
    assert!(said.contains("larger than the limit"), "{said}");
}
