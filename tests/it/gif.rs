//! GIFs, as a browser plays them. Most of these are faults that users report of other encoders.

use crate::{outputs_support::*, support::Sandbox};
use image::RgbaImage;
use std::collections::BTreeSet;

const BLACK: [u8; 4] = [0, 0, 0, 255];
const RED: [u8; 4] = [255, 40, 0, 255];

#[track_caller]
fn gif(sandbox: &Sandbox, flags: &str) -> Played {
    encode(sandbox, format!("x.gif {flags}").trim_end());
    Played::of(&sandbox.read("x.gif"))
}

fn moving_dot(count: u32, background: [u8; 4]) -> (Sandbox, Vec<RgbaImage>) {
    clip([16, 12], count, |n, x, y| if [x, y] == [n % 16, n / 16] { RED } else { background })
}

fn noise(seed: u32) -> u32 {
    let mixed = seed.wrapping_add(1).wrapping_mul(0x9E37_79B1);
    (mixed ^ mixed >> 15).wrapping_mul(0x85EB_CA6B) >> 8
}

/// Grainy, with far more colours than a table holds, and little green.
fn photo(seed: u32, x: u32, y: u32) -> [u8; 4] {
    let [r, g, b, _] = noise(x + 999 * y + 77_777 * seed).to_le_bytes();
    [r / 8 + (x % 200) as u8, g / 8 + (y % 100) as u8, b / 8 + ((x + y) / 2 + 25 * seed) as u8, 255]
}

#[test]
fn a_gif_lasts_as_long_as_the_clip_at_any_rate_and_says_when_it_resampled() {
    for (count, fps) in [(90, 30), (72, 24), (180, 60), (150, 50)] {
        let (sandbox, _) = moving_dot(count, BLACK);
        let notes = encode(&sandbox, &format!("x.gif --fps {fps}"));
        assert_eq!(Played::of(&sandbox.read("x.gif")).duration(), 300, "{fps} fps");
        assert_eq!(notes.contains("resampled to 50"), fps > 50, "{notes}");
    }
    assert_eq!(gif(&moving_dot(101, BLACK).0, "--fps 100").duration(), 101);
}

#[test]
fn the_last_frame_of_a_short_clip_has_its_own_delay() {
    for count in 1..=3 {
        assert_eq!(gif(&moving_dot(count, BLACK).0, "--fps 1").delays, vec![100; count as usize]);
    }
}

#[test]
fn a_delay_beyond_sixteen_bits_is_split_and_the_picture_stays() {
    let (sandbox, frames) = moving_dot(2, CLEAR);
    let played = gif(&sandbox, "--fps 0.001");
    assert_eq!(played.delays, [50_000; 4]);
    assert!(played.screens == [0, 0, 1, 1].map(|n| frames[n].clone()));
}

#[test]
fn equal_frames_hand_their_time_to_the_first_of_them() {
    let (sandbox, _) = clip([4, 4], 5, |n, _, _| [n.max(2) as u8 * 50, 0, 0, 255]);
    assert_eq!(gif(&sandbox, "").delays, [12, 4, 4]);
}

#[test]
fn the_loop_block_counts_the_plays_after_the_first() {
    let (sandbox, _) = moving_dot(2, BLACK);
    let stored = |flags| {
        gif(&sandbox, flags);
        let bytes = sandbox.read("x.gif");
        bytes.windows(14).find(|w| w.starts_with(b"NETSCAPE2.0")).map(|w| w[13])
    };
    assert_eq!(
        ["", "--plays 0", "--plays 1", "--plays 3"].map(stored),
        [Some(0), Some(0), None, Some(2)]
    );
}

#[test]
fn a_dot_on_a_clear_background_leaves_no_ghost_even_across_the_loop() {
    let (sandbox, frames) = moving_dot(20, CLEAR);
    let played = gif(&sandbox, "");
    assert!(played.frames() == frames);
    assert!(played.left_over.pixels().all(|pixel| pixel.0 == CLEAR));
}

