//! The parts of a world, and the calls about it as a whole.

use alloc::boxed::Box;
use alloc::vec::Vec;

use glam::Vec3;

use crate::api::{
    Error, ErrorKind, Event, Id, MAX_LAYERS, MAX_WORKERS, Result, Stats, Update, ViewConfig,
    WORLD_NO_PROOF_CACHE, WorldConfig, ZoneEvent, check,
};
use crate::base::clock::{Clock, TimeSource};
use crate::base::jobs::{JobSystem, Jobs, Runner};
use crate::base::memory::HeapSize;
use crate::base::registry::Registry;
use crate::base::time::GameTime;
use crate::cull::{Fusing, LeastSizes, Occluders, Search, Stages, Zones};
use crate::history::Keeper;
use crate::index::Index;
use crate::recording::{Log, Record};
use crate::schedule::{Pull, Scheduler};
use crate::visibility::{Banding, View, ViewUnion};

/// Objects, the views that see them and the queues that update them. Calls that take `&self` may run
/// on several threads at once, and worlds are independent.
pub struct World {
    pub(super) config: WorldConfig,
    pub(super) time: GameTime,
    /// Counts changes to what views share besides the index, so that a still frame can be reused.
    pub(super) revision: u64,
    pub(crate) index: Index,
    pub(crate) views: Registry<View>,
    pub(crate) occluders: Occluders,
    pub(super) fusing: Fusing,
    pub(crate) zones: Zones,
    pub(super) stages: Stages,
    /// `View::aim_at`, once there has been a shadow view. See `Stages`.
    pub(super) aim_shadow_view: fn(&mut View, &View),
    pub(super) search: Search,
    pub(super) combined: ViewUnion,
    pub(super) events: Vec<Event>,
    pub(super) zone_events: Vec<ZoneEvent>,
    /// The visible lists of removed views, kept until the next step.
    pub(super) retired_lists: Vec<Vec<Id>>,
    /// Each layer's `max_distance`.
    pub(super) layer_reach: [f32; MAX_LAYERS as usize],
    pub(super) least_sizes: LeastSizes,
    pub(super) bands: Banding,
    pub(super) scheduler: Scheduler,
    /// `None` while no layer keeps any.
    pub(super) history: Option<Box<dyn Keeper>>,
    pub(super) search_time: f32,
    pub(super) report_time: f32,
    /// What ended a `for` loop over updates, which has no way to return it.
    pub(super) deferred_error: Option<Error>,
    pub(crate) clock: Clock,
    pub(super) jobs: Jobs,
    /// `None` unless it records, or bytes still wait to be taken.
    pub(super) recorder: Option<Box<Recorder>>,
}

/// A world reaches the code that records through these pointers, so a linker leaves it out of a game that never starts.
pub(super) struct Recorder {
    pub log: Log,
    /// Whether the log has the world, which it takes in its first step.
    pub has_snapshot: bool,
    pub note: fn(&mut World, &Record),
    pub before_step: fn(&mut World),
    pub after_step: fn(&mut World, f64),
    pub after_pull: fn(&mut World, Pull, usize, (usize, &[Update])),
    pub end_for_memory: fn(&mut World),
}

impl World {
    /// An empty world with its main view.
    pub fn new(config: &WorldConfig) -> Result<Self> {
        config.check()?;
        let mut world = Self {
            config: WorldConfig::default(),
            time: GameTime::default(),
            revision: 0,
            index: Index::new()?,
            views: Registry::default(),
            occluders: Occluders::default(),
            fusing: Fusing::default(),
            zones: Zones::default(),
            stages: Stages::NONE,
            aim_shadow_view: |_, _| {},
            search: Search::default(),
            combined: ViewUnion::default(),
            events: Vec::new(),
            zone_events: Vec::new(),
            retired_lists: Vec::new(),
            layer_reach: [f32::INFINITY; MAX_LAYERS as usize],
            least_sizes: LeastSizes::default(),
            bands: Banding::default(),
            scheduler: Scheduler::new()?,
            history: None,
            search_time: 0.0,
            report_time: 0.0,
            deferred_error: None,
            clock: Clock::default(),
            jobs: Jobs::default(),
            recorder: None,
        };
        world.add_view(&ViewConfig::default())?;
        world.set_config(config)?;
        Ok(world)
    }

    /// The world's settings.
    pub fn config(&self) -> WorldConfig {
        self.config
    }

    /// Replaces the world's settings. A new voxel size takes hold over the following steps.
    pub fn set_config(&mut self, config: &WorldConfig) -> Result {
        config.check()?;
        self.index.reserve(config.capacity as usize)?;
        self.index.set_voxel_size(config.voxel_size);
        if config.flags != self.config.flags {
            self.revision += 1;
        }
        self.config = *config;
        self.record(&Record::SetConfig { config: *config });
        Ok(())
    }

    /// Replaces the clock that measures budgets; `seconds` counts from any fixed moment. It is only
    /// called on the thread that steps or pulls. Without the `std` feature there is no other clock.
    pub fn set_clock(&mut self, seconds: impl Fn() -> f64 + Send + Sync + 'static) {
        self.clock.source = TimeSource::Closure(Box::new(seconds));
    }

