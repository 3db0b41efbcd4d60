//! Adding, changing, reading and removing objects.

use glam::Vec3A;

use super::state::World;
use crate::api::{Error, ErrorKind, Id, MAX_OBJECTS, ObjectOptions, RestartFlags, Result, check};
use crate::base::simd::WITH_SHORTCUTS;
use crate::base::strided::Strided;
use crate::geometry::{OrientedBox, Shape, Sphere};
use crate::index::{Index, Location, Source};
use crate::recording::{BatchShape, Record};
use crate::schedule::{self, new_payload};
use crate::visibility;

impl World {
    /// Adds a sphere. Queries see it at once, and views from the next step.
    #[inline]
    pub fn add_sphere(&mut self, sphere: Sphere, options: &ObjectOptions) -> Result<Id> {
        self.add(sphere.into(), options)
    }

    /// Adds an oriented box. Queries see it at once, and views from the next step.
    pub fn add_box(&mut self, shape: OrientedBox, options: &ObjectOptions) -> Result<Id> {
        self.add(shape.into(), options)
    }

    fn add(&mut self, shape: Shape, options: &ObjectOptions) -> Result<Id> {
        let shape = shape.checked()?;
        options.check()?;
        self.check_room(1)?;
        self.with_history(|history, index| history.reserve_objects(index, 1, options))?;
        let outcome = self.index.add(&shape, options, new_payload(self.time));
        let id = self.end_recording_if_failed(outcome)?;
        self.restart_history(id, Some(options));
        self.record_quickly(|| match shape {
            Shape::Sphere(sphere) => Record::AddSphere { sphere, options: *options },
            Shape::Box(shape) => Record::AddBox { shape, options: *options },
        });
        Ok(id)
    }

    /// Adds all the spheres or none, and writes their ids. `user_data`, if given, has a value for each
    /// in place of the one in `options`.
    pub fn add_spheres(
        &mut self,
        spheres: &[Sphere],
        user_data: Option<&[u64]>,
        options: &ObjectOptions,
        ids: &mut [Id],
    ) -> Result {
        same_length("ids", ids.len(), spheres.len())?;
        self.add_batch(spheres.into(), user_data.map(Into::into), options, &mut |i, id| ids[i] = id)
    }

    /// As [`add_spheres`](Self::add_spheres), for oriented boxes.
    pub fn add_boxes(
        &mut self,
        boxes: &[OrientedBox],
        user_data: Option<&[u64]>,
        options: &ObjectOptions,
        ids: &mut [Id],
    ) -> Result {
        same_length("ids", ids.len(), boxes.len())?;
        self.add_batch(boxes.into(), user_data.map(Into::into), options, &mut |i, id| ids[i] = id)
    }

    /// `give_id` is called for each position in the batch, and only once all have been added.
    pub(crate) fn add_batch<T: BatchShape>(
        &mut self,
        shapes: Strided<T>,
        user_data: Option<Strided<u64>>,
        options: &ObjectOptions,
        give_id: &mut dyn FnMut(usize, Id),
    ) -> Result {
        options.check()?;
        user_data.map_or(Ok(()), |user_data| same_length("user_data", user_data.len(), shapes.len()))?;
        self.check_room(shapes.len())?;
        check_shapes(shapes)?;
        self.with_history(|history, index| history.reserve_objects(index, shapes.len(), options))?;
        let Self { index, history, time, .. } = self;
        let give_id = &mut |position, id| {
            history.iter_mut().for_each(|history| history.restart(id, Some(options)));
            give_id(position, id);
        };
        let outcome =
            index.add_batch(shapes.len(), &(shapes, user_data), options, new_payload(*time), give_id);
        self.end_recording_if_failed(outcome)?;
        self.record(&T::record(shapes, user_data, *options));
        Ok(())
    }

    fn check_room(&self, count: usize) -> Result {
        if count > MAX_OBJECTS as usize - self.index.len() {
            return Err(Error::new(ErrorKind::Limit, "the world", "would pass the limit of 4190000 objects"));
        }
        Ok(())
    }

    /// Moves an object's centre. It never runs out of memory, unless its layer keeps history.
    #[inline]
    pub fn move_object(&mut self, id: Id, center: [f32; 3]) -> Result {
        self.locate(id)?;
        check::coordinates("center", &center)?;
        self.with_history(|history, index| {
            history.move_objects(index, [id][..].into(), [center][..].into())
        })?;
        self.record_quickly(|| Record::Move { id, center });
        self.index.move_one(id, center);
        Ok(())
    }

    /// Moves an object's centre in x and y. Its z stays.
    #[inline]
    pub fn move_object_2d(&mut self, id: Id, center: [f32; 2]) -> Result {
        self.move_object(id, [center[0], center[1], self.z_of(id)])
    }

    /// 0 for a stale id.
    #[inline]
    pub(crate) fn z_of(&self, id: Id) -> f32 {
        self.index.locate(id).map_or(0.0, |at| self.index.lane(at).center()[2])
    }

