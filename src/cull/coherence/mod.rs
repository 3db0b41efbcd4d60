//! What a view keeps from one search to the next, so that a slow camera need not test everything again.

mod boundary_set;
mod cache;
mod proof;
mod size_proofs;

pub(super) use self::boundary_set::BoundarySet;
pub(super) use self::cache::Cache;
pub(super) use self::proof::Proof;
pub(super) use self::size_proofs::SizeProofs;
