//! Thousands of occluders and zones under churn, against a look at every one.

use std::collections::{BTreeMap, BTreeSet};

use cullis::*;
use glam::{DVec3, Vec3};

use crate::support::camera::Camera;
use crate::support::dice::Dice;
use crate::support::director::Rig;
use crate::support::*;

fn wide(point: [f32; 3]) -> DVec3 {
    Vec3::from(point).as_dvec3()
}

/// On whole coordinates and in few sizes, so that ties abound and shifts are exact.
fn any_box(dice: &mut Dice, reach: f64) -> OrientedBox {
    let reach = if dice.chance(0.01) { 1e5 } else { reach };
    let half = if dice.chance(0.001) { [60.0, 4.0, 2.0] } else { [dice.pick(&[2.0, 4.0, 4.0, 7.0]); 3] };
    OrientedBox::aligned(dice.point([reach, 6.0, reach]).map(f32::round), half)
}

fn moved(shape: OrientedBox, by: [f32; 3]) -> OrientedBox {
    with!(shape, center = (Vec3::from(shape.center) + Vec3::from(by)).into())
}

fn gap(shape: &OrientedBox, point: DVec3) -> f64 {
    ((point - wide(shape.center)).abs() - wide(shape.half_extents)).max(DVec3::ZERO).length()
}

/// The boxes that cast shadows, by the lowest corners of their outlines.
fn casting(world: &World) -> BTreeSet<[i32; 3]> {
    let mut lines = vec![Line::default(); 12 * 6000];
    let count = world.debug_lines(MAIN_VIEW, LINES_OCCLUDERS, 0.0, &mut lines).unwrap();
    let outlines = || lines[..count].chunks(12);
    let is_rare = |color| outlines().filter(|outline| outline[0].color == color).count() <= 32;
    let colors: BTreeSet<_> = outlines().map(|outline| outline[0].color).collect();
    let rare = colors.into_iter().find(|&color| is_rare(color));
    let corner = |outline: &[Line]| {
        let ends = outline.iter().flat_map(|line| [line.start, line.finish]);
        ends.fold(Vec3::INFINITY, |low, end| low.min(end.into())).to_array().map(|x| x.round() as i32)
    };
    outlines().filter(|outline| Some(outline[0].color) == rare).map(corner).collect()
}

#[test]
fn the_most_prominent_of_thousands_of_occluders_cast_and_the_earliest_wins_a_tie() {
    for (orthographic, most, range) in [(false, 8, INF), (true, 8, INF), (false, 32, 40.3), (true, 32, 20.3)]
    {
        let (mut world, mut dice) = (plain_world(), Dice::new(most.into()));
        let config = with!(
            prompt_view(),
            max_occluders = most,
            min_render_distance = range,
            max_render_distance = range
        );
        world.set_view_config(MAIN_VIEW, &config).unwrap();
        let mut shapes: Vec<_> = (0..5000).map(|_| any_box(&mut dice, 300.0)).collect();
        shapes.sort_by_key(|shape| shape.center.map(|x| x as i32));
        shapes[2000..2040].fill(OrientedBox::aligned([0.0, 0.0, -30.0], [7.0; 3]));
        let mut all: Vec<_> =
            shapes.iter().map(|&shape| (world.add_occluder(shape).unwrap(), shape)).collect();
        for step in 0..40 {
            for _ in 0..100 {
                let (i, shape) = (dice.below(all.len()), any_box(&mut dice, 300.0));
                if dice.chance(0.3) {
                    world.remove_occluder(all.swap_remove(i).0).unwrap();
                    all.push((world.add_occluder(shape).unwrap(), shape));
                } else {
                    all[i].1 = dice.pick(&[shape, moved(all[i].1, [1.0, 0.0, -1.0])]);
                    world.set_occluder_box(all[i].0, all[i].1).unwrap();
                }
            }
            if step % 10 == 9 {
                world.shift_origin([37.0, 0.0, -11.0]).unwrap();
                all.iter_mut().for_each(|(_, shape)| *shape = moved(*shape, [37.0, 0.0, -11.0]));
            }
            // Off the whole coordinates, so that no box just touches a plane.
            let eye = wide(dice.point([150.0, 0.0, 150.0]).map(f32::round)) + DVec3::new(0.25, 0.375, 0.5);
            let half = [if orthographic { 64.0 } else { 1.0 }; 2];
            let camera = Camera { eye, orthographic, half, near: 0.125, far: 256.0, ..Camera::PLAIN };
            Rig::from(camera).aim(&mut world, MAIN_VIEW);
            world.see();
            assert_eq!(world.self_check(), Ok(()));

            let radius = |shape: &OrientedBox| wide(shape.half_extents).length();
            let is_in_view = |shape: &OrientedBox| {
                let (offset, half) = (wide(shape.center) - eye, wide(shape.half_extents));
                let side = if orthographic { 64.0 } else { half.z - offset.z };
                let distance = if orthographic { offset.truncate().length() } else { offset.length() };
                (offset.abs() - half).truncate().max_element() <= side
                    && (0.125 - half.z..=256.0 + half.z).contains(&-offset.z)
                    && distance - radius(shape) <= range.into()
                    && gap(shape, eye) > 0.0
            };
            let prominence = |shape: &OrientedBox| match orthographic {
                true => radius(shape),
                false => radius(shape) / wide(shape.center).distance(eye),
            };
            let mut ranked: Vec<_> = all.iter().map(|&(_, shape)| shape).filter(is_in_view).collect();
            ranked.sort_by(|a, b| prominence(b).total_cmp(&prominence(a)));
            let corner = |shape: &OrientedBox| {
                (wide(shape.center) - wide(shape.half_extents)).to_array().map(|x| x as i32)
            };
            let expected: BTreeSet<_> = ranked.iter().take(most as usize).map(corner).collect();
            assert_eq!(casting(&world), expected, "in step {step} of {:?}", (orthographic, most));
        }
    }
}

