use super::rewrite;
use crate::{
    preview::tree::{self, Edit, Step},
    scene::shipped,
};
use serde_json::{Value, json};

/// `null` takes a key away.
fn edited(text: &str, path: Value, value: Value) -> String {
    let edit: Edit = serde_json::from_value(json!({ "path": path, "value": value })).unwrap();
    let mut wanted = tree::parse(text).unwrap();
    edit.apply(&mut wanted).unwrap();
    rewrite(text, &wanted).unwrap()
}

const TOML: &str = "# A scene.
fps = 1.0e1  # ten

[[layer]]
name = 'a'
emit.rate = 5  # slow
life = 2
area = { shape = 'disc', size = 3 }
force = [
    { type = 'noise' },  # swirls
]

# Its look.
[layer.draw]
size = 4
";

#[test]
fn a_toml_edit_touches_only_its_own_place() {
    let stop = "# slow\nemit.stop = 1\n";
    let wind = "# swirls\n    { type = \"wind\" },\n";
    let layer = "size = 4\n\n[[layer]]\nname = \"b\"\n";
    for (path, value, from, to) in [
        (json!(["seed"]), json!(7), "# ten\n", "# ten\nseed = 7\n"),
        (json!(["layer", 0, "emit", "stop"]), json!(1), "# slow\n", stop),
        (json!(["layer", 0, "life"]), json!({ "min": 1 }), "life = 2", "life = { min = 1 }"),
        (json!(["layer", 0, "life"]), Value::Null, "life = 2\n", ""),
        (json!(["layer", 0, "area", "tilt"]), json!(9), "3 }", "3, tilt = 9 }"),
        (json!(["layer", 0, "area", "shape"]), Value::Null, "shape = 'disc', ", ""),
        (json!(["layer", 0, "area", "size"]), Value::Null, ", size = 3", ""),
        (json!(["layer", 0, "force", 1]), json!({ "type": "wind" }), "# swirls\n", wind),
        (json!(["layer", 0, "draw", "color"]), json!("a\"b"), "= 4\n", "= 4\ncolor = \"a\\\"b\"\n"),
        (json!(["layer", 0, "draw"]), Value::Null, "[layer.draw]\nsize = 4\n", ""),
        (json!(["layer", 1]), json!({ "name": "b" }), "size = 4\n", layer),
    ] {
        for newline in ["\n", "\r\n"] {
            let expected = TOML.replace(from, to).replace('\n', newline);
            assert_eq!(edited(&TOML.replace('\n', newline), path.clone(), value.clone()), expected);
        }
    }
}

#[test]
fn a_json_edit_keeps_comments_and_adds_no_trailing_comma() {
    let text = "{\n  \"fps\": 10, // ten\n  \"canvas\": [8, 8] // small\n}";
    let added = "{\n  \"fps\": 10, // ten\n  \"canvas\": [8, 8], // small\n  \"seed\": 1\n}";
    assert_eq!(edited(text, json!(["seed"]), json!(1)), added);
    assert_eq!(edited(text, json!(["fps"]), Value::Null), "{\n  \"canvas\": [8, 8] // small\n}");
}

fn paths(value: &Value, path: &[Step], all: &mut Vec<Vec<Step>>) {
    let keys =
        value.as_object().into_iter().flatten().map(|(key, it)| (Step::Key(key.clone()), it));
    let items = value.as_array().into_iter().flatten().enumerate();
    for (step, inner) in keys.chain(items.map(|(index, it)| (Step::Index(index), it))) {
        all.push([path, &[step]].concat());
        paths(inner, &all[all.len() - 1].clone(), all);
    }
}

#[test]
fn random_edits_of_the_shipped_scenes_can_be_written_and_taken_back_and_keep_whole_line_comments() {
    let mut random = (0_u64..).map(|at| xxhash_rust::xxh3::xxh3_64(&at.to_le_bytes()) as usize);
    let values = [None, Some(json!("é\n")), Some(json!({ "a.b": [1.5, {}] })), Some(json!([]))];
    for scene in shipped::SCENES {
        let before = tree::parse(scene.text).unwrap();
        let mut all = Vec::new();
        paths(&before, &[], &mut all);
        for text in [scene.text.to_owned(), serde_json::to_string_pretty(&before).unwrap()] {
            for value in values.iter().cycle().take(12).cloned() {
                let edit = Edit { path: all[random.next().unwrap() % all.len()].clone(), value };
                let mut wanted = before.clone();
                edit.apply(&mut wanted).unwrap();
                let after =
                    rewrite(&text, &wanted).unwrap_or_else(|_| panic!("{} {edit:?}", scene.name));
                assert_eq!(tree::parse(&after).unwrap(), wanted);
                assert!(
                    text.lines()
                        .filter(|line| line.starts_with('#'))
                        .all(|line| after.contains(line))
                );
                assert!(rewrite(&after, &before).is_ok(), "{} {edit:?}", scene.name);
            }
        }
    }
}
