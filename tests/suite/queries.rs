//! Every query against brute force, between random edits.

use cullis::*;
use glam::DVec3;

use crate::support::director::{Act, Edits, Motion};
use crate::support::play::{LAYERS, Layout, Object, Play, Setting};
use crate::support::solid::{Plane, Solid, narrow, wide};
use crate::support::*;

/// The queries are exact, so the oracle only leaves room for its own double precision.
fn doubt(solid: &Solid) -> f64 {
    1e-10 * (solid.center.length() + solid.bounding_radius)
}

fn candidates(play: &Play, layers: u32) -> impl Iterator<Item = &Object> {
    play.objects.iter().filter(move |object| is_in(object, layers))
}

fn is_in(object: &Object, layers: u32) -> bool {
    layers >> object.options.layer & 1 != 0 && object.options.flags & OBJECT_DISABLED == 0
}

fn any_layers(play: &mut Play) -> u32 {
    let (one, some) = (1 << play.dice.pick(&LAYERS), play.dice.bits() as u32);
    play.dice.pick(&[u32::MAX, u32::MAX, one, some])
}

fn any_solid(play: &mut Play) -> Solid {
    if play.objects.is_empty() { Solid::ball(play.center, 0.0) } else { play.dice.pick(&play.objects).solid }
}

fn any_point(play: &mut Play) -> [f32; 3] {
    let (anywhere, solid) = (play.any_place(), any_solid(play));
    let nearby = solid.center + play.dice.in_cube(2.0 * solid.bounding_radius + play.setting.scale);
    narrow(play.dice.pick(&[anywhere, solid.center, nearby]))
}

fn any_length(play: &mut Play) -> f32 {
    let usual = (play.dice.magnitude(0.01, 300.0) * play.setting.scale) as f32;
    if play.dice.chance(0.85) { usual } else { play.dice.pick(&[0.0, 0.0, 1e9, 1e30, f32::MAX]) }
}

/// One of the nearest single-precision numbers, which makes a query graze something.
fn about(play: &mut Play, value: f64) -> f32 {
    let rounded = value as f32;
    play.dice.pick(&[rounded.next_down(), rounded, rounded.next_up()])
}

/// Asks with a buffer that may be short, and again with one that is just long enough.
fn gather<T: Copy + Default + Ord>(play: &mut Play, ask: impl Fn(&World, &mut [T]) -> usize) -> Vec<T> {
    let mut short = vec![T::default(); play.dice.pick(&[0, 1, 7, 63, 64, 200])];
    let count = ask(&play.worlds[0], &mut short);
    let mut all = vec![T::default(); count];
    assert_eq!(ask(&play.worlds[0], &mut all), count);
    all.sort_unstable();
    short.truncate(count);
    short.sort_unstable();
    assert!(all.is_sorted_by(|a, b| a < b) && short.is_sorted_by(|a, b| a < b), "a result came twice");
    assert!(short.iter().all(|result| all.binary_search(result).is_ok()));
    all
}

/// `found` is sorted, and `gap` is above 0 for a miss.
#[track_caller]
fn compare(play: &Play, layers: u32, found: &[Id], gap: impl Fn(&Solid) -> (f64, f64)) -> usize {
    assert!(found.iter().all(|&id| is_in(play.object(id), layers)));
    for object in candidates(play, layers) {
        let ((gap, doubt), is_found) = (gap(&object.solid), found.binary_search(&object.id).is_ok());
        assert!(gap.abs() <= doubt || is_found == (gap < 0.0), "gap {gap}: {object:?} in {:?}", play.setting);
    }
    found.len()
}

pub fn check_sphere(play: &mut Play) -> usize {
    let (layers, center) = (any_layers(play), any_point(play));
    let grazing = any_solid(play).height(wide(center));
    let radius = if play.dice.chance(0.3) { about(play, grazing).max(0.0) } else { any_length(play) };
    let found =
        gather(play, |world, ids| world.query_sphere(Sphere::new(center, radius), layers, ids).unwrap());
    let gap = |solid: &Solid| solid.height(wide(center)) - f64::from(radius);
    compare(play, layers, &found, |solid| (gap(solid), doubt(solid) + 1e-10 * wide(center).length()))
}

