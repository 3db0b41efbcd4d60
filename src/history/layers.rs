//! The timelines of the layers that keep history, and how a move reaches an object's own.

use alloc::boxed::Box;

use super::entries::{Entries, State};
use super::timeline::Timeline;
use crate::api::{Id, MAX_LAYERS};
use crate::base::memory::{Allocation, HeapSize};
use crate::base::simd::prefetch;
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
        let spheres = self.timelines[layer].as_deref_mut().map_or(&mut [][..], |timeline| {
            timeline.have_spheres_changed = true;
            &mut timeline.present.spheres[..]
        });
        let entry = |id: Id| entries.get(id.index()).copied().unwrap_or_default();
        let mut position = first;
        while position < ids.len() {
            // Rows are given out in the order of the first moves, so a batch that is repeated runs through them.
            if let Some((ids, centers)) = ids.as_slice().zip(centers.as_slice()) {
                let first_row = entry(ids[position]).row_in(layer);
                let rows = spheres.get_mut(first_row..).unwrap_or_default().as_chunks_mut::<8>().0;
                let moves =
                    ids[position..].as_chunks::<8>().0.iter().zip(centers[position..].as_chunks::<8>().0);
                for ((spheres, (ids, centers)), row) in
                    rows.iter_mut().zip(moves).zip((first_row..).step_by(8))
                {
                    if (0..8).fold(0, |strays, lane| strays | entry(ids[lane]).row_in(layer) ^ (row + lane))
                        != 0
                    {
                        break;
                    }
                    spheres
                        .iter_mut()
                        .zip(centers)
                        .for_each(|(sphere, center)| sphere.as_mut()[..3].copy_from_slice(center));
                    prefetch(spheres.as_ptr().wrapping_add(64));
                    prefetch(spheres.as_ptr().wrapping_add(68));
                    position += 8;
                }
            }
            for turn in position..ids.len().min(position + 32) {
                let entry = entry(ids.get(turn));
                match spheres.get_mut(entry.row_in(layer)) {
                    Some(sphere) => sphere.as_mut()[..3].copy_from_slice(&centers.get(turn)),
                    None if matches!(entry.state(), State::Resting | State::Moving) => return turn,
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
