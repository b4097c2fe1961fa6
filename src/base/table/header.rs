//! A table's header, and how it is told from the titles above it.

use super::csv_reader;
use std::cmp::Reverse;

const DELIMITERS: [u8; 4] = *b",;\t|";
/// For a table of one column, whose cells a spreadsheet has had no cause to quote.
const NO_DELIMITER: u8 = 0x1f;

/// The names of the columns, as they are written but for padding. Some may be empty.
#[derive(Clone, Debug, Default)]
pub struct Header(Vec<String>);

impl Header {
    pub fn new<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        Self(names.into_iter().map(|name| name.trim().into()).collect())
    }

    pub fn names(&self) -> &[String] {
        &self.0
    }

    /// The first column of just this name, or else of this name in another case.
    pub fn column(&self, name: &str) -> Option<usize> {
        self.0.iter().position(|own| own == name).or_else(|| {
            let name = name.to_lowercase();
            self.0.iter().position(|own| own.to_lowercase() == name)
        })
    }

    pub fn has(&self, name: &str) -> bool {
        self.column(name).is_some()
    }
}

/// A row that may be the header, if the table has this delimiter.
struct Candidate {
    header: Header,
    delimiter: u8,
    /// The byte after it.
    end: u64,
}

impl Candidate {
    fn has_several_names(&self) -> bool {
        self.header.0.iter().filter(|name| !name.is_empty()).count() > 1
    }
}

/// The header in the first bytes of a table, its delimiter, and the byte after it.
pub(super) fn find(head: &[u8], is_header: &dyn Fn(&Header) -> bool) -> Option<(Header, u8, u64)> {
    let found = DELIMITERS.into_iter().filter_map(|delimiter| {
        let mut rows = candidates(head, delimiter).peekable();
        let first = rows.find(|row| is_header(&row.header))?;
        // A title may be the name of one of the columns under it.
        let is_under_title = |row: &Candidate| {
            !first.has_several_names() && row.has_several_names() && is_header(&row.header)
        };
        let row = rows.next_if(is_under_title).unwrap_or(first);
        let parts_next_row = rows.next().is_some_and(|next| next.header.0.len() > 1);
        Some((parts_next_row && row.has_several_names(), row))
    });
    // A title or a cell of free text can hold a column's name between two other delimiters. So the
    // first row that heads a table wins, and if none clearly does, the one with most columns.
    let (_, Candidate { header, delimiter, end }) = found.min_by_key(|(heads_table, row)| {
        (if *heads_table { row.end } else { u64::MAX }, Reverse(row.header.0.len()))
    })?;
    let delimiter = if header.0.len() == 1 { NO_DELIMITER } else { delimiter };
    Some((header, delimiter, end))
}

/// Each row that is not blank.
fn candidates(head: &[u8], delimiter: u8) -> impl Iterator<Item = Candidate> {
    let (mut reader, mut row) = (csv_reader(delimiter, head), csv::ByteRecord::new());
    let all = std::iter::from_fn(move || {
        reader.read_byte_record(&mut row).ok()?.then(|| {
            let names: Vec<_> = row.iter().map(String::from_utf8_lossy).collect();
            let header = Header::new(names.iter().map(|name| &**name));
            Candidate { header, delimiter, end: reader.position().byte() }
        })
    });
    all.filter(|row| row.header.0.iter().any(|name| !name.is_empty()))
}
