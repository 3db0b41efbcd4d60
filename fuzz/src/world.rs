//! Commands on a whole world.

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr::null_mut;
use std::rc::Rc;

use cullis::ffi::status::*;
use cullis::ffi::{Handle, layer::*, object::*, view::*, world::*};
use cullis::*;

use crate::draw::{Draw, INF};
use crate::session::{Session, call, get};
use crate::support::solid::wide;

/// Moves by a tick each time that it is read, so that budgets end at the same point in every run.
#[derive(Default)]
pub struct Clock {
    pub now: Cell<f64>,
    tick: Cell<f64>,
}

unsafe extern "C" fn read_clock(context: *mut c_void) -> f64 {
    // SAFETY: the context is the session's clock, which outlives its worlds.
    let clock = unsafe { &*context.cast::<Clock>() };
    clock.now.replace(clock.now.get() + clock.tick.get())
}

/// A pool that is too busy to make any call.
unsafe extern "C" fn enqueue(_: Task, _: *mut c_void, _: u32, _: *mut c_void) -> *mut c_void {
    null_mut()
}

unsafe extern "C" fn finish(_: *mut c_void, _: *mut c_void) {}

fn any_config(draw: &mut Draw) -> WorldConfig {
    let mut config = WorldConfig::default();
    config.flags = draw.integer(&[0, 0, WORLD_COMBINE_VIEWS, WORLD_COMBINE_VIEWS, WORLD_NO_PROOF_CACHE, 3]);
    config.capacity = draw.integer(&[0, 0, 100]);
    config.voxel_size = if draw.dice.chance(0.6) { draw.number(0.0) } else { draw.length(0.3, 3000.0) };
    config.search_budget = draw.number_among(&[INF, INF, 8e-4, 2e-5, 0.0]);
    config.ingest_budget = draw.number_among(&[INF, INF, 12e-4, 2e-5, 0.0]);
    config.update_budget = draw.number_among(&[INF, INF, INF, 2e-3, 2e-5, 0.0]);
    config
}

pub fn create_twins(draw: &mut Draw) -> ([*mut Handle; 2], WorldConfig) {
    loop {
        (draw.may_fail, draw.must_fail) = (false, false);
        let config = any_config(draw);
        let (pointer, config) = draw.sized_input(config, WorldConfig::default());
        let mut worlds = [null_mut(); 2];
        // SAFETY: the settings are null or as long as they say.
        let statuses = worlds.each_mut().map(|world| unsafe { cullis_world_create(pointer, world) });
        if statuses == [OK; 2] {
            assert!(!std::mem::take(&mut draw.must_fail), "invalid settings made a world");
            assert!(config.update_budget >= 0.0, "accepted {config:?}");
            return (worlds, config);
        }
        assert!(draw.may_fail && statuses[0] != ERROR_POISONED && worlds == [null_mut(); 2]);
    }
}

impl Session {
    pub fn install_clock(&mut self) {
        let context = Rc::as_ptr(&self.clock).cast_mut().cast();
        assert!(call!(self, cullis_world_set_clock(Some(read_clock), context)));
    }

    /// An odd clock leaps, runs backwards or gives NaN.
    pub fn set_clock(&mut self) {
        self.clock.now.set(self.draw.number(100.0).into());
        self.clock.tick.set(self.draw.number_among(&[0.0, 1e-6, 1e-5, 2e-4]).into());
        self.trace(format_args!("  from {:?} by {:?}", self.clock.now, self.clock.tick));
        self.install_clock();
    }

    pub fn change_site(&mut self) {
        self.draw.change_site();
        self.trace(format_args!("  {:?}", self.draw.site));
    }

    pub fn set_config(&mut self) {
        let config = any_config(&mut self.draw);
        let (pointer, config) = self.draw.sized_input(config, self.config);
        if call!(self, cullis_world_set_config(pointer)) {
            self.trace(format_args!("  {config:?}"));
            assert!(config.update_budget >= 0.0, "accepted {config:?}");
            self.config = config;
        }
        assert_eq!(self.config, get!(self, sized cullis_world_get_config()));
    }

    pub fn set_job_system(&mut self) {
        let enqueue: EnqueueFn = if self.draw.is_odd() { None } else { Some(enqueue) };
        let finish: FinishFn = if self.draw.is_odd() { None } else { Some(finish) };
        let workers = self.draw.integer(&[1, 4, MAX_WORKERS]);
        self.draw.must_fail |= enqueue.is_some() != finish.is_some();
        call!(self, cullis_world_set_job_system(enqueue, finish, null_mut(), workers));
    }

    pub fn shift_origin(&mut self) {
        let site = self.draw.site;
        let nudge = self.draw.dice.in_cube(1.0) * self.draw.dice.pick(&[3.0, 4096.0]) * site.scale;
        let offset = self.draw.dice.pick(&[nudge, nudge, -site.center]);
        let offset = self.draw.point_at(offset);
        // Something may lie at the limit.
        self.draw.may_fail = true;
        if !call!(self, cullis_world_shift_origin(offset[0], offset[1], offset[2])) {
            return;
        }
        self.trace(format_args!("  by {offset:?}"));
        let shifted = |center: [f32; 3]| [0, 1, 2].map(|i| center[i] + offset[i]);
        self.objects.iter_mut().for_each(|object| object.move_to(shifted(object.center())));
        for past in self.objects.iter_mut().filter_map(|object| object.past.as_mut()) {
            past.latest_center = past.latest_center.map(shifted);
        }
        let zones = self.zones.values_mut().map(|zone| &mut zone.shape);
        self.occluders.values_mut().chain(zones).for_each(|shape| shape.center = shifted(shape.center));
        self.shift_surfaces(offset);
        self.views.values_mut().for_each(|view| view.shift(wide(offset)));
        self.shifted += wide(offset).length();
        let site = &mut self.draw.site;
        site.center += wide(offset);
        site.is_extreme |= site.center.length() > 1e6 * site.scale;
        self.self_check();
    }

    /// Every call that fills a struct of the size that the host names.
    pub fn read_stats(&mut self) {
        macro_rules! read_sized {
            ($($function:ident($($name:ident = $argument:expr)?)),*) => {$(
                $(let $name = $argument;)?
                let (output, size) = self.draw.sized_output();
                call!(self, $function($($name,)? output, size));
            )*};
        }
        read_sized!(
            cullis_world_get_stats(),
            cullis_world_get_config(),
            cullis_view_get_stats(view = self.any_view()),
            cullis_view_get_config(view = self.any_view()),
            cullis_layer_get_stats(layer = self.draw.layer()),
            cullis_layer_get_config(layer = self.draw.layer()),
            cullis_object_get_options(id = self.any_object())
        );
    }
}
