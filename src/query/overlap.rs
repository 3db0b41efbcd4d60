//! The objects that touch a sphere or an axis-aligned box.

use glam::{DMat3, Vec3, Vec3A};

use super::kernels::{self, Matches, gaps, offsets, squared_length};
use crate::bits;
use crate::error::{self, Error, Result};
use crate::geometry::{Aabb, Cuboid, EXACT_ERROR, Shape, Sphere};
use crate::id::Id;
use crate::index::{Index, Node};
use crate::results::Results;
use crate::simd::*;

#[inline]
pub(crate) fn in_sphere(index: &Index, sphere: Sphere, layers: u32, found: &mut Results<Id>) -> Result {
    if !(Vec3A::from(sphere.center).is_finite() && (0.0..f32::INFINITY).contains(&sphere.radius)) {
        error::finite("sphere.center", &sphere.center)?;
        error::finite("sphere.radius", &[sphere.radius])?;
        error::not_negative("sphere.radius", sphere.radius)?;
    }
    collect(index, layers, &kernels::bounds_of(sphere), &sphere, found);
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
    collect(index, layers, &bounds, &bounds, found);
    Ok(())
}

trait Volume {
    /// Sorts eight objects into the lanes from `first`. Each fills `solid` times its bounding radius.
    fn sort<S: Simd>(&self, at: &Spheres<S>, solid: f32, first: usize, matches: &mut Matches);

    /// The exact test.
    fn touches_shape(&self, shape: &Shape) -> bool;
}

impl Volume for Sphere {
    #[inline(always)]
    fn sort<S: Simd>(&self, at: &Spheres<S>, solid: f32, first: usize, matches: &mut Matches) {
        let squared = squared_length(offsets(self.center, at));
        matches.add(first, squared, at.radius.mul_add(solid, self.radius), at.radius + self.radius);
    }

    fn touches_shape(&self, shape: &Shape) -> bool {
        match shape {
            Shape::Sphere(sphere) => kernels::are_within(*self, *sphere, 0.0),
            Shape::Box(shape) => Cuboid::new(shape).touches(&Shape::Sphere(*self)),
        }
    }
}

impl Volume for Aabb {
    #[inline(always)]
    fn sort<S: Simd>(&self, at: &Spheres<S>, solid: f32, first: usize, matches: &mut Matches) {
        let [x, y, z] = gaps(self, at);
        matches.add(first, squared_length([x, y, z]), at.radius * solid, at.radius);
        matches.sure |= (x.simd_eq(0.0) & y.simd_eq(0.0) & z.simd_eq(0.0)).to_bitmask() << first;
    }

    fn touches_shape(&self, shape: &Shape) -> bool {
        match shape {
            Shape::Sphere(sphere) => {
                let center = Vec3::from(sphere.center).as_dvec3();
                let nearest = center.max(self.low.as_dvec3()).min(self.high.as_dvec3());
                center.distance(nearest) <= f64::from(sphere.radius) * (1.0 + EXACT_ERROR)
            }
            Shape::Box(solid) => {
                // Only the part near the object is tested: a huge box's centre has lost the digits that count.
                let part = self.intersection(Cuboid::new(solid).bounds());
                let (low, high) = (part.low.as_dvec3(), part.high.as_dvec3());
                let part =
                    Cuboid { center: low.midpoint(high), axes: DMat3::IDENTITY, half: (high - low) / 2.0 };
                low.cmple(high).all() && part.touches(shape)
            }
        }
    }
}

#[inline(always)]
fn collect(index: &Index, layers: u32, bounds: &Aabb, volume: &impl Volume, found: &mut Results<Id>) {
    kernels::for_each_touching(index, layers, bounds, &mut |bucket, children| {
        vectorized!(index.vectors, simd => collect_from(simd, index, bucket, children, volume, found));
    });
}

#[inline(always)]
fn collect_from<S: Simd>(
    simd: S,
    index: &Index,
    bucket: &Node,
    children: u64,
    volume: &impl Volume,
    found: &mut Results<Id>,
) {
    for child in bits::ones(children) {
        let number = bucket.child(child) as usize;
        let voxel = &index.voxels[number];
        // Of a box, only the centre is certain to be there.
        let solid = if voxel.boxes == 0 { 1.0 } else { 0.0 };
        let mut unsure = 0;
        for (position, &block) in voxel.used_blocks().iter().enumerate() {
            let block = &index.blocks[block];
            let mut matches = Matches::default();
            volume.sort(&block.spheres(simd, 0), solid, 0, &mut matches);
            volume.sort(&block.spheres(simd, 1), solid, 8, &mut matches);
            found.push_lanes(simd, &block.ids, (matches.sure & voxel.all() >> (16 * position)) as u16);
            unsure |= (matches.maybe & !matches.sure) << (16 * position);
        }
        if unsure & voxel.all() != 0 {
            settle(index, number, unsure & voxel.all(), volume, found);
        }
    }
}

#[inline(never)]
fn settle(index: &Index, voxel: usize, lanes: u64, volume: &impl Volume, found: &mut Results<Id>) {
    for lane in bits::ones(lanes) {
        if volume.touches_shape(&index.shape(index.at(voxel, lane))) {
            found.push(index.id_at(voxel, lane));
        }
    }
}
