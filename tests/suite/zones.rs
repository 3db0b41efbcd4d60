//! Zones and their lists.

use cullis::*;

use crate::support::camera::Camera;
use crate::support::director::Rig;
use crate::support::*;

/// Three rooms in a row down -Z with an object in each, and a fourth object beyond them.
fn corridor() -> (World, [ZoneId; 3], [Id; 4]) {
    let mut world = plain_world();
    let center = |room: u64| [0.0, 0.0, -50.0 - 100.0 * room as f32];
    let zones =
        [0, 1, 2].map(|room| world.add_zone(OrientedBox::aligned(center(room), [50.0; 3]), room).unwrap());
    let ids = [0, 1, 2, 3].map(|room| world.ball(center(room), 1.0));
    world.look([0.0, 0.0, -10.0], 0.0);
    (world, zones, ids)
}

fn zone_events(world: &World) -> Vec<(u32, u64)> {
    let mut events: Vec<_> = world.zone_events().iter().map(|event| (event.kind, event.user_data)).collect();
    events.sort();
    events
}

#[test]
fn a_zone_sees_itself_its_list_and_what_is_in_no_zone() {
    let (mut world, [p, _, r], [in_p, _, in_r, outside]) = corridor();
    assert_eq!(world.see(), [in_p, outside]);
    world.set_zone_sees(r, &[p]).unwrap();
    assert_eq!(world.see(), [in_p, outside], "sight is one-way");
    world.set_zone_sees(p, &[r]).unwrap();
    assert_eq!(world.see(), [in_p, in_r, outside]);
    assert_eq!(sorted(&ids_of(&world.drain(0))), [in_p, in_r, outside]);
}

#[test]
fn zones_are_shown_and_hidden_as_the_eye_walks() {
    let (mut world, [p, q, _], ids) = corridor();
    world.set_zone_sees(p, &[q]).unwrap();
    let mut walk_to = |z| {
        world.look([0.0, 0.0, z], 0.0);
        world.see();
        zone_events(&world)
    };
    assert_eq!(walk_to(-10.0), [(EVENT_ZONE_SHOWN, 0), (EVENT_ZONE_SHOWN, 1)]);
    assert_eq!(walk_to(-10.0), []);
    assert_eq!(walk_to(-110.0), [(EVENT_ZONE_HIDDEN, 0)]);
    assert_eq!(walk_to(-210.0), [(EVENT_ZONE_SHOWN, 2), (EVENT_ZONE_HIDDEN, 1)]);
    assert_eq!(walk_to(10.0), [(EVENT_ZONE_SHOWN, 0), (EVENT_ZONE_SHOWN, 1)]);
    assert_eq!(world.see(), ids, "from outside, zones hide nothing");
}

#[test]
fn the_zones_around_both_the_focus_and_the_eye_count() {
    let (mut world, [p, _, r], ids @ [in_p, in_q, _, outside]) = corridor();
    world.set_focus(MAIN_VIEW, [0.0, 0.0, -150.0]).unwrap();
    assert_eq!(world.see(), [in_p, in_q, outside]);
    world.set_zone_sees(p, &[r]).unwrap();
    assert_eq!(world.see(), ids, "the list of the eye's zone counts too");
    world.look([0.0, 0.0, 10.0], 0.0);
    assert_eq!(world.see(), [in_q, outside], "an eye in no zone adds none");
}

#[test]
fn a_focus_in_no_zone_shows_all_wherever_the_eye_is() {
    let (mut world, _, ids) = corridor();
    world.set_focus(MAIN_VIEW, [0.0, 80.0, -150.0]).unwrap();
    assert_eq!(world.see(), ids);
}

