//! A fluid step beside a plain scalar solver after Stam's "Real-Time Fluid Dynamics for Games".
//!
//! The plain solver is given every advantage: one projection a step where the paper has two, a
//! start from the last step's pressure, and a goal of a thousandfold cut in the divergence that
//! its own equation sees, where ours stops at two thousandfold. It does not sharpen its advection.

use crate::measure::{at_least, best_ms};
use sparkreel::internals::{Fluid, FluidConfig, Splat, Wall};
use std::time::Instant;

const N: usize = 256;
const STRIDE: usize = N + 2;
const DT: f32 = 1.0 / 120.0;
const WARM_UP: usize = 60;
const JET: Splat = Splat {
    center: [40.0, 140.0],
    radius: 16.0,
    acceleration: [1000.0, -200.0],
    dye: [8.0, 2.0, 0.4, 8.0],
};

/// Takes a step of our solver each time that it is called.
pub fn stepper() -> impl FnMut() + Send {
    let mut ours = warmed_up();
    move || ours.step(DT, &[JET])
}

fn warmed_up() -> Fluid {
    let mut ours = Fluid::new(&FluidConfig {
        cells: [N, N],
        viscosity: 0.0,
        diffusion: 0.0,
        velocity_decay: 0.0,
        dye_decay: 0.0,
        buoyancy: [0.0; 2],
        vorticity: 0.0,
        walls: [Wall::Slip; 4],
        obstacles: Vec::new(),
    });
    (0..WARM_UP).for_each(|_| ours.step(DT, &[JET]));
    ours
}

pub fn step() {
    let (mut ours, mut plain) = (warmed_up(), Plain::new());
    for _ in 0..WARM_UP {
        plain.step(Sweeps::Twenty);
    }
    let our_dye: f32 = ours.dye().iter().map(|cell| cell[3]).sum();
    let their_dye: f32 = cells().map(|at| plain.dye[3][at]).sum();
    assert!((our_dye / their_dye - 1.0).abs() < 0.2, "the solvers ran different flows");

    let mut timed = |sweeps| {
        let start = Instant::now();
        let solve = plain.step(sweeps);
        (start.elapsed().as_secs_f64() * 1e3, solve)
    };
    // Two runs each: the first converged one also clears what the short solves left behind.
    let mut best = |sweeps| {
        let (first, second) = (timed(sweeps), timed(sweeps));
        if first.0 < second.0 { first } else { second }
    };
    let (twenty, converged) = (best(Sweeps::Twenty), best(Sweeps::Converged));
    let ms = best_ms(|| ours.step(DT, &[JET]));

    println!("| A step at {N}×{N}, with dye | ms | Ours is faster by |\n|---|--:|---|");
    println!("| sparkreel | {ms:.2} | |");
    let row = |(time, Solve { sweeps, cut }), ratio| {
        println!(
            "| Plain Stam, {sweeps} sweeps, divergence cut {cut:.0}-fold | {time:.1} | {ratio} |"
        );
    };
    row(converged, at_least(converged.0 / ms, 5.0));
    row(twenty, format!("{:.1}×", twenty.0 / ms));
}

#[derive(Clone, Copy, PartialEq)]
enum Sweeps {
    /// As in the paper.
    Twenty,
    Converged,
}

#[derive(Clone, Copy)]
struct Solve {
    sweeps: usize,
    cut: f32,
}

struct Plain {
    velocity: [Vec<f32>; 2],
    dye: [Vec<f32>; 4],
    pressure: Vec<f32>,
}

fn field() -> Vec<f32> {
    vec![0.0; STRIDE * STRIDE]
}

fn cells() -> impl Iterator<Item = usize> {
    (1..=N).flat_map(|j| j * STRIDE + 1..=j * STRIDE + N)
}

/// Copies the edge outward, times a sign for each axis.
fn set_border(field: &mut [f32], [x, y]: [f32; 2]) {
    for n in 1..=N {
        field[n * STRIDE] = x * field[n * STRIDE + 1];
        field[n * STRIDE + N + 1] = x * field[n * STRIDE + N];
        field[n] = y * field[STRIDE + n];
        field[(N + 1) * STRIDE + n] = y * field[N * STRIDE + n];
    }
}

