//! A scene's keys and values as an importer makes them, and their TOML as a person would write it.

use super::span::{Span, rounded};
use std::fmt::{self, Display};

/// Stops of a curve on one line, where they need no times.
const STOPS_A_LINE: usize = 8;

#[derive(Clone, Debug)]
pub enum Value {
    Flag(bool),
    Number(f64),
    Text(String),
    /// Red, green, blue and alpha, from 0 to 1.
    Color([f64; 4]),
    List(Vec<Value>),
    /// A curve's stops: a list that may take several lines.
    Stops(Vec<Value>),
    Table(Keys),
}

/// Keys in the order that they are written.
#[derive(Clone, Debug, Default)]
pub struct Keys(Vec<(String, Value)>);

impl Value {
    pub fn list(items: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }

    /// The only item by itself, or else a list, for a key that takes either.
    pub fn one_or_list(items: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        let items: Vec<Self> = items.into_iter().map(Into::into).collect();
        <[Self; 1]>::try_from(items).map_or_else(Self::List, |[only]| only)
    }
}

impl Keys {
    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.0.push((key.into(), value.into()));
    }

    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.set(key, value);
        self
    }

    /// Sets a key whose default is zero.
    pub fn set_span(&mut self, key: &str, span: Span) {
        if !span.is_zero() {
            self.set(key, span);
        }
    }

    /// Sets a key whose default is false.
    pub fn set_flag(&mut self, key: &str, value: bool) {
        if value {
            self.set(key, Value::Flag(true));
        }
    }

    pub fn extend(&mut self, more: Self) {
        self.0.extend(more.0);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn pairs(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(key, value)| format!("{key} = {value}"))
    }
}

/// A line for each key.
impl Display for Keys {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.pairs().try_for_each(|pair| writeln!(f, "{pair}"))
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let joined =
            |items: &[Self]| items.iter().map(Self::to_string).collect::<Vec<_>>().join(", ");
        match self {
            Self::Flag(flag) => flag.fmt(f),
            Self::Number(number) => rounded(*number).fmt(f),
            Self::Text(text) => toml_edit::Value::from(text).fmt(f),
            Self::Color(channels) => {
                let [r, g, b, a] = channels.map(|level| (level * 255.0).round() as u8);
                let alpha = if a == 255 { String::new() } else { format!("{a:02x}") };
                write!(f, "\"#{r:02x}{g:02x}{b:02x}{alpha}\"")
            }
            Self::List(items) => write!(f, "[{}]", joined(items)),
            Self::Stops(stops) => {
                let a_line = match stops[..] {
                    [Self::Table(_), ..] => 1,
                    _ if stops.len() > STOPS_A_LINE => STOPS_A_LINE,
                    _ => return write!(f, "[{}]", joined(stops)),
                };
                f.write_str("[\n")?;
                stops.chunks(a_line).try_for_each(|line| writeln!(f, "  {},", joined(line)))?;
                f.write_str("]")
            }
            Self::Table(keys) => write!(f, "{{ {} }}", keys.pairs().collect::<Vec<_>>().join(", ")),
        }
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<[f64; 2]> for Value {
    fn from(point: [f64; 2]) -> Self {
        Self::list(point)
    }
}

impl From<Span> for Value {
    fn from(span: Span) -> Self {
        span.constant().map_or_else(|| Self::Table(span.keys()), Self::Number)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<Keys> for Value {
    fn from(keys: Keys) -> Self {
        Self::Table(keys)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(value: impl Into<Value>) -> String {
        value.into().to_string()
    }

    #[test]
    fn an_editors_float_noise_is_not_written() {
        assert_eq!(written(f64::from(0.62_f32)), "0.62");
        assert_eq!(written(Span::around(2.0, -1.9)), "{ min = 0.1, max = 3.9 }");
    }

    #[test]
    fn a_cut_is_written_only_where_it_bites() {
        let span = Span::between(-1.0, 3.0);
        assert_eq!(written(span.at_least(0.0).at_most(5.0)), "{ min = -1, max = 3, at_least = 0 }");
        assert_eq!(written(span.at_least(4.0)), "4");
    }

    #[test]
    fn a_text_stays_one_string_whatever_it_holds() {
        let text = "a\"b'\n[[layer]]\\";
        let scene: toml_edit::DocumentMut =
            Keys::default().with("path", text).to_string().parse().unwrap();
        assert_eq!((scene.len(), scene["path"].as_str()), (1, Some(text)));
    }
}
