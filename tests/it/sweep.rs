//! `sweep`, against the plain render of each variant.

use crate::{
    batch::{spray, words},
    support::Sandbox,
};
use image::{AnimationDecoder, GenericImageView, RgbaImage, codecs::gif::GifDecoder};

fn open(sandbox: &Sandbox, name: &str) -> RgbaImage {
    image::open(sandbox.path(name)).unwrap().into_rgba8()
}

/// Where in `grid` the still that `render` makes of these flags lies, pixel for pixel.
#[track_caller]
fn place(sandbox: &Sandbox, grid: &RgbaImage, flags: &str) -> (u32, u32) {
    sandbox.ok(&words(&format!("render a.toml -o cell.png {flags}")));
    let cell = open(sandbox, "cell.png");
    let (width, height) = cell.dimensions();
    let corners =
        (0..=grid.height() - height).flat_map(|y| (0..=grid.width() - width).map(move |x| (x, y)));
    let is_there =
        |&(x, y): &_| cell.enumerate_pixels().all(|(i, j, p)| grid[(x + i, y + j)] == *p);
    let places: Vec<(u32, u32)> = corners.filter(is_there).collect();
    assert_eq!(places.len(), 1, "{flags}");
    places[0]
}

#[test]
fn the_first_key_runs_across_and_the_second_down_at_the_middle_frame() {
    let sandbox = spray();
    let vary = "--vary seed=1..4 --vary layer.dot.gravity=[0,0],[0,30]";
    sandbox.ok(&words(&format!("sweep a.toml {vary} --set background=transparent -o grid.png")));
    let grid = open(&sandbox, "grid.png");
    let [a, b, c, below_a] = [(1, 0), (2, 0), (3, 0), (1, 30)].map(|(seed, g)| {
        let set = format!("--set layer.dot.gravity=[0,{g}] --set background=transparent");
        place(&sandbox, &grid, &format!("--frame 5 --seed {seed} {set}"))
    });
    assert!(a.0 < b.0 && b.0 < c.0 && a.1 == b.1 && b.1 == c.1);
    assert!(below_a.0 == a.0 && below_a.1 > a.1);
    // Each cell has light letters above it, and no two have the same.
    let labels = [a, b, c, below_a].map(|(x, y)| grid.view(x, y - 30, b.0 - a.0, 30).to_image());
    for (index, label) in labels.iter().enumerate() {
        assert!(label.pixels().filter(|pixel| pixel[0] > 200).count() > 100);
        assert!(!labels[..index].contains(label));
    }
}

#[test]
fn cells_of_other_rates_lengths_and_sizes_show_the_same_time() {
    let sandbox = spray();
    sandbox.ok(&words("sweep a.toml --vary fps=5,20 --vary duration=0.6,1 --frame 17 -o grid.png"));
    let grid = open(&sandbox, "grid.png");
    for flags in ["5 --frame 2", "5 --frame 4", "20 --frame 11", "20 --frame 17"] {
        place(&sandbox, &grid, &format!("--fps {flags}"));
    }
    sandbox.ok(&words("sweep a.toml --vary canvas=[40,20],[20,50] --frame 1 -o grid.png"));
    for canvas in ["[40,20]", "[20,50]"] {
        place(&sandbox, &open(&sandbox, "grid.png"), &format!("--frame 1 --set canvas={canvas}"));
    }
}

#[test]
fn a_gif_and_a_folder_get_every_frame() {
    let sandbox = spray();
    sandbox.ok(&words("sweep a.toml --vary seed=1,2 -o grid.gif"));
    let gif = GifDecoder::new(std::io::Cursor::new(sandbox.read("grid.gif"))).unwrap();
    assert_eq!(gif.into_frames().map(Result::unwrap).count(), 10);
    sandbox.ok(&words("sweep a.toml --vary fps=5,10 -o grid/"));
    let last = open(&sandbox, "grid/frame_0009.png");
    place(&sandbox, &last, "--frame 9");
    place(&sandbox, &last, "--frame 4 --fps 5");
}

#[test]
fn a_bad_variant_or_grid_is_refused_before_anything_is_written() {
    let sandbox = spray();
    for (flags, why) in [
        ("--vary layer.dot.drag=1,fast", "layer.dot.drag=fast"),
        ("--vary layer.dot.darg=1,2", "did you mean `drag`"),
        ("--vary seed=1,2 --vary seed=3,4", "varied twice"),
        ("--vary seed=1,2 --vary fps=5,10 --vary duration=1,2", "one or two keys"),
        ("--vary seed=0..30 --vary fps=1..30", "at most"),
        ("--vary seed=1..4 --scale 300", "lower --scale"),
        ("--vary seed=1,2 --frame 10", "no frame 10"),
    ] {
        let message = sandbox.fails(&words(&format!("sweep a.toml -o x.gif {flags}")));
        assert!(message.contains(why), "{flags}: {message}");
    }
    assert_eq!(sandbox.list("."), ["a.toml"]);
}
