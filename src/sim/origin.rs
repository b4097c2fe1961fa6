//! Where newborns start from, and what they inherit: of their emitter, or of their parents.

use super::{
    batch::{Batch, Slot},
    birth::{Newborns, Nursery},
    parents::Parents,
    source::{Brood, Origin},
    store::Block,
    system::System,
};
use crate::{
    base::math::Vec3,
    scene::{emit::Spot, paint::Paint, particles::Aim},
};

impl Nursery<'_> {
    #[inline(always)]
    pub(super) fn start_from_emitter(&self, batch: &Batch, born: &mut Newborns) {
        let layer = self.layer;
        for (piece, brood) in batch.pieces() {
            let rows = piece.rows();
            match brood.origin {
                Origin::Emitter(offset) => {
                    if offset != Vec3::ZERO {
                        born.position.update(rows.clone(), |_, position| position + offset);
                    }
                }
                Origin::Point(point) => born.position.update(rows.clone(), |_, _| point),
                Origin::Parent(_) | Origin::Hit(_) => unreachable!("these have a parent"),
            }
            let mut more = self.push(brood);
            if layer.inherit_velocity != 0.0 && matches!(brood.origin, Origin::Emitter(_)) {
                more += layer.position.velocity(batch.seconds(rows.start)) * layer.inherit_velocity;
            }
            if more != Vec3::ZERO {
                born.velocity.update(rows, |_, velocity| velocity + more);
            }
        }
    }

    /// What the last move of the layer's track adds to a brood's velocity.
    #[inline(always)]
    fn push(&self, brood: &Brood) -> Vec3 {
        let track = self.layer.position.track.as_ref().filter(|_| self.layer.push != 0.0);
        track.map_or(Vec3::ZERO, |track| {
            track.last_move(self.clock.phase(brood.time)) * self.layer.push
        })
    }

    #[inline(always)]
    pub(super) fn start_from_parents(
        &self,
        block: &mut Block,
        batch: &mut Batch,
        born: &mut Newborns,
        parent_layer: &System,
        parents: &mut Parents,
    ) {
        let (layer, count) = (self.layer, batch.len);
        block.parent.append(block.len, &parents.ids[..count]);
        if layer.aim == Aim::Parent {
            let facing = parents.facing();
            born.heading.update(0..count, |row, _| facing.get(row).unit_or(Vec3::RIGHT));
        }
        if let Paint::Inherit = layer.draw.color {
            born.color.0 = parents.colors;
        }
        if layer.emit.at != Spot::Start {
            match layer.emit.at {
                Spot::Along => batch.fill(Slot::ALONG_BOLT, &mut born.numbers, |_, [at, ..]| at),
                _ => born.numbers.fill(1.0),
            }
            for (piece, _) in batch.pieces() {
                let first = piece.rows().start;
                let start = parents.position.get(first);
                let trunk = parents.trunks.of(parent_layer, parents.rows[first], start);
                let along = |row: usize| trunk.point_at(born.numbers[row]) - start;
                born.position.update(piece.rows(), |row, position| position + along(row));
            }
        }
        born.position.update(0..count, |row, position| position + parents.position.get(row));
        born.vectors.update(0..count, |row, _| parents.velocity.get(row) * layer.inherit_velocity);
        if layer.position.track.is_some() {
            for (piece, brood) in batch.pieces() {
                born.vectors.update(piece.rows(), |_, inherited| inherited + self.push(brood));
            }
        }
        born.velocity.update(0..count, |row, velocity| velocity + born.vectors.get(row));
    }
}
