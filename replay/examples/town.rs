//! Records a flight around a town, under real budgets, for trying the report and for measuring it.

use std::f32::consts::TAU;
use std::fs::File;
use std::hint::black_box;
use std::io::{BufWriter, Write};

use anyhow::Result;
use clap::{Command, arg, value_parser};
use cullis::{CameraPose, LayerConfig, MAIN_VIEW, ObjectOptions, OrientedBox, Sphere, World, WorldConfig};
use fastrand::Rng;
use glam::{Quat, Vec2, Vec3, Vec3Swizzles};

const DT: f32 = 1.0 / 60.0;
/// The town is 5 by 3 districts, each of 3 by 3 plots.
const DISTRICTS: [u32; 2] = [5, 3];
const PLOT: f32 = 70.0;
const DISTRICT: f32 = 3.0 * PLOT;
const TOWN: Vec2 = Vec2::new(DISTRICTS[0] as f32 * DISTRICT, DISTRICTS[1] as f32 * DISTRICT);

const PROPS: u32 = 0;
const WALKERS: u32 = 1;
const LITTER: u32 = 2;

fn cell_centers([columns, rows]: [u32; 2], side: f32) -> impl Iterator<Item = Vec2> {
    (0..columns * rows)
        .map(move |cell| (Vec2::new((cell % columns) as f32, (cell / columns) as f32) + 0.5) * side)
}

fn on_ground(place: Vec2) -> Vec3 {
    place.extend(1.0).xzy()
}

/// Returns the houses.
fn build(world: &mut World, rng: &mut Rng) -> Result<Vec<OrientedBox>> {
    let mut houses = Vec::new();
    for plot in cell_centers(DISTRICTS.map(|count| 3 * count), PLOT) {
        if rng.f32() < 0.4 {
            let half = Vec3::new(9.0 + 9.0 * rng.f32(), 25.0, 7.0 + 7.0 * rng.f32());
            let house =
                OrientedBox::at(on_ground(plot), half).with_rotation(Quat::from_rotation_y(rng.f32() - 0.5));
            world.add_occluder(house)?;
            houses.push(house);
        }
    }
    let mut zones = Vec::new();
    for center in cell_centers(DISTRICTS, DISTRICT) {
        let district = OrientedBox::at(on_ground(center), Vec3::splat(DISTRICT / 2.0));
        zones.push((center, world.add_zone(district, zones.len() as u64)?));
    }
    for &(center, zone) in &zones {
        let near = zones.iter().filter(|(other, _)| other.distance(center) < 2.5 * DISTRICT);
        world.set_zone_sees(zone, &near.map(|&(_, zone)| zone).collect::<Vec<_>>())?;
    }
    Ok(houses)
}

fn open_ground(houses: &[OrientedBox], rng: &mut Rng) -> Vec3 {
    loop {
        let place = on_ground(Vec2::new(rng.f32(), rng.f32()) * TOWN);
        let covers = |house: &OrientedBox| {
            let local = Quat::from_array(house.rotation).inverse() * (place - Vec3::from(house.center));
            local.abs().cmple(house.half_extents.into()).all()
        };
        if !houses.iter().any(covers) {
            return place;
        }
    }
}

/// Up and down the main street, looking about.
fn camera(seconds: f32) -> CameraPose {
    let along = 0.5 - 0.4 * (TAU * seconds / 200.0).cos();
    let heading = -TAU / 4.0 + 0.6 * (0.5 * seconds).sin() + TAU / 2.0 * (seconds / 100.0).floor();
    CameraPose::perspective(0.75, 16.0 / 9.0, 0.1, 800.0)
        .with_position(Vec3::new(along * TOWN.x, 4.0, 4.0 * PLOT + 3.0))
        .with_rotation(Quat::from_rotation_y(heading))
}

fn main() -> Result<()> {
    let number =
        |argument: clap::Arg, default| argument.value_parser(value_parser!(usize)).default_value(default);
    let arguments = Command::new("town")
        .arg(arg!(<FILE> "Where to write the recording"))
        .arg(number(arg!(--steps <COUNT> "At 60 a second"), "600"))
        .arg(number(arg!(--objects <COUNT> "In all"), "50000"))
        .arg(number(arg!(--moving <COUNT> "Of those, how many move in every step"), "500"))
        .get_matches();
    let [steps, objects, moving] =
        ["steps", "objects", "moving"].map(|name| arguments.get_one::<usize>(name));
    let [&steps, &objects, &moving] = [steps, objects, moving].map(|count| count.expect("it has a default"));
    let mut file =
        BufWriter::new(File::create(arguments.get_one::<String>("FILE").expect("it is required"))?);

    let (mut world, mut rng) = (World::new(&WorldConfig::new())?, Rng::with_seed(7));
    let houses = build(&mut world, &mut rng)?;
    world.set_layer_config(PROPS, &LayerConfig::new().with_worst_rate(10.0).with_max_updates(1200))?;
    world.set_layer_config(WALKERS, &LayerConfig::new().with_hidden_rate(2.0))?;
    world.set_layer_config(LITTER, &LayerConfig::new().with_max_distance(160.0))?;
    let (mut walkers, mut homes) = (Vec::new(), Vec::new());
    for number in 0..objects {
        let still_layer = if rng.f32() < 0.15 { LITTER } else { PROPS };
        let (layer, place) =
            (if number < moving { WALKERS } else { still_layer }, open_ground(&houses, &mut rng));
        let options = ObjectOptions::new().with_layer(layer).with_user_data(number as u64);
        let id = world.add_sphere(Sphere::at(place, if layer == LITTER { 0.4 } else { 0.9 }), &options)?;
        if layer == WALKERS {
            walkers.push(id);
            homes.push((place, TAU * rng.f32()));
        }
    }

    let (mut places, mut buffer) = (Vec::new(), vec![0; 1 << 20]);
    world.start_recording(u64::MAX)?;
    for step in 0..=steps {
        let seconds = step as f32 * DT;
        let stroll = |&(home, phase): &(Vec3, f32)| {
            home + Quat::from_rotation_y(phase + seconds / 4.0) * Vec3::X * 6.0
        };
        if step < steps {
            places.clear();
            places.extend(homes.iter().map(stroll));
            world.move_objects_to(&walkers, &places)?;
            world.set_camera_pose(MAIN_VIEW, &camera(seconds))?;
            world.step(DT.into())?;
            for layer in [PROPS, WALKERS] {
                for update in world.updates(layer)? {
                    // Stands for an animation.
                    black_box((0..6).fold(update.dt, |angle, _| angle.sin()));
                }
            }
        } else {
            world.stop_recording();
        }
        while let bytes @ [_, ..] = world.take_recording(&mut buffer) {
            file.write_all(bytes)?;
        }
    }
    Ok(file.flush()?)
}
