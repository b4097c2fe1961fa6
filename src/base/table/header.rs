//! A table's header, and how it is told from the titles above it.

use super::csv_reader;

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

/// The header in the first bytes of a table, its delimiter, and the byte after it.
pub(super) fn find(head: &[u8], is_header: impl Fn(&Header) -> bool) -> Option<(Header, u8, u64)> {
    let found = DELIMITERS.into_iter().filter_map(|delimiter| {
        let (mut reader, mut row) = (csv_reader(delimiter, head), csv::ByteRecord::new());
        while reader.read_byte_record(&mut row).ok()? {
            let names: Vec<_> = row.iter().map(String::from_utf8_lossy).collect();
            let header = Header::new(names.iter().map(|name| &**name));
            if is_header(&header) {
                let delimiter = if names.len() == 1 { NO_DELIMITER } else { delimiter };
                return Some((header, delimiter, reader.position().byte()));
            }
        }
        None
    });
    // Excel's `sep=;` is one more title: the right delimiter is the one that finds most columns.
    found.min_by_key(|(header, ..)| std::cmp::Reverse(header.0.len()))
}
