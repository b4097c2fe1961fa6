//! TOML or JSON text as one tree, in which every value remembers where it was written.

use jsonc_parser::{ast, common::Ranged};
use std::ops::Range;

/// Deeper than any scene goes, and far from the end of the stack.
const DEEPEST: usize = 32;

/// Where a key or a value came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// Byte offsets in the scene's text.
    Text { start: usize, end: usize },
    /// An index into the overrides.
    Override(usize),
    /// A default, or the scene as a whole.
    Nowhere,
}

impl From<Option<Range<usize>>> for Place {
    fn from(span: Option<Range<usize>>) -> Self {
        span.map_or(Self::Nowhere, |Range { start, end }| Self::Text { start, end })
    }
}

/// Something wrong with a scene, before it is put into words with its file and line.
#[derive(Debug)]
pub struct Mistake {
    pub at: Place,
    pub message: String,
}

impl Mistake {
    /// Names the key whose value was not what is expected.
    #[cold]
    #[inline(never)]
    pub fn about(mut self, key: &str) -> Self {
        if self.message.starts_with("expected") {
            self.message = format!("`{key}`: {}", self.message);
        }
        self
    }
}

pub type Checked<T> = Result<T, Mistake>;

impl Place {
    #[cold]
    pub fn mistake<T>(self, message: impl Into<String>) -> Checked<T> {
        Err(Mistake { at: self, message: message.into() })
    }

    /// The error of a file that is named here.
    #[cold]
    pub fn blame(self, error: &crate::Error) -> Mistake {
        Mistake { at: self, message: error.to_string() }
    }
}

#[derive(Clone, Debug)]
pub struct Node {
    pub data: Data,
    pub at: Place,
}

#[derive(Clone, Debug)]
pub enum Data {
    Bool(bool),
    Integer(i128),
    Float(f64),
    Text(String),
    List(Vec<Node>),
    Table(Vec<Entry>),
    /// What no key takes, by its description.
    Other(&'static str),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: String,
    pub at: Place,
    pub node: Node,
}

impl Node {
    /// JSON is told by its opening brace or a comment, with which no TOML file can begin.
    pub fn is_json(text: &str) -> bool {
        text.trim_start().starts_with(['{', '/'])
    }

    /// Reads a scene.
    pub fn parse(text: &str) -> Checked<Self> {
        if Self::is_json(text) {
            return Self::parse_json(text);
        }
        match toml_edit::Document::parse(text) {
            Ok(document) => {
                Ok(Self { at: Place::Nowhere, ..from_toml_table(document.as_table(), None, 0)? })
            }
            Err(error) => {
                let mut message = error.message().trim().replace('\n', "; ");
                let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or("");
                if before.rsplit(['"', '\n']).next().is_some_and(|string| string.contains('\\')) {
                    message += "; in a path, write / for each backslash";
                }
                Place::from(error.span()).mistake(message)
            }
        }
    }

    pub fn parse_json(text: &str) -> Checked<Self> {
        match jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default()) {
            Ok(parsed) => match parsed.value {
                Some(value) => from_json(&value, 0),
                None => Place::Nowhere.mistake("there is no JSON value in this file"),
            },
            Err(error) => json_place(error.range()).mistake(error.kind().to_string()),
        }
    }

    /// A lone TOML value, or else the text itself as a string, all placed `at`.
    pub fn parse_value(text: &str, at: Place) -> Self {
        // Seeds use all 64 bits, which is one more than TOML has.
        let data = text
            .trim()
            .parse()
            .map(Data::Integer)
            .ok()
            .or_else(|| Some(from_toml(&text.trim().parse().ok()?, 0).ok()?.data));
        let mut node = Self { data: data.unwrap_or_else(|| Data::Text(text.into())), at };
        node.place_all(at);
        node
    }

    /// A key's default, from its TOML.
    pub fn default_of(text: &str) -> Self {
        Self::parse_value(text, Place::Nowhere)
    }

    fn place_all(&mut self, at: Place) {
        self.at = at;
        match &mut self.data {
            Data::List(items) => items.iter_mut().for_each(|item| item.place_all(at)),
            Data::Table(entries) => entries.iter_mut().for_each(|entry| {
                entry.at = at;
                entry.node.place_all(at);
            }),
            _ => {}
        }
    }

    /// A table's entries. Anything else has none.
    pub fn entries(&self) -> &[Entry] {
        if let Data::Table(entries) = &self.data { entries } else { &[] }
    }

    /// A list's items. Anything else has none.
    pub fn items(&self) -> &[Node] {
        if let Data::List(items) = &self.data { items } else { &[] }
    }

    /// A list's items. Anything else stands for a list of one.
    pub fn as_list(&self) -> &[Node] {
        if let Data::List(items) = &self.data { items } else { std::slice::from_ref(self) }
    }

    /// The same of this table's `key`, which has none if it is left out.
    pub fn list(&self, key: &str) -> &[Node] {
        self.get(key).map_or(&[], Self::as_list)
    }

    pub fn list_mut(&mut self, key: &str) -> &mut [Node] {
        match self.get_mut(key) {
            Some(Self { data: Data::List(items), .. }) => items,
            Some(lone) => std::slice::from_mut(lone),
            None => &mut [],
        }
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Node> {
        let Data::Table(entries) = &mut self.data else { return None };
        entries.iter_mut().find(|entry| entry.key == key).map(|entry| &mut entry.node)
    }

    #[inline(never)]
    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries().iter().find(|entry| entry.key == key)
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entry(key).map(|entry| &entry.node)
    }

    pub fn has(&self, key: &str) -> bool {
        self.entry(key).is_some()
    }