fn check_box(play: &mut Play) -> usize {
    let (layers, center) = (any_layers(play), any_point(play));
    let half = [(); 3].map(|()| any_length(play));
    let (mut min, max) = ([0, 1, 2].map(|i| center[i] - half[i]), [0, 1, 2].map(|i| center[i] + half[i]));
    if play.dice.chance(0.3) && half[0] < 1e9 {
        let grazed = any_solid(play);
        min[0] = about(play, grazed.center.x + grazed.reach(DVec3::X)).min(max[0]);
    }
    let found = gather(play, |world, ids| world.query_box(min, max, layers, ids).unwrap());
    let [low, high] = [min, max].map(|corner| wide(corner).clamp(DVec3::splat(-1e10), DVec3::splat(1e10)));
    let region = Solid::between(low, high);
    compare(play, layers, &found, |solid| (region.gap(solid), doubt(solid) + 1e-14 * (high - low).length()))
}

fn check_planes(play: &mut Play) -> usize {
    let (layers, inside) = (any_layers(play), wide(any_point(play)));
    let count = play.dice.pick(&[0, 1, 2, 4, 6, 6, 9, MAX_QUERY_PLANES]);
    let any_plane = |_| {
        let (slanted, axis) = (play.dice.direction(), play.dice.pick(&DVec3::AXES));
        let length = play.dice.pick(&[1.0, 1.0, 1e-6, 300.0]);
        let normal = wide(narrow(play.dice.pick(&[slanted, slanted, axis, -axis]) * length));
        let grazed = any_solid(play);
        let grazing = -normal.dot(grazed.center) - grazed.reach(normal.normalize()) * normal.length();
        let around = play.dice.magnitude(5.0, 500.0) * play.setting.scale * length - normal.dot(inside);
        let offset = if play.dice.below(count as usize) == 0 { about(play, grazing) } else { around as f32 };
        normal.as_vec3().extend(offset)
    };
    let planes: Vec<_> = (0..count).map(any_plane).collect();
    let given: Vec<_> = planes.iter().map(|plane| plane.to_array()).collect();
    let found = gather(play, |world, ids| world.query_planes(&given, layers, ids).unwrap());
    let planes: Vec<_> = planes.iter().map(|plane| Plane::new(plane.as_dvec4()).unwrap()).collect();
    compare(play, layers, &found, |solid| (solid.gap_to_planes(&planes), doubt(solid)))
}

fn is_ranked(hits: &[Hit]) -> bool {
    hits.is_sorted_by(|a, b| (a.distance, a.id) < (b.distance, b.id))
}

pub fn check_nearest(play: &mut Play) -> usize {
    let (layers, point) = (any_layers(play), any_point(play));
    let max_distance = if play.dice.chance(0.5) { INF } else { any_length(play) };
    let mut hits = vec![Hit::default(); play.dice.pick(&[0, 1, 1, 2, 8, 100, 5000])];
    let count = play.worlds[0].query_nearest(point, max_distance, layers, &mut hits).unwrap();

    let hit =
        |object: &Object| Hit { id: object.id, distance: object.solid.height(wide(point)).max(0.0) as f32 };
    let mut expected: Vec<_> =
        candidates(play, layers).map(hit).filter(|hit| hit.distance <= max_distance).collect();
    expected.sort_by(|a, b| a.distance.total_cmp(&b.distance).then(a.id.cmp(&b.id)));
    expected.truncate(hits.len());
    assert_eq!(hits[..count], expected, "from {point:?} in {:?}", play.setting);
    count
}

pub fn check_ray(play: &mut Play) -> usize {
    let (layers, origin, target) = (any_layers(play), any_point(play), any_solid(play));
    let along_axis = play.dice.pick(&DVec3::AXES) * play.dice.pick(&[1e-30, -1.0, 1e30]);
    let aimed = target.samples().nth(play.dice.below(27)).unwrap() - wide(origin);
    let direction = if aimed.length() < 1e-20 || play.dice.chance(0.3) { along_axis } else { aimed };
    let max_distance = if play.dice.chance(0.5) { INF } else { any_length(play) };
    let ray = Ray { origin, direction: narrow(direction), max_distance };

    let (world, mut hits) = (&play.worlds[0], vec![Hit::default(); play.objects.len()]);
    let count = world.query_ray_all(ray, layers, &mut hits).unwrap();
    hits.truncate(count);
    let mut few = [Hit::default(); 3];
    assert!(is_ranked(&hits));
    assert_eq!(world.query_ray(ray, layers).unwrap(), hits.first().copied());
    assert_eq!(world.query_ray_all(ray, layers, &mut few).unwrap(), count);
    assert_eq!(few[..count.min(3)], hits[..count.min(3)]);

    let (origin, way) = (wide(origin), wide(ray.direction).normalize());
    let doubt = |solid: &Solid| doubt(solid) + 1e-10 * origin.length();
    for hit in &hits {
        let (solid, distance) = (&play.object(hit.id).solid, f64::from(hit.distance));
        let (before, after) = (distance * (1.0 - 1e-7), distance * (1.0 + 1e-7));
        assert!(
            hit.distance <= max_distance && solid.lowest(origin, way, after) <= doubt(solid),
            "{hit:?} is early"
        );
        assert!(distance == 0.0 || solid.lowest(origin, way, before) >= -doubt(solid), "{hit:?} is late");
    }
    let found = sorted(&hits.iter().map(|hit| hit.id).collect::<Vec<_>>());
    compare(play, layers, &found, |solid| {
        // A hit that rounds to the ray's very end counts.
        let [gap, longer] =
            [1.0, 1.0 + 1e-7].map(|by| solid.lowest(origin, way, f64::from(max_distance) * by));
        (gap, doubt(solid) + gap - longer)
    })
}