struct Room {
    shape: OrientedBox,
    sees: Vec<ZoneId>,
}

/// A world of rooms, and what it should hold.
struct Town {
    world: World,
    dice: Dice,
    rooms: BTreeMap<ZoneId, Room>,
}

impl Town {
    fn add(&mut self, shape: OrientedBox) -> ZoneId {
        let id = self.world.add_zone(shape, 0).unwrap();
        self.rooms.insert(id, Room { shape, sees: Vec::new() });
        id
    }

    /// With repeats, and perhaps the zone itself.
    fn relist(&mut self, zone: ZoneId, ids: &[ZoneId]) {
        let sees: Vec<_> =
            (0..self.dice.pick(&[0, 3, 3, 20, 20, 300])).map(|_| self.dice.pick(ids)).collect();
        self.world.set_zone_sees(zone, &sees).unwrap();
        self.rooms.get_mut(&zone).unwrap().sees = sees;
    }

    /// Half the edits are of the zones around `eye`.
    fn edit(&mut self, eye: DVec3) {
        let ids: Vec<_> = self.rooms.keys().copied().collect();
        let near = self.touching(eye, 12.0);
        let from = if near.is_empty() || self.dice.chance(0.5) { &ids } else { &near };
        let (zone, shape) = (self.dice.pick(from), any_box(&mut self.dice, 300.0));
        let beside_eye = moved(any_box(&mut self.dice, 15.0), eye.round().as_vec3().into());
        let shape = self.dice.pick(&[shape, beside_eye]);
        match self.dice.below(5) {
            0 => self.relist(zone, &ids),
            1 => _ = self.add(shape),
            2 => {
                self.world.remove_zone(zone).unwrap();
                self.rooms.remove(&zone);
                self.rooms.values_mut().for_each(|room| room.sees.retain(|&seen| seen != zone));
            }
            _ => {
                let room = self.rooms.get_mut(&zone).unwrap();
                room.shape = self.dice.pick(&[shape, moved(room.shape, [3.0, 0.0, -2.0])]);
                self.world.set_zone_box(zone, room.shape).unwrap();
            }
        }
    }

    fn touching(&self, center: DVec3, radius: f64) -> Vec<ZoneId> {
        self.rooms.iter().filter(|(_, room)| gap(&room.shape, center) <= radius).map(|(&id, _)| id).collect()
    }

    fn shown_from(&self, point: DVec3) -> BTreeSet<ZoneId> {
        match &self.touching(point, 0.0)[..] {
            [] => self.rooms.keys().copied().collect(),
            around => around.iter().flat_map(|id| self.rooms[id].sees.iter().chain([id])).copied().collect(),
        }
    }
}

