//! A view: its camera and settings, its proofs, and what it saw.

use alloc::vec::Vec;

use arrayvec::ArrayVec;
use glam::DVec3;

use super::band_tracker::BandTracker;
use super::columns::ViewSlot;
use super::cost::VisibleCost;
use super::events::EventTracker;
use super::render_distance::RenderDistance;
use super::zone_events::ZoneTracker;
use crate::api::{
    Id, MAX_CLIP_PLANES, Result, VIEW_DRIVES_UPDATES, VIEW_EVENTS, ViewConfig, ViewId, ViewStats, check,
};
use crate::base::archive::{Archive, Transfer};
use crate::base::memory::{Allocation, HeapSize, TryGrow};
use crate::cull::{Camera, Culler, Gauge, Receiver, Zones};
use crate::geometry::Plane;
use crate::index::Index;

pub(crate) type ClipPlanes = ArrayVec<Plane, { MAX_CLIP_PLANES as usize }>;

/// The bits of a view matrix, a projection and a depth range.
type Matrices = ([u32; 16], [u32; 16], u32);

/// The slice of another view's frustum on which a shadow view's shadows fall.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct ShadowTarget {
    pub camera: ViewId,
    pub depths: [f32; 2],
}

/// How a step's camera measured objects.
#[derive(Clone, Copy, Default)]
pub(crate) struct Stance {
    pub gauge: Gauge,
    /// Where depths run from, and which way.
    pub origin: DVec3,
    pub ahead: DVec3,
}

pub(super) const NO_VISIT: u32 = u32::MAX;

pub(crate) struct View {
    pub id: ViewId,
    pub slot: ViewSlot,

    // What the host set.
    pub config: ViewConfig,
    pub camera: Option<Camera>,
    /// What `camera` came from, so that setting the same again costs a comparison.
    matrices: Option<Matrices>,
    pub(super) focus: Option<DVec3>,
    pub(super) clip_planes: ClipPlanes,
    pub shadow_target: Option<ShadowTarget>,
    /// What that gave when a step last began, unless its view had no camera.
    pub(super) receiver: Option<Receiver>,
    /// Whether any of those changed since the last search, or that search left something unresolved.
    pub(super) is_stale: bool,

    // The latest search, or the one under way.
    pub is_searching: bool,
    /// The index's revision and the world's.
    pub(super) revisions: [u64; 2],
    pub(super) visits: core::ops::Range<usize>,
    pub culler: Culler,
    /// Each bucket in which what it sees may have changed, and its visit among those, or `NO_VISIT`.
    pub(super) changed_buckets: Vec<(u32, u32)>,
    pub(super) next_distance: RenderDistance,
    pub(super) next_stats: ViewStats,

    // The latest finished step.
    pub render_distance: RenderDistance,
    pub stance: Stance,
    pub visible: Vec<Id>,
    pub tracker: EventTracker,
    pub zone_tracker: ZoneTracker,
    pub(super) bands: BandTracker,
    pub(super) cost: VisibleCost,
    pub stats: ViewStats,
}

impl View {
    pub fn new(id: ViewId, slot: ViewSlot, config: &ViewConfig) -> Self {
        Self {
            id,
            slot,
            config: *config,
            camera: None,
            matrices: None,
            focus: None,
            clip_planes: ClipPlanes::new(),
            shadow_target: None,
            receiver: None,
            stance: Stance::default(),
            is_stale: true,
            is_searching: false,
            revisions: [0; 2],
            visits: 0..0,
            changed_buckets: Vec::new(),
            culler: Culler::default(),
            next_distance: RenderDistance::new(config),
            next_stats: ViewStats::default(),
            render_distance: RenderDistance::new(config),
            visible: Vec::new(),
            tracker: EventTracker::default(),
            zone_tracker: ZoneTracker::default(),
            bands: BandTracker::default(),
            cost: VisibleCost::UNKNOWN,
            stats: ViewStats::default(),
        }
    }

    /// Drops its proofs and what it has learnt. Its lists stay until it has searched again.
    pub fn restart(&mut self) {
        let distance = self.render_distance.distance;
        self.render_distance = RenderDistance::new(&self.config);
        self.render_distance.distance = distance;
        (self.matrices, self.receiver, self.is_stale) = (None, None, true);
        (self.culler, self.cost) = (Culler::default(), VisibleCost::UNKNOWN);
        self.zone_tracker.restart();
    }

    /// Needs `restart` first, and the index and the zones transferred. Saving cannot fail.
    pub fn transfer<A: Archive>(&mut self, archive: &mut A, index: &Index, zones: &Zones) -> Transfer {
        self.slot = archive.pass(self.slot as u8)?.into();
        archive.value(&mut self.config)?;
        Camera::transfer(&mut self.camera, archive)?;
        archive.option(&mut self.focus)?;
        let planes = archive.pass(self.clip_planes.len() as u8)?;
        if A::LOADS {
            self.clip_planes = (0..MAX_CLIP_PLANES.min(planes.into())).map(|_| Plane::default()).collect();
        }
        self.clip_planes.iter_mut().try_for_each(|plane| archive.value(plane))?;
        let camera = archive.pass(self.receiving_view().unwrap_or_default())?;
        let depths = archive.pass(self.shadow_target.map_or([0.0; 2], |target| target.depths))?;
        self.shadow_target = (camera.0 != 0).then_some(ShadowTarget { camera, depths });
        let distance = &mut self.render_distance.distance;
        archive.value(distance)?;
        let is_valid = || {
            self.config.check().is_ok()
                && self.focus.is_none_or(|focus| {
                    (focus / 2.0).as_vec3().to_array().into_iter().all(check::is_coordinate)
                })
                && u32::from(planes) <= MAX_CLIP_PLANES
                && self.clip_planes.iter().all(Plane::is_valid)
                && (camera.0 == 0 || depths[0] < depths[1])
                && (self.config.min_render_distance..=self.config.max_render_distance).contains(distance)
        };
        archive.require(is_valid, "a view's settings are out of range")?;
        self.tracker.transfer(archive, index)?;
        self.bands.transfer(archive)?;
        self.zone_tracker.transfer(archive, zones)
    }

