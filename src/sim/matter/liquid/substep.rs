//! One substep: from the particles to the grid, through the pressure, and back.

use super::{
    advance::Advance,
    drops::Drops,
    flow::{Deposits, Flow},
    grid::{CHUNK, Window, clear},
    multigrid::Effort,
    solids::Solids,
    surface::Surface,
    viscosity::Viscosity,
    wall::Wall,
};
use crate::base::pool::both;

use fearless_simd::Level;

/// Particles from which a second thread gains more than it costs.
const MANY: usize = 3000;

/// What the liquid is like, in cells and substeps.
#[derive(Clone, Copy)]
pub struct Material {
    pub viscosity: f32,
    pub tension: f32,
    /// These two are as in [`Advance`].
    pub calming: f32,
    pub grip: f32,
}

/// The pressure in the chunks that have any, each with its first cell counted from the canvas's
/// corner. Besides the window, it is all that one tick leaves for the next.
pub type Pressures = Vec<([i32; 2], [f32; CHUNK])>;

/// All the fields over one window.
pub struct Grid {
    pub window: Window,
    simd: Level,
    pub solids: Solids,
    surface: Surface,
    deposits: Deposits,
    flow: Flow,
    viscosity: Option<[Viscosity; 2]>,
    /// The chunks in which the flow may have a pressure.
    pressed: Vec<usize>,
}

impl Grid {
    pub fn new(window: Window, simd: Level) -> Self {
        Self {
            window,
            simd,
            solids: Solids::new(window),
            surface: Surface::new(window, simd),
            deposits: Deposits::new(window),
            flow: Flow::new(window, simd),
            viscosity: None,
            pressed: Vec::new(),
        }
    }

    /// Starts a tick with these pressures, times `scale`.
    pub fn recall(&mut self, pressures: &Pressures, scale: f32) {
        let Window { corner, size } = self.window;
        clear::<CHUNK>(&mut self.flow.pressure, &self.pressed);
        self.pressed.clear();
        for (cell, values) in pressures {
            let [x, y] = [0, 1].map(|axis| (cell[axis] - corner[axis]) as usize);
            if x < size[0] && y < size[1] {
                let at = y * size[0] + x;
                self.flow.pressure[at..at + CHUNK].copy_from_slice(&values.map(|p| p * scale));
                self.pressed.push(at);
            }
        }
    }

    /// The reverse of [`Self::recall`].
    pub fn remember(&self, pressures: &mut Pressures, scale: f32) {
        let (Window { corner, size }, chunks) = (self.window, self.flow.pressure.as_chunks().0);
        pressures.clear();
        pressures.extend(self.pressed.iter().map(|&at| {
            let cell = [corner[0] + (at % size[0]) as i32, corner[1] + (at / size[0]) as i32];
            (cell, chunks[at / CHUNK].map(|pressure: f32| pressure * scale))
        }));
    }

    /// `turn` differs from one substep to the next.
    pub fn step(&mut self, drops: &mut Drops, walls: &[Wall], material: Material, turn: u32) {
        let Self { window, simd, solids, surface, deposits, flow, pressed, .. } = self;
        let (window, simd, is_large) = (*window, *simd, drops.len >= MANY);
        flow.clear(&surface.chunks);
        deposits.clear(&surface.touched);
        both(
            is_large,
            &mut || {
                surface.weigh(drops);
                solids.sample(&surface.touched, walls);
                surface.find_chunks(solids);
                surface.find_wet(solids, &flow.pressure);
                if material.tension > 0.0 {
                    surface.find_curvature(solids);
                }
                flow.tie(surface, solids);
            },
            &mut || deposits.fill(drops, window, simd, is_large),
        );
        flow.take(deposits, surface, material.tension);
        if material.viscosity > 0.0 {
            let new = || [0, 1].map(|axis| Viscosity::new(window, simd, axis));
            let ([first, second], [across, down]) =
                (self.viscosity.get_or_insert_with(new), &mut flow.faces);
            let effort = Effort { most_rounds: 12, least_gain: 1e-4 * flow.energy };
            let (chunks, spread) = (&surface.chunks, material.viscosity);
            both(
                is_large,
                &mut || first.apply(across, solids, chunks, spread, effort),
                &mut || second.apply(down, solids, chunks, spread, effort),
            );
        }
        flow.project(surface, solids, is_large);
        let mut still = surface.chunks.iter().peekable();
        pressed.retain(|at| {
            while still.next_if(|next| *next < at).is_some() {}
            still.peek() != Some(&at)
        });
        clear::<CHUNK>(&mut flow.pressure, pressed);
        pressed.clone_from(&surface.chunks);
        let advance = Advance {
            window,
            simd,
            nodes: [&flow.faces[0].nodes, &flow.faces[1].nodes],
            mass: surface.is_packed.then_some(&surface.mass),
            solids,
            walls,
            calming: material.calming,
            grip: material.grip,
            turn,
        };
        advance.run(drops);
    }
}
