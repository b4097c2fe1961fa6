//! `--vary KEY=VALUES` into the overrides of each variant.

use crate::{Error, Result, base::limits, scene::Override};
use std::str::FromStr;

/// A key, and the values to try for it. Never empty.
#[derive(Clone, Debug)]
pub struct Axis {
    key: String,
    values: Vec<String>,
}

impl FromStr for Axis {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let Ok(Override { key, value }) = text.parse() else {
            return Err("write it as KEY=A,B,C or KEY=A..B:STEP, such as seed=1..5".into());
        };
        let mut values = Vec::new();
        for item in split_outer(&value).into_iter().map(str::trim) {
            if item.is_empty() {
                return Err("one of the values is empty; remove its comma".into());
            }
            values.extend(range(item).transpose()?.unwrap_or_else(|| vec![item.into()]));
            if values.len() > limits::VARIANTS {
                return Err(too_many());
            }
        }
        Ok(Self { key, values })
    }
}

fn too_many() -> String {
    format!("--vary gives at most {} variants; try fewer values", limits::VARIANTS)
}

/// Splits at the commas that are in no brackets or quotes.
fn split_outer(text: &str) -> Vec<&str> {
    let (mut depth, mut quote, mut escaped) = (0_u32, None, false);
    let is_outer_comma = |c: char| {
        match (quote, c) {
            _ if escaped => escaped = false,
            (Some('"'), '\\') => escaped = true,
            (Some(open), _) => quote = (c != open).then_some(open),
            (None, '"' | '\'') => quote = Some(c),
            (None, '[' | '{' | '(') => depth += 1,
            (None, ']' | '}' | ')') => depth = depth.saturating_sub(1),
            (None, _) => return c == ',' && depth == 0,
        }
        false
    };
    text.split(is_outer_comma).collect()
}

/// A number as it was written, so that three steps of 0.1 make 0.3 and nothing near it.
#[derive(Clone, Copy)]
struct Decimal {
    digits: i128,
    places: u32,
}

impl Decimal {
    fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        let fits = whole.len() <= 21 && fraction.len() <= 12;
        let digits = format!("{whole}{fraction}").parse().ok().filter(|_| fits)?;
        Some(Self { digits, places: fraction.len() as u32 })
    }

    fn in_places(self, places: u32) -> i128 {
        self.digits * 10_i128.pow(places - self.places)
    }

    fn text(self) -> String {
        let (unit, sign) = (10_i128.pow(self.places), if self.digits < 0 { "-" } else { "" });
        let (whole, fraction) = (self.digits.abs() / unit, self.digits.abs() % unit);
        let fraction = format!(".{fraction:0width$}", width = self.places as usize);
        format!("{sign}{whole}{}", fraction.trim_end_matches('0').trim_end_matches('.'))
    }
}

/// The values of `A..B` or `A..B:STEP`, or `None` if this is no range, as `../a.png` is not.
fn range(text: &str) -> Option<Result<Vec<String>, String>> {
    let (from, rest) = text.split_once("..")?;
    let (to, step) = rest.split_once(':').map_or((rest, None), |(to, step)| (to, Some(step)));
    let (from, to) = (Decimal::parse(from)?, Decimal::parse(to)?);
    let step = match step.map(Decimal::parse) {
        None if from.places + to.places == 0 => Decimal { digits: 1, places: 0 },
        Some(Some(step)) if step.digits != 0 => step,
        _ => return Some(Err(format!("`{text}` needs a step other than 0, as in 0..1:0.25"))),
    };
    let places = from.places.max(to.places).max(step.places);
    let [from, to, step] = [from, to, step].map(|number| number.in_places(places));
    let steps = std::iter::successors(Some(from), |value| Some(value + step));
    let within = steps.take_while(|value| (to - value).signum() == step.signum());
    let values: Vec<_> =
        within.take(limits::VARIANTS + 1).map(|digits| Decimal { digits, places }.text()).collect();
    Some(if values.is_empty() {
        Err(format!("`{text}` is empty; its end is not included, and to count down, write :-1"))
    } else {
        Ok(values)
    })
}

/// What each cell of a grid overrides, row by row.
pub struct Variants {
    pub cells: Vec<Vec<Override>>,
    pub columns: usize,
}

impl Variants {
    /// One key wraps into a near square. Of two, the first runs across and the second down.
    pub fn new(axes: &[Axis]) -> Result<Self> {
        let values = |axis: &Axis| -> Vec<_> {
            axis.values.iter().map(|value| Override::new(&axis.key, value)).collect()
        };
        match axes {
            [only] => {
                let count = only.values.len();
                let columns = if count <= 3 { count } else { (count - 1).isqrt() + 1 };
                Ok(Self { cells: values(only).into_iter().map(|one| vec![one]).collect(), columns })
            }
            [across, down] if across.key == down.key => Err(Error::input(format!(
                "`{}` is varied twice; give all its values in one --vary",
                across.key
            ))),
            [across, down] if across.values.len() * down.values.len() > limits::VARIANTS => {
                Err(Error::input(too_many()))
            }
            [across, down] => {
                let row = |b: Override| values(across).into_iter().map(move |a| vec![a, b.clone()]);
                let cells = values(down).into_iter().flat_map(row).collect();
                Ok(Self { cells, columns: across.values.len() })
            }
            _ => Err(Error::input("--vary takes one or two keys; fix the others with --set")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(text: &str) -> Vec<String> {
        format!("k={text}").parse::<Axis>().unwrap().values
    }

    #[test]
    fn only_outer_commas_split() {
        let items =
            ["[0, 1]", "{ min = 1, max = [2,3] }", "rgb(1,2,3)", r#""a\",b""#, "'c,\\'", "d"];
        assert_eq!(values(&items.join(", ")), items);
    }

    #[test]
    fn ranges_leave_out_their_end_and_step_in_exact_decimals() {
        assert_eq!(values("1..4,9"), ["1", "2", "3", "9"]);
        assert_eq!(values("0..0.4:0.1"), ["0", "0.1", "0.2", "0.3"]);
        assert_eq!(values("0.5..-1:-.75"), ["0.5", "-0.25"]);
        assert_eq!(values("0..201:100"), ["0", "100", "200"]);
        assert_eq!(values("18446744073709551615..18446744073709551616"), [u64::MAX.to_string()]);
        assert_eq!(values("../a.png"), ["../a.png"]);
    }

    #[test]
    fn empty_endless_and_stepless_ranges_are_refused() {
        for text in
            ["k", "k=", "k=1,,2", "k=3..3", "k=5..1", "k=0..1:0", "k=0..1.5", "k=0..99999999"]
        {
            assert!(text.parse::<Axis>().is_err(), "{text}");
        }
    }
}
