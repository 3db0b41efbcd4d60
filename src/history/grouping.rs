//! Keeps a timeline's rows in an order in which neighbours lie close together.
//!
//! The order only decides how much a query can skip. Once the groups have spread, it is made anew by halving the rows
//! along their longest side, one level in each step, so that it costs no long frame.

use alloc::vec::Vec;
use core::cmp::Ordering;

use glam::Vec4;

use super::swept_tree::GROUP;
use crate::base::memory::{Allocation, HeapSize, TryGrow};

/// Sorting starts when the groups are this many times as wide as after the last one.
const MOST_SPREAD: f32 = 3.0;
/// Groups of objects that dart about spread at once, and sorting them more often would cost more than the moves.
const LEAST_SAMPLES_BETWEEN: u32 = 10;

/// Enough to tell neighbours apart though one object lies a million times as far away.
const MOST_HALVINGS: usize = 24;

#[derive(Default)]
pub(super) struct Grouping {
    /// Each row once. New ones are at the end.
    pub order: Vec<u32>,
    /// Whether the latest tree to be fitted had this order.
    pub is_fitted: bool,
    /// The centres and rows that are being sorted, and how long the runs are that have yet to be halved.
    sorting: Vec<([f32; 3], u32)>,
    run: usize,
    /// By row, whether it has been given out since the last sort began. Its old neighbours are then far away.
    is_stray: Vec<bool>,
    has_scattered_strays: bool,
    /// The sum of the groups' widths, just after the last sort.
    sorted_width: Option<f32>,
    samples_to_wait: u32,
}

impl Grouping {
    pub fn reserve(&mut self, rows: usize) -> Allocation {
        self.order.try_room(rows)?;
        self.is_stray.try_extend_to(rows, || false)?;
        self.sorting.try_room(rows)
    }

    /// For when the rows in `order` have been numbered anew.
    pub fn start_over(&mut self) {
        *self = Self { order: core::mem::take(&mut self.order), ..Self::default() };
    }

    pub fn note_new_row(&mut self, row: usize) {
        (self.is_stray[row], self.has_scattered_strays) = (true, true);
    }

    /// The order, with the strays at its end, so that they widen only each other's groups.
    pub fn settled_order(&mut self) -> &[u32] {
        if core::mem::take(&mut self.has_scattered_strays) {
            let is_stray = |row: &u32| self.is_stray[*row as usize];
            let rows = self.order.len() as u32;
            self.is_fitted = false;
            self.order.retain(|row| !is_stray(row));
            self.order.extend((0..rows).filter(is_stray));
        }
        &self.order
    }

    /// Brings `order` up to date.
    pub fn advance(&mut self, rows: usize) {
        if self.run > GROUP {
            self.sorting.chunks_mut(self.run).for_each(|run| split(run, self.run / 2));
            self.run /= 2;
            if self.run <= GROUP {
                self.is_fitted = false;
                self.order.clear();
                self.order.extend(self.sorting.iter().map(|&(_, row)| row));
                (self.sorted_width, self.samples_to_wait) = (None, LEAST_SAMPLES_BETWEEN);
                self.has_scattered_strays = self.is_stray.contains(&true);
            }
        }
        self.is_fitted &= self.order.len() == rows;
        self.order.extend(self.order.len() as u32..rows as u32);
    }

    /// Starts to sort if the sum of the groups' widths in the latest sample calls for it.
    pub fn judge(&mut self, width: f32, spheres: &[Vec4]) {
        if self.run > GROUP || spheres.len() <= GROUP {
            return;
        }
        let is_unsorted = self.sorting.is_empty();
        let sorted_width = *self.sorted_width.get_or_insert(width);
        self.samples_to_wait = self.samples_to_wait.saturating_sub(1);
        if is_unsorted || self.samples_to_wait == 0 && width > MOST_SPREAD * sorted_width {
            let centers = spheres.iter().map(|sphere| sphere.truncate().to_array());
            self.is_stray.fill(false);
            self.sorting.clear();
            self.sorting.extend(centers.zip(0..));
            self.run = self.sorting.len().next_power_of_two();
        } else {
            // Objects that were strewn when they were sorted may since have gathered.
            self.sorted_width = Some(sorted_width.min(width));
        }
    }
}

/// Puts first the `count` that are lowest along the run's longest side.
fn split(run: &mut [([f32; 3], u32)], count: usize) {
    if run.len() > count {
        let (mut low, mut high) = (Vec4::INFINITY, Vec4::NEG_INFINITY);
        for &([x, y, z], _) in &*run {
            (low, high) = (low.min(Vec4::new(x, y, z, 0.0)), high.max(Vec4::new(x, y, z, 0.0)));
        }
        let axis = (high - low).truncate().max_position().min(2);
        // Halves the range of places that the split lies in. It need not be exact, and is then far smaller than a selection.
        let (mut low, mut high, mut run, mut count) = (low[axis], high[axis], run, count);
        for _ in 0..MOST_HALVINGS {
            let (middle, mut below) = (low.midpoint(high), 0);
            for position in 0..run.len() {
                let is_below = run[position].0[axis] < middle;
                run.swap(position, below);
                below += usize::from(is_below);
            }
            match below.cmp(&count) {
                Ordering::Less => (run, count, low) = (&mut run[below..], count - below, middle),
                Ordering::Greater => (run, high) = (&mut run[..below], middle),
                Ordering::Equal => return,
            }
        }
    }
}

impl HeapSize for Grouping {
    fn heap_size(&self) -> usize {
        self.order.heap_size() + self.sorting.heap_size() + self.is_stray.heap_size()
    }
}
