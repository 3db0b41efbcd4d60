//! Random plays in which the plain scheduler judges every step of the real one, and no wait may pass its bound.

use std::collections::{BTreeMap, VecDeque};
use std::fmt;

use cullis::*;
use glam::{DQuat, DVec3};
use proptest::prelude::*;

use crate::support::camera::Camera;
use crate::support::dice::Dice;
use crate::support::director::Rig;
use crate::support::oracle::Oracle;
use crate::support::plain_rule::{Bounds, Part};
use crate::support::plain_scheduler::{PlainScheduler, Standing, Tally};
use crate::support::property::{Count, check};
use crate::support::solid::{narrow, wide};
use crate::support::wait_bound::WaitBound;
use crate::support::*;

#[derive(Clone, Copy, Debug)]
struct Case {
    seed: u64,
    steps: usize,
    objects: usize,
    /// The bound and the twin's fixed rates need a steady `dt`, but for pauses.
    is_steady: bool,
}

impl fmt::Display for Case {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "play({self:?});")
    }
}

struct Twins {
    case: Case,
    dice: Dice,
    world: World,
    plain: PlainScheduler,
    bound: WaitBound,
    objects: BTreeMap<Id, (Sphere, ObjectOptions)>,
    newcomers: VecDeque<Id>,
    camera: Camera,
    /// The camera swings to each side by this angle, and its phase advances by this much in a step.
    swing: (f64, f64),
    layers: [LayerConfig; 2],
    frame: f64,
}

impl Twins {
    fn new(case: Case) -> Self {
        let mut dice = Dice::new(case.seed);
        let mut twins = Self {
            case,
            frame: 1.0 / dice.pick(&[30.0, 60.0, 144.0]),
            swing: dice.pick(&[(0.0, 0.0), (0.03, 0.73), (0.1, 2.0), (0.5, 0.07), (1.5, 0.4)]),
            dice,
            world: plain_world(),
            plain: PlainScheduler::default(),
            bound: WaitBound::default(),
            objects: BTreeMap::new(),
            newcomers: VecDeque::new(),
            camera: Camera::PLAIN,
            layers: [unbudgeted_layer(); 2],
        };
        twins.cut();
        (0..2).for_each(|layer| twins.change_layer(layer));
        (0..case.objects).for_each(|_| twins.add_any_object());
        twins
    }

    fn cut(&mut self) {
        let eye = self.dice.in_cube(150.0);
        let rotation = DQuat::from_rotation_arc(DVec3::NEG_Z, (self.dice.in_cube(50.0) - eye).normalize());
        self.camera = Camera { eye, rotation, ..self.camera }.with_any_lens(&mut self.dice, 1.0);
    }

    fn change_layer(&mut self, layer: usize) {
        let (dice, objects) = (&mut self.dice, self.case.objects as u32);
        let (any_rate, may_fix) = (dice.magnitude(2.0, 100.0) as f32, self.case.is_steady);
        let worst_rate = dice.pick(&[15.0, 30.0, 60.0, any_rate, any_rate]);
        let rooms =
            [0, 1, 2, 3, 7, 1 + objects / 60, 1 + objects / 20, 1 + objects / 8, 1 + objects / 3, u32::MAX];
        self.layers[layer] = with!(
            room_for(dice.pick(&rooms)),
            worst_rate = worst_rate,
            best_rate = worst_rate * dice.pick(&[1.0, 1.0, 1.5, 4.0, 4.0, 20.0]),
            max_dt = dice.pick(&[INF, INF, 0.1]),
            flags = if may_fix && dice.chance(0.3) { LAYER_CAP_RATE } else { 0 },
            hidden_rate = if may_fix && dice.chance(0.3) { dice.magnitude(1.0, 80.0) as f32 } else { 0.0 },
        );
        self.world.set_layer_config(layer as u32, &self.layers[layer]).unwrap();
    }

