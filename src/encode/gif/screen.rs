//! What a viewer has on screen, and the frames that bring it up to date.
//!
//! Each frame is coded against the screen, never against the true frame before, so errors do not
//! pile up. One frame is planned while the one before is painted.

use super::{
    container::{Container, Image},
    paint::painter::{Painter, Painting},
    pixel::{
        color::Color,
        lanes::{self, LANES},
    },
    plan::{
        Hints, Plan, TableKind,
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
    /// The memory of the last plan that was painted.
    spare: Sites,
    painter: Painter,
    pub container: Container,
}

impl Screen {
    pub fn new(whole: Rect, settings: Settings, container: Container) -> Self {
        Self {
            width: whole.width,
            shown: vec![Color::CLEAR; whole.area()],
            erased: None,
            painter: Painter::new(&settings),
            planner: Planner::new(whole, settings),
            plan: None,
            spare: Sites::default(),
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
        let (due, erased) = (plan.take(), erased.take());
        let hints = Hints { shown, tolerance: painter.tolerance, erased: erased.as_ref() };
        let (next, table) = rayon::join(
            || (!shots.is_empty()).then(|| planner.plan(shots, hints, std::mem::take(spare))),
            || match &due {
                Some(due) if due.rect.is_some() || !container.hold(due.delay) => {
                    write(due, painter.paint(due, shown, *width), container).map(Some)
                }
                _ => Ok(None),
            },
        );
        self.plan = next;
        if let Some(due) = due {
            if let Some(table) = table? {
                self.show(&due, &table);
            }
            self.spare = due.sites;
        }
        Ok(())
    }

    /// The memory of a shot that is done with.
    pub fn spent_pixels(&mut self) -> Option<Vec<Color>> {
        self.planner.spent.take()
    }

    /// Does what a viewer does with the last painting.
    fn show(&mut self, plan: &Plan, table: &[Color]) {
        let (rect, width) = (plan.rect.unwrap_or(Rect::CORNER), self.width);
        match plan.disposal {
            Disposal::Keep => return self.paint(rect, table),
            Disposal::Erase => {}
            Disposal::EraseAndReturn => {
                self.paint(rect, table);
                self.erased = Some(Erased { shown: self.shown.clone(), table: table.to_vec() });
            }
        }
        rect.rows(width).for_each(|row| self.shown[row].fill(Color::CLEAR));
    }

    fn paint(&mut self, rect: Rect, table: &[Color]) {
        let width = self.width;
        let keep = table.iter().position(|color| color.is_clear());
        let table = &lanes::lookup(table);
        let jobs = self.shown[rect.y * width..].par_chunks_mut(width * ROWS_IN_A_JOB);
        let jobs = jobs.zip(self.painter.chosen.par_chunks(rect.width * ROWS_IN_A_JOB));
        jobs.for_each(|(shown, symbols)| {
            simd::dispatch!(simd::level(), simd => {
                for (shown, symbols) in shown.chunks_mut(width).zip(symbols.chunks(rect.width)) {
                    let shown = &mut shown[rect.x..rect.right()];
                    for (shown, symbols) in shown.chunks_mut(LANES).zip(symbols.chunks(LANES)) {
                        let all = u8x16::load_array(simd, lanes::first(symbols));
                        if !all.simd_eq(symbols[0]).all_true() {
                            let under = lanes::load(simd, shown);
                            lanes::store(lanes::paint(table, symbols, under), shown);
                        } else if keep != Some(symbols[0].into()) {
                            lanes::put([table[usize::from(symbols[0])]; LANES], shown);
                        }
                    }
                }
            });
        });
    }
}

/// Gives the table back.
fn write(plan: &Plan, painting: Painting, container: &mut Container) -> Result<Vec<Color>> {
    let Painting { table, data } = painting;
    let is_global = matches!(plan.colors.kind, TableKind::Clip | TableKind::OwnGlobal);
    if is_global {
        container.share(&table)?;
    }
    container.push(Image {
        rect: plan.rect.unwrap_or(Rect::CORNER),
        transparent: table.iter().position(|color| color.is_clear()).map(|index| index as u8),
        table: (!is_global).then(|| table.clone()),
        erased: plan.disposal != Disposal::Keep,
        delay: plan.delay,
        data,
    })?;
    Ok(table)
}
