//! The checks of a play's step: visible sets, zones, events, bands and updates.

use std::collections::BTreeSet;

use cullis::*;

use super::detail::Gauge;
use super::history::History;
use super::ledger::Ledger;
use super::oracle::{Oracle, lies_in_shown_zone, surface_doubt, zones_show};
use super::play::{LAYERS, Object, Play, Tally, View, Zone, retry};
use super::solid::Solid;
use super::{ids_of, sorted, with};

impl Play {
    pub(super) fn oracle_of(&self, view: &View, margin: f32) -> Oracle {
        let mut oracle = view.sight.oracle(margin.into());
        oracle.shifted = self.shifted;
        oracle
    }

    /// Steps every world, and checks all that they report.
    pub fn step(&mut self, dt: f64) {
        self.each(|world| world.step(dt));
        self.time += dt;
        self.steps += 1;
        let (mut views, mut ledgers) = (std::mem::take(&mut self.views), std::mem::take(&mut self.ledgers));
        let judged = self.judged_worlds();
        let mut driving = vec![Vec::new(); judged];
        for view in &mut views {
            self.check_zones(view, &self.oracle_of(view, view.config.margin));
        }
        for view in &views {
            let (oracle, gauge) = (self.oracle_of(view, view.config.margin), self.gauge_of(view, &views[0]));
            for (world, ledger) in ledgers[..judged].iter_mut().enumerate() {
                let visible =
                    self.check_view(world, view, (&oracle, &gauge), ledger.views.entry(view.id).or_default());
                if view.config.flags & VIEW_DRIVES_UPDATES != 0 {
                    driving[world].extend(visible);
                }
            }
        }
        self.views = views;
        for (world, driving) in driving.iter_mut().enumerate() {
            driving.sort_unstable();
            driving.dedup();
            self.check_combined(&self.worlds[world], driving, &mut ledgers[world].combined);
        }
        self.compare_views();
        // A queue that is not read in some steps must keep its dts all the same.
        let layers: Vec<_> = LAYERS.into_iter().filter(|_| self.dice.chance(0.9)).collect();
        let by_world = self.drain_each(&layers);
        for layer in layers {
            let updates: Vec<_> = by_world.iter().map(|by_layer| by_layer[layer as usize].clone()).collect();
            for (world, driving) in driving.iter().enumerate() {
                self.check_updates(layer, &updates[world], driving, &mut ledgers[world]);
            }
            self.compare_updates(&updates);
            self.tally.updates += updates[0].len() as u64;
        }
        for object in self.objects.iter().skip(self.steps as usize % 16).step_by(16) {
            let elapsed = self.time - ledgers[0].last_updates[object.id.index()];
            assert!((self.worlds[0].elapsed(object.id).unwrap() - elapsed).abs() <= 1e-9, "{object:?}");
        }
        self.ledgers = ledgers;
        if self.steps % 16 == 1 {
            self.check_contents();
            self.check_latest_sample();
        }
    }

    /// Just after a step, the past of no time ago is the present.
    fn check_latest_sample(&mut self) {
        let (world, mut enabled) = (&self.worlds[0], 0);
        let keeps_history = |layer: u32| self.layers[layer as usize].history > 0.0;
        for object in self.objects.iter().filter(|object| keeps_history(object.options.layer)) {
            let expected = (object.options.flags & OBJECT_DISABLED == 0).then_some(object.shape);
            assert_eq!(world.shape_at(object.id, 0.0).ok(), expected, "{object:?}");
            enabled += expected.iter().count();
        }
        let layers = LAYERS.into_iter().filter(|&layer| keeps_history(layer)).map(|layer| 1 << layer).sum();
        assert_eq!(world.query_sphere_at(Sphere::new([0.0; 3], 1e13), layers, 0.0, &mut []), Ok(enabled));
        self.tally.rewound += enabled as u64;
    }