    fn any_options(&mut self) -> ObjectOptions {
        let dice = &mut self.dice;
        with!(
            ObjectOptions::default(),
            layer = u32::from(dice.chance(0.2)),
            importance = if dice.chance(0.02) { 1e4 } else { dice.pick(&[0.0, 1.0, 1.0, 1.0, 5.0]) },
            flags = if dice.chance(0.8) { 0 } else { dice.below(4) as u32 }
                | (OBJECT_EVERY_STEP * u32::from(dice.chance(0.5 / self.case.objects as f64))),
        )
    }

    fn add(&mut self, sphere: Sphere, options: ObjectOptions) -> Id {
        let id = self.world.add_sphere(sphere, &options).unwrap();
        self.objects.insert(id, (sphere, options));
        self.plain.add(id);
        id
    }

    fn remove(&mut self, id: Id) {
        if self.objects.remove(&id).is_some() {
            self.world.remove_object(id).unwrap();
            self.plain.remove(id);
        }
    }

    fn add_any_object(&mut self) {
        let radius = if self.dice.chance(0.1) { 0.0 } else { self.dice.magnitude(0.1, 20.0) };
        let (sphere, options) = (Sphere::new(self.dice.point([100.0; 3]), radius as f32), self.any_options());
        self.add(sphere, options);
    }

    /// A large object appears ahead, and lives for a few more of its kind.
    fn add_newcomer(&mut self) {
        let ahead = self.camera.eye + self.camera.rotation * DVec3::NEG_Z * 40.0;
        let id =
            self.add(Sphere::new(narrow(ahead), 30.0), with!(ObjectOptions::default(), importance = 20.0));
        self.newcomers.push_back(id);
        if self.newcomers.len() > 6 {
            let oldest = self.newcomers.pop_front().unwrap();
            self.remove(oldest);
        }
    }

    fn edit_object(&mut self) {
        let Some(&id) = self.objects.keys().nth(self.dice.below(self.objects.len().max(1))) else { return };
        let (mut sphere, mut options) = self.objects[&id];
        match self.dice.below(6) {
            0 => {
                self.remove(id);
                return self.add_any_object();
            }
            1 => options = self.any_options(),
            2 => options.flags ^= OBJECT_DISABLED,
            3 => options.layer ^= 1,
            _ => {
                let travel = self.dice.direction() * self.dice.pick(&[0.1, 5.0, 80.0]);
                sphere.center = narrow(wide(sphere.center) + travel);
                self.world.move_object(id, sphere.center).unwrap();
            }
        }
        self.world.set_object_options(id, &options).unwrap();
        self.objects.insert(id, (sphere, options));
    }

    fn step(&mut self, number: usize, is_paused: bool) {
        let turn = DQuat::from_rotation_y(self.swing.0 * (self.swing.1 * number as f64).sin());
        let camera = Camera { rotation: self.camera.rotation * turn, ..self.camera };
        let oracle = Rig::from(camera).aim(&mut self.world, MAIN_VIEW).oracle(0.0);
        let is_even = self.case.is_steady || self.dice.chance(0.8);
        let dt = if is_even { self.frame } else { self.dice.magnitude(1e-3, 0.5) } * f64::from(!is_paused);
        self.world.step(dt).unwrap();
        self.plain.step(dt);

        let standings = self.objects.keys().map(|&id| (id, self.standing(id, &camera, &oracle))).collect();
        let mut all = Vec::new();
        for (layer, config) in (0..).zip(&self.layers) {
            let updates = self.world.drain(layer);
            self.plain.follow(layer, config, &standings, &updates);
            all.extend(updates);
        }
        if self.case.is_steady {
            self.bound.follow((self.frame, is_paused), &self.layers, &standings, &all);
        }
    }

