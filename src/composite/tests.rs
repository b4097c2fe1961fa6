//! The compositor against closed forms.

use super::{Bloom, Settings, Tone};
use crate::base::color::{BlendSpace, linear_to_srgb, srgb_to_linear};
use crate::raster::tests::list::{BLACK, Item, bin, picture, plain, render, sprite};
use crate::raster::{Backdrop, Blend, Canvas, Shape};
use crate::render::Film;

const SPACES: [BlendSpace; 2] = [BlendSpace::Linear, BlendSpace::Srgb];
const SQUARE: Shape = Shape::Square { stroke: None, snap: false };

#[test]
fn every_level_survives_as_a_colour_a_sprite_and_a_backdrop() {
    let ramp = picture(256, 1, |x, _| [x as u8, 255 - x as u8, (x * 7) as u8, 255]);
    for space in SPACES {
        let color = |&pixel| space.color(crate::base::color::Srgba::from_bytes(pixel));
        let colors: Vec<_> = ramp.pixels().iter().map(color).collect();
        let dot = |(&color, x)| {
            Item::new(SQUARE, [x as f32 + 0.5, 0.5], [1.0; 2]).painted(Blend::Normal, color)
        };
        let dots: Vec<_> = colors.iter().zip(0..256).map(dot).collect();
        let image = Item::new(sprite(&ramp, space), [128.0, 0.5], [256.0, 1.0]);
        let black = plain([256, 1], space, BLACK);
        assert!(render(&black, Settings::default(), &dots) == ramp);
        assert!(render(&black, Settings::default(), &[image]) == ramp);
        let canvas = Canvas::new(256, 1, space, Backdrop::Picture(colors));
        assert!(render(&canvas, Settings::default(), &dots[..1]) == ramp);
    }
}

#[test]
fn linear_light_is_coded_to_the_nearest_level_within_a_twentieth() {
    let lights: Vec<_> = (0..10_000).map(|i| srgb_to_linear(i as f32 / 9999.0)).collect();
    let pixels = lights.iter().map(|&light| [light, 0.0, 0.0, 1.0]).collect();
    let canvas = Canvas::new(100, 100, BlendSpace::Linear, Backdrop::Picture(pixels));
    for (pixel, light) in render(&canvas, Settings::default(), &[]).pixels().iter().zip(lights) {
        assert!((f32::from(pixel[0]) - 255.0 * linear_to_srgb(light)).abs() <= 0.55);
    }
}

#[test]
fn a_white_puff_on_transparency_is_white_wherever_it_shows() {
    for (space, blend) in SPACES.into_iter().flat_map(|s| [(s, Blend::Normal), (s, Blend::Add)]) {
        let puff =
            Item::new(Shape::Glow, [30.2, 30.7], [56.0; 2]).painted(blend, [1.0, 1.0, 1.0, 0.6]);
        let frame = render(&plain([60; 2], space, [0.0; 4]), Settings::default(), &vec![puff; 2]);
        assert!(frame.pixels().iter().filter(|pixel| pixel[3] > 0).count() > 1000);
        assert!(frame.pixels().iter().all(|pixel| *pixel == [0; 4] || pixel[..3] == [255; 3]));
    }
}

#[test]
fn a_transparent_frame_laid_over_black_is_the_frame_on_black() {
    let items = [
        Item::new(Shape::Glow, [25.0; 2], [50.0; 2]).painted(Blend::Add, [2.0, 0.5, 0.1, 1.0]),
        Item::new(Shape::Glow, [35.0; 2], [50.0; 2]).painted(Blend::Normal, [0.0, 0.1, 0.3, 0.9]),
    ];
    let bloom = Some(Bloom { threshold: 0.5, strength: 1.0, radius: 10.0 });
    for (space, bloom) in SPACES.into_iter().flat_map(|space| [(space, None), (space, bloom)]) {
        let settings = Settings { bloom, ..Settings::default() };
        let [clear, black] =
            [[0.0; 4], BLACK].map(|color| render(&plain([60; 2], space, color), settings, &items));
        for (clear, black) in clear.pixels().iter().zip(black.pixels()) {
            let over = |level| (f32::from(level) * f32::from(clear[3]) / 255.0).round() as u8;
            assert_eq!([clear[0], clear[1], clear[2]].map(over), black[..3]);
        }
    }
}

