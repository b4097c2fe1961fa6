use super::{Dice, same};
use crate::formula::math;

/// The worst error in ulps, against a function in `f64`, of seeded pairs from two ranges.
fn worst(
    ours: fn(f32, f32) -> f32,
    exact: fn(f64, f64) -> f64,
    a: (f32, f32),
    b: (f32, f32),
) -> f64 {
    let mut dice = Dice::new(1);
    let errors = (0..20_000).map(|_| {
        let (a, b) = (dice.between(a.0, a.1), dice.between(b.0, b.1));
        let exact = exact(a.into(), b.into());
        let size = (exact as f32).abs();
        (f64::from(ours(a, b)) - exact).abs() / f64::from(size.next_up() - size)
    });
    errors.max_by(f64::total_cmp).unwrap()
}

#[test]
fn the_polynomials_are_within_three_ulps_of_libm() {
    let none = (0.0, 0.0);
    for range in [(-7.0, 7.0), (-1e4, 1e4), (-1e-3, 1e-3)] {
        assert!(worst(|a, _| math::sin(a), |a, _| libm::sin(a), range, none) < 2.0);
        assert!(worst(|a, _| math::cos(a), |a, _| libm::cos(a), range, none) < 2.0);
        assert!(worst(math::atan2, libm::atan2, range, (-7.0, 7.0)) < 3.0);
    }
    for range in [(-86.0, 88.7), (-1.0, 1.0)] {
        assert!(worst(|a, _| math::exp(a), |a, _| libm::exp(a), range, none) < 2.0);
    }
    for range in [(1e-3, 2.0), (1.0, 1e30), (1e-42, 1e-37)] {
        assert!(worst(|a, _| math::log(a), |a, _| libm::log(a), range, none) < 2.0);
    }
    assert!(worst(math::pow, libm::pow, (0.01, 100.0), (-15.0, 15.0)) < 1.0);
    assert!(worst(math::pow, libm::pow, (0.5, 1.5), (-100.0, 100.0)) < 1.0);
}

#[test]
fn the_edges_of_each_function_are_those_of_libm() {
    let edges = [0.0, 1.0, -1.0, 2.0, -2.0, 3.0, -3.0, f32::INFINITY, f32::NAN];
    for a in edges {
        for b in [0.0, 1.0, 2.0, 3.0, -1.0, -2.0, f32::NAN] {
            assert!(same(math::pow(a, b), libm::pow(a.into(), b.into()) as f32), "{a} ^ {b}");
        }
    }
    assert!(math::pow(-8.0, 0.5).is_nan());
    for a in [0.0, 100.0, -200.0, f32::INFINITY, f32::NEG_INFINITY, f32::NAN] {
        assert!(same(math::exp(a), libm::expf(a)), "{a}");
    }
    for a in [0.0, 1.0, -1.0, f32::INFINITY, f32::NAN] {
        assert!(same(math::log(a), libm::logf(a)), "{a}");
    }
    assert_eq!((math::sin(0.0), math::cos(0.0), math::atan2(0.0, 0.0)), (0.0, 1.0, 0.0));
    assert!(math::sin(f32::INFINITY).is_nan() && math::sin(3e38).abs() <= 1.0);
    assert!(math::atan2(f32::NAN, 0.0).is_nan() && math::atan2(0.0, f32::NAN).is_nan());
}

#[test]
fn a_remainder_has_the_sign_of_the_divisor() {
    for (a, b, rest) in [(7.0, 3.0, 1.0), (-7.0, 3.0, 2.0), (7.0, -3.0, -2.0), (-1e-20, 1.0, 0.0)] {
        assert_eq!(math::modulo(a, b), rest);
    }
    assert_eq!(math::modulo(16_777_215.0, 0.1), 16_777_215.0 % 0.1);
    assert!(math::modulo(1.0, 0.0).is_nan());
}
