//! Text, against the measures that tests/fonts/make.py gave its fonts: an em of 1000 units, with
//! 800 above the baseline and 200 below.

use crate::support::{Particle, Sandbox, repository};
use std::fs;

/// A folder with those fonts, and a scene of one layer about [200, 100].
fn with_layer(keys: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for name in ["scripts.otf", "colors.ttf", "bitmaps.ttf", "faces.ttc"] {
        sandbox.write(name, fs::read(repository("tests/fonts").join(name)).unwrap());
    }
    let top = "canvas = [400, 200]\nfps = 10\nduration = 1\nbackground = 'transparent'\nblend_space = 'srgb'";
    sandbox.write("s.toml", format!("{top}\n[[layer]]\nname = 'a'\n{keys}"));
    sandbox
}

/// At 100 pixels to an em.
fn whole(text: &str, font: &str, more: &str) -> Sandbox {
    let draw = format!("shape = 'text'\ntext = \"{text}\"\nfont = {font}\nfont_size = 100\n{more}");
    with_layer(&format!("emit.burst = 1\n[layer.draw]\n{draw}"))
}

fn first(sandbox: &Sandbox) -> Vec<Particle> {
    sandbox.trace(&["s.toml", "--frame", "0"])
}

/// Each piece's left and right, from the left of the text, in the order of birth.
fn spans(text: &str, font: &str, more: &str) -> Vec<[i32; 2]> {
    let more =
        if more.contains("split") { more.into() } else { format!("split = 'letters'\n{more}") };
    let rows = first(&whole(text, font, &more));
    let left = rows.iter().map(|row| row.x - row.size / 2.0).fold(f64::MAX, f64::min);
    let span =
        |row: &Particle| [-0.5, 0.5].map(|way| (row.x + way * row.size - left).round() as i32);
    rows.iter().map(span).collect()
}

fn picture(sandbox: &Sandbox, flags: &[&str]) -> image::RgbaImage {
    sandbox.ok(&[&["render", "s.toml", "--frame", "0", "-o", "o.png"], flags].concat());
    image::open(sandbox.path("o.png")).unwrap().into_rgba8()
}

/// The box round what is drawn: left, top, right and bottom. Then its area in pixels.
fn ink(picture: &image::RgbaImage) -> ([u32; 4], f64) {
    let drawn = picture.enumerate_pixels().filter(|(.., pixel)| pixel[3] > 0);
    drawn.fold(([u32::MAX, u32::MAX, 0, 0], 0.0), |([l, t, r, b], area), (x, y, pixel)| {
        ([l.min(x), t.min(y), r.max(x + 1), b.max(y + 1)], area + f64::from(pixel[3]) / 255.0)
    })
}

const SCRIPTS: &str = "'scripts.otf'";

#[test]
fn a_letter_stands_on_its_baseline_with_its_exact_area_at_any_scale() {
    let sandbox = whole("A", SCRIPTS, "");
    assert_eq!(first(&sandbox)[0].size, 60.0);
    assert_eq!(ink(&picture(&sandbox, &[])), ([180, 60, 220, 130], 2800.0));
    assert_eq!(ink(&picture(&sandbox, &["--scale", "3"])), ([540, 180, 660, 390], 25_200.0));
    let cornered = picture(&sandbox, &["--set", "layer.a.draw.anchor=[0, 0]"]);
    assert_eq!(ink(&cornered).0, [210, 110, 250, 180]);
    let turned = picture(&sandbox, &["--set", "layer.a.rotation=90"]);
    assert_eq!(ink(&turned).0, [170, 80, 240, 120]);
    let (_, area) = ink(&picture(&sandbox, &["--set", "layer.a.draw.size=111"]));
    assert!((area / (2800.0 * 1.85 * 1.85) - 1.0).abs() < 0.003, "{area}");
}

