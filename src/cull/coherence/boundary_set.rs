//! The objects of a bucket that are too near a cull test for its proof to cover, copied side by side.
//! While the proof holds, only these are tested.

use alloc::vec::Vec;

use arrayvec::ArrayVec;
use glam::Vec2;

use crate::api::Id;
use crate::base::bits;
use crate::base::memory::{Allocation, HeapSize, TryGrow};
use crate::base::simd::*;
use crate::cull::cull_tests::{ALL_PLANES, DISTANCE, SIZE};
use crate::cull::kernels;
use crate::cull::kernels::{Kept, Range, SignedDistance};
use crate::cull::leaf::{Lanes, LeafResult, Scene};
use crate::cull::size_cutoff::sort_clearances;
use crate::geometry::Sphere;
use crate::index::Node;

/// Objects are grouped by the tests that they are near. Past this many groups, the last takes all the rest.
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
    visible: u8,
    /// Those that the test under way keeps.
    kept: u8,
    boxes: u8,
    /// Those that the view saw in the last step. It is only kept up under the size test.
    seen: u8,
}

/// Octets whose objects are near the same cull tests.
#[derive(Clone, Copy)]
struct Run {
    tests: u64,
    end: u32,
    has_boxes: bool,
}

#[derive(Default)]
pub(in crate::cull) struct BoundarySet {
    octets: Vec<Octet>,
    runs: ArrayVec<Run, MOST_RUNS>,
    /// The octets from here on have no flag set.
    used: usize,
    magnitude: f32,
}

impl BoundarySet {
    pub fn reserve(&mut self, objects: usize) -> Allocation {
        self.octets.try_extend_to(objects.div_ceil(8), Octet::default)
    }

    pub fn clear(&mut self) {
        self.runs.clear();
    }

    #[inline(always)]
    pub fn prefetch(&self) {
        self.octets.iter().take(self.used).step_by(8).for_each(|octet| prefetch(octet));
    }

    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    /// Takes the unsure lanes of some of a bucket's voxels, and returns false if they do not fit.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn fill(&mut self, scene: &Scene, bucket: &Node, lanes: &Lanes, children: u64) -> bool {
        self.octets[..self.used]
            .iter_mut()
            .for_each(|octet| (octet.visible, octet.boxes, octet.seen) = (0, 0, 0));
        self.runs.clear();
        (self.magnitude, self.used) = (0.0, self.octets.len());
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
            let mut run = Run { tests: 0, end: 0, has_boxes: false };
            for child in bits::ones(taken) {
                let (voxel, unsure) =
                    (&scene.index.voxels[bucket.child(child) as usize], lanes.unsure(child));
                run.tests |= lanes.near[child];
                run.has_boxes |= voxel.boxes & unsure != 0;
                self.magnitude = crate::base::math::max(self.magnitude, bucket.magnitude[child]);
                let blocks = voxel.blocks_in(scene.index.blocks.as_ref());
                for lane in bits::ones(unsure) {
                    let Some(octet) = octets.get_mut(len / 8) else { return false };
                    let (object, at) = (blocks[lane / 16].lane(lane), len % 8);
                    [octet.spheres[0][at], octet.spheres[1][at], octet.spheres[2][at]] = object.center();
                    octet.spheres[3][at] = object.radius();
                    octet.ids[at] = object.id().0;
                    if voxel.boxes != 0 {
                        octet.boxes |= u8::from(bits::has(voxel.boxes, lane)) << at;
                    }
                    if bits::has(lanes.near[child], SIZE) {
                        octet.seen |=
                            u8::from(bits::has(scene.seen[bucket.child(child) as usize], lane)) << at;
                    }
                    octet.places[at] = (child * 64 + lane) as u16;
                    len += 1;
                }
            }
            while !len.is_multiple_of(8) {
                octets[len / 8].spheres[3][len % 8] = f32::NEG_INFINITY;
                len += 1;
            }
            self.runs.push(Run { end: (len / 8) as u32, ..run });
        }
        self.used = len / 8;
        true
    }

    /// Tests the objects, and lists the visible ones after the leaf result's proven ones.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn test<S: Simd>(&mut self, simd: S, scene: &Scene, bucket: &Node, result: &mut LeafResult) {
        let (tests, layer) = (scene.tests, bucket.tree.layer());
        let doubt =
            kernels::doubt(Vec2::splat(tests.rounding(DISTANCE) + tests.rounding(SIZE)), self.magnitude);
        let LeafResult { lanes, changed, ids, .. } = result;
        let (ids, mut len, mut start) = (&mut ids[..], result.proven, 0);
        for run in &self.runs {
            let octets = &mut self.octets[core::mem::replace(&mut start, run.end as usize)..run.end as usize];
            if run.tests & !ALL_PLANES != 0 || !matches!(run.tests.count_ones(), 1 | 2) || run.has_boxes {
                test_generally(simd, scene, layer, run, doubt, octets);
                continue;
            }
            // The same plane twice, if there is only one.
            let [first, last] = [run.tests.trailing_zeros(), run.tests.ilog2()];
            let [first, last] = [first, last].map(|test| tests.rounded_planes[test as usize]);
            for octet in octets {
                let at = octet.spheres(simd);
                let depth = first.depth(at.x, at.y, at.z).min(last.depth(at.x, at.y, at.z));
                let kept = kernels::sort_lanes(depth, at.radius, false, doubt);
                octet.kept = kept.sure as u8;
                if kept.maybe != kept.sure {
                    octet.kept |= octet.test_lanes(scene, layer, run.tests, kept.maybe & !kept.sure);
                }
            }
        }
        for octets in self.octets[..start].chunks_mut(64) {
            // Collect the changed octets in a mask first, since a branch for each would be mispredicted.
            let mut flipped = 0;
            for (position, octet) in octets.iter().enumerate() {
                flipped |= u64::from(octet.kept != octet.visible) << position;
                len = append(simd, ids, len, octet.ids, octet.kept);
            }
            *changed |= bits::ones(flipped).fold(0, |all, position| all | octets[position].settle(lanes));
        }
        result.len = len;
    }
}

