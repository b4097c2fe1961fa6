//! Reading the tree into types. `macros` writes the readers of tables and of words.
//!
//! What is generic here is compiled for each type that a key has, and would be again for each key if
//! it were inlined. So it is kept short and out of line, and plain functions do the work.

use super::{
    context::Context,
    document::{Checked, Data, Entry, Mistake, Node},
    kind::{Bounds, Key, KeysOf, Kind, KindOf},
    stray,
    suggest::suggest,
};
use indexmap::IndexMap;
use std::borrow::Cow;

/// A type that a key can take. `bounds` apply to every number inside it.
pub trait Read: Sized {
    fn read(node: &Node, bounds: Bounds, context: &mut Context) -> Checked<Self>;

    fn kind(bounds: Bounds) -> Kind;

    /// What its numbers are held to, for a key with these bounds.
    fn bounds(bounds: Bounds) -> Bounds {
        bounds
    }

    /// Its value when the key is left out and has no default. `None` makes the key required.
    fn absent() -> Option<Self> {
        None
    }
}

/// Whether a key of this type may be left out, though it has no default.
pub fn is_optional<T: Read>() -> bool {
    T::absent().is_some()
}

/// A set of keys: a table, or a part of one.
pub trait Keys: Sized {
    fn take(table: &mut Table, context: &mut Context) -> Checked<Self>;

    fn keys() -> Vec<Key>;
}

/// A table that is being read, with the keys that were asked of it so far.
pub struct Table<'a> {
    pub node: &'a Node,
    asked: Vec<&'static str>,
}

impl<'a> Table<'a> {
    /// Reads a whole table, refusing keys that nothing took.
    #[inline(never)]
    pub fn read<T: Keys>(node: &'a Node, context: &mut Context) -> Checked<T> {
        let mut table = Self::open(node)?;
        let value = T::take(&mut table, context);
        table.check_rest(value.is_ok(), T::keys)?;
        value
    }

    fn open(node: &'a Node) -> Checked<Self> {
        match node.data {
            Data::Table(_) => Ok(Self { node, asked: Vec::new() }),
            _ => node.is_not("a table, such as { key = value }"),
        }
    }

    /// Refuses the keys that nothing took.
    fn check_rest(&self, is_read: bool, keys: KeysOf) -> Checked<()> {
        let mut left = self.node.entries().iter().filter(|e| !self.asked.contains(&e.key.as_str()));
        let first = left.clone().next();
        if is_read && first.is_none() {
            return Ok(());
        }
        // A tag says which other keys there are, and a misspelt key explains a missing one. So they
        // are reported first, in that order.
        let keys = keys();
        check_tags(self.node, &keys)?;
        if let Some(entry) = left.find(|entry| keys.iter().all(|key| key.name != entry.key)) {
            return entry.at.mistake(stray::unknown(&entry.key, self.node, &keys));
        }
        let Some(entry) = first.filter(|_| is_read) else { return Ok(()) };
        entry.at.mistake(stray::of_another_variant(&entry.key, self.node, &keys))
    }

    #[inline(never)]
    pub fn take<T: Read>(
        &mut self,
        key: &'static str,
        bounds: Bounds,
        default: Option<&str>,
        context: &mut Context,
    ) -> Checked<T> {
        let outside = context.enter(&key);
        let value = match &self.ask(key, default) {
            Some(node) => T::read(node, bounds, context),
            None => T::absent().ok_or_else(|| self.lacks(key, T::kind, bounds)),
        };
        context.leave(outside);
        value.map_err(|mistake| mistake.about(key))
    }

