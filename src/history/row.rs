//! One stretch of an object's past in which it was there throughout.

use crate::api::Id;
use crate::geometry::Shape;

pub(super) const NO_ROW: u32 = u32::MAX;

/// In each sample it has the shape of the sample's time, or of `moves_from` or `until` if that is outside them. So a
/// stretch starts and ends at its own step, and not at a sample.
#[derive(Clone, Copy)]
pub(super) struct Row {
    /// 0 if the row is free.
    pub id: Id,
    /// The row that the object had before it was disabled, or the next free row.
    pub link: u32,
    /// That earlier row's `until`. The link is not followed for later times, and it outlasts all earlier ones.
    pub link_until: f64,
    /// It had the shape `rest` from here to `moves_from`. Both are infinite until a step gives them a time.
    pub since: f64,
    pub moves_from: f64,
    /// The last step before it was disabled, or infinity.
    pub until: f64,
    /// Whether a pause's step, in which it was disabled, has taken the place of the one at `until`.
    pub ends_early: bool,
    pub rest: Shape,
}

impl Row {
    /// Whether no sample has it yet.
    pub fn is_new(&self) -> bool {
        self.moves_from == f64::INFINITY
    }
}
