//! What a step does to a timeline.

use core::mem;

use super::entries::{Entries, Entry, State};
use super::row::Row;
use super::timeline::{INSTANT, LONG_AGO, Timeline};
use crate::api::Id;
use crate::base::memory::Allocation;

/// Three steps of a sixtieth are a twentieth, however the host rounded them.
const PERIOD_SLACK: f64 = 1e-4;

impl Timeline {
    /// Whether a step to this time leaves the latest sample as it is, and adds one.
    fn adds_sample(&self, now: f64) -> bool {
        let mut times = self.samples.iter().rev().map(|sample| sample.time);
        let (latest, before) = (times.next(), times.next().unwrap_or(f64::NEG_INFINITY));
        latest.is_none_or(|latest| now > latest && latest - before >= self.period * (1.0 - PERIOD_SLACK))
    }

    pub fn reserve_step(&mut self, now: f64) -> Allocation {
        self.grouping.reserve(self.rows.len())?;
        self.woken_rows.try_reserve(self.changed_rows.len())?;
        self.arrivals.try_reserve(self.has_newcomers.into())?;
        let adds_sample = self.adds_sample(now);
        if adds_sample {
            self.samples.try_reserve(1)?;
            self.spare.reserve_like(&self.present)?;
        }
        // New rows get a place in the sample before this step's too.
        let touched = self.samples.iter_mut().rev().take(if adds_sample { 1 } else { 2 });
        touched.into_iter().try_for_each(|sample| sample.reserve_like(&self.present))
    }

    /// Needs `reserve_step` first.
    pub fn step(&mut self, entries: &mut Entries, now: f64) {
        let (previous_time, adds_sample) = (self.latest_time(), self.adds_sample(now));
        self.known_since = self.known_since.min(now);
        if mem::take(&mut self.has_newcomers) {
            self.arrivals.push_back(now);
            self.next_arrival = (self.next_arrival + 1) % LONG_AGO;
        }
        if adds_sample {
            self.count_stillness();
            self.samples.push_back(mem::take(&mut self.spare));
        }
        let may_replace_rows = now == previous_time && !self.changed_rows.is_empty();
        self.date_changed_rows(previous_time, now);
        if may_replace_rows {
            self.free_replaced_rows(entries, now);
        }

        let (last, is_regrouped) = (self.samples.len() - 1, self.grouping.advance(self.rows.len()));
        let latest = &mut self.samples[last];
        latest.time = now;
        let have_spheres_changed = mem::take(&mut self.have_spheres_changed) || adds_sample;
        if have_spheres_changed {
            latest.shapes.spheres.clone_from(&self.present.spheres);
        }
        self.have_boxes_turned |= self.have_box_parts_changed;
        if mem::take(&mut self.have_box_parts_changed) || adds_sample {
            latest.shapes.box_parts.clone_from(&self.present.box_parts);
        }
        if is_regrouped || adds_sample {
            latest.order.clone_from(&self.grouping.order);
        }
        if have_spheres_changed || is_regrouped {
            self.fit_bounds(last);
            self.grouping.judge(&self.samples[last]);
        }

        self.forget_what_is_too_old(now);
        if adds_sample {
            self.free_still_rows(entries);
            self.shrink_if_sparse(entries);
        }
    }

    /// Gives the rows that were started or ended since the step before their times.
    fn date_changed_rows(&mut self, previous_time: f64, now: f64) {
        let mut before = self.samples.len().checked_sub(2).map(|before| &mut self.samples[before].shapes);
        before.iter_mut().for_each(|before| before.lengthen_like(&self.present));
        for number in self.changed_rows.drain(..).map(|row| row as usize) {
            let row = &mut self.rows[number];
            self.stillness[number] = 0;
            row.ends_early = row.until == now;
            if !row.is_new() {
                continue;
            }
            if row.since == f64::INFINITY {
                (row.since, row.moves_from, row.rest) = (now, now, self.present.get(number));
            } else {
                row.moves_from = previous_time;
            }
            if row.since < row.moves_from {
                self.woken_rows.push_back(number as u32);
            }
            before.iter_mut().for_each(|before| before.set(number, &row.rest));
        }
    }

    /// Those that began and were replaced in this pause. No moment has them, and a pause wears out no rows.
    #[cold]
    fn free_replaced_rows(&mut self, entries: &Entries, now: f64) {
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

    /// For the latest sample, once it is sure to be kept.
    fn count_stillness(&mut self) {
        let mut shapes = self.samples.iter().rev().map(|sample| &sample.shapes);
        let (Some(latest), Some(before)) = (shapes.next(), shapes.next()) else { return };
        let may_have_turned = mem::take(&mut self.have_boxes_turned);
        for (row, (stillness, (from, to))) in
            self.stillness.iter_mut().zip(before.spheres.iter().zip(&latest.spheres)).enumerate()
        {
            let is_still = from == to && !(may_have_turned && before.box_part(row) != latest.box_part(row));
            *stillness = if is_still { stillness.saturating_add(1) } else { 0 };
        }
    }

    fn forget_what_is_too_old(&mut self, now: f64) {
        // A little more, since the length is compared in single precision.
        let earliest = now - f64::from(self.length) * (1.0 + 1e-6) - INSTANT;
        // While there is a spare, one that is too old waits to be the next, so that uneven steps allocate nothing.
        let most = (f64::from(self.length) / self.period + 2.0) as usize;
        while self.samples.get(1).is_some_and(|second| second.time <= earliest)
            && (self.spare.order.capacity() == 0 || self.samples.len() > most)
        {
            self.spare = self.samples.pop_front().unwrap_or_default();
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

    /// Those that are the same in every sample, and began before the oldest. The index has their shape.
    fn free_still_rows(&mut self, entries: &mut Entries) {
        let count = self.samples.len();
        if count < 2 || self.stillness.iter().fold(0, |most, &own| most.max(own)) as usize <= count {
            return;
        }
        let (latest, before) = (&self.samples[count - 1].shapes, &self.samples[count - 2].shapes);
        for (number, stillness) in self.stillness.iter_mut().enumerate() {
            if *stillness as usize <= count {
                continue;
            }
            let row = &mut self.rows[number];
            if row.id != Id::default() && latest.get(number) == before.get(number) {
                let entry = entries.get(row.id);
                if entry == Entry::new(State::Moving, self.layer, number as u32) {
                    entries.set(row.id, Entry::new(State::Resting, self.layer, LONG_AGO));
                } else if entry == Entry::new(State::Disabled, self.layer, number as u32) {
                    entries.set(row.id, Entry::default());
                }
                (row.id, row.link) = (Id::default(), mem::replace(&mut self.first_free_row, number as u32));
                self.free_rows += 1;
            }
            *stillness = 0;
        }
    }
}