#[test]
fn pairs_are_kerned_and_an_accent_sits_on_its_anchor() {
    assert_eq!(spans("AVA", SCRIPTS, ""), [[0, 45], [45, 110], [110, 170]]);
    assert_eq!(spans("AVA", SCRIPTS, "letter_spacing = 4"), [[0, 45], [49, 114], [118, 178]]);
    assert_eq!(spans("V\\u0301", SCRIPTS, ""), [[0, 65]]);
    let shown = picture(&whole("V\\u0301", SCRIPTS, "anchor = [0, 0]"), &[]);
    // The accent is 20 wide about 30, and from 60 to 70 above the baseline at 180.
    let alphas = [(219, 115), (220, 115), (239, 115), (240, 115), (230, 125)];
    assert_eq!(alphas.map(|(x, y)| shown[(x, y)][3]), [0, 255, 255, 0, 0]);
}

#[test]
fn arabic_joins_from_the_right_with_no_seam_and_is_not_spaced() {
    let joined = [[105, 136], [63, 105], [0, 63]];
    assert_eq!(spans("ببب", SCRIPTS, ""), joined);
    assert_eq!(spans("ببب", SCRIPTS, "letter_spacing = 9"), joined);
    assert_eq!(spans("ب ب", SCRIPTS, ""), [[95, 165], [0, 70]]);
    let shown = picture(&whole("ببب", SCRIPTS, "size = 150.7"), &[]);
    let ([left, _, right, _], _) = ink(&shown);
    assert!(right - left > 120 && (left + 2..right - 2).all(|x| shown[(x, 122)][3] == 255));
}

#[test]
fn directions_mix_as_the_first_letter_of_the_line_decides() {
    // A, then the Hebrew from the right, whose digits run left to right.
    let mixed = [[0, 60], [205, 255], [150, 205], [60, 105], [105, 150]];
    assert_eq!(spans("Aאב11", SCRIPTS, ""), mixed);
    assert_eq!(spans("אAA", SCRIPTS, ""), [[120, 170], [0, 60], [60, 120]]);
}

#[test]
fn lines_are_justified_and_spaced_however_they_end() {
    for (justify, left) in [("left", 0), ("center", 30), ("right", 60)] {
        let found = spans("AA\\nA", SCRIPTS, &format!("justify = '{justify}'"));
        assert_eq!(found[2], [left, left + 60], "{justify}");
    }
    for (text, more, apart) in [
        ("A\\nA", "", 100.0),
        ("A\\r\\nA\\r\\n", "", 100.0),
        ("A\\n\\nA", "", 200.0),
        ("A\\nA", "line_height = 0.7", 70.0),
    ] {
        let rows = first(&whole(text, SCRIPTS, &format!("split = 'lines'\n{more}")));
        assert_eq!([rows[0].y, rows[1].y], [100.0 - apart / 2.0, 100.0 + apart / 2.0], "{text}");
    }
    assert_eq!(spans("AA A", SCRIPTS, "split = 'words'"), [[0, 120], [145, 205]]);
}

#[test]
fn max_width_shrinks_and_never_grows() {
    for (most, width) in [(90.0, 90.0), (500.0, 180.0)] {
        let rows = first(&whole("AAA", SCRIPTS, &format!("max_width = {most}")));
        assert_eq!(rows[0].size, width);
    }
}

#[test]
fn a_font_lends_only_what_those_before_it_lack_and_emoji_prefer_colour() {
    let fonts = "['colors.ttf', 'scripts.otf', 'faces.ttc']";
    assert_eq!(spans("1火A", fonts, ""), [[0, 45], [45, 145], [145, 205]]);
    let fonts = "['scripts.otf', 'colors.ttf']";
    assert_eq!(spans("🔥\\ufe0e🔥\\u200d🔥", fonts, ""), [[0, 80], [80, 180]]);
    // Unicode shows the bolt as an emoji by default, and the heart as text.
    assert_eq!(spans("\\u26a1\\u2764", fonts, ""), [[0, 100], [100, 180]]);
    let shown = picture(&whole("🔥", fonts, ""), &[]);
    assert_eq!([shown[(165, 100)].0, shown[(200, 100)].0], [[255, 0, 0, 255], [0, 0, 255, 255]]);
    let shown = picture(&whole("🔥", "'bitmaps.ttf'", ""), &[]);
    assert_eq!(ink(&shown).0, [175, 80, 225, 130]);
    assert_eq!([shown[(200, 85)].0, shown[(200, 125)].0], [[255, 0, 0, 255], [0, 255, 0, 255]]);
}