#[test]
fn thousands_of_changing_zones_show_hide_and_announce_what_a_look_at_each_does() {
    let mut town = Town { world: plain_world(), dice: Dice::new(1), rooms: BTreeMap::new() };
    let shapes: Vec<_> = (0..4000).map(|_| any_box(&mut town.dice, 300.0)).collect();
    let ids: Vec<_> = shapes.into_iter().map(|shape| town.add(shape)).collect();
    ids.iter().for_each(|&zone| town.relist(zone, &ids));
    let balls = scatter(&mut town.world, 20_000, [300.0, 8.0, 300.0]);
    // The same camera without zones says what the frustum keeps.
    let free = with!(prompt_view(), flags = prompt_view().flags & !VIEW_ZONES);
    let views = [MAIN_VIEW, town.world.add_view(&free).unwrap()];
    let (mut announced, mut eye) = ([BTreeSet::new(), BTreeSet::new()], DVec3::new(0.25, 0.25, 200.25));
    let (mut confined, mut proven) = (0, 0);
    for step in 0..150 {
        (0..town.dice.pick(&[0, 1, 1, 2, 40])).for_each(|_| town.edit(eye));
        if step % 50 == 49 {
            town.world.shift_origin([64.0, 0.0, -16.0]).unwrap();
            town.rooms.values_mut().for_each(|room| room.shape = moved(room.shape, [64.0, 0.0, -16.0]));
            eye += DVec3::new(64.0, 0.0, -16.0);
        }
        eye.z -= 0.5;
        for view in views {
            town.world.set_camera_pose(view, &pose(eye.as_vec3().into(), 0.0)).unwrap();
        }
        let seen = town.world.see();
        let world = &town.world;
        assert_eq!(world.self_check(), Ok(()));

        let shown = [town.shown_from(eye), town.rooms.keys().copied().collect()];
        for ((view, announced), shown) in views.into_iter().zip(&mut announced).zip(&shown) {
            announced.retain(|zone| town.rooms.contains_key(zone));
            for event in world.zone_events().iter().filter(|event| event.view == view) {
                let is_shown = event.kind == EVENT_ZONE_SHOWN;
                assert!(if is_shown { announced.insert(event.zone) } else { announced.remove(&event.zone) });
            }
            assert_eq!(announced, shown, "in step {step}");
            assert!(town.rooms.keys().all(|id| world.is_zone_shown(view, *id) == Ok(shown.contains(id))));
        }
        // A stale proof would differ from `why_hidden`, which is itself compared for a sample.
        let mut expected = sorted(world.visible(views[1]).unwrap());
        expected.retain(|&id| world.why_hidden(MAIN_VIEW, id) == Ok(None));
        assert_eq!(seen, expected, "in step {step}");
        for &id in balls.iter().skip(step).step_by(150) {
            let touched = town.touching(wide(world.shape(id).unwrap().bounding_sphere().center), 0.5);
            let is_hidden = !touched.is_empty() && !touched.iter().any(|zone| shown[0].contains(zone));
            match world.why_hidden(MAIN_VIEW, id).unwrap() {
                Some(Hidden::Zone(zone)) => assert!(is_hidden && touched.contains(&zone)),
                reason => assert!(reason.is_some() || !is_hidden),
            }
        }
        if shown[0] != shown[1] {
            confined += 1;
            proven += world.view_stats(MAIN_VIEW).unwrap().regions_proven;
        }
    }
    assert!((20..140).contains(&confined) && proven > 1000, "{confined} confined, {proven} proven");
    for (&id, room) in &mut town.rooms {
        let mut sees = town.world.zone_sees(id).unwrap().to_vec();
        [&mut sees, &mut room.sees].into_iter().for_each(|list| list.sort());
        assert_eq!(sees, room.sees);
    }
}

#[test]
fn a_zone_that_moves_far_away_ends_no_proof() {
    let regions_tested = |stride: f32| {
        let mut world = plain_world();
        add_crowd(&mut world, 5000);
        let far = OrientedBox::aligned([0.0, 0.0, 5000.0], [5.0; 3]);
        let zones = [moved(far, [0.0, 0.0, -5000.0]), far].map(|shape| world.add_zone(shape, 0).unwrap());
        let step = |step: u8| {
            if stride != 0.0 {
                world.set_zone_box(zones[1], moved(far, [stride * f32::from(step), 0.0, 0.0])).unwrap();
            }
            world.look([f32::from(step) * 0.001, 0.0, 0.0], 0.0);
            world.see();
            world.stats().regions_tested
        };
        (0..8).map(step).collect::<Vec<_>>()
    };
    assert_eq!(regions_tested(20.0), regions_tested(0.0));
    assert_eq!(regions_tested(20.0).last(), Some(&0));
}

#[test]
fn every_zone_can_be_removed_and_added_again_with_its_lists() {
    let mut world = plain_world();
    for _ in 0..2 {
        let room = |i: u32| OrientedBox::aligned([i as f32 * 10.0, 0.0, 0.0], [4.0; 3]);
        let zones: Vec<_> = (0..MAX_ZONES).map(|i| world.add_zone(room(i), 0).unwrap()).collect();
        zones.windows(9).for_each(|run| world.set_zone_sees(run[4], run).unwrap());
        world.set_zone_sees(zones[0], &zones).unwrap();
        world.see();
        assert_eq!((world.zone_events().len(), world.zone_sees(zones[0])), (zones.len(), Ok(&zones[..])));
        zones[1..].iter().for_each(|&zone| world.remove_zone(zone).unwrap());
        assert_eq!((world.zone_sees(zones[0]), world.self_check()), (Ok(&zones[..1]), Ok(())));
        world.remove_zone(zones[0]).unwrap();
    }
}
