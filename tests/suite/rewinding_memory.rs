//! What a history costs, as the bytes that a world holds beyond a twin without one.

use cullis::*;

use crate::support::*;

struct Twins {
    worlds: [World; 2],
    ids: Vec<Id>,
    frames: u16,
}

impl Twins {
    /// The first keeps a second, at the default of 20 samples.
    fn new(count: usize) -> Self {
        let mut worlds = [1.0, 0.0].map(|history| world_with(unbudgeted_layer().with_history(history)));
        let [ids, _] = worlds.each_mut().map(|world| scatter(world, count, [200.0; 3]));
        Self { worlds, ids, frames: 0 }
    }

    /// Moves the first objects in each frame, after `edit` has had each of them.
    fn play_with(&mut self, frames: usize, dt: f64, movers: usize, edit: impl Fn(&mut World, Id)) {
        for _ in 0..frames {
            self.frames += 1;
            let centers: Vec<_> =
                (0..movers).map(|i| [i as f32, f32::from(self.frames) / 64.0, 0.0]).collect();
            for world in &mut self.worlds {
                world.move_objects(&self.ids[..movers], &centers).unwrap();
                self.ids[..movers].iter().for_each(|&id| edit(world, id));
                world.step(dt).unwrap();
            }
        }
    }

    fn play(&mut self, frames: usize, dt: f64, movers: usize) {
        self.play_with(frames, dt, movers, |_, _| {});
    }

    #[track_caller]
    fn assert_costs(&self, bytes: std::ops::RangeInclusive<u64>) {
        assert!(bytes.contains(&self.cost()), "{} bytes", self.cost());
    }

    fn cost(&self) -> u64 {
        self.worlds[0].stats().bytes_held - self.worlds[1].stats().bytes_held
    }
}

#[test]
fn an_object_at_rest_costs_four_bytes_even_if_its_place_is_sent_again() {
    let mut twins = Twins::new(20_000);
    let center = |&id: &Id| twins.worlds[0].shape(id).unwrap().bounding_sphere().center;
    let centers: Vec<_> = twins.ids.iter().map(center).collect();
    for _ in 0..10 {
        twins.worlds.iter_mut().for_each(|world| world.move_objects(&twins.ids, &centers).unwrap());
        twins.play(10, FRAME, 0);
    }
    twins.assert_costs(80_000..=100_000);
}

#[test]
fn movers_cost_by_the_rate_of_samples_and_not_of_frames() {
    for frames_a_second in [30, 60, 144] {
        let mut twins = Twins::new(1000);
        twins.play(6 * frames_a_second, 1.0 / frames_a_second as f64, 1000);
        twins.assert_costs(15 * 16 * 1000..=20 * 40 * 1000);
    }
}

#[test]
fn memory_is_given_back_once_a_crowd_has_rested_and_when_history_is_switched_off() {
    let mut twins = Twins::new(5000);
    twins.play(90, FRAME, 5000);
    twins.assert_costs(1_600_000..=4_000_000);
    twins.play(90, FRAME, 10);
    twins.assert_costs(20_000..=60_000);
    twins.worlds[0].set_layer_config(0, &unbudgeted_layer()).unwrap();
    twins.assert_costs(0..=0);
}

#[test]
fn a_pause_adds_no_memory() {
    let mut twins = Twins::new(500);
    twins.play(20, FRAME, 500);
    let before = twins.cost();
    twins.play(500, 0.0, 500);
    twins.assert_costs(before..=before);
}

fn blink(world: &mut World, id: Id) {
    for flags in [OBJECT_DISABLED, 0] {
        world.set_object_options(id, &with!(ObjectOptions::default(), flags = flags)).unwrap();
    }
}

fn respawn(world: &mut World, id: Id) {
    world.restart_object(id, RestartFlags::HISTORY).unwrap();
}

#[test]
fn endless_respawns_and_blinking_take_bounded_memory() {
    for edit in [respawn, blink] {
        let mut twins = Twins::new(20);
        twins.play_with(300, FRAME, 20, edit);
        let before = twins.cost();
        twins.play_with(1500, FRAME, 20, edit);
        twins.assert_costs(before / 2..=before + before / 10);
    }
}

#[test]
fn respawns_and_blinking_in_a_pause_cost_nothing_for_each_object() {
    for edit in [respawn, blink] {
        let mut twins = Twins::new(20);
        twins.play(30, FRAME, 20);
        twins.play_with(50, 0.0, 20, edit);
        let before = twins.cost();
        twins.play_with(1500, 0.0, 20, edit);
        // Each step that is some object's first is noted, in eight bytes.
        twins.assert_costs(before..=before + 8 * 2048);
    }
}
