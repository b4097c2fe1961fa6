//! The shipped reference systems, against their published numbers.

use crate::support::{Sandbox, group, repository, spread};
use std::collections::{BTreeMap, BTreeSet};

#[test]
fn every_file_in_scenes_is_shipped() {
    let listed = Sandbox::new().ok(&["list"]).text();
    let listed: BTreeSet<_> =
        listed.lines().map(|line| format!("{}.toml", line.split(' ').next().unwrap())).collect();
    let files = std::fs::read_dir(repository("scenes"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    assert_eq!(listed, files.filter(|name| name.ends_with(".toml")).collect());
}

#[test]
fn a_pointer_that_never_moves_gives_the_originals_figures() {
    let sandbox = Sandbox::new();
    sandbox.write("still.csv", "time,x,y\n");
    let rows = sandbox.trace(&[
        "pointer",
        "--input",
        "still.csv",
        "--duration",
        "300",
        "--frames",
        "200..",
    ]);
    assert_eq!(
        group(&rows, |row| row.frame).values().map(Vec::len).collect::<Vec<_>>(),
        [50; 5800]
    );
    let lives = group(&rows, |row| row.id);
    let figures = [
        (spread(rows.iter().map(|row| row.x)), (47.1, 26.3), 1.5),
        (spread(rows.iter().map(|row| row.y)), (22.7, 30.9), 1.5),
        (spread(rows.iter().map(|row| row.size)), (2.58, 1.54), 0.1),
        (spread(lives.values().map(|life| life.len() as f64)), (25.1, 17.3), 1.0),
    ];
    for (found, wanted, slack) in figures {
        assert!(
            (found.0 - wanted.0).abs() < slack && (found.1 - wanted.1).abs() < slack,
            "{found:?} {wanted:?}"
        );
    }
}

#[test]
fn a_pointer_at_rest_keeps_a_quarter_of_its_last_move_as_its_push() {
    let sandbox = Sandbox::new();
    sandbox.write("flick.csv", "time,x,y\n0,100,100\n0.05,140,100\n3,140,100\n");
    let rows = sandbox.trace(&["pointer", "--input", "flick.csv", "--frames", "20.."]);
    let newborn: Vec<_> = rows.iter().filter(|row| row.age == 0.0).collect();
    assert!(newborn.len() > 100);
    // 10 px a frame of push, and up to 1 more, at 20 frames a second.
    assert!(
        newborn
            .iter()
            .all(|row| (row.x, row.y) == (140.0, 100.0) && (200.0..=220.0).contains(&row.vx))
    );
}

/// The replicator's rule, followed to the letter: the live count after each tick.
fn replicate(copies: usize, generations: u32, life: u32, ticks: usize) -> Vec<usize> {
    let mut alive = vec![(0, 0)];
    let mut counts = vec![1];
    while counts.len() < ticks {
        let pairs: BTreeSet<u32> = alive.iter().map(|&(generation, _)| generation).collect();
        alive.iter_mut().for_each(|(_, age)| *age += 1);
        alive.retain(|&(_, age)| age < life);
        pairs
            .iter()
            .filter(|&&parent| parent < generations)
            .for_each(|parent| alive.extend(vec![(parent + 1, 0); copies]));
        counts.push(alive.len());
    }
    counts
}

#[test]
fn the_replicator_gives_its_exact_counts_and_follows_the_rule_for_other_numbers() {
    let sandbox = Sandbox::new();
    let run = |flags: &[&str]| {
        let text = sandbox.ok(&[&["trace", "replicator"], flags].concat()).text();
        let (mut counts, mut ids) = (vec![0; 280], BTreeSet::new());
        for mut cells in text.lines().skip(1).map(|line| line.split(',')) {
            counts[cells.next().unwrap().parse::<usize>().unwrap()] += 1;
            ids.insert(cells.nth(2).unwrap().parse::<u32>().unwrap());
        }
        (counts, ids.len())
    };
    let (counts, born) = run(&[]);
    assert_eq!(counts[..6], [1, 16, 46, 91, 151, 226]);
    assert_eq!(
        (counts[33], counts.iter().max(), counts[275], born),
        (3615, Some(&3615), 0, 19_951)
    );
    assert!(counts[274] > 0);
    for (copies, generations, life, creep) in
        [(2, 3, 7, false), (1, 0, 4, false), (3, 5, 1, false), (4, 6, 9, true)]
    {
        let emit =
            format!("layer.ember.emit={{copies={copies},generations={generations},creep={creep}}}");
        let (counts, _) = run(&[
            "--set",
            &emit,
            "--set",
            &format!("layer.ember.life={}", f64::from(life) / 50.0),
        ]);
        assert_eq!(counts, replicate(copies, generations, life, 280), "{emit}");
    }
}

#[test]
fn three_new_bolts_strike_every_three_quarters_of_a_second_and_reach_the_ground() {
    let rows = Sandbox::new().trace(&["lightning", "--fps", "20"]);
    let layers = group(&rows, |row| row.layer.clone());
    let mut frames: BTreeMap<u32, Vec<u64>> = BTreeMap::new();
    layers["bolt"].iter().for_each(|row| frames.entry(row.frame).or_default().push(row.id));
    assert_eq!(frames.len(), 90);
    frames.iter().for_each(|(frame, ids)| {
        assert_eq!(ids[..], [0, 1, 2].map(|n| u64::from(frame / 15 * 3 + n)))
    });
    assert!(layers["strike"].iter().all(|tip| (tip.y - 480.0).abs() < 0.01));
}

#[test]
fn the_fluids_tracers_stay_spread_through_the_box_and_the_cap_holds() {
    let sandbox = Sandbox::new();
    sandbox.write("keys.csv", "time,key,down\n0,left,1\n2,ArrowUp,1\n9,up,0\n11,down,1\n");
    let flags = [
        "--input",
        "keys.csv",
        "--fps",
        "0.5",
        "--duration",
        "22",
        "--set",
        "layer.extra.emit.max_alive=700",
    ];
    let rows = sandbox.trace(&[&["fluid"], &flags[..]].concat());
    assert!(
        rows.iter().all(|row| (0.0..=525.0).contains(&row.x) && (0.0..=525.0).contains(&row.y))
    );
    let counts = group(&rows, |row| (row.layer.clone(), row.frame));
    assert_eq!([1, 5, 10].map(|frame| counts[&("extra".into(), frame)].len()), [102, 700, 700]);
    let tracers: Vec<_> = counts[&("tracer".into(), 10)].iter().map(|&row| row.clone()).collect();
    // 225 squares of 25 tracers each: mixed at random they would vary by 5, and clumped by more.
    let squares = group(&tracers, |row| (row.x as u32 / 35, row.y as u32 / 35));
    assert!(
        squares.len() == 225 && spread(squares.values().map(|square| square.len() as f64)).1 < 6.0
    );
    let by_walls = tracers
        .iter()
        .filter(|row| [row.x, row.y].iter().any(|at| !(7.0..518.0).contains(at)))
        .count();
    assert!(by_walls.abs_diff(4 * 74) < 60, "{by_walls}");
}

#[test]
fn every_descendant_of_a_rocket_has_its_colour() {
    let plain = ["rocket", "exhaust", "flash", "spark"]
        .map(|layer| format!("--set=layer.{layer}.draw.white_over_life=[0]"));
    let flags = ["fireworks", "--set=seamless=false", "--fps=2", "--duration=4"]
        .into_iter()
        .chain(plain.iter().map(String::as_str));
    let rows = Sandbox::new().trace(&flags.collect::<Vec<_>>());
    let colors: BTreeMap<_, _> =
        rows.iter().map(|row| ((row.layer.as_str(), row.id), [row.r, row.g, row.b])).collect();
    let parents = BTreeMap::from([
        ("exhaust", "rocket"),
        ("flash", "rocket"),
        ("spark", "rocket"),
        ("tail", "spark"),
    ]);
    let children: Vec<_> = rows.iter().filter(|row| row.parent.is_some()).collect();
    assert!(children.iter().any(|row| row.layer == "tail"));
    for row in children {
        assert_eq!(
            colors[&(parents[row.layer.as_str()], row.parent.unwrap())],
            [row.r, row.g, row.b]
        );
    }
}
