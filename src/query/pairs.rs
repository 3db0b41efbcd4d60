//! All pairs of objects whose bounding spheres are within a distance, or whose shapes touch.
//!
//! Each voxel looks up the voxels near it. Of two that are near, the objects of the larger that reach the
//! smaller's bounds are each tested against all of the smaller's, eight at a time.

use glam::Vec3A;

use super::kernels;
use super::kernels::{SMALLEST_SQUARE, Visitor, gaps, may_be_within, offsets, squared_length};
use super::results::Results;
use super::touching::{Contact, Side, Touching};
use crate::api::{Pair, Result, check};
use crate::base::bits;
use crate::base::simd::*;
use crate::geometry::{Aabb, KERNEL_ERROR, Sphere};
use crate::index::{Index, Node, VOXEL_LANES};

pub(crate) fn pairs(index: &Index, layers: [u32; 2], distance: f32, found: &mut Results<Pair>) -> Result {
    check::finite("distance", &[distance])?;
    check::not_negative("distance", distance)?;
    pair_all(index, layers, distance, None, found);
    Ok(())
}

pub(crate) fn overlaps(index: &Index, layers: [u32; 2], contact: Contact, found: &mut Results<Pair>) {
    let mut touching = Touching::new(contact);
    let mut pair_voxels = |small: &Side, large: &Side, found: &mut Results<Pair>| {
        touching.pair_voxels(index, small, large, found)
    };
    pair_all(index, layers, 0.0, Some((contact, &mut pair_voxels)), found);
}

/// Stands in for the test of bounding spheres. It is behind a pointer, so that only its callers link it.
type ByShapes<'a> = (Contact, &'a mut dyn FnMut(&Side, &Side, &mut Results<Pair>));

#[inline(never)]
fn pair_all<'a>(
    index: &'a Index,
    layers: [u32; 2],
    distance: f32,
    by_shapes: Option<ByShapes<'a>>,
    found: &'a mut Results<Pair>,
) {
    // Each voxel of the outer mask costs a look-up, so that is the mask with fewer objects.
    let is_swapped = index.count(layers[1]) < index.count(layers[0]);
    let [outer, inner] = if is_swapped { [layers[1], layers[0]] } else { layers };
    let mut pairing = Pairing { index, outer, inner, is_swapped, distance, by_shapes, found };
    index.trees.roots(outer).for_each(|root| pairing.pair_all_under(&index.nodes[root as usize]));
}

struct Pairing<'a, 'b> {
    index: &'a Index,
    outer: u32,
    inner: u32,
    /// Whether the outer mask is the caller's second.
    is_swapped: bool,
    distance: f32,
    by_shapes: Option<ByShapes<'a>>,
    found: &'a mut Results<'b, Pair>,
}

/// Pairs one voxel of the outer mask with those around it.
struct Neighbours<'a, 'b, 'c> {
    pairing: &'a mut Pairing<'b, 'c>,
    own: Side,
    /// Whether it is in the inner mask too.
    is_inner: bool,
}

impl Visitor for Neighbours<'_, '_, '_> {
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn visit<S: Simd>(&mut self, simd: S, _: &Index, bucket: &Node, voxels: u64) {
        let own = &self.own;
        // If the other voxel will find this one too, the lower number does the work.
        let is_mutual = self.is_inner && bits::has(self.pairing.outer.into(), bucket.tree.layer());
        for position in bits::ones(voxels) {
            if !is_mutual || own.voxel <= bucket.child(position) as usize {
                let other = Side::new(bucket, position, !own.is_first);
                let is_smaller = own.bounds.size().element_sum() < other.bounds.size().element_sum();
                let (small, large) = if is_smaller { (own, &other) } else { (&other, own) };
                match &mut self.pairing.by_shapes {
                    None => self.pairing.pair_voxels(simd, small, large),
                    Some((_, pair_voxels)) => pair_voxels(small, large, self.pairing.found),
                }
            }
        }
    }
}

impl Pairing<'_, '_> {
    fn pair_all_under(&mut self, node: &Node) {
        for (position, &child) in node.children().iter().enumerate() {
            if node.is_bucket() {
                let own = Side::new(node, position, !self.is_swapped);
                let is_inner = bits::has(self.inner.into(), node.tree.layer());
                let pad = self.by_shapes.as_ref().map_or(Vec3A::ZERO, |(contact, _)| contact.pad());
                let (index, layers, around) =
                    (self.index, self.inner, self.surroundings(&own.bounds).padded(pad));
                kernels::walk(index, layers, &around, &mut Neighbours { pairing: self, own, is_inner });
            } else {
                self.pair_all_under(&self.index.nodes[child as usize]);
            }
        }
    }

