//! Mistakes get their place and their fix, and files as people save them read like clean ones.

use crate::support::Sandbox;

fn layer(keys: &str) -> String {
    format!("[[layer]]\nname = \"p\"\n{keys}\n")
}

#[track_caller]
fn assert_refused(scene: &str, wanted: &[&str]) {
    let sandbox = Sandbox::new();
    sandbox.write("s.toml", scene);
    let message = sandbox.fails(&["render", "s.toml"]);
    assert!(
        wanted.iter().chain(&["s.toml"]).all(|part| message.contains(part)),
        "{wanted:?} not in: {message}"
    );
    assert_eq!(sandbox.list(""), ["s.toml"]);
}

#[test]
fn a_mistake_gets_its_line_column_text_and_nearest_fix() {
    assert_refused(&layer("  gravty = [0, 9]"), &["s.toml:3:3:", "gravty = [0, 9]", "`gravity`"]);
    assert_refused(&layer("draw = { shape = \"dsic\" }"), &[":3:18:", "`disc`"]);
    assert_refused(&layer("draw.color = \"skybleu\""), &[":3:14:", "`skyblue`"]);
    assert_refused(&layer("life = [1, 2]"), &[":3:8:", "{ min = 1, max = 2 }"]);
    assert_refused(&layer("life = [{ time = 0, value = 1 }]"), &["{ keyframes = ["]);
    assert_refused(&layer("size = 3"), &["`draw.size`"]);
    assert_refused(&layer("life = { mni = 1, max = 2 }"), &["`min`"]);
    assert_refused(&layer("emit.from = \"q\""), &["no layer `q`", "`p`"]);
    assert_refused(
        &layer("draw = { shape = \"sprite\", image = \"gone.png\" }"),
        &[":3:", "gone.png"],
    );
    assert_refused(&(layer("") + &layer("")), &[":5:8:", "two layers"]);
    assert_refused("[[layer]]\nlife = 1", &["`name`"]);
    assert_refused("\n", &["empty"]);
    assert_refused("fps = = 3", &[":1:7:"]);
    assert_refused("version = 2\nnovelty = 1", &["version 2", "upgrade"]);
    assert_refused("{\n  \"layer\": [{ \"name\": \"é\", \"drga\": 1 }]\n}", &[":2:28:", "`drag`"]);
}

#[test]
fn a_key_that_can_have_no_effect_is_an_error() {
    for keys in [
        "draw.image = \"a.png\"",
        "spin = 9",
        "angle = 9",
        "emit.count = 3",
        "emit = { pool = 5, rate = 2 }",
        "area.size = 4",
        "push = 1",
    ] {
        assert_refused(&layer(keys), &[":3:", "no effect"]);
    }
}

#[test]
fn overrides_go_through_the_same_checks() {
    let sandbox = Sandbox::new();
    for (change, wanted) in [
        ("layer.spark.drga=2", "`drag`"),
        ("layer.sprak.drag=2", "`spark`"),
        ("layer.spark.drag=-1", "limits"),
        ("fps=fast", "a number"),
    ] {
        let message = sandbox.fails(&["check", "fireworks", "--set", change]);
        assert!(message.contains(change) && message.contains(wanted), "{message}");
    }
    let frame = sandbox.ok(&[
        "render",
        "drizzle",
        "--set",
        "background=transparent",
        "--set",
        "layer.drop.emit.pool=0",
        "--frame",
        "0",
        "-o",
        "-",
    ]);
    assert!(frame.stdout == [0; 320 * 240 * 4]);
}

#[test]
fn a_lone_layer_takes_overrides_with_or_without_its_name() {
    for (name, key) in
        [("a", "layer.a.draw.size"), ("a", "layer.draw.size"), ("draw", "layer.draw.size")]
    {
        let scene = format!("layer = {{ name = \"{name}\" }}");
        assert_eq!(crate::support::trace(&scene, &["--set", &format!("{key}=9")])[0].size, 9.0);
    }
}

