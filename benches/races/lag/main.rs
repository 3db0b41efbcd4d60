//! Races schedulers for the smoothest picture from the same number of updates. It counts frames and not time,
//! so every run of `cargo bench --bench lag` prints the same table.

#[path = "../../common/mod.rs"]
mod common;
mod picture;
mod rivals;

use cullis::{MAIN_VIEW, World};
use glam::Vec3;

use crate::common::scenes::{Camera, Path, Scene};
use crate::common::worlds::{Shorthand, load};
use crate::picture::{Picture, Sighting};
use crate::rivals::RoundRobin;

const WARM_UP: usize = 120;
/// One lap of the walk.
const FRAMES: usize = 1080;
/// Or one object that brushes the camera would outweigh the rest of the race.
const LARGEST_SIZE: f32 = 0.25;

fn main() {
    let rows = [
        ("cube", Scene::cube(), 200),
        ("cube", Scene::cube(), 1000),
        ("cube", Scene::cube(), 2500),
        ("field", Scene::field(), 200),
        ("towns", Scene::cube().in_towns(), 500),
        ("giants", Scene::cube().with_giants(), 500),
        ("small", Scene::small(), 50),
    ];
    println!("Mean lag in frames, weighted by area on screen, and in brackets the longest wait.\n");
    println!(
        "| Scene | Camera | In view | Updates | Round robin | By size | Cullis | Over round robin | Over by size |"
    );
    println!("|---|---|--:|--:|--:|--:|--:|--:|--:|");
    for (camera, path) in [("walk", Path::Walk), ("mouse", Path::Mouse)] {
        for (name, scene, room) in &rows {
            let (in_view, pictures) = race(scene, path, *room);
            let cells = pictures.each_ref().map(|p| format!("{:.2} ({})", p.mean_lag(), p.longest_wait));
            let [in_turn, by_size, ours] = pictures.each_ref().map(Picture::mean_lag);
            let ratios = format!("{:.2}x | {:.2}x", in_turn / ours, by_size / ours);
            println!("| {name} | {camera} | {in_view} | {room} | {} | {ratios} |", cells.join(" | "));
        }
    }
}

/// Gives the mean number in view, and the pictures of round robin, the scheduler by size and Cullis.
fn race(scene: &Scene, path: Path, room: usize) -> (usize, [Picture; 3]) {
    let (mut world, ids) = load(scene);
    world.edit_layer(|layer| layer.max_updates = room as u32);
    let objects = ids.iter().map(|id| id.index() + 1).max().unwrap();
    let mut pictures = [(); 3].map(|()| Picture::new(objects));
    let (mut round_robin, mut seen, mut sightings) = (RoundRobin::default(), Vec::new(), 0);
    for frame in 0..WARM_UP + FRAMES {
        seen = look(&mut world, &Camera::on(path, frame, scene.unit), &seen);
        pictures.iter_mut().for_each(|picture| picture.age(&seen));
        let ([in_turn, by_size, ours], room) = (&mut pictures, room.min(seen.len()));
        round_robin.run(in_turn, &seen, room);
        rivals::by_size(by_size, &seen, room);
        let updates = world.updates(0).unwrap().map(|update| ours.update(update.id.index())).count();
        assert_eq!(updates, room, "Cullis must do as much work as its rivals");
        if frame >= WARM_UP {
            pictures.iter_mut().for_each(|picture| picture.measure(&seen));
            sightings += seen.len();
        }
    }
    (sightings / FRAMES, pictures)
}

/// Steps, and gives what is in view, in the order of the objects.
fn look(world: &mut World, camera: &Camera, before: &[Sighting]) -> Vec<Sighting> {
    world.set_camera_pose(MAIN_VIEW, &camera.pose).unwrap();
    world.advance();
    let (eye, slope) = (Vec3::from(camera.pose.position), (camera.pose.vertical_fov / 2.0).tan());
    let sightings = world.visible(MAIN_VIEW).unwrap().iter().map(|&id| {
        let sphere = world.shape(id).unwrap().bounding_sphere();
        Sighting {
            object: id.index(),
            size: (sphere.radius / (slope * eye.distance(sphere.center.into()))).min(LARGEST_SIZE),
            has_entered: before.binary_search_by_key(&id.index(), |sighting| sighting.object).is_err(),
        }
    });
    let mut seen: Vec<_> = sightings.collect();
    seen.sort_unstable_by_key(|sighting| sighting.object);
    seen
}
