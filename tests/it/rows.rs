//! `render --each` and `--vary`, and `trace` with many seeds.

use crate::{outputs_support::picture, support::Sandbox};
use serde_json::Value;

const CARD: &str = "canvas = [40, 12]\nfps = 10\nduration = 0.2\n\
    [params]\nname = 'nobody'\nsize = 8\ntint = '#fff'\n\
    [[layer]]\nname = 'title'\ntype = 'single'\n\
    draw = { shape = 'text', text = '{name}', size = '=size', color = '=tint' }\n\
    [[layer]]\nname = 'dust'\nemit.burst = 3\nspeed = 50\ndraw.size = 2\n";

fn card(rows: impl AsRef<[u8]>) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("card.toml", CARD);
    sandbox.write("rows.csv", rows);
    sandbox
}

fn each(rest: &str) -> Vec<&str> {
    "render card.toml --each rows.csv".split(' ').chain(rest.split(' ')).collect()
}

/// Frame 1 with these overrides.
fn alone(sandbox: &Sandbox, changes: &[&str]) -> Vec<u8> {
    let mut args = vec!["render", "card.toml", "--frame", "1", "-o", "alone.png"];
    args.extend(changes.iter().flat_map(|change| ["--set", change]));
    sandbox.ok(&args);
    sandbox.read("alone.png")
}

fn lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn each_row_gives_what_its_overrides_give_however_the_table_was_saved() {
    let saved = [
        "name,size,layer.dust.draw.color,seamless\nZoë,9.5,red,false\n007,,#0f0,\n=1+1,7,,false\n",
        "\u{feff}Guests;;\r\n\r\nName ; Size;layer.dust.draw.color;seamless;\r\nZoë;9,5;red;FALSE\r\n;;\r\n\
         007;;#0f0\r\n=1+1; 7 ;;False\r\n",
    ];
    for rows in saved {
        let sandbox = card(rows);
        assert_eq!(sandbox.ok(&each("--frame 1 -o out/{row}_{row.name}.png")).stderr, "");
        assert_eq!(sandbox.list("out"), ["1_Zoë.png", "2_007.png", "3_=1+1.png"]);
        let wanted = [
            ("1_Zoë", &["params.name=Zoë", "params.size=9.5", "layer.dust.draw.color=red"][..]),
            ("2_007", &["params.name=007", "layer.dust.draw.color=#0f0"]),
            ("3_=1+1", &["layer.title.draw.text==1+1", "params.size=7"]),
        ];
        for (file, changes) in wanted {
            assert!(sandbox.read(&format!("out/{file}.png")) == alone(&sandbox, changes), "{file}");
        }
    }
}

#[test]
fn a_column_names_the_output_as_a_parameter_would_be_spelled() {
    let sandbox = card("Name;Ticket No\nHello, size, and welcome;A7\nBo;B2\n");
    assert_eq!(sandbox.ok(&each("--frame 1 -o out/{row.ticket_no}.png")).stderr, "");
    assert_eq!(sandbox.list("out"), ["A7.png", "B2.png"]);
}

#[test]
fn a_cell_stays_text() {
    let sandbox = card("name\n../../up\n/etc/x\n-y\n%d\n{seed}\n# 1\nЖанна\n");
    sandbox.ok(&each("--frame 1 -o a/b/{row.name}.png"));
    let names = ["# 1", "_._.._up", "_d", "_etc_x", "_y", "{seed}", "Жанна"];
    assert_eq!(sandbox.list("a/b"), names.map(|name| format!("{name}.png")));
    assert_eq!(sandbox.list(""), ["a", "card.toml", "rows.csv"]);

    sandbox.write("rows.csv", "layer.title.draw.text,tint\n\"\"\"hi\"\"\",\n,red\n");
    sandbox.ok(&each("--frame 1 -o {row}.png"));
    assert!(sandbox.read("1.png") == alone(&sandbox, &["params.name=\"hi\""]));
    assert!(sandbox.read("2.png") == alone(&sandbox, &["params.tint=transparent"]));
}

