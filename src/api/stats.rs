//! What the latest step did. Queues are scored at a layer's first pull, so read stats after the updates.

/// The latest step of a whole world. Counts are sums over its views and layers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Stats {
    /// The size of this struct as the caller knows it, in bytes.
    pub(crate) struct_size: u32,
    /// Objects in the world, disabled ones too.
    pub objects: u32,
    /// Bytes of memory that the world holds.
    pub bytes_held: u64,
    /// Seconds of game time since the world was made.
    pub time: f64,
    /// Occupied voxels.
    pub voxels: u32,
    /// The edge of a typical voxel.
    pub voxel_size: f32,
    /// Visible objects, once for each view that sees them.
    pub visible: u32,
    /// Voxels and buckets whose bounds were tested.
    pub regions_tested: u32,
    /// Voxels and buckets whose verdict a proof settled.
    pub regions_proven: u32,
    /// Voxels counted as visible because `search_budget` had ended.
    pub regions_fallback: u32,
    /// Updates handed out.
    pub handed_out: u32,
    /// Queued objects that were overdue before any was handed out.
    pub overdue: u32,
    /// The mean of the seconds that queued objects had waited in view.
    pub mean_wait: f32,
    /// The longest of those waits.
    pub longest_wait: f32,
    /// Seconds spent on upkeep of the index and on the search.
    pub search_time: f32,
    /// Seconds spent on visible lists, events and bands.
    pub report_time: f32,
    /// Seconds spent scoring and ordering queues.
    pub ingest_time: f32,
    /// Seconds the host spent on updates, in layers with a finite budget or a reported cost.
    pub update_time: f32,
}

/// The latest step of one view.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct ViewStats {
    /// The size of this struct as the caller knows it, in bytes.
    pub(crate) struct_size: u32,
    /// Visible objects.
    pub visible: u32,
    /// The sum of their costs.
    pub visible_cost: f64,
    /// Voxels and buckets whose bounds were tested.
    pub regions_tested: u32,
    /// Voxels and buckets whose verdict a proof settled.
    pub regions_proven: u32,
    /// Voxels counted as visible because `search_budget` had ended, and 1 more if it left occluders undrawn.
    pub regions_fallback: u32,
    /// Boxes that cast a shadow of their own.
    pub occluders: u32,
    /// 1 if nothing had changed and the step kept the result before, else 0.
    pub reused: u32,
    /// The render distance that the step used.
    pub render_distance: f32,
    /// The load that set it: it shrinks above 1 and grows below 0.6. 0 for a fixed distance.
    pub load: f32,
    /// Always 0.
    pub(crate) reserved: u32,
}

/// The latest step of one layer. All but `objects` are 0 until the layer's first pull of the step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct LayerStats {
    /// The size of this struct as the caller knows it, in bytes.
    pub(crate) struct_size: u32,
    /// Objects in the layer, disabled ones too.
    pub objects: u32,
    /// Objects queued as visible or always active.
    pub queued: u32,
    /// Objects queued at `hidden_rate`.
    pub queued_hidden: u32,
    /// Queued objects that got a coarse priority because `ingest_budget` had ended.
    pub coarse: u32,
    /// Updates handed out.
    pub handed_out: u32,
    /// Queued objects that were overdue before any was handed out.
    pub overdue: u32,
    /// The mean of the seconds that queued objects had waited in view.
    pub mean_wait: f32,
    /// The longest of those waits.
    pub longest_wait: f32,
    /// Seconds spent scoring and ordering the queue.
    pub ingest_time: f32,
    /// Seconds the host spent on updates, if the budget is finite or the host reported a cost.
    pub update_time: f32,
}
