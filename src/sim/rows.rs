//! A few hundred stored particles at their moments, as the inputs of a program.

use super::{
    Tick,
    column::{Column, Values},
    lanes::{Lane, States},
    store::{Block, Row},
};
use crate::{
    base::{clock::Clock, math::larger, simd, time::Time},
    formula::{LANES, Lanes, Loaded, Wide},
    plan::{Input, POSITION, VELOCITY},
};

/// Up to [`LANES`] particles of one layer.
#[derive(Clone, Copy)]
pub enum Rows<'a> {
    /// Neighbours in a block.
    Run {
        block: &'a Block,
        first: usize,
        len: usize,
    },
    /// One particle, again and again.
    Repeated {
        block: &'a Block,
        row: usize,
        len: usize,
    },
    Picked {
        blocks: &'a [Block],
        rows: &'a [Row],
    },
}

/// The moment at which each is wanted.
pub type When<'a> = Values<'a, Time>;

impl<'a> Rows<'a> {
    /// The run of a block that starts at `first`.
    pub fn run(block: &'a Block, first: usize) -> Self {
        Self::Run { block, first, len: (block.len - first).min(LANES) }
    }

    pub fn len(self) -> usize {
        match self {
            Self::Run { len, .. } | Self::Repeated { len, .. } => len,
            Self::Picked { rows, .. } => rows.len(),
        }
    }

    pub fn at(self, index: usize) -> (&'a Block, usize) {
        match self {
            Self::Run { block, first, .. } => (block, first + index),
            Self::Repeated { block, row, .. } => (block, row),
            Self::Picked { blocks, rows } => {
                (&blocks[rows[index].block as usize], rows[index].row as usize)
            }
        }
    }

    /// Their values in a column, or `None` if those were gathered into `spare`.
    fn find<T: Copy + PartialEq>(
        self,
        column: &dyn Fn(&Block) -> &Column<T>,
        spare: &mut [T],
    ) -> Option<Values<'a, T>> {
        match self {
            Self::Run { block, first, len } => Some(column(block).run(first, len)),
            Self::Repeated { block, row, .. } => Some(Values::Same(column(block).get(row))),
            Self::Picked { blocks, rows } => {
                let mut start = 0;
                for rows in rows.chunk_by(|a, b| a.block == b.block) {
                    column(&blocks[rows[0].block as usize]).gather(rows, &mut spare[start..]);
                    start += rows.len();
                }
                None
            }
        }
    }

    pub fn read<'s, T: Copy + PartialEq>(
        self,
        column: &dyn Fn(&Block) -> &Column<T>,
        spare: &'s mut [T; LANES],
    ) -> Values<'s, T>
    where
        'a: 's,
    {
        self.find(column, spare).unwrap_or(Values::Each(&spare[..self.len()]))
    }

    /// Seconds to `when` from each one's birth, or from `floor` if that is later. Never below 0.
    pub fn seconds_since(self, floor: Time, when: When, out: &mut [f32]) -> Loaded<'static> {
        let mut gathered;
        let births = match self {
            Self::Run { block, .. } if block.last_birth <= floor => Values::Same(floor),
            Self::Run { block, first, len } => block.birth.run(first, len),
            Self::Repeated { block, row, .. } => Values::Same(block.birth.get(row)),
            Self::Picked { .. } => {
                gathered = [Time::ZERO; LANES];
                self.read(&|block| &block.birth, &mut gathered)
            }
        };
        simd::widest(
            #[inline(always)]
            || {
                let since = |birth: Time, time: Time| {
                    larger((time - if birth < floor { floor } else { birth }).seconds_f32(), 0.0)
                };
                match (births, when) {
                    (Values::Same(birth), Values::Same(time)) => {
                        return Loaded::Same(since(birth, time));
                    }
                    (Values::Each(births), Values::Same(time)) => {
                        for (out, &birth) in out.iter_mut().zip(births) {
                            *out = since(birth, time);
                        }
                    }
                    (Values::Same(birth), Values::Each(times)) => {
                        for (out, &time) in out.iter_mut().zip(times) {
                            *out = since(birth, time);
                        }
                    }
                    (Values::Each(births), Values::Each(times)) => {
                        for (out, (&birth, &time)) in out.iter_mut().zip(births.iter().zip(times)) {
                            *out = since(birth, time);
                        }
                    }
                }
                Loaded::Written
            },
        )
    }

    fn channel(self, channel: u8, out: &mut [f32]) -> Loaded<'static> {
        let share = |color: [u8; 4]| {
            (u32::from_le_bytes(color) >> (8 * channel) & 255) as i32 as f32 * (1.0 / 255.0)
        };
        let mut gathered;
        let colors = match self {
            Self::Run { block, first, len } => block.color.run(first, len),
            _ => {
                gathered = [[0; 4]; LANES];
                self.read(&|block| &block.color, &mut gathered)
            }
        };
        match colors {
            Values::Same(color) => return Loaded::Same(share(color)),
            Values::Each(colors) => simd::widest(
                #[inline(always)]
                || out.iter_mut().zip(colors).for_each(|(out, &color)| *out = share(color)),
            ),
        }
        Loaded::Written
    }

    pub fn number(self, column: usize, out: &mut [f32]) -> Loaded<'a> {
        match self.find(&|block| &block.numbers[column], out) {
            Some(Values::Same(value)) => Loaded::Same(value),
            Some(Values::Each(values)) => Loaded::Each(values),
            None => Loaded::Written,
        }
    }
}

