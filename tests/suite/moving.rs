//! A host's habits of moving objects, and the switches between them. The index files movers differently for
//! each, and no answer may show it.

use cullis::*;

use crate::queries::{check_nearest, check_ray, check_sphere};
use crate::support::dice::Dice;
use crate::support::director::{Act, Edits, MOTIONS, Motion};
use crate::support::from_environment;
use crate::support::play::{Layout, Play, Setting};
use crate::support::solid::narrow;

/// What a host does to its list of movers between steps.
#[derive(Clone, Copy, Debug)]
enum Habit {
    Same,
    Swaps,
    Duplicates,
    Shrinks,
    Grows,
    /// Movers are removed from the world, and others added.
    Churn,
    /// The batch is sent in two halves that overlap.
    Halves,
    /// The batch keeps coming, with the centres that it had.
    Standing,
    Rests,
    Teleports,
    /// The other calls change the movers too.
    Edited,
}

const HABITS: [Habit; 11] = {
    use Habit::*;
    [Same, Swaps, Duplicates, Shrinks, Grows, Churn, Halves, Standing, Rests, Teleports, Edited]
};

/// A component of the host's, so that centres are read with a stride.
struct Body {
    _mass: f64,
    center: [f32; 3],
}

impl AsRef<[f32; 3]> for Body {
    fn as_ref(&self) -> &[f32; 3] {
        &self.center
    }
}

struct Host {
    play: Play,
    movers: Vec<Id>,
    speed: f64,
    is_strided: bool,
}

impl Host {
    fn new(setting: Setting, one_in: usize) -> Self {
        let play = Play::twins(setting);
        let movers = play.objects.iter().step_by(one_in).map(|object| object.id).collect();
        Self { play, movers, speed: 0.5, is_strided: false }
    }

    fn send(&mut self, ids: &[Id], speed: f64) {
        let play = &mut self.play;
        // By position, so that an id that comes twice gets two centres.
        let center = |(position, &id): (usize, &Id)| {
            let travel = Dice::new(position as u64).in_cube(speed * play.setting.scale);
            narrow(play.object(id).solid.center + travel)
        };
        let centers: Vec<_> = ids.iter().enumerate().map(center).collect();
        let bodies: Vec<_> = centers.iter().map(|&center| Body { _mass: 1.0, center }).collect();
        match self.is_strided {
            true => play.each(|world| world.move_objects_to(ids, &bodies)),
            false => play.each(|world| world.move_objects(ids, &centers)),
        }
        ids.iter().zip(centers).for_each(|(&id, center)| play.note_center(id, center));
    }

    fn change_movers(&mut self, habit: Habit) {
        let (play, movers) = (&mut self.play, &mut self.movers);
        for _ in 0..movers.len() / 100 {
            let (a, b) = (play.dice.below(movers.len()), play.dice.below(movers.len()));
            match habit {
                Habit::Swaps => movers.swap(a, b),
                Habit::Duplicates => movers[a] = movers[b],
                Habit::Shrinks => _ = movers.pop(),
                Habit::Grows => movers.push(play.dice.pick(&play.objects).id),
                Habit::Edited => play.edit_objects(),
                _ => {}
            }
        }
        match habit {
            Habit::Churn => {
                play.remove_objects(30);
                play.add_objects(30);
            }
            Habit::Edited if play.dice.chance(0.5) => play.upheave(),
            _ => {}
        }
        for mover in movers.iter_mut().filter(|mover| play.worlds[0].shape(**mover).is_err()) {
            *mover = play.objects[play.objects.len() - 1 - mover.index() % 30].id;
        }
    }