#[test]
fn what_is_past_a_limit_is_refused_by_its_key() {
    let top = [
        ("fps = nan", "fps"),
        ("duration = inf", "duration"),
        ("fps = 0", "fps"),
        ("duration = -1", "duration"),
        ("canvas = [16385, 9]", "16384"),
        ("tick_rate = 1e9", "tick_rate"),
        ("prewarm = 1e9", "prewarm"),
        ("duration = 40001", "1000000"),
        ("duration = 0.01", "0 frames"),
    ];
    top.iter().for_each(|(scene, wanted)| assert_refused(scene, &[wanted]));
    let keys = [
        ("life = { min = 2, max = 1 }", "above"),
        ("emit.pool = 5\nlife = 0", "pool"),
        ("emit.rate = 1e30", "rate"),
        ("emit.pool = 1e6\nlife = 0.001", "births a second"),
        ("emit = { burst = 1e5, every = 1e-4 }\nlife = 0", "births a second"),
        ("emit.rate = 1e8", "20000000"),
        ("emit.burst = 2e9", "burst"),
        ("emit.from = \"p\"", "cycle"),
        ("draw.size = -1", "size"),
    ];
    keys.iter().for_each(|(keys, wanted)| assert_refused(&layer(keys), &[wanted]));
    let chain = (1..5).map(|n| {
        format!(
            "[[layer]]\nname = \"{n}\"\nlife = 0.5\nemit = {{ from = \"{}\", count = 1000 }}\n",
            n - 1
        )
    });
    assert_refused(
        &format!("[[layer]]\nname = \"0\"\nemit.burst = 1000\n{}", chain.collect::<String>()),
        &["layer `2`", "20000000"],
    );
    assert_refused(&format!("a = {}", "[".repeat(100_000)), &[]);
    assert_refused(&format!("{{\"a\": {}", "[".repeat(100_000)), &[]);
}

#[test]
fn a_flood_that_cannot_be_foreseen_stops_when_it_crosses_the_limit() {
    let scene = "[collider.f]\nshape = \"plane\"\nposition = [0, 241]\n[[layer]]\nname = \"p\"\nemit.burst = 9\nvelocity = [0, 9]\ncollide.with = \"f\"\n\
                 [[layer]]\nname = \"c\"\nemit = { from = \"p\", on = \"collision\", count = 9000000 }";
    assert_refused(scene, &["layer `c`", "20000000"]);
}

#[test]
fn an_image_that_would_decompress_to_gigabytes_is_refused_by_its_header() {
    let sandbox = Sandbox::new();
    let mut bytes = Vec::new();
    let mut writer = png::Encoder::new(&mut bytes, 60_000, 60_000).write_header().unwrap();
    writer.write_chunk(png::chunk::IDAT, &[0x78, 1]).unwrap();
    drop(writer);
    sandbox.write("bomb.png", bytes);
    sandbox.write("s.toml", "background.image = \"bomb.png\"");
    assert!(sandbox.fails(&["check", "s.toml"]).contains("60000x60000"));
}

#[test]
fn a_scene_reads_the_same_however_it_was_saved() {
    let sandbox = Sandbox::new();
    let clean = "canvas = [24.0, 24]\n[[layer]]\nname = \"é\"\nspeed = 9.0\ndraw = { shape = \"sprite\", image = \"my art/é.png\", color = \"#ff8800\" }\n";
    let json = r##"{"canvas": [24, 24], "layer": [{"name": "é", "speed": 9, "draw": {"shape": "sprite", "image": "my art/é.png", "color": "#f80"}}]}"##;
    std::fs::create_dir(sandbox.path("my art")).unwrap();
    image::RgbImage::from_pixel(2, 2, [200; 3].into()).save(sandbox.path("my art/é.png")).unwrap();
    let render = |name: &str, bytes: &[u8]| {
        sandbox.write(name, bytes);
        sandbox.ok(&["render", name, "--frame", "20", "-o", "-"]).stdout
    };
    let wanted = render("clean.toml", clean.as_bytes());
    assert!(wanted.contains(&200));
    let mut texts = vec![
        json.into(),
        clean.replace('\n', "\r\n"),
        clean.replace(".0", ""),
        clean.replace("art/", "art\\\\"),
    ];
    texts.extend(
        ["#FF8800FF", "rgb(255, 136, 0)", "RGB(100% 53.3% 0% / 1)", "hsl(32deg 100% 50%)"]
            .map(|color| clean.replace("#ff8800", color)),
    );
    for text in texts {
        let marked = format!("\u{feff}{text}");
        let utf16 =
            |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect::<Vec<_>>();
        for bytes in
            [text.as_bytes(), marked.as_bytes(), &utf16(u16::to_le_bytes), &utf16(u16::to_be_bytes)]
        {
            assert!(render("Mein Bild.TOML", bytes) == wanted, "{text}");
        }
    }
}

