//! Shapes against their geometry: how much light they carry, and where.

use super::list::{Item, light, picture, sprite};
use crate::base::color::BlendSpace;
use crate::raster::{Blend, Shape, Texture};
use std::f32::consts::PI;

/// Four tiles, which meet at (128, 64).
const SIZE: [u32; 2] = [160, 96];
const SQUARE: Shape = Shape::Square { stroke: None, snap: false };

/// The total light and its centre.
fn moments(item: &Item) -> (f32, [f32; 2]) {
    let (mut sum, mut x, mut y) = (0.0, 0.0, 0.0);
    for (value, i) in light(SIZE, std::slice::from_ref(item)).into_iter().map(f64::from).zip(0..) {
        sum += value;
        x += value * (f64::from(i % SIZE[0]) + 0.5);
        y += value * (f64::from(i / SIZE[0]) + 0.5);
    }
    (sum as f32, [(x / sum) as f32, (y / sum) as f32])
}

/// Places around the corner where the tiles meet, a sixth of a pixel apart.
fn offsets() -> impl Iterator<Item = [f32; 2]> {
    (0..36).map(|i| [127.5 + (i % 6) as f32 / 6.0, 63.5 + (i / 6) as f32 / 6.0])
}

fn assert_light(name: &str, item: &Item, expected: f32, tolerance: f32) {
    for at in offsets() {
        let ratio = moments(&Item { at, ..item.clone() }).0 / expected;
        assert!((ratio - 1.0).abs() <= tolerance, "{name} {:?} at {at:?}: {ratio}", item.size);
    }
}

#[test]
fn a_disc_carries_the_light_of_its_area_at_any_offset() {
    for size in [0.1, 0.5, 1.0, 1.2, 2.0, 2.7, 2.79, 2.81, 3.0, 3.1, 3.2, 3.5, 4.0, 5.0, 40.0] {
        let disc = Item::new(Shape::Disc, [0.0; 2], [size; 2]);
        assert_light("disc", &disc, PI * size * size / 4.0, 0.03);
    }
}

#[test]
fn a_glow_carries_light_in_proportion_to_its_area() {
    let mean = 0.2 / 4.0 + 0.35 / 10.0 + 0.45 / 28.0;
    for size in [0.3, 1.0, 3.0, 4.0, 5.0, 6.0, 8.0, 40.0] {
        let glow = Item::new(Shape::Glow, [0.0; 2], [size; 2]);
        assert_light("glow", &glow, mean * PI * size * size / 4.0, 0.03);
        let oval = Item { angle: 0.5, ..Item::new(Shape::OvalGlow, [0.0; 2], [30.0, size]) };
        assert_light("oval glow", &oval, mean * PI * 30.0 * size / 4.0, 0.03);
    }
}

#[test]
fn turned_shapes_carry_the_light_of_their_areas() {
    let white = picture(9, 9, |_, _| [255; 4]);
    let star = Shape::Star { points: 5, inner: 0.5 };
    // Each with the share of its box that it fills.
    let shapes = [
        ("square", SQUARE, 1.0),
        ("sprite", sprite(&white, BlendSpace::Linear), 1.0),
        ("ellipse", Shape::Ellipse, PI / 4.0),
        ("triangle", Shape::Polygon { sides: 3 }, 3.0 * 3f32.sqrt() / 16.0),
        ("diamond", Shape::Polygon { sides: 4 }, 0.5),
        ("star", star, 5.0 * 0.5 * libm::sinf(PI / 5.0) / 4.0),
    ];
    for (name, shape, share) in shapes {
        for (size, tolerance) in [([40.0, 25.0], 0.01), ([0.4, 0.7], 0.01), ([30.0, 0.3], 0.1)] {
            let item = Item { angle: 0.4, ..Item::new(shape.clone(), [0.0; 2], size) };
            assert_light(name, &item, share * size[0] * size[1], tolerance);
        }
    }
}

#[test]
fn outlines_carry_the_light_of_their_bands() {
    for stroke in [0.25, 1.0, 4.0] {
        let band = 30.0 * 30.0 - (30.0 - 2.0 * stroke) * (30.0 - 2.0 * stroke);
        let ring = Item::new(Shape::Ring { stroke }, [0.0; 2], [30.0; 2]);
        assert_light("ring", &ring, band * PI / 4.0, 0.04);
        let frame = Shape::Square { stroke: Some(stroke), snap: false };
        assert_light("outline", &Item::new(frame, [0.0; 2], [30.0; 2]), band, 0.01);
    }
}

#[test]
fn thin_lines_carry_light_in_proportion_to_their_width() {
    for width in [0.1, 0.5, 1.0] {
        let streak = Item { angle: 0.3, ..Item::new(Shape::Streak, [0.0; 2], [40.0, width]) };
        assert_light("streak", &streak, 0.5 * 40.0 * width, 0.04);
        let soft_mean = 0.2 * 0.4571 + 0.35 * 0.2838 + 0.45 * 0.1682;
        for (soft, mean) in [(false, 1.0), (true, soft_mean)] {
            for [x, y] in offsets() {
                let path = [[x - 100.0, y], [x, y], [x + 24.0, y - 32.0]];
                let sum = moments(&Item::ribbon(Shape::Ribbon { soft }, width, &path)).0;
                assert!((sum / (140.0 * width * mean) - 1.0).abs() < 0.04, "{width} wide: {sum}");
            }
        }
    }
}