#[test]
fn clear_frames_at_the_end_keep_their_time() {
    let (sandbox, frames) =
        clip([8, 8], 75, |n, x, _| if n < 25 && x == n % 8 { RED } else { CLEAR });
    let played = gif(&sandbox, "");
    assert_eq!(played.duration(), 300);
    assert!(played.frames() == frames);
}

#[test]
fn flat_art_is_exact_with_any_number_of_colours_up_to_256() {
    for colors in [1, 2, 3, 4, 5, 16, 17, 128, 255, 256] {
        // Each frame has colours of its own, so the global table fills up on the way.
        let (sandbox, frames) = clip([120, 90], 4, |n, x, y| {
            let index = noise(x / 2 + 60 * y + if y < 60 { n * 9999 } else { 0 }) % colors;
            [index as u8, noise(index) as u8, (n / 2 * 90) as u8, 255]
        });
        for flags in ["", "--fast"] {
            assert!(gif(&sandbox, flags).frames() == frames, "{colors} colours {flags}");
        }
    }
}

#[test]
fn every_setting_keeps_clear_pixels_clear_and_opaque_ones_opaque_on_random_clips() {
    let settings =
        ["", "--fast", "--quality 1", "--quality 100", "--colors 2", "--colors 16", "--upscale 1"];
    for seed in 0..21 {
        let size = [1 + noise(seed) % 70, 1 + noise(seed + 99) % 50];
        let (sandbox, frames) = clip(size, 6, |n, x, y| {
            let [r, g, b, _] = noise(x + y * 70 + n / 2 * seed).to_le_bytes();
            match noise(x / 5 + y / 7 * 20 + n * 500 + seed * 7000) % 4 {
                0 if seed % 3 > 0 && n != seed % 6 => CLEAR,
                1 => [r, g, b, 255],
                _ => smoke(n, x, y),
            }
        });
        let played = gif(&sandbox, settings[seed as usize % settings.len()]).frames();
        assert_eq!(played.len(), 6);
        for (shown, frame) in played.iter().zip(&frames) {
            assert!(shown.pixels().zip(frame.pixels()).all(|(a, b)| a[3] == b[3]), "seed {seed}");
        }
    }
}

#[test]
fn a_spark_on_a_still_gradient_changes_no_distant_pixel() {
    let (sandbox, _) = clip([96, 64], 12, |n, x, y| {
        let spark = 150.0 * glow([x, y], [8 + 6 * n, 8], 6.0);
        [x, y, (x + y) / 2, 255].map(|level| (f64::from(level) + spark) as u8)
    });
    for flags in ["", "--fast"] {
        let screens = gif(&sandbox, flags).screens;
        assert_eq!(screens.len(), 12);
        let distant = |screen: &RgbaImage| screen.as_raw()[96 * 4 * 16..].to_vec();
        assert!(screens.iter().all(|screen| distant(screen) == distant(&screens[0])), "{flags}");
    }
}

#[test]
fn a_rare_flat_colour_beside_smoke_stays_exact() {
    let confetti = [201, 77, 13, 255];
    let inside =
        |n: u32, x: u32, y: u32| (10 + 3 * n..15 + 3 * n).contains(&x) && (40..45).contains(&y);
    let (sandbox, _) =
        clip([96, 80], 10, |n, x, y| if inside(n, x, y) { confetti } else { smoke(n, x, y) });
    for flags in ["", "--fast"] {
        let screens = gif(&sandbox, flags).frames();
        assert_eq!(screens.len(), 10);
        for (n, screen) in (0..).zip(screens) {
            let mut pieces = screen.enumerate_pixels().filter(|&(x, y, _)| inside(n, x, y));
            assert!(pieces.all(|(_, _, pixel)| pixel.0 == confetti), "frame {n} {flags}");
        }
    }
}

#[test]
fn a_wide_dim_glow_on_a_dark_gradient_shows_no_bands() {
    let (sandbox, frames) = clip([160, 120], 8, |n, x, y| {
        let light = glow([x, y], [60 + 4 * n, 60], 70.0);
        let sky = f64::from(y) / 8.0;
        [4.0 + 50.0 * light, 5.0 + sky / 2.0 + 30.0 * light, 12.0 + sky + 8.0 * light, 255.0]
            .map(|v| v as u8)
    });
    let blurred = |frames: &[RgbaImage]| {
        frames.iter().map(|f| image::imageops::blur(f, 1.0)).collect::<Vec<_>>()
    };
    let score = psnr(&blurred(&gif(&sandbox, "").frames()), &blurred(&frames));
    assert!(score > 42.0, "{score} dB");
}

