//! Objects' boxes from local bounds and matrices, as engines hold them.

use super::objects::same_length;
use super::state::World;
use crate::api::{Id, Result};
use crate::base::strided::Strided;
use crate::geometry::{OrientedBox, PlacedBounds, Shape};

impl World {
    /// Gives each object the box of its local bounds (min, then max) under its affine, column-major matrix,
    /// all or none. Scale and mirroring are exact, up to rounding; under shear the box covers the bounds.
    pub fn set_transforms(&mut self, ids: &[Id], bounds: &[[f32; 6]], matrices: &[[f32; 16]]) -> Result {
        same_length("matrices", matrices.len(), ids.len())?;
        self.transform_batch(ids.into(), bounds.into(), &|i| matrices[i])
    }

    /// As [`set_transforms`](Self::set_transforms), from any column-major matrix type or from components
    /// that hold one.
    pub fn set_transforms_from(
        &mut self,
        ids: &[Id],
        bounds: &[[f32; 6]],
        matrices: &[impl AsRef<[f32; 16]>],
    ) -> Result {
        same_length("matrices", matrices.len(), ids.len())?;
        self.transform_batch(ids.into(), bounds.into(), &|i| *matrices[i].as_ref())
    }

    pub(crate) fn transform_batch(
        &mut self,
        ids: Strided<Id>,
        bounds: Strided<[f32; 6]>,
        matrix: &dyn Fn(usize) -> [f32; 16],
    ) -> Result {
        same_length("bounds", bounds.len(), ids.len())?;
        self.check_ids(ids)?;
        // Each element is read twice, since keeping the boxes would take memory.
        let placed = |i: usize| PlacedBounds::new(&bounds.get(i), &matrix(i));
        for i in 0..ids.len() {
            placed(i).and_then(|placed| placed.check_range()).map_err(|error| error.at(i))?;
        }
        let any_box = OrientedBox::aligned([0.0; 3], [0.0; 3]).into();
        ids.iter().try_for_each(|id| self.index.reserve_shape(id.index(), &any_box))?;
        let shape = |i| {
            placed(i)
                .and_then(|placed| placed.covering_box())
                .map_or(any_box, |shape| Shape::from(shape).normalized())
        };
        self.with_history(|history, index| history.reserve_shapes(index, ids, true, &shape))?;
        ids.iter().enumerate().try_for_each(|(i, id)| self.set_box(id, placed(i)?.covering_box()?))
    }
}
