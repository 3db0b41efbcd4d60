//! A word for each id, which says where to find its past.

use alloc::vec::Vec;

use crate::api::Id;
use crate::base::memory::{Allocation, HeapSize, TryGrow};

/// Numbers of rows and of arrivals are below this.
pub(super) const NUMBERS: u32 = 1 << 25;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum State {
    /// Its layer keeps no history, or it is disabled and has no past.
    Unkept,
    /// It has had its present shape since the arrival with this number.
    Resting,
    /// The number is its row.
    Moving,
    /// The number is the row that it had until it was disabled.
    Disabled,
}

/// A state, a layer and a number.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Entry(u32);

impl Entry {
    #[inline(always)]
    pub fn new(state: State, layer: usize, number: u32) -> Self {
        Self((state as u32) << 30 | (layer as u32) << 25 | number)
    }

    #[inline(always)]
    pub fn state(self) -> State {
        [State::Unkept, State::Resting, State::Moving, State::Disabled][self.0 as usize >> 30]
    }

    #[inline(always)]
    pub fn layer(self) -> usize {
        (self.0 >> 25) as usize % 32
    }

    #[inline(always)]
    pub fn number(self) -> u32 {
        self.0 % NUMBERS
    }

    /// Its row, if it is moving in this layer. Otherwise it is past every row.
    #[inline(always)]
    pub fn row_in(self, layer: usize) -> usize {
        (self.0 ^ Self::new(State::Moving, layer, 0).0) as usize
    }

    pub fn row(self) -> Option<usize> {
        matches!(self.state(), State::Moving | State::Disabled).then_some(self.number() as usize)
    }
}

#[derive(Default)]
pub(super) struct Entries {
    /// By an id's index.
    pub all: Vec<Entry>,
    /// By layer. A query need not search the index for a layer that has none.
    pub resting: [u32; 32],
}

impl Entries {
    pub fn reserve(&mut self, end: usize) -> Allocation {
        self.all.try_extend_to(end, Entry::default)
    }

    #[inline(always)]
    pub fn get(&self, id: Id) -> Entry {
        self.all.get(id.index()).copied().unwrap_or_default()
    }

    /// Any state but `Unkept` needs `reserve` first.
    #[inline(never)]
    pub fn set(&mut self, id: Id, new: Entry) {
        if let Some(entry) = self.all.get_mut(id.index()) {
            self.resting[entry.layer()] -= u32::from(entry.state() == State::Resting);
            self.resting[new.layer()] += u32::from(new.state() == State::Resting);
            *entry = new;
        }
    }
}

impl HeapSize for Entries {
    fn heap_size(&self) -> usize {
        self.all.heap_size()
    }
}
