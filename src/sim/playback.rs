//! A table's rows as a layer's particles. It holds the rows of one time, and reads on as it is looked at.

use super::{System, Tick};
use crate::{
    Result,
    base::{limits, table::RowPosition, time::Time},
    scene::{dataset::Dataset, timed_table::TimedRows},
};
use std::sync::Mutex;
use xxhash_rust::xxh3::xxh3_64;

/// The rows that have one time.
#[derive(Clone, Copy, PartialEq)]
struct Slice {
    first: RowPosition,
    time: Time,
}

/// What a slice's particles are made from.
#[derive(Default)]
pub struct Listed {
    /// For each of the dataset's columns.
    pub columns: Vec<Vec<f32>>,
    pub ids: Vec<u64>,
    /// Beside `ids`, or empty.
    pub ages: Vec<f32>,
}

#[derive(Clone, Default)]
pub struct Playback {
    /// The latest that has been reached, and the one after it. With neither, nothing has been read.
    present: Option<Slice>,
    next: Option<Slice>,
    /// The slice that the layer holds, and when its particles were born.
    shown: Option<(Slice, Time)>,
    reader: Reader,
}

/// A snapshot opens the file for itself.
#[derive(Default)]
struct Reader(Mutex<Option<(TimedRows, Listed)>>);

impl Clone for Reader {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// Whether a row of the time `next` takes the place of one of the time `present`. A time that was
/// rounded up as it was written counts as come.
fn is_due(next: Time, present: Option<Time>, now: Time) -> bool {
    next <= now
        || (next - now <= Dataset::ROUNDING && present.is_none_or(|at| next - now < now - at))
}

impl Playback {
    /// Gives `system` the latest rows at or before `time`.
    pub fn show(
        &mut self,
        dataset: &Dataset,
        system: &mut System,
        tick: &Tick,
        time: Time,
    ) -> Result<()> {
        let now = system.plan().clock.phase(time);
        let reader = self.reader.0.get_mut().expect("no holder panics");
        let (rows, listed) = match reader {
            Some(open) => open,
            None => reader.insert((dataset.open()?, Listed::default())),
        };
        if self.present.map_or(self.next.is_none(), |slice| now < slice.time) {
            *rows = dataset.open()?;
            let first = rows.table.advance()?.then(|| rows.table.position());
            let first = first.map(|first| rows.time().map(|time| Slice { first, time }));
            (self.present, self.next) = (None, first.transpose()?);
        }
        let mut read = None;
        let present = |slice: Option<Slice>| slice.map(|slice| slice.time);
        while let Some(slice) =
            self.next.filter(|next| is_due(next.time, present(self.present), now))
        {
            // One that is likely to be passed over is only skimmed.
            let gap = self.present.map_or(Time::NEVER, |present| slice.time - present.time);
            read = (slice.time + gap > now + Dataset::ROUNDING).then_some(slice);
            self.next = read_slice(dataset, rows, slice, read.map(|_| &mut *listed))?;
            self.present = Some(slice);
        }
        let wanted = self.present.map(|slice| (slice, time - (now - slice.time).max(Time::ZERO)));
        if std::mem::replace(&mut self.shown, wanted) == wanted {
            return Ok(());
        }
        let Some((slice, birth)) = wanted else {
            system.replace_with(&Listed::default(), time, tick);
            return Ok(());
        };
        if read != Some(slice) {
            read_slice(dataset, rows, slice, Some(listed))?;
        }
        system.replace_with(listed, birth, tick);
        Ok(())
    }
}

/// Reads a slice into `out`, or with none only finds its end. It gives the slice that follows.
fn read_slice(
    dataset: &Dataset,
    rows: &mut TimedRows,
    slice: Slice,
    mut out: Option<&mut Listed>,
) -> Result<Option<Slice>> {
    let [id, age, x, y] = ["id", "age", "x", "y"].map(|name| rows.table.header().column(name));
    if let Some(Listed { columns, ids, ages }) = &mut out {
        columns.resize(dataset.columns.len(), Vec::new());
        columns.iter_mut().chain([ages]).for_each(Vec::clear);
        ids.clear();
    }
    // After a slice, the reader stands on the first row of the next.
    let mut has_row =
        rows.table.position() == slice.first && !rows.table.is_blank(rows.time_column);
    if !has_row {
        rows.table.seek(slice.first)?;
        has_row = rows.table.advance()?;
    }
    let spelling = rows.table.cell(rows.time_column).to_vec();
    for ordinal in 0.. {
        if !(if ordinal == 0 { has_row } else { rows.table.advance()? }) {
            break;
        }
        let table = &rows.table;
        if table.cell(rows.time_column) != spelling {
            let time = Dataset::time_after(rows, Some(slice.time))?;
            if time > slice.time {
                return Ok(Some(Slice { first: table.position(), time }));
            }
        }
        let is_placed = [x, y].into_iter().flatten().all(|column| !table.is_blank(column));
        let Some(out) = out.as_mut().filter(|_| is_placed) else { continue };
        if out.ids.len() == limits::PARTICLES {
            let most = limits::PARTICLES;
            return Err(
                table.error(format!("the rows of this time pass the limit of {most} particles"))
            );
        }
        for (values, &column) in out.columns.iter_mut().zip(&dataset.columns) {
            values.push(dataset.number(rows, column)?);
        }
        out.ids.push(id.map_or(ordinal, |column| id_of(table.cell(column))));
        out.ages.extend(age.map(|column| dataset.number(rows, column)).transpose()?);
    }
    Ok(None)
}

/// A whole number is itself, and any other name is hashed.
fn id_of(cell: &[u8]) -> u64 {
    let number = str::from_utf8(cell).ok().and_then(|text| text.parse().ok());
    number.unwrap_or_else(|| xxh3_64(cell)) & ((1 << 52) - 1)
}
