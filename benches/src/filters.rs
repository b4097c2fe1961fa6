//! What filters add to a frame, beside what bloom adds.

use crate::measure::{at_most, in_turns};
use crate::program::Desk;
use crate::workload::{HEIGHT, WIDTH};

const FRAMES: usize = 100;

const FILTERS: [(&str, &str); 5] = [
    ("Threshold and outline", "[{ type = 'threshold' }, { type = 'outline', width = 2 }]"),
    ("Blur 2.5", "{ type = 'blur', radius = 2.5 }"),
    ("Blur 8", "{ type = 'blur', radius = 8 }"),
    ("Blur 32", "{ type = 'blur', radius = 32 }"),
    ("Blur 200", "{ type = 'blur', radius = 200 }"),
];

pub fn beside_bloom() {
    println!("| Frame | Effect | ms a frame | ÷ a frame with bloom |\n|---|---|--:|---|");
    let frames = [
        ("One spark", 1, "size = 6"),
        ("3,000 sparks", 3000, "size = 6"),
        ("1,000 glows of 120 px", 1000, "size = 120, shape = 'glow'"),
    ];
    for (name, count, draw) in frames {
        let desk = Desk::new();
        let time = |top: &str, filter: &str| {
            desk.scene(&format!(
                "canvas = [{WIDTH}, {HEIGHT}]\n{top}\n[[layer]]\nname = 'p'\nemit.burst = {count}\n\
                 life = 4\narea = {{ shape = 'rect', size = [{WIDTH}, {HEIGHT}] }}\n\
                 draw = {{ {draw}, color = 'orange', intensity = 2 }}\nfilter = {filter}"
            ));
            desk.render(1, &format!("scene.toml -o - --frames ..{FRAMES}")).ms / FRAMES as f64
        };
        let [plain, bloom, filtered @ ..] = in_turns::<7>(3, |turn| match turn {
            0 => time("", "[]"),
            1 => time("post.bloom = {}", "[]"),
            _ => time("", FILTERS[turn - 2].1),
        });
        println!("| {name} | None | {plain:.2} | |\n| {name} | Bloom | {bloom:.2} | |");
        for ((effect, _), ms) in FILTERS.into_iter().zip(filtered) {
            println!("| {name} | {effect} | {ms:.2} | {} |", at_most(ms / bloom, 2.0));
        }
    }
}
