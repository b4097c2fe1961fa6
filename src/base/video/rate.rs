//! The steady frame rate that best stands for frames with times of their own.

use crate::base::time::Time;

/// A GIF's times are rounded to centiseconds, and a phone's wander by as much.
const JITTER: f64 = 0.005_1;
/// Matroska's times are rounded to milliseconds.
const ROUNDING: f64 = 0.001_1;
const USUAL: [f64; 5] = [24.0, 25.0, 30.0, 50.0, 60.0];

/// The rate of frames that all last as long, but for rounding. `ends` is not empty.
pub fn even_rate(ends: &[Time], stated: Option<f64>) -> Option<f64> {
    let mean = ends.len() as f64 / ends[ends.len() - 1].seconds();
    // How early and how late frames end, at most.
    let errors = |rate: f64| {
        let errors = (1..).zip(ends).map(|(n, end)| end.seconds() - f64::from(n) / rate);
        errors
            .fold([0.0; 2], |[early, late], error| [f64::max(early, -error), f64::max(late, error)])
    };
    let error = |rate: f64| errors(rate).into_iter().fold(0.0, f64::max);
    let fits = |&rate: &f64| rate > 0.0 && error(rate) <= JITTER.min(0.4 / rate);
    let ntsc = (mean * 1.001).round() * 1000.0 / 1001.0;
    let exact = (error(mean) < 1e-7).then(|| (mean * 1e6).round() / 1e6);
    let mut rates = stated.into_iter().chain(exact).chain([mean.round(), ntsc, mean]);
    rates.clone().find(fits).or_else(|| {
        // Times that were rounded down, or whose first frames were cut off, err to one side.
        let unit = rounding_unit(ends)?.seconds();
        rates.find(|&rate| rate > 0.0 && errors(rate).iter().sum::<f64>() < 0.99 * unit)
    })
}

/// That rate, if the frames' delays were rounded from it.
pub fn before_rounding(ends: &[Time]) -> Option<f64> {
    rounding_unit(ends).and_then(|_| even_rate(ends, None))
}

/// A centisecond or a millisecond, if the delays differ by just what rounding to that leaves.
fn rounding_unit(ends: &[Time]) -> Option<Time> {
    let spread = delays(ends).max()? - delays(ends).min()?;
    let is_unit = [100, 1000].map(|parts| Time::PER_SECOND / parts).contains(&spread.0);
    (is_unit && ends.iter().all(|end| end.0 % spread.0 == 0)).then_some(spread)
}

fn delays(ends: &[Time]) -> impl Iterator<Item = Time> {
    let starts = [Time::ZERO].into_iter().chain(ends.iter().copied());
    starts.zip(ends).map(|(start, &end)| end - start)
}

/// The even rate; or else the lowest at which every frame starts on time; or else the usual one that is
/// nearest to the quicker frames'.
pub fn steady_rate(ends: &[Time], stated: Option<f64>) -> f64 {
    if let Some(rate) = even_rate(ends, stated) {
        return rate;
    }
    let mut delays: Vec<_> = delays(ends).collect();
    delays.sort();
    let is_grid = |&rate: &f64| {
        let miss = |end: &Time| (end.seconds() - (end.seconds() * rate).round() / rate).abs();
        delays[0].seconds() * rate > 0.5 && ends.iter().all(|end| miss(end) <= ROUNDING)
    };
    let mut grids =
        (1..=60).chain([100]).map(f64::from).chain(stated.filter(|&rate| rate <= 120.0));
    let quick = 1.0 / delays[delays.len() / 4].seconds();
    let nearest = USUAL.into_iter().min_by(|a, b| (a - quick).abs().total_cmp(&(b - quick).abs()));
    grids.find(is_grid).or(nearest).expect("there are usual rates")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ends(milliseconds: impl IntoIterator<Item = f64>) -> Vec<Time> {
        milliseconds.into_iter().map(|end| Time::from_seconds(end / 1000.0)).collect()
    }

    #[test]
    fn a_rate_is_found_again_from_times_that_were_rounded() {
        for rate in [0.5, 10.0, 12.5, 24_000.0 / 1001.0, 24.0, 30_000.0 / 1001.0, 30.0, 50.0] {
            for unit in [1.0, 10.0] {
                let rounded =
                    (1..=600).map(|n| (f64::from(n) * 1000.0 / rate / unit).round() * unit);
                assert_eq!(even_rate(&ends(rounded), None), Some(rate), "in units of {unit} ms");
            }
        }
    }

    #[test]
    fn only_delays_that_were_rounded_are_evened_out() {
        assert_eq!(before_rounding(&ends([30.0, 70.0, 100.0])), Some(30.0));
        assert_eq!(before_rounding(&ends([33.0, 67.0, 100.0])), Some(30.0));
        for first in [[30.0, 60.0, 100.0], [40.0, 70.0, 100.0]] {
            let ends = ends((0..12).map(|n| first[n % 3] + 100.0 * (n / 3) as f64));
            assert_eq!((before_rounding(&ends), steady_rate(&ends, None)), (Some(30.0), 30.0));
        }
        assert_eq!(before_rounding(&ends([30.0, 60.0, 90.0, 130.0, 170.0, 210.0])), None);
        assert_eq!(before_rounding(&ends([3000.0, 6000.0])), None);
        assert_eq!(before_rounding(&ends([100.0, 204.0])), None);
    }

    #[test]
    fn uneven_frames_get_a_rate_that_shows_each_on_time_if_there_is_one() {
        assert_eq!(even_rate(&ends([100.0, 150.0, 650.0]), None), None);
        assert_eq!(steady_rate(&ends([100.0, 150.0, 650.0]), None), 20.0);
        assert_eq!(steady_rate(&ends([30.0, 130.0, 200.0]), None), 100.0);
        assert_eq!(steady_rate(&ends([31.0, 67.0, 143.0, 176.0, 204.0, 239.0]), Some(600.0)), 30.0);
    }
}
