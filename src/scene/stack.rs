//! The order of drawing: layers and groups as a tree, with each mask in the place where it is used.

use super::{
    Spec,
    document::{Checked, Node},
    draw::{Blend, Shape},
    filter::Filter,
    group::{Grouping, Item},
    spec::Pictured,
};
use crate::base::limits;

/// What is drawn on one surface, from the back.
#[derive(Clone, Debug, Default)]
pub struct Stack(pub Vec<Member>);

#[derive(Clone, Debug)]
pub enum Member {
    Layer(usize),
    Group(Box<Apart>),
}

/// A stack that is drawn on a clear surface, filtered, masked and laid down.
#[derive(Clone, Debug)]
pub struct Apart {
    pub stack: Stack,
    /// Its layers are drawn as normal ones, since their own blend needs something behind it.
    pub draws_plainly: bool,
    pub filters: Vec<Filter>,
    pub mask: Option<Box<Apart>>,
    pub opacity: Option<Pictured<f32>>,
    pub blend: Blend,
}

impl Apart {
    fn plain(stack: Stack) -> Self {
        let (filters, blend) = (Vec::new(), Blend::Normal);
        Self { stack, draws_plainly: false, filters, mask: None, opacity: None, blend }
    }
}

impl Stack {
    /// In order, with those of its groups, and none of their masks'.
    pub fn layers(&self) -> Vec<usize> {
        let layers = self.0.iter().flat_map(|member| match member {
            Member::Layer(index) => vec![*index],
            Member::Group(group) => group.stack.layers(),
        });
        layers.collect()
    }

    /// Whether a layer is drawn anywhere in it, if only for a mask.
    pub fn draws(&self, layer: usize) -> bool {
        self.0.iter().any(|member| match member {
            Member::Layer(index) => *index == layer,
            Member::Group(group) => std::iter::successors(Some(group), |group| group.mask.as_ref())
                .any(|group| group.stack.draws(layer)),
        })
    }
}

/// An item's key that cannot be followed, and why.
#[derive(Debug)]
struct Fault(Item, &'static str, String);

impl Spec {
    /// What is drawn on the background.
    pub fn stack(&self) -> Stack {
        self.try_stack().expect("the scene was checked")
    }

    pub(super) fn check_stack(&self, root: &Node) -> Checked<()> {
        let Err(Fault(item, key, message)) = self.try_stack() else { return Ok(()) };
        let node = match item {
            Item::Layer(index) => &root.list("layer")[index],
            Item::Group(index) => &root.nearest("group").entries()[index].node,
        };
        node.nearest(key).at.mistake(message)
    }

    fn try_stack(&self) -> Result<Stack, Fault> {
        for group in (0..self.groups.0.len()).map(Item::Group) {
            let line: Vec<_> = self.outward(group).take(limits::GROUP_DEPTH + 1).collect();
            if let Some(back) = line[1..].iter().position(|&outer| outer == group) {
                return Err(Fault(group, "group", self.cycle("group", &line[..back + 2])));
            }
        }
        let mut members = Builder { spec: self, path: Vec::new(), count: 0 }.stack(None, false)?.0;
        // What erases takes from the layers before it, and leaves the background.
        let erases = |member: &Member| match member {
            Member::Layer(index) => self.layers[*index].blend() == Some(Blend::Erase),
            Member::Group(group) => group.blend == Blend::Erase,
        };
        if let Some(last) = members.iter().rposition(erases) {
            let sorts_with_it =
                |member: &&Member| self.camera.is_some() && matches!(member, Member::Layer(_));
            let end = last + members[last..].iter().take_while(sorts_with_it).count().max(1);
            let erased = Apart::plain(Stack(members.drain(..end).collect()));
            members.insert(0, Member::Group(Box::new(erased)));
        }
        Ok(Stack(members))
    }

    fn grouping(&self, item: Item) -> &Grouping {
        match item {
            Item::Layer(index) => &self.layers[index].grouping,
            Item::Group(index) => &self.groups.0[index].grouping,
        }
    }

    /// An item, the group that it is in, and so on.
    fn outward(&self, item: Item) -> impl Iterator<Item = Item> {
        let outer = |&item: &Item| Some(Item::Group(self.grouping(item).group.as_ref()?.0));
        // A cycle that is longer than any allowed nesting ends here.
        std::iter::successors(Some(item), outer).take(self.groups.0.len() + 1)
    }

    fn cycle(&self, key: &str, line: &[Item]) -> String {
        let name = |item: &Item| match *item {
            Item::Layer(index) => self.layers[index].name.as_str(),
            Item::Group(index) => self.groups.0.get_index(index).expect("a group").0,
        };
        let names = line.iter().map(name).collect::<Vec<_>>().join(", ");
        format!("`{key}` makes a cycle: {names}; take it from one of them")
    }
}

struct Builder<'a> {
    spec: &'a Spec,
    /// What is being drawn apart, from the outermost on.
    path: Vec<Item>,
    count: usize,
}

