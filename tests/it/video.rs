//! MP4 and WebM through a stand-in for ffmpeg, which exits with 0 whatever it has written.
//! .ci/checks/video.sh uses real ones.
#![cfg(unix)]

use crate::{outputs_support::*, support::Sandbox};
use std::process::Command;

/// Keeps its arguments and its input, and gives the file `video` as its work. The `cat` of one that
/// is killed lives on, so each has a file of its own.
const FFMPEG: &str = r#"#!/bin/sh
PATH=$REAL_PATH
for last; do :; done
cat >fed-$$
mv fed-$$ fed
echo "$*" >arguments
cat video >"${last#file:}"
"#;

fn with_ffmpeg(sandbox: &Sandbox) {
    sandbox.write("bin/script", FFMPEG);
    // A file that this process wrote may still be open in another test's child, and so cannot run.
    let files = [sandbox.path("bin/script"), sandbox.path("bin/ffmpeg")];
    assert!(Command::new("install").args(files).status().unwrap().success());
}

/// Encodes to `out`, with ffmpeg writing `video`. An error has the message of exit code 2.
fn encode_as(sandbox: &Sandbox, out: &str, video: &[u8]) -> Result<(), String> {
    sandbox.write("video", video);
    let mut command = sandbox.command(&words(out));
    command.env("REAL_PATH", std::env::var_os("PATH").unwrap()).env("PATH", sandbox.path("bin"));
    let ended = command.output().unwrap();
    match ended.status.code() {
        Some(0) => Ok(()),
        Some(2) => Err(String::from_utf8(ended.stderr).unwrap()),
        _ => panic!("{ended:?}"),
    }
}

fn mp4(frames: u32) -> Vec<u8> {
    let part = |body: Vec<u8>, name: &str| {
        [&(body.len() as u32 + 8).to_be_bytes(), name.as_bytes(), &body].concat()
    };
    let sizes = [0, 5, frames].map(u32::to_be_bytes).concat();
    let movie = ["stsz", "stbl", "minf", "mdia", "trak", "moov"].into_iter().fold(sizes, part);
    [part(b"isom".into(), "ftyp"), movie, part(vec![7; 5 * frames as usize], "mdat")].concat()
}

fn webm(frames: u32) -> Vec<u8> {
    let part = |id: &[u8], body: &[u8]| [id, &[0x40, body.len() as u8], body].concat();
    let cluster = |n: u32| {
        let block = match n % 2 {
            0 => part(b"\xa3", b"frame"),
            _ => part(b"\xa0", &part(b"\xa1", b"frame")),
        };
        part(b"\x1f\x43\xb6\x75", &[part(b"\xe7", &[n as u8]), block].concat())
    };
    let clusters: Vec<u8> = (0..frames).flat_map(cluster).collect();
    [part(b"\x1a\x45\xdf\xa3", b""), part(b"\x18\x53\x80\x67", &clusters)].concat()
}

#[test]
fn a_video_that_is_cut_short_or_lacks_frames_does_not_take_its_name() {
    let (sandbox, _) = clip([2, 2], 3, |_, _, _| [255; 4]);
    with_ffmpeg(&sandbox);
    for (out, make) in [("out/x.mp4", mp4 as fn(u32) -> Vec<u8>), ("out/x.webm", webm)] {
        let whole = make(3);
        sandbox.write(out, "earlier");
        let before = sandbox.list("out");
        for length in 0..whole.len() {
            let said = encode_as(&sandbox, out, &whole[..length]).unwrap_err();
            assert!(said.contains(out) && said.contains("unfinished"), "{length}: {said}");
        }
        for count in [2, 4] {
            let said = encode_as(&sandbox, out, &make(count)).unwrap_err();
            assert!(said.contains(&format!("{count} frames in place of 3")), "{said}");
        }
        assert_eq!((sandbox.read(out), sandbox.list("out")), (b"earlier".into(), before));
        encode_as(&sandbox, out, &whole).unwrap();
        assert_eq!(sandbox.read(out), whole);
    }
}

#[test]
fn a_webm_has_an_alpha_plane_only_if_some_frame_needs_it() {
    for (soft_frame, flags, has_alpha) in
        [(0, "", true), (2, "", true), (9, "", false), (0, " --matte red", false)]
    {
        let alpha = |n| if n == soft_frame { 128 } else { 255 };
        let (sandbox, frames) = clip([2, 2], 3, |n, _, _| [n as u8, 9, 9, alpha(n)]);
        with_ffmpeg(&sandbox);
        encode_as(&sandbox, &format!("x.webm{flags}"), &webm(3)).unwrap();
        let arguments = String::from_utf8(sandbox.read("arguments")).unwrap();
        assert_eq!(arguments.contains("yuva420p"), has_alpha, "{soft_frame}: {arguments}");
        let raw: Vec<u8> = frames.iter().flat_map(|frame| frame.to_vec()).collect();
        assert!(!flags.is_empty() || sandbox.read("fed") == raw, "{soft_frame}");
    }
}
