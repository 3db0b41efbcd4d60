//! `World::updates`, beside the pull loop that it stands for.

use cullis::*;

use crate::support::*;

fn crowded(layer: LayerConfig) -> (World, Vec<Id>) {
    let mut world = world_with(layer);
    let ids = add_crowd(&mut world, 300);
    (world, ids)
}

#[test]
fn the_loop_keeps_a_budget_just_as_the_pull_loop_does() {
    const COST: f64 = 4e-6;
    for layer in [LayerConfig::new(), LayerConfig::new().with_flags(LayerFlags::STRICT), room_for(70)] {
        let [(mut world, _), (mut twin, _)] = [crowded(layer), crowded(layer)];
        let [clock, twins_clock] = [&mut world, &mut twin].map(|world| MadeUpClock::install(world, 0.0));
        let mut looped = Vec::new();
        for _ in 0..20 {
            world.step(FRAME).unwrap();
            looped = world.updates(0).unwrap().inspect(|_| clock.advance(COST)).collect();

            twin.step(FRAME).unwrap();
            let (mut pulled, mut batch) = (Vec::new(), [Update::default(); 64]);
            while let updates @ [_, ..] = twin.next_updates(0, &mut batch).unwrap() {
                updates.iter().for_each(|_| twins_clock.advance(COST));
                pulled.extend_from_slice(updates);
            }
            assert_eq!(looped, pulled);
        }
        assert!((70..300).contains(&looped.len()), "the budget did not bind: {} updates", looped.len());
    }
}

#[test]
fn a_loop_that_ends_early_gives_the_rest_back() {
    let whole = crowded(unbudgeted_layer()).0.frame(FRAME);
    for taken in [0, 1, 63, 64, 65, 299, 300] {
        let (mut world, _) = crowded(unbudgeted_layer());
        world.step(FRAME).unwrap();
        let mut updates: Vec<_> = world.updates(0).unwrap().take(taken).collect();
        assert_eq!(world.stats().handed_out as usize, taken);
        updates.extend(world.updates(0).unwrap());
        assert_eq!(updates, whole);
    }
}

#[test]
fn batches_of_any_size_give_the_same_updates() {
    let pull_all = |size: usize| {
        let (mut world, mut batch, mut all) = (plain_world(), vec![Update::default(); size], Vec::new());
        scatter(&mut world, 3000, [100.0; 3]);
        for (yaw, dt) in [(0.0, FRAME), (0.3, FRAME), (0.4, 0.5)] {
            world.look([1.0, 2.0, 3.0], yaw);
            world.step(dt).unwrap();
            while let updates @ [_, ..] = world.next_updates(0, &mut batch).unwrap() {
                all.extend_from_slice(updates);
            }
        }
        all
    };
    let singly = pull_all(1);
    for flags in [0, UPDATE_OVERDUE, UPDATE_OVERDUE | UPDATE_ENTERED] {
        assert!(singly.iter().any(|update| update.flags == flags));
    }
    [7, 8, 9, 32, 43, 4096]
        .into_iter()
        .for_each(|size| assert!(pull_all(size) == singly, "in batches of {size}"));
}

#[test]
fn no_time_is_lost_by_loops_that_edit_and_break() {
    let (mut world, ids) = crowded(unbudgeted_layer());
    let mut ages = vec![0.0; ids.len() + 1];
    for limit in [5, 100, 1, 70, usize::MAX] {
        world.step(0.25).unwrap();
        let mut updates = world.updates(0).unwrap();
        for _ in 0..limit {
            let Some(update) = updates.try_next().unwrap() else { break };
            ages[update.id.index()] += update.dt;
            // Both this object, and one that may be waiting in the batch.
            for id in [update.id, ids[update.id.index() % ids.len()]] {
                let center = [0.0, 0.0, -20.0 - id.index() as f32];
                updates.world_mut().set_box(id, OrientedBox::at(center, [1.0; 3])).unwrap();
            }
        }
    }
    assert_eq!(ages[1..], [1.25; 300]);
}

#[test]
fn an_object_that_is_removed_in_the_loop_is_not_yielded() {
    let order = ids_of(&crowded(unbudgeted_layer()).0.frame(FRAME));
    let (mut world, _) = crowded(unbudgeted_layer());
    world.step(FRAME).unwrap();
    let mut updates = world.updates(0).unwrap();
    assert_eq!(updates.next().unwrap().id, order[0]);
    // All that is left of the first batch, and some of the next.
    updates.world_mut().remove_objects(&order[..100]).unwrap();
    assert_eq!(updates.next().unwrap().id, order[100]);
    updates.world_mut().remove_objects(&[order[101], order[103]]).unwrap();
    assert_eq!(updates.next().unwrap().id, order[102]);
    drop(updates);
    assert_eq!(ids_of(&world.drain(0)), order[104..]);
}

#[test]
fn another_layers_loop_may_run_inside() {
    let (mut world, _) = crowded(unbudgeted_layer());
    let system = ObjectOptions::new().with_layer(1).with_flags(ObjectFlags::ALWAYS_ACTIVE);
    world.add_sphere(Sphere::default(), &system).unwrap();
    world.step(FRAME).unwrap();
    let mut updates = world.updates(0).unwrap();
    assert_eq!(updates.world_mut().updates(1).unwrap().count(), 1);
    drop(updates);
    assert_eq!(world.drain(0).len(), 300);
}

#[test]
fn a_bad_layer_is_refused_before_the_loop() {
    assert_eq!(plain_world().updates(MAX_LAYERS).unwrap_err().kind(), ErrorKind::UnknownLayer);
}
