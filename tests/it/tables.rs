//! Signals, and layers of particles from a table.

use crate::support::{Particle, Sandbox, is_drawn_on};

const CLIP: &str = "canvas = [48, 48]\nfps = 10\nduration = 1\n";
const SIGNAL: &str = "signal.song.file = 'song.csv'\n[[layer]]\nname = 'a'\n";
const DATA: &str = "[[layer]]\nname = 'a'\ntype = 'data'\nfile = 'points.csv'\n";

fn places(rows: &[Particle]) -> Vec<(u32, f64, f64)> {
    rows.iter().map(|row| (row.frame, row.x, row.y)).collect()
}

#[test]
fn a_signal_goes_in_straight_lines_and_holds_however_it_was_saved() {
    let sandbox = Sandbox::new();
    let saved = [
        ("time,loud\n0.2,1.5\n0.6,5.5\n", ""),
        (
            "\u{feff}My song;;\r\n\r\nTime;Part;Loud\r\n0,6;verse;5,5\r\n0,4;rest;\r\n;;\r\n0,2;intro;1,5\r\n",
            "",
        ),
        ("frame\tloud\n10\t1.5\n30\t5.5\n", "signal.song.fps = 50\n"),
    ];
    for (table, more) in saved {
        sandbox.write("song.csv", table);
        sandbox.write(
            "s.toml",
            format!("{CLIP}{more}{SIGNAL}type = 'single'\ndraw.size = '=signal.song.loud'"),
        );
        for row in sandbox.trace(&["s.toml"]) {
            let expected = 1.5 + 10.0 * (row.time.clamp(0.2, 0.6) - 0.2);
            assert!((row.size - expected).abs() < 1e-4, "{table}: {row:?}");
        }
    }
}

#[test]
fn births_follow_the_area_under_a_signal_and_a_loop_starts_it_over() {
    let sandbox = Sandbox::new();
    sandbox.write("song.csv", "time,loud\n0,0\n0.5,1\n1,0\n9,9\n");
    let keys = "emit.rate = '=200 * signal.song.loud'\nlife = 1\ndraw.size = '=signal.song.loud'";
    sandbox.write("s.toml", format!("{CLIP}{SIGNAL}{keys}"));
    assert!(sandbox.trace(&["s.toml", "--frame", "5"]).len().abs_diff(50) <= 1);
    let looped =
        sandbox.trace(&["s.toml", "--frame", "2", "--set", "seamless=true", "--set", "prewarm=3"]);
    assert!(looped.len().abs_diff(100) <= 1 && (looped[0].size - 0.4).abs() < 1e-4, "{looped:?}");
}

#[test]
fn a_trace_drawn_again_is_the_same_picture() {
    let sandbox = Sandbox::new();
    let looks = [
        ("", "shape = 'glow', blend = 'add'"),
        ("", "shape = 'streak', stretch = 0.2"),
        ("camera = { yaw = 30, distance = 90 }\n", "shape = 'disc', aspect = '=1 + age'"),
    ];
    for (top, look) in looks {
        let clip = format!("canvas = [48, 48]\nfps = 30\nduration = 0.2\nprewarm = 0.5\n{top}");
        let color = "size = { min = 3, max = 9 }, color = { min = 'red', max = '#0ff' }, opacity_over_life = [1, 0]";
        let motion = "area = { shape = 'sphere', size = 9 }\nspeed = 30\nlife = 0.6";
        sandbox.write(
            "s.toml",
            format!("{clip}[[layer]]\nname = 'a'\n{motion}\ndraw = {{ {look}, {color} }}"),
        );
        sandbox.write("points.csv", sandbox.ok(&["trace", "s.toml"]).stdout);
        sandbox.write("again.toml", format!("{clip}{DATA}draw = {{ {look} }}"));
        let [first, again] =
            ["s.toml", "again.toml"].map(|scene| sandbox.ok(&["render", scene, "-o", "-"]).stdout);
        let worst = first.iter().zip(&again).map(|(a, b)| a.abs_diff(*b)).max();
        assert!(
            is_drawn_on(&first) && first.len() == again.len() && worst <= Some(1),
            "{look}: {worst:?}"
        );
    }
}

