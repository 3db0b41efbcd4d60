//! Boxes from local bounds and matrices.

use cullis::*;
use glam::{Mat4, Vec3};

use crate::support::dice::Dice;
use crate::support::placed::Placed;
use crate::support::*;

const CUBE: [f32; 6] = [-1.0, -1.0, -1.0, 1.0, 1.0, 1.0];
const IDENTITY: [f32; 16] = Mat4::IDENTITY.to_cols_array();

fn random_boxes(is_sheared: bool) -> Vec<(Placed, Shape)> {
    let (mut world, mut dice) = (plain_world(), Dice::new(from_environment("CULLIS_TEST_SEED", 1).into()));
    let ids = scatter(&mut world, 20_000, [100.0; 3]);
    let any = |_| {
        let size = dice.pick(&[1.0, 1.0, 1e-12, 1e6]);
        let place = dice.in_cube(size) * dice.pick(&[0.0, 1.0, 1e5]);
        Placed::any(&mut dice, place, size, is_sheared)
    };
    let all: Vec<_> = ids.iter().map(any).collect();
    let (bounds, matrices): (Vec<_>, Vec<_>) =
        all.iter().map(|placed| (placed.bounds, placed.matrix)).unzip();
    world.set_transforms(&ids, &bounds, &matrices).unwrap();
    world.self_check().unwrap();
    all.into_iter().zip(ids.iter().map(|&id| world.shape(id).unwrap())).collect()
}

#[test]
fn scale_mirroring_and_flat_bounds_are_exact() {
    for (placed, shape) in random_boxes(false) {
        placed.assert_covered_by(shape);
        placed.assert_fitted_by(shape);
    }
}

#[test]
fn under_shear_the_box_covers_the_bounds_and_stays_near_them() {
    for (placed, shape) in random_boxes(true) {
        placed.assert_covered_by(shape);
        let corners = placed.corners();
        let center = corners[0].midpoint(corners[7]);
        let radius = corners.iter().map(|corner| corner.distance(center)).fold(0.0, f64::max);
        let most = 3f64.sqrt() * radius + 1e-6 * center.length();
        assert!(f64::from(shape.bounding_sphere().radius) <= most, "{shape:?} for {placed:?}");
    }
}

#[test]
fn numbers_that_need_no_rounding_come_back_as_they_are() {
    let mut world = plain_world();
    let id = world.ball([0.0; 3], 1.0);
    let matrix =
        Mat4::from_translation(Vec3::new(10.0, 20.0, 30.0)) * Mat4::from_scale(Vec3::new(2.0, 3.0, 0.0));
    world.set_transforms_from(&[id], &[[0.0, 0.0, 0.0, 2.0, 4.0, 6.0]], &[matrix]).unwrap();
    assert_eq!(world.shape(id), Ok(OrientedBox::aligned([12.0, 26.0, 30.0], [2.0, 6.0, 0.0]).into()));
}

#[test]
fn shear_along_an_axis_on_which_the_bounds_are_flat_changes_nothing() {
    let mut world = plain_world();
    let (id, mut matrix) = (world.ball([0.0; 3], 1.0), IDENTITY);
    matrix[..3].copy_from_slice(&[50.0, 40.0, 30.0]);
    let placed = Placed { bounds: [0.0, -1.0, -2.0, 0.0, 1.0, 2.0], matrix };
    world.set_transforms(&[id], &[placed.bounds], &[matrix]).unwrap();
    placed.assert_fitted_by(world.shape(id).unwrap());
}

#[test]
fn the_last_element_may_be_off_by_rounding() {
    let mut world = plain_world();
    let (id, mut matrix) = (world.ball([5.0; 3], 1.0), IDENTITY);
    matrix[15] = 1f32.next_down();
    world.set_transforms(&[id], &[CUBE], &[matrix]).unwrap();
    assert_eq!(world.shape(id), Ok(OrientedBox::aligned([0.0; 3], [1.0; 3]).into()));
}

#[test]
fn a_bad_element_is_named_and_no_object_changes() {
    use ErrorKind::*;
    let mut world = plain_world();
    let ids = [world.ball([5.0; 3], 1.0), world.ball([6.0; 3], 1.0)];
    let before = ids.map(|id| world.shape(id));
    let matrix_with = |element: usize, value: f32| {
        let mut matrix = IDENTITY;
        matrix[element] = value;
        matrix
    };
    let transposed = Mat4::from_translation(Vec3::Y).transpose().to_cols_array();
    for (bounds, matrix, kind, words) in [
        ([0.0, 0.0, f32::NAN, 1.0, 1.0, 1.0], IDENTITY, NotFinite, "bounds must be finite (got NaN)"),
        ([0.0, 2.0, 0.0, 1.0, 1.0, 1.0], IDENTITY, InvalidArgument, "min above its max (got 2)"),
        (CUBE, matrix_with(5, f32::NAN), NotFinite, "matrices must be finite (got NaN)"),
        (CUBE, matrix_with(13, INF), NotFinite, "matrices must be finite (got inf)"),
        (CUBE, transposed, InvalidArgument, "matrices must be affine and column-major"),
        (CUBE, matrix_with(11, -1.0), InvalidArgument, "0, 0, 0, 1 (got -1)"),
        (CUBE, matrix_with(15, 2.0), InvalidArgument, "0, 0, 0, 1 (got 2)"),
        (CUBE, matrix_with(12, 2e12), Limit, "limit of 1e12 under their matrix (got 2e12)"),
        (CUBE.map(|end| end * f32::MAX), matrix_with(0, f32::MAX), Limit, "limit of 1e12"),
    ] {
        let error = world.set_transforms(&ids, &[CUBE, bounds], &[IDENTITY, matrix]).unwrap_err();
        assert_eq!((error.kind(), error.batch_index()), (kind, Some(1)), "{error}");
        assert!(error.to_string().contains(words), "{error}");
    }
    let error = world.set_transforms(&[ids[0], Id::default()], &[CUBE; 2], &[IDENTITY; 2]).unwrap_err();
    assert_eq!((error.kind(), error.batch_index()), (StaleId, Some(1)));
    for (error, subject) in [
        (world.set_transforms(&ids, &[CUBE], &[IDENTITY; 2]), "bounds"),
        (world.set_transforms(&ids, &[CUBE; 2], &[IDENTITY]), "matrices"),
        (world.set_transforms_from(&ids, &[CUBE; 2], &[Mat4::IDENTITY]), "matrices"),
    ] {
        assert_eq!(error.unwrap_err().to_string(), format!("{subject} must be as long as the batch (got 1)"));
    }
    assert_eq!(ids.map(|id| world.shape(id)), before);
}
