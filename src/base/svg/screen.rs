//! What is checked of an SVG before it is resolved: that this will end soon, and what will be lost.

use super::{Omissions, path};
use crate::base::limits::{SVG_BYTES, SVG_DEPTH, SVG_STYLES};
use roxmltree::{Document, Node, NodeId};
use simplecss::{AttributeOperator, DeclarationTokenizer, PseudoClass, StyleSheet};
use std::{cell::Cell, collections::HashMap};

/// What an element and any other node count as, beside their text.
const ELEMENT_BYTES: u64 = 400;
pub const NODE_BYTES: u64 = 40;
/// The parser compares each attribute of an element with all the others.
const MOST_ATTRIBUTES: usize = 256;

pub fn too_large() -> String {
    format!(
        "with its references written out, the SVG passes the limit of {} MB; simplify it, or save \
         it as a PNG",
        SVG_BYTES >> 20
    )
}

fn too_deep() -> String {
    format!("the SVG's elements and references pass the limit of {SVG_DEPTH} levels; ungroup them")
}

/// Refuses what would fill the XML parser's stack or memory.
pub fn markup(text: &str) -> Result<(), String> {
    const SKIPPED: [(&str, &str); 3] = [("<!--", "-->"), ("<![CDATA[", "]]>"), ("<?", "?>")];
    let (mut rest, mut depth, mut entities, mut longest) = (text, 0_u32, 0, 0);
    while let Some(start) = rest.find('<') {
        rest = &rest[start..];
        let skipped = SKIPPED.iter().find_map(|(open, end)| Some((rest.strip_prefix(open)?, end)));
        if let Some((inside, end)) = skipped {
            rest = inside.split_once(end).map_or("", |(_, after)| after);
            continue;
        }
        let (mut quote, mut attributes) = (None, 0);
        let end = rest.bytes().position(|byte| {
            match quote {
                None if matches!(byte, b'"' | b'\'') => quote = Some(byte),
                Some(open) if byte == open => (quote, attributes) = (None, attributes + 1),
                _ => {}
            }
            quote.is_none() && matches!(byte, b'>' | b'[')
        });
        let tag = &rest[1..end.unwrap_or(rest.len())];
        let is_entity = tag.starts_with("!ENTITY");
        if is_entity && tag.contains(['<', '&']) {
            return Err("the SVG has an entity that holds markup or other entities, which passes \
                        the limit of one level; save it as a plain SVG"
                .into());
        }
        if tag.contains('<') || attributes > MOST_ATTRIBUTES {
            let line = text[..text.len() - rest.len()].matches('\n').count() + 1;
            return Err(format!(
                "the SVG is damaged: a tag on line {line} is not closed, or passes the limit of \
                 {MOST_ATTRIBUTES} attributes"
            ));
        }
        if is_entity {
            (entities, longest) = (entities + 1, tag.len().max(longest));
        } else if tag.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if !tag.starts_with('!') && !tag.ends_with('/') {
            depth += 1;
        }
        if depth > SVG_DEPTH {
            return Err(too_deep());
        }
        rest = &rest[1 + tag.len()..];
    }
    let expanded = (entities + longest) as u64 * text.matches('&').count() as u64;
    if text.len() as u64 + expanded > SVG_BYTES { Err(too_large()) } else { Ok(()) }
}

pub fn document(xml: &Document, omissions: &mut Omissions) -> Result<(), String> {
    let styles = xml.descendants().filter(|node| node.has_tag_name("style"));
    let styles: Vec<String> =
        styles.map(|style| style.children().filter_map(|text| text.text()).collect()).collect();
    // At the end of each declaration, the CSS parser counts the lines before it.
    let scanned = |css: &str| css.match_indices(':').map(|(at, _)| at as u64).sum::<u64>();
    let inline = xml.descendants().filter_map(|node| node.attribute("style").map(scanned));
    if styles.iter().map(|style| scanned(style)).chain(inline).sum::<u64>() > SVG_STYLES {
        return Err(format!(
            "the SVG's styles pass the limit of {SVG_STYLES} bytes, counting for each declaration \
             all that stands before it; save it with presentation attributes, and no style sheet"
        ));
    }
    let mut sheet = StyleSheet::new();
    for style in &styles {
        // Each selector of a list gets its own copy of the declarations.
        let copies = |rule: &str| {
            let (selectors, declarations) = rule.split_once('{').unwrap_or((rule, ""));
            selectors.split(',').count() as u64 * declarations.len() as u64
        };
        if style.split('}').map(copies).sum::<u64>() > SVG_BYTES / 8 {
            return Err(too_large());
        }
        sheet.parse_more(style);
        let plain = without_comments(style);
        omissions.extend(plain.split('}').find_map(|rule| lost_paint(rule.rsplit_once('{')?.1)));
        omissions.extend(style.contains("@import").then_some(OTHER_FILES));
        omissions.extend(style.contains("@keyframes").then_some(ANIMATION));
    }
    let mut audit = Audit {
        sheet,
        named: HashMap::new(),
        weighed: HashMap::new(),
        links: HashMap::new(),
        steps: Cell::new(0),
        omissions,
    };
    for node in xml.descendants() {
        node.attribute("id")
            .into_iter()
            .for_each(|id| audit.named.entry(id).or_default().push(node));
    }
    for node in xml.descendants().filter(Node::is_element) {
        audit.inspect(node)?;
    }
    audit.weigh(xml.root_element(), 0).map(drop)
}

