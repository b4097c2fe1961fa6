//! One property of a block of particles.

use super::store::{BLOCK, Row};
use crate::base::cache_lines::prefetch;
use std::ops::Range;

/// While all rows are equal it holds that one value, so a layer pays only for what varies in it.
#[derive(Clone, Default)]
pub struct Column<T> {
    each: Vec<T>,
    all: T,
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

    /// Fills `out` with what `convert` makes of the rows from `first` on.
    #[inline(always)]
    pub fn map_into<U: Copy>(&self, first: usize, out: &mut [U], convert: impl Fn(T) -> U) {
        match self.uniform() {
            Some(all) => out.fill(convert(all)),
            None => {
                let (rows, rest) = self.each[first..].split_at(out.len());
                // A sample reads too many columns in turn for the CPU to fetch ahead by itself.
                prefetch(&rest[..rows.len().min(rest.len())]);
                out.iter_mut().zip(rows).for_each(|(out, &value)| *out = convert(value));
            }
        }
    }

    #[inline(always)]
    pub fn read(&self, first: usize, out: &mut [T]) {
        self.map_into(first, out, |value| value);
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
        self.spell_out(len);
        &mut self.each
    }

    fn spell_out(&mut self, len: usize) {
        if self.each.is_empty() {
            self.each.reserve_exact(BLOCK);
            self.each.resize(len, self.all);
        }
    }

    #[inline(always)]
    pub fn set(&mut self, len: usize, row: usize, value: T) {
        if self.uniform() != Some(value) {
            self.spell_out(len);
            self.each[row] = value;
        }
    }

    /// Adds `count` equal rows after the first `len`.
    pub fn append_same(&mut self, len: usize, count: usize, value: T) {
        if len == 0 {
            self.all = value;
        } else if self.uniform() != Some(value) {
            self.spell_out(len);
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
        self.spell_out(len);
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
