//! Keeps a record for each node that a view's latest search reached, and recycles the others.

use alloc::boxed::Box;
use alloc::vec::Vec;

use crate::base::memory::{Allocation, HeapSize, TryGrow, try_box};

struct Entry<T> {
    record: Option<Box<T>>,
    /// Whether the search under way, or else the latest, has reached the node.
    is_reached: bool,
}

pub(in crate::cull) struct Cache<T> {
    by_node: Vec<Entry<T>>,
    reached: Vec<u32>,
    reached_before: Vec<u32>,
    spare: Vec<Box<T>>,
    /// Whether the search under way has run out of spare records.
    has_run_out: bool,
}

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self {
            by_node: Vec::new(),
            reached: Vec::new(),
            reached_before: Vec::new(),
            spare: Vec::new(),
            has_run_out: false,
        }
    }
}

impl<T: Default> Cache<T> {
    #[inline]
    pub fn begin(&mut self, nodes: usize) -> Allocation {
        if nodes > self.by_node.len() {
            [&mut self.reached, &mut self.reached_before]
                .into_iter()
                .try_for_each(|list| list.try_room(nodes))?;
            self.by_node.try_extend_to(nodes, || Entry { record: None, is_reached: false })?;
        }
        core::mem::swap(&mut self.reached, &mut self.reached_before);
        self.reached.clear();
        self.reached_before.iter().for_each(|&node| self.by_node[node as usize].is_reached = false);
        Ok(())
    }

    /// Lends the node's record from the last search, or else one that has been through `reset`.
    #[inline]
    pub fn take(&mut self, node: u32, reset: impl FnOnce(&mut T)) -> Allocation<Box<T>> {
        let entry = &mut self.by_node[node as usize];
        entry.is_reached = true;
        self.reached.push(node);
        if let Some(record) = entry.record.take() {
            return Ok(record);
        }
        self.has_run_out |= self.spare.is_empty();
        let mut record = self.spare.pop().map_or_else(|| try_box(T::default()), Ok)?;
        reset(&mut record);
        Ok(record)
    }

    #[cfg_attr(not(any(target_family = "wasm", cullis_small)), inline(always))]
    pub fn prefetch(&self, node: u32, bytes: usize) {
        if let Some(record) = &self.by_node[node as usize].record {
            let start = (&raw const **record).cast::<u8>();
            (0..bytes)
                .step_by(128)
                .for_each(|offset| crate::base::simd::prefetch(start.wrapping_add(offset)));
        }
    }

    #[inline]
    pub fn give_back(&mut self, node: u32, record: Box<T>) {
        self.by_node[node as usize].record = Some(record);
    }

    #[inline]
    pub fn is_reached(&self, node: u32) -> bool {
        self.by_node.get(node as usize).is_some_and(|entry| entry.is_reached)
    }

    /// Recycles the records of nodes that were not reached, since their proofs have missed a step of drift.
    /// If the spare records ran out, it allocates more, up to one for each of `most` nodes, so that a camera
    /// that goes on turning allocates nothing.
    #[inline]
    pub fn end(&mut self, most: usize, prepare: impl Fn(&mut T) -> Allocation) -> Allocation {
        if core::mem::take(&mut self.has_run_out) {
            let reached = self.reached.len();
            let wanted = (reached / 4 + 16).min(most.saturating_sub(reached));
            self.spare.try_room(reached + self.reached_before.len() + self.spare.len() + wanted)?;
            while self.spare.len() < wanted {
                let mut record = try_box(T::default())?;
                prepare(&mut record)?;
                self.spare.push(record);
            }
        }
        for &node in &self.reached_before {
            let entry = &mut self.by_node[node as usize];
            if let Some(record) = entry.record.take_if(|_| !entry.is_reached) {
                self.spare.push(record);
            }
        }
        Ok(())
    }

    pub fn heap_size(&self, of_record: impl Fn(&T) -> usize) -> usize {
        let records = self.by_node.iter().filter_map(|entry| entry.record.as_ref()).chain(&self.spare);
        records.map(|record| size_of::<T>() + of_record(record)).sum::<usize>()
            + self.by_node.heap_size()
            + self.reached.heap_size()
            + self.reached_before.heap_size()
            + self.spare.heap_size()
    }
}
