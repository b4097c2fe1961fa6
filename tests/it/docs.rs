//! The manual works: its scenes load, its commands run, and its links lead somewhere.
//!
//! `sh` blocks are run, page by page. `bash` blocks need another program or a person, and are not.

use crate::support::{Sandbox, repository};
use std::{fs, path::PathBuf};

fn pages() -> Vec<(PathBuf, String)> {
    let docs = fs::read_dir(repository("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    let read =
        |path| (PathBuf::clone(&path), fs::read_to_string(&path).unwrap().replace("\r\n", "\n"));
    pages.chain([repository("README.md")]).map(read).collect()
}

/// A folder with the files that the manual's examples take for granted.
fn users_folder() -> Sandbox {
    let sandbox = Sandbox::new();
    let copies = [
        ("tests/effects/sparks.pex", "fire.pex"),
        ("tests/effects/pop.json", "flame.json"),
        ("tests/effects/whirl.plist", "effects/whirl.plist"),
        ("scenes/sprites/ember.png", "particle.png"),
        ("scenes/sprites/ember.png", "Fire.png"),
        ("tests/fonts/faces.ttc", "fonts.ttc"),
        ("scenes/drizzle.toml", "scenes/drizzle.toml"),
    ];
    for (from, to) in copies {
        sandbox.write(to, fs::read(repository(from)).unwrap());
    }
    sandbox.write("song.csv", "time,loudness\n0,1\n");
    for name in ["old.gif", "new.gif"] {
        sandbox.ok(&["render", "drizzle", "--frames", "..2", "-o", name]);
    }
    sandbox
}

/// The program's arguments in a line of shell, if it runs the program.
fn arguments(sandbox: &Sandbox, line: &str) -> Option<Vec<String>> {
    let rest = line.strip_prefix("sparkreel ").or(line.strip_prefix("cargo run --release -- "))?;
    let words = shlex::split(rest).unwrap().into_iter().take_while(|word| word != ">");
    let expand = |word: String| match word.split_once("/*") {
        Some((folder, _)) => {
            sandbox.list(folder).iter().map(|name| format!("{folder}/{name}")).collect()
        }
        None => vec![word],
    };
    Some(words.flat_map(expand).collect())
}

#[test]
fn the_manuals_scenes_load_and_its_commands_succeed() {
    let (mut scenes, mut commands) = (0, 0);
    for (_, page) in pages() {
        let sandbox = users_folder();
        for (language, body) in
            page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
        {
            if language == "toml" {
                // A first line such as "# sparks.toml" names the file for the commands that follow.
                let name = body.lines().next().and_then(|line| line.strip_prefix("# "));
                let name = name.filter(|name| name.ends_with(".toml")).unwrap_or("example.toml");
                sandbox.write(name, body);
                sandbox.ok(&["check", name]);
                scenes += 1;
            }
            if let Some((name, rows)) = body
                .strip_prefix("# ")
                .and_then(|rest| rest.split_once('\n'))
                .filter(|_| language == "csv")
            {
                sandbox.write(name, rows);
            }
            for args in body
                .lines()
                .filter(|_| language == "sh")
                .filter_map(|line| arguments(&sandbox, line))
            {
                sandbox.ok(&args.iter().map(String::as_str).collect::<Vec<_>>());
                commands += 1;
            }
        }
    }
    assert!(scenes >= 2 && commands >= 20, "{scenes} scenes and {commands} commands");
}

#[test]
fn every_link_in_the_manual_leads_to_a_file_and_its_heading() {
    let anchor_of = |line: &str| {
        let title = line.strip_prefix('#')?.trim_start_matches('#').trim().to_lowercase();
        let is_kept = |c: &char| c.is_alphanumeric() || "_- ".contains(*c);
        Some(title.chars().filter(is_kept).collect::<String>().replace(' ', "-"))
    };
    let mut links = 0;
    for (path, page) in pages() {
        for link in page.split("](").skip(1).map(|rest| rest.split(')').next().unwrap()) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_heading = || {
                let text = fs::read_to_string(&target).unwrap();
                text.lines().filter_map(anchor_of).any(|found| found == anchor)
            };
            let leads = target.exists() && (anchor.is_empty() || has_heading());
            assert!(leads || link.starts_with("https://"), "{}: {link}", path.display());
            links += 1;
        }
    }
    assert!(links >= 20, "{links} links");
}

#[test]
fn explain_gives_the_help_of_the_reference_however_a_key_is_spelt() {
    let sandbox = Sandbox::new();
    let page = fs::read_to_string(repository("docs/scene-keys.md")).unwrap();
    let row = page.lines().find(|line| line.starts_with("| `tick_rate`")).unwrap();
    let help = sandbox.ok(&["explain", "tick_rate"]).text();
    assert!(row.split('|').all(|cell| help.contains(cell.trim().trim_matches('`'))), "{help}");
    let cases = [
        ("layer.spark.draw.size", "layer.draw.size\n"),
        ("layer.size.draw.size", "layer.draw.size\n"),
        ("draw.size", "layer.draw.size\n"),
        ("layer.0.force.1.grip", "layer.force.grip (wind"),
        ("gas.blast.cells", "gas.NAME.cells\n"),
        ("layer.spark", "layer\n"),
        ("bloom", "post.bloom\n"),
    ];
    for (key, start) in cases {
        let help = sandbox.ok(&["explain", key]).text();
        assert!(help.starts_with(start), "{key}: {help}");
    }
    assert!(sandbox.ok(&["explain", "bloom"]).text().contains("post.bloom = {"));
    assert!(sandbox.fails(&["explain", "draw.colour"]).contains("did you mean `color`?"));
    assert!(sandbox.fails(&["explain", "camera.speed"]).contains("`speed` alone shows where"));
}
