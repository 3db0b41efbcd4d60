//! A queue that one camera drives is scored in a quicker way, until the world has had an importance or a hidden rate.
//! Two worlds that differ only in that must hand out the same updates, to the last bit.

use cullis::*;

use crate::support::dice::Dice;
use crate::support::*;

const UNUSED_LAYER: u32 = 9;

/// The first has what the second has had, but for the importance and the hidden rate.
fn worlds() -> [World; 2] {
    [(1.0, 0.0), (2.0, 1.0)].map(|(importance, hidden_rate)| {
        let mut world = plain_world();
        let options = with!(ObjectOptions::default(), importance = importance, layer = UNUSED_LAYER);
        let id = world.add_sphere(Sphere::new([0.0; 3], 1.0), &options).unwrap();
        world.set_layer_config(UNUSED_LAYER, &with!(unbudgeted_layer(), hidden_rate = hidden_rate)).unwrap();
        world.step(FRAME).unwrap();
        world.next_updates(UNUSED_LAYER, &mut [Update::default()]).unwrap();
        world.remove_object(id).unwrap();
        world
    })
}

struct Play {
    dice: Dice,
    worlds: [World; 2],
    ids: Vec<Id>,
    unit: f64,
}

impl Play {
    fn in_both<T: PartialEq + std::fmt::Debug>(&mut self, call: impl Fn(&mut World) -> T) -> T {
        let [quick, general] = self.worlds.each_mut().map(call);
        assert_eq!(quick, general);
        quick
    }

    fn any_sphere(&mut self) -> Sphere {
        let radius =
            self.dice.magnitude(0.2, 4.0) * self.dice.pick(&[0.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 12.0]);
        let reach = self.dice.pick(&[8.0, 200.0, 200.0, 200.0]);
        Sphere::new(self.dice.point([reach * self.unit; 3]), (radius * self.unit) as f32)
    }

    fn add(&mut self, flags: u32) {
        let (sphere, user_data) = (self.any_sphere(), self.dice.bits());
        let layer = u32::from(self.dice.chance(0.2));
        let options = with!(ObjectOptions::default(), layer = layer, flags = flags, user_data = user_data);
        let id = self.in_both(|world| world.add_sphere(sphere, &options).unwrap());
        self.ids.push(id);
    }

    /// Between two pulls, so that it can outdate what the first one worked out.
    fn edit(&mut self) {
        let (which, sphere) = (self.dice.below(self.ids.len()), self.any_sphere());
        let (id, offset) = (self.ids[which], self.dice.point([self.unit; 3]));
        match self.dice.below(7) {
            0 => self.in_both(|world| world.set_sphere(id, sphere).unwrap()),
            1 => self.in_both(|world| world.shift_origin(offset).unwrap()),
            2 => self.in_both(|world| world.restart_object(id, RestartFlags::all()).unwrap()),
            3 => {
                self.ids.swap_remove(which);
                self.in_both(|world| world.remove_object(id).unwrap());
                self.add(0);
            }
            // It must sit this step out.
            4 => self.add(OBJECT_ALWAYS_ACTIVE),
            _ => {
                for id in self.ids.clone().into_iter().skip(which % 3).step_by(3) {
                    let Ok(Shape::Sphere(Sphere { center, .. })) = self.worlds[0].shape(id) else {
                        panic!("it is a sphere")
                    };
                    self.in_both(|world| {
                        world.move_object(id, [0, 1, 2].map(|axis| center[axis] + offset[axis])).unwrap()
                    });
                }
            }
        }
    }

    /// Returns how many updates went.
    fn pull_all(&mut self, edits: f64) -> usize {
        let (mut total, mut layers) = (0, vec![0, 1]);
        while !layers.is_empty() {
            if self.dice.chance(edits) {
                self.edit();
            }
            let (layer, room) = (self.dice.pick(&layers), self.dice.pick(&[1, 7, 64, 256, 256]));
            let batch = self.in_both(|world| {
                world.next_updates(layer, &mut vec![Update::default(); room]).unwrap().to_vec()
            });
            let returned = if self.dice.chance(0.1) { self.dice.below(batch.len() + 1) } else { 0 };
            self.in_both(|world| world.return_updates(layer, returned).unwrap());
            layers.retain(|&other| other != layer || !batch.is_empty());
            total += batch.len() - returned;
        }
        total
    }
}

#[test]
fn one_camera_gets_the_same_updates_by_either_path() {
    for seed in 0..36 {
        let mut dice = Dice::new(seed);
        let (unit, frame) = (dice.pick(&[1e-3, 1.0, 1.0, 1e4]), 1.0 / dice.pick(&[30.0, 60.0, 144.0]));
        let (turn, edits, objects) =
            (dice.pick(&[0.004, 0.06, 2.4]), dice.pick(&[0.0, 0.2]), dice.pick(&[300, 5000]));
        let mut play = Play { dice, worlds: worlds(), ids: Vec::new(), unit };
        (0..objects).for_each(|object| play.add(if object % 250 == 0 { OBJECT_EVERY_STEP } else { 0 }));
        // Leaders, which go even when the cut-off is among those at their deadline.
        for _ in 0..3 {
            let giant = Sphere::new(play.dice.point([50.0 * unit; 3]), (3e4 * unit) as f32);
            play.in_both(|world| world.add_sphere(giant, &ObjectOptions::default()).unwrap());
        }
        let mut total = 0;
        for step in 0..80 {
            for layer in (0..2).filter(|_| step % 40 == 0) {
                let (room, worst_rate) =
                    (play.dice.pick(&[3, 30, 200, u32::MAX]), play.dice.pick(&[2.0, 15.0]));
                let config = with!(
                    room_for(room),
                    worst_rate = worst_rate,
                    best_rate = worst_rate * play.dice.pick(&[1.0, 4.0])
                );
                play.in_both(|world| world.set_layer_config(layer, &config).unwrap());
            }
            let camera =
                pose([0.0, 0.0, (step as f64 * unit) as f32], step as f32 * turn + 0.03 * (step % 2) as f32);
            let camera = with!(camera, near_distance = 0.1 * unit as f32, far_distance = 300.0 * unit as f32);
            play.in_both(|world| {
                world.set_camera_pose(MAIN_VIEW, &camera).unwrap();
                world.step(frame).unwrap();
            });
            total += play.pull_all(edits);
        }
        assert!(total > 200, "seed {seed} gave only {total} updates");
    }
}

#[test]
fn an_object_at_the_eye_leaves_the_others_in_order_of_size() {
    for mut world in worlds() {
        world.set_layer_config(0, &room_for(4)).unwrap();
        world.look([0.0; 3], 0.0);
        // It is the first of the only voxel, so it is the whole sample of typical distances.
        world.add_sphere(Sphere::new([0.0; 3], 2.0), &ObjectOptions::default()).unwrap();
        let mut add = |radius| {
            world.add_sphere(Sphere::new([0.0, 0.0, -15.0], radius), &ObjectOptions::default()).unwrap()
        };
        let ids = [[0.2; 20], [2.0; 20]].map(|radii| radii.map(&mut add));
        let mut counts = [0; 2];
        for _ in 0..300 {
            world.step(FRAME).unwrap();
            for update in world.updates(0).unwrap() {
                counts
                    .iter_mut()
                    .zip(&ids)
                    .for_each(|(count, ids)| *count += usize::from(ids.contains(&update.id)));
            }
        }
        assert!(counts[0] > 0 && counts[1] > 3 * counts[0] / 2, "the small and the large got {counts:?}");
    }
}
