//! The picture of a layer's links, against lines between every near pair of its trace.

use crate::support::{Particle, Sandbox};

const SIDE: usize = 160;
const WITHIN: f64 = 22.0;

/// The light of each pixel, from lines one pixel wide. The camera, if any, is 300 px away.
fn expected(rows: &[Particle], laps: &[f64], has_camera: bool) -> Vec<f64> {
    let shifts =
        laps.iter().flat_map(|x| laps.iter().map(move |y| [x, y].map(|lap| lap * SIDE as f64)));
    let points: Vec<_> = shifts
        .flat_map(|[x, y]| rows.iter().map(move |row| [row.x + x, row.y + y, row.z]))
        .collect();
    let seen = |[x, y, z]: [f64; 3]| {
        let scale = if has_camera { 300.0 / (300.0 + z) } else { 1.0 };
        [80.0 + (x - 80.0) * scale, 80.0 + (y - 80.0) * scale, scale]
    };
    let mut light = vec![0.0; SIDE * SIDE];
    for (a, b) in
        points.iter().enumerate().flat_map(|(i, a)| points[..i].iter().map(move |b| (a, b)))
    {
        let apart =
            (0..3).map(|axis| (a[axis] - b[axis]) * (a[axis] - b[axis])).sum::<f64>().sqrt();
        let ([ax, ay, a_width], [bx, by, b_width]) = (seen(*a), seen(*b));
        for (pixel, light) in
            light.iter_mut().enumerate().take(if apart < WITHIN { usize::MAX } else { 0 })
        {
            let (x, y) = ((pixel % SIDE) as f64 + 0.5 - ax, (pixel / SIDE) as f64 + 0.5 - ay);
            let (along_x, along_y) = (bx - ax, by - ay);
            let share = ((x * along_x + y * along_y) / (along_x * along_x + along_y * along_y))
                .clamp(0.0, 1.0);
            let (x, y, width) =
                (x - along_x * share, y - along_y * share, a_width + (b_width - a_width) * share);
            let cover = (0.5 * width.max(1.0) + 0.5 - (x * x + y * y).sqrt()).clamp(0.0, 1.0)
                * width.min(1.0);
            *light += 0.5 * cover * (1.0 - apart / WITHIN);
        }
    }
    light
}

#[test]
fn links_join_just_the_near_pairs_and_fade_with_their_length() {
    let cases: [(&str, &str, &[f64]); 3] = [
        ("", "area = { shape = \"rect\", size = [170, 170] }", &[0.0]),
        ("", "speed = { min = 50, max = 900 }\nwrap = \"both\"", &[-1.0, 0.0, 1.0]),
        ("camera.distance = 300", "area = { shape = \"sphere\", size = 110 }", &[0.0]),
    ];
    for (top, more, laps) in cases {
        let sandbox = Sandbox::new();
        let scene = format!(
            r#"canvas = [{SIDE}, {SIDE}]
            blend_space = "srgb"
            {top}
            [[layer]]
            name = "web"
            emit.burst = 200
            life = {{ min = 0, max = 2 }}
            draw = {{ shape = "links", within = "={WITHIN} * time / 0.52", opacity = 0.5, blend = "add" }}
            {more}"#
        );
        sandbox.write("web.toml", scene);
        let rows = sandbox.trace(&["web.toml", "--frame", "13"]);
        let frame = sandbox.ok(&["render", "web.toml", "--frame", "13", "-o", "-"]).stdout;
        let expected = expected(&rows, laps, !top.is_empty());
        assert!(expected.iter().filter(|&&light| light > 0.05).count() > 1000);
        for (index, (pixel, light)) in frame.chunks(4).zip(expected).enumerate() {
            let level = 255.0 * light.min(1.0);
            assert!(
                (f64::from(pixel[0]) - level).abs() < 2.0,
                "{more}: pixel {index} is {pixel:?}, not {level}"
            );
        }
    }
}

#[test]
fn keys_that_links_have_no_use_for_are_refused() {
    let sandbox = Sandbox::new();
    for (keys, words) in [
        ("draw = { shape = \"links\", stretch = 1 }", "on links"),
        ("draw.shape = \"links\"\nspin = 9", "does not turn"),
        ("draw.shape = \"links\"\ntype = \"bolt\"", "cannot be drawn as links"),
    ] {
        sandbox.write("a.toml", format!("[[layer]]\nname = \"p\"\n{keys}"));
        let message = sandbox.fails(&["check", "a.toml"]);
        assert!(message.contains(words), "{message}");
    }
}
