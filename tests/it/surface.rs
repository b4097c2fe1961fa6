//! No command, flag, scene key or field of a release goes away. Each has a `surface.txt` that lists
//! them, and that of `tests/version-1` says how to read the lines.

use crate::support::{Sandbox, repository};
use serde_json::Value;

/// What follows this first word, for each line that has it.
fn listed(kind: &str) -> Vec<String> {
    let read = |release| std::fs::read_to_string(repository(release).join("surface.txt")).unwrap();
    let text = ["tests/version-1", "tests/release-2"].map(read).concat();
    let rests = text.lines().filter_map(|line| line.strip_prefix(kind)?.strip_prefix(' '));
    let rests: Vec<_> = rests.map(str::to_owned).collect();
    assert!(!rests.is_empty(), "no line begins with {kind}");
    rests
}

#[test]
fn every_command_and_flag_is_still_taken() {
    let sandbox = Sandbox::new();
    for line in listed("takes") {
        sandbox.ok(&line.split(' ').chain(["--help"]).collect::<Vec<_>>());
    }
    for line in listed("option") {
        let said = sandbox.fails(&line.split(' ').collect::<Vec<_>>());
        assert!(said.contains("a value is required"), "{line}: {said}");
    }
}

/// A schema, and all those that it refers to or offers as forms of the same value.
fn forms<'a>(root: &'a Value, schema: &'a Value) -> Vec<&'a Value> {
    let target = schema["$ref"].as_str().map(|path| root.pointer(&path[1..]).unwrap());
    let lists = ["anyOf", "oneOf", "allOf"].into_iter().filter_map(|key| schema[key].as_array());
    let others = ["items", "then", "else"].into_iter().filter_map(|key| schema.get(key));
    let inner = target.into_iter().chain(lists.flatten()).chain(others);
    inner.flat_map(|inner| forms(root, inner)).chain([schema]).collect()
}

#[test]
fn every_scene_key_and_word_is_still_in_the_format() {
    let root: Value = serde_json::from_slice(&Sandbox::new().ok(&["schema"]).stdout).unwrap();
    for line in listed("key") {
        let mut words = line.split(' ');
        let found = words.next().unwrap().split('.').fold(forms(&root, &root), |tables, key| {
            let values = tables.into_iter().filter_map(|table| match key {
                "*" => table.get("additionalProperties").filter(|item| item.is_object()),
                _ => table["properties"].get(key),
            });
            values.flat_map(|value| forms(&root, value)).collect()
        });
        assert!(!found.is_empty(), "{line}");
        let known: Vec<_> = found.iter().filter_map(|form| form["enum"].as_array()).collect();
        for word in words {
            assert!(known.iter().any(|known| known.contains(&word.into())), "{word} of {line}");
        }
    }
}

/// The values at a path, in which `*` stands for each item of a list or a map.
fn at<'a>(value: &'a Value, path: &str) -> Vec<&'a Value> {
    path.split('.').fold(vec![value], |values, step| {
        let inner = |value: &'a Value| match (step, value) {
            ("*", Value::Array(items)) => items.iter().collect(),
            ("*", Value::Object(entries)) => entries.values().collect(),
            _ => Vec::from_iter(value.get(step)),
        };
        values.into_iter().flat_map(inner).collect()
    })
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

#[test]
fn every_exit_code_and_json_field_is_still_given() {
    let sandbox = Sandbox::new();
    let first = ["sparks.toml", "jet.pex"].map(|name| ("tests/version-1", name));
    let second =
        ["shading.toml", "formulas.toml", "gems.png"].map(|name| ("tests/release-2", name));
    for (release, name) in first.into_iter().chain(second) {
        sandbox.write(name, std::fs::read(repository(release).join(name)).unwrap());
    }
    let mut json = Vec::new();
    for line in listed("json") {
        match line.split(' ').collect::<Vec<_>>()[..] {
            ["run", code, ref args @ ..] => {
                let ran = sandbox.run(args);
                assert_eq!(ran.code.to_string(), code, "{line}: {}", ran.stderr);
                json = ran.stdout;
            }
            ["read", file] => json = sandbox.read(file),
            ["has", path, kind] => {
                let mut values = serde_json::Deserializer::from_slice(&json).into_iter::<Value>();
                let has = values
                    .any(|value| at(&value.unwrap(), path).iter().any(|v| type_of(v) == kind));
                assert!(has, "{line}: {}", String::from_utf8_lossy(&json));
            }
            _ => panic!("{line}"),
        }
    }
}

#[test]
fn a_trace_begins_with_the_columns_that_it_had() {
    let trace = Sandbox::new().ok(&["trace", "drizzle", "--frame", "0"]).text();
    let columns = format!("{},", trace.lines().next().unwrap());
    assert!(columns.starts_with(&format!("{},", listed("csv")[0])), "{columns}");
}
