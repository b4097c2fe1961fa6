//! Outputs whose name is a link, which is replaced, or a pipe, a socket or a device, which is refused.

use crate::{
    batch::{png, spray, words},
    support::Sandbox,
};
use std::{
    fs,
    os::unix::{fs::symlink, net::UnixListener},
    path::Path,
    process::Command,
};

/// Commands, each with a file that it writes.
const WRITERS: [(&str, &str); 12] = [
    ("render a.toml -o x.gif", "x.gif"),
    ("render a.toml -o x.apng", "x.apng"),
    ("render a.toml --frame 0 -o x.png", "x.png"),
    ("render a.toml --sheet -o x.png", "x.png"),
    ("render a.toml --sheet -o x.png", "x.sheet.json"),
    ("render a.toml -o ./", "frame_0000.png"),
    ("render a.toml -o ./", "frame_0002.png"),
    ("render a.toml -o ./", ".frame_0000.resume"),
    ("sweep a.toml --vary seed=1,2 -o x.gif", "x.gif"),
    ("diff red.png blue.png -o x.png", "x.png"),
    ("diff red.png red.png --junit x.xml", "x.xml"),
    ("diff red.png red.png --report x.html", "x.html"),
];

fn sandbox() -> Sandbox {
    let sandbox = spray();
    png(&sandbox, "red.png", [255, 0, 0, 255]);
    png(&sandbox, "blue.png", [0, 0, 255, 255]);
    sandbox
}

fn make_pipe(path: &Path) {
    assert!(Command::new("mkfifo").arg(path).status().unwrap().success());
}

#[test]
fn a_pipe_or_a_socket_is_refused_and_stays() {
    let makers: [fn(&Path); 3] = [
        make_pipe,
        |path| drop(UnixListener::bind(path).unwrap()),
        |path| {
            make_pipe(&path.with_file_name("pipe"));
            symlink("pipe", path).unwrap();
        },
    ];
    for (line, name) in WRITERS {
        for make in makers {
            let sandbox = sandbox();
            let path = sandbox.path(name);
            make(&path);
            let kinds =
                || [path.symlink_metadata(), path.metadata()].map(|m| m.unwrap().file_type());
            let before = kinds();
            let message = sandbox.fails(&words(line));
            assert!(message.contains(name) && message.contains("not a file"), "{line}: {message}");
            assert_eq!(kinds(), before, "{line}");
            assert!(!sandbox.list(".").iter().any(|name| name.ends_with(".tmp")), "{line}");
        }
    }
}

#[test]
fn a_link_is_replaced_and_what_it_led_to_is_left_alone() {
    for (line, name) in WRITERS {
        let plain = sandbox();
        let code = plain.run(&words(line)).code;
        for exists in [true, false] {
            let sandbox = sandbox();
            fs::create_dir(sandbox.path("assets")).unwrap();
            if exists {
                sandbox.write("assets/real", "an earlier output");
            }
            symlink("assets/real", sandbox.path(name)).unwrap();
            assert_eq!(sandbox.run(&words(line)).code, code, "{line}");
            assert!(sandbox.read(name) == plain.read(name), "{line}");
            assert!(!sandbox.path(name).is_symlink(), "{line}");
            let left = fs::read_to_string(sandbox.path("assets/real")).ok();
            assert_eq!(left.as_deref(), exists.then_some("an earlier output"), "{line}");
        }
    }
}

#[test]
fn a_link_to_a_folder_or_to_an_input_is_refused() {
    for (target, why) in [(".", "directory"), ("a.toml", "is an input")] {
        let sandbox = spray();
        symlink(target, sandbox.path("x.gif")).unwrap();
        let message = sandbox.fails(&words("render a.toml -o x.gif"));
        assert!(message.contains(why), "{target}: {message}");
        assert_eq!(fs::read_link(sandbox.path("x.gif")).unwrap(), Path::new(target));
    }
}
