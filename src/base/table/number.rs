//! A cell as a number, with either decimal mark.

use std::ops::RangeInclusive;

/// The decimal mark that a column has used so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DecimalMark {
    #[default]
    Unknown,
    Point,
    Comma,
}

impl DecimalMark {
    /// The next number of the column `name`, or what is wrong with it.
    #[inline]
    pub fn read(
        &mut self,
        cell: &[u8],
        name: &str,
        range: RangeInclusive<f64>,
    ) -> Result<f64, String> {
        let short = self.read_short(cell).filter(|number| range.contains(number));
        short.map_or_else(|| self.read_any(cell, name, range), Ok)
    }

    #[inline(always)]
    pub fn read_short(&mut self, cell: &[u8]) -> Option<f64> {
        short(cell).filter(|&(_, mark)| self.agrees(mark)).map(|(number, _)| number)
    }

    #[inline]
    fn agrees(&mut self, mark: Self) -> bool {
        if *self == Self::Unknown {
            *self = mark;
        }
        mark == Self::Unknown || mark == *self
    }

    fn read_any(
        &mut self,
        cell: &[u8],
        name: &str,
        range: RangeInclusive<f64>,
    ) -> Result<f64, String> {
        let text = String::from_utf8_lossy(cell);
        let text = text.trim();
        let marks = [('.', Self::Point), (',', Self::Comma)];
        if marks.into_iter().any(|(sign, mark)| text.contains(sign) && !self.agrees(mark)) {
            return Err(format!(
                "`{text}` is ambiguous, since the column `{name}` mixes points and commas; write \
                 numbers with one decimal mark and no thousands mark"
            ));
        }
        let number =
            text.parse().or_else(|_| text.replace(',', ".").replace('\u{2212}', "-").parse());
        number.ok().filter(|number| range.contains(number)).ok_or_else(|| {
            let (least, most) = range.into_inner();
            let found = if text.is_empty() { "empty".into() } else { format!("`{text}`") };
            let range =
                if most < 1e30 { format!(" from {least} to {most}") } else { String::new() };
            format!("`{name}` must be a plain number{range}, not {found}")
        })
    }
}

/// A number of at most 15 characters with no exponent, as most are. Its digits and the power of
/// ten are both exact, so one division rounds it as `str::parse` would.
#[inline(always)]
fn short(cell: &[u8]) -> Option<(f64, DecimalMark)> {
    const TENS: [f64; 15] =
        [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14];
    let (sign, rest) = cell.strip_prefix(b"-").map_or((1.0, cell), |rest| (-1.0, rest));
    if rest.len() > TENS.len() || !rest.last()?.is_ascii_digit() {
        return None;
    }
    let (mut digits, mut decimals, mut mark) = (0_i64, 0, DecimalMark::Unknown);
    for (index, &byte) in rest.iter().enumerate() {
        match byte {
            b'0'..=b'9' => digits = digits * 10 + i64::from(byte - b'0'),
            b'.' | b',' if mark == DecimalMark::Unknown => {
                mark = if byte == b'.' { DecimalMark::Point } else { DecimalMark::Comma };
                decimals = rest.len() - index - 1;
            }
            _ => return None,
        }
    }
    Some((sign * (digits as f64 / TENS[decimals]), mark))
}
