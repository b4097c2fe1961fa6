//! SVG files and paths, against closed forms. .ci/checks/text-and-svg.sh holds them to Chromium.

use crate::support::{Sandbox, repository};
use std::{f64::consts::PI, io::Write};

const SPRITE: &str = "[[layer]]\nname = 'a'\nemit.burst = 1\ndraw = { shape = 'sprite', image = 'a.svg', size = 40 }";

/// Its box is 10 units a side.
fn svg(body: &str) -> String {
    format!("<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 10 10'>{body}</svg>")
}

fn folder(file: impl AsRef<[u8]>, scene: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.svg", file);
    let clear = if scene.contains("background") { "" } else { "background = 'transparent'" };
    sandbox.write("s.toml", format!("canvas = [40, 40]\nblend_space = 'srgb'\n{clear}\n{scene}"));
    sandbox
}

fn picture(sandbox: &Sandbox, flags: &[&str]) -> image::RgbaImage {
    sandbox.ok(&[&["render", "s.toml", "--frame", "0", "-o", "o.png"], flags].concat());
    image::open(sandbox.path("o.png")).unwrap().into_rgba8()
}

/// What is covered, in units of a box that is 10 a side.
fn area(picture: &image::RgbaImage) -> f64 {
    let sum: f64 = picture.pixels().map(|pixel| f64::from(pixel[3]) / 255.0).sum();
    sum * 100.0 / f64::from(picture.width() * picture.height())
}

#[test]
fn shapes_strokes_clips_and_blurs_cover_their_closed_forms() {
    let line = |more| format!("<path d='M2 5H8' stroke='red' stroke-width='2' {more}/>");
    let blur = "<filter id='f' x='-2' y='-2' width='5' height='5'><feGaussianBlur stdDeviation='.8'/></filter>";
    for (body, expected) in [
        ("<circle cx='5' cy='5' r='4'/>".into(), 16.0 * PI),
        ("<path d='M1 5A4 2 0 0 1 9 5Z' transform='rotate(31 5 5)'/>".into(), 4.0 * PI),
        ("<path d='M1 1h5v5H1zM3 3h5v5H3z'/>".into(), 41.0),
        ("<path d='M1 1h5v5H1zM3 3h5v5H3z' fill-rule='evenodd'/>".into(), 32.0),
        ("<circle cx='5' cy='5' r='3' fill='none' stroke='red' stroke-width='2'/>".into(), 12.0 * PI),
        (line("stroke-linecap='round'"), 12.0 + PI),
        (line("stroke-dasharray='1 1.5'"), 6.0),
        ("<g opacity='.5'><path d='M0 0h6v5H0z'/><path d='M4 0h6v5H4z'/></g>".into(), 25.0),
        ("<clipPath id='c'><circle r='6'/></clipPath><path d='M0 0h9v9H0z' clip-path='url(#c)'/>".into(), 9.0 * PI),
        (format!("{blur}<path d='M3 3h4v4H3z' filter='url(#f)'/>"), 16.0),
    ] {
        let found = area(&picture(&folder(svg(&body), SPRITE), &["--scale", "4"]));
        assert!((found / expected - 1.0).abs() < 0.005, "{body}: {found}, not {expected}");
    }
}

#[test]
fn a_gradient_is_even_in_srgb() {
    let stops = "<stop stop-color='#f00'/><stop offset='1' stop-color='#00f'/>";
    let body = format!(
        "<linearGradient id='g'>{stops}</linearGradient><path d='M0 0h10v10H0z' fill='url(#g)'/>"
    );
    let shown = picture(&folder(svg(&body), SPRITE), &[]);
    for x in 0..40 {
        let blue = (f64::from(x) + 0.5) / 40.0 * 255.0;
        let [r, _, b, _] = shown[(x, 20)].0.map(f64::from);
        assert!((b - blue).abs() <= 1.0 && (r + blue - 255.0).abs() <= 1.0, "{x}: {r}, {b}");
    }
}

