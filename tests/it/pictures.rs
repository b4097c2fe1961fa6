//! Reading image files: orientation, animations, and valid files that are not supported.

use crate::support::Sandbox;
use image::{ExtendedColorType, ImageEncoder, Rgba, RgbaImage, codecs};
use png::{BlendOp, DisposeOp};

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];
const CLEAR: [u8; 4] = [0; 4];

/// An uncompressed TIFF of one pixel. Each tag has one short value.
fn tiff(tags: &[(u16, u16)], pixel: &[u8]) -> Vec<u8> {
    let length = pixel.len() as u16;
    let mut all = vec![(256, 1), (257, 1), (258, 8), (259, 1), (273, 8), (277, length), (278, 1)];
    all.extend([(279, length)].iter().chain(tags));
    all.sort();
    let mut bytes = b"II*\0\x10\0\0\0".to_vec();
    bytes.extend(pixel);
    bytes.resize(16, 0);
    bytes.extend((all.len() as u16).to_le_bytes());
    bytes.extend(
        all.iter().flat_map(|&(tag, value)| [tag, 3, 1, 0, value, 0]).flat_map(u16::to_le_bytes),
    );
    bytes.extend([0; 4]);
    bytes
}

/// An APNG of one pixel.
fn apng(frames: &[([u8; 4], BlendOp, DisposeOp)]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 1, 1);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_animated(frames.len() as u32, 0).unwrap();
    let mut writer = encoder.write_header().unwrap();
    for (pixel, blend, dispose) in frames {
        writer.set_blend_op(*blend).unwrap();
        writer.set_dispose_op(*dispose).unwrap();
        writer.write_image_data(pixel).unwrap();
    }
    writer.finish().unwrap();
    bytes
}

/// An animated WebP of one pixel, whose frames last 100 ms.
fn webp(pixels: &[[u8; 4]]) -> Vec<u8> {
    let chunk =
        |name: &[u8], body: &[u8]| [name, &(body.len() as u32).to_le_bytes(), body].concat();
    let mut body = b"WEBP".to_vec();
    body.extend(chunk(b"VP8X", &[0x12, 0, 0, 0, 0, 0, 0, 0, 0, 0]));
    body.extend(chunk(b"ANIM", &[0; 6]));
    for pixel in pixels {
        let mut still = Vec::new();
        let encoder = codecs::webp::WebPEncoder::new_lossless(&mut still);
        encoder.write_image(pixel, 1, 1, ExtendedColorType::Rgba8).unwrap();
        body.extend(chunk(b"ANMF", &[&[0; 12][..], &[100, 0, 0, 2], &still[12..]].concat()));
    }
    chunk(b"RIFF", &body)
}

#[test]
fn a_photo_is_turned_as_its_exif_orientation_says() {
    let sandbox = Sandbox::new();
    let [a, b, c, d] = [0u8, 80, 160, 240];
    // From the EXIF standard: where the stored first row and first column are shown.
    let shown = [
        [a, b, c, d],
        [b, a, d, c],
        [d, c, b, a],
        [c, d, a, b],
        [a, c, b, d],
        [c, a, d, b],
        [d, b, c, a],
        [b, d, a, c],
    ];
    let quarters = |levels: [u8; 4], width: u32, height: u32| {
        image::GrayImage::from_fn(width, height, |x, y| {
            [levels[(y * 2 / height * 2 + x * 2 / width) as usize]].into()
        })
    };
    for (orientation, levels) in (1..).zip(shown) {
        let mut exif = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0".to_vec();
        exif.extend([orientation, 0, 0, 0, 0, 0, 0, 0]);
        let (stored, mut jpeg) = (quarters([a, b, c, d], 32, 16), Vec::new());
        let mut encoder = codecs::jpeg::JpegEncoder::new_with_quality(&mut jpeg, 100);
        encoder.set_exif_metadata(exif).unwrap();
        encoder.write_image(&stored, 32, 16, ExtendedColorType::L8).unwrap();
        sandbox.write("photo.jpg", jpeg);
        let (width, height) = if orientation < 5 { (32, 16) } else { (16, 32) };
        quarters(levels, width, height).save(sandbox.path("upright.png")).unwrap();
        let scene = format!("canvas = [{width}, {height}]\nbackground.image = 'photo.jpg'");
        sandbox.write("s.toml", scene);
        sandbox.ok(&["render", "s.toml", "--frame", "0", "-o", "out.png"]);
        sandbox.ok(&["diff", "upright.png", "out.png", "--tolerance", "2"]);
    }
}