#[test]
fn a_snapped_text_keeps_its_pixels_wherever_it_is() {
    // At 10 pixels to an em, A is 4 by 7 and takes 6. A space takes 2.5.
    let draw = "shape = 'text', text = 'AA A', font = 'scripts.otf', font_size = 10, snap = true";
    let shown = |position: &str, more: &str| {
        let keys = format!("emit.burst = 1\nposition = {position}\ndraw = {{ {draw}{more} }}");
        picture(&with_layer(&keys), &[])
    };
    let still = shown("[200, 100]", "");
    assert_eq!(ink(&still), ([191, 96, 209, 103], 84.0));
    assert!(still.pixels().all(|pixel| pixel[3] % 255 == 0));
    for more in ["", ", split = 'letters'", ", opacity = '=1 + 0 * u'"] {
        assert!(shown("[200.4, 100.7]", more) == still, "{more}");
    }
}

#[test]
fn a_worked_out_number_is_written_without_its_rounding_error() {
    let width = |text: &str| {
        let sandbox = whole(text, "[]", "[params]\nhit = 12\nbonus = '=hit * 0.1'");
        first(&sandbox)[0].size
    };
    assert_eq!(width("{bonus}"), width("1.2"));
}

#[test]
fn a_face_is_chosen_by_name_and_a_variable_font_is_regular() {
    let face = |name| whole("火", &format!("{{ file = 'faces.ttc', face = '{name}' }}"), "");
    for (name, width) in [("Plain", 100.0), ("varied", 50.0), ("Black", 100.0)] {
        assert_eq!(first(&face(name))[0].size, width, "{name}");
    }
    let said = face("Bold").fails(&["check", "s.toml"]);
    assert!(said.contains("\"Plain\", \"Black\", \"Varied\""), "{said}");
}

#[test]
fn what_cannot_be_set_is_an_error_that_says_why() {
    let long = "A".repeat(10_001);
    for (text, font, more, words) in [
        ("A火", SCRIPTS, "", &["`火`", "U+706B", "`font`", "s.toml:11"][..]),
        ("hi 🔥", "[]", "", &["`🔥`", "font = [\"embedded\""]),
        ("B", SCRIPTS, "", &["`B`", "add \"embedded\""]),
        ("A\\u0007", SCRIPTS, "", &["U+0007", "remove"]),
        ("A", "'Arial'", "", &["no file", "named by its file"]),
        ("A", "'s.toml'", "", &["not a TrueType"]),
        ("A", "'web.woff2'", "", &["WOFF", ".ttf"]),
        ("A", SCRIPTS, "split = 'letters'\nsize = 9", &["`size`", "font_size"]),
        (&long, SCRIPTS, "", &["limit of 10000"]),
    ] {
        let sandbox = whole(text, font, more);
        sandbox.write("web.woff2", "wOF2....");
        let said = sandbox.fails(&["check", "s.toml"]);
        assert!(words.iter().all(|word| said.contains(word)), "{words:?}: {said}");
    }
}

#[test]
fn a_damaged_font_is_drawn_or_refused_and_never_crashes() {
    for (name, text) in
        [("scripts.otf", "AVببب"), ("colors.ttf", "🔥😁😃😅"), ("bitmaps.ttf", "🔥")]
    {
        let sandbox = whole(text, &format!("'{name}'"), "max_width = 40");
        let sound = sandbox.read(name);
        for seed in 0..15_u64 {
            let mut bytes = sound.clone();
            for turn in 0..6 {
                let draw = xxhash_rust::xxh3::xxh3_64_with_seed(&[turn], seed) as usize;
                bytes[(draw >> 8) % sound.len()] = draw as u8;
            }
            sandbox.write(name, bytes);
            let ran = sandbox.run(&["render", "s.toml", "--frame", "0", "-o", "o.png"]);
            assert!([0, 2].contains(&ran.code), "{name}, {seed}: {}", ran.stderr);
        }
    }
}