impl Builder<'_> {
    /// Each member stands where its first layer does.
    fn stack(&mut self, group: Option<Item>, is_mask: bool) -> Result<Stack, Fault> {
        let spec = self.spec;
        let (mut met, mut members) = (Vec::new(), Vec::new());
        for layer in (0..spec.layers.len()).map(Item::Layer) {
            let line: Vec<_> = spec.outward(layer).take(limits::GROUP_DEPTH + 2).collect();
            if line.len() > limits::GROUP_DEPTH + 1 {
                return Err(Fault(layer, "group", too_deep()));
            }
            let depth =
                group.map_or(Some(line.len()), |group| line.iter().position(|&i| i == group));
            let Some(item) = depth.map(|depth| line[depth - 1]) else { continue };
            let grouping = spec.grouping(item);
            match item {
                Item::Layer(index) if !self.shows(index, is_mask) => {}
                Item::Layer(index) if grouping.filters.0.is_empty() && grouping.mask.is_none() => {
                    members.push(Member::Layer(index));
                }
                _ if met.contains(&item) => {}
                _ => {
                    met.push(item);
                    let apart = self.apart(item, is_mask)?;
                    members.extend((!apart.stack.0.is_empty()).then(|| Member::Group(apart)));
                }
            }
        }
        Ok(Stack(members))
    }

    fn shows(&self, layer: usize, is_mask: bool) -> bool {
        let layer = &self.spec.layers[layer];
        let has_shape = !layer.particles().is_some_and(|all| matches!(all.draw.shape, Shape::None));
        has_shape && (layer.visible || is_mask)
    }

    fn apart(&mut self, item: Item, is_mask: bool) -> Result<Box<Apart>, Fault> {
        let spec = self.spec;
        if let Some(first) = self.path.iter().position(|&outer| outer == item) {
            let line = [&self.path[first..], &[item]].concat();
            let masked = line.windows(2).find(|pair| spec.grouping(pair[0]).mask == Some(pair[1]));
            return Err(Fault(
                masked.map_or(item, |pair| pair[0]),
                "mask",
                spec.cycle("mask", &line),
            ));
        }
        self.count += 1;
        if self.path.len() == limits::GROUP_DEPTH {
            return Err(Fault(item, "mask", too_deep()));
        }
        if self.count > limits::GROUPS {
            let most = limits::GROUPS;
            let why =
                "a layer with a filter or a mask is one, and a mask counts each time it is used";
            return Err(Fault(
                item,
                "mask",
                format!("this passes the limit of {most} groups: {why}"),
            ));
        }
        self.path.push(item);
        let mut apart = match item {
            Item::Group(index) => {
                let group = &spec.groups.0[index];
                let plain = Apart::plain(self.stack(Some(item), is_mask)?);
                Apart { opacity: Some(group.opacity.clone()), blend: group.blend.0, ..plain }
            }
            Item::Layer(index) => {
                let layer = self.shows(index, is_mask).then_some(Member::Layer(index));
                // Added light hides nothing, so it stays added light when it is laid down normally.
                let blend = match spec.layers[index].blend() {
                    Some(own @ (Blend::Screen | Blend::Multiply | Blend::Erase)) => own,
                    _ => Blend::Normal,
                };
                let draws_plainly = matches!(blend, Blend::Multiply | Blend::Erase);
                Apart { blend, draws_plainly, ..Apart::plain(Stack(layer.into_iter().collect())) }
            }
        };
        let grouping = spec.grouping(item);
        apart.filters = grouping.filters.0.clone();
        apart.mask = grouping.mask.map(|mask| self.apart(mask, true)).transpose()?;
        self.path.pop();
        Ok(Box::new(apart))
    }
}

fn too_deep() -> String {
    format!("groups and masks are nested deeper here than the limit of {}", limits::GROUP_DEPTH)
}
