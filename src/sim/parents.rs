//! The parents of a batch of births, each as it is at the moment of its child's birth.

use super::{
    Tick,
    batch::Batch,
    bolt::Trunk,
    emitter::Origin,
    lanes::{Vectors, Workspace},
    rows::Rows,
    store::{Block, Row},
    system::System,
};
use crate::{
    base::math::Vec3,
    formula::{LANES, Loaded, Outputs},
    plan::Inheritance,
};
use std::collections::BTreeMap;

/// A row for each birth.
pub struct Parents<'a> {
    layer: &'a System,
    rows: [Row; LANES],
    trunks: Trunks,
}

/// What the parents give a batch.
pub struct ParentValues<'a> {
    pub outputs: Outputs<'a>,
    layer: &'a System,
    rows: &'a [Row],
    /// Of what each hit, if the births are at collisions.
    normals: &'a Vectors,
    trunks: &'a mut Trunks,
}

/// The trunks of parent bolts by row and start, so that each is grown once for many births.
#[derive(Default)]
struct Trunks {
    grown: BTreeMap<(Row, [u32; 3]), Trunk>,
    points: usize,
}

impl Trunks {
    /// Points that are kept, about 16 MB.
    const MOST_POINTS: usize = 1 << 20;

    fn of(&mut self, bolts: &System, at: Row, start: Vec3) -> &Trunk {
        if self.points > Self::MOST_POINTS {
            self.grown.clear();
            self.points = 0;
        }
        self.grown.entry((at, start.to_array().map(f32::to_bits))).or_insert_with(|| {
            let (block, row) = bolts.store.at(at);
            let strand = bolts.lazy_strands(block, row, start).next().expect("a bolt has a trunk");
            self.points += strand.points.len();
            Trunk::new(strand)
        })
    }
}

impl<'a> Parents<'a> {
    pub fn new(layer: &'a System) -> Self {
        Self { layer, rows: [Row::default(); LANES], trunks: Trunks::default() }
    }

    /// Finds each birth's parent, and gives its id to the block of the children.
    pub fn find(&mut self, batch: &Batch, children: &mut Block) {
        let mut ids = [0; LANES];
        for (piece, spawn) in batch.pieces() {
            let at = match spawn.origin {
                Origin::Parent(at) => at,
                Origin::Hit(index) => self.layer.hits[index as usize].0,
                Origin::Emitter(_) | Origin::Point(_) => unreachable!("these have no parent"),
            };
            let (block, row) = self.layer.store.at(at);
            for index in piece.rows() {
                (self.rows[index], ids[index]) = (at, block.id(row));
            }
        }
        children.parent.append(children.len, &ids[..batch.len]);
    }

    pub fn read<'b>(
        &'b mut self,
        inheritance: &'b Inheritance,
        batch: &'b Batch,
        tick: &'b Tick,
        workspace: &'b mut Workspace,
    ) -> ParentValues<'b> {
        let (layer, rows, when) = (self.layer, &self.rows[..batch.len], batch.when());
        let (motion, picked) = (&layer.motion, Rows::Picked { blocks: &layer.store.blocks, rows });
        let stepping = motion.stepping();
        if inheritance.is_at_hits {
            for (piece, spawn) in batch.pieces() {
                let Origin::Hit(index) = spawn.origin else { unreachable!("all are at hits") };
                let hit = layer.hits[index as usize].1;
                for row in piece.rows() {
                    workspace.step.first.to.set(row, hit.state);
                    workspace.step.spare.set(row, hit.normal);
                }
            }
        } else if let Some(stepping) = stepping {
            motion.step(stepping, picked, when, tick, workspace, None);
        }
        let Workspace { registers, step } = workspace;
        let stepped = stepping.map(|_| &step.first.to);
        let outputs = motion.run(&inheritance.program, picked, when, tick, stepped, registers);
        ParentValues { outputs, layer, rows, normals: &step.spare, trunks: &mut self.trunks }
    }
}

impl<'a> ParentValues<'a> {
    pub fn normals(&self, axis: u8) -> Loaded<'a> {
        Loaded::Each(&self.normals.0[usize::from(axis)])
    }

    /// One axis of the way from each parent bolt's start to a share of its trunk, or to its tip.
    pub fn along_trunks(
        &mut self,
        batch: &Batch,
        shares: Option<&[f32]>,
        axis: u8,
        out: &mut [f32],
    ) {
        for (piece, _) in batch.pieces() {
            let first = piece.rows().start;
            let start = Vec3::from([0, 1, 2].map(|axis| self.outputs.get(axis).get(first)));
            let trunk = self.trunks.of(self.layer, self.rows[first], start);
            for row in piece.rows() {
                let point = trunk.point_at(shares.map_or(1.0, |shares| shares[row]));
                out[row] = (point - start).to_array()[usize::from(axis)];
            }
        }
    }
}
