//! Layers that draw the rows of a table as their particles.

use super::{
    Duration, Name,
    context::Context,
    document::{Checked, Node},
    draw::Shape,
    kind::{Bounds, Key, keys_of_table},
    particles::Particles,
    read::{Keys, Read, Table},
    single::Population,
    timed_table::{self, Bookmark, TimedRows, TimedTable},
};
use crate::{
    Error, Result,
    base::{limits, table::Header, time::Time},
};
use indexmap::IndexSet;
use std::{ops::RangeInclusive, sync::Arc};

/// The rows that are read as the scene is, so that a table of the wrong kind is refused at once. The
/// rest are read as they are drawn.
const SCREENED: usize = 20_000;

/// A layer of particles from a table.
#[derive(Clone, Debug)]
pub struct DataLayer {
    pub dataset: Arc<Dataset>,
    pub particles: Particles,
}

#[derive(Debug)]
pub struct Dataset {
    table: Bookmark,
    /// The column that each [`Name::Data`] reads.
    pub columns: Vec<usize>,
    /// Those that are taken for a colour, as they stand.
    levels: Vec<usize>,
    /// Of its last row, if the scene's duration is "auto".
    pub last: Option<Time>,
    pub first: Option<Time>,
}

/// The columns that the formulas of the layer which is being read have named so far.
pub struct UsedColumns {
    header: Header,
    columns: IndexSet<usize>,
}

impl Context<'_> {
    /// What `data.COLUMN` reads.
    pub(super) fn datum(&mut self, column: &str) -> std::result::Result<Name, String> {
        let named =
            self.data.as_mut().ok_or("`data` is known only in a layer of type = \"data\"")?;
        let column = timed_table::column(&named.header, column)?;
        Ok(Name::Data(named.columns.insert_full(column).0))
    }
}

impl Keys for DataLayer {
    fn take(keys: &mut Table, context: &mut Context) -> Checked<Self> {
        let (table, node) = (TimedTable::take(keys, context)?, keys.node);
        let in_file = |error: Error| node.nearest("file").at.blame(&error);
        let mut rows = table.open(&["x", "y"]).map_err(in_file)?;
        let header = rows.table.header().clone();
        let moving = keys!(Particles: emit, speed, inherit_velocity, push, gravity, drag,
            radial_acceleration, tangential_acceleration, max_speed, speed_over_life, path,
            forces as "force", targets as "target", matter, collide, feed, grow);
        node.forbid(&moving, "on particles from a table, which has where they are")?;
        context.data = Some(UsedColumns { header: header.clone(), columns: IndexSet::new() });
        let mut particles = Particles::take(keys, context)?;
        particles.check_for_data(node)?;
        // A parameter named `data` would hide the columns.
        let params = std::mem::take(&mut context.params);
        let levels = particles.default_to_columns(node, &header, context)?;
        (context.params, context.formulas) = (params, Vec::new());
        let columns = context.data.take().into_iter().flat_map(|named| named.columns).collect();
        let mut dataset =
            Dataset { table: rows.bookmark(), columns, levels, last: None, first: None };
        let is_auto = context.duration == Some(Duration::Auto);
        let last = dataset
            .screen(&mut rows, if is_auto { usize::MAX } else { SCREENED })
            .map_err(in_file)?;
        dataset.last = last.filter(|_| is_auto);
        Ok(Self { dataset: Arc::new(dataset), particles })
    }

    fn keys() -> Vec<Key> {
        keys_of_table(&[], &[TimedTable::keys, Particles::keys])
    }
}

impl Particles {
    fn check_for_data(&mut self, node: &Node) -> Checked<()> {
        if let Shape::Ribbon(_) | Shape::Scene(_) = self.draw.shape {
            let at = node.nearest("draw.shape").at;
            return at.mistake(
                "this shape needs a particle's past, which a table's rows lack; try \"streak\"",
            );
        }
        if let Some(formula) = self.formulas.first_reading(Name::is_crowd) {
            return formula.mistake("`crowd` is not measured among particles from a table");
        }
        (self.emit.rate, self.emit.burst, self.population) = (None, None, Population::Listed);
        Ok(())
    }