#[test]
fn in_srgb_a_normal_particle_has_its_own_colour_and_opacity() {
    let item = Item::new(SQUARE, [0.5; 2], [4.0; 2]).painted(Blend::Normal, [1.0, 0.2, 0.0, 0.4]);
    let frame = render(&plain([1; 2], BlendSpace::Srgb, [0.0; 4]), Settings::default(), &[item]);
    assert_eq!(frame.rgba(), [255, 51, 0, 102]);
}

#[test]
fn a_thousand_faint_particles_add_up() {
    let faint = Item::new(SQUARE, [0.5; 2], [4.0; 2]).painted(Blend::Add, [1.0, 1.0, 1.0, 0.0004]);
    let frame =
        render(&plain([1; 2], BlendSpace::Srgb, BLACK), Settings::default(), &vec![faint; 1000]);
    assert_eq!(frame.rgba(), [102, 102, 102, 255]);
}

#[test]
fn exposure_comes_before_the_tone_curve() {
    // Light of 0.25, 1 and 4 after the exposure.
    let canvas = plain([1; 2], BlendSpace::Linear, [0.125, 0.5, 2.0, 1.0]);
    let curves = [
        (Tone::Clamp, [0.25, 1.0, 1.0]),
        (Tone::Reinhard, [0.2, 0.5, 0.8]),
        (Tone::Aces, [0.3741, 0.8038, 0.9734]),
    ];
    for (tone, expected) in curves {
        let frame = render(&canvas, Settings { exposure: 2.0, tone, bloom: None }, &[]);
        let expected = expected.map(|light| (255.0 * linear_to_srgb(light)).round() as u8);
        assert_eq!(frame.rgba()[..3], expected, "{tone:?}");
    }
}

#[test]
fn samples_are_averaged_and_frames_owe_nothing_to_earlier_ones() {
    let canvas = plain([500, 1], BlendSpace::Srgb, [0.2, 0.2, 0.2, 1.0]);
    let dot = |x: f32| {
        [Item::new(SQUARE, [x + 0.5, 0.5], [1.0; 2]).painted(Blend::Normal, [0.8, 0.8, 0.8, 1.0])]
    };
    let mut film = Film::new(canvas.clone(), Settings::default(), 3);
    let mut frame = picture(7, 900, |_, _| [9; 4]);
    // Each place is in another tile.
    for places in [[10, 140, 270], [400, 11, 141]] {
        film.expose(&bin(&canvas, &dot(places[0] as f32)));
        film.expose(&bin(&canvas, &dot(places[1] as f32)));
        film.develop(&bin(&canvas, &dot(places[2] as f32)), &mut frame);
        let level = |x| if places.contains(&x) { 102 } else { 51 };
        assert!(frame == picture(500, 1, |x, _| [level(x), level(x), level(x), 255]));
    }
}

/// The red levels around a very bright square of side 2, whose bloom peaks near level 150.
fn halo(side: u32, at: [f32; 2], radius: f32) -> Vec<f32> {
    let strength = 0.003 * radius * radius / 100.0;
    let settings =
        Settings { bloom: Some(Bloom { threshold: 0.0, strength, radius }), ..Settings::default() };
    let spark = Item::new(SQUARE, at, [2.0; 2]).painted(Blend::Add, [2000.0, 0.0, 0.0, 1.0]);
    let frame = render(&plain([side; 2], BlendSpace::Srgb, BLACK), settings, &[spark]);
    frame.pixels().iter().map(|pixel| f32::from(pixel[0])).collect()
}

