//! One layer's history, and the changes to it between steps.

use alloc::collections::VecDeque;
use alloc::vec::Vec;

use glam::{Vec3, Vec4};

use super::entries::{Entries, Entry, NUMBERS, State};
use super::grouping::Grouping;
use super::row::{NO_ROW, Row};
use super::sample::{BoxPart, Sample, Shapes};
use super::swept_tree::{Fitting, Sweep};
use crate::api::Id;
use crate::base::memory::{Allocation, HeapSize, OutOfMemory, TryGrow};
use crate::geometry::Shape;

/// Times this close are the same, since a host's sum of `dt`s is not rounded as the world's is.
pub(super) const INSTANT: f64 = 1e-7;

/// The arrival of an object that was there before the history began.
pub(super) const LONG_AGO: u32 = NUMBERS - 1;

#[derive(Default)]
pub(super) struct Timeline {
    pub layer: usize,
    /// The layer's `history`.
    pub length: f32,
    /// The least time between samples that are kept.
    pub period: f64,
    /// Nothing is known of earlier times.
    pub known_since: f64,

    pub rows: Vec<Row>,
    /// The next row to be looked at, to see if it can be freed.
    pub next_to_free: usize,
    pub first_free_row: u32,
    pub free_rows: usize,
    /// The shapes as they are now.
    pub present: Shapes,
    /// From this row on, the present's centres are yet to be copied from the latest sample. A batch that moves all
    /// the rows in order makes that needless.
    pub first_stale_row: Option<usize>,
    pub have_spheres_changed: bool,
    pub have_box_parts_changed: bool,

    /// The oldest first. The last is the latest step, and is overwritten unless it is a period after the one before.
    pub samples: VecDeque<Sample>,
    /// An outworn sample, for its memory.
    pub spare: Sample,
    pub grouping: Grouping,
    pub fitting: Fitting,

    /// The rows that were started or ended since the latest step.
    pub changed_rows: Vec<u32>,
    /// The rows whose time at rest is within the history, by rising `moves_from`.
    pub woken_rows: VecDeque<u32>,

    /// The times of the steps in the history that were the first for some object. They are numbered, up to
    /// `next_arrival`, so that an entry can name one.
    pub arrivals: VecDeque<f64>,
    pub next_arrival: u32,
    pub has_newcomers: bool,
}

impl Timeline {
    pub fn new(layer: usize, known_since: f64) -> Self {
        Self { layer, known_since, first_free_row: NO_ROW, ..Self::default() }
    }

    /// The entry of an object that no step has seen.
    pub fn newcomer(&mut self) -> Entry {
        self.has_newcomers = true;
        Entry::new(State::Resting, self.layer, self.next_arrival)
    }

    /// Infinity for a newcomer, and minus infinity if it was before the history.
    pub fn arrival_time(&self, arrival: u32) -> f64 {
        match (self.next_arrival + LONG_AGO - arrival) % LONG_AGO {
            _ if arrival == LONG_AGO => f64::NEG_INFINITY,
            0 => f64::INFINITY,
            age => self
                .arrivals
                .len()
                .checked_sub(age as usize)
                .map_or(f64::NEG_INFINITY, |at| self.arrivals[at]),
        }
    }

    pub fn latest_time(&self) -> f64 {
        self.samples.back().map_or(f64::NEG_INFINITY, |latest| latest.time)
    }

    pub fn owner_of_box_parts(&self, sample: usize) -> usize {
        sample.saturating_sub(self.samples[sample].box_parts_age)
    }

    #[inline(never)]
    pub fn shape(&self, sample: usize, row: usize) -> Shape {
        let owner = &self.samples[self.owner_of_box_parts(sample)];
        self.samples[sample].shapes.get_with_box_parts_of(&owner.shapes, row)
    }

    /// For before the present's centres are read, or written out of order.
    #[inline(always)]
    pub fn catch_up(&mut self) {
        if self.first_stale_row.is_some() {
            self.copy_stale_rows();
        }
    }

    #[inline(never)]
    fn copy_stale_rows(&mut self) {
        if let (Some(first), Some(latest)) = (self.first_stale_row.take(), self.samples.back()) {
            self.present.spheres[first..].copy_from_slice(&latest.shapes.spheres[first..]);
        }
    }