    /// How many worlds meet the oracle. That is slow, and the rest must equal the first in every step.
    fn judged_worlds(&self) -> usize {
        let are_unlike = self.worlds.iter().any(|world| world.config() != self.worlds[0].config());
        if self.setting.spent_budgets || self.setting.occluders > 0 && are_unlike {
            self.worlds.len()
        } else {
            1
        }
    }

    fn check_view(
        &mut self,
        number: usize,
        view: &View,
        (oracle, gauge): (&Oracle, &Gauge),
        history: &mut History,
    ) -> Vec<Id> {
        let world = &self.worlds[number];
        let visible = sorted(world.visible(view.id).unwrap());
        assert!(visible.windows(2).all(|pair| pair[0] != pair[1]), "an object is listed twice");
        let mut tally = self.tally;
        self.check_visible(world, view, (oracle, gauge), &mut tally);

        let events = world.events().iter().filter(|event| event.view == view.id);
        for event in events.clone() {
            assert_eq!(event.user_data, self.object(event.id).options.user_data);
            tally.band_changes += u64::from(event.kind == EVENT_BAND);
        }
        history.follow(events, &visible, self.time, view.config.exit_delay);
        visible.iter().for_each(|&id| self.check_band(history, gauge, self.object(id)));
        if self.setting.renders {
            self.check_draw_list(world, view, gauge, history);
        }

        let stats = world.view_stats(view.id).unwrap();
        assert_eq!(stats.visible as usize, visible.len());
        let cost: f64 = visible.iter().map(|&id| f64::from(self.object(id).options.cost)).sum();
        assert!((stats.visible_cost - cost).abs() <= 1e-4 * cost, "cost {cost}, but {stats:?}");
        tally.visible += u64::from(stats.visible);
        tally.tested += u64::from(stats.regions_tested);
        tally.proven += u64::from(stats.regions_proven);
        tally.fallback += u64::from(stats.regions_fallback);
        tally.reused += u64::from(stats.reused);
        if number == 0 {
            self.tally = tally;
        }
        visible
    }

    fn check_visible(
        &self,
        world: &World,
        view: &View,
        (oracle, gauge): (&Oracle, &Gauge),
        tally: &mut Tally,
    ) {
        let stats = world.view_stats(view.id).unwrap();
        let range = view.config.min_render_distance..=view.config.max_render_distance;
        assert!(range.contains(&stats.render_distance), "{stats:?} is outside {range:?}");
        assert!(self.setting.spent_budgets || stats.regions_fallback == 0);
        let mut reported = vec![false; self.objects.len()];
        for &id in world.visible(view.id).unwrap() {
            reported[self.places[self.object(id).id.index()]] = true;
        }
        let occludes = view.config.flags & VIEW_OCCLUSION != 0;
        let occluders: Vec<Solid> = self.occluders.iter().filter(|_| occludes).map(|o| o.1.into()).collect();
        let most_occluders = if stats.regions_fallback == 0 { view.config.max_occluders as usize } else { 0 };
        let casting = oracle.sure_to_cast(&occluders, most_occluders, stats.render_distance.into());
        let zone = |zone: &Zone| (zone.shape.into(), view.shown_zones.contains(&zone.id));
        let zones: Vec<_> =
            self.zones.iter().filter(|_| view.config.flags & VIEW_ZONES != 0).map(zone).collect();

        for (object, is_reported) in self.objects.iter().zip(reported) {
            let Object { solid, options, .. } = object;
            let context =
                || format!("step {}: {object:?}\n{:?}\n{stats:?}\n{:?}", self.steps, view.config, view.rig);
            if options.flags & OBJECT_DISABLED != 0 || view.config.layers >> options.layer & 1 == 0 {
                assert!(!is_reported, "disabled or masked, but reported in {}", context());
                continue;
            }
            let reach = stats.render_distance.min(self.layers[options.layer as usize].max_distance);
            let in_range = f64::from(reach) + solid.bounding_radius - gauge.oracle.distance(solid.center);
            let clearance = oracle.clearance(solid, f64::INFINITY).min(in_range);
            if is_reported && stats.regions_fallback == 0 {
                let clearance = oracle.widest_clearance(solid, f64::INFINITY).min(in_range);
                let rounding = oracle.rounding(solid).max(gauge.oracle.rounding(solid));
                assert!(!self.is_far_too_small(gauge, object), "too small, but reported in {}", context());
                assert!(clearance >= -rounding, "{clearance} outside, but reported in {}", context());
                assert!(
                    zones_show(&zones, solid, rounding),
                    "in hidden zones, but reported in {}",
                    context()
                );
                assert!(
                    !oracle.is_covered(solid, &casting),
                    "behind an occluder, but reported in {}",
                    context()
                );
            } else if !is_reported && clearance > 1e-6 * solid.bounding_radius + 1e-12 * solid.center.length()
            {
                if self.may_skip(view, gauge, object) {
                    tally.skipped += 1;
                } else if zones_show(&zones, solid, -oracle.rounding(solid))
                    || lies_in_shown_zone(&zones, solid)
                {
                    assert!(
                        !oracle.has_sightline(solid, &occluders),
                        "{clearance} inside, but missing in {}",
                        context()
                    );
                    tally.occluded += 1;
                    tally.covered += u64::from(oracle.is_covered(solid, &casting));
                } else {
                    tally.zoned_out += 1;
                }
            }
        }
    }