#[test]
fn every_frame_of_each_kind_of_animation_is_read() {
    let sandbox = Sandbox::new();
    for (index, pixel) in [RED, GREEN, GREEN, BLUE].into_iter().enumerate() {
        std::fs::create_dir_all(sandbox.path("frames")).unwrap();
        let path = sandbox.path(&format!("frames/{index}.png"));
        RgbaImage::from_pixel(1, 1, Rgba(pixel)).save(path).unwrap();
    }
    let patches = [RED, GREEN, CLEAR, BLUE].map(|pixel| (pixel, BlendOp::Over, DisposeOp::None));
    sandbox.write("a.apng", apng(&patches));
    sandbox.write("a.webp", webp(&[RED, GREEN, GREEN, BLUE]));
    sandbox.write("other.webp", webp(&[RED, GREEN, BLUE, BLUE]));
    sandbox.ok(&["encode", "frames", "-o", "a.gif"]);
    let gif = sandbox.read("a.gif");
    sandbox.write("no-trailer.gif", &gif[..gif.len() - 1]);
    sandbox.ok(&["diff", "a.gif", "no-trailer.gif"]);
    sandbox.ok(&["diff", "frames", "a.apng"]);
    sandbox.ok(&["diff", "frames", "a.webp"]);
    assert_eq!(sandbox.run(&["diff", "frames", "other.webp"]).code, 1);
}

#[test]
fn a_valid_file_that_cannot_be_shown_rightly_is_called_not_supported() {
    use {BlendOp::*, DisposeOp::Background, DisposeOp::Previous};
    let sandbox = Sandbox::new();
    let keep = DisposeOp::None;
    let mut gif = Vec::new();
    let mut encoder = gif::Encoder::new(&mut gif, 1, 1, &[0; 6]).unwrap();
    encoder.write_raw_extension(gif::AnyExtension(0x42), &[b"own"]).unwrap();
    encoder.write_frame(&gif::Frame::from_indexed_pixels(1, 1, [0], None)).unwrap();
    drop(encoder);
    let plain = apng(&[(RED, Source, keep)]);
    let xcode = [&plain[..8], b"\0\0\0\x04CgBI\0\0\0\0\0\0\0\0", &plain[8..]].concat();
    let stale = [(RED, Source, Background), (BLUE, Source, Previous), (CLEAR, Over, keep)];
    let files = [
        ("grey-alpha.tiff", tiff(&[(262, 1), (338, 2)], &[9, 9]), "colour type"),
        ("palette.tiff", tiff(&[(262, 3)], &[0]), "colour type"),
        ("dark.tiff", tiff(&[(262, 2), (338, 1)], &[128; 4]), "premultiplied"),
        ("big.tiff", b"II+\0\x08\0\0\0".to_vec(), "BigTIFF"),
        ("a.bmp", [&b"BM"[..], &[0; 56]].concat(), "BMP"),
        ("private.gif", gif, "extension"),
        ("xcode.png", xcode, "Xcode"),
        ("over.apng", apng(&[(RED, Source, keep), ([0, 0, 255, 128], Over, keep)]), "blends"),
        ("stale.apng", apng(&stale), "restores"),
    ];
    for (name, bytes, cause) in files {
        sandbox.write(name, bytes);
        let message = sandbox.fails(&["diff", name, name]);
        let says = |words| message.contains(words);
        assert!(says(name) && says(cause) && says("is not supported; "), "{message}");
        assert!(!says("damaged") && !says("{"), "{message}");
    }

    // Where premultiplying changes nothing, there is nothing to refuse.
    for (alpha, pixel) in [(1, RED), (1, [0, 0, 0, 128]), (2, [128; 4])] {
        sandbox.write("a.tiff", tiff(&[(262, 2), (338, alpha)], &pixel));
        RgbaImage::from_pixel(1, 1, Rgba(pixel)).save(sandbox.path("a.png")).unwrap();
        sandbox.ok(&["diff", "a.png", "a.tiff"]);
    }
}

/// Red for 40 ms, green for 120 ms and blue for 80 ms, in the left pixel. The right one is white.
fn blinker(sandbox: &Sandbox) {
    let mut bytes = Vec::new();
    let palette = [255, 0, 0, 0, 255, 0, 0, 0, 255, 255, 255, 255];
    let mut encoder = gif::Encoder::new(&mut bytes, 2, 1, &palette).unwrap();
    for (index, delay) in [(0, 4), (1, 12), (2, 8)] {
        let frame = gif::Frame::from_indexed_pixels(2, 1, [index, 3], None);
        encoder.write_frame(&gif::Frame { delay, ..frame }).unwrap();
    }
    drop(encoder);
    sandbox.write("a.gif", bytes);
}

