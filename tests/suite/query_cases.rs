//! Queries with known answers: exact touches, bad input, crowds on one spot and threads.

use cullis::*;

use crate::support::*;

const ALL: u32 = u32::MAX;

fn ids(ask: impl FnOnce(&mut [Id]) -> Result<usize, Error>) -> Vec<Id> {
    let mut ids = vec![Id::default(); 5000];
    let count = ask(&mut ids).unwrap();
    sorted(&ids[..count])
}

fn around(world: &World, center: [f32; 3], radius: f32) -> Vec<Id> {
    ids(|ids| world.query_sphere(Sphere::new(center, radius), ALL, ids))
}

fn inside(world: &World, min: [f32; 3], max: [f32; 3]) -> Vec<Id> {
    ids(|ids| world.query_box(min, max, ALL, ids))
}

fn first_hit(world: &World, ray: Ray) -> Option<(Id, f32)> {
    world.query_ray(ray, ALL).unwrap().map(|hit| (hit.id, hit.distance))
}

fn pair_count(world: &World, distance: f32) -> usize {
    world.query_pairs(ALL, ALL, distance, &mut []).unwrap()
}

#[test]
fn whole_cells_are_not_returned() {
    let mut world = plain_world();
    let points = [[3.0, 4.0, 0.0], [4.0, 4.0, 0.0], [9.0, 9.0, 9.0]].map(|center| world.ball(center, 0.0));
    assert_eq!(around(&world, [0.0; 3], 5.0), [points[0]]);
}

#[test]
fn touching_counts_and_the_least_gap_does_not_at_any_scale() {
    for unit in [-100, -70, -20, 0, 10, 34].map(|exponent| 2f32.powi(exponent)) {
        let at = |point: [f32; 3]| point.map(|value| value * unit);
        for is_box in [false, true] {
            let mut world = plain_world();
            let center = at([-7.0, 0.0, 0.0]);
            let id = if is_box {
                world.block(center, at([2.0, 2.0, 1.0]))
            } else {
                world.ball(center, 2.0 * unit)
            };
            let (reach, short) = (5.0 * unit, (5.0 * unit).next_down());
            assert_eq!(around(&world, [0.0; 3], reach), [id]);
            assert_eq!(around(&world, [0.0; 3], short), []);
            assert_eq!(inside(&world, [-reach, 0.0, 0.0], [0.0; 3]), [id]);
            assert_eq!(inside(&world, [-short, 0.0, 0.0], [0.0; 3]), []);
            assert_eq!(first_hit(&world, Ray::segment([0.0; 3], [-reach, 0.0, 0.0])), Some((id, reach)));
            assert_eq!(first_hit(&world, Ray::segment([0.0; 3], [-short, 0.0, 0.0])), None);
            let skimming = |height| first_hit(&world, Ray::new([0.0, height, 0.0], [-1.0, 0.0, 0.0]));
            assert!(skimming(2.0 * unit).is_some() && skimming((2.0 * unit).next_up()).is_none());
            let nearest =
                |within| world.query_nearest([0.0; 3], within, ALL, &mut [Hit::default(); 2]).unwrap();
            assert_eq!([nearest(reach), nearest(short)], [1, 0]);
            // The box's bounding sphere has radius 3.
            world.ball(at([if is_box { 1.0 } else { 0.0 }, 0.0, 0.0]), 0.0);
            assert_eq!([pair_count(&world, reach), pair_count(&world, short)], [1, 0]);
        }
    }
}

#[test]
fn a_box_is_not_its_bounding_sphere() {
    let mut world = plain_world();
    let turned = glam::Quat::from_rotation_z(std::f32::consts::FRAC_PI_4).into();
    let plank = world.add_box(OrientedBox::new([0.0; 3], [10.0, 0.1, 0.1], turned), &<_>::default()).unwrap();
    assert_eq!(around(&world, [5.0, 5.0, 0.0], 1.0), [plank]);
    assert_eq!(around(&world, [5.0, -5.0, 0.0], 1.0), []);
    assert_eq!(inside(&world, [6.0, -1e30, -1e30], [1e30; 3]), [plank]);
    assert_eq!(inside(&world, [1.0, -1e30, -1e30], [1e30, 0.0, 1e30]), []);
    assert_eq!(first_hit(&world, Ray::new([5.0, -5.0, 9.0], [0.0, 0.0, -1.0])), None);
    assert_eq!(first_hit(&world, Ray::segment([1.0, 1.0, 0.0], [1.0, 1.0, 0.0])), Some((plank, 0.0)));
}

