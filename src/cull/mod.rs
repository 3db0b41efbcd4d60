//! Finds the objects that a view's cull tests keep. What has changed since the last step is for `visibility`.

// The blank lines keep rustfmt from sorting these, since each builds on those before it.
mod far_plane;
mod transposed;

mod camera;

mod focus;

mod gauge;
mod pace;
mod plane_columns;

mod receiver;
mod scenery;
mod size_cutoff;

mod depth;

mod surfaces;

mod occlusion;

pub(crate) mod cull_tests;

mod kernels;

mod verdicts;
mod zones;

mod view_occlusion;

mod stages;

mod leaf;

mod coherence;
mod crossed;

mod sweep;

mod bucket;

mod traversal;

mod culler;

mod search;

pub(crate) use self::bucket::{Bucket, Task};
pub(crate) use self::camera::Camera;
pub(crate) use self::culler::{Culler, Request, Surroundings};
pub(crate) use self::focus::{Focus, squared_distance};
pub(crate) use self::gauge::Gauge;
pub(crate) use self::leaf::list_lanes;
pub(crate) use self::occlusion::{Fusing, Occluder, Occluders, PlacedSurface};
pub(crate) use self::receiver::Receiver;
pub(crate) use self::search::Search;
pub(crate) use self::size_cutoff::LeastSizes;
pub(crate) use self::stages::Stages;
pub(crate) use self::surfaces::{Heightfield, Indices, Mesh, Placement, Surface};
pub(crate) use self::traversal::Visit;
pub(crate) use self::zones::{ViewZones, Zone, Zones};
