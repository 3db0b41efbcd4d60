//! Numbers a timeline's rows anew once most are free, so that a crowd that moved once is not paid for ever after.

use alloc::vec::Vec;

use super::entries::{Entries, Entry};
use super::row::NO_ROW;
use super::sample::{Sample, Shapes};
use super::swept_tree::Fitting;
use super::timeline::Timeline;
use crate::api::Id;
use crate::base::memory::TryGrow;

/// So many rows cost too little to bother.
const FEW_ROWS: usize = 64;

impl Timeline {
    /// Without the memory for that, it waits for a later step.
    pub fn shrink_if_sparse(&mut self, entries: &mut Entries) {
        let (mut numbers, used) = (Vec::new(), self.rows.len() - self.free_rows);
        if self.rows.len() <= FEW_ROWS.max(4 * used) || numbers.try_room(self.rows.len()).is_err() {
            return;
        }
        let mut next = 0;
        for (old, row) in self.rows.iter().enumerate() {
            let entry = entries.get(row.id);
            if row.id == Id::default() {
                numbers.push(NO_ROW);
                continue;
            } else if entry.layer() == self.layer && entry.row() == Some(old) {
                entries.set(row.id, Entry::new(entry.state(), self.layer, next));
            }
            numbers.push(next);
            next += 1;
        }
        let renumber = |row: &mut u32| *row = numbers.get(*row as usize).copied().unwrap_or(NO_ROW);
        keep_used(&mut self.rows, &numbers);
        self.rows.iter_mut().map(|row| &mut row.link).chain(&mut self.woken_rows).for_each(renumber);
        for Shapes { spheres, box_parts } in
            self.samples.iter_mut().map(|sample| &mut sample.shapes).chain([&mut self.present])
        {
            keep_used(spheres, &numbers);
            keep_used(box_parts, &numbers);
        }
        for order in
            self.samples.iter_mut().map(|sample| &mut sample.tree.order).chain([&mut self.grouping.order])
        {
            order.iter_mut().for_each(renumber);
            order.retain(|&row| row != NO_ROW);
            release_spare_room(order);
        }
        for sample in 0..self.samples.len() {
            self.fit_tree(sample, false);
            release_spare_room(&mut self.samples[sample].tree.nodes);
        }
        self.grouping.start_over();
        let mut smaller = Fitting::default();
        if smaller.reserve(used).is_ok() {
            self.fitting = smaller;
        }
        (self.spare, self.changed_rows) = (Sample::default(), Vec::new());
        (self.first_free_row, self.free_rows) = (NO_ROW, 0);
        if self.woken_rows.is_empty() {
            self.woken_rows = Default::default();
        }
    }
}

#[inline(never)]
fn keep_used<T: Copy>(by_row: &mut Vec<T>, numbers: &[u32]) {
    let mut numbers = numbers.iter();
    by_row.retain(|_| numbers.next() != Some(&NO_ROW));
    release_spare_room(by_row);
}

/// Unlike `shrink_to_fit`, it does not abort if the allocation fails.
#[inline(never)]
fn release_spare_room<T: Copy>(list: &mut Vec<T>) {
    let mut smaller = Vec::new();
    if smaller.try_room(list.len()).is_ok() {
        smaller.extend_from_slice(list);
        *list = smaller;
    }
}
