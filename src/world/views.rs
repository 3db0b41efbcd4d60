//! Views, their cameras and their results.

use glam::{DVec2, DVec3, Vec3};

use super::state::World;
use crate::api::{
    CameraPose, Error, ErrorKind, Event, Id, MAIN_VIEW, MAX_CLIP_PLANES, MAX_VIEWS, Result, ViewConfig,
    ViewId, ViewStats, WORLD_COMBINE_VIEWS, check,
};
use crate::base::memory::TryGrow;
use crate::base::strided::Strided;
use crate::cull::Camera;
use crate::geometry::Plane;
use crate::recording::Record;
use crate::visibility::{ClipPlanes, View, ViewSlot};

impl World {
    /// Adds a view. It sees nothing until it has a camera.
    pub fn add_view(&mut self, config: &ViewConfig) -> Result<ViewId> {
        config.check()?;
        if self.views.len() == MAX_VIEWS as usize {
            return Err(Error::new(ErrorKind::Limit, "the world", "would pass the limit of 48 views"));
        }
        self.views.reserve()?;
        self.retired_lists.try_room(self.retired_lists.len() + self.views.len())?;
        let slot =
            self.views.iter().fold(0u64, |taken, view| taken | 1 << view.slot).trailing_ones() as ViewSlot;
        self.index.open_column(slot)?;
        self.record(&Record::AddView { config: *config });
        Ok(ViewId(self.views.insert(|id| View::new(ViewId(id), slot, config))))
    }

    /// Removes a view, without events of its own. The main view cannot be removed.
    pub fn remove_view(&mut self, view: ViewId) -> Result {
        if view == MAIN_VIEW {
            return Err(Error::invalid("view", "is the main view, which cannot be removed").got(view.0));
        }
        let removed = self.views.remove(view.0).ok_or_else(|| Error::stale("view", view.0))?;
        self.index.bit_columns.remove(removed.slot);
        self.scheduler.remove_viewer(view);
        for light in self.views.iter_mut().filter(|light| light.receiving_view() == Some(view)) {
            light.set_shadow_target(None);
        }
        self.combined.is_stale = true;
        // A C host may still be reading it.
        if removed.visible.capacity() > 0 {
            self.retired_lists.push(removed.visible);
        }
        self.record(&Record::RemoveView { view });
        Ok(())
    }

    /// A view's settings.
    pub fn view_config(&self, view: ViewId) -> Result<ViewConfig> {
        Ok(self.view(view)?.config)
    }

    /// Replaces a view's settings, from the next step on.
    pub fn set_view_config(&mut self, view: ViewId, config: &ViewConfig) -> Result {
        let target = self.view_mut(view)?;
        config.check()?;
        target.set_config(config);
        self.record(&Record::SetViewConfig { view, config: *config });
        Ok(())
    }

    /// Sets a view's camera from the host's own matrices: perspective or orthographic, off-axis,
    /// mirrored, with any `DEPTH_` range, with or without a far plane. One that looks transposed is refused.
    pub fn set_camera(
        &mut self,
        view: ViewId,
        view_matrix: &[f32; 16],
        projection: &[f32; 16],
        depth_range: u32,
    ) -> Result {
        self.view_mut(view)?.set_matrices(view_matrix, projection, depth_range)?;
        self.record_quickly(|| Record::SetCamera {
            view,
            view_matrix: *view_matrix,
            projection: *projection,
            depth_range,
        });
        Ok(())
    }

    /// Sets a view's camera from a position, a rotation and a lens.
    pub fn set_camera_pose(&mut self, view: ViewId, pose: &CameraPose) -> Result {
        self.view_mut(view)?.set_camera(Camera::from_pose(pose)?);
        self.record(&Record::SetCameraPose { view, pose: *pose });
        Ok(())
    }

    /// Makes a view see a rectangle of x and y, at any z. It looks down -Z.
    pub fn set_camera_2d(&mut self, view: ViewId, min: [f32; 2], max: [f32; 2]) -> Result {
        self.set_rectangle(view, [min, max], 0.0, DVec2::X)
    }

    /// As [`set_camera_2d`](Self::set_camera_2d), with the rectangle turned about its centre by an angle in radians,
    /// from +x towards +y.
    pub fn set_camera_2d_turned(&mut self, view: ViewId, min: [f32; 2], max: [f32; 2], angle: f32) -> Result {
        check::finite("angle", &[angle])?;
        // From the tangent, which the library has already. That of a float is never infinite.
        let half = DVec2::new(1.0, libm::tan(f64::from(angle) / 2.0));
        self.set_rectangle(view, [min, max], angle, half.rotate(half) / half.length_squared())
    }

