//! What formulas mean, against values worked out by hand.

use super::*;
use crate::{
    base::{color::Srgba, math::Vec3},
    scene::{AtBirth, ParentName, SceneTick},
};

#[test]
fn operators_bind_as_in_mathematics() {
    let cases = [
        ("1 + 2 * 3", 7.0),
        ("10 - 3 - 2", 5.0),
        ("12 / 3 / 2", 2.0),
        ("2^3^2", 512.0),
        ("-2^2", -4.0),
        ("2 ** -1", 0.5),
        ("-7 % 3", 2.0),
        ("7 % -3", -2.0),
        ("1.5e3 + .5 + 2E-1 * 5", 1501.5),
        ("1 + 1 == 2", 1.0),
        ("not 1 > 2 and 3", 1.0),
        ("1 or 0 and 0", 1.0),
        ("(2 != 2) + (2 >= 2) + (2 <= 1)", 1.0),
        ("a = 2; a = a * a; pi = 3; a + pi", 7.0),
        ("width + height + duration + center.y", 1364.0),
        ("if(0, age, 1)", 1.0),
        ("1 / 0", 0.0),
        ("sqrt(-1) + 5", 0.0),
        ("1e9", 1e7),
        ("0.1 * 3", 0.1 * 3.0),
    ];
    for (formula, expected) in cases {
        assert_eq!(constant::<f64>(formula), expected, "{formula}");
    }
}

#[test]
fn functions_give_their_textbook_values() {
    let cases = [
        ("degrees(asin(0.5))", 30.0),
        ("degrees(acos(-0.5))", 120.0),
        ("degrees(atan(1) + atan2(1, -1))", 180.0),
        ("tan(radians(45)) + sin(tau / 4) + cos(pi)", 1.0),
        ("heading(30).y", 0.5),
        ("sign(-3) + sign(0) + abs(-4)", 3.0),
        ("floor(-1.5) * 100 + ceil(1.2) * 10 + round(2.5)", -177.0),
        ("fract(-0.25)", 0.75),
        ("log(exp(2)) + pow(2, 3)", 10.0),
        ("min(3, 1, 2) + max(3, 7, 2)", 8.0),
        ("clamp(5, 0, 2) + mix(10, 20, 0.25)", 14.5),
        ("step(1, 1) + step(2, 1)", 1.0),
        ("smoothstep(2, 6, 3)", 0.15625),
        ("length([2, 3, 6]) + distance([1, 1], [4, 5])", 12.0),
        ("normalize([3, 4]).x + length(normalize([0, 0]))", 0.6),
        ("dot([1, 2, 3], [4, 5, 6]) + cross([1, 0], [0, 2]).z", 34.0),
        ("ramp(0.75, 0, 10, 30) + ramp(-1, 1, 2) + ramp(9, 1, 2)", 23.0),
        ("length([6, 12, 0] / [2, 3])", 5.0),
        ("ease_in(0.5) + ease_out_cubic(2)", 1.25),
    ];
    for (formula, expected) in cases {
        let found = constant::<f64>(formula);
        assert!((found - expected).abs() < 1e-12, "{formula} is {found}");
    }
}

#[test]
fn a_number_spreads_over_vectors_and_colours() {
    assert_eq!(constant::<Vec3>("center + 10"), vec3(330.0, 250.0, 0.0));
    assert_eq!(constant::<Vec3>("2 * [1, 2, 3] - [1, 1]"), vec3(1.0, 3.0, 6.0));
    assert_eq!(constant::<Srgba>("#f00 * 0.5"), Srgba([0.5, 0.0, 0.0, 0.5]));
    assert_eq!(constant::<Srgba>("color(2, 0.25, -1)"), Srgba([1.0, 0.25, 0.0, 1.0]));
    assert_eq!(constant::<Srgba>("#ffb03080"), Srgba::from_bytes([255, 176, 48, 128]));
}

#[test]
fn hsl_agrees_with_css() {
    for hue in (-360..720).step_by(37) {
        for (s, l) in [(100, 50), (40, 20), (75, 90)] {
            let css = csscolorparser::parse(&format!("hsl({hue}, {s}%, {l}%)")).unwrap();
            let ours = constant::<Srgba>(&format!("hsl({hue}, {s} / 100, {l} / 100)"));
            let near = ours.0.iter().zip(css.to_array()).all(|(a, b)| (a - b).abs() < 1e-5);
            assert!(near, "{hue} {s} {l}: {ours:?}");
        }
    }
}

#[test]
fn a_formula_asks_only_for_the_names_that_its_result_needs() {
    let formula = varying::<f32>("unused = age; (position - center).x + x * parent.velocity.y");
    assert_eq!(formula.names(), [Name::Position(0), Name::Parent(ParentName::Velocity(1))]);
    let row = |name| if name == Name::Position(0) { 400.0 } else { 2.0 };
    assert_eq!(value(&formula, 0, row), [880.0]);
    assert_eq!(value(&varying::<Vec3>("[age, 1]"), 0, row), [2.0, 1.0, 0.0]);
}

