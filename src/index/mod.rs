//! Where objects live: a hash of voxels, grouped in buckets, with bounds that cover what they hold.
//!
//! A voxel is a cell of a grid that halves wherever more than 64 objects meet, so its size follows the
//! objects around it. Cells only decide where an object is filed. Every answer comes from the bounds,
//! so an object that is left in the wrong voxel costs time but is never missed.

mod batch;
mod buckets;
mod cell;
mod check;
mod compaction;
mod lanes;
mod motion;
mod node;
mod objects;
mod placement;
mod sights;
mod tree;
mod upkeep;
mod voxel;

use alloc::collections::VecDeque;
use alloc::vec::Vec;

use hashbrown::HashTable;
use smallvec::SmallVec;

pub(crate) use self::batch::Source;
use self::cell::Grid;
pub(crate) use self::lanes::{Block, Blocks, BlocksRef, Location, Place, Record};
pub(crate) use self::node::{FANOUT, Node};
pub(crate) use self::sights::{Seat, Sights};
pub(crate) use self::tree::{TreeKey, Trees};
use self::voxel::Site;
pub(crate) use self::voxel::{VOXEL_LANES, Voxel};
use crate::api::Id;
use crate::base::memory::{Allocation, HeapSize, Sparse};
use crate::base::simd::Vectors;
use crate::base::slots::Slots;
use crate::geometry::Aabb;

/// No voxel, node or block.
pub(crate) const NONE: u32 = u32::MAX;

/// What a box has besides its bounding sphere.
#[derive(Clone, Copy, Default)]
struct BoxPart {
    half_extents: [f32; 3],
    rotation: [f32; 4],
}

pub(crate) struct Index {
    pub vectors: Vectors,
    /// Counts every change that a view could notice.
    pub revision: u64,
    /// Counts changes of an object's layer or flags.
    pub regroupings: u64,
    /// Counts the times that an object has left a lane.
    pub departures: u64,

    // By an id's index.
    pub slots: Slots,
    pub costs: Sparse<f32>,
    box_parts: Sparse<BoxPart>,

    // By voxel.
    pub voxels: Vec<Voxel>,
    /// Bounds of the centres. A move that stays inside them changes nothing else.
    fences: Vec<Aabb>,
    sites: Vec<Site>,
    first_free_voxel: u32,

    pub blocks: Blocks,
    pub nodes: Vec<Node>,
    first_free_node: u32,
    pub trees: Trees,
    pub sights: Sights,

    grid: Grid,
    /// Finds a voxel by its cell.
    table: HashTable<u32>,
    /// The sum of the voxels' depths.
    depth_sum: u64,
    /// Voxels that wait for upkeep, each once.
    rounds: VecDeque<u32>,
    /// Voxels that may hold an oversized object.
    suspects: SmallVec<[u32; 16]>,
    /// Room for the ids of a batch that is being added.
    batch: Vec<Id>,
    layer_counts: [u32; 32],
    steps: u32,
}

impl Index {
    pub fn new() -> Allocation<Self> {
        Ok(Self {
            vectors: Vectors::detect(),
            revision: 0,
            regroupings: 0,
            departures: 0,
            slots: Slots::default(),
            costs: Sparse::new(1.0),
            box_parts: Sparse::new(BoxPart::default()),
            voxels: Vec::new(),
            fences: Vec::new(),
            sites: Vec::new(),
            first_free_voxel: NONE,
            blocks: Blocks::default(),
            nodes: Vec::new(),
            first_free_node: NONE,
            trees: Trees::new()?,
            sights: Sights::default(),
            grid: Grid::default(),
            table: HashTable::new(),
            depth_sum: 0,
            rounds: VecDeque::new(),
            suspects: SmallVec::new(),
            batch: Vec::new(),
            layer_counts: [0; 32],
            steps: 0,
        })
    }

    pub fn len(&self) -> usize {
        self.slots.live()
    }

    /// Whether asking ahead for scattered memory saves more than it costs.
    #[inline(always)]
    pub fn outgrows_caches(&self) -> bool {
        self.voxels.len() > 2048
    }

    pub fn voxel_count(&self) -> usize {
        self.table.len()
    }

    pub fn typical_voxel_size(&self) -> f32 {
        match self.voxel_count() {
            0 => 0.0,
            count => Grid::edge_at(self.depth_sum as f32 / count as f32),
        }
    }

    /// Makes room for `objects` in all, if they fill their voxels as objects usually do.
    pub fn reserve(&mut self, objects: usize) -> Allocation {
        if objects > self.len() {
            self.slots.reserve(objects - self.len())?;
            self.blocks.reserve_total(objects / 12 + 8)?;
            self.reserve_voxels(objects / 32 + 1)?;
        }
        Ok(())
    }

    /// Takes a free seat in `sights`.
    pub fn add_sight(&mut self) -> Allocation<Seat> {
        let seat = self.sights.free_seat();
        self.open_sight(seat).map(|()| seat)
    }

    pub fn open_sight(&mut self, seat: Seat) -> Allocation {
        self.sights.open(seat, self.voxels.capacity(), self.nodes.capacity())
    }
}

impl HeapSize for Index {
    fn heap_size(&self) -> usize {
        let parts: [&dyn HeapSize; 12] = [
            &self.slots,
            &self.costs,
            &self.box_parts,
            &self.voxels,
            &self.fences,
            &self.sites,
            &self.blocks,
            &self.nodes,
            &self.trees,
            &self.sights,
            &self.rounds,
            &self.batch,
        ];
        parts.iter().map(|part| part.heap_size()).sum::<usize>() + self.table.allocation_size()
    }
}
