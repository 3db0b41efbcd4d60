//! The objects whose surfaces are nearest to a point.

use glam::Vec3;

use super::kernels::{offsets, squared_length};
use super::ranked::{Metric, Surplus, rank};
use super::results::Results;
use crate::api::{Hit, Result, check};
use crate::base::simd::*;
use crate::geometry::{Cuboid, KERNEL_ERROR, Shape};
use crate::index::{Index, Node};

/// Covers the rounding of squares so small that they have lost digits.
const SMALLEST: f32 = 1e-18;

/// Finds as many as `hits` has room for.
pub(crate) fn nearest(
    index: &Index,
    point: [f32; 3],
    max_distance: f32,
    layers: u32,
    hits: &mut Results<Hit>,
) -> Result {
    check::coordinates("point", &point)?;
    check::not_negative("max_distance", max_distance)?;
    rank(index, layers, &Point(point), max_distance, Surplus::Ignore, hits);
    Ok(())
}

struct Point([f32; 3]);

impl Metric for Point {
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn to_children<S: Simd>(&self, simd: S, node: &Node, octet: usize) -> f32x8<S> {
        let mut gaps = [f32x8::splat(simd, 0.0); 3];
        for (axis, gap) in gaps.iter_mut().enumerate() {
            let point = f32x8::splat(simd, self.0[axis]);
            *gap = point
                - point.max(floats(simd, &node.low[axis], octet)).min(floats(simd, &node.high[axis], octet));
        }
        let rounding = floats(simd, &node.magnitude, octet).mul_add(-KERNEL_ERROR, -SMALLEST);
        squared_length(gaps).sqrt().mul_add(1.0 - KERNEL_ERROR, rounding)
    }

    #[inline(always)]
    fn to_spheres<S: Simd>(&self, at: &Spheres<S>) -> f32x8<S> {
        squared_length(offsets(self.0, at)).sqrt().mul_add(1.0 - KERNEL_ERROR, -at.radius) - SMALLEST
    }

    fn to_shape(&self, shape: &Shape) -> Option<f64> {
        let point = Vec3::from(self.0).as_dvec3();
        Some(match shape {
            Shape::Sphere(sphere) => {
                (point.distance(Vec3::from(sphere.center).into()) - f64::from(sphere.radius)).max(0.0)
            }
            Shape::Box(shape) => Cuboid::new(shape).distance(point),
        })
    }
}