#[test]
fn a_slow_fade_never_sticks() {
    let (sandbox, frames) =
        clip([48, 48], 60, |n, x, y| [x as u8 + n as u8, y as u8 + n as u8, 9, 255]);
    let screens = gif(&sandbox, "").frames();
    assert_eq!(screens.len(), 60);
    for (shown, frame) in screens.into_iter().zip(frames) {
        assert!(psnr(&[shown], &[frame]) > 35.0);
    }
}

#[test]
fn a_glow_that_has_faded_over_a_gradient_leaves_no_ring() {
    // The glow is gone after 24 frames. Then all is still, or a dot moves on along the top.
    for has_dot in [false, true] {
        let (sandbox, frames) = clip([64, 64], 40, |n, x, y| {
            let light = 90.0 * glow([x, y], [32, 36], 26.0) * f64::from(24 - n.min(24)) / 24.0;
            let sky = f64::from(x + 2 * y) / 3.0;
            let color = [sky + light, 17.0 + sky / 2.0 + light / 2.0, 34.0 + sky, 255.0];
            if has_dot && [x, y] == [n, 0] { RED } else { color.map(|level| level as u8) }
        });
        for (flags, most) in [("", 3), ("--fast", 3), ("--quality 30", 5)] {
            let last = gif(&sandbox, flags).frames().pop().unwrap();
            let touched = last
                .enumerate_pixels()
                .filter(|&(x, y, _)| frames[0][(x, y)] != frames[39][(x, y)]);
            let errors = touched.map(|(x, y, pixel)| {
                (0..3).map(|c| pixel[c].abs_diff(frames[39][(x, y)][c])).max().unwrap()
            });
            let worst = errors.max().unwrap();
            assert!(worst <= most, "{worst} levels off, dot {has_dot} {flags}");
        }
    }
}

#[test]
fn a_held_gradient_that_fits_one_table_ends_exact_after_a_glow() {
    let (sandbox, frames) = clip([96, 96], 14, |n, x, y| {
        let light = 90.0 * glow([x, y], [48, 48], 40.0) * f64::from(8 - n.min(8)) / 8.0;
        let sky = f64::from(x + y) / 3.0;
        [sky + light, 17.0 + sky / 2.0 + light / 2.0, 34.0 + sky, 255.0].map(|level| level as u8)
    });
    for flags in ["", "--fast"] {
        assert!(gif(&sandbox, flags).frames()[8..] == frames[8..], "{flags}");
    }
}

#[test]
fn a_few_vivid_pixels_in_a_still_photo_keep_their_colour() {
    let dots = [([31, 17], [0, 255, 0]), ([150, 90], [0, 255, 255]), ([77, 121], [255; 3])];
    for count in [1, 5] {
        let (sandbox, _) = clip([200, 150], count, |_, x, y| {
            let dot = dots.iter().find(|dot| dot.0 == [x, y]);
            dot.map_or(photo(0, x, y), |&(_, [r, g, b])| [r, g, b, 255])
        });
        for flags in ["", "--fast"] {
            let shown = gif(&sandbox, flags).screens.remove(0);
            for ([x, y], color) in dots {
                let pixel = shown[(x, y)];
                assert!((0..3).all(|c| pixel[c].abs_diff(color[c]) < 8), "{pixel:?} {flags}");
            }
        }
    }
}

#[test]
fn a_picture_held_after_a_cut_is_nearly_as_close_as_at_the_best_quality() {
    let (sandbox, frames) =
        clip([120, 90], 9, |n, x, y| if n < 4 { smoke(n, x, y) } else { photo(0, x, y) });
    let score = |flags| psnr(&gif(&sandbox, flags).frames()[8..], &frames[8..]);
    let best = score("--quality 100");
    for flags in ["", "--fast"] {
        let found = score(flags);
        assert!(found > best - 0.7, "{found} and {best} dB {flags}");
    }
}

