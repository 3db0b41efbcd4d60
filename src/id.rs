//! Ids with a generation, and the table that gives them out.

use alloc::vec::Vec;

use crate::error::OutOfMemory;
use crate::memory::{Allocation, HeapSize, TryGrow};
use crate::strided::Strided;

/// The bits of an id that hold its dense index, which starts at 1 and never changes.
pub const ID_INDEX_MASK: u32 = 0x003f_ffff;
pub(crate) const INDEX_BITS: u32 = 22;
const GENERATION_MASK: u32 = 0x7fc0_0000;

/// Freed slots wait in line behind this many others. With 512 generations, an id then returns only
/// after 1,048,576 removals.
const QUARANTINE: u32 = 2048;

/// Names an object. Below 2^31, and 0 for none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Id(pub(crate) u32);

/// Names a view. Below 2^31, and 0 for none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct ViewId(pub(crate) u32);

/// Names an occluder. Below 2^31, and 0 for none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct OccluderId(pub(crate) u32);

/// Names a zone. Below 2^31, and 0 for none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct ZoneId(pub(crate) u32);

/// The view that exists from the start. It sees nothing until it has a camera.
pub const MAIN_VIEW: ViewId = ViewId(1);

macro_rules! id_methods {
    ($($name:ident),*) => {$(
        impl $name {
            /// The id as the number that C sees.
            pub const fn to_bits(self) -> u32 {
                self.0
            }

            /// Any number is safe: calls refuse one that names nothing.
            pub const fn from_bits(bits: u32) -> Self {
                Self(bits)
            }

            /// A dense index for the host's own arrays. It starts at 1 and never changes.
            pub const fn index(self) -> usize {
                (self.0 & ID_INDEX_MASK) as usize
            }
        }
    )*};
}
id_methods!(Id, ViewId, OccluderId, ZoneId);

impl Id {
    /// For kernels, which write ids as plain words.
    #[inline]
    pub(crate) fn as_words(ids: &mut [Self]) -> &mut [u32] {
        // SAFETY: an `Id` is a transparent `u32`, and any value is allowed in it.
        unsafe { &mut *(&raw mut *ids as *mut [u32]) }
    }
}

/// Two numbers that the table keeps for an id's owner.
#[derive(Clone, Copy, Default)]
pub(crate) struct Slot {
    /// In a free slot, the index of the next.
    pub link: u32,
    pub word: u32,
}

/// Or-ed into the generation of a free slot, which then matches no id.
const FREE: u16 = 1 << 15;

#[inline(always)]
fn generation_of(id: u32) -> u16 {
    (id >> INDEX_BITS) as u16
}

#[derive(Default)]
pub(crate) struct Slots {
    slots: Vec<Slot>,
    /// As many. They are apart, so that checking a batch of ids reads a quarter as much memory.
    generations: Vec<u16>,
    first_free: u32,
    last_free: u32,
    free_count: u32,
}

impl Slots {
    /// One more than the highest index in use so far.
    pub fn span(&self) -> usize {
        self.slots.len()
    }

    pub fn live(&self) -> usize {
        self.slots.len().saturating_sub(1) - self.free_count as usize
    }

    /// Makes room for `count` calls of `insert`.
    #[inline]
    pub fn reserve(&mut self, count: usize) -> Result<(), OutOfMemory> {
        self.slots.try_room(self.slots.len() + count + 1)?;
        self.generations.try_room(self.slots.capacity())
    }

    /// The index of the id that `insert` gives next.
    #[inline]
    pub fn next_index(&self) -> usize {
        if self.free_count > QUARANTINE { self.first_free as usize } else { self.slots.len().max(1) }
    }

    #[inline]
    pub fn insert(&mut self) -> u32 {
        let index = self.next_index();
        if let Some(slot) = self.slots.get(index) {
            self.first_free = slot.link;
            self.free_count -= 1;
        }
        // The very first also makes slot 0, which stays free.
        while self.slots.len() <= index {
            self.slots.push(Slot::default());
            self.generations.push(FREE);
        }
        self.generations[index] &= !FREE;
        self.id_at(index)
    }

    /// `id` must be live.
    pub fn remove(&mut self, id: u32) {
        let index = id & ID_INDEX_MASK;
        self.generations[index as usize] = FREE | generation_of((id + (1 << INDEX_BITS)) & GENERATION_MASK);
        match self.free_count {
            0 => self.first_free = index,
            _ => self.slots[self.last_free as usize].link = index,
        }
        self.last_free = index;
        self.free_count += 1;
    }

    #[inline(always)]
    pub fn is_live(&self, id: u32) -> bool {
        self.generations.get((id & ID_INDEX_MASK) as usize) == Some(&generation_of(id))
    }

    #[inline(always)]
    pub fn get(&self, id: u32) -> Option<Slot> {
        self.is_live(id).then(|| self.of(id))
    }

    #[inline(always)]
    pub fn are_live(&self, ids: Strided<Id>) -> bool {
        let index_of = |id: Id| id.0 & ID_INDEX_MASK;
        let highest = match ids.as_slice() {
            Some(packed) => packed.iter().fold(0, |highest, &id| highest.max(index_of(id))),
            None => ids.iter().fold(0, |highest, id| highest.max(index_of(id))),
        };
        // SAFETY: it is only called once no index is out of range.
        let difference = |id: Id| unsafe { self.generations.get_unchecked(id.index()) } ^ generation_of(id.0);
        let differences = || match ids.as_slice() {
            Some(packed) => packed.iter().fold(0, |all, &id| all | difference(id)),
            None => ids.iter().fold(0, |all, id| all | difference(id)),
        };
        ids.len() == 0 || (highest as usize) < self.generations.len() && differences() == 0
    }

    #[inline(always)]
    pub fn as_slice(&self) -> &[Slot] {
        &self.slots
    }

    /// The slot of an id that is known to be live.
    #[inline(always)]
    pub fn of(&self, id: u32) -> Slot {
        self.slots[(id & ID_INDEX_MASK) as usize]
    }

    #[inline(always)]
    pub fn of_mut(&mut self, id: u32) -> &mut Slot {
        &mut self.slots[(id & ID_INDEX_MASK) as usize]
    }

    /// The live id with this index.
    pub fn id_at(&self, index: usize) -> u32 {
        u32::from(self.generations[index] & !FREE) << INDEX_BITS | index as u32
    }

    #[inline(always)]
    pub fn prefetch(&self, id: u32) {
        crate::simd::prefetch(self.slots.as_ptr().wrapping_add((id & ID_INDEX_MASK) as usize));
    }

    /// Asks for what `is_live` and `id_at` read.
    #[inline(always)]
    pub fn prefetch_generation(&self, id: u32) {
        crate::simd::prefetch(self.generations.as_ptr().wrapping_add((id & ID_INDEX_MASK) as usize));
    }
}

impl HeapSize for Slots {
    fn heap_size(&self) -> usize {
        self.slots.heap_size() + self.generations.heap_size()
    }
}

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
        self.slots.of_mut(id).word = self.items.len() as u32;
        self.ids.push(id);
        self.items.push(make(id));
        id
    }

    pub fn remove(&mut self, id: u32) -> Option<T> {
        let position = self.position(id)?;
        self.slots.of_mut(*self.ids.last()?).word = position as u32;
        self.slots.remove(id);
        self.ids.swap_remove(position);
        Some(self.items.swap_remove(position))
    }

    #[inline]
    pub fn position(&self, id: u32) -> Option<usize> {
        self.slots.get(id).map(|slot| slot.word as usize)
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

    /// One more than the highest index in use so far.
    pub fn span(&self) -> usize {
        self.slots.span()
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
