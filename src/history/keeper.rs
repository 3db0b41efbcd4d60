//! What a world tells its history. Through this trait, a game only links the history if it sets a layer's config.

use glam::Vec3;

use super::layers::History;
use crate::api::{Id, ObjectOptions};
use crate::base::memory::{Allocation, HeapSize};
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