#[test]
fn a_still_photo_does_not_crawl_when_each_frame_is_erased() {
    let (sandbox, _) = clip([64, 64], 8, |n, x, y| match y {
        0 if x == n => RED,
        63 if x == 63 - n => RED,
        8..56 => photo(0, x, y),
        _ => CLEAR,
    });
    let screens = gif(&sandbox, "").frames();
    let changes = screens.windows(2).map(|pair| {
        let pixels = pair[0].pixels().zip(pair[1].pixels());
        pixels.filter(|(a, b)| a[3] == b[3] && a != b).count()
    });
    let changes: usize = changes.sum();
    assert!(changes < 7 * 64 * 48 / 20, "{changes} pixels changed");
}

#[test]
fn the_first_frame_has_a_transparent_index_in_case_a_much_later_one_is_clear() {
    let (sandbox, _) = clip([16, 4], 12, |n, x, _| match (x == n, n) {
        (false, _) => BLACK,
        (true, 11) => CLEAR,
        (true, _) => RED,
    });
    gif(&sandbox, "");
    let bytes = sandbox.read("x.gif");
    let control = bytes.windows(4).find(|block| block.starts_with(&[0x21, 0xf9, 4])).unwrap();
    assert_eq!(control[3] & 1, 1);
}

#[test]
fn a_first_frame_of_256_colours_makes_room_for_that_index_only_if_it_is_needed() {
    for turns_clear in [false, true] {
        let (sandbox, frames) = clip([16, 16], 10, |n, x, y| match (x + n) % 16 + 16 * y {
            _ if turns_clear && n == 9 => CLEAR,
            index => [index as u8, noise(index) as u8, 0, 255],
        });
        assert!(gif(&sandbox, "").frames()[0] == frames[0] || turns_clear);
        let bytes = sandbox.read("x.gif");
        let mut decoder = gif::DecodeOptions::new().read_info(&bytes[..]).unwrap();
        assert_eq!(decoder.read_next_frame().unwrap().unwrap().transparent.is_some(), turns_clear);
    }
}

#[test]
fn a_lower_quality_never_makes_flat_shapes_larger_than_exact() {
    for colors in [8, 120] {
        // Diamonds that fall at several speeds, one to a cell.
        let (sandbox, frames) = clip([160, 120], 6, |n, x, y| {
            let y = y + 120 - n * (1 + x / 12 % 4);
            let (cell, reach) =
                (noise(x / 12 + 99 * (y / 12)), (x % 12).abs_diff(6) + (y % 12).abs_diff(6));
            let [r, g, b, _] = noise(cell % colors).to_le_bytes();
            if reach < 3 + cell / 999 % 4 { [r, g, b, 255] } else { [255; 4] }
        });
        assert!(gif(&sandbox, "").frames() == frames);
        let exact = sandbox.read("x.gif").len();
        for quality in [79, 55, 40, 20] {
            let is_exact = gif(&sandbox, &format!("--quality {quality}")).frames() == frames;
            let size = sandbox.read("x.gif").len();
            assert!(size < exact || is_exact && size == exact, "{size} of {exact} at {quality}");
        }
    }
}

#[test]
fn very_few_colours_stay_exact_where_errors_would_save_little() {
    let (sandbox, frames) = clip([96, 80], 6, |n, x, y| match (x + 5 * (y + 80 - 3 * n)) % 97 {
        0 => [255; 4],
        _ => BLACK,
    });
    assert!(gif(&sandbox, "--quality 1").frames() == frames);
}