    /// The node at a dotted `path`, or the nearest one above it that was written.
    #[inline(never)]
    pub fn nearest(&self, path: &str) -> &Node {
        path.split('.').try_fold(self, |node, key| node.get(key).ok_or(node)).unwrap_or_else(|n| n)
    }

    pub fn text(&self) -> Option<&str> {
        if let Data::Text(text) = &self.data { Some(text) } else { None }
    }

    pub fn number(&self) -> Option<f64> {
        match self.data {
            Data::Integer(number) => Some(number as f64),
            Data::Float(number) => Some(number),
            _ => None,
        }
    }

    /// The mistake of writing this where `wanted` belongs.
    pub fn is_not<T>(&self, wanted: &str) -> Checked<T> {
        Err(self.unexpected(wanted))
    }

    fn unexpected(&self, wanted: &str) -> Mistake {
        let found = match &self.data {
            Data::Bool(value) => value.to_string(),
            Data::Integer(value) => value.to_string(),
            Data::Float(value) => format!("{value:?}"),
            Data::Text(value) => {
                format!("the text {:?}", value.chars().take(60).collect::<String>())
            }
            Data::List(items) => format!("a list of {}", items.len()),
            Data::Table(_) => "a table".into(),
            Data::Other(what) => (*what).into(),
        };
        Mistake { at: self.at, message: format!("expected {wanted}, found {found}") }
    }

    /// Refuses any of `keys` that this table has; `why` follows "has no effect".
    #[inline(never)]
    pub fn forbid(&self, keys: &[&str], why: &str) -> Checked<()> {
        match self.entries().iter().find(|entry| keys.contains(&entry.key.as_str())) {
            Some(entry) => entry.at.mistake(format!("`{}` has no effect {why}", entry.key)),
            None => Ok(()),
        }
    }

    /// Refuses `key` in a table that lacks `other`.
    #[inline(never)]
    pub fn needs(&self, key: &str, other: &str) -> Checked<()> {
        if self.has(other) { Ok(()) } else { self.forbid(&[key], &format!("without `{other}`")) }
    }

    /// Refuses `key` in a table that has `other`.
    #[inline(never)]
    pub fn not_beside(&self, key: &str, other: &str) -> Checked<()> {
        if self.has(other) { self.forbid(&[key], &format!("beside `{other}`")) } else { Ok(()) }
    }
}

fn check_depth(depth: usize, at: Place) -> Checked<usize> {
    if depth > DEEPEST {
        return at.mistake(format!("this is nested deeper than the limit of {DEEPEST} levels"));
    }
    Ok(depth + 1)
}

fn from_toml_table(
    table: &dyn toml_edit::TableLike,
    span: Option<Range<usize>>,
    depth: usize,
) -> Checked<Node> {
    use toml_edit::Item;
    let depth = check_depth(depth, span.clone().into())?;
    let entries = table.iter().map(|(key, item)| {
        let key_span = table.key(key).and_then(toml_edit::Key::span);
        let span = item.span().or(key_span.clone());
        let node = match item {
            Item::Value(value) => Node { at: span.into(), ..from_toml(value, depth)? },
            Item::Table(table) => from_toml_table(table, span, depth)?,
            Item::ArrayOfTables(tables) => {
                let items = tables.iter().map(|table| from_toml_table(table, table.span(), depth));
                Node { data: Data::List(items.collect::<Checked<_>>()?), at: span.into() }
            }
            Item::None => Node { data: Data::Other("nothing"), at: span.into() },
        };
        Ok(Entry { key: key.into(), at: key_span.into(), node })
    });
    Ok(Node { data: Data::Table(entries.collect::<Checked<_>>()?), at: span.into() })
}

fn from_toml(value: &toml_edit::Value, depth: usize) -> Checked<Node> {
    use toml_edit::Value;
    let at = value.span().into();
    let data = match value {
        Value::String(text) => Data::Text(text.value().clone()),
        Value::Integer(number) => Data::Integer((*number.value()).into()),
        Value::Float(number) => Data::Float(*number.value()),
        Value::Boolean(value) => Data::Bool(*value.value()),
        Value::Datetime(_) => Data::Other("a date or a time of day"),
        Value::Array(items) => {
            let depth = check_depth(depth, at)?;
            Data::List(items.iter().map(|item| from_toml(item, depth)).collect::<Checked<_>>()?)
        }
        Value::InlineTable(table) => return from_toml_table(table, value.span(), depth),
    };
    Ok(Node { data, at })
}

fn json_place(range: jsonc_parser::common::Range) -> Place {
    Place::Text { start: range.start, end: range.end }
}

fn from_json(value: &ast::Value, depth: usize) -> Checked<Node> {
    let at = json_place(value.range());
    let depth = check_depth(depth, at)?;
    let data = match value {
        ast::Value::StringLit(text) => Data::Text(text.value.to_string()),
        ast::Value::NumberLit(number) => (number.value.parse().map(Data::Integer).ok())
            .or_else(|| number.value.parse().map(Data::Float).ok())
            .unwrap_or(Data::Other("a number that JSON does not have")),
        ast::Value::BooleanLit(value) => Data::Bool(value.value),
        ast::Value::NullKeyword(_) => Data::Other("null"),
        ast::Value::Array(list) => Data::List(
            list.elements.iter().map(|item| from_json(item, depth)).collect::<Checked<_>>()?,
        ),
        ast::Value::Object(object) => {
            let mut seen = std::collections::BTreeSet::new();
            let entries = object.properties.iter().map(|property| {
                let (key, at) = (property.name.as_str(), json_place(property.name.range()));
                if !seen.insert(key) {
                    return at.mistake(format!("`{key}` is given twice; remove one"));
                }
                Ok(Entry { key: key.into(), at, node: from_json(&property.value, depth)? })
            });
            Data::Table(entries.collect::<Checked<_>>()?)
        }
    };
    Ok(Node { data, at })
}
