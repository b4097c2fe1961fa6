//! A scene's tree as an importer builds it, from numbers, ranges and colours.

use super::span::{Span, rounded};
use crate::scene::document::{Data, Entry, Node, Place};

#[derive(Clone, Debug)]
pub struct Value(Data);

/// Keys in the order that they are written.
#[derive(Clone, Debug, Default)]
pub struct Keys(Vec<Entry>);

impl Value {
    /// Red, green, blue and alpha, from 0 to 1.
    pub fn color(channels: [f64; 4]) -> Self {
        let [r, g, b, a] = channels.map(|level| (level * 255.0).round() as u8);
        let alpha = if a == 255 { String::new() } else { format!("{a:02x}") };
        Self(Data::Text(format!("#{r:02x}{g:02x}{b:02x}{alpha}")))
    }

    pub fn list(items: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        Self(Data::List(items.into_iter().map(|item| item.into().node()).collect()))
    }

    /// The only item by itself, or else a list, for a key that takes either.
    pub fn one_or_list(items: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        let items: Vec<Self> = items.into_iter().map(Into::into).collect();
        <[Self; 1]>::try_from(items).map_or_else(Self::list, |[only]| only)
    }

    pub fn node(self) -> Node {
        Node { data: self.0, at: Place::Nowhere }
    }
}

impl Keys {
    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.0.push(Entry { key: key.into(), at: Place::Nowhere, node: value.into().node() });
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
            self.set(key, value);
        }
    }

    pub fn extend(&mut self, more: Self) {
        self.0.extend(more.0);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self(Data::Bool(flag))
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self(Data::Float(rounded(number)))
    }
}

impl From<[f64; 2]> for Value {
    fn from(point: [f64; 2]) -> Self {
        Self::list(point)
    }
}

impl From<Span> for Value {
    fn from(span: Span) -> Self {
        span.constant().map_or_else(|| span.keys().into(), Self::from)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self(Data::Text(text.into()))
    }
}

impl From<Keys> for Value {
    fn from(keys: Keys) -> Self {
        Self(Data::Table(keys.0))
    }
}

#[cfg(test)]
mod tests {
    use super::{super::toml::inline, *};

    fn written(value: impl Into<Value>) -> String {
        inline(&value.into().node())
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
}
