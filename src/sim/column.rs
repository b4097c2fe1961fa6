//! One property of a block of particles.

use super::store::{BLOCK, Row};
use crate::base::cache_lines::prefetch;
use std::ops::Range;

/// From this many rows on, a column takes the room of a whole block.
const FEW: usize = 256;

/// While all rows are equal it holds that one value, so a layer pays only for what varies in it.
#[derive(Clone, Default)]
pub struct Column<T> {
    each: Vec<T>,
    all: T,
}

/// Some rows of a column.
#[derive(Clone, Copy)]
pub enum Values<'a, T> {
    Same(T),
    Each(&'a [T]),
}

impl<T: Copy> Values<'_, T> {
    pub fn get(self, row: usize) -> T {
        match self {
            Self::Same(value) => value,
            Self::Each(values) => values[row],
        }
    }
}

impl<T: Copy + PartialEq> Column<T> {
    #[inline(always)]
    pub fn get(&self, row: usize) -> T {
        *self.each.get(row).unwrap_or(&self.all)
    }

    /// The value of every row, if it is known to be one.
    #[inline(always)]
    pub fn uniform(&self) -> Option<T> {
        self.each.is_empty().then_some(self.all)
    }

    /// `len` rows from `first` on.
    #[inline(always)]
    pub fn run(&self, first: usize, len: usize) -> Values<'_, T> {
        if let Some(all) = self.uniform() {
            return Values::Same(all);
        }
        let (rows, rest) = self.each[first..].split_at(len);
        // A program reads too many columns in turn for the CPU to fetch ahead by itself.
        prefetch(&rest[..len.min(rest.len())]);
        Values::Each(rows)
    }

    /// Writes the value of each of `rows` to the start of `out`.
    pub fn gather(&self, rows: &[Row], out: &mut [T]) {
        match self.uniform() {
            Some(all) => out[..rows.len()].fill(all),
            None => {
                out.iter_mut().zip(rows).for_each(|(out, at)| *out = self.each[at.row as usize])
            }
        }
    }

    /// Calls `visit` with each of `rows` whose value passes `test`.
    #[inline(always)]
    pub fn find(&self, rows: Range<usize>, test: impl Fn(T) -> bool, mut visit: impl FnMut(usize)) {
        match self.uniform() {
            Some(all) if test(all) => rows.for_each(visit),
            Some(_) => {}
            None => rows
                .clone()
                .zip(&self.each[rows])
                .filter(|(_, value)| test(**value))
                .for_each(|(row, _)| visit(row)),
        }
    }

    /// How many of the `len` rows pass `test`.
    #[inline(always)]
    pub fn count(&self, len: usize, test: impl Fn(T) -> bool) -> usize {
        match self.uniform() {
            Some(all) => len * usize::from(test(all)),
            None => {
                let mut count = 0;
                for &value in &self.each {
                    count += usize::from(test(value));
                }
                count
            }
        }
    }

    /// The least of `ceiling` and the values that pass `test`.
    #[inline(always)]
    pub fn least(&self, ceiling: T, test: impl Fn(T) -> bool) -> T
    where
        T: Ord,
    {
        let values =
            if self.each.is_empty() { std::slice::from_ref(&self.all) } else { &self.each };
        let mut least = ceiling;
        for &value in values {
            least = least.min(if test(value) { value } else { ceiling });
        }
        least
    }

    /// All `len` rows, to be changed one by one.
    pub fn each_mut(&mut self, len: usize) -> &mut [T] {
        self.spell_out(len, 0);
        &mut self.each
    }

    /// With room for `more` rows. A few take little, since a scene may have thousands of copies.
    fn spell_out(&mut self, len: usize, more: usize) {
        if self.each.capacity() < len + more {
            let room = if len + more < FEW { (len + more).next_power_of_two() } else { BLOCK };
            self.each.reserve_exact(room - self.each.len());
        }
        if self.each.is_empty() {
            self.each.resize(len, self.all);
        }
    }

    #[inline(always)]
    pub fn set(&mut self, len: usize, row: usize, value: T) {
        if self.uniform() != Some(value) {
            self.spell_out(len, 0);
            self.each[row] = value;
        }
    }

    /// Replaces rows from `first` on.
    #[inline(always)]
    pub fn write(&mut self, len: usize, first: usize, values: &[T]) {
        if !self.uniform().is_some_and(|all| values.iter().all(|&value| value == all)) {
            self.each_mut(len)[first..][..values.len()].copy_from_slice(values);
        }
    }

    /// Adds `count` equal rows after the first `len`.
    pub fn append_same(&mut self, len: usize, count: usize, value: T) {
        if len == 0 {
            self.all = value;
        } else if self.uniform() != Some(value) {
            self.spell_out(len, count);
            self.each.resize(len + count, value);
        }
    }

    /// Adds rows after the first `len`.
    #[inline(always)]
    pub fn append(&mut self, len: usize, values: &[T]) {
        let first = values[0];
        if self.each.is_empty() && values.iter().fold(true, |same, &value| same & (value == first))
        {
            return self.append_same(len, values.len(), first);
        }
        self.spell_out(len, values.len());
        self.each.extend_from_slice(values);
    }

    pub fn join(&mut self, len: usize, other: &Self, other_len: usize) {
        match other.uniform() {
            Some(all) => self.append_same(len, other_len, all),
            None => self.append(len, &other.each),
        }
    }

    pub fn keep(&mut self, rows: &[u16]) {
        if !self.each.is_empty() {
            let each = &mut self.each[..];
            for (to, &from) in rows.iter().enumerate() {
                each[to] = each[usize::from(from)];
            }
            self.each.truncate(rows.len());
        }
    }
}