const OTHER_FILES: &str = "the other files that it links to (embed them)";
const ANIMATION: &str = "its animation (animate the particles)";

/// An element with all that it holds and refers to.
#[derive(Clone, Copy)]
struct Weight {
    bytes: u64,
    levels: u32,
    elements: u64,
}

struct Audit<'a, 'input> {
    sheet: StyleSheet<'a>,
    named: HashMap<&'a str, Vec<Node<'a, 'input>>>,
    /// `None` while it is being weighed.
    weighed: HashMap<NodeId, Option<Weight>>,
    /// Each element's own bytes, and the elements that it refers to.
    links: HashMap<NodeId, (u64, Vec<Node<'a, 'input>>)>,
    /// Of matching selectors so far.
    steps: Cell<u64>,
    omissions: &'a mut Omissions,
}

impl<'a, 'input> Audit<'a, 'input> {
    fn inspect(&mut self, node: Node<'a, 'input>) -> Result<(), String> {
        let tag = node.tag_name().name();
        let mut values: Vec<_> = node.attributes().map(|at| (at.name(), at.value())).collect();
        let style = node.attribute("style").unwrap_or("");
        values.extend(DeclarationTokenizer::from(style).map(|one| (one.name, one.value)));
        self.omissions.extend(lost_paint(&without_comments(style)));
        let before = self.steps.get();
        for rule in &self.sheet.rules {
            let subject = Subject { node, steps: &self.steps };
            if subject.step() && rule.selector.matches(&subject) {
                self.steps.set(self.steps.get() + 4 * rule.declarations.len() as u64);
                values.extend(rule.declarations.iter().map(|one| (one.name, one.value)));
            }
        }
        let (mut bytes, mut links) = (ELEMENT_BYTES + self.steps.get() - before, Vec::new());
        self.omissions.extend(lost_element(tag).filter(|_| tag != "text" || node.has_children()));
        for (name, value) in values.into_iter().filter(|&(name, _)| name != "style") {
            let is_link = name == "href" && tag != "a";
            self.omissions.extend(lost_value(name, value.trim(), is_link));
            if is_vast(name, value) {
                return Err(format!("the SVG has a `{name}` past the limit of {:e}", path::VAST));
            }
            let urls = value.split("url(").skip(1).filter_map(|rest| rest.split(')').next());
            let ids = urls.chain(is_link.then_some(value)).filter_map(|url| {
                url.trim_matches(|c: char| c.is_whitespace() || "\"'".contains(c)).strip_prefix('#')
            });
            // Of the elements that share a name, `use` takes the first and the rest the last.
            let found = ids.filter_map(|id| self.named.get(id));
            links.extend(
                found.filter_map(|all| if tag == "use" { all.first() } else { all.last() }),
            );
            bytes += value.len() as u64;
            self.steps.set(self.steps.get() + value.len() as u64 / 8);
        }
        self.links.insert(node.id(), (bytes, links));
        if self.steps.get() > SVG_BYTES / 4 { Err(too_large()) } else { Ok(()) }
    }

    fn weigh(&mut self, node: Node<'a, 'input>, depth: u32) -> Result<Weight, String> {
        match self.weighed.get(&node.id()) {
            Some(&Some(weight)) => return Ok(weight),
            Some(None) => {
                let id = node.attribute("id").unwrap_or_default();
                return Err(format!(
                    "the SVG's `#{id:.80}` refers to itself; remove that reference"
                ));
            }
            None if depth > SVG_DEPTH => return Err(too_deep()),
            None => self.weighed.insert(node.id(), None),
        };
        let (bytes, mut links) = self.links[&node.id()].clone();
        let is_pattern = |node: &Node| node.has_tag_name("pattern");
        if is_pattern(&node) || node.has_tag_name("mask") {
            // What it holds can inherit a pattern from further up.
            let inherited = node.ancestors().skip(1).filter_map(|up| self.links.get(&up.id()));
            let is_open = |link: &Node| matches!(self.weighed.get(&link.id()), Some(None));
            let patterns = inherited.flat_map(|(_, links)| links).copied().filter(is_pattern);
            links.extend(patterns.filter(|link| !is_open(link)));
        }
        let (patterns, others): (Vec<_>, Vec<_>) = links.into_iter().partition(is_pattern);
        let links = others.into_iter().chain(patterns);
        let mut weight = Weight { bytes, levels: 1, elements: 1 };
        let children = node.children().map(|child| (child, false));
        for (other, is_link) in children.chain(links.map(|link| (link, true))) {
            if !other.is_element() {
                weight.bytes += NODE_BYTES;
                continue;
            }
            let inner = self.weigh(other, depth + 1)?;
            let is_inherited = is_link && is_pattern(&other);
            weight.bytes += inner.bytes * if is_inherited { weight.elements } else { 1 };
            weight.levels = weight.levels.max(inner.levels + 1);
            weight.elements += if is_inherited { 0 } else { inner.elements };
            if weight.bytes > SVG_BYTES {
                return Err(too_large());
            }
        }
        self.weighed.insert(node.id(), Some(weight));
        if weight.levels > SVG_DEPTH { Err(too_deep()) } else { Ok(weight) }
    }
}

