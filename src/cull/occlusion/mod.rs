//! Occluders, and the volumes that they hide.

mod casting;
mod occluder;
mod volume;

pub(super) use self::casting::{Stage, cast};
pub(crate) use self::occluder::Occluder;
pub(super) use self::volume::OcclusionVolume;
