//! Entries and exits.

use cullis::*;

use crate::support::*;

const AHEAD: [f32; 3] = [0.0, 0.0, -10.0];
const BEHIND: [f32; 3] = [0.0, 0.0, 10.0];

/// One object in view, which has entered, under the default exit delay of 0.2 seconds.
fn world_with_one_entered() -> (World, Id) {
    let mut world = plain_world();
    world.set_view_config(MAIN_VIEW, &ViewConfig::default()).unwrap();
    let id = world.ball(AHEAD, 1.0);
    world.see();
    assert_eq!(world.event_kinds(), [(id, EVENT_ENTERED)]);
    (world, id)
}

/// The frame and kind of each event.
fn events_over(world: &mut World, frames: usize, dt: f64) -> Vec<(usize, u32)> {
    let frame = |frame| {
        world.step(dt).unwrap();
        world.events().iter().map(|event| (frame, event.kind)).collect::<Vec<_>>()
    };
    (0..frames).flat_map(frame).collect()
}

#[test]
fn a_view_sees_nothing_until_it_has_a_camera() {
    let mut world = World::new(&WorldConfig::default()).unwrap();
    world.ball([0.0; 3], 100.0);
    assert_eq!(world.see(), []);
    assert!(world.events().is_empty() && world.drain(0).is_empty());
}

#[test]
fn leaving_and_being_disabled_both_exit_after_the_delay() {
    for disables in [false, true] {
        let (mut world, id) = world_with_one_entered();
        match disables {
            true => world
                .set_object_options(id, &with!(ObjectOptions::default(), flags = OBJECT_DISABLED))
                .unwrap(),
            false => world.move_object(id, BEHIND).unwrap(),
        }
        assert_eq!(world.see(), [], "only the event is delayed");
        assert!(matches!(events_over(&mut world, 60, FRAME)[..], [(10..=12, EVENT_EXITED)]));
    }
}

#[test]
fn a_return_within_the_delay_gives_no_event_and_starts_it_afresh() {
    let (mut world, id) = world_with_one_entered();
    for place in [BEHIND, AHEAD].repeat(5) {
        world.move_object(id, place).unwrap();
        assert_eq!(events_over(&mut world, if place == AHEAD { 1 } else { 9 }, FRAME), []);
    }
    assert_eq!(events_over(&mut world, 60, FRAME), []);
}

#[test]
fn the_delay_runs_in_game_time() {
    let (mut world, id) = world_with_one_entered();
    world.move_object(id, BEHIND).unwrap();
    assert_eq!(events_over(&mut world, 500, 0.0), []);
    assert_eq!(events_over(&mut world, 3, 1.0), [(0, EVENT_EXITED)]);
}

#[test]
fn removal_within_the_delay_gives_no_exit_to_anyone() {
    let (mut world, id) = world_with_one_entered();
    world.move_object(id, BEHIND).unwrap();
    world.see();
    world.remove_object(id).unwrap();
    let heir = std::iter::repeat_with(|| {
        let other = world.ball(BEHIND, 1.0);
        (other.index() == id.index())
            .then_some(other)
            .or_else(|| world.remove_object(other).map(|()| None).unwrap())
    });
    let heir = heir.take(100_000).flatten().next().expect("the index is reused");
    assert_eq!(events_over(&mut world, 60, FRAME), []);
    world.move_object(heir, AHEAD).unwrap();
    assert_eq!(events_over(&mut world, 60, FRAME), [(0, EVENT_ENTERED)]);
}

#[test]
fn results_stay_as_they_are_until_the_next_step() {
    let mut world = plain_world();
    let ids = add_crowd(&mut world, 3000);
    world.see();
    let (visible, events) = (world.visible(MAIN_VIEW).unwrap().to_vec(), world.events().to_vec());
    world.remove_objects(&ids[..1500]).unwrap();
    add_crowd(&mut world, 9000);
    world.look([0.0; 3], 2.0);
    world.drain(0);
    world.shift_origin([5.0; 3]).unwrap();
    world.clear_objects(u32::MAX);
    assert!(world.visible(MAIN_VIEW).unwrap() == visible && world.events() == events);
    assert!(world.see().is_empty() && world.events().is_empty());
}

