//! What a step does to a timeline.

use core::mem;

use super::entries::Entries;
use super::sample::BoxPart;
use super::timeline::{INSTANT, LONG_AGO, Timeline};
use crate::base::memory::{Allocation, TryGrow};

/// Three steps of a sixtieth are a twentieth, however the host rounded them.
const PERIOD_SLACK: f64 = 1e-4;

impl Timeline {
    /// Whether no later step will overwrite the latest sample.
    fn keeps_latest(&self) -> bool {
        let mut times = self.samples.iter().rev().map(|sample| sample.time);
        let (latest, before) = (times.next(), times.next());
        latest
            .zip(before)
            .is_none_or(|(latest, before)| latest - before >= self.period * (1.0 - PERIOD_SLACK))
    }

    fn adds_sample(&self, now: f64) -> bool {
        now > self.latest_time() && self.keeps_latest()
    }

    pub fn reserve_step(&mut self, now: f64) -> Allocation {
        self.grouping.reserve(self.rows.len())?;
        self.fitting.reserve(self.rows.len())?;
        self.woken_rows.try_reserve(self.changed_rows.len())?;
        self.arrivals.try_reserve(self.has_newcomers.into())?;
        let (adds_sample, len) = (self.adds_sample(now), self.samples.len());
        // New rows get a place in the sample before this step's too.
        let before = len.checked_sub(if adds_sample { 1 } else { 2 });
        if let Some(before) = before {
            self.samples[before].shapes.spheres.try_room(self.rows.len())?;
            let owner = self.owner_of_box_parts(before);
            self.samples[owner].shapes.box_parts.try_room(self.present.box_parts.len())?;
        }
        self.samples.try_reserve(adds_sample.into())?;
        let latest = if adds_sample { &mut self.spare } else { &mut self.samples[len - 1] };
        if self.have_box_parts_changed {
            latest.shapes.box_parts.try_room(self.present.box_parts.len())?;
        }
        latest.shapes.spheres.try_room(self.rows.len())?;
        latest.tree.reserve(self.rows.len())
    }

    /// Needs `reserve_step` first.
    pub fn step(&mut self, entries: &mut Entries, now: f64) {
        let (previous_time, adds_sample) = (self.latest_time(), self.adds_sample(now));
        self.catch_up();
        self.known_since = self.known_since.min(now);
        if mem::take(&mut self.has_newcomers) {
            self.arrivals.push_back(now);
            self.next_arrival = (self.next_arrival + 1) % LONG_AGO;
        }
        if adds_sample {
            self.spare.shapes.box_parts.clear();
            self.spare.box_parts_age = self.samples.back().map_or(0, |latest| latest.box_parts_age + 1);
            self.samples.push_back(mem::take(&mut self.spare));
        }
        let may_replace_rows = now == previous_time && !self.changed_rows.is_empty();
        self.date_changed_rows(previous_time, now);
        if may_replace_rows {
            self.free_replaced_rows(entries, now);
        }

        self.grouping.advance(self.rows.len());
        let last = self.samples.len() - 1;
        let latest = &mut self.samples[last];
        // A new sample has the memory of the one before the oldest.
        let has_present_radii = !self.have_box_parts_changed
            && (!adds_sample
                || latest.box_parts_age > last && latest.shapes.spheres.len() == self.rows.len());
        latest.time = now;
        let have_spheres_changed = mem::take(&mut self.have_spheres_changed) || adds_sample;
        // If only centres have changed, the sample that is overwritten has all else that the present needs.
        if have_spheres_changed && has_present_radii {
            mem::swap(&mut latest.shapes.spheres, &mut self.present.spheres);
            self.first_stale_row = Some(0);
        } else if have_spheres_changed {
            latest.shapes.spheres.clone_from(&self.present.spheres);
        }
        if mem::take(&mut self.have_box_parts_changed) {
            latest.box_parts_age = 0;
            latest.shapes.box_parts.clone_from(&self.present.box_parts);
        }
        if have_spheres_changed {
            latest.tree.clear();
        }
        if latest.tree.order.is_empty() && self.keeps_latest() {
            self.samples[last].tree.order.extend_from_slice(self.grouping.settled_order());
            let is_same_order = mem::replace(&mut self.grouping.is_fitted, true);
            let width = self.fit_tree(last, is_same_order);
            self.grouping.judge(width, &self.samples[last].shapes.spheres);
        }

        self.forget_what_is_too_old(now);
        if adds_sample {
            self.free_still_rows(entries);
            self.shrink_if_sparse(entries);
        }
    }

    /// Gives the rows that were started or ended since the step before their times.
    fn date_changed_rows(&mut self, previous_time: f64, now: f64) {
        let before =
            self.samples.len().checked_sub(2).map(|before| [before, self.owner_of_box_parts(before)]);
        if let Some([before, owner]) = before {
            let spheres = &mut self.samples[before].shapes.spheres;
            spheres.extend_from_slice(&self.present.spheres[spheres.len()..]);
            self.samples[owner].shapes.box_parts.resize(self.present.box_parts.len(), BoxPart::default());
        }
        for number in self.changed_rows.drain(..).map(|row| row as usize) {
            let row = &mut self.rows[number];
            row.ends_early = row.until == now;
            if !row.is_new() {
                continue;
            }
            self.grouping.note_new_row(number);
            if row.since == f64::INFINITY {
                (row.since, row.moves_from, row.rest) = (now, now, self.present.get(number));
            } else {
                row.moves_from = previous_time;
            }
            if row.since < row.moves_from {
                self.woken_rows.push_back(number as u32);
            }
            // The other samples that share these parts have no use for this row's.
            if let Some([before, owner]) = before {
                self.samples[before].shapes.set_sphere(number, &row.rest);
                self.samples[owner].shapes.set_box_part(number, &row.rest);
            }
        }
    }

    fn forget_what_is_too_old(&mut self, now: f64) {
        // A little more, since the length is compared in single precision.
        let earliest = now - f64::from(self.length) * (1.0 + 1e-6) - INSTANT;
        // While there is a spare, one that is too old waits to be the next, so that uneven steps allocate nothing.
        let most = (f64::from(self.length) / self.period + 2.0) as usize;
        while self.samples.get(1).is_some_and(|second| second.time <= earliest)
            && (self.spare.tree.order.capacity() == 0 || self.samples.len() > most)
        {
            self.spare = self.samples.pop_front().unwrap_or_default();
            if self.samples[0].box_parts_age > 0 {
                mem::swap(&mut self.spare.shapes.box_parts, &mut self.samples[0].shapes.box_parts);
            }
            self.known_since = self.known_since.max(self.samples[0].time);
        }
        let oldest = self.samples[0].time;
        // Half the numbers, so that one that is not renewed in time cannot pass for a recent one.
        while self.arrivals.front().is_some_and(|&time| time < oldest)
            || self.arrivals.len() > LONG_AGO as usize / 2
        {
            self.arrivals.pop_front();
        }
        while self.woken_rows.front().is_some_and(|&row| self.rows[row as usize].moves_from < oldest) {
            self.woken_rows.pop_front();
        }
    }
}
