//! Rays and spheres against the past: the index for what has not changed since, and the history for the rest.

use glam::Vec4;

use super::kernels::{self, Visitor};
use super::overlap::{check_sphere, touches_sphere};
use super::ranked::{AnyMetric, LowerBounds, Ranking, Surplus};
use super::ray::Beam;
use super::results::Results;
use crate::api::{Hit, Id, Ray, Result};
use crate::base::bits;
use crate::base::simd::*;
use crate::geometry::{Aabb, Shape, Sphere};
use crate::history::{FourBounds, Past, Probe};
use crate::index::{Index, Node, Voxel};

pub(crate) fn first_hit_at(index: &Index, past: Past, ray: &Ray) -> Result<Option<Hit>> {
    let mut first = [Hit::default()];
    let mut hits = Results::from(&mut first[..]);
    rank_hits(index, past, ray, Surplus::Ignore, &mut hits)?;
    Ok((hits.count() > 0).then_some(first[0]))
}

pub(crate) fn all_hits_at(index: &Index, past: Past, ray: &Ray, hits: &mut Results<Hit>) -> Result {
    rank_hits(index, past, ray, Surplus::Count, hits)
}

#[inline(never)]
fn rank_hits(index: &Index, past: Past, ray: &Ray, surplus: Surplus, hits: &mut Results<Hit>) -> Result {
    let beam = &Beam::new(ray)?;
    let unchanged = Unchanged { beam, past };
    let mut ranking = Ranking::new(index, &unchanged, ray.max_distance, surplus, hits);
    // The walls first, since they shorten the ray.
    ranking.search_layers(past.unchanged_layers());
    let mut probe = RayProbe { beam, ranking };
    past.search(&mut probe);
    probe.ranking.finish();
    Ok(())
}

/// A ray that only meets the objects that were as they are.
struct Unchanged<'a> {
    beam: &'a Beam,
    past: Past<'a>,
}

impl AnyMetric for Unchanged<'_> {
    fn measure_node(&self, index: &Index, node: &Node, limit: f32, lower_bounds: &mut LowerBounds) -> u64 {
        self.beam.measure_node(index, node, limit, lower_bounds)
    }

    fn measure_voxel(&self, index: &Index, voxel: &Voxel, limit: f32, lower_bounds: &mut LowerBounds) -> u64 {
        let lanes = self.beam.measure_voxel(index, voxel, limit, lower_bounds);
        bits::ones(lanes).fold(lanes, |lanes, lane| {
            let id = index.blocks.at(voxel.block_of(lane)).lane(lane).id();
            lanes ^ u64::from(!self.past.is_unchanged(id)) << lane
        })
    }

    fn measure_shape(&self, shape: &Shape) -> Option<f64> {
        self.beam.measure_shape(shape)
    }
}

struct RayProbe<'a, 'b> {
    beam: &'a Beam,
    ranking: Ranking<'a, 'b>,
}

impl Probe for RayProbe<'_, '_> {
    #[inline(always)]
    fn distances(&self, bounds: &FourBounds) -> Vec4 {
        self.beam.to_bounds(bounds)
    }

    #[inline(always)]
    fn limit(&self) -> f32 {
        self.ranking.max_distance()
    }

    fn test(&mut self, id: Id, shape: &Shape) {
        self.ranking.test(id, shape);
    }
}

pub(crate) fn in_sphere_at(index: &Index, past: Past, sphere: Sphere, found: &mut Results<Id>) -> Result {
    check_sphere(sphere)?;
    let bounds = kernels::bounds_of(sphere);
    let mut probe = SphereProbe { sphere, bounds, past, found };
    kernels::walk(index, past.unchanged_layers(), &bounds, &mut probe);
    past.search(&mut probe);
    Ok(())
}

struct SphereProbe<'a, 'b> {
    sphere: Sphere,
    bounds: Aabb,
    past: Past<'a>,
    found: &'a mut Results<'b, Id>,
}

impl SphereProbe<'_, '_> {
    #[inline(never)]
    fn search_voxel(&mut self, index: &Index, voxel: usize) {
        for at in (0..index.voxels[voxel].len()).map(|lane| index.at(voxel, lane)) {
            let object = index.lane(at);
            if self.bounds.touches(&kernels::bounds_of(Sphere::new(object.center(), object.radius())))
                && self.past.is_unchanged(object.id())
            {
                self.test(object.id(), &index.shape(at));
            }
        }
    }
}

impl Visitor for SphereProbe<'_, '_> {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, _: S, index: &Index, bucket: &Node, voxels: u64) {
        bits::ones(voxels).for_each(|child| self.search_voxel(index, bucket.child(child) as usize));
    }
}

impl Probe for SphereProbe<'_, '_> {
    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    fn distances(&self, bounds: &FourBounds) -> Vec4 {
        let along = |axis: usize| {
            let [low, high] = [self.bounds.low[axis], self.bounds.high[axis]].map(Vec4::splat);
            bounds.low[axis].cmple(high) & bounds.high[axis].cmpge(low)
        };
        Vec4::select(along(0) & along(1) & along(2), Vec4::ZERO, Vec4::INFINITY)
    }

    fn limit(&self) -> f32 {
        0.0
    }

    #[inline(never)]
    fn test(&mut self, id: Id, shape: &Shape) {
        if touches_sphere(self.sphere, shape) {
            self.found.push(id);
        }
    }
}
