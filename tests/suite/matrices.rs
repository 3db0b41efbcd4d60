//! What a view makes of a host's matrices: rounded, transposed, blended or multiplied together.

use cullis::*;
use glam::{DQuat, DVec3, Mat4};

use crate::support::camera::Camera;
use crate::support::dice::Dice;
use crate::support::director::{Act, Edits, Motion, Rig};
use crate::support::oracle::Sight;
use crate::support::play::{Play, Setting};
use crate::support::solid::{Solid, narrow};
use crate::support::*;

type Matrix = [f32; 16];

const IDENTITY: Matrix = Mat4::IDENTITY.to_cols_array();
const DEPTH_RANGES: [u32; 4] = [
    DEPTH_MINUS_ONE_TO_ONE,
    DEPTH_ZERO_TO_ONE,
    DEPTH_MINUS_ONE_TO_ONE | DEPTH_REVERSED,
    DEPTH_ZERO_TO_ONE | DEPTH_REVERSED,
];

fn product(camera: &Camera) -> Matrix {
    (Mat4::from_cols_array(&camera.projection()) * Mat4::from_cols_array(&camera.view_matrix()))
        .to_cols_array()
}

/// Apart, and their product as either one.
fn ways_to_pass(camera: &Camera) -> [[Matrix; 2]; 3] {
    [[camera.view_matrix(), camera.projection()], [product(camera), IDENTITY], [IDENTITY, product(camera)]]
}

fn transposed(matrix: Matrix) -> Matrix {
    Mat4::from_cols_array(&matrix).transpose().to_cols_array()
}

/// A point that is `depth` ahead of the camera and `aside` from its axis.
fn ahead(camera: &Camera, aside: [f64; 2], depth: f64) -> [f32; 3] {
    narrow(camera.eye + camera.rotation * DVec3::new(aside[0], aside[1], -depth))
}

fn world_within(render_distance: f32) -> World {
    let mut world = plain_world();
    let config =
        with!(prompt_view(), min_render_distance = render_distance, max_render_distance = render_distance);
    world.set_view_config(MAIN_VIEW, &config).unwrap();
    world
}

#[test]
fn rounding_never_brings_the_far_plane_nearer() {
    let mut dice = Dice::new(1);
    for _ in 0..1500 {
        let (near, orthographic) = (dice.magnitude(0.01, 10.0), dice.chance(0.2));
        let camera = Camera {
            eye: dice.in_cube(near) * dice.pick(&[0.0, 10.0, 1e4]),
            rotation: if dice.chance(0.2) { DQuat::IDENTITY } else { dice.rotation() },
            orthographic,
            near,
            far: near * dice.magnitude(1e3, 1e9),
            depth_range: dice.pick(&DEPTH_RANGES),
            flip: DVec3::new(1.0, 1.0, dice.pick(&[1.0, -1.0])),
            unit: dice.pick(&[1.0, 0.03]),
            ..Camera::PLAIN
        };
        let camera = Camera { half: [if orthographic { camera.far } else { 1.0 }; 2], ..camera };
        let mut world = plain_world();
        let ids = [[0.0, 0.0], [0.95, 0.95], [-0.95, 0.95], [0.95, -0.95], [-0.95, -0.95]].map(|aside| {
            world.ball(ahead(&camera, aside.map(|share| share * camera.far), camera.far * 0.999_99), 0.0)
        });
        for [view, projection] in ways_to_pass(&camera) {
            world.set_camera(MAIN_VIEW, &view, &projection, camera.depth_range).unwrap();
            assert_eq!(world.see(), ids, "{camera:?} as {view:?} and {projection:?}");
        }
        let oracle = Sight::new(&camera, None, &[]).oracle(0.0);
        for id in ids {
            assert!(
                oracle.clearance(&Solid::from(world.shape(id).unwrap()), f64::INFINITY) > 0.0,
                "{camera:?}"
            );
        }
    }
}