#[test]
fn a_view_with_events_off_gives_none_and_still_sees() {
    let mut world = plain_world();
    world.set_view_config(MAIN_VIEW, &with!(prompt_view(), flags = VIEW_DRIVES_UPDATES)).unwrap();
    let id = world.ball(AHEAD, 1.0);
    for place in [AHEAD, BEHIND, AHEAD] {
        world.move_object(id, place).unwrap();
        assert_eq!(world.frame(FRAME).len(), usize::from(place == AHEAD));
        assert_eq!((world.is_visible(MAIN_VIEW, id), world.events()), (Ok(place == AHEAD), &[][..]));
    }
    world.set_view_config(MAIN_VIEW, &prompt_view()).unwrap();
    assert_eq!(events_over(&mut world, 2, FRAME), [(0, EVENT_ENTERED)], "an exit must follow an entry");
}

#[test]
fn the_visible_cost_follows_every_kind_of_change() {
    for flags in [ViewConfig::default().flags, 0] {
        let (mut world, mut dice) = (plain_world(), dice::Dice::new(1));
        let mut ids = scatter(&mut world, 3000, [100.0; 3]);
        for frame in 0..400 {
            let which = dice.below(ids.len());
            let seen = world.visible(MAIN_VIEW).unwrap().iter().copied().find(|&id| world.is_tracked(id));
            let id = seen.filter(|_| dice.chance(0.7)).unwrap_or(ids[which]);
            // A huge cost that came and went must leave no trace in the small ones.
            let cost = dice.pick(&[0.0, 1e-3, 0.3, 1e12]);
            let options = with!(ObjectOptions::default(), cost = cost, layer = dice.below(2) as u32);
            match dice.below(7) {
                0 | 1 => world.set_object_options(id, &options).unwrap(),
                2 => world.restart_object(id, RestartFlags::all()).unwrap(),
                3 => world.move_object(id, dice.point([100.0; 3])).unwrap(),
                4 => ids.push(world.add_sphere(Sphere::new(dice.point([100.0; 3]), 1.0), &options).unwrap()),
                5 => {
                    ids.retain(|&other| other != id);
                    world.remove_object(id).unwrap();
                }
                _ => world
                    .set_view_config(MAIN_VIEW, &with!(prompt_view(), flags = flags * dice.below(2) as u32))
                    .unwrap(),
            }
            world.look([0.0; 3], frame as f32 * 0.05);
            let cost: f64 =
                world.see().iter().map(|&id| f64::from(world.object_options(id).unwrap().cost)).sum();
            let reported = world.view_stats(MAIN_VIEW).unwrap().visible_cost;
            assert!((reported - cost).abs() <= 1e-8 * cost, "{reported}, not {cost}, in frame {frame}");
        }
    }
}

#[test]
fn an_object_that_flickers_through_a_long_delay_exits_once() {
    let (mut world, id) = world_with_one_entered();
    // Their exits stand, so that the flicker's are never most of those that are pending.
    let crowd: Vec<_> = (0..2000).map(|_| world.ball(AHEAD, 1.0)).collect();
    world.step(0.0).unwrap();
    world.move_objects(&crowd, &vec![BEHIND; crowd.len()]).unwrap();
    for place in [BEHIND, AHEAD].into_iter().cycle().take(1400) {
        world.move_object(id, place).unwrap();
        assert_eq!(events_over(&mut world, 1, 0.0), []);
    }
    assert_eq!(events_over(&mut world, 20, FRAME).len(), crowd.len());
    world.move_object(id, BEHIND).unwrap();
    assert_eq!(events_over(&mut world, 20, FRAME), [(12, EVENT_EXITED)]);
}

#[test]
fn a_removed_object_leaves_no_trace_in_the_exits_of_the_next_with_its_index() {
    for places in [&[BEHIND, AHEAD][..], &[BEHIND, AHEAD, BEHIND]] {
        let (mut world, old) = world_with_one_entered();
        let flicker = |world: &mut World, id| {
            for &place in places {
                world.move_object(id, place).unwrap();
                assert_eq!(events_over(world, 1, 0.0), []);
            }
        };
        flicker(&mut world, old);
        let mut id = old;
        while id == old || id.index() != old.index() {
            world.remove_object(id).unwrap();
            id = world.ball(AHEAD, 1.0);
        }
        assert_eq!(events_over(&mut world, 1, 0.0), [(0, EVENT_ENTERED)]);
        flicker(&mut world, id);
        world.move_object(id, AHEAD).unwrap();
        assert_eq!(events_over(&mut world, 20, FRAME), []);
        world.move_object(id, BEHIND).unwrap();
        assert_eq!(events_over(&mut world, 20, FRAME), [(12, EVENT_EXITED)]);
    }
}
