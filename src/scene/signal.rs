//! Signals: numbers over time from a table, such as a sound's loudness, for formulas to read.

use super::{
    Name,
    context::Context,
    document::{Checked, Node},
    kind::{Bounds, Kind},
    read::{Named, Read},
    suggest,
    timed_table::{self, TimedTable},
};
use crate::base::{limits, math::lerp, table::Header};
use std::{path::PathBuf, sync::Arc};

/// One column. It goes in straight lines between its rows, and holds at the ends.
#[derive(Debug, Default)]
pub struct Series(Vec<(f64, f32)>);

impl Series {
    pub fn at(&self, seconds: f64) -> f32 {
        let next = self.0.partition_point(|&(time, _)| time <= seconds);
        match (self.0[next.saturating_sub(1)], self.0.get(next)) {
            ((from, first), Some(&(to, second))) if to > from => {
                lerp(first, second, ((seconds - from) / (to - from)) as f32)
            }
            ((_, value), _) => value,
        }
    }
}

/// The columns of all of a scene's signals, one after another.
#[derive(Clone, Debug)]
pub struct Signals(pub Arc<[Series]>);

/// What a formula can read of one signal.
#[derive(Clone, Debug)]
pub struct Columns {
    header: Header,
    /// For each column, its name or else why it cannot be read. One that nothing names may be text.
    names: Vec<Result<Name, String>>,
}

/// A scene's signals as they were read, which a copy with the same files and rates takes over.
#[derive(Clone, Debug)]
pub struct Cache {
    sources: Vec<(PathBuf, Option<f64>)>,
    signals: Signals,
    columns: Named<Columns>,
}

impl Read for Signals {
    fn read(node: &Node, bounds: Bounds, context: &mut Context) -> Checked<Self> {
        let (Named(tables), mut all) =
            (Named::<TimedTable>::read(node, bounds, context)?, Vec::new());
        let sources: Vec<_> =
            tables.values().map(|table| (table.path().into(), table.fps)).collect();
        if let Some(known) = context.signals.as_ref().filter(|known| known.sources == sources) {
            return Ok(known.signals.clone());
        }
        let mut named = Named::default();
        for ((name, table), entry) in tables.into_iter().zip(node.entries()) {
            let read = read_columns(&table, &mut all);
            let columns = read.map_err(|error| entry.node.nearest("file").at.blame(&error))?;
            named.0.insert(name, columns);
        }
        let cache = Cache { sources, signals: Self(all.into()), columns: named };
        Ok(context.signals.insert(cache).signals.clone())
    }

    fn kind(bounds: Bounds) -> Kind {
        Named::<TimedTable>::kind(bounds)
    }
}

/// Adds the columns of numbers to `all`. A blank cell is passed over, and rows may come in any order.
fn read_columns(keys: &TimedTable, all: &mut Vec<Series>) -> crate::Result<Columns> {
    let mut rows = keys.open(&[])?;
    let header = rows.table.header().clone();
    let mut columns = Vec::from_iter(header.names().iter().map(|_| Ok(Vec::new())));
    let mut room =
        limits::SIGNAL_CELLS.saturating_sub(all.iter().map(|series| series.0.len()).sum());
    while rows.table.advance()? {
        let (seconds, table) = (rows.time()?.seconds(), &rows.table);
        for (index, column) in columns.iter_mut().enumerate().filter(|(at, _)| !table.is_blank(*at))
        {
            let Ok(points) = column else { continue };
            room = room.checked_sub(1).ok_or_else(|| {
                table.error(format!(
                    "the signals pass the limit of {} numbers",
                    limits::SIGNAL_CELLS
                ))
            })?;
            match table.number(index, -1e30..=1e30) {
                Ok(value) => points.push((seconds, value as f32)),
                Err(error) => *column = Err(error.to_string()),
            }
        }
    }
    let name = |column: Result<Vec<(f64, f32)>, String>| {
        let mut points = column?;
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        let values = || points.iter().map(|point| point.1);
        let span = values().reduce(f32::min).zip(values().reduce(f32::max));
        let (least, most) = span.ok_or("this column of the table has no numbers")?;
        all.push(Series(points));
        Ok(Name::Signal(all.len() - 1, [least, most].map(f32::to_bits)))
    };
    Ok(Columns { header, names: columns.into_iter().map(name).collect() })
}

impl Context<'_> {
    /// What `signal.NAME.COLUMN` reads.
    pub(super) fn signal(&mut self, name: &str, column: &str) -> Result<Name, String> {
        let all = self.signals.iter().flat_map(|cache| &cache.columns.0);
        let Some((_, signal)) = all.clone().find(|(known, _)| *known == name) else {
            let hint = suggest(name, all.map(|(known, _)| known.as_str()));
            return Err(format!("there is no signal `{name}`; {hint}"));
        };
        self.referred.insert(("signal", name.into()));
        signal.names[timed_table::column(&signal.header, column)?].clone()
    }
}
