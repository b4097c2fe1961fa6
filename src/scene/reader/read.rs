//! Reading the tree into types. `macros` writes the readers of tables and of words.

use super::{
    context::Context,
    document::{Checked, Data, Entry, Node},
    kind::{Bounds, Key, Kind},
    suggest::{meant, suggest},
};
use indexmap::IndexMap;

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
    pub fn read<T: Keys>(node: &'a Node, context: &mut Context) -> Checked<T> {
        if !matches!(node.data, Data::Table(_)) {
            return node.is_not("a table, such as { key = value }");
        }
        let mut table = Self { node, asked: Vec::new() };
        let value = T::take(&mut table, context);
        table.check_rest(value.is_ok(), T::keys)?;
        value
    }

    /// Refuses the keys that nothing took. It is not generic, so that it is compiled only once.
    fn check_rest(&self, is_read: bool, keys: fn() -> Vec<Key>) -> Checked<()> {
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
            let hint = hint(&entry.key, self.node, &keys);
            return entry.at.mistake(format!("unknown key `{}`; {hint}", entry.key));
        }
        let Some(entry) = first.filter(|_| is_read) else { return Ok(()) };
        let variants = variants_with(&entry.key, &keys);
        entry.at.mistake(format!("`{}` has no effect here; it goes with {variants}", entry.key))
    }

    pub fn take<T: Read>(
        &mut self,
        key: &'static str,
        bounds: Bounds,
        default: Option<&str>,
        context: &mut Context,
    ) -> Checked<T> {
        self.asked.push(key);
        context.inside(key, |context| match (self.node.get(key), default) {
            (Some(node), _) => T::read(node, bounds, context).map_err(|mistake| mistake.about(key)),
            (None, Some(text)) => T::read(&Node::default_of(text), bounds, context),
            (None, None) => match T::absent() {
                Some(value) => Ok(value),
                None => {
                    let wanted = T::kind(bounds).label();
                    self.node.at.mistake(format!("this table needs `{key}` ({wanted})"))
                }
            },
        })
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

/// The variants that have the key `name`, such as `shape = "square" or "ring"`.
fn variants_with(name: &str, keys: &[Key]) -> String {
    let homes = keys.iter().filter(|key| key.name == name).filter_map(|key| key.only.as_ref());
    let tag = homes.clone().next().map_or("type", |only| only.tag);
    let words = homes.flat_map(|only| &only.words).map(|word| format!("\"{word}\""));
    format!("{tag} = {}", words.collect::<Vec<_>>().join(" or "))
}

/// Points to the table inside this one that has the key, or else to a key like it.
fn hint(wrong: &str, table: &Node, keys: &[Key]) -> String {
    let holds = |key: &&Key| matches!(&key.kind, Kind::Table(inner) if inner.iter().any(|k| k.name == wrong));
    let own = keys.iter().filter(|key| applies(key, table, keys));
    let homes: Vec<_> =
        own.clone().filter(holds).map(|home| format!("`{}.{wrong}`", home.name)).collect();
    if !homes.is_empty() {
        return format!("did you mean {}?", homes.join(" or "));
    }
    let own: Vec<_> = own.map(|key| key.name).collect();
    let all: Vec<_> = keys.iter().map(|key| key.name).collect();
    match (meant(wrong, &own), meant(wrong, &all)) {
        (None, Some(name)) => {
            format!("did you mean `{name}`? It goes with {}", variants_with(name, keys))
        }
        _ => suggest(wrong, own.into_iter()),
    }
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
        let items =
            if let Data::List(items) = &node.data { items } else { std::slice::from_ref(node) };
        let read = |(index, item)| context.inside(index, |context| T::read(item, bounds, context));
        items.iter().enumerate().map(read).collect()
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
        let named = entries.iter().map(|Entry { key, node, .. }| {
            Ok((key.clone(), context.inside(key, |context| T::read(node, bounds, context))?))
        });
        named.collect::<Checked<_>>().map(Self)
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
