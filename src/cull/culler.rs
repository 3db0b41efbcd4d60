//! One view's share of culling: its cull tests, and what it has proven about the nodes that they touch.

use alloc::boxed::Box;
use alloc::vec::Vec;

use glam::DVec3;

use super::bucket::Bucket;
use super::camera::{CAMERA_PLANES, Camera};
use super::coherence::Cache;
use super::cull_tests::{ALL_OWN_PLANES, ALL_PLANES, ALL_VOLUMES, CullTests, OWN_PLANES, PLANES, ZONES};
use super::depth::DepthBuffer;
use super::gauge::Gauge;
use super::occlusion::{Fusing, Occluders};
use super::receiver::Receiver;
use super::size_cutoff::LeastSizes;
use super::stages::Stages;
use super::traversal::{Group, Visit, Walk};
use super::view_occlusion::ViewOcclusion;
use super::zones::{ViewZones, ZoneVantage, Zones};
use crate::api::{MAX_LAYERS, VIEW_ZONES, ViewConfig, ViewStats};
use crate::base::clock::Deadline;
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
    pub deadline: &'a Deadline<'a>,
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
    /// `None` until the view first draws an occluder.
    depth_buffer: Option<Box<DepthBuffer>>,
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
        (around, fusing): (&Surroundings, &mut Fusing),
        visits: &mut Vec<Visit>,
    ) -> Allocation<ViewStats> {
        self.seen = request.seen;
        self.depth_buffer.iter_mut().for_each(|buffer| buffer.clear());
        self.set_tests(request, around)?;
        let Self { tests, groups, buckets, depth_buffer, .. } = self;
        let mut stats = ViewStats::default();
        if let &Request { camera: Some(camera), config, render_distance, .. } = request {
            let (occluders, deadline, vectors) = (around.occluders, around.deadline, index.vectors);
            let occlusion =
                ViewOcclusion { occluders, fusing, camera, config, render_distance, deadline, vectors };
            stats.regions_fallback = (!(around.stages.set_occluders)(occlusion, tests, depth_buffer)?).into();
        }
        stats.occluders = (tests.active & ALL_VOLUMES).count_ones();
        let (stages, depth_buffer) =
            (around.stages, depth_buffer.as_deref().filter(|buffer| !buffer.is_empty()));
        // Nothing bounds how far a depth buffer's verdicts move, so no proof can cover them.
        let uses_proofs = around.uses_proofs && depth_buffer.is_none();
        let mut walk = Walk {
            index,
            tests,
            stages,
            depth_buffer,
            uses_proofs,
            view,
            groups,
            buckets,
            visits,
            stats: &mut stats,
        };
        walk.run(if request.camera.is_some() { request.config.layers } else { 0 })?;
        Ok(stats)
    }

    /// Its depth buffer, if that hides anything.
    #[inline]
    pub fn drawn_buffer(&self) -> Option<&DepthBuffer> {
        self.depth_buffer.as_deref().filter(|buffer| !buffer.is_empty())
    }

    /// All but the occluders'.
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
        Ok(())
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
            + self.depth_buffer.as_ref().map_or(0, |buffer| buffer.heap_size())
            + self.groups.heap_size(|_| 0)
            + self.buckets.heap_size(Bucket::heap_size)
    }
}
