//! Where objects live: a hash of voxels, grouped in buckets, with bounds that cover what they hold.
//!
//! A voxel is a cell of a grid that halves wherever more than 64 objects meet, so its size follows the
//! objects around it. Cells only decide where an object is filed. Every answer comes from the bounds,
//! so an object that is left in the wrong voxel costs time but is never missed.
//!
//! The index knows none of its clients. What they keep for each object travels with it as a `Payload` or
//! in a `BitColumn`, and only they know what it means.

// The parts. The blank lines keep rustfmt from sorting these, since each builds on those before it.
mod tree;

mod cell;
mod node;
mod octet_bounds;
mod page;

mod lane;

mod block;

mod location;

mod bit_columns;
mod octet_lanes;

mod pool;

mod voxel;

mod plan;

mod store;

// The edits.
mod binding;
mod buckets;
mod lanes;

mod bounds;

mod placement;

mod compaction;
mod gather;
mod oversized;

mod motion;
mod shift;
mod upkeep;

mod objects;

mod batch;
mod batch_moves;
mod check;
mod transfer;

pub(crate) use self::batch::Source;
pub(crate) use self::bit_columns::BitColumn;
pub(crate) use self::block::Block;
pub(crate) use self::lane::{LaneIn, LaneMut};
pub(crate) use self::location::{Location, Place};
pub(crate) use self::node::{FANOUT, Node};
pub(crate) use self::octet_lanes::OctetLanes;
pub(crate) use self::page::{Page, Payload, SearchBlock};
pub(crate) use self::plan::FIRST_OWN_COLUMN;
pub(crate) use self::pool::{BlocksMut, BlocksRef, OctetColumns};
pub(crate) use self::store::Index;
pub(crate) use self::voxel::{VOXEL_LANES, Voxel};