fn check_pairs(play: &mut Play) -> usize {
    let (first, second) = (any_layers(play), any_layers(play));
    let gap = |a: &Solid, b: &Solid| a.center.distance(b.center) - a.bounding_radius - b.bounding_radius;
    let grazing = gap(&any_solid(play), &any_solid(play));
    let distance = match play.objects.len() {
        0..300 if play.dice.chance(0.5) => about(play, grazing).max(0.0),
        0..300 => any_length(play),
        _ => (play.dice.pick(&[0.0, 0.5, 10.0]) * play.setting.scale) as f32,
    };
    let found = gather(play, |world, pairs| world.query_pairs(first, second, distance, pairs).unwrap());
    let ball = |object: &Object| Solid::from(Shape::from(object.shape.bounding_sphere()));
    compare_pairs(play, [first, second], &found, ball, |a, b| gap(a, b) - f64::from(distance))
}

#[track_caller]
fn compare_pairs(
    play: &Play,
    [first, second]: [u32; 2],
    found: &[Pair],
    solid_of: fn(&Object) -> Solid,
    gap: impl Fn(&Solid, &Solid) -> f64,
) -> usize {
    assert!(found.iter().all(|pair| pair.first != pair.second));
    assert!(
        found
            .iter()
            .all(|pair| is_in(play.object(pair.first), first) && is_in(play.object(pair.second), second))
    );

    let has = |a: &Object, b: &Object| found.binary_search(&Pair { first: a.id, second: b.id }).is_ok();
    let seconds: Vec<_> = candidates(play, second).map(|object| (object, solid_of(object))).collect();
    let mut confirmed = 0;
    for (a, a_solid) in candidates(play, first).map(|object| (object, solid_of(object))) {
        for (b, b_solid) in seconds.iter().filter(|(b, _)| b.id != a.id) {
            let (gap, doubt) = (gap(&a_solid, b_solid), doubt(&a_solid) + doubt(b_solid));
            if gap <= doubt {
                let times = usize::from(has(a, b)) + usize::from(has(b, a));
                assert!(times == 1 || times == 0 && gap > -doubt, "{times} times: {a:?} and {b:?}");
                confirmed += usize::from(has(a, b));
            }
        }
    }
    assert_eq!(confirmed, found.len(), "some pairs are too far apart in {:?}", play.setting);
    confirmed
}

fn check_overlaps(play: &mut Play) -> usize {
    let (first, second) = (any_layers(play), any_layers(play));
    let found = gather(play, |world, pairs| world.query_overlaps(first, second, pairs));
    let gap = |a: &Solid, b: &Solid| {
        let apart = a.center.distance(b.center) - 2.0 * (a.bounding_radius + b.bounding_radius);
        if apart > play.setting.scale { apart } else { a.gap(b) }
    };
    compare_pairs(play, [first, second], &found, |object| object.solid, gap)
}

fn check_overlaps_2d(play: &mut Play) -> usize {
    let (first, second) = (any_layers(play), any_layers(play));
    let found = gather(play, |world, pairs| world.query_overlaps_2d(first, second, pairs));
    compare_pairs(play, [first, second], &found, |object| object.solid, Solid::flat_gap)
}

