//! The objects that touch a sphere, an axis-aligned box, or a circle at any z.

use glam::{DMat3, Vec3, Vec3A, Vec4};

use super::kernels;
use super::kernels::{ANY_Z, SMALLEST_SQUARE, Visitor, gaps};
use super::results::Results;
use crate::api::{Error, Id, Result, check};
use crate::base::bits;
use crate::base::simd::*;
use crate::geometry::{Aabb, Cuboid, EXACT_ERROR, KERNEL_ERROR, OrientedBox, Outline, Shape, Sphere};
use crate::index::{Index, Node, Voxel};

/// A query that touches more of a bucket's voxels is large, and would skip few of their octets.
const FEW_VOXELS: usize = 8;

#[inline]
pub(crate) fn in_sphere(index: &Index, sphere: Sphere, layers: u32, found: &mut Results<Id>) -> Result {
    let Sphere { center: [x, y, z], radius } = sphere;
    let values = Vec4::new(x, y, z, radius);
    let is_in_range =
        (values.cmpge(Vec4::new(-1e18, -1e18, -1e18, 0.0)) & values.cmple(Vec4::splat(1e18))).all();
    if !is_in_range {
        check_sphere(sphere)?;
    }
    collect(index, layers, sphere, kernels::bounds_of(sphere), is_in_range, found);
    Ok(())
}

pub(super) fn check_sphere(sphere: Sphere) -> Result {
    check::finite("sphere.center", &sphere.center)?;
    check::finite("sphere.radius", &[sphere.radius])?;
    check::not_negative("sphere.radius", sphere.radius)
}

/// The exact test of `in_sphere`.
pub(super) fn touches_sphere(volume: Sphere, shape: &Shape) -> bool {
    match shape {
        Shape::Sphere(sphere) => volume.touches_sphere(*sphere),
        Shape::Box(shape) => {
            volume.touches_sphere(Sphere::new(shape.center, 0.0)) || volume.touches_box(shape)
        }
    }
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
    in_rounded_box(
        index,
        RoundedBox { core: Aabb { low: min.into(), high: max.into() }, radius: 0.0 },
        layers,
        found,
    );
    Ok(())
}

pub(crate) fn in_circle(
    index: &Index,
    center: [f32; 2],
    radius: f32,
    layers: u32,
    found: &mut Results<Id>,
) -> Result {
    check::finite("center", &center)?;
    check::finite("radius", &[radius])?;
    check::not_negative("radius", radius)?;
    let core = Aabb::point(Vec3A::new(center[0], center[1], 0.0)).padded(Vec3A::Z * ANY_Z);
    in_rounded_box(index, RoundedBox { core, radius }, layers, found);
    Ok(())
}

#[inline(never)]
fn in_rounded_box(index: &Index, volume: RoundedBox, layers: u32, found: &mut Results<Id>) {
    // A gap is only large where the radius is, or the box is far from everything and the walk reaches no object.
    collect(index, layers, volume, volume.bounds(), volume.radius <= 1e18, found);
}

#[inline(always)]
fn collect(
    index: &Index,
    layers: u32,
    volume: impl Volume,
    bounds: Aabb,
    is_in_range: bool,
    found: &mut Results<Id>,
) {
    let mut collector = Collector { volume, bounds: kernels::just_outside(&bounds), is_in_range, found };
    kernels::walk(index, layers, &bounds, &mut collector);
}

/// All within a radius of some bounds, so that two queries share their kernels. With a radius above 0, the bounds
/// must be a line through every z.
#[derive(Clone, Copy)]
struct RoundedBox {
    core: Aabb,
    radius: f32,
}

impl RoundedBox {
    fn bounds(&self) -> Aabb {
        self.core.padded(Vec3A::splat(self.radius))
    }
}

trait Volume: Copy {
    /// What it adds to an object's reach.
    fn radius(&self) -> f32;

    /// For eight bounding spheres, `bias` plus the squared reach, less the squared gap to the centre.
    fn surplus<S: Simd>(&self, at: &Spheres<S>, bias: f32x8<S>) -> f32x8<S>;

