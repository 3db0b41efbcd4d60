//! Walks a camera through a hilly city of walled districts, and shows what each way of hiding saved.

mod common;

use common::{Picture, Stopwatch, row};
use cullis::*;
use glam::{Mat4, Quat, Vec2, Vec3, Vec3Swizzles};

const FRAMES: usize = 600;
const FAR: f32 = 480.0;

/// The city is 4 by 3 districts of 3 by 3 blocks, with streets along the blocks' edges.
const DISTRICTS: [usize; 2] = [4, 3];
const BLOCK: f32 = 60.0;
const DISTRICT: f32 = 3.0 * BLOCK;
const CITY: Vec2 = Vec2::new(DISTRICTS[0] as f32 * DISTRICT, DISTRICTS[1] as f32 * DISTRICT);

/// The centre, radius and height of each.
const HILLS: [(Vec2, f32, f32); 3] = [
    (Vec2::new(320.0, 215.0), 45.0, 12.0),
    (Vec2::new(470.0, 300.0), 110.0, 45.0),
    (Vec2::new(150.0, 430.0), 90.0, 30.0),
];
const TERRAIN_CELL: f32 = 4.0;

const PROPS: u32 = 0;
const LITTER: u32 = 1;

/// What becomes of an object, in the order in which the reasons apply.
const FATES: [(&str, u32); 6] = [
    ("outside the frustum", 0x394252ff),
    ("too far for its layer", 0x3f72e8ff),
    ("behind one box", 0xc2453fff),
    ("behind fused occluders", 0xf0a030ff),
    ("in a hidden zone", 0xb083f5ff),
    ("visible", 0x6cf08aff),
];

fn fate(world: &World, id: Id) -> Result<usize, Error> {
    Ok(match world.why_hidden(MAIN_VIEW, id)? {
        None => 5,
        Some(Hidden::Zone(_)) => 4,
        Some(Hidden::FusedOccluders) => 3,
        Some(Hidden::Occluder(_)) => 2,
        Some(Hidden::Distance) => 1,
        Some(_) => 0,
    })
}

/// The point that is `height` above the ground.
fn above(place: Vec2, height: f32) -> Vec3 {
    let rise = |(center, radius, top): (Vec2, f32, f32)| {
        top * (1.0 - place.distance_squared(center) / radius.powi(2)).max(0.0).powi(2)
    };
    place.extend(height + HILLS.map(rise).iter().sum::<f32>()).xzy()
}

fn standing(center: Vec2, half: Vec2, height: f32) -> OrientedBox {
    // It reaches below the ground, so that nothing shows beneath it.
    OrientedBox::at(above(center, 0.0), half.extend(height).xzy())
}

fn grid(columns: usize, rows: usize) -> impl Iterator<Item = Vec2> + Clone {
    (0..columns * rows).map(move |cell| Vec2::new((cell % columns) as f32, (cell / columns) as f32))
}

