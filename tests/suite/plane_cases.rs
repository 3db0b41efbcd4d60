//! The query by planes at its edges. `queries.rs` compares it with brute force.

use cullis::*;

use crate::support::*;

fn kept(world: &World, planes: &[[f32; 4]]) -> Vec<Id> {
    let mut ids = [Id::default(); 8];
    let count = world.query_planes(planes, u32::MAX, &mut ids).unwrap();
    sorted(&ids[..count])
}

#[test]
fn touching_counts_and_a_box_is_not_its_bounding_sphere() {
    let mut world = plain_world();
    let (ball, plank) = (world.ball([-2.0, 0.0, 0.0], 2.0), world.block([-1.0, 0.0, 0.0], [0.5, 9.0, 9.0]));
    assert_eq!(kept(&world, &[[1.0, 0.0, 0.0, 0.5]]), [ball, plank]);
    assert_eq!(kept(&world, &[[1.0, 0.0, 0.0, 0.5f32.next_down()]]), [ball]);
    assert_eq!(kept(&world, &[[1.0, 0.0, 0.0, 0.0]]), [ball]);
    assert_eq!(kept(&world, &[[1.0, 0.0, 0.0, -1e-9]]), []);
}

#[test]
fn coefficients_may_have_any_size() {
    let mut world = plain_world();
    let (left, right) = (world.ball([-5.0, 0.0, 0.0], 1.0), world.ball([5.0, 0.0, 0.0], 1.0));
    assert_eq!(kept(&world, &[[f32::MAX, f32::MAX, 0.0, 0.0]]), [right]);
    assert_eq!(kept(&world, &[[-1e-45, 0.0, 0.0, 0.0]]), [left]);
    assert_eq!(kept(&world, &[[1e-45, 0.0, 0.0, f32::MAX]]), [left, right]);
    assert_eq!(kept(&world, &[[1e-45, 0.0, 0.0, f32::MIN]]), []);
}

#[test]
fn no_planes_keep_everything_and_the_last_of_32_counts() {
    let mut world = plain_world();
    let (left, right) = (world.ball([-5.0, 0.0, 0.0], 1.0), world.ball([5.0, 0.0, 0.0], 1.0));
    assert_eq!(kept(&world, &[]), [left, right]);
    let mut planes = [[0.0, 1.0, 0.0, 0.0]; MAX_QUERY_PLANES as usize];
    planes[31] = [1.0, 0.0, 0.0, 0.0];
    assert_eq!(kept(&world, &planes), [right]);
}

#[test]
fn a_bad_plane_is_named_and_nothing_is_written() {
    let (mut world, good) = (plain_world(), [1.0, 0.0, 0.0, 0.0]);
    world.ball([0.0; 3], 1.0);
    for (planes, kind, index) in [
        (&[good, [0.0, f32::NAN, 1.0, 0.0]][..], ErrorKind::NotFinite, Some(1)),
        (&[[1.0, 0.0, 0.0, INF]], ErrorKind::NotFinite, Some(0)),
        (&[good, good, [0.0, 0.0, 0.0, 1.0]], ErrorKind::ZeroLength, Some(2)),
        (&[good; 33], ErrorKind::Limit, None),
    ] {
        let mut ids = [Id::default()];
        let error = world.query_planes(planes, u32::MAX, &mut ids).unwrap_err();
        assert_eq!((error.kind(), error.batch_index(), ids), (kind, index, [Id::default()]));
    }
}