    /// `right` is the unit vector at that angle.
    #[inline(never)]
    fn set_rectangle(&mut self, view: ViewId, [min, max]: [[f32; 2]; 2], angle: f32, right: DVec2) -> Result {
        self.view_mut(view)?.set_camera(Camera::from_rectangle(min, max, right)?);
        self.record(&Record::SetCamera2d { view, min, max, angle });
        Ok(())
    }

    /// Sets the point from which a view measures distances and looks into zones. In perspective, while the
    /// focus is in a zone, the zones around the eye count too.
    pub fn set_focus(&mut self, view: ViewId, focus: [f32; 3]) -> Result {
        let target = self.view_mut(view)?;
        check::coordinates("focus", &focus)?;
        target.set_focus(Some(DVec3::from(Vec3::from(focus))));
        self.record(&Record::SetFocus { view, focus });
        Ok(())
    }

    /// Measures from the eye again, or in an orthographic view from the nearest point of its centre line.
    pub fn reset_focus(&mut self, view: ViewId) -> Result {
        self.view_mut(view)?.set_focus(None);
        self.record(&Record::ResetFocus { view });
        Ok(())
    }

    /// Replaces a view's clip planes. `[a, b, c, d]` keeps the points where `ax + by + cz + d >= 0`.
    pub fn set_clip_planes(&mut self, view: ViewId, planes: &[[f32; 4]]) -> Result {
        self.set_clip_planes_strided(view, planes.into())
    }

    pub(crate) fn set_clip_planes_strided(&mut self, view: ViewId, planes: Strided<[f32; 4]>) -> Result {
        let target = self.view_mut(view)?;
        if planes.len() > MAX_CLIP_PLANES as usize {
            return Err(Error::new(ErrorKind::Limit, "planes", "are past the limit of 8").got(planes.len()));
        }
        let mut checked = ClipPlanes::new();
        for (i, plane) in planes.iter().enumerate() {
            checked.push(Plane::checked(plane).map_err(|error| error.at(i))?);
        }
        target.set_clip_planes(checked);
        self.record(&Record::SetClipPlanes { view, planes });
        Ok(())
    }

    /// The objects that a view saw in the latest step, in no set order.
    #[inline]
    pub fn visible(&self, view: ViewId) -> Result<&[Id]> {
        Ok(&self.view(view)?.visible)
    }

    /// Whether a view saw an object in the latest step.
    pub fn is_visible(&self, view: ViewId, id: Id) -> Result<bool> {
        Ok(self.index.bit_columns.is_set(self.view(view)?.slot, self.locate(id)?))
    }

    /// The latest step's events of objects, for every view: entries, then band changes, then exits.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// The objects that any view that drives updates saw in the latest step, each once. Needs
    /// [`WORLD_COMBINE_VIEWS`].
    pub fn combined_visible(&self) -> Result<&[Id]> {
        self.check_combined().map(|()| &self.combined.visible[..])
    }

    /// Entries into that set and then exits from it, after the longest `exit_delay` of those views.
    /// Needs [`WORLD_COMBINE_VIEWS`].
    pub fn combined_events(&self) -> Result<&[Event]> {
        self.check_combined().map(|()| &self.combined.events[..])
    }

    fn check_combined(&self) -> Result {
        match self.config.flags & WORLD_COMBINE_VIEWS {
            0 => Err(Error::new(ErrorKind::NotEnabled, "config.flags", "must have WORLD_COMBINE_VIEWS")),
            _ => Ok(()),
        }
    }

    /// What the latest step did for one view.
    pub fn view_stats(&self, view: ViewId) -> Result<ViewStats> {
        Ok(ViewStats { struct_size: size_of::<ViewStats>() as u32, ..self.view(view)?.stats })
    }

    #[inline]
    pub(crate) fn view(&self, view: ViewId) -> Result<&View> {
        self.views.get(view.0).ok_or_else(|| Error::stale("view", view.0))
    }

    #[inline]
    pub(super) fn view_mut(&mut self, view: ViewId) -> Result<&mut View> {
        self.views.get_mut(view.0).ok_or_else(|| Error::stale("view", view.0))
    }
}