    fn frame(&mut self, habit: Habit, motion: Motion) {
        self.change_movers(habit);
        let (movers, middle) = (self.movers.clone(), self.movers.len() / 2);
        match habit {
            Habit::Rests => {}
            Habit::Standing => self.send(&movers, 0.0),
            Habit::Teleports => self.send(&movers, 60.0),
            Habit::Halves => {
                self.send(&movers[..middle + 5], self.speed);
                self.send(&movers[middle..], self.speed);
            }
            _ => self.send(&movers, self.speed),
        }
        // Before the step too, since a query must see a move at once.
        [check_sphere, check_nearest, check_ray][self.play.steps as usize % 3](&mut self.play);
        self.play.act(Act { steps: 1, motion, edits: Edits::None });
        self.play.check_contents();
    }
}

#[test]
fn each_habit_and_the_switches_between_them_match_the_oracle() {
    let first_seed = u64::from(from_environment("CULLIS_TEST_SEED", 0));
    for round in 0..4 * u64::from(from_environment("CULLIS_TEST_EFFORT", 1)) {
        let (layout, one_in, scale) = [
            (Layout::Cube, 1, 1.0),
            (Layout::Towns, 5, 100.0),
            (Layout::Flat, 1, 0.01),
            (Layout::Piles, 2, 1.0),
        ][round as usize % 4];
        let setting = Setting { seed: first_seed + round, objects: 3000, layout, scale, ..Setting::PLAIN };
        let mut host = Host::new(setting, one_in);
        let mut habits = HABITS.to_vec();
        while !habits.is_empty() {
            let dice = &mut host.play.dice;
            let (habit, motion) = (habits.swap_remove(dice.below(habits.len())), dice.pick(&MOTIONS));
            (host.speed, host.is_strided) = (dice.pick(&[0.02, 0.5, 4.0]), dice.chance(0.3));
            (0..9).for_each(|_| host.frame(habit, motion));
        }
        assert!(host.play.tally.compared > 50, "{setting:?}: {:?}", host.play.tally);
    }
}

#[test]
fn movers_that_stop_are_cached_again_and_can_start_again() {
    for one_in in [1, 5, 200] {
        let mut host = Host::new(Setting { objects: 1500, ..Setting::PLAIN }, one_in);
        for _ in 0..2 {
            (0..12).for_each(|_| host.frame(Habit::Same, Motion::Creep));
            host.play.act(Act { steps: 330, motion: Motion::Still, edits: Edits::None });
            host.play.tally = Default::default();
            (0..10).for_each(|_| host.frame(Habit::Rests, Motion::Still));
            assert!(host.play.tally.reused >= 8, "one in {one_in}: {:?}", host.play.tally);
        }
    }
}

fn replaced<T: Copy>(all: &[T], position: usize, value: T) -> Vec<T> {
    [&all[..position], &[value], &all[position + 1..]].concat()
}

#[test]
fn a_repeated_batch_with_one_bad_entry_moves_nothing() {
    let mut host = Host::new(Setting { objects: 2000, ..Setting::PLAIN }, 1);
    (0..10).for_each(|_| host.frame(Habit::Same, Motion::Still));
    let (good_ids, good_centers) = (host.movers.clone(), vec![[1.0; 3]; host.movers.len()]);
    let removed = good_ids[700];
    host.play.remove_object(removed);
    let live_ids = replaced(&good_ids, 700, good_ids[0]);
    for position in [0, 31, 32, 700, 1984, 1999] {
        for bad in [removed, Id::default()] {
            let ids = replaced(&live_ids, position, bad);
            let error = host.play.worlds[0].move_objects(&ids, &good_centers).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::StaleId);
        }
        for (bad, kind) in [
            (f32::NAN, ErrorKind::NotFinite),
            (f32::INFINITY, ErrorKind::NotFinite),
            (-2.0 * MAX_COORDINATE, ErrorKind::Limit),
        ] {
            let centers = replaced(&good_centers, position, [0.0, 0.0, bad]);
            let error = host.play.worlds[0].move_objects(&live_ids, &centers).unwrap_err();
            assert_eq!(error.kind(), kind);
        }
        host.play.check_contents();
    }
}