/// Flushes what would become denormal, which would slow the plain solver unfairly.
fn flushed(value: f32) -> f32 {
    if value.abs() < 1e-12 { 0.0 } else { value }
}

fn advect(old: &[f32], [u, v]: &[Vec<f32>; 2], signs: [f32; 2]) -> Vec<f32> {
    let mut new = field();
    cells().for_each(|at| {
        let x = ((at % STRIDE) as f32 - DT * u[at]).clamp(0.5, N as f32 + 0.5);
        let y = ((at / STRIDE) as f32 - DT * v[at]).clamp(0.5, N as f32 + 0.5);
        let (i, j) = (x as u32, y as u32);
        let (s, t, from) = (x - i as f32, y - j as f32, j as usize * STRIDE + i as usize);
        let across = |at: usize| (1.0 - s) * old[at] + s * old[at + 1];
        new[at] = flushed((1.0 - t) * across(from) + t * across(from + STRIDE));
    });
    set_border(&mut new, signs);
    new
}

impl Plain {
    const SIGNS: [[f32; 2]; 2] = [[-1.0, 1.0], [1.0, -1.0]];

    fn new() -> Self {
        Self {
            velocity: [field(), field()],
            dye: std::array::from_fn(|_| field()),
            pressure: field(),
        }
    }

    fn step(&mut self, sweeps: Sweeps) -> Solve {
        self.velocity = [0, 1].map(|k| advect(&self.velocity[k], &self.velocity, Self::SIGNS[k]));
        cells().for_each(|at| {
            let x = ((at % STRIDE) as f32 - 0.5 - JET.center[0]) / JET.radius;
            let y = ((at / STRIDE) as f32 - 0.5 - JET.center[1]) / JET.radius;
            let inside = 1.0 - x * x - y * y;
            if inside > 0.0 {
                let fields = self.velocity.iter_mut().chain(&mut self.dye);
                for (field, rate) in fields.zip(JET.acceleration.into_iter().chain(JET.dye)) {
                    field[at] += rate * inside * inside * DT;
                }
            }
        });
        let solve = self.project(sweeps);
        self.dye = self.dye.each_ref().map(|dye| advect(dye, &self.velocity, [1.0; 2]));
        solve
    }

    fn project(&mut self, wanted: Sweeps) -> Solve {
        let Self { velocity: [u, v], pressure: p, .. } = self;
        let mut inflow = field();
        cells().for_each(|at| {
            inflow[at] = 0.5 * (u[at - 1] - u[at + 1] + v[at - STRIDE] - v[at + STRIDE])
        });
        let before = cells().map(|at| inflow[at].abs()).fold(0.0, f32::max);
        // The cell that was just written comes last, to keep the chain of dependent sums short.
        let pull = |p: &[f32], at: usize| {
            inflow[at] + p[at + 1] + p[at - STRIDE] + p[at + STRIDE] + p[at - 1]
        };
        let mut solve = Solve { sweeps: 0, cut: 0.0 };
        while solve.sweeps == 0 || (wanted == Sweeps::Converged && solve.cut < 1000.0) {
            for _ in 0..20 {
                cells().for_each(|at| p[at] = 0.25 * pull(p, at));
                set_border(p, [1.0; 2]);
            }
            let left = cells().map(|at| (pull(p, at) - 4.0 * p[at]).abs()).fold(0.0, f32::max);
            solve = Solve { sweeps: solve.sweeps + 20, cut: before / left };
            assert!(solve.sweeps < 100_000, "the plain solver does not converge");
        }
        cells().for_each(|at| {
            u[at] -= 0.5 * (p[at + 1] - p[at - 1]);
            v[at] -= 0.5 * (p[at + STRIDE] - p[at - STRIDE]);
        });
        set_border(u, Self::SIGNS[0]);
        set_border(v, Self::SIGNS[1]);
        solve
    }
}