/// Whether it could make an arc so large that it takes millions of curves.
fn is_vast(name: &str, value: &str) -> bool {
    match name {
        "d" => path::is_vast(value),
        "r" | "rx" | "ry" | "font-size" | "viewBox" => {
            svgtypes::LengthListParser::from(value).flatten().any(|at| at.number > path::VAST)
        }
        _ => false,
    }
}

fn lost_element(tag: &str) -> Option<&'static str> {
    Some(match tag {
        "text" | "flowRoot" => "its text (convert that to outlines, or use shape = \"text\")",
        "script" => "running its scripts",
        "animate" | "animateColor" | "animateMotion" | "animateTransform" | "set" => ANIMATION,
        "foreignObject" => "its foreignObject (redraw that as shapes)",
        "meshgradient" | "meshGradient" | "hatch" => "its meshes and hatches (embed them as a PNG)",
        _ => return None,
    })
}

fn without_comments(css: &str) -> String {
    let mut pieces = css.split("/*");
    let first = pieces.next().unwrap_or_default();
    let later = pieces.filter_map(|piece| Some(piece.split_once("*/")?.1));
    [first].into_iter().chain(later).collect()
}

/// The CSS parser gives up at a declaration that it cannot read, where a browser goes on to the next.
fn lost_paint(declarations: &str) -> Option<&'static str> {
    const FAMILIES: [&str; 3] = ["fill", "stroke", "stop-"];
    const OTHERS: [&str; 5] = ["color", "opacity", "display", "visibility", "filter"];
    let shows =
        |name: &str| OTHERS.contains(&name) || FAMILIES.iter().any(|it| name.starts_with(it));
    let count = |css: &str| DeclarationTokenizer::from(css).filter(|one| shows(one.name)).count();
    (declarations.split(';').map(count).sum::<usize>() > count(declarations)).then_some(
        "the rest of a style after a declaration that cannot be read, such as a variable's (remove that)",
    )
}

fn is_odd_color(value: &str) -> bool {
    value.contains('(') && svgtypes::Paint::from_str(value).is_err()
}

fn lost_value(name: &str, value: &str, is_link: bool) -> Option<&'static str> {
    let is_outside = |url: &str| {
        let url = url.trim_start_matches([' ', '"', '\'']);
        !(url.is_empty() || url.starts_with('#') || url.starts_with("data:"))
    };
    Some(match name {
        _ if is_link && is_outside(value) => OTHER_FILES,
        _ if is_link || value == "none" => return None,
        _ if value.split("url(").skip(1).any(is_outside) => OTHER_FILES,
        _ if value.contains("var(") => "its CSS variables (write out their values)",
        "fill" | "stroke" | "color" | "stop-color" | "flood-color" if is_odd_color(value) => {
            "its colours that cannot be read, which are black (write them as #rrggbb)"
        }
        "marker" | "marker-start" | "marker-mid" | "marker-end" => {
            "its markers (convert those strokes to paths)"
        }
        "vector-effect" => "its vector-effect (convert those strokes to paths)",
        "clip-path" if !value.starts_with("url") => "its CSS clip shapes (use a clipPath)",
        "transform" if svgtypes::TransformListParser::from(value).any(|one| one.is_err()) => {
            "its transforms that have units (write them as plain numbers)"
        }
        "d" if svgtypes::PathParser::from(value).any(|one| one.is_err()) => {
            "the rest of a path whose data has a mistake"
        }
        _ => return None,
    })
}

/// An element as a selector sees it. A selector can take very long, so each of its steps counts.
#[derive(Clone, Copy)]
struct Subject<'a, 'input, 's> {
    node: Node<'a, 'input>,
    steps: &'s Cell<u64>,
}

impl Subject<'_, '_, '_> {
    /// Whether there is time for one more.
    fn step(&self) -> bool {
        self.steps.set(self.steps.get() + 1);
        self.steps.get() <= SVG_BYTES / 4
    }
}

impl simplecss::Element for Subject<'_, '_, '_> {
    fn parent_element(&self) -> Option<Self> {
        self.node.parent_element().filter(|_| self.step()).map(|node| Self { node, ..*self })
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        self.node.prev_sibling_element().filter(|_| self.step()).map(|node| Self { node, ..*self })
    }

    fn has_local_name(&self, name: &str) -> bool {
        self.node.tag_name().name() == name
    }

    fn attribute_matches(&self, name: &str, operator: AttributeOperator) -> bool {
        self.node.attribute(name).is_some_and(|value| {
            self.steps.set(self.steps.get() + value.len() as u64 / 64);
            self.step() && operator.matches(value)
        })
    }

    fn pseudo_class_matches(&self, class: PseudoClass) -> bool {
        class == PseudoClass::FirstChild && self.node.prev_sibling_element().is_none()
    }
}
