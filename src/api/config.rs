//! Settings, their defaults and their checks. C sees these same structs.

use super::check;
use super::error::{Error, ErrorKind, Result};
use super::flags::*;
use super::limits::{MAX_OBJECTS, MAX_VIEW_OCCLUDERS};
use crate::base::archive::{Archive, Transfer};
use crate::base::plain::plain;

plain!(WorldConfig: [u32; 7], ViewConfig: [u32; 10], LayerConfig: [u32; 12], CameraPose: [f32; 11]);

/// Once an hour. Waits are counted in ticks for only a little longer.
const MIN_RATE: f32 = 1.0 / 3600.0;
const MAX_RATE: f32 = 1e6;

/// The settings of a world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct WorldConfig {
    /// The size of this struct as the caller knows it, in bytes.
    pub(crate) struct_size: u32,
    /// `WORLD_` flags. Default: none.
    pub flags: u32,
    /// Objects to reserve room for; the world grows past it. Default: 0.
    pub capacity: u32,
    /// The longest edge of a voxel, rounded down to a power of two; crowded voxels still divide.
    /// Default: 0, which fits each voxel to the objects around it.
    pub voxel_size: f32,
    /// Seconds a step may search. What is left unresolved counts as visible. Default: 0.0008.
    pub search_budget: f32,
    /// Seconds a step's queues may take to score. The rest get a coarse priority. Default: 0.0012.
    pub ingest_budget: f32,
    /// Seconds the host may spend in a step on the updates of all layers together. Default: infinity.
    pub update_budget: f32,
}

impl Default for WorldConfig {
    fn default() -> Self {
        Self::new()
    }
}

impl WorldConfig {
    /// The defaults, which the `with_` methods change.
    pub const fn new() -> Self {
        Self {
            struct_size: size_of::<Self>() as u32,
            flags: 0,
            capacity: 0,
            voxel_size: 0.0,
            search_budget: 0.0008,
            ingest_budget: 0.0012,
            update_budget: f32::INFINITY,
        }
    }

    pub(crate) fn check(&self) -> Result {
        check::known_flags("config.flags", self.flags, WORLD_NO_PROOF_CACHE | WORLD_COMBINE_VIEWS)?;
        if self.capacity > MAX_OBJECTS {
            let error =
                Error::new(ErrorKind::Limit, "config.capacity", "is past the limit of 4190000 objects");
            return Err(error.got(self.capacity));
        }
        check::magnitude("config.voxel_size", self.voxel_size)?;
        check::not_negative("config.search_budget", self.search_budget)?;
        check::not_negative("config.ingest_budget", self.ingest_budget)?;
        check::not_negative("config.update_budget", self.update_budget)
    }
}

/// All that an object has besides its shape.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct ObjectOptions {
    /// The size of this struct as the caller knows it, in bytes.
    pub(crate) struct_size: u32,
    /// From 0 to 31. Default: 0.
    pub layer: u32,
    /// `OBJECT_` flags. Default: none.
    pub flags: u32,
    /// Multiplies screen size to give the prominence that its update rate follows. Default: 1.
    pub importance: f32,
    /// The host's own value, which comes back in events and updates. Default: 0.
    pub user_data: u64,
    /// What showing the object costs, in whatever the host counts, such as triangles. Default: 1.
    pub cost: f32,
    /// Must be 0.
    pub(crate) reserved: u32,
    /// The work of one update of it, beside the layer's other objects, from 0 to 1e12. Default: 1.
    pub update_cost: f32,
    /// Must be 0.
    pub(crate) reserved2: u32,
}

impl Default for ObjectOptions {
    fn default() -> Self {
        Self::new()
    }
}

impl ObjectOptions {
    /// The defaults, which the `with_` methods change.
    pub const fn new() -> Self {
        Self {
            struct_size: size_of::<Self>() as u32,
            layer: 0,
            flags: 0,
            importance: 1.0,
            user_data: 0,
            cost: 1.0,
            reserved: 0,
            update_cost: 1.0,
            reserved2: 0,
        }
    }

    pub(crate) fn transfer(&mut self, archive: &mut impl Archive) -> Transfer {
        let Self {
            struct_size: _,
            layer,
            flags,
            importance,
            user_data,
            cost,
            reserved: _,
            update_cost,
            reserved2: _,
        } = self;
        archive.fields([layer, flags])?;
        archive.fields([importance, cost, update_cost])?;
        archive.value(user_data)
    }

