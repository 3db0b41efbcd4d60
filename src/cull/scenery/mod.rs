//! What occluders and zones share: boxes that are found by id and by place.

mod box_tree;
mod changes;
mod key;
mod pieces;
mod skin;

pub(super) use self::box_tree::BoxNode;
pub(super) use self::changes::Changes;
pub(super) use self::pieces::{Piece, Pieces};
pub(super) use self::skin::Skin;
