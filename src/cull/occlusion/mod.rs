//! Occluders, and the volumes that they hide.

mod casting;
mod choice;
mod occluder;
mod stage;
mod volume;

pub(super) use self::casting::cast;
pub(crate) use self::occluder::{Occluder, Occluders};
pub(super) use self::stage::Stage;
pub(super) use self::volume::OcclusionVolume;
