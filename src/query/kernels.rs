//! The vector tests that queries share, and the walk down to the voxels that touch some bounds.

use glam::{Vec3, Vec3A};

use crate::base::bits;
use crate::base::simd::*;
use crate::geometry::{Aabb, EXACT_ERROR, KERNEL_ERROR, Sphere};
use crate::index::{Index, Node, VOXEL_LANES};

/// Squares below this may have underflowed.
const SMALLEST_SQUARE: f32 = 1e-36;

/// The groups of `size` that cover `len` lanes. Their number is hidden from the compiler, which would
/// otherwise unroll each kernel eight times for no gain in speed.
#[inline(always)]
pub(super) fn groups(len: usize, size: usize) -> impl DoubleEndedIterator<Item = usize> {
    (0..core::hint::black_box(len.div_ceil(size))).map(move |group| group % (VOXEL_LANES / size))
}

/// The least by which any lane's verdict was beyond rounding.
pub(super) struct Margin<S: Simd>(f32x8<S>);

impl<S: Simd> Margin<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self(f32x8::splat(simd, f32::INFINITY))
    }

    /// Takes what `measure_spheres` gives. Squared gaps must be finite.
    #[inline(always)]
    pub fn add(&mut self, squared_gap: f32x8<S>, excess: f32x8<S>) {
        self.0 = self.0.min(squared_gap.mul_add(-KERNEL_ERROR, excess.abs()));
    }

    /// Whether no lane was too close to call.
    #[inline(always)]
    pub fn is_clear(&self) -> bool {
        self.0.simd_gt(SMALLEST_SQUARE).all_true()
    }
}

/// The squared gaps from a sphere's centre to eight others, and those less the squared sums of the radii.
#[inline(always)]
pub(super) fn measure_spheres<S: Simd>(
    center: [f32; 3],
    radius: f32,
    at: &Spheres<S>,
) -> (f32x8<S>, f32x8<S>) {
    let (squared_gap, reach) = (squared_length(offsets(center, at)), at.radius + radius);
    (squared_gap, (-reach).mul_add(reach, squared_gap))
}

/// The lanes of a voxel whose bounding spheres are within reach, unless any was too close to call.
pub(super) struct Matches<S: Simd> {
    lanes: u64,
    margin: Margin<S>,
}

impl<S: Simd> Matches<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self { lanes: 0, margin: Margin::new(simd) }
    }

    /// Adds eight lanes below those so far.
    #[inline(always)]
    pub fn add_spheres(&mut self, center: [f32; 3], radius: f32, at: &Spheres<S>) {
        let (squared_gap, excess) = measure_spheres(center, radius, at);
        self.margin.add(squared_gap, excess);
        self.lanes = self.lanes << 8 | excess.simd_lt(0.0).to_bitmask();
    }

    #[inline(always)]
    pub fn lanes(&self) -> Option<u64> {
        self.margin.is_clear().then_some(self.lanes)
    }
}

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
#[inline(always)]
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

#[inline(always)]
pub(super) fn walk(index: &Index, layers: u32, bounds: &Aabb, visitor: &mut impl Visitor) {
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

#[inline(always)]
fn touching_children<S: Simd>(simd: S, node: &Node, bounds: &Aabb) -> u64 {
    prefetch(node.children().as_ptr());
    let mut touching = touching_half(simd, node, bounds, 0);
    if node.len() > 32 {
        prefetch(node.children().as_ptr().wrapping_add(32));
        touching |= touching_half(simd, node, bounds, 4) << 32;
    }
    touching & node.all()
}

/// For the 32 children from this octet on.
#[inline(always)]
fn touching_half<S: Simd>(simd: S, node: &Node, bounds: &Aabb, first_octet: usize) -> u64 {
    let (yes, no) = (f32x8::splat(simd, -0.0), f32x8::splat(simd, 0.0));
    let mut touching = [no; 4];
    for (octet, touching) in (first_octet..).zip(&mut touching) {
        let mut all = mask32x8::splat(simd, true);
        for axis in 0..3 {
            all &= floats(simd, &node.low[axis], octet).simd_le(bounds.high[axis])
                & floats(simd, &node.high[axis], octet).simd_ge(bounds.low[axis]);
        }
        *touching = all.select(yes, no);
    }
    signs_of_four(simd, touching)
}
