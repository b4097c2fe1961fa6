//! The variants of a scene that a run renders: the rows of `--each`, or the values of `--vary`.

use crate::{
    Error, Result,
    base::{
        files, limits,
        table::{Header, Origin, Table},
    },
    cli::{
        run_args::is_stdio,
        sweep::{Axis, Variants},
        template::Cells,
    },
    scene::{Column, ColumnNames, Override, Source},
};
use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Variants")]
pub struct RowArgs {
    /// Render once for each row of a CSV, whose columns are parameters or keys; OUT then takes
    /// {row} and {row.COLUMN}
    #[arg(long, value_name = "CSV")]
    pub each: Option<PathBuf>,
    /// The same with rows that are given here: KEY=A,B,C, or KEY=A..B:STEP with B not included
    #[arg(long, value_name = "KEY=VALUES", conflicts_with = "each")]
    vary: Vec<Axis>,
}

/// One variant.
#[derive(Clone, Debug)]
pub struct Row {
    pub cells: Cells,
    /// What messages call it: its file and line, or its values.
    pub place: String,
    pub overrides: Vec<Override>,
}

/// Where the rows come from.
pub enum Rows {
    Table(Origin),
    Given(Vec<Row>),
}

impl RowArgs {
    pub fn is_given(&self) -> bool {
        self.each.is_some() || !self.vary.is_empty()
    }

    pub fn open(&self) -> Result<Option<Rows>> {
        Ok(Some(match &self.each {
            Some(path) if is_stdio(path) => {
                let label = Path::new("standard input");
                Rows::Table(Origin::memory(files::read_bounded(std::io::stdin(), label)?, label)?)
            }
            Some(path) => Rows::Table(Origin::file(path)?),
            None if self.vary.is_empty() => return Ok(None),
            None => Rows::Given((1..).zip(Variants::new(&self.vary)?.cells).map(given).collect()),
        }))
    }
}

fn given((number, overrides): (usize, Vec<Override>)) -> Row {
    let header = Arc::new(Header::new(overrides.iter().map(|change| change.key.as_str())));
    let texts = overrides.iter().map(|change| change.value.clone()).collect();
    let place = overrides.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
    Row { cells: Cells { number, header, texts }, place, overrides }
}

impl Rows {
    /// The rows as `source` reads them, and notes on the columns that have no effect. `is_named`
    /// says which of a header's columns the names of the outputs use.
    pub fn of(
        &self,
        source: &Source,
        is_named: &dyn Fn(&Header, usize) -> bool,
    ) -> Result<(Vec<Row>, Vec<String>)> {
        let origin = match self {
            Self::Table(origin) => origin,
            Self::Given(rows) => return Ok((rows.clone(), Vec::new())),
        };
        let known = source.column_names()?;
        let is_used = |header: &Header, column: usize| {
            known.find(&header.names()[column]).is_some() || is_named(header, column)
        };
        let is_header = |header: &Header| (0..header.names().len()).any(|at| is_used(header, at));
        let table = Table::open(origin.clone(), &needs(source, &known), is_header)?;
        let header = table.header();
        let idle = (header.names().iter().enumerate())
            .filter(|&(column, name)| !name.is_empty() && !is_used(header, column));
        let notes = idle.map(|(_, name)| {
            let hint = known.meant(name).map(|meant| format!("; did you mean `{meant}`?"));
            let (file, scene, hint) = (origin.path().display(), &source.label, hint.unwrap_or_default());
            format!("{file}: the column `{name}` is no parameter or key of {scene}, and sets nothing{hint}")
        });
        let notes = notes.collect();
        Ok((read(table.without_comments(), &known, origin.path())?, notes))
    }
}

fn needs(source: &Source, known: &ColumnNames) -> String {
    let parameters = match &known.parameters()[..] {
        [] => "it has no [params]".into(),
        names => format!("its parameters are: {}", names.join(", ")),
    };
    format!("no header names a parameter or a key of {}; {parameters}", source.label)
}

fn read(mut table: Table, known: &ColumnNames, path: &Path) -> Result<Vec<Row>> {
    let fail = |why: String| Error::input(format!("{}: {why}", path.display()));
    let header = Arc::new(table.header().clone());
    let columns: Vec<_> = header.names().iter().map(|name| known.find(name)).collect();
    let set: Vec<_> = columns.iter().flatten().collect();
    if let Some(twice) = (0..set.len()).find(|&at| set[..at].contains(&set[at])) {
        return Err(fail(format!("two columns set `{}`; remove one", set[twice].key)));
    }
    let (mut rows, mut positions) = (Vec::new(), Vec::new());
    while table.advance()? {
        if rows.len() == limits::ROWS {
            return Err(table.error(format!("this passes the limit of {} rows", limits::ROWS)));
        }
        let texts =
            (0..columns.len()).map(|at| table.text(at).map(|text| text.replace("\r\n", "\n")));
        let (texts, mut overrides) = (texts.collect::<Result<Vec<_>>>()?, Vec::new());
        for (at, column) in
            columns.iter().enumerate().filter_map(|(at, it)| Some((at, it.as_ref()?)))
        {
            overrides
                .extend(value(&table, at, column, &texts[at])?.map(|value| column.set(&value)));
        }
        let cells = Cells { number: rows.len() + 1, header: header.clone(), texts };
        rows.push(Row { cells, place: String::new(), overrides });
        positions.push(table.position());
    }
    if rows.is_empty() {
        return Err(fail("there are no rows under the header".into()));
    }
    rows.iter_mut().zip(table.places(&positions)).for_each(|(row, place)| row.place = place);
    Ok(rows)
}

/// A cell as `--set` takes it. An empty one leaves the scene's own value, unless that is a text.
fn value(table: &Table, at: usize, column: &Column, cell: &str) -> Result<Option<String>> {
    let is_numeral = cell.contains(|c: char| c.is_ascii_digit())
        && cell.chars().all(|c| c.is_ascii_digit() || ".,+-\u{2212}eE".contains(c));
    Ok(match cell {
        _ if column.is_text => Some(cell.into()),
        "" => None,
        // A whole number keeps all its digits, as a seed needs.
        _ if is_numeral && cell.contains(['.', ',', '\u{2212}']) => {
            Some(table.number(at, -1e20..=1e20)?.to_string())
        }
        "TRUE" | "True" | "FALSE" | "False" => Some(cell.to_lowercase()),
        _ => Some(cell.into()),
    })
}
