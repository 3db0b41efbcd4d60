//! Takes a file apart into chunks, and checks their hashes.

use std::io::Read;
use std::vec::Vec;

use super::unreadable::Unreadable;
use crate::recording::format::{CHUNK_HEADER_SIZE, MAGIC, VERSION, chunk_header, hash};

pub(super) enum Piece {
    /// Another recording starts.
    FileHeader,
    Chunk,
    /// Also inside a header or a chunk.
    EndOfFile,
}

pub(super) struct Chunks<R> {
    file: R,
    /// Of the latest chunk.
    pub contents: Vec<u8>,
    pub offset: u64,
    next_offset: u64,
    hash: u32,
}

impl<R: Read> Chunks<R> {
    pub fn new(file: R) -> Result<Self, Unreadable> {
        let mut chunks = Self { file, contents: Vec::new(), offset: 0, next_offset: 0, hash: 0 };
        if chunks.read()? == Some(MAGIC) && chunks.read_version()? {
            Ok(chunks)
        } else {
            Err(Unreadable::NotARecording)
        }
    }

    /// Returns false if the file ends first. The buffer only grows with what is really there.
    fn fill(&mut self, len: u64) -> Result<bool, Unreadable> {
        self.contents.clear();
        let count = self.file.by_ref().take(len).read_to_end(&mut self.contents)? as u64;
        self.next_offset += count;
        Ok(count == len)
    }

    fn read<const N: usize>(&mut self) -> Result<Option<[u8; N]>, Unreadable> {
        self.fill(N as u64).map(|_| self.contents[..].try_into().ok())
    }

    /// Returns false if the file ends first.
    fn read_version(&mut self) -> Result<bool, Unreadable> {
        self.hash = 0;
        match self.read()?.map(u32::from_le_bytes) {
            Some(0) => Err(self.damaged("there is no version 0 of the format")),
            Some(version) if version > VERSION => Err(Unreadable::NewerVersion(version)),
            version => Ok(version.is_some()),
        }
    }

    pub fn damaged(&self, cause: &'static str) -> Unreadable {
        Unreadable::Damaged { offset: self.offset, cause }
    }

    /// After a recording's end, only another may follow.
    pub fn next(&mut self, has_ended: bool) -> Result<Piece, Unreadable> {
        self.offset = self.next_offset;
        let first = self.read::<8>()?;
        if has_ended && !MAGIC.starts_with(&self.contents) {
            return Err(self.damaged("bytes follow the end of the recording"));
        }
        let Some(first) = first else { return Ok(Piece::EndOfFile) };
        if first == MAGIC {
            return Ok(if self.read_version()? { Piece::FileHeader } else { Piece::EndOfFile });
        }
        let Some(rest) = self.read::<{ CHUNK_HEADER_SIZE - 8 }>()? else { return Ok(Piece::EndOfFile) };
        let (len, contents_hash) = (u64::from_le_bytes(first), u64::from_le_bytes(rest) as u32);
        if chunk_header(len, contents_hash)[8..] != rest {
            return Err(self.damaged("a chunk's header does not match its checksum"));
        }
        if !self.fill(len)? {
            return Ok(Piece::EndOfFile);
        }
        if hash(core::mem::replace(&mut self.hash, contents_hash), &self.contents) != contents_hash {
            return Err(self.damaged("a chunk does not match its checksum, or the one before it is missing"));
        }
        Ok(Piece::Chunk)
    }
}