    #[inline]
    pub(crate) fn check(&self) -> Result {
        check::layer("options.layer", self.layer)?;
        check::known_flags(
            "options.flags",
            self.flags,
            OBJECT_DISABLED | OBJECT_ALWAYS_ACTIVE | OBJECT_EVERY_STEP,
        )?;
        check::magnitude("options.importance", self.importance)?;
        check::magnitude("options.cost", self.cost)?;
        check::magnitude("options.update_cost", self.update_cost)?;
        match (self.reserved, self.reserved2) {
            (0, 0) => Ok(()),
            (0, reserved) => Err(Error::invalid("options.reserved2", "must be 0").got(reserved)),
            (reserved, _) => Err(Error::invalid("options.reserved", "must be 0").got(reserved)),
        }
    }
}

/// The settings of a view.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct ViewConfig {
    /// The size of this struct as the caller knows it, in bytes.
    pub(crate) struct_size: u32,
    /// `VIEW_` flags. Default: all but `VIEW_FUSE_OCCLUDERS`.
    pub flags: u32,
    /// A bit for each layer that the view sees. Default: all.
    pub layers: u32,
    /// The render distance floats with the load between this and `max_render_distance`, so both are
    /// finite or neither is. Default: infinity.
    pub min_render_distance: f32,
    /// Equal to `min_render_distance` for a fixed distance. Default: infinity.
    pub max_render_distance: f32,
    /// Seconds of game time that an object stays unseen before it exits: 0 to 1e12. Default: 0.2.
    pub exit_delay: f32,
    /// How far the camera's planes are pushed out, and occluders' shadows drawn in: 0 to 1e12. Default: 0.
    pub margin: f32,
    /// The total cost of visible objects above which a floating render distance shrinks.
    /// Default: infinity.
    pub cost_budget: f32,
    /// How many of the most prominent occluders cast a shadow, up to 32. Default: 8.
    pub max_occluders: u32,
    /// A quality setting, from 1e-6 to 1e6. It multiplies screen sizes and divides distances, for bands and
    /// `min_screen_size` only. Default: 1.
    pub detail_scale: f32,
}

impl Default for ViewConfig {
    fn default() -> Self {
        Self::new()
    }
}

impl ViewConfig {
    const DEFAULT_FLAGS: u32 = VIEW_EVENTS | VIEW_DRIVES_UPDATES | VIEW_OCCLUSION | VIEW_ZONES;

    /// The defaults, which the `with_` methods change.
    pub const fn new() -> Self {
        Self {
            struct_size: size_of::<Self>() as u32,
            flags: Self::DEFAULT_FLAGS,
            layers: u32::MAX,
            min_render_distance: f32::INFINITY,
            max_render_distance: f32::INFINITY,
            exit_delay: 0.2,
            margin: 0.0,
            cost_budget: f32::INFINITY,
            max_occluders: 8,
            detail_scale: 1.0,
        }
    }

    pub(crate) fn check(&self) -> Result {
        check::known_flags("config.flags", self.flags, Self::DEFAULT_FLAGS | VIEW_FUSE_OCCLUDERS)?;
        let (min, max) = (self.min_render_distance, self.max_render_distance);
        check::not_negative("config.min_render_distance", min)?;
        check::not_negative("config.max_render_distance", max)?;
        if min.is_finite() != max.is_finite() {
            let problem = "and max_render_distance must both be finite or both infinite";
            return Err(Error::invalid("config.min_render_distance", problem).got(min));
        }
        if min > max {
            let problem = "must not be above max_render_distance";
            return Err(Error::invalid("config.min_render_distance", problem).got(min));
        }
        check::magnitude("config.exit_delay", self.exit_delay)?;
        check::magnitude("config.margin", self.margin)?;
        check::not_negative("config.cost_budget", self.cost_budget)?;
        if self.max_occluders > MAX_VIEW_OCCLUDERS {
            let error = Error::new(ErrorKind::Limit, "config.max_occluders", "is past the limit of 32");
            return Err(error.got(self.max_occluders));
        }
        check::finite("config.detail_scale", &[self.detail_scale])?;
        if !(1e-6..=1e6).contains(&self.detail_scale) {
            return Err(
                Error::invalid("config.detail_scale", "must be from 1e-6 to 1e6").got(self.detail_scale)
            );
        }
        Ok(())
    }
}