#[test]
fn shapes_under_a_pixel_glide() {
    for shape in [Shape::Disc, Shape::Glow, Shape::Streak, Shape::Ellipse, Shape::Sphere, SQUARE] {
        for at in offsets() {
            let [x, y] = moments(&Item::new(shape.clone(), at, [0.5; 2])).1;
            assert!((x - at[0]).abs().max((y - at[1]).abs()) < 0.06, "{x}, {y} for {at:?}");
        }
    }
}

#[test]
fn a_snapped_outline_is_whole_pixels() {
    let shape = Shape::Square { stroke: Some(1.0), snap: true };
    let drawn = light([8, 6], &[Item { angle: 1.0, ..Item::new(shape, [3.7, 3.2], [4.8, 4.0]) }]);
    let rows = ["........", ".#####..", ".#...#..", ".#...#..", ".#####..", "........"];
    let expected: Vec<_> = rows.concat().bytes().map(|cell| f32::from(cell == b'#')).collect();
    assert_eq!(drawn, expected);
}

#[test]
fn a_ribbon_blends_each_pixel_once_and_has_no_gaps() {
    let path = [[100.0, 50.0], [140.0, 70.0], [140.0, 70.0], [139.0, 45.0], [110.0, 80.0]];
    let mut ribbon = Item::ribbon(Shape::Ribbon { soft: false }, 9.0, &path);
    ribbon.points.iter_mut().for_each(|point| point.color[3] = 0.5);
    let drawn = light(SIZE, &[ribbon]);
    assert!(drawn.iter().all(|&value| value <= 0.5));
    for ([x, y], i) in path.into_iter().flat_map(|joint| (0..16).map(move |i| (joint, i))) {
        let (x, y) = (x as usize - 2 + i % 4, y as usize - 2 + i / 4);
        assert_eq!(drawn[y * SIZE[0] as usize + x], 0.5);
    }
}

#[test]
fn a_fading_ribbon_fades_evenly_through_its_joints() {
    let path: Vec<_> = (0..=10).map(|i| [20.0 + 4.0 * i as f32, 20.0]).collect();
    let mut ribbon = Item::ribbon(Shape::Ribbon { soft: false }, 20.0, &path);
    for point in &mut ribbon.points {
        let share = (point.x - 20.0) / 40.0;
        point.color = [1.0 - share, 0.0, 0.0, share];
    }
    let drawn = light([80, 40], &[ribbon]);
    for x in 20..60 {
        let share = (x as f32 + 0.5 - 20.0) / 40.0;
        assert!((drawn[22 * 80 + x] - share * (1.0 - share)).abs() < 1e-5);
    }
}

#[test]
fn a_shrunken_checkerboard_is_an_even_grey() {
    let board = picture(100, 100, |x, y| if (x + y) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] });
    let item = Item::new(sprite(&board, BlendSpace::Linear), [5.3, 5.1], [14.0; 2]);
    assert!(light([10, 10], &[item]).iter().all(|value| (value - 0.5).abs() < 0.01));
}

#[test]
fn the_colour_of_clear_texels_does_not_bleed() {
    let texels = [[255, 0, 0, 0], [0, 255, 0, 255], [0, 0, 255, 255]];
    let image = picture(3, 1, |x, _| texels[x as usize]);
    let item = Item::new(sprite(&image, BlendSpace::Linear), [15.0, 5.0], [30.0, 10.0]);
    assert!(light([30, 10], &[item]).iter().all(|&red| red == 0.0));
}

#[test]
fn an_enlarged_texture_is_linear_between_texels_and_flat_beyond_them() {
    let cells = [Texture::from_premultiplied(2, 1, &[[1.0; 4], [3.0, 0.0, 0.0, 1.0]])].into();
    let item = Item::new(Shape::Sprite { cells, snap: false }, [4.0, 0.5], [8.0, 1.0]);
    let drawn = light([8, 1], &[item.painted(Blend::Normal, [1.0; 4])]);
    assert_eq!(drawn, [1.0, 1.0, 1.25, 1.75, 2.25, 2.75, 3.0, 3.0]);
}

#[test]
fn a_snapped_sprite_repeats_its_texels() {
    let image = picture(2, 1, |x, _| [255, 255, 255, [51, 255][x as usize]]);
    let cells = [Texture::from_frame(&image, BlendSpace::Linear)].into();
    let drawn =
        light([7, 1], &[Item::new(Shape::Sprite { cells, snap: true }, [3.2, 0.5], [4.0, 1.0])]);
    let levels: Vec<_> = drawn.iter().map(|value| (value * 255.0).round()).collect();
    assert_eq!(levels, [0.0, 51.0, 51.0, 255.0, 255.0, 0.0, 0.0]);
}

#[test]
fn a_sphere_is_lit_from_the_upper_left() {
    let [x, y] = moments(&Item::new(Shape::Sphere, [50.0; 2], [40.0; 2])).1;
    assert!(x < 48.0 && y < 48.0);
}
