//! Measures eight objects, or eight regions, against a cull test at once.
//!
//! A kernel never decides a close call. It sorts lanes into those that are *sure* to be kept, those that
//! *maybe* are, and the rest. The range of doubt between them covers its rounding and any proof's margin.

use core::hint::select_unpredictable;

use glam::{Vec2, Vec3};

use super::cull_tests::{ALL_PLANES, ALL_VOLUMES, CullTests, DISTANCE, SIZE, ZONES};
use super::focus::{Focus, squared_distance};
use crate::base::bits;
use crate::base::simd::*;
use crate::geometry::{Cuboid, KERNEL_ERROR};
use crate::index::{FANOUT, Index, Node, SearchBlock, Voxel};

/// How far the range of doubt reaches above (x) and below (y) zero, for things of this magnitude.
#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
pub(super) fn doubt(margins: Vec2, magnitude: f32) -> Vec2 {
    margins * (1.0 + KERNEL_ERROR) + magnitude * KERNEL_ERROR
}

/// Gives how far points are inside a cull test.
pub(super) trait SignedDistance {
    fn depth<S: Simd>(&self, x: f32x8<S>, y: f32x8<S>, z: f32x8<S>) -> f32x8<S>;

    #[inline(always)]
    fn clearance<S: Simd>(&self, at: &Spheres<S>) -> f32x8<S> {
        self.depth(at.x, at.y, at.z) + at.radius
    }
}

impl SignedDistance for [f32; 4] {
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn depth<S: Simd>(&self, x: f32x8<S>, y: f32x8<S>, z: f32x8<S>) -> f32x8<S> {
        x.mul_add(self[0], y.mul_add(self[1], z.mul_add(self[2], self[3])))
    }

    #[inline(always)]
    fn clearance<S: Simd>(&self, at: &Spheres<S>) -> f32x8<S> {
        at.x.mul_add(self[0], at.y.mul_add(self[1], at.z.mul_add(self[2], at.radius + self[3])))
    }
}

pub(super) struct Range {
    point: Vec3,
    axis: Vec3,
    reach: f32,
}

impl Range {
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn new(focus: &Focus, reach: f32) -> Self {
        Self { point: focus.point.as_vec3(), axis: focus.axis.as_vec3(), reach }
    }
}

impl SignedDistance for Range {
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn depth<S: Simd>(&self, x: f32x8<S>, y: f32x8<S>, z: f32x8<S>) -> f32x8<S> {
        -squared_distance(self.point, self.axis, x, y, z).sqrt() + self.reach
    }
}

/// An oriented box.
pub(super) struct Solid {
    center: Vec3,
    axes: [Vec3; 3],
    half: Vec3,
}

impl Solid {
    pub fn new(solid: &Cuboid) -> Self {
        let axes = [0, 1, 2].map(|axis| solid.axes.col(axis).as_vec3());
        Self { center: solid.center.as_vec3(), axes, half: solid.half.as_vec3() }
    }
}

impl SignedDistance for Solid {
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn depth<S: Simd>(&self, x: f32x8<S>, y: f32x8<S>, z: f32x8<S>) -> f32x8<S> {
        let (x, y, z) = (x - self.center.x, y - self.center.y, z - self.center.z);
        let zero = f32x8::splat(x.simd, 0.0);
        let (mut squared_gap, mut worst) = (zero, f32x8::splat(x.simd, f32::NEG_INFINITY));
        for (axis, half) in self.axes.into_iter().zip(self.half.to_array()) {
            let past = x.mul_add(axis.x, y.mul_add(axis.y, z * axis.z)).abs() - half;
            let gap = past.max(zero);
            (squared_gap, worst) = (gap.mul_add(gap, squared_gap), worst.max(past));
        }
        -(squared_gap.sqrt() + worst.min(zero))
    }
}

/// Sets of lanes or of children. `maybe` includes `sure`.
#[derive(Clone, Copy, Default)]
pub(super) struct Kept {
    pub sure: u64,
    pub maybe: u64,
}

impl Kept {
    /// Adds eight of a node's children, given the least and the greatest depth in each one's bounds.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn add_octet<S: Simd>(
        &mut self,
        node: &Node,
        octet: usize,
        least: f32x8<S>,
        most: f32x8<S>,
        margins: Vec2,
    ) {
        let magnitude = floats(least.simd, &node.magnitude, octet);
        self.sure |= least.simd_gt(magnitude.mul_add(KERNEL_ERROR, margins.x)).to_bitmask() << (8 * octet);
        self.maybe |= most.simd_ge(magnitude.mul_add(-KERNEL_ERROR, -margins.y)).to_bitmask() << (8 * octet);
    }
}