#[test]
fn letters_together_are_the_whole_text() {
    let keys = "emit.burst = 1\ndraw = { shape = 'text', text = \"Jolly fiÅ\\nwave\" }";
    let sandbox = with_layer(keys);
    let (whole, split) =
        (picture(&sandbox, &[]), picture(&sandbox, &["--set", "layer.a.draw.split=letters"]));
    let apart: f64 =
        whole.pixels().zip(split.pixels()).map(|(a, b)| f64::from(a[3].abs_diff(b[3]))).sum();
    let (_, area) = ink(&whole);
    assert!(area > 3000.0 && apart / 255.0 < 0.03 * area, "{apart} of {area}");
}

#[test]
fn a_source_gives_each_letter_once_and_a_parent_the_whole_text() {
    let draw = "draw = { shape = 'text', text = 'A V1', split = 'letters' }";
    let last = |keys: &str| {
        with_layer(&format!("life = 9\n{draw}\n{keys}")).trace(&["s.toml", "--frame", "9"])
    };
    assert_eq!([last("").len(), last("emit = { burst = 1, every = 0.5 }").len()], [3, 6]);
    let typed = last("emit = { rate = 10, start = 0.2 }");
    assert_eq!(Vec::from_iter(typed.iter().map(|row| (row.age * 10.0).round())), [7.0, 6.0, 5.0]);
    assert!(typed[0].x < typed[1].x && typed[1].x < typed[2].x);
    let parents =
        "[[layer]]\nname = 'b'\nemit.burst = 2\nlife = 0.1\nposition = '=[0, 50 * index]'";
    let rows = last(&format!("emit.from = 'b'\n{parents}"));
    let places = Vec::from_iter(rows.iter().map(|row| [row.x.round(), row.y]));
    let word = |y| typed.iter().map(move |row| [(row.x - 200.0).round(), y]);
    assert_eq!(places, Vec::from_iter(word(0.0).chain(word(50.0))));
}

#[test]
fn births_fall_evenly_on_the_ink_of_a_text_or_a_path() {
    for area in [
        "shape = 'text', text = 'A', font = 'scripts.otf', font_size = 100",
        "shape = 'text', text = 'A', font = 'scripts.otf', size = 60",
        "shape = 'path', path = 'M5 5h4v7H5z', size = 40, offset = [0, -5]",
    ] {
        let rows = first(&with_layer(&format!("emit.burst = 2000\narea = {{ {area} }}")));
        let is_within =
            |row: &Particle| (row.x - 200.0).abs() < 20.1 && (row.y - 95.0).abs() < 35.1;
        let corner = rows.iter().filter(|row| row.x > 210.0 && row.y > 95.0).count();
        assert!(rows.iter().all(is_within) && corner.abs_diff(250) < 50, "{area}: {corner}");
    }
}

#[test]
fn a_text_is_taken_as_it_is_written() {
    let sandbox =
        with_layer("emit.burst = 1\ndraw = { shape = 'text', text = '{t}' }\n[params]\nt = 'x'");
    for text in ["+100", "=)", "1.50", ""] {
        let by_key = picture(&sandbox, &["--set", &format!("layer.a.draw.text={text}")]);
        assert!(by_key == picture(&sandbox, &["--set", &format!("params.t={text}")]), "{text}");
        assert_eq!(ink(&by_key).1 > 0.0, !text.is_empty());
    }
}

#[test]
fn a_font_is_an_input_of_its_job() {
    let sandbox = whole("🔥", "'font.png'", "");
    sandbox.write("font.png", sandbox.read("colors.ttf"));
    sandbox.fails(&["render", "s.toml", "--frame", "0", "-o", "font.png"]);
    assert_eq!(sandbox.read("font.png"), sandbox.read("colors.ttf"));
    let resume = ["render", "s.toml", "--frame", "0", "-o", "out/", "--resume"];
    sandbox.ok(&resume);
    sandbox.ok(&resume);
    sandbox.write("font.png", sandbox.read("bitmaps.ttf"));
    assert!(sandbox.fails(&resume).contains("cannot resume"));
}

#[test]
fn the_program_carries_its_fonts_licence() {
    let text = Sandbox::new().ok(&["licenses"]).text();
    assert!(text.contains("Noto Sans") && text.contains("SIL OPEN FONT LICENSE Version 1.1"));
}
