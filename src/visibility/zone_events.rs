//! Tells the host when a view starts or stops seeing into a zone.

use alloc::vec::Vec;

use crate::api::{EVENT_ZONE_HIDDEN, EVENT_ZONE_SHOWN, ViewId, ZoneEvent, ZoneId};
use crate::base::archive::{Archive, Transfer};
use crate::base::memory::{Allocation, HeapSize};
use crate::base::slot_set::SlotSet;
use crate::cull::{ViewZones, Zones};

#[derive(Default)]
pub(crate) struct ZoneTracker {
    /// The zones whose latest event showed them.
    announced: SlotSet,
    /// The version of the view's zones that those are.
    version: u64,
}

impl ZoneTracker {
    /// Makes room for `announce`, and returns how many events it will give.
    #[inline]
    pub(super) fn reserve(&mut self, seen: &ViewZones) -> Allocation<usize> {
        let mut count = 0;
        if self.version != seen.version() {
            self.announced.reserve(seen.showing().end())?;
            seen.showing().for_each_difference(&self.announced, &mut |_| count += 1);
        }
        Ok(count)
    }

    /// Reports the zones that have become `shown`, or hidden, which must come second. `events` must have room.
    pub fn announce(
        &mut self,
        zones: &Zones,
        seen: &ViewZones,
        view: ViewId,
        shown: bool,
        events: &mut Vec<ZoneEvent>,
    ) {
        if self.version == seen.version() {
            return;
        }
        let kind = if shown { EVENT_ZONE_SHOWN } else { EVENT_ZONE_HIDDEN };
        seen.showing().for_each_difference(&self.announced, &mut |index| {
            if seen.showing().contains(index) == shown {
                let zone = zones.at_index(index);
                events.push(ZoneEvent { user_data: zone.user_data, zone: zone.id, kind, view, reserved: 0 });
            }
        });
        if !shown {
            self.announced.copy_from(seen.showing());
            self.version = seen.version();
        }
    }

    /// For a view whose zones start anew.
    pub(super) fn restart(&mut self) {
        self.version = 0;
    }

    pub(super) fn transfer(&mut self, archive: &mut impl Archive, zones: &Zones) -> Transfer {
        self.announced.transfer(archive, zones.slots())
    }

    /// Removal gives no event.
    pub fn forget(&mut self, zone: ZoneId) {
        self.announced.remove(zone.index());
    }
}

impl HeapSize for ZoneTracker {
    fn heap_size(&self) -> usize {
        self.announced.heap_size()
    }
}