#[test]
fn sprites_load_from_every_format_and_colour_type() {
    use image::{DynamicImage as Image, GrayImage};
    let sandbox = Sandbox::new();
    let grey = Image::from(GrayImage::from_pixel(8, 8, [102].into()));
    let files: [(&str, Image); 9] = [
        ("l.png", grey.clone()),
        ("la.png", grey.to_luma_alpha8().into()),
        ("l16.png", grey.to_luma16().into()),
        ("rgb.png", grey.to_rgb8().into()),
        ("rgba16.png", grey.to_rgba16().into()),
        ("a.jpg", grey.to_rgb8().into()),
        ("a.gif", grey.to_rgba8().into()),
        ("a.webp", grey.to_rgba8().into()),
        ("a.tiff", grey.to_rgba8().into()),
    ];
    for (name, image) in files {
        image.save(sandbox.path(name)).unwrap();
        sandbox.write(
            "s.toml",
            format!(
                "canvas = [1, 1]\n{}",
                layer(&format!("draw = {{ shape = \"sprite\", size = 8, image = \"{name}\" }}"))
            ),
        );
        assert_eq!(
            sandbox.ok(&["render", "s.toml", "--frame", "0", "-o", "-"]).stdout,
            [102, 102, 102, 255],
            "{name}"
        );
    }
}

#[test]
fn a_recording_reads_the_same_however_it_was_saved_or_says_why_not() {
    let sandbox = Sandbox::new();
    let args = ["trace", "pointer", "--input", "r.csv", "--frame", "40"];
    let play = |text: &str| {
        sandbox.write("r.csv", text);
        sandbox.ok(&args).stdout
    };
    let wanted = play("time,x,y\n0,10,20\n0.5,110.5,60\n");
    assert!(wanted != play("time,x,y\n"));
    for text in [
        "\u{feff}Time;X;Y\r\n0;10;20\r\n0,5;110,5;60\r\n",
        "My recording,,\n\ny, time, x, note\n\n20, 0, 10, a\n,,,\n60, 0.5, 110.5, b",
        "time\tx\ty\n0.5\t110.5\t60\n0\t10\t20\n",
        r#"[{"time": 0, "x": 10, "y": 20}, {"Y": 60, "X": 110.5, "Time": 0.5}]"#,
        "[[0, 10, 20], [0.5, 110.5, 60]]",
    ] {
        assert!(play(text) == wanted, "{text}");
    }
    for (text, wanted) in [
        ("time;x;y\n0;1.5;2\n1;1,234;2", "r.csv:3"),
        ("time,x,y\n0,5,1,2", "semicolons"),
        ("0,1,2", "header"),
        ("time,x,y\n#DIV/0!,1,2", "#DIV/0!"),
        ("time,x,y\r\n\r\n0,nan,1", "r.csv:3"),
    ] {
        sandbox.write("r.csv", text);
        assert!(sandbox.fails(&args).contains(wanted), "{text}");
    }
}

#[test]
fn a_layers_name_stays_text_in_a_trace() {
    let rows = crate::support::trace(
        "[[layer]]\nname = '=SUM(1,\"2\")'\nemit.burst = 1",
        &["--frame", "0"],
    );
    assert_eq!(rows[0].layer, "'=SUM(1,\"2\")");
}
