//! The preview's server, through plain HTTP. `.ci/checks/preview.sh` drives its page.

use crate::{
    batch::{SPRAY, png, spray, words},
    support::Sandbox,
};
use serde_json::{Value, json};
use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    process::{Child, Stdio},
};

/// A running preview, which ends when this is dropped.
struct Preview {
    child: Child,
    host: String,
}

struct Answer {
    status: u16,
    body: Vec<u8>,
}

impl Answer {
    #[track_caller]
    fn json(&self) -> Value {
        assert_eq!(self.status, 200, "{}", String::from_utf8_lossy(&self.body));
        serde_json::from_slice(&self.body).unwrap()
    }
}

impl Preview {
    fn start(sandbox: &Sandbox, flags: &str) -> Self {
        let mut command = sandbox.command(&words(format!("preview --quiet {flags}").trim_end()));
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let url = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let port = url.strip_prefix("http://127.0.0.1:").unwrap().trim_end_matches('/');
        Self { child, host: format!("127.0.0.1:{port}") }
    }

    fn send(&self, request: &str, headers: &str, body: &str) -> Answer {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        stream.set_read_timeout(Some(std::time::Duration::from_secs(60))).unwrap();
        let head = format!(
            "{request} HTTP/1.1\r\nConnection: close\r\n{headers}\r\nContent-Length: {}",
            body.len()
        );
        stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes()).unwrap();
        let mut bytes = Vec::new();
        stream.read_to_end(&mut bytes).unwrap();
        let start = bytes.windows(4).position(|four| four == b"\r\n\r\n").unwrap() + 4;
        Answer {
            status: str::from_utf8(&bytes[9..12]).unwrap().parse().unwrap(),
            body: bytes[start..].into(),
        }
    }

    fn get(&self, path: &str) -> Answer {
        self.send(&format!("GET {path}"), &format!("Host: {}", self.host), "")
    }

    fn post(&self, path: &str, body: Value) -> Answer {
        let headers = format!("Host: {0}\r\nOrigin: http://{0}", self.host);
        self.send(&format!("POST {path}"), &headers, &body.to_string())
    }

    fn edit(&self, path: Value, value: Value) -> Answer {
        self.post("/edit", json!([{ "path": path, "value": value }]))
    }

    /// The state that `change` brings about.
    #[track_caller]
    fn after(&self, change: impl FnOnce()) -> Value {
        let version = self.get("/state").json()["version"].clone();
        change();
        let state = self.get(&format!("/state?after={version}")).json();
        assert_ne!(state["version"], version, "the change was not noticed");
        state
    }

    /// Whether frame 6 is the file that `render` writes with these flags.
    fn shows(&self, sandbox: &Sandbox, flags: &str) -> bool {
        sandbox.ok(&words(&format!("render {flags} --frame 6 -o expected.png")));
        let clip = &self.get("/state").json()["clip"]["id"];
        self.get(&format!("/frame?clip={clip}&number=6")).body == sandbox.read("expected.png")
    }
}

