//! A world with history and its model, driven by a script that proptest can draw, shrink and print.

use std::fmt;

use cullis::*;
use glam::DVec3;
use proptest::prelude::*;
use proptest::sample::select;

use super::model::Model;
use crate::support::dice::Dice;
use crate::support::play::{LAYERS, in_library};
use crate::support::property::{Count, list_of};
use crate::support::{FRAME, unbudgeted, unbudgeted_layer};

#[derive(Clone, Copy, Debug)]
pub enum Pace {
    Sixty,
    Thirty,
    Fast,
    Uneven,
    Paused,
    /// Uneven, with pauses and hitches.
    Ragged,
}

#[derive(Clone, Copy, Debug)]
pub enum Doings {
    Rest,
    Few,
    Many,
    /// The same batch moves in each step.
    March,
    /// All move in the first step, and then only a few.
    Stampede,
    /// A few are disabled, enabled and moved over and over.
    Flicker,
    /// Settings change and the origin shifts.
    Upheavals,
}

#[derive(Clone, Copy, Debug)]
pub struct Scene {
    pub seed: u32,
    pub steps: usize,
    pub pace: Pace,
    pub doings: Doings,
}

#[derive(Clone, Debug)]
pub struct Script {
    pub seed: u32,
    pub objects: usize,
    pub distance_from_origin: f64,
    pub scenes: Vec<Scene>,
}

/// As Rust, to be pasted into a test.
impl fmt::Display for Script {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let text = format!("{self:?}").replace("scenes: ", "scenes: vec!").replace("Scene ", "\n    Scene ");
        write!(
            out,
            "{}.perform();",
            text.replace("pace: ", "pace: Pace::").replace("ings: ", "ings: Doings::")
        )
    }
}

pub fn scripts(objects: std::ops::RangeInclusive<usize>, scenes: usize) -> impl Strategy<Value = Script> {
    use {Doings::*, Pace::*};
    let paces = select(&[Sixty, Thirty, Fast, Uneven, Uneven, Paused, Ragged, Ragged][..]);
    let doings = select(&[Rest, Few, Few, Many, March, Stampede, Flicker, Upheavals][..]);
    let scene = (any::<u32>().no_shrink(), Count { drawn: 1..=45, least: 1 }, paces, doings)
        .prop_map(|(seed, steps, pace, doings)| Scene { seed, steps, pace, doings });
    let (objects, distances) = (Count { drawn: objects, least: 1 }, select(&[0.0, 0.0, 1e6, 1e10][..]));
    (list_of(scene, scenes), objects, distances, any::<u32>().no_shrink()).prop_map(
        |(scenes, objects, distance_from_origin, seed)| Script {
            seed,
            objects,
            distance_from_origin,
            scenes,
        },
    )
}

/// Sums over a play, by which a test shows that it reached what it meant to.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    /// Hits and overlaps of shapes that differ from those of the present.
    pub rewound_hits: u64,
    pub not_there: u64,
    pub beyond: u64,
    /// Steps that gave back a tenth of the world's memory.
    pub shrinkings: u64,
    pub refusals: u64,
}

pub struct Play {
    pub world: World,
    pub tally: Tally,
    pub(super) model: Model,
    pub(super) dice: Dice,
    pub(super) center: DVec3,
    pub(super) scale: f64,
}

impl Script {
    pub fn perform(&self) -> Play {
        let mut dice = Dice::new(self.seed.into());
        let (center, scale) = (dice.direction() * self.distance_from_origin, self.distance_from_origin / 1e6);
        let mut world = World::new(&unbudgeted()).unwrap();
        world.set_clock(|| 0.0);
        let (tally, model) = <_>::default();
        let mut play = Play { world, tally, model, dice, center, scale: scale.max(1.0) };
        play.add_batch(self.objects / 2, 0);
        LAYERS[..3].iter().for_each(|&layer| play.configure(layer, &[0.1, 0.25, 0.5]));
        play.add_batch(self.objects - self.objects / 2, 0);
        self.scenes.iter().for_each(|&scene| play.act(scene));
        play
    }
}

impl Play {
    /// Makes a call again for as long as it runs out of memory, which must change no answer.
    pub(super) fn call<T>(&mut self, mut call: impl FnMut(&mut World) -> Result<T, Error>) -> T {
        loop {
            match in_library(|| call(&mut self.world)) {
                Ok(answer) => return answer,
                Err(error) => assert_eq!(error.kind(), ErrorKind::OutOfMemory, "{error}"),
            }
            self.tally.refusals += 1;
            self.check_present();
            [0.0, 0.01, 0.09].into_iter().for_each(|ago| self.check_moment(ago, &mut Dice::new(0)));
        }
    }

    pub(super) fn configure(&mut self, layer: u32, histories: &[f32]) {
        let config = unbudgeted_layer()
            .with_history(self.dice.pick(histories))
            .with_history_rate(self.dice.pick(&[20.0, 20.0, 20.0, 7.0, 60.0, 1000.0]));
        self.call(|world| world.set_layer_config(layer, &config));
        self.model.configure(layer, &config);
    }

    fn act(&mut self, Scene { seed, steps, pace, doings }: Scene) {
        self.dice = Dice::new(seed.into());
        let stride = self.dice.pick(&[1, 2, 9]);
        let cast: Vec<_> = self.model.objects.keys().copied().step_by(stride).collect();
        let (few, way) = (&cast[cast.len().saturating_sub(3)..], self.dice.below(Self::WAYS_TO_CHANGE));
        for step in 0..steps {
            match doings {
                Doings::Rest => {}
                Doings::Few => (0..self.dice.below(2)).for_each(|_| self.edit()),
                Doings::Many => (0..8).for_each(|_| self.edit()),
                Doings::March => self.change(&cast, way),
                Doings::Stampede => self.change(if step == 0 { &cast } else { few }, way),
                Doings::Flicker => (0..self.dice.below(6)).for_each(|_| self.flicker(few)),
                Doings::Upheavals if self.dice.chance(0.3) => self.upheave(),
                Doings::Upheavals => self.edit(),
            }
            self.check_sometimes();
            self.step(pace);
            self.check_sometimes();
        }
        self.check_present();
    }

    fn step(&mut self, pace: Pace) {
        let uneven = self.dice.between(0.002, 0.04);
        let dt = match pace {
            Pace::Sixty => FRAME,
            Pace::Thirty => 1.0 / 30.0,
            Pace::Fast => 1.0 / 144.0,
            Pace::Uneven => uneven,
            Pace::Paused => 0.0,
            Pace::Ragged => self.dice.pick(&[uneven, uneven, uneven, 0.0, 0.0, 1e-4, uneven * 15.0]),
        };
        let held = self.world.stats().bytes_held;
        self.call(|world| world.step(dt));
        self.model.step(dt);
        self.tally.shrinkings += u64::from(self.world.stats().bytes_held < held - held / 10);
    }
}
