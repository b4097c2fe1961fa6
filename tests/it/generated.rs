//! Seeded property tests: random valid scenes, and damaged files of every kind that is read.
//!
//! Each runs a fixed number of cases. `SPARKREEL_FUZZ_SECONDS=600` runs for that long instead,
//! and `SPARKREEL_FUZZ_FROM=5000` starts from that seed.

use crate::{
    capped::run,
    generator::{Dice, FILES, scenes},
    support::{Sandbox, repository},
};
use std::{
    sync::atomic::{AtomicUsize, Ordering},
    time::{Duration, Instant},
};

/// Runs `case` on seeds, naming each that fails.
fn for_seeds(quick: u64, case: impl Fn(&mut Dice, &Sandbox) + std::panic::RefUnwindSafe) {
    let setting = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().expect(name));
    let long = setting("SPARKREEL_FUZZ_SECONDS").map(Duration::from_secs);
    let (first, start) = (setting("SPARKREEL_FUZZ_FROM").unwrap_or(0), Instant::now());
    let seeds = (first..=u64::MAX)
        .take_while(|&seed| long.map_or(seed - first < quick, |long| start.elapsed() < long));
    let (passed, failed): (Vec<u64>, Vec<u64>) = seeds.partition(|&seed| {
        std::panic::catch_unwind(|| case(&mut Dice::new(seed), &sandbox())).is_ok()
    });
    println!("{} cases passed", passed.len());
    assert!(failed.is_empty(), "failing seeds: {failed:?}");
}

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    for name in ["star", "puff", "brick", "ember", "logo"].map(|name| format!("sprites/{name}.png"))
    {
        sandbox.write(&name, std::fs::read(repository("scenes").join(&name)).unwrap());
    }
    FILES.iter().for_each(|(name, text)| _ = sandbox.write(name, text));
    sandbox
}

#[test]
fn random_scenes_stay_finite_and_keep_the_rules_of_determinism_and_loops() {
    let (compared, looped) = (AtomicUsize::new(0), AtomicUsize::new(0));
    for_seeds(40, |dice, sandbox| {
        let [text, part] = scenes(dice);
        sandbox.write("s.toml", &text);
        sandbox.write("part.toml", part);
        let ok = |command: &str, flags: &str| {
            let ran = run(
                sandbox,
                &[command, "s.toml"].into_iter().chain(flags.split(' ')).collect::<Vec<_>>(),
            );
            assert_eq!(ran.code, 0, "{command} {flags}: {}\n{text}", ran.stderr);
            ran
        };
        let (whole, last) = (
            ok("render", "-o - --threads 3").stdout,
            ok("render", "-o - --threads 1 --frame 5").stdout,
        );
        assert!(
            whole.len() == 6 * last.len() && whole.ends_with(&last),
            "a lone frame differs:\n{text}"
        );

        let cross_fades = ok("check", "--threads 1").stderr.contains("cross-fade");
        if text.contains("seamless") && !cross_fades {
            let later = ok("render", "-o - --threads 2 --set prewarm=0.6").stdout;
            assert!(later == whole, "the next period differs:\n{text}");
            looped.fetch_add(1, Ordering::Relaxed);
        }

        let rows = |flags: &str| {
            let trace = ok("trace", flags).text();
            assert!(
                !trace.contains("NaN") && !trace.contains(",inf") && !trace.contains("-inf"),
                "not finite:\n{text}"
            );
            let rows = trace.lines().skip(1).map(|line| line.split_once(',').unwrap().1.to_owned());
            rows.filter(|row| row.starts_with("0.5,") && !row.contains("extra")).collect::<Vec<_>>()
        };
        let base = rows("--threads 1");
        compared.fetch_add(base.len(), Ordering::Relaxed);
        assert!(
            base == rows("--threads 3 --fps 30 --scale 2 --frame 15"),
            "fps changed the motion:\n{text}"
        );
        let with_extra = |count: usize| {
            let extra = |n| format!("[[layer]]\nname = \"extra{n}\"\nlife = 0.3\n");
            let extras: String = (0..count).map(extra).collect();
            sandbox.write("s.toml", text.replacen("[[layer]]", &(extras + "[[layer]]"), 1));
            rows("--frame 5")
        };
        // The first layer that repeats makes a cross-faded loop round a tick that does not fit it.
        let fits = ["tick_rate = 60", "tick_rate = 120"].iter().any(|rate| text.contains(rate));
        let base = if cross_fades && !fits { with_extra(2) } else { base };
        assert!(base == with_extra(1), "another layer changed the motion:\n{text}");
    });
    assert!(compared.into_inner() > 0, "no scene had a particle to compare");
    assert!(looped.into_inner() > 0, "no scene was an exact loop");
}

