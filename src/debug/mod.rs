//! Explains a view to a programmer: why an object is hidden, and lines to draw.

mod hidden;
mod lines;

pub(crate) use self::hidden::why_hidden;
pub(crate) use self::lines::draw;
