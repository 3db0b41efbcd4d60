//! Explains a view to a programmer: why an object is hidden, and lines to draw.

mod hidden;
mod lines;
mod types;

pub use self::hidden::Hidden;
pub(crate) use self::hidden::why_hidden;
pub(crate) use self::lines::draw;
pub use self::types::*;
