//! Where objects were, by id and apart from the index.
//!
//! An object at rest has only an [`entries::Entry`], since the index still has its shape. At its first change it gets a
//! *row* in its layer's timeline, and so a place in each *sample*. It gives that up once it has been still for the
//! whole history.

mod entries;
mod freeing;
mod grouping;
mod keeper;
mod layers;
mod rewinding;
mod row;
mod sample;
mod sampling;
mod shrinking;
mod swept_tree;
mod timeline;

pub(crate) use self::keeper::Keeper;
pub(crate) use self::layers::History;
pub(crate) use self::rewinding::{Past, Probe};
pub(crate) use self::swept_tree::FourBounds;
