//! What a world tells its history. Through this trait, a game only links the history if it sets a layer's config.

use glam::Vec3;

use super::entries::{Entry, State};
use super::layers::History;
use super::timeline::{LONG_AGO, Timeline};
use crate::api::{Id, LayerConfig, OBJECT_DISABLED, ObjectOptions};
use crate::base::bits;
use crate::base::memory::{Allocation, HeapSize, try_box};
use crate::base::strided::Strided;
use crate::geometry::Shape;
use crate::index::Index;

/// Ids must be live, and shapes valid. A call that fails changes no answer.
pub(crate) trait Keeper: HeapSize + Send + Sync {
    fn history(&self) -> &History;

    fn history_mut(&mut self) -> &mut History;

    /// Before `count` objects are added.
    fn reserve_objects(&mut self, index: &Index, count: usize, options: &ObjectOptions) -> Allocation;

    /// For an object that is new, or whose past is to be forgotten. For one that is removed, there are no `options`.
    fn restart(&mut self, id: Id, options: Option<&ObjectOptions>);

    /// Before the index moves the objects.
    fn move_objects(&mut self, index: &Index, ids: Strided<Id>, centers: Strided<[f32; 3]>) -> Allocation;

    /// After this, `set_shape` does not fail for those objects and the shapes for their positions.
    fn reserve_shapes(
        &mut self,
        index: &Index,
        ids: Strided<Id>,
        are_boxes: bool,
        shape: &dyn Fn(usize) -> Shape,
    ) -> Allocation;

    /// Before the index reshapes the object.
    fn set_shape(&mut self, index: &Index, id: Id, shape: &Shape) -> Allocation;

    /// Gives the object these options, in the index too.
    fn set_options(&mut self, index: &mut Index, id: Id, options: &ObjectOptions) -> Allocation;

    fn shift(&mut self, offset: Vec3);

    fn reserve_step(&mut self, now: f64) -> Allocation;

    fn step(&mut self, now: f64);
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

impl History {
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
}
