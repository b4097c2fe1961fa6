//! `new`, `completions` and `man`.

use crate::{
    batch::{SPRAY, png, words},
    support::{Sandbox, repository},
};
use std::fs;

#[test]
fn a_copy_of_each_shipped_scene_keeps_every_line_and_finds_its_images() {
    let sandbox = Sandbox::new();
    let list = sandbox.ok(&["list"]).text();
    let names: Vec<&str> = list.lines().filter_map(|line| line.split(' ').next()).collect();
    assert!(names.contains(&"smoke"));
    for name in names {
        sandbox.ok(&["new", &format!("mine/{name}"), "--from", name]);
        sandbox.ok(&["check", &format!("mine/{name}.toml")]);
        let copy = String::from_utf8(sandbox.read(&format!("mine/{name}.toml"))).unwrap();
        let original = fs::read_to_string(repository(&format!("scenes/{name}.toml"))).unwrap();
        let mut kept = original.lines().peekable();
        let added: Vec<_> = copy.lines().filter(|line| kept.next_if_eq(line).is_none()).collect();
        assert_eq!(kept.next(), None, "{name}");
        assert!(added.iter().any(|line| line.starts_with("# ")), "{name}");
        assert!(added.iter().all(|line| line.is_empty() || line.starts_with("# ")), "{name}");
    }
    sandbox.ok(&words("render smoke --frame 0 --scale 0.1 -o a.png"));
    sandbox.ok(&words("render mine/smoke.toml --frame 0 --scale 0.1 -o b.png"));
    assert!(sandbox.read("a.png") == sandbox.read("b.png"));
}

#[test]
fn the_starter_scene_has_particles() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.ok(&["new", "v1.2"]).text().trim(), "v1.2.toml");
    assert!(sandbox.trace(&words("v1.2.toml --frame 0")).len() > 100);
}

#[test]
fn new_overwrites_nothing_and_writes_nothing_when_it_refuses() {
    let sandbox = Sandbox::new();
    let sprite = |image| format!("{SPRAY}draw = {{ shape = 'sprite', image = '{image}' }}");
    sandbox.write("from/a.toml", sprite("art/dot.png"));
    sandbox.write("from/deep/up.toml", sprite("../art/dot.png"));
    png(&sandbox, "from/art/dot.png", [255; 4]);
    sandbox.write("to/taken.toml", "mine");
    sandbox.write("to/art/dot.png", "mine");
    assert!(sandbox.fails(&words("new to/taken")).contains("already exists"));
    assert!(sandbox.fails(&words("new to/b --from from/a.toml")).contains("another file"));
    assert!(sandbox.fails(&words("new to/b --from from/deep/up.toml")).contains("outside"));
    assert!(sandbox.fails(&words("new to/b --from smok")).contains("`smoke`"));
    assert_eq!(sandbox.list("to"), ["art", "taken.toml"]);
    assert_eq!([sandbox.read("to/taken.toml"), sandbox.read("to/art/dot.png")], [b"mine"; 2]);
    sandbox.ok(&words("new free/b --from from/a.toml"));
    assert!(sandbox.read("free/art/dot.png") == sandbox.read("from/art/dot.png"));
}

#[test]
fn completions_and_the_man_page_know_every_commands_flags() {
    let sandbox = Sandbox::new();
    for line in
        ["completions bash", "completions zsh", "completions fish", "completions powershell", "man"]
    {
        let text = sandbox.ok(&words(line)).text();
        assert!(
            ["shard", "vary", "layer", "port"].iter().all(|flag| text.contains(flag)),
            "{line}"
        );
    }
    assert!(sandbox.ok(&["man"]).text().contains(".TH sparkreel 1"));
}
