//! What a viewer has on screen, and the frames that bring it up to date.
//!
//! Each frame is coded against the screen, never against the true frame before, so errors do not
//! pile up. One frame is planned while the one before is painted.

use super::{
    container::{Container, Image},
    paint::{
        dictionary,
        painter::{Painter, Painting},
    },
    pixel::{
        color::Color,
        lanes::{self, LANES},
        table::Table,
    },
    plan::{
        Hints, Plan,
        erasure::{Disposal, Erased},
        planner::Planner,
        targets::{ROWS_IN_A_JOB, Sites},
    },
    quality::Settings,
    shot::Shot,
};
use crate::{Result, base::simd, encode::rect::Rect};
use fearless_simd::{prelude::*, u8x16};
use rayon::prelude::*;

pub struct Screen {
    width: usize,
    shown: Vec<Color>,
    erased: Option<Erased>,
    planner: Planner,
    /// The frame that is planned, and not yet painted.
    plan: Option<Plan>,
    /// The memory of the two plans that can be under way.
    spare: Vec<Sites>,
    painter: Painter,
    pub container: Container,
}

impl Screen {
    pub fn new(whole: Rect, settings: Settings, container: Container) -> Self {
        Self {
            width: whole.width,
            shown: vec![Color::CLEAR; whole.area()],
            erased: None,
            painter: Painter::new(whole.area(), &settings),
            planner: Planner::new(whole, settings),
            plan: None,
            spare: vec![Sites::with_capacity(whole.area()), Sites::with_capacity(whole.area())],
            container,
        }
    }

    /// Plans the first of `shots`, if any, and writes the frame before it.
    pub fn advance(&mut self, shots: &[Shot]) -> Result<()> {
        let returns =
            self.plan.as_ref().is_some_and(|plan| plan.disposal == Disposal::EraseAndReturn);
        if shots.first().is_some_and(|shot| returns || shot.lingers()) {
            self.advance(&[])?;
        }
        let Self { width, shown, erased, planner, plan, spare, painter, container } = self;
        let (due, returning) = (plan.take(), erased.take());
        let hints = Hints { shown, tolerance: painter.tolerance, erased: returning.as_ref() };
        let mut plan_next = || {
            *plan = (!shots.is_empty()).then(|| {
                planner.plan(shots, hints, spare.pop().expect("only one other plan is under way"))
            });
        };
        let Some(due) = due else {
            plan_next();
            return Ok(());
        };
        if due.is_idle && container.hold(due.delay) {
            plan_next();
        } else {
            let painting = painter.paint(&due, shown, *width, plan_next);
            let (written, gone) = rayon::join(
                || container.push(image(&due, &painting)),
                || show(&due, &painting, shown, *width),
            );
            *erased = gone;
            written?;
        }
        spare.push(due.sites);
        Ok(())
    }

    /// The memory of a shot that is done with.
    pub fn spent_pixels(&mut self) -> Option<Vec<Color>> {
        self.planner.spent.take()
    }
}

fn image(plan: &Plan, Painting { table, codes, .. }: &Painting) -> Image {
    Image {
        rect: plan.rect,
        table: table.clone(),
        is_global: plan.colors.kind.is_global(),
        erased: plan.disposal != Disposal::Keep,
        delay: plan.delay,
        data: dictionary::pack(codes, table.len()),
    }
}

/// Does what a viewer does with a painting, and says what it erased that will come back.
fn show(plan: &Plan, painting: &Painting, shown: &mut [Color], width: usize) -> Option<Erased> {
    if plan.disposal != Disposal::Erase {
        draw(painting.symbols, &painting.table, plan.rect, shown, width);
    }
    let erased = (plan.disposal == Disposal::EraseAndReturn)
        .then(|| Erased { shown: shown.to_vec(), table: painting.table.clone() });
    if plan.disposal != Disposal::Keep {
        plan.rect.rows(width).for_each(|row| shown[row].fill(Color::CLEAR));
    }
    erased
}

fn draw(symbols: &[u8], table: &Table, rect: Rect, shown: &mut [Color], width: usize) {
    let (keep, table) = (table.transparent(), &table.lookup());
    let jobs = shown[rect.y * width..].par_chunks_mut(width * ROWS_IN_A_JOB);
    let jobs = jobs.zip(symbols.par_chunks(rect.width * ROWS_IN_A_JOB));
    jobs.for_each(|(shown, symbols)| {
        simd::dispatch!(simd::level(), simd => {
            for (shown, symbols) in shown.chunks_mut(width).zip(symbols.chunks(rect.width)) {
                let shown = &mut shown[rect.x..rect.right()];
                for (shown, symbols) in shown.chunks_mut(LANES).zip(symbols.chunks(LANES)) {
                    let all = u8x16::load_array(simd, lanes::first(symbols));
                    if !all.simd_eq(symbols[0]).all_true() {
                        let under = lanes::load(simd, shown);
                        lanes::store(lanes::paint(table, symbols, under), shown);
                    } else if keep != Some(symbols[0]) {
                        lanes::put([table[usize::from(symbols[0])]; LANES], shown);
                    }
                }
            }
        });
    });
}
