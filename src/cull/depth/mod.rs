//! A small depth buffer in which occluders hide together. Each depth is true for the whole of its pixel.
//!
//! Nothing here fuses a multiply with an add, so every processor hides the same objects. docs/proofs.md has the argument.

mod box_raster;
mod buffer;
mod horizon;
mod lens;
mod pixels;
mod triangle_raster;

pub(super) use self::box_raster::ScreenBox;
pub(crate) use self::buffer::DepthBuffer;
pub(super) use self::buffer::Sight;
pub(super) use self::horizon::{COLUMN_ANGLE, Horizon, LineOfGround, level_of_line};
pub(super) use self::lens::{Lens, MOST_CUTS, Patch, SkewBox};
pub(super) use self::triangle_raster::{Corner, Coverage, EdgeState, Footprint};