#[test]
fn in_an_orthographic_view_the_focus_alone_decides() {
    let (mut world, _, [_, in_q, _, outside]) = corridor();
    let camera = Camera { eye: [0.0, 0.0, -10.0].into(), orthographic: true, ..Camera::PLAIN };
    Rig { focus: Some([0.0, 0.0, -150.0].into()), ..camera.into() }.aim(&mut world, MAIN_VIEW);
    assert_eq!(world.see(), [in_q, outside]);
}

#[test]
fn no_proof_outlives_the_eye_entering_or_leaving_a_zone() {
    let (mut world, [p, ..], _) = corridor();
    let crowd: Vec<_> =
        (0..3000).map(|i| world.ball([(i % 50 - 25) as f32, (i / 50 - 30) as f32, -90.0], 0.1)).collect();
    world.set_focus(MAIN_VIEW, [0.0, 0.0, -150.0]).unwrap();
    let mut proven = 0;
    for frame in (-20..20).chain((-20..20).rev()) {
        let z = 0.005 + frame as f32 * 0.01;
        world.look([0.0, 0.0, z], 0.0);
        assert_eq!(world.see().len(), if z < 0.0 { crowd.len() + 3 } else { 2 }, "at {z}");
        assert_eq!(world.why_hidden(MAIN_VIEW, crowd[0]), Ok((z > 0.0).then_some(Hidden::Zone(p))));
        proven += world.view_stats(MAIN_VIEW).unwrap().regions_proven;
    }
    assert!(proven > 0);
}

#[test]
fn an_eye_in_two_zones_sees_both_lists() {
    let (mut world, [p, q, r], ids) = corridor();
    let porch = world.add_zone(OrientedBox::aligned([0.0, 0.0, -10.0], [5.0; 3]), 9).unwrap();
    world.set_zone_sees(p, &[q]).unwrap();
    world.set_zone_sees(porch, &[r]).unwrap();
    assert_eq!(world.see(), ids);
}

#[test]
fn growing_into_a_shown_zone_shows_an_object() {
    let (mut world, _, [in_p, in_q, _, outside]) = corridor();
    for (half_length, expected) in
        [(49.0, &[in_p, outside][..]), (51.0, &[in_p, in_q, outside]), (1.0, &[in_p, outside])]
    {
        world.set_box(in_q, OrientedBox::aligned([0.0, 0.0, -150.0], [30.0, 30.0, half_length])).unwrap();
        assert_eq!(world.see(), expected);
    }
}

#[test]
fn a_box_that_spins_in_place_changes_zones() {
    let (mut world, _, _) = corridor();
    let across = OrientedBox::aligned([0.0, 0.0, -110.0], [20.0, 1.0, 1.0]);
    let rod = world.add_box(across, &ObjectOptions::default()).unwrap();
    for (shape, is_shown) in
        [(across, false), (with!(across, rotation = [0.0, 1.0, 0.0, 1.0]), true)].repeat(2)
    {
        world.set_box(rod, shape).unwrap();
        for creep in 0..4 {
            world.look([creep as f32 * 0.001, 0.0, -10.0], 0.0);
            assert_eq!(world.see().contains(&rod), is_shown);
        }
    }
}

#[test]
fn a_removed_zone_frees_its_objects_and_leaves_every_list() {
    let (mut world, [p, q, r], [in_p, in_q, in_r, outside]) = corridor();
    world.set_zone_sees(p, &[q]).unwrap();
    assert_eq!(world.see(), [in_p, in_q, outside]);
    [q, r].into_iter().for_each(|zone| world.remove_zone(zone).unwrap());
    assert_eq!(world.see(), [in_p, in_q, in_r, outside]);
    assert_eq!((world.zone_sees(p), world.zone_events()), (Ok(&[][..]), &[][..]));
}

#[test]
fn a_view_can_ignore_zones() {
    let (mut world, _, ids) = corridor();
    world.see();
    world
        .set_view_config(MAIN_VIEW, &with!(prompt_view(), flags = prompt_view().flags & !VIEW_ZONES))
        .unwrap();
    assert_eq!(world.see(), ids);
}