fn check_circle(play: &mut Play) -> usize {
    let (layers, [x, y, _]) = (any_layers(play), any_point(play));
    let (center, grazed) = (wide([x, y, 0.0]), any_solid(play));
    // A circle that reaches the bounding sphere is measured exactly.
    let wide_radius = grazed.center.distance(center);
    let grazing = grazed.flat_gap(&Solid::ball(center, wide_radius)) + wide_radius;
    let radius = if play.dice.chance(0.4) { about(play, grazing).max(0.0) } else { any_length(play) };
    let found = gather(play, |world, ids| world.query_circle([x, y], radius, layers, ids).unwrap());
    let circle = Solid::ball(center, radius.into());
    compare(play, layers, &found, |solid| (solid.flat_gap(&circle), doubt(solid) + doubt(&circle)))
}

fn check_rectangle(play: &mut Play) -> usize {
    let (layers, [x, y, _]) = (any_layers(play), any_point(play));
    let [right, top] = [x, y].map(|side| side + any_length(play).min(1e9));
    let (min, max) = ([x, y, f32::MIN], [right, top, f32::MAX]);
    let found = gather(play, |world, ids| world.query_box(min, max, layers, ids).unwrap());
    let region = Solid::between(wide(min).with_z(0.0), wide(max).with_z(0.0));
    compare(play, layers, &found, |solid| {
        (solid.flat_gap(&region), doubt(solid) + 1e-14 * region.bounding_radius)
    })
}

fn check_segment(play: &mut Play) -> usize {
    let (layers, start, target) = (any_layers(play), any_point(play), any_solid(play));
    let (aimed, other) = (narrow(target.samples().nth(play.dice.below(27)).unwrap()), any_point(play));
    let end = play.dice.pick(&[aimed, aimed, other, start, [start[0], other[1], 0.0]]);
    let ask = |hits: &mut [Hit]| {
        play.worlds[0].query_segment_2d([start[0], start[1]], [end[0], end[1]], layers, hits).unwrap()
    };
    let mut few = [Hit::default(); 3];
    let mut hits = vec![Hit::default(); ask(&mut few)];
    assert!(ask(&mut hits) == hits.len() && is_ranked(&hits) && hits.starts_with(&few[..hits.len().min(3)]));

    let [from, to] = [start, end].map(|point| wide(point).with_z(0.0));
    let (way, length) = ((to - from).normalize_or_zero(), from.distance(to));
    let gap = |solid: &Solid, length: f64| solid.flat_gap(&Solid::segment(from, from + way * length));
    let doubt = |solid: &Solid| doubt(solid) + 1e-10 * from.length();
    for hit in &hits {
        let (solid, distance) = (&play.object(hit.id).solid, f64::from(hit.distance));
        assert!(gap(solid, distance * (1.0 + 1e-7)) <= doubt(solid), "{hit:?} is early");
        assert!(distance == 0.0 || gap(solid, distance * (1.0 - 1e-7)) >= -doubt(solid), "{hit:?} is late");
    }
    let found = sorted(&hits.iter().map(|hit| hit.id).collect::<Vec<_>>());
    compare(play, layers, &found, |solid| {
        // A hit that rounds to the very end counts.
        let gap_at_end = gap(solid, length);
        let is_met_later = gap_at_end > 0.0 && gap(solid, length * (1.0 + 2e-7)) <= doubt(solid);
        (if is_met_later { 0.0 } else { gap_at_end }, doubt(solid))
    })
}

/// Plays worlds of each layout, unit and size, and returns how many results the check saw.
fn between_edits(sizes: &[usize], queries: usize, check: fn(&mut Play) -> usize) -> usize {
    let first_seed = u64::from(from_environment("CULLIS_TEST_SEED", 1)) << 32;
    let mut results = 0;
    for case in 0..12 * from_environment("CULLIS_TEST_EFFORT", 1) as usize {
        let mut dice = dice::Dice::new(first_seed + case as u64);
        let setting = Setting {
            seed: dice.bits(),
            objects: sizes[case % sizes.len()],
            layout: [Layout::Cube, Layout::Flat, Layout::Towns, Layout::Piles][case % 4],
            scale: dice.pick(&[1.0, 0.01, 100.0]),
            distance_from_origin: dice.pick(&[0.0, 0.0, 1e6]),
            ..Setting::PLAIN
        };
        let mut play = Play::new(setting, &[0]);
        for edits in [Edits::None, Edits::Movers, Edits::Many, Edits::Upheavals] {
            play.act(Act { steps: 3, motion: Motion::Still, edits });
            for _ in 0..queries {
                play.edit_objects();
                results += check(&mut play);
            }
        }
    }
    results
}

const SIZES: [usize; 3] = [40, 700, 6000];

#[test]
fn spheres_match_brute_force() {
    assert!(between_edits(&SIZES, 25, check_sphere) > 50_000);
}