/// One part of the seconds that keyframes see at these moments.
pub fn seconds(clock: &Clock, when: When, part: u8, out: &mut [f32]) -> Loaded<'static> {
    let part = |time: Time| clock.phase(time).seconds().part(part.into());
    match when {
        Values::Same(time) => return Loaded::Same(part(time)),
        Values::Each(times) => out.iter_mut().zip(times).for_each(|(out, &time)| *out = part(time)),
    }
    Loaded::Written
}

/// Fills a lane with what `load` gives.
pub fn fill<'a>(lane: &mut Lane, len: usize, load: impl FnOnce(&mut [f32]) -> Loaded<'a>) {
    match load(&mut lane[..len]) {
        Loaded::Same(value) => Lanes::Same(value).fill(&mut lane[..len]),
        Loaded::Each(values) => Lanes::Each(values).fill(&mut lane[..len]),
        Loaded::Written => {}
    }
}

/// All that a program can read of particles that have been born.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub rows: Rows<'a>,
    pub when: When<'a>,
    pub tick: &'a Tick,
    pub clock: &'a Clock,
    /// Where steps have brought them. Without it, they are as the tick found them.
    pub stepped: Option<&'a States>,
}

impl<'a> Reader<'a> {
    pub fn load(&self, input: Input, out: &mut [f32]) -> Loaded<'a> {
        let (rows, span) = (self.rows, &self.tick.span);
        match (input, self.stepped) {
            (Input::Column(column), _) => rows.number(column, out),
            (Input::Color(channel), _) => rows.channel(channel, out),
            (Input::Seconds(part), _) => seconds(self.clock, self.when, part, out),
            (Input::Age, _) => rows.seconds_since(Time(-Time::NEVER.0), self.when, out),
            (Input::Span, _) => rows.seconds_since(span.start, Values::Same(span.end), out),
            (Input::Midtick(part), _) => {
                let start = self.clock.phase(span.start).seconds();
                Loaded::Same((start + (span.end - span.start).seconds() / 2.0).part(part.into()))
            }
            (Input::Position(axis), Some(states)) => {
                Loaded::Each(&states.position.0[usize::from(axis)])
            }
            (Input::Velocity(axis), Some(states)) => {
                Loaded::Each(&states.velocity.0[usize::from(axis)])
            }
            (Input::Position(axis), None) => rows.number(POSITION + usize::from(axis), out),
            (Input::Velocity(axis), None) => rows.number(VELOCITY + usize::from(axis), out),
            (Input::Birth(_) | Input::Drift(..) | Input::Uv(_), _) => {
                unreachable!("their programs load these")
            }
        }
    }
}
