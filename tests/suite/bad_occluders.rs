//! A bad mesh, heightfield or matrix gets an error that names it, and changes nothing.

use cullis::ErrorKind::*;
use cullis::*;
use glam::{Mat4, Vec3, Vec4};

use crate::bad_input::{BAD_COORDINATES, refused, refused_at};
use crate::support::rays::samples::{SQUARE, SQUARE_INDICES, add_ridge, add_square, fusing_view, moved};
use crate::support::*;

/// Runs `abuse` on one of two like worlds, with the ids of a box, a mesh and a heightfield.
fn on_one_twin(abuse: impl FnOnce(&mut World, [OccluderId; 3])) {
    let mut twins = [(); 2].map(|()| {
        let mut world = plain_world();
        world.set_view_config(MAIN_VIEW, &fusing_view()).unwrap();
        add_crowd(&mut world, 500);
        let block = world.add_occluder(OrientedBox::aligned([-20.0, 20.0, -30.0], [5.0; 3])).unwrap();
        let ids = [block, add_square(&mut world, -18.0), add_ridge(&mut world, |_| {})];
        assert!((50..400).contains(&world.see().len()));
        (world, ids)
    });
    abuse(&mut twins[0].0, twins[0].1);
    let [abused, spared] = twins.map(|(mut world, _)| {
        let (bytes, next_id) = (world.stats().bytes_held, add_square(&mut world, 50.0));
        let visible = world.see();
        (bytes, next_id, visible, world.depth_buffer(MAIN_VIEW).unwrap().collect::<Vec<_>>())
    });
    assert!(abused == spared, "a call that failed changed the world");
}

#[test]
fn bad_meshes() {
    on_one_twin(|world, _| {
        for index in [4, u16::MAX] {
            let indices = [0, 1, 2, 0, index, 3];
            refused_at(world.add_occluder_mesh_u16(&SQUARE, &indices, None), InvalidArgument, "indices", 4);
            let indices = indices.map(u32::from);
            refused_at(world.add_occluder_mesh(&SQUARE, &indices, None), InvalidArgument, "indices", 4);
        }
        refused_at(world.add_occluder_mesh(&[], &SQUARE_INDICES, None), InvalidArgument, "indices", 0);
        refused(world.add_occluder_mesh(&SQUARE, &SQUARE_INDICES[..5], None), InvalidArgument, "index_count");
        for (bad, kind) in BAD_COORDINATES {
            let mut vertices = SQUARE;
            vertices[2][1] = bad;
            refused_at(world.add_occluder_mesh(&vertices, &SQUARE_INDICES, None), kind, "vertices", 2);
        }
        let vertices = vec![[0.0; 3]; MAX_MESH_VERTICES as usize + 1];
        let error = refused(world.add_occluder_mesh(&vertices, &SQUARE_INDICES, None), Limit, "vertex_count");
        assert!(error.to_string().contains(&format!("of {MAX_MESH_VERTICES}")), "{error}");
        let indices = vec![0; 3 * (MAX_MESH_TRIANGLES as usize + 1)];
        let error = refused(world.add_occluder_mesh_u16(&SQUARE, &indices, None), Limit, "index_count");
        assert!(error.to_string().contains(&format!("of {MAX_MESH_TRIANGLES}")), "{error}");
    });
}

#[test]
fn bad_heightfields() {
    on_one_twin(|world, _| {
        let too_long = MAX_HEIGHTFIELD_SIDE + 1;
        for (side, kind) in [(0, InvalidArgument), (1, InvalidArgument), (too_long, Limit), (u32::MAX, Limit)]
        {
            refused(world.add_occluder_heightfield(&[0.0; 4], side, 2, None), kind, "columns");
            refused(world.add_occluder_heightfield(&[0.0; 4], 2, side, None), kind, "rows");
        }
        for count in [0, 5, 7] {
            refused(
                world.add_occluder_heightfield(&vec![0.0; count], 2, 3, None),
                InvalidArgument,
                "heights",
            );
        }
        for (bad, kind) in BAD_COORDINATES.into_iter().filter(|(bad, _)| !bad.is_nan()) {
            refused_at(
                world.add_occluder_heightfield(&[f32::NAN, 0.0, bad, 0.0], 2, 2, None),
                kind,
                "heights",
                2,
            );
        }
    });
}