/// Sorts eight objects by the depth of their centres. A box may fall short of its bounding sphere, so
/// where there may be boxes only the centre can make an object sure.
#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
pub(super) fn sort_lanes<S: Simd>(depth: f32x8<S>, radius: f32x8<S>, has_boxes: bool, doubt: Vec2) -> Kept {
    let clearance = depth + radius;
    let least = if has_boxes { depth } else { clearance };
    Kept { sure: least.simd_gt(doubt.x).to_bitmask(), maybe: clearance.simd_ge(-doubt.y).to_bitmask() }
}

/// One of the eight octets of a voxel's blocks.
#[inline(always)]
pub(super) fn spheres<S: Simd>(simd: S, blocks: &[&SearchBlock; 4], octet: usize) -> Spheres<S> {
    blocks[octet / 2].octets[octet % 2].load(simd)
}

/// Lanes past the voxel's last get any answer.
#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
pub(super) fn measure_voxel<S: Simd>(
    simd: S,
    index: &Index,
    voxel: &Voxel,
    field: &impl SignedDistance,
    doubt: Vec2,
) -> Kept {
    let mut kept = Kept::default();
    for (position, &block) in voxel.used_blocks().iter().enumerate() {
        let block = index.blocks.at(block);
        let (low, high) = (block.spheres(simd, 0), block.spheres(simd, 1));
        let low = sort_lanes(field.depth(low.x, low.y, low.z), low.radius, voxel.boxes != 0, doubt);
        let high = sort_lanes(field.depth(high.x, high.y, high.z), high.radius, voxel.boxes != 0, doubt);
        kept.sure |= (low.sure | high.sure << 8) << (16 * position);
        kept.maybe |= (low.maybe | high.maybe << 8) << (16 * position);
    }
    kept
}

/// Sorts a node's children under one cull test. Children that are not in `wanted` get any answer.
#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
pub(super) fn measure_children<S: Simd>(
    simd: S,
    (index, node): (&Index, &Node),
    wanted: u64,
    tests: &CullTests,
    test: usize,
    margins: Vec2,
) -> Kept {
    let mut kept = Kept::default();
    let margins = doubt(margins + tests.rounding(test), 0.0);
    match test {
        ZONES => return Kept { sure: 0, maybe: u64::MAX },
        SIZE => return Kept { sure: 0, maybe: may_be_large_enough(index, node, wanted, tests, margins.y) },
        DISTANCE => {
            let range = Range::new(&tests.gauge.focus, tests.reach[node.tree.layer()]);
            for octet in wanted.trailing_zeros() as usize / 8..(71 - wanted.leading_zeros() as usize) / 8 {
                let (low, high) =
                    (corner(simd, node.low.each_ref(), octet), corner(simd, node.high.each_ref(), octet));
                let (x, y, z) = (high[0] - low[0], high[1] - low[1], high[2] - low[2]);
                let radius = x.mul_add(x, y.mul_add(y, z * z)).sqrt() * 0.5;
                let depth =
                    range.depth(x.mul_add(0.5, low[0]), y.mul_add(0.5, low[1]), z.mul_add(0.5, low[2]));
                kept.add_octet(node, octet, depth - radius, depth + radius, margins);
            }
        }
        _ => {
            for plane in tests.planes_of(test) {
                for half in (0..2).filter(|half| (wanted >> (32 * half)) as u32 != 0) {
                    let Kept { sure, maybe } = measure_half(simd, node, half, plane, margins);
                    kept = Kept {
                        sure: kept.sure | sure << (32 * half),
                        maybe: kept.maybe | maybe << (32 * half),
                    };
                }
            }
        }
    }
    kept
}

/// The children of a node that none of some planes hides by more than `doubt`.
#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
pub(super) fn touching_children<S: Simd>(
    simd: S,
    node: &Node,
    tests: &CullTests,
    planes: u64,
    doubt: f32,
) -> u64 {
    let (mut hidden, has_many) = ([f32x8::splat(simd, 0.0); 8], node.len() > 32);
    for plane in bits::ones(planes).map(|test| &tests.rounded_planes[test]) {
        let (deep, plane) =
            (corners_under(node, plane, true), [plane[0], plane[1], plane[2], plane[3] + doubt]);
        for (octet, hidden) in hidden.iter_mut().enumerate() {
            if octet < 4 || has_many {
                let [x, y, z] = corner(simd, deep, octet);
                *hidden = (hidden.to_bits() | plane.depth(x, y, z).to_bits()).bitcast();
            }
        }
    }
    node.all() & !signs(simd, hidden)
}

