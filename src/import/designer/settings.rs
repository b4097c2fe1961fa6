//! A `.pex`, an XML or binary `.plist`, or its JSON twin, as one flat list of settings under the
//! plist's names. It remembers which were asked for, so that the rest can be reported.
//!
//! The `plist` crate reads only the binary form. In XML it refuses what editors write and cocos2d
//! takes, such as `<integer>1.5</integer>` and an empty `<real/>`, and it keeps no line numbers.

use super::names::Names;
use crate::{
    Error, Result,
    import::{audit::Audit, excerpt, not_an_effect, span::Span},
    scene::document::{self, Data, Place},
};
use roxmltree::{Document, Node, ParsingOptions};
use std::{
    io::{self, Cursor, Read, Seek},
    path::Path,
};

/// Far more XML nodes than any effect has, and few enough that nesting cannot fill the stack.
const MOST_NODES: u32 = 2000;
const DESIGNER: &str = "Particle Designer";

/// Whose rules the numbers are played by.
#[derive(Clone, Copy, PartialEq)]
pub enum Runtime {
    Starling,
    Cocos,
}

struct Setting {
    /// Its name in a plist. Case varies from file to file, and is ignored.
    key: String,
    /// Its name in this file.
    called: String,
    /// `None` for a list, a table or their like.
    value: Option<String>,
    line: Option<u32>,
}

impl Setting {
    fn new(key: &str, value: Option<String>, line: Option<u32>) -> Self {
        Self { key: key.into(), called: excerpt(key), value, line }
    }
}

pub struct Settings<'a> {
    pub path: &'a Path,
    pub runtime: Runtime,
    /// The tool that the file is of.
    pub format: &'static str,
    list: Vec<Setting>,
    /// A setting goes by its place in the list.
    audit: Audit,
}

impl<'a> Settings<'a> {
    pub fn from_xml(text: &str, path: &'a Path) -> Result<Self> {
        let blank_lines = text[..text.len() - text.trim_start().len()].matches('\n').count() as u32;
        let document = parse_xml(text).map_err(|cause| match cause {
            roxmltree::Error::NodesLimitReached => not_an_effect(path, "a large XML document"),
            _ => Error::input(format!("{}: this XML is damaged: {cause}", path.display())),
        })?;
        let line = |node: Node| Some(document.text_pos_at(node.range().start).row + blank_lines);
        let root = document.root_element();
        let mut list = Vec::new();
        if root.has_tag_name("plist") {
            let table = root.first_element_child().filter(|node| node.has_tag_name("dict"));
            let keys =
                table.iter().flat_map(Node::children).filter(|node| node.has_tag_name("key"));
            for key in keys {
                let value = key.next_sibling_element().and_then(plist_value);
                list.push(Setting::new(key.text().unwrap_or_default().trim(), value, line(key)));
            }
            return Self::new(path, Runtime::Cocos, list, "a property list of another kind");
        }
        for element in root.children().filter(Node::is_element) {
            list.extend(pex_settings(element, line(element)));
        }
        let kind = match root.tag_name().name() {
            "svg" => "an SVG drawing".into(),
            "particleEmitterConfig" => "a .pex with no `maxParticles`".into(),
            name => format!("an XML document of <{}>", excerpt(name)),
        };
        Self::new(path, Runtime::Starling, list, &kind)
    }

    pub fn from_binary(bytes: &[u8], path: &'a Path) -> Result<Self> {
        let root = plist::Value::from_reader(&mut limited(bytes)).map_err(|cause| {
            Error::input(format!("{}: this binary plist is damaged: {cause}", path.display()))
        })?;
        let settings = root.as_dictionary().into_iter().flatten().map(|(key, value)| {
            let value = match value {
                plist::Value::String(text) => Some(text.clone()),
                plist::Value::Real(number) => Some(number.to_string()),
                plist::Value::Integer(number) => Some(number.to_string()),
                plist::Value::Boolean(flag) => Some(flag.to_string()),
                plist::Value::Data(data) => {
                    Some(base64::Engine::encode(&base64::prelude::BASE64_STANDARD, data))
                }
                _ => None,
            };
            Setting::new(key, value, None)
        });
        Self::new(path, Runtime::Cocos, settings.collect(), "a property list of another kind")
    }