#[test]
fn an_svg_is_sharp_at_any_scale_wherever_an_image_goes() {
    let tiles = "[collider.map]\nshape = 'tiles'\nrows = ['#']\ntile_size = 40\n\
                 [[layer]]\nname = 'a'\ntype = 'tiles'\ncollider = 'map'\nlegend.'#'.image = 'a.svg'";
    for scene in [
        SPRITE,
        &SPRITE.replace("size = 40", "size = 40, snap = true"),
        &SPRITE.replace("size = 40", "size = 1, size_over_life = [40, 40]"),
        &SPRITE.replace("size = 40", "size = 40, color = '=color(1, u, 1)'"),
        &SPRITE.replace("'sprite', image = 'a.svg'", "'square', texture.image = 'a.svg'"),
        "background.image = 'a.svg'",
        tiles,
    ] {
        let shown = picture(
            &folder(svg("<circle cx='5' cy='5' r='4' fill='red'/>"), scene),
            &["--scale", "8"],
        );
        let partial = shown.pixels().filter(|pixel| (8..248).contains(&pixel[3])).count();
        // The rim is 804 pixels long.
        assert!((400..1300).contains(&partial), "{scene}: {partial}");
        assert!((area(&shown) / (16.0 * PI) - 1.0).abs() < 0.005, "{scene}");
    }
}

#[test]
fn an_svg_is_an_area_and_a_flipbook() {
    let disc = svg("<circle cx='5' cy='5' r='4' fill='red'/>");
    let scene = "[[layer]]\nname = 'a'\nemit.burst = 2000\narea = { shape = 'image', image = 'a.svg', size = 500 }";
    let rows = folder(disc, scene).trace(&["s.toml", "--frame", "0"]);
    let squared =
        rows.iter().map(|row| (row.x - 20.0) * (row.x - 20.0) + (row.y - 20.0) * (row.y - 20.0));
    assert!((squared.fold(0.0, f64::max).sqrt() - 200.0).abs() < 0.7);
    assert!(rows.iter().all(|row| [row.r, row.g] == [1.0, 0.0]));
    let cells = svg("<path d='M5 0h5v5H5z' fill='lime'/><path d='M0 0h5v10H0z' fill='red'/>");
    let scene = SPRITE.replace("size = 40", "size = 40, cells = [2, 2], first_frame = 1");
    assert!(picture(&folder(cells, &scene), &[]).pixels().all(|pixel| pixel.0 == [0, 255, 0, 255]));
}

#[test]
fn a_path_fills_its_size_and_takes_a_stroke() {
    let drawn = |keys: &str| {
        let scene =
            format!("[[layer]]\nname = 'a'\nemit.burst = 1\ndraw = {{ shape = 'path', {keys} }}");
        area(&picture(&folder("", &scene), &["--scale", "4"]))
    };
    for (keys, expected) in [
        ("path = 'M100 7l.3 0 0 .15z', size = 40", 25.0),
        ("path = 'M0 0a10 10 0 0 0 20 0z'", 3.125 * PI),
        ("path = 'M0 0H8', stroke = 2, size = 40", 16.0 + PI),
        ("path = 'M0 0H40V40H0zM8 8H28V28H8z', even_odd = true", 75.0),
    ] {
        assert!((drawn(keys) / expected - 1.0).abs() < 0.005, "{keys}: {}", drawn(keys));
    }
    for (path, words) in [
        ("M0 0 Q", "not SVG path data"),
        ("M0 0H9", "`stroke`"),
        ("M0 0A1e99 1e99 0 1 1 5 5", "limit"),
    ] {
        let scene = format!("[[layer]]\nname = 'a'\ndraw = {{ shape = 'path', path = '{path}' }}");
        let said = folder("", &scene).fails(&["check", "s.toml"]);
        assert!(said.contains(words), "{said}");
    }
}

#[test]
fn a_file_as_editors_save_it_reads_like_a_clean_one() {
    let clean = svg("<circle cx='5' cy='5' r='4' style='fill:red'/>");
    let prolog = "<?xml version='1.0' encoding='iso-8859-1'?>\r\n<!-- <g> caf\u{e9} -->\r\n\
        <!DOCTYPE svg PUBLIC '-//W3C//DTD SVG 1.1//EN' 'svg11.dtd' [<!ENTITY st0 'fill:red'>]>";
    let old = format!("{prolog}{}", clean.replace("fill:red", "&st0;"));
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    gzip.write_all(clean.as_bytes()).unwrap();
    let expected = picture(&folder(&clean, SPRITE), &[]);
    for bytes in [
        old.chars().map(|letter| letter as u8).collect(),
        format!("\u{feff}\n{clean}").into_bytes(),
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        clean.replace(" xmlns='http://www.w3.org/2000/svg'", "").into_bytes(),
        gzip.finish().unwrap(),
    ] {
        assert!(area(&expected) > 50.0 && picture(&folder(bytes, SPRITE), &[]) == expected);
    }
}

