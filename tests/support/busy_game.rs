//! A game that makes every call that changes a world. It uses no function whose result depends on the platform.

use cullis::*;

use super::dice::Dice;
use super::rays::samples::{SQUARE, SQUARE_INDICES, moved};
use super::{POSE, sorted};

type Result<T = ()> = std::result::Result<T, Error>;

const HALF_SIZE: [f64; 3] = [120.0, 4.0, 120.0];
/// A lens of 90 degrees with no far plane.
const LENS: [f32; 16] = [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, -1.0, -1.0, 0.0, 0.0, -0.2, 0.0];

/// All that a step and its pulls gave.
#[derive(Debug, Default, PartialEq)]
pub struct Frame {
    pub visible: Vec<Vec<Id>>,
    pub events: Vec<Event>,
    pub zone_events: Vec<ZoneEvent>,
    pub updates: Vec<Update>,
}

impl Frame {
    pub fn after_step(world: &World, views: &[ViewId]) -> Self {
        Self {
            visible: views.iter().filter_map(|&view| world.visible(view).ok()).map(sorted).collect(),
            events: [world.events(), world.combined_events().unwrap_or_default()].concat(),
            zone_events: world.zone_events().to_vec(),
            updates: Vec::new(),
        }
    }
}

pub struct BusyGame {
    pub world: World,
    /// Also those that were removed.
    pub views: Vec<ViewId>,
    /// Whether the order of updates has a say in what the game does next.
    pub heeds_order: bool,
    dice: Dice,
    frames: u32,
    movers: Vec<Id>,
    places: Vec<[f32; 3]>,
    sparks: Vec<Id>,
    door: OccluderId,
    surfaces: [OccluderId; 2],
    rooms: [ZoneId; 2],
}

impl BusyGame {
    /// It has this many objects in each of three layers: still spheres, moving ones, and boxes that turn when updated.
    pub fn new(config: WorldConfig, objects: usize, update_budget: f32) -> Result<Self> {
        let (mut world, mut dice) =
            (World::new(&config.with_flags(WorldFlags::COMBINE_VIEWS))?, Dice::new(18));
        let layer = LayerConfig::new().with_update_budget(update_budget);
        world.set_layer_config(0, &layer.with_min_screen_size(0.004).with_history(0.5))?;
        world.set_layer_config(
            1,
            &layer.with_hidden_rate(4.0).with_flags(LayerFlags::CAP_RATE).with_best_rate(20.0),
        )?;
        world.set_layer_config(2, &layer.with_max_distance(90.0))?;
        world.set_bands(0, &[20.0, 60.0], 2.0)?;
        world.set_size_bands(2, &[0.1, 0.03], 0.1)?;
        add_spheres(&mut world, &mut dice, 0, objects)?;
        let (movers, places) = add_spheres(&mut world, &mut dice, 1, objects)?;
        add_boxes(&mut world, &mut dice, objects)?;

        let light = world.add_view(&ViewConfig::new().with_flags(ViewFlags::EVENTS))?;
        world.set_camera(light, &moved([0.0, 0.0, -150.0]), &LENS, 0)?;
        world.set_receiver(light, MAIN_VIEW, 0.0, 50.0)?;
        world.set_focus(light, [1.0, 2.0, 3.0])?;
        world.set_clip_planes(light, &[[1.0, 0.0, 0.0, 100.0]])?;
        let door = world.add_occluder(OrientedBox::aligned([0.0, 0.0, -20.0], [6.0, 9.0, 1.0]))?;
        let surfaces = add_surfaces(&mut world, &mut dice)?;
        let room = |x| OrientedBox::aligned([x, 0.0, 0.0], [25.0, 10.0, 60.0]);
        let rooms = [world.add_zone(room(0.0), 1)?, world.add_zone(room(50.0), 2)?];
        world.set_zone_sees(rooms[1], &rooms[..1])?;
        let (views, sparks) = (vec![MAIN_VIEW, light], Vec::new());
        Ok(Self {
            world,
            views,
            heeds_order: true,
            dice,
            frames: 0,
            movers,
            places,
            sparks,
            door,
            surfaces,
            rooms,
        })
    }