/// By axis, the side of the children's bounds that is deepest under a plane, or else shallowest.
#[inline(always)]
fn corners_under<'a>(node: &'a Node, plane: &[f32; 4], is_deep: bool) -> [&'a [f32; FANOUT]; 3] {
    [0, 1, 2].map(|axis| {
        select_unpredictable(plane[axis].is_sign_positive() == is_deep, &node.high[axis], &node.low[axis])
    })
}

/// Sorts 32 of a node's children under a plane, by the signs of their corners' depths beyond the range of doubt.
#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
fn measure_half<S: Simd>(simd: S, node: &Node, half: usize, plane: &[f32; 4], margins: Vec2) -> Kept {
    let (shallow, deep) = (corners_under(node, plane, false), corners_under(node, plane, true));
    let [mut least, mut most] = [[f32x8::splat(simd, 0.0); 4]; 2];
    for turn in 0..4 {
        let octet = 4 * half + turn;
        let magnitude = floats(simd, &node.magnitude, octet);
        let ([x, y, z], [u, v, w]) = (corner(simd, shallow, octet), corner(simd, deep, octet));
        let (lower, upper) = (
            magnitude.mul_add(-KERNEL_ERROR, plane[3] - margins.x),
            magnitude.mul_add(KERNEL_ERROR, plane[3] + margins.y),
        );
        least[turn] = x.mul_add(plane[0], y.mul_add(plane[1], z.mul_add(plane[2], lower)));
        most[turn] = u.mul_add(plane[0], v.mul_add(plane[1], w.mul_add(plane[2], upper)));
    }
    Kept {
        sure: signs_of_four(simd, least) ^ bits::first(32),
        maybe: signs_of_four(simd, most) ^ bits::first(32),
    }
}

/// Those of the `wanted` children whose largest object could pass the size test, with `margin` to spare.
#[inline(never)]
pub(super) fn may_be_large_enough(
    index: &Index,
    node: &Node,
    wanted: u64,
    tests: &CullTests,
    margin: f32,
) -> u64 {
    let limit = tests.size.for_layer(node.tree.layer()).rounded();
    bits::ones(wanted).fold(0, |kept, child| {
        let (centers, radius) = match node.is_bucket() {
            true => index.centers_and_largest_radius(node.child(child) as usize),
            false => (node.child_bounds(child), node.largest_radius),
        };
        let doubt = node.magnitude[child] * KERNEL_ERROR + margin;
        kept | u64::from(limit.may_keep(&centers, radius, doubt)) << child
    })
}

/// Sorts a voxel's lanes under the size test, given those that the view saw in the last step.
#[inline(never)]
pub(super) fn measure_sizes(index: &Index, voxel: &Voxel, seen: u64, tests: &CullTests, doubt: Vec2) -> Kept {
    let blocks = voxel.blocks_in(index.blocks.as_ref());
    vectorized!(index.vectors, simd => {
        let (mut least, mut most) = ([f32x8::splat(simd, 0.0); 8], [f32x8::splat(simd, 0.0); 8]);
        for (octet, seen) in seen.to_le_bytes().into_iter().enumerate() {
            let at = blocks[octet / 2].spheres(simd, octet % 2);
            let clearance = tests.size.clearance(voxel.tree.layer(), &at, seen);
            (least[octet], most[octet]) = (clearance - doubt.x, clearance + doubt.y);
        }
        Kept { sure: !signs(simd, least), maybe: !signs(simd, most) }
    })
}

#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
fn corner<S: Simd>(simd: S, [x, y, z]: [&[f32; 64]; 3], octet: usize) -> [f32x8<S>; 3] {
    [floats(simd, x, octet), floats(simd, y, octet), floats(simd, z, octet)]
}

/// The least depth of eight centres under some cull tests, which leaves out the zones and the size.
#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
pub(super) fn least_depth<S: Simd>(
    simd: S,
    tests: &CullTests,
    which: u64,
    range: &Range,
    at: &Spheres<S>,
) -> f32x8<S> {
    let mut least = f32x8::splat(simd, f32::INFINITY);
    for test in bits::ones(which & ALL_PLANES) {
        least = least.min(tests.rounded_planes[test].depth(at.x, at.y, at.z));
    }
    if which >> DISTANCE != 0 {
        if bits::has(which, DISTANCE) {
            least = least.min(range.depth(at.x, at.y, at.z));
        }
        for test in bits::ones(which & ALL_VOLUMES) {
            let mut most = f32x8::splat(simd, f32::NEG_INFINITY);
            for plane in tests.volume(test).rounded() {
                most = most.max(plane.depth(at.x, at.y, at.z));
            }
            least = least.min(most);
        }
    }
    least
}