#[test]
fn boxes_match_brute_force() {
    assert!(between_edits(&SIZES, 15, check_box) > 2000);
}

#[test]
fn planes_match_brute_force() {
    assert!(between_edits(&SIZES, 25, check_planes) > 50_000);
}

#[test]
fn the_nearest_match_brute_force() {
    assert!(between_edits(&SIZES, 15, check_nearest) > 10_000);
}

#[test]
fn rays_match_brute_force() {
    assert!(between_edits(&SIZES, 20, check_ray) > 2000);
}

#[test]
fn pairs_match_brute_force() {
    assert!(between_edits(&[40, 200, 1200], 4, check_pairs) > 50_000);
}

#[test]
fn overlaps_match_brute_force() {
    assert!(between_edits(&[40, 200, 1200], 3, check_overlaps) > 10_000);
}

#[test]
fn overlaps_at_any_z_match_brute_force() {
    assert!(between_edits(&[40, 200, 500], 2, check_overlaps_2d) > 10_000);
}

#[test]
fn circles_match_brute_force() {
    assert!(between_edits(&[40, 700, 2000], 15, check_circle) > 20_000);
}

#[test]
fn rectangles_match_brute_force() {
    assert!(between_edits(&[40, 700, 2000], 8, check_rectangle) > 2000);
}

#[test]
fn segments_match_brute_force() {
    assert!(between_edits(&[40, 700, 2000], 12, check_segment) > 2000);
}

/// Whole numbers make many shapes touch exactly, and the floors' bounding spheres hold nearly everything.
#[test]
fn a_platformer_has_just_the_overlaps_of_its_rectangles() {
    let (mut world, mut dice, mut rects) = (plain_world(), dice::Dice::new(3), Vec::new());
    for i in 0..3000 {
        let size = if i % 100 == 0 { [4000, 16] } else { [8 * dice.below(4), 16] };
        let low = [8 * dice.below(500), 8 * dice.below(200)];
        let half = [size[0] as f32 / 2.0, size[1] as f32 / 2.0, 0.0];
        let shape = OrientedBox::aligned([low[0] as f32 + half[0], low[1] as f32 + half[1], 0.0], half);
        rects.push((world.add_box(shape, &ObjectOptions::default()).unwrap(), low, size));
    }
    let mut expected = Vec::new();
    for (place, &(first, a, a_size)) in rects.iter().enumerate() {
        for &(second, b, b_size) in &rects[place + 1..] {
            if (0..2).all(|axis| a[axis] <= b[axis] + b_size[axis] && b[axis] <= a[axis] + a_size[axis]) {
                expected.push([first, second]);
            }
        }
    }
    for query in [World::query_overlaps, World::query_overlaps_2d] {
        let mut pairs = vec![Pair::default(); expected.len()];
        assert_eq!(query(&world, 1, 1, &mut pairs), expected.len());
        let mut found: Vec<_> =
            pairs.iter().map(|p| [p.first.min(p.second), p.first.max(p.second)]).collect();
        found.sort_unstable();
        assert!(found == expected && found.len() > 1500, "{} pairs", found.len());
    }
}

#[test]
fn a_move_in_the_plane_keeps_z_or_changes_nothing() {
    let mut world = plain_world();
    let id = world.add_sphere(Sphere::new([1.0, 2.0, 3.0], 4.0), &ObjectOptions::default()).unwrap();
    world.move_object_2d(id, [500.0, 600.0]).unwrap();
    assert_eq!(world.move_object_2d(id, [0.0, INF]).unwrap_err().kind(), ErrorKind::NotFinite);
    assert_eq!(world.move_object_2d(Id::default(), [0.0; 2]).unwrap_err().kind(), ErrorKind::StaleId);
    assert_eq!(world.shape(id), Ok(Sphere::new([500.0, 600.0, 3.0], 4.0).into()));
}

/// A small voxel size gives the index many levels.
#[test]
fn a_tall_index_gives_the_same_answers() {
    let mut play = Play::new(Setting { objects: 30_000, ..Setting::PLAIN }, &[0]);
    play.each(|world| world.set_config(&with!(world.config(), voxel_size = 0.5)));
    (0..900).for_each(|_| play.worlds[0].step(0.0).unwrap());
    assert!(play.worlds[0].stats().voxels > 20_000);
    for check in
        [check_sphere, check_box, check_planes, check_nearest, check_ray, check_circle, check_segment]
    {
        assert!((0..12).map(|_| check(&mut play)).sum::<usize>() > 0);
    }
}
