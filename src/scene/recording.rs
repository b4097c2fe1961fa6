//! Recordings of a pointer (`time,x,y`) or of keys (`time,key,down`), from CSV or JSON.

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
        table::{DecimalMark, Header, Origin, RowPosition, Table},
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
    fn find(header: &Header) -> Option<(Self, [usize; 3])> {
        [Self::Pointer, Self::Keys].into_iter().find_map(|columns| {
            let [a, b, c] = columns.names().map(|name| header.column(name));
            Some((columns, [a?, b?, c?]))
        })
    }
}

/// The three wanted cells of a row, and where it is.
struct Row<P> {
    at: P,
    cells: [String; 3],
}

/// Where something is wrong, and what.
struct Fault<P>(P, String);

const NO_HEADER: &str =
    "a recording needs the columns time,x,y or time,key,down, named in a header";

impl Recording {
    pub fn parse(bytes: &[u8], path: &Path) -> Result<Self> {
        let text = files::decode_text(bytes, path)?;
        if text.trim_start().starts_with(['[', '{']) {
            let recording = json_rows(&text).and_then(|(columns, rows)| Self::of(columns, &rows));
            return recording.map_err(|Fault(offset, message)| {
                let (line, _) = line_and_column(&text, offset);
                Error::input(format!("{}:{line}: {message}", path.display()))
            });
        }
        let origin = Origin::memory(text.into_bytes(), path)?;
        let mut table = Table::open(origin, NO_HEADER, |header| Columns::find(header).is_some())?;
        let (columns, rows) = csv_rows(&mut table)?;
        Self::of(columns, &rows).map_err(|Fault(row, message)| table.error_at(row, message))
    }

    fn of<P: Copy>(columns: Columns, rows: &[Row<P>]) -> Result<Self, Fault<P>> {
        match columns {
            Columns::Pointer => pointer(rows),
            Columns::Keys => keys(rows),
        }
    }

    /// One spelling for each key, so that a browser's `ArrowLeft` is a scene's `left`.
    pub(super) fn key_name(written: &str) -> String {
        let name = written.trim().to_lowercase();
        name.strip_prefix("arrow").filter(|rest| !rest.is_empty()).map_or(name.clone(), Into::into)
    }
}

fn csv_rows(table: &mut Table) -> Result<(Columns, Vec<Row<RowPosition>>)> {
    let (columns, indices) = Columns::find(table.header()).expect("it is a header for having them");
    let mut rows = Vec::new();
    while table.advance()? {
        let [a, b, c] = indices.map(|column| table.text(column).map(String::from));
        rows.push(Row { at: table.position(), cells: [a?, b?, c?] });
    }
    Ok((columns, rows))
}

/// Each row is placed by the byte at which it begins.
fn json_rows(text: &str) -> Result<(Columns, Vec<Row<usize>>), Fault<usize>> {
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
            _ => Columns::find(&Header::new(item.entries().iter().map(|entry| &*entry.key))).map(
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
fn numbers<P: Copy>(
    rows: &[Row<P>],
    column: usize,
    name: &str,
    least: f64,
    most: f64,
) -> Result<Vec<f64>, Fault<P>> {
    let mut mark = DecimalMark::Unknown;
    let read = |row: &Row<P>| {
        let number = mark.read(row.cells[column].as_bytes(), name, least..=most);
        number.map_err(|message| Fault(row.at, message))
    };
    rows.iter().map(read).collect()
}

fn times<P: Copy>(rows: &[Row<P>]) -> Result<Vec<f64>, Fault<P>> {
    numbers(rows, 0, "time", 0.0, limits::SECONDS)
}

fn pointer<P: Copy>(rows: &[Row<P>]) -> Result<Recording, Fault<P>> {
    let axis = |column, name| numbers(rows, column, name, -limits::NUMBER, limits::NUMBER);
    let places =
        axis(1, "x")?.into_iter().zip(axis(2, "y")?).map(|(x, y)| vec3(x as f32, y as f32, 0.0));
    let mut moves: Vec<_> = times(rows)?.into_iter().zip(places).collect();
    moves.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(Recording::Pointer(moves))
}

fn keys<P: Copy>(rows: &[Row<P>]) -> Result<Recording, Fault<P>> {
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
