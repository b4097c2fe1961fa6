//! Groups of layers, which are drawn apart, filtered and masked.

use super::{
    context::{Context, GroupRef},
    document::{Checked, Node},
    draw::NamedBlend,
    filter::Filter,
    kind::{Bounds, Kind},
    read::{Named, Read},
    spec::Pictured,
};
use crate::base::limits;

table! {
    /// Layers that are drawn on a clear surface, and laid down as one.
    pub struct Group {
        /// How the group meets what is behind it.
        blend: NamedBlend = "\"normal\"",
        /// From 0, unseen, to 1. Its layers do not show through each other as it fades.
        opacity: Pictured<f32> [0, 1] = "1",
        ..grouping: Grouping,
    }
}

table! {
    /// What a layer and a group both have.
    pub struct Grouping {
        /// The group that it is drawn in.
        group: Option<GroupRef>,
        /// Work on its pixels, in order.
        filters as "filter": Filters = "[]",
        /// It shows only as far as this covers, whether this is seen or not.
        mask: Option<Item>,
    }
}

#[derive(Clone, Debug, Default)]
pub struct Filters(pub Vec<Filter>);

impl Read for Filters {
    fn read(node: &Node, bounds: Bounds, context: &mut Context) -> Checked<Self> {
        match node.items().get(limits::FILTERS) {
            Some(extra) => {
                extra.at.mistake(format!("this passes the limit of {} filters", limits::FILTERS))
            }
            None => Read::read(node, bounds, context).map(Self),
        }
    }

    fn kind(bounds: Bounds) -> Kind {
        Vec::<Filter>::kind(bounds)
    }
}

/// A layer or a group, by its index. The two share one set of names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Item {
    Layer(usize),
    Group(usize),
}

impl Read for Item {
    fn read(node: &Node, _: Bounds, context: &mut Context) -> Checked<Self> {
        let (layers, groups) = (&context.layers.0, &context.groups.0);
        if let Some(index) = node.text().and_then(|name| layers.get_index_of(name)) {
            return Ok(Self::Layer(index));
        }
        let all =
            Named(groups.keys().chain(layers.keys()).map(|name| (name.clone(), ())).collect());
        all.find(node, "layer or group").map(Self::Group)
    }

    fn kind(_: Bounds) -> Kind {
        Kind::Text.called("name of a layer or a group")
    }
}

/// The names of the scene's groups, which keys can refer to before the groups are read.
pub(super) fn names(root: &Node, layers: &Named<()>) -> Checked<Named<()>> {
    let entries = root.get("group").map_or(&[][..], Node::entries);
    if let Some(extra) = entries.get(limits::GROUPS) {
        return extra.at.mistake(format!("this passes the limit of {} groups", limits::GROUPS));
    }
    match entries.iter().find(|entry| layers.0.contains_key(&entry.key)) {
        Some(twin) => twin.at.mistake(format!(
            "a layer and a group are both named `{}`, and `mask` takes either; rename one",
            twin.key
        )),
        None => Ok(Named(entries.iter().map(|entry| (entry.key.clone(), ())).collect())),
    }
}

/// The index of the group that `node` names.
pub(super) fn find(node: &Node, groups: &Named<()>) -> Checked<usize> {
    groups.find(node, "group").map_err(|mut mistake| {
        if let Some(name) = node.text().filter(|_| groups.0.is_empty()) {
            mistake.message += &format!("; declare it with `[group.{name}]`");
        }
        mistake
    })
}
