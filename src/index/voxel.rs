//! A voxel: up to 64 objects in dense lanes.

use glam::{Vec3, Vec3A, Vec4};

use super::block::Block;
use super::cell::Cell;
use super::page::BLOCK_LANES;
use super::pool::BlocksRef;
use super::tree::TreeKey;
use crate::base::bits;
use crate::geometry::Aabb;

pub(crate) const VOXEL_LANES: usize = 64;

/// The part of a voxel that searches read.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(crate) struct Voxel {
    /// 0 where it has none.
    pub blocks: [u32; VOXEL_LANES / BLOCK_LANES],
    /// The lanes that hold a box.
    pub boxes: u64,
    pub bucket: u32,
    pub tree: TreeKey,
    pub(super) count: u8,
    pub(super) activity: Activity,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Activity {
    /// Its objects may move without a change of its bucket's version.
    Moving,
    #[default]
    Edited,
    /// Nothing in it has changed since its bounds were fitted, and in builds with shortcuts its `OctetBounds`.
    Fitted,
}

impl Voxel {
    #[inline(always)]
    pub fn is_moving(&self) -> bool {
        self.activity == Activity::Moving
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        usize::from(self.count).min(VOXEL_LANES)
    }

    /// A bit for each lane in use.
    #[inline(always)]
    pub fn all(&self) -> u64 {
        bits::first(self.len())
    }

    #[inline(always)]
    pub fn block_of(&self, lane: usize) -> u32 {
        self.blocks[lane / BLOCK_LANES % 4]
    }

    /// All four of its blocks, with the empty one for those that it lacks.
    #[inline(always)]
    pub fn blocks_in<'a>(&self, pool: BlocksRef<'a>) -> [Block<'a>; 4] {
        let [a, b, c, d] = self.blocks;
        [pool.at(a), pool.at(b), pool.at(c), pool.at(d)]
    }

    /// The blocks in use.
    #[inline(always)]
    pub fn used_blocks(&self) -> &[u32] {
        &self.blocks[..self.len().div_ceil(BLOCK_LANES)]
    }
}

/// The part of a voxel that only edits read.
#[derive(Clone, Copy, Default)]
pub(super) struct ColdVoxel {
    pub cell: Cell,
    /// The neighbours in its tree, in the order of their cells. `next` also links free voxels.
    pub previous: u32,
    pub next: u32,
    /// The step at which upkeep last found that something in it had moved.
    pub moved_at: u16,
    /// Whether its number is in the queue for upkeep, which outlasts the voxel's being freed and reused.
    pub awaits_upkeep: bool,
}

/// Bounds of a voxel's centres, with room to spare, and the largest radius that its objects may have. An edit
/// that stays inside them changes nothing else.
///
/// They are *open* while the voxel is known to be moving. Closed, they admit no move, so the first one takes the
/// slow path and is noticed. That way a move pays for no flag.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub(super) struct LooseBounds {
    /// The fourth element is 0 if they are open, or else infinity.
    low: Vec4,
    /// The fourth is the radius.
    high: Vec4,
}

impl LooseBounds {
    pub const EMPTY: Self = Self {
        low: Vec4::INFINITY,
        high: Vec4::new(f32::NEG_INFINITY, f32::NEG_INFINITY, f32::NEG_INFINITY, 0.0),
    };

    /// Takes a centre and a radius.
    #[inline(always)]
    pub fn admit(&self, sphere: Vec4) -> bool {
        (self.low.cmple(sphere) & sphere.cmple(self.high)).all()
    }

    #[inline(always)]
    pub fn centers(&self) -> Aabb {
        Aabb { low: Vec3A::from_vec4(self.low), high: Vec3A::from_vec4(self.high) }
    }

    #[inline(always)]
    pub fn radius(&self) -> f32 {
        self.high.w
    }

    /// Bounds of the objects themselves.
    #[inline(always)]
    pub fn outer(&self) -> Aabb {
        self.centers().padded(Vec3A::splat(self.radius()))
    }

    #[inline(always)]
    pub fn set(&mut self, centers: Aabb, radius: f32) {
        (self.low, self.high) = (centers.low.extend(self.low.w), centers.high.extend(radius));
    }

    #[inline(always)]
    pub fn are_open(&self) -> bool {
        self.low.w == 0.0
    }

    pub fn set_open(&mut self, open: bool) {
        self.low.w = if open { 0.0 } else { f32::INFINITY };
    }

    pub fn shift(&mut self, offset: Vec3) {
        (self.low, self.high) = (self.low + offset.extend(0.0), self.high + offset.extend(0.0));
    }
}
