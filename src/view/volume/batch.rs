//! Which layers are drawn in among the volumes, by depth.

use crate::{scene::layer::Content, view::Moment};

/// Layers that are drawn together.
#[derive(Default)]
pub struct Batch {
    /// Those that have primitives.
    pub layers: Vec<usize>,
    /// If there are any, all is sorted by depth.
    pub volumes: Vec<usize>,
}

impl Batch {
    /// Splits layers that follow each other in a stack.
    ///
    /// Under a camera they are one batch. In a flat view, a layer that stays at z = 0 keeps its
    /// place in the order, and any other joins the volume before it, or else the first.
    pub(in crate::view) fn split(moment: &Moment, layers: &[usize]) -> Vec<Self> {
        let is_volume =
            |layer: &usize| matches!(moment.view.spec.layers[*layer].content, Content::Volume(_));
        if moment.lens.is_some() || !layers.iter().any(is_volume) {
            let (volumes, layers) = layers.iter().copied().partition(is_volume);
            return vec![Self { layers, volumes }];
        }
        let is_deep = |layer| moment.sim.system(layer).is_some_and(|all| !all.plan().is_flat);
        let (mut batches, mut waiting) = (Vec::<Self>::new(), Vec::new());
        for &layer in layers {
            if is_deep(layer) {
                let last = batches.iter_mut().rfind(|batch| !batch.volumes.is_empty());
                last.map_or(&mut waiting, |batch| &mut batch.layers).push(layer);
                continue;
            }
            let is_volume = is_volume(&layer);
            if batches.last().is_none_or(|last| last.volumes.is_empty() == is_volume) {
                batches.push(Self::default());
            }
            let batch = batches.last_mut().expect("pushed above");
            if is_volume {
                batch.layers.append(&mut waiting);
                batch.volumes.push(layer);
            } else {
                batch.layers.push(layer);
            }
        }
        batches
    }
}