    /// Moves all the objects or none. If an id comes twice, its last centre counts.
    pub fn move_objects(&mut self, ids: &[Id], centers: &[[f32; 3]]) -> Result {
        self.move_batch(ids.into(), centers.into())
    }

    pub(crate) fn move_batch(&mut self, ids: Strided<Id>, centers: Strided<[f32; 3]>) -> Result {
        same_length("centers", centers.len(), ids.len())?;
        let Self { index, history, .. } = self;
        let before = |index: &Index| {
            history.as_mut().map_or(Ok(()), |history| history.move_objects(index, ids, centers))
        };
        if !index.move_many(ids, centers, before)? {
            self.check_ids(ids)?;
            for (i, center) in centers.iter().enumerate() {
                check::coordinates("centers", &center).map_err(|error| error.at(i))?;
            }
        }
        self.record(&Record::MoveBatch { ids, centers, are_packed: centers.as_slice().is_some().into() });
        Ok(())
    }

    /// Makes an object this sphere, whatever it was.
    pub fn set_sphere(&mut self, id: Id, sphere: Sphere) -> Result {
        self.reshape(id, self.locate(id)?, sphere.checked()?.into())
    }

    /// Makes an object this box, whatever it was.
    #[inline]
    pub fn set_box(&mut self, id: Id, shape: OrientedBox) -> Result {
        self.set_box_from(id, &shape)
    }

    #[inline(always)]
    pub(crate) fn set_box_from(&mut self, id: Id, shape: &OrientedBox) -> Result {
        let is_plain = WITH_SHORTCUTS && self.history.is_none() && self.zones.is_empty();
        if is_plain && self.index.repose_box(id, shape) {
            self.record_quickly(|| Record::SetBox { id, shape: *shape });
            return Ok(());
        }
        self.replace_box(id, shape)
    }

    #[inline(never)]
    fn replace_box(&mut self, id: Id, shape: &OrientedBox) -> Result {
        let at = self.locate(id)?;
        // Two paths to the end, since where they met the box would go through memory, and stall.
        match shape.if_plain() {
            Some(shape) => self.reshape(id, at, shape.into()),
            None => self.set_unusual_box(id, *shape),
        }
    }

    #[inline(never)]
    fn set_unusual_box(&mut self, id: Id, shape: OrientedBox) -> Result {
        self.reshape(id, self.index.location(id), shape.checked()?.into())
    }

    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn reshape(&mut self, id: Id, at: Location, shape: Shape) -> Result {
        self.index.reserve_shape(id.index(), &shape)?;
        if let Some(keeper) = &mut self.history
            && !keeper.history_mut().set_shape_quickly(id, &shape)
        {
            // A copy, so that the usual path can keep the shape in registers.
            keeper.set_shape(&self.index, id, &{ shape })?;
        }
        self.record_quickly(|| match shape {
            Shape::Sphere(sphere) => Record::SetSphere { id, sphere },
            Shape::Box(shape) => Record::SetBox { id, shape },
        });
        // Proofs rely on a box's bounding sphere alone, but the zones that it touches depend on its corners.
        self.index.reshape(id, at, &shape, !self.zones.is_empty());
        Ok(())
    }

    /// Reshapes all the objects or none.
    pub fn set_spheres(&mut self, ids: &[Id], spheres: &[Sphere]) -> Result {
        self.reshape_batch(ids.into(), spheres.into())
    }

    /// Reshapes all the objects or none.
    pub fn set_boxes(&mut self, ids: &[Id], boxes: &[OrientedBox]) -> Result {
        self.reshape_batch(ids.into(), boxes.into())
    }

    pub(crate) fn reshape_batch<T: Copy + Into<Shape>>(
        &mut self,
        ids: Strided<Id>,
        shapes: Strided<T>,
    ) -> Result {
        same_length("shapes", shapes.len(), ids.len())?;
        self.check_ids(ids)?;
        check_shapes(shapes)?;
        for (id, shape) in ids.iter().zip(shapes.iter()) {
            self.index.reserve_shape(id.index(), &shape.into())?;
        }
        let shape = |position: usize| shapes.get(position).into().normalized();
        let are_boxes = ids.len() > 0 && matches!(shapes.get(0).into(), Shape::Box(_));
        self.with_history(|history, index| history.reserve_shapes(index, ids, are_boxes, &shape))?;
        ids.iter()
            .zip(shapes.iter())
            .try_for_each(|(id, shape)| self.reshape(id, self.index.location(id), shape.into().normalized()))
    }

    /// An object's shape. A box comes back with a unit rotation and no negative extent.
    pub fn shape(&self, id: Id) -> Result<Shape> {
        Ok(self.index.shape(self.locate(id)?))
    }

    /// An object's layer, flags, importance, user data and costs.
    pub fn object_options(&self, id: Id) -> Result<ObjectOptions> {
        Ok(self.index.options(self.locate(id)?))
    }

