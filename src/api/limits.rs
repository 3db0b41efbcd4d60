//! How large a world may be.

/// The most objects in a world.
pub const MAX_OBJECTS: u32 = 4_190_000;
/// The largest size of a coordinate, radius or half extent.
pub const MAX_COORDINATE: f32 = 1e12;
/// The number of layers.
pub const MAX_LAYERS: u32 = 32;
/// The most views in a world, the main view among them.
pub const MAX_VIEWS: u32 = 48;
/// The most clip planes of a view.
pub const MAX_CLIP_PLANES: u32 = 8;
/// The most planes of a query.
pub const MAX_QUERY_PLANES: u32 = 32;
/// The most occluders in a world.
pub const MAX_OCCLUDERS: u32 = 65536;
/// The most occluders that cast a shadow in one view at once.
pub const MAX_VIEW_OCCLUDERS: u32 = 32;
/// The most vertices of a mesh.
pub const MAX_MESH_VERTICES: u32 = 12_000_000;
/// The most triangles of a mesh.
pub const MAX_MESH_TRIANGLES: u32 = 4_000_000;
/// The most columns of a heightfield, and the most rows.
pub const MAX_HEIGHTFIELD_SIDE: u32 = 16385;
/// The most zones in a world.
pub const MAX_ZONES: u32 = 16384;
/// The most band edges of a layer, which then has one band more.
pub const MAX_BAND_EDGES: u32 = 15;
/// The most workers of a job system.
pub const MAX_WORKERS: u32 = 64;

// A literal, since the C header is made from it.
const _: () = assert!(MAX_WORKERS as usize == crate::base::jobs::MOST_WORKERS);