    /// Has each key that is left out read a trace's columns, and gives those taken for a colour.
    fn default_to_columns(
        &mut self,
        node: &Node,
        header: &Header,
        context: &mut Context,
    ) -> Checked<Vec<usize>> {
        fn read<T: Read>(
            key: &mut T,
            formula: Option<String>,
            bounds: Bounds,
            context: &mut Context,
        ) -> Checked<()> {
            if let Some(formula) = formula {
                *key = T::read(&Node::default_of(&formula), bounds, context)?;
            }
            Ok(())
        }
        let (draw, mut levels) = (node.get("draw"), Vec::new());
        let is_free = |key: &str| !node.has(key) && !draw.is_some_and(|draw| draw.has(key));
        let listed = |key: &str, columns: &[&str], optional: Option<&str>| {
            let all = columns.iter().copied().chain(optional.filter(|name| header.has(name)));
            let list = Vec::from_iter(all.map(|name| format!("data.{name}"))).join(", ");
            (is_free(key) && columns.iter().all(|name| header.has(name))).then_some(list)
        };
        let vector = |list| format!("=[{list}]");
        let number = |list| format!("={list}");
        let color = listed("color", &["r", "g", "b"], None).map(|list| format!("=color({list})"));
        let opacity = listed("opacity", &["a"], None).map(number);
        for (formula, names) in [(&color, &["r", "g", "b"][..]), (&opacity, &["a"])] {
            levels.extend(
                names.iter().filter_map(|name| header.column(name).filter(|_| formula.is_some())),
            );
        }
        let (any, size) = (Bounds::ANY, Bounds(0.0, limits::NUMBER));
        read(
            &mut self.position,
            listed("position", &["x", "y"], Some("z")).map(vector),
            any,
            context,
        )?;
        read(
            &mut self.velocity,
            listed("velocity", &["vx", "vy"], Some("vz")).map(vector),
            any,
            context,
        )?;
        read(&mut self.draw.size, listed("size", &["size"], None).map(number), size, context)?;
        read(&mut self.draw.color, color, any, context)?;
        read(&mut self.draw.opacity, opacity, Bounds(0.0, 1.0), context)?;
        Ok(levels)
    }
}

impl Dataset {
    /// How far a time may have been rounded up, if it was written in milliseconds.
    pub const ROUNDING: Time = Time(Time::PER_SECOND / 2000);

    /// Before its first row.
    pub fn open(&self) -> Result<TimedRows> {
        self.table.open()
    }

    /// A cell of the current row. A blank one is 0.
    #[inline(always)]
    pub fn number(&self, rows: &TimedRows, column: usize) -> Result<f32> {
        match rows.table.short_number(column) {
            Some(number) if self.fits(number, column) => Ok(number as f32),
            _ => self.any_number(rows, column),
        }
    }

    /// Another program's level of 1 may be rounded a little too high.
    #[inline(always)]
    fn fits(&self, number: f64, column: usize) -> bool {
        (-0.01..=1.01).contains(&number) || self.levels.iter().all(|&level| level != column)
    }

    fn any_number(&self, rows: &TimedRows, column: usize) -> Result<f32> {
        const ANY: RangeInclusive<f64> = -1e30..=1e30;
        let number =
            if rows.table.is_blank(column) { 0.0 } else { rows.table.number(column, ANY)? };
        if !self.fits(number, column) {
            return Err(rows.table.cell_error(column,
                "`r`, `g`, `b` and `a` run from 0 to 1; for levels up to 255, write draw.color = \
                 \"=color(data.r / 255, data.g / 255, data.b / 255)\" and draw.opacity = \"=data.a / 255\""));
        }
        Ok(number as f32)
    }

    /// The time of the current row, which follows one of the time `before`.
    pub fn time_after(rows: &TimedRows, before: Option<Time>) -> Result<Time> {
        let time = rows.time()?;
        if before.is_some_and(|before| time < before) {
            return Err(rows
                .table
                .error("this row is earlier than the one above it; sort the rows by time"));
        }
        Ok(time)
    }

    /// Checks the order of so many rows and the cells of the first, and gives the time of the last.
    fn screen(&mut self, rows: &mut TimedRows, most: usize) -> Result<Option<Time>> {
        let (mut last, mut count) = (None, 0);
        while count < most && rows.table.advance()? {
            (last, count) = (Some(Self::time_after(rows, last)?), count + 1);
            self.first = self.first.or(last);
            for &column in self.columns.iter().filter(|_| count <= SCREENED) {
                self.number(rows, column)?;
            }
        }
        Ok(last)
    }
}