    /// Whether it is well formed, for as far as an effect could reach.
    pub fn is_binary_plist(bytes: &[u8]) -> bool {
        let mut reader = limited(bytes);
        plist::Value::from_reader(&mut reader).is_ok() || reader.reads == 0
    }

    /// The same for XML.
    pub fn is_xml(text: &str) -> bool {
        matches!(parse_xml(text), Ok(_) | Err(roxmltree::Error::NodesLimitReached))
    }

    pub fn from_json(root: &document::Node, text: &str, path: &'a Path) -> Result<Self> {
        let settings = root.entries().iter().take(MOST_NODES as usize).map(|entry| {
            let value = match &entry.node.data {
                Data::Text(text) => Some(text.clone()),
                Data::Bool(flag) => Some(flag.to_string()),
                Data::Other("null") => Some(String::new()),
                _ => entry.node.number().map(|number| number.to_string()),
            };
            let line = match entry.at {
                Place::Text { start, .. } => Some(text[..start].matches('\n').count() as u32 + 1),
                _ => None,
            };
            Setting::new(&entry.key, value, line)
        });
        let otherwise = "Particle Designer JSON with no `maxParticles`";
        let settings = Self::new(path, Runtime::Cocos, settings.collect(), otherwise)?;
        Ok(Self { format: DESIGNER, ..settings })
    }

    /// `otherwise` is what the file is, if it is no effect.
    fn new(path: &'a Path, runtime: Runtime, list: Vec<Setting>, otherwise: &str) -> Result<Self> {
        let format = if runtime == Runtime::Cocos { "cocos2d" } else { DESIGNER };
        let settings = Self { path, runtime, format, list, audit: Audit::default() };
        match settings.get("maxParticles") {
            Some(_) => Ok(settings),
            None if settings.get("frames").is_some() => {
                Err(not_an_effect(path, "a sprite sheet's plist"))
            }
            None => Err(not_an_effect(path, otherwise)),
        }
    }

    /// Of a key that is given twice, the last.
    fn get(&self, key: &str) -> Option<&Setting> {
        let index = self.list.iter().rposition(|setting| setting.key.eq_ignore_ascii_case(key))?;
        self.audit.mark_read(index);
        Some(&self.list[index])
    }

    pub fn ignore(&self, key: &str) {
        self.get(key);
    }

    /// The name that this file has for a key.
    pub fn called(&self, key: &'a str) -> &str {
        self.get(key).map_or(key, |setting| &setting.called)
    }

    /// A setting that is there and is not blank.
    pub fn text(&self, key: &str) -> Option<&str> {
        self.get(key)?.value.as_deref().map(str::trim).filter(|text| !text.is_empty())
    }

    /// `names` reads what may be written in place of a number.
    fn optional(&self, key: &str, names: &Names) -> Result<Option<f64>> {
        let Some(Setting { called, value, line, .. }) = self.get(key) else { return Ok(None) };
        let number = match value.as_deref().map(str::trim) {
            Some("") => return Ok(None),
            Some("true") => Some(1.0),
            Some("false") => Some(0.0),
            text => text.and_then(|text| text.parse().ok().or_else(|| (names.number)(text))),
        };
        let Some(number) = number.filter(|number| number.is_finite()) else {
            let line = line.map_or(String::new(), |line| format!(":{line}"));
            let found = value
                .as_ref()
                .map_or("no single value".into(), |text| format!("\"{}\"", excerpt(text)));
            return Err(Error::input(format!(
                "{}{line}: `{called}` is {found}; it should be {}",
                self.path.display(),
                names.wanted
            )));
        };
        Ok(Some(self.audit.bounded(called, number)))
    }

    /// A number that older files leave out, and that is then 0.
    pub fn number(&self, key: &str) -> Result<f64> {
        Ok(self.optional(key, &Names::NONE)?.unwrap_or(0.0))
    }

