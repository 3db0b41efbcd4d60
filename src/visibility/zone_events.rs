//! Tells the host when a view starts or stops seeing into a zone.

use alloc::vec::Vec;

use crate::api::{EVENT_ZONE_HIDDEN, EVENT_ZONE_SHOWN, ViewId, ZoneEvent, ZoneId};
use crate::base::memory::{Allocation, HeapSize};
use crate::base::registry::Registry;
use crate::base::slot_set::SlotSet;
use crate::cull::{ViewZones, Zone};

#[derive(Default)]
pub(crate) struct ZoneTracker {
    /// The zones whose latest event showed them.
    announced: SlotSet,
}

impl ZoneTracker {
    /// Makes room for `announce`, and returns how many events it will give.
    pub(super) fn reserve(&mut self, zones: &Registry<Zone>, seen: &ViewZones) -> Allocation<usize> {
        self.announced.reserve(zones.end())?;
        Ok(zones
            .iter()
            .filter(|zone| seen.is_showing(zone.id) != self.announced.contains(zone.id.index()))
            .count())
    }

    /// Reports the zones that have become `shown`, or hidden. `events` must have room.
    pub fn announce(
        &mut self,
        zones: &[Zone],
        seen: &ViewZones,
        view: ViewId,
        shown: bool,
        events: &mut Vec<ZoneEvent>,
    ) {
        for zone in zones {
            let index = zone.id.index();
            if seen.is_showing(zone.id) == shown && self.announced.contains(index) != shown {
                let kind = if shown { EVENT_ZONE_SHOWN } else { EVENT_ZONE_HIDDEN };
                events.push(ZoneEvent { user_data: zone.user_data, zone: zone.id, kind, view, reserved: 0 });
                if shown {
                    self.announced.insert(index);
                } else {
                    self.announced.remove(index);
                }
            }
        }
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
