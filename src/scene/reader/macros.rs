//! The one definition of each key: these macros make its field, its reader and its description.
//!
//! They are expanded for hundreds of keys, so they give data and calls, and leave the work to `read`.

/// Defines a table. Each field reads `name [as "key"]: Type [least, most] = "TOML default"`, and its
/// doc comment is the user's help. `BIG` stands for the largest ordinary number.
///
/// - `=>` in place of `=` marks a stand-in for a default that `check` fills in and the help describes.
/// - `#[needs(other)]` and `#[not_beside(other)]` refuse the key where it would have no effect.
/// - `..name: Type` takes in another set of keys.
/// - `check` names a method that vets and completes the table once it is read.
macro_rules! table {
    (
        $(#[doc = $doc:literal])*
        pub struct $name:ident {
            $(
                $(#[doc = $help:literal])*
                $(#[needs($needed:ident)])?
                $(#[not_beside($rival:ident)])?
                $field:ident $(as $key:literal)? : $type:ty $([$least:expr, $most:expr])?
                    $(= $default:expr)? $(=> $stand_in:literal)?,
            )*
            $(..$part:ident : $part_type:ty,)*
        }
        $(check $check:ident)?
    ) => {
        $(#[doc = $doc])*
        #[derive(Clone, Debug)]
        pub struct $name {
            $($(#[doc = $help])* pub $field: $type,)*
            $(pub $part: $part_type,)*
        }

        const _: () = {
            use $crate::scene::{context::Context, document::Checked, kind::*, read::*};

            impl Keys for $name {
                fn take(table: &mut Table, context: &mut Context) -> Checked<Self> {
                    let value = Self {
                        $($field: table.take(
                            first!($($key,)? stringify!($field)),
                            first!($(Bounds($least as f64, $most as f64),)? Bounds::ANY),
                            first!($(Some($default),)? $(Some($stand_in),)? None),
                            context,
                        )?,)*
                        $($part: Keys::take(table, context)?,)*
                    };
                    $({
                        let _key = first!($($key,)? stringify!($field));
                        $(table.node.needs(_key, keys!(Self: $needed)[0])?;)?
                        $(table.node.not_beside(_key, keys!(Self: $rival)[0])?;)?
                    })*
                    $(let value = value.$check(table.node, context)?;)?
                    Ok(value)
                }

                fn keys() -> Vec<Key> {
                    const OWN: &[Definition] = &[$(Definition {
                        name: first!($($key,)? stringify!($field)),
                        doc: concat!($($help),*),
                        kind: <$type>::kind,
                        bounds: first!($(Bounds($least as f64, $most as f64),)? Bounds::ANY),
                        default: first!($(Some($default),)? None),
                        stand_in: first!($(Some($stand_in),)? None),
                        is_optional: is_optional::<$type>,
                    }),*];
                    keys_of_table(OWN, &[$(<$part_type>::keys),*])
                }
            }
        };
        read_as_table!($name);
    };
}

/// Defines a table whose key `tag` says which other keys it has.
macro_rules! variants {
    (
        #[doc = $doc:literal]
        pub enum $name:ident by $tag:literal $(= $default:literal)? {
            $($(#[doc = $help:literal])* $variant:ident $(($keys:ty))? = $word:literal,)*
        }
    ) => {
        #[doc = $doc]
        #[derive(Clone, Debug)]
        pub enum $name {
            $($(#[doc = $help])* $variant $(($keys))?,)*
        }

        const _: () = {
            use $crate::scene::{context::Context, document::Checked, kind::*, read::*};

            words! { pub enum Tag { $($(#[doc = $help])* $variant = $word,)* } }
            const DEFAULT: Option<&str> = first!($(Some(concat!('"', $default, '"')),)? None);

            impl Keys for $name {
                fn take(table: &mut Table, context: &mut Context) -> Checked<Self> {
                    Ok(match table.take($tag, Bounds::ANY, DEFAULT, context)? {
                        $(Tag::$variant => Self::$variant $((<$keys as Keys>::take(table, context)?))?,)*
                    })
                }

                fn keys() -> Vec<Key> {
                    const TAG: Definition = Definition {
                        name: $tag,
                        doc: $doc,
                        kind: Tag::kind,
                        bounds: Bounds::ANY,
                        default: DEFAULT,
                        stand_in: None,
                        is_optional: is_optional::<Tag>,
                    };
                    keys_of_variants(&TAG, &[$($(($word, <$keys>::keys),)?)*])
                }
            }
        };
        read_as_table!($name);
    };
}

/// Defines a choice of words.
macro_rules! words {
    (
        $(#[doc = $doc:literal])*
        pub enum $name:ident { $($(#[doc = $help:literal])* $variant:ident = $word:literal,)* }
    ) => {
        $(#[doc = $doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name {
            $($(#[doc = $help])* $variant,)*
        }

        words!(impl $name { $($(#[doc = $help])* $variant = $word,)* });
    };
    (impl $name:ident { $($(#[doc = $help:literal])* $variant:ident = $word:literal,)* }) => {
        impl $name {
            /// As a scene spells it.
            #[allow(dead_code, reason = "only an importer writes words")]
            pub fn word(self) -> &'static str {
                match self { $(Self::$variant => $word,)* }
            }
        }

        const _: () = {
            use $crate::scene::{context::Context, document::*, kind::*, read::*};

            impl Read for $name {
                fn read(node: &Node, _: Bounds, _: &mut Context) -> Checked<Self> {
                    Ok([$(Self::$variant),*][word(node, &[$($word),*])?])
                }

                fn kind(_: Bounds) -> Kind {
                    Kind::Word(vec![$(($word, concat!($($help),*))),*])
                }
            }
        };
    };
}

macro_rules! read_as_table {
    ($name:ident) => {
        const _: () = {
            use $crate::scene::{context::Context, document::*, kind::*, read::*};

            impl Read for $name {
                fn read(node: &Node, _: Bounds, context: &mut Context) -> Checked<Self> {
                    Table::read(node, context)
                }

                fn kind(_: Bounds) -> Kind {
                    Kind::Table(Self::keys())
                }
            }
        };
    };
}

/// The keys of some of a table's fields, which stop compiling if a field is renamed.
macro_rules! keys {
    ($table:ty: $($($step:ident).+ $(as $key:literal)?),+) => {{
        let _ = |table: &$table| { $(let _ = &table.$($step).+;)+ };
        [$(first!($($key,)? last!($(stringify!($step)),+))),+]
    }};
}

macro_rules! last {
    ($last:expr) => { $last };
    ($first:expr, $($rest:expr),+) => { last!($($rest),+) };
}

/// The first of its arguments, so that an optional part of a macro can have a fallback.
macro_rules! first {
    ($first:expr $(, $rest:expr)*) => {
        $first
    };
}
