//! Occluders: the volume that each box hides alone, and the drawing of all into a depth buffer.

mod casting;
mod choice;
mod fusing;
mod occluder;
mod stage;
mod volume;
mod welds;

pub(super) use self::casting::cast;
pub(crate) use self::fusing::Fusing;
pub(super) use self::fusing::Sitting;
pub(crate) use self::occluder::{Occluder, Occluders, PlacedSurface};
pub(super) use self::stage::Stage;
pub(super) use self::volume::OcclusionVolume;
