//! The plans of a nested scene's copies. Most copies share their programs, and have only their dice
//! to themselves.

use super::{Input, Plan, builder::Builder};
use crate::{
    Result,
    formula::{Number, Program},
    scene::{
        Override, Spec,
        nest::{Argument, Nest},
    },
};
use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

/// Sets of values whose plans are remembered. Past it, they are forgotten and begin again.
const REMEMBERED: usize = 256;

pub struct NestPlan {
    nest: Nest,
    /// Gives a copy's time scale, and then the parts of its arguments.
    pub values: Program<Input>,
    /// By the bits of those parts.
    variants: Mutex<HashMap<Vec<u32>, Arc<Variant>>>,
}

/// A nested scene with one set of values.
pub struct Variant {
    pub spec: Arc<Spec>,
    pub plan: Plan,
}

impl Variant {
    fn new(spec: Arc<Spec>) -> Arc<Self> {
        Arc::new(Self { plan: Plan::new(&spec), spec })
    }
}

impl NestPlan {
    pub(super) fn new(nest: &Nest, values: Program<Input>) -> Self {
        Self { nest: nest.clone(), values, variants: Mutex::default() }
    }

    /// How many parts the arguments have.
    pub fn width(&self) -> usize {
        self.nest.arguments.iter().map(|(_, argument)| argument.width()).sum()
    }

    /// The scene of the copy with these arguments, and the plan that it has under this seed.
    pub fn copy(&self, parts: &[f32], seed: u64) -> Result<(Arc<Variant>, Plan)> {
        let (prefab, mut overrides) = (&self.nest.prefab, self.nest.overrides(parts));
        if prefab.follows_seed {
            overrides.push(Override::new("seed", seed));
            let variant = Variant::new(prefab.variant(overrides)?);
            let plan = variant.plan.clone();
            return Ok((variant, plan));
        }
        let bits: Vec<_> = parts.iter().map(|part| part.to_bits()).collect();
        let variants = || self.variants.lock().expect("no holder panics");
        let known = variants().get(&bits).cloned();
        let variant = match known {
            Some(variant) => variant,
            None => {
                let spec = if parts.is_empty() {
                    prefab.spec.clone()
                } else {
                    prefab.variant(overrides)?
                };
                let (variant, mut variants) = (Variant::new(spec), variants());
                if variants.len() == REMEMBERED {
                    variants.clear();
                }
                variants.entry(bits).or_insert(variant).clone()
            }
        };
        let plan = variant.plan.reseeded(&variant.spec, seed);
        Ok((variant, plan))
    }
}

impl<'g> Builder<'g> {
    /// What [`NestPlan::values`] gives, if the layer nests a scene.
    pub fn nesting(&self) -> Option<Vec<Number<'g>>> {
        let (nest, at) = (self.layer.draw.nest()?, self.birth());
        let parts = nest.arguments.iter().flat_map(|(_, argument)| match argument {
            Argument::Number(key) => self.value(key, at).to_vec(),
            Argument::Vector(key, _) => self.value(key, at).to_vec(),
            Argument::Color(key) => self.value(key, at).to_vec(),
        });
        let all = [self.number(&nest.time_scale, at)].into_iter().chain(parts);
        Some(all.map(|part| self.keep("draw.params", part)).collect())
    }
}
