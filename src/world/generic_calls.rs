//! The calls that take arrays and plain flags, again for any maths library's types and for typed flags.
//! The first forms cannot become generic, since callers infer types from them, as in `position.into()`.

use super::state::World;
use crate::api::{DepthRange, Error, Hit, Id, Line, LineFlags, Result, ViewId, check};
use crate::base::strided::Strided;

/// These take the vectors and matrices of any version of glam, and of any library with the same conversions.
impl World {
    /// As [`move_object`](Self::move_object), from any vector type.
    #[inline]
    pub fn move_object_to(&mut self, id: Id, center: impl Into<[f32; 3]>) -> Result {
        self.move_object(id, center.into())
    }

    /// As [`move_objects`](Self::move_objects), from vectors or from components that hold one. It reads
    /// them in place.
    pub fn move_objects_to(&mut self, ids: &[Id], centers: &[impl AsRef<[f32; 3]>]) -> Result {
        match in_place(centers) {
            Some(centers) => self.move_batch(ids.into(), centers),
            None => self.move_one_by_one(ids, centers),
        }
    }

    /// Refuses what `move_batch` would, with the same error.
    fn move_one_by_one(&mut self, ids: &[Id], centers: &[impl AsRef<[f32; 3]>]) -> Result {
        if centers.len() != ids.len() {
            return Err(Error::invalid("centers", "must be as long as the batch").got(centers.len()));
        }
        for (i, &id) in ids.iter().enumerate() {
            self.locate(id).map_err(|error| error.at(i))?;
        }
        for (i, center) in centers.iter().enumerate() {
            check::coordinates("centers", center.as_ref()).map_err(|error| error.at(i))?;
        }
        self.with_history(|history, index| {
            let shape = |i: usize| index.shape_of(ids[i]).with_center(*centers[i].as_ref());
            history.reserve_shapes(index, ids.into(), false, &shape)
        })?;
        ids.iter().zip(centers).try_for_each(|(&id, center)| self.move_object(id, *center.as_ref()))
    }

    /// As [`shift_origin`](Self::shift_origin), from any vector type.
    pub fn shift_origin_by(&mut self, offset: impl Into<[f32; 3]>) -> Result {
        self.shift_origin(offset.into())
    }

    /// As [`set_camera`](Self::set_camera), from any column-major matrix type.
    pub fn set_camera_matrices(
        &mut self,
        view: ViewId,
        view_matrix: impl AsRef<[f32; 16]>,
        projection: impl AsRef<[f32; 16]>,
        depth_range: DepthRange,
    ) -> Result {
        self.set_camera(view, view_matrix.as_ref(), projection.as_ref(), depth_range.bits())
    }

    /// As [`set_camera_2d`](Self::set_camera_2d), from any vector type.
    pub fn set_camera_2d_between(
        &mut self,
        view: ViewId,
        min: impl Into<[f32; 2]>,
        max: impl Into<[f32; 2]>,
    ) -> Result {
        self.set_camera_2d(view, min.into(), max.into())
    }

    /// As [`set_focus`](Self::set_focus), from any vector type.
    pub fn set_focus_at(&mut self, view: ViewId, focus: impl Into<[f32; 3]>) -> Result {
        self.set_focus(view, focus.into())
    }

    /// As [`query_box`](Self::query_box), from any vector type.
    pub fn query_box_between(
        &self,
        min: impl Into<[f32; 3]>,
        max: impl Into<[f32; 3]>,
        layers: u32,
        ids: &mut [Id],
    ) -> Result<usize> {
        self.query_box(min.into(), max.into(), layers, ids)
    }

    /// As [`query_nearest`](Self::query_nearest), from any vector type.
    pub fn query_nearest_to(
        &self,
        point: impl Into<[f32; 3]>,
        max_distance: f32,
        layers: u32,
        hits: &mut [Hit],
    ) -> Result<usize> {
        self.query_nearest(point.into(), max_distance, layers, hits)
    }

    /// As [`debug_lines`](Self::debug_lines), with typed flags.
    pub fn debug_lines_of(
        &self,
        view: ViewId,
        kinds: LineFlags,
        max_distance: f32,
        lines: &mut [Line],
    ) -> Result<usize> {
        self.debug_lines(view, kinds.bits(), max_distance, lines)
    }
}

/// The centres as a strided array, if each lies at the same place inside its element. `AsRef` does not
/// promise that, since it may follow a pointer or choose a field. For a plain field the check compiles away.
fn in_place<T: AsRef<[f32; 3]>>(elements: &[T]) -> Option<Strided<'_, [f32; 3]>> {
    let offset_in = |element: &T| {
        core::ptr::from_ref(element.as_ref()).addr().wrapping_sub(core::ptr::from_ref(element).addr())
    };
    let offset = offset_in(elements.first()?);
    let is_inside = offset <= size_of::<T>().checked_sub(size_of::<[f32; 3]>())?;
    (is_inside && elements.iter().all(|element| offset_in(element) == offset)).then(|| {
        // SAFETY: every element has lent out a centre at this offset within itself, for as long as the
        // slice is borrowed.
        unsafe {
            Strided::from_raw(elements.as_ptr().byte_add(offset).cast(), size_of::<T>(), elements.len())
        }
    })
}

#[cfg(test)]
mod tests {
    use glam::{Vec3, Vec3A};

    use super::in_place;

    #[test]
    fn glams_vectors_are_read_in_place() {
        let packed = [Vec3::X, Vec3::Y];
        assert_eq!(in_place(&packed).unwrap().as_slice().unwrap().as_ptr(), packed.as_ptr().cast());
        assert_eq!(in_place(&[Vec3A::X, Vec3A::Y]).unwrap().get(1), [0.0, 1.0, 0.0]);
    }
}
