//! The voxel hash: finds the voxel for a position, and makes, splits and frees voxels.

use glam::Vec3A;

use super::cell::{Cell, MAX_DEPTH};
use super::octet_bounds::OctetBounds;
use super::page::BLOCK_LANES;
use super::store::Index;
use super::tree::{NONE, TreeKey};
use super::voxel::{ColdVoxel, LooseBounds, VOXEL_LANES, Voxel};
use crate::api::Id;
use crate::base::memory::{Allocation, OutOfMemory, TryGrow};
use crate::base::simd::WITH_SHORTCUTS;
use crate::geometry::Aabb;

/// Neighbouring voxels are nearly the same size, so these depths around the last hit rarely all miss.
const PROBES: [i32; 7] = [0, -1, 1, -2, 2, -3, 3];

impl Index {
    /// A voxel for a key, with room and a block for one more object, which the caller must `put`
    /// there. Other objects may change lanes, even if it fails.
    #[inline]
    pub(super) fn voxel_with_room(&mut self, key: &Cell) -> Allocation<usize> {
        loop {
            self.blocks.reserve(1)?;
            let found = match self.probe(key).map_or_else(|| self.descend(key), Ok) {
                Ok(voxel) => voxel as usize,
                Err(neighbours) => return self.fill_gap(key, neighbours),
            };
            let depth = self.cold_voxels[found].cell.depth();
            self.trees.get_mut(key.tree).hint = found as u32;
            if self.voxels[found].len() < VOXEL_LANES && depth >= self.grid.min_depth {
                return Ok(found);
            }
            self.split(found)?;
        }
    }

    #[inline]
    fn probe(&mut self, key: &Cell) -> Option<u32> {
        let hint = self.trees.get_mut(key.tree).hint;
        let last = &self.cold_voxels.get(hint as usize)?.cell;
        if key.at_depth(last.depth()) == *last && self.voxels[hint as usize].len() > 0 {
            return Some(hint);
        }
        PROBES.into_iter().find_map(|step| {
            let cell = key.at_depth(last.depth().saturating_add_signed(step).min(MAX_DEPTH));
            self.table.find(cell.hash(), |&voxel| self.cold_voxels[voxel as usize].cell == cell).copied()
        })
    }

    /// Finds a key's voxel at any depth through the buckets, or else the voxels before and after it.
    #[inline(never)]
    fn descend(&mut self, key: &Cell) -> Result<u32, [u32; 2]> {
        let mut child = self.trees.get_mut(key.tree).root;
        if child == NONE {
            return Err([NONE; 2]);
        }
        let cold = loop {
            let node = &self.nodes[child as usize];
            let cold_of = |child: u32| &self.cold_voxels[self.first_voxel(node.height, child) as usize];
            child =
                node.child(node.children()[1..].partition_point(|&child| cold_of(child).cell.starts_by(key)));
            if node.is_bucket() {
                break cold_of(child);
            }
        };
        match (cold.cell.contains(key), cold.cell.starts_by(key)) {
            (true, _) => Ok(child),
            (_, true) => Err([child, cold.next]),
            _ => Err([NONE, child]),
        }
    }

    /// Makes a voxel of the largest free cell around a key, in the bucket of the nearer neighbour.
    #[inline(never)]
    fn fill_gap(&mut self, key: &Cell, [before, after]: [u32; 2]) -> Allocation<usize> {
        let free_from = |voxel: u32| {
            self.cold_voxels.get(voxel as usize).map_or(0, |cold| cold.cell.shared_depth(key) + 1)
        };
        let (past_before, past_after) = (free_from(before), free_from(after));
        let cell = key.at_depth(past_before.max(past_after).max(self.grid.min_depth));
        let neighbour = if past_before >= past_after { before } else { after };
        self.reserve_voxels(self.voxel_count() + 1)?;
        let (bucket, position) = match neighbour {
            NONE => {
                let root = self.new_node(key.tree, 0)?;
                self.trees.set_root(key.tree, root);
                (root, 0)
            }
            _ => {
                let (bucket, position) = self.room_beside(neighbour)?;
                (bucket, position + usize::from(neighbour == before))
            }
        };
        let voxel = self.new_voxel(cell, [before, after], bucket, position);
        self.trees.get_mut(key.tree).hint = voxel as u32;
        self.set_strays_apart(bucket);
        Ok(voxel)
    }