/// Sets each octet's `kept`. Many boxes need the exact test, so those are listed first and fetched ahead.
#[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
fn test_generally<S: Simd>(
    simd: S,
    scene: &Scene,
    layer: usize,
    run: &Run,
    doubt: Vec2,
    octets: &mut [Octet],
) {
    const OCTETS_AT_ONCE: usize = 16;
    let range = Range::new(&scene.tests.gauge.focus, scene.tests.reach[layer]);
    let mut unsure = [0; 8 * OCTETS_AT_ONCE];
    for octets in octets.chunks_mut(OCTETS_AT_ONCE) {
        let (mut count, mut numbers) = (0, u32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]));
        for octet in octets.iter_mut() {
            let at = octet.spheres(simd);
            let depth = kernels::least_depth(simd, scene.tests, run.tests, &range, &at);
            let Kept { mut sure, mut maybe } = kernels::sort_lanes(depth, at.radius, run.has_boxes, doubt);
            if bits::has(run.tests, SIZE) {
                let [is_sure, may_be] =
                    sort_clearances(scene.tests.size.clearance(layer, &at, octet.seen), doubt);
                (sure, maybe) = (sure & is_sure, maybe & may_be);
            }
            octet.kept = (sure & maybe) as u8;
            count = append(simd, &mut unsure, count, numbers.to_array(), (maybe & !sure) as u8);
            numbers += 8;
        }
        let unsure = unsure[..count].iter().map(|&number| (number as usize / 8, number as usize % 8));
        unsure.clone().for_each(|(octet, lane)| scene.index.prefetch_box(Id(octets[octet].ids[lane])));
        for (octet, lane) in unsure {
            octets[octet].kept |= u8::from(octets[octet].is_visible(scene, layer, run.tests, lane)) << lane;
        }
        octets.iter_mut().for_each(|octet| octet.seen = octet.kept);
    }
}

impl Octet {
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn spheres<S: Simd>(&self, simd: S) -> Spheres<S> {
        let columns = self.spheres.as_flattened();
        let [x, y, z] = [floats(simd, columns, 0), floats(simd, columns, 1), floats(simd, columns, 2)];
        Spheres { x, y, z, radius: floats(simd, columns, 3) }
    }

    /// Makes the kept lanes the visible ones, and flips those that changed in the leaf result's `lanes`.
    /// Returns their children.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn settle(&mut self, lanes: &mut [u64; 64]) -> u64 {
        bits::ones(self.kept ^ core::mem::replace(&mut self.visible, self.kept)).fold(0, |children, lane| {
            let place = usize::from(self.places[lane % 8]);
            lanes[place / 64 % 64] ^= 1 << (place % 64);
            children | 1 << (place / 64 % 64)
        })
    }

    /// The exact test.
    #[inline(never)]
    fn is_visible(&self, scene: &Scene, layer: usize, tests: u64, lane: usize) -> bool {
        let [x, y, z, radius] = &self.spheres;
        let center = [x[lane], y[lane], z[lane]];
        let shape = match bits::has(self.boxes.into(), lane) {
            true => scene.index.box_at(Id(self.ids[lane]), center).into(),
            false => Sphere::new(center, radius[lane]).into(),
        };
        scene.tests.keep(tests, layer, &shape, bits::has(self.seen.into(), lane))
    }

    #[cold]
    fn test_lanes(&self, scene: &Scene, layer: usize, tests: u64, lanes: u64) -> u8 {
        bits::ones(lanes)
            .fold(0, |kept, lane| kept | u8::from(self.is_visible(scene, layer, tests, lane)) << lane)
    }
}

impl HeapSize for BoundarySet {
    fn heap_size(&self) -> usize {
        self.octets.heap_size()
    }
}
