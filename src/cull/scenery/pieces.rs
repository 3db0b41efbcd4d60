//! Keeps a list of occluders or zones and their tree in step.

use glam::Vec3;

use super::box_tree::{BoxTree, Extent};
use crate::base::archive::{Archive, Transfer};
use crate::base::memory::{Allocation, HeapSize};
use crate::base::registry::Registry;
use crate::geometry::{Cuboid, OrientedBox};

/// An occluder or a zone.
pub(crate) trait Piece {
    fn shape(&self) -> &OrientedBox;
    fn solid(&self) -> &Cuboid;
    fn set_shape(&mut self, shape: OrientedBox);
    /// For a shift of the origin.
    fn shift(&mut self, offset: Vec3);
    /// One for `transfer` to load into.
    fn blank(id: u32) -> Self;
    fn id(&self) -> u32;
    fn transfer<A: Archive>(&mut self, archive: &mut A) -> Transfer;
}

fn extent(piece: &impl Piece) -> Extent {
    Extent { bounds: piece.solid().bounds(), radius: piece.shape().bounding_radius() }
}

pub(crate) struct Pieces<T> {
    list: Registry<T>,
    /// Its positions are the list's.
    tree: BoxTree,
}

impl<T> Default for Pieces<T> {
    fn default() -> Self {
        Self { list: Registry::default(), tree: BoxTree::default() }
    }
}

impl<T: Piece> Pieces<T> {
    pub fn tree(&self) -> &BoxTree {
        &self.tree
    }

    pub fn add(&mut self, make: impl FnOnce(u32) -> T) -> Allocation<u32> {
        self.list.reserve()?;
        self.tree.reserve()?;
        let id = self.list.insert(make);
        self.tree.push(extent(&self.list[self.list.len() - 1]), id);
        Ok(id)
    }

    /// Does nothing for a stale id.
    pub fn set_shape(&mut self, id: u32, shape: OrientedBox) {
        self.edit(id, |piece| piece.set_shape(shape));
    }

    /// Does nothing for a stale id.
    pub fn edit(&mut self, id: u32, change: impl FnOnce(&mut T)) {
        if let Some(position) = self.list.position(id) {
            change(&mut self.list[position]);
            self.tree.set(position, extent(&self.list[position]));
        }
    }

    pub fn remove(&mut self, id: u32) -> Option<T> {
        self.tree.swap_remove(self.list.position(id)?);
        self.list.remove(id)
    }

    pub fn shift(&mut self, offset: Vec3) {
        self.tree.shift(offset.into(), &mut |position| {
            let piece = &mut self.list[position];
            piece.shift(offset);
            extent(piece)
        });
    }

    /// The tree is made anew. If that fails, it is as it was.
    pub fn transfer(&mut self, archive: &mut impl Archive, most: u32) -> Transfer {
        self.list.transfer_ids(archive, most, T::blank)?;
        let mut tree = BoxTree::default();
        for piece in self.list.iter_mut() {
            piece.transfer(archive)?;
            tree.reserve()?;
            tree.push(extent(piece), piece.id());
        }
        self.tree = tree;
        Ok(())
    }

    pub fn check(&self) -> Result<(), &'static str> {
        self.tree.check(&mut self.list.iter().map(extent))
    }
}

impl<T> core::ops::Deref for Pieces<T> {
    type Target = Registry<T>;

    fn deref(&self) -> &Registry<T> {
        &self.list
    }
}

impl<T> HeapSize for Pieces<T> {
    fn heap_size(&self) -> usize {
        self.list.heap_size() + self.tree.heap_size()
    }
}