    /// `work` stands for that of one update.
    pub fn play_frame(&mut self, dt: f64, work: &dyn Fn()) -> Result<Frame> {
        self.frames += 1;
        self.edit_objects()?;
        self.edit_the_rest()?;
        let (world, turn) = (&mut self.world, self.dice.between(-0.3, 0.3) as f32);
        let position = [(self.frames % 40) as f32 * 2.0, 2.0, 10.0];
        world
            .set_camera_pose(MAIN_VIEW, &CameraPose { position, rotation: [0.0, turn, 0.0, 1.0], ..POSE })?;
        world.step(dt)?;

        let (mut frame, mut batch) = (Frame::after_step(world, &self.views), [Update::default(); 48]);
        while let (_, updates @ [_, ..]) = world.next_most_urgent(0b11, &mut batch)? {
            updates.iter().for_each(|_| work());
            frame.updates.extend(updates);
        }
        while let updates @ [_, ..] = world.next_updates(2, &mut batch)? {
            let returned =
                if self.heeds_order && self.frames.is_multiple_of(5) { updates.len() / 2 } else { 0 };
            frame.updates.extend(updates);
            for update in &updates[..updates.len() - returned] {
                work();
                let Shape::Box(shape) = world.shape(update.id)? else { continue };
                world.set_box(update.id, shape.with_rotation([0.0, self.frames as f32 / 8.0, 0.0, 1.0]))?;
            }
            if returned > 0 {
                world.return_updates(2, returned)?;
                world.report_cost(2, 1e-4)?;
                break;
            }
        }
        Ok(frame)
    }

    fn edit_objects(&mut self) -> Result {
        let Self { world, dice, movers, places, sparks, frames, .. } = self;
        places.iter_mut().for_each(|place| place[0] += dice.between(-0.2, 0.3) as f32);
        if *frames / 8 % 2 == 0 {
            world.move_objects(movers, places)?;
        } else {
            world.move_objects_to(
                movers,
                &places.iter().map(|&place| glam::Vec3A::from(place)).collect::<Vec<_>>(),
            )?;
        }
        let options = ObjectOptions::new().with_user_data(dice.bits()).with_cost(3.0);
        sparks.push(world.add_sphere(Sphere::new(dice.point([20.0; 3]), 1.0), &options)?);
        sparks.push(world.add_box(OrientedBox::aligned(dice.point([20.0; 3]), [1.0; 3]), &options)?);
        let spark = dice.pick(sparks);
        match *frames % 6 {
            0 => world.move_object(spark, dice.point([30.0; 3]))?,
            1 => world.set_sphere(spark, Sphere::new(dice.point([30.0; 3]), 2.0))?,
            2 => {
                world.set_object_options(spark, &options.with_layer(1).with_flags(ObjectFlags::EVERY_STEP))?
            }
            3 => world.restart_object(spark, RestartFlags::all())?,
            4 => world.set_transforms(
                &[spark],
                &[[0.0, 0.0, 0.0, 1.0, 2.0, 3.0]],
                &[moved(dice.point([30.0; 3]))],
            )?,
            _ => world.remove_objects(&sparks.drain(..sparks.len() * 2 / 3).collect::<Vec<_>>())?,
        }
        Ok(())
    }

