//! Methods that write a config in one expression. They check nothing: the call that takes the config does.

use super::config::{CameraPose, LayerConfig, ObjectOptions, ViewConfig, WorldConfig};
use super::typed_flags::{LayerFlags, ObjectFlags, ViewFlags, WorldFlags};

macro_rules! builders {
    ($config:ident, $flags:ident, $($method:ident($field:ident: $type:ty)),* $(,)?) => {
        impl $config {
            /// Replaces all the [`flags`](#structfield.flags).
            #[must_use]
            pub const fn with_flags(self, flags: $flags) -> Self {
                Self { flags: flags.bits(), ..self }
            }
            $(
                #[doc = concat!("Replaces [`", stringify!($field), "`](Self::", stringify!($field), ").")]
                #[must_use]
                pub const fn $method(self, $field: $type) -> Self {
                    Self { $field, ..self }
                }
            )*
        }
    };
}

builders! {
    WorldConfig,
    WorldFlags,
    with_capacity(capacity: u32),
    with_voxel_size(voxel_size: f32),
    with_search_budget(search_budget: f32),
    with_ingest_budget(ingest_budget: f32),
    with_update_budget(update_budget: f32),
}

builders! {
    ObjectOptions,
    ObjectFlags,
    with_layer(layer: u32),
    with_importance(importance: f32),
    with_user_data(user_data: u64),
    with_cost(cost: f32),
    with_update_cost(update_cost: f32),
}

builders! {
    ViewConfig,
    ViewFlags,
    with_layers(layers: u32),
    with_min_render_distance(min_render_distance: f32),
    with_max_render_distance(max_render_distance: f32),
    with_exit_delay(exit_delay: f32),
    with_margin(margin: f32),
    with_cost_budget(cost_budget: f32),
    with_max_occluders(max_occluders: u32),
    with_detail_scale(detail_scale: f32),
}

builders! {
    LayerConfig,
    LayerFlags,
    with_best_rate(best_rate: f32),
    with_worst_rate(worst_rate: f32),
    with_hidden_rate(hidden_rate: f32),
    with_update_budget(update_budget: f32),
    with_max_updates(max_updates: u32),
    with_max_distance(max_distance: f32),
    with_max_dt(max_dt: f32),
    with_min_screen_size(min_screen_size: f32),
    with_history(history: f32),
    with_history_rate(history_rate: f32),
}

impl CameraPose {
    /// A camera with this lens, at the origin and not rotated.
    pub const fn perspective(vertical_fov: f32, aspect: f32, near_distance: f32, far_distance: f32) -> Self {
        let (position, rotation) = ([0.0; 3], [0.0, 0.0, 0.0, 1.0]);
        Self { position, rotation, vertical_fov, aspect, near_distance, far_distance }
    }

    /// Replaces [`position`](Self::position), from any vector type.
    #[must_use]
    pub fn with_position(self, position: impl Into<[f32; 3]>) -> Self {
        Self { position: position.into(), ..self }
    }

    /// Replaces [`rotation`](Self::rotation), from any quaternion type.
    #[must_use]
    pub fn with_rotation(self, rotation: impl Into<[f32; 4]>) -> Self {
        Self { rotation: rotation.into(), ..self }
    }
}
