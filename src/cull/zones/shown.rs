//! The zones that a view can see into.

use alloc::vec::Vec;

use glam::DVec3;

use super::store::Zones;
use crate::api::ZoneId;
use crate::base::memory::{Allocation, HeapSize, TryGrow};
use crate::base::slot_set::SlotSet;
use crate::cull::camera::Camera;
use crate::cull::scenery::Changes;
use crate::geometry::{Aabb, Shape, Sphere};

/// If more zones than this are shown or hidden at once, few proofs would be spared by noting where.
const MOST_NOTED: usize = 64;

#[derive(Default)]
pub(crate) struct ViewZones {
    /// In the latest finished step.
    shown: SlotSet,
    /// In the step under way, and how many those are.
    showing: SlotSet,
    count: usize,
    /// What `showing` was made from. While that stays the same, the sets are not touched.
    source: Source,
    next_source: Source,
    /// Counts the times that `showing` was made, and which of them `shown` is.
    version: u64,
    shown_version: u64,
    /// The zones' revision that the proofs were made under.
    revision: u64,
}

#[derive(Default, PartialEq)]
struct Source {
    /// The zones around the view, with the editions of their lists.
    around: Vec<(ZoneId, u64)>,
    /// If all zones are shown, their `last_added`.
    all_up_to: Option<u64>,
}

/// Where a view looks into zones from.
pub(crate) enum ZoneVantage {
    NoCamera,
    Everywhere,
    /// A `point` in no zone shows them all. Otherwise the zones around `eye` count too.
    From {
        point: DVec3,
        eye: Option<DVec3>,
    },
}

impl ZoneVantage {
    pub fn of(camera: &Camera, focus: Option<DVec3>) -> Self {
        // How far back an orthographic camera stands does not show in its picture.
        let eye = (focus.is_some() && camera.direction.is_none()).then_some(camera.standpoint);
        Self::From { point: focus.unwrap_or(camera.standpoint), eye }
    }
}

impl ViewZones {
    /// Works out what is shown. Returns whether any zone is hidden, and whether no proof under the zones
    /// can stand. Otherwise those stand that do not touch `changes`.
    #[inline]
    pub(crate) fn look(
        &mut self,
        zones: &Zones,
        vantage: ZoneVantage,
        changes: &mut Changes,
    ) -> Allocation<(bool, bool)> {
        if zones.is_empty() {
            return Ok((false, false));
        }
        self.find_source(zones, vantage)?;
        if self.next_source != self.source {
            self.show(zones)?;
        }
        let hides_any = self.count < zones.len();
        let before = core::mem::replace(&mut self.revision, zones.revision);
        Ok((hides_any, hides_any && !self.note_changes(zones, before, changes)))
    }

    fn find_source(&mut self, zones: &Zones, vantage: ZoneVantage) -> Allocation {
        let (Source { around, all_up_to }, mut room) = (&mut self.next_source, Ok(()));
        around.clear();
        let mut add_around = |point: DVec3| {
            let point = point.as_vec3a();
            zones.tree().for_each_near(Aabb::point(point), |position| {
                let zone = &zones[position];
                if zone.solid.touches(&Shape::Sphere(Sphere::new(point.into(), 0.0))) {
                    room = room.and(around.try_push((zone.id, zones.lists.edition(zone.id))));
                }
            });
            !around.is_empty()
        };
        // A zone around both is listed twice, which shows no more.
        if let ZoneVantage::From { point, eye } = vantage
            && add_around(point)
            && let Some(eye) = eye
        {
            add_around(eye);
        }
        let is_confined = matches!(vantage, ZoneVantage::NoCamera) || !around.is_empty();
        *all_up_to = (!is_confined).then_some(zones.last_added);
        room
    }

    fn show(&mut self, zones: &Zones) -> Allocation {
        // In this order, so that `shown` has room for `showing` even after a failure.
        self.shown.reserve(zones.live.end())?;
        self.showing.reserve(zones.live.end())?;
        self.source.around.try_headroom(self.next_source.around.len())?;
        core::mem::swap(&mut self.source, &mut self.next_source);
        self.version += 1;
        if self.source.all_up_to.is_some() {
            self.showing.copy_from(&zones.live);
            self.count = zones.len();
            return Ok(());
        }
        self.showing.clear();
        self.count = 0;
        for (zone, _) in &self.source.around {
            for seen in zones.sees(*zone).iter().chain([zone]) {
                self.count += usize::from(self.showing.insert(seen.index()));
            }
        }
        Ok(())
    }

    /// Returns whether `changes` covers all that has changed since the zones' revision `before`.
    fn note_changes(&self, zones: &Zones, before: u64, changes: &mut Changes) -> bool {
        match before == zones.revision {
            true => changes.clear(),
            false => *changes = zones.changes,
        }
        let mut count = 0;
        if self.version != self.shown_version {
            self.showing.for_each_difference(&self.shown, &mut |index| {
                count += 1;
                if count <= MOST_NOTED {
                    changes.add(zones.at_index(index).solid.bounds());
                }
            });
        }
        count <= MOST_NOTED && before >= zones.changes_since
    }

    #[inline]
    pub(crate) fn commit(&mut self) {
        if core::mem::replace(&mut self.shown_version, self.version) != self.version {
            self.shown.copy_from(&self.showing);
        }
    }

    /// The zones that the search under way, or else the latest, can see into.
    pub fn showing(&self) -> &SlotSet {
        &self.showing
    }

    /// Changes whenever `showing` may have, except by `forget`.
    pub fn version(&self) -> u64 {
        self.version
    }

    pub(super) fn is_showing(&self, zone: ZoneId) -> bool {
        self.showing.contains(zone.index())
    }

    pub fn was_shown(&self, zone: ZoneId) -> bool {
        self.shown.contains(zone.index())
    }

    pub fn forget(&mut self, zone: ZoneId) {
        self.count -= usize::from(self.is_showing(zone));
        for set in [&mut self.shown, &mut self.showing] {
            set.remove(zone.index());
        }
    }
}

impl HeapSize for ViewZones {
    fn heap_size(&self) -> usize {
        self.shown.heap_size()
            + self.showing.heap_size()
            + self.source.around.heap_size()
            + self.next_source.around.heap_size()
    }
}
