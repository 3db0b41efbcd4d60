//! Zones: boxes that say what can be seen from inside them.

mod shown;
mod zone;

pub(crate) use self::shown::{ViewZones, ZoneVantage};
pub(crate) use self::zone::Zone;
