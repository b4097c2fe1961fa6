//! A program run over spans, with fields for its inputs.

use super::plane::{Field, Plane, Pool, TILE_PIXELS};
use super::window::Window;
use super::{Reach, SPAN, Span};
use crate::base::cache_lines::{Aligned, prefetch};
use crate::formula::{LANES, Loaded, Program, Registers};
use crate::raster::{Overlay, Spans};
use std::cell::Cell;
use std::sync::Arc;

/// Each of the program's inputs is the index of a field.
pub struct Shader {
    program: Program<usize>,
    /// Those that the program reads, by that index.
    fields: Vec<Option<Arc<dyn Field>>>,
    outputs: usize,
}

#[derive(Default)]
struct Scratch {
    registers: Registers,
    window: Window,
    /// A tile's worth of each field that is not lent.
    inputs: Vec<Aligned>,
}

thread_local! {
    static SCRATCH: Cell<Scratch> = Cell::default();
    static LAID: Cell<Vec<Aligned>> = Cell::default();
}

impl Shader {
    pub fn new(program: Program<usize>, outputs: usize, fields: &[Arc<dyn Field>]) -> Self {
        let mut read = vec![None; fields.len()];
        program.inputs().iter().for_each(|&input| read[input] = Some(fields[input].clone()));
        Self { program, fields: read, outputs }
    }

    /// A plane for each output.
    pub fn store(&self, pool: &Arc<Pool>, reach: &Arc<Reach>) -> Vec<Arc<Plane>> {
        Plane::filled(pool, reach, self.outputs, &|spans, buffers| self.run(spans, buffers))
    }

    fn run(&self, spans: &Spans, outputs: &mut [Aligned]) {
        let mut scratch = SCRATCH.take();
        let Scratch { registers, window, inputs } = &mut scratch;
        let count = inputs.len().max(self.program.inputs().len());
        inputs.resize_with(count, || Aligned::new(TILE_PIXELS));
        let mut buffers = inputs.iter_mut();
        let mut columns: Vec<&[f32]> = Vec::with_capacity(self.fields.len());
        for field in &self.fields {
            let read = field.as_ref().map(|field| {
                field.lend(spans).unwrap_or_else(|| {
                    let out = buffers.next().expect("one for each input").as_chunks_mut().0;
                    field.read(spans, window, out);
                    out
                })
            });
            columns.push(read.unwrap_or_default().as_flattened());
        }
        let pixels = spans.count() * SPAN;
        for start in (0..pixels).step_by(LANES) {
            let len = LANES.min(pixels - start);
            let load = &mut |&input: &usize, _: &mut [f32]| {
                // A plane comes from memory, in pieces too short for the CPU to fetch ahead.
                prefetch(&columns[input][start + len..pixels.min(start + 2 * LANES)]);
                Loaded::Each(&columns[input][start..])
            };
            let results = self.program.run(registers, len, load);
            for (index, out) in outputs.iter_mut().enumerate() {
                results.get(index).fill(&mut out[start..][..len]);
            }
        }
        SCRATCH.set(scratch);
    }
}

/// A field as a plane.
pub(super) fn stored(field: &dyn Field, pool: &Arc<Pool>, reach: Reach) -> Arc<Plane> {
    let fill = |spans: &Spans, buffers: &mut [Aligned]| {
        let mut scratch = SCRATCH.take();
        field.read(spans, &mut scratch.window, buffers[0].as_chunks_mut().0);
        SCRATCH.set(scratch);
    };
    Plane::filled(pool, &Arc::new(reach), 1, &fill).remove(0)
}

/// A finished group, whose last arithmetic is done as each tile behind it is drawn.
pub struct Shaded {
    /// Gives red, green, blue and coverage.
    pub shader: Shader,
    pub reach: Arc<Reach>,
}

impl Overlay for Shaded {
    fn spans(&self, tile: usize) -> Spans {
        self.reach.spans(tile)
    }

    fn read(&self, spans: &Spans, lay: &mut dyn FnMut([&[Span]; 4])) {
        let mut channels = LAID.take();
        channels.resize_with(4, || Aligned::new(TILE_PIXELS));
        self.shader.run(spans, &mut channels);
        lay([0, 1, 2, 3].map(|channel| channels[channel].as_chunks().0));
        LAID.set(channels);
    }
}

/// Where each pixel's centre is along one axis.
pub struct Coordinate {
    pub is_across: bool,
    /// Pixels for each unit of it.
    pub scale: f32,
}

impl Field for Coordinate {
    fn read(&self, spans: &Spans, _: &mut Window, out: &mut [Span]) {
        let centre = |at: usize| (at as f32 + 0.5) / self.scale;
        for run in spans.runs() {
            let out = &mut out[run.first..][..run.ys.len()];
            if self.is_across {
                out.fill(std::array::from_fn(|lane| centre(run.column * SPAN + lane)));
            } else {
                out.iter_mut().zip(run.ys).for_each(|(out, y)| *out = [centre(y); SPAN]);
            }
        }
    }
}
