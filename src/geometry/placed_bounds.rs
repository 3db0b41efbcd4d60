//! Local bounds under an affine matrix, and the oriented box that covers them.

use glam::{DMat3, DQuat, DVec3, Mat4, Vec3};

use super::cuboid::Cuboid;
use super::shape::OrientedBox;
use crate::api::{Error, ErrorKind, MAX_COORDINATE, Result, check};

/// A general inverse leaves the last element of an affine matrix a few roundings away from 1.
const LAST_ELEMENT_ERROR: f32 = 1e-6;

/// An edge at a smaller sine than this to the first axis gives the second no direction but noise.
const LEAST_SINE: f64 = 1e-9;

/// The noise of double precision, which must not make a half extent of 1 into 1.0000001. The exact tests
/// lean by far more.
const NOISE: f64 = 1e-15;

/// A parallelepiped, in double precision.
pub(crate) struct PlacedBounds {
    center: DVec3,
    /// From the centre to the middle of a face, for the local x, y and z.
    edges: [DVec3; 3],
    /// The matrix's own x, y and z, which orient the box where an edge has no length.
    columns: [DVec3; 3],
}

pub(crate) fn check_affine(subject: &'static str, matrix: &[f32; 16]) -> Result {
    check::finite(subject, matrix)?;
    let perspective = [matrix[3], matrix[7], matrix[11]].into_iter().find(|&value| value != 0.0);
    let scaling = ((matrix[15] - 1.0).abs() > LAST_ELEMENT_ERROR).then_some(matrix[15]);
    let problem = "must be affine and column-major, with a last row of 0, 0, 0, 1";
    perspective.or(scaling).map_or(Ok(()), |value| Err(Error::invalid(subject, problem).got(value)))
}

impl PlacedBounds {
    pub fn new(bounds: &[f32; 6], matrix: &[f32; 16]) -> Result<Self> {
        check::finite("bounds", bounds)?;
        check_affine("matrices", matrix)?;
        let [min, max] = [&bounds[..3], &bounds[3..]].map(|corner| Vec3::from_slice(corner).as_dvec3());
        if let Some(axis) = (0..3).find(|&axis| min[axis] > max[axis]) {
            return Err(Error::invalid("bounds", "must not have a min above its max").got(bounds[axis]));
        }
        let matrix = Mat4::from_cols_array(matrix).as_dmat4();
        let (linear, half) = (DMat3::from_mat4(matrix), (max - min) / 2.0);
        let columns = [linear.x_axis, linear.y_axis, linear.z_axis];
        Ok(Self {
            center: linear * ((min + max) / 2.0) + matrix.w_axis.truncate(),
            edges: [columns[0] * half.x, columns[1] * half.y, columns[2] * half.z],
            columns,
        })
    }

    /// Fails if `covering_box` would, and is much cheaper for bounds that are nowhere near the limit.
    pub fn check_range(&self) -> Result {
        let reach = self.edges.iter().fold(self.center.abs(), |reach, edge| reach + edge.abs());
        if reach.element_sum() < f64::from(MAX_COORDINATE) / 2.0 {
            return Ok(());
        }
        self.covering_box().map(drop)
    }

    /// If the edges are at right angles, it is larger than the bounds only by rounding.
    pub fn covering_box(&self) -> Result<OrientedBox> {
        let rotation = DQuat::from_mat3(&self.axes()).normalize().as_quat();
        let mut shape = OrientedBox::new(self.center.as_vec3().into(), [0.0; 3], rotation.to_array());
        check_limit(shape.center)?;
        // Measured from the centre and along the axes as they were rounded, so that it makes up for both.
        let frame = Cuboid::new(&shape);
        let start = frame.local(self.center - frame.center).abs();
        let half = self.edges.iter().fold(start, |half, &edge| half + frame.local(edge).abs());
        shape.half_extents = half.to_array().map(rounded_up);
        check_limit(shape.half_extents).map(|()| shape)
    }

    /// A right-handed frame that follows the longest edge, and then the one that stands out most from that.
    /// So shear widens the box least, and a short or missing edge has no say.
    fn axes(&self) -> DMat3 {
        let guide = |axis: usize, from: &dyn Fn(DVec3) -> Option<DVec3>| {
            from(self.edges[axis]).or_else(|| from(self.columns[axis]))
        };
        let lengths = DVec3::from_array(self.edges.map(DVec3::length_squared));
        let first = lengths.max_position();
        let along = guide(first, &DVec3::try_normalize).unwrap_or(DVec3::AXES[first]);

        let aside = |vector: DVec3| vector.reject_from_normalized(along);
        let upright = |vector: DVec3| {
            let length = aside(vector).length();
            (length > LEAST_SINE * vector.length()).then(|| aside(vector) / length)
        };
        let (next, last) = ((first + 1) % 3, (first + 2) % 3);
        let follows_next =
            aside(self.edges[next]).length_squared() >= aside(self.edges[last]).length_squared();
        let across = guide(if follows_next { next } else { last }, &upright)
            .unwrap_or_else(|| along.any_orthonormal_vector());

        let mut axes = [along; 3];
        (axes[next], axes[last]) =
            if follows_next { (across, along.cross(across)) } else { (across.cross(along), across) };
        DMat3::from_cols(axes[0], axes[1], axes[2])
    }
}

fn rounded_up(exact: f64) -> f32 {
    let rounded = exact as f32;
    if f64::from(rounded) < exact * (1.0 - NOISE) { rounded.next_up() } else { rounded }
}

/// An infinity here is an overflow of finite input, so it too has passed the limit.
fn check_limit(values: [f32; 3]) -> Result {
    let problem = "must be within the limit of 1e12 under their matrix";
    match values.into_iter().find(|&value| !check::is_coordinate(value)) {
        Some(value) => Err(Error::new(ErrorKind::Limit, "bounds", problem).got(value)),
        None => Ok(()),
    }
}
