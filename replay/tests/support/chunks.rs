//! Alters a recording and mends its checksums, so that it is whole but says something else. See docs/recording.md.

use twox_hash::XxHash32;

const FILE_HEADER: usize = 12;
const CHUNK_HEADER: usize = 16;
/// The beginning and the snapshot come first, and then a chunk for each step.
const FIRST_STEP_CHUNK: usize = 2;
const STEP_TAG: u8 = 5;

fn edit(file: &[u8], which: usize, change: impl FnOnce(&mut [u8])) -> Vec<u8> {
    let (mut chunks, mut rest) = (Vec::new(), &file[FILE_HEADER..]);
    while let Some((header, after)) = rest.split_first_chunk::<CHUNK_HEADER>() {
        let contents;
        (contents, rest) = after.split_at(u64::from_le_bytes(*header.first_chunk().unwrap()) as usize);
        chunks.push(contents.to_vec());
    }
    change(&mut chunks[which]);

    let (mut edited, mut hash) = (file[..FILE_HEADER].to_vec(), 0);
    for contents in chunks {
        hash = XxHash32::oneshot(hash, &contents);
        let header = [&(contents.len() as u64).to_le_bytes()[..], &hash.to_le_bytes()].concat();
        edited.extend([&header[..], &XxHash32::oneshot(0, &header).to_le_bytes(), &contents].concat());
    }
    edited
}

/// As if the game had seen something else in a step.
pub fn with_other_visible_set(file: &[u8], step: usize) -> Vec<u8> {
    edit(file, FIRST_STEP_CHUNK + step, |chunk| {
        assert_eq!(chunk[0], STEP_TAG);
        let readings = u32::from_le_bytes(*chunk[9..].first_chunk().unwrap()) as usize;
        chunk[13 + 8 * readings] ^= 1;
    })
}

/// As if release 9.8.7 had made it.
pub fn from_another_edition(file: &[u8]) -> Vec<u8> {
    edit(file, 0, |chunk| {
        chunk[1..17].copy_from_slice([u32::MAX, 9, 8, 7].map(u32::to_le_bytes).as_flattened())
    })
}
