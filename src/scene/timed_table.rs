//! A CSV file whose rows each have a time, as signals and data layers read.

use super::{
    context::Context,
    document::{Checked, Node},
    kind::{Bounds, Kind},
    read::Read,
    suggest,
};
use crate::{
    Result,
    base::{
        limits,
        table::{Header, Layout, Origin, Table},
        time::Time,
    },
};

table! {
    /// Where a table is, and how it tells the time.
    pub struct TimedTable {
        /// A CSV file, with a `time` column in seconds.
        file: TableFile,
        /// Takes the time from a `frame` column, which counts this many a second from 0.
        fps: Option<f64> [0.001, 1_000_000],
    }
}

#[derive(Clone, Debug)]
pub struct TableFile(Origin);

impl Read for TableFile {
    fn read(node: &Node, _: Bounds, context: &mut Context) -> Checked<Self> {
        context.table(node).map(Self)
    }

    fn kind(_: Bounds) -> Kind {
        Kind::Text.called("CSV file")
    }
}

/// A table that is being read.
pub struct TimedRows {
    pub table: Table,
    pub time_column: usize,
    fps: Option<f64>,
}

impl TimedTable {
    pub fn path(&self) -> &std::path::Path {
        self.file.0.path()
    }

    /// Before its first row. `columns` are those that it must have besides the time's.
    pub fn open(&self, columns: &[&str]) -> Result<TimedRows> {
        let clock = if self.fps.is_some() { "frame" } else { "time" };
        let names =
            Vec::from_iter([&clock].into_iter().chain(columns).map(|name| format!("`{name}`")));
        let needs = format!(
            "this table needs a header that names {}, with no # before it",
            names.join(", ")
        );
        let is_header = |header: &Header| {
            (header.has("time") || header.has("frame"))
                && columns.iter().all(|name| header.has(name))
        };
        let table = Table::open(self.file.0.clone(), &needs, is_header)?;
        let Some(time_column) = table.header().column(clock) else {
            let fix =
                if self.fps.is_some() { "take `fps` away" } else { "give `fps` beside `file`" };
            let path = self.path().display();
            return Err(crate::Error::input(format!("{path} has no `{clock}` column; {fix}")));
        };
        Ok(TimedRows { table, time_column, fps: self.fps })
    }
}

/// Opens a table again, without looking for its header.
#[derive(Debug)]
pub struct Bookmark {
    layout: Layout,
    time_column: usize,
    fps: Option<f64>,
}

impl Bookmark {
    /// Before its first row.
    pub fn open(&self) -> Result<TimedRows> {
        let Self { time_column, fps, .. } = *self;
        Ok(TimedRows { table: Table::reopen(self.layout.clone())?, time_column, fps })
    }
}

impl TimedRows {
    pub fn bookmark(&self) -> Bookmark {
        Bookmark { layout: self.table.layout(), time_column: self.time_column, fps: self.fps }
    }

    /// Of the current row.
    pub fn time(&self) -> Result<Time> {
        let (per_second, most) = (self.fps.unwrap_or(1.0), limits::SECONDS);
        let count = self.table.number(self.time_column, -most * per_second..=most * per_second)?;
        Ok(Time::from_seconds(count / per_second))
    }
}

/// The index of the column that a formula names, or else what to tell the user.
pub fn column(header: &Header, name: &str) -> std::result::Result<usize, String> {
    header.column(name).ok_or_else(|| {
        let hint = suggest(name, header.names().iter().map(String::as_str));
        format!("the table has no column `{name}`; {hint}")
    })
}
