//! Zones: boxes that say what can be seen from inside them.

mod shown;
mod zone;

pub(crate) use self::shown::{Outlook, ViewZones};
pub(crate) use self::zone::Zone;
