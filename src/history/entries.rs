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

    /// Whether eight objects are moving in a layer, in the rows from `first_row` on.
    #[inline(always)]
    pub fn are_in_rows(&self, ids: &[Id; 8], layer: usize, first_row: usize) -> bool {
        let count_up = |values: [u32; 8], first: u32| {
            (0..8).fold(0, |strays, lane| strays | values[lane] ^ first.wrapping_add(lane as u32)) == 0
        };
        let (indices, first) =
            (ids.map(|id| id.index() as u32), Entry::new(State::Moving, layer, first_row as u32).0);
        // Objects that were added together have neighbouring entries, which are read as one.
        match self.all.get(ids[0].index()..).and_then(<[Entry]>::first_chunk::<8>) {
            Some(entries) if count_up(indices, indices[0]) => count_up(entries.map(|entry| entry.0), first),
            _ => count_up(ids.map(|id| self.get(id).0), first),
        }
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
