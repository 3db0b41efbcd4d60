//! The index's data, and the ways to read it. The other files of this folder edit it.

use alloc::collections::VecDeque;
use alloc::vec::Vec;

use arrayvec::ArrayVec;
use hashbrown::HashTable;

use super::bit_columns::{BitColumn, BitColumns};
use super::cell::Grid;
use super::lane::{LaneMut, LaneRef};
use super::location::{Location, Place};
use super::node::Node;
use super::octet_bounds::OctetBounds;
use super::page::BLOCK_LANES;
use super::plan::Plans;
use super::pool::Blocks;
use super::tree::{NONE, Trees};
use super::voxel::{Activity, ColdVoxel, LooseBounds, Voxel};
use crate::api::{Id, ObjectOptions};
use crate::base::bits;
use crate::base::memory::{Allocation, HeapSize, Sparse};
use crate::base::simd::{Vectors, WITH_SHORTCUTS};
use crate::base::slot_set::SlotSet;
use crate::base::slots::Slots;
use crate::geometry::{Aabb, OrientedBox, Shape, Sphere};

/// What a box has besides its bounding sphere. Padded, so that it lies in one cache line.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct BoxPart {
    pub(super) half_extents: [f32; 3],
    pub(super) rotation: [f32; 4],
}

/// The next voxel to sort, and the block that it starts at.
#[derive(Clone, Copy)]
pub(super) struct Progress {
    pub voxel: usize,
    pub block: u32,
}

#[derive(Default)]
pub(super) struct MoveCounts {
    pub this_step: usize,
    pub last_step: usize,
    /// Objects that went to a tree of movers in this step, one by one.
    pub set_apart: usize,
}

pub(crate) struct Index {
    pub vectors: Vectors,
    /// Counts every change that could alter which objects lie in some volume.
    pub revision: u64,
    /// Counts changes of an object's layer or flags.
    pub regroupings: u64,
    /// Counts the times that an object has left a lane. While it stands still, every `Place` stays right.
    pub departures: u64,
    /// Whether it has ever made do without memory. Its answers are still right, but no replay could give their order.
    pub has_run_short: bool,

    // By an id's index.
    pub slots: Slots,
    /// For finding repeats in a batch, and empty between calls. It grows with the slots, since a removal
    /// must not need memory.
    pub(super) marks: SlotSet,
    pub costs: Sparse<f32>,
    pub update_costs: Sparse<f32>,
    pub(super) box_parts: Sparse<BoxPart>,

    // By voxel.
    pub voxels: Vec<Voxel>,
    pub(super) loose_bounds: Vec<LooseBounds>,
    /// Empty in a build without shortcuts.
    pub(super) octet_bounds: Vec<OctetBounds>,
    pub(super) cold_voxels: Vec<ColdVoxel>,
    pub(super) first_free_voxel: u32,

    pub blocks: Blocks,
    pub nodes: Vec<Node>,
    pub(super) first_free_node: u32,
    pub trees: Trees,
    pub bit_columns: BitColumns,

    pub(super) grid: Grid,
    /// Finds a voxel by its cell.
    pub(super) table: HashTable<u32>,
    /// The sum of the voxels' depths, from which the stats get a typical size.
    pub(super) depth_sum: u64,
    /// Voxels that wait for upkeep, each once.
    pub(super) upkeep_queue: VecDeque<u32>,
    /// Voxels that may hold an oversized object.
    pub(super) maybe_oversized: ArrayVec<u32, 16>,
    /// Room for the ids of a batch that is being added.
    pub(super) batch: Vec<Id>,
    pub(super) layer_counts: [u32; 32],
    pub(super) plans: Plans,
    pub(super) moves: MoveCounts,
    /// How far the latest bulk load has been put in order, unless it all has.
    pub(super) compacted: Option<Progress>,
    pub(super) steps: u32,
}

impl Index {
    pub fn new() -> Allocation<Self> {
        Ok(Self {
            vectors: Vectors::detect(),
            revision: 0,
            regroupings: 0,
            departures: 0,
            has_run_short: false,
            slots: Slots::default(),
            marks: SlotSet::default(),
            costs: Sparse::new(1.0),
            update_costs: Sparse::new(1.0),
            box_parts: Sparse::new(BoxPart::default()),
            voxels: Vec::new(),
            loose_bounds: Vec::new(),
            octet_bounds: Vec::new(),
            cold_voxels: Vec::new(),
            first_free_voxel: NONE,
            blocks: Blocks::default(),
            nodes: Vec::new(),
            first_free_node: NONE,
            trees: Trees::new()?,
            bit_columns: BitColumns::default(),
            grid: Grid::default(),
            table: HashTable::new(),
            depth_sum: 0,
            upkeep_queue: VecDeque::new(),
            maybe_oversized: ArrayVec::new(),
            batch: Vec::new(),
            layer_counts: [0; 32],
            plans: Plans::default(),
            moves: MoveCounts::default(),
            compacted: None,
            steps: 0,
        })
    }

    /// Makes room for `count` more ids.
    #[inline]
    pub(super) fn reserve_ids(&mut self, count: usize) -> Allocation {
        self.slots.reserve(count)?;
        self.marks.reserve(self.slots.end() + count + 1)
    }

    /// For work that it can do without. Returns whether that was done.
    #[inline]
    pub(super) fn attempt(&mut self, work: impl FnOnce(&mut Self) -> Allocation) -> bool {
        let has_failed = work(self).is_err();
        if has_failed {
            self.has_run_short = true;
        }
        !has_failed
    }

