//! How much rounding each kind of test allows for.

/// The vector kernels work in single precision. Their error stays below this share of the size of the
/// numbers that go in (about three times the worst case), so a result further than that from the edge
/// is certain, and the rest go to an exact test.
pub(crate) const KERNEL_ERROR: f32 = 2e-6;

/// The exact tests work in double precision, and lean towards "visible" or "touching" by this share.
pub(crate) const EXACT_ERROR: f64 = 1e-12;