#[test]
fn under_the_default_quality_frames_of_few_colours_shrink_too() {
    // Grain in 64 colours, as in frames that came from a dithered GIF.
    let (sandbox, frames) = clip([96, 80], 4, |n, x, y| {
        let level = |c: u32| (x + y + noise(x + 96 * y + 7777 * (3 * n + c)) % 90) / 67 * 30;
        [level(0) as u8, level(1) as u8, level(2) as u8, 255]
    });
    assert!(gif(&sandbox, "").frames() == frames);
    let sizes = [80, 60, 40, 1].map(|quality| {
        gif(&sandbox, &format!("--quality {quality}"));
        sandbox.read("x.gif").len()
    });
    assert!(sizes.is_sorted_by(|a, b| a > b) && sizes[3] < sizes[0] / 3, "{sizes:?}");
}

#[test]
fn a_frame_of_few_colours_is_exact_after_richer_ones() {
    let (sandbox, frames) = clip([64, 48], 5, |n, x, y| match n < 3 && x < 40 {
        true => [noise(x + 64 * y + n) as u8, (4 * x) as u8, (5 * y) as u8, 255],
        false => [(x / 8 * 3) as u8, (y / 8 * 3) as u8, if x == n { 200 } else { 0 }, 255],
    });
    assert!(gif(&sandbox, "").frames()[3..] == frames[3..]);
}

#[test]
fn a_frame_of_many_bands_has_the_same_bytes_on_any_number_of_threads() {
    let (sandbox, frames) = clip([163, 130], 3, |n, x, y| {
        let [r, g, b, _] = noise(x + 163 * y + 30_000 * n).to_le_bytes();
        [r / 4, g / 4 + x as u8, b / 4 + y as u8, 255]
    });
    let bytes = [1, 2, 7].map(|threads| {
        let played = gif(&sandbox, &format!("--threads {threads}"));
        assert!(psnr(&played.frames(), &frames) > 26.0);
        sandbox.read("x.gif")
    });
    assert!(bytes[0].len() > 40_000 && bytes[0] == bytes[1] && bytes[0] == bytes[2]);
}

#[test]
fn higher_quality_is_larger_and_closer_and_max_size_finds_the_best_that_fits() {
    let (sandbox, frames) = clip([96, 80], 8, smoke);
    let at = |quality: u32| {
        let score = psnr(&gif(&sandbox, &format!("--quality {quality}")).frames(), &frames);
        (sandbox.read("x.gif").len(), score)
    };
    let results = [30, 60, 80, 100].map(at);
    assert!(results.is_sorted_by(|a, b| a.0 < b.0 && a.1 < b.1), "{results:?}");

    let most = results[1].0 + 50;
    let notes = encode(&sandbox, &format!("fit.gif --max-size {most}"));
    let quality: u32 = notes.split(' ').nth(2).unwrap().parse().unwrap();
    assert!(at(quality).0 <= most && sandbox.read("fit.gif") == sandbox.read("x.gif"));
    assert!(at(quality + 1).0 > most);
    let message = refusal(&sandbox, "none.gif --max-size 100");
    assert!(message.contains("even at --quality 1") && !message.contains("--colors"), "{message}");
    assert_eq!(sandbox.list("."), ["fit.gif", "in", "x.gif"]);
}

#[test]
fn colors_limits_the_colours_of_the_whole_clip() {
    let (sandbox, _) = clip([96, 80], 6, smoke);
    for most in [2, 7, 16, 100] {
        let screens = gif(&sandbox, &format!("--colors {most}")).screens;
        let seen: BTreeSet<_> = screens.iter().flat_map(|s| s.pixels().map(|p| p.0)).collect();
        assert!((most * 3 / 4..=most).contains(&seen.len()), "{} of {most}", seen.len());
    }
}

#[test]
fn a_matte_takes_the_place_of_partial_alpha_and_without_one_there_is_a_note() {
    let (sandbox, _) = clip([4, 1], 1, |_, x, _| [255, 0, 0, [0, 51, 204, 255][x as usize]]);
    let row = |flags| gif(&sandbox, flags).screens[0].pixels().map(|p| p.0).collect::<Vec<_>>();
    let red = [255, 0, 0, 255];
    assert_eq!(row("--matte white"), [CLEAR, [255, 204, 204, 255], [255, 51, 51, 255], red]);
    assert_eq!(row(""), [CLEAR, CLEAR, red, red]);
    assert!(encode(&sandbox, "x.gif").contains("--matte"));
}
