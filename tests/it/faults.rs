//! Full disks, unwritable folders, signals and closed pipes, made so that they stop root too.

use crate::{
    batch::{SPRAY, png, spray, words},
    support::Sandbox,
};
use std::{io::Read, process::Stdio};

/// Flags that make the scene far longer than any test waits.
const ENDLESS: &str =
    "--duration 9000 --set layer.dot.life=9000 --set layer.dot.speed=0.01 --scale 8";

/// Every name under a folder, hidden ones too.
fn tree(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let paths = sandbox.list(folder).into_iter().map(|name| format!("{folder}/{name}"));
    let expand = |path: String| {
        if sandbox.path(&path).is_dir() { tree(sandbox, &path) } else { vec![path] }
    };
    paths.flat_map(expand).collect()
}

#[test]
fn no_output_replaces_an_input_of_any_scene_in_the_run() {
    let sandbox = spray();
    let inputs = ["a.png", "art/frame_0003.png"];
    inputs.iter().for_each(|name| png(&sandbox, name, [255, 0, 0, 255]));
    let sprite = |image| format!("{SPRAY}draw = {{ shape = 'sprite', image = '{image}' }}");
    sandbox.write("s.toml", sprite(inputs[0]));
    sandbox.write("t.toml", sprite(inputs[1]));
    sandbox.write("scene.gif", SPRAY);
    let before = (tree(&sandbox, "."), inputs.map(|name| sandbox.read(name)));
    for line in [
        "render s.toml --frame 0 -o a.png",
        "render s.toml --sheet -o art/../a.png",
        "render s.toml --frame 0 -o unmade/../a.png",
        "render t.toml -o art/",
        "render a.toml s.toml --frame 0 -o {name}.png",
        "render a.toml --palette a.png --frame 0 -o a.png",
        "render scene.gif",
        "encode art -o unmade/../art/frame_0003.png",
        "sweep t.toml --vary layer.dot.draw.image=art/frame_0003.png,a.png -o a.png",
    ] {
        assert!(sandbox.fails(&words(line)).contains("is an input"), "{line}");
        assert!(before == (tree(&sandbox, "."), inputs.map(|name| sandbox.read(name))), "{line}");
    }
}

