//! Turns the host's description of a camera into planes, in double precision.

use glam::{DMat3, DMat4, DVec2, DVec3, DVec4, Mat4, Vec3, Vec4Swizzles};

use super::far_plane;
use super::transposed::refuse_transposed;
use crate::api::{
    CameraPose, DEPTH_REVERSED, DEPTH_ZERO_TO_ONE, Error, ErrorKind, MAX_COORDINATE, Result, check,
};
use crate::base::archive::{Archive, Transfer};
use crate::geometry::{Plane, unit_rotation};

pub(crate) const CAMERA_PLANES: usize = 6;
pub(crate) const NEAR: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Camera {
    /// Left, right, bottom, top, near and far.
    pub planes: [Option<Plane>; CAMERA_PLANES],
    /// The apex, where lines of sight meet. In an orthographic view, the point of the centre line that is
    /// level with the camera.
    pub eye: DVec3,
    /// Where the camera stands, for distances and zones. That is `eye`, unless the projection has drawn the
    /// apex back from the view matrix's origin, as one does that is blended towards orthographic.
    pub standpoint: DVec3,
    /// The way an orthographic view looks. `None` in perspective.
    pub direction: Option<DVec3>,
    /// The way that it looks, of length 1.
    pub ahead: DVec3,
    /// One over half the view's height: at distance 1, in perspective.
    pub size_scale: f64,
    /// An orthographic product of both matrices does not tell how far back the camera stands.
    pub has_guessed_eye: bool,
}

impl Camera {
    pub fn from_matrices(view: &[f32; 16], projection: &[f32; 16], depth_range: u32) -> Result<Self> {
        let view = checked_matrix("view_matrix", view)?;
        let projection = checked_matrix("projection", projection)?;
        check::known_flags("depth_range", depth_range, DEPTH_ZERO_TO_ONE | DEPTH_REVERSED)?;
        refuse_transposed(&view, &projection)?;
        let rows = (projection * view).transpose();
        let (x, y, z, w) = (rows.x_axis, rows.y_axis, rows.z_axis, rows.w_axis);
        let least_depth = if depth_range & DEPTH_ZERO_TO_ONE != 0 { 0.0 } else { -1.0 };
        let shallow = z - w * least_depth;

        let no_eye = || Error::invalid("projection", "is singular: it has no eye and no direction");
        let apex = if w.xyz() == DVec3::ZERO { None } else { Some(meet(x, y, w).ok_or_else(no_eye)?) };
        // The apex is behind the near plane, and before the far one.
        let is_reversed =
            apex.map_or(depth_range & DEPTH_REVERSED != 0, |apex| shallow.dot(apex.extend(1.0)) > 0.0);
        let (near, far_depth, inward) =
            if is_reversed { (w - z, least_depth, 1.0) } else { (shallow, 1.0, -1.0) };
        // At depth 0 nothing cancels, and the far plane is as exact as the others.
        let far = match far_depth {
            0.0 => z,
            _ => far_plane::farthest(&view, &projection, &rows, |z, w| (z - w * far_depth) * inward),
        };
        let planes = [w + x, w - x, w + y, w - y, near, far].map(Plane::from_coefficients);

        let origin = apex.and_then(|_| origin_before_apex(&view, &projection, &rows, near));
        let (eye, standpoint, direction, size_scale);
        // A blend that eases in never quite ends, and is orthographic once its apex has left the world.
        if let Some(apex) = apex.filter(|&apex| origin.is_none() || is_within_limit(apex)) {
            (eye, standpoint) = (apex, origin.unwrap_or(apex));
            (direction, size_scale) = (None, y.xyz().cross(w.xyz()).length() / w.xyz().length_squared());
        } else {
            let axis = x.xyz().cross(y.xyz()).try_normalize().ok_or_else(no_eye)?;
            let ahead = if (axis.dot(z.xyz()) < 0.0) != is_reversed { -axis } else { axis };
            let position = meet(view.row(0), view.row(1), view.row(2)).unwrap_or(DVec3::ZERO);
            eye = meet(x, y, Plane::through(position, ahead).coefficients()).ok_or_else(no_eye)?;
            standpoint = eye;
            (direction, size_scale) = (Some(ahead), y.xyz().length() / w.dot(eye.extend(1.0)).abs());
        }
        if !is_within_limit(eye) || !is_within_limit(standpoint) {
            return Err(Error::new(ErrorKind::Limit, "view_matrix", "puts the eye past the limit of 1e12"));
        }
        let ahead = direction.unwrap_or_else(|| w.xyz().normalize());
        let has_guessed_eye = direction.is_some() && looks_like_product(&view, &projection);
        Ok(Self { planes, eye, standpoint, direction, ahead, size_scale, has_guessed_eye })
    }

