//! The objects that touch a sphere or an axis-aligned box.

use glam::{DMat3, Vec3, Vec3A};

use super::kernels::{self, Matches, Visitor, gaps, offsets, squared_length};
use crate::bits;
use crate::error::{self, Error, Result};
use crate::geometry::{Aabb, Cuboid, EXACT_ERROR, OrientedBox, Shape, Sphere};
use crate::id::Id;
use crate::index::{Index, Node, VOXEL_LANES};
use crate::results::Results;
use crate::simd::*;

#[inline]
pub(crate) fn in_sphere(index: &Index, sphere: Sphere, layers: u32, found: &mut Results<Id>) -> Result {
    if !(Vec3A::from(sphere.center).is_finite() && (0.0..f32::INFINITY).contains(&sphere.radius)) {
        error::finite("sphere.center", &sphere.center)?;
        error::finite("sphere.radius", &[sphere.radius])?;
        error::not_negative("sphere.radius", sphere.radius)?;
    }
    kernels::walk(index, layers, &kernels::bounds_of(sphere), &mut Collector { volume: sphere, found });
    Ok(())
}

pub(crate) fn in_box(
    index: &Index,
    min: [f32; 3],
    max: [f32; 3],
    layers: u32,
    found: &mut Results<Id>,
) -> Result {
    error::finite("min", &min)?;
    error::finite("max", &max)?;
    if let Some(axis) = (0..3).find(|&axis| min[axis] > max[axis]) {
        return Err(Error::invalid("max", "must not be below min").got(max[axis]).at(axis));
    }
    let bounds = Aabb { low: min.into(), high: max.into() };
    kernels::walk(index, layers, &bounds, &mut Collector { volume: bounds, found });
    Ok(())
}

trait Volume: Copy {
    /// Tests the bounding spheres of the eight lanes from `first`.
    fn test<S: Simd>(&self, at: &Spheres<S>, first: usize, matches: &mut Matches<S>);

    fn touches_sphere(&self, sphere: Sphere) -> bool;

    fn touches_box(&self, shape: &OrientedBox) -> bool;
}

impl Volume for Sphere {
    #[inline(always)]
    fn test<S: Simd>(&self, at: &Spheres<S>, first: usize, matches: &mut Matches<S>) {
        matches.add(first, squared_length(offsets(self.center, at)), at.radius + self.radius, None);
    }

    fn touches_sphere(&self, sphere: Sphere) -> bool {
        kernels::are_within(*self, sphere, 0.0)
    }

    fn touches_box(&self, shape: &OrientedBox) -> bool {
        Cuboid::new(shape).touches(&Shape::Sphere(*self))
    }
}

impl Volume for Aabb {
    #[inline(always)]
    fn test<S: Simd>(&self, at: &Spheres<S>, first: usize, matches: &mut Matches<S>) {
        let [x, y, z] = gaps(self, at);
        let is_inside = x.simd_eq(0.0) & y.simd_eq(0.0) & z.simd_eq(0.0);
        matches.add(first, squared_length([x, y, z]), at.radius, Some(is_inside));
    }

    fn touches_sphere(&self, sphere: Sphere) -> bool {
        let (center, radius) = (Vec3::from(sphere.center).as_dvec3(), f64::from(sphere.radius));
        let nearest = center.max(self.low.as_dvec3()).min(self.high.as_dvec3());
        center.distance_squared(nearest) <= radius * radius * (1.0 + EXACT_ERROR)
    }

    fn touches_box(&self, shape: &OrientedBox) -> bool {
        // Only the part near the object is tested: a huge box's centre has lost the digits that count.
        let part = self.intersection(Cuboid::new(shape).bounds());
        let (low, high) = (part.low.as_dvec3(), part.high.as_dvec3());
        let part = Cuboid { center: (low + high) / 2.0, axes: DMat3::IDENTITY, half: (high - low) / 2.0 };
        low.cmple(high).all() && part.touches(&Shape::Box(*shape))
    }
}

struct Collector<'a, 'b, V> {
    volume: V,
    found: &'a mut Results<'b, Id>,
}

/// With more matches in a voxel, copying eight ids at a time beats picking them out.
const FEW: u32 = 8;

impl<V: Volume> Visitor for Collector<'_, '_, V> {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, simd: S, index: &Index, bucket: &Node, voxels: u64) {
        let volume = self.volume;
        for number in bits::ones(voxels).map(|position| bucket.child(position) as usize) {
            let voxel = &index.voxels[number];
            let mut matches = Matches::new(simd);
            for (position, &block) in voxel.used_blocks().iter().enumerate() {
                let block = &index.blocks[block];
                prefetch(&block.ids);
                volume.test(&block.spheres(simd, 0), 16 * position, &mut matches);
                volume.test(&block.spheres(simd, 1), 16 * position + 8, &mut matches);
            }
            let lanes = match matches.lanes() {
                Some(lanes) if lanes & voxel.boxes == 0 => lanes & voxel.all(),
                Some(lanes) => lanes & voxel.all() & !self.misses(index, number, lanes & voxel.boxes),
                None => voxel.all() & !self.misses(index, number, voxel.all()),
            };
            if lanes.count_ones() <= FEW || self.found.room() < VOXEL_LANES {
                for lane in bits::ones(lanes) {
                    self.found.push(index.blocks[voxel.block_of(lane)].id(lane));
                }
            } else {
                for octet in 0..voxel.len().div_ceil(8) {
                    let ids = index.blocks[voxel.block_of(8 * octet)].ids.as_chunks().0[octet % 2];
                    self.found.push_lanes(simd, ids, (lanes >> (8 * octet)) as u8);
                }
            }
        }
    }
}

impl<V: Volume> Collector<'_, '_, V> {
    /// Those of a voxel's `lanes` that fail the exact test. An object whose centre is inside passes at once.
    #[inline(never)]
    fn misses(&self, index: &Index, voxel: usize, lanes: u64) -> u64 {
        bits::ones(lanes).fold(0, |misses, lane| {
            let at = index.at(voxel, lane);
            let touches = self.volume.touches_sphere(Sphere::new(index.block(at).center(lane), 0.0))
                || match index.shape(at) {
                    Shape::Sphere(sphere) => self.volume.touches_sphere(sphere),
                    Shape::Box(shape) => self.volume.touches_box(&shape),
                };
            misses | u64::from(!touches) << lane
        })
    }
}