    /// Goes back to the system's clock.
    pub fn reset_clock(&mut self) {
        self.clock.source = TimeSource::System;
    }

    /// Lets up to `workers` of the host's threads, the calling one among them, share large searches and
    /// queues. Results are the same for any number.
    pub fn set_job_system(&mut self, system: impl JobSystem + 'static, workers: u32) -> Result {
        self.set_runner(Runner::Boxed(Box::new(system)), workers)
    }

    /// Goes back to doing all work on the calling thread.
    pub fn reset_job_system(&mut self) {
        self.jobs = Jobs::default();
        self.record(&Record::SetWorkers { workers: 1 });
    }

    pub(crate) fn set_runner(&mut self, runner: Runner, workers: u32) -> Result {
        match workers {
            0 => Err(Error::invalid("workers", "must be at least 1").got(workers)),
            1..=MAX_WORKERS => {
                self.jobs = Jobs { runner, workers: workers as usize };
                self.record(&Record::SetWorkers { workers });
                Ok(())
            }
            _ => Err(Error::new(ErrorKind::Limit, "workers", "is past the limit of 64").got(workers)),
        }
    }

    /// Adds `offset` to every object, camera, focus, clip plane, occluder and zone, and to the past, to keep a large
    /// world near its origin. It causes no event and loses no wait.
    pub fn shift_origin(&mut self, offset: [f32; 3]) -> Result {
        check::coordinates("offset", &offset)?;
        let offset = Vec3::from(offset);
        let scenery = self.occluders.iter().map(|occluder| &occluder.shape);
        let scenery = scenery.chain(self.zones.iter().map(|zone| &zone.shape));
        let viewpoints = self.views.iter().flat_map(View::anchors).map(|point| point.as_vec3());
        for point in
            scenery.map(|shape| Vec3::from(shape.center)).chain(viewpoints).chain(self.index.extremes(offset))
        {
            check::coordinates("a position plus offset", &(point + offset).to_array())?;
        }
        self.index.shift(offset);
        self.views.iter_mut().for_each(|view| view.shift(offset.into()));
        self.scheduler.shift(offset);
        self.occluders.shift(offset);
        self.fusing.welds.forget_all();
        self.zones.shift(offset);
        self.history.iter_mut().for_each(|history| history.shift(offset));
        self.revision += 1;
        self.record(&Record::ShiftOrigin { offset: offset.into() });
        Ok(())
    }

    /// What the latest step did. Queues are scored at a layer's first pull, so read it after the updates.
    pub fn stats(&self) -> Stats {
        let mut stats = Stats {
            struct_size: size_of::<Stats>() as u32,
            objects: self.index.len() as u32,
            bytes_held: (size_of::<Self>() + self.heap_size()) as u64,
            time: self.time.seconds,
            voxels: self.index.voxel_count() as u32,
            voxel_size: self.index.typical_voxel_size(),
            search_time: self.search_time,
            report_time: self.report_time,
            ingest_time: self.scheduler.scoring_time(),
            ..Stats::default()
        };
        for view in self.views.iter().map(|view| &view.stats) {
            stats.visible += view.visible;
            stats.regions_tested += view.regions_tested;
            stats.regions_proven += view.regions_proven;
            stats.regions_fallback += view.regions_fallback;
        }
        let (mut queued, mut waited) = (0, 0.0);
        for layer in self.scheduler.pulled_layers() {
            let layer = self.scheduler.stats(layer, &self.index);
            queued += layer.queued;
            stats.handed_out += layer.handed_out;
            stats.overdue += layer.overdue;
            waited += f64::from(layer.mean_wait) * f64::from(layer.queued);
            stats.longest_wait = stats.longest_wait.max(layer.longest_wait);
            stats.update_time += layer.update_time;
        }
        stats.mean_wait = (waited / f64::from(queued.max(1))) as f32;
        stats
    }

    /// Checks the world's own structures, in time proportional to its size, for tests and bug reports.
    /// An error names the rule that is broken, and is a fault of the library.
    pub fn self_check(&self) -> core::result::Result<(), &'static str> {
        self.occluders.check()?;
        self.zones.check()?;
        self.index.check()
    }

    pub(super) fn uses_proofs(&self) -> bool {
        self.config.flags & WORLD_NO_PROOF_CACHE == 0
    }
}

impl HeapSize for World {
    fn heap_size(&self) -> usize {
        let parts: [&dyn HeapSize; 11] = [
            &self.scheduler,
            &self.index,
            &self.views,
            &self.occluders,
            &self.fusing,
            &self.zones,
            &self.search,
            &self.combined,
            &self.events,
            &self.zone_events,
            &self.retired_lists,
        ];
        parts.iter().map(|part| part.heap_size()).sum::<usize>()
            + self.history.as_ref().map_or(0, |history| history.heap_size())
            + self.recorder.as_ref().map_or(0, |recorder| recorder.log.heap_size())
            + self.views.iter().map(View::heap_size).sum::<usize>()
    }
}

impl core::fmt::Debug for World {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("World")
            .field("config", &self.config)
            .field("stats", &self.stats())
            .finish_non_exhaustive()
    }
}
