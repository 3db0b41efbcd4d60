//! Flies a camera through 50,000 blocks, and spins only those that Cullis hands out.
//! With `--record FILE` it also records itself, for `cullis-replay`.

mod common;

use std::fs::File;
use std::hint::black_box;
use std::io::Write;
use std::path::{Path, PathBuf};

use common::{Picture, Stopwatch, row};
use cullis::{
    CameraPose, LayerConfig, LineFlags, MAIN_VIEW, ObjectOptions, Sphere, UpdateFlags, World, WorldConfig,
};
use glam::{Mat4, Quat, Vec2, Vec3, Vec3Swizzles};

const BLOCKS: usize = 50_000;
const FRAMES: u32 = 600;
const DT: f64 = 1.0 / 60.0;
const FAR: f32 = 900.0;
/// The most of a recording that may wait in memory. It is saved in every frame, and the first is the largest.
const MAX_WAITING_BYTES: u64 = 64 << 20;

/// The least refresh rate of each class, its name and its colour.
const RATES: [(f32, &str, u32); 5] = [
    (45.0, "45-60 Hz", 0xfff3b0ff),
    (25.0, "25-45 Hz", 0xffa630ff),
    (17.0, "17-25 Hz", 0xf2545bff),
    (13.0, "13-17 Hz", 0xb04fd6ff),
    (0.0, "under 13 Hz", 0x3f72e8ff),
];
const UNSEEN: u32 = 0x2b3442ff;

#[derive(Clone)]
struct Block {
    position: Vec3,
    size: f32,
    spin: Vec3,
    rotation: Quat,
    transform: Mat4,
    /// A running mean of the seconds between its updates.
    period: f32,
}

impl Block {
    fn update(&mut self, dt: f32) {
        self.rotation = (Quat::from_scaled_axis(self.spin * dt) * self.rotation).normalize();
        self.transform =
            Mat4::from_scale_rotation_translation(Vec3::splat(self.size), self.rotation, self.position);
    }

    fn rate_class(&self) -> usize {
        RATES.iter().position(|&(least, ..)| 1.0 / self.period >= least).unwrap_or(RATES.len() - 1)
    }
}

fn scatter_blocks() -> Vec<Block> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut random = || Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0;
    let block = |_| Block {
        position: random() * Vec3::new(1200.0, 30.0, 800.0),
        size: 3.0 + random().x,
        spin: random() * 3.0,
        rotation: Quat::IDENTITY,
        transform: Mat4::IDENTITY,
        period: 1.0 / 15.0,
    };
    (0..BLOCKS).map(block).collect()
}

fn camera(frame: u32) -> CameraPose {
    let seconds = frame as f32 * DT as f32;
    CameraPose::perspective(0.6, 16.0 / 9.0, 0.1, FAR)
        .with_position(Vec3::new(-700.0 + 25.0 * seconds, 0.0, 20.0 * seconds.sin()))
        .with_rotation(Quat::from_rotation_y(-1.17 - 0.04 * seconds))
}

/// The file that `--record` names.
fn read_arguments() -> Option<PathBuf> {
    match &std::env::args_os().skip(1).collect::<Vec<_>>()[..] {
        [] => None,
        [option, path] if option == "--record" => Some(path.into()),
        _ => {
            eprintln!("usage: spinning_blocks [--record FILE]");
            std::process::exit(2)
        }
    }
}

fn save_recording(world: &mut World, file: &mut File) -> std::io::Result<()> {
    let mut buffer = [0; 1 << 14];
    while let bytes @ [_, ..] = world.take_recording(&mut buffer) {
        file.write_all(bytes)?;
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = read_arguments();
    let create =
        |path| File::create(path).map_err(|error| format!("cannot create {}: {error}", Path::display(path)));
    let mut recording = path.as_deref().map(create).transpose()?;

    let mut blocks = scatter_blocks();
    let mut world = World::new(&WorldConfig::new())?;
    for (index, block) in blocks.iter().enumerate() {
        // A sphere around the block holds it however it turns, so a spin is no edit.
        let sphere = Sphere::at(block.position, block.size * 0.866);
        world.add_sphere(sphere, &ObjectOptions::new().with_user_data(index as u64))?;
    }
    world.set_layer_config(0, &LayerConfig::new().with_worst_rate(10.0).with_max_updates(2400))?;
    if recording.is_some() {
        world.start_recording(MAX_WAITING_BYTES)?;
    }

    let mut throttled = Stopwatch::default();
    let (mut visible, mut updated, mut proven, mut tested) = (0, 0, 0, 0);
    for frame in 0..FRAMES {
        throttled.time(|| {
            world.set_camera_pose(MAIN_VIEW, &camera(frame))?;
            world.step(DT)?;
            for update in world.updates(0)? {
                let block = &mut blocks[update.user_data as usize];
                block.update(update.dt as f32);
                if !update.flags().contains(UpdateFlags::ENTERED) {
                    block.period += 0.2 * (update.dt as f32 - block.period);
                }
            }
            Ok::<_, cullis::Error>(())
        })?;
        let stats = world.stats();
        (visible, updated) = (visible + stats.visible, updated + stats.handed_out);
        (proven, tested) = (proven + stats.regions_proven, tested + stats.regions_tested);
        if let Some(file) = &mut recording {
            save_recording(&mut world, file)?;
        }
    }
    if let Some(file) = &mut recording {
        world.stop_recording();
        save_recording(&mut world, file)?;
    }

    let (mut everything, mut copies) = (Stopwatch::default(), blocks.clone());
    for _ in 0..FRAMES / 4 {
        everything.time(|| black_box(&mut copies).iter_mut().for_each(|block| block.update(DT as f32)));
    }

    println!("{BLOCKS} spinning blocks, {FRAMES} frames");
    everything.print("A frame that updates every block");
    throttled.print("A frame with Cullis, updates included");
    row("Visible blocks a frame", visible / FRAMES);
    row("Updates a frame", updated / FRAMES);
    row("Region verdicts settled by a proof", format_args!("{}%", 100 * proven / (proven + tested)));
    show_rates(&world, &blocks)?;
    if let Some(path) = path {
        println!("Wrote {}, for cullis-replay", path.display());
    }
    Ok(())
}

fn show_rates(world: &World, blocks: &[Block]) -> Result<(), Box<dyn std::error::Error>> {
    let mut picture = Picture::new(Vec2::new(-850.0, -560.0), Vec2::new(850.0, 540.0));
    blocks.iter().for_each(|block| picture.dot(block.position.xz(), 0.7 * block.size, UNSEEN));
    let mut counts = [0; RATES.len()];
    for &id in world.visible(MAIN_VIEW)? {
        let block = &blocks[world.object_options(id)?.user_data as usize];
        picture.dot(block.position.xz(), 1.1 * block.size, RATES[block.rate_class()].2);
        counts[block.rate_class()] += 1;
    }
    picture.outline(world, LineFlags::FRUSTUM, FAR, 1, 1.0)?;
    for ((_, name, _), count) in RATES.iter().zip(counts) {
        row(&format!("Blocks at {name} in the last frame"), count);
    }
    let legend: Vec<_> =
        RATES.iter().map(|&(_, name, color)| (name, color)).chain([("not updated", UNSEEN)]).collect();
    Ok(picture.save("spinning_blocks", "Spinning blocks from above, coloured by refresh rate", &legend)?)
}