    /// What is written for `key`, or else its default.
    #[inline(never)]
    fn ask(&mut self, key: &'static str, default: Option<&str>) -> Option<Cow<'a, Node>> {
        self.asked.push(key);
        let written = self.node.get(key).map(Cow::Borrowed);
        written.or_else(|| default.map(Node::default_of).map(Cow::Owned))
    }

    #[cold]
    fn lacks(&self, key: &str, kind: KindOf, bounds: Bounds) -> Mistake {
        let wanted = kind(bounds).label();
        Mistake { at: self.node.at, message: format!("this table needs `{key}` ({wanted})") }
    }
}

fn check_tags(table: &Node, keys: &[Key]) -> Checked<()> {
    let tags: Vec<_> = keys.iter().filter_map(|key| Some(key.only.as_ref()?.tag)).collect();
    for key in keys.iter().filter(|key| tags.contains(&key.name)) {
        if let (Some(node), Kind::Word(words)) = (table.get(key.name), &key.kind) {
            let words: Vec<_> = words.iter().map(|&(word, _)| word).collect();
            word(node, &words).map_err(|mistake| mistake.about(key.name))?;
        }
    }
    Ok(())
}

/// Whether `key` belongs to the variant that `table` is of, or may.
pub(super) fn applies(key: &Key, table: &Node, keys: &[Key]) -> bool {
    key.only.as_ref().is_none_or(|only| {
        let default = || keys.iter().find(|key| key.name == only.tag)?.default;
        let word = table.get(only.tag).and_then(Node::text).or_else(default);
        word.is_none_or(|word| only.words.contains(&word.trim_matches('"')))
    })
}

/// The index of the word that `node` holds.
pub fn word(node: &Node, words: &[&str]) -> Checked<usize> {
    let Some(text) = node.text() else {
        return node.is_not(&format!("one of {}", words.join(", ")));
    };
    match words.iter().position(|word| *word == text) {
        Some(index) => Ok(index),
        None => node
            .at
            .mistake(format!("unknown value `{text}`; {}", suggest(text, words.iter().copied()))),
    }
}

impl<T: Read> Read for Option<T> {
    fn read(node: &Node, bounds: Bounds, context: &mut Context) -> Checked<Self> {
        T::read(node, bounds, context).map(Some)
    }

    fn kind(bounds: Bounds) -> Kind {
        T::kind(bounds)
    }

    fn absent() -> Option<Self> {
        Some(None)
    }
}

/// A list. One item may stand for a list of one.
impl<T: Read> Read for Vec<T> {
    fn read(node: &Node, bounds: Bounds, context: &mut Context) -> Checked<Self> {
        let mut items = Vec::with_capacity(node.as_list().len());
        for (index, item) in node.as_list().iter().enumerate() {
            items.push(context.read_at(&index, item, bounds)?);
        }
        Ok(items)
    }

    fn kind(bounds: Bounds) -> Kind {
        Kind::list(T::kind(bounds))
    }

    fn absent() -> Option<Self> {
        Some(Vec::new())
    }
}

/// A table whose keys the user names, in the order written.
#[derive(Clone, Debug)]
pub struct Named<T>(pub IndexMap<String, T>);

impl<T: Read> Read for Named<T> {
    fn read(node: &Node, bounds: Bounds, context: &mut Context) -> Checked<Self> {
        let Data::Table(entries) = &node.data else { return node.is_not("a table of names") };
        let mut named = IndexMap::new();
        for Entry { key, node, .. } in entries {
            named.insert(key.clone(), context.read_at(key, node, bounds)?);
        }
        Ok(Self(named))
    }

    fn kind(bounds: Bounds) -> Kind {
        Kind::Map(Box::new(T::kind(bounds)))
    }

    fn absent() -> Option<Self> {
        Some(Self::default())
    }
}

impl<T> Default for Named<T> {
    fn default() -> Self {
        Self(IndexMap::new())
    }
}

impl<T> Named<T> {
    /// The index of the entry that `node` names. `what` is the kind of thing, for the message.
    pub fn find(&self, node: &Node, what: &str) -> Checked<usize> {
        let Some(text) = node.text() else { return node.is_not(&format!("the name of a {what}")) };
        match self.0.get_index_of(text) {
            Some(index) => Ok(index),
            None => {
                let names = self.0.keys().map(String::as_str);
                node.at.mistake(format!("there is no {what} `{text}`; {}", suggest(text, names)))
            }
        }
    }

    pub fn get(&self, node: &Node, what: &str) -> Checked<&T> {
        Ok(&self.0[self.find(node, what)?])
    }
}

impl<T: Keys> Keys for Box<T> {
    fn take(table: &mut Table, context: &mut Context) -> Checked<Self> {
        T::take(table, context).map(Self::new)
    }

    fn keys() -> Vec<Key> {
        T::keys()
    }
}