impl Drop for Preview {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

fn save_by_rename(sandbox: &Sandbox, name: &str, bytes: impl AsRef<[u8]>) {
    fs::rename(sandbox.write("swap", bytes), sandbox.path(name)).unwrap();
}

#[test]
fn only_the_previews_own_page_is_answered_and_no_file_is_served() {
    let sandbox = spray();
    let preview = Preview::start(&sandbox, "a.toml");
    let (host, change) = (&preview.host, r#"[{"path":["fps"],"value":5}]"#);
    for (request, headers) in [
        ("GET /", format!("Host: {}", host.replace("127.0.0.1", "other.example"))),
        ("GET /state", "Host: 127.0.0.1".into()),
        ("GET /state", format!("Host: {host}\r\nOrigin: http://other.example")),
        ("GET /state", format!("Host: {host}\r\nSec-Fetch-Site: cross-site")),
        ("POST /edit", format!("Host: {host}")),
        ("POST /edit", format!("Host: {host}\r\nOrigin: null")),
        ("POST /save", format!("Host: {host}\r\nOrigin: http://{host}0")),
    ] {
        assert_eq!(preview.send(request, &headers, change).status, 403, "{request} {headers}");
    }
    for path in ["/a.toml", "/../a.toml", "/save"] {
        assert_eq!(preview.get(path).status, 404, "{path}");
    }
    let secret = sandbox.write("secret.csv", "time,x,y");
    sandbox.write("in/b.toml", SPRAY);
    let inner = Preview::start(&sandbox, "in/b.toml");
    for file in [json!("../secret.csv"), json!(secret)] {
        assert_eq!(inner.edit(json!(["track", "a", "file"]), file).status, 422);
    }
    assert_eq!(preview.edit(json!(["fps", "a"]), json!(5)).status, 422);
    // A text stays one value.
    let state = preview.edit(json!(["fps"]), json!("5\nseed = 2")).json();
    assert_eq!(state["draft"]["tree"].get("seed"), None);
    assert_eq!(state["mistake"]["path"], json!(["fps"]));
    assert!(preview.shows(&sandbox, "a.toml"));
}

#[test]
fn connections_that_a_browser_opens_and_leaves_idle_hold_up_no_other() {
    let sandbox = spray();
    let preview = Preview::start(&sandbox, "a.toml");
    let _idle = [(); 12].map(|()| TcpStream::connect(&preview.host).unwrap());
    assert_eq!(preview.get("/").status, 200);
}

#[test]
fn a_save_of_the_scene_or_its_image_shows_and_a_mistake_keeps_the_last_good_frames() {
    let sandbox = spray();
    let preview = Preview::start(&sandbox, "a.toml --scale 2 --seed 4");
    assert!(preview.shows(&sandbox, "a.toml --scale 2 --seed 4"));
    sandbox.write("good.toml", SPRAY);
    let sprite = format!("{SPRAY}draw = {{ shape = 'sprite', image = 'dot.png' }}");
    for (text, error) in [("fps = [", "a.toml:1"), ("fsp = 3", "`fps`"), (&sprite, "dot.png")] {
        let state = preview.after(|| save_by_rename(&sandbox, "a.toml", text));
        assert!(state["error"].as_str().unwrap().contains(error), "{}", state["error"]);
        assert!(preview.shows(&sandbox, "good.toml --scale 2 --seed 4"));
    }
    for color in [[255, 0, 0, 255], [0, 0, 255, 255]] {
        png(&sandbox, "next.png", color);
        let state = preview.after(|| save_by_rename(&sandbox, "dot.png", sandbox.read("next.png")));
        assert_eq!(state["error"], Value::Null);
        assert!(preview.shows(&sandbox, "a.toml --scale 2 --seed 4"));
    }
}

#[test]
fn saving_changes_only_the_numbers_in_toml_json_and_utf16() {
    let toml = "# 8 é\r\ncanvas = [ 32,24 ]  # 24\r\n[[layer]]\r\nname = 'a.b'\r\nemit.burst = 5\r\nspeed = {min=1, max=SPEED}\r\n";
    let json = r#"{ "canvas": [32, 24], // 8
        "layer": [{ "name": "a.b", "emit": { "burst": 5 }, "speed": { "min": 1, "max": SPEED } }] }"#;
    let plain: fn(&str) -> Vec<u8> = |text| text.into();
    let utf16 =
        |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (text, encode) in [(toml, plain), (json, plain), (toml, utf16)] {
        let sandbox = Sandbox::new();
        sandbox.write("scene", encode(&text.replace("SPEED", "8")));
        let preview = Preview::start(&sandbox, "scene");
        preview.edit(json!(["layer", "a.b", "speed", "max"]), json!(12.5)).json();
        preview.edit(json!(["canvas"]), json!([100, 24])).json();
        assert!(preview.shows(&sandbox, "scene --set layer.0.speed.max=12.5 --set canvas.0=100"));
        let state = preview.post("/save", Value::Null).json();
        assert_eq!(state["draft"], state["file"]);
        assert_eq!(
            sandbox.read("scene"),
            encode(&text.replace("SPEED", "12.5").replace("32", "100"))
        );
    }
}

#[test]
fn a_save_keeps_what_an_editor_wrote_meanwhile_and_never_writes_a_broken_scene() {
    let sandbox = spray();
    let preview = Preview::start(&sandbox, "a.toml");
    preview.edit(json!(["fps"]), json!(0)).json();
    assert_eq!(preview.post("/save", Value::Null).status, 422);
    assert_eq!(sandbox.read("a.toml"), SPRAY.as_bytes());
    preview.edit(json!(["fps"]), json!(20)).json();
    preview.edit(json!(["layer", 0, "speed"]), json!(3)).json();
    let edited = format!("# New.\n{}", SPRAY.replace("speed = 8", "speed = 9"));
    save_by_rename(&sandbox, "a.toml", &edited);
    let state = preview.post("/save", Value::Null).json();
    assert_eq!(state["overruled"][0]["text"], "layer.dot.speed = 3");
    assert_eq!(sandbox.read("a.toml"), edited.replace("fps = 10", "fps = 20").as_bytes());
}

#[cfg(unix)]
#[test]
fn a_save_goes_through_a_link_and_keeps_the_files_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let sandbox = spray();
    fs::set_permissions(sandbox.path("a.toml"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("a.toml", sandbox.path("link.toml")).unwrap();
    let preview = Preview::start(&sandbox, "link.toml");
    preview.edit(json!(["fps"]), json!(20)).json();
    preview.post("/save", Value::Null).json();
    assert_eq!(sandbox.read("a.toml"), SPRAY.replace("fps = 10", "fps = 20").as_bytes());
    assert_eq!(sandbox.path("a.toml").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_performance_is_saved_beside_earlier_ones_and_input_plays_it_back() {
    let sandbox = Sandbox::new();
    sandbox
        .write("in/a.toml", format!("{SPRAY}position = {{ track = 'pointer' }}\n[track.pointer]"));
    sandbox.write("in/a.pointer.csv", "earlier");
    let preview = Preview::start(&sandbox, "in/a.toml");
    preview.post("/perform", json!({ "pointer": [{ "time": 0, "x": 5, "y": 7.5 }] })).json();
    assert!(!preview.shows(&sandbox, "in/a.toml"));
    preview.post("/save-recording", Value::Null).json();
    assert_eq!(sandbox.read("in/a.pointer.csv"), b"earlier");
    assert_eq!(sandbox.read("in/a.pointer-2.csv"), b"time,x,y\n0.0,5.0,7.5\n");
    assert!(preview.shows(&sandbox, "in/a.toml --input in/a.pointer-2.csv"));
}

#[test]
fn a_shipped_scene_has_no_file_to_save_and_a_taken_port_is_an_error() {
    let sandbox = Sandbox::new();
    let preview = Preview::start(&sandbox, "drizzle");
    assert_eq!(preview.post("/save", Value::Null).status, 422);
    assert!(sandbox.list(".").is_empty());
    let port = preview.host.rsplit(':').next().unwrap();
    assert!(sandbox.fails(&["preview", "drizzle", "--port", port]).contains("another --port"));
}

#[test]
fn other_servers_cookies_are_no_hindrance() {
    let sandbox = spray();
    let preview = Preview::start(&sandbox, "a.toml --port 0");
    let headers = format!("Host: {}\r\nCookie: a={}", preview.host, "b".repeat(200_000));
    assert_eq!(preview.send("GET /state", &headers, "").status, 200);
}

#[test]
fn an_export_has_the_bytes_of_the_command_that_is_shown_with_flags_edits_and_hidden_layers() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a.toml", format!("{SPRAY}\n[[layer]]\nname = 'x'\nemit.burst = 1\ndraw.size = 9"));
    let preview = Preview::start(&sandbox, "a.toml --seed 4 --scale 2 --frames 2..8");
    preview.edit(json!(["layer", 0, "draw", "color"]), json!("#0f8")).json();
    preview.post("/view", json!({ "visible": { "x": false } })).json();
    let flags = "--seed 4 --scale 2 --set layer.0.draw.color=#0f8 --set layer.x.visible=false";
    assert!(preview.shows(&sandbox, &format!("a.toml {flags}")));
    sandbox.ok(&words(&format!("render a.toml {flags} --frames 2..8 -o expected.gif")));
    for product in ["sheet", "gif"] {
        let mut state = preview.post("/export", json!(product)).json();
        while state["export"]["finished"] != true {
            state = preview.get(&format!("/state?after={}", state["version"])).json();
        }
        assert_eq!(state["export"]["error"], Value::Null);
        let command = shlex::split(state["commands"][product].as_str().unwrap()).unwrap();
        sandbox.ok(&Vec::from_iter(command[1..].iter().map(String::as_str)));
        let files = state["export"]["files"].as_array().unwrap();
        assert_eq!(files.len(), if product == "sheet" { 2 } else { 1 });
        for (index, file) in files.iter().enumerate() {
            let exported = preview.get(&format!("/exported?index={index}")).body;
            assert!(exported == sandbox.read(file["name"].as_str().unwrap()), "{file}");
        }
    }
    assert!(sandbox.read("a.gif") == sandbox.read("expected.gif"));
}

#[test]
fn with_no_scene_one_from_the_gallery_is_copied_and_nothing_is_overwritten() {
    let sandbox = spray();
    let preview = Preview::start(&sandbox, "");
    assert!(preview.get("/state").json()["gallery"].as_array().unwrap().len() > 30);
    for (name, from) in [("a", "slash"), ("../b", "slash"), ("b", "a.toml")] {
        assert_eq!(preview.post("/start", json!({ "name": name, "from": from })).status, 422);
    }
    assert_eq!(sandbox.list("."), ["a.toml"]);
    let state = preview.post("/start", json!({ "name": "b", "from": "slash" })).json();
    assert_eq!((&state["scene"], &state["error"]), (&json!("b.toml"), &Value::Null));
    assert_eq!(sandbox.read("a.toml"), SPRAY.as_bytes());
}
