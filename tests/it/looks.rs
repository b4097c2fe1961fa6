//! What the view makes of particles: anchors, snapping, flipbooks, cameras and backgrounds.

use crate::support::Sandbox;
use sparkreel::{Frame, Scene};

fn render(scene: &str, frame: u32) -> Frame {
    Scene::parse("look", scene).unwrap().frame(frame).unwrap()
}

fn one(keys: &str) -> String {
    format!("[[layer]]\nname = \"p\"\nemit.burst = 1\n{keys}\n")
}

fn pixel(frame: &Frame, x: u32, y: u32) -> [u8; 4] {
    frame.rgba().as_chunks().0[(y * frame.width() + x) as usize]
}

/// Left, top, right and bottom of what is at least half lit in red.
fn bounds(frame: &Frame) -> [u32; 4] {
    let all = (0..frame.height()).flat_map(|y| (0..frame.width()).map(move |x| (x, y)));
    let lit = all.filter(|&(x, y)| pixel(frame, x, y)[0] > 187);
    lit.fold([u32::MAX, u32::MAX, 0, 0], |[l, t, r, b], (x, y)| {
        [l.min(x), t.min(y), r.max(x + 1), b.max(y + 1)]
    })
}

#[test]
fn a_snapped_outline_has_its_corner_at_the_floored_position_and_the_floored_size_inside() {
    let draw = "draw = { shape = \"square\", size = 2.9, stroke = 1, stroke_outside = true, snap = true, anchor = [0, 0] }";
    let frame =
        render(&format!("canvas = [7, 6]\n{}", one(&format!("position = [2.8, 1.6]\n{draw}"))), 0);
    let row = |y| {
        (0..7)
            .map(|x| match pixel(&frame, x, y)[0] {
                255 => '#',
                0 => '.',
                _ => '?',
            })
            .collect::<String>()
    };
    assert_eq!(
        [0, 1, 2, 3, 4, 5].map(row),
        [".......", "..####.", "..#..#.", "..#..#.", "..####.", "......."]
    );
}

#[test]
fn boxes_have_the_extent_that_their_keys_give() {
    let square = "draw.shape = \"square\"\ndraw.size = 20\n";
    let cases = [
        ("", 0, [40, 40, 60, 60]),
        ("draw.aspect = 0.5", 0, [40, 45, 60, 55]),
        ("draw.aspect = 0.5\nspin = 225", 10, [45, 40, 55, 60]),
        ("draw.anchor = [0, 1]", 0, [50, 30, 70, 50]),
        ("draw.anchor = [0, 0.5]\nrotation = 90", 0, [40, 50, 60, 70]),
        ("draw.stretch = 0.2\nvelocity = [0, 100]", 0, [40, 30, 60, 70]),
    ];
    for (keys, frame, wanted) in cases {
        assert_eq!(
            bounds(&render(
                &format!("canvas = [100, 100]\n{}", one(&format!("{square}{keys}"))),
                frame
            )),
            wanted,
            "{keys}"
        );
    }
}

#[test]
fn the_dead_and_the_unborn_draw_nothing() {
    for shape in ["disc", "square", "glow", "sphere", "streak", "ring", "star", "polygon", "ribbon"]
    {
        let scene = format!(
            "canvas = [16, 16]\ntick_rate = 1\n[[layer]]\nname = \"p\"\nemit = {{ burst = 1, times = [0, 0.9] }}\nlife = 0.1\n\
             force = {{ type = \"wind\", velocity = [5, 0] }}\ndraw.shape = \"{shape}\""
        );
        assert!(render(&scene, 1) != render("canvas = [16, 16]", 0), "{shape}");
        assert!(render(&scene, 10) == render("canvas = [16, 16]", 0), "{shape}");
    }
}

#[test]
fn a_ribbon_covers_the_last_stretch_of_the_path() {
    for force in ["", "force = { type = \"acceleration\", acceleration = [0, 0] }"] {
        let keys = format!(
            "position = [0, 10]\nvelocity = [100, 0]\n{force}\ndraw = {{ shape = \"ribbon\", duration = 0.3, taper = 0, fade = 0 }}"
        );
        assert_eq!(
            bounds(&render(&format!("canvas = [100, 20]\ntick_rate = 70\n{}", one(&keys)), 18)),
            [40, 8, 74, 12]
        );
    }
}