    /// Bounds that hold all that is within the distance of these, in spite of rounding.
    fn surroundings(&self, bounds: &Aabb) -> Aabb {
        bounds.padded(Vec3A::splat(self.distance + (self.distance + bounds.magnitude()) * KERNEL_ERROR))
    }

    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn pair_voxels<S: Simd>(&mut self, simd: S, small: &Side, large: &Side) {
        let index = self.index;
        let (hosts, guests) = (&index.voxels[small.voxel], &index.voxels[large.voxel]);
        let is_same = small.voxel == large.voxel;
        let mut near = guests.all();
        if !is_same {
            let (around, mut reaching) = (self.surroundings(&small.bounds), 0);
            for octet in groups(guests.len(), 8) {
                let at = index.blocks.at(guests.block_of(8 * octet)).spheres(simd, octet % 2);
                reaching |=
                    may_be_within(squared_length(gaps(&around, &at)), at.radius).to_bitmask() << (8 * octet);
            }
            near &= reaching;
        }
        if near == 0 {
            return;
        }
        let blocks = hosts.blocks.map(|block| index.blocks.at(block));
        // Guests with partners are noted without a branch, which would be mispredicted half the time.
        let (mut partners, mut paired) = ([0; VOXEL_LANES], 0);
        for lane in bits::ones(near) {
            let object = index.blocks.at(guests.block_of(lane)).lane(lane);
            let guest = Sphere::new(object.center(), object.radius());
            let count = if is_same { lane } else { hosts.len() };
            let mut matches = Matches::new(simd);
            for block in groups(count, 16).rev().map(|position| blocks[position]) {
                matches.add_spheres(guest.center, guest.radius + self.distance, &block.spheres(simd, 1));
                matches.add_spheres(guest.center, guest.radius + self.distance, &block.spheres(simd, 0));
            }
            let lanes = matches.lanes().unwrap_or_else(|| self.exact_partners(guest, small.voxel, count));
            partners[lane] = lanes & bits::first(count);
            paired |= u64::from(partners[lane] != 0) << lane;
        }
        // Each round takes one partner of every guest that has any left, for the same reason.
        while paired != 0 && self.found.room() > 0 {
            for lane in bits::ones(paired) {
                let partner = partners[lane].trailing_zeros() as usize % VOXEL_LANES;
                partners[lane] &= partners[lane] - 1;
                paired ^= u64::from(partners[lane] == 0) << lane;
                let (guest, host) = (
                    index.blocks.at(guests.block_of(lane)).lane(lane).id(),
                    blocks[partner / 16].lane(partner).id(),
                );
                let (first, second) = if large.is_first { (guest, host) } else { (host, guest) };
                self.found.push(Pair { first, second });
            }
        }
        bits::ones(paired).for_each(|lane| self.found.count_more(partners[lane].count_ones() as usize));
    }

    /// Those of a voxel's first `count` lanes that pass the exact test.
    #[inline(never)]
    fn exact_partners(&self, guest: Sphere, voxel: usize, count: usize) -> u64 {
        (0..count).fold(0, |partners, lane| {
            let object = self.index.lane(self.index.at(voxel, lane));
            let host = Sphere::new(object.center(), object.radius());
            partners | u64::from(kernels::are_within(guest, host, self.distance)) << lane
        })
    }
}

/// The groups of `size` that cover `len` lanes. Their number is hidden from the compiler, which would
/// otherwise unroll each kernel eight times for no gain in speed.
#[inline(always)]
fn groups(len: usize, size: usize) -> impl DoubleEndedIterator<Item = usize> {
    (0..core::hint::black_box(len.div_ceil(size))).map(move |group| group % (VOXEL_LANES / size))
}

/// The lanes of a voxel whose bounding spheres are within reach, unless any was too close to call.
struct Matches<S: Simd> {
    lanes: u64,
    /// The least by which any lane's verdict was beyond rounding.
    margin: f32x8<S>,
}

impl<S: Simd> Matches<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self { lanes: 0, margin: f32x8::splat(simd, f32::INFINITY) }
    }

    /// Adds eight lanes below those so far.
    #[inline(always)]
    fn add_spheres(&mut self, center: [f32; 3], radius: f32, at: &Spheres<S>) {
        let (squared_gap, reach) = (squared_length(offsets(center, at)), at.radius + radius);
        let excess = (-reach).mul_add(reach, squared_gap);
        self.margin = self.margin.min(squared_gap.mul_add(-KERNEL_ERROR, excess.abs()));
        self.lanes = self.lanes << 8 | excess.simd_lt(0.0).to_bitmask();
    }

    #[inline(always)]
    fn lanes(&self) -> Option<u64> {
        self.margin.simd_gt(SMALLEST_SQUARE).all_true().then_some(self.lanes)
    }
}
