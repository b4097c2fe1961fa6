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
        let mut command = sandbox.command(&words(&format!("preview --quiet {flags}")));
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
    let (host, change) = (&preview.host, r#"{"numbers":{"fps":"5"}}"#);
    for (request, headers) in [
        ("GET /", format!("Host: {}", host.replace("127.0.0.1", "other.example"))),
        ("GET /state", "Host: 127.0.0.1".into()),
        ("GET /state", format!("Host: {host}\r\nOrigin: http://other.example")),
        ("GET /state", format!("Host: {host}\r\nSec-Fetch-Site: cross-site")),
        ("POST /draft", format!("Host: {host}")),
        ("POST /draft", format!("Host: {host}\r\nOrigin: null")),
        ("POST /save", format!("Host: {host}\r\nOrigin: http://{host}0")),
    ] {
        assert_eq!(preview.send(request, &headers, change).status, 403, "{request} {headers}");
    }
    for path in ["/a.toml", "/../a.toml", "/save"] {
        assert_eq!(preview.get(path).status, 404, "{path}");
    }
    for numbers in [json!({ "fps": "5\nseed = 2" }), json!({ "layer.dot.name": "5" })] {
        assert_eq!(preview.post("/draft", json!({ "numbers": numbers })).status, 422);
    }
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
        assert_eq!(preview.get("/state").json()["sliders"].as_array().unwrap().len(), 5);
        let numbers = json!({ "layer.a.b.speed.max": "12.5", "canvas.0": "100" });
        preview.post("/draft", json!({ "numbers": numbers })).json();
        assert!(preview.shows(&sandbox, "scene --set layer.0.speed.max=12.5 --set canvas.0=100"));
        assert_eq!(preview.post("/save", Value::Null).json()["draft"]["numbers"], json!({}));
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
    preview.post("/draft", json!({ "numbers": { "fps": "0" } })).json();
    assert_eq!(preview.post("/save", Value::Null).status, 422);
    assert_eq!(sandbox.read("a.toml"), SPRAY.as_bytes());
    preview.post("/draft", json!({ "numbers": { "fps": "20", "layer.dot.speed": "3" } })).json();
    let edited = format!("# New.\n{}", SPRAY.replace("speed = 8", "speed = 9"));
    save_by_rename(&sandbox, "a.toml", &edited);
    preview.post("/save", Value::Null).json();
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
    preview.post("/draft", json!({ "numbers": { "fps": "20" } })).json();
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
    preview.post("/draft", json!({ "pointer": [{ "time": 0, "x": 5, "y": 7.5 }] })).json();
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