#[test]
fn a_flipbook_plays_its_cells_in_order() {
    let sandbox = Sandbox::new();
    let colors = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255; 4]];
    image::RgbaImage::from_fn(8, 8, |x, y| colors[(y / 4 * 2 + x / 4) as usize].into())
        .save(sandbox.path("book.png"))
        .unwrap();
    for (keys, wanted) in [
        ("", [0, 0, 1, 2, 3]),
        (", fps = 5, frames = 3", [0, 1, 2, 0, 1]),
        (", fps = 10, loop = false", [0, 2, 3, 3, 3]),
    ] {
        let draw = format!(
            "draw = {{ shape = \"sprite\", image = \"book.png\", cells = [2, 2], size = 8{keys} }}"
        );
        let scene = Scene::load(
            sandbox
                .write("s.toml", format!("canvas = [8, 8]\nfps = 5\nduration = 1\n{}", one(&draw))),
        )
        .unwrap();
        let shown: Vec<_> = scene.frames().map(|frame| pixel(&frame.unwrap(), 4, 4)).collect();
        assert_eq!(shown, wanted.map(|cell| colors[cell]), "{keys}");
    }
}

#[test]
fn a_perspective_camera_shrinks_with_distance_and_sorts_across_layers() {
    let square = |name: &str, z: i32, color: &str| {
        format!(
            "[[layer]]\nname = \"{name}\"\nemit.burst = 1\nposition = [70, 50, {z}]\ndraw = {{ shape = \"square\", size = 40, color = \"{color}\" }}\n"
        )
    };
    let top = "canvas = [100, 100]\ncamera.distance = 200\n";
    assert_eq!(
        bounds(&render(&format!("{top}{}", square("far", 200, "red")), 0)),
        [50, 40, 70, 60]
    );
    let both = format!("{top}{}{}", square("near", 0, "red"), square("far", 200, "blue"));
    assert_eq!(pixel(&render(&both, 0), 60, 50), [255, 0, 0, 255]);
    // From behind, the other is nearer.
    let behind = both.replace("distance = 200", "distance = 600\ncamera.yaw = 180");
    assert_eq!(pixel(&render(&behind, 0), 30, 50), [0, 0, 255, 255]);
}

#[test]
fn motion_blur_spreads_a_particles_light_along_its_path() {
    let keys = "position = [5, 5]\nvelocity = [1000, 0]\ndraw = { shape = \"square\", size = 10 }";
    let top = "canvas = [50, 10]\nblend_space = \"srgb\"\npost.motion_blur = { samples = 4, shutter = 1 }\n";
    let frame = render(&format!("{top}{}", one(keys)), 0);
    assert_eq!([5, 15, 25, 35, 45].map(|x| pixel(&frame, x, 5)[0]), [64, 64, 64, 64, 0]);
}

#[test]
fn every_level_of_a_colour_comes_out_as_it_went_in() {
    for space in ["linear", "srgb"] {
        let layer = |level| {
            format!(
                "[[layer]]\nname = \"{level}\"\nemit.burst = 1\nposition = [{level}.5, 0.5]\ndraw = {{ shape = \"square\", size = 1, color = \"rgb({level} 0 0)\" }}\n"
            )
        };
        let frame = render(
            &format!(
                "canvas = [256, 1]\nblend_space = \"{space}\"\n{}",
                (0..256).map(layer).collect::<String>()
            ),
            0,
        );
        assert!((0..256).all(|x| u32::from(pixel(&frame, x, 0)[0]) == x), "{space}");
    }
}

#[test]
fn a_gradient_runs_evenly_in_srgb_and_an_image_covers_the_canvas() {
    let frame = render("canvas = [4, 51]\nbackground.gradient = [\"black\", \"white\"]", 0);
    assert!(
        (0..51)
            .all(|y| (f64::from(pixel(&frame, 1, y)[0]) - (f64::from(y) + 0.5) * 5.0).abs() < 0.6)
    );
    let sandbox = Sandbox::new();
    image::RgbImage::from_fn(12, 4, |x, _| [x as u8 * 20, 0, 0].into())
        .save(sandbox.path("b.png"))
        .unwrap();
    let frame =
        Scene::load(sandbox.write("s.toml", "canvas = [4, 4]\nbackground.image = \"b.png\""))
            .unwrap()
            .frame(0)
            .unwrap();
    assert_eq!([0, 1, 2, 3].map(|x| pixel(&frame, x, 2)[0]), [80, 100, 120, 140]);
}

#[test]
fn a_soft_white_puff_on_transparency_is_white_wherever_it_shows() {
    let frame = render(
        &format!(
            "canvas = [40, 40]\nbackground = \"transparent\"\n{}",
            one("draw = { shape = \"glow\", size = 38, opacity = 0.6 }")
        ),
        0,
    );
    let shown: Vec<&[u8; 4]> =
        frame.rgba().as_chunks().0.iter().filter(|pixel| pixel[3] > 0).collect();
    assert!(
        shown.len() > 500 && shown.iter().all(|pixel| pixel[..3].iter().all(|&level| level >= 254))
    );
}