#[test]
fn a_lens_worked_out_in_single_precision_keeps_its_far_plane() {
    let mut dice = Dice::new(2);
    for _ in 0..2000 {
        let (near, far) = (dice.magnitude(0.01, 1.0) as f32, dice.magnitude(1e3, 1e7) as f32);
        let (mut projection, inverse) = (Camera::PLAIN.projection(), 1.0 / (near - far));
        (projection[10], projection[14]) = ((far + near) * inverse, 2.0 * far * near * inverse);
        let mut world = plain_world();
        let id = world.ball([0.0, 0.0, -far], 0.0);
        world.set_camera(MAIN_VIEW, &IDENTITY, &projection, DEPTH_MINUS_ONE_TO_ONE).unwrap();
        assert_eq!(world.see(), [id], "from {near} to {far}");
    }
}

#[test]
fn a_far_plane_that_the_matrix_can_hold_still_hides() {
    let turned =
        Camera { eye: DVec3::new(3.0, 1.0, -2.0), rotation: Dice::new(3).rotation(), ..Camera::PLAIN };
    let precise = Camera { near: 0.05, far: 1e6, depth_range: DEPTH_ZERO_TO_ONE | DEPTH_REVERSED, ..turned };
    let ordinary = DEPTH_RANGES.map(|depth_range| (Camera { depth_range, ..turned }, 1.01));
    let orthographic = Camera { orthographic: true, ..turned };
    for (camera, beyond) in ordinary.into_iter().chain([(precise, 1.0001), (orthographic, 1.0001)]) {
        for [view, projection] in ways_to_pass(&camera) {
            let mut world = plain_world();
            let id = world.ball(ahead(&camera, [0.0; 2], camera.far * beyond), 0.0);
            world.set_camera(MAIN_VIEW, &view, &projection, camera.depth_range).unwrap();
            assert_eq!(world.see(), [], "{camera:?}");
            assert_eq!(world.why_hidden(MAIN_VIEW, id), Ok(Some(Hidden::Plane(PLANE_FAR))));
        }
    }
}

#[test]
fn a_transposed_matrix_is_refused_and_changes_nothing() {
    let (mut world, mut dice) = (plain_world(), Dice::new(4));
    let id = world.ball([0.0, 0.0, -5.0], 1.0);
    for _ in 0..2000 {
        let eye = dice.pick(&[DVec3::Z, DVec3::X, DVec3::new(0.6, 0.1, -0.8)]) * dice.magnitude(0.1, 1e5);
        let rotation = if dice.chance(0.3) { DQuat::IDENTITY } else { dice.rotation() };
        let camera = Camera { eye, rotation, ..Camera::PLAIN }.with_any_lens(&mut dice, 1.0);
        let (view, projection) = (camera.view_matrix(), camera.projection());
        let mut refused = |view: Matrix, projection: Matrix, subject: &str| {
            let Err(error) = world.set_camera(MAIN_VIEW, &view, &projection, camera.depth_range) else {
                panic!("{camera:?} passed as {view:?} and {projection:?}");
            };
            assert_eq!(error.kind(), ErrorKind::InvalidArgument);
            assert!(error.to_string().starts_with(&format!("{subject} looks transposed")), "{error}");
        };
        refused(transposed(view), projection, "view_matrix");
        refused(transposed(view), transposed(projection), "view_matrix");

        let plain = Camera { slant: [0.0; 2], unit: 1.0, ..camera };
        let can_be_told = match plain.orthographic {
            true => plain.skew != [0.0; 2],
            false => plain.far.is_finite() && plain.depth_range & DEPTH_REVERSED == 0,
        };
        if can_be_told {
            refused(IDENTITY, transposed(plain.projection()), "projection");
        }
        // From far along the z axis, a transposed product has the rows of a sound one.
        if rotation != DQuat::IDENTITY && !plain.orthographic && eye.length() < 100.0 {
            refused(transposed(product(&plain)), IDENTITY, "view_matrix");
            refused(IDENTITY, transposed(product(&plain)), "projection");
        }
    }
    assert_eq!(world.see(), [id]);
}