    pub fn from_pose(pose: &CameraPose) -> Result<Self> {
        let CameraPose { position, rotation, vertical_fov, aspect, near_distance, far_distance } = *pose;
        check::coordinates("pose.position", &position)?;
        let rotation = unit_rotation("pose.rotation", rotation)?;
        for (subject, value) in [
            ("pose.vertical_fov", vertical_fov),
            ("pose.aspect", aspect),
            ("pose.near_distance", near_distance),
        ] {
            check::magnitude(subject, value)?;
            if value == 0.0 {
                return Err(Error::invalid(subject, "must be above 0").got(value));
            }
        }
        if vertical_fov >= core::f32::consts::PI {
            return Err(Error::invalid("pose.vertical_fov", "must be below pi radians").got(vertical_fov));
        }
        check::not_negative("pose.far_distance", far_distance)?;
        if far_distance <= near_distance {
            return Err(Error::invalid("pose.far_distance", "must be above near_distance").got(far_distance));
        }

        let eye = Vec3::from(position).as_dvec3();
        let [right, up, ahead] = [DVec3::X, DVec3::Y, DVec3::NEG_Z].map(|axis| rotation * axis);
        let half_height = libm::tan(f64::from(vertical_fov) / 2.0);
        let half_width = half_height * f64::from(aspect);
        let side = |inward: DVec3, half: f64| Some(Plane::through(eye, (inward + ahead * half).normalize()));
        let near = Plane::through(eye, ahead).widened(-f64::from(near_distance));
        let far = far_distance.is_finite().then(|| Plane::through(eye, -ahead).widened(far_distance.into()));
        let (left, right) = (side(right, half_width), side(-right, half_width));
        let planes = [left, right, side(up, half_height), side(-up, half_height), Some(near), far];
        Ok(Self {
            planes,
            eye,
            standpoint: eye,
            direction: None,
            ahead,
            size_scale: 1.0 / half_height,
            has_guessed_eye: false,
        })
    }

    /// The rectangle is turned about its centre, so that its own x points along the unit vector `right`.
    pub fn from_rectangle(min: [f32; 2], max: [f32; 2], right: DVec2) -> Result<Self> {
        check::coordinates("min", &min)?;
        check::coordinates("max", &max)?;
        if let Some(axis) = (0..2).find(|&axis| min[axis] >= max[axis]) {
            return Err(Error::invalid(["max x", "max y"][axis], "must be above the min").got(max[axis]));
        }
        let [min, max] = [min, max].map(|[x, y]| DVec3::new(x.into(), y.into(), 0.0));
        // Without a turn, this leaves the corners exactly as they are.
        let half = (max - min).truncate() / 2.0;
        let swing = (right.rotate(half) - half).extend(0.0);
        let (low, high, up, right) = (min - swing, max + swing, right.perp().extend(0.0), right.extend(0.0));
        let side = |point, normal| Some(Plane::through(point, normal));
        Ok(Self {
            planes: [side(low, right), side(high, -right), side(low, up), side(high, -up), None, None],
            eye: min.midpoint(max),
            standpoint: min.midpoint(max),
            direction: Some(DVec3::NEG_Z),
            ahead: DVec3::NEG_Z,
            size_scale: 2.0 / (max.y - min.y),
            has_guessed_eye: false,
        })
    }

    pub fn transfer<A: Archive>(camera: &mut Option<Self>, archive: &mut A) -> Transfer {
        let kind =
            archive.pass(camera.as_ref().map_or(0u8, |camera| 1 + u8::from(camera.has_guessed_eye)))?;
        archive.require(|| kind <= 2, "a camera is out of range")?;
        if kind > 0 && A::LOADS {
            let (planes, zero) = ([None; _], DVec3::ZERO);
            *camera = Some(Self {
                planes,
                eye: zero,
                standpoint: zero,
                direction: None,
                ahead: zero,
                size_scale: 0.0,
                has_guessed_eye: kind == 2,
            });
        }
        let Some(Self { planes, eye, standpoint, direction, ahead, size_scale, .. }) = camera else {
            return Ok(());
        };
        planes.iter_mut().try_for_each(|plane| archive.option(plane))?;
        archive.fields([eye, standpoint, ahead])?;
        archive.option(direction)?;
        archive.value(size_scale)?;
        let is_valid = || {
            planes.iter().flatten().all(Plane::is_valid)
                && [eye, standpoint].iter().all(|point| point.is_finite() && is_within_limit(**point / 2.0))
                && ahead.is_normalized()
                && direction.is_none_or(|direction| direction == *ahead)
                && (0.0..f64::INFINITY).contains(size_scale)
        };
        archive.require(is_valid, "a camera is out of range")
    }

    pub fn shift(&mut self, by: DVec3) {
        self.planes.iter_mut().flatten().for_each(|plane| *plane = plane.shifted(by));
        self.eye += by;
        self.standpoint += by;
    }