    pub fn set_config(&mut self, config: &ViewConfig) {
        let range = |config: &ViewConfig| (config.min_render_distance, config.max_render_distance);
        if range(config) != range(&self.config) {
            self.render_distance = RenderDistance::new(config);
        }
        self.is_stale |= core::mem::replace(&mut self.config, *config) != *config;
    }

    #[inline]
    pub fn set_matrices(&mut self, view: &[f32; 16], projection: &[f32; 16], depth_range: u32) -> Result {
        let matrices = Some((view.map(f32::to_bits), projection.map(f32::to_bits), depth_range));
        if matrices != self.matrices {
            self.camera = Some(Camera::from_matrices(view, projection, depth_range)?);
            (self.matrices, self.is_stale) = (matrices, true);
        }
        Ok(())
    }

    pub fn set_camera(&mut self, camera: Camera) {
        self.is_stale |= self.camera.replace(camera) != Some(camera);
        self.matrices = None;
    }

    pub fn set_focus(&mut self, focus: Option<DVec3>) {
        self.is_stale |= core::mem::replace(&mut self.focus, focus) != focus;
    }

    pub fn set_clip_planes(&mut self, planes: ClipPlanes) {
        self.is_stale |= planes != self.clip_planes;
        self.clip_planes = planes;
    }

    pub fn set_shadow_target(&mut self, target: Option<ShadowTarget>) {
        let leader = self.receiving_view();
        self.shadow_target = target;
        if leader != self.receiving_view() {
            (self.receiver, self.is_stale) = (None, true);
        }
    }

    #[inline]
    pub fn receiving_view(&self) -> Option<ViewId> {
        self.shadow_target.map(|target| target.camera)
    }

    /// Takes the camera of its shadow target's view, as a step begins.
    pub fn aim_at(&mut self, receiving: &Self) {
        let receiver = receiving.camera.as_ref().zip(self.shadow_target).map(|(camera, target)| {
            let gauge = Gauge::new(camera, receiving.focus, receiving.config.detail_scale);
            Receiver::new(camera, gauge, receiving.config.margin, target.depths)
        });
        if self.receiver.is_none() {
            self.bands.suspect_all();
        }
        // Whatever the other comes to see, this one must learn its band.
        self.is_stale |= core::mem::replace(&mut self.receiver, receiver) != receiver
            || receiving.is_searching && self.has_bands();
    }

    /// The positions that a shift of the origin moves.
    pub fn anchors(&self) -> impl Iterator<Item = DVec3> {
        self.camera.iter().map(|camera| camera.eye).chain(self.focus)
    }

    pub fn shift(&mut self, by: DVec3) {
        self.camera.iter_mut().for_each(|camera| camera.shift(by));
        self.focus.iter_mut().for_each(|focus| *focus += by);
        self.clip_planes.iter_mut().for_each(|plane| *plane = plane.shifted(by));
        self.stance.gauge.shift(by);
        self.stance.origin += by;
        (self.matrices, self.is_stale) = (None, true);
    }

    /// For an object whose cost has changed from `old` to `new`.
    #[inline]
    pub fn note_cost(&mut self, index: &Index, id: Id, old: f32, new: f32) {
        if !index.costs.is_unused() && old != new && index.bit_columns.is_set(self.slot, index.location(id)) {
            self.cost.replace(old.into(), new.into());
        }
    }

    /// For an object that is about to be removed, which gives no event.
    #[inline]
    pub fn forget(&mut self, index: &Index, id: Id) {
        self.note_cost(index, id, index.costs.get(id.index()), 0.0);
        self.tracker.forget(id);
    }

    /// No more objects than this are visible after the step under way.
    pub(super) fn next_len(&self) -> usize {
        if self.is_searching { self.next_stats.visible as usize } else { self.visible.len() }
    }

    #[inline]
    pub fn drives_updates(&self) -> bool {
        self.config.flags & VIEW_DRIVES_UPDATES != 0
    }

    #[inline]
    pub fn reports_events(&self) -> bool {
        self.config.flags & VIEW_EVENTS != 0
    }

    #[inline]
    pub fn has_bands(&self) -> bool {
        self.bands.is_used()
    }

    #[inline]
    pub fn band(&self, id: Id) -> u32 {
        self.bands.of(id)
    }
}

/// Makes room in a visible list. In a small world it makes room for all `objects`, so that turning the camera
/// never allocates.
#[inline]
pub(super) fn reserve_list(list: &mut Vec<Id>, len: usize, objects: usize) -> Allocation {
    if len > list.capacity() { list.try_room((2 * len).max(65_536).min(objects)) } else { Ok(()) }
}

impl AsRef<Culler> for View {
    fn as_ref(&self) -> &Culler {
        &self.culler
    }
}

impl AsMut<Culler> for View {
    fn as_mut(&mut self) -> &mut Culler {
        &mut self.culler
    }
}

impl HeapSize for View {
    fn heap_size(&self) -> usize {
        let parts: [&dyn HeapSize; 6] = [
            &self.culler,
            &self.zone_tracker,
            &self.visible,
            &self.tracker,
            &self.bands,
            &self.changed_buckets,
        ];
        parts.iter().map(|part| part.heap_size()).sum()
    }
}