    fn touches_sphere(&self, sphere: Sphere) -> bool;

    fn touches_box(&self, shape: &OrientedBox) -> bool;
}

impl Volume for Sphere {
    #[inline(always)]
    fn radius(&self) -> f32 {
        self.radius
    }

    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn surplus<S: Simd>(&self, at: &Spheres<S>, bias: f32x8<S>) -> f32x8<S> {
        let [x, y, z] = self.center;
        let (x, y, z) = (f32x8::splat(bias.simd, x), f32x8::splat(bias.simd, y), f32x8::splat(bias.simd, z));
        surplus(at.radius + self.radius, [x - at.x, y - at.y, z - at.z], bias)
    }

    fn touches_sphere(&self, sphere: Sphere) -> bool {
        kernels::are_within(*self, sphere, 0.0)
    }

    fn touches_box(&self, shape: &OrientedBox) -> bool {
        Cuboid::new(shape).touches(&Shape::Sphere(*self))
    }
}

impl Volume for RoundedBox {
    #[inline(always)]
    fn radius(&self) -> f32 {
        self.radius
    }

    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn surplus<S: Simd>(&self, at: &Spheres<S>, bias: f32x8<S>) -> f32x8<S> {
        let [x, y, z] = gaps(&self.core, at);
        // A centre that is inside is no close call, however small the radius.
        let is_inside = x.simd_eq(0.0) & y.simd_eq(0.0) & z.simd_eq(0.0);
        is_inside
            .select(f32x8::splat(x.simd, f32::INFINITY), surplus(at.radius + self.radius, [x, y, z], bias))
    }

    fn touches_sphere(&self, sphere: Sphere) -> bool {
        let (center, radius) =
            (Vec3::from(sphere.center).as_dvec3(), f64::from(sphere.radius) + f64::from(self.radius));
        let nearest = center.max(self.core.low.as_dvec3()).min(self.core.high.as_dvec3());
        center.distance_squared(nearest) <= radius * radius * (1.0 + EXACT_ERROR)
    }

    fn touches_box(&self, shape: &OrientedBox) -> bool {
        // A long floor's bounding sphere reaches many queries that its own bounds do not.
        if !shape.bounds().touches(&self.bounds()) {
            return false;
        }
        let solid = Cuboid::of(shape);
        if self.radius > 0.0 {
            return Outline::new(&solid).touches(&Sphere::new(self.core.low.into(), self.radius).into());
        }
        // Only the part near the object is tested: a huge box's centre has lost the digits that count.
        let part = self.core.intersection(solid.bounds());
        let (low, high) = (part.low.as_dvec3(), part.high.as_dvec3());
        let part = Cuboid { center: (low + high) / 2.0, axes: DMat3::IDENTITY, half: (high - low) / 2.0 };
        low.cmple(high).all() && part.touches(&Shape::Box(*shape))
    }
}

#[inline(always)]
fn surplus<S: Simd>(reach: f32x8<S>, [x, y, z]: [f32x8<S>; 3], bias: f32x8<S>) -> f32x8<S> {
    reach.mul_add(reach, (-x).mul_add(x, (-y).mul_add(y, (-z).mul_add(z, bias))))
}

struct Collector<'a, 'b, V> {
    volume: V,
    bounds: Aabb,
    /// Whether the kernel's squares stay finite.
    is_in_range: bool,
    found: &'a mut Results<'b, Id>,
}