    /// Replaces an object's layer, flags, importance, user data and costs.
    pub fn set_object_options(&mut self, id: Id, options: &ObjectOptions) -> Result {
        self.locate(id)?;
        options.check()?;
        let cost = self.index.costs.get(id.index());
        let outcome = match &mut self.history {
            Some(history) => history.set_options(&mut self.index, id, options),
            None => self.index.set_options(id, options),
        };
        self.end_recording_if_failed(outcome)?;
        self.record(&Record::SetOptions { id, options: *options });
        self.views.iter_mut().for_each(|view| view.note_cost(&self.index, id, cost, options.cost));
        Ok(())
    }

    /// The `dt` that an update of the object would carry now, so that a host can draw it ahead of its last one.
    pub fn elapsed(&self, id: Id) -> Result<f64> {
        let at = self.locate(id)?;
        let max_dt = self.scheduler.config(self.index.voxels[at.voxel].tree.layer()).max_dt;
        Ok(schedule::elapsed(&self.index, at, self.time).min(max_dt.into()))
    }

    /// Makes an object new in some respects, under the same id. A pool wants all of them.
    pub fn restart_object(&mut self, id: Id, flags: RestartFlags) -> Result {
        let at = self.locate(id)?;
        check::known_flags("flags", flags.bits(), RestartFlags::all().bits())?;
        if flags.contains(RestartFlags::SIGHT) {
            visibility::forget_sight(&mut self.index, &mut self.views, &mut self.combined, at);
            self.scheduler.dismiss(&mut self.index, at, self.time);
        }
        if flags.contains(RestartFlags::TIME) {
            schedule::restart_time(&mut self.index, at, self.time);
        }
        if flags.contains(RestartFlags::HISTORY) {
            self.restart_history(id, Some(&self.index.options(at)));
        }
        self.record(&Record::Restart { id, flags: flags.bits() });
        Ok(())
    }

    /// Whether the id names an object of this world.
    pub fn is_tracked(&self, id: Id) -> bool {
        self.index.slots.is_live(id.0)
    }

    /// Removes an object, without an event. It never runs out of memory.
    pub fn remove_object(&mut self, id: Id) -> Result {
        self.locate(id)?;
        self.forget(id);
        Ok(())
    }

    /// Removes all the objects or none. An id may not come twice.
    pub fn remove_objects(&mut self, ids: &[Id]) -> Result {
        self.remove_batch(ids.into())
    }

    pub(crate) fn remove_batch(&mut self, ids: Strided<Id>) -> Result {
        self.check_ids(ids)?;
        if let Some(i) = self.index.first_repeat(ids) {
            return Err(Error::new(ErrorKind::StaleId, "ids", "has the same id twice")
                .got(ids.get(i).0)
                .at(i));
        }
        ids.iter().for_each(|id| self.forget(id));
        Ok(())
    }

    /// The number of objects in a mask of layers, disabled ones too.
    pub fn count_objects(&self, layers: u32) -> usize {
        self.index.count(layers)
    }

    /// The objects in a mask of layers, disabled ones too, in no set order.
    pub fn list_objects(&self, layers: u32) -> impl Iterator<Item = Id> {
        self.index.ids(layers)
    }

    /// Removes every object in a mask of layers, without events.
    pub fn clear_objects(&mut self, layers: u32) {
        while let Some(id) = self.index.any_id(layers) {
            self.forget(id);
        }
    }

    fn forget(&mut self, id: Id) {
        self.views.iter_mut().for_each(|view| view.forget(&self.index, id));
        self.combined.tracker.forget(id);
        self.restart_history(id, None);
        self.index.remove(id);
        self.record_quickly(|| Record::Remove { id });
    }

    #[inline]
    pub(crate) fn locate(&self, id: Id) -> Result<Location> {
        self.index.locate(id).ok_or_else(|| Error::stale("id", id.0))
    }

    pub(super) fn check_ids(&self, ids: Strided<Id>) -> Result {
        match ids.iter().position(|id| !self.is_tracked(id)) {
            Some(i) => Err(Error::stale("id", ids.get(i).0).at(i)),
            None => Ok(()),
        }
    }
}

impl<T: Copy + Into<Shape>> Source for (Strided<'_, T>, Option<Strided<'_, u64>>) {
    fn center(&self, position: usize) -> Vec3A {
        self.0.get(position).into().center().into()
    }

    fn prefetch(&self, position: usize) {
        self.0.prefetch(position);
        self.1.inspect(|user_data| user_data.prefetch(position));
    }

    fn shape(&self, position: usize) -> Shape {
        self.0.get(position).into().normalized()
    }

    fn user_data(&self, position: usize) -> Option<u64> {
        self.1.map(|user_data| user_data.get(position))
    }
}

fn check_shapes<T: Copy + Into<Shape>>(shapes: Strided<T>) -> Result {
    shapes.iter().enumerate().try_for_each(|(i, shape)| shape.into().checked().map(drop).map_err(|e| e.at(i)))
}

pub(super) fn same_length(subject: &'static str, len: usize, batch_len: usize) -> Result {
    if len != batch_len {
        return Err(Error::invalid(subject, "must be as long as the batch").got(len));
    }
    Ok(())
}
