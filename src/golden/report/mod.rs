//! A run's verdicts for people (HTML) and for CI (JUnit XML and JSON).

mod html;

pub use html::html;

use super::verdict::Run;

pub fn json(run: &Run) -> String {
    let report = serde_json::json!({
        "ok": run.exit_code() == 0,
        "passed": run.count(0),
        "failed": run.count(1),
        "errors": run.count(2),
        "results": run.verdicts,
        "orphans": run.orphans,
    });
    report.to_string()
}

pub fn junit(run: &Run) -> String {
    let (tests, failures, errors) = (run.verdicts.len(), run.count(1), run.count(2));
    let totals =
        format!(r#"name="sparkreel" tests="{tests}" failures="{failures}" errors="{errors}""#);
    let mut xml = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {totals}>\n  <testsuite {totals}>\n"
    );
    for verdict in &run.verdicts {
        let (summary, text) = (escape(&verdict.summary()), escape(&verdict.messages.join("\n")));
        let body = match verdict.status.exit_code() {
            0 if text.is_empty() => String::new(),
            0 => format!("<system-out>{text}</system-out>"),
            1 => format!("<failure message=\"{summary}\">{text}</failure>"),
            _ => format!("<error message=\"{summary}\">{text}</error>"),
        };
        let name = escape(&verdict.name);
        xml +=
            &format!("    <testcase classname=\"sparkreel\" name=\"{name}\">{body}</testcase>\n");
    }
    if !run.orphans.is_empty() {
        let orphans = escape(&run.orphans.join(", "));
        xml += &format!("    <system-err>goldens with no scene: {orphans}</system-err>\n");
    }
    xml + "  </testsuite>\n</testsuites>\n"
}

/// Text for an element or a quoted attribute, of HTML or XML.
fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '"' => escaped += "&quot;",
            '\n' | '\t' => escaped.push(c),
            // XML has no way to write these.
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => escaped.push(char::REPLACEMENT_CHARACTER),
            _ => escaped.push(c),
        }
    }
    escaped
}
