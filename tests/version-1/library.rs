//! A program that uses the whole public library of release 1. It must compile and pass unedited.

use sparkreel::{Error, ErrorKind, Frame, Frames, Result, Scene, assert_golden};
use std::{
    fmt::Debug,
    panic::{RefUnwindSafe, UnwindSafe},
    path::{Path, PathBuf},
};

const SQUARE: &str = r#"
canvas = [4, 2]
fps = 10
duration = 0.3
background = "blue"
layer = [{ name = "a", emit = { burst = 1 }, position = [1, 1], draw = { shape = "square", size = 2, color = "red" } }]
"#;

#[test]
fn the_types_keep_their_traits() {
    fn shared<T: Debug + Send + Sync + Unpin + 'static>() {}
    fn value<T: Clone + UnwindSafe + RefUnwindSafe>() {}
    fn comparable<T: Eq>() {}
    fn small<T: Copy>() {}
    fn iterator<T: Iterator<Item = Result<Frame>> + Debug + Send + 'static>() {}
    shared::<(Scene, Frame, Error, ErrorKind)>();
    value::<(Scene, Frame, Error, ErrorKind)>();
    comparable::<(Frame, Error, ErrorKind)>();
    small::<ErrorKind>();
    iterator::<Frames>();

    let error: Error = Scene::parse("empty", "").unwrap_err();
    let boxed: Box<dyn std::error::Error + Send + Sync> = error.into();
    assert!(boxed.to_string().contains("empty"), "{boxed}");
    let blank = Frame::default();
    assert_eq!((blank.width(), blank.height(), blank.rgba()), (0_u32, 0_u32, &[0_u8; 0][..]));
}

#[test]
fn a_scene_is_read_changed_drawn_and_written() -> Result<()> {
    let mut scene: Scene = Scene::parse("square", SQUARE)?;
    let facts: (&str, f64, u32) = (scene.name(), scene.fps(), scene.frame_count());
    assert_eq!(facts, ("square", 10.0, 3));

    let (red, blue) = ([255, 0, 0, 255], [0, 0, 255, 255]);
    let frame: Frame = scene.frame(2)?;
    assert_eq!((frame.width(), frame.height()), (4, 2));
    assert_eq!(frame.rgba(), [red, red, blue, blue].repeat(2).as_flattened());
    let frames: Frames = scene.frames();
    assert_eq!(frames.collect::<Result<Vec<Frame>>>()?, vec![frame.clone(); 3]);

    let before = scene.clone();
    scene.set("layer.a.draw.color", "blue")?;
    scene.set("fps", 20)?;
    assert_eq!(scene.frame(5)?.rgba(), [blue; 8].as_flattened());
    assert_eq!(before.frame(0)?, frame);

    let folder = tempfile::tempdir().unwrap();
    let gif: PathBuf = folder.path().join("square.gif");
    before.write(&gif)?;
    assert_eq!(image::open(&gif).unwrap().to_rgba8().as_raw(), frame.rgba());
    Ok(())
}

#[test]
fn scenes_load_by_name_or_path_and_are_held_to_goldens() -> Result<()> {
    assert_eq!(Scene::load("fireworks")?.name(), "fireworks");
    let frozen = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/version-1");
    assert_golden(&Scene::load(frozen.join("sparks.toml"))?, frozen.join("golden"));
    Ok(())
}

#[test]
fn errors_tell_their_kind() {
    let word = |error: Error| match error.kind() {
        ErrorKind::Input => "input",
        ErrorKind::Io => "io",
        ErrorKind::ClosedPipe | ErrorKind::Interrupted => "ended",
        _ => "newer",
    };
    let mut scene = Scene::parse("square", SQUARE).unwrap();
    assert_eq!(word(scene.set("fps", -1).unwrap_err()), "input");
    assert_eq!(word(scene.frame(3).unwrap_err()), "input");
    let file = tempfile::NamedTempFile::new().unwrap();
    assert_eq!(word(scene.write(file.path().join("below-a-file.gif")).unwrap_err()), "io");
}