impl<V: Volume> Visitor for Collector<'_, '_, V> {
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn visit<S: Simd>(&mut self, simd: S, index: &Index, bucket: &Node, voxels: u64) {
        let (volume, pool, all_voxels) = (self.volume, index.blocks.as_ref(), &index.voxels[..]);
        // No object is wider than its bucket. With this bias for rounding, a negative surplus is surely a miss, and one
        // of twice the bias surely a match.
        let Aabb { low, high } = bucket.bounds;
        let widest = (high - low + (high.abs() + low.abs()) * KERNEL_ERROR).min_element();
        let most_reach = volume.radius() + widest / 2.0;
        let bias = f32x8::splat(simd, most_reach * most_reach * KERNEL_ERROR + SMALLEST_SQUARE);
        let least_sure =
            if self.is_in_range { (bias + bias).to_bits() } else { u32x8::splat(simd, u32::MAX) };
        if takes_shortcuts(simd) && self.is_in_range && voxels.count_ones() as usize <= FEW_VOXELS {
            // With room for the exact test's slack.
            let bounds = self.bounds.padded(Vec3A::splat(most_reach * EXACT_ERROR as f32));
            if self.scan_octets(index, (bucket, voxels), &bounds, bias).is_some() {
                return;
            }
        }
        for voxel in bits::ones(voxels).map(|position| &all_voxels[bucket.child(position) as usize]) {
            let blocks = voxel.blocks_in(pool);
            // As unsigned bits, the least surplus that is not negative.
            let (mut surpluses, mut closest) = ([bias; 8], u32x8::splat(simd, u32::MAX - 1));
            // All eight octets, since a branch on their number would cost more than those that it saved.
            for (octet, surplus) in surpluses.iter_mut().enumerate() {
                *surplus = volume.surplus(&blocks[octet / 2].spheres(simd, octet % 2), bias);
                closest = closest.min(surplus.to_bits());
            }
            let mut lanes = !signs(simd, surpluses) & voxel.all();
            let is_clear = closest.max(least_sure).simd_eq(closest).all_true();
            if !is_clear || lanes & voxel.boxes != 0 {
                lanes = self.settle(index, voxel, lanes, is_clear);
            }
            self.found.push_lanes(simd, blocks.map(|block| block.ids()), lanes);
        }
    }
}

impl<V: Volume> Collector<'_, '_, V> {
    /// Scans only the octets that touch `bounds`, and finds the same ids in the same order as a full scan. It gives up,
    /// and has found nothing, at a voxel that has a box or no octet bounds, at a close call, or if room runs short.
    #[inline(always)]
    fn scan_octets<S: Simd>(
        &mut self,
        index: &Index,
        (bucket, voxels): (&Node, u64),
        bounds: &Aabb,
        bias: f32x8<S>,
    ) -> Option<()> {
        // The octets are listed first, since a loop for each voxel would be mispredicted.
        let (simd, mut blocks, mut octets) = (bias.simd, [[0; 4]; FEW_VOXELS], 0);
        for (turn, child) in (0..FEW_VOXELS).zip(bits::ones(voxels)) {
            let (number, voxel) = (bucket.child(child) as usize, &index.voxels[bucket.child(child) as usize]);
            let own = index.octet_bounds(number).filter(|_| voxel.boxes == 0)?;
            blocks[turn] = voxel.blocks;
            octets |= own.touching(simd, bounds) << (8 * turn);
        }
        let (volume, pool, mut closest) = (self.volume, index.blocks.as_ref(), u32x8::splat(simd, u32::MAX));
        let mut draft = self.found.draft();
        for octet in bits::ones(octets) {
            let block = pool.at(blocks.as_flattened()[octet / 2]);
            let spheres = block.spheres(simd, octet % 2);
            let surplus = volume.surplus(&spheres, bias).to_bits();
            closest = closest.min(surplus);
            let is_used = spheres.radius.simd_ge(0.0);
            let lanes = (surplus.bitcast::<i32x8<S>>().simd_ge(0) & is_used).to_bitmask();
            draft.push_octet(simd, block.ids().as_chunks().0[octet % 2], lanes as u8)?;
        }
        let is_clear = closest.max((bias + bias).to_bits()).simd_eq(closest).all_true();
        is_clear.then(|| draft.keep())
    }

    /// The lanes that match by the exact test. If the kernel's answer `is_clear`, only its boxes need that.
    #[inline(never)]
    fn settle(&self, index: &Index, voxel: &Voxel, maybe: u64, is_clear: bool) -> u64 {
        let lanes = if self.is_in_range { maybe } else { voxel.all() };
        bits::ones(if is_clear { lanes & voxel.boxes } else { lanes }).fold(lanes, |lanes, lane| {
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
