//! A program that uses all that release 2 added to the library. It must compile and pass unedited.

use sparkreel::{
    Difference, ErrorKind, Format, Frame, Frames, OutputOptions, Particle, Renderer, Result, Scene,
    Written,
};
use std::{
    fmt::Debug,
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU32, Ordering},
    },
};

const DOT: &str = r#"
canvas = [4, 2]
fps = 10
duration = 0.3
background = "blue"
track.pointer = {}

[[layer]]
name = "dot"
type = "single"
position = { track = "pointer" }
draw = { shape = "sprite", image = "dot.png", size = 2, snap = true }
"#;
const RED: [u8; 4] = [255, 0, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];

fn dot() -> Result<Scene> {
    let png: Vec<u8> = Frame::new(2, 2, RED.repeat(4))?.to_png();
    let mut scene = Scene::parse_with("dot", DOT, &[("dot.png", &png)])?;
    scene.set_recording(b"time,x,y\n0,1,1\n")?;
    Ok(scene)
}

#[test]
fn the_types_keep_their_traits() {
    fn value<T: Clone + Debug + Send + Sync + 'static>() {}
    fn movable<T: Clone + Debug + Send + 'static>() {}
    fn comparable<T: PartialEq>() {}
    fn small<T: Copy + Eq>() {}
    fn blank<T: Default>() {}
    value::<(Format, OutputOptions, Written, Particle, Difference)>();
    movable::<Renderer>();
    comparable::<(OutputOptions, Particle, Difference)>();
    small::<Format>();
    blank::<(OutputOptions, Written, Difference)>();

    use Format as F;
    let all = [
        F::GIF,
        F::APNG,
        F::WEBP,
        F::PNG,
        F::EXR,
        F::SHEET,
        F::MP4,
        F::WEBM,
        F::MOV,
        F::RGBA,
        F::Y4M,
    ];
    assert!(all.iter().all(|one| all.iter().filter(|&other| other == one).count() == 1));
}

#[test]
fn a_scene_takes_its_files_from_memory_and_frames_are_compared() -> Result<()> {
    let mut scene = dot()?;
    let (layers, warnings): (Vec<&str>, Vec<String>) = (scene.particle_layers(), scene.warnings());
    assert_eq!((layers, warnings), (vec!["dot"], vec![]));
    let before = Frame::decode(&scene.frame(0)?.to_png())?;
    assert_eq!(before.clone().into_rgba(), [RED, RED, BLUE, BLUE].repeat(2).as_flattened());

    scene.set_file("dot.png", &Frame::new(2, 2, BLUE.repeat(4))?.to_png())?;
    scene.set_all([("fps", 20), ("duration", 1)])?;
    assert_eq!(scene.frame_count(), 20);
    let found: Difference = before.compare(&scene.frame(0)?, 0)?.unwrap();
    assert_eq!([found.pixels, found.unforgiven, found.total_pixels], [4_u64, 4, 8]);
    assert_eq!((found.largest, found.expected, found.actual), (255_u8, RED, BLUE));
    assert_eq!([found.at, found.top_left, found.bottom_right], [[0_u32, 0], [0, 0], [1, 1]]);
    assert!(!found.to_string().is_empty());
    Ok(())
}

#[test]
fn a_renderer_seeks_traces_reports_and_stops() -> Result<()> {
    let mut renderer = Renderer::new(&dot()?, 2.0)?;
    assert_eq!((renderer.width(), renderer.height()), (8_u32, 4_u32));
    renderer.snapshot_at([1]);
    let last: Frame = renderer.frame(2)?;
    let frames: Frames = renderer.frames(1..);
    assert_eq!(frames.collect::<Result<Vec<_>>>()?, vec![last; 2]);

    let particles: Vec<Particle> = renderer.particles(0, "dot")?;
    let Particle { id, parent, generation, age, position, velocity, size, color, .. } =
        particles[0];
    assert_eq!((id, parent, generation), (0_u64, None::<u64>, 0_u32));
    assert_eq!((age, size, color), (0_f32, 2_f32, [1_f32; 4]));
    assert_eq!([position, velocity], [[1_f32, 1.0, 0.0], [0.0; 3]]);

    let (stop, left) = (Arc::new(AtomicBool::new(false)), Arc::new(AtomicU32::new(9)));
    let shared = left.clone();
    renderer.cancel_on(stop.clone());
    renderer.on_progress(move |done, total| shared.store(total - done, Ordering::Relaxed));
    let encode = || renderer.encode(.., Format::RGBA, &OutputOptions::default(), Vec::new());
    assert_eq!((encode()?.bytes, left.load(Ordering::Relaxed)), (3 * 8 * 4 * 4_u64, 0));
    stop.store(true, Ordering::Relaxed);
    assert_eq!(encode().unwrap_err().kind(), ErrorKind::Interrupted);
    Ok(())
}

#[test]
fn clips_are_encoded_to_files_and_to_memory() -> Result<()> {
    let mut options = OutputOptions::default();
    let o = options.clone();
    let _: [Option<u32>; 7] =
        [o.quality, o.colors, o.plays, o.bit_depth, o.columns, o.max_side, o.upscale];
    let _: [bool; 6] = [o.fast, o.trim, o.premultiplied, o.additive, o.reverse, o.ping_pong];
    let _: [bool; 4] = [o.sheet, o.power_of_two, o.dither, o.hard_alpha];
    let _: (Option<u64>, Option<PathBuf>, [u32; 2]) = (o.max_size, o.audio, [o.padding, o.extrude]);
    let _: (Option<[u8; 3]>, Vec<[u8; 3]>) = (o.matte, o.palette);
    let _: Option<[f64; 2]> = o.pivot;

    let renderer = Renderer::new(&dot()?, 1.0)?;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("dot.gif");
    let Written { files, notes, .. } = renderer.write(.., &path, &options)?;
    assert_eq!((files, notes), (vec![path.clone()], Vec::<String>::new()));
    let frames = renderer.frames(..).collect::<Result<Vec<_>>>()?;
    let mut gif = Vec::new();
    Format::GIF.encode(&frames, 10.0, &options, &mut gif)?;
    assert_eq!(gif, std::fs::read(path).unwrap());

    (options.columns, options.additive) = (Some(3), true);
    let mut png = Vec::new();
    let json: Option<String> = renderer.encode(.., Format::SHEET, &options, &mut png)?.sheet_json;
    assert!(json.unwrap().contains("\"premultipliedAlpha\": true"));
    assert_eq!(Frame::decode(&png)?.width(), 12);
    Ok(())
}
