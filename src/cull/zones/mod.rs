//! Zones: boxes that say what can be seen from inside them.

mod hiding;
mod lists;
mod shown;
mod store;
mod zone;

pub(super) use self::hiding::hide_in_zones;
pub(crate) use self::shown::{ViewZones, ZoneVantage};
pub(crate) use self::store::Zones;
pub(crate) use self::zone::Zone;