    /// The plays check what is visible, so here the world is believed.
    fn standing(&self, id: Id, camera: &Camera, oracle: &Oracle) -> Standing {
        let (sphere, ObjectOptions { layer, flags, importance, .. }) = self.objects[&id];
        let is_active = flags & OBJECT_ALWAYS_ACTIVE != 0 || self.world.is_visible(MAIN_VIEW, id).unwrap();
        let part = match (is_active, flags & OBJECT_EVERY_STEP != 0) {
            _ if flags & OBJECT_DISABLED != 0 => None,
            (true, true) => Some(Part::EveryStep),
            (true, false) => Some(Part::Visible),
            (false, _) => (self.layers[layer as usize].hidden_rate > 0.0).then_some(Part::Hidden),
        };
        let size = f64::from(sphere.radius * importance) / camera.half[1];
        let distance = oracle.distance(wide(sphere.center));
        let prominence = if camera.orthographic {
            let squared = (distance / camera.half[1]).powi(2);
            let prominence = size * ((squared / 4.0 + 1.0) / (squared + 1.0 / 16.0)).sqrt();
            Bounds { least: prominence, most: prominence }
        } else {
            // The nudge for nearness has a scale that comes from a sample.
            Bounds { least: size / distance, most: size / distance * 1.5f64.sqrt() }
        };
        Standing { layer, part, prominence }
    }
}

/// Gives the twin's tally, and how close any wait came to its bound.
fn play(case: Case) -> (Tally, f64) {
    let mut twins = Twins::new(case);
    let (newcomers, calm) = (twins.dice.pick(&[0, 0, 1, 3]), twins.dice.pick(&[40, 400]));
    let mut pause = 0..0;
    for step in 0..case.steps {
        match twins.dice.below(calm) {
            0 => twins.cut(),
            1 => twins.change_layer(step % 2),
            2 => pause = step..step + twins.dice.pick(&[1, 3, 20]),
            3..20 => twins.camera.eye += twins.dice.in_cube(2.0),
            _ => {}
        }
        (0..twins.dice.pick(&[0, 0, 1, 6])).for_each(|_| twins.edit_object());
        (0..newcomers).for_each(|_| twins.add_newcomer());
        twins.step(step, pause.contains(&step));
    }
    (twins.plain.tally, twins.bound.closest)
}

/// Gives how close any wait came to its bound.
fn check_plays(is_steady: bool, sizes: [(u32, std::ops::RangeInclusive<usize>); 2]) -> f64 {
    let mut results = Vec::new();
    for (cases, objects) in sizes {
        let counts = (Count { drawn: 150..=300, least: 1 }, Count { drawn: objects, least: 1 });
        let case = move |(seed, (steps, objects))| Case { seed, steps, objects, is_steady };
        results.extend(check(cases, (any::<u64>().no_shrink(), counts).prop_map(case), play));
    }
    let sum = |part: &dyn Fn(&Tally) -> u64| results.iter().map(|(tally, _)| part(tally)).sum::<u64>();
    let clear_choices = [0, 1, 2, 3, 4, 5, 6].map(|tier| sum(&|tally| tally.clear_choices[tier]));
    assert!(clear_choices.iter().all(|&count| count > 100), "a tier showed little: {clear_choices:?}");
    let (near, steps) = (sum(&|tally| tally.steps_near_the_mean), sum(&|tally| tally.steps));
    assert!(
        near >= steps - steps / 20,
        "the mean prominence was near the true one in {near} of {steps} steps"
    );
    results.iter().map(|&(_, closest)| closest).fold(0.0, f64::max)
}

#[test]
fn the_scheduler_agrees_with_its_plain_twin_and_keeps_the_bound_on_waits() {
    let closest = check_plays(true, [(120, 1..=120), (16, 400..=1500)]);
    assert!(closest > 0.75, "no wait came nearer than {closest} of its bound");
}

#[test]
fn the_scheduler_agrees_with_its_plain_twin_over_uneven_steps() {
    check_plays(false, [(40, 1..=120), (8, 400..=2500)]);
}
