//! Which of a particle's names a layer's formulas can read, since birth takes its steps in turn.

use super::{
    KeyFormula, Name,
    context::Context,
    document::Checked,
    kind::Key,
    moment::PARTICLE,
    read::{Keys, Table},
};

/// The formulas of a layer's particles, each with its key's path. They have no keys of their own,
/// and are gathered once all the others are read.
#[derive(Clone, Debug)]
pub struct Formulas(Vec<(String, KeyFormula)>);

/// A step of a birth, and so the names that it settles.
#[derive(Clone, Copy, PartialEq)]
enum BirthStep {
    Life,
    Place,
    Launch,
}

impl BirthStep {
    fn of_key(path: &str) -> Option<Self> {
        match path.split('.').next()? {
            "life" => Some(Self::Life),
            "position" | "area" => Some(Self::Place),
            "velocity" | "speed" | "angle" | "angle_step" | "inherit_velocity" | "push" => {
                Some(Self::Launch)
            }
            _ => None,
        }
    }

    fn of_name(name: Name) -> Option<Self> {
        match name {
            Name::Life => Some(Self::Life),
            Name::Position(_) | Name::Origin(_) => Some(Self::Place),
            Name::Velocity(_) | Name::Speed => Some(Self::Launch),
            _ => None,
        }
    }
}

impl Formulas {
    pub fn any_reads(&self, test: impl Fn(Name) -> bool) -> bool {
        self.first_reading(test).is_some()
    }

    pub fn first_reading(&self, test: impl Fn(Name) -> bool) -> Option<&KeyFormula> {
        let mut formulas = self.0.iter().map(|(_, formula)| formula);
        formulas.find(|formula| formula.names().iter().any(|&name| test(name)))
    }

    /// Whether how crowded a particle is changes how it moves.
    pub fn are_moved_by_crowd(&self) -> bool {
        let moving = self.0.iter().filter(|(path, _)| !path.starts_with("draw."));
        moving.flat_map(|(_, formula)| formula.names()).any(|name| name.is_crowd())
    }

    /// The life is settled first, unless its formula needs the place or the launch.
    fn order(&self) -> [BirthStep; 3] {
        let life = self.0.iter().filter(|(path, _)| path == "life");
        let needs = |step| {
            life.clone()
                .flat_map(|(_, life)| life.names())
                .any(|&name| BirthStep::of_name(name) == Some(step))
        };
        match (needs(BirthStep::Place), needs(BirthStep::Launch)) {
            (_, true) => [BirthStep::Place, BirthStep::Launch, BirthStep::Life],
            (true, _) => [BirthStep::Place, BirthStep::Life, BirthStep::Launch],
            _ => [BirthStep::Life, BirthStep::Place, BirthStep::Launch],
        }
    }

    pub fn check(&self, has_parent: bool) -> Checked<()> {
        let order = self.order();
        let turn = |step: BirthStep| order.iter().position(|&other| other == step);
        for (path, formula) in &self.0 {
            if !has_parent && formula.names().iter().any(|name| matches!(name, Name::Parent(_))) {
                return formula.mistake("there is no `parent` to read; set `emit.from`");
            }
            let placer = ["displace", "target"].into_iter().find(|key| path.starts_with(key));
            if let Some(key) = placer.filter(|_| formula.names().iter().any(|name| name.is_crowd()))
            {
                return formula
                    .mistake(format!("`crowd` is measured after `{key}`; read it in a force"));
            }
            let is_known = |name: Name| match (BirthStep::of_key(path), BirthStep::of_name(name)) {
                // The limit is part of the launch, and sees the velocity that it then limits.
                (None, Some(BirthStep::Life)) if path == "max_speed" => {
                    turn(BirthStep::Life) < turn(BirthStep::Launch)
                }
                (Some(own), Some(needed)) => turn(needed) < turn(own),
                _ => true,
            };
            let Some(&unknown) = formula.names().iter().find(|&&name| !is_known(name)) else {
                continue;
            };
            let word = PARTICLE
                .iter()
                .find(|(_, parts)| parts.contains(&unknown))
                .map_or("", |(word, _)| word);
            let known =
                PARTICLE.iter().filter(|(_, parts)| is_known(parts[0])).map(|(word, _)| *word);
            let known: Vec<_> = ["time", "phase", "track", "signal"]
                .into_iter()
                .chain(known)
                .chain(has_parent.then_some("parent"))
                .collect();
            return formula.mistake(format!(
                "`{word}` is not known yet when `{path}` is worked out at birth; besides the constants, the known names are {}",
                known.join(", ")
            ));
        }
        Ok(())
    }
}

impl Keys for Formulas {
    fn take(_: &mut Table, context: &mut Context) -> Checked<Self> {
        Ok(Self(std::mem::take(&mut context.formulas)))
    }

    fn keys() -> Vec<Key> {
        Vec::new()
    }
}
