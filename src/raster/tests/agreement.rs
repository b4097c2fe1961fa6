//! Random lists, drawn every way that there is.

use super::list::{BLACK, Item, bin, bin_as_one_style, picture, plain, render, sprite};
use super::reference;
use crate::base::color::BlendSpace;
use crate::base::frame::Frame;
use crate::composite::{Bloom, Settings, Tone};
use crate::formula::{Graph, Number};
use crate::raster::bins::packed::Packed;
use crate::raster::{
    Base, Blend, Canvas, Factor, Fragment, Patch, RibbonPoint, Shader, Shape, Style, tile::Tile,
};
use crate::render::Film;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use std::{cell::RefCell, sync::Arc};

/// Three tiles by two, none of the outer ones whole.
const SIZE: [u32; 2] = [267, 101];
const SPACES: [BlendSpace; 2] = [BlendSpace::Linear, BlendSpace::Srgb];

struct Dice(ChaCha8Rng);

impl Dice {
    fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * (self.0.next_u32() >> 8) as f32 / 16_777_216.0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.0.next_u32() as usize % choices.len()].clone()
    }

    fn blend(&mut self) -> Blend {
        use {Blend::*, Factor::*};
        let mut factor = || {
            let plain = [Zero, One, SourceColor, SourceAlpha, DestinationColor];
            let inverse = [OneMinusSourceColor, OneMinusSourceAlpha, OneMinusDestinationColor];
            self.pick(&[&plain[..], &inverse].concat())
        };
        let factors = Factors { source: factor(), destination: factor() };
        self.pick(&[Normal, Normal, Normal, Add, Add, Screen, Multiply, factors])
    }

    /// One of `shapes`, from `least` to 60 pixels on a side, anywhere on or near the canvas.
    fn item(&mut self, shapes: &[Shape], least: f32) -> Item {
        let at = SIZE.map(|side| self.between(-10.0, side as f32 + 10.0));
        let most = self.pick(&[least + 3.0, least + 12.0, 60.0]);
        let size = [(); 2].map(|()| self.between(least, most));
        let color = [(); 4].map(|()| self.between(0.0, 1.0));
        let mut item = Item::new(self.pick(shapes), at, size).painted(self.blend(), color);
        item.angle = self.between(0.0, 6.3);
        if item.style.shape.is_ribbon() {
            let [mut x, mut y] = std::mem::take(&mut item.at);
            for _ in 0..8 {
                item.points.push(RibbonPoint { x, y, width: size[0] / 3.0, color });
                (x, y) = (x + self.between(-size[1], size[1]), y + self.between(-size[1], size[1]));
            }
        }
        item
    }
}

fn images() -> [Frame; 2] {
    let level = |x: u32, y: u32, salt: u32| ((x * 97 + y * 57 + x * y * salt) % 256) as u8;
    [
        picture(7, 5, |x, y| [255, 128, 40, level(x, y, 3)]),
        picture(5, 6, |x, y| [level(x, y, 1), level(y, x, 7), level(x, x, 5), level(y, x, 11)]),
    ]
}

fn every_shape() -> Vec<Shape> {
    use Shape::*;
    let mut shapes = vec![Disc, Glow, Sphere, Ring { stroke: 1.5 }, Ellipse, OvalGlow, Streak];
    shapes.extend([Polygon { sides: 5 }, Star { points: 6, inner: 0.4 }]);
    for flag in [false, true] {
        shapes.extend([None, Some(1.2)].map(|stroke| Square { stroke, snap: flag }));
        shapes.push(Ribbon { soft: flag });
        for image in images() {
            let cells = [crate::raster::Texture::from_frame(&image, BlendSpace::Linear)].into();
            shapes.push(Sprite { cells, snap: flag });
        }
    }
    shapes.extend([Disc, Streak, Ribbon { soft: true }].map(striped));
    shapes
}

/// The shape, shaded by a slanted saw of its pixels' places.
fn striped(shape: Shape) -> Shape {
    let graph = RefCell::new(Graph::default());
    let input = |input| {
        let node = graph.borrow_mut().input(input);
        Number::of(&graph, node)
    };
    let saw =
        (input(Fragment::Place(0)) * input(Fragment::Value(0)) + input(Fragment::Place(1))).fract();
    let light =
        [0, 1, 2, 3].map(|channel| (input(Fragment::Drawn(channel)) * saw.clamp(0.0, 1.0)).node);
    let (base, program) =
        (Base::Drawn(Style { shape, blend: Blend::Normal }), graph.borrow().compile(&light));
    Shape::Shaded(Arc::new(Shader { base, program, stride: 1 }))
}

