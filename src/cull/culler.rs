//! One view's share of culling: its limits, and what it has proven about the nodes that they touch.

use alloc::boxed::Box;
use alloc::vec::Vec;

use glam::DVec3;

use super::bucket::Bucket;
use super::camera::{CAMERA_PLANES, Camera};
use super::coherence::Cache;
use super::cull_tests::{ALL_SHADOWS, Limits, PLANES, ZONES};
use super::focus::Focus;
use super::occlusion::Occluder;
use super::traversal::{Group, Visit, Walk};
use super::zones::{Outlook, ViewZones, Zone};
use crate::api::{MAX_LAYERS, VIEW_OCCLUSION, VIEW_ZONES, ViewConfig, ViewStats};
use crate::base::memory::{Allocation, HeapSize};
use crate::base::registry::Registry;
use crate::geometry::Plane;
use crate::index::Index;

/// What a world's views share besides the index.
pub(crate) struct Surroundings<'a> {
    pub occluders: &'a [Occluder],
    pub zones: &'a Registry<Zone>,
    pub zone_revision: u64,
    pub layer_reach: &'a [f32; MAX_LAYERS as usize],
    pub uses_proofs: bool,
}

/// What one view asks to be found.
pub(crate) struct Request<'a> {
    pub config: &'a ViewConfig,
    pub camera: Option<&'a Camera>,
    pub focus: Option<DVec3>,
    pub clip_planes: &'a [Plane],
    pub render_distance: f32,
}

#[derive(Default)]
pub(crate) struct Culler {
    pub limits: Limits,
    pub zones: ViewZones,
    groups: Cache<Group>,
    buckets: Cache<Bucket>,
}

impl Culler {
    /// Works out the limits, and lends the buckets that touch them to `visits`, marked as `view`'s.
    pub fn plan(
        &mut self,
        view: usize,
        request: &Request,
        index: &Index,
        around: &Surroundings,
        visits: &mut Vec<Visit>,
    ) -> Allocation<ViewStats> {
        self.set_limits(request, around)?;
        let Self { limits, groups, buckets, .. } = self;
        let mut stats =
            ViewStats { occluders: (limits.active & ALL_SHADOWS).count_ones(), ..ViewStats::default() };
        let uses_proofs = around.uses_proofs;
        let mut walk = Walk { index, limits, uses_proofs, view, groups, buckets, visits, stats: &mut stats };
        walk.run(if request.camera.is_some() { request.config.layers } else { 0 })?;
        Ok(stats)
    }

    fn set_limits(&mut self, request: &Request, around: &Surroundings) -> Allocation {
        let (limits, &Request { config, camera, focus, clip_planes, render_distance }) =
            (&mut self.limits, request);
        limits.begin();
        let outlook = match camera {
            None => Outlook::NoCamera,
            Some(_) if config.flags & VIEW_ZONES == 0 => Outlook::Everywhere,
            Some(camera) => Outlook::From(focus.unwrap_or(camera.eye)),
        };
        let (hides_any, has_changed) = self.zones.look(around.zones, around.zone_revision, outlook)?;
        limits.set_active(ZONES, hides_any);
        limits.broken |= u64::from(has_changed) << ZONES;

        let Some(camera) = camera else { return Ok(()) };
        for (limit, plane) in camera.planes.iter().enumerate() {
            limits.set_plane(limit, plane.map(|plane| plane.widened(config.margin.into())));
        }
        for limit in CAMERA_PLANES..PLANES {
            limits.set_plane(limit, clip_planes.get(limit - CAMERA_PLANES).copied());
        }
        limits.set_distance(Focus::of(camera, focus), render_distance, around.layer_reach);
        let occluders = if config.flags & VIEW_OCCLUSION != 0 { around.occluders } else { &[] };
        limits.set_occluders(occluders, camera, config, render_distance)
    }

    /// Whether the search under way, or else the latest, has reached a bucket.
    #[inline]
    pub fn has_reached(&self, bucket: u32) -> bool {
        self.buckets.is_reached(bucket)
    }

    #[inline]
    pub(super) fn give_back(&mut self, bucket: Box<Bucket>) {
        self.buckets.give_back(bucket.node, bucket);
    }

    /// For a step that failed: the proofs were charged for limits that may never be searched.
    pub fn drop_proofs(&mut self) {
        (self.groups, self.buckets) = (Cache::default(), Cache::default());
    }
}

impl HeapSize for Culler {
    fn heap_size(&self) -> usize {
        self.limits.shadows.heap_size()
            + self.zones.heap_size()
            + self.groups.heap_size(|_| 0)
            + self.buckets.heap_size(Bucket::heap_size)
    }
}
