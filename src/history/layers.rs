//! The timelines of the layers that keep history, and how each edit of an object reaches its own.

use alloc::boxed::Box;

use glam::Vec3;

use super::entries::{Entries, Entry, State};
use super::keeper::Keeper;
use super::timeline::{LONG_AGO, Timeline};
use crate::api::{Id, LayerConfig, MAX_LAYERS, OBJECT_DISABLED, ObjectOptions};
use crate::base::bits;
use crate::base::memory::{Allocation, HeapSize, try_box};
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
    next_to_age: usize,
}

impl History {
    pub fn is_unused(&self) -> bool {
        self.layers == 0
    }

    /// `has_stepped` is whether the world has a past, which a new timeline would not know.
    pub fn configure(
        &mut self,
        index: &Index,
        layer: usize,
        config: &LayerConfig,
        has_stepped: bool,
    ) -> Allocation {
        let (was_kept, is_kept) = (bits::has(self.layers.into(), layer), config.history > 0.0);
        if is_kept && !was_kept {
            let has_past = has_stepped && index.count(1 << layer) > 0;
            self.entries.reserve(index.slots.end())?;
            self.timelines[layer] = Some(try_box(Timeline::new(
                layer,
                if has_past { f64::INFINITY } else { f64::NEG_INFINITY },
            ))?);
        }
        if let Some(timeline) = &mut self.timelines[layer] {
            (timeline.length, timeline.period) = (config.history, f64::from(config.history_rate).recip());
        }
        if is_kept != was_kept {
            self.layers ^= 1 << layer;
            self.timelines[layer].take_if(|_| !is_kept);
            index.ids(1 << layer).for_each(|id| self.restart(id, Some(&index.options(index.location(id)))));
        }
        Ok(())
    }