    /// The bucket and position of a voxel, once that bucket has room for another.
    fn room_beside(&mut self, voxel: u32) -> Allocation<(u32, usize)> {
        self.make_room_in(self.voxels[voxel as usize].bucket)?;
        let bucket = self.voxels[voxel as usize].bucket;
        Ok((bucket, self.nodes[bucket as usize].position_of(voxel)))
    }

    /// Makes a voxel's cell smaller, because it is full or larger than the host allows. Its objects
    /// divide at the first cell wall that passes between them.
    #[inline(never)]
    pub(super) fn split(&mut self, voxel: usize) -> Allocation {
        let ColdVoxel { cell, next, .. } = self.cold_voxels[voxel];
        let count = self.voxels[voxel].len();
        let mut keys = [Cell::default(); VOXEL_LANES];
        for (lane, key) in keys[..count].iter_mut().enumerate() {
            let object = self.lane(self.at(voxel, lane));
            self.slots.prefetch(object.id().0);
            *key = cell.clamp(self.grid.key(Vec3A::from(object.center()), object.id(), cell.tree));
        }
        let keys = &keys[..count];
        let wall = Cell::depth_shared_by(keys);
        self.reserve_voxels(self.voxel_count() + 1)?;
        if count < VOXEL_LANES && wall >= self.grid.min_depth {
            self.set_cell(voxel, keys[0].at_depth(self.grid.min_depth));
            return Ok(());
        }
        self.blocks.reserve(VOXEL_LANES / BLOCK_LANES)?;
        let (bucket, position) = self.room_beside(voxel as u32)?;
        let half = |upper: bool| {
            keys.iter().find(|key| key.is_upper_at(wall) == upper).unwrap_or(&cell).at_depth(wall + 1)
        };
        self.set_cell(voxel, half(false));
        let upper = self.new_voxel(half(true), [voxel as u32, next], bucket, position + 1);
        // From the last lane down, so that the lanes still to be read stay where they are.
        for lane in (0..count).rev().filter(|&lane| keys[lane].is_upper_at(wall)) {
            let member = self.take(self.at(voxel, lane));
            self.put(upper, &member);
        }
        if self.voxels[voxel].is_moving() {
            self.mark_moving(upper);
        }
        for half in [upper, voxel] {
            self.refit(half);
            self.note_if_oversized(half);
        }
        self.set_strays_apart(bucket);
        Ok(())
    }

    /// Files an object under a centre in a tree. If that fails, its centre and tree are as they were.
    pub(super) fn relocate(&mut self, id: Id, center: [f32; 3], tree: TreeKey) -> Allocation {
        let voxel = self.voxel_with_room(&self.grid.key(center.into(), id, tree))?;
        let at = self.location(id);
        let mut member = self.take(at);
        member.lane.center = center;
        self.put(voxel, &member);
        self.cover(voxel, Vec3A::from(center), member.lane.radius);
        self.after_taking_from(at.voxel);
        Ok(())
    }

    pub(super) fn after_taking_from(&mut self, voxel: usize) {
        if self.voxels[voxel].len() == 0 {
            return self.free_voxel(voxel);
        }
        self.touch(voxel);
        self.schedule_upkeep(voxel);
    }

    /// Moves some of a voxel's lanes to another tree.
    pub(super) fn refile(&mut self, voxel: usize, tree: TreeKey, mut lanes: u64) -> Allocation {
        // From the last lane down, so that the lanes still to be read stay where they are.
        while let Some(lane) = lanes.checked_ilog2().map(|lane| lane as usize) {
            lanes ^= 1 << lane;
            let object = self.lane(self.at(voxel, lane));
            self.relocate(object.id(), object.center(), tree)?;
        }
        Ok(())
    }

    /// Makes room for `objects` in all, if they fill their voxels as objects usually do.
    pub fn reserve(&mut self, objects: usize) -> Allocation {
        if objects > self.len() {
            self.reserve_ids(objects - self.len())?;
            self.blocks.reserve_total(objects / 12 + 8)?;
            self.reserve_voxels(objects / 32 + 1)?;
        }
        Ok(())
    }

