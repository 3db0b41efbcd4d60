//! The vector tests that queries share, and the walk down to the voxels that touch some bounds.

use glam::{Vec3, Vec3A};

use crate::api::MAX_COORDINATE;
use crate::base::bits;
use crate::base::simd::*;
use crate::geometry::{Aabb, EXACT_ERROR, KERNEL_ERROR, Sphere};
use crate::index::{Index, Node};

/// Squares below this may have underflowed.
pub(super) const SMALLEST_SQUARE: f32 = 1e-36;

/// No object reaches this far from any other along z.
pub(super) const ANY_Z: f32 = 10.0 * MAX_COORDINATE;

#[inline(always)]
pub(super) fn may_be_within<S: Simd>(squared_gap: f32x8<S>, reach: f32x8<S>) -> mask32x8<S> {
    squared_gap.simd_le((reach * reach).mul_add(1.0 + KERNEL_ERROR, SMALLEST_SQUARE))
}

#[inline(always)]
pub(super) fn squared_length<S: Simd>([x, y, z]: [f32x8<S>; 3]) -> f32x8<S> {
    x.mul_add(x, y.mul_add(y, z * z))
}

/// From a point to eight centres.
#[inline(always)]
pub(super) fn offsets<S: Simd>(point: [f32; 3], at: &Spheres<S>) -> [f32x8<S>; 3] {
    [at.x - point[0], at.y - point[1], at.z - point[2]]
}

/// From the nearest points of some bounds to eight centres.
#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
pub(super) fn gaps<S: Simd>(bounds: &Aabb, at: &Spheres<S>) -> [f32x8<S>; 3] {
    let Aabb { low, high } = bounds;
    [
        at.x - at.x.max(low.x).min(high.x),
        at.y - at.y.max(low.y).min(high.y),
        at.z - at.z.max(low.z).min(high.z),
    ]
}

/// The exact test of whether two spheres' surfaces are at most `distance` apart.
pub(super) fn are_within(a: Sphere, b: Sphere, distance: f32) -> bool {
    let reach = f64::from(a.radius) + f64::from(b.radius) + f64::from(distance);
    let squared = Vec3::from(a.center).as_dvec3().distance_squared(Vec3::from(b.center).as_dvec3());
    squared <= reach * reach * (1.0 + EXACT_ERROR)
}

/// Rounding is monotonic, so bounds that were rounded once still touch all that the true ones would.
#[inline(always)]
pub(super) fn bounds_of(sphere: Sphere) -> Aabb {
    Aabb::point(sphere.center.into()).padded(Vec3A::splat(sphere.radius))
}

pub(super) trait Visitor {
    /// Takes a bucket, and a bit for each of its voxels that touches the bounds.
    fn visit<S: Simd>(&mut self, simd: S, index: &Index, bucket: &Node, voxels: u64);
}

/// Bounds that lie strictly outside these, so that the signs of differences tell what touches.
#[inline(always)]
pub(super) fn just_outside(bounds: &Aabb) -> Aabb {
    let pad = |corner: Vec3A| corner.abs() * (2.0 * f32::EPSILON) + f32::MIN_POSITIVE;
    Aabb { low: bounds.low - pad(bounds.low), high: bounds.high + pad(bounds.high) }
}

#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
pub(super) fn walk(index: &Index, layers: u32, bounds: &Aabb, visitor: &mut impl Visitor) {
    let bounds = &just_outside(bounds);
    for root in index.trees.roots(layers).map(|root| &index.nodes[root as usize]) {
        if root.bounds.touches(bounds) {
            descend(index, root, bounds, visitor);
        }
    }
}

/// Takes two levels in one call, which is all that most worlds have.
fn descend(index: &Index, top: &Node, bounds: &Aabb, visitor: &mut impl Visitor) {
    vectorized!(index.vectors, simd => {
        let (mut node, mut open) = (top, bits::ones(0u64));
        loop {
            let touching = touching_children(simd, node, bounds);
            if node.is_bucket() {
                visitor.visit(simd, index, node, touching);
            } else if core::ptr::eq(node, top) {
                open = bits::ones(touching);
            } else {
                for position in bits::ones(touching) {
                    descend(index, &index.nodes[node.child(position) as usize], bounds, visitor);
                }
            }
            let Some(position) = open.next() else { break };
            node = &index.nodes[top.child(position) as usize];
        }
    });
}

#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
fn touching_children<S: Simd>(simd: S, node: &Node, bounds: &Aabb) -> u64 {
    prefetch_near(node.children().as_ptr());
    let mut touching = touching_half(simd, node, bounds, 0);
    if node.len() > 32 {
        prefetch_near(node.children().as_ptr().wrapping_add(32));
        touching |= touching_half(simd, node, bounds, 4) << 32;
    }
    touching & node.all()
}

/// For the 32 children from this octet on.
#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
fn touching_half<S: Simd>(simd: S, node: &Node, bounds: &Aabb, first_octet: usize) -> u64 {
    let mut touching = [f32x8::splat(simd, 0.0); 4];
    for (octet, touching) in (first_octet..).zip(&mut touching) {
        let (mut ends_after, mut starts_after) = (u32x8::splat(simd, u32::MAX), u32x8::splat(simd, 0));
        for axis in 0..3 {
            ends_after &=
                (f32x8::splat(simd, bounds.low[axis]) - floats(simd, &node.high[axis], octet)).to_bits();
            starts_after |=
                (f32x8::splat(simd, bounds.high[axis]) - floats(simd, &node.low[axis], octet)).to_bits();
        }
        *touching = (ends_after & !starts_after).bitcast();
    }
    signs_of_four(simd, touching)
}
