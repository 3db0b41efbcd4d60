//! A box that is set again with the same size takes a short path. It must act as a batch of one does.

use cullis::*;
use glam::DVec3;

use crate::support::dice::Dice;
use crate::support::recordings::take_all;
use crate::support::replays::replay;
use crate::support::solid::{narrow, wide};
use crate::support::*;

fn cube(center: [f32; 3]) -> OrientedBox {
    OrientedBox { center, half_extents: [1.0, 2.0, 3.0], rotation: [0.0, 0.0, 0.0, 1.0] }
}

fn turned(dice: &mut Dice) -> [f32; 4] {
    glam::DQuat::from_axis_angle(dice.direction(), dice.between(0.0, 6.0)).as_quat().to_array()
}

#[test]
fn boxes_that_drift_and_turn_are_seen_as_if_set_in_batches() {
    let (mut dice, mut worlds) = (Dice::new(3), [plain_world(), plain_world()]);
    let mut boxes: Vec<_> = (0..3000).map(|_| cube(narrow(dice.in_cube(150.0)))).collect();
    let [ids, _] = worlds.each_mut().map(|world| -> Vec<_> {
        boxes.iter().map(|&shape| world.add_box(shape, &ObjectOptions::new()).unwrap()).collect()
    });
    for frame in 0..60 {
        for _ in 0..600 {
            let which = dice.below(ids.len());
            let (id, shape) = (ids[which], &mut boxes[which]);
            let travel = dice.direction() * dice.pick(&[0.0, 0.1, 0.1, 3.0]);
            (shape.center, shape.rotation) = (narrow(wide(shape.center) + travel), turned(&mut dice));
            match dice.below(30) {
                0 => shape.half_extents[0] = dice.between(0.0, 4.0) as f32,
                1 => shape.rotation = shape.rotation.map(|part| 3.0 * part),
                // Its old size stays in store meanwhile.
                2 => worlds
                    .iter_mut()
                    .for_each(|world| world.set_sphere(id, Sphere::new(shape.center, 0.5)).unwrap()),
                _ => {}
            }
            worlds[0].set_box(id, *shape).unwrap();
            worlds[1].set_boxes(&[id], &[*shape]).unwrap();
            assert_eq!(worlds[0].shape(id), worlds[1].shape(id));
        }
        let [single, batched] = worlds.each_mut().map(|world| {
            // Every other frame the camera rests, so that only the boxes can call for a search.
            world.look([0.0; 3], (frame / 2) as f32 * 0.05);
            world.step(FRAME).unwrap();
            world.self_check().unwrap();
            sorted(world.visible(MAIN_VIEW).unwrap())
        });
        assert!(single.len() > 100 && single == batched, "in frame {frame}");
    }
}

#[test]
fn a_box_that_only_turns_into_view_is_seen_by_a_camera_at_rest() {
    let mut world = plain_world();
    let mut pole = OrientedBox { half_extents: [30.0, 0.1, 0.1], ..cube([0.0, 0.0, 20.0]) };
    let id = world.add_box(pole, &ObjectOptions::new()).unwrap();
    for (angle, is_seen) in [(0.0, false), (1.5, true), (0.1, false)] {
        pole.rotation = glam::Quat::from_rotation_y(angle).to_array();
        world.set_box(id, pole).unwrap();
        for _ in 0..3 {
            world.step(FRAME).unwrap();
            assert_eq!(world.visible(MAIN_VIEW).unwrap().contains(&id), is_seen);
        }
    }
}

#[test]
fn a_bad_pose_for_a_moving_box_is_refused() {
    let mut world = plain_world();
    let edge = |inset: f64| cube(narrow(DVec3::new(f64::from(MAX_COORDINATE) - 1000.0 * inset, 0.0, 0.0)));
    let [id, gone] = [0.0, 6000.0].map(|inset| world.add_box(edge(inset), &ObjectOptions::new()).unwrap());
    // Its voxel's loose bounds then reach beyond the range of coordinates.
    for inset in [3000.0, 9000.0, 0.0] {
        world.set_box(gone, edge(inset + 1000.0)).unwrap();
        world.set_box(id, edge(inset)).unwrap();
    }
    world.remove_object(gone).unwrap();
    for (id, shape, kind) in [
        (id, cube([MAX_COORDINATE.next_up(), 0.0, 0.0]), ErrorKind::Limit),
        (id, cube([MAX_COORDINATE, f32::NAN, 0.0]), ErrorKind::NotFinite),
        (id, OrientedBox { rotation: [f32::NAN, 0.0, 0.0, 1.0], ..edge(0.0) }, ErrorKind::NotFinite),
        (gone, edge(0.0), ErrorKind::StaleId),
    ] {
        assert_eq!(world.set_box(id, shape).unwrap_err().kind(), kind);
    }
    assert_eq!(world.shape(id), Ok(edge(0.0).into()));
}

#[test]
fn a_box_that_is_written_back_is_recorded() {
    let mut world = plain_world();
    let mut pole = OrientedBox { half_extents: [30.0, 0.1, 0.1], ..cube([0.0, 0.0, 20.0]) };
    let id = world.add_box(pole, &ObjectOptions::new()).unwrap();
    world.start_recording(u64::MAX).unwrap();
    assert_eq!(world.see(), []);
    pole.rotation = glam::Quat::from_rotation_y(1.5).to_array();
    world.set_box(id, pole).unwrap();
    assert_eq!(world.see(), [id]);
    world.stop_recording();
    let replayed = replay(&take_all(&mut world), &[MAIN_VIEW]).unwrap();
    assert_eq!((replayed.frames.len(), replayed.difference), (2, None));
}