    /// The eye in homogeneous coordinates. An orthographic view's is infinitely far behind it.
    pub fn viewpoint(&self) -> DVec4 {
        self.direction.map_or(self.eye.extend(1.0), |direction| (-direction).extend(0.0))
    }

    /// Within the view's sides, the near plane cuts away nothing that is further from the eye than this.
    pub fn near_reach(&self) -> f64 {
        let corner_distance = |across: usize, upright: usize| {
            let [a, b, near] = [across, upright, NEAR].map(|plane| self.planes[plane]);
            let corner = meet(a?.coefficients(), b?.coefficients(), near?.coefficients())?;
            // A steeply tilted near plane meets this edge of the view behind the eye.
            (self.planes[across ^ 1]?.distance(corner) > 0.0).then(|| corner.distance(self.eye))
        };
        match self.direction {
            Some(_) => f64::INFINITY,
            None => {
                (0..4).map(|i| corner_distance(i % 2, 2 + i / 2).unwrap_or(f64::INFINITY)).fold(0.0, f64::max)
            }
        }
    }
}

/// The view matrix's origin, if that lies between a perspective projection's apex and its near plane.
#[inline]
fn origin_before_apex(view: &DMat4, projection: &DMat4, rows: &DMat4, near: DVec4) -> Option<DVec3> {
    /// In half widths of the view. An off-centre lens leaves the origin a little to one side. One that is
    /// further out is the world's own, under a product that was passed as the projection.
    const FURTHEST_ASIDE: f64 = 4.0;
    /// A near distance of 0 puts the origin on the near plane, give or take this share of w.
    const ROUNDING: f64 = 4.0 * f32::EPSILON as f64;

    // An ordinary lens has its apex at the origin, and a view matrix that holds the lens has no origin.
    if projection.w_axis.w == 0.0 || projection.row(3).xyz() == DVec3::ZERO {
        return None;
    }
    let origin = meet(view.row(0), view.row(1), view.row(2))?;
    let [x, y, w, past_near] =
        [rows.x_axis, rows.y_axis, rows.w_axis, near].map(|row| row.dot(origin.extend(1.0)));
    (x.abs().max(y.abs()) < FURTHEST_ASIDE * w && past_near <= ROUNDING * w).then_some(origin)
}

/// A product in the place of the projection shows only if it is turned. Else it is the lens of a camera at the origin.
#[inline]
fn looks_like_product(view: &DMat4, projection: &DMat4) -> bool {
    *projection == DMat4::IDENTITY || *view == DMat4::IDENTITY && projection.row(2).xy() != DVec2::ZERO
}

fn is_within_limit(point: DVec3) -> bool {
    point.abs().max_element() <= f64::from(MAX_COORDINATE)
}

/// The point where three planes meet.
#[inline(never)]
fn meet(a: DVec4, b: DVec4, c: DVec4) -> Option<DVec3> {
    let adjugate = DMat3::from_cols(b.xyz().cross(c.xyz()), c.xyz().cross(a.xyz()), a.xyz().cross(b.xyz()));
    let point = adjugate * DVec3::new(a.w, b.w, c.w) * (-1.0 / a.xyz().dot(adjugate.x_axis));
    point.is_finite().then_some(point)
}

#[inline]
fn checked_matrix(subject: &'static str, values: &[f32; 16]) -> Result<DMat4> {
    if !values.iter().fold(true, |finite, value| finite & value.is_finite()) {
        check::finite(subject, values)?;
    }
    let matrix = Mat4::from_cols_array(values).as_dmat4();
    // Singular means that the determinant's terms cancel to within the rounding of the entries. Unlike
    // a fixed threshold, that holds in any unit and at any distance from the origin.
    let minor = |a: DVec4, b: DVec4, [i, j]: [usize; 2]| {
        (a[i] * b[j] - a[j] * b[i], (a[i] * b[j]).abs() + (a[j] * b[i]).abs())
    };
    let (mut determinant, mut size) = (0.0, 0.0);
    for [i, j, k, l] in [[0, 1, 2, 3], [0, 2, 3, 1], [0, 3, 1, 2], [1, 2, 0, 3], [1, 3, 2, 0], [2, 3, 0, 1]] {
        let (left, right) =
            (minor(matrix.x_axis, matrix.y_axis, [i, j]), minor(matrix.z_axis, matrix.w_axis, [k, l]));
        determinant += left.0 * right.0;
        size += left.1 * right.1;
    }
    // A projection that the host has multiplied by a distant view cancels almost that far and is
    // sound, so only an affine matrix gets the coarse threshold.
    let threshold = if matrix.row(3).xyz() == DVec3::ZERO { 1e-7 } else { 1e-13 };
    if determinant.abs() <= threshold * size {
        return Err(Error::invalid(subject, "is singular"));
    }
    Ok(matrix)
}
