//! Recordings of a pointer (`time,x,y`) or of keys (`time,key,down`), from CSV or JSON.
//!
//! What release 1 opened must open with the same values, so the CSV is not read as a
//! [`Table`](crate::base::table::Table): that refuses more, and tells a header from a title otherwise.

use super::{
    document::{Data, Node, Place},
    source::line_and_column,
    track::Presses,
};
use crate::{
    Error, Result,
    base::{
        files, limits,
        math::{Vec3, vec3},
        table::DecimalMark,
        time::Time,
    },
};
use std::{collections::BTreeMap, ops::Range, path::Path};

#[derive(Clone, Debug)]
pub enum Recording {
    /// Seconds and positions, in order of time.
    Pointer(Vec<(f64, Vec3)>),
    Keys(BTreeMap<String, Presses>),
}

#[derive(Clone, Copy, PartialEq)]
enum Columns {
    Pointer,
    Keys,
}

impl Columns {
    fn names(self) -> [&'static str; 3] {
        match self {
            Self::Pointer => ["time", "x", "y"],
            Self::Keys => ["time", "key", "down"],
        }
    }

    /// Which columns a header has, and where, in any order and case.
    fn find<'a>(header: impl Iterator<Item = &'a str>) -> Option<(Self, [usize; 3])> {
        let header: Vec<String> = header.map(|name| name.trim().to_lowercase()).collect();
        [Self::Pointer, Self::Keys].into_iter().find_map(|columns| {
            let [a, b, c] = columns.names().map(|name| header.iter().position(|cell| cell == name));
            Some((columns, [a?, b?, c?]))
        })
    }
}

/// The three wanted cells of a row, and the byte at which it begins.
struct Row {
    at: usize,
    cells: [String; 3],
}

/// At which byte something is wrong, and what.
struct Fault(usize, String);

const NO_HEADER: &str =
    "a recording needs the columns time,x,y or time,key,down, named in a header";

impl Recording {
    pub fn parse(bytes: &[u8], path: &Path) -> Result<Self> {
        let text = files::decode_text(bytes, path)?;
        let is_json = text.trim_start().starts_with(['[', '{']);
        let rows = if is_json { json_rows(&text) } else { csv_rows(&text) };
        let recording = rows.and_then(|(columns, rows)| match columns {
            Columns::Pointer => pointer(&rows),
            Columns::Keys => keys(&rows),
        });
        recording.map_err(|Fault(at, message)| {
            // A CSV row is placed at the line break before it.
            let breaks = text.get(at..).map_or(0, |rest| rest.len() - rest.trim_start().len());
            let (line, _) = line_and_column(&text, at + breaks);
            Error::input(format!("{}:{line}: {message}", path.display()))
        })
    }

    /// One spelling for each key, so that a browser's `ArrowLeft` is a scene's `left`.
    pub(super) fn key_name(written: &str) -> String {
        let name = written.trim().to_lowercase();
        name.strip_prefix("arrow").filter(|rest| !rest.is_empty()).map_or(name.clone(), Into::into)
    }
}

fn csv_rows(text: &str) -> Result<(Columns, Vec<Row>), Fault> {
    for delimiter in *b",;\t|" {
        let mut reader = csv::ReaderBuilder::new();
        reader.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
        let mut records = reader.from_reader(text.as_bytes()).into_records().map_while(Result::ok);
        // Whatever stands above the header is a title.
        let header = records.find_map(|record| Some((Columns::find(record.iter())?, record.len())));
        let Some(((columns, indices), width)) = header else { continue };
        let filled = records.filter(|record| record.iter().any(|cell| !cell.is_empty()));
        // The space tells a comment from a spreadsheet's error, such as #DIV/0!.
        let rows = filled.filter(|record| !record[0].starts_with("# ")).map(|record| {
            let at = record.position().map_or(0, |position| position.byte() as usize);
            if record.iter().skip(width).any(|cell| !cell.is_empty()) {
                let fix = "with decimal commas, separate the columns with semicolons";
                return Err(Fault(at, format!("this row has more cells than the header; {fix}")));
            }
            Ok(Row { at, cells: indices.map(|index| record.get(index).unwrap_or_default().into()) })
        });
        return Ok((columns, rows.collect::<Result<_, _>>()?));
    }
    Err(Fault(0, NO_HEADER.into()))
}

