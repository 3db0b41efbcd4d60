//! A dense list whose items are also found by id.

use alloc::vec::Vec;

use super::archive::{Archive, Transfer};
use super::memory::{Allocation, HeapSize, TryGrow};
use super::slots::Slots;

/// Items that are found by id and looped over densely: views, occluders and zones.
pub(crate) struct Registry<T> {
    slots: Slots,
    ids: Vec<u32>,
    items: Vec<T>,
}

impl<T> Default for Registry<T> {
    fn default() -> Self {
        Self { slots: Slots::default(), ids: Vec::new(), items: Vec::new() }
    }
}

impl<T> Registry<T> {
    /// Makes room for one call of `insert`.
    pub fn reserve(&mut self) -> Allocation {
        self.slots.reserve(1)?;
        self.ids.try_room(self.ids.len() + 1)?;
        self.items.try_room(self.items.len() + 1)
    }

    pub fn insert(&mut self, make: impl FnOnce(u32) -> T) -> u32 {
        let id = self.slots.insert();
        *self.slots.of_mut(id) = self.items.len() as u32;
        self.ids.push(id);
        self.items.push(make(id));
        id
    }

    pub fn remove(&mut self, id: u32) -> Option<T> {
        let position = self.position(id)?;
        *self.slots.of_mut(*self.ids.last()?) = position as u32;
        self.slots.remove(id);
        self.ids.swap_remove(position);
        Some(self.items.swap_remove(position))
    }

    #[inline]
    pub fn position(&self, id: u32) -> Option<usize> {
        self.slots.get(id).map(|slot| slot as usize)
    }

    #[inline]
    pub fn get(&self, id: u32) -> Option<&T> {
        self.items.get(self.position(id)?)
    }

    #[inline]
    pub fn get_mut(&mut self, id: u32) -> Option<&mut T> {
        let position = self.position(id)?;
        self.items.get_mut(position)
    }

    /// The item whose id has this index. It must be live.
    pub fn at_index(&self, index: usize) -> &T {
        &self.items[self.slots.of(index as u32) as usize]
    }

    /// Stores the ids, in their order. Loading gives each a `blank` item, for the caller to fill.
    pub fn transfer_ids<A: Archive>(
        &mut self,
        archive: &mut A,
        most: u32,
        blank: impl Fn(u32) -> T,
    ) -> Transfer {
        self.slots.transfer(archive, most)?;
        archive.list(&mut self.ids)?;
        if A::LOADS {
            let are_live =
                || self.ids.iter().all(|&id| self.slots.is_live(id)) && self.ids.len() == self.slots.live();
            archive.require(are_live, "a list of ids differs from its table")?;
            self.ids.iter().zip(0..).for_each(|(&id, position)| *self.slots.of_mut(id) = position);
            let are_distinct =
                || self.ids.iter().zip(0..).all(|(&id, position)| self.slots.of(id) == position);
            archive.require(are_distinct, "an id comes twice")?;
            self.items.clear();
            self.items.try_room(self.ids.len())?;
            self.items.extend(self.ids.iter().map(|&id| blank(id)));
        }
        Ok(())
    }

    pub fn slots(&self) -> &Slots {
        &self.slots
    }

    /// One more than the highest index in use so far.
    pub fn end(&self) -> usize {
        self.slots.end()
    }
}

impl<T> core::ops::Deref for Registry<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T> core::ops::DerefMut for Registry<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items
    }
}

impl<T> HeapSize for Registry<T> {
    fn heap_size(&self) -> usize {
        self.slots.heap_size() + self.ids.heap_size() + self.items.heap_size()
    }
}