/// The settings of a layer and its update queue.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct LayerConfig {
    /// The size of this struct as the caller knows it, in bytes.
    pub(crate) struct_size: u32,
    /// `LAYER_` flags. Default: none.
    pub flags: u32,
    /// The rate at which an object is due. Sooner than that, it only gets room that is left over. Rates are
    /// from 1/3600 to 1000000 hertz. Default: 60.
    pub best_rate: f32,
    /// The rate that every object keeps if there is room for that, at most `best_rate`. An object that has
    /// waited this period is overdue. Default: 15.
    pub worst_rate: f32,
    /// The rate of objects that no view sees. Default: 0, for no updates.
    pub hidden_rate: f32,
    /// Seconds the host may spend on this layer's updates in a step. Default: 0.0004.
    pub update_budget: f32,
    /// The most updates in a step. Default: no limit (the largest 32-bit value).
    pub max_updates: u32,
    /// No view sees this layer's objects beyond this distance from its focus. Default: infinity.
    pub max_distance: f32,
    /// The largest `dt` that an update carries, in seconds. Default: infinity.
    pub max_dt: f32,
    /// A view hides objects whose screen size is less, though one that it sees stays down to nine tenths of it.
    /// Default: 0.
    pub min_screen_size: f32,
    /// The seconds for which its objects' shapes are kept, for queries of the past. Default: 0.
    pub history: f32,
    /// The most samples that are kept of each second, besides the latest step. Default: 20.
    pub history_rate: f32,
}

impl Default for LayerConfig {
    fn default() -> Self {
        Self::new()
    }
}

impl LayerConfig {
    /// The defaults, which the `with_` methods change.
    pub const fn new() -> Self {
        Self {
            struct_size: size_of::<Self>() as u32,
            flags: 0,
            best_rate: 60.0,
            worst_rate: 15.0,
            hidden_rate: 0.0,
            update_budget: 0.0004,
            max_updates: u32::MAX,
            max_distance: f32::INFINITY,
            max_dt: f32::INFINITY,
            min_screen_size: 0.0,
            history: 0.0,
            history_rate: 20.0,
        }
    }

    pub(crate) fn check(&self) -> Result {
        check::known_flags(
            "config.flags",
            self.flags,
            LAYER_STRICT | LAYER_CAP_RATE | LAYER_BANDS_FROM_SURFACE,
        )?;
        check_rate("config.best_rate", self.best_rate)?;
        check_rate("config.worst_rate", self.worst_rate)?;
        if self.worst_rate > self.best_rate {
            return Err(
                Error::invalid("config.worst_rate", "must not be above best_rate").got(self.worst_rate)
            );
        }
        if self.hidden_rate != 0.0 {
            check_rate("config.hidden_rate", self.hidden_rate)?;
        }
        check::not_negative("config.update_budget", self.update_budget)?;
        check::not_negative("config.max_distance", self.max_distance)?;
        check::magnitude("config.min_screen_size", self.min_screen_size)?;
        check::magnitude("config.history", self.history)?;
        check_rate("config.history_rate", self.history_rate)?;
        check::not_negative("config.max_dt", self.max_dt)
    }
}

fn check_rate(subject: &'static str, rate: f32) -> Result {
    check::finite(subject, &[rate])?;
    check::not_negative(subject, rate)?;
    match rate {
        MIN_RATE..=MAX_RATE => Ok(()),
        _ => Err(Error::invalid(subject, "must be from 1/3600 to 1000000 hertz").got(rate)),
    }
}

/// A perspective camera as a position and a rotation. Unrotated, it looks down -Z with +Y up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct CameraPose {
    /// Where the eye is.
    pub position: [f32; 3],
    /// A quaternion, x, y, z, w, of any length but 0.
    pub rotation: [f32; 4],
    /// The angle from the bottom of the view to its top, in radians, between 0 and pi.
    pub vertical_fov: f32,
    /// Width over height.
    pub aspect: f32,
    /// The distance to the near plane, above 0.
    pub near_distance: f32,
    /// The distance to the far plane, or infinity for none.
    pub far_distance: f32,
}
