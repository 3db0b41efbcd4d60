//! Updates as an iterator.

use core::fmt;
use core::iter::FusedIterator;

use super::state::World;
use super::update_batch::UpdateBatch;
use crate::api::{Result, Update, check};
use crate::schedule::Pull;

impl World {
    /// The layer's most urgent objects, for as long as its budget lasts. Do each one's work in the loop:
    /// that work is what the budget measures.
    ///
    /// This call makes the first pull, which works out the step's queue, so it can run out of memory.
    pub fn updates(&mut self, layer: u32) -> Result<Updates<'_>> {
        self.updates_from(Pull::Layer(check::layer("layer", layer)?))
    }

    /// As [`updates`](Self::updates), for the most urgent objects of a mask of layers, each with its layer. They
    /// share the world's `update_budget`, and each layer's own limits hold too.
    pub fn most_urgent_updates(&mut self, layers: u32) -> Result<MostUrgentUpdates<'_>> {
        self.updates_from(Pull::MostUrgent(layers)).map(MostUrgentUpdates)
    }

    fn updates_from(&mut self, from: Pull) -> Result<Updates<'_>> {
        self.deferred_error.take().map_or(Ok(()), Err)?;
        let mut batch = UpdateBatch::new();
        let has_ended = !batch.pull(self, from)?;
        Ok(Updates { world: self, from, batch, has_ended })
    }
}

/// The iterator of [`World::updates`]. It pulls batches into a buffer of its own, and allocates nothing.
/// When it is dropped, as by `break`, the updates that it has not yielded keep their place and their `dt`.
///
/// To edit the world in the loop, borrow it back:
///
/// ```
/// # use cullis::*;
/// # let mut world = World::new(&WorldConfig::new())?;
/// # let options = ObjectOptions::new().with_flags(ObjectFlags::ALWAYS_ACTIVE);
/// # let spark = world.add_sphere(Sphere::default(), &options)?;
/// # world.step(0.01)?;
/// let mut updates = world.updates(0)?;
/// while let Some(update) = updates.try_next()? {
///     updates.world_mut().remove_object(update.id)?;
/// }
/// # drop(updates);
/// # assert!(!world.is_tracked(spark));
/// # Ok::<(), Error>(())
/// ```
///
/// A later pull may have to lengthen the queue. If that runs out of memory, [`try_next`](Self::try_next) returns
/// the error. [`next`](Iterator::next) cannot, so it ends the loop, and the next loop returns the error instead
/// of starting. The objects stay in the queue.
#[must_use = "the updates are given back unless they are read"]
pub struct Updates<'w> {
    world: &'w mut World,
    from: Pull,
    batch: UpdateBatch,
    has_ended: bool,
}

impl Updates<'_> {
    /// The next update, or `None` once the queue or the budget has ended. After an error it may be called again.
    #[inline]
    pub fn try_next(&mut self) -> Result<Option<Update>> {
        while !self.has_ended {
            if let Some(update) = self.batch.take(self.world) {
                return Ok(Some(update));
            }
            self.has_ended = !self.batch.pull(self.world, self.from)?;
        }
        Ok(None)
    }

    /// The world, for edits, queries and other layers' loops. An object that is removed is not yielded later.
    ///
    /// Do not step it, or pull or return this same layer's updates: only a layer's latest pull can be given
    /// back, so a loop that then ends early would leave some objects with a wrong `dt`.
    #[inline]
    pub fn world_mut(&mut self) -> &mut World {
        self.batch.may_be_stale = true;
        self.world
    }
}

impl Iterator for Updates<'_> {
    type Item = Update;

    #[inline]
    fn next(&mut self) -> Option<Update> {
        self.try_next().unwrap_or_else(|error| {
            (self.world.deferred_error, self.has_ended) = (Some(error), true);
            None
        })
    }
}

impl FusedIterator for Updates<'_> {}

impl Drop for Updates<'_> {
    fn drop(&mut self) {
        self.batch.give_back(self.world);
    }
}

impl fmt::Debug for Updates<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Updates").field("layer", &self.batch.layer).finish_non_exhaustive()
    }
}

/// The iterator of [`World::most_urgent_updates`]. It is like [`Updates`], and gives each update after its layer.
#[derive(Debug)]
#[must_use = "the updates are given back unless they are read"]
pub struct MostUrgentUpdates<'w>(Updates<'w>);

impl MostUrgentUpdates<'_> {
    /// As [`Updates::try_next`].
    #[inline]
    pub fn try_next(&mut self) -> Result<Option<(u32, Update)>> {
        Ok(self.0.try_next()?.map(|update| (self.0.batch.layer, update)))
    }

    /// As [`Updates::world_mut`]. Do not pull or return the updates of any layer of the mask.
    #[inline]
    pub fn world_mut(&mut self) -> &mut World {
        self.0.world_mut()
    }
}

impl Iterator for MostUrgentUpdates<'_> {
    type Item = (u32, Update);

    #[inline]
    fn next(&mut self) -> Option<(u32, Update)> {
        self.0.next().map(|update| (self.0.batch.layer, update))
    }
}

impl FusedIterator for MostUrgentUpdates<'_> {}