    /// Makes room for `total` voxels, and for one more entry in the hash.
    pub(super) fn reserve_voxels(&mut self, total: usize) -> Allocation {
        self.voxels.try_room(total)?;
        let capacity = self.voxels.capacity();
        self.loose_bounds.try_room(capacity)?;
        if WITH_SHORTCUTS {
            self.octet_bounds.try_room(capacity)?;
        }
        self.cold_voxels.try_room(capacity)?;
        self.upkeep_queue.try_reserve(capacity - self.upkeep_queue.len())?;
        self.bit_columns.reserve(capacity, self.nodes.capacity())?;
        // Twice the need, so that the table clears its tombstones in place rather than growing.
        let entries = if self.table.capacity() < total + 2 {
            (2 * total + 2).saturating_sub(self.table.len())
        } else {
            2
        };
        self.table
            .try_reserve(entries, |&voxel| self.cold_voxels[voxel as usize].cell.hash())
            .map_err(|_| OutOfMemory)
    }

    fn new_voxel(&mut self, cell: Cell, [previous, next]: [u32; 2], bucket: u32, position: usize) -> usize {
        if self.first_free_voxel == NONE {
            self.first_free_voxel = self.voxels.len() as u32;
            self.voxels.push(Voxel::default());
            self.loose_bounds.push(LooseBounds::EMPTY);
            if WITH_SHORTCUTS {
                self.octet_bounds.push(OctetBounds::EMPTY);
            }
            self.cold_voxels.push(ColdVoxel { next: NONE, ..ColdVoxel::default() });
        }
        let id = self.first_free_voxel;
        let voxel = id as usize;
        self.first_free_voxel = self.cold_voxels[voxel].next;
        self.voxels[voxel].tree = cell.tree;
        self.loose_bounds[voxel] = LooseBounds::EMPTY;
        self.cold_voxels[voxel] = ColdVoxel { cell, moved_at: self.steps as u16, ..self.cold_voxels[voxel] };
        self.link(previous, id);
        self.link(id, next);
        self.enter_in_table(voxel);
        self.adopt(bucket, position, id, Aabb::EMPTY);
        if cell.tree.is_mobile() || cell.depth() < self.grid.min_depth {
            self.schedule_upkeep(voxel);
        }
        voxel
    }

    /// The voxel must be empty.
    pub(super) fn free_voxel(&mut self, voxel: usize) {
        self.set_moving(voxel, false);
        self.drop_from_table(voxel);
        let ColdVoxel { previous, next, .. } = self.cold_voxels[voxel];
        self.link(previous, next);
        self.cold_voxels[voxel].next = core::mem::replace(&mut self.first_free_voxel, voxel as u32);
        self.remove_child(self.voxels[voxel].bucket, voxel as u32);
        self.revision += 1;
        // The voxels on its two sides are neighbours now, and may merge.
        if previous != NONE {
            self.schedule_upkeep(previous as usize);
        }
    }

    /// Needs `reserve_voxels` first.
    pub(super) fn set_cell(&mut self, voxel: usize, cell: Cell) {
        self.drop_from_table(voxel);
        self.cold_voxels[voxel].cell = cell;
        self.enter_in_table(voxel);
    }

    fn link(&mut self, previous: u32, next: u32) {
        if let Some(cold) = self.cold_voxels.get_mut(previous as usize) {
            cold.next = next;
        }
        if let Some(cold) = self.cold_voxels.get_mut(next as usize) {
            cold.previous = previous;
        }
    }

    fn enter_in_table(&mut self, voxel: usize) {
        let cell = self.cold_voxels[voxel].cell;
        self.table
            .insert_unique(cell.hash(), voxel as u32, |&voxel| self.cold_voxels[voxel as usize].cell.hash());
        self.depth_sum += u64::from(cell.depth());
    }

    fn drop_from_table(&mut self, voxel: usize) {
        let cell = self.cold_voxels[voxel].cell;
        if let Ok(entry) = self.table.find_entry(cell.hash(), |&other| other as usize == voxel) {
            entry.remove();
        }
        self.depth_sum -= u64::from(cell.depth());
    }
}
