//! CSV tables as spreadsheets and scripts save them, a row at a time.
//!
//! It takes a file or bytes, and gives cells by column. It knows nothing of what the columns mean,
//! so the caller says how to tell the header from a title above it.

mod header;
mod number;
mod origin;
#[cfg(test)]
mod tests;

pub use header::Header;
pub use number::DecimalMark;
pub use origin::Origin;

use crate::{Error, Result};
use csv::ByteRecord;
use std::{cell::Cell, fmt::Display, ops::RangeInclusive};

/// Where a row begins, to [`seek`](Table::seek) back to. It holds for any reader of the same file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RowPosition(u64);

/// Where a table is, and what was found out about it as it was opened.
#[derive(Clone, Debug)]
pub struct Layout {
    origin: Origin,
    header: Header,
    delimiter: u8,
    /// The byte after the header.
    start: u64,
}

/// A table that is being read. Only the current row is in memory.
pub struct Table {
    layout: Layout,
    reader: csv::Reader<origin::Stream>,
    row: ByteRecord,
    marks: Vec<Cell<DecimalMark>>,
    skips_comments: bool,
}

impl Table {
    /// Opens a table before its first row. Its header is the first row that `is_header` accepts,
    /// and `needs` is the message if there is none.
    pub fn open(origin: Origin, needs: &str, is_header: impl Fn(&Header) -> bool) -> Result<Self> {
        let Some((header, delimiter, start)) = header::find(&origin.head()?, &is_header) else {
            return Err(Error::input(format!("{}:1: {needs}", origin.path().display())));
        };
        Self::reopen(Layout { origin, header, delimiter, start })
    }

    /// Opens a table whose header has been found before.
    pub fn reopen(layout: Layout) -> Result<Self> {
        let mut table = Self {
            reader: csv_reader(layout.delimiter, layout.origin.stream()?),
            marks: vec![Cell::default(); layout.header.names().len()],
            layout,
            row: ByteRecord::new(),
            skips_comments: true,
        };
        table.seek(RowPosition(table.layout.start))?;
        Ok(table)
    }

    /// For a table of free text, in which a row that begins with `# ` is a row like any other.
    pub fn without_comments(self) -> Self {
        Self { skips_comments: false, ..self }
    }

    pub fn layout(&self) -> Layout {
        self.layout.clone()
    }

    pub fn header(&self) -> &Header {
        &self.layout.header
    }

    /// Moves to the next row that has anything in it. False at the end.
    pub fn advance(&mut self) -> Result<bool> {
        loop {
            let read = self.reader.read_byte_record(&mut self.row);
            if !read.map_err(|cause| self.layout.origin.unreadable(&cause.into()))? {
                return Ok(false);
            }
            // The space tells a comment from a spreadsheet's error, such as #DIV/0!.
            let is_comment = self.skips_comments && self.cell(0).starts_with(b"# ");
            if is_comment || self.row.as_slice().trim_ascii_start().is_empty() {
                continue;
            }
            if (self.marks.len()..self.row.len()).any(|column| !self.is_blank(column)) {
                return Err(self.error(
                    "this row has more cells than the header; put a text with commas in quotes, \
                     and with decimal commas, separate the columns with semicolons",
                ));
            }
            // A quote that is left open takes the rest of the file into the row's last cell.
            let last = self.row.iter().next_back().unwrap_or_default();
            if last.iter().any(|byte| matches!(byte, b'\n' | b'\r')) && self.has_open_quote() {
                return Err(self.error("a quote in this row is never closed; write a \" as \"\""));
            }
            return Ok(true);
        }
    }

    /// Of the current row.
    pub fn position(&self) -> RowPosition {
        RowPosition(self.row.position().map_or(0, csv::Position::byte))
    }

    /// The next [`advance`](Self::advance) moves to the row at `position`.
    pub fn seek(&mut self, position: RowPosition) -> Result<()> {
        let mut place = csv::Position::new();
        place.set_byte(position.0);
        let sought = self.reader.seek_raw(std::io::SeekFrom::Start(position.0), place);
        sought.map_err(|cause| self.layout.origin.unreadable(&cause.into()))
    }

