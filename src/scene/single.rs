//! Layers of one particle, whose keys follow time.

use super::{
    Spec,
    context::Context,
    document::{Checked, Node},
    emit::Event,
    kind::Key,
    layer::Content,
    particles::Particles,
    read::{Keys, Table},
};
use crate::base::time::Time;

/// How many particles a layer has. It has no key of its own, and follows the layer's `type`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Population {
    Many,
    /// As many as a table lists.
    Listed,
    Single,
    /// A single one that was given no `life`. That key holds the scene time of the clip's end.
    Lasting,
}

impl Keys for Population {
    fn take(table: &mut Table, _: &mut Context) -> Checked<Self> {
        Ok(match table.node.get("type").and_then(Node::text) {
            Some("single") if table.node.has("life") => Self::Single,
            Some("single") => Self::Lasting,
            _ => Self::Many,
        })
    }

    fn keys() -> Vec<Key> {
        Vec::new()
    }
}

impl Particles {
    pub fn is_single(&self) -> bool {
        matches!(self.population, Population::Single | Population::Lasting)
    }

    /// Whether it is a single particle whose `position` changes.
    pub fn is_carried(&self) -> bool {
        self.is_single() && !self.position.value.is_steady()
    }

    /// Makes the source of a single particle one burst of one.
    pub(super) fn complete_single(&mut self, node: &Node) -> Checked<()> {
        let written = node.get("emit").into_iter().flat_map(Node::entries);
        if let Some(entry) = written.into_iter().find(|entry| entry.key != "start") {
            return entry.at.mistake(format!(
                "`{}` has no effect on a single particle, whose `emit` takes only `start`",
                entry.key
            ));
        }
        node.forbid(
            &keys!(Self: inherit_velocity, push, angle_step),
            "on a single particle, which follows its `position`",
        )?;
        (self.emit.rate, self.emit.burst) = (None, Some(self.emit.count.clone()));
        Ok(())
    }

    /// Whether it may go on giving birth for as long as its parent lives.
    pub fn is_born_throughout(&self) -> bool {
        self.emit.is_trail() || self.emit.on == Event::Collision
    }
}

impl Spec {
    /// Tells the lasting particles the scene time at which the clip ends.
    pub fn end_singles(&mut self, seconds: f64) {
        for layer in &mut self.layers {
            if let Content::Single(single) = &mut layer.content
                && single.population == Population::Lasting
            {
                single.life.set(seconds);
            }
        }
    }

    /// For a lasting particle, which does not itself prolong a clip: when its last child is born.
    pub fn last_needed(&self, layer: usize, children: &[usize]) -> Option<Time> {
        let single = self.layers[layer].particles()?;
        let children = children.iter().filter_map(|&child| self.layers[child].particles());
        let last_birth = |child: &Particles| match child.emit.on {
            _ if child.is_born_throughout() => child.emit.window().end,
            Event::Birth => single.emit.window().start,
            _ => Time::ZERO,
        };
        let last = children.map(last_birth).fold(Time::ZERO, Time::max);
        (single.population == Population::Lasting).then_some(last)
    }
}