    pub fn len(&self) -> usize {
        self.slots.live()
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

    #[inline(always)]
    pub fn at(&self, voxel: usize, lane: usize) -> Location {
        Location { voxel, lane, block: self.voxels[voxel].block_of(lane) }
    }

    #[inline(always)]
    pub fn lane(&self, at: Location) -> LaneRef<'_> {
        self.blocks.lane(at.place())
    }

    #[inline(always)]
    pub fn lane_mut(&mut self, at: Location) -> LaneMut<'_> {
        self.blocks.lane_mut(at.place())
    }

    #[inline(always)]
    pub(super) fn importance(&self, at: Location) -> f32 {
        self.blocks.importance(at.block)[at.lane % BLOCK_LANES]
    }

    #[inline(always)]
    pub fn user_data(&self, at: Location) -> u64 {
        self.lane(at).record().user_data
    }

    #[inline(always)]
    pub fn locate(&self, id: Id) -> Option<Location> {
        self.slots.get(id.0).map(|slot| Location::of(slot, &self.blocks.owners))
    }

    /// Where an object is now, if it is live. If it is still at `place`, its slot is not read, which in a
    /// large world would wait for memory.
    #[inline(always)]
    pub fn follow(&self, id: Id, place: Place) -> Option<Place> {
        if self.blocks.lane(place).id() == id { Some(place) } else { self.locate(id).map(Location::place) }
    }

    /// The location of an object that is known to be live.
    #[inline(always)]
    pub fn location(&self, id: Id) -> Location {
        Location::of(self.slots.of(id.0), &self.blocks.owners)
    }

    #[inline]
    pub fn shape(&self, at: Location) -> Shape {
        let object = self.lane(at);
        let center = object.center();
        if !bits::has(self.voxels[at.voxel].boxes, at.lane) {
            return Sphere::new(center, object.radius()).into();
        }
        self.box_at(object.id(), center).into()
    }

    /// The shape of an object that is known to be live, for callers that would rather be small than fast.
    #[inline(never)]
    pub fn shape_of(&self, id: Id) -> Shape {
        self.shape(self.location(id))
    }

    /// The shape of an object that is known to be a box with this centre.
    #[inline]
    pub fn box_at(&self, id: Id, center: [f32; 3]) -> OrientedBox {
        let part = self.box_parts.get(id.index());
        OrientedBox::new(center, part.half_extents, part.rotation)
    }

    #[inline]
    pub fn prefetch_box(&self, id: Id) {
        self.box_parts.prefetch(id.index());
    }

    pub fn options(&self, at: Location) -> ObjectOptions {
        let (lane, tree) = (self.lane(at).read(), self.voxels[at.voxel].tree);
        ObjectOptions {
            layer: tree.layer() as u32,
            flags: tree.flags(),
            importance: self.importance(at),
            user_data: lane.record.user_data,
            cost: self.costs.get(lane.id.index()),
            update_cost: self.update_costs.get(lane.id.index()),
            ..ObjectOptions::default()
        }
    }

    pub fn count(&self, layers: u32) -> usize {
        bits::ones(layers).map(|layer| self.layer_counts[layer] as usize).sum()
    }

    #[inline(always)]
    pub fn octet_bounds(&self, voxel: usize) -> Option<&OctetBounds> {
        self.octet_bounds
            .get(voxel)
            .filter(|_| WITH_SHORTCUTS && self.voxels[voxel].activity == Activity::Fitted)
    }

    /// Bounds of a voxel's centres, and of its radii.
    #[inline(always)]
    pub fn centers_and_largest_radius(&self, voxel: usize) -> (Aabb, f32) {
        (self.loose_bounds[voxel].centers(), self.loose_bounds[voxel].radius())
    }

    #[inline]
    pub fn id_at(&self, voxel: usize, lane: usize) -> Id {
        self.lane(self.at(voxel, lane)).id()
    }

    pub(super) fn schedule_upkeep(&mut self, voxel: usize) {
        if !core::mem::replace(&mut self.cold_voxels[voxel].awaits_upkeep, true) {
            self.upkeep_queue.push_back(voxel as u32);
        }
    }

    pub fn set_bits(&mut self, column: BitColumn, voxel: usize, lanes: u64) {
        self.bit_columns.lanes_mut(column)[voxel] |= lanes;
        self.bit_columns.mark_non_empty(u64::from(lanes != 0) << column, self.voxels[voxel].bucket);
    }

    /// Returns whether it was set.
    pub fn clear_bit(&mut self, column: BitColumn, at: Location) -> bool {
        let was_set = self.bit_columns.is_open(column) && self.bit_columns.is_set(column, at);
        if was_set {
            self.bit_columns.lanes_mut(column)[at.voxel] ^= 1 << at.lane;
        }
        was_set
    }

    /// Starts to carry a column, with no bit set, unless it is carried already.
    pub fn open_column(&mut self, column: BitColumn) -> Allocation {
        self.bit_columns.open(column, self.voxels.capacity(), self.nodes.capacity())
    }
}

impl HeapSize for Index {
    fn heap_size(&self) -> usize {
        let parts: [&dyn HeapSize; 16] = [
            &self.slots,
            &self.marks,
            &self.costs,
            &self.update_costs,
            &self.box_parts,
            &self.voxels,
            &self.loose_bounds,
            &self.octet_bounds,
            &self.cold_voxels,
            &self.blocks,
            &self.nodes,
            &self.trees,
            &self.bit_columns,
            &self.upkeep_queue,
            &self.batch,
            &self.plans,
        ];
        parts.iter().map(|part| part.heap_size()).sum::<usize>() + self.table.allocation_size()
    }
}