#[test]
fn two_rows_never_write_one_file_and_no_row_writes_the_table() {
    let sandbox = card("name\na/b\n\nc\na:b\n");
    let said = sandbox.fails(&each("-o {row.name}.gif"));
    assert!(said.contains("rows.csv:2 and rows.csv:5 would both write a_b.gif"), "{said}");
    assert!(sandbox.fails(&each("-q")).contains("put {row} in OUT"));
    assert!(sandbox.fails(&each("-o {row.nmae}.gif")).contains("did you mean `name`"));
    sandbox.write("1.gif", "name\na\n");
    let said = sandbox.fails(&["render", "card.toml", "--each", "1.gif", "-o", "{row}.gif"]);
    assert!(said.contains("is an input"), "{said}");
    assert_eq!(sandbox.list(""), ["1.gif", "card.toml", "rows.csv"]);
}

#[test]
fn a_table_that_cannot_be_used_says_why() {
    for (rows, wanted) in [
        ("who,age\na,1\n", "its parameters are: name, size, tint"),
        ("name\n", "no rows"),
        ("name,Name\na,b\n", "two columns set `params.name`"),
        ("name,size\na,\"1,200\"\n", "rows.csv:2:2: `1,200` is ambiguous"),
    ] {
        let said = card(rows).fails(&each("-o {row}.gif"));
        assert!(said.contains(wanted), "{said}");
    }
    let said = card("name,sise,file\na,1,b\n").ok(&each("-o {row.file}.gif")).stderr;
    assert!(said.contains("`sise`") && said.contains("mean `size`") && !said.contains("`file`"));
}

#[test]
fn a_bad_row_is_placed_and_the_others_are_rendered_with_each_seed() {
    let sandbox = card("name,size\na,8\n\nb,big\nc,9\n");
    let ran = sandbox.run(&each("--frame 1 --seed 4..6 --json -o out/{row}_{seed}.png"));
    assert!(ran.code == 2 && ran.stderr.contains("rows.csv:4: card.toml"), "{}", ran.stderr);
    let said = lines(&ran.text())
        .into_iter()
        .map(|it| format!("{} {} {}", it["row"], it["seed"], it["ok"]));
    assert_eq!(
        Vec::from_iter(said),
        ["2 null false", "1 4 true", "1 5 true", "3 4 true", "3 5 true"]
    );
    let wanted = alone(&sandbox, &["params.name=c", "params.size=9", "seed=5"]);
    assert!(sandbox.read("out/3_5.png") == wanted && sandbox.read("out/3_4.png") != wanted);
}

#[test]
fn a_mistake_of_the_scene_itself_is_told_once() {
    let sandbox = card("name\na\nb\n");
    let said = sandbox.fails(&each("-o {row}.gif --set fsp=3"));
    assert!(said.starts_with("error: card.toml") && said.lines().count() == 1, "{said}");
}

#[test]
fn resuming_draws_only_the_rows_that_changed_or_are_not_whole() {
    let sandbox = card("name\na\nb\nc\nd\n");
    let drawn = |out: &str| {
        let ran = sandbox.ok(&each(&format!("--resume --json -o {out}")));
        Vec::from_iter(lines(&ran.text()).iter().map(|line| line["frames"].as_u64().unwrap()))
    };
    assert_eq!([drawn("{row}.gif"), drawn("{row}.gif")], [[2; 4], [0; 4]]);
    assert_eq!([drawn("f{row}/"), drawn("f{row}/")], [[2; 4], [0; 4]]);
    let passes = "{row}{pass}.apng --pass id";
    assert_eq!([drawn(passes), drawn(passes)], [[2; 4], [0; 4]]);
    let whole = sandbox.read("3.gif");
    sandbox.write("3.gif", &whole[..30]);
    std::fs::remove_file(sandbox.path("4.gif")).unwrap();
    sandbox.write("rows.csv", "name\na\nB\nc\nd\n");
    assert_eq!(drawn("{row}.gif"), [0, 2, 2, 2]);
    assert!(sandbox.read("3.gif") == whole);
    assert!(sandbox.fails(&each("--resume -o f{row}/")).contains("cannot resume: f2"));
}