fn build_city() -> Result<World, Error> {
    // A step that runs out of time hides less, which would make the picture depend on the machine.
    let config = WorldConfig::new().with_search_budget(f32::INFINITY);
    let (mut world, mut rng) = (World::new(&config)?, fastrand::Rng::with_seed(4));
    let mut solids = Vec::new();
    for block in grid(3 * DISTRICTS[0], 3 * DISTRICTS[1]) {
        // The other blocks are parks.
        if rng.f32() < 0.55 {
            solids.push(standing((block + 0.5) * BLOCK, Vec2::new(rng.f32(), rng.f32()) * 8.0 + 10.0, 30.0));
        }
    }
    let districts = grid(DISTRICTS[0], DISTRICTS[1]);
    for district in districts.clone().filter(|district| district.x > 0.0) {
        // A wall on the district's west side. The gates are staggered, so no street runs through two.
        let thirds = if district.x % 2.0 == 1.0 { [0.5, 2.5] } else { [1.5, 2.5] };
        for center in thirds.map(|third| district * DISTRICT + Vec2::Y * third * BLOCK) {
            solids.push(standing(center, Vec2::new(1.5, BLOCK / 2.0), 12.0));
        }
    }
    solids.iter().try_for_each(|&solid| world.add_occluder(solid).map(drop))?;

    let [columns, rows] = (CITY / TERRAIN_CELL + 1.0).to_array().map(|side| side as usize);
    let heights: Vec<_> = grid(columns, rows).map(|sample| above(sample * TERRAIN_CELL, 0.0).y).collect();
    let cell_to_world = Mat4::from_scale(Vec3::new(TERRAIN_CELL, 1.0, TERRAIN_CELL)).to_cols_array();
    world.add_occluder_heightfield(&heights, columns as u32, rows as u32, Some(&cell_to_world))?;

    let mut zones = Vec::new();
    for district in districts {
        let shape = standing((district + 0.5) * DISTRICT, Vec2::splat(DISTRICT / 2.0), 50.0);
        zones.push((district, world.add_zone(shape, 0)?));
    }
    for &(district, zone) in &zones {
        let neighbours = zones.iter().filter(|(other, _)| (*other - district).abs().max_element() <= 1.0);
        world.set_zone_sees(zone, &neighbours.map(|&(_, zone)| zone).collect::<Vec<_>>())?;
    }

    while world.count_objects(u32::MAX) < 24_000 {
        let place = Vec2::new(rng.f32(), rng.f32()) * CITY;
        let holds = |solid: &OrientedBox| {
            (place - Vec3::from(solid.center).xz()).abs().cmple(Vec3::from(solid.half_extents).xz()).all()
        };
        if !solids.iter().any(holds) {
            let (layer, radius) = if rng.f32() < 0.3 { (LITTER, 0.3) } else { (PROPS, 1.0) };
            let sphere = Sphere::at(above(place, radius), radius);
            world.add_sphere(sphere, &ObjectOptions::new().with_layer(layer))?;
        }
    }

    world.set_layer_config(LITTER, &LayerConfig::new().with_max_distance(110.0))?;
    world.set_view_config(
        MAIN_VIEW,
        &ViewConfig::new().with_flags(ViewFlags::default() | ViewFlags::FUSE_OCCLUDERS),
    )?;
    Ok(world)
}

/// Eastwards along a street, looking from side to side.
fn camera(frame: usize) -> CameraPose {
    let seconds = frame as f32 / 60.0;
    CameraPose::perspective(0.7, 16.0 / 9.0, 0.1, FAR)
        .with_position(above(Vec2::new(125.0 + 10.0 * seconds, 4.0 * BLOCK + 4.0), 1.8))
        .with_rotation(Quat::from_rotation_y(-1.6 + 0.3 * (0.65 * seconds).sin()))
}

/// Grey, and lighter if it is nearer. Where nothing hides, it is the sky's blue.
fn shade(depth: f32) -> u32 {
    match depth {
        f32::INFINITY => 0x14294dff,
        _ => 0x01010100 * (40.0 + 215.0 * 80.0 / (80.0 + depth)) as u32 + 0xff,
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = build_city()?;
    let (mut stepping, mut fates) = (Stopwatch::default(), [0; FATES.len()]);
    for frame in 0..FRAMES {
        world.set_camera_pose(MAIN_VIEW, &camera(frame))?;
        stepping.time(|| world.step(1.0 / 60.0))?;
        if frame % 20 == 0 {
            world.list_objects(u32::MAX).try_for_each(|id| fate(&world, id).map(|fate| fates[fate] += 1))?;
        }
    }
    println!("{} objects in a city, {FRAMES} frames", world.count_objects(u32::MAX));
    stepping.print("A step");
    for ((name, _), count) in FATES.iter().zip(fates) {
        row(&format!("Objects {name}, on average"), count / (FRAMES / 20));
    }

    let mut picture = Picture::new(Vec2::splat(-10.0), CITY + 10.0);
    for (center, radius, _) in HILLS {
        [1.0, 0.75, 0.5, 0.25].iter().for_each(|share| picture.dot(center, share * radius, 0xd8c8a018));
    }
    for id in world.list_objects(u32::MAX) {
        let center = Vec3::from(world.shape(id)?.bounding_sphere().center);
        picture.dot(center.xz(), 0.95, FATES[fate(&world, id)?].1);
    }
    for (kinds, width) in [
        (LineFlags::VOXELS, 0.2),
        (LineFlags::SHADOWS, 0.4),
        (LineFlags::ZONES, 1.0),
        (LineFlags::OCCLUDERS, 1.6),
        (LineFlags::FRUSTUM, 1.2),
    ] {
        picture.outline(&world, kinds, FAR, 1, width)?;
    }
    let depths: Vec<_> = world.depth_buffer(MAIN_VIEW)?.map(shade).collect();
    picture.image_beside("The view's depth buffer: nearer is lighter", &depths, DEPTH_BUFFER_WIDTH as usize);
    let title =
        "A hilly city from above, with the view's debug lines: voxels, shadows, zones, occluders and frustum";
    Ok(picture.save("city", title, &FATES)?)
}
