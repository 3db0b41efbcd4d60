//! Zones.

use super::state::World;
use crate::api::{Error, ErrorKind, MAX_ZONES, Result, ViewId, ZoneEvent, ZoneId};
use crate::base::strided::Strided;
use crate::cull::Zone;
use crate::geometry::OrientedBox;
use crate::recording::Record;

impl World {
    /// Adds a zone, from which only itself can be seen until it has a list. `user_data` comes back in
    /// its events.
    pub fn add_zone(&mut self, shape: OrientedBox, user_data: u64) -> Result<ZoneId> {
        let shape = shape.checked()?;
        if self.zones.len() == MAX_ZONES as usize {
            return Err(Error::new(ErrorKind::Limit, "the world", "would pass the limit of 16384 zones"));
        }
        let id = self.zones.add(shape, user_data)?;
        self.stages.link_zones();
        self.revision += 1;
        self.record(&Record::AddZone { shape, user_data });
        Ok(id)
    }

    /// Moves or reshapes a zone.
    pub fn set_zone_box(&mut self, zone: ZoneId, shape: OrientedBox) -> Result {
        self.zone(zone)?;
        let shape = shape.checked()?;
        self.zones.set_shape(zone, shape);
        self.revision += 1;
        self.record(&Record::SetZoneBox { zone, shape });
        Ok(())
    }

    /// A zone's box, with a unit rotation and no negative extent.
    pub fn zone_box(&self, zone: ZoneId) -> Result<OrientedBox> {
        Ok(self.zone(zone)?.shape)
    }

    /// Replaces the list of the zones that can be seen from `zone`, besides itself. Sight is one-way.
    pub fn set_zone_sees(&mut self, zone: ZoneId, seen: &[ZoneId]) -> Result {
        self.set_zone_sees_strided(zone, seen.into())
    }

    pub(crate) fn set_zone_sees_strided(&mut self, zone: ZoneId, seen: Strided<ZoneId>) -> Result {
        self.zone(zone)?;
        if seen.len() > MAX_ZONES as usize {
            return Err(
                Error::new(ErrorKind::Limit, "seen", "is past the limit of 16384 zones").got(seen.len())
            );
        }
        if let Some(i) = seen.iter().position(|other| self.zones.get(other.0).is_none()) {
            return Err(Error::stale("seen zone", seen.get(i).0).at(i));
        }
        self.zones.set_sees(zone, seen)?;
        self.revision += 1;
        self.record(&Record::SetZoneSees { zone, seen });
        Ok(())
    }

    /// The list that was set for a zone, without the zones that were removed since. A removal may
    /// change its order.
    pub fn zone_sees(&self, zone: ZoneId) -> Result<&[ZoneId]> {
        self.zone(zone)?;
        Ok(self.zones.sees(zone))
    }

    /// Removes a zone, without an event, and takes it off every list.
    pub fn remove_zone(&mut self, zone: ZoneId) -> Result {
        self.zone(zone)?;
        self.zones.remove(zone);
        for view in self.views.iter_mut() {
            view.culler.zones.forget(zone);
            view.zone_tracker.forget(zone);
        }
        self.revision += 1;
        self.record(&Record::RemoveZone { zone });
        Ok(())
    }

    /// Whether a view could see into a zone in the latest step. From outside every zone, all are shown.
    pub fn is_zone_shown(&self, view: ViewId, zone: ZoneId) -> Result<bool> {
        self.zone(zone)?;
        Ok(self.view(view)?.culler.zones.was_shown(zone))
    }

    /// The latest step's events of zones, for every view: shown, then hidden. Zones start as hidden.
    pub fn zone_events(&self) -> &[ZoneEvent] {
        &self.zone_events
    }

    fn zone(&self, zone: ZoneId) -> Result<&Zone> {
        self.zones.get(zone.0).ok_or_else(|| Error::stale("zone", zone.0))
    }
}
