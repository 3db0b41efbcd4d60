//! Worlds that get the same calls, beside a model that every step's answers are checked against.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::fmt::Debug;

use cullis::*;
use glam::DVec3;

use super::dice::Dice;
use super::director::Rig;
use super::ledger::Ledger;
use super::oracle::Sight;
use super::solid::Solid;
use super::{MadeUpClock, unbudgeted, unbudgeted_layer, with};

/// The layers that plays use.
pub const LAYERS: [u32; 4] = [0, 1, 7, 31];

thread_local! {
    /// Lets an allocator tell the library's allocations from the test's own.
    pub static IN_LIBRARY: Cell<bool> = const { Cell::new(false) };
}

pub fn in_library<T>(call: impl FnOnce() -> T) -> T {
    struct Leave;
    impl Drop for Leave {
        fn drop(&mut self) {
            IN_LIBRARY.set(false);
        }
    }
    IN_LIBRARY.set(true);
    let _leave = Leave;
    call()
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    Cube,
    Flat,
    Towns,
    /// Many objects share each of a few exact positions.
    Piles,
}

#[derive(Clone, Copy, Debug)]
pub struct Setting {
    pub seed: u64,
    pub objects: usize,
    pub layout: Layout,
    /// The length of the host's unit. The world is about 400 of them across.
    pub scale: f64,
    pub distance_from_origin: f64,
    pub views: usize,
    pub occluders: usize,
    pub zones: usize,
    pub spent_budgets: bool,
    /// Whether it has least sizes, all kinds of band, detail scales and shadow views.
    pub renders: bool,
}

impl Setting {
    pub const PLAIN: Self = Self {
        seed: 1,
        objects: 1000,
        layout: Layout::Cube,
        scale: 1.0,
        distance_from_origin: 0.0,
        views: 1,
        occluders: 0,
        zones: 0,
        spent_budgets: false,
        renders: false,
    };
}

#[derive(Clone, Copy, Debug)]
pub struct Object {
    pub id: Id,
    pub shape: Shape,
    pub solid: Solid,
    pub options: ObjectOptions,
}

pub struct View {
    pub id: ViewId,
    pub config: ViewConfig,
    pub rig: Rig,
    pub sight: Sight,
    pub shown_zones: BTreeSet<ZoneId>,
    /// The depths of the main view on which its shadows fall.
    pub receiver: Option<[f32; 2]>,
}

pub struct Zone {
    pub id: ZoneId,
    pub shape: OrientedBox,
    pub sees: Vec<ZoneId>,
}

/// Sums over a play, by which a test shows that it reached what it meant to.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub visible: u64,
    pub occluded: u64,
    /// Those of the occluded that it would have been a failure to report.
    pub covered: u64,
    /// Visible sets that had to equal a twin's.
    pub compared: u64,
    pub zoned_out: u64,
    /// In a frustum, but too small or casting no shadow.
    pub skipped: u64,
    pub band_changes: u64,
    pub updates: u64,
    pub tested: u64,
    pub proven: u64,
    pub fallback: u64,
    pub reused: u64,
    pub refusals: u64,
    /// Shapes that were read from a history.
    pub rewound: u64,
}

pub struct Play {
    pub setting: Setting,
    pub dice: Dice,
    pub worlds: Vec<World>,
    pub center: DVec3,
    /// The lengths of all shifts of the origin.
    pub(super) shifted: f64,
    pub objects: Vec<Object>,
    /// Each id's place in `objects`, by its index.
    pub places: Vec<usize>,
    pub views: Vec<View>,
    pub occluders: Vec<(OccluderId, OrientedBox)>,
    pub zones: Vec<Zone>,
    pub layers: [LayerConfig; MAX_LAYERS as usize],
    /// One for each world.
    pub(super) ledgers: Vec<Ledger>,
    /// Whether a spent budget has given the worlds different pasts.
    pub(super) have_parted: bool,
    pub time: f64,
    pub steps: u64,
    pub tally: Tally,
}

impl Play {
    /// One world with the proof cache, and one without.
    pub fn twins(setting: Setting) -> Self {
        Self::new(setting, &[0, WORLD_NO_PROOF_CACHE])
    }

    pub fn new(setting: Setting, flags_of_each_world: &[u32]) -> Self {
        let mut dice = Dice::new(setting.seed);
        let combine = if setting.views > 1 { WORLD_COMBINE_VIEWS } else { 0 };
        let new_world = |&flags: &u32| {
            let config = with!(unbudgeted(), flags = flags | combine);
            let mut world = loop {
                match in_library(|| World::new(&config)) {
                    Ok(world) => break world,
                    Err(error) => assert_eq!(error.kind(), ErrorKind::OutOfMemory),
                }
            };
            MadeUpClock::install(&mut world, 0.0).charge_each_reading(1e-5);
            LAYERS.iter().for_each(|&layer| world.set_layer_config(layer, &unbudgeted_layer()).unwrap());
            world
        };
        let mut play = Self {
            setting,
            center: dice.direction() * setting.distance_from_origin,
            dice,
            worlds: flags_of_each_world.iter().map(new_world).collect(),
            objects: Vec::new(),
            places: Vec::new(),
            views: Vec::new(),
            occluders: Vec::new(),
            zones: Vec::new(),
            layers: [unbudgeted_layer(); MAX_LAYERS as usize],
            ledgers: flags_of_each_world.iter().map(|_| Ledger::default()).collect(),
            have_parted: false,
            shifted: 0.0,
            time: 0.0,
            steps: 0,
            tally: Tally::default(),
        };
        play.populate();
        play
    }

    /// Makes a call on every world, again for as long as it runs out of memory. All must answer alike.
    pub fn each<T: PartialEq + Debug>(&mut self, mut call: impl FnMut(&mut World) -> Result<T, Error>) -> T {
        let mut first = None;
        for world in &mut self.worlds {
            let answer = retry(world, &mut self.tally, &mut call);
            match &first {
                Some(first) => assert_eq!(&answer, first),
                None => first = Some(answer),
            }
        }
        first.unwrap()
    }

    pub fn object(&self, id: Id) -> &Object {
        let object = self.places.get(id.index()).and_then(|&place| self.objects.get(place));
        object.filter(|object| object.id == id).unwrap_or_else(|| panic!("{id:?} is not a live object"))
    }
}

pub(super) fn retry<T>(
    world: &mut World,
    tally: &mut Tally,
    mut call: impl FnMut(&mut World) -> Result<T, Error>,
) -> T {
    let outline = |world: &World| (world.count_objects(u32::MAX), world.events().len(), world.config());
    let before = outline(world);
    loop {
        match in_library(|| call(world)) {
            Ok(answer) => return answer,
            Err(error) => assert_eq!(error.kind(), ErrorKind::OutOfMemory, "{error}"),
        }
        tally.refusals += 1;
        world.self_check().unwrap();
        assert_eq!(outline(world), before, "a failed call changed the world");
    }
}