#[test]
fn what_is_left_out_is_said_and_no_other_file_is_read() {
    let marker = "<marker id='m' overflow='visible'><circle r='3'/></marker>";
    for (body, words) in [
        ("<image href='b.png' width='10' height='10'/>", "other files"),
        ("<use href='b.svg#c'/>", "other files"),
        ("<style>@import 'b.css';</style>", "other files"),
        ("<text y='9'>Hi</text>", "its text"),
        ("<script>document.write('x')</script>", "scripts"),
        ("<g><animate attributeName='x'/></g>", "animation"),
        ("<foreignObject/>", "foreignObject"),
        (&format!("{marker}<path d='M1 1H5' style='marker-end: url(#m)'/>"), "markers"),
        (
            "<filter id='f'><feTurbulence/></filter><path d='M0 0h9v9z' opacity='0' filter='url(#f)'/>",
            "filters",
        ),
        ("<path d='M0 0 oops'/>", "mistake"),
        ("<g fill='color-mix(in srgb, red, tan)'/>", "colours that cannot be read"),
        ("<g style='--a: 1; fill: color-mix(in srgb, red, tan)'/>", "the rest of a style"),
        ("<style>g { font: 9px/2 a; fill: red }</style>", "the rest of a style"),
    ] {
        let sandbox = folder(svg(body), SPRITE);
        sandbox.write("b.png", std::fs::read(repository("scenes/sprites/brick.png")).unwrap());
        sandbox.write("b.svg", svg("<circle id='c' r='9'/>"));
        let said = sandbox.ok(&["render", "s.toml", "--frame", "0", "-o", "o.png"]).stderr;
        assert!(said.contains("a.svg is drawn without") && said.contains(words), "{body}: {said}");
        assert_eq!(area(&image::open(sandbox.path("o.png")).unwrap().into_rgba8()), 0.0, "{body}");
    }
    for name in ["strokes", "paints", "layers", "filters"] {
        let file = std::fs::read(repository(&format!("tests/svg/{name}.svg"))).unwrap();
        assert!(
            !folder(file, SPRITE).ok(&["check", "s.toml"]).stderr.contains("without"),
            "{name}"
        );
    }
}

#[test]
fn the_colours_of_newer_css_are_read() {
    for (paint, expected) in [
        ("fill='rgb(255 0 0 / 40%)'", [255, 0, 0, 102]),
        (
            "fill='#fff' style='fill:#fff;fill:color(display-p3 0.4 0.4 0.4);fill-opacity:1'",
            [102, 102, 102, 255],
        ),
        ("style='fill: light-dark(rgb(0, 128, 0), rgb(9, 9, 9))'", [0, 128, 0, 255]),
        ("transform='rotate(0) scale(1)' fill='OKLCH(1 0 0)'", [255; 4]),
        ("fill='currentcolor' color='red'", [255, 0, 0, 255]),
        ("fill='currentColor'", [255; 4]),
        ("fill='rebeccapurple'", [102, 51, 153, 255]),
        ("style='fill:RebeccaPurple'", [102, 51, 153, 255]),
        ("fill='CurrentColor'", [255; 4]),
        ("style='/* fill: tan; fill: red; */ fill: blue; --a: 1'", [0, 0, 255, 255]),
        ("fill='hsl(120 100 20)'", [0, 102, 0, 255]),
        ("id='é)((' class='a'", [0, 0, 255, 255]),
    ] {
        let body =
            format!("<style>.a{{fill:hwb(240 0% 0%)}}</style><path d='M0 0h9v9H0z' {paint}/>");
        let sandbox = folder(svg(&body), SPRITE);
        assert_eq!(picture(&sandbox, &[])[(20, 20)].0, expected, "{paint}");
        assert!(!sandbox.ok(&["check", "s.toml"]).stderr.contains("a.svg"), "{paint}");
    }
}

