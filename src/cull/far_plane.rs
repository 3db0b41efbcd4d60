//! The farthest plane that a host's matrices could have been rounded from.
//!
//! Unless depth runs from 1 down to 0, the far plane is the difference of two rows that nearly cancel. The
//! last digit of one entry can then move it by a sixth of its distance, or to infinity.

use glam::{DMat3, DMat4, DVec2, DVec3, DVec4, Vec4Swizzles};

/// The share by which an entry may be off: four roundings, for a host that works in single precision.
const ENTRY_ERROR: f64 = 2.0 * f32::EPSILON as f64;

/// The far plane's coefficients in world space, or zero if it could be at infinity. `far_of` gives the
/// plane from a matrix's z and w rows. `rows` are those of the matrices' product.
#[inline]
pub(super) fn farthest(
    view: &DMat4,
    projection: &DMat4,
    rows: &DMat4,
    far_of: impl Fn(DVec4, DVec4) -> DVec4,
) -> DVec4 {
    let (z, w) = (projection.row(2), projection.row(3));
    let errors = z.abs() * ENTRY_ERROR;
    let has_perspective = w.xyz() != DVec3::ZERO;
    if has_perspective && z.xy() == DVec2::ZERO && w.xy() == DVec2::ZERO {
        // The usual lens, whose far plane is square to the z axis of view space.
        let far = far_of(z, w);
        if far.z.abs() <= errors.z {
            return DVec4::ZERO;
        }
        let offset = far.w + errors.w;
        let slope = if offset * far.z < 0.0 { far.z + errors.z } else { far.z - errors.z };
        return view.row(2) * slope + view.row(3) * offset;
    }
    // The rounding that counts is that of the matrix which holds the perspective, in its own space: an error
    // in a view matrix before it is the same in both rows, and cancels with them.
    let (lens, errors) = match has_perspective {
        true => (projection.transpose(), errors),
        false => (*rows, view.abs().transpose() * errors),
    };
    match error_in_view(&lens, errors, far_of(lens.z_axis, lens.w_axis)) {
        Some((constant, by_w)) => far_of(rows.z_axis, rows.w_axis) + rows.w_axis * by_w + DVec4::W * constant,
        None => DVec4::ZERO,
    }
}

/// Bounds the error in the clip z of every point in view, by a constant plus a multiple of its w. Gives `None`
/// if that could turn the far plane away from every line of sight.
fn error_in_view(rows: &DMat4, errors: DVec4, far: DVec4) -> Option<(f64, f64)> {
    let is_perspective = rows.w_axis.xyz() != DVec3::ZERO;
    let (x, y, third) = (rows.x_axis, rows.y_axis, if is_perspective { rows.w_axis } else { rows.z_axis });
    // A point in view is `w * edges * (a, b, c) - start`, with each of those three between -1 and 1.
    let edges = DMat3::from_cols(x.xyz(), y.xyz(), third.xyz()).transpose().inverse_or_zero();
    let start = edges * DVec3::new(x.w, y.w, third.w);
    let by_w = errors.xyz().dot(edges.abs() * DVec3::ONE);
    let steepest = (edges.transpose() * far.xyz()).abs().element_sum();
    (steepest > by_w).then(|| (errors.dot(start.abs().extend(1.0)), by_w))
}