    /// After this, one row can be started and ended without allocating.
    #[inline(never)]
    pub fn reserve_row(&mut self, is_box: bool) -> Allocation {
        let rows = self.rows.len() + 1;
        if rows >= NUMBERS as usize {
            return Err(OutOfMemory);
        }
        self.rows.try_room(rows)?;
        self.present.spheres.try_room(rows)?;
        self.changed_rows.try_headroom(self.changed_rows.len() + 1)?;
        if is_box { self.present.box_parts.try_room(rows) } else { Ok(()) }
    }

    /// Needs `reserve_row` first. `earlier` is the row that the object had before it was disabled.
    #[inline(never)]
    pub fn start_row(
        &mut self,
        entries: &mut Entries,
        id: Id,
        rest: Shape,
        since: f64,
        earlier: Option<usize>,
    ) {
        self.catch_up();
        let (link, link_until) =
            earlier.map_or((NO_ROW, f64::NEG_INFINITY), |row| (row as u32, self.rows[row].until));
        let (moves_from, until) = (f64::INFINITY, f64::INFINITY);
        let new = Row { id, link, link_until, since, moves_from, until, ends_early: false, rest };
        let row = (self.first_free_row as usize).min(self.rows.len());
        if let Some(free) = self.rows.get_mut(row) {
            (self.first_free_row, self.free_rows) = (core::mem::replace(free, new).link, self.free_rows - 1);
        } else {
            self.rows.push(new);
            self.present.spheres.push(Vec4::ZERO);
        }
        if matches!(rest, Shape::Box(_)) && self.present.box_parts.len() <= row {
            self.present.box_parts.resize(row + 1, BoxPart::default());
        }
        self.set_shape(row, &rest);
        self.changed_rows.push(row as u32);
        entries.set(id, Entry::new(State::Moving, self.layer, row as u32));
    }

    /// For an object that is being disabled. Needs `reserve_row` first.
    pub fn end_row(&mut self, row: usize) {
        self.rows[row].until = self.latest_time();
        // No step saw what was done to it since.
        let mut last = self.rows[row].rest;
        if !self.rows[row].is_new() {
            self.changed_rows.push(row as u32);
            last = self.shape(self.samples.len() - 1, row);
        }
        self.set_shape(row, &last);
    }

    #[inline]
    pub fn reserve_box(&mut self, row: usize) -> Allocation {
        self.present.box_parts.try_extend_to(row + 1, BoxPart::default)
    }

    #[inline(always)]
    pub fn set_shape(&mut self, row: usize, shape: &Shape) {
        self.catch_up();
        self.present.set_sphere(row, shape);
        self.present.set_box_part(row, shape);
        (self.have_spheres_changed, self.have_box_parts_changed) = (true, true);
    }

    pub fn shift(&mut self, offset: Vec3) {
        self.catch_up();
        self.present.shift(offset);
        self.samples.iter_mut().for_each(|sample| sample.shapes.shift(offset));
        for Row { rest, .. } in &mut self.rows {
            *rest = rest.with_center((Vec3::from(rest.center()) + offset).into());
        }
        (0..self.samples.len()).for_each(|sample| _ = self.fit_tree(sample, false));
        self.grouping.is_fitted = false;
    }

    /// Returns the sum of its groups' widths.
    pub fn fit_tree(&mut self, sample: usize, is_same_order: bool) -> f32 {
        let mut tree = core::mem::take(&mut self.samples[sample].tree);
        let [from, to] =
            [sample.saturating_sub(1), sample].map(|sample| &self.samples[sample].shapes.spheres[..]);
        let width = tree.fit(Sweep { from, to }, &mut self.fitting, is_same_order);
        self.samples[sample].tree = tree;
        width
    }
}

impl HeapSize for Timeline {
    fn heap_size(&self) -> usize {
        let parts: [&dyn HeapSize; 9] = [
            &self.rows,
            &self.present,
            &self.samples,
            &self.spare,
            &self.grouping,
            &self.fitting,
            &self.changed_rows,
            &self.woken_rows,
            &self.arrivals,
        ];
        parts.iter().map(|part| part.heap_size()).sum::<usize>()
            + self.samples.iter().map(Sample::heap_size).sum::<usize>()
    }
}