    /// Does what `Keeper::set_shape` would, unless that may need memory. Returns whether it did.
    #[inline(always)]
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
    fn wake(&mut self, id: Id, rest: Shape) -> Allocation {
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
    fn moving(&mut self, id: Id) -> Option<(&mut Timeline, usize)> {
        let entry = Some(self.entries.get(id)).filter(|entry| entry.state() == State::Moving)?;
        Some((self.timelines[entry.layer()].as_deref_mut()?, entry.number() as usize))
    }

    /// Does the moves from `first` on while their objects are moving in one layer, or have no history to keep. Returns
    /// where it stopped.
    #[inline(never)]
    fn move_run(&mut self, first: usize, ids: Strided<Id>, centers: Strided<[f32; 3]>) -> usize {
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
    fn undo_moves(&mut self, index: &Index, ids: Strided<Id>) {
        for id in ids.iter() {
            if let Some((timeline, row)) = self.moving(id) {
                timeline.set_shape(row, &index.shape_of(id));
            }
        }
    }

    fn timelines(&mut self) -> impl Iterator<Item = &mut Timeline> {
        self.timelines.iter_mut().flatten().map(|timeline| &mut **timeline)
    }
}

impl Keeper for History {
    fn history(&self) -> &History {
        self
    }

    fn history_mut(&mut self) -> &mut History {
        self
    }

    fn reserve_objects(&mut self, index: &Index, count: usize, options: &ObjectOptions) -> Allocation {
        let is_kept = bits::has(self.layers.into(), options.layer as usize);
        if is_kept { self.entries.reserve(index.slots.end() + count + 1) } else { Ok(()) }
    }

    fn restart(&mut self, id: Id, options: Option<&ObjectOptions>) {
        let enabled = options.filter(|options| options.flags & OBJECT_DISABLED == 0);
        let timeline = enabled.and_then(|options| self.timelines[options.layer as usize].as_deref_mut());
        // Its rows are left to wear out. Nothing finds them, since its entry no longer leads there.
        self.entries.set(id, timeline.map(Timeline::newcomer).unwrap_or_default());
    }

    fn move_objects(&mut self, index: &Index, ids: Strided<Id>, centers: Strided<[f32; 3]>) -> Allocation {
        let mut position = 0;
        while position < ids.len() {
            let id = ids.get(position);
            if self.entries.get(id).state() == State::Resting {
                if index.lane(index.location(id)).center() != centers.get(position) {
                    self.wake(id, index.shape_of(id)).inspect_err(|_| self.undo_moves(index, ids))?;
                }
                if self.entries.get(id).state() == State::Resting {
                    position += 1;
                    continue;
                }
            }
            position = self.move_run(position, ids, centers);
        }
        Ok(())
    }

    fn reserve_shapes(
        &mut self,
        index: &Index,
        ids: Strided<Id>,
        are_boxes: bool,
        shape: &dyn Fn(usize) -> Shape,
    ) -> Allocation {
        for (position, id) in ids.iter().enumerate() {
            if self.entries.get(id).state() == State::Resting
                && let rest = index.shape_of(id)
                && rest != shape(position)
            {
                self.wake(id, rest)?;
            }
            if let Some((timeline, row)) = self.moving(id).filter(|_| are_boxes) {
                timeline.reserve_box(row)?;
            }
        }
        Ok(())
    }

    fn set_shape(&mut self, index: &Index, id: Id, shape: &Shape) -> Allocation {
        self.reserve_shapes(index, [id][..].into(), matches!(shape, Shape::Box(_)), &|_| *shape)?;
        self.set_shape_quickly(id, shape);
        Ok(())
    }

    fn set_options(&mut self, index: &mut Index, id: Id, options: &ObjectOptions) -> Allocation {
        let (old, shape) = (index.options(index.location(id)), index.shape_of(id));
        let (layer, is_disabled) = (options.layer as usize, options.flags & OBJECT_DISABLED != 0);
        let is_toggled = old.layer == options.layer && (old.flags ^ options.flags) & OBJECT_DISABLED != 0;
        self.reserve_objects(index, 0, options)?;
        if is_toggled && is_disabled {
            self.wake(id, shape)?;
        }
        if let Some(timeline) = self.timelines[layer].as_mut().filter(|_| is_toggled) {
            timeline.reserve_row(matches!(shape, Shape::Box(_)))?;
            if let (Some(row), Shape::Box(_)) = (self.entries.get(id).row(), shape) {
                timeline.reserve_box(row)?;
            }
        }
        index.set_options(id, options)?;

        match (self.timelines[layer].as_mut().filter(|_| is_toggled), self.entries.get(id).row()) {
            (Some(timeline), Some(row)) if is_disabled => {
                timeline.end_row(row);
                self.entries.set(id, Entry::new(State::Disabled, layer, row as u32));
            }
            // No step has seen this row, so it can start again.
            (Some(timeline), Some(row)) if timeline.rows[row].since == f64::INFINITY => {
                timeline.rows[row].until = f64::INFINITY;
                timeline.set_shape(row, &shape);
                self.entries.set(id, Entry::new(State::Moving, layer, row as u32));
            }
            (Some(timeline), earlier @ Some(_)) => {
                timeline.start_row(&mut self.entries, id, shape, f64::INFINITY, earlier)
            }
            _ if is_toggled || old.layer != options.layer => self.restart(id, Some(options)),
            _ => {}
        }
        Ok(())
    }

    fn shift(&mut self, offset: Vec3) {
        self.timelines().for_each(|timeline| timeline.shift(offset));
    }

    fn reserve_step(&mut self, now: f64) -> Allocation {
        self.timelines().try_for_each(|timeline| timeline.reserve_step(now))
    }

    fn step(&mut self, now: f64) {
        self.timelines.iter_mut().flatten().for_each(|timeline| timeline.step(&mut self.entries, now));
        // One in each step is enough to reach all before the numbers of arrivals come round.
        self.next_to_age =
            if self.next_to_age + 1 < self.entries.all.len() { self.next_to_age + 1 } else { 0 };
        if let Some(entry) = self.entries.all.get_mut(self.next_to_age)
            && entry.state() == State::Resting
            && let Some(timeline) = &self.timelines[entry.layer()]
            && timeline.arrival_time(entry.number()) == f64::NEG_INFINITY
        {
            *entry = Entry::new(State::Resting, entry.layer(), LONG_AGO);
        }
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
