//! The visibility bits: which of the index's bit columns holds what.

use crate::api::MAX_VIEWS;
use crate::index::BitColumn;

/// A view's place among the world's, below `MAX_VIEWS`. It is also the column of the objects that it sees.
pub(crate) type ViewSlot = BitColumn;

/// The objects that the views that drive updates see between them.
pub(super) const UNION: BitColumn = MAX_VIEWS as BitColumn;

/// The columns from here on are for others to use.
pub(crate) const FIRST_FREE_COLUMN: BitColumn = UNION + 1;