#[test]
fn a_closed_pipe_ends_every_command_quietly() {
    let sandbox = spray();
    for line in [
        format!("render a.toml -o - {ENDLESS}"),
        format!("sweep a.toml --vary seed=1,2 -o - {ENDLESS}"),
        format!("trace a.toml {ENDLESS}"),
        format!("trace a.toml --json {ENDLESS}"),
        "render a.toml --seed 0..2000 --frame 0 -o out/{seed}.png --json".into(),
    ] {
        let mut command = sandbox.command(&words(&line));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
        let ended = child.wait_with_output().unwrap();
        assert_eq!((ended.status.code(), &ended.stderr[..]), (Some(0), &b""[..]), "{line}");
    }
    assert!(sandbox.list("out").len() < 2000);
    for line in ["list", "man", "completions bash", "check a.toml"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ended = sandbox.command(&words(line)).stdout(writer).output().unwrap();
        assert_eq!((ended.status.code(), &ended.stderr[..]), (Some(0), &b""[..]), "{line}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_behind_standard_output_is_an_error() {
    let sandbox = spray();
    for line in ["render a.toml -o -", "render a.toml --json", "trace a.toml", "man"] {
        let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
        let ended = sandbox.command(&words(line)).stdout(full).output().unwrap();
        assert_eq!(ended.status.code(), Some(2), "{line}");
        assert!(String::from_utf8_lossy(&ended.stderr).contains("No space left"), "{line}");
    }
}

#[cfg(unix)]
mod unix {
    use super::*;
    use std::{
        os::unix::process::ExitStatusExt,
        process::{Command, ExitStatus},
        time::Duration,
    };

    #[test]
    fn a_private_output_stays_private_when_it_is_written_again() {
        use std::{fs, os::unix::fs::PermissionsExt};
        let sandbox = spray();
        let path = sandbox.write("a.gif", "old");
        fs::set_permissions(&path, fs::Permissions::from_mode(0o600)).unwrap();
        sandbox.ok(&words("render a.toml"));
        assert!(sandbox.read("a.gif").starts_with(b"GIF89a"));
        assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o600);
    }

    const EARLIER: &[u8] = b"an earlier output";

    /// Starts a run, and sends it a signal once `has_begun`.
    fn signal(
        sandbox: &Sandbox,
        line: &str,
        name: &str,
        has_begun: impl Fn() -> bool,
    ) -> ExitStatus {
        // A shell's background job ignores SIGINT, and so would the run, unless we handle it here.
        ctrlc::set_handler(|| std::process::exit(130)).ok();
        let mut child = sandbox.command(&words(line)).spawn().unwrap();
        while !has_begun() {
            assert_eq!(child.try_wait().unwrap(), None, "{line}");
            std::thread::sleep(Duration::from_millis(5));
        }
        let kill = format!("kill -s {name} {}", child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        child.wait().unwrap()
    }

    /// Tells when a run has made a file in the sandbox. A GIF only tries one, before its first pass.
    fn touched(sandbox: &Sandbox) -> impl Fn() -> bool + use<> {
        let folder = std::fs::File::open(sandbox.path(".")).unwrap();
        folder.set_modified(std::time::UNIX_EPOCH).unwrap();
        move || folder.metadata().unwrap().modified().unwrap() != std::time::UNIX_EPOCH
    }

    fn has_temporary(sandbox: &Sandbox) -> bool {
        tree(sandbox, ".").iter().any(|name| name.ends_with(".tmp"))
    }

    /// The message of a run that must end with exit code 2 under a `ulimit`.
    #[track_caller]
    fn fails_under(sandbox: &Sandbox, limit: &str, line: &str) -> String {
        let mut command = Command::new("sh");
        command.args(["-c", &format!(r#"trap '' XFSZ; ulimit {limit}; exec "$@""#), "sh"]);
        command.arg(env!("CARGO_BIN_EXE_sparkreel")).args(words(line));
        let ended = command.current_dir(sandbox.path(".")).output().unwrap();
        let message = String::from_utf8_lossy(&ended.stderr).into_owned();
        assert_eq!(ended.status.code(), Some(2), "{line}: {message}");
        message
    }

    #[test]
    fn an_unwritable_output_is_found_before_rendering() {
        let sandbox = spray();
        sandbox.write("file", "");
        // Its first frame lies hours of work away, so a run that set out for it would be killed.
        let far = "--set tick_rate=10000 --set prewarm=3600 --set layer.dot.emit.burst=1000 \
                   --set layer.dot.life=9000 --set layer.dot.force={type='noise',speed=1}";
        for command in ["render", "sweep --vary seed=1,2"] {
            for out in ["x.gif", "x.apng", "x/", "x.png --frame 0", "x.png --sheet --trim"] {
                let line = format!("{command} a.toml {far} -o file/{out}");
                let message = fails_under(&sandbox, "-t 20", &line);
                assert!(message.contains("cannot write file"), "{line}: {message}");
            }
        }
        assert!(sandbox.fails(&words("new file/x")).contains("cannot write file"));
    }

    /// A limit on a file's size fails a write half way as a full disk does, and binds root.
    #[test]
    fn a_write_that_fails_half_way_leaves_the_earlier_output_and_nothing_else() {
        let sandbox = spray();
        let outputs = ["x.gif", "x.apng", "x.png", "x.sheet.json", "out/frame_0000.png"];
        outputs.iter().for_each(|name| drop(sandbox.write(name, EARLIER)));
        let before = tree(&sandbox, ".");
        let big = "a.toml --scale 8 --set layer.dot.draw.shape=glow";
        let lines = ["x.gif", "x.apng", "x.png --frame 1", "x.png --sheet", "out/"]
            .map(|out| format!("render {big} -o {out}"));
        let others =
            [format!("sweep {big} --vary seed=1,2 -o x.gif"), "new y --from fireworks".into()];
        for line in lines.iter().chain(&others) {
            let message = fails_under(&sandbox, "-f 1", line);
            assert!(message.contains("cannot write"), "{line}: {message}");
            let mut after = tree(&sandbox, ".");
            after.retain(|name| !name.ends_with(".resume"));
            assert_eq!(after, before, "{line}");
            assert!(outputs.iter().all(|name| sandbox.read(name) == EARLIER), "{line}");
        }
    }

    #[test]
    fn an_interrupt_exits_with_130_and_leaves_the_earlier_output_and_nothing_else() {
        let sandbox = spray();
        sandbox.write("0.gif", EARLIER);
        sandbox.write("0.apng", EARLIER);
        for (name, line) in [
            ("INT", "render a.toml --seed 0..3 -o {seed}.gif"),
            ("TERM", "render a.toml -o 0.apng"),
            ("INT", "sweep a.toml --vary seed=1,2 -o 0.gif"),
        ] {
            let status = signal(&sandbox, &format!("{line} {ENDLESS}"), name, touched(&sandbox));
            assert_eq!(status.code(), Some(130), "{line}");
            assert_eq!(sandbox.list("."), ["0.apng", "0.gif", "a.toml"]);
            assert!(sandbox.read("0.gif") == EARLIER && sandbox.read("0.apng") == EARLIER);
        }
    }

    #[test]
    fn after_an_interrupt_or_a_kill_every_frame_that_has_a_name_is_whole() {
        for (name, code) in [("INT", Some(130)), ("KILL", None)] {
            let sandbox = spray();
            let line = format!("render a.toml -o out/ {ENDLESS}");
            let status =
                signal(&sandbox, &line, name, || sandbox.path("out/frame_00005.png").exists());
            assert_eq!(status.code(), code);
            assert!(status.signal() == Some(9) || !has_temporary(&sandbox));
            for file in tree(&sandbox, "out").iter().filter(|file| file.ends_with(".png")) {
                assert_eq!(image::open(sandbox.path(file)).unwrap().width(), 8 * 32, "{file}");
            }
        }
    }

    #[test]
    fn a_kill_leaves_the_earlier_gif() {
        let sandbox = spray();
        sandbox.write("a.gif", EARLIER);
        let status =
            signal(&sandbox, &format!("render a.toml {ENDLESS}"), "KILL", touched(&sandbox));
        assert_eq!((status.signal(), &sandbox.read("a.gif")[..]), (Some(9), EARLIER));
    }

    #[test]
    fn an_input_is_known_through_a_link_to_its_folder() {
        let sandbox = spray();
        png(&sandbox, "art/dot.png", [255; 4]);
        std::os::unix::fs::symlink("art", sandbox.path("link")).unwrap();
        let line = "render a.toml --set background.image=art/dot.png --frame 0 -o link/dot.png";
        assert!(sandbox.fails(&words(line)).contains("is an input"));
    }
}