#[test]
fn a_file_that_draws_nothing_says_so() {
    let sandbox = folder(svg("<symbol id='a'><circle r='5'/></symbol>"), SPRITE);
    assert!(sandbox.ok(&["check", "s.toml"]).stderr.contains("a.svg draws nothing"));
}

#[test]
fn a_file_that_would_take_without_end_is_refused() {
    let chain = |link: &dyn Fn(u32) -> String| svg(&(1..14).map(link).collect::<String>());
    let ten = |one: String| one.repeat(10);
    let entities = |all: String, body: String| format!("<!DOCTYPE svg [{all}]>{}", svg(&body));
    let deep = format!("{}{}", "<g>".repeat(60), "</g>".repeat(60));
    for file in [
        chain(&|n| format!("<g id='n{n}'>{}</g>", ten(format!("<use href='#n{}'/>", n - 1)))),
        chain(&|n| {
            let style = format!("<style>.n{n} {{ mask: url(#n{}) }}</style>", n - 1);
            format!(
                "{style}<mask id='n{n}'>{}</mask>",
                ten(format!("<circle class='n{n}' r='9'/>"))
            )
        }),
        chain(&|n| {
            let tile = format!(
                "<pattern id='n{n}' width='1' height='1'>{}</pattern>",
                ten("<circle r='9'/>".into())
            );
            format!("<g fill='url(#n{})'>{tile}</g>", n - 1)
        }),
        entities("<!ENTITY a 'aa'><!ENTITY b '&a;&a;'>".into(), "<title>&b;</title>".into()),
        entities(
            format!("<!ENTITY a '{}'>", "a".repeat(9999)),
            format!("<title>{}</title>", "&a;".repeat(9999)),
        ),
        svg(&"<g>".repeat(100_000)),
        svg(&format!("<style>x {}{{ fill: red }}</style>{deep}", "g ".repeat(30))),
        svg(&format!("<style>{}</style>", ".a { fill: red }".repeat(50_000))),
        svg(&format!("<g style='{}'/>", "fill: red;".repeat(50_000))),
        svg(&"<path d='M0 0h10v10H0z'/>".repeat(600)),
        svg("<path d='M0 0H10' stroke='red' stroke-dasharray='.000001'/>"),
        svg("<circle r='1e38'/>"),
        svg("").replace("viewBox='0 0 10 10'", "width='1e9' height='1e9'"),
    ] {
        let said = folder(&file, SPRITE).fails(&["check", "s.toml"]);
        assert!(said.contains("a.svg") && said.contains("limit"), "{file:.200}: {said}");
    }
    for (file, words) in [
        (svg("<g id='a'><use href='#a'/></g>"), "refers to itself"),
        (svg("<g>"), "damaged"),
        (svg("").replace("viewBox", "width='0' viewBox"), "no size"),
    ] {
        let said = folder(file, SPRITE).fails(&["check", "s.toml"]);
        assert!(said.contains(words), "{said}");
    }
}

#[test]
fn an_id_or_a_class_may_have_the_name_of_a_colour() {
    let gradient = "<linearGradient id='rebeccapurple'><stop stop-color='red'/></linearGradient>";
    for (defined, used) in [
        (gradient, "fill='url(#rebeccapurple)'"),
        ("<style>.rebeccapurple { fill: red }</style>", "class = 'a rebeccapurple'"),
    ] {
        let sandbox = folder(svg(&format!("{defined}<path d='M0 0h9v9H0z' {used}/>")), SPRITE);
        assert_eq!(picture(&sandbox, &[])[(20, 20)].0, [255, 0, 0, 255], "{used}");
    }
}

#[test]
fn a_shadow_in_a_style_may_have_a_colour_in_brackets() {
    for shadow in ["2px 0 0 rgb(0, 0, 255)", "rgba(0,0,255,1)2px 0 0"] {
        let body = format!("<path d='M0 0h4v9H0z' style='filter: drop-shadow({shadow})'/>");
        let shown = picture(&folder(svg(&body), SPRITE), &[]);
        assert_eq!(shown[(20, 20)].0, [0, 0, 255, 255], "{shadow}");
    }
}
