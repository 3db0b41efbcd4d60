//! What occluders are drawn with.

use alloc::vec::Vec;

use crate::base::clock::Deadline;
use crate::base::memory::HeapSize;
use crate::cull::depth::{Coverage, DepthBuffer};

/// The share of the search budget that may be gone when drawing stops. The search itself needs the rest.
const SHARE_OF_BUDGET: f32 = 0.8;
/// The clock is read after this many boxes, or as much other work: a few microseconds.
const BOXES_A_READING: usize = 32;

pub(crate) struct Canvas<'a> {
    pub buffer: &'a mut DepthBuffer,
    pub scratch: &'a mut Scratch,
    pub pace: Pace<'a>,
    /// Whether the eye is under some terrain, so that none hides.
    pub is_underground: bool,
    /// Whether the world has only one occluder.
    pub is_alone: bool,
}

/// Room that views take turns with.
#[derive(Default)]
pub(crate) struct Scratch {
    pub(super) coverage: Option<Coverage>,
    /// By a mesh's edge, the drawn triangles on its right and on its left. All are 0 between meshes.
    pub(super) edge_sides: Vec<[i32; 2]>,
    pub(super) drawn_parts: Vec<u32>,
    /// The heights along one grid line.
    pub(super) line: Vec<f32>,
    /// Whether `coverage` holds what another view drew.
    pub is_stale: bool,
}

impl HeapSize for Scratch {
    fn heap_size(&self) -> usize {
        usize::from(self.coverage.is_some()) * Coverage::BYTES
            + self.edge_sides.heap_size()
            + self.drawn_parts.heap_size()
            + self.line.heap_size()
    }
}

pub(crate) struct Pace<'a> {
    deadline: &'a Deadline<'a>,
    until_reading: usize,
    pub has_ended: bool,
}

impl<'a> Pace<'a> {
    pub fn new(deadline: &'a Deadline) -> Self {
        Self { deadline, until_reading: 0, has_ended: false }
    }

    /// Whether there is time for about as much work as drawing this many boxes.
    #[inline]
    pub fn allows(&mut self, boxes: usize) -> bool {
        if self.until_reading < boxes {
            self.read_clock();
        }
        self.until_reading = self.until_reading.saturating_sub(boxes);
        !self.has_ended
    }

    #[inline(never)]
    fn read_clock(&mut self) {
        let deadline = self.deadline;
        self.until_reading = BOXES_A_READING;
        self.has_ended = self.has_ended
            || deadline.is_limited() && deadline.elapsed() >= SHARE_OF_BUDGET * deadline.budget();
    }
}