    /// A number that every file should have.
    pub fn expected(&self, key: &str, otherwise: f64) -> Result<f64> {
        self.expected_code(key, otherwise, &Names::NONE)
    }

    /// As [`Self::number`], for one that some editors write by name.
    pub fn code(&self, key: &str, names: &Names) -> Result<f64> {
        Ok(self.optional(key, names)?.unwrap_or(0.0))
    }

    /// As [`Self::expected`], for one that some editors write by name.
    pub fn expected_code(&self, key: &str, otherwise: f64, names: &Names) -> Result<f64> {
        Ok(self.optional(key, names)?.unwrap_or_else(|| {
            self.audit.warn(key, &format!("is missing; {otherwise} is used"));
            otherwise
        }))
    }

    pub fn span(&self, base: &str, variance: &str) -> Result<Span> {
        Ok(Span::around(self.number(base)?, self.number(variance)?))
    }

    /// Whether a finish value is cocos2d's −1, which stands for the start value.
    pub fn means_unchanged(&self, key: &str) -> Result<bool> {
        Ok(self.runtime == Runtime::Cocos && self.number(key)? == -1.0)
    }

    /// Call last: it reports each setting that nothing asked for.
    pub fn warnings(&self) -> Vec<String> {
        for (index, Setting { key, called, .. }) in self.list.iter().enumerate() {
            let namesakes = self.list.iter().filter(|other| other.key.eq_ignore_ascii_case(key));
            match namesakes.count() {
                _ if self.audit.was_read(index) => {}
                1 => self.audit.warn(called, "is not known, and is left out"),
                _ => self.audit.warn(called, "is given more than once; only the last counts"),
            }
        }
        self.audit.take_warnings()
    }
}

fn plist_value(node: Node) -> Option<String> {
    match node.tag_name().name() {
        "real" | "integer" | "string" | "data" => {
            Some(node.children().filter(Node::is_text).filter_map(|part| part.text()).collect())
        }
        flag @ ("true" | "false") => Some(flag.into()),
        _ => None,
    }
}

/// `<gravity x="1" y="2"/>` is `gravityx` and `gravityy`.
fn pex_settings(element: Node, line: Option<u32>) -> Vec<Setting> {
    let name = element.tag_name().name();
    if element.attributes().len() == 0 {
        return vec![Setting::new(name, element.text().map(String::from), line)];
    }
    let settings = element.attributes().take(16).map(|attribute| {
        let value = Some(attribute.value().to_owned());
        let key = match (name.eq_ignore_ascii_case("texture"), attribute.name()) {
            (_, "value") => return Setting::new(name, value, line),
            (true, "name") => "textureFileName".into(),
            (true, "data") => "textureImageData".into(),
            (_, part) => format!("{name}{part}"),
        };
        let called = excerpt(&format!("{name} {}", attribute.name()));
        Setting { called, ..Setting::new(&key, value, line) }
    });
    settings.collect()
}

/// A reader that gives out. A binary plist may refer to one object many times over, and so
/// unfold to any size; each unfolding is a read.
struct LimitedReader<'a> {
    inner: Cursor<&'a [u8]>,
    reads: usize,
    bytes: usize,
}

impl Read for LimitedReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        let left = self.reads.checked_sub(1).zip(self.bytes.checked_sub(count));
        (self.reads, self.bytes) =
            left.ok_or_else(|| io::Error::other("it holds far more than an effect does"))?;
        Ok(count)
    }
}

impl Seek for LimitedReader<'_> {
    fn seek(&mut self, to: io::SeekFrom) -> io::Result<u64> {
        self.inner.seek(to)
    }
}

fn parse_xml(text: &str) -> Result<Document<'_>, roxmltree::Error> {
    // A plist has a DOCTYPE. With no resolver, nothing outside the file is ever fetched.
    let options =
        ParsingOptions { allow_dtd: true, nodes_limit: MOST_NODES, entity_resolver: None };
    Document::parse_with_options(text.trim_start(), options)
}

fn limited(bytes: &[u8]) -> LimitedReader<'_> {
    LimitedReader { inner: Cursor::new(bytes), reads: 10_000, bytes: 4 * bytes.len() + 65_536 }
}
