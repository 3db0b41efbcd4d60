//! The objects of a bucket that are too near a limit for its proof to cover, copied side by side.
//! While the proof holds, only these are tested.

use alloc::vec::Vec;

use super::bucket::{Scene, Sighting};
use super::kernels::{self, Range};
use super::limits::DISTANCE;
use crate::bits;
use crate::index::{Block, Node};
use crate::memory::{Allocation, HeapSize, TryGrow};
use crate::simd::*;

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Octet {
    /// By x, y, z and radius, and lane.
    spheres: [[f32; 8]; 4],
    ids: [u32; 8],
    /// The child's position times 64, plus the lane.
    places: [u16; 8],
    /// The limits that any of the eight is near.
    limits: u64,
    /// The lanes that the latest test kept.
    visible: u8,
}

#[derive(Default)]
pub(super) struct Watch {
    octets: Vec<Octet>,
    len: usize,
    has_boxes: bool,
    magnitude: f32,
}

impl Watch {
    pub fn reserve(&mut self, objects: usize) -> Allocation {
        self.octets.try_extend_to(objects.div_ceil(8), Octet::default)
    }

    pub fn capacity(&self) -> usize {
        self.octets.len() * 8
    }

    pub fn clear(&mut self) {
        for octet in &mut self.octets[..self.len.div_ceil(8)] {
            (octet.limits, octet.visible) = (0, 0);
        }
        (self.len, self.has_boxes, self.magnitude) = (0, false, 0.0);
    }

    /// Adds some lanes of one of a bucket's voxels, which are near `limits`.
    #[inline(always)]
    pub fn add(&mut self, scene: &Scene, bucket: &Node, child: usize, lanes: u64, limits: u64) {
        let voxel = &scene.index.voxels[bucket.child(child) as usize];
        self.has_boxes |= voxel.boxes & lanes != 0;
        self.magnitude = crate::math::max(self.magnitude, bucket.magnitude[child]);
        let blocks: [&Block; 4] = voxel.blocks.map(|block| &scene.index.blocks[block]);
        let (octets, mut len) = (&mut self.octets[..], self.len);
        for lane in bits::ones(lanes) {
            let (block, octet, at) = (blocks[lane / 16], &mut octets[len / 8], len % 8);
            [octet.spheres[0][at], octet.spheres[1][at], octet.spheres[2][at]] = block.center(lane);
            octet.spheres[3][at] = block.radius(lane);
            octet.ids[at] = block.id(lane).0;
            octet.places[at] = (child * 64 + lane) as u16;
            octet.limits |= limits;
            len += 1;
        }
        self.len = len;
    }

    /// Tests the objects, and lists the visible ones after the sighting's proven ones.
    #[inline(always)]
    pub fn test<S: Simd>(&mut self, simd: S, scene: &Scene, bucket: &Node, sighting: &mut Sighting) {
        let (limits, layer) = (scene.limits, bucket.tree.layer());
        let range = Range::new(&limits.focus, limits.reach[layer]);
        let doubt = kernels::doubt(limits.rounding(DISTANCE), self.magnitude);
        let (mut len, mut left) = (sighting.proven, self.len);
        for octet in &mut self.octets[..self.len.div_ceil(8)] {
            let [x, y, z, radius] = octet.spheres;
            let at = Spheres {
                x: f32x8::load_array(simd, x),
                y: f32x8::load_array(simd, y),
                z: f32x8::load_array(simd, z),
                radius: f32x8::load_array(simd, radius),
            };
            let depth = kernels::least_depth(simd, limits, octet.limits, &range, &at);
            let kept = kernels::sort_lanes(depth, at.radius, self.has_boxes, doubt);
            let in_use = if left >= 8 { 0xff } else { (1 << left) - 1 };
            left = left.wrapping_sub(8);
            let mut visible = kept.sure & in_use;
            let unsure = kept.maybe & !kept.sure & in_use;
            if unsure != 0 {
                visible |= octet.test_exactly(scene, bucket, unsure);
            }
            for lane in bits::ones(visible as u8 ^ octet.visible) {
                let place = usize::from(octet.places[lane % 8]);
                sighting.lanes[place / 64 % 64] ^= 1 << (place % 64);
                sighting.changed |= 1 << (place / 64 % 64);
            }
            octet.visible = visible as u8;
            len = append(simd, &mut sighting.ids, len, octet.ids, visible as u8);
        }
        sighting.len = len;
    }
}

impl Octet {
    #[inline(never)]
    fn test_exactly(&self, scene: &Scene, bucket: &Node, lanes: u64) -> u64 {
        let is_visible = |lane: usize| {
            let place = usize::from(self.places[lane]);
            scene.keeps(bucket, place / 64, place % 64, self.limits)
        };
        bits::ones(lanes).fold(0, |visible, lane| visible | u64::from(is_visible(lane)) << lane)
    }
}

impl HeapSize for Watch {
    fn heap_size(&self) -> usize {
        self.octets.heap_size()
    }
}
