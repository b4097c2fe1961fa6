//! The parents of a batch of births, each as it is at the moment of its child's birth.

use super::{
    Tick,
    ballistic::{Flight, State},
    batch::{BATCH, Batch, Vectors},
    bolt::Trunk,
    motion::wrap,
    source::Origin,
    store::{Attr, GRAVITY, POSITION, Row, VELOCITY},
    system::System,
};
use crate::base::{math::Vec3, time::Time};
use std::{collections::BTreeMap, ops::Range};

/// A row for each birth.
pub struct Parents {
    pub rows: [Row; BATCH],
    pub ids: [u64; BATCH],
    pub colors: [[u8; 4]; BATCH],
    pub position: Vectors,
    pub velocity: Vectors,
    /// The normal of what each hit, if the births are at collisions.
    normals: Option<Vectors>,
    pub trunks: Trunks,
}

/// The trunks of parent bolts by row and start, so that each is grown once for many births.
pub struct Trunks {
    grown: BTreeMap<(Row, [u32; 3]), Trunk>,
    points: usize,
}

impl Trunks {
    /// Points that are kept, about 16 MB.
    const MOST_POINTS: usize = 1 << 20;

    #[inline(never)]
    pub fn of(&mut self, bolts: &System, at: Row, start: Vec3) -> &Trunk {
        if self.points > Self::MOST_POINTS {
            self.grown.clear();
            self.points = 0;
        }
        self.grown.entry((at, start.to_array().map(f32::to_bits))).or_insert_with(|| {
            let (block, row) = bolts.store.at(at);
            let strand = bolts.sprout(block, row, start).next().expect("a bolt has a trunk");
            self.points += strand.points.len();
            Trunk::new(strand)
        })
    }
}

/// What the closed form needs, besides the state at birth.
struct Launches {
    birth: [Time; BATCH],
    drag: [f32; BATCH],
    gravity: Vectors,
}

impl Parents {
    pub const NONE: Self = Self {
        rows: [Row { block: 0, row: 0 }; BATCH],
        ids: [0; BATCH],
        colors: [[0; 4]; BATCH],
        position: Vectors::ZERO,
        velocity: Vectors::ZERO,
        normals: None,
        trunks: Trunks { grown: BTreeMap::new(), points: 0 },
    };

    /// What a child's angle can be measured from: the normal of what was hit, or else the velocity.
    pub fn facing(&self) -> &Vectors {
        self.normals.as_ref().unwrap_or(&self.velocity)
    }

    #[inline(always)]
    pub fn find(&mut self, layer: &System, batch: &Batch, tick: &Tick) {
        let (motion, count) = (&layer.motion, batch.len.min(BATCH));
        let is_closed = !motion.is_stepped && !motion.is_steered;
        for (piece, brood) in batch.pieces() {
            match brood.origin {
                Origin::Parent(at) if is_closed && piece.rows().len() == 1 => {
                    self.rows[piece.rows().start] = at;
                }
                Origin::Parent(at) if is_closed => self.rows[piece.rows()].fill(at),
                Origin::Parent(at) => {
                    let (block, row) = layer.store.at(at);
                    self.set(piece.rows(), at, motion.state_at(block, row, brood.time, tick));
                }
                Origin::Hit(index) => {
                    let (at, hit) = layer.hits[index as usize];
                    self.set(piece.rows(), at, hit.state);
                    self.normals
                        .get_or_insert(Vectors::ZERO)
                        .update(piece.rows(), |_, _| hit.normal);
                }
                Origin::Emitter(_) | Origin::Point(_) => unreachable!("these have no parent"),
            }
        }
        let zero = Launches { birth: [Time::ZERO; _], drag: [0.0; _], gravity: Vectors::ZERO };
        let mut launches = is_closed.then_some(zero);
        self.gather(layer, count, launches.as_mut());
        if let Some(Launches { birth, drag, gravity }) = &launches {
            for row in 0..count {
                let flight = Flight::new(drag[row], (batch.birth[row] - birth[row]).seconds_f32());
                let from =
                    State { position: self.position.get(row), velocity: self.velocity.get(row) };
                let State { position, velocity } = flight.apply(from, gravity.get(row));
                self.position.set(row, position);
                self.velocity.set(row, velocity);
            }
        }
        for (axis, length) in
            self.position.0.iter_mut().zip(motion.wrap).filter(|(_, length)| *length > 0.0)
        {
            axis[..count].iter_mut().for_each(|value| *value = wrap(*value, length));
        }
    }

    fn set(&mut self, rows: Range<usize>, at: Row, state: State) {
        self.rows[rows.clone()].fill(at);
        self.position.update(rows.clone(), |_, _| state.position);
        self.velocity.update(rows, |_, _| state.velocity);
    }

    /// Copies from the parents' columns, for all neighbours in one block at a time.
    #[inline(always)]
    fn gather(&mut self, layer: &System, count: usize, mut launches: Option<&mut Launches>) {
        let (mut start, mut halves) = (0, [[0; BATCH]; 2]);
        for rows in self.rows[..count].chunk_by(|a, b| a.block == b.block) {
            let block = &layer.store.blocks[rows[0].block as usize];
            block.id_low.gather(rows, &mut halves[0][start..]);
            block.id_high.gather(rows, &mut halves[1][start..]);
            block.color.gather(rows, &mut self.colors[start..]);
            if let Some(Launches { birth, drag, gravity }) = &mut launches {
                block.birth.gather(rows, &mut birth[start..]);
                block[Attr::Drag].gather(rows, &mut drag[start..]);
                let columns = [
                    (POSITION, &mut self.position),
                    (VELOCITY, &mut self.velocity),
                    (GRAVITY, gravity),
                ];
                for (axes, vectors) in columns {
                    for (attr, out) in axes.into_iter().zip(&mut vectors.0) {
                        block[attr].gather(rows, &mut out[start..]);
                    }
                }
            }
            start += rows.len();
        }
        for ((id, &low), &high) in self.ids[..count].iter_mut().zip(&halves[0]).zip(&halves[1]) {
            *id = u64::from(high) << 32 | u64::from(low);
        }
    }
}
