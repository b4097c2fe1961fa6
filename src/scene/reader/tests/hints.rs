//! What a user is told of a key that is out of place, or that they ask about.

use super::*;
use crate::scene::reader::help::explain;

#[test]
fn a_key_of_another_type_of_layer_points_to_what_does_its_work() {
    let volume = "type = 'volume'\ngas = 'g'";
    let cases = [
        (volume, "color = 'red'", "unknown key `color`; did you mean `fire` or `smoke`?"),
        (volume, "colour = 'red'", "did you mean `fire` or `smoke`?"),
        (volume, "opacity = 1", "Or did you mean `density`?"),
        (volume, "blend = 'add'", "`blend` has no effect here; it goes with type = \"dye\""),
        ("", "color = 'red'", "unknown key `color`; did you mean `draw.color`?"),
        ("", "opacity = 1", "it goes with type = \"dye\". Or did you mean `draw.opacity`?"),
        ("", "blend = 'add'", "did you mean `draw.blend`?"),
    ];
    for (kind, key, advice) in cases {
        let message = refusal(&format!("gas.g = {{}}\n[[layer]]\nname = 'a'\n{kind}\n{key}"));
        assert!(message.contains(advice), "{message}");
    }
}

#[test]
fn a_negative_count_is_refused_with_limits_that_leave_it_out() {
    let message = refusal("[layer]\nname = 'a'\nemit.burst = { min = -3, max = 4, at_least = 0 }");
    assert!(message.contains("within the limits of 0 and 10000000, found -3"), "{message}");
}

#[test]
fn a_target_that_is_never_reached_gets_a_note() {
    let scene = "[layer]\nname = 'a'\ntarget.takes = 2";
    let notes = Source::from_text("scene", scene).check().unwrap().idle;
    let note = "`layer.a.target.takes` is too long, so `life` ends before the target is reached";
    assert_eq!(notes, [note]);
}

#[test]
fn explain_takes_names_words_and_the_parts_of_a_value() {
    let cases = [
        ("gas.fire", "gas\n"),
        ("params.size", "params\n"),
        ("layer.level.legend.x.color", "layer.legend.NAME.color\n"),
        ("layer.a.draw.params.hot", "layer.draw.params (scene)\n"),
        ("layer.spark.life.min", "layer.life\n"),
        ("camera.yaw.keyframes.0.time", "camera.yaw\n"),
        ("flock", "layer.force.type\n"),
        ("filter.outline", "layer.filter.type\n"),
        ("force.type", "layer.force.type\n"),
    ];
    for (query, start) in cases {
        let help = explain(query).unwrap();
        assert!(help.starts_with(start), "{query}: {help}");
    }
    let refused = [
        ("camera.lens.yaw", "`yaw` alone shows where it stands"),
        ("sun.azimuth", "choose from: angle, color, elevation, intensity"),
        ("layer.color", "`color` alone shows where it stands"),
    ];
    for (query, advice) in refused {
        let message = explain(query).unwrap_err();
        assert!(message.ends_with(advice), "{message}");
    }
}
