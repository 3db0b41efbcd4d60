//! The objects that touch a sphere or an axis-aligned box.

use glam::{DMat3, Vec3, Vec3A};

use super::kernels;
use super::kernels::{Margin, Visitor, gaps, squared_length};
use super::results::Results;
use crate::api::{Error, Id, Result, check};
use crate::base::bits;
use crate::base::simd::*;
use crate::geometry::{Aabb, Cuboid, EXACT_ERROR, OrientedBox, Shape, Sphere};
use crate::index::{Index, Node, Voxel};

#[inline]
pub(crate) fn in_sphere(index: &Index, sphere: Sphere, layers: u32, found: &mut Results<Id>) -> Result {
    if !(Vec3A::from(sphere.center).is_finite() && (0.0..f32::INFINITY).contains(&sphere.radius)) {
        check::finite("sphere.center", &sphere.center)?;
        check::finite("sphere.radius", &[sphere.radius])?;
        check::not_negative("sphere.radius", sphere.radius)?;
    }
    let is_in_range = Vec3A::from(sphere.center).abs().cmplt(Vec3A::splat(1e18)).all();
    kernels::walk(
        index,
        layers,
        &kernels::bounds_of(sphere),
        &mut Collector { volume: sphere, is_in_range, found },
    );
    Ok(())
}

pub(crate) fn in_box(
    index: &Index,
    min: [f32; 3],
    max: [f32; 3],
    layers: u32,
    found: &mut Results<Id>,
) -> Result {
    check::finite("min", &min)?;
    check::finite("max", &max)?;
    if let Some(axis) = (0..3).find(|&axis| min[axis] > max[axis]) {
        return Err(Error::invalid("max", "must not be below min").got(max[axis]).at(axis));
    }
    let bounds = Aabb { low: min.into(), high: max.into() };
    kernels::walk(index, layers, &bounds, &mut Collector { volume: bounds, is_in_range: true, found });
    Ok(())
}

trait Volume: Copy {
    /// For eight bounding spheres, the squared gap to the centre, and that less the squared reach. They match
    /// where the second is negative.
    fn measure<S: Simd>(&self, at: &Spheres<S>) -> (f32x8<S>, f32x8<S>);

    fn touches_sphere(&self, sphere: Sphere) -> bool;

    fn touches_box(&self, shape: &OrientedBox) -> bool;
}

impl Volume for Sphere {
    #[inline(always)]
    fn measure<S: Simd>(&self, at: &Spheres<S>) -> (f32x8<S>, f32x8<S>) {
        kernels::measure_spheres(self.center, self.radius, at)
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
    fn measure<S: Simd>(&self, at: &Spheres<S>) -> (f32x8<S>, f32x8<S>) {
        let [x, y, z] = gaps(self, at);
        let is_inside = x.simd_eq(0.0) & y.simd_eq(0.0) & z.simd_eq(0.0);
        let squared_gap = squared_length([x, y, z]);
        // A centre that is inside is no close call, however small the radius.
        let excess =
            is_inside.select(f32x8::splat(x.simd, -1.0), (-at.radius).mul_add(at.radius, squared_gap));
        (squared_gap, excess)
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
    /// Whether the kernel's squares stay finite.
    is_in_range: bool,
    found: &'a mut Results<'b, Id>,
}

impl<V: Volume> Visitor for Collector<'_, '_, V> {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, simd: S, index: &Index, bucket: &Node, voxels: u64) {
        let (volume, pool) = (self.volume, index.blocks.as_ref());
        for voxel in bits::ones(voxels).map(|position| &index.voxels[bucket.child(position) as usize]) {
            let blocks = voxel.blocks_in(pool);
            let (mut excesses, mut margin) = ([f32x8::splat(simd, 0.0); 8], Margin::new(simd));
            // All eight octets, since a branch on their number would cost more than those that it saved.
            for (octet, excess) in excesses.iter_mut().enumerate() {
                let squared_gap;
                (squared_gap, *excess) = volume.measure(&blocks[octet / 2].spheres(simd, octet % 2));
                margin.add(squared_gap, *excess);
            }
            let lanes = match (margin.is_clear() && self.is_in_range)
                .then_some(signs(simd, excesses) & voxel.all())
            {
                Some(lanes) if lanes & voxel.boxes == 0 => lanes,
                lanes => self.settle(index, voxel, lanes),
            };
            self.found.push_lanes(simd, blocks.map(|block| block.ids()), lanes);
        }
    }
}

impl<V: Volume> Collector<'_, '_, V> {
    /// The lanes that match, by the exact test: of the boxes among `matches`, or without those, of all.
    #[inline(never)]
    fn settle(&self, index: &Index, voxel: &Voxel, matches: Option<u64>) -> u64 {
        let (lanes, unsure) =
            matches.map_or((voxel.all(), voxel.all()), |lanes| (lanes, lanes & voxel.boxes));
        bits::ones(unsure).fold(lanes, |lanes, lane| {
            let object = index.blocks.at(voxel.block_of(lane)).lane(lane);
            let center = object.center();
            let touches = match bits::has(voxel.boxes, lane) {
                false => self.volume.touches_sphere(Sphere::new(center, object.radius())),
                true => {
                    self.volume.touches_sphere(Sphere::new(center, 0.0))
                        || self.volume.touches_box(&index.box_at(object.id(), center))
                }
            };
            lanes ^ u64::from(!touches) << lane
        })
    }
}
