//! Under a cap on memory, a picture is drawn or is refused by name. It never aborts.
#![cfg(target_os = "linux")]

use crate::support::Sandbox;
use std::process::Command;

/// Renders a scene in 600 MB, and gives the exit code and the messages.
fn render(sandbox: &Sandbox, scene: &str, out: &str) -> (Option<i32>, String) {
    sandbox.write("s.toml", format!("duration = 0.08\n{scene}"));
    let output = Command::new("sh")
        .args(["-c", "ulimit -v 600000 && exec \"$@\"", "sh", env!("CARGO_BIN_EXE_sparkreel")])
        .args(["render", "s.toml", "--threads", "2", "-o", out])
        .env("MALLOC_ARENA_MAX", "1")
        .current_dir(sandbox.path(""))
        .output()
        .unwrap();
    (output.status.code(), String::from_utf8_lossy(&output.stderr).into())
}

#[test]
fn layers_share_one_texture_under_any_spelling_of_its_name() {
    let sandbox = Sandbox::new();
    let image = image::RgbImage::from_fn(512, 512, |x, y| [x as u8, y as u8, 0].into());
    image.save(sandbox.path("a.png")).unwrap();
    // Each copy would take over 6 MB.
    let layer = |n: usize| {
        let name = format!("{}a.png", "./".repeat(n));
        format!("[[layer]]\nname = 'l{n}'\ndraw = {{ shape = 'sprite', image = '{name}' }}\n")
    };
    let scene = format!("canvas = [8, 8]\n{}", (0..200).map(layer).collect::<String>());
    let (code, messages) = render(&sandbox, &scene, "frames/");
    assert_eq!(code, Some(0), "{messages}");
}

#[test]
fn what_does_not_fit_in_memory_is_refused_with_its_name() {
    let sandbox = Sandbox::new();
    image::RgbImage::new(1, 1).save(sandbox.path("a.png")).unwrap();
    let large = "canvas = [5000, 5000]\n";
    let layer = "[[layer]]\nname = 'p'\n";
    let ribbons = "emit.burst = 8000\nlife = 99\norbit = { radius = 200, speed = 3600 }\n\
                   draw = { shape = 'ribbon', duration = 50, core = 0.5 }";
    let cases = [
        ("canvas = [16384, 16384]".into(), "frames/", "frames of 16384x16384"),
        (format!("{large}background.gradient = ['red', 'blue']"), "frames/", "`background`"),
        (format!("{large}background.image = 'a.png'"), "frames/", "`background`"),
        (format!("{large}post.bloom = {{}}"), "frames/", "bloom"),
        (format!("{large}post.motion_blur = {{}}"), "frames/", "motion blur"),
        (large.into(), "a.gif", "a GIF of 5000x5000"),
        (format!("{large}{layer}emit.burst = 100000\ndraw.size = 9000"), "frames/", "shapes"),
        (format!("prewarm = 50\n{layer}{ribbons}"), "frames/", "shapes"),
    ];
    for (scene, out, cause) in cases {
        let (code, messages) = render(&sandbox, &scene, out);
        let names_it =
            messages.contains(cause) && messages.contains("limit of this process's memory");
        assert!(code == Some(2) && names_it, "{scene}: {code:?}, {messages}");
    }
}
