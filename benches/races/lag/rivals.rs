//! The schedulers that a game would write for itself. Each updates exactly `room` objects.

use crate::picture::{Picture, Sighting};

/// Takes the largest products of size and lag, so that each object's rate follows its size.
pub fn by_size(picture: &mut Picture, seen: &[Sighting], room: usize) {
    let mut ranked: Vec<_> = seen.iter().map(|s| (s.size * picture.lag_of(s) as f32, s.object)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranked[..room].iter().for_each(|&(_, object)| picture.update(object));
}

/// Goes round the objects in a fixed order, and skips those out of view.
#[derive(Default)]
pub struct RoundRobin {
    next: usize,
}

impl RoundRobin {
    /// `seen` is in the order of its objects.
    pub fn run(&mut self, picture: &mut Picture, seen: &[Sighting], room: usize) {
        let start = seen.partition_point(|sighting| sighting.object < self.next);
        for sighting in seen.iter().cycle().skip(start).take(room) {
            picture.update(sighting.object);
            self.next = sighting.object + 1;
        }
    }
}
