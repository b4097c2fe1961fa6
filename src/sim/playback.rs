//! A table's rows as a layer's particles. It holds the rows of one time, and reads on as it is looked at.

use super::{System, Tick};
use crate::{
    Result,
    base::{
        limits,
        table::{DecimalMark, RowPosition},
        time::Time,
    },
    scene::{dataset::Dataset, timed_table::TimedRows},
};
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

/// It keeps no file open, since each of thousands of nested copies may have one.
#[derive(Clone, Default)]
pub struct Playback {
    /// The latest that has been reached, and the one after it. With neither, nothing has been read.
    present: Option<Slice>,
    next: Option<Slice>,
    /// The slice that the layer holds, and when its particles were born.
    shown: Option<(Slice, Time)>,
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
        if self.present.map_or(self.next.is_none(), |slice| now < slice.time) {
            (self.present, self.next) = (None, first_slice(dataset)?);
        }
        let listed = self.move_to(dataset, now)?;
        let wanted = self.present.map(|slice| (slice, time - (now - slice.time).max(Time::ZERO)));
        if std::mem::replace(&mut self.shown, wanted) == wanted {
            return Ok(());
        }
        let is_read = listed.is_some();
        let mut listed = listed.unwrap_or_default();
        if let Some(slice) = self.present.filter(|_| !is_read) {
            read_slice(dataset, &mut dataset.open()?, slice, Some(&mut listed))?;
        }
        system.replace_with(&listed, wanted.map_or(time, |(_, birth)| birth), tick);
        Ok(())
    }

    fn due(&self, now: Time) -> Option<Slice> {
        self.next.filter(|next| is_due(next.time, self.present.map(|slice| slice.time), now))
    }

    /// Goes on to the latest slice that is due, and gives its rows if it has read them on the way.
    fn move_to(&mut self, dataset: &Dataset, now: Time) -> Result<Option<Listed>> {
        if self.due(now).is_none() {
            return Ok(None);
        }
        let (mut rows, mut listed) = (dataset.open()?, None);
        while let Some(slice) = self.due(now) {
            // One that is likely to be passed over is only skimmed.
            let gap = self.present.map_or(Time::NEVER, |present| slice.time - present.time);
            listed = (slice.time + gap > now + Dataset::ROUNDING).then(Listed::default);
            self.next = read_slice(dataset, &mut rows, slice, listed.as_mut())?;
            self.present = Some(slice);
        }
        Ok(listed)
    }
}

fn first_slice(dataset: &Dataset) -> Result<Option<Slice>> {
    let mut rows = dataset.open()?;
    let first = rows.table.advance()?.then(|| rows.table.position());
    first.map(|first| Ok(Slice { first, time: rows.time()? })).transpose()
}

/// Reads a slice into an empty `out`, or with none only finds its end. It gives the slice that follows.
fn read_slice(
    dataset: &Dataset,
    rows: &mut TimedRows,
    slice: Slice,
    mut out: Option<&mut Listed>,
) -> Result<Option<Slice>> {
    let [id, age, x, y] = ["id", "age", "x", "y"].map(|name| rows.table.header().column(name));
    out.iter_mut().for_each(|out| out.columns.resize(dataset.columns.len(), Vec::new()));
    // After a slice, the reader stands on the first row of the next.
    if rows.table.position() != slice.first {
        rows.table.seek(slice.first)?;
        rows.table.advance()?;
    }
    let spelling = rows.table.cell(rows.time_column).to_vec();
    for ordinal in 0.. {
        if ordinal > 0 && !rows.table.advance()? {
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

/// A whole number is itself, also as `7.0` or `7,0`, and any other name is hashed.
fn id_of(cell: &[u8]) -> u64 {
    let number = DecimalMark::Unknown.read(cell, "id", 0.0..=f64::MAX).ok();
    number
        .filter(|number| number.fract() == 0.0)
        .map(|number| number as u64)
        .unwrap_or_else(|| xxh3_64(cell))
        & ((1 << 52) - 1)
}
