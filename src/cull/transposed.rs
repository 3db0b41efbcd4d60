//! Tells a matrix that was passed row by row, where its entries give that away.
//!
//! Either argument may hold the product of both matrices, so no entry has a fixed value. Each sign here is a
//! pattern that only a transposed matrix has. A rotation about the origin has none: its transpose is another.

use glam::{DMat4, DVec2, DVec3, DVec4, Vec4Swizzles};

use crate::api::{Error, Result};

/// More than a host's general inverse leaves in the entries that should be 0 or 1.
const NOISE: f64 = 1e-5;

#[inline]
pub(super) fn refuse_transposed(view: &DMat4, projection: &DMat4) -> Result {
    // Only a product puts perspective in the view matrix, and then the projection has nothing left to do.
    let subject = if looks_transposed(view, *projection == DMat4::IDENTITY) {
        "view_matrix"
    } else if looks_transposed(projection, true) {
        "projection"
    } else {
        return Ok(());
    };
    Err(Error::invalid(subject, "looks transposed: a translation belongs in elements 12, 13 and 14"))
}

#[inline(never)]
fn looks_transposed(matrix: &DMat4, may_hold_lens: bool) -> bool {
    let (last_row, last_column) = (matrix.row(3), matrix.w_axis);
    if last_row.xyz().abs().max_element() <= NOISE {
        return false;
    }
    // In perspective, depth and w both grow the way that the camera looks, unless the near plane is slanted.
    let has_lens_rows = || are_parallel(matrix.row(2).xyz(), last_row.xyz());
    // A lens's w row is the way that it looks, which has length 1.
    let is_unit = |way: DVec3| (way.length_squared() - 1.0).abs() <= NOISE;
    if last_column.abs_diff_eq(DVec4::W, NOISE) {
        // The last row of an affine matrix, with the translation in its place.
        return !(may_hold_lens && (has_lens_rows() || is_unit(last_row.xyz())));
    }
    if !is_unit(last_column.xyz()) {
        return false;
    }
    if last_row.xy() != DVec2::ZERO || last_column.xy() != DVec2::ZERO {
        return are_parallel(matrix.z_axis.xyz(), last_column.xyz()) && !has_lens_rows();
    }
    // A bare lens, whose 1 has changed places with its depth offset. A scaled lens without a far plane has
    // an offset of 1 in its own right, if its near distance is 1 or a half.
    let tends_to = |depth: f64| (matrix.z_axis.z / last_row.z - depth).abs() <= 10.0 * NOISE;
    let is_endless = if last_column.z > 0.0 { tends_to(0.0) || tends_to(-1.0) } else { tends_to(1.0) };
    last_column.z.abs() == 1.0 && last_row.w == 0.0 && (last_row.z.abs() - 1.0).abs() > NOISE && !is_endless
}

fn are_parallel(a: DVec3, b: DVec3) -> bool {
    a.cross(b).length_squared() <= NOISE * NOISE * a.length_squared() * b.length_squared()
}
