//! Where a mesh or a heightfield stands.

use glam::{DAffine3, DMat3, DMat4, DVec3, DVec4, Mat3, Mat4, Vec3};

use crate::api::{DEPTH_BUFFER_HEIGHT, DEPTH_BUFFER_WIDTH, Error, Result, check};
use crate::base::archive::{Archive, Transfer};
use crate::base::plain::Plain;
use crate::base::writer::Writer;
use crate::cull::depth::{Lens, SkewBox};
use crate::geometry::{Aabb, KERNEL_ERROR, OrientedBox, check_affine};

#[derive(Clone, Copy)]
pub(crate) struct Placement {
    to_world: DAffine3,
    pub(super) to_local: DMat3,
    /// Bounds around the surface, in the world.
    pub bounds: OrientedBox,
    /// How far rounding may have parted the surface from what the host laid on it.
    pub(super) skin: f32,
}

impl Placement {
    /// `bounds` are the surface's own.
    pub fn new(matrix: &[f32; 16], bounds: &Aabb) -> Result<Self> {
        check_affine("matrix", matrix)?;
        let to_world = DAffine3::from_mat4(Mat4::from_cols_array(matrix).as_dmat4());
        if flattens(&to_world.matrix3) {
            return Err(Error::invalid("matrix", "is singular: it flattens the occluder"));
        }
        let (low, high) = (bounds.low.as_dvec3(), bounds.high.as_dvec3());
        let (center, half) = extent(&to_world, bounds);
        check::coordinates("matrix times a vertex", &(center.abs() + half).as_vec3().to_array())?;
        let sizes = to_world.matrix3.abs() * low.abs().max(high.abs()) + to_world.translation.abs();
        let skin = 4.0 * f32::EPSILON * sizes.length() as f32;
        let bounds = OrientedBox::at(center.as_vec3(), half.as_vec3() + skin);
        Ok(Self { to_world, to_local: to_world.matrix3.inverse(), bounds, skin })
    }

    /// For a shift of the origin. Coming nearer undoes no rounding.
    pub fn shift(&mut self, offset: Vec3) {
        self.to_world.translation += offset.as_dvec3();
        let (center, half) = (Vec3::from(self.bounds.center) + offset, Vec3::from(self.bounds.half_extents));
        let rounding = f32::EPSILON * (center.abs() + half);
        self.bounds = OrientedBox::at(center, half + rounding);
        self.skin = self.skin.max(4.0 * rounding.length());
    }

    pub fn save(&self, writer: &mut Writer) {
        writer.put(&self.to_world.to_cols_array());
        writer.put(&self.bounds);
        writer.put(&self.skin);
    }

    /// `bounds` are the surface's own.
    pub fn load(archive: &mut impl Archive, bounds: &Aabb) -> Transfer<Self> {
        let to_world = DAffine3::from_cols_array(&archive.pass(Plain::zero())?);
        let (around, skin): (OrientedBox, f32) = (archive.pass(Plain::zero())?, archive.pass(0.0)?);
        // A shift of the origin only keeps its centre within the limit.
        let is_valid = || {
            let (center, half) = extent(&to_world, bounds);
            to_world.is_finite()
                && !flattens(&to_world.matrix3)
                && (center.abs().max(half) / 2.0).as_vec3().to_array().into_iter().all(check::is_coordinate)
                && around == OrientedBox::aligned(around.center, around.half_extents)
                && around.center.into_iter().all(check::is_coordinate)
                && around.half_extents.into_iter().chain([skin]).all(|size| size >= 0.0)
        };
        archive.require(is_valid, "an occluder's matrix or bounds are out of range")?;
        Ok(Self { to_world, to_local: to_world.matrix3.inverse(), bounds: around, skin })
    }

    pub fn local(&self, point: DVec3) -> DVec3 {
        self.to_local * (point - self.to_world.translation)
    }

    /// From the surface's own space to the screen's.
    pub(super) fn matrix_to_screen(&self, lens: &Lens) -> DMat4 {
        let translation = self.to_world.translation - lens.eye;
        lens.to_screen * DMat4::from(DAffine3 { translation, ..self.to_world })
    }

    /// Bounds in the surface's own space, grown by more than the rounding of all that is done with them.
    #[inline(never)]
    pub(super) fn skew_box(&self, lens: &Lens, low: DVec3, high: DVec3) -> SkewBox {
        let (center, half) =
            (self.to_world.transform_point3(low.midpoint(high)) - lens.eye, (high - low) / 2.0);
        let size = (center.abs() + self.to_world.matrix3.abs() * half).element_sum();
        let half = half + self.to_local.abs() * DVec3::splat(2.0 * f64::from(KERNEL_ERROR) * size);
        SkewBox {
            center: center.as_vec3(),
            arms: self.to_world.matrix3.as_mat3() * Mat3::from_diagonal(half.as_vec3()),
        }
    }

    /// The world's lengths of the surface's own three units.
    pub(super) fn units(&self) -> DVec3 {
        DVec3::from_array([0, 1, 2].map(|axis| self.to_world.matrix3.col(axis).length()))
    }

    /// How far the four edges of a perspective view go for a unit of depth, in the surface's own space.
    pub(super) fn edges_of_view(&self, lens: &Lens) -> [DVec3; 4] {
        let (width, height) = (f64::from(DEPTH_BUFFER_WIDTH), f64::from(DEPTH_BUFFER_HEIGHT));
        [[0.0, 0.0], [width, 0.0], [width, height], [0.0, height]]
            .map(|[x, y]| self.to_local * (lens.from_screen * DVec4::new(x, y, 1.0, 0.0)).truncate())
    }

    /// Where sightlines come from, in the surface's own space. In an orthographic view that is very far back.
    pub(super) fn viewpoint(&self, lens: &Lens) -> DVec3 {
        match lens.is_perspective {
            true => self.local(lens.eye),
            false => self.local(lens.eye) + self.to_local * lens.from_screen.w_axis.truncate() * 1e30,
        }
    }
}

fn flattens(matrix: &DMat3) -> bool {
    let DMat3 { x_axis, y_axis, z_axis } = matrix;
    // No more than the rounding of the entries could give.
    matrix.determinant().abs() <= 1e-6 * x_axis.length() * y_axis.length() * z_axis.length()
}

/// The centre and the half size in the world of a surface's own bounds.
fn extent(to_world: &DAffine3, bounds: &Aabb) -> (DVec3, DVec3) {
    let (low, high) = (bounds.low.as_dvec3(), bounds.high.as_dvec3());
    (to_world.transform_point3(low.midpoint(high)), to_world.matrix3.abs() * (high - low) / 2.0)
}