#[test]
fn no_sound_matrix_is_taken_for_a_transposed_one() {
    let (mut world, mut dice) = (plain_world(), Dice::new(5));
    for _ in 0..30_000 {
        // Round numbers, which are the likeliest to make a pattern by chance.
        let eye =
            dice.pick(&[DVec3::ZERO, DVec3::Z, DVec3::X, DVec3::ONE]) * dice.pick(&[1.0, -1.0, 0.5, 500.0]);
        let rotation = [DQuat::IDENTITY, DQuat::from_rotation_y(90f64.to_radians()), dice.rotation()];
        let mut camera =
            Camera { eye, rotation: dice.pick(&rotation), ..Camera::PLAIN }.with_any_lens(&mut dice, 1.0);
        if dice.chance(0.5) {
            (camera.near, camera.half) = (dice.pick(&[0.5, 1.0]), [1.0; 2]);
        }
        for [view, projection] in ways_to_pass(&camera) {
            let result = world.set_camera(MAIN_VIEW, &view, &projection, camera.depth_range);
            assert_eq!(result, Ok(()), "{camera:?} as {view:?} and {projection:?}");
        }
    }
    let mut inverted = IDENTITY;
    (inverted[3], inverted[15]) = (1e-9, 1.0 - f32::EPSILON);
    assert_eq!(world.set_camera(MAIN_VIEW, &inverted, &Camera::PLAIN.projection(), 1), Ok(()));
}

#[test]
fn distances_and_zones_stay_with_the_camera_through_a_blend() {
    let mut dice = Dice::new(6);
    for _ in 0..40 {
        let camera = Camera {
            eye: dice.in_cube(1.0) * dice.pick(&[0.0, 50.0, 1e4]),
            rotation: dice.rotation(),
            skew: [dice.pick(&[0.0, 0.9]), 0.0],
            depth_range: dice.pick(&DEPTH_RANGES),
            unit: dice.pick(&[1.0, 7.0]),
            ..Camera::PLAIN
        };
        let mut world = world_within(100.0);
        let [close, zoned_out, distant] =
            [20.0, 50.0, 102.0].map(|depth| world.ball(ahead(&camera, [0.0; 2], depth), 1.0));
        let [_, other_room] = [0.0, 50.0].map(|depth| {
            world.add_zone(OrientedBox::aligned(ahead(&camera, [0.0; 2], depth), [3.0; 3]), 0).unwrap()
        });
        for blend in [0.0, 1e-6, 0.5, 0.9, 0.999, 0.999_999, 1.0 - 1e-10] {
            Rig::from(Camera { blend, ..camera }).aim(&mut world, MAIN_VIEW);
            assert_eq!(world.see(), [close], "{camera:?} at {blend}");
            assert_eq!(world.why_hidden(MAIN_VIEW, distant), Ok(Some(Hidden::Distance)));
            assert_eq!(world.why_hidden(MAIN_VIEW, zoned_out), Ok(Some(Hidden::Zone(other_room))));
            assert!((world.drain(0)[0].distance - 20.0).abs() < 0.01);
        }
        world.shift_origin([500.0, 0.0, 0.0]).unwrap();
        assert_eq!(world.see(), [close]);
    }
}

#[test]
fn a_blend_that_eases_in_for_ever_is_never_refused() {
    let mut world = world_within(100.0);
    let ids = [-20.0, -1010.0].map(|z| world.ball([0.0, 0.0, z], 1.0));
    let target = Camera { orthographic: true, half: [20.0; 2], near: 0.0, ..Camera::PLAIN }.projection();
    let mut projection = Camera::PLAIN.projection();
    for frame in 0..1200 {
        projection = std::array::from_fn(|i| projection[i] + (target[i] - projection[i]) * 0.1);
        world.set_camera(MAIN_VIEW, &IDENTITY, &projection, DEPTH_ZERO_TO_ONE).unwrap();
        assert_eq!(world.see(), ids[..1], "in frame {frame}");
    }
}