const NASTY: [&str; 22] = [
    "nan",
    "inf",
    "-1",
    "0",
    "-0.0",
    "1e-40",
    "1e308",
    "99999999999999999999",
    "0.5",
    "3",
    "\"\"",
    "[]",
    "{}",
    "true",
    "null",
    "\"é\u{202e}\"",
    "[[",
    "\0",
    "\n",
    "<",
    "&x;",
    ",",
];

/// One to three small injuries: to a word, a line, a byte or the length.
fn damage(dice: &mut Dice, mut bytes: Vec<u8>) -> Vec<u8> {
    for _ in 0..=dice.below(3) {
        let at = dice.below(bytes.len() + 1);
        let around = |is_end: fn(&u8) -> bool| {
            let start = bytes[..at].iter().rposition(is_end).map_or(0, |end| end + 1);
            start..bytes[at..].iter().position(is_end).map_or(bytes.len(), |end| at + end)
        };
        let (word, line) = (
            around(|byte| !byte.is_ascii_alphanumeric() && !b"._-".contains(byte)),
            around(|&byte| byte == b'\n'),
        );
        let number = bytes[at..].iter().position(u8::is_ascii_digit).map_or(at..at, |start| {
            let digits = bytes[at + start..]
                .iter()
                .take_while(|byte| byte.is_ascii_digit() || **byte == b'.');
            at + start..at + start + digits.count()
        });
        let (range, with) = match dice.below(10) {
            0..5 => (number, NASTY[dice.below(10)].into()),
            5 => (word, dice.pick(&NASTY).into()),
            6 => (line, Vec::new()),
            7 => (line.end..line.end, [b"\n", &bytes[line]].concat()),
            8 => (at..(at + 1).min(bytes.len()), vec![dice.below(256) as u8]),
            _ => (at..bytes.len(), Vec::new()),
        };
        bytes.splice(range, with);
    }
    bytes
}

#[test]
fn damaged_files_give_a_result_or_a_clean_error() {
    let recordings = [
        ("pointer", "time,x,y\n0,10,20\n0.1,110.5,60\n0.2,3,4\n"),
        ("pointer", r#"[{"time": 0, "x": 10, "y": 20}, {"time": 0.1, "x": 110.5, "y": 60}]"#),
        ("platformer", "time;key;down\n0;space;1\n0,1;up;1\n0,15;space;0\n"),
    ];
    let files = |folder: &str, is_wanted: fn(&str) -> bool| {
        let all = std::fs::read_dir(repository(folder)).unwrap().map(|entry| entry.unwrap().path());
        let mut all: Vec<_> = all.collect();
        all.retain(|path| path.extension().is_some_and(|it| is_wanted(it.to_str().unwrap())));
        all.sort();
        all
    };
    let effects = files("tests/effects", |extension| extension != "png");
    let fonts = files("tests/fonts", |extension| extension == "ttf");
    for_seeds(375, |dice, sandbox| {
        let [host, part] = scenes(dice);
        sandbox.write("part.toml", &part);
        let user = |keys: &str| {
            sandbox.write(
                "user-of-damaged.toml",
                format!("canvas = [192, 128]\n[[layer]]\nname = 'a'\n{keys}"),
            );
            vec!["user-of-damaged.toml"]
        };
        let [signal, points, svg] = FILES.map(|(_, text)| Vec::from(text));
        let (clean, mut args) = match dice.below(12) {
            0 => {
                let (scene, text) = dice.pick(&recordings);
                (text.into(), vec![scene, "--input", "damaged"])
            }
            1 => (signal, user("emit.rate = '=9 * signal.s.loud'\n[signal.s]\nfile = 'damaged'")),
            2 => (points, user("type = 'data'\nfile = 'damaged'")),
            3 => (svg, user("draw = { shape = 'sprite', image = 'damaged', size = 60 }")),
            4 => {
                let font = std::fs::read(&fonts[dice.below(fonts.len())]).unwrap();
                (
                    font,
                    user(
                        "type = 'single'\ndraw = { shape = 'text', text = 'AB fi', font = 'damaged' }",
                    ),
                )
            }
            5 => (
                part.into_bytes(),
                user("emit.burst = 2\ndraw = { shape = 'scene', scene = 'damaged' }"),
            ),
            6 | 7 => (std::fs::read(&effects[dice.below(effects.len())]).unwrap(), vec!["damaged"]),
            _ => (host.into_bytes(), vec!["damaged"]),
        };
        let bytes = damage(dice, clean);
        sandbox.write("damaged", &bytes);
        args.extend(["--frame", "3", "--scale", "0.25", "--threads", "2", "-o", "-"]);
        let ran = run(sandbox, &[&["render"], &args[..]].concat());
        let is_clean = ran.code == 0 || (ran.code == 2 && ran.stderr.contains("damaged"));
        assert!(is_clean, "exit {}: {}\n{}", ran.code, ran.stderr, String::from_utf8_lossy(&bytes));
    });
}
