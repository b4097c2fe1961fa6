use std::f64::consts::{PI, TAU};

use crate::formula::Ease;

fn out_bounce(t: f64) -> f64 {
    let (peak, level) = match t * 2.75 {
        ..1.0 => (0.0, 0.0),
        ..2.0 => (1.5, 0.75),
        ..2.5 => (2.25, 0.9375),
        _ => (2.625, 0.984_375),
    };
    7.5625 * (t - peak / 2.75) * (t - peak / 2.75) + level
}

/// Penner's equations, each written out by itself.
fn penner(ease: Ease, t: f64) -> Option<f64> {
    let (c1, c2, power, sin) = (1.70158, 1.70158 * 1.525, libm::pow, libm::sin);
    let wave = sin((20.0 * t - 11.125) * TAU / 4.5);
    Some(match ease {
        Ease::InBack => (c1 + 1.0) * power(t, 3.0) - c1 * t * t,
        Ease::OutBack => 1.0 + (c1 + 1.0) * power(t - 1.0, 3.0) + c1 * power(t - 1.0, 2.0),
        Ease::InOutBack if t < 0.5 => power(2.0 * t, 2.0) * ((c2 + 1.0) * 2.0 * t - c2) / 2.0,
        Ease::InOutBack => {
            (power(2.0 * t - 2.0, 2.0) * ((c2 + 1.0) * (2.0 * t - 2.0) + c2) + 2.0) / 2.0
        }
        Ease::InElastic => -power(2.0, 10.0 * t - 10.0) * sin((10.0 * t - 10.75) * 2.0 * PI / 3.0),
        Ease::OutElastic => power(2.0, -10.0 * t) * sin((10.0 * t - 0.75) * 2.0 * PI / 3.0) + 1.0,
        Ease::InOutElastic if t < 0.5 => -power(2.0, 20.0 * t - 10.0) * wave / 2.0,
        Ease::InOutElastic => power(2.0, 10.0 - 20.0 * t) * wave / 2.0 + 1.0,
        Ease::InBounce => 1.0 - out_bounce(1.0 - t),
        Ease::OutBounce => out_bounce(t),
        Ease::InOutBounce if t < 0.5 => (1.0 - out_bounce(1.0 - 2.0 * t)) / 2.0,
        Ease::InOutBounce => (1.0 + out_bounce(2.0 * t - 1.0)) / 2.0,
        _ => return None,
    })
}

#[test]
fn each_ease_follows_its_equation_within_its_reach_and_has_the_area_under_it() {
    const STEPS: u16 = 2000;
    for (word, ease) in Ease::CURVED {
        assert_eq!([0.0, 1.0].map(|t| ease.apply(t)), [0.0, 1.0], "{word}");
        let (least, most) = ease.reach();
        let mut area = 0.0;
        for step in 0..STEPS {
            let t = (f32::from(step) + 0.5) / f32::from(STEPS);
            let share = ease.apply(t);
            assert!((least - 1e-6..=most + 1e-6).contains(&share), "{word} at {t}");
            let error = penner(ease, t.into()).map_or(0.0, |exact| exact - f64::from(share));
            assert!(error.abs() < 1e-5, "{word} at {t}");
            area += f64::from(share) / f64::from(STEPS);
            let closed = ease.area(f32::from(step + 1) / f32::from(STEPS));
            assert!((f64::from(closed) - area).abs() < 1e-5, "{word} up to {t}");
        }
    }
}