/// The initial of the left pixel's colour in each frame, which is the same rendered alone.
fn played(sandbox: &Sandbox, scene: &str) -> String {
    let path = sandbox.write("s.toml", format!("canvas = [2, 1]\nduration = 0.4\n{scene}"));
    let scene = sparkreel::Scene::load(path).unwrap();
    let initial = |(index, frame): (u32, sparkreel::Result<sparkreel::Frame>)| {
        let frame = frame.unwrap();
        assert_eq!(frame, scene.frame(index).unwrap());
        let colors = [(RED, 'r'), (GREEN, 'g'), (BLUE, 'b'), ([255; 4], 'w')];
        colors.iter().find(|(color, _)| frame.rgba()[..4] == *color).map_or('?', |color| color.1)
    };
    (0..).zip(scene.frames()).map(initial).collect()
}

#[test]
fn an_animated_sprite_plays_at_its_own_pace_or_as_the_flipbook_keys_say() {
    let sandbox = Sandbox::new();
    blinker(&sandbox);
    sandbox.write("a.webp", webp(&[RED, BLUE]));
    let cases = [
        ("image = 'a.gif'", "rgggbbrggg"),
        ("image = 'a.gif', loop = false", "rgggbbbbbb"),
        ("image = 'a.gif', fps = 25", "rgbrgbrgbr"),
        ("image = 'a.gif', first_frame = 2", "bbrgggbbrg"),
        ("image = 'a.gif', frames = 2", "rgggrgggrg"),
        ("image = 'a.gif', cells = [2, 1], fps = 25", "rwgwbwrwgw"),
        ("image = ['a.webp', 'a.gif'], in_turn = true", "rgggbbrggg"),
        ("image = ['a.gif', 'a.webp'], in_turn = true", "rrrbbrrrbb"),
    ];
    for (keys, right) in cases {
        let draw = format!("draw = {{ shape = 'sprite', size = 2, snap = true, {keys} }}");
        let scene = format!("[[layer]]\nname = 'p'\nemit.burst = 2\n{draw}");
        assert_eq!(played(&sandbox, &scene), right, "{keys}");
    }
}

#[test]
fn an_animated_background_or_tile_plays_from_frame_0_and_fits_a_loop() {
    let sandbox = Sandbox::new();
    blinker(&sandbox);
    let tiles = "collider.m = { shape = 'tiles', position = [0, 0], tile_size = 2, rows = ['x'] }\n\
                 layer = { name = 't', type = 'tiles', collider = 'm', legend.x.image = 'a.gif' }";
    for user in ["background.image = 'a.gif'", tiles] {
        assert_eq!(played(&sandbox, user), "rgggbbrggg");
        assert_eq!(played(&sandbox, &format!("prewarm = 0.1\n{user}")), "rgggbbrggg");
        // Twice in 400 ms, so each frame is 48 ms on.
        assert_eq!(played(&sandbox, &format!("seamless = true\n{user}")), "rgggbrgggb");
    }
}

#[test]
fn an_animated_stencil_gets_a_note() {
    let sandbox = Sandbox::new();
    blinker(&sandbox);
    sandbox.write("s.toml", "layer = { name = 'p', area = { shape = 'image', image = 'a.gif' } }");
    assert!(sandbox.ok(&["check", "s.toml"]).stderr.contains("past its first frame"));
}

#[test]
fn a_scene_shows_the_first_frame_of_an_animation_that_cannot_be_played_and_says_why() {
    let sandbox = Sandbox::new();
    let keep = DisposeOp::None;
    sandbox.write(
        "a.apng",
        apng(&[(RED, BlendOp::Source, keep), ([0, 0, 255, 128], BlendOp::Over, keep)]),
    );
    sandbox.write("s.toml", "canvas = [1, 1]\nduration = 0.4\nbackground.image = \"a.apng\"");
    let ran = sandbox.ok(&["render", "s.toml", "-o", "-"]);
    assert_eq!(ran.stdout, RED.repeat(10));
    assert!(ran.stderr.contains("not supported") && ran.stderr.contains("first frame"), "{ran:?}");
}
