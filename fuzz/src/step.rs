//! A step, and the checks of all that it reports.

use std::fmt::Debug;
use std::ptr::null;

use cullis::ffi::status::{OK, Status};
use cullis::ffi::{Handle, view::*, world::*};
use cullis::*;

use crate::session::{Session, call, get};
use crate::support::oracle::zones_show;
use crate::support::solid::Solid;
use crate::views::{Lens, View};

/// A length whose square single precision loses. A view may show what is this little outside it.
const TINY: f64 = 1e-17;

/// Checks that a borrowed array is still as it was.
pub type Loan = Box<dyn Fn()>;

macro_rules! borrow {
    ($session:expr, $function:ident($($argument:expr)?)) => {
        // SAFETY: the world is live, and the outputs are locals.
        $session.borrow(|world, start, count| unsafe { $function(world, $($argument,)? start, count) })
    };
}

fn sorted(mut ids: Vec<Id>) -> Vec<Id> {
    ids.sort_unstable();
    assert!(ids.is_sorted_by(|a, b| a < b), "an object is listed twice");
    ids
}

impl Session {
    fn borrow<T: Copy + Debug + PartialEq + 'static>(
        &mut self,
        lend: impl Fn(*const Handle, &mut *const T, &mut u32) -> Status,
    ) -> Vec<T> {
        let [list, of_twin] = self.worlds.map(|world| {
            let (mut start, mut count) = (null(), 0);
            assert_eq!(lend(world, &mut start, &mut count), OK);
            // SAFETY: the header promises the array until the next step, before which loans are dropped.
            unsafe { std::slice::from_raw_parts(start, count as usize) }
        });
        assert!(list == of_twin, "the twin lends another list");
        let copy = list.to_vec();
        self.loans.push(Box::new(move || assert!(list == copy, "a borrowed array changed")));
        list.to_vec()
    }

    pub fn step(&mut self) {
        let dt = self.draw.seconds(&[0.016, 0.016, 0.016, 0.016, 0.033, 0.0, 1e-4, 0.3]);
        self.loans.iter().for_each(|check| check());
        self.draw.must_fail |= !(0.0..f64::INFINITY).contains(&dt);
        if !call!(self, cullis_world_step(dt)) {
            return;
        }
        self.loans.clear();
        (self.time, self.steps) = (self.time + dt, self.steps + 1);
        self.note_sample();
        self.trace(format_args!("  step {} of {dt}", self.steps));
        self.layers.values_mut().for_each(|layer| layer.queue = <_>::default());

        let events = borrow!(self, cullis_world_events());
        let zone_events = borrow!(self, cullis_world_zone_events());
        for event in &events {
            assert!(self.views.contains_key(&event.view), "{event:?}");
            assert_eq!(event.user_data, self.objects.live(event.id).options.user_data);
        }
        let (mut views, mut driving) = (std::mem::take(&mut self.views), Vec::new());
        for (&id, view) in &mut views {
            let visible = sorted(borrow!(self, cullis_view_visible(id)));
            view.shown_zones = self
                .zones
                .keys()
                .copied()
                .filter(|&zone| get!(self, cullis_view_is_zone_shown(id, zone)))
                .collect();
            for event in zone_events.iter().filter(|event| event.view == id) {
                assert_eq!(view.shown_zones.contains(&event.zone), event.kind == EVENT_ZONE_SHOWN);
            }
            self.check_visible(id, view, &visible);
            // The model's slack is lost in the rounding of a later time.
            let follows = view.config.flags & VIEW_EVENTS != 0 && self.time < 1e9;
            if let Some(history) = view.history.as_mut().filter(|_| follows) {
                let events = events.iter().filter(|event| event.view == id);
                history.follow(events, &visible, self.time, view.config.exit_delay);
            }
            view.has_stepped = true;
            self.work += self.objects.len() + 10 * (self.zones.len() + self.occluders.len() + 2);
            driving.extend(visible.into_iter().filter(|_| view.config.flags & VIEW_DRIVES_UPDATES != 0));
        }
        self.views = views;
        if self.config.flags & WORLD_COMBINE_VIEWS != 0 {
            driving.sort_unstable();
            driving.dedup();
            assert!(sorted(borrow!(self, cullis_world_combined_visible())) == driving, "not the union");
            for event in borrow!(self, cullis_world_combined_events()) {
                assert_eq!(
                    driving.binary_search(&event.id).is_ok(),
                    event.kind == EVENT_ENTERED,
                    "{event:?}"
                );
            }
        }
        self.count("events", events.len());
        self.compare_stats();
        if self.steps % 8 == 1 {
            self.self_check();
        }
    }

    fn check_visible(&mut self, id: ViewId, view: &View, visible: &[Id]) {
        let (stats, config): (ViewStats, _) = (get!(self, sized cullis_view_get_stats(id)), view.config);
        assert_eq!(stats.visible as usize, visible.len());
        assert!(view.lens != Lens::None || visible.is_empty(), "a view without a camera sees something");
        self.count("proven regions", stats.regions_proven as usize);
        self.count("regions past the budget", stats.regions_fallback as usize);
        let mut reported = vec![false; self.objects.len()];
        for &id in visible {
            assert!(self.objects.live(id).is_enabled_in(config.layers), "{id:?} is disabled or masked");
            reported[self.objects.place(id)] = true;
        }
        if !view.has_oracle {
            return;
        }
        assert!((config.min_render_distance..=config.max_render_distance).contains(&stats.render_distance));
        let mut oracle = view.sight.oracle(config.margin.into());
        oracle.shifted = self.shifted;
        let occluders = self.occluders.values().filter(|_| config.flags & VIEW_OCCLUSION != 0);
        let occluders: Vec<Solid> = occluders.map(|&shape| shape.into()).collect();
        let zones = self.zones.iter().filter(|_| config.flags & VIEW_ZONES != 0);
        let zones: Vec<(Solid, bool)> =
            zones.map(|(id, zone)| (zone.shape.into(), view.shown_zones.contains(id))).collect();
        let reaches: [f32; MAX_LAYERS as usize] = std::array::from_fn(|layer| {
            let limit = self.layers.get(&(layer as u32)).map(|layer| layer.config.max_distance);
            // A shadow view measures from its receiver, which this oracle does not follow.
            match view.receiver {
                Some(_) => f32::INFINITY,
                None => stats.render_distance.min(limit.unwrap_or(f32::INFINITY)),
            }
        });
        let (mut occluded, mut zoned_out, mut skipped) = (0, 0, [0; 2]);
        let has_depth_buffer = config.flags & VIEW_OCCLUSION != 0
            && (config.flags & VIEW_FUSE_OCCLUDERS != 0 || !self.surfaces.is_empty());
        let mut missing = Vec::new();
        let is_shadow_view = view.receiver.is_some();
        for (object, is_reported) in self.objects.iter().zip(reported) {
            if !object.is_enabled_in(config.layers) {
                continue;
            }
            let solid = &object.solid;
            let context = || format!("{id:?}: {object:?}\n{config:?}\n{stats:?}\n{:?}", view.sight);
            let reach = reaches[object.options.layer as usize].into();
            let clearance = oracle.clearance(solid, reach);
            let doubt = 1e-6 * solid.bounding_radius + 1e-12 * (solid.center.length() + view.span);
            let rounding = || oracle.rounding(solid) + doubt + TINY;
            if is_reported && stats.regions_fallback == 0 {
                let clearance = oracle.widest_clearance(solid, reach);
                assert!(clearance >= -rounding(), "{clearance} outside, but reported in {}", context());
                assert!(
                    zones_show(&zones, solid, rounding()),
                    "in hidden zones, but reported in {}",
                    context()
                );
            } else if !is_reported && clearance > doubt {
                if self.is_skipped(id, is_shadow_view, object.id, object.options.layer) {
                    skipped[usize::from(is_shadow_view)] += 1;
                } else if zones_show(&zones, solid, -rounding()) {
                    let is_missing = oracle.has_sightline(solid, &occluders);
                    let is_excused = !is_missing || has_depth_buffer;
                    assert!(is_excused, "{clearance} inside, but missing in {}\n{occluders:?}", context());
                    missing.extend(is_missing.then_some((object.id, *solid)));
                    occluded += 1;
                } else {
                    zoned_out += 1;
                }
            }
        }
        if !missing.is_empty() {
            self.check_hidden_by_depth(id, view, &missing);
        }
        self.work += 500 * self.surfaces.len() + 10 * missing.len();
        self.work += self.objects.len() * zones.len() / 2 + occluded * occluders.len();
        self.count("visible", visible.len());
        self.count("occluded", occluded);
        self.count("hidden by zones", zoned_out);
        self.count("too small", skipped[0]);
        self.count("skipped by shadow views", skipped[1]);
    }
}
