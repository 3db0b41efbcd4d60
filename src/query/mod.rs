//! Spatial queries. They read the index as it is now, or the history too, and allocate nothing.
//!
//! Vector kernels work in single precision and never decide a close call: those, and boxes, go to an
//! exact test in double precision.

mod kernels;
mod nearest;
mod overlap;
mod pairs;
mod planes;
mod ranked;
mod ray;
mod results;
mod rewound;
mod touching;

pub(crate) use self::nearest::nearest;
pub(crate) use self::overlap::{in_box, in_circle, in_sphere};
pub(crate) use self::pairs::{overlaps, pairs};
pub(crate) use self::planes::in_planes;
pub(crate) use self::ray::{all_hits, first_hit, segment_hits};
pub(crate) use self::results::Results;
pub(crate) use self::rewound::{all_hits_at, first_hit_at, in_sphere_at};
pub(crate) use self::touching::Contact;
