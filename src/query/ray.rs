//! The objects that a ray or a segment meets, in space or at any z.

use glam::{DVec3, Vec3, Vec4};

use super::kernels::{ANY_Z, may_be_within, offsets, squared_length};
use super::ranked::{Metric, Surplus, rank};
use super::results::Results;
use crate::api::{Error, ErrorKind, Hit, Ray, Result, check};
use crate::base::simd::*;
use crate::geometry::{Cuboid, EXACT_ERROR, KERNEL_ERROR, Outline, Shape};
use crate::history::FourBounds;
use crate::index::{Index, Node};

/// Stands in for one over a direction of 0, since 0 times infinity is no number.
const STEEPEST: f32 = 1e25;

pub(crate) fn first_hit(index: &Index, ray: &Ray, layers: u32) -> Result<Option<Hit>> {
    let mut first = [Hit::default()];
    let mut hits = Results::from(&mut first[..]);
    rank(index, layers, &Beam::new(ray)?, ray.max_distance, Surplus::Ignore, &mut hits);
    Ok((hits.count() > 0).then_some(first[0]))
}

pub(crate) fn all_hits(index: &Index, ray: &Ray, layers: u32, hits: &mut Results<Hit>) -> Result {
    rank(index, layers, &Beam::new(ray)?, ray.max_distance, Surplus::Count, hits);
    Ok(())
}

/// The distances are in the xy plane.
pub(crate) fn segment_hits(
    index: &Index,
    ends: [[f32; 2]; 2],
    layers: u32,
    hits: &mut Results<Hit>,
) -> Result {
    check::coordinates("from", &ends[0])?;
    check::coordinates("to", &ends[1])?;
    let [from, to] = ends.map(|[x, y]| Vec3::new(x, y, 0.0));
    let span = to.as_dvec3() - from.as_dvec3();
    let beam = Beam::along(from, span.try_normalize().unwrap_or(DVec3::X), true);
    rank(index, layers, &beam, span.length() as f32, Surplus::Count, hits);
    Ok(())
}

/// A ray whose direction has length 1.
pub(super) struct Beam {
    origin: Vec3,
    direction: DVec3,
    rounded: Vec3,
    inverse: Vec3,
    /// Whether it meets outlines, at any z.
    is_flat: bool,
}

impl Beam {
    pub fn new(ray: &Ray) -> Result<Self> {
        check::coordinates("ray.origin", &ray.origin)?;
        check::finite("ray.direction", &ray.direction)?;
        check::not_negative("ray.max_distance", ray.max_distance)?;
        let direction = match Vec3::from(ray.direction).as_dvec3().try_normalize() {
            Some(direction) => direction,
            None if ray.max_distance == 0.0 => DVec3::X,
            None => return Err(Error::new(ErrorKind::ZeroLength, "ray.direction", "must not have length 0")),
        };
        Ok(Self::along(ray.origin.into(), direction, false))
    }

    #[inline(never)]
    fn along(origin: Vec3, direction: DVec3, is_flat: bool) -> Self {
        let rounded = direction.as_vec3();
        let inverse = rounded.recip().min(Vec3::splat(STEEPEST)).max(Vec3::splat(-STEEPEST));
        Self { origin, direction, rounded, inverse, is_flat }
    }

    /// As `to_children`, in space.
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn to_bounds(&self, FourBounds { low, high }: &FourBounds) -> Vec4 {
        let size = |axis: usize| high[axis].max(-low[axis]);
        let pad = (size(0) + size(1) + size(2) + self.origin.abs().element_sum()) * KERNEL_ERROR;
        let (mut enter, mut leave) = (Vec4::ZERO, Vec4::INFINITY);
        for axis in 0..3 {
            let low = (low[axis] - self.origin[axis] - pad) * self.inverse[axis];
            let high = (high[axis] - self.origin[axis] + pad) * self.inverse[axis];
            (enter, leave) = (enter.max(low.min(high)), leave.min(low.max(high)));
        }
        Vec4::select(enter.cmple(leave), enter, Vec4::INFINITY)
    }

    fn to_sphere(&self, offset: DVec3, radius: f64) -> Option<f64> {
        let slack = EXACT_ERROR * (offset.abs().element_sum() + radius);
        let along = offset.dot(self.direction);
        let aside = (offset - self.direction * along).length();
        let half_chord = libm::sqrt(((radius - aside) * (radius + aside)).max(0.0));
        let is_inside = offset.length() <= radius + slack;
        let is_met = along >= 0.0 && aside <= radius + slack;
        if is_inside { Some(0.0) } else { is_met.then_some((along - half_chord).max(0.0)) }
    }

    /// Clips the ray by each pair of faces in turn.
    fn to_cuboid(&self, solid: &Cuboid) -> Option<f64> {
        let (start, direction) =
            (solid.local(self.origin.as_dvec3() - solid.center), solid.local(self.direction));
        let slack = EXACT_ERROR * (start.abs() + solid.half).element_sum();
        let (mut enter, mut leave) = (0.0, f64::INFINITY);
        for axis in 0..3 {
            let (half, speed) = (solid.half[axis] + slack, direction[axis].abs());
            let start = if direction[axis] < 0.0 { -start[axis] } else { start[axis] };
            if speed > 0.0 {
                enter = f64::max(enter, (-half - start) / speed);
                leave = leave.min((half - start) / speed);
            } else if start.abs() > half {
                return None;
            }
        }
        (enter <= leave).then_some(enter)
    }
}

impl Metric for Beam {
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn to_children<S: Simd>(&self, simd: S, node: &Node, octet: usize) -> f32x8<S> {
        let pad = (floats(simd, &node.magnitude, octet) + self.origin.abs().element_sum()) * KERNEL_ERROR;
        let miss = f32x8::splat(simd, f32::INFINITY);
        let (mut enter, mut leave) = (f32x8::splat(simd, 0.0), miss);
        for (axis, pad) in [pad, pad, pad + if self.is_flat { ANY_Z } else { 0.0 }].into_iter().enumerate() {
            let low = (floats(simd, &node.low[axis], octet) - self.origin[axis] - pad) * self.inverse[axis];
            let high = (floats(simd, &node.high[axis], octet) - self.origin[axis] + pad) * self.inverse[axis];
            (enter, leave) = (enter.max(low.min(high)), leave.min(low.max(high)));
        }
        enter.simd_le(leave).select(enter, miss)
    }

    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn to_spheres<S: Simd>(&self, at: &Spheres<S>) -> f32x8<S> {
        let ([x, y, z], way) = (offsets(self.origin.into(), at), self.rounded);
        let z = z * if self.is_flat { 0.0 } else { 1.0 };
        let along = x.mul_add(way.x, y.mul_add(way.y, z * way.z)).max(0.0);
        let aside = [along.mul_add(-way.x, x), along.mul_add(-way.y, y), along.mul_add(-way.z, z)];
        let reach = (along + at.radius).mul_add(KERNEL_ERROR, at.radius);
        may_be_within(squared_length(aside), reach).select(along - reach, f32x8::splat(x.simd, f32::INFINITY))
    }

    fn to_shape(&self, shape: &Shape) -> Option<f64> {
        match shape {
            Shape::Sphere(sphere) => {
                let offset = Vec3::from(sphere.center).as_dvec3() - self.origin.as_dvec3();
                self.to_sphere(if self.is_flat { offset.with_z(0.0) } else { offset }, sphere.radius.into())
            }
            Shape::Box(shape) => {
                let solid = Cuboid::new(shape);
                self.to_cuboid(&if self.is_flat { Outline::new(&solid).slabs } else { solid })
            }
        }
    }
}
