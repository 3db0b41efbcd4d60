//! The timelines of the layers that keep history, and how a move reaches an object's own.

use alloc::boxed::Box;

use super::entries::{Entries, State};
use super::timeline::Timeline;
use crate::api::{Id, MAX_LAYERS};
use crate::base::memory::{Allocation, HeapSize};
use crate::base::strided::Strided;
use crate::geometry::Shape;
use crate::index::Index;

#[derive(Default)]
pub(crate) struct History {
    /// A bit for each layer that has a timeline.
    pub(super) layers: u32,
    pub(super) timelines: [Option<Box<Timeline>>; MAX_LAYERS as usize],
    pub(super) entries: Entries,
    /// The entry that the next step looks at, to see if its arrival is long ago.
    pub(super) next_to_age: usize,
}

impl History {
    pub fn is_unused(&self) -> bool {
        self.layers == 0
    }

    /// Does what `Keeper::set_shape` would, unless that may need memory. Returns whether it did.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn set_shape_quickly(&mut self, id: Id, shape: &Shape) -> bool {
        match self.moving(id) {
            Some((timeline, row))
                if row < timeline.present.box_parts.len() || matches!(shape, Shape::Sphere(_)) =>
            {
                timeline.set_shape(row, shape);
                true
            }
            Some(_) => false,
            None => self.entries.get(id).state() != State::Resting,
        }
    }

    /// Gives an object at rest a row, unless no step has seen it.
    #[inline(never)]
    pub(super) fn wake(&mut self, id: Id, rest: Shape) -> Allocation {
        let entry = self.entries.get(id);
        if let Some(timeline) = &mut self.timelines[entry.layer()]
            && entry.state() == State::Resting
            && let since = timeline.arrival_time(entry.number())
            && since < f64::INFINITY
        {
            timeline.reserve_row(matches!(rest, Shape::Box(_)))?;
            timeline.start_row(&mut self.entries, id, rest, since, None);
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn moving(&mut self, id: Id) -> Option<(&mut Timeline, usize)> {
        let entry = Some(self.entries.get(id)).filter(|entry| entry.state() == State::Moving)?;
        Some((self.timelines[entry.layer()].as_deref_mut()?, entry.number() as usize))
    }

    /// Does the moves from `first` on while their objects are moving in one layer, or have no history to keep. Returns
    /// where it stopped.
    #[inline(never)]
    pub(super) fn move_run(&mut self, first: usize, ids: Strided<Id>, centers: Strided<[f32; 3]>) -> usize {
        let layer = self.entries.get(ids.get(first)).layer();
        let entries = &self.entries.all[..];
        let entry = |id: Id| entries.get(id.index()).copied().unwrap_or_default();
        let is_kept = |turn: &usize| matches!(entry(ids.get(*turn)).state(), State::Resting | State::Moving);
        let (Some(timeline), true) = (self.timelines[layer].as_deref_mut(), is_kept(&first)) else {
            return (first..ids.len()).find(is_kept).unwrap_or(ids.len());
        };
        timeline.have_spheres_changed = true;
        let mut position = first;
        while position < ids.len() {
            // Rows are given out in the order of the first moves, so a batch that is repeated runs through them.
            let mut row = entry(ids.get(position)).row_in(layer);
            if let Some((ids, centers)) = ids.as_slice().zip(centers.as_slice())
                && timeline.first_stale_row.is_none_or(|stale| row <= stale)
            {
                let rows = timeline.present.spheres.get_mut(row..).unwrap_or_default().as_chunks_mut::<8>().0;
                let moves =
                    ids[position..].as_chunks::<8>().0.iter().zip(centers[position..].as_chunks::<8>().0);
                for (spheres, (ids, centers)) in rows.iter_mut().zip(moves) {
                    if !self.entries.are_in_rows(ids, layer, row) {
                        break;
                    }
                    spheres
                        .iter_mut()
                        .zip(centers)
                        .for_each(|(sphere, center)| sphere.as_mut()[..3].copy_from_slice(center));
                    (position, row) = (position + 8, row + 8);
                }
                timeline.first_stale_row.iter_mut().for_each(|stale| *stale = row.max(*stale));
            }
            timeline.catch_up();
            for turn in position..ids.len().min(position + 32) {
                match timeline.present.spheres.get_mut(entry(ids.get(turn)).row_in(layer)) {
                    Some(sphere) => sphere.as_mut()[..3].copy_from_slice(&centers.get(turn)),
                    None if is_kept(&turn) => return turn,
                    None => {}
                }
            }
            position += 32;
        }
        ids.len()
    }

    #[cold]
    pub(super) fn undo_moves(&mut self, index: &Index, ids: Strided<Id>) {
        for id in ids.iter() {
            if let Some((timeline, row)) = self.moving(id) {
                timeline.set_shape(row, &index.shape_of(id));
            }
        }
    }

    pub(super) fn timelines(&mut self) -> impl Iterator<Item = &mut Timeline> {
        self.timelines.iter_mut().flatten().map(|timeline| &mut **timeline)
    }
}

impl HeapSize for History {
    fn heap_size(&self) -> usize {
        let timelines = self.timelines.iter().flatten();
        size_of::<Self>()
            + self.entries.heap_size()
            + timelines.map(|timeline| size_of::<Timeline>() + timeline.heap_size()).sum::<usize>()
    }
}