fn assert_the_same_everywhere(canvas: &Canvas, settings: Settings, samples: &[&[Item]]) {
    let mut first = None;
    for threads in [1, 2, 7] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        for level in crate::base::simd::levels() {
            let film = Film::new(canvas.clone(), settings, samples.len() as u32);
            let (mut film, mut frame) = (film.with_level(level), Frame::default());
            let (last, earlier) = samples.split_last().unwrap();
            pool.install(|| {
                earlier.iter().for_each(|items| film.expose(&bin(canvas, items)));
                film.develop(&bin(canvas, last), &mut frame);
            });
            assert!(frame == *first.get_or_insert(frame.clone()), "{level:?} on {threads} threads");
        }
    }
}

#[test]
fn every_vector_level_and_thread_count_gives_the_same_bytes() {
    let (mut dice, shapes) = (Dice::new(1), every_shape());
    for (space, backdrop) in SPACES.into_iter().zip([BLACK, [0.0; 4]]) {
        let canvas = plain(SIZE, space, backdrop);
        let items: Vec<_> = (0..4000).map(|_| dice.item(&shapes, 0.0)).collect();
        let patches = bin(&canvas, &items).patches(7);
        assert!(patches.len() > canvas.grid().tiles(), "crowded tiles are split");
        assert_the_same_everywhere(&canvas, Settings::default(), &[&items]);
        let bloom = Some(Bloom { threshold: 0.4, strength: 0.7, radius: 14.0 });
        let settings = Settings { exposure: 1.3, tone: Tone::Aces, bloom };
        assert_the_same_everywhere(&canvas, settings, &[&items[..2], &items[2..300]]);
    }
}

#[test]
fn random_lists_are_within_one_level_of_the_reference() {
    let mut dice = Dice::new(2);
    let square = |stroke| Shape::Square { stroke, snap: false };
    for (space, image) in SPACES.into_iter().flat_map(|space| images().map(|image| (space, image)))
    {
        let small = [Shape::Disc, Shape::Disc, Shape::Ribbon { soft: false }];
        let large = [Shape::Glow, Shape::OvalGlow, Shape::Ring { stroke: 2.0 }, Shape::Streak];
        let large =
            [&large[..], &[square(None), square(Some(0.7)), sprite(&image, space)]].concat();
        let mut items = Vec::new();
        for _ in 0..80 {
            items.extend([dice.item(&small, 0.1), dice.item(&large, 8.0)]);
        }
        // The bins round places and small radii, by as little as a test of their own allows.
        for item in &mut items {
            item.at = item.at.map(|at| (at * 256.0).round() / 256.0);
            item.size = item.size.map(|side| (side * 32.0).round() / 32.0);
        }
        for item in items.iter_mut().filter(|item| matches!(item.style.shape, Shape::Streak)) {
            item.size[1] = item.size[0] * dice.between(0.01, 0.5);
        }
        let backdrop = [0.02, 0.1, 0.3, 1.0];
        let ours = render(&plain(SIZE, space, backdrop), Settings::default(), &items);
        let expected = reference::render(SIZE, space, backdrop, &image, &items);
        for (i, (ours, expected)) in ours.rgba.iter().zip(&expected.rgba).enumerate() {
            let (x, y) = (i as u32 / 4 % SIZE[0], i as u32 / 4 / SIZE[0]);
            assert!(
                ours.abs_diff(*expected) <= 1,
                "{ours} for {expected} at {x}, {y} in {space:?}"
            );
        }
    }
}

#[test]
fn a_packed_record_keeps_its_place_to_a_512th_of_a_pixel_and_the_rest_to_eleven_bits() {
    let mut dice = Dice::new(4);
    for _ in 0..10_000 {
        let origin = [128, 64].map(|side| dice.between(0.0, 16_383.0) as u32 / side * side);
        let [x, y] = origin.map(|edge| edge as f32 + dice.between(-33.0, 161.0));
        let (radius, most) = (dice.between(1e-3, 32.0), dice.pick(&[1e-6, 1.0, 1e6]));
        let [r, g, b] = [(); 3].map(|()| dice.between(1e-3 * most, most));
        let alpha = dice.between(1e-6, 1.0);
        let kept = Packed::round(x, y, radius, [r, g, b, alpha]).record(None, origin);
        assert!((kept.x - x).abs().max((kept.y - y).abs()) <= 1.0 / 512.0, "{x}, {y}");
        let [red, green, blue, opacity] = kept.color;
        for (kept, given) in [(kept.radius, radius), (red, r), (green, g), (blue, b)] {
            assert!((kept - given).abs() <= given / 2048.0, "{kept} for {given}");
        }
        assert_eq!(opacity, alpha);
    }
}

#[test]
fn discs_of_any_size_are_drawn_alike_in_long_runs_and_one_by_one() {
    let mut dice = Dice::new(5);
    let canvas = plain(SIZE, BlendSpace::Linear, BLACK);
    for (blend, most) in [(Blend::Add, 3.0), (Blend::Normal, 4.0), (Blend::Normal, 90.0)] {
        let mut items: Vec<_> = (0..3000).map(|_| dice.item(&[Shape::Disc], 0.0)).collect();
        for item in &mut items {
            let most = dice.pick(&[3.0, 3.0, 3.0, most]);
            (item.style.blend, item.size[0]) = (blend, dice.between(0.0, most));
        }
        let mut together = Frame::default();
        Film::new(canvas.clone(), Settings::default(), 1)
            .develop(&bin_as_one_style(&canvas, &items), &mut together);
        assert!(together == render(&canvas, Settings::default(), &items));
    }
}

