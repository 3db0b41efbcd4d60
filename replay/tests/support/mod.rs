//! Small recordings, and ways to alter them.

pub mod chunks;
pub mod yard;

use cullis::World;

/// Stops the recording, and returns all of it.
pub fn finish(world: &mut World) -> Vec<u8> {
    world.stop_recording();
    let (mut file, mut buffer) = (Vec::new(), vec![0; 1 << 16]);
    while let bytes @ [_, ..] = world.take_recording(&mut buffer) {
        file.extend_from_slice(bytes);
    }
    file
}
