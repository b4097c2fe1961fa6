use super::Dice;
use crate::formula::{Kernel, noise::Noise};

fn noise(seed: u64, point: &[f32]) -> f32 {
    let mut value = [0.0];
    Noise::new(seed).run(&point.chunks(1).collect::<Vec<_>>(), &mut [&mut value]);
    value[0]
}

fn mean(values: impl Iterator<Item = f32>) -> f32 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

#[test]
fn noise_is_centred_smooth_and_another_for_each_seed() {
    let mut dice = Dice::new(1);
    for fourth in [&[][..], &[1.3, 3.0]] {
        let points: Vec<_> = (0..4000)
            .map(|_| [&[(); 3].map(|()| dice.between(-90.0, 90.0))[..], fourth].concat())
            .collect();
        let all = |each: &dyn Fn(&[f32]) -> f32| mean(points.iter().map(|point| each(point)));
        assert!(all(&|point| noise(1, point)).abs() < 0.03);
        let deviation = all(&|point| noise(1, point) * noise(1, point)).sqrt();
        assert!((0.3..0.45).contains(&deviation), "{deviation}");
        assert!(all(&|point| noise(1, point) * noise(2, point)).abs() < 0.01);
        for point in &points {
            let mut near = point.clone();
            near[dice.below(point.len().min(4))] += 0.01;
            assert!(
                noise(1, point).abs() < 1.0 && (noise(1, &near) - noise(1, point)).abs() < 0.06
            );
        }
    }
}

#[test]
fn noise_is_not_flat_at_whole_numbers() {
    assert!(mean((0..500_u16).map(|x| noise(0, &[x.into(), 0.0, 0.0]).abs())) > 0.2);
}

#[test]
fn looping_noise_changes_and_ends_as_it_began() {
    for period in [1.0, 2.0, 5.0] {
        let gap = |a, b| {
            let at = |x: u16, place| noise(3, &[f32::from(x) * 0.7, 1.0, 0.0, place, period]);
            mean((0..200).map(|x| (at(x, a) - at(x, b)).abs()))
        };
        assert!(gap(0.0, period - 0.001) < 0.002 && gap(0.0, period) == 0.0);
        assert!(gap(0.25, 0.75) > 0.1);
    }
}

#[test]
fn rows_that_share_cells_get_the_bits_that_each_has_alone() {
    let mut dice = Dice::new(2);
    for round in 0..60 {
        let (rows, step) = (1 + dice.below(256), [0.002, 0.02, 0.3][round % 3]);
        let mut columns: Vec<Vec<f32>> = (0..3)
            .map(|_| {
                let (from, step) = (dice.between(-9.0, 9.0), dice.between(-step, step));
                (0..rows).map(|row| from + step * row as f32).collect()
            })
            .collect();
        if round % 2 == 1 {
            columns.push((0..rows).map(|row| if row < 100 { 0.4 } else { 2.7 }).collect());
            columns.push(vec![3.0; rows]);
        }
        let (inputs, mut together) =
            (Vec::from_iter(columns.iter().map(Vec::as_slice)), vec![0.0; rows]);
        Noise::new(1).run(&inputs, &mut [&mut together]);
        for (row, value) in together.into_iter().enumerate() {
            let point: Vec<_> = columns.iter().map(|column| column[row]).collect();
            assert_eq!(value.to_bits(), noise(1, &point).to_bits(), "{point:?}");
        }
    }
}