#[test]
fn a_result_is_made_finite_and_then_held_to_the_bounds() {
    let key = read::<f32, AtBirth>("1 / index", Bounds(0.25, 2.0)).unwrap();
    let at = |index| value(key.formula().unwrap(), 0, |_| index)[0];
    assert_eq!([0.0, 0.1, 2.0, 8.0, f32::NAN].map(at), [0.25, 2.0, 0.5, 0.25, 0.25]);
}

#[test]
fn a_span_follows_from_the_ranges_of_the_names() {
    let cases = [
        ("mix(1, 3, random())", (1.0, 3.0)),
        ("2 + sin(index)", (1.0, 3.0)),
        ("1 + index % 4", (1.0, 5.0)),
        ("clamp(1 / x, 2, 5)", (2.0, 5.0)),
        ("1 + fract(birth) + progress^2", (1.0, 3.0)),
        ("1 + age", (1.0, 1e7)),
    ];
    for (formula, span) in cases {
        assert_eq!(varying::<f32>(formula).span(), span, "{formula}");
    }
}

#[test]
fn each_random_is_a_draw_of_its_own_unless_it_is_numbered() {
    assert_eq!(varying::<f32>("random() + random()").names().len(), 2);
    assert_eq!(varying::<f32>("random(7) + random(3 + 4)").names().len(), 1);
    assert_eq!(
        varying::<f32>("a = random(); random(7)").names(),
        varying::<f32>("random(7)").names()
    );
}

#[test]
fn with_no_particle_a_draw_is_uniform_over_seeds() {
    let key = read::<f32, SceneTick>("random()", Bounds::ANY).unwrap();
    let formula = key.formula().unwrap();
    assert_eq!(formula.names(), []);
    let mut bins = [0.0_f32; 10];
    (0..2000).for_each(|seed| bins[(value(formula, seed, |_| 0.0)[0] * 10.0) as usize] += 1.0);
    let chi_square: f32 = bins.iter().map(|count| (count - 200.0) * (count - 200.0) / 200.0).sum();
    assert!(chi_square < 27.9, "{bins:?}");
}

#[test]
fn a_mistake_says_what_to_write() {
    let cases = [
        ("sped", "did you mean `speed`?"),
        ("Pi", "did you mean `pi`?"),
        ("sine(1)", "did you mean `sin`?"),
        ("random", "write random([number])"),
        ("mix(1, 2)", "mix(a, b, t): it is given 2 arguments"),
        ("position + #fff", "a vector and a colour do not go together"),
        ("position", "expected a number, and this formula gives a vector"),
        ("position.r", "it has .x .y .z"),
        ("velocity < 3", "`<` takes numbers"),
        ("1 < x < 2", "write `a < b and b < c`"),
        ("if(x = 1, 2, 3)", "write `==`"),
        ("x && y", "write `and`"),
        ("2x", "a product needs `*`"),
        ("#ff", "3, 4, 6 or 8 hex digits"),
        ("[1].x", "[x, y] or [x, y, z]"),
        ("random(index)", "must be a constant"),
        ("track.hand.x", "there is no track `hand`"),
        ("parent", "`parent.NAME`"),
        ("a = 1", "ends where `;` and then the result should be"),
        ("", "ends where a value should be"),
        (&"(".repeat(100), "the limit of 64 levels"),
        (&"-".repeat(100), "the limit of 64 levels"),
        (&"1+".repeat(3000), "the limit of 4000 characters"),
    ];
    for (formula, advice) in cases {
        let message = read::<f32, AtTick>(formula, Bounds::ANY).unwrap_err().message;
        assert!(message.contains(advice), "{formula}: {message}");
    }
    let message = read::<f32, SceneTick>("age", Bounds::ANY).unwrap_err().message;
    let known = "no particle; the known names are width, height, center, duration, pi, tau, time";
    assert!(message.contains(known), "{message}");
}

#[test]
fn a_mistake_points_into_the_formula_however_it_is_quoted() {
    let cases = [
        ("fps = \"=2 * wdith + 1\"", "scene:1:13:"),
        ("fps = '=2 * wdith + 1'", "scene:1:13:"),
        ("fps = \"\"\"\n=a = 2;\r\n  a * \\\n   wdith\"\"\"", "scene:4:4:"),
        ("{ \"fps\": \"=a = 2;\\n\\ta * wdith\" }", "scene:1:26:"),
    ];
    for (scene, place) in cases {
        let message = refusal(scene);
        assert!(message.starts_with(place) && message.contains(" ^^^^^"), "{message}");
        assert!(!message.contains("^^^^^^"), "{message}");
    }
}