    fn check_zones(&self, view: &mut View, oracle: &Oracle) {
        let world = &self.worlds[0];
        let events: Vec<_> = world.zone_events().iter().filter(|event| event.view == view.id).collect();
        assert!(events.is_sorted_by_key(|event| event.kind), "zones are shown first: {events:?}");
        for event in events {
            let alternates = match event.kind {
                EVENT_ZONE_SHOWN => view.shown_zones.insert(event.zone),
                _ => view.shown_zones.remove(&event.zone),
            };
            assert!(alternates, "{event:?}");
        }
        for zone in &self.zones {
            assert_eq!(world.is_zone_shown(view.id, zone.id), Ok(view.shown_zones.contains(&zone.id)));
        }
        let points = oracle.standpoints();
        let height = |zone: &Zone, point| Solid::from(zone.shape).height(point);
        let is_clear = |zone: &Zone, point| {
            let doubt = oracle.rounding(&Solid::ball(point, 0.0)) + surface_doubt(&zone.shape.into());
            height(zone, point).abs() > doubt + 1e-4 * self.setting.scale
        };
        if view.config.flags & VIEW_ZONES != 0
            && !points.is_empty()
            && self.zones.iter().all(|zone| points.iter().all(|&point| is_clear(zone, point)))
        {
            let around =
                self.zones.iter().filter(|zone| points.iter().any(|&point| height(zone, point) < 0.0));
            let mut expected: BTreeSet<_> =
                around.flat_map(|zone| zone.sees.iter().chain([&zone.id])).collect();
            if self.zones.iter().all(|zone| height(zone, points[0]) > 0.0) {
                expected.extend(self.zones.iter().map(|zone| &zone.id));
            }
            assert_eq!(view.shown_zones.iter().collect::<BTreeSet<_>>(), expected);
        }
    }

    fn check_combined(&self, world: &World, driving: &[Id], history: &mut History) {
        if world.config().flags & WORLD_COMBINE_VIEWS != 0 {
            assert!(
                sorted(world.combined_visible().unwrap()) == driving,
                "the combined set is not the union"
            );
            let events = world.combined_events().unwrap();
            assert!(events.iter().all(|event| event.view == ViewId::default() && event.kind != EVENT_BAND));
            // Plays give the main view the longest delay, and it always drives updates.
            let without_bands = |&event: &Event| with!(event, band = 0, previous_band = 0);
            let events: Vec<_> = events.iter().map(without_bands).collect();
            history.follow(events.iter(), driving, self.time, self.views[0].config.exit_delay);
        }
    }

