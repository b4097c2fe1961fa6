use super::*;
use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};

const ANY: RangeInclusive<f64> = f64::MIN..=f64::MAX;

fn open(origin: Origin) -> Result<Table> {
    Table::open(origin, "it needs x", |header| header.has("x"))
}

fn table(bytes: impl AsRef<[u8]>) -> Result<Table> {
    open(Origin::memory(bytes.as_ref(), "t.csv".as_ref())?)
}

fn rows(mut table: Table) -> Result<Vec<(f64, String)>> {
    let [x, name] = ["x", "name"].map(|name| table.header().column(name).unwrap());
    let mut rows = Vec::new();
    while table.advance()? {
        rows.push((table.number(x, ANY)?, table.text(name)?.to_owned()));
    }
    Ok(rows)
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let utf16 = "\u{feff}x\tname\r\n-1.5\tZoë, J\r\n20\t\r\n".encode_utf16();
    let utf16: Vec<u8> = utf16.flat_map(u16::to_le_bytes).collect();
    let saved = [
        "x,name\n-1.5,\"Zoë, J\"\n20,\n",
        "\u{feff}X;Name\r\n-1,5;Zoë, J\r\n20\r\n",
        "sep=;\nname;x\nZoë, J;\u{2212}1,5\n;2E+01",
        "My table,,\r\r name , x ,\r\r\"Zoë, J\",\"-1,5\"\r, ,\r# a, b, c, d\r,20,,,\r",
        "name|x\n  Zoë, J\u{a0}|  -1.50  \n|+20\n\n",
    ];
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t.csv");
    for bytes in saved.map(str::as_bytes).into_iter().chain([&utf16[..]]) {
        std::fs::write(&path, bytes).unwrap();
        for table in [table(bytes), open(Origin::file(&path).unwrap())] {
            let wanted = vec![(-1.5, "Zoë, J".to_owned()), (20.0, String::new())];
            assert_eq!(table.and_then(rows), Ok(wanted), "{}", String::from_utf8_lossy(bytes));
        }
    }
}

#[test]
fn a_fault_is_placed_by_line_and_column() {
    let faults: [(&[u8], &str); 10] = [
        (b"a,b\n1,2", "t.csv:1: it needs x"),
        (b"name,x\r\n\r\n\"a\r\nb\",1\r\n\r\nc,#N/A", "t.csv:6:2: `x` must be a plain number"),
        (b"x,name\r1,a\r,b\r", "t.csv:3:1: `x` must be a plain number"),
        (b"x;name\n1,5;a\n1.234;b", "t.csv:3:1: `1.234` is ambiguous"),
        (b"x;name\n1.234,5;a", "t.csv:2:1: `1.234,5` is ambiguous"),
        (b"x,name\n\"1,234\",a", "t.csv:2:1: `1,234` is ambiguous; write 1234 or 1.234"),
        (b"x,name\n1,5,a", "t.csv:2: this row has more cells"),
        (b"x,name\n1,Zo\xeb", "t.csv:2:2: this is not UTF-8"),
        (b"x,name\n1,\"a\n2,b\n", "t.csv:2: a quote in this row is never closed"),
        (b"x,name\n1,\"a\n2,b", "t.csv:2: a quote in this row is never closed"),
    ];
    for (bytes, wanted) in faults {
        let message = table(bytes).and_then(rows).unwrap_err().to_string();
        assert!(message.starts_with(wanted), "{message}");
    }
}

#[test]
fn neither_a_title_nor_a_cell_that_holds_a_columns_name_is_the_header() {
    for title in ["", "X\n", "x;;\n;;\n", "Names, x, and more\n"] {
        for text in ["a, x, b", "a|x|b|c", "x"] {
            let saved = format!("{title}x;name\n1;{text}\n2;{text}\n");
            let wanted = vec![(1.0, text.to_owned()), (2.0, text.to_owned())];
            assert_eq!(table(&saved).and_then(rows), Ok(wanted), "{saved}");
        }
    }
}

#[test]
fn a_quote_within_plain_text_neither_opens_nor_closes_a_cell() {
    let read = |row: &str| table(format!("x,item,name\r\n{row}\r\n")).and_then(rows);
    assert_eq!(read("1,5\" disk,\"a\n\"\"b\"\"\""), Ok(vec![(1.0, "a\n\"b\"".to_owned())]));
    let message = read("1,5\" disk,\"a").unwrap_err().to_string();
    assert!(message.contains("never closed"), "{message}");
}

#[test]
fn a_lone_column_keeps_its_commas() {
    let mut table = table("x\n0,5\n").unwrap();
    assert_eq!((table.advance(), table.number(0, ANY)), (Ok(true), Ok(0.5)));
}

#[test]
fn any_reader_of_a_table_can_seek_to_any_of_its_rows() {
    let text =
        (0..9000).fold("\u{feff}Title\r\nx;name\r\n".into(), |all, n| format!("{all}{n};abcd\r\n"));
    let (mut first, mut second) = (table(&text).unwrap(), table(&text).unwrap());
    let mut positions = Vec::new();
    while first.advance().unwrap() {
        positions.push(first.position());
    }
    for row in [8999, 0, 7000, 7000, 1] {
        for table in [&mut first, &mut second] {
            table.seek(positions[row]).unwrap();
            assert_eq!((table.advance(), table.number(0, ANY)), (Ok(true), Ok(row as f64)));
            assert_eq!(table.position(), positions[row]);
        }
    }
}

#[test]
fn numbers_have_the_bits_that_the_standard_library_reads() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..20_000 {
        let digits = (random.next_u64() >> (random.next_u32() % 64)).to_string();
        let (whole, part) = digits.split_at(random.next_u32() as usize % (digits.len() + 1));
        let sign = ["", "-"][random.next_u32() as usize % 2];
        let wanted: f64 = format!("{sign}{whole}.{part}").parse().unwrap();
        for mark in [".", ","] {
            let cell = format!("{sign}{whole}{mark}{part}");
            let read = DecimalMark::Unknown.read(cell.as_bytes(), "x", ANY);
            assert_eq!(read.map(f64::to_bits), Ok(wanted.to_bits()), "{cell}");
        }
    }
}

#[test]
fn reading_rows_of_numbers_allocates_nothing() {
    let mut table = table(format!("x;y\n{}", "-12,5;1.5e-7\n".repeat(500))).unwrap();
    table.advance().unwrap();
    let used = allocation_counter::measure(|| {
        while table.advance().unwrap() {
            assert_eq!((table.number(0, ANY), table.number(1, ANY)), (Ok(-12.5), Ok(1.5e-7)));
        }
    });
    assert_eq!(used.count_total, 0);
}
