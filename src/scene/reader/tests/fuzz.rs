//! Mangled formulas in a scene file: each is refused at its place, or gives values within bounds.
//!
//! `FORMULAS=A..B cargo test --lib mangled` tries other seeds, and more.

use super::*;
use crate::formula::tests::Dice;

const SOUND: [&str; 8] = [
    "d = position - center; length([-d.y, d.x] * 0.5)",
    "ramp(speed / 300, #002, #ffb030, #fff).g ^ -2.5e-1",
    "if(index % 3 == 0 and not age > 1, mix(80, 200, random()), random(7))",
    "loop_noise(position / 40, 3) + noise(time) * ease_out_elastic(progress)",
    "hsl(atan2(y, x), 1, smoothstep(0, life, age)).r / log(parent.velocity.z)",
    "dot(normalize(cross(velocity, [0, 0, 1])), heading(360 * phase)) ** x",
    "clamp(tan(birth) * exp(count), min(1, z, 3), sqrt(origin.x)) <= fract(tau)",
    "track['my-hand'].x - pow(asin(x), floor(y)) % sign(z)",
];

const SCRAPS: &str = "( ) [ ] , . ; = == < ^ - * / % # ' \" \\ \n é 💥 \u{0} \u{a0} 0 1e99 1e- .5 x a not or \
    center #f80 .x .a random() min( ((((((((( --------- a=x; track parent";

fn mangled(dice: &mut Dice) -> String {
    let scraps: Vec<&str> = SCRAPS.split(' ').collect();
    let mut text: Vec<char> = dice.pick(&SOUND).chars().collect();
    for _ in 0..dice.pick(&[1, 1, 1, 2, 3, 8]) {
        let start = dice.below(text.len() + 1);
        let end = (start + dice.pick(&[0, 0, 1, 2, 5, 20])).min(text.len());
        let piece = match dice.below(16) {
            0..4 => String::new(),
            4 | 5 => format!("+{}*", dice.pick(&SOUND[1..])),
            6 => dice.pick(&scraps).repeat(dice.below(300)),
            _ => dice.pick(&scraps).into(),
        };
        text.splice(start..end, piece.chars());
    }
    text.into_iter().collect()
}

#[test]
fn mangled_formulas_are_refused_at_their_place_or_give_values_within_bounds() {
    let seeds = std::env::var("FORMULAS").unwrap_or("0..3000".into());
    let (first, end) = seeds.split_once("..").expect("A..B");
    let (mut read, mut refused) = (0, 0);
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        let mut dice = Dice::new(seed);
        let formula = format!("={}", mangled(&mut dice));
        let text = match seed % 2 {
            0 => format!("key = {}", toml_edit::Value::from(&formula)),
            _ => serde_json::json!({ "key": formula }).to_string(),
        };
        let (root, source) = (Node::parse(&text).unwrap(), Source::from_text("scene", &text));
        let mut context = context(&source);
        let track = Node::default_of("{ my-hand = {} }");
        crate::scene::track::Tracks::read(&track, Bounds::ANY, &mut context).unwrap();
        match Computed::<f32, AtTick>::read(root.nearest("key"), Bounds(-5.0, 9.0), &mut context) {
            Ok(key) => {
                let extremes = [0.0, -1.0, 0.3, 7.0, 1e30, f32::INFINITY, f32::NAN];
                let row = [(); 5].map(|()| dice.pick(&extremes));
                let found = key.formula().map_or_else(
                    || *key.given().unwrap(),
                    |key| value(key, seed, |name| row[format!("{name:?}").len() % 5])[0],
                );
                assert!((-5.0..=9.0).contains(&found), "{formula} gives {found}");
                read += 1;
            }
            Err(mistake) => {
                let Place::Text { start, end } = mistake.at else { panic!("{formula}") };
                assert!(start >= 6 && text.get(start..end).is_some(), "{formula}");
                assert!(source.explain(mistake).to_string().starts_with("scene:"));
                refused += 1;
            }
        }
    }
    println!("{read} read and {refused} refused");
    assert!(read > refused / 20 && refused > read);
}