    fn edit_the_rest(&mut self) -> Result {
        let Self { world, dice, views, frames, rooms, surfaces, .. } = self;
        let (light, newest, aside) = (views[1], views[views.len() - 1], dice.point([8.0, 0.0, 8.0]));
        match *frames % 12 {
            1 => {
                views.push(world.add_view(&ViewConfig::new().with_exit_delay(0.05))?);
                world.set_camera_2d_turned(views[views.len() - 1], [-20.0; 2], [20.0; 2], 0.5)?;
            }
            2 => world
                .set_occluder_box(self.door, OrientedBox::aligned([aside[0], 0.0, -20.0], [6.0, 9.0, 1.0]))?,
            3 => {
                world.shift_origin([0.1, 0.0, 0.0])?;
                world.set_camera(light, &moved([aside[0], 0.0, -150.0]), &LENS, 0)?;
            }
            4 => {
                world.set_view_config(newest, &ViewConfig::new().with_layers(0b101))?;
                world.set_focus(newest, aside)?;
                world.set_clip_planes(newest, &[[0.0, 0.0, 1.0, 30.0]])?;
            }
            5 => {
                world.remove_zone(rooms[1])?;
                rooms[1] = world.add_zone(OrientedBox::aligned([50.0, 0.0, 0.0], [25.0, 10.0, 60.0]), 3)?;
                world.set_zone_sees(rooms[1], &rooms[..1])?;
                world.set_zone_box(rooms[0], OrientedBox::aligned(aside, [25.0, 10.0, 60.0]))?;
            }
            6 => {
                surfaces.iter().try_for_each(|&surface| world.remove_occluder(surface))?;
                *surfaces = add_surfaces(world, dice)?;
                world.remove_occluder(self.door)?;
                self.door = world.add_occluder(OrientedBox::aligned([0.0, 0.0, -20.0], [6.0, 9.0, 1.0]))?;
            }
            7 => world.set_occluder_transform(surfaces[0], Some(&moved([aside[0] + 20.0, 0.0, -8.0])))?,
            8 => {
                world.reset_focus(newest)?;
                world.reset_receiver(light)?;
            }
            9 => {
                world.set_receiver(light, MAIN_VIEW, 0.0, 40.0 + aside[0])?;
                world.set_bands(0, &[20.0 + aside[0], 60.0], 2.0)?;
                world.set_size_bands(2, &[0.1, 0.02], 0.1)?;
            }
            10 => {
                world.set_config(&world.config().with_voxel_size(64.0 * (*frames / 12 % 2) as f32))?;
                world.set_layer_config(2, &world.layer_config(2)?.with_max_distance(90.0 + aside[0]))?;
            }
            11 => world.remove_view(newest)?,
            _ => {
                add_spheres(world, dice, 0, 3)?;
                add_boxes(world, dice, 2)?;
            }
        }
        Ok(())
    }
}

fn add_spheres(
    world: &mut World,
    dice: &mut Dice,
    layer: u32,
    count: usize,
) -> Result<(Vec<Id>, Vec<[f32; 3]>)> {
    let spheres: Vec<_> =
        (0..count).map(|_| Sphere::new(dice.point(HALF_SIZE), dice.between(0.2, 2.0) as f32)).collect();
    let (mut ids, user_data) = (vec![Id::default(); count], (0..count as u64).collect::<Vec<_>>());
    world.add_spheres(&spheres, Some(&user_data), &ObjectOptions::new().with_layer(layer), &mut ids)?;
    Ok((ids, spheres.iter().map(|sphere| sphere.center).collect()))
}

fn add_boxes(world: &mut World, dice: &mut Dice, count: usize) -> Result {
    let boxes: Vec<_> =
        (0..count).map(|_| OrientedBox::aligned(dice.point(HALF_SIZE), [1.0, 0.5, 2.0])).collect();
    world.add_boxes(&boxes, None, &ObjectOptions::new().with_layer(2), &mut vec![Id::default(); count])
}

/// A mesh of more than one part, and a terrain with a hole.
fn add_surfaces(world: &mut World, dice: &mut Dice) -> Result<[OccluderId; 2]> {
    let vertices: Vec<_> = SQUARE.into_iter().chain((0..20).map(|_| dice.point([5.0, 5.0, 1.0]))).collect();
    let tangle = (0..270).map(|_| dice.below(vertices.len()) as u16);
    let indices: Vec<_> = SQUARE_INDICES.into_iter().map(|index| index as u16).chain(tangle).collect();
    let mut heights: Vec<_> = (0..30).map(|_| dice.between(0.0, 1.0) as f32).collect();
    heights[7] = f32::NAN;
    let mut ground = moved([-60.0, -3.0, -80.0]);
    (ground[0], ground[10]) = (30.0, 20.0);
    Ok([
        world.add_occluder_mesh_u16(&vertices, &indices, Some(&moved([20.0, 0.0, -8.0])))?,
        world.add_occluder_heightfield(&heights, 6, 5, Some(&ground))?,
    ])
}
