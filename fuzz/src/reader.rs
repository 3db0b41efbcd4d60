//! Reads a file that may hold anything, and asks its world what a report would.

use cullis::replay::{Moment, Replay};
use cullis::*;

use crate::support::recordings::{chunks_of, file_of};

/// Reads the file as it is, and then with its checksums mended, so that the damage reaches the records. Returns whether
/// that could be read.
pub fn read_damaged(file: &[u8]) -> bool {
    if let Ok(mut replay) = Replay::new(file) {
        while let Ok(Some(_)) = replay.advance() {}
    }
    let file = file_of(&chunks_of(file));
    let mut replay = Replay::new(&file[..]).unwrap();
    loop {
        match replay.advance() {
            Ok(Some(Moment::Stepped { .. } | Moment::FrameEnded(_))) => inspect(replay.world()),
            Ok(Some(_)) => {}
            Ok(None) => return true,
            Err(_) => return false,
        }
    }
}

fn inspect(world: &World) {
    assert_eq!((world.self_check(), world.stats().objects as usize), (Ok(()), world.count_objects(u32::MAX)));
    for view in (1..5).map(ViewId::from_bits).filter(|&view| world.visible(view).is_ok()) {
        world.list_objects(u32::MAX).take(64).for_each(|id| _ = world.why_hidden(view, id).unwrap());
        world.debug_lines_of(view, LineFlags::all(), 100.0, &mut [Line::default(); 16]).unwrap();
    }
}