#[test]
fn it_shows_the_latest_rows_in_any_frame_of_a_clip_or_a_loop() {
    let sandbox = Sandbox::new();
    // The last time is 0.7, rounded up. A row with no place is no particle.
    let table = "Run 7\nTime;X;Y\n0,15;1;2\n0,15;3;4\n0,15;;\n\n0,31;9;9\n0,32;9;9\n0,33;5,5;6\n0,7004;7;8\n";
    sandbox.write("points.csv", table);
    sandbox.write("s.toml", format!("{CLIP}{DATA}"));
    let expected = |frame| match frame {
        0..2 => vec![],
        2..4 => vec![(frame, 1.0, 2.0), (frame, 3.0, 4.0)],
        4..7 => vec![(frame, 5.5, 6.0)],
        _ => vec![(frame, 7.0, 8.0)],
    };
    let whole = |frames| Vec::from_iter((0..frames).flat_map(expected));
    assert_eq!(places(&sandbox.trace(&["s.toml"])), whole(10));
    assert_eq!(places(&sandbox.trace(&["s.toml", "--duration", "auto"])), whole(8));
    for frame in 0..10 {
        assert_eq!(
            places(&sandbox.trace_or_none(&["s.toml", "--frame", &frame.to_string()])),
            expected(frame)
        );
    }
    let looped =
        places(&sandbox.trace(&["s.toml", "--set", "seamless=true", "--set", "prewarm=0.5"]));
    let turned = (0..10).flat_map(|frame| {
        expected((frame + 5) % 10).into_iter().map(move |(_, x, y)| (frame, x, y))
    });
    assert_eq!(looped, Vec::from_iter(turned));
}

#[test]
fn formulas_read_any_column_and_draws_follow_the_id() {
    let sandbox = Sandbox::new();
    let row = |frame: u32, id: u32| format!("{frame},p{id},{},0,{}\n", id % 7, id * 2);
    let rows = (0..5000).map(|id| row(0, id)).chain((0..5000).rev().map(|id| row(3, id)));
    sandbox.write("points.csv", format!("frame,id,x,y,my mass\n{}", String::from_iter(rows)));
    let keys =
        "fps = 30\nposition = \"=[data.x * 2, data['my mass']]\"\ndraw.size = { min = 1, max = 9 }";
    sandbox.write("s.toml", format!("{CLIP}{DATA}{keys}"));
    let rows = sandbox.trace(&["s.toml", "--frames", "0..2"]);
    let (first, second) = rows.split_at(5000);
    for (id, (a, b)) in first.iter().zip(second.iter().rev()).enumerate() {
        assert_eq!([a.x, a.y], [(id % 7 * 2) as f64, (id * 2) as f64]);
        assert_eq!((a.id, a.y, a.size), (b.id, b.y, b.size));
    }
    assert_ne!(first[0].size, first[1].size);
}

#[test]
fn mistakes_name_the_file_the_place_and_the_fix() {
    let sandbox = Sandbox::new();
    let (plain, late) =
        ("time,x,y\n0,1,2\n", format!("time,x,y\n{}0.5,oops,1\n", "0,1,1\n".repeat(20_001)));
    let signal = "[signal.s]\nfile = 'points.csv'\n[[layer]]\nname = 'a'\n";
    let cases = [
        ("time,x\n0,1\n", DATA.into(), "needs a header that names `time`, `x`, `y`"),
        ("frame,x,y\n0,1,2\n", DATA.into(), "has no `time` column; give `fps` beside `file`"),
        ("time,x,y\n5,1,2\n0,1,2\n", DATA.into(), "points.csv:3: this row is earlier"),
        (
            "time,x,y,r,g,b\n0,1,2,0,128,0\n",
            DATA.into(),
            "points.csv:2:5: `r`, `g`, `b` and `a` run from 0 to 1",
        ),
        ("time,x,y\n0,\"1,234\",2\n", DATA.into(), "points.csv:2:2: `1,234` is ambiguous"),
        (&late, DATA.into(), "points.csv:20003:2:"),
        (plain, format!("{DATA}draw.size = '=data.mass'"), "the table has no column `mass`"),
        (
            plain,
            format!("{DATA}gravity = [0, 9]"),
            "`gravity` has no effect on particles from a table",
        ),
        (plain, format!("{DATA}[[layer]]\nname = 'b'\nemit.from = 'a'"), "has no births or deaths"),
        (plain, format!("{signal}draw.size = '=data.x'"), "only in a layer of type = \"data\""),
        (plain, format!("{signal}draw.size = '=signal.t.x'"), "there is no signal `t`"),
        ("time,x\n0,loud\n", format!("{signal}draw.size = '=signal.s.x'"), "points.csv:2:2:"),
    ];
    for (table, keys, expected) in cases {
        sandbox.write("points.csv", table);
        sandbox.write("s.toml", format!("{CLIP}{keys}"));
        let message = sandbox.fails(&["trace", "s.toml", "--frame", "6"]);
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn an_id_is_its_number_however_it_is_written() {
    let sandbox = Sandbox::new();
    sandbox.write("points.csv", "time,id,x,y\n0,7,1,1\n0.1,7.0,2,2\n0.2,7e0,3,3\n");
    sandbox.write("s.toml", format!("{CLIP}{DATA}draw.size = '=index'"));
    assert!(sandbox.trace(&["s.toml"]).iter().all(|row| (row.id, row.size) == (7, 7.0)));
    sandbox.write("points.csv", "time,x,y\n100,1,1\n");
    assert!(sandbox.ok(&["check", "s.toml"]).stderr.contains("unless `prewarm` brings the clip"));
}
