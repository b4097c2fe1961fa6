//! One self-contained page. It shows every picture without its script, which adds the viewer.

use super::escape;
use crate::golden::{
    compare::{FORGIVEN, heat},
    verdict::{Exhibit, Run, Verdict},
};
use base64::prelude::{BASE64_STANDARD, Engine};

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");
const POLICY: &str =
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

pub fn html(run: &Run) -> String {
    let with_code = |code| run.verdicts.iter().filter(move |it| it.status.exit_code() == code);
    let sections: String = (0..=2).rev().flat_map(with_code).map(section).collect();
    let orphans = run
        .orphans
        .iter()
        .map(|folder| format!("<p class=\"orphan\">{} has no scene.</p>\n", escape(folder)));
    let (summary, orphans) = (run.summary(), orphans.collect::<String>());
    format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>sparkreel: {summary}</title>
<style>{STYLE}</style>
<h1>sparkreel <span>{summary}</span></h1>
{orphans}{sections}<script>{SCRIPT}</script>
</html>
"#
    )
}

fn section(verdict: &Verdict) -> String {
    let messages: String =
        verdict.messages.iter().map(|text| format!("<li>{}</li>", escape(text))).collect();
    let exhibits: String =
        verdict.exhibits.iter().map(|it| exhibit(it, verdict.worst() == Some(it.frame))).collect();
    format!(
        "<section class=\"exit-{}\">\n<h2><b>{}</b> {} <span>{}</span></h2>\n<ul>{messages}</ul>\n{exhibits}</section>\n",
        verdict.status.exit_code(),
        verdict.status.word(),
        escape(&verdict.name),
        escape(&verdict.summary()),
    )
}

/// What the colours of a diff picture mean.
fn legend() -> String {
    let swatch = |color: [u8; 4], text: &str| {
        format!(
            "<span><i style=\"background:#{:08x}\"></i>{text}</span>",
            u32::from_be_bytes(color)
        )
    };
    let levels: String =
        [1, 16, 64, 128, 255].map(|gap| swatch(heat(gap), &gap.to_string())).concat();
    let (same, forgiven) =
        (swatch([60, 60, 60, 255], "the same"), swatch(FORGIVEN, "within the tolerance"));
    format!(
        "<div class=\"legend\">In the diff: {same}{forgiven}<span>off by, of 255:</span>{levels}</div>\n"
    )
}

fn exhibit(exhibit: &Exhibit, is_worst: bool) -> String {
    let figure = |(role, png): (&str, &[u8])| {
        let png = BASE64_STANDARD.encode(png);
        format!(
            "<figure class=\"{role}\"><figcaption>{role}</figcaption><div class=\"pane\">\
             <div class=\"stage\"><img alt=\"{role}\" src=\"data:image/png;base64,{png}\"></div></div></figure>\n"
        )
    };
    let figures: String = exhibit.pictures().map(figure).collect();
    let (worst, text) = match (&exhibit.difference, &exhibit.expected) {
        (Some(found), _) => {
            (format!(" data-x=\"{}\" data-y=\"{}\"", found.at[0], found.at[1]), found.to_string())
        }
        (None, Some(_)) => (String::new(), "the sizes differ".into()),
        (None, None) => (String::new(), "only a hash of the expected frame is stored".into()),
    };
    let (frame, class) = (exhibit.frame, if is_worst { " class=\"worst\"" } else { "" });
    let legend = exhibit.diff.as_ref().map_or(String::new(), |_| legend());
    format!(
        "<article{class} data-frame=\"{frame}\"{worst}>\n<p>Frame {frame}: {text}</p>\n<div class=\"views\">\n{figures}</div>\n{legend}</article>\n"
    )
}
