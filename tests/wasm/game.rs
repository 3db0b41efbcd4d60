//! Plays on bare WebAssembly with default features and budgets. `run.mjs` checks what each export returns.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use cullis::*;

const FRAME: f64 = 1.0 / 60.0;
const COLUMNS: u32 = 250;
const OBJECTS: u32 = COLUMNS * 200;

/// A grid of objects that is all in view.
fn crowd() -> Result<(World, Vec<Id>), Error> {
    let mut world = World::new(&WorldConfig::new())?;
    let spheres: Vec<_> =
        (0..OBJECTS).map(|i| Sphere::new([(i % COLUMNS) as f32, (i / COLUMNS) as f32, 0.0], 0.6)).collect();
    let mut ids = vec![Id::default(); spheres.len()];
    world.add_spheres(&spheres, None, &ObjectOptions::new(), &mut ids)?;
    world.set_camera_2d(MAIN_VIEW, [0.0; 2], [COLUMNS as f32; 2])?;
    Ok((world, ids))
}

/// Without a clock no budget ends, so it is every object.
#[unsafe(no_mangle)]
pub extern "C" fn updates_without_a_clock() -> usize {
    let (mut world, _) = crowd().unwrap();
    world.step(FRAME).unwrap();
    world.updates(0).unwrap().count()
}

/// Each update takes ten microseconds by the host's clock.
#[unsafe(no_mangle)]
pub extern "C" fn updates_with_the_hosts_clock() -> u32 {
    static UPDATES: AtomicU32 = AtomicU32::new(0);
    let (mut world, _) = crowd().unwrap();
    world.set_clock(|| f64::from(UPDATES.load(Relaxed)) * 1e-5);
    world.step(FRAME).unwrap();
    world.updates(0).unwrap().for_each(|_| _ = UPDATES.fetch_add(1, Relaxed));
    UPDATES.load(Relaxed)
}

/// Uses every part of the library, and counts the frames in which each had something to say.
#[unsafe(no_mangle)]
pub extern "C" fn lively_frames(frames: u32) -> u32 {
    play(frames).unwrap()
}

struct NoThreads;

impl JobSystem for NoThreads {
    fn run(&self, _workers: usize, task: &(dyn Fn() + Sync)) {
        task();
    }
}

fn play(frames: u32) -> Result<u32, Error> {
    let (mut world, mut ids) = crowd()?;
    world.set_config(&WorldConfig::new().with_flags(WorldFlags::COMBINE_VIEWS))?;
    world.set_job_system(NoThreads, 2)?;
    world.set_layer_config(0, &LayerConfig::new().with_hidden_rate(2.0).with_max_updates(2000))?;
    world.set_bands(0, &[40.0, 80.0], 1.0)?;
    world.add_occluder(OrientedBox::aligned([100.0, 100.0, 20.0], [5.0, 5.0, 1.0]))?;
    world.add_zone(OrientedBox::aligned([100.0, 100.0, 0.0], [90.0; 3]), 0)?;
    let view =
        world.add_view(&ViewConfig::new().with_min_render_distance(70.0).with_max_render_distance(200.0))?;
    world.remove_objects(&ids.split_off(20_000)[..5000])?;

    let mut lively_frames = 0;
    for frame in 0..frames {
        let eye = [90.0 + frame as f32, 100.0, 50.0];
        world.set_camera_pose(view, &CameraPose::perspective(1.5, 1.0, 0.1, 500.0).with_position(eye))?;
        world.set_camera_2d(MAIN_VIEW, [5.0 * frame as f32, 0.0], [5.0 * frame as f32 + 50.0, 50.0])?;
        world.move_objects(&ids[..100], &[[frame as f32, 3.0, 0.0]; 100])?;
        world.shift_origin([0.25, 0.0, 0.0])?;
        world.step(FRAME)?;

        let mut updates = world.updates(0)?;
        while let Some(update) = updates.try_next()? {
            let world = updates.world_mut();
            let center = world.shape(update.id)?.bounding_sphere().center;
            world.set_box(update.id, OrientedBox::new(center, [0.5; 3], [0.0, frame as f32, 0.0, 1.0]))?;
        }
        drop(updates);

        let counts = [
            world.stats().handed_out as usize,
            world.events().len(),
            world.visible(view)?.len(),
            world.combined_visible()?.len(),
            world.query_sphere(Sphere::new(eye, 60.0), 1, &mut [])?,
            world.query_box([0.0; 3], eye, 1, &mut [])?,
            world.query_nearest(eye, f32::INFINITY, 1, &mut [Hit::default(); 4])?,
            world.query_ray_all(Ray::new([0.0, 10.0, 0.0], [1.0, 0.0, 0.0]), 1, &mut [])?,
            world.query_pairs(1, 1, 0.0, &mut [])?,
            world.debug_lines_of(view, LineFlags::all(), 100.0, &mut [])?,
        ];
        lively_frames += u32::from(!counts.contains(&0) && world.self_check().is_ok());
    }
    Ok(lively_frames)
}
