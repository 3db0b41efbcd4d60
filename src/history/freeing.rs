//! Frees the rows that no moment of the history needs any more.

use core::mem;

use super::entries::{Entries, Entry, State};
use super::row::Row;
use super::timeline::{LONG_AGO, Timeline};
use crate::api::Id;

/// Each row is looked at once in this many samples.
const SAMPLES_TO_FREE: usize = 4;

impl Timeline {
    /// Those that are the same in every sample, and began and ended before the oldest. The index has their shape.
    pub fn free_still_rows(&mut self, entries: &mut Entries) {
        let first = self.next_to_free.min(self.rows.len());
        let end = self.rows.len().min(first + self.rows.len().div_ceil(SAMPLES_TO_FREE));
        self.next_to_free = if end < self.rows.len() { end } else { 0 };
        let (oldest, last) = (&self.samples[0], self.samples.len() - 1);
        let spheres = oldest.shapes.spheres.iter().zip(&self.samples[last].shapes.spheres);
        for (number, (then, now)) in (first..end).zip(spheres.skip(first)) {
            let row = &self.rows[number];
            let is_worn_out = then == now
                && row.id != Id::default()
                && row.moves_from < oldest.time
                && (row.until < oldest.time || row.until == f64::INFINITY)
                && (0..last).all(|sample| self.shape(sample, number) == self.shape(last, number));
            if is_worn_out {
                let row = &mut self.rows[number];
                let entry = entries.get(row.id);
                if entry == Entry::new(State::Moving, self.layer, number as u32) {
                    entries.set(row.id, Entry::new(State::Resting, self.layer, LONG_AGO));
                } else if entry == Entry::new(State::Disabled, self.layer, number as u32) {
                    entries.set(row.id, Entry::default());
                }
                (row.id, row.link) = (Id::default(), mem::replace(&mut self.first_free_row, number as u32));
                self.free_rows += 1;
            }
        }
    }

    /// Those that began and were replaced in this pause. No moment has them, and a pause wears out no rows.
    #[cold]
    pub fn free_replaced_rows(&mut self, entries: &Entries, now: f64) {
        let is_current = |id: Id, number: usize| {
            entries.get(id).layer() == self.layer && entries.get(id).row() == Some(number)
        };
        for number in 0..self.rows.len() {
            let Row { id, link, .. } = self.rows[number];
            if let Some(&earlier) = self.rows.get(link as usize)
                && (earlier.id, earlier.since) == (id, now)
                && is_current(id, number)
            {
                (self.rows[number].link, self.rows[number].link_until) = (earlier.link, earlier.link_until);
            }
        }
        for (number, row) in self.rows.iter_mut().enumerate() {
            if row.since == now && row.id != Id::default() && !is_current(row.id, number) {
                (row.id, row.link) = (Id::default(), mem::replace(&mut self.first_free_row, number as u32));
                self.free_rows += 1;
            }
        }
    }
}
