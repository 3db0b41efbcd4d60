//! What the test binaries share: a double-precision model of a world, random plays that are checked
//! against it, and a made-up clock.

mod agreement;
pub mod busy_game;
pub mod camera;
mod checks;
pub mod detail;
pub mod dice;
pub mod director;
mod edits;
pub mod history;
mod ledger;
pub mod oracle;
pub mod past;
pub mod placed;
pub mod plain_rule;
pub mod plain_scheduler;
pub mod play;
pub mod property;
pub mod rays;
pub mod recordings;
#[cfg(feature = "replay")]
pub mod replays;
pub mod script;
pub mod service;
pub mod solid;
pub mod wait_bound;
pub mod workload;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use cullis::*;

pub const FRAME: f64 = 1.0 / 60.0;
pub const INF: f32 = f32::INFINITY;

/// A copy of a struct with some fields replaced.
macro_rules! with {
    ($base:expr, $($field:ident = $value:expr),+ $(,)?) => {{
        let base = $base;
        let mut copy = base;
        $(copy.$field = $value;)+
        copy
    }};
}
pub(crate) use with;

pub fn unbudgeted() -> WorldConfig {
    with!(WorldConfig::default(), search_budget = INF, ingest_budget = INF)
}

pub fn unbudgeted_layer() -> LayerConfig {
    with!(LayerConfig::default(), update_budget = INF)
}

pub fn prompt_view() -> ViewConfig {
    with!(ViewConfig::default(), exit_delay = 0.0)
}

/// At the origin, looking down -Z, 90 degrees both ways.
pub const POSE: CameraPose = CameraPose {
    position: [0.0; 3],
    rotation: [0.0, 0.0, 0.0, 1.0],
    vertical_fov: std::f32::consts::FRAC_PI_2,
    aspect: 1.0,
    near_distance: 0.1,
    far_distance: 1000.0,
};

/// An empty world seen from [`POSE`], with no budgets, no exit delay and a stopped clock.
pub fn plain_world() -> World {
    let mut world = World::new(&unbudgeted()).unwrap();
    world.set_clock(|| 0.0);
    world.set_view_config(MAIN_VIEW, &prompt_view()).unwrap();
    world.set_camera_pose(MAIN_VIEW, &POSE).unwrap();
    (0..MAX_LAYERS).for_each(|layer| world.set_layer_config(layer, &unbudgeted_layer()).unwrap());
    world
}

/// [`POSE`], moved, and turned left by `yaw`.
pub fn pose(position: [f32; 3], yaw: f32) -> CameraPose {
    CameraPose { position, rotation: [0.0, (yaw / 2.0).sin(), 0.0, (yaw / 2.0).cos()], ..POSE }
}

pub fn sorted(ids: &[Id]) -> Vec<Id> {
    let mut ids = ids.to_vec();
    ids.sort_unstable();
    ids
}

/// Short forms of the calls that tests make most, for input that is known to be good.
pub trait Shorthand {
    fn ball(&mut self, center: [f32; 3], radius: f32) -> Id;
    fn block(&mut self, center: [f32; 3], half_extents: [f32; 3]) -> Id;
    fn look(&mut self, position: [f32; 3], yaw: f32);
    /// Steps one frame, and gives what the main view sees, sorted.
    fn see(&mut self) -> Vec<Id>;
    /// Pulls a layer dry.
    fn drain(&mut self, layer: u32) -> Vec<Update>;
    /// Steps, and pulls layer 0 dry.
    fn frame(&mut self, dt: f64) -> Vec<Update>;
    fn event_kinds(&self) -> Vec<(Id, u32)>;
}

impl Shorthand for World {
    fn ball(&mut self, center: [f32; 3], radius: f32) -> Id {
        self.add_sphere(Sphere::new(center, radius), &ObjectOptions::default()).unwrap()
    }

    fn block(&mut self, center: [f32; 3], half_extents: [f32; 3]) -> Id {
        self.add_box(OrientedBox::aligned(center, half_extents), &ObjectOptions::default()).unwrap()
    }

    fn look(&mut self, position: [f32; 3], yaw: f32) {
        self.set_camera_pose(MAIN_VIEW, &pose(position, yaw)).unwrap();
    }

    fn see(&mut self) -> Vec<Id> {
        self.step(FRAME).unwrap();
        sorted(self.visible(MAIN_VIEW).unwrap())
    }

    fn drain(&mut self, layer: u32) -> Vec<Update> {
        let (mut all, mut batch) = (Vec::new(), [Update::default(); 64]);
        while let updates @ [_, ..] = self.next_updates(layer, &mut batch).unwrap() {
            all.extend_from_slice(updates);
        }
        all
    }

    fn frame(&mut self, dt: f64) -> Vec<Update> {
        self.step(dt).unwrap();
        self.drain(0)
    }

    fn event_kinds(&self) -> Vec<(Id, u32)> {
        self.events().iter().map(|event| (event.id, event.kind)).collect()
    }
}

/// A clock that moves only when the test says so, or by a set amount each time that it is read.
#[derive(Clone, Default)]
pub struct MadeUpClock {
    nanoseconds: Arc<AtomicU64>,
    per_reading: Arc<AtomicU64>,
}

impl MadeUpClock {
    /// The world reads it rounded down to a multiple of `tick` seconds, or exactly if that is 0.
    pub fn install(world: &mut World, tick: f64) -> Self {
        let clock = Self::default();
        let (shared, tick) = (clock.clone(), nanoseconds(tick).max(1));
        world.set_clock(move || {
            let now = shared.nanoseconds.fetch_add(shared.per_reading.load(Relaxed), Relaxed);
            (now / tick * tick) as f64 * 1e-9
        });
        clock
    }

    pub fn advance(&self, seconds: f64) {
        self.nanoseconds.fetch_add(nanoseconds(seconds), Relaxed);
    }

    pub fn charge_each_reading(&self, seconds: f64) {
        self.per_reading.store(nanoseconds(seconds), Relaxed);
    }
}

fn nanoseconds(seconds: f64) -> u64 {
    (seconds * 1e9).round() as u64
}

/// Spheres of mixed sizes that [`POSE`] sees, from 20 to 400 away.
pub fn add_crowd(world: &mut World, count: usize) -> Vec<Id> {
    let mut dice = dice::Dice::new(count as u64);
    let mut add = |_| {
        let ([x, y, _], depth) = (dice.point([0.9; 3]), dice.between(20.0, 400.0) as f32);
        world.ball([x * depth, y * depth, -depth], dice.magnitude(0.1, 4.0) as f32)
    };
    (0..count).map(&mut add).collect()
}

/// Spheres of radius 0.5, strewn through a box around the origin.
pub fn scatter(world: &mut World, count: usize, half_extents: [f64; 3]) -> Vec<Id> {
    let mut dice = dice::Dice::new(count as u64);
    (0..count).map(|_| world.ball(dice.point(half_extents), 0.5)).collect()
}

/// A plain world whose layer 0 has these settings.
pub fn world_with(layer: LayerConfig) -> World {
    let mut world = plain_world();
    world.set_layer_config(0, &layer).unwrap();
    world
}

/// A layer with room for this many updates a step.
pub fn room_for(max_updates: u32) -> LayerConfig {
    with!(unbudgeted_layer(), max_updates = max_updates)
}

pub fn ids_of(updates: &[Update]) -> Vec<Id> {
    updates.iter().map(|update| update.id).collect()
}

pub fn from_environment(name: &str, default: u32) -> u32 {
    std::env::var(name)
        .map_or(default, |value| value.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}