#[test]
fn bloom_is_the_same_sum_of_gaussians_at_any_radius_and_place() {
    for radius in [16.0, 29.9, 30.1, 37.0, 61.0, 99.0] {
        for shift in [0.0, 0.4, 1.0, 2.7, 5.5] {
            let (side, at) = ((5.0 * radius) as u32, [2.5 * radius + shift, 2.5 * radius - shift]);
            for (level, i) in halo(side, at, radius).into_iter().zip(0..) {
                let (dx, dy) = ((i % side) as f32 + 0.5 - at[0], (i / side) as f32 + 0.5 - at[1]);
                let lobe = |(share, weight): (f32, f32)| {
                    // The square adds a little of its own.
                    let variance = share * share * radius * radius + 5.0 / 12.0;
                    let peak = weight / (std::f32::consts::TAU * variance);
                    peak * libm::expf(-0.5 * (dx * dx + dy * dy) / variance)
                };
                let light = 4.0 * 2000.0 * 0.003 * radius * radius / 100.0;
                let expected = 255.0 * light * super::bloom::LOBES.map(lobe).iter().sum::<f32>();
                let near = (level - expected).abs() <= 1.0 + 0.06 * expected;
                assert!(
                    near || dx.abs().max(dy.abs()) < 1.5,
                    "{level} for {expected} at {dx}, {dy}, radius {radius}"
                );
            }
        }
    }
}

#[test]
fn bloom_is_the_same_whether_or_not_dark_parts_of_the_frame_are_left_out() {
    let canvas = plain([1101, 701], BlendSpace::Linear, BLACK);
    let veil = Item::new(SQUARE, [0.0; 2], [4000.0; 2]).painted(Blend::Multiply, [1.0; 4]);
    for radius in [3.0, 20.0, 70.0, 300.0] {
        let bloom = Some(Bloom { threshold: 0.5, strength: 1.0, radius });
        let settings = Settings { bloom, exposure: 1e4, ..Settings::default() };
        // One film for all, so that each frame meets what the last one left.
        let (mut film, mut frame) =
            (Film::new(canvas.clone(), settings, 1), picture(1, 1, |_, _| [0; 4]));
        for at in [[639.0, 383.0], [3.0, 2.0], [1100.0, 700.0], [513.0, 321.0]] {
            let spark = Item::new(SQUARE, at, [2.0; 2]).painted(Blend::Add, [1e5, 9.0, 0.0, 1.0]);
            film.develop(&bin(&canvas, std::slice::from_ref(&spark)), &mut frame);
            assert!(
                frame == render(&canvas, settings, &[veil.clone(), spark]),
                "{radius} at {at:?}"
            );
        }
    }
}

#[test]
fn a_frame_after_other_settings_is_as_if_there_had_been_none() {
    let ramp = (0..300 * 90).map(|index| [(index % 300) as f32 / 400.0, 0.1, 0.0, 1.0]).collect();
    let ramp = Canvas::new(300, 90, BlendSpace::Linear, Backdrop::Picture(ramp));
    let spark = [Item::new(SQUARE, [20.0; 2], [3.0; 2]).painted(Blend::Add, [90.0, 9.0, 0.0, 1.0])];
    for canvas in [plain([300, 90], BlendSpace::Srgb, [0.2, 0.0, 0.0, 1.0]), ramp] {
        let (mut film, mut frame) =
            (Film::new(canvas.clone(), Settings::default(), 1), Default::default());
        for (exposure, threshold, strength, radius) in [
            (1.0, 0.8, 1.0, 4.0),
            (0.3, 0.1, 2.0, 90.0),
            (0.3, 0.9, 0.5, 17.0),
            (2.0, 0.5, 0.0, 17.0),
            (1.0, 0.5, 1.0, 40.0),
        ] {
            let bloom = Some(Bloom { threshold, strength, radius });
            let settings = Settings { exposure, bloom, ..Settings::default() };
            film.adjust(settings).unwrap();
            film.develop(&bin(&canvas, &spark), &mut frame);
            assert!(frame == render(&canvas, settings, &spark), "{settings:?}");
        }
    }
}

#[test]
fn bloom_adds_a_share_of_the_light_above_its_threshold_up_to_the_edges() {
    for (size, radius) in
        [([150, 70], 30.0), ([1, 1], 5.0), ([33, 3], 1e9), ([131, 67], 0.0), ([129, 65], 7.0)]
    {
        let canvas = plain(size, BlendSpace::Srgb, [0.6, 0.0, 0.0, 1.0]);
        for (threshold, expected) in [(0.2, [204, 0, 0, 255]), (0.6, [153, 0, 0, 255])] {
            let bloom = Some(Bloom { threshold, strength: 0.5, radius });
            let frame = render(&canvas, Settings { bloom, ..Settings::default() }, &[]);
            assert!(frame.pixels().iter().all(|pixel| *pixel == expected), "{size:?}");
        }
    }
}
