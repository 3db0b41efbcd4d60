//! One view's share of culling: its cull tests, and what it has proven about the nodes that they touch.

use alloc::boxed::Box;
use alloc::vec::Vec;

use glam::DVec3;

use super::bucket::Bucket;
use super::camera::{CAMERA_PLANES, Camera};
use super::coherence::Cache;
use super::cull_tests::{ALL_OWN_PLANES, ALL_PLANES, ALL_VOLUMES, CullTests, OWN_PLANES, PLANES, ZONES};
use super::gauge::Gauge;
use super::occlusion::Occluders;
use super::receiver::Receiver;
use super::size_cutoff::LeastSizes;
use super::stages::Stages;
use super::traversal::{Group, Visit, Walk};
use super::zones::{ViewZones, ZoneVantage, Zones};
use crate::api::{MAX_LAYERS, VIEW_ZONES, ViewConfig, ViewStats};
use crate::base::memory::{Allocation, HeapSize};
use crate::geometry::Plane;
use crate::index::{BitColumn, Index};

/// What a world's views share besides the index.
pub(crate) struct Surroundings<'a> {
    pub occluders: &'a Occluders,
    pub zones: &'a Zones,
    pub stages: &'a Stages,
    pub layer_reach: &'a [f32; MAX_LAYERS as usize],
    pub least_sizes: &'a LeastSizes,
    pub uses_proofs: bool,
}

/// What one view asks to be found.
pub(crate) struct Request<'a> {
    pub config: &'a ViewConfig,
    pub camera: Option<&'a Camera>,
    pub focus: Option<DVec3>,
    pub clip_planes: &'a [Plane],
    pub render_distance: f32,
    pub receiver: Option<&'a Receiver>,
    /// The bit column of what the view saw in the last step.
    pub seen: BitColumn,
}

#[derive(Default)]
pub(crate) struct Culler {
    pub tests: CullTests,
    pub zones: ViewZones,
    pub(super) seen: BitColumn,
    groups: Cache<Group>,
    buckets: Cache<Bucket>,
}

impl Culler {
    /// Works out the cull tests, and lends the buckets that touch them to `visits`, marked as `view`'s.
    pub fn plan(
        &mut self,
        view: usize,
        request: &Request,
        index: &Index,
        around: &Surroundings,
        visits: &mut Vec<Visit>,
    ) -> Allocation<ViewStats> {
        self.seen = request.seen;
        self.set_tests(request, around)?;
        let Self { tests, groups, buckets, .. } = self;
        let mut stats =
            ViewStats { occluders: (tests.active & ALL_VOLUMES).count_ones(), ..ViewStats::default() };
        let uses_proofs = around.uses_proofs;
        let mut walk = Walk { index, tests, uses_proofs, view, groups, buckets, visits, stats: &mut stats };
        walk.run(if request.camera.is_some() { request.config.layers } else { 0 })?;
        Ok(stats)
    }

    fn set_tests(&mut self, request: &Request, around: &Surroundings) -> Allocation {
        let (tests, &Request { config, camera, focus, clip_planes, render_distance, receiver, .. }) =
            (&mut self.tests, request);
        tests.begin();
        let vantage = match camera {
            None => ZoneVantage::NoCamera,
            Some(_) if config.flags & VIEW_ZONES == 0 => ZoneVantage::Everywhere,
            Some(camera) => ZoneVantage::of(camera, focus),
        };
        let (hides_any, has_changed) =
            (around.stages.look_into_zones)(&mut self.zones, around.zones, vantage, &mut tests.zone_changes)?;
        tests.set_active(ZONES, hides_any);
        tests.broken |= u64::from(has_changed) << ZONES;

        let Some(camera) = camera else { return Ok(()) };
        for (test, plane) in camera.planes.iter().enumerate() {
            tests.set_plane(test, plane.map(|plane| plane.widened(config.margin.into())));
        }
        for test in CAMERA_PLANES..OWN_PLANES {
            tests.set_plane(test, clip_planes.get(test - CAMERA_PLANES).copied());
        }
        if receiver.is_some() || tests.active & ALL_PLANES & !ALL_OWN_PLANES != 0 {
            let hull = receiver
                .map(|receiver| (around.stages.receiver_hull)(receiver, camera.viewpoint()))
                .unwrap_or_default();
            for test in OWN_PLANES..PLANES {
                tests.set_plane(
                    test,
                    hull.get(test - OWN_PLANES).map(|plane| plane.widened(config.margin.into())),
                );
            }
        }
        let gauge = receiver
            .map_or_else(|| Gauge::new(camera, focus, config.detail_scale), |receiver| receiver.gauge);
        tests.set_distance(gauge, render_distance, around.layer_reach);
        tests.set_sizes(around.least_sizes, receiver.is_some());
        (around.stages.set_occluders)(tests, around.occluders, camera, config, render_distance)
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

    /// For a step that failed: the proofs were charged for cull tests that may never be searched.
    pub fn drop_proofs(&mut self) {
        (self.groups, self.buckets) = (Cache::default(), Cache::default());
    }
}

impl HeapSize for Culler {
    fn heap_size(&self) -> usize {
        self.tests.volumes.heap_size()
            + self.zones.heap_size()
            + self.groups.heap_size(|_| 0)
            + self.buckets.heap_size(Bucket::heap_size)
    }
}
