//! Random plays in which the plain scheduler judges every step of the real one.

use std::collections::BTreeMap;
use std::fmt;

use cullis::*;
use glam::{DQuat, DVec3};
use proptest::prelude::*;

use crate::support::camera::Camera;
use crate::support::dice::Dice;
use crate::support::director::Rig;
use crate::support::plain_scheduler::{Bounds, PlainScheduler};
use crate::support::property::{Count, check};
use crate::support::solid::{narrow, wide};
use crate::support::*;

#[derive(Clone, Copy, Debug)]
struct Case {
    seed: u64,
    steps: usize,
    objects: usize,
}

impl fmt::Display for Case {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "play({self:?});")
    }
}

struct Twins {
    dice: Dice,
    world: World,
    plain: PlainScheduler,
    objects: BTreeMap<Id, (Sphere, ObjectOptions)>,
    camera: Camera,
    layer: LayerConfig,
}

impl Twins {
    fn new(case: Case) -> Self {
        let mut twins = Self {
            dice: Dice::new(case.seed),
            world: plain_world(),
            plain: PlainScheduler::default(),
            objects: BTreeMap::new(),
            camera: Camera::PLAIN,
            layer: unbudgeted_layer(),
        };
        twins.cut();
        twins.change_layer();
        (0..case.objects).for_each(|_| twins.add_object());
        twins
    }

    fn cut(&mut self) {
        let eye = self.dice.in_cube(150.0);
        let rotation = DQuat::from_rotation_arc(DVec3::NEG_Z, (self.dice.in_cube(50.0) - eye).normalize());
        self.camera = Camera { eye, rotation, ..self.camera }.with_any_lens(&mut self.dice, 1.0);
    }

    fn change_layer(&mut self) {
        let worst_rate = self.dice.magnitude(0.5, 60.0) as f32;
        self.layer = with!(
            room_for(self.dice.pick(&[0, 1, 7, 7, 40, 40, 300, u32::MAX])),
            worst_rate = worst_rate,
            best_rate = worst_rate * self.dice.pick(&[1.0, 1.5, 4.0, 4.0, 20.0]),
            max_dt = self.dice.pick(&[INF, INF, 0.1]),
        );
        self.world.set_layer_config(0, &self.layer).unwrap();
    }

    /// Many are at an end of the scale, where the twin's bounds are tight.
    fn any_options(&mut self) -> ObjectOptions {
        with!(
            ObjectOptions::default(),
            importance = self.dice.pick(&[0.0, 1.0, 1.0, 1000.0]),
            flags = if self.dice.chance(0.8) { 0 } else { self.dice.below(4) as u32 },
        )
    }

    fn add_object(&mut self) {
        let radius = if self.dice.chance(0.1) { 0.0 } else { self.dice.magnitude(0.1, 40.0) };
        let (sphere, options) = (Sphere::new(self.dice.point([100.0; 3]), radius as f32), self.any_options());
        let id = self.world.add_sphere(sphere, &options).unwrap();
        self.objects.insert(id, (sphere, options));
        self.plain.add(id);
    }

    fn edit_object(&mut self) {
        let id = *self.objects.keys().nth(self.dice.below(self.objects.len())).unwrap();
        let (mut sphere, mut options) = self.objects[&id];
        match self.dice.below(5) {
            0 => {
                self.world.remove_object(id).unwrap();
                self.objects.remove(&id);
                self.plain.remove(id);
                return self.add_object();
            }
            1 | 2 => {
                options = self.any_options();
                self.world.set_object_options(id, &options).unwrap();
            }
            _ => {
                let travel = self.dice.direction() * self.dice.pick(&[0.1, 5.0, 80.0]);
                sphere.center = narrow(wide(sphere.center) + travel);
                self.world.move_object(id, sphere.center).unwrap();
            }
        }
        self.objects.insert(id, (sphere, options));
    }

    fn step(&mut self) {
        Rig::from(self.camera).aim(&mut self.world, MAIN_VIEW);
        let dt = if self.dice.chance(0.8) { FRAME } else { self.dice.magnitude(1e-3, 0.3) };
        let updates = self.world.frame(dt);
        // The plays check what is visible, so here the world is believed.
        let queued = |id| {
            let (sphere, options) = self.objects[&id];
            let is_queued =
                options.flags == OBJECT_ALWAYS_ACTIVE || self.world.is_visible(MAIN_VIEW, id).unwrap();
            is_queued.then(|| prominence(&self.camera, sphere, options.importance))
        };
        self.plain.follow(dt, &self.layer, queued, &updates);
    }
}

/// Screen size times importance, with the least and the most that nearness can make of it.
fn prominence(camera: &Camera, sphere: Sphere, importance: f32) -> Bounds {
    let (depth, least, most) = match camera.orthographic {
        true => (1.0, 0.5, 4.0),
        false => (camera.eye.distance(wide(sphere.center)), 1.0, 1.25),
    };
    let size = f64::from(sphere.radius * importance) / (depth * camera.half[1]);
    Bounds { least: size * least, most: size * most }
}

/// Gives the count of clear choices.
fn play(case: Case) -> u64 {
    let mut twins = Twins::new(case);
    for _ in 0..case.steps {
        match twins.dice.below(40) {
            0 => twins.cut(),
            1 => twins.change_layer(),
            2..20 => {
                twins.camera.eye += twins.dice.in_cube(2.0);
                twins.camera.rotation *= DQuat::from_rotation_y(twins.dice.between(-0.05, 0.05));
            }
            _ => {}
        }
        (0..twins.dice.pick(&[0, 0, 1, 12])).for_each(|_| twins.edit_object());
        twins.step();
    }
    twins.plain.clear_choices
}

#[test]
fn the_scheduler_agrees_with_its_plain_twin() {
    for (cases, objects) in [(60, 1..=100), (20, 500..=4000)] {
        let counts = (Count { drawn: 100..=200, least: 1 }, Count { drawn: objects, least: 1 });
        let strategy = (any::<u64>().no_shrink(), counts).prop_map(|(seed, (steps, objects))| Case {
            seed,
            steps,
            objects,
        });
        let clear_choices: u64 = check(cases, strategy, play).iter().sum();
        assert!(clear_choices > 10_000, "only {clear_choices} updates showed the order");
    }
}
