//! Nested scenes beside plain layers, and a table's particles beside the parsing of that table.

use crate::{
    measure::{at_most, in_turns, ms},
    program::Desk,
};
use std::{
    fs::File,
    hint::black_box,
    io::{BufWriter, Write},
};

const CLIP: &str = "canvas = [1920, 1080]\nfps = 25\nduration = 2\n";
const HOST: &str = "[[layer]]\nname = 'hit'\nemit.burst = 1000\nlife = 2\narea = { shape = 'rect', size = [1920, 1080] }\n";

/// A spark of 51 particles in three layers: how many each has, and its keys.
const SPARK: [(u32, &str); 3] = [
    (
        1,
        "draw = { shape = 'glow', size = 60, color = '#f80', opacity_over_life = [1, 0], blend = 'add' }",
    ),
    (
        20,
        "speed = { min = 40, max = 200 }\ndrag = 3\ndraw = { shape = 'streak', size = 3, blend = 'add' }",
    ),
    (
        30,
        "speed = { min = 20, max = 90 }\ngravity = [0, 40]\ndraw = { size = 4, size_over_life = [1, 0] }",
    ),
];

fn spark(source: impl Fn(u32) -> String, more: &str) -> String {
    let layer = |(count, keys): &(u32, &str)| {
        format!("[[layer]]\nname = 'l{count}'\nlife = 2\n{}\n{keys}\n{more}\n", source(*count))
    };
    SPARK.iter().map(layer).collect()
}

pub fn nested() {
    println!("| 1,000 sparks | Plain layers, ms a frame | Nested | Ratio |\n|---|--:|--:|--:|");
    let cases = [
        ("With closed forms", ""),
        ("In a wind", "force = { type = 'wind', velocity = [30, 0] }"),
        ("In noise, so that each is compiled", "force = { type = 'noise', size = 60, speed = 30 }"),
    ];
    for (name, force) in cases {
        let desk = Desk::new();
        let write =
            |file, text: String| std::fs::write(desk.path(file), text).expect("it is writable");
        let children = spark(
            |count| format!("emit = {{ from = 'hit', on = 'birth', count = {count} }}"),
            force,
        );
        write("plain.toml", format!("{CLIP}{HOST}visible = false\n{children}"));
        write("spark.toml", spark(|count| format!("emit.burst = {count}"), force));
        write(
            "nested.toml",
            format!("{CLIP}{HOST}draw = {{ shape = 'scene', scene = 'spark.toml' }}"),
        );
        let [plain, nested] = in_turns(5, |turn| {
            desk.render(1, ["plain.toml -o -", "nested.toml -o -"][turn]).ms / 50.0
        });
        println!("| {name} | {plain:.1} | {nested:.1} | {} |", at_most(nested / plain, 2.0));
    }
}

pub fn data() {
    println!(
        "| Frames of 200,000 rows | Parsing alone, ms a frame | Render | Ratio | MB |\n|--:|--:|--:|--:|--:|"
    );
    for frames in [10, 50] {
        let desk = Desk::new();
        write_points(File::create(desk.path("points.csv")).expect("it is writable"), frames)
            .expect("there is room");
        desk.scene(&format!("{CLIP}[[layer]]\nname = 'a'\ntype = 'data'\nfile = 'points.csv'\n"));
        let render = || desk.render(1, &format!("scene.toml --frames ..{frames} -o -"));
        let parse = || {
            let mut reader =
                csv::Reader::from_path(desk.path("points.csv")).expect("it was written");
            let mut row = csv::StringRecord::new();
            while reader.read_record(&mut row).expect("it is a table") {
                row.iter().for_each(|cell| _ = black_box(cell.parse::<f32>()));
            }
        };
        let [parsing, ours] = in_turns(3, |turn| if turn == 0 { ms(parse) } else { render().ms })
            .map(|ms| ms / f64::from(frames));
        let (ratio, megabytes) = (at_most(ours / parsing, 1.5), render().bytes / 1e6);
        println!("| {frames} | {parsing:.1} | {ours:.1} | {ratio} | {megabytes:.0} |");
    }
}

fn write_points(file: File, frames: u32) -> std::io::Result<()> {
    let mut out = BufWriter::new(file);
    writeln!(out, "time,x,y,size,r,g,b")?;
    for (frame, point) in
        (0..frames).flat_map(|frame| (0..200_000).map(move |point| (frame, point)))
    {
        let shares = [0.618_034, 0.754_878, 0.569_840, 0.414_214]
            .map(|step| (f64::from(point + frame) * step).fract());
        let ([x, y, size, hue], time) = (shares, f64::from(frame) / 25.0);
        let (x, y, size) = (1920.0 * x, 1080.0 * y, 1.0 + 3.0 * size);
        writeln!(out, "{time},{x:.2},{y:.2},{size:.2},{hue:.3},{:.3},{:.3}", 1.0 - hue, hue * hue)?;
    }
    out.flush()
}
