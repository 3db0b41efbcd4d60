//! The one list of what a recording can hold. Its writer and its reader are made from it, and the replay must match on it.

use super::field::Field;
use super::format::Timings;
use crate::api::{
    CameraPose, Id, LayerConfig, ObjectOptions, OccluderId, ViewConfig, ViewId, WorldConfig, ZoneId,
};
#[cfg(feature = "replay")]
use crate::base::archive::{Fault, Transfer};
#[cfg(feature = "replay")]
use crate::base::reader::Reader;
use crate::base::strided::Strided;
use crate::base::writer::Writer;
use crate::cull::Indices;
use crate::geometry::{OrientedBox, Shape, Sphere};

macro_rules! records {
    ($($(#[$comment:meta])* $tag:literal $name:ident { $($field:ident: $type:ty),* },)*) => {
        pub(crate) enum Record<'a> {
            $($(#[$comment])* $name { $($field: $type),* },)*
        }

        /// The first byte of each.
        pub(crate) enum Tag {
            $($name = $tag,)*
        }

        impl<'a> Record<'a> {
            pub fn write(&self, writer: &mut Writer) {
                writer.put(&(match self { $(Self::$name { .. } => Tag::$name,)* } as u8));
                match self {
                    $(Self::$name { $($field),* } => { $($field.write(writer);)* })*
                }
            }

            #[cfg(feature = "replay")]
            pub fn read(reader: &mut Reader<'a>) -> Transfer<Self> {
                match reader.get::<u8>()? {
                    $($tag => Ok(Self::$name { $($field: Field::read(reader)?),* }),)*
                    _ => Err(Fault::Damage("a record is of no known kind")),
                }
            }
        }
    };
}

// The numbers and the fields are those of stored files: add to them only with a new version of the format.
records! {
    1 Begin { edition: u32, library_version: [u32; 3], fuses: u8 },
    /// The rest of its chunk is the world.
    2 Snapshot {},
    3 Timings { timings: Timings },
    4 End { ending: u8 },

    /// `readings` are the clock's.
    5 Step { dt: f64, readings: Strided<'a, f64>, visible: u32, events: u32 },
    6 Pull { layers: u32, is_mask: u8, capacity: u32, readings: Strided<'a, f64>, updates: u32 },
    7 ReturnUpdates { layer: u32, count: u32 },
    8 ReportCost { layer: u32, seconds: f64 },
    9 SetConfig { config: WorldConfig },
    10 SetWorkers { workers: u32 },
    11 ShiftOrigin { offset: [f32; 3] },

    12 AddSphere { sphere: Sphere, options: ObjectOptions },
    13 AddBox { shape: OrientedBox, options: ObjectOptions },
    14 AddSpheres { spheres: Strided<'a, Sphere>, user_data: Option<Strided<'a, u64>>, options: ObjectOptions },
    15 AddBoxes { boxes: Strided<'a, OrientedBox>, user_data: Option<Strided<'a, u64>>, options: ObjectOptions },
    16 Move { id: Id, center: [f32; 3] },
    /// Packed centres take another path, which may file the objects in another order.
    17 MoveBatch { ids: Strided<'a, Id>, centers: Strided<'a, [f32; 3]>, are_packed: u8 },
    18 SetSphere { id: Id, sphere: Sphere },
    19 SetBox { id: Id, shape: OrientedBox },
    20 SetOptions { id: Id, options: ObjectOptions },
    21 Restart { id: Id, flags: u32 },
    22 Remove { id: Id },

    23 AddView { config: ViewConfig },
    24 RemoveView { view: ViewId },
    25 SetViewConfig { view: ViewId, config: ViewConfig },
    26 SetCamera { view: ViewId, view_matrix: [f32; 16], projection: [f32; 16], depth_range: u32 },
    27 SetCameraPose { view: ViewId, pose: CameraPose },
    28 SetCamera2d { view: ViewId, min: [f32; 2], max: [f32; 2], angle: f32 },
    29 SetFocus { view: ViewId, focus: [f32; 3] },
    30 ResetFocus { view: ViewId },
    31 SetClipPlanes { view: ViewId, planes: Strided<'a, [f32; 4]> },
    32 SetReceiver { light: ViewId, camera: ViewId, depths: [f32; 2] },
    33 ResetReceiver { light: ViewId },

    34 SetLayerConfig { layer: u32, config: LayerConfig },
    35 SetBands { layer: u32, edges: Strided<'a, f32>, hysteresis: f32 },
    36 SetSizeBands { layer: u32, sizes: Strided<'a, f32>, hysteresis: f32 },

    37 AddOccluder { shape: OrientedBox },
    38 AddMesh { vertices: Strided<'a, [f32; 3]>, indices: Indices<'a>, matrix: [f32; 16] },
    39 AddHeightfield { columns: u32, rows: u32, heights: Strided<'a, f32>, matrix: [f32; 16] },
    40 SetOccluderBox { occluder: OccluderId, shape: OrientedBox },
    41 SetOccluderTransform { occluder: OccluderId, matrix: [f32; 16] },
    42 RemoveOccluder { occluder: OccluderId },

    43 AddZone { shape: OrientedBox, user_data: u64 },
    44 SetZoneBox { zone: ZoneId, shape: OrientedBox },
    45 SetZoneSees { zone: ZoneId, seen: Strided<'a, ZoneId> },
    46 RemoveZone { zone: ZoneId },
}

/// What a batch of new objects can be made of.
pub(crate) trait BatchShape: Copy + Into<Shape> {
    fn record<'a>(
        shapes: Strided<'a, Self>,
        user_data: Option<Strided<'a, u64>>,
        options: ObjectOptions,
    ) -> Record<'a>;
}

impl BatchShape for Sphere {
    fn record<'a>(
        spheres: Strided<'a, Self>,
        user_data: Option<Strided<'a, u64>>,
        options: ObjectOptions,
    ) -> Record<'a> {
        Record::AddSpheres { spheres, user_data, options }
    }
}

impl BatchShape for OrientedBox {
    fn record<'a>(
        boxes: Strided<'a, Self>,
        user_data: Option<Strided<'a, u64>>,
        options: ObjectOptions,
    ) -> Record<'a> {
        Record::AddBoxes { boxes, user_data, options }
    }
}
