//! Effect files that lose something, are damaged, or are no effects at all.

use crate::{
    import::PIXI,
    import_designer::{frame, pex, picture, plist, with_effect},
    support::Sandbox,
};
use image::ImageFormat;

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
fn an_external_entity_is_not_read() {
    let entity = "<!DOCTYPE a [<!ENTITY most SYSTEM \"most.txt\">]>";
    let sandbox = with_effect(format!(
        "{entity}<plist><dict><key>maxParticles</key><real>&most;</real></dict></plist>"
    ));
    sandbox.write("most.txt", "10");
    assert!(sandbox.fails(&["check", "effect"]).contains("entity"));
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

#[test]
fn flipbooks_of_too_many_frames_in_all_are_refused_as_they_are_read() {
    let anims = [r#"{ "textures": [{ "texture": "a", "count": 4096 }] }"#; 3].join(",");
    let effect = format!(
        r#"{{ "lifetime": {{ "min": 1, "max": 1 }},
        "behaviors": [{{ "type": "animatedRandom", "config": {{ "anims": [{anims}] }} }}] }}"#
    );
    let said = with_effect(effect).fails(&["check", "effect"]);
    let wanted = "effect:2: `behaviors[0].config.anims` should be at most 4096 frames in all";
    assert!(said.contains(wanted), "{said}");
}
