//! The bytes of a recording that wait for the host, in chunks that each hold whole records.

use super::format::{CHUNK_HEADER_SIZE, EDITION, Ending, MAGIC, Timings, VERSION, chunk_header, hash};
use super::record::Record;
use crate::base::memory::{Allocation, HeapSize, OutOfMemory};
use crate::base::writer::{Shortage, Writer};

/// The file's header, and the chunk that says what made it.
const OPENING_SIZE: usize = 12 + CHUNK_HEADER_SIZE + 18;
/// Always kept free, for the open chunk's timings and for the last chunk.
const CLOSING_SIZE: usize = 25 + CHUNK_HEADER_SIZE + 2;
/// A buffer above this size is given up once it is mostly unused, as it is after a large snapshot.
const LARGEST_IDLE_BUFFER: usize = 1 << 20;

const LIBRARY_VERSION: [u32; 3] = {
    const fn number(digits: &str) -> u32 {
        match u32::from_str_radix(digits, 10) {
            Ok(number) => number,
            Err(_) => panic!("a version is made of numbers"),
        }
    }
    [
        number(env!("CARGO_PKG_VERSION_MAJOR")),
        number(env!("CARGO_PKG_VERSION_MINOR")),
        number(env!("CARGO_PKG_VERSION_PATCH")),
    ]
};

#[derive(Default)]
pub(crate) struct Log {
    pub writer: Writer,
    /// How many of the writer's bytes the host has.
    taken: usize,
    max_bytes: usize,
    /// Where the open chunk's header is to go.
    chunk: Option<usize>,
    /// That of the chunk before, which seeds the next one's, so that a lost or repeated chunk shows.
    hash: u32,
    pub is_recording: bool,
}

impl Log {
    /// Makes room for `begin`, and for the `end` of what it is recording now.
    pub fn reserve_beginning(&mut self) -> Allocation {
        self.writer.bytes.try_reserve_exact(OPENING_SIZE + 2 * CLOSING_SIZE).map_err(|_| OutOfMemory)
    }

    /// Starts a recording, behind whatever still waits of one that has ended.
    pub fn begin(&mut self, max_bytes: u64, fuses: bool) {
        (self.max_bytes, self.hash, self.is_recording) =
            (max_bytes.try_into().unwrap_or(usize::MAX), 0, true);
        self.lift_limit();
        self.writer.put(&MAGIC);
        self.writer.put(&VERSION);
        self.append(&Record::Begin {
            edition: EDITION,
            library_version: LIBRARY_VERSION,
            fuses: fuses.into(),
        });
        self.seal();
        self.writer.make_room(0);
        self.end_if_short();
    }

    /// Ends the recording if there is no room for it.
    pub fn write(&mut self, record: &Record) {
        if self.is_recording {
            self.append(record);
            self.end_if_short();
        }
    }

    #[inline(never)]
    fn append(&mut self, record: &Record) {
        if self.chunk.is_none() {
            self.chunk = Some(self.writer.bytes.len());
            self.writer.put(&[0u8; CHUNK_HEADER_SIZE]);
        }
        record.write(&mut self.writer);
    }

    /// For after writing to the open chunk. A shortage costs all of that chunk, and so at most one step.
    #[inline]
    pub fn end_if_short(&mut self) {
        if let Some(shortage) = self.writer.shortage {
            self.end(if shortage == Shortage::Room { Ending::NoRoom } else { Ending::NoMemory });
        }
    }

    pub fn has_open_chunk(&self) -> bool {
        self.chunk.is_some()
    }

    /// Closes the open chunk, if there is one, with the timings of the latest step so far.
    #[inline(never)]
    pub fn close_chunk(&mut self, timings: Timings) {
        if self.chunk.is_some() {
            self.lift_limit();
            self.append(&Record::Timings { timings });
            self.seal();
        }
    }

    /// Drops the open chunk, if there is one.
    #[cold]
    pub fn end(&mut self, ending: Ending) {
        if core::mem::take(&mut self.is_recording) {
            self.writer.bytes.truncate(self.chunk.take().unwrap_or(usize::MAX));
            self.lift_limit();
            self.append(&Record::End { ending: ending as u8 });
            self.seal();
        }
    }

    /// For what has room set aside.
    fn lift_limit(&mut self) {
        (self.writer.limit, self.writer.spare, self.writer.shortage) = (usize::MAX, 0, None);
    }

    fn set_limit(&mut self) {
        (self.writer.limit, self.writer.spare) = (self.taken.saturating_add(self.max_bytes), CLOSING_SIZE);
    }

    #[inline(never)]
    pub fn seal(&mut self) {
        if let Some(chunk) = self.chunk.take().and_then(|start| self.writer.bytes.get_mut(start..))
            && let Some((header, contents)) = chunk.split_first_chunk_mut()
        {
            self.hash = hash(self.hash, contents);
            *header = chunk_header(contents.len() as u64, self.hash);
        }
        self.set_limit();
    }

    pub fn is_drained(&self) -> bool {
        self.writer.bytes.is_empty()
    }

    /// Gives `receive` up to `most` of the bytes that wait. No chunk may be open.
    pub fn take(&mut self, most: usize, receive: &mut dyn FnMut(&[u8])) {
        let bytes = &mut self.writer.bytes;
        let waiting = &bytes[self.taken..];
        let count = most.min(waiting.len());
        receive(&waiting[..count]);
        self.taken += count;
        let left = bytes.len() - self.taken;
        if left <= self.taken {
            let is_too_large = bytes.capacity() > LARGEST_IDLE_BUFFER.max(bytes.len().saturating_mul(8));
            bytes.copy_within(self.taken.., 0);
            bytes.truncate(left);
            self.taken = 0;
            let mut smaller = alloc::vec::Vec::new();
            if is_too_large && left == 0 && smaller.try_reserve_exact(CLOSING_SIZE).is_ok() {
                *bytes = smaller;
            }
        }
        self.set_limit();
    }
}

impl HeapSize for Log {
    fn heap_size(&self) -> usize {
        self.writer.bytes.heap_size()
    }
}