#[test]
fn a_strip_of_a_tile_holds_the_very_floats_that_the_whole_tile_does() {
    let (mut dice, shapes) = (Dice::new(7), every_shape());
    let canvas = plain([128, 64], BlendSpace::Linear, BLACK);
    // The top of this disc's ramp rounds to just above zero, a row below its bounds.
    let edgy = Item::new(Shape::Disc, [40.5, 30.0 + 215.0 / 256.0], [20.34375; 2]);
    let mut lists = vec![vec![edgy.painted(Blend::Add, [1.0, 1.0, 1.0, 151.0 / 255.0])]];
    lists.extend((0..20).map(|_| (0..60).map(|_| dice.item(&shapes, 0.0)).collect()));
    for items in lists {
        let (bins, whole) = (bin(&canvas, &items), canvas.grid().whole(0, 1));
        let rows = |patch: &Patch| {
            let mut rows = Vec::new();
            Tile::draw(crate::base::simd::level(), &canvas, &bins, patch, &mut |tile| {
                rows.extend(patch.ys.clone().map(|y| tile.row(y).to_vec()));
            });
            rows
        };
        let all = rows(&whole);
        for ys in (20..28).flat_map(|top| [top..top + 5, top..64]) {
            assert!(rows(&Patch { ys: ys.clone(), ..whole.clone() }) == all[ys]);
        }
    }
}

#[test]
fn bloom_is_the_same_from_tiles_that_are_kept_and_tiles_that_are_drawn_again() {
    let (mut dice, canvas) = (Dice::new(6), plain(SIZE, BlendSpace::Linear, BLACK));
    let items: Vec<_> = (0..12).map(|_| dice.item(&[Shape::Disc], 0.0)).collect();
    let bins = bin(&canvas, &items);
    assert!((0..canvas.grid().tiles()).all(|tile| bins.is_quick(tile)));
    let bloom = Some(Bloom { threshold: 0.1, strength: 2.0, radius: 9.0 });
    let settings = Settings { bloom, ..Settings::default() };
    // Two equal samples are always kept, and their mean is exact.
    let (mut film, mut kept) = (Film::new(canvas.clone(), settings, 2), Frame::default());
    film.expose(&bins);
    film.develop(&bins, &mut kept);
    assert!(kept == render(&canvas, settings, &items));
    assert!(kept != render(&canvas, Settings::default(), &items));
}

#[test]
fn wild_values_neither_panic_nor_differ_between_levels() {
    let (mut dice, shapes) = (Dice::new(3), every_shape());
    let wild =
        [f32::NAN, f32::INFINITY, f32::MIN, f32::MAX, 1e30, -9e11, 3e9, 1e-30, 1e-44, 0.0, -1.0];
    let canvas = plain(SIZE, BlendSpace::Linear, [0.0; 4]);
    for _ in 0..25 {
        let mut items: Vec<_> = (0..40).map(|_| dice.item(&shapes, 0.0)).collect();
        for Item { at, size, color, angle, points, .. } in &mut items {
            let points = points.iter_mut().flat_map(|p| [&mut p.x, &mut p.width, &mut p.color[3]]);
            for value in at.iter_mut().chain(size).chain(color).chain([angle]).chain(points) {
                if dice.between(0.0, 1.0) < 0.15 {
                    *value = dice.pick(&wild);
                }
            }
        }
        let light = super::list::light(SIZE, &items);
        assert!(light.iter().all(|value| value.is_finite()));
        assert_the_same_everywhere(&canvas, Settings::default(), &[&items]);
    }
}

#[test]
fn the_longest_sides_are_drawn_to_their_ends() {
    let side = crate::base::limits::SIDE;
    for size in [[side, 3], [3, side]] {
        let end = size.map(|side| side as f32 - 0.5);
        let dot = Item::new(Shape::Square { stroke: None, snap: false }, end, [1.0; 2]);
        let frame = render(&plain(size, BlendSpace::Srgb, BLACK), Settings::default(), &[dot]);
        let (last, others) = frame.pixels().split_last().unwrap();
        assert_eq!(*last, [255; 4]);
        assert!(others.iter().all(|pixel| *pixel == [0, 0, 0, 255]));
    }
}

#[test]
fn a_long_diagonal_is_binned_only_where_it_passes() {
    let canvas = plain([4096; 2], BlendSpace::Linear, BLACK);
    let mut line = Item::new(Shape::Streak, [2048.0; 2], [1e9, 2.0]);
    line.angle = std::f32::consts::FRAC_PI_4;
    let records: usize = bin(&canvas, &[line]).loads().iter().sum();
    assert!((64..=128).contains(&records), "{records} of 2,048 tiles");
}
