//! Fused boxes, meshes and terrain beside a software depth buffer, with rays to judge what each hides.

mod levels;
mod raster;
mod triangles;

use cullis::{MAIN_VIEW, Sphere, VIEW_FUSE_OCCLUDERS};
use glam::Vec3;

use self::levels::Level;
use self::raster::Raster;
use self::triangles::TriangleTree;
use crate::Culler;
use crate::common::scenes::{Camera, Path};
use crate::common::worlds::Shorthand;
use crate::harness::{Races, Rules, Side, side, timed};
use crate::ours::Cullis;

/// Rays judge every this many frames of one lap of the walk.
const JUDGED_EVERY: usize = 67;
const LAP: usize = 1080;

type MakeLevel = fn() -> Level;

pub fn all(races: &mut Races) {
    let rows: [(&str, MakeLevel); 5] = [
        ("occlusion/city", Level::city),
        ("occlusion/rooms", Level::rooms),
        ("occlusion/panels", Level::panels),
        ("occlusion/heightfield", Level::heightfield),
        ("occlusion/terrain-mesh", Level::terrain_mesh),
    ];
    for (name, level) in rows {
        races.race(name, Rules::against("depth buffer").with_other_answers(), || contenders(name, &level()));
    }
}

fn contenders(name: &str, level: &Level) -> [Side; 2] {
    let (mut rival, mut ours) = (Raster::new(level), Cullis::new(&level.scene));
    ours.world.edit_view(|view| view.flags |= VIEW_FUSE_OCCLUDERS);
    level.add_occluders(&mut ours.world).unwrap();

    let tree = TriangleTree::new(level.triangles());
    // How many of the objects in the frustum were reached or not, and how many of those each contender hid.
    let [mut reached, mut unseen] = [Tally::default(); 2];
    for frame in (0..LAP).step_by(JUDGED_EVERY) {
        let camera = Camera::on(Path::Walk, frame, 1.0);
        ours.cull(&camera);
        let kept = rival.cull(&camera);
        for (object, sphere) in level.scene.spheres().enumerate() {
            let Some(is_reached) = is_reached(&tree, &camera, sphere) else { continue };
            let tally = if is_reached { &mut reached } else { &mut unseen };
            tally.objects += 1;
            tally.rival_hid += usize::from(kept.binary_search(&(object as u32)).is_err());
            tally.we_hid += usize::from(!ours.world.is_visible(MAIN_VIEW, ours.ids[object]).unwrap());
        }
    }
    assert!(reached.objects > 0 && unseen.we_hid > 0, "{name}: nothing was seen, or nothing hidden");
    assert_eq!(reached.we_hid, 0, "{name}: Cullis hid objects that rays reach");

    let [theirs, our] =
        [unseen.rival_hid, unseen.we_hid].map(|hid| 100.0 * hid as f64 / unseen.objects as f64);
    let note = format!(
        "hides {our:.1}% of {} unseen and 0 of {} seen; the rival {theirs:.1}% and {}",
        unseen.objects, reached.objects, reached.rival_hid
    );
    let drawing = side(rival, |rival, frame| {
        let camera = Camera::on(Path::Walk, frame, 1.0);
        timed(|| rival.cull(&camera).len())
    });
    [drawing, crate::culling(ours, Path::Walk, &level.scene).with_note(note)]
}

#[derive(Clone, Copy, Default)]
struct Tally {
    objects: usize,
    rival_hid: usize,
    we_hid: usize,
}

/// Casts rays at a sphere's centre and at 26 points just inside its surface. `None` if the frustum holds none of them.
fn is_reached(tree: &TriangleTree, camera: &Camera, sphere: Sphere) -> Option<bool> {
    let toward =
        |point: i32| Vec3::from([1, 3, 9].map(|unit| (point / unit % 3 - 1) as f32)).normalize_or_zero();
    let mut targets = (0..27)
        .map(|point| Vec3::from(sphere.center) + toward(point) * 0.999 * sphere.radius)
        .filter(|target| camera.planes.iter().all(|plane| plane.dot(target.extend(1.0)) < 0.0))
        .peekable();
    targets.peek()?;
    Some(targets.any(|target| !tree.blocks(camera.pose.position.into(), target)))
}