#[test]
fn the_longest_heightfield_is_accepted_and_hides() {
    let (mut world, heights) = (plain_world(), vec![10.0; 2 * MAX_HEIGHTFIELD_SIDE as usize]);
    let matrix = moved([-16_000.0, 0.0, -20.0]);
    world.add_occluder_heightfield(&heights, MAX_HEIGHTFIELD_SIDE, 2, Some(&matrix)).unwrap();
    let ids = [0.0, 30.0].map(|y| world.ball([0.0, y, -50.0], 1.0));
    assert_eq!(world.see(), ids[1..]);
}

#[test]
fn bad_matrices() {
    let matrices = [
        (Mat4::from_scale(Vec3::new(1.0, 0.0, 1.0)), InvalidArgument, "matrix is singular"),
        (
            Mat4 { z_axis: Vec4::new(1.0, 1.0, 0.0, 0.0), ..Mat4::IDENTITY },
            InvalidArgument,
            "matrix is singular",
        ),
        (Mat4::from_translation(Vec3::X).transpose(), InvalidArgument, "matrix must be affine"),
        (Mat4::from_translation(Vec3::NAN), NotFinite, "matrix"),
        (Mat4::from_translation(Vec3::X * 2e12), Limit, "matrix"),
        (Mat4::from_scale(Vec3::splat(1e12)), Limit, "matrix"),
    ];
    on_one_twin(|world, [_, mesh, field]| {
        for (matrix, kind, subject) in matrices {
            let matrix = Some(&matrix.to_cols_array());
            refused(world.add_occluder_mesh(&SQUARE, &SQUARE_INDICES, matrix), kind, subject);
            refused(world.add_occluder_heightfield(&[5.0; 4], 2, 2, matrix), kind, subject);
            refused(world.set_occluder_transform(mesh, matrix), kind, subject);
            refused(world.set_occluder_transform(field, matrix), kind, subject);
        }
    });
}

#[test]
fn the_wrong_kind_of_occluder_is_an_invalid_argument() {
    on_one_twin(|world, [block, mesh, field]| {
        refused(world.set_occluder_transform(block, None), InvalidArgument, "occluder is a box");
        for surface in [mesh, field] {
            let shape = world.occluder_box(block).unwrap();
            refused(world.occluder_box(surface), InvalidArgument, "not a box");
            refused(world.set_occluder_box(surface, shape), InvalidArgument, "not a box");
        }
    });
}

#[test]
fn removed_occluders_and_views_are_stale() {
    let mut world = plain_world();
    for id in [add_square(&mut world, -20.0), add_ridge(&mut world, |_| {})] {
        world.remove_occluder(id).unwrap();
        refused(world.set_occluder_transform(id, None), StaleId, "occluder");
        refused(world.remove_occluder(id), StaleId, "occluder");
    }
    let view = world.add_view(&prompt_view()).unwrap();
    world.remove_view(view).unwrap();
    refused(world.depth_buffer(view).map(Iterator::count), StaleId, "view");
}

#[test]
fn all_kinds_share_the_limit_on_occluders() {
    let mut world = plain_world();
    add_square(&mut world, -20.0);
    for place in 1..MAX_OCCLUDERS {
        let center = [(place % 256) as f32, (place / 256) as f32, 9.0];
        world.add_occluder(OrientedBox::aligned(center, [0.1; 3])).unwrap();
    }
    refused(world.add_occluder_mesh(&SQUARE, &SQUARE_INDICES, None), Limit, "65536 occluders");
    refused(world.add_occluder_heightfield(&[0.0; 4], 2, 2, None), Limit, "65536 occluders");
}
