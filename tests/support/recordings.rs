//! Takes recordings apart and puts them together, by docs/recording.md and not by the library's code.

use twox_hash::XxHash32;

const FILE_HEADER: usize = 12;
const CHUNK_HEADER: usize = 16;

/// The contents of one recording's chunks, or of as much of them as is there.
pub fn chunks_of(file: &[u8]) -> Vec<Vec<u8>> {
    let (mut rest, mut chunks) = (file.get(FILE_HEADER..).unwrap_or_default(), Vec::new());
    while let Some((header, after)) = rest.split_first_chunk::<CHUNK_HEADER>() {
        let contents;
        let len = u64::from_le_bytes(*header.first_chunk().unwrap());
        (contents, rest) = after.split_at(len.min(after.len() as u64) as usize);
        chunks.push(contents.to_vec());
    }
    chunks
}

/// A file of version 1 whose checksums are right, whatever the chunks hold.
pub fn file_of(chunks: &[Vec<u8>]) -> Vec<u8> {
    let (mut file, mut hash) = (b"\x89Cullis\n\x01\0\0\0".to_vec(), 0);
    for contents in chunks {
        hash = XxHash32::oneshot(hash, contents);
        let header = [&(contents.len() as u64).to_le_bytes()[..], &hash.to_le_bytes()].concat();
        file.extend([&header[..], &XxHash32::oneshot(0, &header).to_le_bytes(), contents].concat());
    }
    file
}

/// All the bytes that wait, in pieces of an awkward size.
pub fn take_all(world: &mut cullis::World) -> Vec<u8> {
    let (mut all, mut buffer) = (Vec::new(), [0; 4099]);
    while let bytes @ [_, ..] = world.take_recording(&mut buffer) {
        all.extend_from_slice(bytes);
    }
    all
}