#[test]
fn a_blended_frustum_is_drawn_ahead_of_the_camera() {
    let mut world = plain_world();
    Rig::from(Camera { blend: 0.9999, ..Camera::PLAIN }).aim(&mut world, MAIN_VIEW);
    world.see();
    let mut lines = [Line::default(); 16];
    assert_eq!(world.debug_lines(MAIN_VIEW, LINES_FRUSTUM, 50.0, &mut lines), Ok(12));
    let deepest = lines.iter().map(|line| -line.start[2]).fold(0.0, f32::max);
    assert!((deepest - 50.0).abs() < 0.01, "{deepest}");
}

#[test]
fn plays_under_a_blended_projection_meet_the_oracle() {
    let mut play = Play::twins(Setting { objects: 2000, occluders: 6, zones: 4, ..Setting::PLAIN });
    for blend in [0.3, 0.9, 0.99, 0.9999] {
        play.set_rig(Camera { eye: play.center + DVec3::Z * 120.0, blend, ..Camera::PLAIN }.into());
        for motion in [Motion::Reach, Motion::Drift, Motion::Turn, Motion::Focus] {
            play.act(Act { steps: 8, motion, edits: Edits::None });
        }
    }
    assert!(
        play.tally.visible > 5000 && play.tally.occluded > 0 && play.tally.proven > 0,
        "{:?}",
        play.tally
    );
}

#[test]
fn a_product_measures_from_its_apex_wherever_the_worlds_origin_is() {
    // The origin is behind the eye, in view, and level with the space before the near plane but far aside.
    for eye in [[0.0, 0.0, -500.0], [0.0, 0.0, 500.0], [0.0, 0.0, 30.0], [500.0, 0.0, 0.5]] {
        for depth_range in DEPTH_RANGES {
            let camera = Camera { eye: eye.into(), near: 1.0, depth_range, ..Camera::PLAIN };
            for [view, projection] in ways_to_pass(&camera) {
                let mut world = world_within(100.0);
                let ids = [99.9, 100.1].map(|depth| world.ball(ahead(&camera, [0.0; 2], depth), 0.0));
                world.set_camera(MAIN_VIEW, &view, &projection, depth_range).unwrap();
                assert_eq!(world.see(), ids[..1], "{camera:?}");
            }
        }
    }
}

#[test]
fn no_caster_is_lost_to_the_depths_of_an_orthographic_product() {
    let mut dice = Dice::new(1);
    for depth_range in DEPTH_RANGES.repeat(5) {
        let (eye, rotation) = (dice.in_cube(300.0), dice.rotation());
        let camera = Camera {
            eye,
            rotation,
            orthographic: true,
            half: [20.0; 2],
            far: 200.0,
            depth_range,
            ..Camera::PLAIN
        };
        // It shines across the view, so a slice's casters are at the slice's own depths.
        let across = rotation * DQuat::from_rotation_y(std::f64::consts::FRAC_PI_2);
        let light = Camera { rotation: across, half: [300.0; 2], near: -100.0, ..camera };
        for (way, [view, projection]) in ways_to_pass(&camera).into_iter().enumerate() {
            let mut world = plain_world();
            let ids =
                [41.0, 59.0, 150.0, 250.0].map(|depth| world.ball(ahead(&camera, [0.0; 2], depth), 0.5));
            let cascade = world.add_view(&prompt_view()).unwrap();
            world.set_camera(cascade, &light.view_matrix(), &light.projection(), depth_range).unwrap();
            world.set_camera(MAIN_VIEW, &view, &projection, depth_range).unwrap();
            world.set_receiver(cascade, MAIN_VIEW, 40.0, 60.0).unwrap();
            world.start_recording(u64::MAX).unwrap();
            world.step(FRAME).unwrap();
            assert_eq!(
                sorted(world.visible(cascade).unwrap()),
                ids[..if way == 0 { 2 } else { 3 }],
                "{camera:?}"
            );
            #[cfg(feature = "replay")]
            assert_eq!(replays::replay(&recordings::take_all(&mut world), &[]).unwrap().difference, None);
        }
    }
}