fn json_rows(text: &str) -> Result<(Columns, Vec<Row>), Fault> {
    let offset = |at| if let Place::Text { start, .. } = at { start } else { 0 };
    let root =
        Node::parse_json(text).map_err(|mistake| Fault(offset(mistake.at), mistake.message))?;
    let Data::List(items) = &root.data else {
        return Err(Fault(
            0,
            r#"a JSON recording is a list of rows like {"time": 0, "x": 20, "y": 20}"#.into(),
        ));
    };
    let mut kind = None;
    let rows = items.iter().map(|item| {
        let cells = match item.items() {
            [a, b, c] => Some((
                if b.number().is_some() { Columns::Pointer } else { Columns::Keys },
                [a, b, c],
            )),
            _ => Columns::find(item.entries().iter().map(|entry| &*entry.key)).map(
                |(columns, indices)| (columns, indices.map(|index| &item.entries()[index].node)),
            ),
        };
        let Some((_, cells)) =
            cells.filter(|(columns, _)| *kind.get_or_insert(*columns) == *columns)
        else {
            return Err(Fault(
                offset(item.at),
                "every row needs time, x and y, or else time, key and down".into(),
            ));
        };
        let cells = cells.map(|cell| match &cell.data {
            Data::Bool(value) => value.to_string(),
            Data::Text(text) => text.clone(),
            _ => cell.number().map_or(String::new(), |number| number.to_string()),
        });
        Ok(Row { at: offset(item.at), cells })
    });
    let rows = rows.collect::<Result<_, _>>()?;
    Ok((kind.unwrap_or(Columns::Pointer), rows))
}

/// The numbers of one column.
fn numbers(
    rows: &[Row],
    column: usize,
    name: &str,
    least: f64,
    most: f64,
) -> Result<Vec<f64>, Fault> {
    let mut mark = DecimalMark::Unknown;
    let read = |row: &Row| {
        let number = mark.read(row.cells[column].as_bytes(), name, least..=most);
        number.map_err(|message| Fault(row.at, message))
    };
    rows.iter().map(read).collect()
}

fn times(rows: &[Row]) -> Result<Vec<f64>, Fault> {
    numbers(rows, 0, "time", 0.0, limits::SECONDS)
}

fn pointer(rows: &[Row]) -> Result<Recording, Fault> {
    let axis = |column, name| numbers(rows, column, name, -limits::NUMBER, limits::NUMBER);
    let places =
        axis(1, "x")?.into_iter().zip(axis(2, "y")?).map(|(x, y)| vec3(x as f32, y as f32, 0.0));
    let mut moves: Vec<_> = times(rows)?.into_iter().zip(places).collect();
    moves.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(Recording::Pointer(moves))
}

fn keys(rows: &[Row]) -> Result<Recording, Fault> {
    let mut events: Vec<_> = times(rows)?.into_iter().map(Time::from_seconds).zip(rows).collect();
    events.sort_by_key(|(time, _)| *time);
    let mut keys: BTreeMap<String, Vec<Range<Time>>> = BTreeMap::new();
    for (time, Row { at, cells: [_, key, down] }) in events {
        if key.is_empty() {
            return Err(Fault(*at, "this row names no key".into()));
        }
        let presses = keys.entry(Recording::key_name(key)).or_default();
        let held = presses.last_mut().filter(|press| press.end == Time::NEVER);
        match (down.to_lowercase().as_str(), held) {
            ("1" | "1.0" | "true" | "yes" | "down", None) => presses.push(time..Time::NEVER),
            ("0" | "0.0" | "false" | "no" | "up", Some(press)) => press.end = time,
            // A held key repeats, and a recording may begin with a release.
            ("1" | "1.0" | "true" | "yes" | "down" | "0" | "0.0" | "false" | "no" | "up", _) => {}
            _ => {
                return Err(Fault(
                    *at,
                    format!("`down` must be 1 or 0, or true or false, not `{down}`"),
                ));
            }
        }
    }
    Ok(Recording::Keys(
        keys.into_iter().map(|(key, presses)| (key, Presses(presses.into()))).collect(),
    ))
}
