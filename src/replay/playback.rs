//! Makes a recording's calls on a world.

use std::collections::VecDeque;
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};
use std::vec::Vec;

use super::unreadable::Flaw;
use crate::api::{LayerConfig, RestartFlags, Update, WorldConfig, check};
use crate::base::archive::Fault;
use crate::base::jobs::Runner;
use crate::base::reader::Reader;
use crate::base::simd::Vectors;
use crate::base::strided::Strided;
use crate::recording::{Record, digest};
use crate::world::World;

/// The kinds of results that a recording has digests of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Results {
    Visible,
    Events,
    Updates,
}

impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Visible => "visible sets",
            Self::Events => "events",
            Self::Updates => "updates",
        })
    }
}

/// The game's readings of its clock in the call under way. A replay that asks for more finds that time stands still.
#[derive(Default)]
struct Tape {
    readings: VecDeque<f64>,
    latest: f64,
}

pub(super) struct Playback {
    pub world: World,
    tape: Arc<Mutex<Tape>>,
    /// Whether the world is as its snapshot left it, in the middle of a step.
    is_in_first_step: bool,
    room: Vec<Update>,
    /// How much of it the latest pull filled, and from which layer.
    pulled: usize,
    pub layer: u32,
}

impl Playback {
    pub fn new(fuses: bool) -> Result<Self, Flaw> {
        let (mut world, tape) = (World::new(&WorldConfig::new())?, Arc::<Mutex<Tape>>::default());
        if !fuses {
            world.index.vectors = Vectors::BASELINE;
        }
        let played = tape.clone();
        world.set_clock(move || {
            let tape = &mut *played.lock().unwrap_or_else(PoisonError::into_inner);
            tape.latest = tape.readings.pop_front().unwrap_or(tape.latest);
            tape.latest
        });
        Ok(Self { world, tape, is_in_first_step: true, room: Vec::new(), pulled: 0, layer: 0 })
    }

    pub fn load(&mut self, snapshot: &mut Reader) -> Result<(), Flaw> {
        self.world.transfer(snapshot)?;
        if snapshot.0.is_empty() {
            Ok(())
        } else {
            Err(Fault::Damage("bytes follow the world in its chunk").into())
        }
    }

    pub fn updates(&self) -> &[Update] {
        &self.room[..self.pulled]
    }

    fn wind(&self, readings: Strided<f64>) {
        self.tape.lock().unwrap_or_else(PoisonError::into_inner).readings = readings.iter().collect();
    }

    fn step(&mut self, dt: f64, [visible, events]: [u32; 2]) -> Result<Option<Results>, Flaw> {
        if core::mem::take(&mut self.is_in_first_step) {
            check::duration("dt", dt)?;
            self.world.advance(dt).map_err(Fault::from)?;
        } else {
            self.world.step(dt)?;
        }
        let ours = self.world.digests();
        Ok((ours[0] != visible)
            .then_some(Results::Visible)
            .or((ours[1] != events).then_some(Results::Events)))
    }

    fn pull(
        &mut self,
        layers: u32,
        is_mask: bool,
        capacity: u32,
        recorded: u32,
    ) -> Result<Option<Results>, Flaw> {
        // More room than this changes nothing, and a file could ask for any amount.
        let capacity = (capacity as usize).min(2 * self.world.index.slots.end() + 1024);
        self.room.resize(capacity.max(self.room.len()), Update::default());
        let room = &mut self.room[..capacity];
        let (layer, updates) = match is_mask {
            true => self.world.next_most_urgent(layers, room)?,
            false => (layers, self.world.next_updates(layers, room)?),
        };
        (self.layer, self.pulled) = (layer, updates.len());
        Ok((digest::of_updates(layer as usize, updates) != recorded).then_some(Results::Updates))
    }