    /// A cell of the current row, without its padding. One that a short row lacks is empty.
    #[inline]
    pub fn cell(&self, column: usize) -> &[u8] {
        self.row.get(column).unwrap_or_default().trim_ascii()
    }

    #[inline]
    pub fn is_blank(&self, column: usize) -> bool {
        self.cell(column).is_empty()
    }

    pub fn text(&self, column: usize) -> Result<&str> {
        let text = str::from_utf8(self.cell(column)).ok().filter(|text| !text.contains('\0'));
        let fault = || self.cell_error(column, "this is not UTF-8 text; save the file as UTF-8");
        text.map(str::trim).ok_or_else(fault)
    }

    /// What [`number`](Self::number) gives for a short one with no padding, as most cells are. The
    /// first that has a decimal mark is left to that, since it may be ambiguous.
    #[inline(always)]
    pub fn short_number(&self, column: usize) -> Option<f64> {
        let mut mark = self.marks[column].get();
        mark.read_short(self.row.get(column)?).filter(|_| mark == self.marks[column].get())
    }

    /// A comma is a decimal mark, unless the column also has points.
    #[inline]
    pub fn number(&self, column: usize, range: RangeInclusive<f64>) -> Result<f64> {
        let (name, mut mark) = (&self.layout.header.names()[column], self.marks[column].get());
        let number = mark.read(self.cell(column), name, range);
        if self.marks[column].replace(mark) != mark && self.may_be_thousands(column) {
            let cell = self.text(column)?;
            let [whole, decimal] = ["", "."].map(|mark| cell.replace(',', mark));
            let fix =
                format!("write {whole} or {decimal}, or separate the columns with semicolons");
            return Err(self.cell_error(column, format!("`{cell}` is ambiguous; {fix}")));
        }
        number.map_err(|message| self.cell_error(column, message))
    }

    /// `FILE:LINE: message`, of the current row.
    #[cold]
    pub fn error(&self, message: impl Display) -> Error {
        Error::input(format!("{}: {message}", self.place()))
    }

    /// `FILE:LINE:COLUMN: message`, where columns are cells, from 1.
    #[cold]
    pub fn cell_error(&self, column: usize, message: impl Display) -> Error {
        Error::input(format!("{}:{}: {message}", self.place(), column + 1))
    }

    fn place(&self) -> String {
        self.places(&[self.position()]).remove(0)
    }

    /// `FILE:LINE` of rows that are in order. It reads the file up to there, so it is for messages only.
    pub fn places(&self, rows: &[RowPosition]) -> Vec<String> {
        let lines = self.layout.origin.lines(rows.iter().map(|row| row.0));
        lines.map(|line| format!("{}:{line}", self.layout.origin.path().display())).collect()
    }

    /// Where commas part the columns, they more often group digits than mark decimals.
    #[cold]
    fn may_be_thousands(&self, column: usize) -> bool {
        let cell = self.cell(column);
        let digits = cell.strip_prefix(b"-").unwrap_or(cell);
        !matches!(self.layout.delimiter, b';' | b'\t')
            && matches!(digits, [b'1'..=b'9', .., b',', _, _, b'0'..=b'9'])
            && digits.len() <= "100,000".len()
    }

    #[cold]
    fn has_open_quote(&self) -> bool {
        let (start, end) = (self.position().0, self.reader.position().byte());
        let written = self.layout.origin.bytes_from(start).take((end - start) as usize);
        // As in the reader, a quote within plain text, such as that of 5", opens nothing.
        let (mut is_open, mut may_open) = (false, true);
        for byte in written {
            if byte == b'"' && (is_open || may_open) {
                (is_open, may_open) = (!is_open, true);
            } else {
                may_open = byte == self.layout.delimiter || matches!(byte, b'\n' | b'\r');
            }
        }
        is_open
    }
}

fn csv_reader<R: std::io::Read>(delimiter: u8, bytes: R) -> csv::Reader<R> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true).buffer_capacity(1 << 16);
    builder.from_reader(bytes)
}
