//! The objects of a bucket that are too near a limit for its proof to cover, copied side by side.
//! While the proof holds, only these are tested.

use alloc::vec::Vec;

use glam::Vec2;
use smallvec::SmallVec;

use super::bucket::{Lanes, Scene, Sighting};
use super::kernels::{self, Gauge, Kept, Range};
use super::limits::DISTANCE;
use crate::bits;
use crate::index::{Block, Node};
use crate::memory::{Allocation, HeapSize, TryGrow};
use crate::simd::*;

/// The last run takes all that is left.
const MOST_RUNS: usize = 12;

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Octet {
    /// By x, y, z and radius, and lane. A lane that is not in use has a radius of minus infinity.
    spheres: [[f32; 8]; 4],
    ids: [u32; 8],
    /// The child's position times 64, plus the lane.
    places: [u16; 8],
    /// The lanes that the latest test kept.
    visible: u32,
}

/// Octets whose objects are near the same limits.
#[derive(Clone, Copy)]
struct Run {
    limits: u64,
    end: u32,
    has_boxes: bool,
}

#[derive(Default)]
pub(super) struct Watch {
    octets: Vec<Octet>,
    runs: SmallVec<[Run; MOST_RUNS]>,
    magnitude: f32,
}

impl Watch {
    pub fn reserve(&mut self, objects: usize) -> Allocation {
        self.octets.try_extend_to(objects.div_ceil(8), Octet::default)
    }

    pub fn clear(&mut self) {
        self.runs.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    /// Takes the unsure lanes of some of a bucket's voxels, and returns false if they do not fit.
    #[inline(always)]
    pub fn fill(&mut self, scene: &Scene, bucket: &Node, lanes: &Lanes, children: u64) -> bool {
        self.runs.clear();
        self.magnitude = 0.0;
        let mut left =
            bits::ones(children).fold(0, |left, child| left | u64::from(lanes.unsure(child) != 0) << child);
        let (octets, mut len) = (&mut self.octets[..], 0);
        while left != 0 {
            let (near, is_last) =
                (lanes.near[left.trailing_zeros() as usize % 64], self.runs.len() == MOST_RUNS - 1);
            let alike = bits::ones(left)
                .fold(0, |alike, child| alike | u64::from(lanes.near[child] == near) << child);
            let taken = if is_last { left } else { alike };
            left &= !taken;
            let (mut run, first) = (Run { limits: 0, end: 0, has_boxes: false }, len / 8);
            for child in bits::ones(taken) {
                let (voxel, unsure) =
                    (&scene.index.voxels[bucket.child(child) as usize], lanes.unsure(child));
                run.limits |= lanes.near[child];
                run.has_boxes |= voxel.boxes & unsure != 0;
                self.magnitude = crate::math::max(self.magnitude, bucket.magnitude[child]);
                let blocks = &scene.index.blocks;
                let [a, b, c, d] = voxel.blocks;
                let blocks: [&Block; 4] = [&blocks[a], &blocks[b], &blocks[c], &blocks[d]];
                for lane in bits::ones(unsure) {
                    let Some(octet) = octets.get_mut(len / 8) else { return false };
                    let (block, at) = (blocks[lane / 16], len % 8);
                    [octet.spheres[0][at], octet.spheres[1][at], octet.spheres[2][at]] = block.center(lane);
                    octet.spheres[3][at] = block.radius(lane);
                    octet.ids[at] = block.id(lane).0;
                    octet.places[at] = (child * 64 + lane) as u16;
                    len += 1;
                }
            }
            while !len.is_multiple_of(8) {
                octets[len / 8].spheres[3][len % 8] = f32::NEG_INFINITY;
                len += 1;
            }
            octets[first..len / 8].iter_mut().for_each(|octet| octet.visible = 0);
            self.runs.push(Run { end: (len / 8) as u32, ..run });
        }
        true
    }

    /// Tests the objects, and lists the visible ones after the sighting's proven ones.
    #[inline(always)]
    pub fn test<S: Simd>(&mut self, simd: S, scene: &Scene, bucket: &Node, sighting: &mut Sighting) {
        let limits = scene.limits;
        let doubt = kernels::doubt(Vec2::splat(limits.rounding(DISTANCE)), self.magnitude);
        let Sighting { lanes, changed, ids, .. } = sighting;
        let (ids, mut len, mut start) = (&mut ids[..], sighting.proven, 0);
        for run in &self.runs {
            let octets = &mut self.octets[core::mem::replace(&mut start, run.end as usize)..run.end as usize];
            let mut notes = Notes { scene, bucket, limits: run.limits, lanes, changed };
            match limits.rounded_planes.get(run.limits.trailing_zeros() as usize) {
                Some(&plane) if run.limits.is_power_of_two() && !run.has_boxes => {
                    for octet in octets {
                        let at = octet.spheres(simd);
                        let kept =
                            kernels::sort_lanes(plane.depth(at.x, at.y, at.z), at.radius, false, doubt);
                        len = append(simd, ids, len, octet.ids, notes.take(octet, kept));
                    }
                }
                _ => {
                    let range = Range::new(&limits.focus, limits.reach[bucket.tree.layer()]);
                    for octet in octets {
                        let at = octet.spheres(simd);
                        let depth = kernels::least_depth(simd, limits, run.limits, &range, &at);
                        let kept = kernels::sort_lanes(depth, at.radius, run.has_boxes, doubt);
                        let kept = Kept { sure: kept.sure & kept.maybe, ..kept };
                        len = append(simd, ids, len, octet.ids, notes.take(octet, kept));
                    }
                }
            }
        }
        sighting.len = len;
    }
}

impl Octet {
    #[inline(always)]
    fn spheres<S: Simd>(&self, simd: S) -> Spheres<S> {
        let columns = self.spheres.as_flattened();
        let [x, y, z] = [floats(simd, columns, 0), floats(simd, columns, 1), floats(simd, columns, 2)];
        Spheres { x, y, z, radius: floats(simd, columns, 3) }
    }
}

/// Where changes in what is visible go.
struct Notes<'a> {
    scene: &'a Scene<'a>,
    bucket: &'a Node,
    limits: u64,
    lanes: &'a mut [u64; 64],
    changed: &'a mut u64,
}

impl Notes<'_> {
    /// Returns the visible lanes.
    #[inline(always)]
    fn take(&mut self, octet: &mut Octet, kept: Kept) -> u8 {
        let mut visible = kept.sure;
        if kept.maybe != kept.sure {
            visible |= self.test_exactly(octet, kept.maybe & !kept.sure);
        }
        if visible != u64::from(octet.visible) {
            for lane in bits::ones(visible ^ u64::from(octet.visible)) {
                let place = usize::from(octet.places[lane % 8]);
                self.lanes[place / 64 % 64] ^= 1 << (place % 64);
                *self.changed |= 1 << (place / 64 % 64);
            }
            octet.visible = visible as u32;
        }
        visible as u8
    }

    #[cold]
    #[inline(never)]
    fn test_exactly(&self, octet: &Octet, lanes: u64) -> u64 {
        let is_visible = |place: usize| self.scene.keeps(self.bucket, place / 64, place % 64, self.limits);
        bits::ones(lanes)
            .fold(0, |visible, lane| visible | u64::from(is_visible(octet.places[lane].into())) << lane)
    }
}

impl HeapSize for Watch {
    fn heap_size(&self) -> usize {
        self.octets.heap_size()
    }
}