    /// Returns the results that are not as the game got them, if any.
    pub fn apply(&mut self, record: &Record) -> Result<Option<Results>, Flaw> {
        let world = &mut self.world;
        match *record {
            Record::Begin { .. } | Record::Snapshot {} | Record::Timings { .. } | Record::End { .. } => {}
            Record::Step { dt, readings, visible, events } => {
                self.wind(readings);
                return self.step(dt, [visible, events]);
            }
            Record::Pull { layers, is_mask, capacity, readings, updates } => {
                self.wind(readings);
                return self.pull(layers, is_mask != 0, capacity, updates);
            }
            Record::ReturnUpdates { layer, count } => {
                check::layer("layer", layer)?;
                // It can only be refused if the pull before gave fewer.
                return Ok(world.return_updates(layer, count as usize).err().map(|_| Results::Updates));
            }
            Record::ReportCost { layer, seconds } => world.report_cost(layer, seconds)?,
            // No result depends on room set aside or on history, and they could take any amount of memory.
            Record::SetConfig { config } => world.set_config(&WorldConfig { capacity: 0, ..config })?,
            Record::SetLayerConfig { layer, config } => {
                world.set_layer_config(layer, &LayerConfig { history: 0.0, ..config })?
            }
            // The number of workers sets when the clock is read. Which threads do their work changes nothing.
            Record::SetWorkers { workers } => world.set_runner(Runner::None, workers)?,
            Record::ShiftOrigin { offset } => world.shift_origin(offset)?,

            Record::AddSphere { sphere, options } => _ = world.add_sphere(sphere, &options)?,
            Record::AddBox { shape, options } => _ = world.add_box(shape, &options)?,
            Record::AddSpheres { spheres, user_data, options } => {
                world.add_batch(spheres, user_data, &options, &mut |_, _| {})?
            }
            Record::AddBoxes { boxes, user_data, options } => {
                world.add_batch(boxes, user_data, &options, &mut |_, _| {})?
            }
            Record::Move { id, center } => world.move_object(id, center)?,
            Record::MoveBatch { ids, centers, are_packed: 0 } => {
                let spread: Vec<_> = centers.iter().map(glam::Vec3A::from).collect();
                world.move_objects_to(&ids.iter().collect::<Vec<_>>(), &spread)?;
            }
            Record::MoveBatch { ids, centers, .. } => {
                world.move_objects(&ids.iter().collect::<Vec<_>>(), &centers.iter().collect::<Vec<_>>())?;
            }
            Record::SetSphere { id, sphere } => world.set_sphere(id, sphere)?,
            Record::SetBox { id, shape } => world.set_box(id, shape)?,
            Record::SetOptions { id, options } => world.set_object_options(id, &options)?,
            Record::Restart { id, flags } => {
                world.restart_object(id, RestartFlags::from_bits_retain(flags))?
            }
            Record::Remove { id } => world.remove_object(id)?,

            Record::AddView { config } => _ = world.add_view(&config)?,
            Record::RemoveView { view } => world.remove_view(view)?,
            Record::SetViewConfig { view, config } => world.set_view_config(view, &config)?,
            Record::SetCamera { view, view_matrix, projection, depth_range } => {
                world.set_camera(view, &view_matrix, &projection, depth_range)?;
            }
            Record::SetCameraPose { view, pose } => world.set_camera_pose(view, &pose)?,
            Record::SetCamera2d { view, min, max, angle } => {
                world.set_camera_2d_turned(view, min, max, angle)?
            }
            Record::SetFocus { view, focus } => world.set_focus(view, focus)?,
            Record::ResetFocus { view } => world.reset_focus(view)?,
            Record::SetClipPlanes { view, planes } => world.set_clip_planes_strided(view, planes)?,
            Record::SetReceiver { light, camera, depths: [near, far] } => {
                world.set_receiver(light, camera, near, far)?
            }
            Record::ResetReceiver { light } => world.reset_receiver(light)?,

            Record::SetBands { layer, edges, hysteresis } => {
                world.set_bands_strided(layer, edges, hysteresis)?
            }
            Record::SetSizeBands { layer, sizes, hysteresis } => {
                world.set_size_bands_strided(layer, sizes, hysteresis)?
            }

            Record::AddOccluder { shape } => _ = world.add_occluder(shape)?,
            Record::AddMesh { vertices, indices, matrix } => {
                _ = world.add_mesh(vertices, indices, Some(&matrix))?
            }
            Record::AddHeightfield { columns, rows, heights, matrix } => {
                world.add_occluder_heightfield(
                    &heights.iter().collect::<Vec<_>>(),
                    columns,
                    rows,
                    Some(&matrix),
                )?;
            }
            Record::SetOccluderBox { occluder, shape } => world.set_occluder_box(occluder, shape)?,
            Record::SetOccluderTransform { occluder, matrix } => {
                world.set_occluder_transform(occluder, Some(&matrix))?
            }
            Record::RemoveOccluder { occluder } => world.remove_occluder(occluder)?,

            Record::AddZone { shape, user_data } => _ = world.add_zone(shape, user_data)?,
            Record::SetZoneBox { zone, shape } => world.set_zone_box(zone, shape)?,
            Record::SetZoneSees { zone, seen } => world.set_zone_sees_strided(zone, seen)?,
            Record::RemoveZone { zone } => world.remove_zone(zone)?,
        }
        Ok(None)
    }
}