#[test]
fn a_query_far_beyond_the_limit_of_coordinates_is_still_exact() {
    let mut world = plain_world();
    let id = world.ball([0.0; 3], 1.0);
    assert_eq!(around(&world, [1e30, 1e30, 0.0], 1.5e30), [id]);
    assert_eq!(around(&world, [1e30, 1e30, 0.0], 1.4e30), []);
    assert_eq!(inside(&world, [f32::MIN; 3], [f32::MAX; 3]), [id]);
}

#[test]
fn bad_queries_are_refused_by_name() {
    let mut world = plain_world();
    world.ball([0.0; 3], 1.0);
    let sphere = |center, radius| world.query_sphere(Sphere::new([0.0, center, 0.0], radius), ALL, &mut []);
    let region = |min, max| world.query_box([0.0, 0.0, min], [1.0, 1.0, max], ALL, &mut []);
    let nearest = |x, within| world.query_nearest([x, 0.0, 0.0], within, ALL, &mut []);
    let ray = |x, run, max_distance| {
        let ray = Ray { origin: [x, 0.0, 0.0], direction: [0.0, run, 0.0], max_distance };
        assert_eq!(
            world.query_ray(ray, ALL).unwrap_err().kind(),
            world.query_ray_all(ray, ALL, &mut []).unwrap_err().kind()
        );
        world.query_ray_all(ray, ALL, &mut [])
    };
    let pairs = |distance| world.query_pairs(ALL, ALL, distance, &mut []);
    let mut refusals = vec![
        (sphere(0.0, -1.0), ErrorKind::Negative, "sphere.radius"),
        (region(2.0, 1.0), ErrorKind::InvalidArgument, "max"),
        (nearest(0.0, -1.0), ErrorKind::Negative, "max_distance"),
        (nearest(0.0, f32::NAN), ErrorKind::NotFinite, "max_distance"),
        (nearest(1e13, 1.0), ErrorKind::Limit, "point"),
        (ray(0.0, 0.0, 1.0), ErrorKind::ZeroLength, "ray.direction"),
        (ray(0.0, 1.0, -1.0), ErrorKind::Negative, "ray.max_distance"),
        (ray(0.0, 1.0, f32::NAN), ErrorKind::NotFinite, "ray.max_distance"),
        (ray(1e13, 1.0, 1.0), ErrorKind::Limit, "ray.origin"),
        (pairs(-1.0), ErrorKind::Negative, "distance"),
    ];
    for bad in [f32::NAN, INF, -INF] {
        let answers = [
            (sphere(bad, 1.0), "sphere.center"),
            (sphere(0.0, bad), "sphere.radius"),
            (region(bad, 1.0), "min"),
            (region(0.0, bad), "max"),
            (nearest(bad, 1.0), "point"),
            (ray(bad, 1.0, 1.0), "ray.origin"),
            (ray(0.0, bad, 1.0), "ray.direction"),
            (pairs(bad), "distance"),
        ];
        refusals.extend(answers.map(|(answer, name)| (answer, ErrorKind::NotFinite, name)));
    }
    for (answer, kind, name) in refusals {
        let error = answer.unwrap_err();
        assert!(error.kind() == kind && error.to_string().starts_with(name), "{name}: {error}");
    }
}

#[test]
fn a_crowd_on_one_spot_is_found_whole() {
    let (mut world, spot) = (plain_world(), [-3.0, 2.0, 1.0]);
    let crowd = sorted(&(0..3000).map(|_| world.ball(spot, 0.5)).collect::<Vec<_>>());
    assert_eq!(around(&world, spot, 0.0), crowd);
    assert_eq!(inside(&world, spot, spot), crowd);
    assert_eq!(pair_count(&world, 0.0), 3000 * 2999 / 2);
    let mut hits = [Hit::default(); 3];
    assert_eq!(world.query_nearest([0.0; 3], INF, ALL, &mut hits), Ok(3));
    assert_eq!(hits.map(|hit| hit.id), crowd[..3]);
    assert_eq!(world.query_ray_all(Ray::new([0.0; 3], spot), ALL, &mut hits), Ok(3000));
    assert_eq!(hits.map(|hit| hit.id), crowd[..3]);
}

#[test]
fn threads_can_query_one_world_together() {
    let mut world = plain_world();
    scatter(&mut world, 5000, [40.0; 3]);
    let ask = || {
        let answer = |i: usize| {
            let (point, mut hits) = ([i as f32 / 4.0 - 25.0, 1.0, 2.0], [Hit::default(); 4]);
            world.query_nearest(point, INF, ALL, &mut hits).unwrap();
            let found = [around(&world, point, 6.0), inside(&world, point, [30.0; 3])];
            (found, hits, first_hit(&world, Ray::new(point, [1.0; 3])))
        };
        ((0..200).map(answer).collect::<Vec<_>>(), pair_count(&world, 1.0))
    };
    let alone = ask();
    assert!(alone.1 > 100);
    std::thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(|| assert!(ask() == alone))));
}
