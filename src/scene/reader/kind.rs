//! What each key takes, as data. The schema, the reference and the suggestions are made from it.

/// The least and the greatest number that a key takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds(pub f64, pub f64);

impl Bounds {
    /// Roomy enough for any effect, and small enough that products of a few stay finite.
    pub const ANY: Self = Self(-BIG, BIG);
}

/// The size of the largest ordinary number in a scene.
pub const BIG: f64 = crate::base::limits::NUMBER;

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Number(Bounds),
    Whole(Bounds),
    Bool,
    Text,
    /// One of these words, each with its meaning.
    Word(Vec<(&'static str, &'static str)>),
    List {
        item: Box<Kind>,
        least: usize,
        most: Option<usize>,
    },
    /// A table whose keys the user names.
    Map(Box<Kind>),
    Table(Vec<Key>),
    Either(Vec<Kind>),
    /// A form that the reference calls by a name and does not spell out each time.
    Called(String, Box<Kind>),
}

impl Kind {
    pub fn list(item: Self) -> Self {
        Self::List { item: Box::new(item), least: 0, most: None }
    }

    pub fn called(self, name: impl Into<String>) -> Self {
        Self::Called(name.into(), Box::new(self))
    }

    /// This or `other`, which the label calls `name`.
    #[inline(never)]
    pub fn or_also(self, name: &str, other: Self) -> Self {
        let label = format!("{}; {name}", self.label());
        Self::Either(vec![self, other]).called(label)
    }

    /// This, or a formula that is worked out `when`.
    #[inline(never)]
    pub fn or_formula(self, when: &str) -> Self {
        let label = format!("{}; formula {when}", self.label());
        self.called(label)
    }

    /// Whether a formula can stand for this plain form.
    pub fn takes_formula(&self) -> bool {
        match self {
            Self::Number(_) | Self::Whole(_) | Self::Bool => true,
            Self::List { most, .. } => most.is_some(),
            _ => false,
        }
    }

    /// A few words for the reference and for messages.
    pub fn label(&self) -> String {
        match self {
            Self::Number(bounds) => format!("number{}", bounds.label()),
            Self::Whole(bounds) => format!("whole number{}", bounds.label()),
            Self::Bool => "true or false".into(),
            Self::Text => "text".into(),
            Self::Word(words) if words.len() == 1 => format!("\"{}\"", words[0].0),
            Self::Word(_) => "word".into(),
            Self::List { item, most: Some(most), .. } => format!("{most} × {}", item.label()),
            Self::List { item, .. } => format!("list of {}", item.label()),
            Self::Map(item) => format!("names, each with: {}", item.label()),
            Self::Table(_) => "table".into(),
            Self::Either(kinds) => kinds.iter().map(Self::label).collect::<Vec<_>>().join(", or "),
            Self::Called(name, _) => name.clone(),
        }
    }
}

impl Bounds {
    fn label(self) -> String {
        match (self.0 == -BIG, self.1 >= BIG) {
            (true, true) => String::new(),
            (false, true) => format!(" from {}", self.0),
            _ => format!(" {} to {}", self.0, self.1),
        }
    }
}

/// One key of a table.
#[derive(Clone, Debug, PartialEq)]
pub struct Key {
    pub name: &'static str,
    pub doc: &'static str,
    pub kind: Kind,
    /// As TOML. A default that depends on other keys is left to the help.
    pub default: Option<&'static str>,
    pub required: bool,
    /// Set when the key belongs only to some variants of its table.
    pub only: Option<Only>,
}

/// The values of the key `tag` that another key goes with.
#[derive(Clone, Debug, PartialEq)]
pub struct Only {
    pub tag: &'static str,
    pub words: Vec<&'static str>,
}

/// A key as the macros give it: constant data, from which its [`Key`] is made when it is asked for.
pub struct Definition {
    pub name: &'static str,
    pub doc: &'static str,
    pub kind: KindOf,
    pub bounds: Bounds,
    pub default: Option<&'static str>,
    /// What is read in place of a default that the table's `check` fills in.
    pub stand_in: Option<&'static str>,
    /// Whether its type has a value for a key that is left out.
    pub is_optional: fn() -> bool,
}

impl Definition {
    fn key(&self) -> Key {
        let Self { name, doc, kind, bounds, default, stand_in, is_optional } = *self;
        let required = default.or(stand_in).is_none() && !is_optional();
        Key { name, doc, kind: kind(bounds), default, required, only: None }
    }
}

/// Gives what a type takes, for a key with these bounds.
pub type KindOf = fn(Bounds) -> Kind;

/// Lists a set of keys.
pub type KeysOf = fn() -> Vec<Key>;

/// A table's own keys, and then those of the sets that it takes in.
#[inline(never)]
pub fn keys_of_table(own: &[Definition], parts: &[KeysOf]) -> Vec<Key> {
    let mut all: Vec<_> = own.iter().map(Definition::key).collect();
    for part in parts {
        all.extend(part());
    }
    all
}

/// A tag, and then the keys that go with each of its words. One that several share is listed once.
#[inline(never)]
pub fn keys_of_variants(tag: &Definition, variants: &[(&'static str, KeysOf)]) -> Vec<Key> {
    let mut all = vec![tag.key()];
    for &(word, keys) in variants {
        for key in keys() {
            let twin = all.iter_mut().find(|other| (other.name, other.doc) == (key.name, key.doc));
            match twin.and_then(|twin| twin.only.as_mut()) {
                Some(only) => only.words.push(word),
                None => {
                    all.push(Key { only: Some(Only { tag: tag.name, words: vec![word] }), ..key });
                }
            }
        }
    }
    all
}
