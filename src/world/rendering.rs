//! Draw lists and shadow views.

use core::mem::MaybeUninit;

use super::state::World;
use crate::api::{DrawItem, DrawOrder, Error, ErrorKind, Result, ViewId};
use crate::recording::Record;
use crate::visibility::{DrawList, DrawSlot, ShadowTarget, View};

impl World {
    /// Copies what a view saw in the latest step, in a mask of layers, less what was removed since. Bands and the
    /// camera are that step's; shapes and user data are the present ones. It allocates nothing.
    ///
    /// It returns the number of items, **which may be above the buffer's length**. The buffer then holds any of them.
    pub fn draw_list(
        &self,
        view: ViewId,
        layers: u32,
        order: DrawOrder,
        items: &mut [DrawItem],
    ) -> Result<usize> {
        let list = self.drawn_by(view, layers)?;
        let total = list.len();
        let fitting = total.min(items.len());
        // SAFETY: a slot is an item without its alignment, and only whole items are written.
        list.copy_to(unsafe { &mut *(&raw mut items[..fitting] as *mut [MaybeUninit<DrawSlot>]) }, order);
        Ok(total)
    }

    pub(crate) fn drawn_by(&self, view: ViewId, layers: u32) -> Result<DrawList<'_>> {
        let (index, view) = (&self.index, self.view(view)?);
        let unchanged_bands = view.is_current(index, self.revision).then_some(&self.bands.layers);
        Ok(DrawList { index, view, layers, unchanged_bands })
    }

    /// Makes `light` a shadow view for the part of `camera`'s frustum between two depths, which may be infinite. Of
    /// what is in its own frustum it keeps only what can cast a shadow there, and it takes distances, screen sizes and
    /// bands from `camera`. Removing `camera` ends that.
    pub fn set_receiver(&mut self, light: ViewId, camera: ViewId, near_depth: f32, far_depth: f32) -> Result {
        self.view(light)?;
        let receiving = self.views.get(camera.0).ok_or_else(|| Error::stale("camera", camera.0))?;
        if camera == light || receiving.shadow_target.is_some() {
            return Err(
                Error::invalid("camera", "must be another view, and no shadow view itself").got(camera.0)
            );
        }
        if self.views.iter().any(|view| view.receiving_view() == Some(light)) {
            return Err(Error::invalid("light", "is the camera of another shadow view").got(light.0));
        }
        for (subject, depth) in [("near_depth", near_depth), ("far_depth", far_depth)] {
            if depth.is_nan() {
                return Err(Error::new(ErrorKind::NotFinite, subject, "must be a number").got(depth));
            }
        }
        if far_depth <= near_depth {
            return Err(Error::invalid("far_depth", "must be above near_depth").got(far_depth));
        }
        self.stages.link_receivers();
        self.aim_shadow_view = View::aim_at;
        let depths = [near_depth, far_depth];
        self.view_mut(light)?.set_shadow_target(Some(ShadowTarget { camera, depths }));
        self.record(&Record::SetReceiver { light, camera, depths });
        Ok(())
    }

    /// Makes a shadow view an ordinary one again.
    pub fn reset_receiver(&mut self, light: ViewId) -> Result {
        self.view_mut(light)?.set_shadow_target(None);
        self.record(&Record::ResetReceiver { light });
        Ok(())
    }
}