#[test]
fn varied_values_are_rows() {
    let sandbox = card("");
    let line =
        "render card.toml --vary params.size=6..9:2 --vary seed=3 --frame 1 -o o/{row.size}.png";
    sandbox.ok(&Vec::from_iter(line.split(' ')));
    assert_eq!(sandbox.list("o"), ["6.png", "8.png"]);
    assert!(sandbox.read("o/6.png") == alone(&sandbox, &["params.size=6", "seed=3"]));
}

#[test]
fn the_name_of_a_trace_tells_its_format() {
    let sandbox = card("");
    let [csv, json] = [&["trace", "card.toml"][..], &["trace", "card.toml", "--json"]]
        .map(|args| sandbox.ok(args).stdout);
    for (name, wanted) in [("a.jsonl", &json), ("b.JSON", &json), ("c.csv", &csv), ("d", &csv)] {
        sandbox.ok(&["trace", "card.toml", "-o", name]);
        assert_eq!(&sandbox.read(name), wanted, "{name}");
    }
    assert!(sandbox.fails(&["trace", "card.toml", "--json", "-o", "e.csv"]).contains(".jsonl"));
}

#[test]
fn the_traces_of_many_seeds_line_up_with_their_id_masks() {
    let sandbox = Sandbox::new();
    let scene = "canvas = [24, 24]\nfps = 5\nduration = 0.6\ncamera = { yaw = 30, zoom = 1.2 }\n\
        [[layer]]\nname = 'a'\nemit.burst = 3\nlife = 9\narea = { shape = 'rect', size = [9, 9] }\nspeed = 6\ndraw.size = 3";
    sandbox.write("s.toml", scene);
    let run = |line: &str| sandbox.ok(&Vec::from_iter(line.split(' '))).text();
    run("render s.toml --seed 0..4 --scale 2 --pass id -o {seed}/%d.png");
    run("trace s.toml --seed 0..4 --scale 2 --screen -o {seed}/{name}.csv");
    let all = run("trace s.toml --seed 0..4 --scale 2 --screen");
    let mut joined = Vec::new();
    for seed in 0..4 {
        let own = String::from_utf8(sandbox.read(&format!("{seed}/s.csv"))).unwrap();
        assert_eq!(own, run(&format!("trace s.toml --seed {seed} --scale 2 --screen")));
        joined.extend(own.lines().skip(1).map(|row| format!("{row},{seed}")));
        let numbers =
            |row: &str| Vec::from_iter(row.split(',').skip(18).map(|n| n.parse::<f64>().unwrap()));
        let places: Vec<_> = own.lines().skip(1).map(numbers).collect();
        for (frame, places) in places.chunks(3).enumerate() {
            let mask = picture(&sandbox, &format!("{seed}/{frame}.png"));
            assert!(places.iter().all(|at| mask[(at[0] as u32, at[1] as u32)][2] > 0));
            for (x, y, pixel) in mask.enumerate_pixels().filter(|(.., pixel)| pixel[2] > 0) {
                let at = &places[usize::from(pixel[2]) - 1];
                let [dx, dy] = [f64::from(x) + 0.5 - at[0], f64::from(y) + 0.5 - at[1]];
                assert!((dx * dx + dy * dy).sqrt() < at[2] / 2.0 + 0.2, "{seed} {frame} {x} {y}");
            }
        }
    }
    assert!(all.lines().next().unwrap().ends_with("screen_size,seed") && joined.len() == 36);
    assert_eq!(Vec::from_iter(all.lines().skip(1)), joined);
    assert_eq!(lines(&run("trace s.toml --seed 7..9 --json")).last().unwrap()["seed"], 8);
    assert!(sandbox.fails(&["trace", "s.toml", "-o", "s.toml"]).contains("is an input"));
}