    /// Gives the updates by world and by layer. In some steps all the layers are pulled together.
    fn drain_each(&mut self, layers: &[u32]) -> Vec<Vec<Vec<Update>>> {
        let mut batch = vec![Update::default(); self.dice.pick(&[3, 64, 1000])];
        let mask = self.dice.chance(0.3).then(|| layers.iter().fold(0, |mask, layer| mask | 1 << layer));
        let mut drain = |world: &mut World| {
            let mut updates = vec![Vec::new(); MAX_LAYERS as usize];
            for &layer in layers {
                while let (layer, count @ 1..) = retry(world, &mut self.tally, |world| match mask {
                    Some(mask) => world.next_most_urgent(mask, &mut batch).map(|(of, all)| (of, all.len())),
                    None => Ok((layer, world.next_updates(layer, &mut batch)?.len())),
                }) {
                    assert!(layers.contains(&layer));
                    updates[layer as usize].extend_from_slice(&batch[..count]);
                }
            }
            updates
        };
        self.worlds.iter_mut().map(&mut drain).collect()
    }

    fn check_updates(&self, layer: u32, updates: &[Update], driving: &[Id], ledger: &mut Ledger) {
        let config = self.layers[layer as usize];
        let is_active = |object: &Object| {
            object.options.flags & !OBJECT_EVERY_STEP == OBJECT_ALWAYS_ACTIVE
                || driving.binary_search(&object.id).is_ok()
        };
        let mut active_updates = 0;
        for update in updates {
            let object = self.object(update.id);
            let context = || format!("step {}: {update:?} of {object:?}", self.steps);
            assert_eq!((object.options.layer, object.options.user_data), (layer, update.user_data));
            assert_eq!(object.options.flags & OBJECT_DISABLED, 0, "{}", context());
            assert_eq!(update.flags & UPDATE_HIDDEN == 0, is_active(object), "{}", context());
            assert!(is_active(object) || config.hidden_rate > 0.0, "{}", context());
            let dt = self.time - std::mem::replace(&mut ledger.last_updates[update.id.index()], self.time);
            assert!((update.dt - dt).abs() <= 1e-4, "dt is {dt} in {}", context());
            active_updates += usize::from(is_active(object));
        }
        let ids = sorted(&ids_of(updates));
        assert!(ids.windows(2).all(|pair| pair[0] != pair[1]), "an object is handed out twice in a step");
        let goes_in_every_step =
            |object: &Object| object.options.flags & OBJECT_EVERY_STEP != 0 && is_active(object);
        let every_step = self
            .objects
            .iter()
            .filter(|object| object.options.layer == layer && goes_in_every_step(object))
            .count();
        let first = updates.iter().take_while(|update| goes_in_every_step(self.object(update.id)));
        assert_eq!(first.count(), every_step, "those of every step, in step {}", self.steps);
        assert!(ids.len() <= every_step.max(config.max_updates as usize));
        if ids.len() < config.max_updates as usize && config.flags & LAYER_CAP_RATE == 0 {
            let active =
                self.objects.iter().filter(|object| object.options.layer == layer && is_active(object));
            assert_eq!(active_updates, active.count(), "with room to spare in step {}", self.steps);
        }
    }

    pub fn check_contents(&self) {
        for world in &self.worlds {
            world.self_check().unwrap();
            assert_eq!(world.count_objects(u32::MAX), self.objects.len());
        }
        let world = &self.worlds[0];
        for object in &self.objects {
            assert_eq!(world.object_options(object.id), Ok(object.options));
            assert_eq!(world.shape(object.id), Ok(object.shape));
        }
        for layer in LAYERS {
            let listed = world
                .list_objects(1 << layer)
                .inspect(|&id| assert_eq!(self.object(id).options.layer, layer));
            assert_eq!(
                listed.count(),
                self.objects.iter().filter(|object| object.options.layer == layer).count()
            );
        }
        for view in &self.views {
            let flagged = self
                .objects
                .iter()
                .map(|object| object.id)
                .filter(|&id| world.is_visible(view.id, id).unwrap());
            assert!(sorted(&flagged.collect::<Vec<_>>()) == sorted(world.visible(view.id).unwrap()));
        }
    }
}
