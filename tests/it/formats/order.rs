use super::{played, split};
use crate::{outputs_support::*, support::Sandbox};

#[test]
fn the_chosen_frames_come_backward_or_there_and_back() {
    let (sandbox, frames) = clip([5, 3], 5, |n, x, _| [40 * n as u8, x as u8, 7, 200]);
    for (flags, order) in [
        ("--reverse", &[4, 3, 2, 1, 0][..]),
        ("--ping-pong", &[0, 1, 2, 3, 4, 3, 2, 1]),
        ("--ping-pong --reverse --frames 1..4", &[3, 2, 1, 2]),
        ("--ping-pong --frames 3..", &[3, 4]),
        ("--ping-pong --frames 2..3", &[2]),
    ] {
        encode(&sandbox, &format!("x.apng {flags}"));
        let wanted: Vec<_> = order.iter().map(|&n| frames[n].clone()).collect();
        assert!(played(&sandbox, "x.apng").0 == wanted, "{flags}");
    }
}

#[test]
fn a_scenes_frame_files_are_numbered_as_they_are_to_be_played() {
    let sandbox = Sandbox::new();
    let render = |rest: &str| format!("render drizzle --scale 0.1 --duration 4 --fps 1 -o {rest}");
    for depth in [8, 16] {
        sandbox.ok(&split(&render(&format!("a/ --bit-depth {depth}"))));
        let ran =
            sandbox.ok(&split(&render(&format!("b/ --bit-depth {depth} --ping-pong --json"))));
        assert!(ran.text().contains("\"frames\":6"), "{}", ran.text());
        for (written, drawn) in [0, 1, 2, 3, 2, 1].into_iter().enumerate() {
            let file = |folder, n| sandbox.read(&format!("{folder}/frame_000{n}.png"));
            assert_eq!(file("b", written), file("a", drawn));
        }
    }
    assert!(!sandbox.ok(&split("encode b -o x.apng")).stderr.contains("warning"));
    for flag in ["--resume", "--shard=1/2", "--pass=motion"] {
        assert!(
            sandbox.fails(&split(&render(&format!("c/ --reverse {flag}")))).contains("--reverse")
        );
    }
}
