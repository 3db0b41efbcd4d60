//! A world's zones, their lists, and a record of their edits for the views.

use alloc::vec::Vec;

use glam::Vec3;

use super::lists::Lists;
use super::zone::Zone;
use crate::api::{MAX_ZONES, ZoneId};
use crate::base::archive::{Archive, Transfer};
use crate::base::memory::{Allocation, HeapSize};
use crate::base::slot_set::SlotSet;
use crate::base::strided::Strided;
use crate::cull::scenery::{Changes, Pieces};
use crate::geometry::OrientedBox;

#[derive(Default)]
pub(crate) struct Zones {
    pieces: Pieces<Zone>,
    pub(super) lists: Lists,
    /// What a view sees from outside them all.
    pub(super) live: SlotSet,
    /// The first edition of the newest zone's list.
    pub(super) last_added: u64,
    /// Counts changes to the boxes.
    pub(super) revision: u64,
    /// Covers those changes from the revision `changes_since` on.
    pub(super) changes: Changes,
    pub(super) changes_since: u64,
}

impl Zones {
    pub fn add(&mut self, shape: OrientedBox, user_data: u64) -> Allocation<ZoneId> {
        // The first id has the index 1.
        let end = self.pieces.end().max(1) + 1;
        self.lists.reserve(end)?;
        self.live.reserve(end)?;
        let zone = ZoneId(self.pieces.add(|id| Zone::new(ZoneId(id), shape, user_data))?);
        self.live.insert(zone.index());
        self.lists.clear(zone);
        self.last_added = self.lists.edition(zone);
        self.note_change(zone);
        Ok(zone)
    }

    /// This and the next three take live ids only.
    pub fn set_shape(&mut self, zone: ZoneId, shape: OrientedBox) {
        self.note_change(zone);
        self.pieces.set_shape(zone.0, shape);
        self.note_change(zone);
    }

    pub fn sees(&self, zone: ZoneId) -> &[ZoneId] {
        self.lists.of(zone)
    }

    pub fn set_sees(&mut self, zone: ZoneId, seen: Strided<ZoneId>) -> Allocation {
        self.lists.set(zone, seen)
    }

    pub fn remove(&mut self, zone: ZoneId) {
        self.note_change(zone);
        self.pieces.remove(zone.0);
        self.lists.remove(zone);
        self.live.remove(zone.index());
    }

    pub fn shift(&mut self, offset: Vec3) {
        self.pieces.shift(offset);
        self.revision += 1;
        // The record starts after the shift, so it helps no view.
        self.forget_changes();
    }

    /// For when every view has seen them. One that has not loses all its proofs.
    pub fn forget_changes(&mut self) {
        self.changes.clear();
        self.changes_since = self.revision;
    }

    /// The views' proofs must have been dropped.
    pub fn transfer<A: Archive>(&mut self, archive: &mut A) -> Transfer {
        self.revision = 0;
        self.forget_changes();
        self.pieces.transfer(archive, MAX_ZONES)?;
        if let Some(writer) = archive.writer() {
            self.pieces.iter().for_each(|zone| writer.put_list(self.lists.of(zone.id).into()));
            return Ok(());
        }
        self.lists.reserve(self.pieces.end())?;
        self.live.reserve(self.pieces.end())?;
        let mut seen = Vec::<ZoneId>::new();
        for zone in self.pieces.iter().map(|zone| zone.id) {
            archive.list(&mut seen)?;
            let are_live = || {
                seen.len() <= MAX_ZONES as usize
                    && seen.iter().all(|other| self.pieces.get(other.0).is_some())
            };
            archive.require(are_live, "a zone sees one that is not there")?;
            self.lists.set(zone, seen[..].into())?;
            self.live.insert(zone.index());
        }
        Ok(())
    }

    fn note_change(&mut self, zone: ZoneId) {
        if let Some(zone) = self.pieces.get(zone.0) {
            self.changes.add(zone.solid.bounds());
            self.revision += 1;
        }
    }

    pub fn check(&self) -> Result<(), &'static str> {
        if self.live.len() != self.len() || !self.iter().all(|zone| self.live.contains(zone.id.index())) {
            return Err("the set of live zones differs from the zones");
        }
        if !self.lists.are_sound(|zone| self.get(zone.0).is_some()) {
            return Err("an entry of a zone's list is stale, or out of its chain");
        }
        self.pieces.check()
    }
}

impl core::ops::Deref for Zones {
    type Target = Pieces<Zone>;

    fn deref(&self) -> &Pieces<Zone> {
        &self.pieces
    }
}

impl HeapSize for Zones {
    fn heap_size(&self) -> usize {
        self.pieces.heap_size() + self.lists.heap_size() + self.live.heap_size()
    }
}
